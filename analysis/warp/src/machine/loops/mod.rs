//! How many trips of a loop run, and what stands in for the rest.
//!
//! The first trips run. If the operands of an exit test move by a constant step, the trips that remain
//! are known in closed form: the machine *skips* to the last, moving each value that steps with them.
//! Otherwise it *leaves*: what the loop changes becomes unknown, and the exits are taken. Where a
//! comparison is due to turn before the end (see [`turns`]), it skips only that far and starts afresh.

mod carry;
mod trips;
mod turns;
mod uneven;

use crate::routine::Motion;
use gpulint_ir::{BinaryOp, BlockId, Integer, LoopSource, Register, SiteId, Terminator, Unroll};
pub(super) use turns::Nest;
use turns::Turn;

use super::control::{Activation, Group};
use super::policy::{self, MOST_TURNS, MOST_UNROLLED_TRIPS, Precision, TAIL_TRIPS};
use super::{Machine, State};
use crate::machine::Side;
use crate::trace::{EventKind, LoopEvent};
use crate::value::lanes::Lanes;
use crate::value::mask::MaskId;
use crate::value::store::Store;
use crate::value::term::Term;
use crate::value::{Origin, Value};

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
    /// It has not moved so far, but may jump, as a test of one bit after another does.
    may_jump: bool,
    mask: MaskId,
    trip: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    First,
    /// In the trips on which a comparison turns.
    Turning {
        until_trip: u64,
    },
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
    /// The back edges taken since the latest fresh start, not counting skipped trips.
    trips: u64,
    /// The trips that were skipped, or came before that start.
    skipped: u64,
    turns: u32,
    first_event: usize,
    first_step: usize,
    /// In a run for the replay, the synchronisations before it.
    synchronisations: usize,
    /// Positions among the comparisons of the nest: of this loop's first, and of each trip's since
    /// the latest start.
    first_comparison: usize,
    trip_starts: Vec<usize>,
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

impl<'a, S: Side> Machine<'a, S> {
    pub(super) fn enter_loop(
        &mut self,
        activation: &mut Activation<'a>,
        index: usize,
        state: &State,
    ) {
        let header = activation.routine.flow.loops[index].header;
        let snapshot =
            Snapshot { values: activation.live_values(header), store: state.store.clone() };
        self.nest.enter(self.steps);
        let run = LoopRun {
            index,
            source: activation.routine.function.block(header).heads_loop,
            entry: state.clone(),
            phase: Phase::First,
            trips: 0,
            skipped: 0,
            turns: 0,
            first_comparison: self.nest.position(),
            trip_starts: vec![self.nest.position()],
            first_event: self.trace.events.len() + 1,
            first_step: self.steps,
            synchronisations: self.synchronisations(),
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
        self.at.site = self.site_of(activation, run);
        self.record(state, EventKind::Loop(event));
    }

    fn site_of(&self, activation: &Activation<'a>, run: &LoopRun) -> SiteId {
        let header =
            activation.routine.function.block(activation.routine.flow.loops[run.index].header);
        let first_site = header.instructions.first().map(|instruction| instruction.site);
        run.source.map(|source| source.site).or(first_site).unwrap_or(self.at.site)
    }

    /// Ends the loops that lie wholly before `step`.
    pub(super) fn leave_loops_before(&mut self, activation: &mut Activation<'a>, step: usize) {
        let routine = activation.routine;
        while let Some(run) =
            activation.loops.pop_if(|run| routine.flow.loops[run.index].end < step)
        {
            self.nest.leave();
            match run.phase {
                Phase::First | Phase::Turning { .. } => {}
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
        run.has_constant_bounds |= run.trips == 0
            && (self.is_constant(condition) || S::MEASURES && self.is_clamped(condition))
            && !condition.origin.rolled;
        let Some((register, negated)) = activation.routine.comparison_of(block) else { return };
        let Some(comparison) = activation.comparisons.iter().find(|each| each.register == register)
        else {
            return;
        };
        if condition.origin.is_data() || !(S::HAS_STAND_INS || condition.origin.is_exact()) {
            return;
        }
        let op = if stays_if != negated { comparison.op } else { comparison.op.negated() };
        let difference = self.trace.vectors.binary(
            BinaryOp::Sub,
            Integer::ADDRESS,
            comparison.left,
            comparison.right,
        );
        let mut test = ExitTest {
            block,
            op,
            difference,
            step: None,
            is_linear: false,
            may_jump: false,
            mask,
            trip: run.trips,
        };
        if let Some(index) = run.tests.iter().position(|test| test.block == block) {
            let last = run.tests.swap_remove(index);
            test.step =
                step_between(last.difference, difference).filter(|_| last.trip + 1 == run.trips);
            test.is_linear = test.step.is_some() && test.step == last.step;
            test.may_jump = !S::MEASURES
                && test.step == Some(0)
                && activation.routine.motion(run.index, register.into(), &mut Default::default())
                    != Motion::None;
        }
        run.tests.push(test);
    }

    /// Whether a condition is `counter < min(anything, constant)`, which the compiler unrolls to the constant.
    fn is_clamped(&self, condition: &Value) -> bool {
        let terms = &self.trace.terms;
        let Term::Binary { op: BinaryOp::Lt, left, right, .. } = terms[condition.term] else {
            return false;
        };
        let Term::Binary { op: BinaryOp::Min, left: first, right: second, .. } =
            terms[terms.unconverted(right)]
        else {
            return false;
        };
        let is_small =
            |bound| matches!(terms[bound], Term::Int(trips) if trips as u64 <= MOST_UNROLLED_TRIPS);
        terms.node(left).is_constant && (is_small(first) || is_small(second))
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
        // The replay needs every trip of a loop that synchronises.
        let is_followed = self.synchronisations() > run.synchronisations
            && run.phase == Phase::First
            && !run.exits.is_data()
            && !run.exits.guessed;
        if is_followed
            && self
                .replay
                .as_ref()
                .is_some_and(|replay| self.nest.steps_at(self.steps) > replay.nest_steps)
        {
            self.record_loop(activation, &run, &group.state, LoopEvent::Cut);
            activation.loops.push(run);
            return false;
        }
        let is_ready = !is_followed
            && run.phase == Phase::First
            && self.may_skip_early(activation, &mut run, group);
        let remaining = self.remaining_trips(&run);
        run.trips += 1;
        match (run.phase, remaining) {
            _ if is_followed => {}
            (Phase::Tail { until_trip } | Phase::Turning { until_trip }, _)
                if run.trips < until_trip => {}
            (Phase::Turning { .. }, _) => self.start_afresh(&mut run),
            (Phase::First, Some(_))
                if S::MEASURES
                    && self.counts
                    && self.skip_unevenly(activation, &mut run, group) => {}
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
        run.trip_starts.push(self.nest.position());
        let snapshot = Snapshot { values: group.values.clone(), store: group.state.store.clone() };
        run.earlier = [run.earlier[1].take(), Some(snapshot)];
        let fused = match run.unroll() {
            Unroll::Unspecified => policy::is_unrolled(self.steps - run.first_step, run.trips),
            unroll => unroll != Unroll::By(1),
        };
        let event = LoopEvent::Repeat { fused, is_rolled: run.is_rolled() };
        self.record_loop(activation, &run, &group.state, event);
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
        let skipped = remaining.saturating_sub(run.exits.is_exact().into());
        if let Some(turn) = self.next_turn(run, remaining) {
            if run.turns < MOST_TURNS && self.precision() != Precision::Minimal {
                return self.skip_to_turn(activation, run, group, turn);
            }
            self.leave_trips_out(activation, run);
        }
        self.pass_over(activation, run, group, skipped, run.exits);
        run.phase = Phase::Tail { until_trip: run.trips + TAIL_TRIPS + 1 };
        self.tails += 1;
    }

    fn skip_to_turn(
        &mut self,
        activation: &Activation<'a>,
        run: &mut LoopRun,
        group: &mut Group,
        turn: Turn,
    ) {
        let unit = if policy::is_unrolled(self.steps - run.first_step, run.trips) {
            policy::MERGED_TRIPS
        } else {
            1
        };
        let skipped = turn.after - turn.after % unit;
        let turning = (turn.after - skipped + 2).next_multiple_of(unit);
        self.settle(turn);
        // Whatever the length of the loop rests on, a trip that it makes has this number.
        self.pass_over(activation, run, group, skipped, Origin::default());
        self.start_afresh(run);
        run.turns += 1;
        run.phase = Phase::Turning { until_trip: turning };
    }

    /// Lets the trips since the latest start stand for `trips` more, whose number rests on `origin`.
    fn pass_over(
        &mut self,
        activation: &Activation<'a>,
        run: &mut LoopRun,
        group: &mut Group,
        trips: u64,
        origin: Origin,
    ) {
        if trips == 0 {
            return;
        }
        let factor = (run.trips + trips) as f64 / run.trips as f64;
        self.trace.events[run.first_event..].iter_mut().for_each(|event| event.weight *= factor);
        self.carry_over(activation, run, group, Some(trips), origin);
        self.record_loop(activation, run, &group.state, LoopEvent::Skip);
        self.trace.sampled_loops.entry((self.at.frame, run.index)).or_insert(true);
        run.skipped += trips;
    }

    /// The trips so far stand for none of those to come.
    fn start_afresh(&mut self, run: &mut LoopRun) {
        run.skipped += std::mem::take(&mut run.trips);
        (run.first_event, run.first_step) = (self.trace.events.len(), self.steps);
        run.phase = Phase::First;
        run.tests.clear();
        run.trip_starts.clear();
    }

    fn leave(&mut self, activation: &Activation<'a>, run: &mut LoopRun, group: &mut Group) {
        let is_tail = matches!(run.phase, Phase::Tail { .. });
        self.tails -= u32::from(is_tail);
        // A loop of unknown length has no last trip, and two show what one does to the next.
        if !is_tail && (run.exits.is_exact() || run.trips + run.skipped < 2) {
            self.leave_trips_out(activation, run);
        }
        if self.counts && !is_tail {
            self.record_loop(activation, run, &group.state, LoopEvent::Cut);
        }
        self.carry_over(activation, run, group, None, run.exits);
        self.record_loop(activation, run, &group.state, LoopEvent::Skip);
        *self.trace.sampled_loops.entry((self.at.frame, run.index)).or_insert(is_tail) &= is_tail;
        run.phase = Phase::Leaving { first_event: self.trace.events.len() };
    }

    fn leave_trips_out(&mut self, activation: &Activation<'a>, run: &LoopRun) {
        self.at.site = self.site_of(activation, run);
        S::leave_trips_out(self, activation.id, run.first_event);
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
