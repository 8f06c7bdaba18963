use gpulint_ir::Space;

use crate::{Findings, KernelContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// Blocks that are no multiple of the warp size, so that over 10% of their lanes idle.
    ///
    /// Launches of a single block, such as `<<<1, 1>>>`, are not flagged. It is only a hint for a block of several
    /// warps that uses shared memory, whose size is that of a tile and its halo.
    ///
    /// ## Why it is slow
    /// Threads run in whole warps. A block of 48 threads takes the registers and the issue slots of 64.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void clear(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
    /// void run(float* data) { clear<<<2000, 48>>>(data); }
    /// ```
    /// ```cuda,clean
    /// __global__ void clear(float* data) { data[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
    /// void run(float* data) { clear<<<1000, 96>>>(data); }
    /// ```
    ///
    /// ## When to ignore it
    /// The kernel does little work, or its block mirrors a small, fixed size of the problem.
    name: "partial-warp",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let (threads, size) = (kernel.launch.threads(), u64::from(kernel.target.lanes()));
    let is_valid = (1..=kernel.target.limits().threads_per_block.into()).contains(&threads);
    if !kernel.is_stated() || !is_valid {
        return;
    }
    let lanes = threads.next_multiple_of(size);
    let idle = lanes - threads;
    if idle as f64 * 100.0 <= kernel.thresholds.partial_warp_idle_percent * lanes as f64 {
        return;
    }
    let (words, name) = (kernel.words(), &kernel.kernel().name);
    // A block that follows the size of the problem is small only for small problems.
    let sites = kernel.sites.iter().filter(|site| site.is_definite && site.grid != [Some(1); 3]);
    let launches = sites.map(|site| {
        site.configuration.get(1).and_then(|block| block.span.as_ref()).unwrap_or(&site.span)
    });
    let is_tile = threads > size && kernel.accesses_in(Space::Shared).next().is_some();
    let annotated = kernel.sites.is_empty().then_some(&kernel.kernel().span);
    let choices = [lanes - size, lanes].map(|threads| threads.to_string());
    let choices = choices[usize::from(lanes == size)..].join(" or ");
    for span in launches.chain(annotated) {
        let block = format!(
            "{}s of {}",
            words.block,
            phrase::count(phrase::shape(kernel.launch.block), "thread")
        );
        findings
            .at_span(span, format!("{block} leave {idle} of {lanes} lanes idle in `{name}`"))
            .label(format!("not a multiple of {size}"))
            .note(format!("threads run in whole {}s of {size} lanes", words.warp))
            .help(format!(
                "use {choices} threads, or put the work of several {}s into one",
                words.block
            ))
            .cost(idle as f64)
            .at_most(if is_tile { Severity::Hint } else { Severity::Warning })
            .weigh(&kernel.gain(|launch| launch.complete_warps()).shared_by(kernel, block));
    }
}
