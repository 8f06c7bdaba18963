//! Casts in all their spellings.

use gpulint_syntax::ast::{BinaryOperator, CastKind, Expr, ExprKind, UnaryOperator};

use super::initializers::Initial;
use super::value::MemoryPlace;
use super::{Lowerer, Value};
use crate::names::Entity;
use crate::types::Ty;

impl<'a> Lowerer<'_, 'a> {
    pub fn cast(&mut self, kind: CastKind, value: Value, to: Ty) -> Value {
        if to.is(Ty::VOID) {
            return Value::void();
        }
        if let Some(target) = self.cx.types.referent(to) {
            let is_rvalue = self.cx.types.is_rvalue_reference(to);
            return self
                .cast_reference(kind, value, target)
                .with_category(is_rvalue)
                .declared_as(to);
        }
        if self.cx.types.is_aggregate(to) {
            return self.construct(to, Initial::Direct(vec![value]));
        }
        if self.cx.types.is_unknown(to) {
            return self.construct_unknown(to, &[value]);
        }
        let are_pointers = self.cx.types.pointee(value.ty).and(self.cx.types.pointee(to)).is_some();
        let operand = match kind {
            CastKind::Reinterpret if are_pointers => self.read(&value),
            _ => self.convert_as(&value, to, false),
        };
        Value::scalar(to.unqualified(), operand)
    }

    fn cast_reference(&mut self, kind: CastKind, value: Value, target: Ty) -> Value {
        if value.ty.is(target) {
            return value.with_type(target);
        }
        if kind != CastKind::Reinterpret {
            if let Some(offset) = self.cx.base_offset(target, value.ty) {
                return self.part(&value, target, offset.wrapping_neg()).with_type(target);
            }
            if kind == CastKind::Static || self.cx.base_distance(value.ty, target).is_some() {
                return self.referred(&value, target);
            }
        }
        self.reinterpreted(&value, target)
    }

    /// The same memory as another type, with the alignment that this type promises.
    pub fn reinterpreted(&mut self, value: &Value, ty: Ty) -> Value {
        let address = self.address_of(value);
        let place = MemoryPlace {
            is_local: value.is_local(),
            ..MemoryPlace::new(address, self.cx.extent(ty).align)
        };
        Value::memory(ty, place).at(value.site)
    }

    /// The type in `(T)`, where the parser could not tell that it was one.
    pub fn parenthesized_type(&mut self, expression: &'a Expr) -> Option<Ty> {
        let ExprKind::Paren(inner) = &expression.kind else { return None };
        let ExprKind::Name(path) = &inner.kind else { return None };
        match self.sfinae(|this| this.cx.resolve_path(path)).0? {
            Entity::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// `(T) - x * y`, which was parsed as a subtraction: the cast takes the leftmost operand.
    pub fn misparsed_cast(&mut self, ty: Ty, op: BinaryOperator, right: &'a Expr) -> Option<Value> {
        let unary = match op {
            BinaryOperator::Add => UnaryOperator::Plus,
            BinaryOperator::Subtract => UnaryOperator::Minus,
            BinaryOperator::Multiply => UnaryOperator::Dereference,
            BinaryOperator::BitAnd => UnaryOperator::AddressOf,
            _ => return None,
        };
        if let ExprKind::Binary(next, leftmost, rest) = &right.kind {
            let left = self.misparsed_cast(ty, op, leftmost)?;
            let rest = self.expression(rest);
            return Some(self.binary(*next, left, rest));
        }
        let operand = self.expression(right);
        let operand = self.unary(unary, operand);
        Some(self.cast(CastKind::CStyle, operand, ty))
    }
}
