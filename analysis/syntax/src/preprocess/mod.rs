//! A tolerant C++ preprocessor that feeds the item splitter.
//!
//! It makes one of the compiler's passes, for the device or the host. Nothing stops it short of a
//! limit: a missing header is skipped, `#error` is ignored, and a half-typed macro call stays as it is.
//!
//! A [`Preprocessor`] holds what a unit's files share, and a [`Reader`] walks one file. A header
//! that starts between items is memoised on the macros and files that it reads (see [`include`]).

mod condition;
mod directive;
mod expand;
mod include;
mod libraries;
mod macros;

use std::path::PathBuf;
use std::sync::Arc;

use gpulint_ir::Span;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use include::HeaderMemos;
pub(crate) use libraries::is_never_read;
pub(crate) use macros::{MacroTable, definition_place};

use crate::items::Splitter;
use crate::lexer::Lexer;
use crate::token::{Kind, Token};
use crate::{BranchId, Files, Item, SourceFile, Symbol, TranslationUnit, limits};
use expand::Context;
use include::{Lookup, Request, distinct};
use macros::{Macro, Macros};

pub(crate) struct Preprocessor<'a> {
    files: &'a dyn Files,
    include_paths: &'a [PathBuf],
    memos: &'a HeaderMemos,
    macros: Macros<'a>,
    /// The definitions that `#pragma push_macro` put aside.
    pushed_macros: Vec<(Symbol, Option<Arc<Macro>>)>,
    resolved: FxHashMap<(Symbol, Request), Option<Arc<SourceFile>>>,
    splitter: Splitter,
    lookups: Vec<Lookup>,
    missing_headers: Vec<(String, Span)>,
    problems: Vec<(String, Span)>,
    entered: Vec<BranchId>,
    include_depth: usize,
    /// Set from when includes nest too deeply until the main file goes on.
    is_unwinding: bool,
    spent: Spent,
    /// Counts the events that make a header's result depend on more than its memo would check.
    unrepeatable_events: usize,
}

/// What a unit has used of its limits.
#[derive(Clone, Copy, Default)]
struct Spent {
    tokens: usize,
    expansion_tokens: usize,
    includes: usize,
}

/// The state of the walk through one file.
struct Reader<'a, 'b> {
    unit: &'a mut Preprocessor<'b>,
    /// `None` for built-in text.
    file: Option<&'a Arc<SourceFile>>,
    /// The value of [`Token::file`] for its tokens.
    file_number: u8,
    lexer: Lexer<'a>,
    /// Each `#if` whose `#endif` is still to come.
    conditionals: Vec<Token>,
    /// Expansions that are not yet read to their end, innermost last.
    contexts: Vec<Context>,
    /// How many tokens the outermost use of a macro has handled.
    expansion_tokens: usize,
    is_reading_arguments: bool,
    is_reading_condition: bool,
}

impl<'a> Preprocessor<'a> {
    pub(crate) fn new(
        files: &'a dyn Files,
        include_paths: &'a [PathBuf],
        prelude: &'a MacroTable,
        memos: &'a HeaderMemos,
    ) -> Self {
        Self {
            files,
            include_paths,
            memos,
            macros: Macros::new(prelude),
            pushed_macros: Vec::new(),
            resolved: FxHashMap::default(),
            splitter: Splitter::default(),
            lookups: Vec::new(),
            missing_headers: Vec::new(),
            problems: Vec::new(),
            entered: Vec::new(),
            include_depth: 0,
            is_unwinding: false,
            spent: Spent::default(),
            unrepeatable_events: 0,
        }
    }

    /// Reads text of our own, whose items have no places.
    pub(crate) fn run_builtin(&mut self, text: &str) {
        let outer = self.splitter.enter(None);
        self.run(text, None, 0);
        self.splitter.leave(outer);
    }

    pub(crate) fn into_prelude(self) -> (MacroTable, Vec<Item>) {
        (self.macros.into_table(), self.splitter.items)
    }

    pub(crate) fn run_main(mut self, main: &Arc<SourceFile>) -> TranslationUnit {
        self.run_file(main);
        let mut seen = FxHashSet::default();
        let headers = self.lookups.into_iter().filter_map(Lookup::into_included);
        let files = std::iter::once(main.clone())
            .chain(headers)
            .filter(|file| seen.insert(file.key))
            .collect();
        let (missing_headers, problems) =
            (distinct(&self.missing_headers), distinct(&self.problems));
        let depends_on_pass = self.macros.depends_on_pass;
        TranslationUnit {
            items: self.splitter.items,
            files,
            missing_headers,
            problems,
            depends_on_pass,
            entered: self.entered,
            ..TranslationUnit::default()
        }
    }

    /// Reads a file that starts and ends between items.
    fn run_file(&mut self, file: &Arc<SourceFile>) {
        let outer = self.splitter.enter(Some(file));
        self.run(&file.text, Some(file), 0);
        self.splitter.leave(outer);
    }

    fn run(&mut self, text: &str, file: Option<&Arc<SourceFile>>, file_number: u8) {
        Reader {
            unit: self,
            file,
            file_number,
            lexer: Lexer::new(text),
            conditionals: Vec::new(),
            contexts: Vec::new(),
            expansion_tokens: 0,
            is_reading_arguments: false,
            is_reading_condition: false,
        }
        .run();
    }
}

impl Reader<'_, '_> {
    fn run(&mut self) {
        while let Some(mut token) = self.next_output() {
            self.unit.spent.tokens += 1;
            if self.unit.spent.tokens > limits::UNIT_TOKENS {
                let limit = limits::UNIT_TOKENS;
                self.passed_limit(
                    &token,
                    format!("the unit has more than {limit} tokens; the rest is skipped"),
                );
                return;
            }
            token.file = self.file_number;
            self.unit.splitter.push(token);
            if token.kind == Kind::ClassKey {
                self.apply_packing(token);
            }
        }
        if let Some(conditional) = self.conditionals.pop() {
            self.report(&conditional, "this conditional lacks its `#endif`".into());
        }
        if let (Some(start), Some(file)) = (self.lexer.unclosed_comment, self.file) {
            let span = file.span(start as u32..start as u32 + 2);
            self.unit.problems.push(("this comment lacks its `*/`".into(), span));
        }
    }

    fn report(&mut self, token: &Token, message: String) {
        if let Some(file) = self.file {
            self.unit.problems.push((message, file.span(token.start..token.end)));
        }
    }

    fn passed_limit(&mut self, token: &Token, message: String) {
        self.unit.unrepeatable_events += 1;
        if self.unit.problems.last().is_none_or(|(last, _)| *last != message) {
            self.report(token, message);
        }
    }
}
