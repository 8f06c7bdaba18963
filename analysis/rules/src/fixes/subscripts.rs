//! Finds every use of a shared array in its function's text.
//!
//! A layout can be changed only if each use names one element through subscripts. A use as a plain
//! pointer does its own arithmetic, which would no longer match.

use std::ops::Range;

use gpulint_ir::{BinaryOp, Object, Op, Operand, Span};
use gpulint_warp::{AccessFacts, AccessForm};

use super::scan::{self, Region};
use crate::KernelContext;

pub(super) struct Uses {
    pub region: Region,
    /// The bounds in the declarator, outermost first.
    pub bounds: Vec<Range<usize>>,
    /// The subscripts of each use.
    pub subscripts: Vec<Vec<Range<usize>>>,
    /// Whether every use ran, and no other build or file can have more.
    pub are_all_seen: bool,
}

/// A flat array that every use indexes as `row * pitch + column`.
pub(super) struct Pitch {
    pub elements: u64,
    /// Where the pitch is spelled in each use.
    pub factors: Vec<Range<usize>>,
}

impl Uses {
    pub fn find(
        context: &KernelContext<'_>,
        object: &Object,
        accesses: &[&AccessFacts],
    ) -> Option<Self> {
        let declarator = context.code.spelling(object.site)?;
        let region = scope(context, declarator)?;
        let rank = object.dimensions.len();
        let mut uses = Vec::new();
        for name in scan::occurrences(&region.code, &object.name) {
            let mut subscripts: Vec<Range<usize>> = Vec::new();
            while subscripts.len() < rank {
                let from = subscripts.last().map_or(name.end, |last| last.end + 1);
                subscripts.push(scan::bracketed(&region.code, from, '[')?);
            }
            uses.push((name.start..subscripts.last()?.end + 1, subscripts));
        }
        let mut is_seen = vec![false; uses.len()];
        *is_seen.first_mut()? = true;
        for access in accesses {
            let site = access.place.iter().rev().find_map(|&site| context.code.spelling(site))?;
            let expression = region.range(site)?;
            let index = uses.partition_point(|(element, _)| element.start < expression.start);
            let (element, _) =
                uses.get(index).filter(|(element, _)| element.end <= expression.end)?;
            if access.form == AccessForm::Fragment || moves_on(&region.code, element) {
                return None;
            }
            is_seen[index] = true;
        }
        // With no access to show otherwise, `&tile[r][c]` and `tile[0][i]` may reach into other rows.
        let may_leave_row = |(element, subscripts): &(Range<usize>, Vec<Range<usize>>)| {
            let is_zero = |inside: &Range<usize>| region.code[inside.clone()].trim() == "0";
            is_address_taken(&region.code, element)
                || rank > 1 && is_zero(&subscripts[rank - 2]) && !is_zero(&subscripts[rank - 1])
        };
        let text = context.code.sources.text(&declarator.file)?;
        let (outline, start) = (text.outline(), text.range(declarator).start);
        let is_in_macro = |(name, rest, range): (&str, &str, Range<usize>)| {
            name == "define"
                && range.end < start
                && scan::occurrences(rest, &object.name).next().is_some()
        };
        let end = start + region.code.len();
        if uses.iter().zip(&is_seen).any(|(each, is_seen)| !is_seen && may_leave_row(each))
            || outline.directives(0..start).any(is_in_macro)
        {
            return None;
        }
        let are_all_seen = !is_seen.contains(&false)
            && !outline.has_conditional(start..end)
            && outline.function_body(start).is_some();
        let mut subscripts = uses.into_iter().map(|(_, subscripts)| {
            subscripts.into_iter().map(|inside| scan::trimmed(&region.code, inside)).collect()
        });
        let (bounds, subscripts) = (subscripts.next()?, subscripts.collect());
        Some(Self { region, bounds, subscripts, are_all_seen })
    }

    /// Whether writing a subscript twice could change what it does, as with `i++`.
    pub fn have_effects(&self) -> bool {
        let mut texts = self.subscripts.iter().flatten().map(|inside| self.text(inside));
        texts.any(|text| ["++", "--", "="].iter().any(|effect| text.contains(effect)))
    }

    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.region.code[range.clone()]
    }

    /// The largest constant by which every use multiplies one term of its subscript.
    pub fn pitch(&self, context: &KernelContext<'_>) -> Option<Pitch> {
        let functions = &context.code.program.functions;
        let mut constants: Vec<(u64, &str)> = functions
            .iter()
            .flat_map(|function| function.instructions())
            .filter_map(|instruction| {
                let Op::Binary { op: BinaryOp::Mul, left, right, .. } = instruction.op else {
                    return None;
                };
                let product = self.region.range(context.code.spelling(instruction.site)?)?;
                let factors = scan::split(&self.region.code, product, b'*');
                match (left, right) {
                    (_, Operand::Int(value)) => Some((value, factors.last()?.clone())),
                    (Operand::Int(value), _) if factors.len() == 2 => {
                        Some((value, factors[0].clone()))
                    }
                    _ => None,
                }
            })
            .filter_map(|(value, factor)| Some((value.try_into().ok()?, self.text(&factor))))
            .collect();
        constants.sort_unstable_by(|a, b| b.cmp(a));
        constants.retain(|&(elements, _)| elements > 1);
        constants.into_iter().find_map(|(elements, spelled)| {
            let factors = self.subscripts.iter().map(|each| self.factor(&each[0], spelled));
            Some(Pitch { elements, factors: factors.collect::<Option<_>>()? })
        })
    }

    /// Where `spelled` is a factor of a term of the sum at `range`, if it is so exactly once.
    fn factor(&self, range: &Range<usize>, spelled: &str) -> Option<Range<usize>> {
        let code = &self.region.code;
        let is_sum =
            b"^&|<>?".iter().all(|&other| scan::split(code, range.clone(), other).len() == 1);
        let mut found = scan::split(code, range.clone(), b'+')
            .into_iter()
            .map(|term| scan::split(code, term, b'*'))
            .filter(|factors| factors.len() > 1)
            .flatten()
            .filter(|factor| self.text(factor) == spelled);
        found.next().filter(|_| is_sum && found.next().is_none())
    }
}

/// From a declarator to the end of the block that holds it.
pub(super) fn scope(context: &KernelContext<'_>, declarator: &Span) -> Option<Region> {
    let text = context.code.sources.text(&declarator.file)?;
    let kernel = context.kernel();
    let end = match kernel.holds(declarator) {
        true => kernel.definition.end,
        false => text.position(text.text().len()),
    };
    let mut region = Region::new(context.code.sources, &Span { end, ..declarator.clone() })?;
    if let Some(length) = scan::closing(&format!("{{{}", region.code), 0) {
        region.code.truncate(length - 1);
    }
    Some(region)
}

/// Whether the element's address is the base of further indexing, as in `(&tile[0][0])[i]`.
fn moves_on(code: &str, element: &Range<usize>) -> bool {
    let after = code[element.end..].trim_start_matches(|c: char| c.is_whitespace() || c == ')');
    is_address_taken(code, element)
        && after.starts_with(['+', '-', '['])
        && !after.starts_with("[0]")
}

fn is_address_taken(code: &str, element: &Range<usize>) -> bool {
    let before = code[..element.start].trim_end_matches(|c: char| c.is_whitespace() || c == '(');
    before.ends_with('&') && !before.ends_with("&&")
}
