//! `requires` expressions.

use std::ops::Range;

use super::mask::Fragment;
use super::{Converter, contents};
use crate::ast::{RequiresExpr, RequiresItem};
use crate::token::Kind;

impl Converter<'_> {
    pub(super) fn requires_expression(&mut self, keyword: usize) -> Option<RequiresExpr> {
        let (mut parameters, mut open) = (Vec::new(), keyword + 1);
        if self.kind(open) == Kind::OpenParen {
            for part in self.outline.split_commas(self.outline.inside(open)) {
                let tree = self.parse(Fragment::Parameter, part)?;
                parameters.push(self.parameter(contents(&tree, Fragment::Parameter)?)?);
            }
            open = self.outline.after(open);
        }
        let (mut rest, mut requirements) = (self.outline.inside(open), Vec::new());
        while let Some(end) = self.outline.find(rest.clone(), Kind::Semicolon) {
            requirements.push(self.requirement(rest.start..end));
            rest.start = end + 1;
        }
        Some(RequiresExpr { parameters, requirements })
    }

    fn requirement(&mut self, tokens: Range<usize>) -> RequiresItem {
        let start = tokens.start;
        match self.kind(start) {
            Kind::Typename if self.outline.path_end(start + 1) == Some(tokens.end) => {
                RequiresItem::Type(self.type_in(tokens))
            }
            Kind::Requires => RequiresItem::Nested(self.expression_in(start + 1..tokens.end)),
            Kind::OpenBrace => {
                let arrow = self.outline.find(tokens, Kind::Arrow);
                let concept = arrow.and_then(|arrow| self.path_at(arrow + 1));
                RequiresItem::Expression(self.expression_in(self.outline.inside(start)), concept)
            }
            _ => RequiresItem::Expression(self.expression_in(tokens), None),
        }
    }
}
