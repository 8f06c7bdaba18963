use gpulint_ir::{Allocator, Library};

use crate::{Findings, HostContext, Severity, rule};

rule! {
    /// ## What it finds
    /// `cudaMemcpyAsync` on a stream other than the default, of memory from `malloc`, `new` or
    /// `std::vector`.
    ///
    /// Memory that is pinned, registered or of unknown origin is not flagged, nor is a copy of up to
    /// 64 KB, or one that is waited for at once. It is only a hint unless a kernel runs on another stream.
    ///
    /// ## Why it is slow
    /// The GPU can only copy pinned memory by itself. For other memory the driver goes through a
    /// buffer of its own while the host waits, so the copy overlaps with nothing.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// void upload(float* device, cudaStream_t stream) {
    ///     float* host = (float*)malloc(1 << 20);
    ///     cudaMemcpyAsync(device, host, 1 << 20, cudaMemcpyHostToDevice, stream);
    /// }
    /// ```
    /// ```cuda,clean
    /// void upload(float* device, cudaStream_t stream) {
    ///     float* host;
    ///     cudaMallocHost(&host, 1 << 20);
    ///     cudaMemcpyAsync(device, host, 1 << 20, cudaMemcpyHostToDevice, stream);
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The copy is on the stream only to keep its order.
    name: "pageable-async-copy",
    severity: Warning,
    is_default: true,
    checks: [Host(check)],
}

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    for copy in &host.facts.pageable_copies {
        let source = match copy.allocator {
            Allocator::Vector => "a `std::vector`".to_owned(),
            Allocator::New => "`new`".to_owned(),
            _ => format!("`{}`", copy.function),
        };
        let (allocate, pin) = match copy.call.library == Library::Hip {
            true => ("hipHostMalloc", "hipHostRegister"),
            false => ("cudaMallocHost", "cudaHostRegister"),
        };
        findings
            .at(
                &copy.call.place,
                format!("`{}` is not asynchronous with memory from {source}", copy.call.name),
            )
            .label("the memory is pageable")
            .related(host.code.span(&copy.allocation), "it comes from here")
            .help(format!("allocate it with `{allocate}`, or pin it with `{pin}`"))
            .at_most(if copy.could_overlap { Severity::Warning } else { Severity::Hint });
    }
}
