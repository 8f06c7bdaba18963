//! The hazards of global memory, each with its witness.

use gpulint_ir::{Name, ObjectId};

use crate::{Place, Premise, ThreadAccess};

/// An access outside an allocation, or outside a `__device__` or `__constant__` array.
#[derive(Clone, Debug, PartialEq)]
pub struct GlobalOverrun {
    pub access: ThreadAccess,
    pub block: [u32; 3],
    pub name: Name,
    pub object: Option<ObjectId>,
    pub size: u64,
    /// From the start of the allocation, which the pointer may lie past.
    pub offset: i64,
    pub width: u32,
    /// The arguments that the address is computed from.
    pub inputs: Vec<Name>,
    pub premise: Option<Premise>,
}

/// Accesses whose index passes a size in the last block, unless a tile happens to divide that size.
#[derive(Clone, Debug, PartialEq)]
pub struct UnguardedTail {
    pub cause: TailCause,
    /// Each with the name of its pointer. There is at least one.
    pub accesses: Vec<(Place, Name)>,
    /// Where the index is computed.
    pub index: Place,
    /// The parameter that holds the size.
    pub size: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TailCause {
    /// The grid is rounded up along this axis. A thread `may_return` if no other waits for it.
    Untested { axis: usize, tile: u32, may_return: bool },
    /// Other accesses have this test of the index.
    TestedElsewhere(Place),
    /// This test covers only the first of so many elements.
    Vector { test: Place, elements: i64 },
}

#[derive(Clone, Debug, PartialEq)]
pub struct GlobalRace {
    pub place: Place,
    pub name: Name,
    pub kind: GlobalRaceKind,
    pub premise: Option<Premise>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GlobalRaceKind {
    /// Two threads store different values to one address, or each `updates` what it has read there.
    Store { threads: [u32; 2], blocks: [[u32; 3]; 2], updates: bool },
    /// A thread signals for its block, with no barrier since this store of the other warps.
    Signal { thread: u32, store: Place },
}
