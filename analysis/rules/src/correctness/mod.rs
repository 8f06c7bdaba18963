//! Rules about kernels that give wrong results or fault.

mod asm_missing_clobber;
mod barrier_deadlock;
mod divergent_barrier;
mod global_out_of_bounds;
mod global_race;
mod half_accumulation;
mod index_overflow;
mod invalid_register_reallocation;
mod invalid_tensor_map;
mod misaligned_vector;
mod missing_async_wait;
mod missing_dependency_wait;
mod missing_proxy_fence;
mod narrow_index;
mod shared_out_of_bounds;
mod shared_race;
mod uninitialized_read;
mod unordered;
mod unsupported_instruction;
mod warp_mask_mismatch;
mod warp_size_assumption;
mod witness;

use crate::{Category, Rule};

const CATEGORY: Category = Category::Correctness;

#[rustfmt::skip]
pub(crate) static RULES: &[&Rule] = &[
    &asm_missing_clobber::RULE,
    &barrier_deadlock::RULE,
    &divergent_barrier::RULE,
    &global_out_of_bounds::RULE,
    &global_race::RULE,
    &half_accumulation::RULE,
    &index_overflow::RULE,
    &invalid_register_reallocation::RULE,
    &invalid_tensor_map::RULE,
    &misaligned_vector::RULE,
    &missing_async_wait::RULE,
    &missing_dependency_wait::RULE,
    &missing_proxy_fence::RULE,
    &narrow_index::RULE,
    &shared_out_of_bounds::RULE,
    &shared_race::RULE,
    &uninitialized_read::RULE,
    &unsupported_instruction::RULE,
    &warp_mask_mismatch::RULE,
    &warp_size_assumption::RULE,
];
