//! Where a kernel stands under its card's roofline, by the traffic that reaches memory.

use gpulint_hardware::{Card, Target};

use crate::Estimate;

pub struct Roofline {
    /// Floating-point operations for each byte that memory moves.
    pub intensity: f64,
    pub card: &'static Card,
    /// Whether the roof is that of the tensor cores, and not FP32's.
    pub is_tensor: bool,
    pub peak_gigaflops: f64,
    /// Whether the intensity rests on unknown values.
    pub is_assumed: bool,
}

impl Roofline {
    /// The error says why the kernel has no place under a roof.
    pub fn of(estimate: Option<&Estimate>, target: Target) -> Result<Self, &'static str> {
        let estimate = estimate.ok_or("the kernel's work is not known")?;
        let is_tensor = estimate.tensor_flops > estimate.flops;
        let flops = estimate.flops.max(estimate.tensor_flops);
        let bytes = estimate.dram_bytes.max(estimate.needed_bytes);
        if bytes <= 0.0 {
            return Err("no global traffic was counted");
        }
        if flops <= 0.0 {
            return Err("no floating-point work");
        }
        let throughput = target.throughput();
        let over_fp32 =
            if is_tensor { f64::from(throughput.tensor) / f64::from(throughput.fp32) } else { 1.0 };
        Ok(Self {
            intensity: flops / bytes,
            card: estimate.card,
            is_tensor,
            peak_gigaflops: f64::from(estimate.card.fp32_gigaflops) * over_fp32,
            is_assumed: !estimate.assumes.is_empty(),
        })
    }

    /// The intensity above which arithmetic is the bound, and not memory.
    pub fn ridge(&self) -> f64 {
        self.peak_gigaflops / f64::from(self.card.gigabytes_per_second)
    }

    /// `memory` or `compute`.
    pub fn bound(&self) -> &'static str {
        if self.intensity < self.ridge() { "memory" } else { "compute" }
    }
}
