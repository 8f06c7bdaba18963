use super::witness;
use crate::{Findings, KernelContext, Severity, rule};

rule! {
    /// ## What it finds
    /// A `__syncthreads` that some threads of a block reach while others pass it by and go on working.
    ///
    /// It is only a warning where an unknown argument or the data decides whether threads part. Threads
    /// that have returned, or have nothing left to do, are a warning on AMD targets and pass on NVIDIA's,
    /// whose barriers do not wait for them. Whole warps may reach different barrier statements, if they
    /// reach equally many.
    ///
    /// It also finds barriers of the grid or of a cluster that its blocks do not reach equally often.
    ///
    /// ## Why it is wrong
    /// The threads that pass by are not held back, so they read what is not yet written. Their next
    /// barrier pairs with this one, which puts every later barrier out of step. Where the lanes of one
    /// warp disagree, the behaviour is undefined and can be a hang.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void scale(const float* gains, float* data) {
    ///     __shared__ float cached[32];
    ///     if (threadIdx.x < 32) {
    ///         cached[threadIdx.x] = gains[threadIdx.x];
    ///         __syncthreads();
    ///     }
    ///     data[threadIdx.x] *= cached[threadIdx.x % 32];
    /// }
    /// void run(const float* gains, float* data) { scale<<<1, 256>>>(gains, data); }
    /// ```
    /// ```cuda,clean
    /// __global__ void scale(const float* gains, float* data) {
    ///     __shared__ float cached[32];
    ///     if (threadIdx.x < 32) {
    ///         cached[threadIdx.x] = gains[threadIdx.x];
    ///     }
    ///     __syncthreads();
    ///     data[threadIdx.x] *= cached[threadIdx.x % 32];
    /// }
    /// void run(const float* gains, float* data) { scale<<<1, 256>>>(gains, data); }
    /// ```
    ///
    /// ## When to ignore it
    /// The warning names a size that is always a multiple of the block, or data on which all threads of
    /// a block agree.
    name: "divergent-barrier",
    severity: Error,
    is_default: true,
    checks: [Kernel(check), Kernel(check_blocks)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let block = kernel.words().block;
    for absence in &kernel.facts.hazards.missed_barriers {
        // In a smaller block than the guess, a test against a constant may part no threads.
        if !kernel.has_sure_block() && absence.split.is_some() && absence.next_work.is_none() {
            continue;
        }
        let (message, label) = match absence.split {
            Some(split) => (
                format!(
                    "barrier is reached by only {} of the {block}'s {} threads",
                    split.arrivals,
                    kernel.threads()
                ),
                format!(
                    "{} waits here, and {} does not",
                    witness::thread(kernel, split.present),
                    witness::thread(kernel, split.absent)
                ),
            ),
            None => (
                format!("barrier is under a condition that can differ within a {block}"),
                "only some threads may get here".to_owned(),
            ),
        };
        let finding = findings.at(&absence.place, message).label(label);
        witness::explain_absence(finding, kernel, absence);
        if absence.next_work.is_some() {
            finding.help(
                "move the barrier out of the branch, or give every thread the same number of trips",
            );
        } else {
            finding
                .at_most(Severity::Warning)
                .note("the others have nothing left to do, which HIP does not promise to tolerate")
                .help("guard the work instead, and let every thread reach the barrier");
        }
    }
}

fn check_blocks(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let Some(uneven) = &kernel.facts.hazards.uneven_barrier else { return };
    let whole = if uneven.is_grid { "grid" } else { "cluster" };
    let label = uneven.counts.map_or(
        "the loop around it makes a different number of trips in each block".to_owned(),
        |counts| {
            let [first, second] = counts.map(|(block, count)| {
                format!("block {block} arrives {}", crate::phrase::count(count, "time"))
            });
            format!("{first}, and {second}")
        },
    );
    let finding = findings.at(
        &uneven.place,
        format!("the blocks of the {whole} do not reach this barrier equally often"),
    );
    finding.label(label).help("give every block the same trips, and guard only the work");
    witness::qualify(finding, kernel, uneven.premise.as_ref());
    // A cluster's barrier does not wait for a block that has ended.
    if !uneven.is_grid {
        finding.at_most(crate::Severity::Warning);
    }
}
