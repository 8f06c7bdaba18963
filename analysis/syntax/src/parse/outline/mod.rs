//! What an item's tokens show without a parse: above all, which of its brackets pair up.

mod angles;
mod ends;
mod uses;

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::token::{Kind, Token, kind_at};
use uses::Uses;

pub(super) struct Outline<'a> {
    pub tokens: &'a [Token],
    /// For each token that opens a group, the one that closes it; otherwise 0. A brace that stays
    /// open closes at the end of the item, and `<<<` pairs its first token with the last of `>>>`.
    closers: Vec<u32>,
    /// Each `<` that the first half of a `>>` closes.
    inner_angles: FxHashSet<usize>,
    uses: OnceCell<Uses>,
}

impl<'a> Outline<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        let mut outline = Self {
            tokens,
            closers: vec![0; tokens.len()],
            inner_angles: FxHashSet::default(),
            uses: OnceCell::new(),
        };
        outline.pair_brackets();
        outline.pair_angles();
        outline
    }

    pub fn kind(&self, index: usize) -> Kind {
        kind_at(self.tokens, index)
    }

    pub fn is(&self, index: usize, text: &str) -> bool {
        self.tokens.get(index).is_some_and(|token| token.text == text)
    }

    pub fn closer(&self, open: usize) -> Option<usize> {
        self.closers.get(open).filter(|&&close| close != 0).map(|&close| close as usize)
    }

    /// The index after the token at `index`, or after the group that it opens.
    pub fn after(&self, index: usize) -> usize {
        self.closer(index).unwrap_or(index) + 1
    }

    /// The tokens inside the group that `open` opens.
    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.closer(open).unwrap_or(open + 1)
    }

    /// The tokens of `range` that are in no group within it.
    pub fn top_level(&self, range: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(range.start), |&index| Some(self.after(index)))
            .take_while(move |&index| index < range.end)
    }

    pub fn find(&self, range: Range<usize>, kind: Kind) -> Option<usize> {
        self.top_level(range).find(|&index| self.kind(index) == kind)
    }

    /// The parts of `range` between its commas. An empty last part is left out.
    pub fn split_commas(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let (mut parts, mut start) = (Vec::new(), range.start);
        let is_comma = |&index: &usize| self.kind(index) == Kind::Comma;
        for comma in self.top_level(range.clone()).filter(is_comma) {
            parts.push(start..comma);
            start = comma + 1;
        }
        parts.extend((start < range.end).then_some(start..range.end));
        parts
    }

    fn pair_brackets(&mut self) {
        let mut open: Vec<usize> = Vec::new();
        for (index, token) in self.tokens.iter().enumerate() {
            let opener = match token.kind {
                Kind::CloseParen => Kind::OpenParen,
                Kind::CloseBracket => Kind::OpenBracket,
                Kind::CloseBrace => {
                    // Half-typed code leaves parentheses open.
                    while open.pop_if(|last| self.kind(*last) != Kind::OpenBrace).is_some() {}
                    Kind::OpenBrace
                }
                kind => {
                    open.extend(kind.opens().then_some(index));
                    continue;
                }
            };
            if let Some(start) = open.pop_if(|last| self.tokens[*last].kind == opener) {
                self.closers[start] = index as u32;
            }
        }
        for start in open.into_iter().filter(|&start| self.tokens[start].kind == Kind::OpenBrace) {
            self.closers[start] = self.tokens.len() as u32;
        }
    }
}
