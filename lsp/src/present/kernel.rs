//! A kernel's launch, resources and occupancy, in words.

use gpulint_engine::{BlockSource, Evidence, KernelReport, phrase};

use super::{bytes, count, distinct, list, percent};
use crate::view::View;

/// `256`, or `32×8`.
pub(crate) fn block(kernel: &KernelReport) -> String {
    phrase::shape(kernel.block).replace(" x ", "×")
}

/// Follows the block's shape.
pub(crate) fn block_origin(view: &View, kernel: &KernelReport) -> String {
    let launch = kernel.launches.first().map(|launch| view.describe(&launch.span));
    match (kernel.block_from, launch) {
        (BlockSource::Launch, Some(launch)) => format!("from the launch at {launch}"),
        (BlockSource::Launch, None) => "from the launch".into(),
        (BlockSource::Annotation, _) => "as annotated".into(),
        (BlockSource::LaunchBounds, _) => "from `__launch_bounds__`".into(),
        (BlockSource::Assumed, Some(launch)) => {
            format!("assumed: the launch at {launch} decides at run time")
        }
        (BlockSource::Assumed, None) => "assumed: no launch was found".into(),
    }
}

pub(crate) fn is_estimate(kernel: &KernelReport) -> bool {
    kernel.resources.evidence == Evidence::Source
}

pub(crate) fn occupancy(kernel: &KernelReport) -> String {
    percent(kernel.occupancy().fraction())
}

/// `38%–100%`, or one figure where the kernels agree.
pub(crate) fn occupancy_range(kernels: &[&KernelReport]) -> String {
    let shares = || kernels.iter().map(|kernel| kernel.occupancy().fraction());
    let (lowest, highest) = (shares().fold(1.0, f64::min), shares().fold(0.0, f64::max));
    distinct([lowest, highest].map(percent)).join("–")
}

/// `48 of 64 warps`.
pub(crate) fn warps(kernel: &KernelReport) -> String {
    let occupancy = kernel.occupancy();
    format!(
        "{} of {}",
        occupancy.warps_per_sm,
        count(occupancy.max_warps_per_sm, kernel.target.words().warp)
    )
}

/// `None` at full occupancy, which nothing limits.
pub(crate) fn limiters(kernel: &KernelReport) -> Option<String> {
    let occupancy = kernel.occupancy();
    let names = occupancy.limiters.iter().map(|limiter| limiter.describe(kernel.target));
    (occupancy.warps_per_sm < occupancy.max_warps_per_sm).then(|| list(names))
}

/// An estimate is marked: `≈40`.
pub(crate) fn registers(kernel: &KernelReport) -> String {
    let mark = if is_estimate(kernel) { "≈" } else { "" };
    match kernel.resources.accumulator_registers {
        0 => format!("{mark}{}", kernel.resources.registers),
        accumulators => format!("{mark}{} + {accumulators} AGPRs", kernel.resources.registers),
    }
}

pub(crate) fn shared(kernel: &KernelReport) -> String {
    let resources = &kernel.resources;
    let known = resources.known_shared();
    match (resources.static_shared, resources.dynamic_shared) {
        (Some(_), Some(_)) => bytes(known),
        _ if known == 0 => "unknown".into(),
        _ => format!("≥ {}", bytes(known)),
    }
}

/// The bytes that each thread stores; `None` without a compiler.
pub(crate) fn spills(kernel: &KernelReport) -> Option<String> {
    let stores = kernel.resources.spills?.stores;
    Some(if stores == 0 { "none".into() } else { bytes(stores) })
}

/// The least change that raises occupancy: fewer resources, or else another block size.
pub(crate) fn next_step(kernel: &KernelReport) -> Option<String> {
    let words = kernel.target.words();
    if let Some(step) = kernel.next_step() {
        let fewer =
            |now: u32, then: u32, noun| format!("{} ({} fewer)", count(then, noun), now - then);
        let resources = &kernel.resources;
        let bounds = [
            step.registers.map(|then| fewer(resources.registers, then, words.register)),
            step.scalar_registers.map(|then| fewer(resources.scalar_registers, then, "SGPR")),
            step.shared_bytes.map(|then| {
                let saving = bytes(resources.known_shared() - then);
                format!("{} of {} ({saving} less)", bytes(then), words.shared_memory)
            }),
        ];
        let bounds = list(bounds.into_iter().flatten());
        return Some(format!("{bounds} would give {}", percent(step.occupancy.fraction())));
    }
    let now = kernel.occupancy().warps_per_sm;
    let (threads, better) = (kernel.occupancy_by_block_size().into_iter())
        .filter(|(threads, occupancy)| threads.is_power_of_two() && occupancy.warps_per_sm > now)
        .min_by_key(|(threads, _)| threads.abs_diff(kernel.threads()))?;
    Some(format!("{}s of {threads} threads would give {}", words.block, percent(better.fraction())))
}

/// The first reasons why parts of the kernels were not analysed.
pub(crate) fn gaps<'a>(
    view: &View,
    kernels: impl IntoIterator<Item = &'a KernelReport>,
) -> Option<String> {
    const SHOWN: usize = 3;
    let gaps = kernels.into_iter().flat_map(|kernel| &kernel.incomplete);
    let mut gaps =
        distinct(gaps.map(|gap| format!("{} ({})", gap.reason, view.describe(&gap.span))));
    if gaps.len() > SHOWN {
        let more = format!("and {} more", gaps.len() - SHOWN);
        gaps.splice(SHOWN.., [more]);
    }
    (!gaps.is_empty()).then(|| gaps.join("; "))
}

/// For each kernel, what sets it apart from the others: its instance, its block, its target.
pub(crate) fn labels(kernels: &[&KernelReport]) -> Vec<String> {
    let parts: [fn(&KernelReport) -> String; 3] = [
        |kernel| format!("`{}`", kernel.display_name()),
        |kernel| format!("({} threads)", block(kernel)),
        |kernel| format!("`{}`", kernel.target),
    ];
    let varying: Vec<_> = (parts.into_iter())
        .filter(|part| kernels.windows(2).any(|pair| part(pair[0]) != part(pair[1])))
        .collect();
    let shown = if varying.is_empty() { &parts[2..] } else { &varying };
    let label = |kernel| shown.iter().map(|part| part(kernel)).collect::<Vec<_>>().join(" ");
    kernels.iter().copied().map(label).collect()
}
