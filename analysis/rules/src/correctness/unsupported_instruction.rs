use gpulint_warp::Requirement;

use crate::{Findings, KernelContext, Severity, rule};

rule! {
    /// ## What it finds
    /// Intrinsics and inline PTX that need a newer GPU than a target.
    ///
    /// It needs a target from `--arch`, the settings or the compile database. Code that `__CUDA_ARCH__`
    /// or a constant condition removes for that target is not flagged.
    ///
    /// ## Why it is wrong
    /// The build fails for that target, even if no thread would run the instruction. With PTX that is
    /// compiled at start, it fails on the user's machine instead.
    ///
    /// ## Example
    /// ```cuda,flagged,arch=sm_75
    /// __global__ void total(int* data) {
    ///     data[threadIdx.x] = __reduce_add_sync(0xffffffff, data[threadIdx.x]);
    /// }
    /// ```
    /// ```cuda,clean,arch=sm_75
    /// __global__ void total(int* data) {
    ///     int sum = data[threadIdx.x];
    /// #if __CUDA_ARCH__ >= 800
    ///     sum = __reduce_add_sync(0xffffffff, sum);
    /// #else
    ///     for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    /// #endif
    ///     data[threadIdx.x] = sum;
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The build compiles this file only for newer targets. A compile database tells gpulint so.
    name: "unsupported-instruction",
    severity: Error,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let Some(capability) = kernel.target.compute_capability().filter(|_| !kernel.is_target_assumed)
    else {
        return;
    };
    let target = kernel.target.architecture();
    if kernel.code.program.attributes.cluster.is_some() && capability < 90 {
        let message = format!("`__cluster_dims__` needs sm_90 or newer, but a target is {target}");
        findings
            .at_span(&kernel.kernel().span, message)
            .help("put it under `#if __CUDA_ARCH__ >= 900`, or drop that target");
    }
    for Requirement { place, what, since } in &kernel.facts.hazards.requirements {
        let (needs, guard) = match last_with(what) {
            Some(last) if capability > last => (
                format!("does not exist after sm_{last}"),
                format!("__CUDA_ARCH__ >= {since}0 && __CUDA_ARCH__ <= {last}0"),
            ),
            _ if capability < *since => {
                (format!("needs sm_{since} or newer"), format!("__CUDA_ARCH__ >= {since}0"))
            }
            _ => continue,
        };
        let finding = findings
            .at(place, format!("`{what}` {needs}, but a target is {target}"))
            .help(format!("put it under `#if {guard}` with a fallback, or drop that target"));
        if let Some(assumption) = kernel.instance.assumption() {
            finding.at_most(Severity::Warning).note(assumption);
        }
    }
}

/// The last compute capability that has an opcode which later ones dropped.
fn last_with(opcode: &str) -> Option<u32> {
    match opcode.split('.').next()? {
        "wgmma" => Some(90),
        "tcgen05" => Some(110),
        _ => None,
    }
}
