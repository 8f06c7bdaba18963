//! Rounds up the division that gives a grid its size.

use std::ops::Range;

use gpulint_ir::SiteId;

use super::scan::{self, Region};
use crate::{Code, Edit, Fix, Safety};

/// The most variables and `dim3`s between a launch and its division.
const MOST_STEPS: usize = 4;

/// `site` is the division. Where that was folded into a constant it is the launch's grid, from which
/// the text leads back to the division along `axis`.
pub(crate) fn fix(code: &Code<'_>, site: SiteId, axis: u8) -> Option<Fix> {
    let span = code.spelling(site)?;
    let region = Region::through(code.sources, span)?;
    let steps = std::iter::successors(region.range(span), |expression| {
        source_of(&region.code, expression.clone(), axis.into())
    });
    let (range, text) = steps
        .take(MOST_STEPS)
        .find_map(|range| Some((range.clone(), rounded(&region.code[range])?)))?;
    let title = format!("Round the grid up: `{text}`");
    let edit = Edit::replace(&region.span(range), text);
    Some(Fix::new("round-up", Safety::Unsafe, title, vec![edit]))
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
        b"+-<>?%".iter().all(|&other| parts(&text.replace("->", "."), other).len() == 1)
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
