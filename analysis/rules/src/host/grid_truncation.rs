use gpulint_ir::SiteId;
use gpulint_warp::{BoundsGuard, LaunchFacts, Quotient};

use crate::fixes::round_up;
use crate::{Analysis, Findings, HostContext, rule};

rule! {
    /// ## What it finds
    /// Grids of `n / block`, rounded down, for a kernel that guards its work with `i < n`.
    ///
    /// Kernels that stride over the grid are not flagged, nor are sizes that are known or checked
    /// to divide.
    ///
    /// ## Why it is wrong
    /// The guard shows that the kernel expects a last, partial block. It is never launched, so up
    /// to a block's worth of elements at the end is left untouched.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void increment(int* x, int n) {
    ///     int i = blockIdx.x * blockDim.x + threadIdx.x;
    ///     if (i < n) x[i] += 1;
    /// }
    /// void run(int* x, int n) { increment<<<n / 256, 256>>>(x, n); }
    /// ```
    /// ```cuda,clean
    /// __global__ void increment(int* x, int n) {
    ///     int i = blockIdx.x * blockDim.x + threadIdx.x;
    ///     if (i < n) x[i] += 1;
    /// }
    /// void run(int* x, int n) { increment<<<(n + 255) / 256, 256>>>(x, n); }
    /// ```
    ///
    /// ## When to ignore it
    /// Every caller passes a multiple of the block size. An `assert` says so, and quiets the rule.
    ///
    /// ## Fix safety
    /// Unsafe: the kernel then also works on the elements at the end. It is not offered where other
    /// code uses the same quotient.
    name: "grid-truncation",
    severity: Warning,
    is_default: true,
    checks: [Host(check)],
}

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    for (launch, analysis) in host.launches() {
        let Some(analysis) = analysis else { continue };
        for guard in &analysis.facts.patterns.guards {
            let matches = |quotient: &&Quotient| {
                (quotient.axis, quotient.items_per_thread, Some(&quotient.argument))
                    == (guard.axis, guard.items_per_thread, guard.argument.as_ref())
            };
            let name = &analysis.instance.kernel.name;
            let fix = |site: Option<&SiteId>| round_up::fix(&host.code, *site?, guard.axis);
            let finding = if let Some(quotient) = launch.quotients.iter().find(matches) {
                let message = format!(
                    "the grid of `{name}` is rounded down, so the last elements get no thread"
                );
                findings
                    .at(&quotient.place, message)
                    .label("drops the remainder")
                    .related(host.code.span(&launch.place), "launched here")
                    .fixes(fix(quotient.place.last()))
            } else if let Some((covered, limit)) = shortfall(host, launch, analysis, guard) {
                host.at_launch(findings, launch, |name| {
                    format!("the grid of `{name}` covers {covered} of its {limit} elements")
                })
                .label("rounded down")
                .fixes(fix(launch.configuration_sites.first()))
            } else {
                continue;
            };
            finding.kernel = Some(name.clone());
            finding
                .related(
                    analysis.instance.map.stack(&guard.place).next(),
                    "the kernel expects a partial block",
                )
                .help("round the grid up: `(n + block - 1) / block`");
        }
    }
}

/// The elements that a known grid covers and those that the guard allows, if one more block would do.
fn shortfall(
    host: &HostContext<'_>,
    launch: &LaunchFacts,
    analysis: &Analysis,
    guard: &BoundsGuard,
) -> Option<(i64, i64)> {
    let axis = usize::from(guard.axis);
    let limit = guard
        .limit
        .filter(|_| guard.argument.is_none() || analysis.launch.arguments == launch.arguments)?;
    let each = i64::from(launch.block[axis]?) * i64::from(guard.items_per_thread);
    let covered = i64::from(launch.grid[axis].filter(|&blocks| blocks > 0)?).checked_mul(each)?;
    // Another launch of the kernel from the same function may take the rest.
    let has_sibling = host.facts.launches.iter().any(|other| {
        other.kernel == launch.kernel && other.place != launch.place && other.grid[axis] == Some(1)
    });
    (covered < limit && limit - covered < each && launch.is_definite && !has_sibling)
        .then_some((covered, limit))
}
