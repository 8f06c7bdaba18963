//! Makes a 16-bit accumulator a `float`.
//!
//! Arithmetic that mixes `float` and `half` is ambiguous, so each addend gets a cast, and any other use
//! than a plain store or conversion rules the fix out.

use std::ops::Range;

use gpulint_ir::Span;

use super::scan;
use crate::{Code, Edit, Fix, Safety};

const TYPES: [&str; 4] = ["half", "__half", "nv_bfloat16", "__nv_bfloat16"];
const CONVERSIONS: [&str; 4] = ["(float)", "<float>(", "__half2float(", "__bfloat162float("];

/// `addition` is `sum += x`.
pub(crate) fn fix(code: &Code<'_>, addition: &Span) -> Option<Fix> {
    let text = code.sources.text(&addition.file)?;
    let (outline, at) = (text.outline(), text.range(addition));
    let name = outline.code[at.clone()].split_once("+=")?.0.trim();
    let body = outline.function_body(at.start).filter(|_| scan::is_word(name))?;
    let span = |range: Range<usize>| Span {
        file: addition.file.clone(),
        start: text.position(body.start + range.start),
        end: text.position(body.start + range.end),
    };
    let source = &outline.code[body.clone()];
    let mut uses = scan::occurrences(source, name);
    let declared = uses.next()?;
    let head = source[..declared.start].trim_end();
    let start = head.trim_end_matches(scan::is_word_character).len();
    let end = declared.end + source[declared.end..].find(';')?;
    let is_alone = scan::split(source, declared.end..end, b',').len() == 1
        && source[declared.end..].trim_start().starts_with('=');
    if !TYPES.contains(&&head[start..]) || !is_alone || outline.has_conditional(body.clone()) {
        return None;
    }
    let mut edits = vec![Edit::replace(&span(start..head.len()), "float")];
    for used in uses {
        let (before, after) = (source[..used.start].trim_end(), source[used.end..].trim_start());
        if let Some(addend) = after.strip_prefix("+=") {
            let start = source.len() - addend.len();
            let addend = scan::trimmed(source, start..start + addend.find(';')?);
            let is_statement = scan::split(source, addend.clone(), b',').len() == 1
                && before.ends_with([';', '{', '}', ')']);
            let addend = span(is_statement.then_some(addend)?);
            edits.extend([Edit::before(&addend, "static_cast<float>("), Edit::after(&addend, ")")]);
            continue;
        }
        let is_stored = before.strip_suffix('=').is_some_and(|it| it.trim_end().ends_with(']'));
        let is_converted = CONVERSIONS.iter().any(|it| before.ends_with(it));
        if !(is_stored && after.starts_with(';') || is_converted) {
            return None;
        }
    }
    Some(Fix::new("accumulator", Safety::Unsafe, format!("Declare `{name}` as a `float`"), edits))
}
