//! A kernel's facts in words, shared by the terminal and the HTML report.

use std::collections::BTreeMap;

use gpulint_engine::hardware::{NextStep, Occupancy};
use gpulint_engine::phrase::{bytes, count, figure, list, percent, place, shape};
use gpulint_engine::{
    AccessForm, AccessReport, BinaryContents, BlockSource, BranchKind, BranchReport, Evidence,
    Feature, ImageKind, KernelReport, MeanCost, Name, Operation, Space, Span, Stride, Target,
    Undecided,
};

use super::roofline::Roofline;

/// How a cost compares with its ideal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Unknown,
    Good,
    Fair,
    /// Twice the ideal or more, where the memory rules fire by default.
    Poor,
}

impl Grade {
    pub fn of_cost(cost: Option<MeanCost>) -> Self {
        match cost.map(MeanCost::ratio) {
            None => Self::Unknown,
            Some(2.0..) => Self::Poor,
            Some(1.2..) => Self::Fair,
            Some(_) => Self::Good,
        }
    }

    /// Splitting is never poor in itself: that depends on the arms' work, which a rule judges.
    pub fn of_divergence(share: Option<f64>) -> Self {
        match share {
            None => Self::Unknown,
            Some(0.25..) => Self::Fair,
            Some(_) => Self::Good,
        }
    }
}

pub fn space_name(space: Space) -> &'static str {
    match space {
        Space::Global => "global",
        Space::Shared => "shared",
        Space::Local => "local",
        Space::Constant => "constant",
    }
}

pub fn operation_name(operation: Operation) -> &'static str {
    match operation {
        Operation::Load => "load",
        Operation::Store => "store",
        Operation::Atomic => "atomic",
    }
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

/// `shared load`, `global load (async)`.
pub fn access_kind(access: &AccessReport) -> String {
    let form = match access.form {
        AccessForm::Plain => "",
        AccessForm::AsyncCopy => " (async)",
        AccessForm::Matrix => " (matrix)",
        AccessForm::Fragment => " (fragment)",
    };
    format!("{} {}{form}", space_name(access.space), operation_name(access.operation))
}

pub fn branch_kind(branch: &BranchReport) -> &'static str {
    match branch.kind {
        BranchKind::Loop => "loop",
        BranchKind::Switch => "switch",
        BranchKind::If | BranchKind::Expression | BranchKind::Predicate => "branch",
    }
}

/// `32 sectors, 8x the ideal 4`.
pub fn cost(cost: MeanCost, space: Space, target: Target) -> String {
    let unit = match space {
        Space::Global | Space::Local => target.words().sector,
        Space::Shared => "pass",
        Space::Constant => "address",
    };
    let amount = count(figure(cost.cost), unit);
    match figure(cost.ratio()).as_str() {
        "1" => amount,
        ratio => format!("{amount}, {ratio}x the ideal {}", figure(cost.ideal)),
    }
}

pub fn predicted_cost(access: &AccessReport, target: Target) -> String {
    match access.cost {
        Ok(mean) => cost(mean, access.space, target),
        Err(Undecided::NotReached) => "not reached".to_owned(),
        Err(Undecided::Data) => "depends on data".to_owned(),
        Err(Undecided::Arguments) => "depends on arguments".to_owned(),
        Err(Undecided::NotModelled) => "not modelled".to_owned(),
    }
}

/// Most branches are uniform, and listing those would bury the rest.
pub fn ever_splits(branch: &BranchReport) -> bool {
    branch.divergent > Some(0.0) || branch.measured > Some(0.0)
}

pub fn divergence(share: Option<f64>) -> String {
    match share {
        None => "unknown".to_owned(),
        Some(0.0) => "uniform".to_owned(),
        Some(..0.01) => "splits under 1%".to_owned(),
        Some(share) => format!("splits {}", percent(share)),
    }
}

/// The stride of an access that is not ideal, and the unknown values that its cost rests on.
pub fn access_remarks(access: &AccessReport) -> String {
    let is_costly = Grade::of_cost(access.cost.ok()) > Grade::Good;
    let stride = access.stride.as_ref().filter(|_| is_costly).map(|stride| match stride {
        Stride::Bytes(bytes) => format!("stride {bytes} B"),
        Stride::Symbolic { elements, .. } => format!("stride {elements}"),
    });
    let assumed = assumptions(&access.assumes).filter(|_| access.cost.is_ok());
    clauses([stride, assumed])
}

pub fn branch_remarks(branch: &BranchReport) -> String {
    let predicated = branch.is_predicated.then(|| "predicated, so nothing jumps".to_owned());
    clauses([predicated, assumptions(&branch.assumes)])
}

fn clauses(parts: [Option<String>; 2]) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn assumptions(names: &[Name]) -> Option<String> {
    (!names.is_empty()).then(|| format!("rests on {}", list(names)))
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

pub fn block_origin(kernel: &KernelReport) -> String {
    match (kernel.block_from, kernel.launches.first()) {
        (BlockSource::Launch, Some(launch)) => {
            // A shared helper's `<<<` says less than the call of it that stands beside the kernel.
            let own = launch.callers.iter().find(|call| call.file == kernel.span.file);
            let call = own.filter(|_| launch.span.file != kernel.span.file);
            format!("launched at {}", place(call.unwrap_or(&launch.span)))
        }
        (BlockSource::Launch, None) => "from a launch".to_owned(),
        (BlockSource::Annotation, _) => "as annotated".to_owned(),
        (BlockSource::LaunchBounds, _) => "from its launch bounds".to_owned(),
        (BlockSource::Assumed, Some(_)) => "assumed, as its launch decides at run time".to_owned(),
        (BlockSource::Assumed, None) => "assumed, as no launch was found".to_owned(),
    }
}

/// `32`, or `~32` for an estimate.
pub fn register_count(kernel: &KernelReport) -> String {
    match kernel.resources.evidence {
        Evidence::Source => format!("~{}", kernel.resources.registers),
        Evidence::Compiled => kernel.resources.registers.to_string(),
    }
}

/// Whose figure the registers are, AMD's other kinds, and where the most are live.
pub fn register_details(kernel: &KernelReport) -> String {
    let resources = &kernel.resources;
    let mut parts = vec![match resources.evidence {
        Evidence::Source => "estimated".to_owned(),
        Evidence::Compiled => kernel.compiler.as_deref().unwrap_or("compiled").to_owned(),
    }];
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
        (0, Some(_)) => "-".to_owned(),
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

/// `4 blocks, 32 of 64 warps per SM`.
pub fn residents(target: Target, occupancy: &Occupancy) -> String {
    let words = target.words();
    match occupancy.blocks_per_sm {
        0 => format!("not one {} fits, so the launch fails", words.block),
        blocks => format!(
            "{}, {} of {} per {}",
            count(blocks, words.block),
            occupancy.warps_per_sm,
            count(occupancy.max_warps_per_sm, words.warp),
            words.multiprocessor,
        ),
    }
}

/// Empty at full occupancy, where nothing holds the kernel back.
pub fn limiters(target: Target, occupancy: &Occupancy) -> String {
    let limiters = occupancy.limiters.iter().filter(|_| occupancy.fraction() < 1.0);
    list(limiters.map(|limiter| limiter.describe(target)))
}

/// `50% with at most 64 registers`.
pub fn next_step(target: Target, step: &NextStep) -> String {
    let words = target.words();
    let bounds = [
        step.registers.map(|registers| count(registers, words.register)),
        step.scalar_registers.map(|registers| count(registers, "SGPR")),
        step.shared_bytes.map(|shared| format!("{} of {}", bytes(shared), words.shared_memory)),
    ];
    let bounds = list(bounds.into_iter().flatten());
    format!("{} with at most {bounds}", percent(step.occupancy.fraction()))
}

/// Labelled rows with a cell for each target of one instance. Empty rows are left out.
pub fn resource_rows(group: &[&KernelReport]) -> Vec<(&'static str, Vec<String>)> {
    let cells = |cell: fn(&KernelReport) -> String| group.iter().copied().map(cell).collect();
    let occupancy = |kernel: &KernelReport| {
        let occupancy = kernel.occupancy();
        format!("{} ({})", percent(occupancy.fraction()), residents(kernel.target, &occupancy))
    };
    let step = |kernel: &KernelReport| {
        kernel.next_step().map(|step| next_step(kernel.target, &step)).unwrap_or_default()
    };
    let mut rows: Vec<(_, Vec<String>)> = vec![
        ("target", cells(|kernel| kernel.target.to_string())),
        ("registers", cells(|it| format!("{} ({})", register_count(it), register_details(it)))),
        ("shared memory", cells(shared_memory)),
        ("local memory", cells(|kernel| local_memory(kernel).unwrap_or_default())),
        ("occupancy", cells(occupancy)),
        ("limited by", cells(|kernel| limiters(kernel.target, &kernel.occupancy()))),
        ("next step", cells(step)),
        ("uses", cells(features)),
        ("roofline", cells(|it| Roofline::of(it).map(|it| it.describe()).unwrap_or_default())),
    ];
    rows.retain(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()));
    rows
}

/// The measurement, or else the prediction.
pub fn known_cost(access: &AccessReport) -> Option<MeanCost> {
    access.measured.or(access.cost.ok())
}

/// The costliest access of a kernel in one space, against its ideal.
pub fn worst_cost(kernel: &KernelReport, space: Space) -> Option<MeanCost> {
    let accesses = kernel.accesses.iter().filter(|access| access.space == space);
    accesses.filter_map(known_cost).max_by(|first, second| first.ratio().total_cmp(&second.ratio()))
}

pub fn image_kind(kind: ImageKind) -> &'static str {
    match kind {
        ImageKind::MachineCode => "machine code",
        ImageKind::Ptx => "PTX",
        ImageKind::Intermediate => "link-time IR",
    }
}

/// A line for each architecture and kind of code in a binary: `sm_90 machine code: 3 kernels`.
pub fn binary_contents(binary: &BinaryContents) -> impl Iterator<Item = String> {
    let mut totals = BTreeMap::new();
    for image in &binary.images {
        let order = image.arch.parse::<Target>().ok();
        *totals.entry((image.kind, order, &image.arch)).or_insert(0) += image.kernels;
    }
    totals.into_iter().map(|((kind, _, arch), kernels)| match kind {
        ImageKind::Intermediate => format!("{arch} {}", image_kind(kind)),
        _ => format!("{arch} {}: {}", image_kind(kind), count(kernels, "kernel")),
    })
}

/// The warning that goes with figures for targets whose counters were never compared with ours.
pub fn modelled_targets(targets: &[Target]) -> Option<String> {
    let modelled = list(targets.iter().filter(|target| !target.is_measured()));
    (!modelled.is_empty()).then(|| {
        format!("Costs for {modelled} are modelled, not measured; the model was checked on sm_90.")
    })
}
