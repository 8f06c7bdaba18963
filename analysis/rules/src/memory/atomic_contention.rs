use std::cell::LazyCell;

use gpulint_hardware::Words;
use gpulint_ir::AtomicOp;
use gpulint_warp::is_combined;

use crate::{Findings, KernelContext, rule};

rule! {
    /// ## What it finds
    /// Atomics in which every thread updates one global address, with an operation that the
    /// compiler does not combine within a warp.
    ///
    /// That is floating-point addition and compare-and-swap. Integer addition, minimum and maximum
    /// are combined from sm_80 on, and counting is everywhere.
    ///
    /// ## Why it is slow
    /// Updates of one address are done one after another, so the whole grid queues for it.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void sum(const float* x, float* total) {
    ///     atomicAdd(total, x[blockIdx.x * blockDim.x + threadIdx.x]);
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void sum(const float* x, float* total) {
    ///     float v = x[blockIdx.x * blockDim.x + threadIdx.x];
    ///     for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
    ///     if (threadIdx.x % 32 == 0) atomicAdd(total, v);
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The grid is small, or each thread does much work for its one update.
    name: "atomic-contention",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let Words { warp, block, .. } = kernel.words();
    let (target, lanes) = (kernel.target, kernel.target.lanes());
    let gain = LazyCell::new(|| {
        let all = &kernel.facts.patterns.contention;
        let is_mended =
            |place: &[_]| all.iter().any(|atomic| kernel.code.is_same(place, &atomic.place));
        kernel.gain(|launch| launch.combine_atomics(&is_mended)).shared_by(kernel, "")
    });
    for atomic in kernel
        .facts
        .patterns
        .contention
        .iter()
        .filter(|atomic| !is_combined(target, atomic.op, atomic.is_float, atomic.is_constant))
    {
        let operation = match atomic.op {
            AtomicOp::CompareAndSwap => "compare-and-swap",
            _ if atomic.is_float => "floating-point atomic",
            _ => "integer atomic",
        };
        let message =
            format!("every thread of a {block} updates one address with this {operation}");
        findings
            .at(&atomic.place, message)
            .label(format!("{lanes} updates in a row for each {warp}"))
            .note(format!(
                "the compiler does not combine this operation within a {warp} on {target}"
            ))
            .notes(kernel.assumptions(&[]))
            .help(format!(
                "reduce in the {warp} first, with shuffles, and let one lane make the update"
            ))
            .cost(f64::from(lanes - 1))
            .weigh(&gain);
    }
}
