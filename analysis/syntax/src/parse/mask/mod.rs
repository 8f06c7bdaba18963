//! The text that tree-sitter is given for a run of tokens.
//!
//! The grammar guesses wrongly where C++ needs name lookup, and lacks some of the language. So it
//! sees a skeleton that has neither problem, and parses much faster for it:
//!
//! | Tokens | Skeleton |
//! |---|---|
//! | a qualified name with its template arguments | `a`; `int` where it must be a type, `0` where it must be a value |
//! | a literal, `sizeof(...)`, `asm(...)`, a braced list | `0` |
//! | a body in braces, which is parsed on its own | `{}` |
//! | a `<` or `>` that compares | `<=`, `>=` |
//! | specifiers, qualifiers, attributes, `template <...>`, `#pragma unroll` | nothing |
//!
//! Each piece of the skeleton knows its tokens, and the converter reads the details from those.

mod hidden;
mod paths;

use std::ops::Range;

use super::outline::Outline;
use crate::token::Kind;

/// What a run of tokens is to be read as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fragment {
    Item,
    Members,
    Statements,
    Expression,
    Type,
    Parameter,
}

pub(super) struct Skeleton {
    pub text: Vec<u8>,
    /// The tokens of each piece. The first and last pieces are the fragment's wrapper, and have none.
    pub pieces: Vec<Range<u32>>,
    /// The piece that each byte belongs to.
    pub piece_at: Vec<u32>,
}

impl Skeleton {
    pub(super) fn new(outline: &Outline, fragment: Fragment, tokens: Range<usize>) -> Self {
        let (before, after) = match fragment {
            Fragment::Item => ("", ""),
            Fragment::Members => ("struct{", "};"),
            Fragment::Statements if outline.kind(tokens.end.wrapping_sub(1)) == Kind::Colon => {
                ("{", ";}")
            }
            Fragment::Statements => ("{", "}"),
            Fragment::Expression => ("return", ";"),
            Fragment::Type => ("using a=", ";"),
            Fragment::Parameter => ("int a(", "){}"),
        };
        let holds_declarations =
            matches!(fragment, Fragment::Item | Fragment::Members | Fragment::Statements);
        let previous = if holds_declarations { Kind::Semicolon } else { Kind::Assign };
        let expected = tokens.len().min(64) + 2;
        let skeleton = Self {
            text: Vec::with_capacity(expected * 3),
            pieces: Vec::with_capacity(expected),
            piece_at: Vec::with_capacity(expected * 3),
        };
        let mut masker = Masker {
            outline,
            fragment,
            skeleton,
            previous,
            groups: Vec::new(),
            closed_after: Kind::End,
            in_class_head: false,
            in_expression: fragment == Fragment::Expression,
        };
        masker.skeleton.push(before, tokens.start..tokens.start);
        let mut index = tokens.start;
        while index < tokens.end {
            index = masker.step(index);
        }
        masker.skeleton.push(after, tokens.end..tokens.end);
        masker.skeleton
    }

    fn push(&mut self, text: &str, tokens: Range<usize>) {
        let stands_alone = |byte: &u8| b"(){};,]".contains(byte);
        if !self.text.last().is_none_or(stands_alone)
            && !text.as_bytes().first().is_none_or(stands_alone)
        {
            self.text.push(b' ');
        }
        self.text.extend_from_slice(text.as_bytes());
        self.piece_at.resize(self.text.len(), self.pieces.len() as u32);
        self.pieces.push(tokens.start as u32..tokens.end as u32);
    }
}

struct Masker<'a> {
    outline: &'a Outline<'a>,
    fragment: Fragment,
    skeleton: Skeleton,
    /// What the last piece was: `Builtin` for any type, `Number` for any value, and `Semicolon` for
    /// the end of any statement.
    previous: Kind,
    /// The open parentheses and launches, each with what came before it.
    groups: Vec<(usize, Kind)>,
    /// What came before the parentheses that closed last.
    closed_after: Kind,
    in_class_head: bool,
    /// Whether an `=` or a `return` came earlier in this statement.
    in_expression: bool,
}

/// Whether an operand cannot directly follow a piece of this kind.
fn ends_operand(kind: Kind) -> bool {
    kind.closes() || matches!(kind, Kind::Identifier | Kind::Builtin | Kind::Number)
}

impl Masker<'_> {
    fn emit(&mut self, text: &str, kind: Kind, tokens: Range<usize>) -> usize {
        self.previous = kind;
        self.in_expression = matches!(kind, Kind::Assign | Kind::Return)
            || self.in_expression && kind != Kind::Semicolon;
        self.skeleton.push(text, tokens.clone());
        tokens.end
    }

    fn value(&mut self, tokens: Range<usize>) -> usize {
        self.emit("0", Kind::Number, tokens)
    }

    fn ty(&mut self, tokens: Range<usize>) -> usize {
        // Without a qualifier, `int (*p)[4] = q;` would be read as a conversion.
        let declares_pointer = self.is_at_start()
            && self.is_pointer_declarator(self.outline.skip_decorations(tokens.end));
        self.emit(if declares_pointer { "const int" } else { "int" }, Kind::Builtin, tokens)
    }

    fn is_at_start(&self) -> bool {
        self.previous == Kind::Semicolon
    }

    /// Passes the tokens of one piece, or of one thing that is masked, and returns the index after them.
    fn step(&mut self, index: usize) -> usize {
        let outline = self.outline;
        if let Some(end) = self.keyword_operand_end(index) {
            return self.value(index..end);
        }
        if let Some(end) = outline.decoration_end(index).or_else(|| self.hidden_end(index)) {
            return end;
        }
        let (kind, next) = (outline.kind(index), outline.kind(index + 1));
        let one = index..index + 1;
        let is_member = matches!(self.previous, Kind::Dot | Kind::Arrow);
        let may_start_path = kind != Kind::Tilde
            || is_member
            || self.is_at_start() && self.fragment == Fragment::Members;
        if may_start_path
            && (kind, next) != (Kind::Identifier, Kind::String)
            && let Some(end) = outline.path_end(index)
        {
            // A concept before `auto` is read from the tokens.
            return if outline.kind(end) == Kind::Auto { end } else { self.path(index..end) };
        }
        match kind {
            Kind::Builtin => self.ty(index..outline.builtin_end(index)),
            Kind::Auto => self.ty(one),
            Kind::String | Kind::Identifier => self.value(index..outline.string_end(index)),
            Kind::Constant | Kind::Number | Kind::Char | Kind::Elided => self.value(one),
            Kind::Sizeof if next == Kind::Ellipsis => self.value(index..outline.after(index + 2)),
            Kind::Sizeof if next == Kind::OpenParen => self.value(index..outline.after(index + 1)),
            Kind::Using | Kind::Namespace | Kind::StaticAssert | Kind::Asm => {
                self.token_statement(index)
            }
            Kind::Throw if next == Kind::Semicolon => self.value(one),
            Kind::Throw | Kind::Not => self.emit("!", Kind::Not, one),
            Kind::OpenBrace => self.braces(index),
            Kind::OpenBracket if self.starts_lambda(index) => {
                let end = outline.after(index);
                self.emit("[]", Kind::CloseBracket, index..end);
                if outline.kind(end) == Kind::Less { outline.after(end) } else { end }
            }
            Kind::Assign
                if matches!(next, Kind::Default | Kind::Delete)
                    && outline.kind(index + 2) == Kind::Semicolon =>
            {
                self.emit("{}", Kind::Semicolon, index..index + 3)
            }
            // The grammar wants a name in `T* = nullptr`, in `T (*)[4] = nullptr` and in `int : 3`.
            Kind::Star
                if self.previous == Kind::OpenParen && self.is_unnamed_with_default(index) =>
            {
                self.emit("*a", Kind::Identifier, one)
            }
            Kind::Assign if self.previous == Kind::Star => self.emit("a=", kind, one),
            Kind::Colon
                if matches!(self.previous, Kind::Builtin | Kind::Comma)
                    && self.fragment == Fragment::Members =>
            {
                self.emit("a:", kind, one)
            }
            Kind::Dot | Kind::Arrow if next == Kind::Star => {
                self.emit("/", Kind::Binary, index..index + 2)
            }
            Kind::ShiftLeft if outline.closer(index).is_some() => {
                self.groups.push((index, self.previous));
                self.emit("<<<", Kind::OpenParen, index..index + 2)
            }
            Kind::ShiftRight if let Some(end) = self.launch_end(index) => {
                self.groups.pop();
                self.emit(">>>", Kind::Identifier, index..end)
            }
            Kind::Comma
                if next == Kind::Ellipsis
                    && self.groups.last().is_some_and(|&(_, before)| !ends_operand(before)) =>
            {
                self.emit("|", kind, one)
            }
            // The grammar cannot read `(a = b, c)`, but it can read `(0, a = b, c)`.
            Kind::OpenParen if self.starts_with_assignment(index) => {
                self.groups.push((index, self.previous));
                self.emit("(0,", kind, one)
            }
            Kind::Less => self.emit("<=", Kind::Binary, one),
            Kind::Greater => self.emit(">=", Kind::Binary, one),
            Kind::Invalid | Kind::Hash | Kind::Paste | Kind::Unroll => {
                self.emit("@", Kind::Invalid, one)
            }
            _ => self.verbatim(index),
        }
    }

    /// The end of a `requires` or `noexcept` that stands where an operand does, and not after a declarator.
    fn keyword_operand_end(&self, index: usize) -> Option<usize> {
        let outline = self.outline;
        let end = match (outline.kind(index), outline.kind(index + 1)) {
            (Kind::Requires, _) => outline.requires_end(index)?,
            (Kind::Attribute, Kind::OpenParen) if outline.is(index, "noexcept") => {
                outline.after(index + 1)
            }
            _ => return None,
        };
        let may_end_declarator =
            self.previous.is_indirection() && !self.in_expression && self.groups.is_empty();
        (!ends_operand(self.previous) && !self.is_at_start() && !may_end_declarator).then_some(end)
    }

    /// The end of the `>>>` that the `>>` at `index` is part of, if it closes a launch.
    fn launch_end(&self, index: usize) -> Option<usize> {
        let &(open, _) =
            self.groups.last().filter(|&&(open, _)| self.outline.kind(open) == Kind::ShiftLeft)?;
        Some(self.outline.after(open)).filter(|&end| end <= index + 2)
    }

    fn is_unnamed_with_default(&self, star: usize) -> bool {
        let outline = self.outline;
        outline.kind(star + 1) == Kind::CloseParen
            && outline.kind(star + 2).opens()
            && outline.kind(outline.after(star + 2)) == Kind::Assign
    }

    fn starts_with_assignment(&self, open: usize) -> bool {
        let outline = self.outline;
        let is_operand = !ends_operand(self.previous) && self.previous != Kind::Control;
        let first = || Some(open + 1..outline.find(outline.inside(open), Kind::Comma)?);
        let assigns = |index| matches!(outline.kind(index), Kind::Assign | Kind::CompoundAssign);
        is_operand && first().is_some_and(|first| outline.top_level(first).any(assigns))
    }

    fn verbatim(&mut self, index: usize) -> usize {
        let token = &self.outline.tokens[index];
        let mut kind = token.kind;
        match kind {
            Kind::OpenParen => self.groups.push((index, self.previous)),
            Kind::CloseParen => {
                self.closed_after = self.groups.pop().map_or(Kind::End, |(_, before)| before)
            }
            // In the header of a `for` it starts no statement.
            Kind::Semicolon if !self.groups.is_empty() => kind = Kind::Question,
            _ => {}
        }
        self.in_class_head = matches!(kind, Kind::ClassKey | Kind::Enum)
            || self.in_class_head && matches!(kind, Kind::Colon | Kind::Comma);
        self.emit(&token.text, kind, index..index + 1)
    }

    /// A statement or declaration that the converter reads from its tokens alone.
    fn token_statement(&mut self, index: usize) -> usize {
        let outline = self.outline;
        let ends = |&at: &usize| outline.kind(at) == Kind::Semicolon || outline.kind(at).closes();
        let end = outline
            .top_level(index..outline.tokens.len())
            .find(ends)
            .unwrap_or(outline.tokens.len());
        let text = if self.fragment == Fragment::Statements { "0" } else { "int a" };
        self.emit(text, Kind::Number, index..end)
    }

    fn braces(&mut self, open: usize) -> usize {
        let tokens = open..self.outline.after(open).min(self.outline.tokens.len());
        if matches!(
            self.previous,
            Kind::Assign
                | Kind::CompoundAssign
                | Kind::Return
                | Kind::Comma
                | Kind::OpenParen
                | Kind::OpenBracket
        ) {
            return self.value(tokens);
        }
        let ends_statement = self.groups.is_empty() && !std::mem::take(&mut self.in_class_head);
        self.emit("{}", if ends_statement { Kind::Semicolon } else { Kind::CloseBrace }, tokens)
    }

    fn starts_lambda(&self, open: usize) -> bool {
        let next = self.outline.kind(self.outline.after(open));
        !ends_operand(self.previous)
            && !matches!(self.previous, Kind::Delete | Kind::Star)
            && matches!(
                next,
                Kind::OpenParen
                    | Kind::OpenBrace
                    | Kind::Less
                    | Kind::Specifier
                    | Kind::Attribute
                    | Kind::Arrow
            )
    }
}
