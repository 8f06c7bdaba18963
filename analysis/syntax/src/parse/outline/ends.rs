//! Where the runs of tokens end that are read as one: names, literals, constraints and decorations.

use super::Outline;
use crate::items::operator_name;
use crate::limits;
use crate::token::Kind;

impl Outline<'_> {
    /// The end of a run such as `unsigned long const int`.
    pub fn builtin_end(&self, start: usize) -> usize {
        let run = (start..).take_while(|&index| {
            matches!(self.kind(index), Kind::Builtin | Kind::Qualifier | Kind::Specifier)
        });
        run.filter(|&index| self.kind(index) == Kind::Builtin).last().unwrap_or(start) + 1
    }

    /// The end of adjacent string literals, with any macros such as `PRId64` among them.
    pub fn string_end(&self, start: usize) -> usize {
        let continues = |&index: &usize| match self.kind(index) {
            Kind::Identifier => self.kind(index - 1) == Kind::String,
            kind => kind == Kind::String,
        };
        start + 1 + (start + 1..).take_while(continues).count()
    }

    /// The end of the constraint of a `requires` clause.
    pub fn constraint_end(&self, mut index: usize) -> usize {
        loop {
            if self.kind(index) == Kind::Requires {
                index += 1;
                if self.kind(index) == Kind::OpenParen {
                    index = self.after(index);
                }
            }
            index = self.path_end(index).unwrap_or_else(|| self.after(index));
            if !matches!(self.kind(index), Kind::And | Kind::Or) {
                return index;
            }
            index += 1;
        }
    }

    /// The end of the `requires` expression at `keyword`, if it has the form of one.
    pub fn requires_end(&self, keyword: usize) -> Option<usize> {
        let has_parameters = self.kind(keyword + 1) == Kind::OpenParen;
        let open = if has_parameters { self.after(keyword + 1) } else { keyword + 1 };
        (self.kind(open) == Kind::OpenBrace).then(|| self.after(open))
    }

    /// The end of the qualified name that starts at `index`, if one does.
    pub fn path_end(&self, mut index: usize) -> Option<usize> {
        let mut end = None;
        index += usize::from(self.kind(index) == Kind::Scope);
        loop {
            if self.kind(index) == Kind::Template && self.kind(index + 1) != Kind::Less {
                index += 1;
            }
            index = match (self.kind(index), self.kind(index + 1)) {
                (Kind::Identifier, _) => index + 1,
                (Kind::Tilde, Kind::Identifier) => index + 2,
                (Kind::Operator, _) => operator_name(self.tokens, index).1,
                (Kind::Decltype, Kind::OpenParen) if end.is_none() => self.closer(index + 1)? + 1,
                _ => return end,
            };
            if self.kind(index) == Kind::Less && self.closer(index).is_some() {
                // What follows the `>>` of `a<b<c>>::d` belongs to `a`.
                if self.inner_angles.contains(&index) {
                    return Some(self.after(index));
                }
                index = self.after(index);
            }
            end = Some(index);
            if self.kind(index) != Kind::Scope {
                return end;
            }
            index += 1;
        }
    }

    /// The end of the keyword or attribute at `index`, if the grammar is spared it and it is read from the tokens.
    pub fn decoration_end(&self, index: usize) -> Option<usize> {
        match (self.kind(index), self.kind(index + 1)) {
            (Kind::Attribute | Kind::Unroll, Kind::OpenParen) | (Kind::Template, Kind::Less) => {
                Some(self.closer(index + 1)? + 1)
            }
            (Kind::Specifier, Kind::String) | (Kind::Access, Kind::Colon) => Some(index + 2),
            (Kind::OpenBracket, Kind::OpenBracket)
                if self.after(index + 1) + 1 == self.after(index) =>
            {
                Some(self.after(index))
            }
            (
                Kind::Specifier | Kind::Global | Kind::Qualifier | Kind::Restrict | Kind::Attribute,
                _,
            )
            | (Kind::Typename | Kind::Typedef | Kind::Friend | Kind::Access, _) => Some(index + 1),
            (
                Kind::Identifier,
                Kind::OpenBrace | Kind::Colon | Kind::Semicolon | Kind::Assign | Kind::Identifier,
            ) if self.is(index, "override") || self.is(index, "final") => {
                let before = self.kind(index.wrapping_sub(1));
                let ends_head =
                    matches!(before, Kind::CloseParen | Kind::Qualifier | Kind::Attribute)
                        || matches!(self.kind(index + 1), Kind::OpenBrace | Kind::Colon);
                (ends_head && self.kind(index + 1) != Kind::Assign || self.is(index, "override"))
                    .then_some(index + 1)
            }
            _ => None,
        }
    }

    /// The first token from `index` on that is not a decoration.
    pub fn skip_decorations(&self, mut index: usize) -> usize {
        for _ in 0..limits::NESTING {
            let Some(end) = self.decoration_end(index) else { break };
            index = end;
        }
        index
    }

    /// The first token from `index` on that is not `*`, `&`, `&&` or a decoration.
    pub fn skip_indirection(&self, mut index: usize) -> usize {
        loop {
            index = self.skip_decorations(index);
            if !self.kind(index).is_indirection() {
                return index;
            }
            index += 1;
        }
    }
}
