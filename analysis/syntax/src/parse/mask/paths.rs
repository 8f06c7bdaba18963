//! Whether a qualified name stands in the skeleton as a type, as a value or as a plain name.

use std::ops::Range;

use super::{Fragment, Masker, ends_operand};
use crate::token::Kind;

impl Masker<'_> {
    pub(super) fn path(&mut self, path: Range<usize>) -> usize {
        let outline = self.outline;
        if (outline.kind(path.end), outline.kind(path.end + 1)) == (Kind::Scope, Kind::Star) {
            self.emit("*", Kind::Star, path.start..path.end + 2)
        } else if matches!(self.previous, Kind::Dot | Kind::Arrow | Kind::ClassKey | Kind::Enum)
            || self.in_class_head
        {
            self.emit("a", Kind::Identifier, path)
        } else if self.is_type(&path) {
            self.ty(path)
        } else if self.lacks_return_type(&path) {
            self.emit("int a", Kind::Identifier, path)
        } else if let Some(is_cast) = self.starts_cast(&path) {
            if is_cast { self.ty(path) } else { self.value(path) }
        } else if self.is_at_start()
            && self.fragment == Fragment::Statements
            && matches!(outline.kind(path.end), Kind::OpenParen | Kind::OpenBracket | Kind::And)
        {
            self.value(path)
        } else {
            self.emit("a", Kind::Identifier, path)
        }
    }

    /// Whether the neighbours of a path show it to be a type.
    fn is_type(&self, path: &Range<usize>) -> bool {
        let outline = self.outline;
        let before = outline.kind(path.start.wrapping_sub(1));
        if before == Kind::Typename
            || outline.kind(path.start) == Kind::Decltype
                && outline.after(path.start + 1) == path.end
        {
            return true;
        }
        if ends_operand(self.previous) && self.previous != Kind::CloseParen
            || self.previous.is_indirection()
        {
            return false;
        }
        let next = outline.skip_decorations(path.end);
        let is_qualified = before == Kind::Qualifier || outline.kind(path.end) == Kind::Qualifier;
        let is_padding = self.fragment == Fragment::Members
            && self.is_at_start()
            && outline.kind(next) == Kind::Colon;
        if is_qualified
            || is_padding
            || matches!(outline.kind(next), Kind::Identifier | Kind::Operator)
        {
            return true;
        }
        let starts_condition = self.previous == Kind::OpenParen
            && matches!(self.groups.last(), Some((_, Kind::Control)));
        if outline.kind(next) == Kind::OpenParen {
            let is_followed = matches!(
                outline.kind(outline.after(next)),
                Kind::OpenBracket | Kind::OpenParen | Kind::Assign
            );
            return self.is_at_start()
                && is_followed
                && self.is_pointer_declarator(next)
                && (self.fragment != Fragment::Statements || self.declares_pointer(path, next));
        }
        if !outline.kind(next).is_indirection() || !(self.is_at_start() || starts_condition) {
            return false;
        }
        let Some(name_end) = outline.path_end(outline.skip_indirection(next)) else { return false };
        match outline.kind(name_end) {
            _ if self.fragment != Fragment::Statements => self.is_at_start(),
            Kind::Assign | Kind::Colon => true,
            _ => {
                self.is_at_start()
                    && outline.kind(next) != Kind::And
                    && !outline.is_value(outline.tokens[path.end - 1].text)
            }
        }
    }

    /// Tells the statement `T (*p)[4] = q;` from `f(*p)[4] = q;`, where `p` has been declared before.
    fn declares_pointer(&self, path: &Range<usize>, open: usize) -> bool {
        let outline = self.outline;
        let (head, name) = (outline.tokens[path.start].text, outline.skip_indirection(open + 1));
        let is_address = outline.kind(open + 1) == Kind::Ampersand
            && outline.kind(name + 1) == Kind::OpenBracket;
        if is_address || head.ends_with("_cast") {
            return false;
        }
        let first = outline.tokens.iter().position(|token| token.text == outline.tokens[name].text);
        let before = first.and_then(|first| {
            (0..first).rfind(|&at| {
                !outline.kind(at).is_indirection()
                    && !matches!(outline.kind(at), Kind::Qualifier | Kind::Restrict)
            })
        });
        outline.is_type(head) || before.is_some_and(|before| self.is_pointer_declarator(before))
    }

    /// Whether the parentheses at `open` are like `(*name)` or `(&name[2])`.
    pub(super) fn is_pointer_declarator(&self, open: usize) -> bool {
        let name = self.outline.skip_indirection(open + 1);
        self.outline.kind(open) == Kind::OpenParen
            && self.outline.kind(open + 1).is_indirection()
            && self.outline.kind(name) == Kind::Identifier
            && matches!(self.outline.kind(name + 1), Kind::CloseParen | Kind::OpenBracket)
    }

    /// Whether a path names a constructor, destructor or conversion that needs no initialiser list.
    /// Given a return type, it cannot be taken for a variable in parentheses.
    fn lacks_return_type(&self, path: &Range<usize>) -> bool {
        let outline = self.outline;
        if !self.is_at_start()
            || self.fragment == Fragment::Statements
            || outline.kind(path.end) != Kind::OpenParen
        {
            return false;
        }
        match outline.kind(outline.skip_decorations(outline.after(path.end))) {
            Kind::Colon => false,
            Kind::Semicolon => self.fragment == Fragment::Members || path.len() > 1,
            _ => true,
        }
    }

    /// Whether the parentheses at `open` are surely a cast, as the second pair of `(T)(float)x` is.
    fn is_cast(&self, open: usize) -> bool {
        let outline = self.outline;
        let next = outline.kind(outline.after(open));
        let is_keyword = matches!(outline.kind(open + 1), Kind::Builtin | Kind::Qualifier)
            && outline.find(outline.inside(open), Kind::OpenParen).is_none();
        outline.kind(open) == Kind::OpenParen
            && (is_keyword || next == Kind::Identifier || next.is_literal())
    }

    /// For a path that starts parentheses like `(a) + b` or `(a[i]) * b`, whether they are a cast.
    fn starts_cast(&self, path: &Range<usize>) -> Option<bool> {
        let outline = self.outline;
        let &(open, before) = self.groups.last().filter(|_| self.previous == Kind::OpenParen)?;
        let close = outline.closer(open)?;
        let may_be_operand = match outline.kind(close + 1) {
            Kind::Sign | Kind::Star | Kind::Ampersand | Kind::And | Kind::OpenParen => true,
            Kind::Step => outline.kind(close + 2) != Kind::Identifier,
            _ => false,
        };
        let is_argument = ends_operand(before) && before != Kind::CloseParen;
        if !may_be_operand || is_argument || matches!(before, Kind::New | Kind::Control) {
            return None;
        }
        if path.end == close {
            let last = &outline.tokens[close - 1];
            let is_call_argument =
                before == Kind::CloseParen && self.closed_after == Kind::Identifier;
            return Some(
                !is_call_argument && (outline.is_type(last.text) || self.is_cast(close + 1)),
            );
        }
        let rest = outline.skip_indirection(path.end);
        let is_abstract = outline.kind(rest + 1).is_indirection()
            && outline.kind(outline.skip_indirection(rest + 1)) == Kind::CloseParen;
        matches!(outline.kind(rest), Kind::OpenBracket | Kind::OpenParen).then_some(is_abstract)
    }
}
