//! Finds the compiled kernel that a source instance became.
//!
//! A symbol is an instance's if it has the same definition, namespaces and template arguments. An
//! instance with an argument that is not known has none, and neither has one that two symbols fit or
//! whose symbol fits another instance too.

use std::collections::BTreeSet;
use std::path::Path;

use gpulint_ir::{SourceMap, Span};
use gpulint_ptx::Demangled;
use gpulint_rules::{Instance, Kernel};

use crate::code::Code;
use crate::spelling::Spelling;

pub(crate) struct Symbol<'a> {
    name: Demangled,
    /// `extern "C"`, so that it has no namespaces.
    is_unmangled: bool,
    /// Where it is defined, if its code has lines.
    pub span: Option<&'a Span>,
    map: Option<&'a SourceMap>,
}

impl<'a> Symbol<'a> {
    pub fn of(code: &'a Code<'a>) -> Self {
        let (name, ptx) = (gpulint_ptx::demangle(&code.symbol), code.ptx.as_ref());
        Self {
            is_unmangled: name.name == code.symbol,
            name,
            span: ptx.and_then(|ptx| ptx.kernel.span.as_ref()),
            map: ptx.map(|ptx| &ptx.kernel.lowered.map),
        }
    }

    pub fn is_of(&self, kernel: &Kernel) -> bool {
        let Span { file, start, end } = &kernel.definition;
        let is_inside =
            |span: &Span| span.file == *file && (start.line..=end.line).contains(&span.start.line);
        self.name.name == kernel.name && self.span.is_none_or(is_inside)
    }
}

/// For each instance, the index of its symbol.
pub(crate) fn pair(instances: &[&Instance], symbols: &[Symbol<'_>]) -> Vec<Option<usize>> {
    let found: Vec<_> = instances.iter().map(|instance| find(instance, symbols)).collect();
    let is_claimed_once =
        |&index: &usize| found.iter().filter(|&&it| it == Some(index)).count() == 1;
    found.iter().map(|index| index.filter(is_claimed_once)).collect()
}

fn find(instance: &Instance, symbols: &[Symbol<'_>]) -> Option<usize> {
    let (kernel, identity) = (&instance.kernel, &instance.program.identity);
    let spell =
        |name: &str, arguments: &[_]| Spelling::of(name, arguments, &identity.inline_namespaces);
    let own = spell(&kernel.qualified_name, &identity.arguments)?;
    let fits = |symbol: &Symbol<'_>| {
        let Demangled { qualified_name, template_arguments, .. } = &symbol.name;
        let name = if symbol.is_unmangled { &kernel.qualified_name } else { qualified_name };
        symbol.is_of(kernel) && spell(name, template_arguments).as_ref() == Some(&own)
    };
    let candidates: Vec<_> = (0..symbols.len()).filter(|&index| fits(&symbols[index])).collect();
    match candidates[..] {
        [] => None,
        [only] => Some(only),
        _ => by_lines(instance, symbols, &candidates),
    }
}

/// Tells apart the symbols that differ only in which lambda or overload they call: the instance's own
/// is the one with code from lines that the instance has and the other symbols do not share.
fn by_lines(instance: &Instance, symbols: &[Symbol<'_>], candidates: &[usize]) -> Option<usize> {
    let own = lines(&instance.map);
    let theirs: Vec<_> =
        candidates.iter().map(|&index| symbols[index].map.map(lines)).collect::<Option<_>>()?;
    let covers = |one: usize| {
        let mut others = (0..theirs.len()).filter(|&other| other != one);
        others.all(|other| {
            let mut only_here = theirs[one].difference(&theirs[other]);
            let mut only_there = theirs[other].difference(&theirs[one]);
            only_here.any(|line| own.contains(line)) && !only_there.any(|line| own.contains(line))
        })
    };
    (0..theirs.len()).find(|&one| covers(one)).map(|one| candidates[one])
}

fn lines(map: &SourceMap) -> BTreeSet<(&Path, u32)> {
    let spans = map.sites.iter().filter_map(|site| site.span.as_ref());
    spans.map(|span| (&*span.file, span.start.line)).collect()
}
