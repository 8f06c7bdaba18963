//! The hover of a condition: how often it splits a warp, and which lanes go which way.

use gpulint_engine::{BranchKind, BranchReport, Position, Span};
use gpulint_present::branch::{divergence, measured, remarks, sides};
use gpulint_present::sentence;

use super::{Found, drawing, innermost, write_variants};
use crate::markdown::Markdown;
use crate::view::View;

pub(super) fn write<'a>(view: &'a View, at: Position, page: &mut Markdown) -> Option<&'a Span> {
    let (span, found) = innermost(view, at, |kernel| &kernel.branches, |it| (&it.span, &[]))?;
    let share = |found: &Found<'_, BranchReport>| found.1.divergent.unwrap_or(-1.0);
    let worst = found.iter().max_by(|a, b| share(a).total_cmp(&share(b)))?;
    let &(kernel, branch) = worst;
    let title = if branch.kind == BranchKind::Loop { "Loop condition:" } else { "Branch:" };
    page.heading(title, &format!(" {}", summary(worst)));
    write_variants(&found, "Divergence", summary, page);

    let mut sentences = Vec::new();
    if let Some(split) = &branch.sample {
        page.drawing(&drawing::branch(split, kernel.target));
        sentences.push(sides(split, kernel.target));
    }
    sentences.extend(measured(branch).map(|share| format!("Measured: {share}.")));
    sentences.extend(Some(remarks(branch)).filter(|it| !it.is_empty()).map(|it| sentence(&it)));
    page.list(&sentences);
    Some(span)
}

fn summary((_, branch): &Found<'_, BranchReport>) -> String {
    divergence(branch.divergent)
}
