//! Template arguments, and reading them from what was written.

use std::rc::Rc;

use gpulint_ir::Operand;
use gpulint_syntax::ast::{self, Expr, ExprKind, TemplateArgument, TemplateParameter, TypeKind};

use super::TemplateId;
use crate::constants::ImageId;
use crate::context::Context;
use crate::functions::Overloads;
use crate::lower::{ValueKind, integer_literal};
use crate::names::Entity;
use crate::types::{Kind, Ty, Types};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ResolvedArgument {
    Type(Ty),
    Value(Ty, Operand),
    /// A constant of a class type. Equal ones have the same image.
    Object(Ty, ImageId),
    Template(TemplateId),
    /// Functions among which the parameter's type has yet to choose.
    Overloads(Overloads),
    Pack(Rc<[ResolvedArgument]>),
    /// A value that could not be worked out.
    Unknown,
    /// In a pattern, a value or template to deduce.
    Placeholder(u32),
    /// In a pattern, `pattern...`.
    PackExpansion(Rc<ResolvedArgument>),
    /// In a pattern, a value that tells nothing about the placeholders.
    Dependent,
}

impl ResolvedArgument {
    pub fn integer(value: i64) -> Self {
        Self::Value(Ty::INT, Operand::Int(value))
    }

    pub fn as_type(&self) -> Option<Ty> {
        match *self {
            Self::Type(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Value(_, Operand::Int(value)) => Some(value),
            _ => None,
        }
    }

    pub fn is_dependent(&self, types: &Types) -> bool {
        match self {
            Self::Type(ty) => types.is_dependent(*ty),
            Self::Pack(elements) => elements.iter().any(|element| element.is_dependent(types)),
            Self::Placeholder(_) | Self::PackExpansion(_) | Self::Dependent => true,
            _ => false,
        }
    }

    /// Whether they are equal but for the types of integers.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self == other || self.as_integer().is_some_and(|own| Some(own) == other.as_integer())
    }

    /// The list with the elements of each pack in its place.
    pub fn spliced(arguments: &[Self]) -> Vec<Self> {
        let elements = arguments.iter().flat_map(|argument| match argument {
            Self::Pack(elements) => elements,
            single => std::slice::from_ref(single),
        });
        elements.cloned().collect()
    }

    /// Gives each parameter its argument of a written list; a pack takes all that are left.
    pub fn distribute(
        parameters: &[TemplateParameter],
        list: &[Self],
    ) -> Option<Vec<Option<Self>>> {
        let mut rest = list;
        let slots = parameters.iter().map(|parameter| match parameter.is_pack {
            true if rest.is_empty() => None,
            true => Some(Self::Pack(std::mem::take(&mut rest).into())),
            false => rest.split_off_first().cloned(),
        });
        let slots = slots.collect();
        rest.is_empty().then_some(slots)
    }
}

impl<'a> Context<'a> {
    pub fn template_arguments(&mut self, list: &'a [TemplateArgument]) -> Vec<ResolvedArgument> {
        let mut arguments = Vec::with_capacity(list.len());
        for argument in list {
            let is_pack = match argument {
                TemplateArgument::Type(ty) => matches!(ty.kind, TypeKind::Pack(_)),
                TemplateArgument::Value(value) => matches!(value.kind, ExprKind::Pack(_)),
                TemplateArgument::Ambiguous(ty, value) => {
                    matches!(ty.kind, TypeKind::Pack(_)) || matches!(value.kind, ExprKind::Pack(_))
                }
            };
            match is_pack {
                true => {
                    self.expand_arguments(&mut arguments, |this| this.template_argument(argument))
                }
                false => arguments.push(self.template_argument(argument)),
            }
        }
        arguments
    }

    pub fn push_type_argument(
        &mut self,
        ty: &'a ast::TypeExpr,
        arguments: &mut Vec<ResolvedArgument>,
    ) {
        match ty.kind {
            TypeKind::Pack(_) => self.expand_arguments(arguments, |this| this.type_argument(ty)),
            _ => arguments.push(self.type_argument(ty)),
        }
    }

    pub fn template_argument(&mut self, argument: &'a TemplateArgument) -> ResolvedArgument {
        match argument {
            TemplateArgument::Type(ty) => self.type_argument(ty),
            TemplateArgument::Value(value) => self.value_argument(value),
            TemplateArgument::Ambiguous(ty, value) if let TypeKind::Named(path) = &ty.kind => {
                // The path is resolved once only, or the work would double at each level.
                match self.resolve_path(path) {
                    Some(Entity::Type(ty)) => ResolvedArgument::Type(ty),
                    Some(Entity::Template(template)) => ResolvedArgument::Template(template),
                    Some(Entity::Placeholder(id)) => ResolvedArgument::Placeholder(id),
                    None => ResolvedArgument::Type(self.unknown_type(path)),
                    Some(Entity::Value(constant)) if let Some(bits) = constant.as_integer() => {
                        ResolvedArgument::Value(constant.ty.unqualified(), Operand::Int(bits))
                    }
                    Some(_) => self.value_argument(value),
                }
            }
            TemplateArgument::Ambiguous(ty, value) => match self.reads_as_type(ty) {
                true => self.type_argument(ty),
                false => self.value_argument(value),
            },
        }
    }

    /// Whether the leading name of an ambiguous form is no value. An unknown name counts as a type.
    pub fn reads_as_type(&mut self, ty: &'a ast::TypeExpr) -> bool {
        match &ty.kind {
            TypeKind::Named(path) => matches!(
                self.sfinae(|this| this.resolve_path(path)).0,
                None | Some(Entity::Type(_) | Entity::Template(_))
            ),
            TypeKind::Function(signature) => {
                let mut parameters = signature.parameters.iter();
                self.reads_as_type(&signature.result)
                    && parameters.all(|parameter| self.reads_as_type(&parameter.ty))
            }
            TypeKind::Array(inner, _)
            | TypeKind::Pack(inner)
            | TypeKind::Pointer(inner)
            | TypeKind::Reference(inner)
            | TypeKind::RvalueReference(inner) => self.reads_as_type(inner),
            _ => true,
        }
    }

    fn type_argument(&mut self, ty: &'a ast::TypeExpr) -> ResolvedArgument {
        match &ty.kind {
            TypeKind::Pack(pattern) => return self.type_argument(pattern),
            TypeKind::Named(path) if path.last().arguments.is_none() => {
                match self.sfinae(|this| this.resolve_path(path)).0 {
                    Some(Entity::Template(template)) => {
                        return ResolvedArgument::Template(template);
                    }
                    Some(Entity::Placeholder(id)) => return ResolvedArgument::Placeholder(id),
                    _ => {}
                }
            }
            _ => {}
        }
        ResolvedArgument::Type(self.resolve_type(ty))
    }

    pub fn value_argument(&mut self, expression: &'a Expr) -> ResolvedArgument {
        let is_pattern = self.scopes.is_pattern(self.scope);
        match &expression.kind {
            ExprKind::Pack(inner) | ExprKind::Paren(inner) => return self.value_argument(inner),
            ExprKind::Name(path) if is_pattern => match self.resolve_path(path) {
                Some(Entity::Placeholder(id)) => return ResolvedArgument::Placeholder(id),
                Some(Entity::Value(_)) => {}
                _ => return ResolvedArgument::Dependent,
            },
            ExprKind::Integer(literal) => {
                let value = integer_literal(literal);
                return ResolvedArgument::Value(value.ty, value.operand());
            }
            ExprKind::Bool(_) | ExprKind::Char(_) => {}
            // Substitution checks such an argument once the placeholders are known.
            _ if is_pattern => return ResolvedArgument::Dependent,
            _ => {}
        }
        self.scratch(|this| {
            let value = this.expression(expression);
            let value = this.cx.single_function(value);
            if let ValueKind::Functions(overloads) = value.kind {
                return ResolvedArgument::Overloads(overloads);
            }
            let value = this.as_builtin(value);
            this.constant_argument(value)
        })
    }

    /// Whether some part of an argument could not be worked out.
    pub fn holds_unknown(&mut self, argument: &ResolvedArgument) -> bool {
        let parts = match argument {
            ResolvedArgument::Pack(elements) => elements.clone(),
            ResolvedArgument::Type(ty) => match self.types.kind(*ty) {
                Kind::Pointer(inner)
                | Kind::Array(inner, _)
                | Kind::Reference { target: inner, .. } => [ResolvedArgument::Type(inner)].into(),
                Kind::Class(class) if let Some((_, own)) = &self.classes[class].template => {
                    own.clone()
                }
                kind => return matches!(kind, Kind::Unknown(_)),
            },
            _ => return *argument == ResolvedArgument::Unknown,
        };
        self.bounded(|this| parts.iter().any(|part| this.holds_unknown(part))).unwrap_or(true)
    }
}
