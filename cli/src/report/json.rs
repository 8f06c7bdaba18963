//! `report --format json`. Fields may be added, but never removed or changed within a version.

use std::collections::BTreeMap;

use anyhow::Result;
use gpulint_engine::hardware::Limiter;
use gpulint_engine::{
    AccessReport, Bound, BranchReport, Evidence, HardwareUnit, KernelReport, Name, Outcome, Span,
    Target, TimeReport, Undecided,
};
use gpulint_present as present;
use serde::Serialize;

use crate::findings::Run;
use crate::output::Document;
use crate::sources::SourceFiles;

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    kernels: Vec<Kernel<'a>>,
    binaries: Vec<Image<'a>>,
    #[serde(flatten)]
    run: Run<'a>,
}

#[derive(Serialize)]
struct Kernel<'a> {
    name: &'a str,
    qualified_name: &'a str,
    template_arguments: &'a [Name],
    symbol: Option<&'a str>,
    #[serde(flatten)]
    place: Place,
    arch: Target,
    /// Whether the cost model was checked against this architecture's counters.
    arch_measured: bool,
    evidence: Evidence,
    compiler: Option<&'a str>,
    block: [u32; 3],
    block_from: &'static str,
    launches: Vec<Launch>,
    incomplete: Option<String>,
    registers: u32,
    register_peak: Option<Place>,
    accumulator_registers: u32,
    scalar_registers: u32,
    static_shared: Option<u64>,
    dynamic_shared: Option<u64>,
    stack: Option<u64>,
    spill_stores: Option<u64>,
    spill_loads: Option<u64>,
    blocks_per_sm: u32,
    warps_per_sm: u32,
    occupancy: f64,
    limiters: Vec<Limiter>,
    features: Vec<&'static str>,
    pipeline: Option<Pipeline<'a>>,
    time: Option<Time<'a>>,
    roofline: Option<Intensity>,
    accesses: Vec<Access<'a>>,
    branches: Vec<Branch<'a>>,
}

#[derive(Serialize)]
struct Image<'a> {
    file: String,
    member: Option<&'a str>,
    kind: &'static str,
    arch: &'a str,
    kernels: usize,
}

#[derive(Serialize)]
struct Place {
    file: String,
    line: u32,
}

#[derive(Serialize)]
struct Pipeline<'a> {
    roles: Vec<Role>,
    barriers: Vec<Barrier<'a>>,
    blocks: u32,
    assumes_bytes: bool,
}

#[derive(Serialize)]
struct Role {
    first_thread: u32,
    threads: usize,
    at: Option<Place>,
    work: Vec<&'static str>,
    registers: Option<u32>,
}

#[derive(Serialize)]
struct Barrier<'a> {
    name: String,
    at: Option<Place>,
    stages: u32,
    arrivals: u32,
    bytes: u32,
    arriving: &'a [usize],
    waiting: &'a [usize],
}

#[derive(Serialize)]
struct Launch {
    #[serde(flatten)]
    place: Place,
    grid: [Option<u32>; 3],
}

#[derive(Serialize)]
struct Time<'a> {
    card: &'static str,
    microseconds: Option<f64>,
    bound: &'static str,
    assumes: Vec<&'a str>,
    load: BTreeMap<&'static str, f64>,
    dram_bytes: Option<u64>,
    instructions: Option<u64>,
    l2_bytes: Option<u64>,
    needed_bytes: Option<u64>,
    active_lanes: f64,
    grid: [Option<u32>; 3],
    next_step: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    measured_microseconds: Option<f64>,
}

#[derive(Serialize)]
struct Intensity {
    flops_per_byte: f64,
    ridge: f64,
    card: &'static str,
    bound: &'static str,
    assumed: bool,
}

#[derive(Serialize)]
struct Access<'a> {
    #[serde(flatten)]
    place: Place,
    kernel_line: u32,
    space: &'static str,
    op: &'static str,
    name: Option<&'a str>,
    width: u32,
    cost: Option<f64>,
    ideal: Option<f64>,
    /// Why there is no cost.
    unknown: Option<&'static str>,
    assumes: &'a [Name],
    evidence: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    measured_cost: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    measured_ideal: Option<f64>,
}

#[derive(Serialize)]
struct Branch<'a> {
    #[serde(flatten)]
    place: Place,
    kernel_line: u32,
    divergent: Option<f64>,
    predicated: bool,
    assumes: &'a [Name],
    #[serde(skip_serializing_if = "Option::is_none")]
    measured_divergent: Option<f64>,
}

pub fn render(outcome: &Outcome, sources: &SourceFiles) -> Result<Document> {
    let kernels = outcome.kernels.iter().map(|report| kernel(report, sources)).collect();
    let images = outcome.binaries.iter().flat_map(|binary| {
        binary.images.iter().map(|image| Image {
            file: sources.name(&binary.path),
            member: image.member.as_deref(),
            kind: present::binary::image_kind(image.kind),
            arch: &image.arch,
            kernels: image.kernels,
        })
    });
    let binaries = images.collect();
    Document::json(&Report { version: 1, kernels, binaries, run: Run::of(outcome, sources) })
}

fn place(span: &Span, sources: &SourceFiles) -> Place {
    Place { file: sources.name(&span.file), line: span.start.line.max(1) }
}

fn pipeline<'a>(report: &'a gpulint_engine::PipelineReport, sources: &SourceFiles) -> Pipeline<'a> {
    let roles = report.roles.iter().map(|role| Role {
        first_thread: role.threads.start,
        threads: role.threads.len(),
        at: role.span.as_ref().map(|span| place(span, sources)),
        work: role.work.iter().map(|&work| present::pipeline::work(work).0).collect(),
        registers: role.registers,
    });
    let barriers = report.barriers.iter().map(|ring| Barrier {
        name: ring.name.replace('`', ""),
        at: ring.span.as_ref().map(|span| place(span, sources)),
        stages: ring.stages,
        arrivals: ring.arrivals,
        bytes: ring.bytes,
        arriving: &ring.arriving,
        waiting: &ring.waiting,
    });
    Pipeline {
        roles: roles.collect(),
        barriers: barriers.collect(),
        blocks: report.blocks,
        assumes_bytes: report.assumes_bytes,
    }
}

fn kernel<'a>(kernel: &'a KernelReport, sources: &SourceFiles) -> Kernel<'a> {
    let (resources, occupancy) = (&kernel.resources, kernel.occupancy());
    let gaps: Vec<_> = kernel
        .incomplete
        .iter()
        .map(|gap| format!("{} at {}", gap.reason, sources.place(&gap.span)))
        .collect();
    let launches = kernel.launches.iter();
    Kernel {
        name: &kernel.name,
        qualified_name: &kernel.qualified_name,
        template_arguments: &kernel.template_arguments,
        symbol: kernel.symbol.as_deref(),
        place: place(&kernel.span, sources),
        arch: kernel.target.architecture(),
        arch_measured: kernel.target.is_measured(),
        evidence: resources.evidence,
        compiler: kernel.compiler.as_deref(),
        block: kernel.block,
        block_from: kernel.block_from.as_str(),
        launches: launches
            .map(|it| Launch { place: place(&it.span, sources), grid: it.grid })
            .collect(),
        incomplete: (!gaps.is_empty()).then(|| gaps.join("; ")),
        registers: resources.registers,
        register_peak: kernel.register_peak.as_ref().map(|peak| place(peak, sources)),
        accumulator_registers: resources.accumulator_registers,
        scalar_registers: resources.scalar_registers,
        static_shared: resources.static_shared,
        dynamic_shared: resources.dynamic_shared,
        stack: resources.stack,
        spill_stores: resources.spills.map(|spills| spills.stores),
        spill_loads: resources.spills.map(|spills| spills.loads),
        blocks_per_sm: occupancy.blocks_per_sm,
        warps_per_sm: occupancy.warps_per_sm,
        occupancy: occupancy.fraction(),
        limiters: occupancy.limiters,
        features: kernel.features.iter().copied().map(present::kernel::feature_name).collect(),
        pipeline: kernel.pipeline.as_ref().map(|report| pipeline(report, sources)),
        time: kernel.time.as_ref().map(|report| time(kernel, report)),
        roofline: kernel.roofline().ok().map(|roofline| Intensity {
            flops_per_byte: roofline.intensity,
            ridge: roofline.ridge(),
            card: roofline.card.name,
            bound: roofline.bound(),
            assumed: roofline.is_assumed,
        }),
        accesses: kernel.accesses.iter().map(|report| access(report, sources)).collect(),
        branches: kernel.branches.iter().map(|report| branch(report, sources)).collect(),
    }
}

fn time<'a>(kernel: &KernelReport, time: &'a TimeReport) -> Time<'a> {
    let estimate = &time.estimate;
    let hundredths = |value: f64| (value * 100.0).round() / 100.0;
    let total = |value: f64| estimate.is_sized.then_some(value.round() as u64);
    let loads = HardwareUnit::ALL.into_iter().zip(estimate.loads);
    Time {
        card: estimate.card.name,
        microseconds: estimate.is_sized.then(|| (estimate.microseconds * 10.0).round() / 10.0),
        bound: estimate.bound.as_str(),
        assumes: estimate
            .assumes
            .iter()
            .map(|name| &**name)
            .chain(time.grid.contains(&None).then_some("gridDim"))
            .collect(),
        load: loads.map(|(unit, load)| (Bound::Unit(unit).as_str(), hundredths(load))).collect(),
        dram_bytes: total(estimate.dram_bytes),
        instructions: total(estimate.instructions),
        l2_bytes: total(estimate.l2_bytes),
        needed_bytes: total(estimate.needed_bytes),
        active_lanes: hundredths(estimate.active_lanes),
        grid: time.grid,
        next_step: present::time::next_step(kernel),
        measured_microseconds: time.measured,
    }
}

fn access<'a>(access: &'a AccessReport, sources: &SourceFiles) -> Access<'a> {
    Access {
        place: place(&access.span, sources),
        kernel_line: access.kernel_line(),
        space: present::access::space_name(access.space),
        op: present::access::operation_name(access.operation),
        name: access.name.as_deref(),
        width: access.width,
        cost: access.cost.ok().map(|mean| mean.cost),
        ideal: access.cost.ok().map(|mean| mean.ideal),
        unknown: access.cost.err().map(|cause| match cause {
            Undecided::NotReached => "not-reached",
            Undecided::Data => "data",
            Undecided::Arguments => "arguments",
            Undecided::NotModelled => "not-modelled",
        }),
        assumes: &access.assumes,
        evidence: access.evidence.as_str(),
        measured_cost: access.measured.map(|mean| mean.cost),
        measured_ideal: access.measured.map(|mean| mean.ideal),
    }
}

fn branch<'a>(branch: &'a BranchReport, sources: &SourceFiles) -> Branch<'a> {
    Branch {
        place: place(&branch.span, sources),
        kernel_line: branch.kernel_line(),
        divergent: branch.divergent,
        predicated: branch.is_predicated,
        assumes: &branch.assumes,
        measured_divergent: branch.measured,
    }
}
