use gpulint_hardware::Vendor;
use gpulint_ir::Space;

use crate::{Findings, KernelContext, phrase, rule};

rule! {
    /// ## What it finds
    /// Kernels in which the compiler runs out of registers and keeps values in local memory.
    ///
    /// Only the compiler knows this, so the rule is silent without one. The finding stands on the line
    /// with the most spill instructions, and points at the other lines and at the peak of live registers.
    ///
    /// ## Why it is slow
    /// Each spilled value is stored and loaded again through the L1 cache, where it competes with the
    /// kernel's real data. Inside a loop that happens on every trip.
    ///
    /// ## Example
    /// ```cuda,flagged,compile=always
    /// __global__ void __launch_bounds__(1024) moments(const float* samples, float* out, int steps) {
    ///     float sums[96] = {};
    ///     for (int step = 0; step < steps; ++step) {
    ///         float sample = samples[step * 1024 + threadIdx.x], power = 1;
    /// #pragma unroll
    ///         for (int k = 0; k < 96; ++k) sums[k] += power *= sample;
    ///     }
    /// #pragma unroll
    ///     for (int k = 0; k < 96; ++k) out[k * 1024 + threadIdx.x] = sums[k];
    /// }
    /// ```
    /// ```cuda,clean,compile=always
    /// __global__ void __launch_bounds__(256) moments(const float* samples, float* out, int steps) {
    ///     float sums[96] = {};
    ///     for (int step = 0; step < steps; ++step) {
    ///         float sample = samples[step * 256 + threadIdx.x], power = 1;
    /// #pragma unroll
    ///         for (int k = 0; k < 96; ++k) sums[k] += power *= sample;
    ///     }
    /// #pragma unroll
    ///     for (int k = 0; k < 96; ++k) out[k * 256 + threadIdx.x] = sums[k];
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The spills lie outside the hot loop, or a measurement shows that the occupancy which the register
    /// limit buys is worth more than they cost.
    name: "register-spill",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

const FURTHER_LINES: usize = 3;

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let bytes = kernel.resources.spilled_bytes();
    let (Some(compiled), Some(spills)) = (&kernel.compiled, kernel.resources.spills) else {
        return;
    };
    if bytes == 0 {
        return;
    }
    let words = kernel.words();
    let mut lines: Vec<_> = compiled.spills.iter().collect();
    lines.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let message = format!(
        "`{}` spills {}s to {} on {}",
        kernel.kernel().name,
        words.register,
        words.local_memory,
        kernel.target,
    );
    let span = lines.first().map_or(&kernel.kernel().span, |(span, _)| span);
    let finding = findings.at_span(span, message).cost(bytes as f64 / 4.0).help(advice(kernel));
    let instructions = |count| phrase::count(count, "spill instruction");
    if let Some((_, count)) = lines.first() {
        finding.label(instructions(count));
    }
    for (span, count) in lines.iter().skip(1).take(FURTHER_LINES) {
        finding.related(Some(span), instructions(count));
    }
    let amount = match kernel.target.vendor() {
        Vendor::Nvidia if spills.stores != spills.loads => {
            format!("{} bytes of spill stores and {} of loads", spills.stores, spills.loads)
        }
        Vendor::Nvidia => format!("{bytes} bytes of spill stores and loads"),
        Vendor::Amd => format!("{} bytes of spills", spills.stores),
    };
    let registers = phrase::count(kernel.resources.registers, words.register);
    let name = kernel.instance.display_name();
    finding.note(format!("{} gives `{name}` {registers} and {amount}", compiled.compiler));
    finding.weigh(&kernel.gain(|launch| {
        launch.remove_accesses(|access| access.space == Space::Local && access.object.is_none())
    }));
    if let Some((span, live)) = compiled.live_registers.iter().rev().max_by_key(|(_, live)| live) {
        finding.note(format!("the peak of {live} live registers is at {}", phrase::place(span)));
    }
}

fn advice(kernel: &KernelContext<'_>) -> String {
    let (attributes, used) = (&kernel.code.program.attributes, kernel.resources.registers);
    let fewer = "keep fewer values live: a smaller tile for each thread, or less unrolling";
    let bounded = attributes.max_threads.and_then(|threads| {
        kernel.target.register_budget(threads, attributes.min_blocks.unwrap_or(1))
    });
    // The compiler keeps a few registers of a budget for itself.
    let binds = |limit: u32| used.saturating_add(8) > limit;
    if kernel.is_triton() {
        "use smaller blocks or more `num_warps`, so that each thread holds fewer elements"
            .to_owned()
    } else if binds(kernel.target.limits().registers_per_thread.min(256)) {
        fewer.to_owned()
    } else if let Some(limit) = attributes.max_registers.filter(|&limit| binds(limit)) {
        format!("raise the kernel's limit of {limit} registers, or {fewer}")
    } else if let Some(limit) = bounded.filter(|&limit| binds(limit)) {
        format!("`__launch_bounds__` allows only {limit} registers: loosen it, or {fewer}")
    } else {
        format!(
            "give the real block size and 1 block in `__launch_bounds__`, which lifts the limit, \
             or {fewer}"
        )
    }
}
