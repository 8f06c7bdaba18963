use crate::{Findings, HostContext, phrase, rule};

rule! {
    /// ## What it finds
    /// Loops of 100 or more trips whose kernels have at most 8 blocks each.
    ///
    /// Launches that are captured into a graph are not flagged.
    ///
    /// ## Why it is slow
    /// A launch costs a few microseconds, which is as long as so small a kernel runs.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(float* x) {
    ///     for (int i = 0; i < 10000; ++i) step<<<2, 128>>>(x);
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(float* x) {
    ///     for (int i = 0; i < 10000; ++i) step<<<8192, 128>>>(x);
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The kernels run long in spite of their size, or the loop measures launch latency.
    name: "launch-bound-loop",
    severity: Hint,
    is_default: true,
    checks: [Host(check)],
}

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    let thresholds = host.thresholds;
    for each in host.facts.loops.iter().filter(|each| !each.is_captured) {
        let (Some(trips), Some(blocks)) = (each.trips, each.most_blocks) else { continue };
        if trips >= thresholds.launch_bound_loop_trips
            && blocks <= thresholds.launch_bound_loop_blocks
        {
            let grid = phrase::count(blocks, host.words().block);
            let message = format!("this loop launches kernels of at most {grid}, {trips} times");
            findings
                .at(&each.place, message)
                .label("launching may take longer than running")
                .related(host.code.span(&each.launch), "launched here")
                .help("move the loop into the kernel, or capture it in a graph")
                .cost(trips as f64);
        }
    }
}
