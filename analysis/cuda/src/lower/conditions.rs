//! Conditions as jumping code, and the expressions that branch.

use gpulint_ir::{BlockId, BranchKind, Op, Operand, Type};
use gpulint_syntax::ast::{BinaryOperator, Expr, ExprKind, UnaryOperator};

use super::body::Targets;
use super::initializers::Initial;
use super::{Lowerer, Value, ValueKind};
use crate::context::Side;
use crate::types::Ty;

impl<'a> Lowerer<'_, 'a> {
    /// Jumps to one of the targets, and goes on in the first.
    pub fn condition(&mut self, expression: &'a Expr, to: Targets) {
        match &expression.kind {
            ExprKind::Paren(inner) => self.condition(inner, to),
            ExprKind::Unary(UnaryOperator::Not, inner)
                if !self.may_call_operator("!", &[inner]) =>
            {
                self.condition(inner, to.swapped())
            }
            ExprKind::Binary(op @ (BinaryOperator::And | BinaryOperator::Or), left, right)
                if !self.may_call_operator(op.spelling(), &[left, right]) =>
            {
                let second = self.body.new_block();
                match op {
                    BinaryOperator::And => self.condition(left, Targets { then: second, ..to }),
                    _ => self.condition(left, Targets { otherwise: second, ..to }),
                }
                self.body.builder.switch_to(second);
                if self.body.is_live() {
                    self.condition(right, to);
                }
            }
            _ => {
                let value = self.expression(expression);
                let holds = self.convert(&value, Ty::BOOL);
                self.body.branch(holds, to);
            }
        }
        self.body.builder.switch_to(to.then);
    }

    pub fn conditional(
        &mut self,
        condition: &'a Expr,
        arms: [&'a Expr; 2],
        wants_place: bool,
    ) -> Value {
        if !wants_place && let Some(selected) = self.select_constant(condition, arms) {
            return selected;
        }
        let site = self.cx.site(condition.range);
        let to = self.body.targets(BranchKind::Expression, site);
        self.condition(condition, to);
        let blocks = [to.then, to.otherwise];
        let is_live = blocks.map(|block| self.body.reaches(block));
        if is_live[0] != is_live[1] {
            let taken = usize::from(is_live[1]);
            self.body.builder.switch_to(blocks[taken]);
            return self.only_arm(arms[taken], arms[1 - taken]);
        }
        let arms = [0, 1].map(|arm| {
            self.body.builder.switch_to(blocks[arm]);
            let value = self.expression(arms[arm]);
            (self.cx.single_function(value), self.body.builder.current_block())
        });
        self.join_arms(arms, wants_place)
    }

    /// On the device, a choice between two constants is an instruction and no branch.
    fn select_constant(&mut self, condition: &'a Expr, arms: [&'a Expr; 2]) -> Option<Value> {
        if self.cx.side == Side::Host
            || self.body.is_scratch
            || !arms.into_iter().all(is_name_or_literal)
        {
            return None;
        }
        let constant = |arm| {
            Some(self.cx.scratch(|this| this.expression(arm)))
                .filter(|it| it.is_constant() && it.ty.is_integer())
        };
        let [Some(then), Some(otherwise)] = arms.map(constant) else { return None };
        let ty = self.common_type(&then, &otherwise);
        let condition = self.expression(condition);
        let [then, otherwise] = [then, otherwise].map(|arm| self.convert(&arm, ty));
        Some(Value::scalar(
            ty,
            match self.convert(&condition, Ty::BOOL) {
                Operand::Int(holds) => {
                    if holds != 0 {
                        then
                    } else {
                        otherwise
                    }
                }
                condition => self.body.define(self.cx.types.ir(ty), |to| Op::Select {
                    to,
                    condition,
                    then,
                    otherwise,
                }),
            },
        ))
    }

    /// The arm that a constant condition takes. The other still has a say in the type.
    fn only_arm(&mut self, taken: &'a Expr, other: &'a Expr) -> Value {
        let value = self.expression(taken);
        if !value.ty.is_arithmetic() && !value.ty.is(Ty::NULL) {
            return value;
        }
        let (other, _) = self.sfinae(|this| this.cx.scratch(|this| this.expression(other)));
        let ty = self.common_type(&value, &other);
        if ty.is(value.ty) || self.cx.types.is_unknown(ty) {
            value
        } else {
            self.converted(&value, ty)
        }
    }

    fn common_type(&mut self, first: &Value, second: &Value) -> Ty {
        let (left, right) = (self.cx.types.decayed(first.ty), self.cx.types.decayed(second.ty));
        let prefers_right = match (self.cx.types.pointee(left), self.cx.types.pointee(right)) {
            _ if left == right || right.is(Ty::VOID) => false,
            _ if left.is(Ty::VOID) => true,
            (Some(left), Some(right)) => right.is(Ty::VOID) || !left.is_as_qualified_as(right),
            (None, Some(_)) => !self.cx.types.is_aggregate(left),
            (Some(_), None) => false,
            (None, None) => match self.common_arithmetic_type(left, right) {
                Some(ty) => return ty,
                None if self.cx.conversion_cost(second, left, true).is_some() => false,
                None if self.cx.conversion_cost(first, right, true).is_none()
                    && let [Some(left), Some(right)] =
                        [first, second].map(|arm| self.builtin_type_of(arm))
                    && let Some(ty) = self.common_arithmetic_type(left, right) =>
                {
                    return ty;
                }
                None => true,
            },
        };
        if prefers_right { right } else { left }
    }

    /// What the conversion operator of a value's class gives.
    fn builtin_type_of(&mut self, value: &Value) -> Option<Ty> {
        let (function, _) = self.cx.conversion_operator(value, None)?;
        let result = self.cx.result_type(function);
        Some(self.cx.types.decayed(self.cx.types.without_reference(result)))
    }

    /// Merges the values of two arms, each of which is finished in the block where it ended.
    fn join_arms(&mut self, arms: [(Value, BlockId); 2], wants_place: bool) -> Value {
        let [(first, _), (second, _)] = &arms;
        let is_place =
            wants_place && first.ty.is(second.ty) && first.is_lvalue() && second.is_lvalue();
        let ty = if is_place { first.ty } else { self.common_type(first, second) };
        let are_constant = first.is_constant() && second.is_constant();
        let result = match self.cx.types.is_aggregate(ty) && !is_place {
            true => self.temporary(ty),
            false => {
                let ir = if is_place { Type::Pointer } else { self.cx.types.ir(ty) };
                Value::new(ty, ValueKind::Variable(self.body.builder.register(ir)))
            }
        };
        let end = self.body.new_block();
        for (value, block) in &arms {
            self.body.builder.switch_to(*block);
            if is_place {
                let address = self.address_of(value);
                self.store(&result, address);
            } else if self.cx.types.is_aggregate(ty) {
                self.initialize(&result, Initial::Copy(value.clone()));
            } else if !value.ty.is(Ty::VOID) {
                let operand = self.convert_among(value, ty, are_constant);
                self.store(&result, operand);
            }
            self.body.enter(end);
        }
        match result.kind {
            ValueKind::Variable(address) if is_place => self.pointed_to(ty, address.into()),
            ValueKind::Variable(register) => Value::scalar(ty, register.into()),
            _ => result,
        }
    }
}

fn is_name_or_literal(expression: &Expr) -> bool {
    match &expression.kind {
        ExprKind::Paren(inner) | ExprKind::Unary(UnaryOperator::Minus, inner) => {
            is_name_or_literal(inner)
        }
        kind => matches!(kind, ExprKind::Name(_) | ExprKind::Integer(_) | ExprKind::Bool(_)),
    }
}
