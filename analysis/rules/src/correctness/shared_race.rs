use gpulint_hardware::Vendor;
use gpulint_warp::{AccessForm, MissingEdge, Operation, Race, RaceScope};

use super::{unordered, witness};
use crate::fixes::barrier;
use crate::gain::Cause;
use crate::{Findings, Fix, KernelContext, Safety, Severity, rule};

rule! {
    /// ## What it finds
    /// Two threads that use one address of shared memory with no barrier between, where one writes.
    ///
    /// It follows helpers and the trips of loops, and names the two threads and the address. It is only
    /// a warning where the race needs an unknown argument or the data to allow it, where the block shape
    /// is a guess, and inside one warp where `volatile` or a shuffle shows that the code counts on
    /// lock-step.
    ///
    /// Atomics with one another, stores of one value, and lanes that `__syncwarp` orders do not race.
    /// Nothing is reported across a spin on a flag or unknown code.
    ///
    /// In a [pipeline](../pipelines.md) it also finds a stage that is refilled while it is read, an `mbarrier` that is
    /// used before its `init` is sure to be visible, and another block's memory that is used with no cluster barrier
    /// before or after.
    ///
    /// ## Why it is wrong
    /// Warps run in any order, and since Volta so may the lanes of one warp. A reader can see the old
    /// value, or a writer can replace one that is still needed. Neither a shuffle nor a fence makes one
    /// thread's store visible before another's load.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void reverse(float* data) {
    ///     __shared__ float staged[256];
    ///     staged[threadIdx.x] = data[threadIdx.x];
    ///     data[threadIdx.x] = staged[255 - threadIdx.x];
    /// }
    /// void run(float* data) { reverse<<<1, 256>>>(data); }
    /// ```
    /// ```cuda,clean
    /// __global__ void reverse(float* data) {
    ///     __shared__ float staged[256];
    ///     staged[threadIdx.x] = data[threadIdx.x];
    ///     __syncthreads();
    ///     data[threadIdx.x] = staged[255 - threadIdx.x];
    /// }
    /// void run(float* data) { reverse<<<1, 256>>>(data); }
    /// ```
    ///
    /// ## When to ignore it
    /// Either value will do, as in an iteration that converges whatever the order, or the value that is
    /// read is never used.
    ///
    /// ## Fix safety
    /// The fix inserts a barrier where every thread passes. It is safe in the kernel's own body when the
    /// launch is known and the kernel has no `#if`; under a branch or in a loop, all its launches must be
    /// known. It is unsafe elsewhere: other callers may not bring every thread there.
    name: "shared-race",
    severity: Error,
    is_default: true,
    checks: [Kernel(check), Kernel(check_pipeline)],
}

/// Placing a barrier takes a pass over the file. The later races show once these are mended.
const MOST_RACES: usize = 64;

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let warp = kernel.words().warp;
    for race in kernel.facts.hazards.races.iter().take(MOST_RACES) {
        if !kernel.has_likely_block() && !holds_for_other_shapes(kernel, race) {
            continue;
        }
        let Race { earlier, later, .. } = race;
        let [first, second] = [earlier, later].map(|touch| witness::thread(kernel, touch.thread));
        let element = witness::element(kernel, race.object, race.offset);
        let in_warp = race.reach == RaceScope::Warp;
        let trip = if race.crosses_trips { " in the trip before" } else { "" };
        let finding = findings
            .at(&later.place, message(kernel, race))
            // Of the races at one place, the one across warps is the better witness.
            .cost(if in_warp { 0.0 } else { 1.0 })
            .label(format!("{second} {} {element}", witness::verb(later)))
            .related(
                kernel.code.span(&earlier.place),
                format!("{first} {} it here{trip}", witness::verb(earlier)),
            )
            .note(format!(
                "{first} {} {element}{trip} and {second} {} it, with no barrier between",
                witness::verb(earlier),
                witness::verb(later),
            ));
        // A barrier after the earlier access orders all that follow it.
        finding.cause = kernel
            .code
            .span(&earlier.place)
            .map(|span| Cause { owner: span.clone(), subject: "".into() });
        let call = if in_warp { "__syncwarp()" } else { "__syncthreads()" };
        if race.reach == RaceScope::SynchronisedWarps {
            finding
                .note(format!("they are in different {warp}s, which only a block barrier orders"));
        }
        if earlier.form == AccessForm::AsyncCopy {
            finding.note("a wait covers only the copies of the thread that waits");
        }
        // The lanes of an AMD wavefront do run in lock-step, so only the compiler can reorder them.
        if in_warp && (race.expects_lock_step || kernel.target.vendor() == Vendor::Amd) {
            finding.at_most(Severity::Warning).note(format!(
                "this relies on the lanes of a {warp} running in lock-step, which is not promised"
            ));
        }
        witness::qualify(finding, kernel, race.premise.as_ref());
        let is_one_expression = kernel.code.span(&earlier.place) == kernel.code.span(&later.place);
        if is_one_expression && !race.crosses_trips {
            finding.help("let one thread write, give each its own slot, or use an atomic");
            continue;
        }
        finding.help(format!("put `{call}` between the two, where every thread passes"));
        // Not every release of HIP has `__syncwarp`.
        let has_call = !in_warp || kernel.target.vendor() != Vendor::Amd;
        if let Some(place) =
            race.barrier_before.as_ref().filter(|_| has_call && !is_under_racing_test(kernel, race))
        {
            finding.fixes(barrier::fixes(kernel, call, &earlier.place, place));
        }
    }
}

fn check_pipeline(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    for found in &kernel.facts.hazards.unordered {
        let subject = found.later.as_ref().unwrap_or(&found.earlier);
        let (access, other) =
            (unordered::use_of(kernel, subject, found.storage), unordered::noun(&found.earlier));
        let (message, help) = match found.missing {
            MissingEdge::Barrier => (
                format!("{access} races with an earlier {other}"),
                if subject.block != found.earlier.block {
                    "put a cluster barrier between the two, or an arrival at a barrier of this block and a wait for it"
                } else {
                    "signal a barrier after the first, and wait for that phase before the second"
                },
            ),
            MissingEdge::Initialisation => (
                format!(
                    "the barrier at {} may be used before it is initialised",
                    unordered::element(kernel, found.storage)
                ),
                "synchronise the block, or the cluster, after `mbarrier.init`",
            ),
            MissingEdge::BlockStart => (
                format!("{access} may come before its block has started"),
                "synchronise the cluster first",
            ),
            MissingEdge::BlockEnd => (
                format!("{access} may come after its block has ended"),
                "synchronise the cluster before any block ends",
            ),
            MissingEdge::Wait(_) | MissingEdge::ProxyFence(_) => continue,
        };
        let finding = unordered::report(kernel, findings, found, message).help(help);
        // The engine keeps a fix only if the pipeline then runs through.
        if found.missing == MissingEdge::Initialisation && subject.block == found.earlier.block {
            finding.fixes(
                barrier::fixes(kernel, "__syncthreads()", &found.earlier.place, &subject.place)
                    .into_iter()
                    .map(|fix| Fix { safety: Safety::Unsafe, ..fix }),
            );
        }
    }
}

/// Threads may disagree on a condition that reads what they race for, so no barrier belongs under it.
fn is_under_racing_test(kernel: &KernelContext<'_>, race: &Race) -> bool {
    let condition = race.premise.as_ref().and_then(|premise| premise.condition.as_ref());
    let Some(test) = condition.and_then(|place| kernel.code.span(place)) else { return false };
    let touches = kernel.facts.hazards.races.iter().flat_map(|each| [&each.earlier, &each.later]);
    touches
        .filter_map(|touch| kernel.code.span(&touch.place))
        .any(|access| access.file == test.file && test.contains(access.start))
}

/// A guess that is too large makes threads share slots, and gives several warps to code for one.
fn holds_for_other_shapes(kernel: &KernelContext<'_>, race: &Race) -> bool {
    let object = kernel.code.program.object(race.object);
    let is_one_slot = object.dimensions.is_empty() && object.size.is_some_and(|size| size <= 8);
    race.reach != RaceScope::SynchronisedWarps
        && (is_one_slot
            || [&race.earlier, &race.later].iter().any(|touch| touch.operation != Operation::Store))
}

fn message(kernel: &KernelContext<'_>, race: &Race) -> String {
    let variable = witness::variable(kernel, race.object);
    let other = match race.earlier.operation {
        Operation::Load => "read",
        Operation::Store if race.earlier.form == AccessForm::AsyncCopy => "asynchronous copy",
        Operation::Store => "write",
        Operation::Atomic => "atomic",
    };
    match race.later.operation {
        Operation::Load => format!("read of {variable} races with another thread's {other}"),
        Operation::Store => format!("write to {variable} races with another thread's {other}"),
        Operation::Atomic => format!("atomic on {variable} races with another thread's {other}"),
    }
}
