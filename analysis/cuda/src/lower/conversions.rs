//! Implicit conversions, and the binding of references.

use gpulint_ir::{BinaryOp, Op, Operand, Type};

use super::initializers::Initial;
use super::value::MemoryPlace;
use super::{Lowerer, Value, ValueKind};
use crate::constants::{fold_convert, zero};
use crate::context::Side;
use crate::types::Ty;

impl Lowerer<'_, '_> {
    /// Converts implicitly to a scalar type.
    pub fn convert(&mut self, value: &Value, to: Ty) -> Operand {
        self.at(value.site, |this| this.convert_as(value, to, true))
    }

    pub fn convert_as(&mut self, value: &Value, to: Ty, implicit: bool) -> Operand {
        let to = to.unqualified();
        match &value.kind {
            ValueKind::List(elements) if elements.is_empty() => return zero(self.cx.types.ir(to)),
            ValueKind::List(elements) if elements.len() == 1 => {
                return self.convert(&elements[0].value, to);
            }
            ValueKind::Functions(overloads) => {
                if let Some(function) = self.cx.function_of_type(overloads, to) {
                    return self.cx.function_value(function).operand();
                }
            }
            _ if self.cx.types.class(value.ty).is_some() => {
                return self.convert_class(value, to, implicit);
            }
            _ => {}
        }
        let value = self.loaded(value);
        let operand = self.convert_scalar(&value, to, implicit);
        self.cx.scalar(to, operand).operand()
    }

    fn convert_class(&mut self, value: &Value, to: Ty, implicit: bool) -> Operand {
        if self.cx.types.signature(to).is_some()
            && let Some(function) = self.cx.closure_function(value.ty)
        {
            return self.cx.function_value(function).operand();
        }
        if !self.cx.types.is_unknown(to)
            && let Some((function, _)) = self.cx.conversion_operator(value, Some(to))
        {
            let result = self.call_function(function, Some(value), Vec::new());
            return self
                .bounded(|this| this.convert_as(&result, to, implicit))
                .unwrap_or(Operand::Unknown);
        }
        self.cx.reject_if(!self.cx.types.is_unknown(to));
        let reason = format!(
            "no conversion from `{}` to `{}` is known",
            self.cx.type_name(value.ty),
            self.cx.type_name(to)
        );
        self.hand_over(value);
        self.unsupported_as(to, &reason, &[]).operand()
    }

    fn convert_scalar(&mut self, value: &Value, to: Ty, implicit: bool) -> Operand {
        let (operand, from) = (value.operand(), value.ty);
        let (source, target) = (self.cx.types.ir(from), self.cx.types.ir(to));
        if let (Some(derived), Some(base)) =
            (self.cx.types.pointee(from), self.cx.types.pointee(to))
        {
            return self.convert_pointer(operand, derived, base);
        }
        if source == target || operand == Operand::Unknown {
            return operand;
        }
        if target == Type::Bool {
            return self.compute(BinaryOp::Ne, source, false, operand, zero(source));
        }
        if self.cx.types.is_unknown(to) && source.is_float() {
            return self.unknown_type_used(to, &[]).operand();
        }
        let signed = self.cx.types.is_signed(if source.is_float() { to } else { from });
        fold_convert(operand, source, target, signed).unwrap_or_else(|| {
            self.body.define(target, |to| match (source, target) {
                (Type::Pointer, Type::I64) | (Type::I64, Type::Pointer) => {
                    Op::Move { to, from: operand }
                }
                _ => Op::Convert { to, from: operand, ty: source, signed, implicit },
            })
        })
    }

    /// Moves a pointer to a base class, or back.
    fn convert_pointer(&mut self, pointer: Operand, from: Ty, to: Ty) -> Operand {
        if self.cx.types.class(from).is_none() || pointer == Operand::Int(0) {
            return pointer;
        }
        let up = self.cx.base_offset(from, to).map(|offset| offset as i64);
        let offset = up.or_else(|| Some(-(self.cx.base_offset(to, from)? as i64))).unwrap_or(0);
        self.address(MemoryPlace { offset, ..MemoryPlace::new(pointer, 1) })
    }

    /// A class value through its conversion to a built-in type, if it has one.
    pub fn as_builtin(&mut self, value: Value) -> Value {
        match self.cx.conversion_operator(&value, None) {
            Some((function, _)) => {
                self.call_function(function, Some(&value), Vec::new()).at(value.site)
            }
            None => value,
        }
    }

    /// The part of a value that is its base class `base`; the value itself for its own type.
    pub fn as_base(&mut self, value: &Value, base: Ty) -> Option<Value> {
        match value.kind {
            ValueKind::List(_) | ValueKind::Functions(_) => None,
            _ if value.ty.is(base) => Some(value.clone()),
            _ => {
                let offset = self.cx.base_offset(value.ty, base)?;
                Some(self.part(value, base.unqualified(), offset))
            }
        }
    }

    /// A value of type `to` that no variable shares: a scalar in hand, a constant or a temporary.
    pub fn converted(&mut self, value: &Value, to: Ty) -> Value {
        if !self.cx.types.is_aggregate(to) {
            return Value::scalar(to.unqualified(), self.convert(value, to)).at(value.site);
        }
        if value.ty.is(to) && (value.is_constant() || self.as_temporary(value).is_some()) {
            return value.clone().with_type(to.unqualified());
        }
        self.construct(to, Initial::Copy(value.clone()))
    }

    /// What a reference to `target` refers to when `value` initialises it.
    pub fn referred(&mut self, value: &Value, target: Ty) -> Value {
        if self.cx.types.is_function(target) {
            return self.converted(value, target);
        }
        let is_unsure = self.cx.types.is_unknown(value.ty) || self.cx.types.is_unknown(target);
        let is_array =
            self.cx.types.element(target).is_some() && self.cx.types.element(value.ty).is_some();
        let same = match value.kind {
            _ if value.ty.is(target) => self.as_base(value, target),
            ValueKind::Memory(_) if is_array || (is_unsure && !target.is_const) => {
                Some(value.clone())
            }
            ValueKind::Variable(_) if is_unsure && !target.is_const => {
                Some(Value::memory(target, self.place_of(value)))
            }
            _ => self.as_base(value, target),
        };
        let copy = || match self.cx.side == Side::Host && self.cx.types.is_unknown(target) {
            true => self.construct_unknown(target, std::slice::from_ref(value)),
            false => self.converted(value, target),
        };
        same.unwrap_or_else(copy).with_type(target)
    }

    /// The operand that passes a value for a parameter of type `ty`.
    pub fn pass(&mut self, value: &Value, ty: Ty) -> Operand {
        let passed = match self.cx.types.referent(ty) {
            Some(target) if self.cx.types.is_function(target) => {
                return self.convert(value, target);
            }
            Some(target)
                if target.is_const
                    && let ValueKind::Variable(register) = value.kind =>
            {
                if value.ty.is(target) {
                    return self.lend(register, value.ty);
                }
                self.converted(value, target)
            }
            Some(target) => self.referred(value, target),
            None if self.cx.side == Side::Host && self.cx.types.is_unknown(ty) => {
                return self.construct_unknown(ty, std::slice::from_ref(value)).operand();
            }
            None if !self.cx.types.is_aggregate(ty) => return self.convert(value, ty),
            None if value.is_constant() => self.construct(ty, Initial::Copy(value.clone())),
            None => self.converted(value, ty),
        };
        self.address_of(&passed)
    }
}
