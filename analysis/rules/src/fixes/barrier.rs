//! Inserts a barrier ahead of the statement that holds an access or a branch.

use gpulint_ir::{SiteId, Span};

use super::scan::{self, Region};
use crate::{Edit, Fix, KernelContext, Safety};

/// One fix for each call on the way to `place` that `after` does not share, outermost first.
pub(crate) fn fixes(
    context: &KernelContext<'_>,
    barrier: &str,
    after: &[SiteId],
    place: &[SiteId],
) -> Vec<Fix> {
    let shared = after.iter().zip(place).take_while(|(ours, theirs)| ours == theirs).count();
    let own = &place[shared.min(place.len().saturating_sub(1))..];
    // Compiled code knows only where an expression starts, in a text that may not be what it was.
    let spans = own
        .iter()
        .filter_map(|&site| context.code.map.span(site))
        .filter(|span| span.start < span.end);
    let fix = |span: &Span| {
        let edit = insertion(context, span, barrier)?;
        // Other callers of a helper, and other launches, may not bring every thread here.
        let is_safe = context.is_stated() && context.kernel().holds(span);
        let safety = if is_safe { Safety::Safe } else { Safety::Unsafe };
        let title = format!("Insert `{barrier}` before line {}", edit.span.start.line);
        Some(Fix::new("barrier", safety, title, vec![edit]))
    };
    spans.filter_map(fix).collect()
}

fn insertion(context: &KernelContext<'_>, span: &Span, barrier: &str) -> Option<Edit> {
    let region = Region::through(context.code.sources, span)?;
    let start = statement_start(&region.code, region.range(span)?.start)?;
    let line =
        &region.code[region.code[..start].rfind(['\n', '\r']).map_or(0, |end| end + 1)..start];
    let separator = if line.trim().is_empty() { format!("\n{line}") } else { " ".to_owned() };
    Some(Edit::before(&region.span(start..start), format!("{barrier};{separator}")))
}

/// The start of the statement of a braced block that holds `offset`, with its `#pragma` lines.
fn statement_start(code: &str, offset: usize) -> Option<usize> {
    /// A pair of braces that is open.
    #[derive(Default)]
    struct Level {
        start: Option<usize>,
        parentheses: u32,
        is_initializer: bool,
    }
    let (mut outer, mut level) = (Vec::new(), Level::default());
    let mut at = 0;
    while let Some(&byte) = code.as_bytes().get(at).filter(|_| at <= offset) {
        if byte == b'#' {
            let line = directive(&code[at..]);
            if scan::occurrences(line, "unroll").next().is_some() {
                level.start.get_or_insert(at);
            }
            at += line.len();
            continue;
        }
        if !byte.is_ascii_whitespace() {
            level.start.get_or_insert(at);
        }
        let mut ends = false;
        match byte {
            b'(' => level.parentheses += 1,
            b')' => level.parentheses = level.parentheses.saturating_sub(1),
            b'{' => {
                let head = code[..at].trim_end();
                let is_block = !head
                    .ends_with(|last| scan::is_word_character(last) || "=,(>]".contains(last))
                    || ["else", "do", "const"].iter().any(|word| head.ends_with(word));
                let is_initializer = level.is_initializer && !head.ends_with(')') || !is_block;
                let inner = Level { is_initializer, ..Level::default() };
                outer.push(std::mem::replace(&mut level, inner));
            }
            b'}' => {
                ends = !level.is_initializer;
                level = outer.pop().unwrap_or_default();
            }
            b';' => ends = true,
            _ => {}
        }
        at += 1;
        if ends && level.parentheses == 0 && !starts_with_word(code[at..].trim_start(), "else") {
            level.start = None;
        }
    }
    let start = outer.into_iter().chain([level]).rfind(|level| !level.is_initializer)?.start?;
    let is_label = ["case", "default"].iter().any(|word| starts_with_word(&code[start..], word));
    (!is_label).then_some(start)
}

/// The directive that `code` starts with, continuation lines included.
fn directive(code: &str) -> &str {
    let is_end = |&(at, _): &(usize, &str)| !code[..at].trim_end_matches('\r').ends_with('\\');
    &code[..code.match_indices(['\n', '\r']).find(is_end).map_or(code.len(), |(at, _)| at)]
}

fn starts_with_word(code: &str, word: &str) -> bool {
    code.strip_prefix(word).is_some_and(|rest| !rest.starts_with(scan::is_word_character))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statement_at_x(code: &str) -> Option<&str> {
        Some(&code[statement_start(code, code.find('X')?)?..])
    }

    #[test]
    fn a_statement_starts_with_the_heads_that_lead_to_it() {
        assert_eq!(statement_at_x("f() { a; for (i; X; k)"), Some("for (i; X; k)"));
        assert_eq!(statement_at_x("f() { if (a) { b; } else X"), Some("if (a) { b; } else X"));
        assert_eq!(statement_at_x("f() { if (a) { b; } else { X"), Some("X"));
        assert_eq!(statement_at_x("f() { { a; } T b = {{1}, {X"), Some("T b = {{1}, {X"));
        assert_eq!(statement_at_x("f() { switch (a) { case 1: X"), None);
    }

    #[test]
    fn only_a_pragma_belongs_to_the_statement() {
        assert_eq!(statement_at_x("f() {\n#pragma unroll\nfor (X"), Some("#pragma unroll\nfor (X"));
        assert_eq!(statement_at_x("f() {\n#define A {\\\n(\nX"), Some("X"));
    }
}
