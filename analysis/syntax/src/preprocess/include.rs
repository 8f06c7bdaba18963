//! Finding headers, and replaying them from memos.
//!
//! A header's memo holds what it gave (items, macros, notes) and what that rested on: the macros
//! that it read before writing them, the namespace around it, and the answer to each of its own
//! lookups. Those are asked again before a replay, so [`crate::Files`] sees every dependency.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_ir::{Span, normalize};
use rustc_hash::FxHashSet;

use super::libraries::{self, Origin};
use super::macros::{Macro, MacroEffects};
use super::{Preprocessor, Reader};
use crate::cache::Cache;
use crate::items::Scope;
use crate::token::{Kind, Token, spell};
use crate::{BranchId, Item, SourceFile, Symbol, limits};

/// The operand of an `#include`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Request {
    header: Symbol,
    is_quoted: bool,
    /// `#include_next`, which searches on from where its own file was found.
    is_next: bool,
}

impl Request {
    pub(super) fn parse(tokens: &[Token]) -> Option<Self> {
        let first = tokens.first()?;
        let header = match first.kind {
            Kind::String => first.text.trim_matches('"').to_owned(),
            Kind::Less => {
                spell(&tokens[1..tokens.iter().position(|token| token.kind == Kind::Greater)?])
            }
            _ => return None,
        };
        Some(Self {
            header: Symbol::new(&header.replace('\\', "/")),
            is_quoted: first.kind == Kind::String,
            is_next: false,
        })
    }
}

/// A search for a header, with its answer.
#[derive(Clone)]
pub(super) struct Lookup {
    includer: Arc<SourceFile>,
    request: Request,
    found: Option<Arc<SourceFile>>,
    /// False for `__has_include`.
    is_included: bool,
}

impl Lookup {
    pub(super) fn into_included(self) -> Option<Arc<SourceFile>> {
        self.found.filter(|_| self.is_included)
    }
}

struct Memo {
    file: Arc<SourceFile>,
    scope_before: Arc<Scope>,
    scope_after: Arc<Scope>,
    macros: MacroEffects,
    lookups: Vec<Lookup>,
    items: Vec<Item>,
    missing_headers: Vec<(String, Span)>,
    problems: Vec<(String, Span)>,
    entered: Vec<BranchId>,
    /// Its tokens, with those of its own headers.
    tokens: usize,
    /// Its size in tokens' worth of memory, without what the memos of its own headers count.
    weight: usize,
}

/// The memos of each header, newest first.
pub(crate) struct HeaderMemos(Cache<Symbol, Arc<[Arc<Memo>]>>);

/// A header gets a memo for each set of macros that it is read with, up to this many.
const MEMOS_PER_HEADER: usize = 12;

impl Default for HeaderMemos {
    fn default() -> Self {
        Self(Cache::new(16_000_000))
    }
}

impl HeaderMemos {
    fn add(&self, memo: Memo) {
        let (file, older) = (memo.file.clone(), self.0.get(&memo.file.key).unwrap_or_default());
        let older = older.iter().filter(|older| older.file == file).cloned();
        let memos: Arc<[_]> =
            std::iter::once(Arc::new(memo)).chain(older).take(MEMOS_PER_HEADER).collect();
        let weight = memos.iter().map(|memo| memo.weight).sum::<usize>() + file.text.len() / 32;
        self.0.insert(file.key, memos, weight);
    }
}

impl Reader<'_, '_> {
    pub(super) fn include(&mut self, directive: &Token, line: Vec<Token>) {
        let Some(includer) = self.file else { return };
        let request =
            Request::parse(&line).or_else(|| Request::parse(&self.expand_line(directive, line)));
        let Some(request) = request else {
            return self.report(directive, "`#include` lacks a file name".into());
        };
        let request = Request { is_next: directive.text == "include_next", ..request };
        self.unit.is_unwinding &= self.unit.include_depth > 0;
        self.unit.spent.includes += 1;
        if self.unit.is_unwinding {
            self.unit.unrepeatable_events += 1;
        } else if self.unit.include_depth >= limits::INCLUDE_DEPTH {
            self.unit.is_unwinding = true;
            self.passed_limit(
                directive,
                format!("includes nest more than {} deep", limits::INCLUDE_DEPTH),
            );
        } else if self.unit.spent.includes > limits::INCLUDES {
            self.passed_limit(
                directive,
                format!("the unit has more than {} includes", limits::INCLUDES),
            );
        } else {
            self.unit.include(includer, request, directive.start..directive.end);
        }
    }
}

impl Preprocessor<'_> {
    /// Includes a header as `-include` does.
    pub(crate) fn force_include(&mut self, main: &Arc<SourceFile>, header: &Path) {
        self.include(
            main,
            Request {
                header: Symbol::new(&header.to_string_lossy()),
                is_quoted: true,
                is_next: false,
            },
            0..0,
        );
    }

    pub(super) fn has_header(&mut self, includer: &Arc<SourceFile>, request: Request) -> bool {
        self.look_up(includer, request, false).is_some()
            || Origin::of(&request.header) != Origin::Project
    }

    fn include(
        &mut self,
        includer: &Arc<SourceFile>,
        request: Request,
        directive: std::ops::Range<u32>,
    ) {
        let Some(header) = self.look_up(includer, request, true) else {
            if let Some((library, definitions)) = libraries::stand_in(&request.header) {
                self.define_stand_in(library, definitions);
            }
            if Origin::of(&request.header) == Origin::Project {
                self.missing_headers.push((request.header.to_string(), includer.span(directive)));
            }
            return;
        };
        // `#pragma once` defines a macro with the file's name.
        if self.macros.get(header.key).is_some() {
            return;
        }
        self.include_depth += 1;
        if !self.splitter.is_between_items() {
            if let Some(number) = self.splitter.add_file(&header) {
                self.run(&header.text, Some(&header), number);
            }
        } else if !self.replay(&header) {
            self.record(&header);
        }
        self.include_depth -= 1;
    }

    fn define_stand_in(&mut self, library: Symbol, definitions: &str) {
        if self.macros.get(library).is_none() {
            self.macros.set(library, Some(Arc::new(Macro::marker())));
            self.run(definitions, None, 0);
        }
    }

    fn look_up(
        &mut self,
        includer: &Arc<SourceFile>,
        request: Request,
        is_included: bool,
    ) -> Option<Arc<SourceFile>> {
        let found = self.resolve(includer, request);
        self.lookups.push(Lookup {
            includer: includer.clone(),
            request,
            found: found.clone(),
            is_included,
        });
        found
    }

    fn resolve(&mut self, includer: &SourceFile, request: Request) -> Option<Arc<SourceFile>> {
        if let Some(found) = self.resolved.get(&(includer.key, request)) {
            return found.clone();
        }
        let found = self.search(includer, request);
        self.resolved.insert((includer.key, request), found.clone());
        found
    }

    fn search(&self, includer: &SourceFile, request: Request) -> Option<Arc<SourceFile>> {
        let origin = Origin::of(&request.header);
        let own_folder = includer.path.parent().filter(|_| request.is_quoted && !request.is_next);
        let searches_paths =
            origin == Origin::Project || origin == Origin::System && request.is_quoted;
        let path_in = |folder: &Path| normalize(&folder.join(request.header.as_str()));
        let mut folders = self.include_paths.iter();
        let passed =
            folders.rposition(|folder| request.is_next && path_in(folder) == *includer.path);
        let include_paths = self.include_paths[passed.map_or(0, |own| own + 1)..]
            .iter()
            .filter(|path| searches_paths && !path.starts_with("/usr/include"));
        let in_folders = own_folder
            .into_iter()
            .chain(include_paths.map(PathBuf::as_path))
            .find_map(|folder| self.files.read(&path_in(folder)));
        // The project's tree has no order, and would lead a wrapper back to itself.
        let is_wrapper = request.is_next && includer.path.ends_with(request.header.as_str());
        if in_folders.is_some() || origin != Origin::Project || is_wrapper {
            return in_folders;
        }
        self.files.read(&self.files.infer(&includer.path, &request.header)?)
    }

    fn replay(&mut self, header: &Arc<SourceFile>) -> bool {
        let memos = self.memos.0.get(&header.key).unwrap_or_default();
        let Some(memo) = memos.iter().find(|memo| {
            memo.file == *header
                && memo.scope_before == self.splitter.scope
                && self.spent.tokens + memo.tokens <= limits::UNIT_TOKENS
                && self.macros.allow(&memo.macros)
                && memo
                    .lookups
                    .iter()
                    .all(|lookup| self.resolve(&lookup.includer, lookup.request) == lookup.found)
        }) else {
            return false;
        };
        self.macros.replay(&memo.macros);
        self.splitter.scope = memo.scope_after.clone();
        self.splitter.items.extend_from_slice(&memo.items);
        self.lookups.extend_from_slice(&memo.lookups);
        self.missing_headers.extend_from_slice(&memo.missing_headers);
        self.problems.extend_from_slice(&memo.problems);
        self.entered.extend_from_slice(&memo.entered);
        self.spent.tokens += memo.tokens;
        true
    }

    fn record(&mut self, header: &Arc<SourceFile>) {
        let scope_before = self.splitter.scope.clone();
        let (items, lookups) = (self.splitter.items.len(), self.lookups.len());
        let (missing_headers, problems) = (self.missing_headers.len(), self.problems.len());
        let (tokens, unrepeatable_events) = (self.spent.tokens, self.unrepeatable_events);
        let entered = self.entered.len();
        self.macros.start_recording();
        self.run_file(header);
        let macros = self.macros.finish_recording();
        if self.unrepeatable_events != unrepeatable_events {
            return;
        }
        let new_items = &self.splitter.items[items..];
        let own_items =
            new_items.iter().filter(|item| item.file().is_none_or(|file| file.key == header.key));
        let own_tokens: usize = own_items.map(|item| item.range().end as usize).sum();
        let weight = own_tokens + (new_items.len() + macros.len()) / 2;
        let mut seen = FxHashSet::default();
        let is_new = |lookup: &&Lookup| {
            seen.insert((lookup.includer.key, lookup.request, lookup.is_included))
        };
        self.memos.add(Memo {
            file: header.clone(),
            scope_before,
            scope_after: self.splitter.scope.clone(),
            macros,
            lookups: self.lookups[lookups..].iter().filter(is_new).cloned().collect(),
            items: new_items.to_vec(),
            weight,
            missing_headers: distinct(&self.missing_headers[missing_headers..]),
            problems: distinct(&self.problems[problems..]),
            entered: self.entered[entered..].to_vec(),
            tokens: self.spent.tokens - tokens,
        });
    }
}

pub(super) fn distinct(notes: &[(String, Span)]) -> Vec<(String, Span)> {
    let mut seen = FxHashSet::default();
    notes.iter().filter(|note| seen.insert(*note)).cloned().collect()
}
