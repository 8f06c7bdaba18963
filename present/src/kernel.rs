//! A kernel's launch, resources and occupancy.
//!
//! An output spells a place in its own way, so the functions that name one take a `place`.

use gpulint_engine::hardware::{Demand, Occupancy};
use gpulint_engine::{Evidence, Feature, KernelReport, Span, Target, phrase};

use crate::{bytes, charts, clauses, count, distinct, list, percent, shape};

/// `ops::transpose<float, 32>`.
pub fn full_name(kernel: &KernelReport) -> String {
    kernel.label(&kernel.qualified_name)
}

pub fn feature_name(feature: Feature) -> &'static str {
    match feature {
        Feature::TensorCores => "tensor cores",
        Feature::AsyncCopy => "async copies",
        Feature::BulkCopy => "bulk copies",
        Feature::MemoryBarrier => "memory barriers",
        Feature::Clusters => "clusters",
        Feature::Fp8 => "FP8",
        Feature::Fp64 => "FP64",
        Feature::DependentLaunch => "dependent launch",
    }
}

fn features(kernel: &KernelReport) -> String {
    list(kernel.features.iter().copied().map(feature_name))
}

/// `14` in the kernel's own file, `util.cuh:3` elsewhere, and then the line that calls it.
pub fn line_in(kernel: &KernelReport, span: &Span, callers: &[Span]) -> String {
    let line = match span.file.file_name().filter(|_| span.file != kernel.span.file) {
        Some(name) => format!("{}:{}", name.display(), span.start.line),
        None => span.start.line.to_string(),
    };
    match callers.last() {
        Some(call) => format!("{line} from {}", call.start.line),
        None => line,
    }
}

/// `32 x 8`, or `~256` where nothing states the shape.
pub fn block_shape(kernel: &KernelReport) -> String {
    format!("{}{}", if kernel.block_from.is_stated() { "" } else { "~" }, shape(kernel.block))
}

/// Follows the block's shape.
pub fn block_origin(kernel: &KernelReport, place: impl Fn(&Span) -> String) -> String {
    let launch = kernel.launches.first().map(|launch| {
        // A shared helper's `<<<` says less than the call of it that stands beside the kernel.
        let own = launch.callers.iter().find(|call| call.file == kernel.span.file);
        place(own.filter(|_| launch.span.file != kernel.span.file).unwrap_or(&launch.span))
    });
    phrase::block_origin(kernel.block_from, launch, kernel.language)
}

pub fn is_estimate(kernel: &KernelReport) -> bool {
    kernel.resources.evidence == Evidence::Source
}

/// `32`, or `~32` for an estimate.
pub fn register_count(kernel: &KernelReport) -> String {
    format!("{}{}", if is_estimate(kernel) { "~" } else { "" }, kernel.resources.registers)
}

/// [`register_count`], with AMD's accumulation registers.
pub fn registers(kernel: &KernelReport) -> String {
    match kernel.resources.accumulator_registers {
        0 => register_count(kernel),
        accumulators => format!("{} + {}", register_count(kernel), count(accumulators, "AGPR")),
    }
}

/// `estimated`, or the compiler whose figure the registers are.
pub fn register_origin(kernel: &KernelReport) -> &str {
    match is_estimate(kernel) {
        true => "estimated",
        false => kernel.compiler.as_deref().unwrap_or("compiled"),
    }
}

/// [`register_origin`], AMD's other kinds, and where the most are live.
pub fn register_details(kernel: &KernelReport) -> String {
    let resources = &kernel.resources;
    let mut parts = vec![register_origin(kernel).to_owned()];
    let others = [(resources.accumulator_registers, "AGPR"), (resources.scalar_registers, "SGPR")];
    parts.extend(others.into_iter().filter(|&(n, _)| n > 0).map(|(n, kind)| count(n, kind)));
    let peak = kernel.register_peak.as_ref();
    parts.extend(peak.map(|peak| format!("peak at line {}", line_in(kernel, peak, &[]))));
    parts.join(", ")
}

pub fn shared_memory(kernel: &KernelReport) -> String {
    let size = |size: Option<u64>| size.map_or("unknown".to_owned(), bytes);
    match (kernel.resources.static_shared, kernel.resources.dynamic_shared) {
        (Some(0), Some(0)) => "none".to_owned(),
        (fixed, Some(0)) => size(fixed),
        (Some(0), dynamic) => format!("{} dynamic", size(dynamic)),
        (fixed, dynamic) => format!("{} + {} dynamic", size(fixed), size(dynamic)),
    }
}

/// Static plus dynamic, with a `+` where a part is unknown.
pub fn shared_total(kernel: &KernelReport) -> String {
    let resources = &kernel.resources;
    match (resources.known_shared(), resources.static_shared.and(resources.dynamic_shared)) {
        (0, Some(_)) => "none".to_owned(),
        (0, None) => "unknown".to_owned(),
        (known, Some(_)) => bytes(known),
        (known, None) => bytes(known) + "+",
    }
}

/// The stack frame and spills, if the compiler reports any.
pub fn local_memory(kernel: &KernelReport) -> Option<String> {
    let resources = &kernel.resources;
    let stack = resources.stack.filter(|&stack| stack > 0);
    let spills = resources.spills.filter(|_| resources.spilled_bytes() > 0);
    let text = clauses([
        stack.map(|stack| format!("{} of stack", bytes(stack))),
        spills.map(|it| format!("spills store {} and load {}", bytes(it.stores), bytes(it.loads))),
    ]);
    (!text.is_empty()).then_some(text)
}

/// The bytes that each thread stores; `None` without a compiler.
pub fn spills(kernel: &KernelReport) -> Option<String> {
    let stores = kernel.resources.spills?.stores;
    Some(if stores == 0 { "none".into() } else { bytes(stores) })
}

/// Whether shared memory of unknown size may lower the occupancy, which counts it as nothing.
pub fn is_occupancy_a_limit(kernel: &KernelReport) -> bool {
    let resources = &kernel.resources;
    resources.static_shared.and(resources.dynamic_shared).is_none()
        && kernel.occupancy().blocks_per_sm > 0
}

/// `50%`, or `at most 50%`.
pub fn occupancy(kernel: &KernelReport) -> String {
    occupancy_range(&[kernel])
}

/// `38%–100%`, or one figure where the kernels agree.
pub fn occupancy_range(kernels: &[&KernelReport]) -> String {
    let shares = || kernels.iter().map(|kernel| kernel.occupancy().fraction());
    let (lowest, highest) = (shares().fold(1.0, f64::min), shares().fold(0.0, f64::max));
    let is_limit = kernels.iter().any(|kernel| is_occupancy_a_limit(kernel));
    let range = distinct([lowest, highest].map(percent)).join("–");
    if is_limit { format!("at most {range}") } else { range }
}

/// `48 of 64 warps`.
pub fn warps(target: Target, occupancy: &Occupancy) -> String {
    let most = count(occupancy.max_warps_per_sm, target.words().warp);
    format!("{} of {most}", occupancy.warps_per_sm)
}

/// `4 blocks, 32 of 64 warps per SM`.
pub fn residents(target: Target, occupancy: &Occupancy) -> String {
    let (words, warps) = (target.words(), warps(target, occupancy));
    match occupancy.blocks_per_sm {
        0 => format!("not one {} fits, so the launch fails", words.block),
        blocks => format!("{}, {warps} per {}", count(blocks, words.block), words.multiprocessor),
    }
}

/// `None` where the occupancy is known to be full.
pub fn limiters(kernel: &KernelReport) -> Option<String> {
    let occupancy = kernel.occupancy();
    let names = occupancy.limiters.iter().map(|limiter| limiter.describe(kernel.target));
    let known = (occupancy.warps_per_sm < occupancy.max_warps_per_sm).then(|| list(names));
    let shared = kernel.target.words().shared_memory;
    match known {
        _ if !is_occupancy_a_limit(kernel) => known,
        Some(known) if known.contains(shared) => Some(known),
        Some(known) => Some(format!("{known}, or {shared} of unknown size")),
        None => Some(format!("{shared} of unknown size")),
    }
}

/// The least change that raises occupancy: fewer resources, or else another block size.
pub fn next_step(target: Target, demand: &Demand) -> Option<String> {
    if let Some(step) = target.next_step(demand) {
        let most =
            phrase::resources(target, step.registers, step.scalar_registers, step.shared_bytes);
        return Some(format!("{} (at most {most})", phrase::saving(target, demand, &step)));
    }
    let now = target.occupancy(demand).warps_per_sm;
    let (threads, better) = (target.occupancy_by_block_size(demand).into_iter())
        .filter(|(threads, occupancy)| threads.is_power_of_two() && occupancy.warps_per_sm > now)
        .min_by_key(|(threads, _)| threads.abs_diff(demand.threads))?;
    let (block, share) = (target.words().block, percent(better.fraction()));
    Some(format!("{block}s of {threads} threads give {share}"))
}

/// Why parts of the kernels were not analysed, each reason once.
pub fn gaps<'a>(
    kernels: impl IntoIterator<Item = &'a KernelReport>,
    place: impl Fn(&Span) -> String,
) -> Vec<String> {
    let gaps = kernels.into_iter().flat_map(|it| it.incomplete.iter().map(move |gap| (it, gap)));
    distinct(gaps.map(|(kernel, gap)| match gap.span == kernel.span {
        true => gap.reason.to_string(),
        false => format!("{} at {}", gap.reason, place(&gap.span)),
    }))
}

/// Labelled rows with a cell for each target of one instance. Empty rows are left out.
pub fn resource_rows(group: &[&KernelReport]) -> Vec<(&'static str, Vec<String>)> {
    let cells = |cell: fn(&KernelReport) -> String| group.iter().copied().map(cell).collect();
    let resident = |it: &KernelReport| {
        format!("{} ({})", occupancy(it), residents(it.target, &it.occupancy()))
    };
    let mut rows: Vec<(_, Vec<String>)> = vec![
        ("target", cells(|kernel| kernel.target.to_string())),
        ("registers", cells(|it| format!("{} ({})", register_count(it), register_details(it)))),
        ("shared memory", cells(shared_memory)),
        ("local memory", cells(|kernel| local_memory(kernel).unwrap_or_default())),
        ("occupancy", cells(resident)),
        ("limited by", cells(|kernel| limiters(kernel).unwrap_or_default())),
        ("to raise it", cells(|it| next_step(it.target, &it.demand()).unwrap_or_default())),
        ("uses", cells(features)),
        ("roofline", cells(|it| it.roofline().map(charts::roofline).unwrap_or_default())),
    ];
    let times: Vec<_> = group.iter().map(|kernel| crate::time::rows(kernel)).collect();
    let of_time = (0..times[0].len())
        .map(|row| (times[0][row].0, times.iter().map(|it| it[row].1.clone()).collect()));
    rows.splice(1..1, of_time);
    rows.retain(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()));
    rows
}
