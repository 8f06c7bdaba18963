//! Concepts, `requires` clauses and `requires` expressions, and which of two constraints says more.
//!
//! Satisfaction has three values. `None` means that it could not be worked out: the candidate then stays, and a
//! call that chooses it over another is reported as not understood.

use gpulint_syntax::ast::{
    self, Attribute, AttributeKind, BinaryOperator, DeclarationKind, Expr, ExprKind, Path,
    RequiresExpr, Specifiers, TemplateParameter, TemplateParameterKind, TypeKind,
};

use super::{ResolvedArgument, TemplateId};
use crate::context::Context;
use crate::lower::Lowerer;
use crate::names::{Entity, Scope};

/// The constraints of one declaration, in the scope where their names are looked up.
#[derive(Clone, Copy)]
pub struct Constrained<'a> {
    pub scope: Scope,
    pub parameters: &'a [TemplateParameter],
    pub function_parameters: &'a [ast::ParameterDeclaration],
    pub attributes: &'a [Attribute],
}

/// A constraint with its concepts expanded. Two atoms are the same only if they are one expression in the source.
enum Normal {
    All(Vec<Self>),
    Any(Vec<Self>),
    Atom(*const Expr),
}

impl Normal {
    fn subsumes(&self, other: &Self) -> bool {
        match (self, other) {
            (_, Self::All(parts)) => parts.iter().all(|part| self.subsumes(part)),
            (Self::Any(parts), _) => parts.iter().all(|part| part.subsumes(other)),
            (_, Self::Any(parts)) if parts.iter().any(|part| self.subsumes(part)) => true,
            (Self::All(parts), _) => parts.iter().any(|part| part.subsumes(other)),
            (Self::Atom(own), Self::Atom(other)) => own == other,
            _ => false,
        }
    }
}

fn clauses(attributes: &[Attribute]) -> impl Iterator<Item = &Expr> {
    attributes.iter().filter_map(|attribute| match &attribute.kind {
        AttributeKind::Requires(condition) => Some(condition),
        _ => None,
    })
}

/// Stops at the first that is false, as C++ does.
pub fn conjunction(parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut all = Some(true);
    for part in parts {
        match part {
            Some(false) => return part,
            Some(true) => {}
            None => all = None,
        }
    }
    all
}

impl<'a> Context<'a> {
    pub fn meets_constraints(&mut self, attributes: &'a [Attribute]) -> Option<bool> {
        conjunction(clauses(attributes).map(|condition| self.satisfies(condition)))
    }

    /// A part that is ill-formed is false, and no error.
    pub fn satisfies(&mut self, constraint: &'a Expr) -> Option<bool> {
        match &constraint.kind {
            ExprKind::Paren(inner) => self.satisfies(inner),
            ExprKind::Binary(BinaryOperator::And, left, right) => {
                conjunction([left, right].into_iter().map(|part| self.satisfies(part)))
            }
            ExprKind::Binary(BinaryOperator::Or, left, right) => {
                let failures = [left, right].into_iter().map(|part| Some(!self.satisfies(part)?));
                conjunction(failures).map(|both_fail| !both_fail)
            }
            _ => match self.sfinae(|this| this.constant_integer(constraint)) {
                (value, true) => value.map(|value| value != 0),
                (_, false) => Some(false),
            },
        }
    }

    pub fn meets_requirements(&mut self, requires: &'a RequiresExpr) -> Option<bool> {
        self.scratch(|this| {
            let bind_all = |this: &mut Lowerer<'_, 'a>| {
                for parameter in &requires.parameters {
                    let mut types = Vec::new();
                    match parameter.is_pack {
                        true => this.cx.push_parameter_types(parameter, &mut types),
                        false => this.cx.push_type_argument(&parameter.ty, &mut types),
                    }
                    let types: Vec<_> =
                        types.iter().filter_map(ResolvedArgument::as_type).collect();
                    this.cx.bind_unevaluated(parameter, &types);
                }
            };
            if !this.sfinae(bind_all).1 {
                return Some(false);
            }
            conjunction(requires.requirements.iter().map(|each| {
                let (holds, is_well_formed) = this.sfinae(|this| this.meets_requirement(each));
                if is_well_formed { holds } else { Some(false) }
            }))
        })
    }

    /// The concept of a type parameter such as `Small T`, which is parsed as a value parameter.
    pub fn concept_of(&mut self, kind: &'a TemplateParameterKind) -> Option<&'a Path> {
        let TemplateParameterKind::Value(ast::TypeExpr { kind: TypeKind::Named(path), .. }) = kind
        else {
            return None;
        };
        self.concept(path).map(|_| path)
    }

    /// The concept that a path names, with its definition.
    fn concept(&mut self, path: &'a Path) -> Option<(TemplateId, &'a Expr)> {
        let Entity::Template(id) = self.sfinae(|this| this.resolve_template_name(path)).0? else {
            return None;
        };
        Some((id, self.concept_definition(id)?))
    }

    pub(super) fn concept_definition(&self, id: TemplateId) -> Option<&'a Expr> {
        match self.templates[id].primary.kind {
            DeclarationKind::Variable(variable) if variable.specifiers.has(Specifiers::CONCEPT) => {
                let ast::Initializer::Assign(definition) = variable.initializer.as_ref()? else {
                    return None;
                };
                Some(definition)
            }
            _ => None,
        }
    }

    /// `Sized<4> T` means `Sized<T, 4>`.
    pub fn meets_concept(&mut self, concept: &'a Path, first: ResolvedArgument) -> Option<bool> {
        let (id, _) = self.concept(concept)?;
        let mut arguments = vec![first];
        arguments.extend(
            self.template_arguments(concept.last().arguments.as_deref().unwrap_or_default()),
        );
        match self.sfinae(|this| this.instantiate_template(id, arguments)) {
            (Some(Entity::Value(value)), true) => value.as_integer().map(|value| value != 0),
            (_, is_well_formed) => (!is_well_formed).then_some(false),
        }
    }

    pub fn is_more_constrained(&mut self, own: Constrained<'a>, other: Constrained<'a>) -> bool {
        let [own, other] = [own, other].map(|each| {
            self.within(each.scope, |this| {
                let mut concepts: Vec<&Path> =
                    each.parameters.iter().filter_map(|it| this.concept_of(&it.kind)).collect();
                concepts.extend(each.function_parameters.iter().flat_map(|it| &it.concept));
                let mut parts: Vec<_> =
                    concepts.into_iter().filter_map(|it| this.normal_concept(it)).collect();
                parts.extend(clauses(each.attributes).map(|clause| this.normal(clause)));
                Normal::All(parts)
            })
        });
        own.subsumes(&other) && !other.subsumes(&own)
    }

    fn normal(&mut self, constraint: &'a Expr) -> Normal {
        match &constraint.kind {
            ExprKind::Paren(inner) => self.normal(inner),
            ExprKind::Binary(BinaryOperator::And, left, right) => {
                Normal::All(vec![self.normal(left), self.normal(right)])
            }
            ExprKind::Binary(BinaryOperator::Or, left, right) => {
                Normal::Any(vec![self.normal(left), self.normal(right)])
            }
            ExprKind::Name(path) if let Some(expanded) = self.normal_concept(path) => expanded,
            _ => Normal::Atom(constraint),
        }
    }

    fn normal_concept(&mut self, path: &'a Path) -> Option<Normal> {
        let (id, definition) = self.concept(path)?;
        let scope = self.templates[id].primary.scope;
        self.bounded(|this| this.within(scope, |this| this.normal(definition)))
    }
}
