use gpulint_warp::{MaskMismatch, MissingThreads};

use super::witness;
use crate::{Findings, KernelContext, phrase, rule};

rule! {
    /// ## What it finds
    /// A `*_sync` mask that names a live lane which does not make the call, or leaves out one that does.
    ///
    /// Lanes that have returned or have nothing left to do need not call, and lanes may call from
    /// different arms of a branch. Masks from `__ballot_sync` and `__activemask` are trusted. It is only
    /// a warning where an unknown argument or the data decides whether lanes part. A `__syncwarp` in a
    /// loop over an unknown size is not flagged, since such sizes are as a rule whole warps.
    ///
    /// It also finds a `wgmma` that only a part of a warpgroup runs.
    ///
    /// ## Why it is wrong
    /// The call waits for every lane of its mask. It can hang, pair with a later call of the missing
    /// lanes, or return values that no lane gave. For a caller outside its own mask the result is
    /// undefined.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void pair_up(float* data) {
    ///     float value = data[threadIdx.x];
    ///     if (threadIdx.x < 16) value += __shfl_xor_sync(0xffffffff, value, 1);
    ///     data[threadIdx.x] = value;
    /// }
    /// void run(float* data) { pair_up<<<1, 32>>>(data); }
    /// ```
    /// ```cuda,clean
    /// __global__ void pair_up(float* data) {
    ///     float value = data[threadIdx.x];
    ///     if (threadIdx.x < 16) value += __shfl_xor_sync(0x0000ffff, value, 1);
    ///     data[threadIdx.x] = value;
    /// }
    /// void run(float* data) { pair_up<<<1, 32>>>(data); }
    /// ```
    ///
    /// ## When to ignore it
    /// The warning names a size that is always a multiple of the warp, or data on which all lanes agree.
    name: "warp-mask-mismatch",
    severity: Error,
    is_default: true,
    checks: [Kernel(check), Kernel(check_warpgroups)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    // Which threads share a warp depends on the length of a row.
    if !kernel.block_from.is_stated() && kernel.launch.block[1..] != [1, 1] {
        return;
    }
    for mismatch in &kernel.facts.hazards.mask_mismatches {
        match mismatch {
            MaskMismatch::NamesAbsentLane { mask, absence } => {
                report_absent_lanes(kernel, findings, *mask, absence);
            }
            // A smaller block than the guess may have no such lane.
            MaskMismatch::LeavesOutCaller { thread: 1.., .. } if !kernel.has_likely_block() => {}
            MaskMismatch::LeavesOutCaller { mask, place, thread, premise } => {
                let (mask, caller) = (spelled(kernel, *mask), witness::thread(kernel, *thread));
                let lane = thread % kernel.target.lanes();
                let finding = findings
                    .at(place, format!("mask {mask} leaves out a lane that makes this call"))
                    .label(format!("called by {caller}, which is lane {lane}"))
                    .help("name every lane that calls, or keep the others from calling");
                witness::qualify(finding, kernel, premise.as_ref());
            }
        }
    }
}

fn check_warpgroups(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    for partial in
        kernel.facts.hazards.partial_warpgroups.iter().filter(|partial| partial.is_product)
    {
        super::unordered::partial_warpgroup(kernel, findings, partial, "wgmma")
            .help("run it with all 128 threads of a warpgroup, which starts at a multiple of 128");
    }
}

fn report_absent_lanes(
    kernel: &KernelContext<'_>,
    findings: &mut Findings<'_>,
    mask: u64,
    absence: &MissingThreads,
) {
    let warp = kernel.words().warp;
    let (message, label, remedy) = match absence.split {
        Some(split) => (
            format!("mask {} names lanes that do not make this call", spelled(kernel, mask)),
            format!(
                "called by {} of {warp} {}, and not by {}",
                phrase::lanes(mask & split.lanes),
                split.present / kernel.target.lanes(),
                phrase::lanes(mask & !split.lanes),
            ),
            format!("name only those that do: {} here", spelled(kernel, mask & split.lanes)),
        ),
        None => (
            format!("full mask under a condition that can differ within a {warp}"),
            "only some lanes may get here".to_owned(),
            "take the mask from `__ballot_sync` before the branch".to_owned(),
        ),
    };
    let finding = findings
        .at(&absence.place, message)
        .label(label)
        .help(format!("let every lane make the call, or {remedy}"));
    witness::explain_absence(finding, kernel, absence);
}

/// `0x0000ffff`, with a digit for every four lanes of the target.
fn spelled(kernel: &KernelContext<'_>, mask: u64) -> String {
    format!("0x{mask:0digits$x}", digits = kernel.target.lanes() as usize / 4)
}
