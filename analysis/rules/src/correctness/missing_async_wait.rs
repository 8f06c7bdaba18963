use gpulint_ir::AsyncUnit;
use gpulint_warp::{Location, MissingEdge, Operation, Shortfall};

use super::{unordered, witness};
use crate::{Findings, KernelContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// Reads of shared memory that `cp.async` or a pipeline copy fills, with no wait that covers the copy.
    ///
    /// It counts commit groups as the hardware does, so it sees a wait that leaves one stage too many in
    /// flight. A wait with no barrier before another thread's read is a `shared-race`.
    ///
    /// In a [pipeline](../pipelines.md) it also finds data that is read before its `mbarrier`'s phase, and operands that are overwritten
    /// before the wait for their product. As warnings, it finds accumulators that are read before `wgmma.wait_group`, and
    /// the source of a bulk copy that is reused or left before `cp.async.bulk.wait_group.read`.
    ///
    /// ## Why it is wrong
    /// The copy runs in the background, and `__syncthreads` does not wait for it. The read gets the old
    /// contents whenever global memory is slow to answer.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void twice(const float* in, float* out) {
    ///     __shared__ float staged[256];
    ///     __pipeline_memcpy_async(&staged[threadIdx.x], &in[threadIdx.x], sizeof(float));
    ///     __pipeline_commit();
    ///     out[threadIdx.x] = 2 * staged[threadIdx.x];
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void twice(const float* in, float* out) {
    ///     __shared__ float staged[256];
    ///     __pipeline_memcpy_async(&staged[threadIdx.x], &in[threadIdx.x], sizeof(float));
    ///     __pipeline_commit();
    ///     __pipeline_wait_prior(0);
    ///     out[threadIdx.x] = 2 * staged[threadIdx.x];
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The value that is read is never used, as in a prefetch past the last tile.
    ///
    /// A block that ends during a bulk copy breaks a rule of the programming guide, but an H200 kept its shared memory
    /// until the copy was done.
    ///
    /// ## Fix safety
    /// For accumulators, the fix inserts a commit and a wait before their use. It is safe in the kernel's own body when the
    /// launch is known.
    name: "missing-async-wait",
    severity: Error,
    is_default: true,
    checks: [Kernel(check), Kernel(check_pipeline)],
}

const PRODUCT_WAIT: &str = r#"asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory")"#;

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    for early in &kernel.facts.hazards.early_reads {
        let variable = witness::variable(kernel, early.object);
        let element = witness::element(kernel, early.object, early.offset);
        let [copier, reader] =
            [&early.copy, &early.read].map(|touch| witness::thread(kernel, touch.thread));
        let message = format!("read of {variable} does not wait for the asynchronous copy into it");
        let copy = kernel.code.span(&early.copy.place);
        let finding = findings
            .at(&early.read.place, message)
            .label(format!("{reader} {} {element}", witness::verb(&early.read)))
            .related(copy, format!("{copier} starts to copy it here"))
            .help(
                "commit the copy, wait for its group, and then synchronise the threads that \
                 read it",
            );
        if let Some(wait) = &early.wait {
            let reason = match wait.shortfall {
                Shortfall::NotCommitted => {
                    "this waits only for committed groups, and the copy is in none".to_owned()
                }
                Shortfall::TooLenient { allowed, newer } => {
                    finding.help(format!("wait until at most {} in flight", groups_are(newer)));
                    format!(
                        "this returns while {} in flight, the copy's among them",
                        groups_are(allowed)
                    )
                }
                Shortfall::OtherThreads => {
                    format!("{copier} does not wait here, and no other can for it")
                }
            };
            finding.related(kernel.code.span(&wait.place), reason);
        }
        witness::qualify(finding, kernel, early.premise.as_ref());
    }
}

fn check_pipeline(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let hazards = &kernel.facts.hazards;
    for found in &hazards.unordered {
        let (MissingEdge::Wait(barrier), earlier) = (&found.missing, &found.earlier) else {
            continue;
        };
        if hazards.early_reads.iter().any(|early| early.copy.place == earlier.place) {
            continue;
        }
        let verb = if earlier.operation == Operation::Load { "reads" } else { "writes" };
        let message = match &found.later {
            Some(later) => {
                let pronoun = if found.storage == Location::Accumulator { "them" } else { "it" };
                format!(
                    "{} does not wait for the {} that {verb} {pronoun}",
                    unordered::use_of(kernel, later, found.storage),
                    unordered::noun(earlier)
                )
            }
            None => format!(
                "the block may end during this {}",
                unordered::use_of(kernel, earlier, found.storage)
            ),
        };
        let finding = unordered::report(kernel, findings, found, message);
        finding.help(match (barrier, earlier.unit) {
            (Some(barrier), _) => format!(
                "first wait for the phase of {} that the copy completes",
                unordered::shared_byte(kernel, *barrier)
            ),
            (_, Some(AsyncUnit::BulkCopy)) => {
                "commit the copy, and let its thread run `cp.async.bulk.wait_group.read` first"
                    .to_owned()
            }
            (_, Some(AsyncUnit::GroupProduct)) => {
                "commit the product, and run `wgmma.wait_group` first".to_owned()
            }
            (_, Some(AsyncUnit::TensorProduct)) => {
                "signal a barrier with `tcgen05.commit`, and wait for it first".to_owned()
            }
            _ => "first wait for the copy's group, or for a barrier that follows it".to_owned(),
        });
        // ptxas adds a wait for an accumulator, and a copy mostly has read its source by then.
        let is_source =
            earlier.unit == Some(AsyncUnit::BulkCopy) && earlier.operation == Operation::Load;
        if is_source || found.storage == Location::Accumulator {
            finding.at_most(Severity::Warning);
        }
        if let (Location::Accumulator, Some(later)) = (found.storage, &found.later) {
            finding.fixes(crate::fixes::barrier::fixes(
                kernel,
                PRODUCT_WAIT,
                &earlier.place,
                &later.place,
            ));
        }
    }
}

fn groups_are(count: u64) -> String {
    format!("{} {}", phrase::count(count, "group"), if count == 1 { "is" } else { "are" })
}
