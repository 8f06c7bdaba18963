//! Unrolls the loops whose counters index a per-thread array, so that it can stay in registers.

use std::collections::BTreeSet;
use std::ops::Range;

use gpulint_ir::{LoopSource, ObjectId, Span, Unroll};

use super::scan::{self, Region};
use super::subscripts;
use crate::{Condition, Edit, Fix, KernelContext, Safety};

const PRAGMA: &str = "#pragma unroll";
/// Only the compiler can tell whether a larger array fits in registers.
const SURELY_FITS: u64 = 128;

/// Lifts the counts that hold loops back, if that is enough, and else marks every loop.
pub(crate) fn fixes(context: &KernelContext<'_>, id: ObjectId) -> Option<Vec<Fix>> {
    let (code, object) = (&context.code, context.code.program.object(id));
    let function = code.program.functions.iter().find(|function| function.locals.contains(&id))?;
    let region = subscripts::scope(context, code.spelling(object.site)?)?;
    let mut heads: Vec<(Range<usize>, LoopSource)> = function
        .blocks
        .iter()
        .filter_map(|block| block.heads_loop)
        .filter_map(|source| Some((region.range(code.spelling(source.site)?)?, source)))
        .collect();
    heads.sort_by_key(|(head, _)| head.start);

    let (mut lifted, mut added) = (BTreeSet::new(), BTreeSet::new());
    for (at, word) in words_in_subscripts(&region.code, &object.name) {
        let is_its_loop = |(head, _): &&(Range<usize>, LoopSource)| {
            head.end <= at && is_counter(&region.code[head.clone()], word)
        };
        let Some((head, source)) = heads.iter().rfind(is_its_loop) else { continue };
        let head = region.span(head.clone());
        match source.unroll {
            Unroll::Full => {}
            Unroll::Unspecified => drop(added.insert(add_pragma(context, &head)?)),
            Unroll::By(_) => drop(lifted.insert(drop_count(context, &head)?)),
        }
    }
    let fix = |edits: Vec<Edit>| {
        let loops = if edits.len() == 1 { "loop" } else { "loops" };
        let title = format!("Unroll the {loops} over `{}` with `{PRAGMA}`", object.name);
        let needs_compiler = context.compiled.is_some() || object.size > Some(SURELY_FITS);
        Fix::new("unroll", Safety::Unsafe, title, edits)
            .only_if(needs_compiler.then_some(Condition::Compiled))
    };
    let mut candidates: Vec<Vec<Edit>> =
        vec![lifted.iter().cloned().collect(), lifted.union(&added).cloned().collect()];
    candidates.dedup();
    Some(candidates.into_iter().filter(|edits| !edits.is_empty()).map(fix).collect())
}

/// The names in the subscripts of `array`, each with the offset of that use.
fn words_in_subscripts<'a>(code: &'a str, array: &'a str) -> Vec<(usize, &'a str)> {
    let mut words = Vec::new();
    for name in scan::occurrences(code, array) {
        let first = scan::bracketed(code, name.end, '[');
        for inside in std::iter::successors(first, |last| scan::bracketed(code, last.end + 1, '['))
        {
            let parts = code[inside].split(|character| !scan::is_word_character(character));
            words.extend(parts.filter(|word| !word.is_empty()).map(|word| (name.start, word)));
        }
    }
    words
}

/// Whether the head of a `for` loop starts by assigning to `name`.
fn is_counter(head: &str, name: &str) -> bool {
    let Some((start, _)) = head.split_once(';') else { return false };
    scan::occurrences(start, name).any(|name| start[name.end..].trim_start().starts_with('='))
}

/// A directive needs a line of its own, which a loop in a macro cannot have.
fn add_pragma(context: &KernelContext<'_>, head: &Span) -> Option<Edit> {
    let text = context.code.sources.text(&head.file)?;
    let (line, indentation) = (text.line(head.start.line)?, text.indentation(head.start.line));
    // Another build may have a pragma here already.
    if text.outline().code[..text.range(head).start].trim_end().ends_with("endif") {
        return None;
    }
    let is_in_macro = [line, text.line(head.start.line - 1).unwrap_or_default()]
        .iter()
        .any(|line| line.trim_end().ends_with('\\'))
        || line.trim_start().starts_with('#');
    let starts_line = head.start.column as usize == indentation.len() + 1;
    let pragma = match starts_line && !is_in_macro {
        true => format!("{PRAGMA}\n{indentation}"),
        false => "_Pragma(\"unroll\") ".to_owned(),
    };
    Some(Edit::before(head, pragma))
}

/// Turns the `#pragma unroll N` on the line above into a plain one.
fn drop_count(context: &KernelContext<'_>, head: &Span) -> Option<Edit> {
    let text = context.code.sources.text(&head.file)?;
    let above = text.line_range(head.start.line - 1)?;
    let [start, end] = [above.start, above.end].map(|at| text.position(at));
    let line = Region::new(context.code.sources, &Span { start, end, ..head.clone() })?;
    let keyword = scan::occurrences(&line.code, "unroll").next()?;
    let is_directive = line.code.trim_start().starts_with('#');
    is_directive.then(|| Edit::replace(&line.span(keyword.end..line.code.trim_end().len()), ""))
}
