//! Binds template parameters: to arguments, to their defaults, or to placeholders.

use std::rc::Rc;

use gpulint_syntax::ast::{self, TemplateParameter, TemplateParameterKind};

use super::ResolvedArgument;
use crate::context::Context;
use crate::lower::{Value, ValueKind};
use crate::names::Entity;
use crate::types::{Kind, Ty};

impl<'a> Context<'a> {
    /// Binds each parameter in the current scope to its slot or else its default. `None` if one has
    /// neither, or the wrong sort of argument. `defaults` are other declarations' parameter lists.
    pub fn bind_parameters(
        &mut self,
        parameters: &'a [TemplateParameter],
        defaults: &[&'a [TemplateParameter]],
        slots: &[Option<ResolvedArgument>],
    ) -> Option<Vec<ResolvedArgument>> {
        let mut arguments = Vec::with_capacity(parameters.len());
        for (position, parameter) in parameters.iter().enumerate() {
            let argument = match slots.get(position) {
                Some(Some(argument)) => argument.clone(),
                _ if parameter.is_pack => ResolvedArgument::Pack(Rc::default()),
                _ => {
                    let mut lists = std::iter::once(&parameters).chain(defaults);
                    let default = lists.find_map(|list| list.get(position)?.default.as_ref())?;
                    self.template_argument(default)
                }
            };
            let argument = self.fit(argument, &parameter.kind)?;
            self.bind_argument(parameter, &argument);
            arguments.push(argument);
        }
        Some(arguments)
    }

    /// Converts an argument to the sort and type of its parameter.
    fn fit(
        &mut self,
        argument: ResolvedArgument,
        kind: &'a TemplateParameterKind,
    ) -> Option<ResolvedArgument> {
        match (argument, kind) {
            (ResolvedArgument::Pack(elements), _) => {
                let elements = elements.iter().map(|element| self.fit(element.clone(), kind));
                elements.collect::<Option<_>>().map(ResolvedArgument::Pack)
            }
            (argument, _) if argument.is_dependent(&self.types) => Some(argument),
            (ResolvedArgument::Type(ty), TemplateParameterKind::Type) => {
                Some(ResolvedArgument::Type(ty))
            }
            (argument @ ResolvedArgument::Type(_), _)
                if let Some(concept) = self.concept_of(kind) =>
            {
                let holds = self.meets_concept(concept, argument.clone());
                self.unknown_constraints += u32::from(holds.is_none());
                (holds != Some(false)).then_some(argument)
            }
            (ResolvedArgument::Unknown, TemplateParameterKind::Type) => {
                Some(ResolvedArgument::Type(Ty::UNKNOWN))
            }
            (ResolvedArgument::Type(ty), _) if self.types.is_unknown(ty) => {
                Some(ResolvedArgument::Unknown)
            }
            (ResolvedArgument::Type(ty), TemplateParameterKind::Template) => {
                Some(ResolvedArgument::Template(
                    self.classes[self.types.class(ty)?].template.as_ref()?.0,
                ))
            }
            (argument @ ResolvedArgument::Template(_), TemplateParameterKind::Template) => {
                Some(argument)
            }
            (ResolvedArgument::Unknown, _) => Some(ResolvedArgument::Unknown),
            (argument, TemplateParameterKind::Value(ty)) => self.fit_value(argument, ty),
            _ => None,
        }
    }

    fn fit_value(
        &mut self,
        argument: ResolvedArgument,
        ty: &'a ast::TypeExpr,
    ) -> Option<ResolvedArgument> {
        let value = match argument {
            ResolvedArgument::Value(ty, operand) => Value::scalar(ty, operand),
            ResolvedArgument::Overloads(overloads) => Value::functions(overloads),
            ResolvedArgument::Object(own, image) => Value::new(own, ValueKind::Constant(image, 0)),
            // `Constant<4>()` reads as a function type too.
            ResolvedArgument::Type(ty) => Value::empty(self.types.signature(ty)?.0),
            _ => return None,
        };
        let ty = self.resolve_type(ty);
        if self.types.class(ty).is_some() {
            return Some(self.scratch(|this| {
                let object = this.converted(&value, ty);
                this.constant_argument(object)
            }));
        }
        if value.ty == ty.unqualified() && value.is_constant() {
            return Some(ResolvedArgument::Value(value.ty, value.operand()));
        }
        if ty.is_integer() && !ty.is(Ty::BOOL) && value.as_integer().is_some() {
            let converted = self.scalar(ty.unqualified(), value.operand());
            return Some(ResolvedArgument::Value(converted.ty, converted.operand()));
        }
        Some(self.scratch(|this| {
            if this.cx.types.is_unknown(ty) {
                return this.constant_argument(value);
            }
            let ty = this.cx.types.decayed(ty);
            let operand = this.convert(&value, ty);
            this.constant_argument(Value::scalar(ty, operand))
        }))
    }

    pub fn bind_argument(&mut self, parameter: &TemplateParameter, argument: &ResolvedArgument) {
        if let Some(identifier) = parameter.name {
            self.bind(identifier.name, self.argument_entity(argument));
            self.scopes.mark_template(self.scope);
            if argument.is_dependent(&self.types) {
                self.scopes.mark_pattern(self.scope);
            }
        }
    }

    fn argument_entity(&self, argument: &ResolvedArgument) -> Entity {
        match argument {
            ResolvedArgument::Type(ty) => Entity::Type(*ty),
            ResolvedArgument::Value(ty, operand) => Entity::Value(Value::scalar(*ty, *operand)),
            ResolvedArgument::Object(ty, image) => {
                Entity::Value(Value::new(ty.as_const(), ValueKind::Constant(*image, 0)))
            }
            ResolvedArgument::Template(template) => Entity::Template(*template),
            ResolvedArgument::Pack(elements) => {
                Entity::Pack(elements.iter().map(|element| self.argument_entity(element)).collect())
            }
            ResolvedArgument::Placeholder(id) => Entity::Placeholder(*id),
            ResolvedArgument::PackExpansion(pattern) => {
                Entity::PackExpansion(self.argument_entity(pattern).into())
            }
            ResolvedArgument::Dependent => Entity::Type(Ty::DEPENDENT),
            ResolvedArgument::Overloads(_) | ResolvedArgument::Unknown => {
                Entity::Value(Value::unevaluated())
            }
        }
    }

    /// Binds each parameter to a new placeholder, and gives the number of the first.
    pub fn bind_placeholders(&mut self, parameters: &'a [TemplateParameter]) -> u32 {
        let first = self.templates.new_placeholders(parameters.len());
        for (parameter, id) in parameters.iter().zip(first..) {
            let is_type = parameter.kind == TemplateParameterKind::Type
                || self.concept_of(&parameter.kind).is_some();
            let mut argument = match is_type {
                true => ResolvedArgument::Type(self.types.intern(Kind::Placeholder(id))),
                false => ResolvedArgument::Placeholder(id),
            };
            if parameter.is_pack {
                argument = ResolvedArgument::Pack(
                    [ResolvedArgument::PackExpansion(argument.into())].into(),
                );
            }
            self.bind_argument(parameter, &argument);
        }
        first
    }
}
