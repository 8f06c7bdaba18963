//! Directives: conditionals, definitions and pragmas.

use std::sync::Arc;

use super::Reader;
use super::macros::Macro;
use crate::token::{Kind, Token, UNROLL};
use crate::{BranchId, Symbol, literal, name};

/// Whether a compiler's headers define this keyword as a macro. Portable code tests for these, and
/// defines them away for other compilers.
pub(super) fn is_cuda_keyword(token: &Token) -> bool {
    matches!(token.kind, Kind::Global | Kind::Specifier | Kind::Attribute)
        && token.text.ends_with("__")
        && !matches!(token.text.as_str(), "__attribute__" | "__inline__" | "__extension__")
}

impl Reader<'_, '_> {
    /// Carries out the line that `hash` starts.
    pub(super) fn directive(&mut self, hash: Token) {
        let Some(word) = self.lexer.next_in_line() else { return };
        let line = self.lexer.rest_of_line();
        let directive = Token { start: hash.start, end: line.last().unwrap_or(&word).end, ..word };
        match word.text.as_str() {
            "define" => self.define(&directive, line),
            "undef" => {
                if let Some(name) = line.first() {
                    self.unit.macros.set(name.text, None);
                }
            }
            "include" | "include_next" | "import" if !self.is_reading_arguments => {
                self.include(&directive, line)
            }
            "if" | "ifdef" | "ifndef" => {
                self.conditionals.push(directive);
                if self.holds(&directive, line) {
                    self.enter_branch(&word);
                } else {
                    self.skip_branches(true);
                }
            }
            "else" | "elif" | "elifdef" | "elifndef" | "endif" if self.conditionals.is_empty() => {
                self.report(&directive, format!("`#{}` has no `#if`", word.text));
            }
            "else" | "elif" | "elifdef" | "elifndef" => self.skip_branches(false),
            "endif" => drop(self.conditionals.pop()),
            "pragma" => self.pragma(directive, &line),
            _ => {}
        }
    }

    fn define(&mut self, directive: &Token, mut line: Vec<Token>) {
        if !line.first().is_some_and(|name| name.kind.is_word()) {
            return self.report(directive, "`#define` lacks a name".into());
        }
        let name = line.remove(0);
        if is_cuda_keyword(&name) {
            return;
        }
        match Macro::parse(&name, line, self.file.map(Arc::as_ref)) {
            Some(definition) => self.unit.macros.set(name.text, Some(Arc::new(definition))),
            None => {
                self.report(directive, format!("the definition of `{}` is malformed", name.text))
            }
        }
    }

    fn holds(&mut self, directive: &Token, line: Vec<Token>) -> bool {
        match directive.text.as_str() {
            "else" => true,
            "if" | "elif" => self.evaluate_condition(directive, line),
            word => {
                line.first().is_some_and(|name| self.is_defined(name)) != word.ends_with("ndef")
            }
        }
    }

    fn enter_branch(&mut self, word: &Token) {
        self.unit.entered.extend(self.file.map(|file| BranchId(file.key, word.start)));
    }

    /// Skips to the `#endif` of the innermost conditional or, if `may_enter`, into a branch that holds.
    fn skip_branches(&mut self, may_enter: bool) {
        let mut depth = 0;
        while self.lexer.next_directive().is_some() {
            let Some(word) = self.lexer.next_in_line() else { continue };
            match word.text.as_str() {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" if depth > 0 => depth -= 1,
                "endif" => {
                    self.lexer.rest_of_line();
                    self.conditionals.pop();
                    return;
                }
                "else" | "elif" | "elifdef" | "elifndef" if depth == 0 && may_enter => {
                    let line = self.lexer.rest_of_line();
                    if self.holds(&word, line) {
                        return self.enter_branch(&word);
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn pragma(&mut self, place: Token, words: &[Token]) {
        let Some((first, rest)) = words.split_first() else { return };
        match (first.text.as_str(), rest) {
            ("once", _) => {
                if let Some(file) = self.file {
                    self.unit.macros.set(file.key, Some(Arc::new(Macro::marker())));
                }
            }
            ("pack", [_, arguments @ .., _]) => self.set_packing(first, arguments),
            ("unroll", count) => self.insert_unroll(place, count),
            ("nounroll", _) => self.insert_unroll(place, &[first.respelled(name!("1"))]),
            ("push_macro" | "pop_macro", [_, name, _]) => {
                let name = Symbol::new(&literal::string(&name.text));
                let unit = &mut *self.unit;
                unit.unrepeatable_events += 1;
                if first.text == "push_macro" {
                    unit.pushed_macros.push((name, unit.macros.get(name).cloned()));
                } else if let Some(at) =
                    unit.pushed_macros.iter().rposition(|(pushed, _)| *pushed == name)
                {
                    unit.macros.set(name, unit.pushed_macros.remove(at).1);
                }
            }
            _ => {}
        }
    }

    /// The stack of `#pragma pack` is the body of a macro, so that the memos of headers heed it.
    fn set_packing(&mut self, pragma: &Token, arguments: &[Token]) {
        let known = self.unit.macros.get(name!("<pack>"));
        let mut stack = known.map(|stack| stack.body.clone()).unwrap_or_default();
        let has = |word: &str| arguments.iter().any(|token| token.text == word);
        let current = stack.pop().unwrap_or(pragma.respelled(name!("0")));
        if has("push") {
            stack.push(current);
        }
        match arguments.iter().find(|token| token.kind == Kind::Number) {
            Some(bytes) => stack.push(*bytes),
            None if has("push") => stack.push(current),
            None if has("pop") => {}
            None => stack.push(pragma.respelled(name!("0"))),
        }
        let stack = Macro::parse(pragma, stack, None).filter(|stack| !stack.body.is_empty());
        self.unit.macros.set(name!("<pack>"), stack.map(Arc::new));
    }

    /// Gives the class whose keyword this is the packing that is in force, as an attribute.
    pub(super) fn apply_packing(&mut self, keyword: Token) {
        let Some(stack) = self.unit.macros.get(name!("<pack>")) else { return };
        let Some(bytes) = stack.body.last().map(|bytes| bytes.text) else { return };
        if bytes != "0" && self.unit.splitter.ends_in_class_head() {
            let words = ["__attribute__", "(", "(", "gpulint_pack", "(", &bytes, ")", ")", ")"];
            for word in words {
                self.unit.splitter.push(keyword.respelled(Symbol::new(word)));
            }
        }
    }

    /// The pragma stays in the stream, so that its count is expanded and it can be a macro's argument.
    fn insert_unroll(&mut self, place: Token, count: &[Token]) {
        let mut tokens = vec![place.respelled(Symbol::new(UNROLL)), place.respelled(name!("("))];
        tokens.extend(count.iter().filter(|token| token.kind != Kind::Semicolon));
        tokens.push(place.respelled(name!(")")));
        self.insert(tokens);
    }
}
