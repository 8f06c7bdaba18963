use gpulint_hardware::Vendor;
use gpulint_ir::Space;

use super::access::{costly, weighed};
use crate::{Findings, KernelContext, phrase, rule};

rule! {
    /// ## What it finds
    /// Reads of `__constant__` memory in which the lanes of a warp use 4 or more different
    /// addresses.
    ///
    /// ## Why it is slow
    /// The constant cache serves one address at a time, so a warp that needs 32 values waits for 32
    /// reads.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __constant__ float window[256];
    /// __global__ void apply(float* frame) { frame[threadIdx.x] *= window[threadIdx.x]; }
    /// ```
    /// ```cuda,clean
    /// __global__ void apply(float* frame, const float* __restrict__ window) {
    ///     frame[threadIdx.x] *= window[threadIdx.x];
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The read happens once in a long kernel, as when it fills a table in shared memory.
    name: "divergent-constant-access",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let warp = kernel.words().warp;
    // AMD's GPUs read such an address through the vector cache, like any other.
    if kernel.target.vendor() == Vendor::Amd {
        return;
    }
    let all = costly(kernel, Space::Constant, kernel.thresholds.divergent_constant_addresses);
    for (costly, gain) in weighed(kernel, all, |costly| costly.array()) {
        let (access, addresses) = (costly.access, phrase::figure(costly.mean.cost));
        let declaration = access
            .object
            .and_then(|object| kernel.code.map.span(kernel.code.program.object(object).site));
        let subject = costly.subject("constant memory");
        let message = format!("{subject} reads {addresses} different addresses in each {warp}");
        findings
            .at(&access.place, message)
            .label("the index differs between lanes")
            .related(declaration, "declared `__constant__` here")
            .note(format!(
                "the constant cache serves one address at a time, so this takes {addresses} reads \
                 instead of 1"
            ))
            .notes(kernel.assumptions(&access.assumes))
            .help("keep the table in shared memory, or in global memory and read it with `__ldg`")
            .cost(costly.excess())
            .weigh(&gain);
    }
}
