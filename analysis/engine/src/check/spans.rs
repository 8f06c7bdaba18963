//! Gives the places of compiled code their columns.

use std::path::Path;

use gpulint_ir::Position;
use gpulint_rules::Sources;

use super::Outcome;
use crate::inputs::Session;
use crate::inputs::project::{FileKind, has_extension};

/// Compiled code knows only lines. Where their text is at hand, its places get the whole line.
pub(super) fn widen(session: Session<'_>, outcome: &mut Outcome) {
    let of_findings = outcome.findings.iter_mut().flat_map(|finding| {
        finding.related.iter_mut().map(|label| &mut label.span).chain([&mut finding.span])
    });
    let of_reports = outcome.kernels.iter_mut().flat_map(|kernel| {
        let accesses = kernel.accesses.iter_mut().map(|access| &mut access.span);
        accesses.chain(kernel.branches.iter_mut().map(|branch| &mut branch.span))
    });
    let is_text = |file: &Path| FileKind::of(file).is_some() || has_extension(file, &["py", "ptx"]);
    for span in
        of_findings.chain(of_reports).filter(|span| span.start == span.end && is_text(&span.file))
    {
        let (Some(text), line) = (session.text(&span.file), span.start.line) else { continue };
        let Some(code) = text.line(line).map(str::trim_end).filter(|code| !code.is_empty()) else {
            continue;
        };
        span.start = Position { line, column: text.indentation(line).len() as u32 + 1 };
        span.end = Position { line, column: code.len() as u32 + 1 };
    }
}
