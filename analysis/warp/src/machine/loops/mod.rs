//! How many trips of a loop run, and what stands in for the rest.
//!
//! The first trips run. If the operands of an exit test move by a constant step, the trips that remain
//! are known in closed form: the machine *skips* to the last, moving each value that steps with them.
//! Otherwise it *leaves*: what the loop changes becomes unknown, and the exits are taken.

mod carry;
mod trips;

use gpulint_ir::{BinaryOp, BlockId, LoopSource, Register, Terminator, Unroll};

use super::control::{Activation, Group};
use super::{Machine, State};
use crate::trace::{EventKind, LoopEvent};
use crate::value::lanes::Lanes;
use crate::value::mask::MaskId;
use crate::value::scalar::Integer;
use crate::value::store::Store;
use crate::value::term::Term;
use crate::value::{Origin, Value};

/// The trips that may run after a skip, for threads that leave a little later than the first.
const TAIL_TRIPS: u64 = 3;
/// Compilers do not unroll a longer loop unless told to.
const MOST_UNROLLED_TRIPS: u64 = 128;
/// Nor one with more IR instructions than this in a trip, its own loops unrolled.
const LARGEST_UNROLLED_TRIP: usize = 600;

#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub register: Register,
    pub op: BinaryOp,
    pub left: Lanes,
    pub right: Lanes,
}

/// A branch out of the loop. The loop goes on while `difference op 0`.
struct ExitTest {
    block: BlockId,
    op: BinaryOp,
    difference: Lanes,
    step: Option<i64>,
    is_linear: bool,
    mask: MaskId,
    trip: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    First,
    Tail {
        until_trip: u64,
    },
    /// The events from `first_event` on are of a trip that only serves to find the exits.
    Leaving {
        first_event: usize,
    },
}

struct Snapshot {
    values: Vec<Value>,
    store: Store,
}

pub(super) struct LoopRun {
    pub index: usize,
    source: Option<LoopSource>,
    entry: State,
    phase: Phase,
    /// The back edges taken, not counting skipped trips.
    trips: u64,
    skipped: u64,
    first_event: usize,
    first_step: usize,
    /// The values at the start of the last two trips, the latest last.
    earlier: [Option<Snapshot>; 2],
    tests: Vec<ExitTest>,
    /// What the exit conditions rest on.
    exits: Origin,
    has_constant_bounds: bool,
}

impl LoopRun {
    pub fn is_leaving(&self) -> bool {
        matches!(self.phase, Phase::Leaving { .. })
    }

    fn unroll(&self) -> Unroll {
        // PTX has no source loops: what is still a loop there stays one.
        self.source.map_or(Unroll::By(1), |source| source.unroll)
    }

    fn is_rolled(&self) -> bool {
        let trips = self.trips + self.skipped;
        !self.has_constant_bounds
            || match self.unroll() {
                Unroll::Full => false,
                Unroll::By(count) => count == 1 || trips > count.into(),
                Unroll::Unspecified => trips > MOST_UNROLLED_TRIPS,
            }
    }
}

impl<'a> Machine<'a> {
    pub(super) fn enter_loop(
        &mut self,
        activation: &mut Activation<'a>,
        index: usize,
        state: &State,
    ) {
        let header = activation.routine.flow.loops[index].header;
        let snapshot =
            Snapshot { values: activation.live_values(header), store: state.store.clone() };
        let run = LoopRun {
            index,
            source: activation.routine.function.block(header).heads_loop,
            entry: state.clone(),
            phase: Phase::First,
            trips: 0,
            skipped: 0,
            first_event: self.trace.events.len() + 1,
            first_step: self.steps,
            earlier: [None, Some(snapshot)],
            tests: Vec::new(),
            exits: Origin::default(),
            has_constant_bounds: false,
        };
        self.record_loop(activation, &run, state, LoopEvent::Enter);
        activation.loops.push(run);
    }

    fn record_loop(
        &mut self,
        activation: &Activation<'a>,
        run: &LoopRun,
        state: &State,
        event: LoopEvent,
    ) {
        let header =
            activation.routine.function.block(activation.routine.flow.loops[run.index].header);
        let first_site = header.instructions.first().map(|instruction| instruction.site);
        self.at.site = run.source.map(|source| source.site).or(first_site).unwrap_or(self.at.site);
        self.record(state, EventKind::Loop(event));
    }

    /// Ends the loops that lie wholly before `step`.
    pub(super) fn leave_loops_before(&mut self, activation: &mut Activation<'a>, step: usize) {
        let routine = activation.routine;
        while let Some(run) =
            activation.loops.pop_if(|run| routine.flow.loops[run.index].end < step)
        {
            match run.phase {
                Phase::First => {}
                Phase::Tail { .. } => self.tails -= 1,
                Phase::Leaving { first_event } => self.trace.events.truncate(first_event),
            }
            // A loop that tests last runs its body once more than it goes back.
            let tests_last = routine.flow.blocks_of(run.index).last().is_some_and(|block| {
                matches!(routine.function.block(block).terminator, Terminator::Branch { .. })
            });
            let is_known = run.exits.is_exact() && !run.is_leaving();
            let trips = is_known.then_some(run.trips + run.skipped + u64::from(tests_last));
            self.record_loop(activation, &run, &run.entry, LoopEvent::Leave { trips });
        }
    }

    pub(super) fn note_exit_test(
        &mut self,
        activation: &mut Activation<'a>,
        block: BlockId,
        condition: &Value,
        stays_if: bool,
        mask: MaskId,
    ) {
        let Some(run) = activation.loops.last_mut() else { return };
        run.exits = run.exits | condition.origin;
        run.has_constant_bounds |=
            run.trips == 0 && self.is_constant(condition) && !condition.origin.rolled;
        let Some((register, negated)) = activation.routine.comparison_of(block) else { return };
        let Some(comparison) = activation.comparisons.iter().find(|each| each.register == register)
        else {
            return;
        };
        if condition.origin.is_data() || (self.is_host() && !condition.origin.is_exact()) {
            return;
        }
        let op = if stays_if != negated { comparison.op } else { negation(comparison.op) };
        let difference = self.trace.vectors.binary(
            BinaryOp::Sub,
            Integer::ADDRESS,
            comparison.left,
            comparison.right,
        );
        let mut test =
            ExitTest { block, op, difference, step: None, is_linear: false, mask, trip: run.trips };
        if let Some(index) = run.tests.iter().position(|test| test.block == block) {
            let last = run.tests.swap_remove(index);
            test.step =
                step_between(last.difference, difference).filter(|_| last.trip + 1 == run.trips);
            test.is_linear = test.step.is_some() && test.step == last.step;
        }
        run.tests.push(test);
    }

    /// Ends a trip, and says whether `group` runs another.
    pub(super) fn repeat(
        &mut self,
        activation: &mut Activation<'a>,
        index: usize,
        group: &mut Group,
    ) -> bool {
        if activation.loops.last().is_none_or(|run| run.index != index) {
            // A jump into the middle of the loop got here without passing its header.
            self.enter_loop(activation, index, &group.state);
        }
        let Some(mut run) = activation.loops.pop_if(|run| !run.is_leaving()) else { return false };
        let is_ready =
            run.phase == Phase::First && self.may_skip_early(activation, &mut run, group);
        let remaining = self.remaining_trips(&run);
        run.trips += 1;
        match (run.phase, remaining) {
            (Phase::Tail { until_trip }, _) if run.trips < until_trip => {}
            (Phase::First, Some(remaining))
                if is_ready && (remaining > 1 || !run.exits.is_exact()) =>
            {
                self.skip(activation, &mut run, group, remaining)
            }
            (Phase::First, _) if !self.has_seen_enough(&run, remaining) => {}
            (Phase::First, Some(remaining)) => self.skip(activation, &mut run, group, remaining),
            _ => self.leave(activation, &mut run, group),
        }
        if run.is_rolled() {
            let live = activation.routine.live_in(activation.routine.flow.loops[index].header);
            let before = run.earlier[1].iter().flat_map(|snapshot| &snapshot.values);
            for ((&register, value), before) in live.iter().zip(&mut group.values).zip(before) {
                // The compiler sees that a constant which ends each trip as it began, like the index
                // of a double buffer that is flipped twice, stays one.
                let is_same = value.term == before.term && self.is_constant(value);
                let is_written = activation.routine.is_written_in(index, register) && !is_same;
                value.origin.rolled |= is_written;
                if is_written
                    && !run.exits.is_exact()
                    && matches!(self.trace.terms[value.term], Term::Int(_))
                {
                    value.term = self.term(Term::Counter(value.term));
                }
            }
        }
        let snapshot = Snapshot { values: group.values.clone(), store: group.state.store.clone() };
        run.earlier = [run.earlier[1].take(), Some(snapshot)];
        let fused = match run.unroll() {
            Unroll::Unspecified => {
                self.steps - run.first_step <= LARGEST_UNROLLED_TRIP * run.trips as usize
            }
            unroll => unroll != Unroll::By(1),
        };
        self.record_loop(activation, &run, &group.state, LoopEvent::Repeat { fused });
        activation.loops.push(run);
        true
    }

    fn skip(
        &mut self,
        activation: &Activation<'a>,
        run: &mut LoopRun,
        group: &mut Group,
        remaining: u64,
    ) {
        // The last trip is where an index runs out of bounds, which a stand-in cannot show.
        let skipped = if run.exits.is_exact() && !self.is_host() {
            remaining.saturating_sub(1)
        } else {
            remaining
        };
        if skipped > 0 {
            let factor = (run.trips + skipped) as f64 / run.trips as f64;
            self.trace.events[run.first_event..]
                .iter_mut()
                .for_each(|event| event.weight *= factor);
            self.carry_over(activation, run, group, Some(skipped));
            self.record_loop(activation, run, &group.state, LoopEvent::Skip);
        }
        run.skipped = skipped;
        run.phase = Phase::Tail { until_trip: run.trips + TAIL_TRIPS + 1 };
        self.tails += 1;
    }

    fn leave(&mut self, activation: &Activation<'a>, run: &mut LoopRun, group: &mut Group) {
        self.tails -= u32::from(matches!(run.phase, Phase::Tail { .. }));
        self.carry_over(activation, run, group, None);
        self.record_loop(activation, run, &group.state, LoopEvent::Skip);
        run.phase = Phase::Leaving { first_event: self.trace.events.len() };
    }
}

fn steady_step([first, second, third]: [Value; 3]) -> Option<i64> {
    let step = step_between(second.lanes, third.lanes)?;
    let is_steady = step_between(first.lanes, second.lanes) == Some(step);
    (is_steady && first.base == third.base && !third.is_float).then_some(step)
}

fn step_between(earlier: Lanes, later: Lanes) -> Option<i64> {
    (earlier.vector == later.vector).then(|| later.offset.wrapping_sub(earlier.offset))
}

fn negation(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Eq => BinaryOp::Ne,
        BinaryOp::Ne => BinaryOp::Eq,
        BinaryOp::Lt => BinaryOp::Ge,
        BinaryOp::Ge => BinaryOp::Lt,
        BinaryOp::Gt => BinaryOp::Le,
        BinaryOp::Le => BinaryOp::Gt,
        other => other,
    }
}
