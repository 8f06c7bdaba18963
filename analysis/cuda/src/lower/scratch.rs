//! Code that is lowered only for its type or its constant value, as templates and `decltype` need.

use gpulint_ir::{Function, Operand, Terminator};
use gpulint_syntax::ast::RequiresItem;

use super::{Body, Lowerer, Value, ValueKind};
use crate::constants::{ConstantImage, interpreter};
use crate::context::NO_SITE;
use crate::templates::ResolvedArgument;

impl<'a> Lowerer<'_, 'a> {
    /// The scratch body so far as a function that returns `result`.
    pub fn take_scratch(&mut self, result: Operand) -> Function {
        self.body.leave(Terminator::Return(Some(result)));
        let next = Body::scratch(self.cx.next_body(), NO_SITE);
        std::mem::replace(self.body, next).finish()
    }

    /// Runs the scratch body so far, which this uses up, for the constant that `value` then is.
    pub fn evaluate(&mut self, value: Value) -> Option<Value> {
        if value.is_constant() {
            return Some(value);
        }
        if self.cx.is_empty_class(value.ty) {
            return Some(Value::empty(value.ty));
        }
        if self.cx.types.is_aggregate(value.ty) {
            let size = self.cx.size_of(value.ty)?;
            let address = self.address_of(&value);
            let function = self.take_scratch(address);
            let cells = interpreter::contents(self.cx, &function, size)?;
            let image = self.cx.constants.add(ConstantImage::new(value.ty, cells));
            return Some(Value::new(value.ty, ValueKind::Constant(image, 0)));
        }
        let value = self.loaded(&value);
        let function = self.take_scratch(value.operand());
        let result = interpreter::result(self.cx, &function)?;
        Some(self.cx.scalar(value.ty, result))
    }

    pub fn constant_argument(&mut self, value: Value) -> ResolvedArgument {
        let value =
            if self.cx.types.class(value.ty).is_some() { value } else { self.loaded(&value) };
        match self.evaluate(value).map(|value| (value.ty, value.kind)) {
            Some((ty, ValueKind::Scalar(operand))) => ResolvedArgument::Value(ty, operand),
            Some((ty, ValueKind::Constant(image, offset)))
                if let Some(size) = self.cx.size_of(ty) =>
            {
                let ty = ty.unqualified();
                ResolvedArgument::Object(
                    ty,
                    self.cx.constants.canonical(ty, image, offset..offset + size),
                )
            }
            _ => ResolvedArgument::Unknown,
        }
    }

    pub fn meets_requirement(&mut self, requirement: &'a RequiresItem) -> Option<bool> {
        let (ty, concept) = match requirement {
            RequiresItem::Nested(constraint) => return self.cx.satisfies(constraint),
            RequiresItem::Type(ty) => (self.cx.resolve_type(ty), &None),
            RequiresItem::Expression(expression, concept) => {
                let value = self.expression(expression);
                (self.cx.expression_type(&value), concept)
            }
        };
        if self.cx.types.is_unknown(self.cx.types.without_reference(ty)) {
            return None;
        }
        concept
            .as_ref()
            .map_or(Some(true), |it| self.cx.meets_concept(it, ResolvedArgument::Type(ty)))
    }
}
