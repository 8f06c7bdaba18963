use gpulint_hardware::{Demand, NextStep, Occupancy};
use gpulint_ir::Feature;

use crate::fixes::launch_bounds;
use crate::{BlockSource, Evidence, Findings, KernelContext, phrase, rule};

rule! {
    /// ## What it finds
    /// Kernels whose theoretical occupancy is under 25%, or that narrowly miss another block.
    ///
    /// A narrow miss is at most 50%, where up to 4 registers or 1 KB of shared memory cost a whole block
    /// on each SM. Kernels that use tensor cores, that meet the minimum of their own
    /// `__launch_bounds__`, or whose whole grid is resident anyway, are not flagged. Without a compiler,
    /// registers count only as far as the estimate is sure of them.
    ///
    /// ## Why it can be slow
    /// An SM hides the latency of memory by switching between its resident warps. With few of them it
    /// stands idle, unless each has many independent instructions in flight.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void gather(const float* table, const int* keys, float* out) {
    ///     __shared__ float cache[10240];
    ///     for (int k = threadIdx.x; k < 10240; k += blockDim.x) cache[k] = table[k];
    ///     __syncthreads();
    ///     int i = blockIdx.x * blockDim.x + threadIdx.x;
    ///     out[i] = cache[keys[i]];
    /// }
    /// void run(float* table, int* keys, float* out) { gather<<<8192, 64>>>(table, keys, out); }
    /// ```
    /// ```cuda,clean
    /// __global__ void gather(const float* table, const int* keys, float* out) {
    ///     __shared__ float cache[10240];
    ///     for (int k = threadIdx.x; k < 10240; k += blockDim.x) cache[k] = table[k];
    ///     __syncthreads();
    ///     int i = blockIdx.x * blockDim.x + threadIdx.x;
    ///     out[i] = cache[keys[i]];
    /// }
    /// void run(float* table, int* keys, float* out) { gather<<<1024, 512>>>(table, keys, out); }
    /// ```
    ///
    /// ## When to ignore it
    /// The kernel spends its registers or shared memory on reuse, as a tiled matrix product does, and a
    /// profile shows that it does not stall.
    ///
    /// ## Fix safety
    /// Where registers are the limit, the fix adds `__launch_bounds__`. It is offered only after the
    /// compiler has built it without new spills. It is unsafe because a launch with a larger block
    /// would then fail.
    name: "low-occupancy",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

const NARROW_MISS_OCCUPANCY: f64 = 0.5;
const NARROW_MISS_REGISTERS: u32 = 4;
const NARROW_MISS_BYTES: u64 = 1024;

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let (target, words, demand) = (kernel.target, kernel.words(), kernel.demand());
    let occupancy = kernel.occupancy();
    if is_exempt(kernel, &occupancy) {
        return;
    }
    let step = target.next_step(&demand);
    let sure =
        target.occupancy(&Demand { registers: kernel.resources.fewest_registers(), ..demand });
    let is_low = sure.fraction() * 100.0 < kernel.thresholds.low_occupancy_percent;
    let misses_narrowly = occupancy.fraction() <= NARROW_MISS_OCCUPANCY
        && step.as_ref().is_some_and(|step| is_near(kernel, step));
    if !is_low && !misses_narrowly {
        return;
    }
    let limiters = phrase::list(occupancy.limiters.iter().map(|limiter| limiter.describe(target)));
    let message = format!(
        "`{}` reaches {} occupancy on {target}, limited by {limiters}",
        kernel.kernel().name,
        phrase::percent(occupancy.fraction()),
    );
    let estimated =
        if kernel.resources.evidence == Evidence::Source { " (an estimate)" } else { "" };
    let finding = findings
        .at_span(&kernel.kernel().span, message)
        .label(format!(
            "{} on each {}: {} of {} {}s",
            phrase::count(occupancy.blocks_per_sm, words.block),
            words.multiprocessor,
            occupancy.warps_per_sm,
            occupancy.max_warps_per_sm,
            words.warp,
        ))
        .note(format!(
            "it uses {} for each thread{estimated} and {} of {} for each {}",
            phrase::count(demand.registers, words.register),
            phrase::bytes(demand.shared_bytes),
            words.shared_memory,
            words.block,
        ))
        .notes(kernel.assumptions(&[]))
        .cost(f64::from(occupancy.max_warps_per_sm - occupancy.warps_per_sm));
    let reached = step
        .as_ref()
        .filter(|_| !is_low)
        .map_or(NARROW_MISS_OCCUPANCY, |step| step.occupancy.fraction());
    finding.weigh(&kernel.gain(|launch| launch.raise_occupancy(reached)));
    let advice = [
        step.as_ref().map(|step| phrase::saving(target, &demand, step)),
        larger_block(kernel, &occupancy),
    ];
    if advice.iter().any(Option::is_some) {
        finding.help(advice.into_iter().flatten().collect::<Vec<_>>().join("; "));
    }
    if let Some(NextStep { registers: Some(_), shared_bytes: None, occupancy, .. }) = step {
        finding.fixes(launch_bounds::fix(kernel, occupancy.blocks_per_sm));
    }
}

fn is_exempt(kernel: &KernelContext<'_>, occupancy: &Occupancy) -> bool {
    let blocks = occupancy.blocks_per_sm;
    let multiprocessors = kernel.target.card().map_or(1, |card| card.multiprocessors);
    let is_amd = kernel.target.vendor() == gpulint_hardware::Vendor::Amd;
    let resident = if is_amd { occupancy.warps_per_simd() } else { blocks };
    kernel.block_from == BlockSource::Assumed
        || kernel.instance.is_assumed
        // A launch that cannot run is another rule's finding.
        || blocks == 0
        || kernel.facts.features.contains(&Feature::TensorCores)
        || kernel.code.program.attributes.min_blocks.is_some_and(|least| resident >= least)
        || kernel.launch.blocks().is_some_and(|grid| grid <= u64::from(blocks * multiprocessors))
}

fn is_near(kernel: &KernelContext<'_>, step: &NextStep) -> bool {
    let Demand { registers, shared_bytes, .. } = kernel.demand();
    let resources = &kernel.resources;
    let is_compiled = resources.evidence == Evidence::Compiled;
    let shared_is_known = resources.static_shared.and(resources.dynamic_shared).is_some();
    shared_is_known
        && step.scalar_registers.is_none()
        && step
            .registers
            .is_none_or(|most| is_compiled && registers - most <= NARROW_MISS_REGISTERS)
        && step.shared_bytes.is_none_or(|most| shared_bytes - most <= NARROW_MISS_BYTES)
}

/// The smallest block that doubles the occupancy, if one does.
fn larger_block(kernel: &KernelContext<'_>, now: &Occupancy) -> Option<String> {
    let sizes = kernel.target.occupancy_by_block_size(&kernel.demand());
    let (threads, occupancy) = sizes.into_iter().find(|(threads, then)| {
        threads.is_power_of_two() && then.warps_per_sm >= 2 * now.warps_per_sm
    })?;
    let (block, percent) = (kernel.words().block, phrase::percent(occupancy.fraction()));
    Some(format!("{block}s of {threads} threads with the same resources give {percent}"))
}
