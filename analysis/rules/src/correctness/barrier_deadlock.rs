use gpulint_warp::{Awaited, OpenPhase, StuckWait};

use super::unordered;
use crate::{Findings, KernelContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// Waits that can never end: on an `mbarrier` that gets too few arrivals or other bytes than it expects, for the wrong parity,
    /// at a named barrier whose count is not met, and at `__syncthreads` in one role while another waits for that role.
    ///
    /// It [replays the pipeline](../pipelines.md) with the real state of each barrier, and says who waits for what. It is quiet
    /// for spins on global memory and for counts that are unknown.
    ///
    /// ## Why it is wrong
    /// The kernel hangs, and nothing says where.
    ///
    /// ## Example
    /// ```cuda,flagged,arch=sm_90
    /// #include <cuda/barrier>
    /// __global__ void rotate(float* data) {
    ///     __shared__ float staged[128];
    ///     __shared__ cuda::barrier<cuda::thread_scope_block> ready;
    ///     if (threadIdx.x == 0) init(&ready, 256);
    ///     __syncthreads();
    ///     staged[threadIdx.x] = data[threadIdx.x];
    ///     ready.arrive_and_wait();
    ///     data[threadIdx.x] = staged[(threadIdx.x + 32) % 128];
    /// }
    /// void run(float* data) { rotate<<<1, 128>>>(data); }
    /// ```
    /// ```cuda,clean,arch=sm_90
    /// #include <cuda/barrier>
    /// __global__ void rotate(float* data) {
    ///     __shared__ float staged[128];
    ///     __shared__ cuda::barrier<cuda::thread_scope_block> ready;
    ///     if (threadIdx.x == 0) init(&ready, blockDim.x);
    ///     __syncthreads();
    ///     staged[threadIdx.x] = data[threadIdx.x];
    ///     ready.arrive_and_wait();
    ///     data[threadIdx.x] = staged[(threadIdx.x + 32) % 128];
    /// }
    /// void run(float* data) { rotate<<<1, 128>>>(data); }
    /// ```
    ///
    /// ## When to ignore it
    /// It is a warning that names an argument, and no caller passes a value of that argument for which it happens.
    name: "barrier-deadlock",
    severity: Error,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let Some(deadlock) = &kernel.facts.hazards.deadlock else { return };
    let Some((cause, others)) = deadlock.waits.split_first() else { return };
    let message = format!("this wait never ends: {}", shortfall(kernel, &cause.on));
    let finding =
        findings.at(&cause.place, message).label(waiting(kernel, cause)).help(advice(&cause.on));
    if let Awaited::Phase(open) = &cause.on {
        let init = format!("each phase needs {}", phrase::count(open.needed, "arrival"));
        unordered::point_at(finding, kernel, [&open.init, &cause.place], init);
        if let Some(place) = &open.expectation {
            unordered::point_at(
                finding,
                kernel,
                [place, &cause.place],
                format!("it is told to expect {} bytes", open.expected),
            );
        }
    }
    for other in others {
        unordered::point_at(
            finding,
            kernel,
            [&other.place, &cause.place],
            format!("meanwhile, {}", waiting(kernel, other)),
        );
    }
    unordered::qualify(finding, kernel, deadlock.premise.as_ref());
    // Another block would make other arrivals.
    if !kernel.has_sure_block() {
        finding.at_most(Severity::Hint);
    }
}

/// `threads 32-159 wait for phase 0 of `full[1]``.
fn waiting(kernel: &KernelContext<'_>, wait: &StuckWait) -> String {
    let verb = if wait.threads.len() == 1 { "waits" } else { "wait" };
    let target = match &wait.on {
        Awaited::Phase(open) => format!("for {}", phase(kernel, open)),
        Awaited::Threads { number, .. } => format!("at barrier {number}"),
        Awaited::Block => "for the whole block".to_owned(),
        Awaited::Cluster => "for the whole cluster".to_owned(),
    };
    format!(
        "{}{} {verb} {target}",
        phrase::threads(&wait.threads),
        unordered::of_block(kernel, wait.block)
    )
}

fn phase(kernel: &KernelContext<'_>, open: &OpenPhase) -> String {
    format!("phase {} of {}", open.phase, unordered::shared_byte(kernel, open.barrier))
}

fn shortfall(kernel: &KernelContext<'_>, on: &Awaited) -> String {
    match on {
        Awaited::Phase(open) if open.arrived >= open.needed => {
            format!(
                "{} expects {} bytes, and the copies deliver {}",
                phase(kernel, open),
                open.expected,
                open.delivered
            )
        }
        Awaited::Phase(open) => {
            let arrived =
                if open.arrived == 0 { "none".to_owned() } else { open.arrived.to_string() };
            format!(
                "{} needs {}, and gets {arrived}",
                phase(kernel, open),
                phrase::count(open.needed, "arrival")
            )
        }
        Awaited::Threads { number, needed, arrived } => {
            format!("barrier {number} needs {needed} threads, and gets {arrived}")
        }
        Awaited::Block => "some threads of the block wait elsewhere".to_owned(),
        Awaited::Cluster => "some threads of the cluster do not arrive".to_owned(),
    }
}

fn advice(on: &Awaited) -> &'static str {
    match on {
        Awaited::Phase(open) if open.arrived >= open.needed => {
            "expect exactly the bytes that the copies of one phase deliver"
        }
        Awaited::Phase(open) if open.arrived > 0 => {
            "make the barrier's count equal to the arrivals of one phase"
        }
        Awaited::Phase(_) => {
            "check the parity: a wait for parity 1 passes on a fresh barrier, and the parity flips with each lap of a ring"
        }
        Awaited::Threads { .. } => {
            "make the count equal to the threads that arrive, and give every wait its arrivals"
        }
        Awaited::Block | Awaited::Cluster => {
            "synchronise only the threads of this role, with a named barrier"
        }
    }
}
