//! Rounds up the division that gives a grid its size.

use std::ops::Range;

use gpulint_ir::{SiteId, Span};

use super::scan;
use crate::{Code, Edit, Fix, Outline, Safety};

/// The most variables and `dim3`s between a launch and its division.
const MOST_STEPS: usize = 4;

/// `site` is the division. Where that was folded into a constant it is the launch's grid, from which
/// the text leads back to the division along `axis`.
pub(crate) fn fix(code: &Code<'_>, site: SiteId, axis: u8) -> Option<Fix> {
    let span = code.spelling(site)?;
    let text = code.sources.text(&span.file)?;
    let outline = text.outline();
    let steps = std::iter::successors(Some(text.range(span)), |expression| {
        source_of(&outline.code, expression.clone(), axis.into())
    });
    let (range, rounded) = steps
        .take(MOST_STEPS)
        .find_map(|range| Some((range.clone(), rounded(&outline.code[range])?)))?;
    let has_comment = outline.code[range.clone()] != text.text()[range.clone()];
    let is_in_macro = code.map.site(site)?.macro_body.is_some();
    if has_comment || !is_in_macro && !serves_one_grid(outline, range.start, MOST_STEPS) {
        return None;
    }
    let title = format!("Round the grid up: `{rounded}`");
    let [start, end] = [range.start, range.end].map(|at| text.position(at));
    let edit = Edit::replace(&Span { start, end, ..span.clone() }, rounded);
    Some(Fix::new("round-up", Safety::Unsafe, title, vec![edit]))
}

/// Whether the value at `offset` goes to one launch and nowhere else, through the variables and the
/// function that hold it. Another kernel may have no guard, and other code may take care of the rest.
fn serves_one_grid(outline: &Outline, offset: usize, steps: usize) -> bool {
    let (code, head) = (&outline.code, outline.head(offset));
    if head.rfind("<<<") > head.rfind(">>>") {
        return true;
    }
    let Some(body) = outline.function_body(offset).filter(|_| steps > 0) else {
        return false;
    };
    let is_returned = scan::occurrences(head, "return").next().is_some();
    let (name, scope) = match is_returned {
        true => (
            outline.head(body.start - 1).split('(').next().and_then(last_word),
            body.end..code.len(),
        ),
        false => (assigned_name(outline, offset), offset..body.end),
    };
    let Some(name) = name else { return false };
    let uses = scan::occurrences(&code[scope.clone()], name).map(|each| scope.start + each.start);
    let uses: Vec<usize> = uses.take(2).collect();
    matches!(uses[..], [only] if serves_one_grid(outline, only, steps - 1))
}

/// The variable in `name = ...`, `name.x = ...` or `dim3 name(...)`, around `offset`.
fn assigned_name(outline: &Outline, offset: usize) -> Option<&str> {
    let start = outline.statement_start(offset)?;
    let before = &outline.code[start..offset];
    let target = match before.rfind('=') {
        Some(equals) => before[..equals].trim_end(),
        None => before.split(['(', '{']).next()?,
    };
    last_word(
        [".x", ".y", ".z"].iter().find_map(|axis| target.strip_suffix(axis)).unwrap_or(target),
    )
}

fn last_word(text: &str) -> Option<&str> {
    text.trim_end().rsplit(|c| !scan::is_word_character(c)).next().filter(|word| !word.is_empty())
}

/// The size along `axis` in a `dim3(...)`, or what a variable was last given.
fn source_of(code: &str, expression: Range<usize>, axis: usize) -> Option<Range<usize>> {
    let size_after = |from| {
        let inside =
            scan::bracketed(code, from, '(').or_else(|| scan::bracketed(code, from, '{'))?;
        scan::split(code, inside, b',').into_iter().nth(axis)
    };
    let text = &code[expression.clone()];
    if !scan::is_word(text) {
        return size_after(expression.start + text.starts_with("dim3").then_some("dim3".len())?);
    }
    let assigned = |name: Range<usize>| {
        let Some(value) = code[name.end..].trim_start().strip_prefix('=') else {
            return size_after(name.end);
        };
        let start = code.len() - value.len();
        let statement = start..start + value.find(';').filter(|_| !value.starts_with('='))?;
        scan::split(code, statement, b',').into_iter().next()
    };
    scan::occurrences(&code[..expression.start], text).filter_map(assigned).last()
}

/// `(n + 255) / 256` for `n / 256`, and the like for a shift.
fn rounded(text: &str) -> Option<String> {
    let parts = |text: &str, separator| scan::split(text, 0..text.len(), separator);
    let is_product = |text: &str| {
        b"+-<>?%&|^=".iter().all(|&other| parts(&text.replace("->", "."), other).len() == 1)
    };
    if let Some((dividend, count)) = text.split_once(">>") {
        let (dividend, count) = (dividend.trim(), count.trim().parse::<u32>().ok()?);
        let padding = 1u32.checked_shl(count)? - 1;
        return is_product(dividend).then(|| format!("({dividend} + {padding}) >> {count}"));
    }
    let [dividend, divisor] = <[_; 2]>::try_from(parts(text, b'/')).ok()?.map(|part| &text[part]);
    let padding = match divisor.parse::<u32>() {
        Ok(number @ 1..) => (number - 1).to_string(),
        _ => format!("{divisor} - 1"),
    };
    (is_product(dividend) && scan::parenthesized(divisor) == divisor)
        .then(|| format!("({dividend} + {padding}) / {divisor}"))
}
