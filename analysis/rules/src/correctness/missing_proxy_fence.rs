use gpulint_warp::MissingEdge;

use super::unordered;
use crate::fixes::barrier;
use crate::{Findings, KernelContext, rule};

rule! {
    /// ## What it finds
    /// Ordinary stores to shared memory that a bulk copy, `wgmma` or `tcgen05.mma` then reads, with no `fence.proxy.async` between.
    ///
    /// The fence may be the writer's, before it signals, or the reader's, after it has waited. Data that a copy wrote needs none.
    ///
    /// ## Why it is wrong
    /// These units read shared memory by another path than threads do, the *async proxy*. A barrier orders threads, and does not
    /// promise that path the new values.
    ///
    /// ## Example
    /// ```cuda,flagged,arch=sm_90
    /// #include <cuda/ptx>
    /// __global__ void fill(float* out) {
    ///     __shared__ alignas(16) float tile[128];
    ///     tile[threadIdx.x] = threadIdx.x;
    ///     __syncthreads();
    ///     if (threadIdx.x == 0) {
    ///         cuda::ptx::cp_async_bulk(cuda::ptx::space_global, cuda::ptx::space_shared, out, tile, sizeof tile);
    ///         cuda::ptx::cp_async_bulk_commit_group();
    ///         cuda::ptx::cp_async_bulk_wait_group_read(cuda::ptx::n32_t<0>());
    ///     }
    /// }
    /// void run(float* out) { fill<<<1, 128>>>(out); }
    /// ```
    /// ```cuda,clean,arch=sm_90
    /// #include <cuda/ptx>
    /// __global__ void fill(float* out) {
    ///     __shared__ alignas(16) float tile[128];
    ///     tile[threadIdx.x] = threadIdx.x;
    ///     cuda::ptx::fence_proxy_async(cuda::ptx::space_shared);
    ///     __syncthreads();
    ///     if (threadIdx.x == 0) {
    ///         cuda::ptx::cp_async_bulk(cuda::ptx::space_global, cuda::ptx::space_shared, out, tile, sizeof tile);
    ///         cuda::ptx::cp_async_bulk_commit_group();
    ///         cuda::ptx::cp_async_bulk_wait_group_read(cuda::ptx::n32_t<0>());
    ///     }
    /// }
    /// void run(float* out) { fill<<<1, 128>>>(out); }
    /// ```
    ///
    /// ## When to ignore it
    /// Do not: such code mostly gives the right result, and fails under load or with another compiler.
    ///
    /// ## Fix safety
    /// The fix inserts the fence before the writer's next synchronisation. It is safe in the kernel's own body when the launch is known.
    name: "missing-proxy-fence",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

const FENCE: &str = r#"asm volatile("fence.proxy.async.shared::cta;" ::: "memory")"#;

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    for found in &kernel.facts.hazards.unordered {
        let (MissingEdge::ProxyFence(before), Some(reader)) = (&found.missing, &found.later) else {
            continue;
        };
        let message = format!(
            "{} has no proxy fence after the stores that it reads",
            unordered::use_of(kernel, reader, found.storage)
        );
        let finding = unordered::report(kernel, findings, found, message);
        finding.help("let each thread that stores run `fence.proxy.async` before the barrier");
        if let Some(before) = before {
            finding.fixes(barrier::fixes(kernel, FENCE, &found.earlier.place, before));
        }
    }
}
