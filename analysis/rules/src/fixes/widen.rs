//! Makes a 32-bit multiplication a 64-bit one.
//!
//! The fix multiplies by a `ptrdiff_t` one. That is the 64-bit type of the lowest rank, so whatever
//! 64-bit operand the product meets still decides the type of the whole. Unlike a cast, the factor
//! changes no value where a template or a macro makes the first factor something else.

use std::ops::Range;

use gpulint_warp::{Overflow, Product};

use super::scan::{self, Region};
use crate::{Code, Condition, Edit, Fix, Safety};

const FACTOR: &str = "ptrdiff_t{1} * ";

/// The safe candidate, if there is one, and then the same edit as an unsafe one.
pub(crate) fn fixes(code: &Code<'_>, product: &Product) -> Option<Vec<Fix>> {
    let (site, widened) = (*product.place.last()?, *product.widened.last()?);
    let (span, whole) = (code.spelling(site)?, code.spelling(widened)?);
    let region = Region::new(code.sources, whole)?;
    let range = region.range(span)?;
    let is_plain = scan::split(&region.code, range.clone(), b'*').len() > 1
        && is_arithmetic(&region.code, range.clone())
        && only_arithmetic_around(&region.code, range.start, product.is_cast);
    if !is_plain || product.overflow == Overflow::Meant {
        return None;
    }
    let text = code.sources.text(&whole.file)?;
    let (outline, whole) = (text.outline(), text.range(whole));
    let is_argument = !product.is_cast
        && outline.code[..whole.start].trim_end().ends_with(['(', ',', '{'])
        && outline.code[whole.end..].trim_start().starts_with([')', ',', '}']);
    let is_signed = product.overflow == Overflow::Undefined;
    // Braces let `unsigned` become `size_t`, but not `ptrdiff_t`.
    let in_braces = outline.around(whole.start).next().is_some_and(|(bracket, _)| bracket == b'{');
    if !is_signed && in_braces && (is_argument || region.code.ends_with('}')) {
        return None;
    }
    let title = format!("Multiply in 64 bits: `{FACTOR}{}`", first_line(&region.code[range]));
    let fix = Fix::new("widen", Safety::Unsafe, title, vec![Edit::before(span, FACTOR)]);
    // The type of an argument chooses among overloads, and other instances and builds may have other types.
    let is_safe = is_signed
        && !is_argument
        && code.map.site(site)?.macro_body.is_none()
        && !outline.is_generic(whole.start)
        && outline
            .function_body(whole.start)
            .is_some_and(|body| !outline.has_conditional(body.start..whole.end));
    let safe = Fix { safety: Safety::Safe, ..fix.clone() }.only_if(Condition::SameTypesInAllBuilds);
    Some(is_safe.then_some(safe).into_iter().chain([fix]).collect())
}

fn first_line(text: &str) -> &str {
    text.split(['\n', '\r']).next().unwrap_or(text)
}

/// Whether no assignment, comma or choice stands outside the brackets of `range`.
fn is_arithmetic(code: &str, range: Range<usize>) -> bool {
    b"=,?".iter().all(|&other| scan::split(code, range.clone(), other).len() == 1)
}

/// Whether `offset` lies under nothing but operators and grouping parentheses, apart from the cast or
/// the subscript that `code` as a whole may be. A call or another cast would narrow the product again.
fn only_arithmetic_around(code: &str, offset: usize, is_cast: bool) -> bool {
    let (mut level, mut is_outermost) = (0..code.len(), true);
    while is_arithmetic(code, level.clone()) {
        let pairs = (level.start..offset).filter(|&at| b"([{".contains(&code.as_bytes()[at]));
        let mut pairs = pairs.filter_map(|open| Some(open..scan::closing(code, open)?));
        let Some(pair) = pairs.find(|pair| pair.end > offset) else { return true };
        let head = code[level.start..pair.start].trim();
        let is_whole = is_outermost && pair.end + 1 == code.len();
        let is_transparent = match code.as_bytes()[pair.start] {
            b'[' => is_whole,
            b'(' if head.is_empty() || head.ends_with(['+', '-', '*']) => true,
            _ => is_whole && is_cast && (scan::is_enclosed(head) || !head.contains('(')),
        };
        if !is_transparent {
            return false;
        }
        (level, is_outermost) = (pair.start + 1..pair.end, false);
    }
    false
}
