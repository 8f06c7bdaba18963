//! `&&`, `||` and fold expressions. The built-in `&&` and `||` may skip their right operand, while
//! overloaded ones are calls, so the types of the operands must be known before they are lowered.

use gpulint_ir::{BranchKind, Op, Operand, Type};
use gpulint_syntax::ast::{BinaryOperator, Expr, FoldOperator};

use super::body::Targets;
use super::{Lowerer, Value};
use crate::templates::PackExpansion;
use crate::types::Ty;

/// An operand of a fold: its pattern, and the element of the packs that it is read for.
type FoldOperand<'a> = (&'a Expr, PackExpansion);

impl<'a> Lowerer<'_, 'a> {
    /// Runs `work` for the types of the values that it gives, and drops its code and its errors.
    fn types_of<T>(&mut self, work: impl FnOnce(&mut Lowerer<'_, 'a>) -> T) -> T {
        let (result, _) = self.sfinae(|this| {
            this.cx.scratch(|this| {
                this.body.needs_only_types = true;
                work(this)
            })
        });
        result
    }

    /// Whether `&&`, `||` or `!` on these operands may be a call, and so must be lowered as a value.
    pub fn may_call_operator(&mut self, spelling: &str, operands: &[&'a Expr]) -> bool {
        self.cx.index.overloads_operator(spelling)
            && (self.body.needs_only_types
                || self.types_of(|this| {
                    let values: Vec<_> = operands.iter().map(|it| this.expression(it)).collect();
                    this.operator_function(&[spelling], &values).is_some()
                }))
    }

    /// `&&` or `||` as a value.
    pub fn logical(
        &mut self,
        op: BinaryOperator,
        left: Value,
        right: &dyn Fn(&mut Lowerer<'_, 'a>) -> Value,
    ) -> Value {
        let is_eager = self.cx.index.overloads_operator(op.spelling())
            && (self.body.needs_only_types
                || self.types_of(|this| {
                    let operands = [left.clone(), right(this)];
                    this.operator_function(&[op.spelling()], &operands).is_some()
                }));
        if is_eager {
            let right = right(self);
            return self.binary(op, left, right);
        }
        self.short_circuit(op, &left, [right])
    }

    /// The built-in `first op rest[0] op rest[1] ...`, which stops at the operand that decides it.
    fn short_circuit(
        &mut self,
        op: BinaryOperator,
        first: &Value,
        rest: impl IntoIterator<Item = impl Fn(&mut Lowerer<'_, 'a>) -> Value>,
    ) -> Value {
        let mut holds = self.convert(first, Ty::BOOL);
        let mut join = None;
        for operand in rest {
            match holds {
                Operand::Int(bits) if (bits != 0) == (op == BinaryOperator::Or) => break,
                Operand::Int(_) => {}
                _ => {
                    let to = self.body.targets(BranchKind::Expression, self.body.builder.site);
                    let (result, otherwise) = *join.get_or_insert_with(|| {
                        (self.body.builder.register(Type::Bool), to.otherwise)
                    });
                    let to = Targets { otherwise, ..to };
                    self.body.emit(Op::Move { to: result, from: holds });
                    self.body
                        .branch(holds, if op == BinaryOperator::And { to } else { to.swapped() });
                    self.body.builder.switch_to(to.then);
                }
            }
            let value = operand(self);
            holds = self.convert(&value, Ty::BOOL);
        }
        let Some((result, end)) = join else { return Value::scalar(Ty::BOOL, holds) };
        self.body.emit(Op::Move { to: result, from: holds });
        self.body.enter(end);
        Value::scalar(Ty::BOOL, result.into())
    }

    /// `(left op ... op right)`.
    pub fn fold(&mut self, op: FoldOperator, sides: [Option<&'a Expr>; 2]) -> Value {
        let [left, right] = sides.map(|side| {
            side.map_or_else(Vec::new, |pattern| {
                let elements = self.cx.expansions(|this| this.expression(pattern));
                elements.into_iter().map(|element| (pattern, element)).collect()
            })
        });
        let from_right = right.len() <= 1 && (left.len() > 1 || sides[1].is_none());
        let operands = [left, right].concat();
        if let FoldOperator::Binary(op @ (BinaryOperator::And | BinaryOperator::Or)) = op {
            return self.logical_fold(op, &operands, from_right);
        }
        let values: Vec<_> = operands.iter().map(|&operand| self.fold_operand(operand)).collect();
        let mut apply = |left, right| match op {
            FoldOperator::Binary(op) => self.binary(op, left, right),
            FoldOperator::Assign(op) => self.assign(op, left, right),
        };
        let folded = match from_right {
            true => values.into_iter().rev().reduce(|right, left| apply(left, right)),
            false => values.into_iter().reduce(apply),
        };
        folded.unwrap_or_else(Value::void)
    }

    fn fold_operand(&mut self, (pattern, element): FoldOperand<'a>) -> Value {
        self.for_element(element, |this| this.expression(pattern))
    }

    fn logical_fold(
        &mut self,
        op: BinaryOperator,
        all: &[FoldOperand<'a>],
        from_right: bool,
    ) -> Value {
        let Some((&first, rest)) = all.split_first() else {
            return Value::boolean(op == BinaryOperator::And);
        };
        let first = self.fold_operand(first);
        if rest.is_empty() {
            return first;
        }
        let operands =
            rest.iter().map(|&each| move |this: &mut Lowerer<'_, 'a>| this.fold_operand(each));
        let may_call = self.cx.index.overloads_operator(op.spelling())
            && (self.is_user_type(first.ty)
                || self.types_of(|this| {
                    operands.clone().any(|operand| {
                        let ty = operand(this).ty;
                        this.is_user_type(ty)
                    })
                }));
        match (may_call, from_right) {
            // The built-in operators are associative.
            (false, _) => self.short_circuit(op, &first, operands),
            (true, false) => operands.fold(first, |left, right| self.logical(op, left, &right)),
            (true, true) => self.logical(op, first, &|this| {
                this.bounded(|this| this.logical_fold(op, rest, true))
                    .unwrap_or_else(|| this.too_complex())
            }),
        }
    }
}
