//! The one change that would gain most, whether or not a rule reports its cause.

use gpulint_ir::Space;
use gpulint_warp::Operation;

use crate::{Bound, Estimate, Execution, HardwareUnit};

/// A smaller gain is within the model's error.
const LEAST_GAIN: f64 = 1.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Improvement {
    Coalesce,
    RemoveBankConflicts,
    KeepInRegisters,
    CombineAtomics,
    Reconverge,
    CompleteWarps,
    SinglePrecision,
    FillCard,
    RaiseOccupancy,
    /// Several elements for each thread, loaded together.
    MoreInFlight,
    /// Keep what a block reads again, and so read it once.
    KeepData,
    /// Use each value that is loaded for several results.
    ReuseInRegisters,
}

impl Execution {
    /// With its gain. `now` is this execution's own estimate.
    pub fn best_change(&self, now: &Estimate) -> Option<(Improvement, f64)> {
        let changes = [
            Improvement::Coalesce,
            Improvement::RemoveBankConflicts,
            Improvement::KeepInRegisters,
            Improvement::CombineAtomics,
            Improvement::Reconverge,
            Improvement::CompleteWarps,
            Improvement::SinglePrecision,
            Improvement::FillCard,
            Improvement::RaiseOccupancy,
            Improvement::MoreInFlight,
            Improvement::KeepData,
            Improvement::ReuseInRegisters,
        ];
        let gains = changes
            .into_iter()
            .filter(|&change| self.allows(change, now))
            .map(|change| (change, self.gain(now.microseconds, |mended| mended.apply(change))));
        // The earlier changes are the more definite, and win a near tie.
        gains
            .filter(|&(_, gain)| gain >= LEAST_GAIN)
            .reduce(|best, next| if next.1 > best.1 * LEAST_GAIN { next } else { best })
    }

    fn allows(&self, change: Improvement, now: &Estimate) -> bool {
        let (mut accesses, mut operations) =
            (self.workload.accesses.iter(), self.workload.operations.iter());
        match change {
            Improvement::Coalesce => {
                accesses.any(|it| {
                    it.space == Space::Global && it.actual.sectors >= 2.0 * it.ideal.sectors
                }) && self.workload.patterns.iter().all(|it| it.table_bytes.is_none())
            }
            Improvement::RemoveBankConflicts => {
                accesses.any(|it| it.space == Space::Shared && it.actual.passes > it.ideal.passes)
            }
            Improvement::KeepInRegisters => {
                accesses.any(|it| it.space == Space::Local && it.requests > 0.0)
            }
            Improvement::CombineAtomics => now.bound == Bound::Atomics,
            Improvement::Reconverge => {
                operations.any(|it| it.activity.split_by.is_some() && it.activity.lanes < 1.0)
            }
            Improvement::CompleteWarps => !self.demand.threads.is_multiple_of(self.target.lanes()),
            Improvement::SinglePrecision => operations.any(|it| it.single.is_some()),
            Improvement::FillCard => {
                self.blocks * 2.0 <= self.resident * self.multiprocessors()
                    && self.parallel_trips() >= 2.0
            }
            Improvement::RaiseOccupancy | Improvement::MoreInFlight => now.bound == Bound::Latency,
            Improvement::KeepData => now.l2_bytes > 1.5 * now.needed_bytes,
            Improvement::ReuseInRegisters => now.bound == Bound::Unit(HardwareUnit::L1),
        }
    }

    fn apply(&mut self, change: Improvement) {
        /// The elements or results that a thread takes at once.
        const TILE: f64 = 4.0;
        let all = &|_: &[_]| true;
        match change {
            Improvement::Coalesce => self.make_contiguous(Space::Global, all),
            Improvement::RemoveBankConflicts => self.make_contiguous(Space::Shared, all),
            Improvement::KeepInRegisters => self.keep_in_registers(None),
            Improvement::CombineAtomics => self.combine_atomics(all),
            Improvement::Reconverge => self.reconverge(all),
            Improvement::CompleteWarps => self.complete_warps(),
            Improvement::SinglePrecision => self.use_single_precision(all),
            Improvement::FillCard => self.fill_card(self.parallel_trips()),
            Improvement::RaiseOccupancy => self.raise_occupancy(1.0),
            Improvement::MoreInFlight => self.widen(TILE, &|_| false),
            Improvement::KeepData => self.keeps_all = true,
            Improvement::ReuseInRegisters => {
                let loads =
                    self.workload.accesses.iter_mut().filter(|it| it.operation == Operation::Load);
                loads.for_each(|access| access.actual.passes /= TILE);
            }
        }
    }

    /// The trips of the longest nest that walks through global memory, which more blocks could share. A loop
    /// that stays at its addresses is taken to be steps in time.
    pub fn parallel_trips(&self) -> f64 {
        let trips = self.workload.patterns.iter().map(|pattern| {
            let walking = pattern.loops.iter().filter(|(_, trips)| trips.stride > 0);
            walking.map(|(_, trips)| trips.count).product::<f64>()
        });
        trips.fold(1.0, f64::max)
    }
}
