//! Fixes that take more than one edit at a known site, or that several rules propose.

pub(crate) mod accumulator;
pub(crate) mod barrier;
pub(crate) mod guard;
pub(crate) mod launch_bounds;
pub(crate) mod outline;
pub(crate) mod round_up;
pub mod scan;
pub(crate) mod shared_layout;
mod subscripts;
pub(crate) mod swap_axes;
pub(crate) mod unroll;
pub(crate) mod unseen;
pub(crate) mod widen;
