use gpulint_ir::Space;
use gpulint_warp::{AccessFacts, Operation};

use super::access::is_contiguous;
use crate::{Findings, KernelContext, phrase, rule};

rule! {
    /// ## What it finds
    /// Streaming kernels that move only 1 or 2 bytes for each lane.
    ///
    /// A streaming kernel uses no shared memory and no barrier.
    ///
    /// ## Why it is slow
    /// A warp can have only so many requests in flight, so narrow ones leave most of the memory
    /// bandwidth unused.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void invert(unsigned char* pixels) {
    ///     int i = blockIdx.x * blockDim.x + threadIdx.x;
    ///     pixels[i] = ~pixels[i];
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void invert(unsigned* four_pixels) {
    ///     int i = blockIdx.x * blockDim.x + threadIdx.x;
    ///     four_pixels[i] = ~four_pixels[i];
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The kernel is bound by arithmetic, or the buffers are small or not aligned.
    name: "narrow-access",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

/// What a lane moves at once after the mend.
const VECTOR_BYTES: f64 = 8.0;

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    if kernel.facts.has_barrier || kernel.accesses_in(Space::Shared).next().is_some() {
        return;
    }
    let is_narrow = |access: &&AccessFacts| {
        access.width <= 2 && access.operation != Operation::Atomic && is_contiguous(access)
    };
    let narrow: Vec<_> = kernel.accesses_in(Space::Global).filter(is_narrow).collect();
    let Some(widest) = narrow.iter().map(|access| access.width).max() else { return };
    let is_mended =
        |place: &[_]| narrow.iter().any(|access| kernel.code.is_same(place, &access.place));
    let gain = kernel
        .gain(|launch| launch.widen(VECTOR_BYTES / f64::from(widest), &is_mended))
        .shared_by(kernel, "");
    for access in &narrow {
        let width = access.width;
        let (words, request) = (kernel.words(), width * kernel.target.lanes());
        findings
            .at(
                &access.place,
                format!("this access moves only {} for each lane", phrase::count(width, "byte")),
            )
            .label(format!("{request} bytes for each {}", words.warp))
            .help(format!(
                "let each thread take several elements at once, as `{}` or `float4`",
                if width == 1 { "uchar4" } else { "half2" }
            ))
            .cost(access.requests)
            .weigh(&gain);
    }
}
