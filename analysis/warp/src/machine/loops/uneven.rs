//! Accounts for the trips of a loop that threads leave at different times, as in `j < threadIdx.x`.

use super::{LoopRun, Phase};
use crate::machine::control::{Activation, Group};
use crate::machine::policy::{MERGED_TRIPS, TAIL_TRIPS};
use crate::machine::{Machine, Side};
use crate::trace::LoopEvent;

impl<'a, S: Side> Machine<'a, S> {
    /// Skips the trips that remain to the mean warp, and leaves the loop. Returns false, and does
    /// nothing, if the threads leave about together.
    pub(super) fn skip_unevenly(
        &mut self,
        activation: &Activation<'a>,
        run: &mut LoopRun,
        group: &mut Group,
    ) -> bool {
        let current =
            || run.tests.iter().filter(|test| test.is_linear && test.trip + 1 == run.trips);
        if !run.trips.is_multiple_of(MERGED_TRIPS)
            || current().all(|test| test.difference.uniform().is_some())
        {
            return false;
        }
        let vectors = &mut self.trace.vectors;
        let tests: Vec<_> =
            current().map(|test| (test, vectors.numbers(test.difference))).collect();
        let remaining = |thread: usize| {
            let passes = tests.iter().filter_map(|(test, (values, offset))| {
                let difference = values[thread].wrapping_add(*offset);
                test.passes((difference, difference))
            });
            (thread / vectors.warp_size, passes.min().unwrap_or(0))
        };
        let threads: Vec<(usize, u64)> =
            vectors.masks[group.state.mask].threads().map(remaining).collect();
        let trips = || threads.iter().map(|&(_, trips)| trips);
        let (least, most) = (trips().min().unwrap_or(0), trips().max().unwrap_or(0));
        if most - least < TAIL_TRIPS {
            return false;
        }
        let warps = threads.chunk_by(|a, b| a.0 == b.0);
        let longest = warps.clone().filter_map(|warp| warp.iter().map(|&(_, trips)| trips).max());
        let skipped = longest.sum::<u64>() / warps.count() as u64;
        let share = |trips: u64| (run.trips + trips) as f64 / (run.trips + skipped) as f64;
        let event = LoopEvent::Uneven {
            longest: share(most),
            lanes: share(trips().sum::<u64>() / threads.len() as u64),
        };
        self.pass_over(activation, run, group, skipped, run.exits);
        self.record_loop(activation, run, &group.state, event);
        run.phase = Phase::Leaving { first_event: self.trace.events.len() };
        true
    }
}
