use gpulint_warp::Overrun;

use super::witness;
use crate::{Findings, KernelContext, phrase, rule};

rule! {
    /// ## What it finds
    /// Accesses in which a thread provably lands outside a shared or local array.
    ///
    /// An `extern __shared__` array is as large as its launch says. Where that size is computed from arguments of the
    /// kernel, they are given a round number, and an overrun is a warning. An index that rests on data or on another
    /// unknown argument proves nothing, nor does one behind a test such as `threadIdx.x < n`. Nor does a
    /// block size that is a guess, or one of several that the host chooses from at run time.
    ///
    /// Bulk and tensor copies count with all their bytes.
    ///
    /// ## Why it is wrong
    /// The access hits the neighbouring variable, or faults with an illegal address. Which one happens
    /// changes with the compiler's layout, so the kernel can pass its tests.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void differences(float* data) {
    ///     __shared__ float staged[256];
    ///     staged[threadIdx.x] = data[threadIdx.x];
    ///     __syncthreads();
    ///     data[threadIdx.x] -= staged[threadIdx.x + 1];
    /// }
    /// void run(float* data) { differences<<<1, 256>>>(data); }
    /// ```
    /// ```cuda,clean
    /// __global__ void differences(float* data) {
    ///     __shared__ float staged[256];
    ///     staged[threadIdx.x] = data[threadIdx.x];
    ///     __syncthreads();
    ///     if (threadIdx.x < 255) data[threadIdx.x] -= staged[threadIdx.x + 1];
    /// }
    /// void run(float* data) { differences<<<1, 256>>>(data); }
    /// ```
    ///
    /// ## When to ignore it
    /// The launch that the note names never runs with this instance of the kernel.
    name: "shared-out-of-bounds",
    severity: Error,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    for overrun in &kernel.facts.hazards.overruns {
        // Guessed template arguments may not fit each other, nor a guessed block the array.
        if kernel.instance.is_assumed || !(kernel.has_sure_block() || overrun.holds_for_any_shape) {
            continue;
        }
        let Overrun { ref access, object: id, size, offset, width, .. } = *overrun;
        let (object, variable) = (kernel.code.program.object(id), witness::variable(kernel, id));
        let side = if offset < 0 { "before the start" } else { "past the end" };
        let (thread, verb) = (witness::thread(kernel, access.thread), witness::verb(access));
        let element = witness::element(kernel, id, Some(offset));
        let finding = findings.at(&access.place, format!("access is {side} of {variable}"));
        if u64::from(width) > object.element_size {
            finding.label(format!(
                "{thread} {verb} {} from {element} on",
                phrase::bytes(width.into())
            ));
        } else {
            finding.label(format!("{thread} {verb} {element}"));
        }
        if object.is_dynamic && offset >= 0 {
            let launch = kernel.sites.first().map(|site| &site.span);
            finding.related(launch, format!("this launch gives it {}", phrase::bytes(size))).help(
                "pass the size in bytes as the third value of the launch, or guard the index",
            );
        } else {
            let length = match object.dimensions.is_empty() {
                true => phrase::bytes(size),
                false => phrase::count(size / object.element_size.max(1), "element"),
            };
            finding
                .related(kernel.code.map.span(object.site), format!("it has {length}"))
                .help("guard the index, or size the array for it");
        }
        witness::qualify(finding, kernel, overrun.premise.as_ref());
    }
}
