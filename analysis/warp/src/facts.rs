//! What the evaluator learns about one kernel under one launch, on one target.
//!
//! Facts hold no positions. A [`Place`] is resolved with the program's `SourceMap::stack`.

use std::collections::BTreeSet;

use gpulint_hardware::{BankSchedule, Request, Target};
use gpulint_ir::{BranchKind, Feature, Name, ObjectId, Program, SiteId, Space};

/// A site, after the chain of calls that leads to it from the entry, outermost first.
pub type Place = Vec<SiteId>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KernelFacts {
    /// One for each place, space and operation, those that no run reached included.
    pub accesses: Vec<AccessFacts>,
    /// One for each place; the branches of `a && b` are one.
    pub branches: Vec<BranchFacts>,
    pub loops: Vec<LoopFacts>,
    pub registers: RegisterEstimate,
    /// Bytes of `__shared__` variables, or `None` if the size of one is unknown.
    pub static_shared: Option<u64>,
    pub uses_dynamic_shared: bool,
    pub has_barrier: bool,
    pub features: BTreeSet<Feature>,
    /// Per-thread arrays that are indexed by values which stay variable after unrolling.
    pub local_arrays: Vec<LocalArray>,
    /// Takes a run of its own, so it is filled when it is first wanted: see [`crate::workload`].
    pub workload: std::sync::OnceLock<Option<crate::Workload>>,
    pub patterns: crate::Patterns,
    pub hazards: crate::Hazards,
    /// Where warps hand work to one another through barriers of their own.
    pub pipeline: Option<crate::Pipeline>,
    /// Why parts of the kernel were not understood; empty if all of it was.
    pub incomplete: Vec<Incomplete>,
    /// Where a finding could hide in code that was understood.
    pub unchecked: Vec<Incomplete>,
}

impl KernelFacts {
    /// All that was left out, the gravest first.
    pub fn gaps(&self) -> impl Iterator<Item = &Incomplete> {
        self.incomplete.iter().chain(&self.unchecked)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operation {
    Load,
    Store,
    Atomic,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AccessFacts {
    pub place: Place,
    pub space: Space,
    pub operation: Operation,
    pub form: AccessForm,
    /// Bytes for each lane, after the compiler has merged neighbouring accesses.
    pub width: u32,
    /// The variable, where the address is inside one.
    pub object: Option<ObjectId>,
    /// That variable's name, or the pointer parameter's: `tile`, `params.input`.
    pub name: Option<Name>,
    pub cost: Result<MeanCost, Undecided>,
    /// The unknown values that the cost rests on.
    pub assumes: Vec<Name>,
    /// About how many requests one warp makes here, with the loop trips that were skipped.
    pub requests: f64,
    /// The request that is furthest from ideal, or a typical one. Present when the cost is.
    pub sample: Option<Sample>,
    /// The distance between the addresses of neighbouring threads.
    pub stride: Option<Stride>,
    /// Whether this and nearby accesses of the warp together use nearly every byte that it fetches,
    /// as the fields of a `float3` do. Only meaningful for global memory.
    pub neighbours_fill_sectors: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessForm {
    Plain,
    AsyncCopy,
    /// `ldmatrix` or `stmatrix`.
    Matrix,
    /// A `wmma` tile.
    Fragment,
}

/// The mean over the requests that ran: sectors, wavefronts, or distinct constant addresses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeanCost {
    pub cost: f64,
    pub ideal: f64,
}

impl MeanCost {
    pub fn ratio(self) -> f64 {
        self.cost / self.ideal
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undecided {
    /// No run got here.
    NotReached,
    /// The cost depends on values in memory.
    Data,
    /// The cost depends on the unknown values in `assumes`.
    Arguments,
    /// The address, or the way the hardware serves it, is not modelled.
    NotModelled,
}

/// One request of one warp.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The warp's number in its block.
    pub warp: u32,
    /// Each lane's byte offset from the start of the variable or allocation; `None` if inactive.
    pub offsets: Vec<Option<i64>>,
    pub cost: u32,
    pub ideal: u32,
}

impl Sample {
    /// Asks the hardware model about this request, with `width` bytes for each lane.
    pub fn as_request<T>(&self, width: u32, ask: impl FnOnce(&Request) -> T) -> T {
        let addresses: Vec<i64> = self.offsets.iter().map(|offset| offset.unwrap_or(0)).collect();
        let active =
            self.offsets.iter().rev().fold(0, |mask, lane| mask << 1 | u64::from(lane.is_some()));
        ask(&Request { addresses: &addresses, active, width })
    }

    /// How shared memory serves it.
    pub fn bank_schedule(
        &self,
        target: Target,
        width: u32,
        operation: Operation,
        form: AccessForm,
    ) -> BankSchedule {
        self.as_request(width, |request| match form {
            AccessForm::Matrix => target.matrix_schedule(request),
            _ => target.shared_schedule(request, operation == Operation::Load),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stride {
    Bytes(i64),
    /// `elements` is an expression in the user's names, such as `n` or `2 * params.pitch`.
    Symbolic {
        elements: String,
        element_bytes: u32,
        /// A factor that is used as nothing but a stride, so that callers may well pass 1.
        may_be_one: Option<Name>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct BranchFacts {
    pub place: Place,
    pub kind: BranchKind,
    /// The share of executions in which a warp splits; `None` if that depends on data, or if no run
    /// got here.
    pub divergent: Option<f64>,
    pub assumes: Vec<Name>,
    /// An execution that splits a warp.
    pub sample: Option<Split>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub warp: u32,
    /// The side where the condition holds, then the other.
    pub arms: [Arm; 2],
    /// The share of splits in which the lanes of neither side form one unbroken run.
    pub scattered: f64,
    /// Whether the lanes have just exchanged values, as before one of each group stores its sum.
    pub follows_shuffle: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Arm {
    pub lanes: u64,
    /// About how many instructions run on this side before the lanes join again.
    pub instructions: f64,
    pub has_loop: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoopFacts {
    pub place: Place,
    /// The most trips that a thread makes, where the launch decides that.
    pub trips: Option<u64>,
}

/// An estimate from liveness of what ptxas will allocate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RegisterEstimate {
    pub count: u32,
    pub features: crate::RegisterFeatures,
    /// Where the most values are live.
    pub peak: Place,
    /// The 32-bit values that are live at each place.
    pub live: Vec<(Place, u32)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LocalArray {
    pub object: ObjectId,
    /// An access whose index is variable.
    pub place: Place,
    /// Whether that index comes from a loop that could be unrolled, rather than from data or the
    /// thread's number.
    pub index_is_loop_counter: bool,
    /// Whether some store has a variable index.
    pub is_written: bool,
}

impl LocalArray {
    /// Whether it is too large for the chain of selects with which ptxas keeps small arrays in registers.
    pub fn is_in_memory(&self, program: &Program) -> bool {
        /// The most bytes that ptxas was seen to keep so, if they are written at a variable index or only read.
        const SELECTED_WHEN_WRITTEN: u64 = 16;
        const SELECTED_WHEN_READ: u64 = 128;
        let is_written = self.index_is_loop_counter || self.is_written;
        let selected = if is_written { SELECTED_WHEN_WRITTEN } else { SELECTED_WHEN_READ };
        program.object(self.object).size.is_some_and(|size| size > selected)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incomplete {
    pub place: Place,
    pub reason: Name,
}

impl Incomplete {
    /// Adds a gap to a list that keeps the first place of each reason.
    pub(crate) fn note(list: &mut Vec<Self>, reason: &str, place: impl FnOnce() -> Place) {
        const MOST_REASONS: usize = 16;
        if list.len() < MOST_REASONS && list.iter().all(|each| &*each.reason != reason) {
            list.push(Self { place: place(), reason: reason.into() });
        }
    }
}
