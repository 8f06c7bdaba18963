//! Expressions that are one piece of a skeleton: names, literals, `sizeof` and braced lists.

use std::ops::Range;

use super::{Converter, token_range};
use crate::ast::{Designator, Expr, ExprKind, Path};
use crate::token::Kind;
use crate::{limits, literal, name};

impl Converter<'_> {
    /// Whether `tokens` need no parser.
    pub(super) fn is_operand(&self, tokens: &Range<usize>) -> bool {
        match self.kind(tokens.start) {
            _ if tokens.is_empty() => false,
            Kind::OpenBrace => self.outline.after(tokens.start) == tokens.end,
            Kind::Tilde => false,
            Kind::Requires => self.outline.requires_end(tokens.start) == Some(tokens.end),
            kind if kind.is_literal() => tokens.len() == 1,
            // A `>>` that also closes the arguments around this one lies just beyond it.
            _ => self.outline.path_end(tokens.start).is_some_and(|end| end >= tokens.end),
        }
    }

    #[inline(never)]
    pub(super) fn operand(&mut self, tokens: Range<usize>) -> Option<ExprKind> {
        let start = tokens.start;
        let text = self.tokens.get(start)?.text.as_str();
        Some(match (self.kind(start), self.kind(start + 1)) {
            (Kind::Number, _) => literal::number(text)?,
            (Kind::Char, _) => ExprKind::Char(literal::character(text)),
            (Kind::Elided, _) => ExprKind::Elided { count: text.parse().ok()? },
            (Kind::String, _) | (Kind::Identifier, Kind::String) => {
                let literals =
                    self.tokens[tokens].iter().filter(|token| token.kind == Kind::String);
                ExprKind::String(literals.map(|token| literal::string(&token.text)).collect())
            }
            (Kind::Constant, _) => match text {
                "true" | "false" => ExprKind::Bool(text == "true"),
                "nullptr" => ExprKind::Nullptr,
                "this" => ExprKind::This,
                _ => ExprKind::Line,
            },
            (Kind::Throw, _) => ExprKind::Throw(None),
            (Kind::Requires, _) => ExprKind::Requires(Box::new(self.requires_expression(start)?)),
            (Kind::Attribute, Kind::OpenParen) => {
                ExprKind::Noexcept(Box::new(self.expression_in(self.outline.inside(start + 1))))
            }
            (Kind::Sizeof, Kind::Ellipsis) => {
                ExprKind::SizeofPack(self.identifier(start + 3)?.name)
            }
            (Kind::Sizeof, _) => self.type_query(text, self.outline.inside(start + 1))?,
            (Kind::OpenBrace, _)
                if self.outline.find(self.outline.inside(start), Kind::Semicolon).is_some() =>
            {
                ExprKind::Statements(self.block(start))
            }
            (Kind::OpenBrace, _) => ExprKind::List(self.list(start)),
            _ => ExprKind::Name(self.path_at(start)?),
        })
    }

    fn type_query(&mut self, keyword: &str, inside: Range<usize>) -> Option<ExprKind> {
        Some(match keyword {
            "sizeof" => ExprKind::Sizeof(Box::new(self.template_argument(inside))),
            // The analysis does not follow type information, so this is a call of an unknown function.
            "typeid" => {
                let range = token_range(inside.start - 2..inside.start - 1);
                let function = ExprKind::Name(Path::simple(name!("typeid"), range));
                ExprKind::Call(Box::new(Expr { kind: function, range }), Vec::new())
            }
            "offsetof" | "__builtin_offsetof" => {
                let [ty, member] = <[_; 2]>::try_from(self.outline.split_commas(inside)).ok()?;
                let member = self.identifier(member.start).filter(|_| member.len() == 1)?;
                ExprKind::Offsetof(Box::new(self.type_in(ty)), member.name)
            }
            _ => ExprKind::Alignof(Box::new(self.template_argument(inside))),
        })
    }

    /// The elements of the braced list at `open`.
    pub(super) fn list(&mut self, open: usize) -> Vec<Expr> {
        let inside = self.body(open);
        let is_data = |index| {
            let kind = self.kind(index);
            kind.is_literal()
                || matches!(kind, Kind::Comma | Kind::Sign | Kind::OpenBrace | Kind::CloseBrace)
        };
        if inside.len() > limits::INITIALIZER_TOKENS && inside.clone().all(is_data) {
            let count = self.outline.split_commas(inside.clone()).len() as u64;
            return vec![Expr { kind: ExprKind::Elided { count }, range: token_range(inside) }];
        }
        self.expressions(inside)
    }

    /// One element of a list, which may be a pack expansion or have designators.
    pub(super) fn element(&mut self, tokens: Range<usize>) -> Expr {
        let range = token_range(tokens.clone());
        if tokens.len() > 1 && self.kind(tokens.end - 1) == Kind::Ellipsis {
            let pattern = self.expression_in(tokens.start..tokens.end - 1);
            return Expr { kind: ExprKind::Pack(Box::new(pattern)), range };
        }
        let Some((designators, start)) = self.designators(tokens.clone()) else {
            return self.expression_in(tokens);
        };
        let value = self.expression_in(start..tokens.end);
        Expr { kind: ExprKind::Designated(designators, Box::new(value)), range }
    }

    /// The designators that `tokens` start with, and where the value starts.
    fn designators(&mut self, tokens: Range<usize>) -> Option<(Vec<Designator>, usize)> {
        let is_lambda = self.kind(tokens.start) == Kind::OpenBracket
            && self.outline.find(tokens.clone(), Kind::Assign).is_none();
        let (mut designators, mut index) = (Vec::new(), tokens.start);
        while index < tokens.end && !is_lambda {
            match self.kind(index) {
                Kind::Dot => {
                    designators.push(Designator::Field(self.identifier(index + 1)?.name));
                    index += 2;
                }
                Kind::OpenBracket => {
                    let position = self.expression_in(self.outline.inside(index));
                    designators.push(Designator::Index(position));
                    index = self.outline.after(index);
                }
                _ => break,
            }
        }
        let start = index + usize::from(self.kind(index) == Kind::Assign);
        (!designators.is_empty()).then_some((designators, start))
    }
}
