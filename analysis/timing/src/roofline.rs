//! Where a kernel stands under its card's roofline, by the traffic that reaches memory.

use gpulint_hardware::{Card, Target};

use crate::{Estimate, HardwareUnit};

pub struct Roofline {
    /// Floating-point operations for each byte that memory moves.
    pub intensity: f64,
    pub card: &'static Card,
    /// The unit whose peak is the roof, unless that is FP32's.
    pub unit: Option<HardwareUnit>,
    pub peak_gigaflops: f64,
    /// Whether the intensity rests on unknown values.
    pub is_assumed: bool,
}

impl Roofline {
    /// The error says why the kernel has no place under a roof.
    pub fn of(estimate: Option<&Estimate>, target: Target) -> Result<Self, &'static str> {
        let estimate = estimate.ok_or("the kernel's work is not known")?;
        let flops = estimate.flops.max(estimate.tensor_flops);
        let bytes = estimate.dram_bytes.max(estimate.needed_bytes);
        if bytes <= 0.0 {
            return Err("no global traffic was counted");
        }
        if flops <= 0.0 {
            return Err("no floating-point work");
        }
        let throughput = target.throughput();
        let peak = |rate: u32| {
            f64::from(estimate.card.fp32_gigaflops) * f64::from(rate) / f64::from(throughput.fp32)
        };
        let most_doubles = estimate.loads[HardwareUnit::Fp64 as usize]
            * estimate.microseconds
            * 1e3
            * peak(throughput.fp64);
        let (unit, rate) = match () {
            () if estimate.tensor_flops > estimate.flops => {
                (Some(HardwareUnit::Tensor), throughput.tensor)
            }
            () if most_doubles > flops / 2.0 => (Some(HardwareUnit::Fp64), throughput.fp64),
            () => (None, throughput.fp32),
        };
        Ok(Self {
            intensity: flops / bytes,
            card: estimate.card,
            unit,
            peak_gigaflops: peak(rate),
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
