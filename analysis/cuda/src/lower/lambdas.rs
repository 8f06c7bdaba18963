//! Lambdas. A closure is a class with a field for each captured variable; constants and static
//! objects need none, since the body is read in the scope where it was written.

use std::rc::Rc;

use gpulint_ir::{FunctionId, Operand};
use gpulint_syntax::ast::{CaptureMode, FunctionKind, Lambda, Specifiers, TokenRange};
use gpulint_syntax::{Symbol, name};

use super::initializers::Initial;
use super::{Lowerer, Value, ValueKind};
use crate::context::{Context, Side};
use crate::functions::{Overload, OverloadId};
use crate::names::{Entity, Owner};
use crate::types::{ClassId, FieldLayout, Ty};

pub struct Closure {
    pub overload: OverloadId,
    /// The function whose body holds the lambda.
    pub enclosing: Option<gpulint_ir::FunctionId>,
    captures: Vec<(Symbol, Shape)>,
}

/// How a captured name is made of fields.
enum Shape {
    Field(usize),
    Constant(Entity),
    Pack(Vec<Shape>),
}

impl Context<'_> {
    /// The function that a lambda without captures converts to.
    pub fn closure_function(&mut self, ty: Ty) -> Option<FunctionId> {
        let closure = self.closure_of(ty).filter(|closure| closure.captures.is_empty())?;
        self.instance_with(closure.overload, &[])
    }
}

impl<'a> Lowerer<'_, 'a> {
    pub fn lambda(&mut self, lambda: &'a Lambda, range: TokenRange) -> Value {
        let mut fields = Vec::new();
        let mut captures = Vec::new();
        let scope = self.within(self.cx.scope, |this| {
            for (name, entity, mode) in this.captured(lambda) {
                match this.shape(entity, mode, &mut fields) {
                    Shape::Constant(entity) => this.cx.bind(name, entity),
                    shape => captures.push((name, shape)),
                }
            }
            this.cx.scope
        });
        let class = self.cx.new_class(name!(""), scope);
        self.cx.lay_out_as(class, fields.iter().map(|(ty, _)| (name!("capture"), *ty)));
        let overload = self.cx.functions.add(Overload {
            name: name!("lambda"),
            name_range: TokenRange { end: lambda.body.range.start, ..range },
            owner: Owner::Class(class),
            scope,
            kind: FunctionKind::Ordinary,
            template_parameters: &lambda.template_parameters,
            signature: &lambda.signature,
            specifiers: if captures.is_empty() {
                lambda.specifiers | Specifiers::STATIC
            } else {
                lambda.specifiers
            },
            attributes: &lambda.attributes,
            member_initializers: &[],
            body: Some(&lambda.body),
            is_deleted: false,
        });
        let enclosing = self.body.function;
        self.cx.classes[class].closure = Some(Rc::new(Closure { overload, enclosing, captures }));
        let closure = self.fresh(self.cx.classes[class].ty);
        for (field, (_, value)) in self.cx.layout(class).fields.iter().zip(fields) {
            let storage = self.field_storage(&closure, field);
            match self.cx.types.is_aggregate(field.ty) {
                true => self.initialize(&storage, Initial::Copy(value)),
                false => {
                    let is_reference = self.cx.types.referent(field.ty).is_some();
                    let operand =
                        if is_reference { self.address_of(&value) } else { self.read(&value) };
                    self.store(&storage, operand);
                }
            }
        }
        closure
    }

    /// The names that a lambda takes from around it.
    fn captured(&mut self, lambda: &'a Lambda) -> Vec<(Symbol, Entity, CaptureMode)> {
        let mut captured = Vec::new();
        for capture in &lambda.captures {
            let entity = match &capture.initializer {
                Some(initializer) => {
                    let value = self.expression(initializer);
                    Some(Entity::Local(self.cx.single_function(value), self.body.id))
                }
                None => self.cx.scopes.binding(self.cx.scope, capture.name.name).cloned(),
            };
            captured.extend(entity.map(|entity| (capture.name.name, entity, capture.mode)));
        }
        for &name in lambda.mentions.iter().chain(&[name!("this")]) {
            let is_own = lambda
                .signature
                .parameters
                .iter()
                .any(|parameter| parameter.name.is_some_and(|own| own.name == name));
            if is_own || captured.iter().any(|(own, ..)| *own == name) {
                continue;
            }
            let entity = match self.cx.scopes.binding(self.cx.scope, name).cloned() {
                // The body is read later, when the expansion around the lambda is over.
                Some(Entity::Pack(elements)) if self.cx.expansion.is_some() => {
                    self.cx.current_element(&elements)
                }
                Some(entity @ (Entity::Local(..) | Entity::Pack(_)))
                    if lambda.default_capture.is_some() =>
                {
                    Some(entity)
                }
                _ => None,
            };
            let mode = lambda.default_capture.unwrap_or(CaptureMode::Value);
            captured.extend(entity.map(|entity| (name, entity, mode)));
        }
        captured
    }

    fn shape(&mut self, entity: Entity, mode: CaptureMode, fields: &mut Vec<(Ty, Value)>) -> Shape {
        match (&entity, self.variable(&entity)) {
            (Entity::Pack(elements), _)
                if elements.iter().any(|element| matches!(element, Entity::Local(..))) =>
            {
                Shape::Pack(
                    elements
                        .iter()
                        .map(|element| self.shape(element.clone(), mode, fields))
                        .collect(),
                )
            }
            (Entity::Local(..), Some(value)) => {
                // A scalar that cannot change is copied, so that it may stay in its register.
                let is_fixed = match value.kind {
                    ValueKind::Variable(_) => value.ty.is_const,
                    ValueKind::Memory(_) => false,
                    _ => true,
                };
                let is_copied = mode == CaptureMode::Value || is_fixed;
                fields.push((
                    if is_copied { value.ty } else { self.cx.types.reference(value.ty, false) },
                    value,
                ));
                Shape::Field(fields.len() - 1)
            }
            _ => Shape::Constant(entity),
        }
    }

    /// Binds the captured names at the start of a lambda's body.
    pub fn bind_captures(&mut self, closure: &Closure, class: ClassId, this: Operand) {
        let (object, layout) =
            (self.private_object(self.cx.classes[class].ty, this), self.cx.layout(class));
        let is_mutable = self.cx.functions[closure.overload].specifiers.has(Specifiers::MUTABLE);
        for (name, shape) in &closure.captures {
            let entity = self.captured_entity(shape, &mut |this, position| {
                this.captured_value(*name, &object, &layout.fields[position], is_mutable)
            });
            self.cx.bind(*name, entity);
        }
    }

    fn captured_entity(
        &mut self,
        shape: &Shape,
        field: &mut dyn FnMut(&mut Self, usize) -> Value,
    ) -> Entity {
        match shape {
            Shape::Field(position) => {
                let value = field(self, *position);
                self.local_entity(value)
            }
            Shape::Constant(entity) => entity.clone(),
            Shape::Pack(shapes) => Entity::Pack(
                shapes.iter().map(|shape| self.captured_entity(shape, field)).collect(),
            ),
        }
    }

    /// A copied scalar that cannot change is loaded once, into a register with its name.
    fn captured_value(
        &mut self,
        name: Symbol,
        closure: &Value,
        field: &FieldLayout,
        is_mutable: bool,
    ) -> Value {
        let (value, mark) = (self.field_value(closure, field), self.body.register_mark());
        if is_mutable
            || self.cx.types.referent(field.ty).is_some()
            || self.cx.types.is_aggregate(field.ty)
        {
            return value;
        }
        let operand = self.read(&value);
        self.scalar_variable(name, value.ty.as_const(), Some(operand), mark)
    }

    /// Calls a value with unknown arguments if it is a host lambda, as the code that is given it would.
    pub fn call_closure_blindly(&mut self, value: &Value) {
        let Some(closure) = self.cx.closure_of(value.ty) else { return };
        let overload = self.cx.functions[closure.overload];
        if self.cx.side == Side::Host && !overload.specifiers.has(Specifiers::DEVICE) {
            let values = overload
                .signature
                .parameters
                .iter()
                .map(|_| self.unsupported("the caller is not known", &[]))
                .collect();
            self.sfinae(|this| this.bounded(|this| this.call_value(value.clone(), values)));
        }
    }
}
