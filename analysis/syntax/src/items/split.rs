//! Cutting the preprocessor's output into items, inside namespaces and `extern "C"` blocks.

use std::sync::Arc;

use super::Item;
use super::boundary::{Boundary, declaration_end, starts_function};
use crate::token::{Kind, Token, after_group, kind_at};
use crate::{SourceFile, Symbol, limits};

/// The namespaces and linkage blocks that are open.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct Scope {
    pub(super) namespace: Vec<Symbol>,
    pub(super) inline_namespaces: Vec<Symbol>,

    outer: Option<Arc<Scope>>,
    depth: usize,
}

type FileList = Arc<[Arc<SourceFile>]>;

#[derive(Default)]
pub(crate) struct Splitter {
    pub items: Vec<Item>,
    pub scope: Arc<Scope>,
    /// The tokens that are in no item yet.
    pending: Vec<Token>,
    /// The files that [`Token::file`] numbers.
    files: FileList,
}

impl Splitter {
    pub(crate) fn push(&mut self, token: Token) {
        self.pending.push(token);
    }

    /// Whether the class keyword that came last starts a class, and not a scoped enumeration or a
    /// template's parameter.
    pub(crate) fn ends_in_class_head(&self) -> bool {
        let before = self.pending.iter().rev().skip(1).map(|token| token.kind);
        match before.clone().next() {
            Some(Kind::Enum | Kind::Less | Kind::Comma) => false,
            // In `template <template <class> class C>` one bracket is still open.
            Some(Kind::Greater | Kind::ShiftRight) => {
                let head = before.take(limits::NESTING).take_while(|kind| {
                    !matches!(kind, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace)
                });
                let opened = head.map(|kind| match kind {
                    Kind::Less => 1,
                    Kind::Greater => -1,
                    Kind::ShiftRight => -2,
                    _ => 0,
                });
                opened.sum::<i32>() <= 0
            }
            _ => true,
        }
    }

    /// Starts a file, and returns what to give back to [`Self::leave`].
    pub(crate) fn enter(&mut self, file: Option<&Arc<SourceFile>>) -> FileList {
        std::mem::replace(&mut self.files, file.into_iter().cloned().collect())
    }

    /// Ends a file, and with it any item that it leaves unfinished.
    pub(crate) fn leave(&mut self, outer: FileList) {
        self.split(true);
        self.files = outer;
    }

    /// The number for the tokens of a file that is included inside an item, while numbers last.
    pub(crate) fn add_file(&mut self, file: &Arc<SourceFile>) -> Option<u8> {
        let number = self
            .files
            .iter()
            .position(|known| Arc::ptr_eq(known, file))
            .unwrap_or(self.files.len());
        let small_number = u8::try_from(number).ok()?;
        if number == self.files.len() {
            self.files = self.files.iter().chain([file]).cloned().collect();
        }
        Some(small_number)
    }

    pub(crate) fn is_between_items(&mut self) -> bool {
        self.split(false);
        self.pending.is_empty()
    }

    fn split(&mut self, is_final: bool) {
        let mut tokens = std::mem::take(&mut self.pending);
        let mut start = 0;
        // Once a brace has stayed open to the end, looking that far again for each item would be quadratic.
        let mut is_unbalanced = false;
        while start < tokens.len() {
            if let Some(next) = self.change_scope(&tokens, start) {
                start = next;
                continue;
            }
            let indented_end =
                if is_unbalanced { self.end_by_indentation(&tokens, start) } else { None };
            let window = &tokens[..indented_end.unwrap_or(tokens.len())];
            let end = match declaration_end(window, start) {
                Boundary::End(end) => {
                    self.end_of_unclosed_function(&tokens[..end], start).unwrap_or(end)
                }
                Boundary::Unclosed(next) => {
                    self.end_by_indentation(&tokens[..next], start).unwrap_or(next)
                }
                Boundary::Unfinished if is_final => {
                    is_unbalanced = true;
                    self.end_by_indentation(window, start).unwrap_or(window.len())
                }
                Boundary::Unfinished => break,
            };
            self.items.push(Item::new(&tokens[start..end], self.files.clone(), self.scope.clone()));
            start = end;
        }
        tokens.drain(..start);
        self.pending = tokens;
    }

    /// A function that lacks a `}` seems to balance if it takes its namespace's. Then another function starts inside it.
    fn end_of_unclosed_function(&self, tokens: &[Token], start: usize) -> Option<usize> {
        let (last, rest) = tokens.split_last()?;
        if self.scope.depth == 0 || last.kind != Kind::CloseBrace || rest.len() <= start {
            return None;
        }
        self.end_by_indentation(rest, start).filter(|&end| starts_function(&rest[end..]))
    }

    /// The end of an item whose braces do not balance: the first `}` that is indented no more than it is.
    fn end_by_indentation(&self, tokens: &[Token], start: usize) -> Option<usize> {
        let column = |token: &Token| {
            Some(self.files.get(usize::from(token.file))?.position(token.start).column)
        };
        let indentation = column(&tokens[start])?;
        let close = (start + 1..tokens.len()).find(|&index| {
            let token = &tokens[index];
            token.kind == Kind::CloseBrace
                && token.has(Token::LINE_START)
                && column(token) <= Some(indentation)
        })?;
        Some(close + 1 + usize::from(kind_at(tokens, close + 1) == Kind::Semicolon))
    }

    /// Passes what stands between items at `start`, and returns the index after it.
    fn change_scope(&mut self, tokens: &[Token], start: usize) -> Option<usize> {
        let mut index = start + 1;
        let mut added = Vec::new();
        let mut inline_namespaces = self.scope.inline_namespaces.clone();
        match (tokens[start].kind, kind_at(tokens, index)) {
            (Kind::Semicolon, _) => return Some(index),
            (Kind::CloseBrace, _) => {
                self.scope = self.scope.outer.clone().unwrap_or_default();
                return Some(index);
            }
            (Kind::Specifier, Kind::String) => index += 1,
            (Kind::Specifier, Kind::Namespace) | (Kind::Namespace, _) => {
                let mut is_inline = tokens[start].kind == Kind::Specifier;
                loop {
                    match kind_at(tokens, index) {
                        Kind::Identifier if !is_inline => added.push(tokens[index].text),
                        Kind::Identifier => inline_namespaces.push(tokens[index].text),
                        Kind::Namespace | Kind::Attribute => {}
                        Kind::Scope | Kind::Specifier => {
                            is_inline = tokens[index].kind == Kind::Specifier
                        }
                        Kind::OpenParen | Kind::OpenBracket => {
                            index = after_group(tokens, index) - 1
                        }
                        _ => break,
                    }
                    index += 1;
                }
            }
            _ => return None,
        }
        if kind_at(tokens, index) != Kind::OpenBrace || self.scope.depth >= limits::NESTING {
            return None;
        }
        let namespace = [self.scope.namespace.as_slice(), &added].concat();
        let (outer, depth) = (Some(self.scope.clone()), self.scope.depth + 1);
        self.scope = Arc::new(Scope { namespace, inline_namespaces, outer, depth });
        Some(index + 1)
    }
}
