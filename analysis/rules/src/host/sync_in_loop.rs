use gpulint_ir::HostEffect;
use gpulint_timing::rates;

use crate::{Findings, HostContext, Severity, rule};

rule! {
    /// ## What it finds
    /// Loops that launch kernels and then wait for the GPU on every trip, by a synchronisation, a
    /// blocking copy, or `.item()` or `.cpu()` of a PyTorch tensor that the kernels use.
    ///
    /// Loops that read a clock, that go on only if a result says so, or that wait on every Nth trip
    /// are not flagged, nor is an `.item()` that a later launch needs. It is only a hint where each trip copies results to the host, or where its kernels
    /// are not known to be short.
    ///
    /// ## Why it is slow
    /// While the host waits it queues nothing, so the GPU then idles until the next launch arrives.
    /// Kernels in one stream already run in order.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(float* x, int steps) {
    ///     for (int i = 0; i < steps; ++i) {
    ///         step<<<1024, 256>>>(x);
    ///         cudaDeviceSynchronize();
    ///     }
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(float* x, int steps) {
    ///     for (int i = 0; i < steps; ++i) step<<<1024, 256>>>(x);
    ///     cudaDeviceSynchronize();
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The host needs each trip's result, or the kernels run for far longer than a launch takes.
    name: "sync-in-loop",
    severity: Warning,
    is_default: true,
    checks: [Host(check)],
}

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    for each in host.repeating_loops().filter(|each| !each.is_timed && !each.is_steered_by_results)
    {
        let Some(wait) = &each.wait else { continue };
        let help = match wait.effect {
            HostEffect::Copy => {
                "keep the data on the device, or copy it asynchronously from pinned memory"
            }
            HostEffect::FetchTensor => {
                "keep the results in a tensor, and fetch that after the loop"
            }
            _ => "wait once, after the loop",
        };
        let call = wait
            .name
            .strip_prefix("c10::")
            .map_or(wait.name.to_string(), |method| format!(".{method}()"));
        let message =
            format!("`{call}` makes the host wait on every trip of a loop that launches kernels");
        findings
            .at(&wait.place, message)
            .label("the GPU idles until the next launch")
            .related(host.code.span(&each.place), "in this loop")
            .related(host.code.span(&each.launch), "which launches here")
            .help(help)
            .cost(each.trips.unwrap_or(0) as f64)
            .weigh(&host.gain(each, rates::WAIT_MICROSECONDS))
            .at_most(if each.fetches_results { Severity::Hint } else { Severity::Warning });
    }
}
