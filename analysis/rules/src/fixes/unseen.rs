//! Finds code in a function's text that an instance does not compile, and that a fix cannot judge.

use std::collections::BTreeSet;

use gpulint_ir::{Function, Span, Terminator};

use super::scan::{self, Region};
use crate::Code;

/// The body of a function of the user's.
pub(crate) fn body(code: &Code<'_>, function: &Function) -> Option<Span> {
    let inside = function.instructions().find_map(|each| code.map.span(each.site))?;
    let text = code.sources.text(&inside.file)?;
    let body = text.outline().function_body(text.range(inside).start)?;
    Some(Span { start: text.position(body.start), end: text.position(body.end), ..inside.clone() })
}

/// Whether `span` holds an `#if`.
pub(crate) fn has_conditional(code: &Code<'_>, span: &Span) -> bool {
    code.sources
        .text(&span.file)
        .is_none_or(|text| text.outline().has_conditional(text.range(span)))
}

/// Whether `span` holds an `#if`, or an `if` that constants decide.
pub(crate) fn has_dropped_code(code: &Code<'_>, span: &Span) -> bool {
    let Some(region) = Region::new(code.sources, span) else { return true };
    let blocks = code.program.functions.iter().flat_map(|function| &function.blocks);
    let tests: BTreeSet<usize> = blocks
        .filter_map(|block| match block.terminator {
            Terminator::Branch { site, .. } => Some(region.range(code.map.span(site)?)?.start),
            _ => None,
        })
        .collect();
    has_conditional(code, span)
        || scan::occurrences(&region.code, "if").any(|keyword| {
            scan::bracketed(&region.code, keyword.end, '(')
                .is_none_or(|test| tests.range(keyword.start..test.end).next().is_none())
        })
}
