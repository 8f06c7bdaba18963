//! Value numbering, and the instructions of arithmetic.

use gpulint_hardware::{Effort, Pipe, latency};
use gpulint_ir::{BinaryOp, ComputeClass, Op, Operand, Sync, Type, WarpOp};
use smallvec::SmallVec;

use super::{NodeId, NodeKind, Operands, Selector, absorbed};
use crate::trace::Executed;
use crate::value::Base;
use crate::value::term::{Term, TermId};
use crate::workload::operations::{OperationCost, instructions, words};

/// A value as a polynomial over opaque values, each of which is a random number. Two values with the same
/// `variable` part differ by a constant, however they were computed.
#[derive(Clone, Copy, Default)]
pub(super) struct Number {
    pub variable: u64,
    pub constant: i64,
    /// What computes it, and what computes it without the constant that was added last.
    pub node: Option<NodeId>,
    pub stem: Option<NodeId>,
    /// The latest node among its opaque values.
    pub newest: Option<NodeId>,
}

pub(super) fn combine(first: u64, second: u64) -> u64 {
    let mixed =
        (first.rotate_left(23) ^ second).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ (mixed >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9) | 1
}

impl Number {
    fn of(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn opaque(key: u64, node: Option<NodeId>) -> Self {
        Self { variable: combine(key, 0), constant: 0, node, stem: node, newest: node }
    }

    fn of_base(base: Base) -> Self {
        Self::opaque(base.key(), None)
    }

    fn literal(self) -> Option<i64> {
        (self.variable == 0).then_some(self.constant)
    }

    pub fn key(self) -> u64 {
        combine(self.variable, self.constant as u64)
    }

    fn plus(self, other: Self) -> Self {
        let (node, stem) = (self.node.max(other.node), self.stem.max(other.stem));
        Self {
            variable: self.variable.wrapping_add(other.variable),
            constant: self.constant.wrapping_add(other.constant),
            node,
            stem,
            newest: self.newest.max(other.newest),
        }
    }

    fn times(self, other: Self) -> Self {
        let whole = |number: Self| number.variable.wrapping_add(number.constant as u64);
        let constant = self.constant.wrapping_mul(other.constant);
        Self {
            variable: whole(self).wrapping_mul(whole(other)).wrapping_sub(constant as u64),
            constant,
            ..self.plus(other)
        }
    }
}

/// Whether the warp waits there for its earlier copies, and no access moves across it.
fn is_boundary(op: &Op) -> bool {
    match op {
        Op::Async { op, .. } => matches!(**op, gpulint_ir::Async::NamedBarrier { .. }),
        _ => matches!(op, Op::Sync(Sync::Block | Sync::Fence | Sync::AsyncWait { .. })),
    }
}

fn nodes_of(inputs: &[Number]) -> Operands {
    inputs.iter().filter_map(|input| input.node).collect()
}

impl Selector<'_> {
    /// Also numbers the earlier terms that no instruction made, such as constants and joins.
    pub(super) fn number_of(&mut self, term: TermId) -> Number {
        while self.numbers.len() <= term.index() {
            let id = TermId::new(self.numbers.len());
            let own = combine(id.0.into(), 1);
            let number = match self.trace.terms[id] {
                Term::Int(number) => Number::of(number),
                Term::Float(bits, _) => Number::opaque(combine(bits, 2), None),
                Term::Address(base) => Number::of_base(base),
                Term::Counter(inner) => self.numbers[inner.index()],
                Term::Binary { op: BinaryOp::Add, ty, left, right, .. } if !ty.is_float() => {
                    self.numbers[left.index()].plus(self.numbers[right.index()])
                }
                Term::Index { base, index, scale, .. } => self.numbers[base.index()]
                    .plus(self.numbers[index.index()].times(Number::of(scale))),
                other => {
                    let operands: Operands = other
                        .operands()
                        .filter_map(|operand| self.numbers[operand.index()].node)
                        .collect();
                    match operands[..] {
                        [] | [_] => Number::opaque(own, operands.first().copied()),
                        _ => Number::opaque(
                            own,
                            Some(self.add(NodeKind::Plain, OperationCost::default(), operands)),
                        ),
                    }
                }
            };
            self.numbers.push(number);
        }
        self.numbers[term.index()]
    }

    pub(super) fn define(&mut self, term: TermId, number: Number) {
        if term.index() >= self.numbers.len() {
            self.number_of(TermId::new(term.index() - 1));
            self.numbers.push(number);
        } else if !self.trace.terms.node(term).is_constant {
            self.numbers[term.index()] = number;
        }
    }

    pub(super) fn instruction(&mut self, executed: &Executed) {
        let function = self.trace.frames[self.trace.events[self.event].at.frame.index()].function;
        let Some(routine) = self.kernel.routines.get(function) else { return };
        let op =
            &routine.function.block(executed.block).instructions[executed.position as usize].op;
        let mut inputs = SmallVec::<[Number; 4]>::new();
        op.for_each_input(|&operand| {
            inputs.push(match operand {
                Operand::Int(number) => Number::of(number),
                Operand::Float(bits) => Number::opaque(combine(bits, 2), None),
                Operand::Object(id) => Number::of_base(Base::Object(id)),
                _ => self.number_of(executed.inputs[inputs.len()]),
            });
        });
        let result = op.outputs().first().map_or(Type::I32, |&to| routine.function.type_of(to));
        let number = match *op {
            Op::Unary { op, ty, .. } => {
                self.pure(op as u64 + 100, self.costs.unary(op, ty), &inputs)
            }
            Op::Binary { op, ty, signed, .. } => {
                self.binary(op, ty, signed, [inputs[0], inputs[1]], executed)
            }
            Op::Convert { ty, .. } if !ty.is_float() && !result.is_float() => inputs[0],
            Op::Convert { ty, .. } => {
                self.pure(result as u64 + 200, self.costs.conversion(ty, result), &inputs)
            }
            Op::Select { .. } => {
                self.pure(300, Some(instructions(Pipe::Logic, words(result))), &inputs)
            }
            Op::Index { scale, .. } => self.sum(
                inputs[0],
                inputs[1].times(Number::of(scale)),
                instructions(Pipe::Other, 1.0),
            ),
            Op::Compute { ref to, ref name, intrinsic, class, .. } => {
                let bytes = to.iter().map(|&to| routine.function.type_of(to).bytes()).sum();
                let cost = self.costs.compute(intrinsic, class, result, bytes);
                if matches!(class, ComputeClass::Simple | ComputeClass::Library) {
                    self.pure(
                        name.bytes().fold(0, |key, byte| combine(key, byte.into())),
                        Some(cost),
                        &inputs,
                    )
                } else {
                    let mut operands = nodes_of(&inputs);
                    operands.extend(
                        self.memory.latest_tile.filter(|_| class == ComputeClass::TensorCore),
                    );
                    self.effect(NodeKind::Plain, cost, operands)
                }
            }
            Op::Warp { op: WarpOp::Shuffle { .. }, .. } => self.effect(
                NodeKind::Shuffle,
                Effort::of(Pipe::Other, words(result)).taking(latency::SHUFFLE).into(),
                nodes_of(&inputs),
            ),
            _ if is_boundary(op) => {
                let copies = std::mem::take(&mut self.memory.copies);
                let barrier = self.effect(
                    NodeKind::Boundary,
                    Effort::of(Pipe::Other, 1.0).taking(latency::BARRIER).into(),
                    copies,
                );
                self.memory.latest_barrier = barrier.node;
                barrier
            }
            Op::Sync(_) | Op::Async { .. } | Op::Warp { .. } | Op::Unsupported { .. } => {
                self.effect(NodeKind::Plain, instructions(Pipe::Other, 1.0), nodes_of(&inputs))
            }
            _ => return self.access(op, executed, &inputs),
        };
        for (position, &output) in executed.outputs.iter().enumerate() {
            let part = Number::opaque(combine(number.key(), position as u64), number.node);
            self.define(output, if position == 0 { number } else { part });
        }
    }

    fn effect(&mut self, kind: NodeKind, cost: OperationCost, operands: Operands) -> Number {
        let node = self.emit(kind, cost, operands);
        Number::opaque(combine(node.into(), 3), Some(node))
    }

    /// A function of its inputs alone, which is free without a `cost`.
    fn pure(&mut self, function: u64, cost: Option<OperationCost>, inputs: &[Number]) -> Number {
        let Some(cost) = cost else {
            return Number::opaque(combine(function, inputs[0].key()), inputs[0].node);
        };
        let number = self.numbered(function, NodeKind::Plain, cost, inputs);
        number.node.into_iter().for_each(|node| self.demand(node));
        number
    }

    fn numbered(
        &mut self,
        function: u64,
        kind: NodeKind,
        cost: OperationCost,
        inputs: &[Number],
    ) -> Number {
        let key = inputs.iter().fold(function, |key, input| combine(key, input.key()));
        Number::opaque(key, Some(self.node_for(key, kind, cost, nodes_of(inputs))))
    }

    fn node_for(
        &mut self,
        key: u64,
        kind: NodeKind,
        cost: OperationCost,
        operands: Operands,
    ) -> NodeId {
        self.look_up(key).unwrap_or_else(|| {
            let id = self.add(kind, cost, operands);
            self.known.insert(key, id);
            id
        })
    }

    fn sum(&mut self, left: Number, right: Number, cost: OperationCost) -> Number {
        let sum = left.plus(right);
        let is_offset = left.literal().or(right.literal()).is_some();
        if is_offset && [left, right].iter().any(|side| side.literal() == Some(0)) {
            return sum;
        }
        let operands =
            if is_offset { sum.stem.into_iter().collect() } else { nodes_of(&[left, right]) };
        let node = Some(self.node_for(sum.key(), NodeKind::Sum, cost, operands));
        Number { node, stem: if is_offset { sum.stem } else { node }, ..sum }
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        signed: bool,
        inputs @ [left, right]: [Number; 2],
        executed: &Executed,
    ) -> Number {
        let (function, cost) = (combine(op as u64, ty as u64), self.costs.binary(op, ty));
        let shift = right.literal().filter(|count| op == BinaryOp::Shl && (0..63).contains(count));
        let number = match op {
            BinaryOp::Mul if ty.is_float() => {
                return self.numbered(function, NodeKind::FloatProduct, cost, &inputs);
            }
            BinaryOp::Add | BinaryOp::Sub if ty.is_float() => {
                self.numbered(function, NodeKind::FloatSum, cost, &inputs)
            }
            _ if ty.is_float() => return self.pure(function, Some(cost), &inputs),
            BinaryOp::Add => self.sum(left, right, cost),
            BinaryOp::Sub => self.sum(left, right.times(Number::of(-1)), cost),
            _ if op == BinaryOp::Mul || shift.is_some() => {
                let product = left.times(shift.map_or(right, |count| Number::of(1 << count)));
                let node =
                    Some(self.node_for(product.key(), NodeKind::Product, cost, nodes_of(&inputs)));
                return Number { node, stem: node, ..product };
            }
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
                let number = self.numbered(function, NodeKind::Bitwise, cost, &inputs);
                if number.node.is_some_and(|node| absorbed(&self.code.nodes, node).is_none()) {
                    return number;
                }
                number
            }
            BinaryOp::Div | BinaryOp::Rem => {
                self.divide(op, ty, signed, inputs, right.literal().filter(|_| !executed.is_rolled))
            }
            _ if op.is_comparison() => {
                return self.numbered(function, NodeKind::Plain, cost, &inputs);
            }
            _ => return self.pure(function, Some(cost), &inputs),
        };
        // Sums of data are emitted in their place, so that the waits for their loads are.
        number.node.filter(|_| executed.is_data).into_iter().for_each(|node| self.demand(node));
        number
    }

    /// A remainder is a quotient, multiplied and subtracted.
    fn divide(
        &mut self,
        op: BinaryOp,
        ty: Type,
        signed: bool,
        inputs @ [left, right]: [Number; 2],
        divisor: Option<i64>,
    ) -> Number {
        if op == BinaryOp::Rem
            && !signed
            && divisor.is_some_and(|it| it.unsigned_abs().is_power_of_two())
        {
            return self.numbered(
                400,
                NodeKind::Bitwise,
                self.costs.binary(BinaryOp::And, ty),
                &inputs,
            );
        }
        let reciprocal = combine(401, right.key());
        let is_repeated = self.known.contains_key(&reciprocal)
            || (right.node.is_none()
                && right.literal().is_none()
                && self.weights.loop_of[self.event].is_some());
        let quotient =
            self.pure(402, Some(self.costs.quotient(ty, signed, divisor, is_repeated)), &inputs);
        self.known.extend(quotient.node.map(|node| (reciprocal, node)));
        match op {
            BinaryOp::Rem => {
                self.pure(403, Some(instructions(Pipe::Multiply, words(ty))), &[left, quotient])
            }
            _ => quotient,
        }
    }
}
