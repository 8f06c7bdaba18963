//! Operations on values: their numbers, their origins and their terms together.

use gpulint_ir::{BinaryOp, Integer, Special, Type, UnaryOp, float_binary};

use super::{Machine, Side};
use crate::value::lanes::Lanes;
use crate::value::term::{Term, TermId};
use crate::value::{Base, Origin, Uniformity, Value};

fn integer(ty: Type, signed: bool, origin: Origin) -> Integer {
    Integer { ty, signed, wraps: !origin.rests_on_stand_ins() }
}

#[inline(always)]
fn origin_of(inputs: &[Value]) -> Origin {
    inputs.iter().fold(Origin::default(), |all, input| all | input.origin)
}

impl<S: Side> Machine<'_, S> {
    #[inline(always)]
    pub(super) fn int(&mut self, number: i64) -> Value {
        Value {
            lanes: Lanes::splat(number),
            term: self.trace.terms.int(number, self.at),
            ..Value::default()
        }
    }

    pub(super) fn float(&mut self, number: f64) -> Value {
        let term = self.term(Term::Float(number.to_bits(), self.at.site));
        Value {
            lanes: Lanes::splat(number.to_bits() as i64),
            term,
            is_float: true,
            ..Value::default()
        }
    }

    pub(super) fn zero(&mut self, ty: Type) -> Value {
        if ty.is_float() { self.float(0.0) } else { self.int(0) }
    }

    pub(super) fn address(&mut self, base: Base) -> Value {
        Value { base, term: self.term(Term::Address(base)), ..Value::default() }
    }

    /// The value with these bits and that type.
    #[inline(always)]
    pub(super) fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        if value.is_float == ty.is_float() || value.is_undefined() {
            value
        } else {
            self.transmute(value, ty)
        }
    }

    #[cold]
    fn transmute(&mut self, value: Value, ty: Type) -> Value {
        if value.origin.is_exact() && value.lanes == Lanes::ZERO {
            self.zero(ty)
        } else {
            self.unmodelled(ty, Term::Bits(value.term), &[value])
        }
    }

    /// The result of a pure function of `inputs` whose numbers are not computed.
    pub(super) fn unmodelled(&mut self, ty: Type, term: Term, inputs: &[Value]) -> Value {
        let uniformity = self.variation(inputs);
        let value = S::uncomputed(self, ty, uniformity);
        Value {
            term: self.term(term),
            origin: Origin { rolled: origin_of(inputs).rolled, ..value.origin },
            ..value
        }
    }

    /// A value with known numbers. Its term folds if a compiler could fold it.
    #[inline(always)]
    fn computed(
        &mut self,
        ty: Type,
        lanes: Lanes,
        base: Base,
        term: Term,
        inputs: &[Value],
    ) -> Value {
        let mut origin = origin_of(inputs);
        if origin.is_data() {
            origin.data = self.variation(inputs);
        }
        origin.spacing =
            origin.spacing || (origin.rests_on_stand_ins() && self.respaces(term, inputs));
        let is_literal =
            |input: &Value| matches!(self.trace.terms[input.term], Term::Int(_) | Term::Float(..));
        let term = match lanes.uniform().filter(|_| inputs.iter().all(is_literal)) {
            Some(bits) if ty.is_float() => self.term(Term::Float(bits as u64, self.at.site)),
            Some(number) => self.trace.terms.int(number, self.at),
            None => self.term(term),
        };
        Value { lanes, base, origin, term, is_float: ty.is_float() }
    }

    /// Whether what is made up among `inputs` changes the distances between the lanes of the result.
    fn respaces(&self, term: Term, inputs: &[Value]) -> bool {
        let varies = |input: &Value| self.trace.vectors.uniformity(input.lanes) == Uniformity::Lane;
        let is_fixed = |input: &Value| !varies(input) && !input.origin.rests_on_stand_ins();
        let is_linear = match term {
            Term::Index { .. }
            | Term::Convert { .. }
            | Term::Binary { op: BinaryOp::Add | BinaryOp::Sub, .. } => true,
            Term::Binary { op: BinaryOp::Mul, .. } => inputs.iter().any(is_fixed),
            Term::Binary { op: BinaryOp::Shl, .. } => inputs.last().is_some_and(is_fixed),
            _ => false,
        };
        !is_linear && inputs.iter().any(varies)
    }

    fn computed_float(&mut self, ty: Type, number: f64, term: Term, inputs: &[Value]) -> Value {
        let bits = match ty {
            Type::F64 => number.to_bits() as i64,
            Type::Bool => (number != 0.0).into(),
            _ if ty.is_float() => f64::from(number as f32).to_bits() as i64,
            _ => Integer::exact(ty, true).wrap(number as i64),
        };
        self.computed(ty, Lanes::splat(bits), Base::None, term, inputs)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, ty: Type, from: Value) -> Value {
        let term = Term::Unary(op, ty, from.term);
        match (from.exact_float(), op) {
            (Some(number), UnaryOp::Negate) => self.computed_float(ty, -number, term, &[from]),
            (Some(number), UnaryOp::Abs) => self.computed_float(ty, number.abs(), term, &[from]),
            _ if ty.is_float() => self.unmodelled(ty, term, &[from]),
            _ => {
                let lanes =
                    self.trace.vectors.unary(op, integer(ty, true, from.origin), from.lanes);
                self.computed(ty, lanes, Base::None, term, &[from])
            }
        }
    }

    /// Most operations are on integers that are exact and the same for all threads, so those come first.
    #[inline(always)]
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        signed: bool,
        left: Value,
        right: Value,
    ) -> Value {
        match left.exact().zip(right.exact()).filter(|_| ty != Type::Bool && !ty.is_float()) {
            Some((first, second)) => {
                let lanes = Lanes::splat(Integer::exact(ty, signed).binary(op, first, second));
                let term = Term::Binary { op, ty, signed, left: left.term, right: right.term };
                self.computed(Type::I64, lanes, Base::None, term, &[left, right])
            }
            None => self.general_binary(op, ty, signed, &left, &right),
        }
    }

    fn general_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        signed: bool,
        &left: &Value,
        &(mut right): &Value,
    ) -> Value {
        let term = Term::Binary { op, ty, signed, left: left.term, right: right.term };
        let result = if op.is_comparison() { Type::Bool } else { ty };
        if ty.is_float() {
            let exact = left.exact_float().zip(right.exact_float());
            return match exact.and_then(|(left, right)| float_binary(op, left, right)) {
                Some(number) => self.computed_float(result, number, term, &[left, right]),
                None => self.unmodelled(result, term, &[left, right]),
            };
        }
        let origin = left.origin | right.origin;
        let integer = integer(ty, signed, origin);
        let is_no_count = |count: Value| {
            count.lanes.uniform().is_some_and(|count| !(0..integer.bits().into()).contains(&count))
        };
        match op {
            // `false & x` and `true | x` hold whatever `x` is.
            BinaryOp::And | BinaryOp::Or if ty == Type::Bool => {
                let absorbs = |value: &Value| value.exact() == Some((op == BinaryOp::Or).into());
                if let Some(decided) = [left, right].into_iter().find(absorbs) {
                    return decided;
                }
            }
            // This is how code divides by a run-time value, and a stand-in is no valid reciprocal.
            BinaryOp::MulHigh if origin.assumed => {
                return self.unmodelled(ty, term, &[left, right]);
            }
            // Real data is mostly within the bound that it is clamped to, and made-up data is not.
            BinaryOp::Min | BinaryOp::Max if origin.data == Uniformity::Lane => {
                let data = if left.origin.data == Uniformity::Lane { left } else { right };
                return self.computed(ty, data.lanes, data.base, term, &[left, right]);
            }
            BinaryOp::Shl | BinaryOp::Shr if !right.origin.is_exact() && is_no_count(right) => {
                right.lanes = Lanes::splat(self.side.stand_ins().shift_count());
            }
            _ if op.is_comparison() && left.base != right.base => {
                return self.compare_addresses(op, term, left, right);
            }
            _ => {}
        }
        let lanes = self.trace.vectors.binary(op, integer, left.lanes, right.lanes);
        let pointer = if left.base == Base::None { right.base } else { left.base };
        let base = match op {
            BinaryOp::Add | BinaryOp::Or | BinaryOp::Xor | BinaryOp::Min | BinaryOp::Max => pointer,
            BinaryOp::Sub if right.base == Base::None => left.base,
            // Rounding an address down, or keeping the bits that shared memory uses.
            BinaryOp::And
                if right.lanes.uniform().is_some_and(|mask| !(0..0xffff).contains(&mask)) =>
            {
                left.base
            }
            _ => Base::None,
        };
        let value = self.computed(result, lanes, base, term, &[left, right]);
        let drops_base = base != pointer && left.base != right.base;
        if drops_base && !self.has_known_alignment(pointer) {
            value.resting_on(Origin::ASSUMED)
        } else {
            value
        }
    }

    fn has_known_alignment(&self, base: Base) -> bool {
        match base {
            Base::Input(id) => self.trace.terms.input(id).is_known,
            Base::Loaded => false,
            _ => true,
        }
    }

    /// Compares pointers into different things, or a pointer with null.
    fn compare_addresses(&mut self, op: BinaryOp, term: Term, left: Value, right: Value) -> Value {
        if !matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            return self.unmodelled(Type::Bool, term, &[left, right]);
        }
        let differ = self.computed(
            Type::Bool,
            Lanes::splat((op == BinaryOp::Ne).into()),
            Base::None,
            term,
            &[left, right],
        );
        let is_certain =
            self.has_known_alignment(left.base) && self.has_known_alignment(right.base);
        if is_certain { differ } else { differ.resting_on(Origin::ASSUMED) }
    }

    pub(super) fn convert(
        &mut self,
        from: Value,
        source: Type,
        to: Type,
        signed: bool,
        implicit: bool,
    ) -> Value {
        let term = Term::Convert { from: from.term, source, to, signed, implicit };
        let integer = integer(source, signed, from.origin);
        if source.is_float() || to.is_float() {
            return match from
                .exact_float()
                .or(from.exact().map(|number| integer.widen(number) as f64))
            {
                Some(number) => self.computed_float(to, number, term, &[from]),
                None => self.convert_formula(from, integer, to, term),
            };
        }
        if to == Type::Bool && from.base != Base::None {
            let null = self.int(0);
            return self.compare_addresses(BinaryOp::Ne, term, from, null);
        }
        let lanes = self.trace.vectors.convert(integer, to, from.lanes);
        self.computed(to, lanes, from.base, term, &[from])
    }

    #[inline(always)]
    pub(super) fn index(
        &mut self,
        base: Value,
        index: Value,
        ty: Type,
        signed: bool,
        scale: i64,
    ) -> Value {
        let vectors = &mut self.trace.vectors;
        let wide = vectors.convert(integer(ty, signed, index.origin), Type::I64, index.lanes);
        let lanes = match wide.uniform() {
            Some(index) => base.lanes.plus(index.wrapping_mul(scale)),
            None => {
                let offset =
                    vectors.binary(BinaryOp::Mul, Integer::ADDRESS, wide, Lanes::splat(scale));
                vectors.binary(BinaryOp::Add, Integer::ADDRESS, base.lanes, offset)
            }
        };
        let term = Term::Index { base: base.term, index: index.term, ty, scale };
        let pointer = if base.base == Base::None && scale == 1 { index.base } else { base.base };
        self.computed(Type::Pointer, lanes, pointer, term, &[base, index])
    }

    #[inline]
    pub(super) fn offset(&mut self, address: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return address;
        }
        let bytes = self.int(bytes);
        self.index(address, bytes, Type::I64, true, 1)
    }

    /// A value whose numbers are known for each thread, but which has no term of its own.
    pub(super) fn per_thread(&mut self, lanes: Lanes, inputs: &[Value]) -> Value {
        let lane = self.term(Term::Special(Special::Lane));
        let term = self
            .term(Term::Table(lane, inputs.first().map_or(TermId::UNDEFINED, |input| input.term)));
        Value { lanes, term, origin: origin_of(inputs), ..Value::default() }
    }
}
