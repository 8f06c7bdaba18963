//! Runs one instruction.

use gpulint_ir::{
    ComputeClass, Integer, Intrinsic, Name, Note, ObjectId, Op, Operand, Register, Sync, Type,
};
use smallvec::SmallVec;

use super::asynchronous::orders_warps;
use super::control::Activation;
use super::loops::Comparison;
use super::{Machine, Side, State};
use crate::trace::{EventKind, MathCall};
use crate::value::lanes::Lanes;
use crate::value::term::{Term, TermId};
use crate::value::{Base, Uniformity, Value};

pub(super) type Values = SmallVec<[Value; 3]>;

impl<'a, S: Side> Machine<'a, S> {
    /// Returns false if no thread gets past the instruction.
    pub(super) fn execute(
        &mut self,
        activation: &mut Activation<'a>,
        op: &'a Op,
        state: &mut State,
    ) -> bool {
        let function = activation.routine.function;
        let (to, value) = match *op {
            Op::Move { to, from } => (to, self.read(activation, from, function.type_of(to))),
            Op::Unary { to, op, ty, from } => {
                let from = self.read(activation, from, ty);
                (to, self.unary(op, ty, from))
            }
            Op::Binary { to, op, ty, signed, left, right } => {
                let (left, right) =
                    (self.read(activation, left, ty), self.read(activation, right, ty));
                if op.is_comparison() && !ty.is_float() && !activation.loops.is_empty() {
                    let comparison =
                        Comparison { register: to, op, left: left.lanes, right: right.lanes };
                    match activation.comparisons.iter_mut().find(|each| each.register == to) {
                        Some(old) => *old = comparison,
                        None => activation.comparisons.push(comparison),
                    }
                }
                let result = self.binary(op, ty, signed, left, right);
                if op.is_comparison() && !ty.is_float() && result.origin.is_exact() {
                    self.nest.note(self.at, [left.lanes, right.lanes, result.lanes], state.mask);
                }
                (to, result)
            }
            Op::Convert { to, from, ty, signed, implicit } => {
                let from = self.read(activation, from, ty);
                (to, self.convert(from, ty, function.type_of(to), signed, implicit))
            }
            Op::Select { to, condition, then, otherwise } => {
                let condition = self.read(activation, condition, Type::Bool);
                let [then, otherwise] =
                    [then, otherwise].map(|side| self.read(activation, side, function.type_of(to)));
                (to, self.select(condition, then, otherwise))
            }
            Op::Index { to, base, index, ty, signed, scale } => {
                let (base, index) =
                    (self.read(activation, base, Type::Pointer), self.read(activation, index, ty));
                (to, self.index(base, index, ty, signed, scale))
            }
            Op::Special { to, which } => (to, S::special(self, which)),
            Op::Call(ref call) => return self.execute_call(activation, call, state),
            _ => {
                self.execute_effect(activation, op, state);
                return true;
            }
        };
        self.assign(activation, to, value);
        true
    }

    /// Runs the instructions that do more than compute one value.
    fn execute_effect(&mut self, activation: &mut Activation<'a>, op: &'a Op, state: &mut State) {
        match op {
            &Op::Compute { ref to, ref name, intrinsic, class, ref inputs } => {
                let arguments = self.read_all(activation, inputs);
                let is_folded = self.compute(activation, to, intrinsic, class, &arguments, state);
                if class == ComputeClass::Library && !is_folded {
                    let call = MathCall { name: name.clone(), intrinsic, arguments };
                    self.record(state, EventKind::Math(Box::new(call)));
                }
            }
            Op::Sync(sync) => {
                let event = match *sync {
                    Sync::Block => EventKind::Barrier,
                    Sync::Warp { mask } => {
                        EventKind::WarpBarrier { mask: self.read_any(activation, mask) }
                    }

                    Sync::Fence => EventKind::Fence,
                    Sync::AsyncCommit => EventKind::AsyncCommit,
                    Sync::AsyncWait { pending } => {
                        EventKind::AsyncWait { pending: self.read_any(activation, pending) }
                    }
                };
                if let Some(replay) = self.replay.as_mut().filter(|_| orders_warps(*sync)) {
                    replay.synchronisations += 1;
                }
                self.record(state, event);
            }
            Op::Async { to, op } => self.execute_async(activation, *to, op, state),
            &Op::Warp { to, op, mask, value } => {
                self.exchange(activation, to, op, mask, value, state)
            }
            Op::Launch(launch) => S::launch(self, activation, launch, state),
            Op::Note(Note::Stub { reason }) => self.give_up_on(reason.clone()),
            Op::Note(note) => self.record(state, EventKind::Note(note.clone())),
            Op::Unsupported { to, inputs, reason } => {
                let inputs = self.read_all(activation, inputs);
                self.skip_unknown_code(activation, to, &inputs, reason.clone(), state);
            }
            _ => self.execute_access(activation, op, state),
        }
    }

    /// Returns whether the result is a constant.
    pub(super) fn compute(
        &mut self,
        activation: &mut Activation<'a>,
        to: &[Register],
        intrinsic: Intrinsic,
        class: ComputeClass,
        inputs: &[Value],
        state: &mut State,
    ) -> bool {
        let numbers: Option<SmallVec<[f64; 2]>> = inputs.iter().map(Value::exact_float).collect();
        if let (Some(number), &[to]) = (numbers.and_then(|numbers| intrinsic.apply(&numbers)), to)
            && activation.routine.function.type_of(to).is_float()
        {
            let value = self.float(number);
            self.assign(activation, to, value);
            return true;
        }
        let term_of =
            |index: usize| inputs.get(index).map_or(TermId::UNDEFINED, |input| input.term);
        let reads_memory = inputs.iter().any(|input| input.base != Base::None);
        let is_pure =
            matches!(class, ComputeClass::Simple | ComputeClass::Library) && !reads_memory;
        for &register in to {
            let ty = activation.routine.function.type_of(register);
            let value = if is_pure {
                self.call_formula(
                    intrinsic,
                    ty,
                    Term::Call(intrinsic, term_of(0), term_of(1)),
                    inputs,
                )
            } else {
                self.fresh_unknown(ty, Uniformity::Lane)
            };
            self.assign(activation, register, value);
        }
        inputs.iter().for_each(|input| self.clobber(input, state));
        false
    }

    pub(super) fn skip_unknown_code(
        &mut self,
        activation: &mut Activation<'a>,
        to: &[Register],
        inputs: &[Value],
        reason: Name,
        state: &mut State,
    ) {
        self.give_up_on(reason);
        self.record(state, EventKind::Unmodelled);
        inputs.iter().for_each(|input| self.clobber(input, state));
        self.assign_unknown(activation, to, Uniformity::Lane);
    }

    pub(super) fn assign_unknown(
        &mut self,
        activation: &mut Activation<'a>,
        to: &[Register],
        uniformity: Uniformity,
    ) {
        for &register in to {
            let value =
                self.fresh_unknown(activation.routine.function.type_of(register), uniformity);
            self.assign(activation, register, value);
        }
    }

    #[inline(always)]
    pub(super) fn read(
        &mut self,
        activation: &Activation<'a>,
        operand: Operand,
        ty: Type,
    ) -> Value {
        match operand {
            Operand::Register(register)
                if let value = activation.registers[register.index()]
                    && value.is_float == ty.is_float()
                    && !value.is_undefined() =>
            {
                value
            }
            Operand::Int(number) if !ty.is_float() => {
                self.int(Integer::exact(ty, true).wrap(number))
            }
            Operand::Object(object)
                if let term = self.addresses[object.index()]
                    && term != TermId::UNDEFINED
                    && !ty.is_float() =>
            {
                Value { base: Base::Object(object), term, ..Value::default() }
            }
            _ => self.read_unusual(activation, operand, ty),
        }
    }

    #[inline(never)]
    fn read_unusual(&mut self, activation: &Activation<'a>, operand: Operand, ty: Type) -> Value {
        let value = match operand {
            Operand::Register(register) => activation.registers[register.index()],
            Operand::Int(number) => self.int(Integer::exact(ty, true).wrap(number)),
            Operand::Float(bits) => self.float(f64::from_bits(bits)),
            Operand::Object(object) => {
                let object = self.canonical_object(object);
                let address = self.address(Base::Object(object));
                if let Some(start) =
                    self.replay.as_ref().and_then(|replay| replay.address_of(object))
                {
                    return Value { lanes: Lanes::splat(start), ..address };
                }
                self.addresses[object.index()] = address.term;
                address
            }
            Operand::Function(function) => self.address(Base::Function(function)),
            Operand::Kernel(kernel) => self.address(Base::Kernel(kernel)),
            Operand::Unknown => Value::default(),
        };
        if value.is_undefined() {
            self.fresh_unknown(ty, Uniformity::Lane)
        } else {
            self.reinterpret(value, ty)
        }
    }

    /// Reads an operand whose type the instruction does not give.
    pub(super) fn read_any(&mut self, activation: &Activation<'a>, operand: Operand) -> Value {
        let ty = match operand {
            Operand::Register(register) => activation.routine.function.type_of(register),
            Operand::Float(_) => Type::F64,
            _ => Type::I64,
        };
        self.read(activation, operand, ty)
    }

    pub(super) fn read_all(&mut self, activation: &Activation<'a>, operands: &[Operand]) -> Values {
        operands.iter().map(|&operand| self.read_any(activation, operand)).collect()
    }

    /// All `extern __shared__` arrays are the first one.
    fn canonical_object(&self, object: ObjectId) -> ObjectId {
        let objects = &self.program.objects;
        let first = objects[object.index()]
            .is_dynamic
            .then(|| objects.iter().position(|each| each.is_dynamic));
        first.flatten().map_or(object, ObjectId::new)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, activation: &mut Activation<'a>, to: Register, value: Value) {
        let ty = activation.routine.function.type_of(to);
        let mut value = self.reinterpret(value, ty);
        let wrap = |number| Integer::exact(ty, true).wrap(number);
        if let Some(number) = value.exact().filter(|&number| wrap(number) != number) {
            value = self.int(wrap(number));
        }
        activation.registers[to.index()] = value;
    }

    /// Sets a register, and notes what it holds.
    #[inline(always)]
    pub(super) fn assign(&mut self, activation: &mut Activation<'a>, to: Register, value: Value) {
        self.set(activation, to, value);
        S::note_assignment(self, activation, to);
    }
}
