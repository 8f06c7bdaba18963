//! `requires` clauses and concepts. A constraint that cannot be worked out counts as met.

use gpulint_syntax::ast::{self, Attribute, AttributeKind, Expr, TemplateParameterKind, TypeKind};

use super::{ResolvedArgument, TemplateId};
use crate::context::Context;
use crate::names::Entity;

pub fn constraints(attributes: &[Attribute]) -> impl Iterator<Item = &Expr> {
    attributes.iter().filter_map(|attribute| match &attribute.kind {
        AttributeKind::Requires(condition) => Some(condition),
        _ => None,
    })
}

impl<'a> Context<'a> {
    pub fn meets_constraints(&mut self, attributes: &'a [Attribute]) -> bool {
        constraints(attributes)
            .all(|condition| self.sfinae(|this| this.constant_integer(condition)).0 != Some(0))
    }

    /// The concept of a type parameter such as `Small T`, which is parsed as a value parameter.
    pub fn concept_of(&mut self, kind: &'a TemplateParameterKind) -> Option<TemplateId> {
        let TemplateParameterKind::Value(ast::TypeExpr { kind: TypeKind::Named(path), .. }) = kind
        else {
            return None;
        };
        match path.last().arguments.is_none().then(|| self.resolve_path(path))?? {
            Entity::Template(template) => Some(template),
            _ => None,
        }
    }

    pub fn meets_concept(&mut self, concept: TemplateId, argument: ResolvedArgument) -> bool {
        let (holds, _) = self.sfinae(|this| this.instantiate_template(concept, vec![argument]));
        !matches!(holds, Some(Entity::Value(value)) if value.as_integer() == Some(0))
    }
}
