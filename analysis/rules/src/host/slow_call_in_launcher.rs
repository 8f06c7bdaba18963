use gpulint_ir::HostEffect;

use crate::{Findings, HostContext, rule};

rule! {
    /// ## What it finds
    /// Calls of `cudaGetDeviceProperties`, `cudaMalloc` or `cudaFree` that a function makes every
    /// time that it launches on a stream it is given, or hands that stream to a launcher in another file.
    ///
    /// Calls whose result is kept in a `static` are not flagged.
    ///
    /// ## Why it is slow
    /// A function that takes a stream is expected to queue work and return. These calls take far
    /// longer than a launch, and `cudaFree` waits for every stream.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(float* x, cudaStream_t stream) {
    ///     cudaDeviceProp device;
    ///     cudaGetDeviceProperties(&device, 0);
    ///     step<<<device.multiProcessorCount, 256, 0, stream>>>(x);
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(float* x, cudaStream_t stream) {
    ///     int count;
    ///     cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0);
    ///     step<<<count, 256, 0, stream>>>(x);
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The function runs once, or seldom.
    name: "slow-call-in-launcher",
    severity: Hint,
    is_default: true,
    checks: [Host(check)],
}

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    for slow in &host.facts.slow_calls {
        let help = if slow.call.effect == HostEffect::QueryProperties {
            "keep the result in a `static`, or ask for the one attribute that you need"
        } else {
            "let the caller pass a workspace, or use stream-ordered allocation"
        };
        let (launcher, call) = (&slow.stream.function, &slow.call.name);
        findings
            .at(
                &slow.call.place,
                format!("`{launcher}` calls `{call}` every time that it launches"),
            )
            .label("far slower than a launch")
            .related(
                host.code.map.span(slow.stream.site),
                "callers expect it only to queue work on this stream",
            )
            .help(help);
    }
}
