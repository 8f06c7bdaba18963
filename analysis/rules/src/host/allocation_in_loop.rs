use gpulint_timing::rates;

use crate::{Findings, HostContext, Severity, rule};

rule! {
    /// ## What it finds
    /// Loops that launch kernels and allocate and free device or pinned memory on every trip.
    ///
    /// Stream-ordered allocation (`cudaMallocAsync`) is not flagged. It is only a hint where the loop is
    /// timed, where the size changes, or where its kernels are not known to be short.
    ///
    /// ## Why it is slow
    /// Allocating goes to the driver, and freeing waits for the whole GPU. Both can take longer
    /// than the kernels between them.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(int passes) {
    ///     for (int i = 0; i < passes; ++i) {
    ///         float* scratch;
    ///         cudaMalloc(&scratch, 1 << 20);
    ///         step<<<1024, 256>>>(scratch);
    ///         cudaFree(scratch);
    ///     }
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(int passes) {
    ///     float* scratch;
    ///     cudaMalloc(&scratch, 1 << 20);
    ///     for (int i = 0; i < passes; ++i) step<<<1024, 256>>>(scratch);
    ///     cudaFree(scratch);
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The loop runs a few independent tests, or each trip needs most of the GPU's memory.
    name: "allocation-in-loop",
    severity: Warning,
    is_default: true,
    checks: [Host(check)],
}

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    for each in host.repeating_loops() {
        let Some([allocation, release]) = &each.allocation else { continue };
        let (allocate, free) = (&allocation.name, &release.name);
        let message =
            format!("`{allocate}` is called on every trip of a loop that launches kernels");
        findings
            .at(&allocation.place, message)
            .label("allocated again each time")
            .related(host.code.span(&each.place), "in this loop")
            .related(host.code.span(&release.place), format!("`{free}` waits for the whole GPU"))
            .help("allocate once, before the loop, or use stream-ordered allocation")
            .cost(each.trips.unwrap_or(0) as f64)
            .weigh(&host.gain(each, rates::ALLOCATION_MICROSECONDS))
            .at_most(if each.allocates_alike && !each.is_timed {
                Severity::Warning
            } else {
                Severity::Hint
            });
    }
}
