//! Evaluates host terms under the conditions of a path, and under each way to settle their choices.

use gpulint_ir::{BinaryOp, Integer, Type, UnaryOp};
use rustc_hash::FxHashMap;

use crate::trace::{PathId, Trace};
use crate::value::term::{Term, TermId, Terms};
use crate::value::{Base, Value};

/// The most results for one launch.
const MOST_RESULTS: usize = 64;
/// The most sets of choices that are tried for them.
const MOST_ATTEMPTS: usize = 400;
const MOST_DEPTH: u32 = 200;

/// A number, or an offset from a base.
type Outcome = Result<(Base, i64), Open>;

#[derive(Clone, Copy)]
enum Open {
    Unknown,
    /// It depends on which way this condition goes.
    Choice(TermId),
}

/// The conditions that must all go the same way as this one: the sides of an `a && b` that holds, or of an
/// `a || b` that does not.
pub(super) fn implied(terms: &Terms, condition: TermId, holds: bool) -> Option<[TermId; 2]> {
    match terms[condition] {
        Term::Binary { op, ty: Type::Bool, left, right, .. } => {
            (op == if holds { BinaryOp::And } else { BinaryOp::Or }).then_some([left, right])
        }
        // As a value, `a && b` is `a ? b : a`.
        Term::Select { condition, then, otherwise } => {
            let (rest, decided) = if holds { (then, otherwise) } else { (otherwise, then) };
            (decided == condition).then_some([condition, rest])
        }
        _ => None,
    }
}

/// Records what follows from one side of a condition.
fn settle(terms: &Terms, settled: &mut FxHashMap<TermId, i64>, condition: TermId, holds: bool) {
    if settled.insert(condition, holds.into()).is_none() {
        for part in implied(terms, condition, holds).into_iter().flatten() {
            settle(terms, settled, part, holds);
        }
    }
    match terms[condition] {
        Term::Unary(UnaryOp::Not, Type::Bool, inner) => settle(terms, settled, inner, !holds),
        Term::Binary { op: op @ (BinaryOp::Eq | BinaryOp::Ne), left, right, .. }
            if holds == (op == BinaryOp::Eq) =>
        {
            for (unknown, other) in [(left, right), (right, left)] {
                if let Term::Int(number) = terms[other] {
                    settled.insert(terms.unconverted(unknown), number);
                }
            }
        }
        _ => {}
    }
}

pub(super) struct Choices<'t> {
    trace: &'t Trace,
    terms: &'t Terms,
    pub path: PathId,
    /// The numbers that the path and the choices so far give to terms. Exact values need none, so
    /// the path is read on first use.
    settled: Option<FxHashMap<TermId, i64>>,
    outcomes: FxHashMap<TermId, Outcome>,
}

impl<'t> Choices<'t> {
    pub fn on_path(trace: &'t Trace, path: PathId) -> Self {
        Self { trace, terms: &trace.terms, path, settled: None, outcomes: FxHashMap::default() }
    }

    /// On no path, with these numbers for some terms.
    pub fn given(trace: &'t Trace, numbers: impl Iterator<Item = (TermId, i64)>) -> Self {
        Self { settled: Some(numbers.collect()), ..Self::on_path(trace, PathId(0)) }
    }

    fn settled(&mut self) -> &mut FxHashMap<TermId, i64> {
        self.settled.get_or_insert_with(|| {
            let mut settled = FxHashMap::default();
            settled.reserve(2 * self.trace.path(self.path).depth as usize);
            for side in self.trace.conditions(self.path) {
                settle(self.terms, &mut settled, side.condition, side.holds);
            }
            settled
        })
    }

    /// Calls `describe` for each way to settle the choices that `values` depend on, and says
    /// whether it got through them all.
    pub fn enumerate<T>(
        self,
        values: &[Value],
        mut describe: impl FnMut(&mut Self) -> Option<T>,
    ) -> (Vec<T>, bool) {
        let mut results = Vec::new();
        let mut pending = vec![self];
        for _ in 0..MOST_ATTEMPTS {
            let Some(mut choices) = pending.pop_if(|_| results.len() < MOST_RESULTS) else {
                break;
            };
            let open = values.iter().find_map(|value| match choices.value(value) {
                Err(Open::Choice(condition)) => Some(condition),
                _ => None,
            });
            match open {
                Some(condition) => pending.extend([false, true].map(|holds| {
                    let mut settled = choices.settled().clone();
                    settle(choices.terms, &mut settled, condition, holds);
                    let mut outcomes = FxHashMap::default();
                    outcomes.reserve(choices.outcomes.len());
                    Self { settled: Some(settled), outcomes, ..choices }
                })),
                None if choices.is_possible() => results.extend(describe(&mut choices)),
                None => {}
            }
        }
        (results, pending.is_empty())
    }

    /// Whether none of `values` depends on a choice that is still open.
    pub fn settles(&mut self, values: &[Value]) -> bool {
        values.iter().all(|value| !matches!(self.value(value), Err(Open::Choice(_))))
    }

    /// Whether the choices leave the path's conditions true, as in `if (block > 1024) return;`.
    fn is_possible(&mut self) -> bool {
        self.trace.conditions(self.path).all(|side| {
            self.compute(side.condition, 0).map_or(true, |(_, number)| (number != 0) == side.holds)
        })
    }

    pub fn number(&mut self, value: &Value) -> Option<i64> {
        self.value(value).ok().filter(|(base, _)| *base == Base::None).map(|(_, number)| number)
    }

    /// The least number that `value` has, if each way to settle its open choices gives one.
    pub fn least(&mut self, value: &Value) -> Option<i64> {
        if self.settles(&[*value]) {
            return self.number(value);
        }
        let copy = Self { settled: self.settled.clone(), outcomes: FxHashMap::default(), ..*self };
        let (numbers, is_all) = copy.enumerate(&[*value], |choices| Some(choices.number(value)));
        numbers.into_iter().min().flatten().filter(|_| is_all)
    }

    pub fn of_term(&mut self, id: TermId) -> Option<i64> {
        self.term(id, 0).ok().filter(|(base, _)| *base == Base::None).map(|(_, number)| number)
    }

    /// The same choices with one number for all of `unknowns`, unless the path rules that out.
    pub fn supposing(&mut self, unknowns: &[TermId], number: i64) -> Option<Self> {
        let mut settled = self.settled().clone();
        settled.extend(unknowns.iter().map(|&unknown| (unknown, number)));
        let mut choices = Self { settled: Some(settled), outcomes: FxHashMap::default(), ..*self };
        let made: Vec<_> = self.settled().iter().map(|(&term, &number)| (term, number)).collect();
        // A choice of the block may test these unknowns too.
        let stands = |(term, number): (TermId, i64)| {
            choices.compute(term, 0).map_or(true, |(_, now)| (now != 0) == (number != 0))
        };
        made.into_iter().all(stands).then_some(choices)
    }

    pub fn address(&mut self, value: &Value) -> Option<(Base, i64)> {
        self.value(value).ok().filter(|(base, _)| *base != Base::None)
    }

    fn value(&mut self, value: &Value) -> Outcome {
        if value.origin.is_exact() && !value.is_float && !value.is_undefined() {
            return Ok((value.base, value.lanes.offset));
        }
        self.term(value.term, 0)
    }

    fn term(&mut self, id: TermId, depth: u32) -> Outcome {
        if let Term::Int(number) = self.terms[id] {
            return Ok((Base::None, number));
        }
        if let Some(&number) = self.settled().get(&id) {
            return Ok((Base::None, number));
        }
        if let Some(&outcome) = self.outcomes.get(&id) {
            return outcome;
        }
        let outcome =
            if depth < MOST_DEPTH { self.compute(id, depth + 1) } else { Err(Open::Unknown) };
        self.outcomes.insert(id, outcome);
        outcome
    }

    fn integers<const N: usize>(&mut self, ids: [TermId; N], depth: u32) -> Result<[i64; N], Open> {
        let outcomes = ids.map(|id| self.term(id, depth));
        // No choice helps where another operand is unknown anyway.
        if outcomes
            .iter()
            .any(|outcome| !matches!(outcome, Ok((Base::None, _)) | Err(Open::Choice(_))))
        {
            return Err(Open::Unknown);
        }
        let mut numbers = [0; N];
        for (number, outcome) in numbers.iter_mut().zip(outcomes) {
            *number = outcome?.1;
        }
        Ok(numbers)
    }

    fn compute(&mut self, id: TermId, depth: u32) -> Outcome {
        let number = match self.terms[id] {
            Term::Int(number) => number,
            Term::Counter(inner) => return self.term(inner, depth),
            Term::Address(base) => return Ok((base, 0)),
            Term::Input(input) if self.terms.input(input).ty == Type::Pointer => {
                return Ok((Base::Input(input), self.terms.input(input).number));
            }
            Term::Unary(op, ty, from) if !ty.is_float() => {
                Integer::exact(ty, true).unary(op, self.integers([from], depth)?[0])
            }
            Term::Binary { op, ty, signed, left, right } if !ty.is_float() => {
                let [left, right] = self.integers([left, right], depth)?;
                Integer::exact(ty, signed).binary(op, left, right)
            }
            Term::Convert { from, source, to, signed, .. }
                if !source.is_float() && !to.is_float() =>
            {
                let (base, number) = self.term(from, depth)?;
                if to == Type::Bool && base != Base::None {
                    return Err(Open::Unknown);
                }
                return Ok((base, Integer::exact(source, signed).convert(to, number)));
            }
            Term::Index { base, index, scale, .. } => {
                let ((base, offset), [index]) =
                    (self.term(base, depth)?, self.integers([index], depth)?);
                return Ok((base, offset.wrapping_add(index.wrapping_mul(scale))));
            }
            Term::Select { condition, then, otherwise } => {
                return match self.term(condition, depth) {
                    Ok((_, holds)) => self.term(if holds != 0 { then } else { otherwise }, depth),
                    Err(Open::Unknown) => Err(Open::Choice(condition)),
                    Err(choice) => Err(choice),
                };
            }
            _ => return Err(Open::Unknown),
        };
        Ok((Base::None, number))
    }
}
