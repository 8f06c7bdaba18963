//! Tokens that the skeleton leaves out only in some places. Decorations it leaves out everywhere.

use super::{Fragment, Masker, ends_operand};
use crate::items::looks_like_macro;
use crate::token::{Kind, Token};

impl Masker<'_> {
    /// The end of the tokens at `index`, if they are left out here.
    pub(super) fn hidden_end(&self, index: usize) -> Option<usize> {
        let outline = self.outline;
        let next = outline.kind(index + 1);
        let is_masked = match outline.kind(index) {
            Kind::Template => self.is_at_start(),
            Kind::Scope => matches!(next, Kind::New | Kind::Delete),
            // Only a fold's and a C variadic's are left; the `...` of a pack is read from the tokens.
            Kind::Ellipsis => {
                let is_in_operand = |&(_, before): &(usize, Kind)| {
                    !ends_operand(before) || before == Kind::CloseParen
                };
                let is_fold =
                    !ends_operand(self.previous) && self.groups.last().is_some_and(is_in_operand);
                !(is_fold && next != Kind::Identifier
                    || matches!(self.previous, Kind::Comma | Kind::OpenParen))
            }
            Kind::Star => next == Kind::OpenBracket && self.follows_new(),
            Kind::Throw
                if (next, outline.kind(index + 2)) == (Kind::OpenParen, Kind::CloseParen) =>
            {
                return Some(index + 3);
            }
            Kind::Colon if self.previous == Kind::Enum => {
                return outline.find(index..outline.tokens.len(), Kind::OpenBrace);
            }
            Kind::Requires => return Some(outline.constraint_end(index + 1)),
            Kind::Identifier => return self.unknown_macro_end(index),
            _ => false,
        };
        is_masked.then_some(index + 1)
    }

    fn follows_new(&self) -> bool {
        let before_type = self.skeleton.pieces.iter().nth_back(1);
        before_type.is_some_and(|piece| self.outline.kind(piece.start as usize) == Kind::New)
    }

    /// The end of a word like `SOME_API` or `ALIGNED(16)` that can only be an attribute from a missing header.
    fn unknown_macro_end(&self, index: usize) -> Option<usize> {
        let (outline, token) = (self.outline, &self.outline.tokens[index]);
        let has_arguments = outline.kind(index + 1) == Kind::OpenParen;
        let end = if has_arguments { outline.after(index + 1) } else { index + 1 };
        let follows_declarator = self.previous == Kind::Identifier && !self.in_class_head
            || self.previous == Kind::CloseParen && self.closed_after == Kind::Identifier;
        let follows_class_key = has_arguments && self.previous == Kind::ClassKey;
        let is_placed = outline.kind(end).is_word() || follows_declarator || follows_class_key;
        if !is_placed || !looks_like_attribute(token) {
            return None;
        }
        let next = outline.skip_decorations(end);
        let could_be_statement = has_arguments && self.fragment == Fragment::Statements;
        let is_macro = match outline.kind(next) {
            _ if follows_declarator || follows_class_key => true,
            Kind::Builtin | Kind::Auto | Kind::ClassKey | Kind::Enum | Kind::Using => {
                !could_be_statement || !outline.tokens[end].has(Token::LINE_START)
            }
            Kind::Control => !has_arguments,
            Kind::Identifier | Kind::Operator
                if matches!(self.previous, Kind::Builtin | Kind::Star | Kind::Ampersand) =>
            {
                true
            }
            Kind::Identifier if self.in_class_head => {
                matches!(outline.kind(outline.path_end(next)?), Kind::OpenBrace | Kind::Colon)
            }
            Kind::Identifier | Kind::Operator => {
                let after_type = outline.kind(outline.skip_indirection(outline.path_end(next)?));
                matches!(after_type, Kind::Identifier | Kind::Operator) && !could_be_statement
            }
            _ => false,
        };
        is_macro.then_some(end)
    }
}

fn looks_like_attribute(token: &Token) -> bool {
    looks_like_macro(token) || token.text.starts_with("__") || token.text == "restrict"
}
