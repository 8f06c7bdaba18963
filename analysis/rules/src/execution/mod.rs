//! Rules about how well a kernel uses lanes, registers and multiprocessors.

mod accidental_fp64;
mod divergent_branch;
mod handwritten_gemm;
mod low_occupancy;
mod partial_warp;
mod register_spill;
mod serialized_wgmma;
mod slow_math;
mod small_grid;

use crate::{Category, Rule};

const CATEGORY: Category = Category::Execution;

#[rustfmt::skip]
pub(crate) static RULES: &[&Rule] = &[
    &accidental_fp64::RULE,
    &divergent_branch::RULE,
    &handwritten_gemm::RULE,
    &low_occupancy::RULE,
    &partial_warp::RULE,
    &register_spill::RULE,
    &serialized_wgmma::RULE,
    &slow_math::RULE,
    &small_grid::RULE,
];
