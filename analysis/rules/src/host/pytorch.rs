//! Edits that the fixes for PyTorch operators share.

use gpulint_ir::{Position, Span};

use crate::{Code, Edit};

/// Includes `header` in the file of `span`, unless that names it already: after its first header of PyTorch, or else
/// its first of all.
pub(super) fn include(code: &Code<'_>, span: &Span, header: &str) -> Option<Edit> {
    let text = code.sources.text(&span.file).filter(|text| !text.text().contains(header))?;
    let lines = (1..span.start.line).filter_map(|number| Some((number, text.line(number)?)));
    let includes: Vec<_> =
        lines.filter(|(_, line)| line.trim_start().starts_with("#include")).collect();
    let of_pytorch = includes
        .iter()
        .find(|(_, line)| ["torch/", "ATen/", "c10/"].iter().any(|it| line.contains(it)));
    let line = of_pytorch.or(includes.first()).map_or(1, |(number, _)| number + 1);
    let start = Position { line, column: 1 };
    Some(Edit::before(&Span { start, ..span.clone() }, format!("#include <{header}>\n")))
}
