//! The sizes of thread block clusters.

/// The most blocks in a cluster, without and with the opt-in.
pub const PORTABLE_CLUSTER: u32 = 8;
pub const LARGEST_CLUSTER: u32 = 16;

pub fn cluster_blocks(sizes: [u32; 3]) -> u32 {
    sizes.into_iter().fold(1, u32::saturating_mul)
}
