use std::mem::discriminant;

use gpulint_warp::SlowMath;
use rustc_hash::FxHashMap;

use crate::{Findings, KernelContext, rule};

rule! {
    /// ## What it finds
    /// `pow` with a small constant exponent, division by a square root, and integer `/` or `%` by a
    /// run-time value inside a loop.
    ///
    /// ## Why it is slow
    /// `powf` takes dozens of instructions where one or two multiplications would do. A GPU has no
    /// integer divider, so a division by a variable takes about twenty.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void cube(float* x) { x[threadIdx.x] = powf(x[threadIdx.x], 3.0f); }
    /// ```
    /// ```cuda,clean
    /// __global__ void cube(float* x) {
    ///     float v = x[threadIdx.x];
    ///     x[threadIdx.x] = v * v * v;
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The kernel is bound by memory, so that its arithmetic is hidden.
    name: "slow-math",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let all = &kernel.facts.patterns.slow_math;
    let mut gains = FxHashMap::default();
    for slow in all {
        let (place, message, label, help) = match slow {
            SlowMath::Power { place, function, exponent } => {
                let is_whole = exponent.fract() == 0.0;
                (
                    place,
                    format!("`{function}` is called with the constant exponent {exponent}"),
                    "dozens of instructions",
                    if is_whole { "multiply instead" } else { "use `sqrtf` or `rsqrtf`" },
                )
            }
            SlowMath::RootDivision { place, .. } => (
                place,
                "this divides by a square root".to_owned(),
                "two routines, each rounded exactly",
                "multiply by `rsqrtf`, which may differ in the last two bits",
            ),
            SlowMath::Division { place, is_remainder } => {
                let operator = if *is_remainder { '%' } else { '/' };
                (
                    place,
                    format!("integer `{operator}` by a run-time value on every trip of a loop"),
                    "about twenty instructions",
                    "make the divisor a constant, or divide before the loop and step the quotient \
                     and remainder",
                )
            }
        };
        let gain = gains.entry(label).or_insert_with(|| {
            let alike = || all.iter().filter(|other| discriminant(*other) == discriminant(slow));
            let is_mended = |place: &[_]| {
                alike().flat_map(SlowMath::places).any(|own| kernel.code.is_same(place, own))
            };
            kernel.gain(|launch| launch.simplify_math(&is_mended)).shared_by(kernel, label)
        });
        findings.at(place, message).label(label).help(help).weigh(gain);
    }
}
