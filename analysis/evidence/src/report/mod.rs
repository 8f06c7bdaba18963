//! The facts about one kernel, with every place resolved to a span.

mod build;
mod pipeline;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

pub use build::{alike, build, merge};
use gpulint_hardware::{self as hardware, NextStep, Occupancy, Target};
use gpulint_ir::{BranchKind, Feature, KernelAttributes, Name, Space, Span};
use gpulint_rules::{BlockSource, Evidence, KernelLanguage, Listing, Resources};
use gpulint_timing::{Estimate, Improvement, Roofline};
use gpulint_warp::{AccessForm, MeanCost, Operation, Sample, Split, Stride, Undecided};

pub use self::pipeline::{BarrierReport, PipelineReport, RoleReport};

/// One kernel instance, under one block shape, on one target.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelReport {
    /// Without namespaces or template arguments.
    pub name: Name,
    pub qualified_name: Name,
    pub template_arguments: Vec<Name>,
    pub identity: Arc<gpulint_ir::Identity>,
    /// The mangled name, which only a compiler knows.
    pub symbol: Option<Name>,
    /// The name in its definition.
    pub span: Span,
    /// The whole definition; equal to `span` where only compiled code is at hand.
    pub definition: Span,
    /// The input whose translation unit this instance was taken from.
    pub unit: Arc<Path>,
    pub target: Target,
    /// The shape that was analysed.
    pub block: [u32; 3],
    pub block_from: BlockSource,
    /// The launches that gave this shape; also those whose block is a run-time value.
    pub launches: Vec<LaunchReport>,
    pub attributes: KernelAttributes,
    pub resources: Resources,
    /// Names the compiler and its version, for compiled evidence.
    pub compiler: Option<Name>,
    pub language: KernelLanguage,
    /// Where the most registers are live.
    pub register_peak: Option<Span>,
    /// The most 32-bit values that are live on each line, in order of file and line.
    pub live_registers: Vec<LineCount>,
    /// The spill instructions on each line; empty without a compiler.
    pub spill_lines: Vec<LineCount>,
    pub accesses: Vec<AccessReport>,
    pub branches: Vec<BranchReport>,
    pub features: BTreeSet<Feature>,
    pub pipeline: Option<PipelineReport>,
    /// `None` where too little of it is understood.
    pub time: Option<TimeReport>,
    /// Its PTX and machine code; empty without a compiler.
    pub listing: Listing,
    /// Why parts of it were not analysed; empty if all of it was.
    pub incomplete: Vec<Gap>,
}

impl KernelReport {
    /// `transpose<float, 32>`.
    pub fn display_name(&self) -> String {
        self.label(&self.name)
    }

    /// Where arguments are left out, the launch tells the instances apart.
    pub fn label(&self, name: &str) -> String {
        let label = gpulint_rules::phrase::instance_label(name, &self.template_arguments);
        match self.launches.first().filter(|_| label.contains('…')) {
            Some(launch) => format!("{label} from line {}", launch.span.start.line),
            None => label,
        }
    }

    pub fn threads(&self) -> u32 {
        self.block.iter().fold(1, |threads, &size| threads.saturating_mul(size))
    }

    /// What one block asks of a multiprocessor. Improvement it to ask `target` what would happen.
    pub fn demand(&self) -> hardware::Demand {
        self.resources.demand(self.threads())
    }

    pub fn occupancy(&self) -> Occupancy {
        self.target.occupancy(&self.demand())
    }

    pub fn next_step(&self) -> Option<NextStep> {
        self.target.next_step(&self.demand())
    }

    pub fn roofline(&self) -> Result<Roofline, &'static str> {
        Roofline::of(self.time.as_ref().map(|time| &time.estimate), self.target)
    }

    pub fn occupancy_by_block_size(&self) -> Vec<(u32, Occupancy)> {
        self.target.occupancy_by_block_size(&self.demand())
    }
}

/// The time of the first launch whose size is known, or else of the first.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeReport {
    pub estimate: Estimate,
    pub grid: [Option<u32>; 3],
    /// The change that would gain most, with its gain.
    pub next_step: Option<(Improvement, f64)>,
    /// The microseconds that a profile measured.
    pub measured: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaunchReport {
    /// From the kernel's name to `>>>`.
    pub span: Span,
    /// The calls that lead there, innermost first.
    pub callers: Vec<Span>,
    pub grid: [Option<u32>; 3],
    pub dynamic_shared: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineCount {
    pub file: Arc<Path>,
    pub line: u32,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AccessReport {
    /// The innermost place in the user's own files.
    pub span: Span,
    /// The calls that lead there, innermost first; the last lies in the kernel's own body.
    pub callers: Vec<Span>,
    pub space: Space,
    pub operation: Operation,
    pub form: AccessForm,
    /// Bytes for each lane.
    pub width: u32,
    /// The variable or pointer parameter.
    pub name: Option<Name>,
    pub cost: Result<MeanCost, Undecided>,
    /// Whether the cost was worked out on the source or on the compiler's PTX.
    pub evidence: Evidence,
    pub assumes: Vec<Name>,
    /// About how many requests one warp makes here.
    pub requests: f64,
    /// One request, lane by lane.
    pub sample: Option<Sample>,
    pub stride: Option<Stride>,
    /// What a profile measured on this line.
    pub measured: Option<MeanCost>,
}

impl AccessReport {
    /// The line of the kernel's own body that leads here.
    pub fn kernel_line(&self) -> u32 {
        self.callers.last().unwrap_or(&self.span).start.line
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct BranchReport {
    /// The whole condition.
    pub span: Span,
    /// The calls that lead there, innermost first.
    pub callers: Vec<Span>,
    pub kind: BranchKind,
    /// The machine code has no jump here: both sides run, under predicates.
    pub is_predicated: bool,
    /// The share of executions in which a warp splits; `None` where that depends on data.
    pub divergent: Option<f64>,
    pub assumes: Vec<Name>,
    /// Which lanes go which way in one execution that splits.
    pub sample: Option<Split>,
    /// The share that a profile measured.
    pub measured: Option<f64>,
}

impl BranchReport {
    /// The line of the kernel's own body that leads here.
    pub fn kernel_line(&self) -> u32 {
        self.callers.last().unwrap_or(&self.span).start.line
    }
}

/// A part of a kernel that was not analysed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub span: Span,
    pub reason: Name,
}
