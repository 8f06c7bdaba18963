//! The conditionals and macro definitions in a file's raw text.

use std::iter::successors;
use std::ops::Range;

use crate::Symbol;
use crate::lexer::Lexer;
use crate::token::{Kind, Token, spell};

#[derive(Default)]
pub(crate) struct Outline {
    /// In the order of their directives.
    pub(super) branches: Vec<Branch>,
    pub(super) definitions: Vec<Definition>,
}

pub(super) struct Branch {
    /// `if`, `ifdef`, `else` and so on.
    pub word: Token,
    pub condition: Vec<Token>,
    /// From the end of its directive to the start of the next of its conditional.
    pub body: Range<u32>,
    parent: Option<usize>,
    /// The branch before it in the same conditional.
    previous: Option<usize>,
}

pub(super) struct Definition {
    pub name: Symbol,
    /// The words and numbers after the name.
    pub words: Vec<Symbol>,
    pub offset: u32,
}

impl Outline {
    pub(crate) fn of(text: &str) -> Self {
        let (mut outline, mut lexer) = (Self::default(), Lexer::new(text));
        let mut innermost: Option<usize> = None;
        while let Some(hash) = lexer.next_directive() {
            let Some(word) = lexer.next_in_line() else { continue };
            let (parent, previous) = match (word.text.as_str(), innermost) {
                ("if" | "ifdef" | "ifndef", _) => (innermost, None),
                ("elif" | "elifdef" | "elifndef" | "else" | "endif", Some(ended)) => {
                    outline.branches[ended].body.end = hash.start;
                    (outline.branches[ended].parent, innermost)
                }
                ("define", _) => {
                    let line = lexer.rest_of_line().into_iter();
                    let mut words = line.filter(|it| it.kind <= Kind::Number).map(|it| it.text);
                    if let Some(name) = words.next() {
                        let (words, offset) = (words.collect(), hash.start);
                        outline.definitions.push(Definition { name, words, offset });
                    }
                    continue;
                }
                _ => continue,
            };
            if word.text == "endif" {
                innermost = parent;
            } else {
                let condition = lexer.rest_of_line();
                let body = condition.last().unwrap_or(&word).end..text.len() as u32;
                innermost = Some(outline.branches.len());
                outline.branches.push(Branch { word, condition, body, parent, previous });
            }
        }
        outline
    }

    pub(super) fn parent(&self, branch: &Branch) -> Option<&Branch> {
        Some(&self.branches[branch.parent?])
    }

    /// The branches before it in its conditional, last first.
    pub(super) fn earlier<'a>(&'a self, branch: &Branch) -> impl Iterator<Item = &'a Branch> {
        let previous = |branch: &Branch| Some(&self.branches[branch.previous?]);
        successors(previous(branch), move |branch| previous(branch))
    }

    pub(super) fn are_siblings(&self, a: &Branch, b: &Branch) -> bool {
        let first = |branch: &Branch| self.earlier(branch).last().unwrap_or(branch).word.start;
        first(a) == first(b)
    }

    /// The branches whose directives stand in a range.
    pub(super) fn within(&self, bytes: &Range<u32>) -> &[Branch] {
        let index = |offset| self.branches.partition_point(|branch| branch.word.start < offset);
        &self.branches[index(bytes.start)..index(bytes.end.max(bytes.start))]
    }

    /// The branches whose conditions decide whether the text at an offset is read.
    pub(super) fn deciding(&self, offset: u32) -> impl Iterator<Item = &Branch> {
        let around = successors(self.within(&(0..offset)).last(), |branch| self.parent(branch));
        around
            .filter(move |branch| offset <= branch.body.end)
            .flat_map(|branch| self.earlier(branch).chain([branch]))
    }

    /// Whether it is `#if 0`, or follows `#if 1`.
    pub(super) fn is_never_active(&self, branch: &Branch) -> bool {
        branch.literal_value() == Some(false)
            || self.earlier(branch).any(|earlier| earlier.literal_value() == Some(true))
    }

    /// The unexpanded tokens in a range, without directives and what `#if 0` comments out.
    pub(super) fn tokens(&self, text: &str, bytes: &Range<u32>) -> Vec<Token> {
        let nested = self.within(bytes).iter().filter(|branch| self.is_never_active(branch));
        let mut dead = nested.map(|branch| &branch.body).peekable();
        let mut lexer = Lexer::new(&text[bytes.start as usize..bytes.end as usize]);
        let mut tokens = Vec::new();
        while let Some(token) = lexer.next() {
            let (start, end) = (token.start + bytes.start, token.end + bytes.start);
            while dead.next_if(|body| body.end <= start).is_some() {}
            if token.kind == Kind::Hash && token.has(Token::LINE_START) {
                lexer.rest_of_line();
            } else if dead.peek().is_none_or(|body| start < body.start) {
                tokens.push(Token { start, end, ..token });
            }
        }
        tokens
    }
}

impl Branch {
    fn literal_value(&self) -> Option<bool> {
        let mut words = self.condition.iter().filter(|it| !it.kind.opens() && !it.kind.closes());
        match (words.next()?.text.as_str(), words.next().map(|next| next.kind)) {
            ("0" | "false", None | Some(Kind::And)) => Some(false),
            ("1" | "true", None | Some(Kind::Or)) => Some(true),
            _ => None,
        }
    }

    /// What gives its condition a value, as the object of "needs".
    pub(super) fn requirement(&self, value: bool) -> String {
        let words = self.condition.iter().filter(|it| !it.kind.opens() && !it.kind.closes());
        let words: Vec<&str> = words.map(|token| token.text.as_str()).collect();
        let is_call = self.condition.get(1).is_some_and(|next| next.kind.opens());
        let (name, is_wanted) = match words[..] {
            [name] => (name, value != self.word.text.ends_with("ndef")),
            ["defined", name] => (name, value),
            ["!", "defined", name] => (name, !value),
            ["!", name] if !is_call => (name, !value),
            _ => return format!("`{}` to be {value}", spell(&self.condition)),
        };
        match is_wanted {
            true if name.starts_with('_') => format!("a target or compiler that defines `{name}`"),
            true => format!("`-D{name}`"),
            false => format!("a build without `{name}`"),
        }
    }
}
