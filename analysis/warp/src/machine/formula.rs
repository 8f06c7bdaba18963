//! Indices that are computed in floating point, as in `in[(int)(x * scale)]`.
//!
//! Floats that differ between threads have no numbers, since nearly all of them are data. One that is
//! converted to an integer is worked out then, from its term, if all its leaves are known.

use gpulint_ir::{Integer, Intrinsic, Type, UnaryOp, float_binary};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Machine, Side};
use crate::value::term::{Term, TermId};
use crate::value::{Origin, Value};

/// The most terms in one formula.
const FUEL: u32 = 64;

/// What the terms of floats leave out.
pub(super) type Leaves = FxHashMap<TermId, Leaf>;

#[derive(Clone)]
pub(super) enum Leaf {
    Converted(Value, Integer),
    Call(Intrinsic, SmallVec<[TermId; 3]>),
}

impl<S: Side> Machine<'_, S> {
    /// A conversion to or from a float whose number is not the same known one in all threads.
    pub(super) fn convert_formula(
        &mut self,
        from: Value,
        source: Integer,
        to: Type,
        term: Term,
    ) -> Value {
        let solved = (!to.is_float() && to != Type::Bool).then(|| self.solve(from.term, to, term));
        let value = solved.flatten().unwrap_or_else(|| self.unmodelled(to, term, &[from]));
        if !source.ty.is_float() && !from.origin.rests_on_stand_ins() {
            self.formulas.insert(value.term, Leaf::Converted(from, source));
        }
        value
    }

    /// A call to a pure library function.
    pub(super) fn call_formula(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        term: Term,
        inputs: &[Value],
    ) -> Value {
        let value = self.unmodelled(ty, term, inputs);
        if self.formulas.is_empty() || intrinsic == Intrinsic::Other {
            return value;
        }
        let arguments = inputs.iter().map(|input| input.term).collect();
        self.formulas.insert(value.term, Leaf::Call(intrinsic, arguments));
        let solved = (!ty.is_float()).then(|| self.solve(value.term, ty, term));
        solved.flatten().unwrap_or(value)
    }

    fn solve(&mut self, formula: TermId, ty: Type, term: Term) -> Option<Value> {
        if !S::HAS_STAND_INS {
            return None;
        }
        let mut origin = Origin::default();
        let numbers = self.numbers_of(formula, &mut origin, &mut { FUEL })?;
        let integer = Integer::exact(ty, true);
        let lanes = self.trace.vectors.tabulate(|thread| integer.wrap(numbers[thread] as i64));
        Some(Value { lanes, origin, term: self.term(term), ..Value::default() })
    }

    /// Each thread's number, gathering in `origin` what they rest on.
    fn numbers_of(&mut self, id: TermId, origin: &mut Origin, fuel: &mut u32) -> Option<Vec<f64>> {
        *fuel = fuel.checked_sub(1)?;
        let threads = self.trace.vectors.threads;
        let (numbers, ty): (Vec<f64>, _) =
            match (self.trace.terms[id], self.formulas.get(&id).cloned()) {
                (Term::Float(bits, _), _) => return Some(vec![f64::from_bits(bits); threads]),
                (Term::Input(input), _) => {
                    let input =
                        Some(self.trace.terms.input(input)).filter(|input| input.is_known)?;
                    let number = if input.ty.is_float() {
                        f64::from_bits(input.number as u64)
                    } else {
                        input.number as f64
                    };
                    return Some(vec![number; threads]);
                }
                (Term::Convert { to, .. }, Some(Leaf::Converted(from, integer))) => {
                    *origin = *origin | from.origin;
                    let (values, offset) = self.trace.vectors.numbers(from.lanes);
                    let numbers =
                        values.iter().map(|value| integer.widen(value.wrapping_add(offset)) as f64);
                    (numbers.collect(), to)
                }
                (Term::Convert { from, to, .. }, _) if to.is_float() => {
                    (self.numbers_of(from, origin, fuel)?, to)
                }
                (Term::Unary(op @ (UnaryOp::Negate | UnaryOp::Abs), ty, from), _)
                    if ty.is_float() =>
                {
                    let numbers = self.numbers_of(from, origin, fuel)?.into_iter();
                    (numbers.map(|x| if op == UnaryOp::Abs { x.abs() } else { -x }).collect(), ty)
                }
                (Term::Binary { op, ty, left, right, .. }, _) if ty.is_float() => {
                    let left = self.numbers_of(left, origin, fuel)?;
                    let pairs = left.into_iter().zip(self.numbers_of(right, origin, fuel)?);
                    (
                        pairs
                            .map(|(left, right)| float_binary(op, left, right))
                            .collect::<Option<_>>()?,
                        ty,
                    )
                }
                (_, Some(Leaf::Call(intrinsic, arguments))) => {
                    let columns =
                        arguments.iter().map(|&argument| self.numbers_of(argument, origin, fuel));
                    let columns: Vec<Vec<f64>> = columns.collect::<Option<_>>()?;
                    let call = |thread: usize| {
                        let row: SmallVec<[f64; 3]> =
                            columns.iter().map(|column| column[thread]).collect();
                        intrinsic.apply(&row)
                    };
                    ((0..threads).map(call).collect::<Option<_>>()?, Type::F64)
                }
                _ => return None,
            };
        self.trace.vectors.work += threads;
        let round = |number: f64| if ty == Type::F64 { number } else { f64::from(number as f32) };
        Some(numbers.into_iter().map(round).collect())
    }
}
