//! Qualified names, template arguments and template parameters.

use std::ops::Range;
use std::sync::Arc;

use super::mask::Fragment;
use super::{Converter, contents, token_range};
use crate::Symbol;
use crate::ast::{
    Expr, ExprKind, Identifier, Path, Segment, TemplateArgument, TemplateParameter,
    TemplateParameterKind, TypeExpr, TypeKind,
};
use crate::items::operator_name;
use crate::token::Kind;

/// What a run of tokens can be, judged without parsing it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Type,
    Value,
    Either,
}

impl Converter<'_> {
    /// The path that [`super::Outline::path_end`] found at `tokens`.
    pub(super) fn path(&mut self, tokens: Range<usize>) -> Option<Path> {
        let global = self.kind(tokens.start) == Kind::Scope;
        let (mut root, mut segments) = (None, Vec::with_capacity(1));
        let mut index = tokens.start;
        while index < tokens.end {
            let (name, end) = match self.kind(index) {
                Kind::Scope | Kind::Template => {
                    index += 1;
                    continue;
                }
                Kind::Decltype => {
                    let end = self.outline.after(index + 1);
                    root = Some(Box::new(self.simple_type(index..end)));
                    index = end;
                    continue;
                }
                Kind::Identifier => (self.tokens[index].text, index + 1),
                Kind::Tilde => {
                    (Symbol::new(&format!("~{}", self.identifier(index + 1)?.name)), index + 2)
                }
                Kind::Operator => operator_name(self.tokens, index),
                _ => return None,
            };
            let has_arguments = end < tokens.end && self.kind(end) == Kind::Less;
            segments.push(Segment {
                name,
                arguments: has_arguments.then(|| self.template_arguments(end)),
            });
            index = if has_arguments { self.outline.after(end) } else { end };
        }
        (!segments.is_empty()).then(|| Path { global, root, segments, range: token_range(tokens) })
    }

    pub(super) fn path_at(&mut self, start: usize) -> Option<Path> {
        self.path(start..self.outline.path_end(start)?)
    }

    pub(super) fn template_arguments(&mut self, less: usize) -> Arc<[TemplateArgument]> {
        if let Some(arguments) = self.template_arguments.get(&less) {
            return arguments.clone();
        }
        let parts = self.outline.split_commas(self.outline.inside(less));
        let arguments: Arc<[_]> =
            parts.into_iter().map(|part| self.template_argument(part)).collect();
        self.template_arguments.insert(less, arguments.clone());
        arguments
    }

    pub(super) fn template_argument(&mut self, tokens: Range<usize>) -> TemplateArgument {
        let is_pack = tokens.len() > 1
            && self.kind(tokens.end - 1) == Kind::Ellipsis
            && self.outline.find(tokens.clone(), Kind::Ellipsis).is_some();
        let pattern = tokens.start..tokens.end - usize::from(is_pack);
        let range = token_range(tokens);
        let as_type = |ty: TypeExpr| {
            if is_pack { TypeExpr::new(TypeKind::Pack(Box::new(ty)), range) } else { ty }
        };
        let as_value = |value: Expr| {
            if is_pack { Expr { kind: ExprKind::Pack(Box::new(value)), range } } else { value }
        };
        match self.shape(pattern.clone()) {
            Shape::Type => TemplateArgument::Type(as_type(self.type_in(pattern))),
            Shape::Value => TemplateArgument::Value(as_value(self.expression_in(pattern))),
            Shape::Either => {
                let value = as_value(self.expression_in(pattern.clone()));
                match self.attempt(|this| this.type_in(pattern)) {
                    (ty, true) => {
                        TemplateArgument::Ambiguous(Box::new(as_type(ty)), Box::new(value))
                    }
                    (_, false) => TemplateArgument::Value(value),
                }
            }
        }
    }

    /// The end of the type specifier that `start` begins, and whether keywords show that it is one.
    pub(super) fn specifier_end(&self, start: usize) -> Option<(usize, bool)> {
        let first = self.outline.skip_decorations(start);
        match self.kind(first) {
            Kind::Builtin => Some((self.outline.builtin_end(first), true)),
            Kind::Auto => Some((first + 1, true)),
            Kind::ClassKey | Kind::Enum => Some((self.outline.path_end(first + 1)?, true)),
            Kind::Tilde => None,
            kind => {
                let end = self.outline.path_end(first)?;
                let is_decltype = kind == Kind::Decltype && end == self.outline.after(first + 1);
                Some((end, first > start || is_decltype))
            }
        }
    }

    pub(super) fn shape(&self, tokens: Range<usize>) -> Shape {
        let outline = self.outline;
        let Some((end, is_keyword)) = self.specifier_end(tokens.start) else { return Shape::Value };
        if end >= tokens.end {
            return if is_keyword { Shape::Type } else { Shape::Either };
        }
        let rest = outline.skip_indirection(end);
        if rest >= tokens.end || matches!(self.kind(end), Kind::Identifier | Kind::Qualifier) {
            return Shape::Type;
        }
        let is_group = |index| {
            matches!(self.kind(index), Kind::OpenParen | Kind::OpenBracket | Kind::Qualifier)
        };
        if !outline.top_level(rest..tokens.end).all(is_group) {
            return if is_keyword && rest > end { Shape::Type } else { Shape::Value };
        }
        let inner = self.kind(rest + 1);
        let is_abstract = inner.is_indirection()
            && self.kind(outline.skip_indirection(rest + 1)) == Kind::CloseParen;
        let has_type_parameter = matches!(inner, Kind::Builtin | Kind::Qualifier)
            && self.kind(rest + 2) != Kind::OpenParen;
        if is_abstract
            || inner == Kind::CloseBracket
            || has_type_parameter
            || outline.is(tokens.start, "void")
        {
            return Shape::Type;
        }
        if is_keyword && (rest > end || self.kind(rest) == Kind::OpenBracket) {
            return Shape::Type;
        }
        // What would be converted for both readings, and so doubled at each level, is taken as a value.
        let nests =
            |index| matches!(self.kind(index), Kind::Sizeof | Kind::Decltype | Kind::OpenBrace);
        let is_call = self.kind(rest) == Kind::OpenParen && (is_keyword || inner.is_literal());
        if is_call || rest > end || (rest..tokens.end).any(nests) {
            Shape::Value
        } else {
            Shape::Either
        }
    }

    /// The parameters after the `<` of a template header.
    pub(super) fn template_parameters(&mut self, less: usize) -> Vec<TemplateParameter> {
        let parts = self.outline.split_commas(self.outline.inside(less));
        parts
            .into_iter()
            .filter_map(|part| self.node(part.clone(), |this| this.template_parameter(part)))
            .collect()
    }

    fn template_parameter(&mut self, tokens: Range<usize>) -> Option<TemplateParameter> {
        let assign = self.outline.find(tokens.clone(), Kind::Assign);
        let head = tokens.start..assign.unwrap_or(tokens.end);
        let is_pack = self.outline.find(head.clone(), Kind::Ellipsis).is_some();
        let default = assign.map(|assign| assign + 1..tokens.end);
        let is_plain = head
            .clone()
            .skip(1)
            .all(|index| matches!(self.kind(index), Kind::Ellipsis | Kind::Identifier));
        let kind = match self.kind(head.start) {
            Kind::Template => TemplateParameterKind::Template,
            Kind::Typename | Kind::ClassKey if is_plain => TemplateParameterKind::Type,
            _ => {
                let (name, ty) = self.value_parameter(head)?;
                let default = default.map(|default| match ty.kind {
                    // It may name a concept, and the default a type.
                    TypeKind::Named(_) => self.template_argument(default),
                    _ => TemplateArgument::Value(self.expression_in(default)),
                });
                let kind = TemplateParameterKind::Value(ty);
                return Some(TemplateParameter { name, kind, is_pack, default });
            }
        };
        let default = default.map(|default| TemplateArgument::Type(self.type_in(default)));
        Some(TemplateParameter { name: self.identifier(head.end - 1), kind, is_pack, default })
    }

    fn value_parameter(&mut self, tokens: Range<usize>) -> Option<(Option<Identifier>, TypeExpr)> {
        let (end, _) = self.specifier_end(tokens.start)?;
        if end + 1 == tokens.end && self.kind(end) == Kind::Identifier {
            return Some((self.identifier(end), self.type_in(tokens.start..end)));
        }
        let tree = self.parse(Fragment::Parameter, tokens)?;
        let parameter = self.parameter(contents(&tree, Fragment::Parameter)?)?;
        Some((parameter.name, parameter.ty))
    }
}
