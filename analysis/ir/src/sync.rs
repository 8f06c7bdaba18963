//! The instructions that order threads and asynchronous units.

use crate::Operand;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sync {
    /// `__syncthreads` and all that includes it, such as a grid or cluster barrier.
    Block,
    /// `__syncwarp`, or the `sync` of a tile.
    Warp {
        mask: Operand,
    },
    Fence,
    AsyncCommit,
    /// Waits until at most `pending` committed groups are in flight. `cp.async.wait_all` is a commit
    /// and a wait for 0.
    AsyncWait {
        pending: Operand,
    },
    /// A named barrier. With no count of `threads`, the whole block takes part.
    Named {
        number: Operand,
        threads: Option<Operand>,
        waits: bool,
    },
    ClusterArrive,
    ClusterWait,
    /// An operation on the `mbarrier` at `address`.
    Mbarrier {
        op: MbarrierOp,
        address: Operand,
        value: Option<Operand>,
    },
    BulkCommit,
    BulkWait {
        pending: Operand,
    },
    /// `wgmma.fence`, `wgmma.commit_group` and `wgmma.wait_group`.
    MatrixFence,
    MatrixCommit,
    MatrixWait {
        pending: Operand,
    },
    /// Anything else that may order threads, such as a bulk copy or a commit of `tcgen05`.
    Other,
}

impl Sync {
    /// Whether the evaluator follows the order that it makes. No race is reported across the others.
    pub fn is_modelled(self) -> bool {
        matches!(
            self,
            Self::Block
                | Self::Warp { .. }
                | Self::Fence
                | Self::AsyncCommit
                | Self::AsyncWait { .. }
        )
    }
}

/// Each names the meaning of its `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MbarrierOp {
    /// The arrivals that each phase needs.
    Init,
    /// How many arrivals it counts for; one if there is no value.
    Arrive,
    /// The bytes to expect.
    ArriveExpectBytes,
    ExpectBytes,
    /// The parity of the phase to wait for.
    WaitParity,
    /// The state that an arrival gave.
    WaitState,
}
