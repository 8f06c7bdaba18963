//! Binds template parameters: to arguments, to their defaults, or to placeholders.

use std::rc::Rc;

use gpulint_syntax::ast::{self, TemplateParameter, TemplateParameterKind};

use super::Argument;
use crate::context::Context;
use crate::lower::Value;
use crate::names::Entity;
use crate::types::{Kind, Ty};

impl<'a> Context<'a> {
    /// Binds each parameter in the current scope to its slot or else its default. `None` if one has
    /// neither, or the wrong sort of argument. `defaults` are other declarations' parameter lists.
    pub fn bind_parameters(
        &mut self,
        parameters: &'a [TemplateParameter],
        defaults: &[&'a [TemplateParameter]],
        slots: &[Option<Argument>],
    ) -> Option<Vec<Argument>> {
        let mut arguments = Vec::with_capacity(parameters.len());
        for (position, parameter) in parameters.iter().enumerate() {
            let argument = match slots.get(position) {
                Some(Some(argument)) => argument.clone(),
                _ if parameter.is_pack => Argument::Pack(Rc::default()),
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
    fn fit(&mut self, argument: Argument, kind: &'a TemplateParameterKind) -> Option<Argument> {
        match (argument, kind) {
            (Argument::Pack(elements), _) => {
                let elements = elements.iter().map(|element| self.fit(element.clone(), kind));
                elements.collect::<Option<_>>().map(Argument::Pack)
            }
            (argument, _) if argument.is_dependent(&self.types) => Some(argument),
            (Argument::Type(ty), TemplateParameterKind::Type) => Some(Argument::Type(ty)),
            (argument @ Argument::Type(_), _) if let Some(concept) = self.concept_of(kind) => {
                self.meets_concept(concept, argument.clone()).then_some(argument)
            }
            (Argument::Unknown, TemplateParameterKind::Type) => Some(Argument::Type(Ty::UNKNOWN)),
            (Argument::Type(ty), _) if self.types.is_unknown(ty) => Some(Argument::Unknown),
            (Argument::Type(ty), TemplateParameterKind::Template) => {
                Some(Argument::Template(self.classes[self.types.class(ty)?].template.as_ref()?.0))
            }
            (argument @ Argument::Template(_), TemplateParameterKind::Template) => Some(argument),
            (Argument::Unknown, _) => Some(Argument::Unknown),
            (argument, TemplateParameterKind::Value(ty)) => self.fit_value(argument, ty),
            _ => None,
        }
    }

    fn fit_value(&mut self, argument: Argument, ty: &'a ast::Type) -> Option<Argument> {
        let value = match argument {
            Argument::Value(ty, operand) => Value::scalar(ty, operand),
            Argument::Overloads(overloads) => Value::functions(overloads),
            // `Constant<4>()` reads as a function type too.
            Argument::Type(ty) => Value::empty(self.types.signature(ty)?.0),
            _ => return None,
        };
        let ty = self.resolve_type(ty);
        if value.ty == ty.unqualified() && value.is_constant() {
            return Some(Argument::Value(value.ty, value.operand()));
        }
        if ty.is_integer() && !ty.is(Ty::BOOL) && value.as_integer().is_some() {
            let converted = self.scalar(ty.unqualified(), value.operand());
            return Some(Argument::Value(converted.ty, converted.operand()));
        }
        Some(self.scratch(|this| {
            if this.types.is_unknown(ty) {
                return this.constant_argument(value);
            }
            let ty = this.types.decayed(ty);
            let operand = this.convert(&value, ty);
            this.constant_argument(Value::scalar(ty, operand))
        }))
    }

    pub fn bind_argument(&mut self, parameter: &TemplateParameter, argument: &Argument) {
        if let Some(identifier) = parameter.name {
            self.bind(identifier.name, self.argument_entity(argument));
            self.scopes.mark_template(self.scope);
            if argument.is_dependent(&self.types) {
                self.scopes.mark_pattern(self.scope);
            }
        }
    }

    fn argument_entity(&self, argument: &Argument) -> Entity {
        match argument {
            Argument::Type(ty) => Entity::Type(*ty),
            Argument::Value(ty, operand) => Entity::Value(Value::scalar(*ty, *operand)),
            Argument::Template(template) => Entity::Template(*template),
            Argument::Pack(elements) => {
                Entity::Pack(elements.iter().map(|element| self.argument_entity(element)).collect())
            }
            Argument::Placeholder(id) => Entity::Placeholder(*id),
            Argument::Expansion(pattern) => Entity::Expansion(self.argument_entity(pattern).into()),
            Argument::Dependent => Entity::Type(Ty::DEPENDENT),
            Argument::Overloads(_) | Argument::Unknown => Entity::Value(Value::unevaluated()),
        }
    }

    /// Binds each parameter to a new placeholder, and gives the number of the first.
    pub fn bind_placeholders(&mut self, parameters: &'a [TemplateParameter]) -> u32 {
        let first = self.templates.new_placeholders(parameters.len());
        for (parameter, id) in parameters.iter().zip(first..) {
            let is_type = parameter.kind == TemplateParameterKind::Type
                || self.concept_of(&parameter.kind).is_some();
            let mut argument = match is_type {
                true => Argument::Type(self.types.intern(Kind::Placeholder(id))),
                false => Argument::Placeholder(id),
            };
            if parameter.is_pack {
                argument = Argument::Pack([Argument::Expansion(argument.into())].into());
            }
            self.bind_argument(parameter, &argument);
        }
        first
    }
}
