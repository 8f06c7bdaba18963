//! Returns from a kernel right after it has computed an index that is too large.

use gpulint_ir::{SiteId, Span};

use super::scan::is_word_character;
use crate::{Edit, Fix, KernelContext, Safety};

/// `index` must be the whole initialiser of a variable in the kernel's outermost block.
pub(crate) fn early_return(
    context: &KernelContext<'_>,
    index: &[SiteId],
    size: &str,
) -> Option<Fix> {
    let [site] = *index else { return None };
    let span = context
        .code
        .map
        .span(site)
        .filter(|span| span.start < span.end && context.kernel().holds(span))?;
    let source = context.code.sources.text(&span.file)?;
    let (text, range, outline) = (source.text(), source.range(span), source.outline());
    let before = text[..range.start].trim_end().strip_suffix('=')?.trim_end();
    let variable = &before[before.trim_end_matches(is_word_character).len()..];
    let is_whole = text[range.end..].trim_start().starts_with([';', ',']);
    let is_outermost = outline.around(range.start).next().map(|(_, inside)| inside)
        == outline.function_body(range.start);
    if variable.is_empty() || !is_whole || !is_outermost {
        return None;
    }
    let end = source.position(range.end + text[range.end..].find(';')? + 1);
    let test = format!("if ({variable} >= {size}) return;");
    let edit = Edit::replace(
        &Span { start: end, end, ..span.clone() },
        format!("\n{}{test}", source.indentation(span.start.line)),
    );
    Some(Fix::new("guard", Safety::Unsafe, format!("Insert `{test}`"), vec![edit]))
}
