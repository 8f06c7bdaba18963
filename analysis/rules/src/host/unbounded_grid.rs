use gpulint_warp::LaunchDimension;

use super::AXES;
use crate::{Findings, HostContext, rule};

rule! {
    /// ## What it finds
    /// Launches whose `grid.y`, `grid.z` or block size comes from a run-time size that nothing
    /// clamps or checks.
    ///
    /// ## Why it is wrong
    /// `grid.y` and `grid.z` end at 65,535, and a block at 1,024 threads. The launch fails on the
    /// first input that is larger.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void clear(float* x) { x[blockIdx.y * 256 + threadIdx.x] = 0; }
    /// void run(float* x, int rows) { clear<<<dim3(1, rows), 256>>>(x); }
    /// ```
    /// ```cuda,clean
    /// __global__ void clear(float* x) { x[blockIdx.y * 256 + threadIdx.x] = 0; }
    /// void run(float* x, int rows) {
    ///     assert(rows <= 65535);
    ///     clear<<<dim3(1, rows), 256>>>(x);
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The size is small by its nature, like a number of heads or channels.
    name: "unbounded-grid",
    severity: Warning,
    is_default: false,
    checks: [Host(check)],
}

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    let limits = host.target.limits();
    for launch in &host.facts.launches {
        let over_limit = |dimension: &LaunchDimension| match *dimension {
            LaunchDimension::Grid(axis) => (
                "gridDim",
                axis,
                limits.grid[usize::from(axis)],
                "put the large size on `grid.x`, or clamp it and loop in the kernel",
            ),
            LaunchDimension::Block(axis) => (
                "blockDim",
                axis,
                limits.block[usize::from(axis)],
                "use a fixed block, and loop in the kernel",
            ),
        };
        let Some((variable, axis, most, help)) = launch.unchecked.first().map(over_limit) else {
            continue;
        };
        let axis = AXES[usize::from(axis)];
        host.at_launch(findings, launch, |name| {
            format!("`{variable}.{axis}` of `{name}` comes from an unchecked size")
        })
        .label(format!("fails above {most} on {}", host.target))
        .help(help);
    }
}
