use super::unordered;
use crate::{Findings, KernelContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// `setmaxnreg` that asks for more registers than the block has, or that only a part of a warpgroup runs. With a compiler, it also
    /// passes on as a warning that ptxas ignores the instruction.
    ///
    /// ## Why it is wrong
    /// A block gets its registers at the launch, at most as many as its threads may each start with. A warpgroup that asks for more than the others have
    /// given up waits for ever. If the instruction is ignored, the consumers are left with too few registers, and spill.
    ///
    /// ## Example
    /// ```cuda,flagged,arch=sm_90a
    /// __global__ void __launch_bounds__(384) roles(float* data) {
    ///     if (threadIdx.x < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    ///     else asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    ///     data[threadIdx.x] += 1;
    /// }
    /// void run(float* data) { roles<<<1, 384>>>(data); }
    /// ```
    /// ```cuda,clean,arch=sm_90a
    /// __global__ void __launch_bounds__(384) roles(float* data) {
    ///     if (threadIdx.x < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    ///     else asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    ///     data[threadIdx.x] += 1;
    /// }
    /// void run(float* data) { roles<<<1, 384>>>(data); }
    /// ```
    ///
    /// ## When to ignore it
    /// One warpgroup ends or gives its registers back before another asks for them.
    name: "invalid-register-reallocation",
    severity: Error,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let hazards = &kernel.facts.hazards;
    for partial in hazards.partial_warpgroups.iter().filter(|partial| !partial.is_product) {
        unordered::partial_warpgroup(kernel, findings, partial, "setmaxnreg")
            .help("let all four warps run it with the same count, before their roles part");
    }
    let Some(largest) = hazards.reallocations.iter().max_by_key(|each| each.registers) else {
        return;
    };
    let needed: u64 = hazards
        .reallocations
        .iter()
        .map(|each| each.threads.len() as u64 * u64::from(each.registers))
        .sum();
    let attributes = &kernel.code.program.attributes;
    let threads = kernel.threads();
    let each = kernel
        .target
        .register_budget(attributes.max_threads.unwrap_or(threads), attributes.least_blocks());
    // Registers are handed out in eights, so the 255 that a thread can name take 256.
    if let Some(each) = each.map(|each| each.next_multiple_of(8))
        && let owned = u64::from(each) * u64::from(threads)
        && needed > owned
    {
        let finding = findings
            .at(
                &largest.place,
                format!(
                    "`setmaxnreg` asks for {needed} registers in all, and the block has {owned}"
                ),
            )
            .label(format!(
                "{} for each of {}",
                largest.registers,
                phrase::threads(&largest.threads)
            ))
            .note(format!("each of the {threads} threads starts with at most {each}"))
            .help("lower the counts until their sum fits");
        for other in hazards.reallocations.iter().filter(|other| other.place != largest.place) {
            unordered::point_at(
                finding,
                kernel,
                [&other.place, &largest.place],
                format!("{} keep {}", phrase::threads(&other.threads), other.registers),
            );
        }
        unordered::qualify(finding, kernel, None);
    } else if let Some(reason) =
        kernel.compiled.as_ref().and_then(|compiled| compiled.ignored_reallocation.as_ref())
    {
        findings
            .at(&largest.place, "ptxas ignores `setmaxnreg` in this kernel")
            .at_most(Severity::Warning)
            .note(format!("its reason: {reason}"))
            .help("give the kernel `__launch_bounds__`, and inline all that it calls");
    }
}
