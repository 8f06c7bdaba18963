use gpulint_ir::Space;
use gpulint_warp::Sample;

use super::access::{costly, is_contiguous, weighed};
use crate::{Findings, KernelContext, phrase, rule};

rule! {
    /// ## What it finds
    /// Contiguous global accesses that start inside a sector, and so straddle one more than they
    /// need.
    ///
    /// A pointer of unknown origin is taken to be aligned, as those from `cudaMalloc` are.
    ///
    /// ## Why it is slow
    /// A warp that reads 128 bytes from an offset of 4 moves five sectors instead of four. The
    /// cache usually serves the extra sector to the next warp, which is why this rule is off by
    /// default.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void drop_first(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x + 1]; }
    /// ```
    /// ```cuda,clean
    /// __global__ void drop_eight(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x + 8]; }
    /// ```
    ///
    /// ## When to ignore it
    /// The access is a stencil's neighbour, which is misaligned by design.
    name: "misaligned-access",
    severity: Warning,
    is_default: false,
    checks: [Kernel(check)],
}

/// One extra sector in sixteen, on every other request.
const LEAST_RATIO: f64 = 1.03;

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let (words, sector) = (kernel.words(), i64::from(kernel.target.sector_bytes()));
    let start = |sample: &Sample| {
        sample.offsets.iter().flatten().min().map_or(0, |first| first.rem_euclid(sector))
    };
    let mut all = costly(kernel, Space::Global, LEAST_RATIO);
    all.retain(|it| {
        is_contiguous(it.access) && start(it.sample) != 0 && it.sample.cost <= 2 * it.sample.ideal
    });
    for (costly, gain) in weighed(kernel, all, |costly| costly.array()) {
        let (access, start) = (costly.access, start(costly.sample));
        let subject = costly.subject("global memory");
        let cost = phrase::count(phrase::figure(costly.mean.cost), words.sector);
        let ideal = phrase::figure(costly.mean.ideal);
        findings
            .at(&access.place, format!("{subject} is misaligned: {cost} instead of {ideal}"))
            .label(format!("starts {} into a {}", phrase::count(start, "byte"), words.sector))
            .notes(kernel.assumptions(&access.assumes))
            .help(format!("pad each row to a multiple of {sector} bytes, or shift the start"))
            .cost(costly.excess())
            .weigh(&gain);
    }
}
