use gpulint_hardware::Variant;
use gpulint_ir::{Availability, Support};
use gpulint_warp::Requirement;

use crate::{Findings, KernelContext, Severity, rule};

rule! {
    /// ## What it finds
    /// Intrinsics and inline PTX that a target does not have: they need a newer GPU, were removed, or
    /// exist only on targets with a suffix, as `wgmma` does on `sm_90a`. A card such as `h100` has all
    /// that its `a` target has.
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
    let own = match kernel.target.variant() {
        // A card runs whichever build is made for it.
        _ if kernel.target.named_card().is_some() => Support::Specific,
        Variant::Plain => Support::Plain,
        Variant::Family => Support::Family,
        Variant::Specific => Support::Specific,
    };
    for Requirement { place, what, availability } in &kernel.facts.hazards.requirements {
        // Compiled code names its own suffix, and ptxas has held it to that.
        let own = if kernel.code.is_source(place) { own } else { Support::Specific };
        if availability.on(capability).is_some_and(|least| least <= own) {
            continue;
        }
        let (needs, help) = explain(*availability, capability);
        let finding =
            findings.at(place, format!("`{what}` {needs}, but a target is {target}")).help(help);
        if let Some(assumption) = kernel.instance.assumption() {
            finding.at_most(Severity::Warning).note(assumption);
        }
    }
}

/// What is needed, and what to do about a target of this compute capability that lacks it.
fn explain(availability: Availability, capability: u32) -> (String, String) {
    let name = |capability: u32| match availability.on(capability) {
        Some(Support::Family) => format!("sm_{capability}f"),
        _ => format!("sm_{capability}a"),
    };
    let guarded = |test: String| format!("put it under `{test}` with a fallback");
    let guarded_for = |number: u32| guarded(format!("#ifdef __CUDA_ARCH_FEAT_SM{number}_ALL"));
    match availability {
        Availability::Since(first) => (
            format!("needs sm_{first} or newer"),
            guarded(format!("#if __CUDA_ARCH__ >= {first}0")) + ", or drop that target",
        ),
        Availability::Before(end) => (
            format!("does not exist from sm_{end} on"),
            "use its `.sync` form, which takes the mask of the lanes".to_owned(),
        ),
        Availability::Suffixed { .. } if availability.on(capability).is_some() => (
            format!("needs {}", name(capability)),
            format!("build for {}, or {}", name(capability), guarded_for(capability)),
        ),
        Availability::Suffixed { family, specific } => {
            let mut all = [family, specific].concat();
            all.sort_unstable();
            let names: Vec<String> = all.iter().copied().map(name).collect();
            (
                format!("exists only on {}", names.join(", ")),
                guarded_for(all[0]) + ", or drop that target",
            )
        }
    }
}
