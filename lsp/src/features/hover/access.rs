//! The hover of a memory access: its cost against the ideal, and one request lane by lane.

use gpulint_engine::{AccessReport, Position, Span};
use gpulint_present::access::{by_waste, notes, summary, title};
use gpulint_present::lanes::LaneMap;
use gpulint_present::{distinct, kernel};

use super::{Found, drawing, innermost, write_variants};
use crate::markdown::Markdown;
use crate::view::View;

/// A call or a macro can stand for many accesses. The costliest are shown.
const MOST_ACCESSES: usize = 3;

pub(super) fn write<'a>(view: &'a View, at: Position, page: &mut Markdown) -> Option<&'a Span> {
    let (span, mut found) =
        innermost(view, at, |kernel| &kernel.accesses, |it| (&it.span, &it.callers))?;
    found.sort_by(|a, b| by_waste(b.1, a.1));
    let identity =
        |&(_, access): &Found<'a, AccessReport>| (&access.span, access.space, access.operation);
    let mut drawn = Vec::new();
    for chosen in distinct(found.iter().map(identity)).into_iter().take(MOST_ACCESSES) {
        let variants: Vec<_> = found.iter().copied().filter(|it| identity(it) == chosen).collect();
        let (kernel, worst) = variants[0];
        let place = if worst.span == *span {
            String::new()
        } else {
            format!(" at {}", view.describe(&worst.span))
        };
        page.heading(
            &format!("{}{place}:", title(worst, kernel.target)),
            &format!(" {}", summary(worst, kernel.target)),
        );
        write_variants(
            &variants,
            "Each request",
            |(kernel, access)| summary(access, kernel.target),
            page,
        );

        // The load and the store of `a[i] += x` have one picture.
        if drawn.contains(&(&worst.span, &worst.sample)) {
            continue;
        }
        drawn.push((&worst.span, &worst.sample));
        let mut sentences = Vec::new();
        if let Some(map) = LaneMap::of(worst, kernel.target) {
            page.drawing(&drawing::access(&map));
            sentences.push(map.sentence(kernel.target));
        }
        sentences.extend(notes(worst, kernel.target));
        if worst.cost.is_ok() && !kernel.block_from.is_stated() {
            sentences.push(format!(
                "The block is {}, {}.",
                gpulint_present::shape(kernel.block),
                kernel::block_origin(kernel, |span| view.describe(span))
            ));
        }
        page.list(&sentences);
    }
    Some(span)
}
