//! When a loop has run enough trips, and how many remain.

use gpulint_ir::BinaryOp;

use super::{ExitTest, LoopRun, steady_step};
use crate::machine::control::{Activation, Group};
use crate::machine::policy::{self, Precision, Progress};
use crate::machine::{Machine, Side};
use crate::value::Base;
use crate::value::store::{Cell, Store};

impl<'a, S: Side> Machine<'a, S> {
    /// Whether a large nest may skip the rest of a loop after two or four trips, sooner than
    /// [`Self::has_seen_enough`] would. If so, this also settles which exit tests are linear.
    pub(super) fn may_skip_early(
        &self,
        activation: &Activation<'a>,
        run: &mut LoopRun,
        group: &Group,
    ) -> bool {
        let [Some(_), Some(latest)] = &run.earlier else { return false };
        let (trips, steps) = (run.trips + 1, self.steps - run.first_step);
        if !S::MEASURES
            || self.precision() == Precision::Full
            || !policy::is_early_skip_due(
                trips,
                steps,
                self.nest.steps_at(self.steps),
                run.unroll(),
            )
        {
            return false;
        }
        // Skipping would lose a table of indices that the loop is filling.
        if run.exits.is_exact() && fills_table(&latest.store, &group.state.store) {
            return false;
        }
        presume_linear_tests(activation, run, group);
        true
    }

    /// Whether to stop running trips, be it to skip the `remaining` ones or to leave the loop.
    pub(super) fn has_seen_enough(&self, run: &LoopRun, remaining: Option<u64>) -> bool {
        let LoopRun { trips, exits, has_constant_bounds, .. } = *run;
        let progress = Progress {
            trips,
            steps: self.steps - run.first_step,
            remaining,
            exits,
            has_constant_bounds,
        };
        self.precision() == Precision::Minimal
            || progress.is_over_budget(S::MEASURES)
            || if self.counts {
                progress.is_enough_to_count()
            } else {
                S::has_run_enough(&progress)
            }
    }

    /// How many more times every thread will pass the exit tests that move linearly.
    pub(super) fn remaining_trips(&mut self, run: &LoopRun) -> Option<u64> {
        // What the host skips to stays exact, so no exit may be due on a trip that it cannot foresee.
        if !S::MEASURES
            && run.tests.iter().any(|test| test.may_jump || !test.is_linear && test.step.is_some())
        {
            return None;
        }
        let current = run.tests.iter().filter(|test| test.is_linear && test.trip == run.trips);
        current
            .filter_map(|test| test.passes(self.trace.vectors.range_in(test.difference, test.mask)))
            .min()
    }
}

impl ExitTest {
    /// How many more times all threads pass it, whose differences lie in this range.
    pub(super) fn passes(&self, (least, most): (i64, i64)) -> Option<u64> {
        let (least, most, step) = (i128::from(least), i128::from(most), i128::from(self.step?));
        let passes = match self.op {
            BinaryOp::Lt if step > 0 => (-most - 1) / step,
            BinaryOp::Le if step > 0 => -most / step,
            BinaryOp::Gt if step < 0 => (least - 1) / -step,
            BinaryOp::Ge if step < 0 => least / -step,
            BinaryOp::Ne
                if step != 0
                    && least % step == 0
                    && most % step == 0
                    && least.signum() == -step.signum() =>
            {
                least.abs().min(most.abs()) / step.abs() - 1
            }
            _ => return None,
        };
        Some(passes.clamp(0, 1 << 40) as u64)
    }
}

/// Whether some variable holds more indices `after` a trip than `before` it.
fn fills_table(before: &Store, after: &Store) -> bool {
    let is_index = |cell: &&Cell| !cell.value.is_float && !cell.value.origin.is_data();
    let count = |store: &Store, base: Base| {
        store.get(base).map_or(0, |each| each.cells.iter().filter(is_index).count())
    };
    after.differences(before).iter().any(|&base| count(after, base) > count(before, base))
}

/// After two trips an exit test has made only one step. It counts as linear if a counter makes the same.
fn presume_linear_tests(activation: &Activation, run: &mut LoopRun, group: &Group) {
    let [Some(first), Some(second)] = &run.earlier else { return };
    let routine = activation.routine;
    let live = routine.live_in(routine.flow.loops[run.index].header);
    for test in run.tests.iter_mut().filter(|test| !test.is_linear) {
        let Some(size) = test.step.map(i64::unsigned_abs).filter(|&size| size > 0) else {
            continue;
        };
        test.is_linear = live.iter().enumerate().any(|(slot, &register)| {
            let history = [first.values[slot], second.values[slot], group.values[slot]];
            steady_step(history).is_some_and(|step| step.unsigned_abs() == size)
                && routine.is_induction(run.index, register)
        });
    }
}
