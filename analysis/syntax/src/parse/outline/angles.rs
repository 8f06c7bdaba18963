//! Pairs the angle brackets of templates and launches.
//!
//! Without name lookup `<` is a guess. It opens template arguments when a `>` can close them, unless
//! the item uses the name as a value, or the spacing and the neighbours are those of a comparison.

use super::Outline;
use crate::items::operator_name;
use crate::token::{Kind, Token};

/// Bounds on how far one guess looks back and ahead, which keep the pairing linear.
const MOST_CANDIDATES: usize = 16;
const LOOKAHEAD: usize = 512;

/// A bracket or `<<<` that is not closed yet, or a *candidate*: a `<` that may open a list.
#[derive(Clone, Copy, Default)]
struct Open {
    index: usize,
    /// Whether `&&`, `||` or `?` stands directly inside.
    has_logic: bool,
    /// Whether anything directly inside could separate two comparisons.
    has_separator: bool,
    has_type_keyword: bool,
}

impl Open {
    fn at(index: usize) -> Self {
        Self { index, ..Self::default() }
    }

    /// Takes note of a token that stands directly inside, before one of kind `next`.
    fn note(&mut self, kind: Kind, next: Kind) {
        let is_binary = !matches!(next, Kind::Greater | Kind::ShiftRight | Kind::Comma);
        let separates = matches!(kind, Kind::Comma | Kind::Ampersand | Kind::Binary | Kind::Colon);
        self.has_logic |= is_binary && matches!(kind, Kind::And | Kind::Or | Kind::Question);
        self.has_separator |= self.has_logic || is_binary && separates;
        self.has_type_keyword |= matches!(kind, Kind::Builtin | Kind::Qualifier | Kind::Typename);
    }
}

impl Outline<'_> {
    pub(super) fn pair_angles(&mut self) {
        // Innermost last.
        let mut open: Vec<Open> = Vec::new();
        let (mut index, mut operator_end) = (0, 0);
        while index < self.tokens.len() {
            let kind = self.kind(index);
            match kind {
                Kind::Operator if !self.kind(index + 1).is_word() => {
                    operator_end = operator_name(self.tokens, index).1;
                    index = operator_end - 1;
                }
                Kind::ShiftLeft if self.kind(index + 1) == Kind::Less => open.push(Open::at(index)),
                Kind::Less
                    if index > 0 && (index == operator_end || self.may_open_angles(index)) =>
                {
                    open.push(Open::at(index));
                }
                Kind::ShiftRight if self.close_launch(&mut open, index) => index += 1,
                Kind::Greater => self.close_angles(&mut open, index),
                Kind::ShiftRight => self.close_two_angles(&mut open, index),
                Kind::Semicolon | Kind::Assign | Kind::CompoundAssign => {
                    let ends = |last: &mut Open| {
                        self.kind(last.index) == Kind::Less
                            && (kind == Kind::Semicolon || !self.is_certain(last.index))
                    };
                    while open.pop_if(ends).is_some() {}
                }
                _ if kind.opens() && self.closer(index).is_some() => open.push(Open::at(index)),
                _ if kind.closes() => {
                    while open.pop_if(|last| !self.kind(last.index).opens()).is_some() {}
                    open.pop_if(|last| self.closer(last.index) == Some(index));
                }
                _ => {
                    if let Some(last) = open.last_mut() {
                        last.note(kind, self.kind(index + 1));
                    }
                }
            }
            index += 1;
        }
    }

    fn may_open_angles(&self, less: usize) -> bool {
        self.kind(less - 1) == Kind::Identifier || self.is_certain(less)
    }

    /// Whether keywords show that this `<` opens template parameters or arguments.
    fn is_certain(&self, less: usize) -> bool {
        let declares_parameter = matches!(self.kind(less + 1), Kind::Typename | Kind::ClassKey)
            || self.kind(less - 1) == Kind::CloseBracket && self.starts_value_parameter(less + 1);
        match self.kind(less - 1) {
            Kind::Template => true,
            Kind::CloseBracket => declares_parameter,
            Kind::Identifier => self.kind(less.wrapping_sub(2)) == Kind::Template,
            _ => false,
        }
    }

    /// Whether a type and then a name or a `...` start here.
    fn starts_value_parameter(&self, start: usize) -> bool {
        let end = match self.kind(start) {
            Kind::Builtin => Some(self.builtin_end(start)),
            Kind::Auto => Some(start + 1),
            _ => self.path_end(start),
        };
        end.is_some_and(|end| matches!(self.kind(end), Kind::Identifier | Kind::Ellipsis))
    }

    fn has_space_before(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.has(Token::SPACE_BEFORE))
    }

    fn is_spaced(&self, index: usize) -> bool {
        self.has_space_before(index) && self.has_space_before(index + 1)
    }

    /// How many of the innermost groups are only candidates, counting no further than `most`.
    fn candidates(&self, open: &[Open], most: usize) -> usize {
        open.iter()
            .rev()
            .take(most)
            .take_while(|group| self.kind(group.index) == Kind::Less)
            .count()
    }

    fn close_launch(&mut self, open: &mut Vec<Open>, shift: usize) -> bool {
        // With three candidates, `>>>(` is the end of nested template arguments.
        let candidates = self.candidates(open, 3);
        let launch = open.len().checked_sub(candidates + 1).filter(|_| candidates < 3);
        let Some(launch) = launch.filter(|&at| self.kind(open[at].index) == Kind::ShiftLeft) else {
            return false;
        };
        match (self.kind(shift + 1), self.kind(shift + 2)) {
            (Kind::Greater, Kind::OpenParen) => {}
            (Kind::ShiftRight, Kind::OpenParen) if candidates == 1 => {
                self.closers[open[launch + 1].index] = shift as u32
            }
            _ => return false,
        }
        self.closers[open[launch].index] = shift as u32 + 1;
        open.truncate(launch);
        true
    }

    fn close_angles(&mut self, open: &mut Vec<Open>, greater: usize) {
        while self.candidates(open, 1) == 1 {
            let is_template =
                !self.is_inner_comparison(open, greater) && self.is_template(open, greater);
            let Some(candidate) = open.pop() else { return };
            if is_template {
                self.closers[candidate.index] = greater as u32;
                return;
            }
            if let Some(outer) = open.last_mut() {
                outer.has_logic |= candidate.has_logic;
                outer.has_separator |= candidate.has_separator;
            }
        }
    }

    fn close_two_angles(&mut self, open: &mut Vec<Open>, shift: usize) {
        while self.candidates(open, 3) == 3 && self.is_inner_comparison(open, shift) {
            open.pop();
        }
        if self.candidates(open, 2) == 2 && self.is_template(&open[..open.len() - 1], shift) {
            self.inner_angles.insert(open[open.len() - 1].index);
            for candidate in open.drain(open.len() - 2..) {
                self.closers[candidate.index] = shift as u32;
            }
        }
    }

    /// Whether the innermost candidate is like the second `<` of `select<N < 4, A, B>`.
    fn is_inner_comparison(&self, open: &[Open], close: usize) -> bool {
        let (less, candidates) =
            (open[open.len() - 1].index, self.candidates(open, MOST_CANDIDATES));
        candidates >= 2
            && !self.is_certain(less)
            && !self.can_close(close, candidates)
            && (self.is_spaced(less) && !self.has_space_before(close)
                || !matches!(self.kind(less - 2), Kind::Scope | Kind::Dot | Kind::Arrow)
                    && self.is_value(self.tokens[less - 1].text))
    }

    /// Whether enough `>` follow from `start` on to close `count` open lists.
    fn can_close(&self, start: usize, mut count: usize) -> bool {
        for index in self.top_level(start..self.tokens.len()).take(LOOKAHEAD) {
            match self.kind(index) {
                Kind::Less => count += 1,
                Kind::Greater => count -= 1,
                Kind::ShiftRight => count = count.saturating_sub(2),
                kind if kind == Kind::Semicolon || kind.closes() => return false,
                _ => {}
            }
            if count == 0 {
                return true;
            }
        }
        false
    }

    /// Whether the innermost candidate and the token at `close` enclose template arguments.
    fn is_template(&self, open: &[Open], close: usize) -> bool {
        let candidate = open[open.len() - 1];
        let (less, next) = (candidate.index, self.kind(close + 1));
        if self.is_certain(less) {
            return true;
        }
        if next.is_literal() || matches!(next, Kind::Not | Kind::Tilde | Kind::Sizeof) {
            return false;
        }
        let starts_operand = next.is_indirection() && next != Kind::And
            || matches!(
                next,
                Kind::Identifier | Kind::OpenParen | Kind::Sign | Kind::Step | Kind::Builtin
            );
        let is_tight_call = next == Kind::OpenParen
            && !candidate.has_logic
            && ![less, less + 1, close, close + 1].into_iter().any(|at| self.has_space_before(at));
        if !starts_operand || !candidate.has_separator || is_tight_call {
            return true;
        }
        let before = self.kind(less.wrapping_sub(2));
        let is_member = matches!(before, Kind::Dot | Kind::Arrow);
        if before != Kind::Scope && !is_member && self.is_value(self.tokens[less - 1].text) {
            return false;
        }
        let in_condition = open.len() >= 2
            && self.kind(open[open.len() - 2].index.wrapping_sub(1)) == Kind::Control;
        let in_expression = in_condition
            || is_member
            || matches!(before, Kind::Assign | Kind::Return | Kind::And | Kind::Or);
        let starts_statement =
            matches!(before, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace | Kind::End);
        if candidate.has_logic {
            !(self.is_spaced(close) || in_expression && (next == Kind::Identifier || is_member))
        } else {
            !(self.is_spaced(less) && self.is_spaced(close))
                || candidate.has_type_keyword
                || starts_statement
        }
    }
}
