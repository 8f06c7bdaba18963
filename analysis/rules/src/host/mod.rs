//! Rules about launches and the host code around them.

mod allocation_in_loop;
mod default_stream_launch;
mod grid_truncation;
mod invalid_launch;
mod launch_bound_loop;
mod missing_device_guard;
mod oversized_kernel;
mod pageable_async_copy;
pub(crate) mod partly_aligned;
mod pytorch;
mod slow_call_in_launcher;
mod sync_in_loop;
mod unbounded_grid;
mod unchecked_contiguity;
mod unchecked_launch;

use crate::{Category, Rule};

const CATEGORY: Category = Category::Host;

const AXES: [char; 3] = ['x', 'y', 'z'];

#[rustfmt::skip]
pub(crate) static RULES: &[&Rule] = &[
    &allocation_in_loop::RULE,
    &default_stream_launch::RULE,
    &grid_truncation::RULE,
    &invalid_launch::RULE,
    &launch_bound_loop::RULE,
    &missing_device_guard::RULE,
    &pageable_async_copy::RULE,
    &slow_call_in_launcher::RULE,
    &sync_in_loop::RULE,
    &unbounded_grid::RULE,
    &unchecked_contiguity::RULE,
    &unchecked_launch::RULE,
];
