//! What the replay finds: a pipeline's structure, and its mistakes.

use std::ops::Range;

use gpulint_ir::{AsyncUnit, ObjectId};

use crate::facts::{Operation, Place};
use crate::hazards::Premise;

#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    pub roles: Vec<WarpRole>,
    pub barriers: Vec<BarrierRing>,
    /// The blocks that were replayed together.
    pub blocks: u32,
    /// Whether the size of some copy is not known, so that it was taken to be what its barrier expects.
    pub assumes_bytes: bool,
}

/// Neighbouring warps that wait at the same places.
#[derive(Clone, Debug, PartialEq)]
pub struct WarpRole {
    pub threads: Range<u32>,
    /// Its first wait that no other role shares.
    pub place: Option<Place>,
    pub work: Vec<RoleWork>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RoleWork {
    CopiesIn,
    Multiplies,
    Reads,
    Writes,
    CopiesOut,
}

/// The barriers that one statement sets up or first uses: one for each stage.
#[derive(Clone, Debug, PartialEq)]
pub struct BarrierRing {
    pub place: Place,
    pub first: BarrierName,
    pub stages: u32,
    /// What completes a phase.
    pub arrivals: u32,
    pub bytes: u32,
    /// Indices into [`Pipeline::roles`].
    pub arriving: Vec<usize>,
    pub waiting: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BarrierName {
    Mbarrier(SharedByte),
    Numbered(u32),
}

/// A byte of the shared memory of the block with this rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharedByte {
    pub block: u32,
    pub object: ObjectId,
    pub offset: i64,
}

/// No warp can go on.
#[derive(Clone, Debug, PartialEq)]
pub struct Deadlock {
    /// The likeliest cause first.
    pub waits: Vec<StuckWait>,
    pub premise: Option<Premise>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StuckWait {
    pub place: Place,
    pub block: u32,
    /// From the first thread that waits there to the last.
    pub threads: Range<u32>,
    pub on: Awaited,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Awaited {
    Phase(OpenPhase),
    /// A named barrier with a count of threads.
    Threads {
        number: u32,
        needed: u32,
        arrived: u32,
    },
    Block,
    Cluster,
}

/// The phase that an `mbarrier` is in.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenPhase {
    pub barrier: SharedByte,
    pub init: Place,
    pub phase: u32,
    pub needed: i64,
    pub arrived: i64,
    pub expected: i64,
    pub delivered: i64,
    /// Where the bytes were announced.
    pub expectation: Option<Place>,
}

/// Two uses of the same memory that need an order, and have none.
#[derive(Clone, Debug, PartialEq)]
pub struct Unordered {
    pub storage: Location,
    /// The one that should come first, where that can be told.
    pub earlier: Party,
    /// `None` where it is the start or the end of a block.
    pub later: Option<Party>,
    pub missing: MissingEdge,
    pub premise: Option<Premise>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Location {
    Shared(SharedByte),
    /// A column of tensor memory.
    Column(u32),
    Accumulator,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Party {
    pub place: Place,
    pub block: u32,
    pub thread: u32,
    /// The unit that does it for the thread.
    pub unit: Option<AsyncUnit>,
    pub operation: Operation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MissingEdge {
    /// A wait for the earlier one to finish, at this barrier or else for its group.
    Wait(Option<SharedByte>),
    /// Any synchronisation between the two threads.
    Barrier,
    /// The same, after the `init` of an `mbarrier`.
    Initialisation,
    /// With the writer's next synchronisation, before which it belongs.
    ProxyFence(Option<Place>),
    /// The block whose memory is used may not have started, or may have ended.
    BlockStart,
    BlockEnd,
}
