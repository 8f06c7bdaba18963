//! The instructions that order the threads of a block, which all run the same code.

use crate::Operand;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sync {
    /// `__syncthreads` and all that includes it, such as a grid barrier.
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
}
