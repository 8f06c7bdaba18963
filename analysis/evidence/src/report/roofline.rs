//! Where a kernel stands under its card's roofline.
//!
//! Traffic is every sector that the kernel requests, with no credit for caches, so the intensity
//! is a lower bound: "compute-bound" is safe to believe, and "memory-bound" only without reuse.

use gpulint_hardware::Card;
use gpulint_ir::Feature;

use super::KernelReport;

pub struct Roofline {
    /// Floating-point operations for each byte of global traffic.
    pub intensity: f64,
    pub card: &'static Card,
    /// Whether trip counts or costs in the intensity rest on unknown values.
    pub is_assumed: bool,
}

impl Roofline {
    /// The error says why the kernel has no place under the FP32 roof.
    pub fn of(kernel: &KernelReport) -> Result<Self, &'static str> {
        let work = &kernel.work;
        if kernel.features.contains(&Feature::TensorCores) {
            return Err("tensor-core work is not counted");
        }
        if work.is_partial {
            return Err("part of the kernel was not analysed");
        }
        if work.global_bytes <= 0.0 {
            return Err("no global traffic was counted");
        }
        if work.flops <= 0.0 {
            return Err("no floating-point work");
        }
        Ok(Self {
            intensity: work.flops / work.global_bytes,
            card: kernel.target.card().ok_or("no card of this architecture is known")?,
            is_assumed: work.is_assumed,
        })
    }

    /// `memory` or `compute`.
    pub fn bound(&self) -> &'static str {
        if self.intensity < self.card.ridge_point() { "memory" } else { "compute" }
    }
}
