use gpulint_ir::Space;
use gpulint_warp::UninitializedRead;

use super::witness;
use crate::{Findings, KernelContext, rule};

rule! {
    /// ## What it finds
    /// An element of a shared or local array that is read before anything has written it, and whose value then reaches a
    /// store to global memory.
    ///
    /// It follows the value thread by thread, through arithmetic, shuffles and shared memory, so a slot that is read and
    /// then dropped is not flagged. It is quiet for an array that is written at an unknown index or in a long loop, and
    /// where the block shape is a guess.
    ///
    /// ## Why it is wrong
    /// Shared memory and registers hold what the block before left there. That is often zero in a small test.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void smooth(float* data) {
    ///     __shared__ float tile[257];
    ///     tile[threadIdx.x] = data[threadIdx.x];
    ///     __syncthreads();
    ///     data[threadIdx.x] += tile[threadIdx.x + 1];
    /// }
    /// void run(float* data) { smooth<<<1, 256>>>(data); }
    /// ```
    /// ```cuda,clean
    /// __global__ void smooth(float* data) {
    ///     __shared__ float tile[257];
    ///     tile[threadIdx.x] = data[threadIdx.x];
    ///     if (threadIdx.x == 0) tile[256] = 0;
    ///     __syncthreads();
    ///     data[threadIdx.x] += tile[threadIdx.x + 1];
    /// }
    /// void run(float* data) { smooth<<<1, 256>>>(data); }
    /// ```
    ///
    /// ## When to ignore it
    /// Nothing ever reads that part of the result.
    name: "uninitialized-read",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    for UninitializedRead { read, object, offset, result, premise } in
        &kernel.facts.hazards.uninitialized_reads
    {
        let declared = kernel.code.program.object(*object);
        if kernel.instance.is_assumed || declared.space == Space::Shared && !kernel.has_sure_block()
        {
            continue;
        }
        let (thread, element) = (
            witness::thread(kernel, read.thread),
            witness::element(kernel, *object, Some(*offset)),
        );
        let finding = findings
            .at(
                &read.place,
                format!(
                    "{} is read where nothing has written it",
                    witness::variable(kernel, *object)
                ),
            )
            .label(format!("{thread} reads {element}"))
            .related(kernel.code.span(result), "the value reaches this result")
            .related(kernel.code.map.span(declared.site), "it is declared here")
            .help("write every element first, or leave the unwritten ones out");
        witness::qualify(finding, kernel, premise.as_ref());
    }
}
