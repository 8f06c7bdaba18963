//! Rates that `corpus/timing/rates` measured on a Hopper GPU with 132 multiprocessors. A test derives
//! them from the counters there. Other cards are taken to do as much for each multiprocessor and cycle.

pub const MEASURED_MULTIPROCESSORS: f64 = 132.0;

/// An empty kernel.
pub const LAUNCH_MICROSECONDS: f64 = 1.6;
/// What the host's wait after a launch adds, and an allocation of 4 MB with its release.
pub const WAIT_MICROSECONDS: f64 = 7.8;
pub const ALLOCATION_MICROSECONDS: f64 = 83.0;
/// From one block's start on a multiprocessor to the next's.
pub const BLOCK_CYCLES: f64 = 157.0;
/// The share of issue slots that independent instructions fill.
pub const ISSUE_EFFICIENCY: f64 = 0.95;
/// Multiply-adds in a cycle on one multiprocessor, with `mma`. Only `wgmma` and later forms do more.
pub const MMA_PRODUCTS: f64 = 1210.0;

/// The shares of the maker's bandwidth at which memory is read and written.
pub const DRAM_READ_EFFICIENCY: f64 = 0.95;
pub const DRAM_WRITE_EFFICIENCY: f64 = 0.83;
/// The least that is read from memory.
pub const DRAM_BURST_BYTES: f64 = 64.0;
/// How much longer a wait for memory is with each doubling of the loads in it.
pub const DRAM_LATENCY_SPREAD: f64 = 0.13;

/// The share of L2 that still holds a kernel's stores when it ends.
pub const L2_DIRTY_SHARE: f64 = 0.5;
/// The sizes of a working set, over that of a cache, up to which all of it hits and from which none does.
pub const ALL_HIT: f64 = 0.6;
pub const NONE_HIT: f64 = 2.0;

/// Of the whole L2, in a cycle.
pub const L2_READ_SECTORS: f64 = 135.0;
pub const L2_READ_REQUESTS: f64 = 80.0;
pub const L2_WRITE_SECTORS: f64 = 73.0;
/// A request that writes parts of its sectors takes this time as well.
pub const L2_PARTIAL_WRITES: f64 = 79.0;
pub const L2_ATOMIC_SECTORS: f64 = 57.0;

/// The cycles that one slice of L2 takes for an update of the address before, and for a sector.
pub const ATOMIC_ADDRESS_CYCLES: f64 = 3.5;
pub const ATOMIC_SECTOR_CYCLES: f64 = 1.18;
/// The neighbouring bytes that lie in one slice.
pub const SLICE_BYTES: f64 = 512.0;

/// Between one multiprocessor and L2, in a cycle.
pub const PORT_READ_SECTORS: f64 = 2.7;
pub const PORT_READ_REQUESTS: f64 = 1.0;
pub const PORT_WRITE_SECTORS: f64 = 1.0;
pub const PORT_WRITE_REQUESTS: f64 = 0.5;
