use gpulint_hardware::Vendor;
use gpulint_warp::FragileAlignment;
use gpulint_warp::{AlignmentProof, Misalignment};

use super::witness;
use crate::{Findings, KernelContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// Vector and `cp.async` accesses whose address is provably not a multiple of their width.
    ///
    /// The proof is a known start, such as that of a `cudaMalloc` buffer or an aligned array, or two
    /// addresses that no start can both suit, as in the rows of a padded tile. An offset into a shared
    /// array that declares no alignment is a warning. So is any finding on AMD, which mostly splits
    /// such an access instead of faulting.
    ///
    /// It is a hint where a launcher tests the alignment of one pointer that the kernel uses as a vector, and
    /// not that of another.
    ///
    /// Bulk copies need multiples of 16 bytes, and tensor copies of 128 in shared memory.
    ///
    /// ## Why it is wrong
    /// A cast to `float4*` tells the compiler that the address is a multiple of 16. If it is not, the
    /// kernel stops with a "misaligned address" error.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void stage(const float4* in, float* out) {
    ///     __shared__ __align__(16) float tile[32][33];
    ///     *reinterpret_cast<float4*>(&tile[threadIdx.x][0]) = in[threadIdx.x];
    ///     out[threadIdx.x] = tile[threadIdx.x][1];
    /// }
    /// void run(const float4* in, float* out) { stage<<<1, 32>>>(in, out); }
    /// ```
    /// ```cuda,clean
    /// __global__ void stage(const float4* in, float* out) {
    ///     __shared__ __align__(16) float tile[32][36];
    ///     *reinterpret_cast<float4*>(&tile[threadIdx.x][0]) = in[threadIdx.x];
    ///     out[threadIdx.x] = tile[threadIdx.x][1];
    /// }
    /// void run(const float4* in, float* out) { stage<<<1, 32>>>(in, out); }
    /// ```
    ///
    /// ## When to ignore it
    /// Only part of the vector is used, so that the compiler narrows the access. That can change with
    /// any edit.
    name: "misaligned-vector",
    severity: Error,
    is_default: true,
    checks: [Kernel(check), Host(crate::host::partly_aligned::check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    for (place, bytes) in &kernel.facts.hazards.ragged_copies {
        let finding = findings
            .at(place, format!("bulk copy of {bytes} bytes is not a multiple of 16 bytes"))
            .help("round the size up, or copy the rest with ordinary loads");
        witness::qualify(finding, kernel, None);
    }
    for FragileAlignment { place, axis, width } in &kernel.facts.hazards.fragile_alignments {
        if let Some(site) = kernel.sites.iter().find(|site| site.block[*axis].is_none()) {
            let size = format!("`blockDim.{}`", ["x", "y", "z"][*axis]);
            findings
                .at(place, format!("{width}-byte access is aligned for only some values of {size}"))
                .at_most(Severity::Hint)
                .related(&site.span, format!("{size} is chosen at run time here"))
                .help(format!(
                    "round what lies before the vectors up to a multiple of {width} bytes"
                ));
        }
    }
    for found in &kernel.facts.hazards.misalignments {
        if kernel.instance.is_assumed || (found.rests_on_shape && !kernel.has_sure_block()) {
            continue;
        }
        let Misalignment { ref access, ref name, offset, width, proof, .. } = *found;
        let memory = witness::buffer(name);
        let (thread, verb) = (witness::thread(kernel, access.thread), witness::verb(access));
        let remainder = phrase::bytes(offset.rem_euclid(width.into()) as u64);
        let finding = findings
            .at(
                &access.place,
                format!("{width}-byte access to {memory} is not aligned to {width} bytes"),
            )
            .label(format!(
                "{thread} {verb} at byte {offset}, which is {remainder} past a multiple of {width}"
            ))
            .help(format!(
                "keep offsets and row lengths multiples of {width} bytes, or use narrower accesses"
            ));
        match proof {
            AlignmentProof::AlignedStart => finding
                .note("bytes count from the start of the array or allocation, which is aligned"),
            AlignmentProof::Disagrees { other_offset } => finding.note(format!(
                "this access also uses byte {other_offset}, so no start of {memory} suits both"
            )),
            AlignmentProof::UsualStart => finding.at_most(Severity::Warning).note(format!(
                "{memory} declares no such alignment, but usually starts at a multiple of {width}"
            )),
        };
        if kernel.target.vendor() == Vendor::Amd {
            finding.at_most(Severity::Warning);
        }
        witness::qualify(finding, kernel, found.premise.as_ref());
    }
}
