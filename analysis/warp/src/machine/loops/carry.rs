//! What the values of a loop become over the trips that do not run.

use std::rc::Rc;

use gpulint_ir::{BinaryOp, Integer, Type};

use super::{LoopRun, Snapshot, steady_step};
use crate::machine::control::{Activation, Group};
use crate::machine::{Machine, Side};
use crate::value::lanes::Lanes;
use crate::value::store::{Contents, Rest};
use crate::value::term::Term;
use crate::value::{Base, Origin, Uniformity, Value};

impl<'a, S: Side> Machine<'a, S> {
    /// Moves the values of `group` over `trips` trips that do not run, or over an unknown number.
    /// That number rests on `origin`.
    pub(super) fn carry_over(
        &mut self,
        activation: &Activation<'a>,
        run: &LoopRun,
        group: &mut Group,
        trips: Option<u64>,
        origin: Origin,
    ) {
        let routine = activation.routine;
        let [before_last, Some(last)] = &run.earlier else { return };
        let count_origin = if S::HAS_STAND_INS {
            Origin { data: Uniformity::None, ..origin }
        } else {
            Origin::default()
        };
        for (slot, &register) in
            routine.live_in(routine.flow.loops[run.index].header).iter().enumerate()
        {
            let now = group.values[slot];
            if !routine.is_written_in(run.index, register) || now.is_undefined() {
                continue;
            }
            let ty = routine.function.type_of(register);
            let history = before_last
                .as_ref()
                .map(|snapshot| [snapshot.values[slot], last.values[slot], now]);
            group.values[slot] = match history
                .zip(trips)
                .and_then(|(history, trips)| self.extrapolate(history, trips, ty))
            {
                Some(value) if routine.is_induction(run.index, register) => {
                    value.resting_on(count_origin)
                }
                Some(value) => S::after_skipped_trips(self, value, ty, false),
                None => S::after_skipped_trips(
                    self,
                    now,
                    ty,
                    trips.is_none() && now.lanes != last.values[slot].lanes,
                ),
            };
        }
        for base in group.state.store.differences(&last.store) {
            let Some(now) = group.state.store.get(base) else { continue };
            let mut contents = Contents::clone(now);
            let is_array =
                matches!(base, Base::Object(id) if !self.program.object(id).dimensions.is_empty());
            for cell in &mut contents.cells {
                let value_in = |snapshot: &Snapshot| match snapshot
                    .store
                    .get(base)?
                    .overlapping(cell.offset, 1)
                {
                    [old] if old.offset == cell.offset && old.ty == cell.ty => Some(old.value),
                    _ => None,
                };
                let (first, second) = (before_last.as_ref().and_then(value_in), value_in(last));
                // Any element of an array may be written by the trips that do not run.
                if second != Some(cell.value) || is_array {
                    let history =
                        first.zip(second).map(|(first, second)| [first, second, cell.value]);
                    let moved = history
                        .zip(trips)
                        .and_then(|(history, trips)| self.extrapolate(history, trips, cell.ty));
                    cell.value = S::after_skipped_trips(
                        self,
                        moved.unwrap_or(cell.value),
                        cell.ty,
                        trips.is_none(),
                    );
                }
            }
            if is_array
                || last.store.get(base).is_none_or(|old| old.cells.len() != contents.cells.len())
            {
                contents.rest = Rest::Unknown(Uniformity::Lane);
            }
            group.state.store.insert(base, Rc::new(contents));
        }
    }

    /// The value `trips` trips on, if its last three values are evenly spaced.
    fn extrapolate(&mut self, history: [Value; 3], trips: u64, ty: Type) -> Option<Value> {
        let (step, [.., third]) = (steady_step(history)?, history);
        if !(S::HAS_STAND_INS || third.origin.is_exact()) {
            return None;
        }
        let distance = step.wrapping_mul(trips as i64);
        let integer = Integer { ty, signed: true, wraps: third.origin.is_exact() };
        let lanes =
            self.trace.vectors.binary(BinaryOp::Add, integer, third.lanes, Lanes::splat(distance));
        let term = match (self.trace.terms[third.term], lanes.uniform()) {
            (Term::Int(_), Some(number)) => Term::Int(number),
            _ => Term::Binary {
                op: BinaryOp::Add,
                ty,
                signed: true,
                left: third.term,
                right: self.term(Term::Int(distance)),
            },
        };
        Some(Value { lanes, term: self.term(term), ..third })
    }
}
