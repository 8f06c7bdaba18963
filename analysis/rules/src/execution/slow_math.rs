use gpulint_warp::SlowMath;

use crate::{Findings, KernelContext, rule};

rule! {
    /// ## What it finds
    /// `pow` with a small constant exponent, and integer `/` or `%` by a run-time value inside a
    /// loop.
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
    is_default: false,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    for slow in &kernel.facts.patterns.slow_math {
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
        findings.at(place, message).label(label).help(help);
    }
}
