//! Finds the names that another build may define otherwise, as `real` is in
//! `#ifdef DOUBLE typedef double real; #else typedef float real; #endif`.
//!
//! Names are compared without their scopes, which errs towards withholding a fix.

use std::path::Path;
use std::sync::Arc;

use gpulint_ir::Span;
use gpulint_rules::{Outline, SourceText, Sources, scan};
use gpulint_toolchain::Macro;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::inputs::Session;

const ARITHMETIC_TYPES: [&str; 12] = [
    "float", "double", "half", "__half", "short", "int", "unsigned", "long", "size_t", "int32_t",
    "uint32_t", "int64_t",
];

pub(super) struct Choices {
    /// The files that name a type which the build chooses.
    typed_files: FxHashSet<Arc<Path>>,
    /// The constants and macros whose values the build chooses.
    numbers: FxHashSet<String>,
}

/// A macro, an alias or a constant.
struct Definition<'a> {
    name: &'a str,
    body: &'a str,
    may_be_type: bool,
    /// A flag gives it, or an `#if` picks it.
    is_chosen: bool,
}

impl Choices {
    /// `files` are the user's own, and `flags` the build's `-D` and `-U`.
    pub fn new<'a>(
        session: Session<'_>,
        files: impl Iterator<Item = &'a Arc<Path>>,
        flags: impl Iterator<Item = &'a Macro>,
    ) -> Self {
        let texts: Vec<(&Arc<Path>, Arc<SourceText>)> =
            files.filter_map(|file| Some((file, session.text(file)?))).collect();
        let mut all: Vec<_> =
            texts.iter().flat_map(|(_, text)| definitions(text.outline())).collect();
        for Macro { name, value } in flags {
            all.extend(value.as_deref().map(|body| of_macro(name, body, true)));
        }
        let aliases = all.iter().filter(|each| each.may_be_type);
        let types = chosen(aliases, |word| ARITHMETIC_TYPES.contains(&word));
        let numbers = chosen(all.iter(), |word| word.starts_with(|c: char| c.is_ascii_digit()));
        let typed = texts.iter().filter(|(_, text)| {
            !types.is_empty() && words(&text.outline().code).any(|word| types.contains(word))
        });
        Self {
            typed_files: typed.map(|&(file, _)| file.clone()).collect(),
            numbers: numbers.into_iter().map(str::to_owned).collect(),
        }
    }

    pub fn may_change_types(&self, file: &Path) -> bool {
        self.typed_files.contains(file)
    }

    /// Whether the function that holds `call` has an `#if` or a chosen number up to the call's end.
    pub fn may_change_numbers(&self, session: Session<'_>, call: &Span) -> bool {
        let Some(text) = session.text(&call.file) else { return true };
        let (outline, call) = (text.outline(), text.range(call));
        let code =
            outline.function_body(call.start).map_or(call.start, |body| body.start)..call.end;
        outline.has_conditional(code.clone())
            || words(&outline.code[code]).any(|word| self.numbers.contains(word))
    }
}

fn words(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    code.split(|character| !scan::is_word_character(character)).filter(|word| !word.is_empty())
}

/// The chosen names whose bodies have a word that passes `test`, and all names defined from those.
fn chosen<'a>(
    definitions: impl Iterator<Item = &'a Definition<'a>>,
    test: impl Fn(&str) -> bool,
) -> FxHashSet<&'a str> {
    let (mut users, mut pending) = (FxHashMap::<&str, Vec<&str>>::default(), Vec::new());
    for Definition { name, body, is_chosen, .. } in definitions {
        words(body).for_each(|word| users.entry(word).or_default().push(name));
        pending.extend((*is_chosen && words(body).any(&test)).then_some(*name));
    }
    let mut names = FxHashSet::default();
    while let Some(name) = pending.pop() {
        names.insert(name);
        pending.extend(users.remove(name).unwrap_or_default());
    }
    names
}

fn of_macro<'a>(name: &'a str, body: &'a str, is_chosen: bool) -> Definition<'a> {
    Definition { name, body, may_be_type: !body.contains('('), is_chosen }
}

/// A macro under an `#if` is chosen, and so is any other name that one `#if` group defines twice.
fn definitions(outline: &Outline) -> Vec<Definition<'_>> {
    let (code, groups) = (&outline.code, outline.conditionals());
    let group_at = |offset: usize| {
        let index = groups.partition_point(|group| group.end <= offset);
        groups.get(index).filter(|group| group.contains(&offset)).map(|_| index)
    };
    let mut all = Vec::new();
    for (_, rest, range) in outline.directives(0..code.len()).filter(|each| each.0 == "define") {
        let name = words(rest).next().filter(|name| rest.starts_with(name));
        all.extend(
            name.map(|name| of_macro(name, &rest[name.len()..], group_at(range.start).is_some())),
        );
    }
    let mut in_groups = FxHashMap::default();
    for keyword in ["typedef", "using", "const", "constexpr"] {
        for start in scan::occurrences(code, keyword).map(|word| word.end) {
            let statement = code[start..].split([';', '{']).next().unwrap_or_default();
            let parts = match keyword {
                "typedef" => Some((statement, statement)),
                _ => statement.split_once('='),
            };
            let Some((name, body)) =
                parts.and_then(|(head, body)| Some((words(head).next_back()?, body)))
            else {
                continue;
            };
            let earlier = group_at(start).and_then(|group| in_groups.insert((group, name), body));
            let is_chosen = earlier.is_some_and(|earlier| !words(earlier).eq(words(body)));
            all.push(Definition {
                name,
                body,
                may_be_type: !keyword.starts_with("const"),
                is_chosen,
            });
        }
    }
    all
}
