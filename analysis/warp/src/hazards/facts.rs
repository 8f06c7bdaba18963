//! The hazards of one kernel, each with its witness.
//!
//! A thread is named by its number in the block, with x running fastest. One mistake may be listed
//! once for each block that ran.

use gpulint_ir::{Name, ObjectId};

use crate::facts::{AccessForm, Operation, Place};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hazards {
    pub races: Vec<Race>,
    pub early_reads: Vec<EarlyRead>,
    pub missed_barriers: Vec<MissingThreads>,
    pub mask_mismatches: Vec<MaskMismatch>,
    pub overruns: Vec<Overrun>,
    pub global_overruns: Vec<super::GlobalOverrun>,
    pub unguarded_tails: Vec<super::UnguardedTail>,
    pub global_races: Vec<super::GlobalRace>,
    pub uninitialized_reads: Vec<UninitializedRead>,
    pub misalignments: Vec<Misalignment>,
    pub fragile_alignments: Vec<FragileAlignment>,
    pub missing_clobbers: Vec<MissingClobber>,
    pub requirements: Vec<Requirement>,
    pub warp_size_assumptions: Vec<WarpSizeAssumption>,
    pub partial_warpgroups: Vec<PartialWarpgroup>,
    pub reallocations: Vec<Reallocation>,
    pub copied_maps: Vec<CopiedMap>,
    /// The bulk copies whose bytes are no multiple of 16.
    pub ragged_copies: Vec<(Place, u32)>,
    pub uneven_barrier: Option<UnevenBarrier>,
    pub unwaited_loads: Vec<UnwaitedLoad>,
    /// These two come from the replay.
    pub unordered: Vec<super::Unordered>,
    pub deadlock: Option<super::Deadlock>,
}

impl Hazards {
    /// Takes in those of `other` that involve a wanted place.
    pub(super) fn absorb(&mut self, other: Self, is_wanted: impl Fn(&Place) -> bool) {
        fn take<T>(own: &mut Vec<T>, others: Vec<T>, is_wanted: impl Fn(&T) -> bool) {
            own.extend(others.into_iter().filter(is_wanted));
        }
        let either = |first: &ThreadAccess, second: &ThreadAccess| {
            is_wanted(&first.place) || is_wanted(&second.place)
        };
        take(&mut self.races, other.races, |it| either(&it.earlier, &it.later));
        take(&mut self.early_reads, other.early_reads, |it| either(&it.copy, &it.read));
        take(&mut self.missed_barriers, other.missed_barriers, |it| is_wanted(&it.place));
        take(&mut self.mask_mismatches, other.mask_mismatches, |it| match it {
            MaskMismatch::NamesAbsentLane { absence: MissingThreads { place, .. }, .. }
            | MaskMismatch::LeavesOutCaller { place, .. } => is_wanted(place),
        });
        take(&mut self.overruns, other.overruns, |it| is_wanted(&it.access.place));
        take(&mut self.global_overruns, other.global_overruns, |it| is_wanted(&it.access.place));
        take(&mut self.uninitialized_reads, other.uninitialized_reads, |it| {
            is_wanted(&it.read.place)
        });
        take(&mut self.fragile_alignments, other.fragile_alignments, |it| is_wanted(&it.place));
        take(&mut self.misalignments, other.misalignments, |it| is_wanted(&it.access.place));
        take(&mut self.missing_clobbers, other.missing_clobbers, |it| is_wanted(&it.place));
        take(&mut self.partial_warpgroups, other.partial_warpgroups, |it| is_wanted(&it.place));
        take(&mut self.ragged_copies, other.ragged_copies, |it| is_wanted(&it.0));
        take(&mut self.copied_maps, other.copied_maps, |it| is_wanted(&it.place));
        take(&mut self.unwaited_loads, other.unwaited_loads, |it| is_wanted(&it.place));
        if self.reallocations.is_empty() {
            self.reallocations = other.reallocations;
        }
        take(&mut self.requirements, other.requirements, |it| is_wanted(&it.place));
        take(&mut self.warp_size_assumptions, other.warp_size_assumptions, |it| {
            is_wanted(&it.place)
        });
    }
}

/// What has to hold for a hazard to arise. A hazard that has none is proven for its launch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Premise {
    /// The innermost branch on the way whose outcome is not known.
    pub condition: Option<Place>,
    /// The unknown arguments that the conditions and addresses rest on.
    pub unknowns: Vec<Name>,
    /// Whether it also depends on values in memory.
    pub rests_on_data: bool,
    /// Values of unknown arguments, with which it was found.
    pub example: Vec<(Name, i64)>,
}

/// One thread's part in an access.
#[derive(Clone, Debug, PartialEq)]
pub struct ThreadAccess {
    pub place: Place,
    pub thread: u32,
    pub operation: Operation,
    pub form: AccessForm,
}

/// Two threads use one byte of shared memory with nothing to order them, and one writes.
#[derive(Clone, Debug, PartialEq)]
pub struct Race {
    pub object: ObjectId,
    /// The byte, from the start of the object; `None` if stand-ins or data choose it.
    pub offset: Option<i64>,
    /// In program order.
    pub earlier: ThreadAccess,
    pub later: ThreadAccess,
    pub reach: RaceScope,
    /// Whether either access is `volatile`, or the two threads meet in a shuffle or vote in between.
    pub expects_lock_step: bool,
    /// Whether a loop goes round between the two.
    pub crosses_trips: bool,
    /// The access or branch before which a barrier would separate the two and meet every thread.
    pub barrier_before: Option<Place>,
    pub premise: Option<Premise>,
}

/// Which threads race.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RaceScope {
    /// Only lanes of one warp.
    Warp,
    /// Threads of different warps, between whose accesses each warp synchronises only itself.
    SynchronisedWarps,
    /// Threads of different warps, with no synchronisation at all.
    Block,
}

/// A read of shared memory that an asynchronous copy may not have filled yet.
#[derive(Clone, Debug, PartialEq)]
pub struct EarlyRead {
    pub object: ObjectId,
    pub offset: Option<i64>,
    pub copy: ThreadAccess,
    pub read: ThreadAccess,
    /// The latest wait since the copy.
    pub wait: Option<ShortWait>,
    pub premise: Option<Premise>,
}

/// A wait that does not cover a copy.
#[derive(Clone, Debug, PartialEq)]
pub struct ShortWait {
    pub place: Place,
    pub shortfall: Shortfall,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortfall {
    /// The copy was in no committed group yet.
    NotCommitted,
    /// It lets `allowed` groups stay in flight, and only `newer` were committed after the copy's.
    TooLenient { allowed: u64, newer: u64 },
    /// The thread that made the copy does not take part.
    OtherThreads,
}

/// A barrier or warp operation that one thread reaches and another does not.
#[derive(Clone, Debug, PartialEq)]
pub struct MissingThreads {
    pub place: Place,
    /// The branch where they diverge.
    pub branch: Place,
    /// `None` where that branch can split threads, but unknown values decide which.
    pub split: Option<DivergencePoint>,
    /// What the absent threads go on to do; `None` if they have nothing left.
    pub next_work: Option<Place>,
    pub premise: Option<Premise>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DivergencePoint {
    pub block: [u32; 3],
    pub present: u32,
    pub absent: u32,
    /// How many threads of the block arrive.
    pub arrivals: u32,
    /// The lanes of the present thread's warp that arrive.
    pub lanes: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MaskMismatch {
    NamesAbsentLane { mask: u64, absence: MissingThreads },
    LeavesOutCaller { mask: u64, place: Place, thread: u32, premise: Option<Premise> },
}

/// An access outside a shared or local array.
#[derive(Clone, Debug, PartialEq)]
pub struct Overrun {
    pub access: ThreadAccess,
    pub object: ObjectId,
    /// The object's bytes; the launch gives them for `extern __shared__`.
    pub size: u64,
    pub offset: i64,
    pub width: u32,
    /// Whether the first thread of a block of any shape does it.
    pub holds_for_any_shape: bool,
    pub premise: Option<Premise>,
}

/// A read of an element that nothing has written, whose value then goes to global memory.
#[derive(Clone, Debug, PartialEq)]
pub struct UninitializedRead {
    pub read: ThreadAccess,
    pub object: ObjectId,
    pub offset: i64,
    /// The store of a result that is computed from it.
    pub result: Place,
    pub premise: Option<Premise>,
}

/// A vector in shared memory that is aligned for only some sizes of the block along an axis.
#[derive(Clone, Debug, PartialEq)]
pub struct FragileAlignment {
    pub place: Place,
    pub axis: usize,
    pub width: u32,
}

/// An access whose address is not a multiple of its width.
#[derive(Clone, Debug, PartialEq)]
pub struct Misalignment {
    pub access: ThreadAccess,
    /// The variable or pointer parameter; empty if it has no name.
    pub name: Name,
    /// Bytes from where that starts or points.
    pub offset: i64,
    pub width: u32,
    pub proof: AlignmentProof,
    /// Whether the address is computed from `blockDim`.
    pub rests_on_shape: bool,
    pub premise: Option<Premise>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlignmentProof {
    /// The start is known to be aligned.
    AlignedStart,
    /// No start address aligns both this access and another at `other_offset`.
    Disagrees { other_offset: i64 },
    /// It is a shared array that declares too little alignment, so only luck could make this work.
    UsualStart,
}

/// An `asm` statement whose effect on memory the compiler is not told of.
#[derive(Clone, Debug, PartialEq)]
pub struct MissingClobber {
    pub place: Place,
    pub opcode: Name,
    /// Whether it writes memory. Otherwise it waits or fences.
    pub writes: bool,
    /// Whether C++ makes an access that the compiler could move across it, to the same array if it writes.
    pub is_observed: bool,
}

/// An intrinsic or opcode that the compiler will meet, with the targets that have it.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    pub place: Place,
    pub what: Name,
    pub availability: gpulint_ir::Availability,
}

/// A cross-lane operation that is written for 32 lanes, on a target that has 64.
#[derive(Clone, Debug, PartialEq)]
pub struct WarpSizeAssumption {
    pub place: Place,
    pub kind: AssumedBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssumedBy {
    /// A full mask of 32 bits.
    Mask,
    /// A reduction or scan whose longest step is 16 lanes.
    Steps,
    /// A read of lane 31, as the last one.
    LastLane,
    /// A ballot that is cut to 32 bits.
    NarrowBallot,
}

/// A `wgmma` or `setmaxnreg` that not every thread of a warpgroup runs.
#[derive(Clone, Debug, PartialEq)]
pub struct PartialWarpgroup {
    pub place: Place,
    pub is_product: bool,
    /// The warpgroup's number, and how many of its threads run it.
    pub group: u32,
    pub threads: u32,
}

/// The fewest registers that `setmaxnreg` leaves to each thread of a warpgroup.
#[derive(Clone, Debug, PartialEq)]
pub struct Reallocation {
    pub place: Place,
    pub threads: std::ops::Range<u32>,
    pub registers: u32,
}

/// A tensor copy whose map lies in the thread's own memory.
#[derive(Clone, Debug, PartialEq)]
pub struct CopiedMap {
    pub place: Place,
    /// The kernel's parameter that holds it, unless it is a local variable.
    pub parameter: Option<usize>,
}

/// The first load through a parameter that may happen before the kernel ahead has ended.
#[derive(Clone, Debug, PartialEq)]
pub struct UnwaitedLoad {
    pub place: Place,
    pub parameter: usize,
    /// The wait that it follows in the source, but may move above.
    pub wait: Option<Place>,
}

/// A barrier of the grid or of a cluster, which its blocks do not reach equally often.
#[derive(Clone, Debug, PartialEq)]
pub struct UnevenBarrier {
    pub place: Place,
    pub is_grid: bool,
    /// Two blocks, each with how often it arrives; `None` where an unknown value decides.
    pub counts: Option<[(u64, u64); 2]>,
    pub premise: Option<Premise>,
}
