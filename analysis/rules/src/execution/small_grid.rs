use crate::{Findings, KernelContext, phrase, rule};

rule! {
    /// ## What it finds
    /// Grids with blocks for under half of the GPU's multiprocessors, in which each thread loops 64
    /// times or more.
    ///
    /// Where the target names no card, the best-known card of its architecture counts.
    ///
    /// ## Why it is slow
    /// A block runs on one multiprocessor. The others idle while a few threads work through a long
    /// loop.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void square(float* x) {
    ///     for (int i = blockIdx.x * 256 + threadIdx.x; i < 1 << 22; i += gridDim.x * 256) x[i] *= x[i];
    /// }
    /// void run(float* x) { square<<<4, 256>>>(x); }
    /// ```
    /// ```cuda,clean
    /// __global__ void square(float* x) {
    ///     for (int i = blockIdx.x * 256 + threadIdx.x; i < 1 << 22; i += gridDim.x * 256) x[i] *= x[i];
    /// }
    /// void run(float* x) { square<<<1024, 256>>>(x); }
    /// ```
    ///
    /// ## When to ignore it
    /// The trips depend on each other, or other streams fill the GPU at the same time.
    name: "small-grid",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let (Some(blocks), Some(card)) = (kernel.launch.blocks(), kernel.target.card()) else { return };
    let loops = &kernel.facts.loops;
    let Some(longest) = loops.iter().max_by_key(|each| each.trips) else { return };
    let mut trips = longest.trips.unwrap_or(0);
    // Nested loops show in how often an access runs, which is real only if all trip counts are.
    if loops.iter().all(|each| each.trips.is_some()) {
        let requests = kernel.facts.accesses.iter().map(|access| access.requests as u64);
        trips = requests.fold(trips, u64::max);
    }
    if blocks.saturating_mul(2) >= card.multiprocessors.into()
        || trips < kernel.thresholds.small_grid_trips
        || !kernel.is_stated()
    {
        return;
    }
    let about = if longest.trips == Some(trips) { "" } else { "about " };
    let (words, name) = (kernel.words(), &kernel.kernel().name);
    // A launch that the host chooses by the size of the GPU may be meant for another.
    for site in
        kernel.sites.iter().filter(|site| site.grid == kernel.launch.grid && !site.tests_device)
    {
        let span =
            site.configuration.first().and_then(|grid| grid.span.as_ref()).unwrap_or(&site.span);
        let message = format!(
            "`{name}` runs {} on the {} multiprocessors of the {}",
            phrase::count(blocks, words.block),
            card.multiprocessors,
            card.title
        );
        findings
            .at_span(span, message)
            .label("most of the GPU idles")
            .related(
                kernel.code.span(&longest.place),
                format!("each thread loops {about}{trips} times"),
            )
            .help(format!("share the loop's trips among more {}s", words.block))
            .cost(trips as f64)
            .weigh(
                &kernel
                    .gain(|launch| launch.fill_card(launch.parallel_trips()))
                    .shared_by(kernel, ""),
            );
    }
}
