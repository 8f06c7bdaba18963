//! The instructions of pipelines: barriers between parts of a block or a cluster, and the units that work
//! beside the threads. Their operands are [`Operand`](crate::Operand)s in a program, and values in a trace.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Async<T> {
    /// With no count of `threads`, the whole block takes part.
    NamedBarrier {
        number: T,
        threads: Option<T>,
        waits: bool,
    },
    ClusterArrive,
    ClusterWait,
    /// `mapa`. Its result is the same place in the shared memory of the block of that rank.
    MapAddress {
        address: T,
        rank: T,
    },
    /// The result of a wait says whether the phase is complete.
    Mbarrier {
        op: MbarrierOp,
        address: T,
        value: T,
    },
    /// An arrival that follows all the work that the thread has given to a unit. If it does not
    /// `count`, it only holds the phase back until then.
    ArriveAfter {
        unit: AsyncUnit,
        address: T,
        counts: bool,
        multicast: Option<T>,
    },
    Copy(BulkCopy<T>),
    /// `wgmma.mma_async`, after the instruction that defines its accumulators.
    GroupProduct {
        operands: Vec<SharedMatrix<T>>,
        accumulators: Vec<T>,
        /// The multiply-adds of each thread, counted as if on 16 bits.
        products: u16,
    },
    /// `tcgen05.mma` or `tcgen05.cp`, which write tensor memory from `column` on.
    TensorProduct {
        operands: Vec<SharedMatrix<T>>,
        column: T,
    },
    /// `tcgen05.alloc`, which writes the first of its columns to `slot`.
    AllocateColumns {
        slot: T,
        count: T,
    },
    /// `tcgen05.ld` or `tcgen05.st`.
    AccessColumns {
        first: T,
        count: u32,
        is_store: bool,
    },
    Commit(AsyncUnit),
    /// Waits until at most `pending` committed groups are in flight.
    Wait {
        unit: AsyncUnit,
        pending: T,
    },
    /// `fence.proxy.async`, for shared memory.
    ProxyFence,
    /// `setmaxnreg`.
    SetRegisters {
        count: T,
    },
    /// `griddepcontrol.wait`.
    WaitForGrid,
}

/// Each names the meaning of its `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MbarrierOp {
    /// The arrivals that each phase needs.
    Init,
    /// How many arrivals it counts for.
    Arrive,
    /// The same, and later phases need that many fewer.
    ArriveAndDrop,
    ExpectBytes,
    CompleteBytes,
    /// The parity of the phase to wait for.
    WaitParity,
    /// The state that the thread's latest arrival gave.
    WaitState,
}

impl MbarrierOp {
    pub fn is_wait(self) -> bool {
        matches!(self, Self::WaitParity | Self::WaitState)
    }
}

/// What works in the background.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AsyncUnit {
    /// `cp.async`.
    Copy,
    /// `cp.async.bulk`: the tensor memory accelerator.
    BulkCopy,
    /// `wgmma`.
    GroupProduct,
    /// `tcgen05.mma`.
    TensorProduct,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BulkCopy<T> {
    /// The sides that lie in shared memory.
    pub to: Option<T>,
    pub from: Option<T>,
    pub extent: CopyExtent<T>,
    /// Where its bytes are counted. Without one, it joins the thread's next bulk group.
    pub barrier: Option<T>,
    /// The ranks of the blocks that each get the data, as bits.
    pub multicast: Option<T>,
    /// `.cta_group::2`: the barrier may lie in the other block of a receiver's pair.
    pub is_paired: bool,
    /// It combines its data with what is there.
    pub reduces: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CopyExtent<T> {
    Bytes {
        bytes: T,
        global: Option<T>,
    },
    /// The box of the `CUtensorMap` at `map`.
    Box {
        map: T,
        coordinates: Vec<T>,
    },
}

/// An operand that the tensor cores read from shared memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SharedMatrix<T> {
    pub descriptor: T,
    /// How many groups of eight rows are known to follow one another at the descriptor's stride.
    pub groups: u32,
}

impl<T> Async<T> {
    pub fn map<U>(&self, mut f: impl FnMut(&T) -> U) -> Async<U> {
        let mut matrices = |operands: &[SharedMatrix<T>]| {
            let map = |it: &SharedMatrix<T>| SharedMatrix {
                descriptor: f(&it.descriptor),
                groups: it.groups,
            };
            operands.iter().map(map).collect()
        };
        match *self {
            Self::NamedBarrier { ref number, ref threads, waits } => {
                Async::NamedBarrier { number: f(number), threads: threads.as_ref().map(f), waits }
            }
            Self::ClusterArrive => Async::ClusterArrive,
            Self::ClusterWait => Async::ClusterWait,
            Self::MapAddress { ref address, ref rank } => {
                Async::MapAddress { address: f(address), rank: f(rank) }
            }
            Self::Mbarrier { op, ref address, ref value } => {
                Async::Mbarrier { op, address: f(address), value: f(value) }
            }
            Self::ArriveAfter { unit, ref address, counts, ref multicast } => Async::ArriveAfter {
                unit,
                address: f(address),
                counts,
                multicast: multicast.as_ref().map(f),
            },
            Self::Copy(ref copy) => Async::Copy(copy.map(f)),
            Self::GroupProduct { ref operands, ref accumulators, products } => {
                Async::GroupProduct {
                    operands: matrices(operands),
                    accumulators: accumulators.iter().map(f).collect(),
                    products,
                }
            }
            Self::TensorProduct { ref operands, ref column } => {
                Async::TensorProduct { operands: matrices(operands), column: f(column) }
            }
            Self::AllocateColumns { ref slot, ref count } => {
                Async::AllocateColumns { slot: f(slot), count: f(count) }
            }
            Self::AccessColumns { ref first, count, is_store } => {
                Async::AccessColumns { first: f(first), count, is_store }
            }
            Self::Commit(unit) => Async::Commit(unit),
            Self::Wait { unit, ref pending } => Async::Wait { unit, pending: f(pending) },
            Self::ProxyFence => Async::ProxyFence,
            Self::SetRegisters { ref count } => Async::SetRegisters { count: f(count) },
            Self::WaitForGrid => Async::WaitForGrid,
        }
    }

    /// Whether it has a part in the order of accesses to shared memory.
    pub fn synchronises(&self) -> bool {
        !matches!(self, Self::SetRegisters { .. } | Self::WaitForGrid)
    }
}

impl<T> BulkCopy<T> {
    fn map<U>(&self, mut f: impl FnMut(&T) -> U) -> BulkCopy<U> {
        let [to, from, barrier, multicast] = [&self.to, &self.from, &self.barrier, &self.multicast]
            .map(|it| it.as_ref().map(&mut f));
        let extent = match &self.extent {
            CopyExtent::Bytes { bytes, global } => {
                CopyExtent::Bytes { bytes: f(bytes), global: global.as_ref().map(f) }
            }
            CopyExtent::Box { map, coordinates } => {
                CopyExtent::Box { map: f(map), coordinates: coordinates.iter().map(f).collect() }
            }
        };
        BulkCopy {
            to,
            from,
            extent,
            barrier,
            multicast,
            is_paired: self.is_paired,
            reduces: self.reduces,
        }
    }
}
