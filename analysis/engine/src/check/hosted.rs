//! What a check does differently for a file in another language than C++.

use std::path::Path;

use gpulint_ir::{Problem, Problems, SourceMap};
use gpulint_syntax::{AnnotationKind, LineIndex};

use crate::inputs::Session;
use crate::inputs::language::HostLanguage;

/// Whether an input is to be looked up as compiled code. A Python file with CUDA may have Triton kernels too.
pub(super) fn has_compiled_code(session: Session<'_>, path: &Path) -> bool {
    session.embedded_units(path) == 0
        || session.source(path).is_some_and(|source| source.text.contains("triton"))
}

pub(super) fn problems(session: Session<'_>, path: &Path) -> Problems {
    let mut problems = Problems::default();
    let content = HostLanguage::of(path).and_then(|_| session.content(path).ok());
    let Some((content, hosted)) = content.as_ref().and_then(|it| Some((it, it.hosted()?))) else {
        return problems;
    };
    problems.errors.extend(hosted.error.iter().map(|cause| Problem::in_file(path, cause)));
    let lines = LineIndex::new(&content.source.text);
    if let Some(at) = hosted.embedded.syntax_error {
        let note = format!(
            "line {} does not parse, so kernels or launches may be missed",
            lines.position(at).line
        );
        problems.notes.push(Problem::in_file(path, note));
    }
    for &call in &hosted.embedded.unread {
        let line = lines.position(call).line;
        let note = format!(
            "line {line} compiles a string whose kernels are known only at run time, and are not checked"
        );
        problems.notes.push(Problem::in_file(path, note));
    }
    for comment in
        hosted.embedded.comments.iter().flat_map(|it| content.source.host_annotations(it))
    {
        if !matches!(comment.kind, AnnotationKind::Ignore { .. }) {
            let line = comment.span.start.line;
            let note = format!(
                "the comment on line {line} is not used: outside a string only `ignore[rule]` is"
            );
            problems.notes.push(Problem::in_file(path, note));
        }
    }
    problems
}

/// Whether a program runs statements that are formatted in. They may guard or order anything around them,
/// so no finding in it is sure.
pub(super) fn has_gap(session: Session<'_>, main: &Path, map: &SourceMap) -> bool {
    let content = HostLanguage::of(main).and_then(|_| session.content(main).ok());
    let Some((content, hosted)) = content.as_ref().and_then(|it| Some((it, it.hosted()?))) else {
        return false;
    };
    let mut gaps = hosted.embedded.units.iter().flat_map(|unit| &unit.gaps);
    gaps.any(|gap| {
        let start = content.text().position(gap.start);
        let mut spans = map.sites.iter().filter_map(|site| site.span.as_ref());
        spans.any(|span| span.start == start && *span.file == *main)
    })
}
