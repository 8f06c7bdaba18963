//! The numbers at which rules fire. These types also give the `[thresholds]` table and its schema.

use schemars::JsonSchema;
use serde::Deserialize;

/// The numbers at which rules fire.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Thresholds {
    /// `bank-conflict`: the ratio of passes to the ideal.
    pub bank_conflict_ratio: f64,
    /// `divergent-branch`: the instructions that lanes must wait through.
    pub divergent_branch_instructions: u32,
    /// `divergent-constant-access`: the different addresses in one warp.
    pub divergent_constant_addresses: f64,
    /// `launch-bound-loop`: the most blocks of a kernel that is small.
    pub launch_bound_loop_blocks: u64,
    /// `launch-bound-loop`: the trips from which a loop is long.
    pub launch_bound_loop_trips: u64,
    /// `low-occupancy`: the percentage under which occupancy is low.
    pub low_occupancy_percent: f64,
    /// The estimated gain from which a finding about a kernel's time is a warning, and not a hint.
    pub min_gain: f64,
    /// `partial-warp`: the percentage of a block's lanes that may idle.
    pub partial_warp_idle_percent: f64,
    /// `small-grid`: the trips from which a thread's loop is long.
    pub small_grid_trips: u64,
    /// `uncoalesced-access`: the ratio of sectors to the ideal.
    pub uncoalesced_access_ratio: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            bank_conflict_ratio: 2.0,
            divergent_branch_instructions: 16,
            divergent_constant_addresses: 4.0,
            launch_bound_loop_blocks: 8,
            launch_bound_loop_trips: 100,
            low_occupancy_percent: 25.0,
            min_gain: 1.15,
            partial_warp_idle_percent: 10.0,
            small_grid_trips: 64,
            uncoalesced_access_ratio: 2.0,
        }
    }
}

/// What a kernel may use. `over-budget` reports a kernel that passes a limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Budget {
    /// The most registers for each thread.
    pub registers: Option<u32>,
    /// The most bytes of spill stores and loads together.
    pub spill_bytes: Option<u64>,
    /// The most bytes of static and dynamic shared memory for each block.
    pub shared_bytes: Option<u64>,
    /// The least theoretical occupancy, as a percentage.
    pub occupancy_percent: Option<f64>,
}
