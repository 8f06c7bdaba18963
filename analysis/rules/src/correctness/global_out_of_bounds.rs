use crate::Cause;
use gpulint_warp::{GlobalOverrun, TailCause, UnguardedTail};

use super::witness;
use crate::fixes::guard;
use crate::{Findings, KernelContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// Accesses outside an allocation, or outside a `__device__` or `__constant__` array.
    ///
    /// It is an error where the host code gives the size, the grid and the arguments, and a thread of the first, a middle
    /// or the last block lands outside. Where the size is computed from arguments of the kernel, they are given a
    /// round number, and an overrun is a warning.
    ///
    /// Without any size, it warns of an index that passes the end in the last block:
    ///
    /// - the grid is rounded up over a size, and an access is under no test of the block's number;
    /// - a load lacks the test that every store at the same index has;
    /// - the test covers only the first element of a vector.
    ///
    /// It is quiet for an index that is clamped or comes from data, for a size whose remainder the host or the kernel
    /// computes, as an assertion does, and for an allocation that is rounded up.
    ///
    /// ## Why it is wrong
    /// Allocations are rounded up and lie side by side, so a small overrun seldom faults. It reads or overwrites
    /// another array, and only for some sizes.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void halve(float* data, int n) {
    ///     int i = blockIdx.x * blockDim.x + threadIdx.x;
    ///     data[i] *= 0.5f;
    /// }
    /// void run(float* data, int n) { halve<<<(n + 255) / 256, 256>>>(data, n); }
    /// ```
    /// ```cuda,clean
    /// __global__ void halve(float* data, int n) {
    ///     int i = blockIdx.x * blockDim.x + threadIdx.x;
    ///     if (i >= n) return;
    ///     data[i] *= 0.5f;
    /// }
    /// void run(float* data, int n) { halve<<<(n + 255) / 256, 256>>>(data, n); }
    /// ```
    ///
    /// ## When to ignore it
    /// Every caller pads the arrays or passes a multiple of the tile. An assertion in the launcher says so, and
    /// silences the warning.
    ///
    /// ## Fix safety
    /// The fix returns early, in a kernel whose threads do not wait for each other. It is unsafe, since the spare threads
    /// may have other work.
    name: "global-out-of-bounds",
    severity: Error,
    is_default: true,
    checks: [Kernel(check_sizes), Kernel(check_tails)],
}

fn check_sizes(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    if kernel.instance.is_assumed || !kernel.has_sure_block() {
        return;
    }
    for overrun in &kernel.facts.hazards.global_overruns {
        let GlobalOverrun { ref access, block, ref name, object, size, offset, width, .. } =
            *overrun;
        let side = if offset < 0 { "before the start" } else { "past the end" };
        let (thread, verb) =
            (witness::thread_in_grid(kernel, access.thread, block), witness::verb(access));
        let finding =
            findings.at(&access.place, format!("access is {side} of {}", witness::buffer(name)));
        finding
            .label(format!(
                "{thread} {verb} {} at byte {offset} of {size}",
                phrase::bytes(width.into())
            ))
            .help("guard the index, or allocate for it; sizes are in bytes");
        match object {
            Some(id) => finding.related(
                kernel.code.map.span(kernel.code.program.object(id).site),
                format!("it has {}", phrase::bytes(size)),
            ),
            None => finding.related(
                kernel.sites.first().map(|site| &site.span),
                format!("this launch passes an allocation of {}", phrase::bytes(size)),
            ),
        };
        finding.cause = Some(Cause { owner: kernel.kernel().span.clone(), subject: name.clone() });
        witness::qualify(finding, kernel, overrun.premise.as_ref());
    }
}

fn check_tails(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let block = kernel.words().block;
    for UnguardedTail { cause, accesses, index, size } in &kernel.facts.hazards.unguarded_tails {
        let [(place, name), others @ ..] = &accesses[..] else { continue };
        if kernel.instance.is_assumed
            || kernel.facts.hazards.global_overruns.iter().any(|it| it.access.place == *place)
        {
            continue;
        }
        let bound = size.as_ref().map_or("the size".to_owned(), |size| format!("`{size}`"));
        let finding = findings.at(
            place,
            format!("access to {} can pass {bound} in the last {block}", witness::buffer(name)),
        );
        finding.at_most(Severity::Warning).cause =
            Some(Cause { owner: kernel.kernel().span.clone(), subject: bound.as_str().into() });
        match cause {
            &TailCause::Untested { axis, tile, may_return } => {
                let axis = ["x", "y", "z"][axis];
                finding
                    .label(format!("nothing tests `blockIdx.{axis}` on the way here"))
                    .related(
                        kernel.sites.first().map(|site| &site.span),
                        format!("the grid's {axis} is rounded up to whole tiles of {tile}"),
                    )
                    .help(format!(
                        "test the index against {bound}, or assert that {tile} divides it"
                    ))
                    .fixes(
                        size.as_ref()
                            .filter(|_| may_return)
                            .and_then(|size| guard::early_return(kernel, index, size)),
                    );
            }
            TailCause::TestedElsewhere(test) => {
                finding
                    .label("this load has no test of its index")
                    .related(
                        kernel.code.span(test),
                        "this test shows that the index can be too large",
                    )
                    .help("move the load under the test");
            }
            TailCause::Vector { test, elements } => {
                finding
                    .label(format!("this takes {elements} elements"))
                    .related(kernel.code.span(test), "only the first is tested")
                    .help(format!("test the last element and handle the rest one by one, or assert that {elements} divides {bound}"));
            }
        }
        for (place, name) in others {
            finding.related(
                kernel.code.span(place),
                format!("so can this access to {}", witness::buffer(name)),
            );
        }
    }
}
