use gpulint_warp::{LaunchDimension, LaunchFacts, OptIn, UncheckedSize};

use super::AXES;
use crate::{Findings, HostContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// Launches whose `grid.y`, `grid.z`, block size or dynamic shared memory comes from a run-time size that
    /// nothing clamps, checks or fits in a loop. It is a hint where a grid fails only past a million items.
    ///
    /// It also finds a grid and a block of unknown sizes whose names say that they are swapped.
    ///
    /// ## Why it is wrong
    /// `grid.y` and `grid.z` end at 65,535, a block at 1,024 threads, and shared memory at 48 KB unless the kernel
    /// opts in to more. The launch fails on the first input that is larger.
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

/// A grid that gives each block this many items fails only past a million.
const ROOMY_DIVISOR: u64 = 16;

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    for launch in &host.facts.launches {
        if let Some([first, second]) = swapped(host, launch) {
            host.at_launch(findings, launch, |name| {
                format!("the grid and the {} of `{name}` look swapped", host.words().block)
            })
            .label(format!(
                "fails once `{second}` passes {}",
                host.target.limits().threads_per_block
            ))
            .help(format!("the grid comes first: `<<<{second}, {first}>>>`"));
            continue;
        }
        let counts = |size: &&UncheckedSize| {
            size.dimension != LaunchDimension::DynamicShared || launch.shared_opt_in == OptIn::None
        };
        let is_roomy = |size: &&UncheckedSize| {
            matches!(size.dimension, LaunchDimension::Grid(_)) && size.divisor >= ROOMY_DIVISOR
        };
        let sizes = launch.unchecked.iter().filter(counts);
        let Some(worst) = sizes.clone().min_by_key(is_roomy) else { continue };
        let (what, most, help) = limit(host, worst.dimension);
        let finding = host
            .at_launch(findings, launch, |name| {
                format!("{what} of `{name}` comes from an unchecked size")
            })
            .label(format!("fails above {most} on {}", host.target))
            .help(help)
            .at_most(if is_roomy(&worst) { Severity::Hint } else { Severity::Warning });
        for size in sizes {
            let value =
                if size.name.is_empty() { "this".to_owned() } else { format!("`{}`", size.name) };
            let grows = format!("{} grows with {value}", limit(host, size.dimension).0);
            finding.related(host.code.span(&size.place), grows);
        }
    }
}

/// What a dimension is called, where it ends, and what to do about that.
fn limit(host: &HostContext<'_>, dimension: LaunchDimension) -> (String, String, &'static str) {
    let limits = host.target.limits();
    match dimension {
        LaunchDimension::Grid(axis) => (
            format!("`gridDim.{}`", AXES[usize::from(axis)]),
            limits.grid[usize::from(axis)].to_string(),
            "put the large size on `grid.x`, or clamp it and loop in the kernel",
        ),
        LaunchDimension::Block(axis) => (
            format!("`blockDim.{}`", AXES[usize::from(axis)]),
            limits.block[usize::from(axis)].to_string(),
            "use a fixed block, and loop in the kernel",
        ),
        LaunchDimension::DynamicShared => (
            format!("the dynamic {}", host.words().shared_memory),
            phrase::bytes(limits.shared_per_block),
            "check the size, or opt in to it with `cudaFuncSetAttribute`",
        ),
    }
}

/// The two variables of `<<<block, grid>>>` or `<<<threads, blocks>>>`. A block that is known is valid whatever its
/// name, or else `invalid-launch` reports it.
fn swapped(host: &HostContext<'_>, launch: &LaunchFacts) -> Option<[String; 2]> {
    let [first, second, ..] = launch.configuration_sites[..] else { return None };
    let names = [host.code.spelled(first)?, host.code.spelled(second)?];
    let [grid, block] = names.each_ref().map(|name| name.to_lowercase());
    let is_variable =
        |name: &String| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let names_threads =
        |name: &str| name.contains("thread") || name.contains("block") && !name.contains("blocks");
    let names_blocks = |name: &str| {
        name.contains("grid")
            || name.contains("blocks") && !name.contains("thread") && !name.contains("size")
    };
    let is_swapped = names_threads(&grid) && !grid.contains("grid") && names_blocks(&block);
    (is_swapped && names.iter().all(is_variable) && launch.block.contains(&None)).then_some(names)
}
