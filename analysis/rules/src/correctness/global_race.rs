use gpulint_warp::{GlobalRace, GlobalRaceKind};

use super::witness;
use crate::{Findings, KernelContext, rule};

rule! {
    /// ## What it finds
    /// A store to global memory at which two threads, of one block or of neighbouring ones, write different values to
    /// one address, or each update what they have read there.
    ///
    /// It also finds one thread that signals after a fence that its block is done, with no barrier since the stores of the
    /// other warps.
    ///
    /// It is quiet for atomics, for one value such as a flag, for indices from data, for a store that a test of data
    /// may leave to one thread, and after a lock, a fence or a barrier of the grid. It does not compare two different
    /// stores, or a store with a load.
    ///
    /// ## Why it is wrong
    /// One of the values stays, and which one changes from run to run. An update that is not atomic loses the others.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void total(const float* in, float* sum) {
    ///     *sum += in[blockIdx.x * blockDim.x + threadIdx.x];
    /// }
    /// void run(const float* in, float* sum) { total<<<64, 256>>>(in, sum); }
    /// ```
    /// ```cuda,clean
    /// __global__ void total(const float* in, float* sum) {
    ///     atomicAdd(sum, in[blockIdx.x * blockDim.x + threadIdx.x]);
    /// }
    /// void run(const float* in, float* sum) { total<<<64, 256>>>(in, sum); }
    /// ```
    ///
    /// ## When to ignore it
    /// Any of the values will do, as where a benchmark stores a result only to keep it from being optimised away.
    name: "global-race",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    // A guessed shape may have threads that the real one lacks.
    if kernel.instance.is_assumed || !kernel.has_likely_block() {
        return;
    }
    let words = kernel.words();
    for GlobalRace { place, name, kind, premise } in &kernel.facts.hazards.global_races {
        let memory = witness::buffer(name);
        let finding = match kind {
            &GlobalRaceKind::Store { threads, blocks, updates } => {
                let [first, second] = [0, 1].map(|side| match blocks[0] == blocks[1] {
                    true => witness::thread(kernel, threads[side]),
                    false => witness::thread_in_grid(kernel, threads[side], blocks[side]),
                });
                let who = if blocks[0] == blocks[1] { "thread" } else { words.block };
                let what = if updates {
                    "update one element"
                } else {
                    "store different values to one element"
                };
                findings
                    .at(place, format!("{who}s {what} of {memory}"))
                    .label(format!("{first} and {second} have the same address"))
                    .help(format!(
                        "give each {who} its own element, let one write, or use an atomic"
                    ))
            }
            GlobalRaceKind::Signal { thread, store } => findings
                .at(
                    place,
                    format!(
                        "signal through {memory} can come before the stores of other {}s",
                        words.warp
                    ),
                )
                .label(format!("only {} signals", witness::thread(kernel, *thread)))
                .related(kernel.code.span(store), "the others store here, with no barrier after")
                .note("a fence orders only the stores of the thread that runs it")
                .help("put `__syncthreads()` between the fence and the signal"),
        };
        witness::qualify(finding, kernel, premise.as_ref());
    }
}
