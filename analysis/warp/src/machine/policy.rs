//! How much of a program runs: the budgets of a run, and the trips of each kind of loop.
//!
//! A *step* is one IR instruction. More trips give a truer mean and take longer, so these numbers trade
//! accuracy for speed. None stands for a property of a GPU, except those on unrolling.

use gpulint_ir::Unroll;

use crate::value::Origin;

/// Past this many steps, the run stops. Large real kernels need about a tenth of it.
pub(super) const MAX_STEPS: usize = 600_000;
/// The most per-thread numbers that a run computes; each that it keeps takes 8 bytes.
pub(super) const MAX_LANE_WORK: usize = 16_000_000;
/// The steps of a run after which its precision is minimal.
const FULL_RUN_STEPS: usize = 150_000;
/// A library's subscripts take many steps for what compiles to one instruction, so a run of its code has this
/// many times the steps.
pub(super) const LIBRARY_STEPS: usize = 6;
/// The steps of a loop nest after which its precision is reduced.
const FULL_NEST_STEPS: usize = 6_000;
/// In a run for the replay, a loop nest that synchronises runs every trip for this many steps. Each role of a
/// pipeline has its own nest. The pairs of blocks in a cluster share the steps.
pub(super) const REPLAY_NEST_STEPS: usize = 250_000;
/// Such a run stops after the steps of this many nests.
pub(super) const REPLAY_NESTS: usize = 8;
/// What the host's entries may take together, and what each later one then gets.
pub(super) const HOST_STEPS: usize = 2 * MAX_STEPS;
pub(super) const LATE_ENTRY_STEPS: usize = FULL_RUN_STEPS / 10;
/// At minimal precision, the host does not repeat a call that took more steps than this.
pub(super) const SLOW_CALL_STEPS: usize = 2_000;

/// Compilers do not unroll a longer loop unless told to.
pub(super) const MOST_UNROLLED_TRIPS: u64 = 128;
/// Nor one with more steps than this in a trip, its own loops unrolled.
const LARGEST_UNROLLED_TRIP: usize = 600;
/// A compiler merges the accesses of up to this many trips, so they run or are skipped together.
pub(crate) const MERGED_TRIPS: u64 = 4;

/// The trips that may run after a skip, for threads that leave a little later than the first.
pub(super) const TAIL_TRIPS: u64 = 3;
/// The most turns that one run of a loop is followed to.
pub(super) const MOST_TURNS: u32 = 8;
/// One trip shows what it does to the next.
const TRIPS_FOR_A_STEP: u64 = 2;
/// Two equal steps make a value linear.
const TRIPS_FOR_A_LINE: u64 = 3;

/// A loop has run enough once it has made `trips` trips that took more than `steps` in all.
struct Enough {
    trips: u64,
    steps: usize,
}

const fn after(trips: u64, steps: usize) -> Enough {
    Enough { trips, steps }
}

/// For any loop, on either side.
const OVER_BUDGET: Enough = after(TRIPS_FOR_A_STEP, 40_000);
/// In its place for a device loop that the launch decides but that cannot be skipped, as a persistent
/// kernel's over its tiles. Its later trips are lost, so it may take most of a run.
const OVER_BUDGET_UNCOUNTED: Enough = after(TRIPS_FOR_A_STEP, FULL_RUN_STEPS * 2 / 3);
/// On the device, for a loop whose remaining trips are known. The more a trip costs, the fewer run.
const COUNTED: [Enough; 4] = [
    after(4 * MERGED_TRIPS, 0),
    after(2 * MERGED_TRIPS, 300),
    after(MERGED_TRIPS, 2_000),
    after(0, 12_000),
];
/// For one whose count rests on a stand-in.
const ASSUMED: [Enough; 2] = [after(MERGED_TRIPS, 0), after(0, 12_000)];
/// For one that is about to end, again and again, as threads leave it one by one.
const ENDING: [Enough; 1] = [after(64, 0)];
/// For one that has exact tests which do not move linearly, such as the halving of a tile.
const UNCOUNTED: [Enough; 1] = [after(48, 0)];
/// The same on a stand-in, whose halving takes about 15 trips.
const UNCOUNTED_ASSUMED: [Enough; 2] = [after(20, 0), after(MERGED_TRIPS, 2_000)];
/// For one that data ends.
const ON_DATA: [Enough; 2] = [after(MERGED_TRIPS, 0), after(TRIPS_FOR_A_LINE, 1_000)];
/// The trips of a short loop often differ, as on the diagonals of a wavefront. It runs to its end if
/// it has no more trips than this, and the rest take no more steps than that.
const SHORT_TRIPS: u64 = 32;
const SHORT_REST_STEPS: u64 = 1_500;
/// A compiler unrolls a loop of at most this many steps a trip as far as this, if its addresses differ by
/// constants, and any other to [`MERGED_TRIPS`].
pub(crate) const SMALL_TRIP_STEPS: usize = 40;
pub(crate) const SMALL_TRIPS_UNROLLED: u64 = 16;

/// On the host, a short loop often launches another kernel on each trip. These run in full.
const HOST_COUNTED_TRIPS: u64 = 16;
const HOST_UNCOUNTED_TRIPS: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precision {
    Full,
    /// In a large loop nest: a loop runs only the trips that show how its values move.
    Reduced,
    /// Late in a long run: a loop runs one trip.
    Minimal,
}

impl Precision {
    pub fn of(run_steps: usize, lane_work: usize, nest_steps: usize) -> Self {
        if run_steps > FULL_RUN_STEPS || lane_work > MAX_LANE_WORK / 3 {
            Self::Minimal
        } else if nest_steps >= FULL_NEST_STEPS {
            Self::Reduced
        } else {
            Self::Full
        }
    }
}

/// Whether a compiler would unroll, unasked, trips of this size.
pub(super) fn is_unrolled(steps: usize, trips: u64) -> bool {
    steps <= LARGEST_UNROLLED_TRIP * trips as usize
}

/// Whether, below full precision, a loop may skip its remaining trips now: after a whole group of those that
/// a compiler merges, or after any if it merges none.
pub(super) fn is_early_skip_due(
    trips: u64,
    steps: usize,
    nest_steps: usize,
    unroll: Unroll,
) -> bool {
    let merges =
        is_unrolled(steps, trips) || unroll == Unroll::Full && nest_steps < 3 * FULL_NEST_STEPS;
    trips.is_multiple_of(MERGED_TRIPS) || !merges
}

/// How far a loop has come.
pub(super) struct Progress {
    pub trips: u64,
    pub steps: usize,
    /// `None` if no exit test moves linearly.
    pub remaining: Option<u64>,
    /// What the exit tests rest on.
    pub exits: Origin,
    pub has_constant_bounds: bool,
}

impl Progress {
    fn has_reached(&self, limits: &[Enough]) -> bool {
        limits.iter().any(|limit| self.trips >= limit.trips && self.steps > limit.steps)
    }

    pub fn is_over_budget(&self, is_on_device: bool) -> bool {
        let would_lose_trips = is_on_device && self.remaining.is_none() && self.exits.is_exact();
        self.has_reached(&[if would_lose_trips { OVER_BUDGET_UNCOUNTED } else { OVER_BUDGET }])
    }

    fn is_short(&self, left: u64) -> bool {
        self.trips + left <= SHORT_TRIPS
            && self.steps as u64 * left <= SHORT_REST_STEPS * self.trips
    }

    /// For totals, the trips that a compiler unrolls together show all.
    pub fn is_enough_to_count(&self) -> bool {
        match self.remaining {
            Some(left @ 2..) if !self.is_short(left) => {
                let is_small = self.steps <= SMALL_TRIP_STEPS * self.trips as usize;
                let group = if is_small { SMALL_TRIPS_UNROLLED } else { MERGED_TRIPS };
                self.trips.is_multiple_of(group)
            }
            _ => self.is_enough_on_device(),
        }
    }

    pub fn is_enough_on_device(&self) -> bool {
        let is_exact = self.exits.is_exact();
        self.has_reached(match self.remaining {
            Some(0..=1) => &ENDING,
            Some(left) if is_exact && self.is_short(left) => &[],
            Some(_) if is_exact => &COUNTED,
            Some(_) => &ASSUMED,
            None if is_exact => &UNCOUNTED,
            None if self.exits.is_data() => &ON_DATA,
            None => &UNCOUNTED_ASSUMED,
        })
    }

    pub fn is_enough_on_host(&self) -> bool {
        match self.remaining {
            Some(left) => self.trips >= TRIPS_FOR_A_LINE && self.trips + left > HOST_COUNTED_TRIPS,
            None if self.exits.is_exact() || self.has_constant_bounds => {
                self.trips >= HOST_UNCOUNTED_TRIPS
            }
            None => self.trips >= TRIPS_FOR_A_STEP,
        }
    }
}
