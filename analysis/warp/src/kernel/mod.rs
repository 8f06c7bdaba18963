//! Runs a kernel in a few scenarios, and gathers the facts on which they agree.
//!
//! The first block and one from the interior of the grid run with the first set of stand-ins. Other
//! sets run only if some address rests on a stand-in or on data. Probes run where these miss code.

mod accesses;
mod allocation;
mod branches;
mod dump;
mod fragments;
pub(crate) mod merge;
mod neighbours;
mod padding;
mod price;
mod reach;
mod registers;
mod shape;
mod stride;
pub(crate) mod summary;
mod unreached;

pub use allocation::{Line, Ramp, RegisterFeatures, RegisterModel};
pub use dump::describe_trace;
use gpulint_hardware::Target;
use gpulint_ir::{Function, FunctionId, Instruction, Program};
pub use padding::{PaddedArray, keeps_elements};
use rustc_hash::FxHashSet;
pub use shape::assume_block;

use self::reach::Visits;
use crate::facts::{KernelFacts, Place};
use crate::launch::Launch;
use crate::machine::{Pin, Scenario, StandIns, run_kernel};
use crate::routine::Routines;
use crate::trace::Trace;

/// Analyses the kernel that is the entry of `program`. The work is bounded, whatever the program.
pub fn evaluate(program: &Program, launch: &Launch, target: Target) -> KernelFacts {
    let routines = Routines::new(program);
    let Some(kernel) = Kernel::new(&routines, launch, target) else {
        return KernelFacts::default();
    };
    let mut visits = Visits::default();
    let mut runs = kernel.run_blocks(&mut visits);
    let blocks = runs.len();
    let unreached = reach::probe(&kernel, &mut runs, &mut visits);
    let mut facts = KernelFacts::default();
    accesses::gather(&kernel, &mut runs, &mut facts);
    facts.branches = branches::gather(&kernel, &runs[..blocks]);
    summary::gather(&kernel, &runs, &mut facts);
    facts.patterns = crate::patterns::gather(&kernel, &runs);
    facts.hazards = crate::hazards::gather(&kernel, &runs, &mut facts.unchecked);
    facts.pipeline =
        crate::hazards::replay(&kernel, &runs, &mut facts.hazards, &mut facts.unchecked);
    facts.registers = registers::estimate(&kernel, &runs[..blocks], &facts);
    facts.unchecked.extend(unreached);
    facts
}

/// A kernel under one launch, on one target.
pub(crate) struct Kernel<'a> {
    pub program: &'a Program,
    pub routines: &'a Routines<'a>,
    pub entry: FunctionId,
    pub launch: &'a Launch,
    pub target: Target,
}

/// One block's run with the first set of stand-ins.
pub(crate) struct Run {
    pub trace: Trace,
    pub block_index: [u32; 3],
    pub pins: Vec<Pin>,
    /// The share of the grid that it stands for; none for a probe.
    pub weight: f64,
    /// The places that no earlier run reached; empty for the first run.
    pub fresh: FxHashSet<Place>,
}

impl Run {
    pub fn is_probe(&self) -> bool {
        self.weight == 0.0
    }
}

impl<'a> Kernel<'a> {
    pub(crate) fn new(
        routines: &'a Routines<'a>,
        launch: &'a Launch,
        target: Target,
    ) -> Option<Self> {
        let entry = *routines.program.entries.first()?;
        Some(Self { program: routines.program, routines, entry, launch, target })
    }

    /// The instructions of every function, whether they run or not.
    pub(crate) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.program.functions.iter().flat_map(Function::instructions)
    }

    pub(crate) fn run(&self, block_index: [u32; 3], stand_ins: StandIns, pins: &[Pin]) -> Trace {
        run_kernel(
            self.routines,
            self.entry,
            Scenario { stand_ins, pins, ..self.scenario(block_index) },
        )
    }

    pub(crate) fn scenario(&self, block_index: [u32; 3]) -> Scenario<'a> {
        let warp_size = self.target.lanes() as usize;
        let models_fragments =
            self.target.compute_capability().is_some_and(|capability| capability >= 75);
        let (stand_ins, pins) = (StandIns::Rising, &[]);
        Scenario {
            launch: self.launch,
            block_index,
            stand_ins,
            pins,
            warp_size,
            models_fragments,
            counts: false,
            replayed_rank: None,
        }
    }

    pub(crate) fn interior_block(&self) -> [u32; 3] {
        // An odd index shows a block size that is not a multiple of the sector.
        let middle = |size: u32| ((size / 2) | 1).min(size.saturating_sub(1));
        // A block far into the grid may lie past the end of a size that is only a stand-in.
        let last = if self.launch.has_unknown_numbers() { 1 } else { u32::MAX };
        self.launch.grid.map(|size| size.map_or(1, middle).min(last))
    }

    /// An interior block first, then the first block, where edges and one-off work are.
    fn run_blocks(&self, visits: &mut Visits) -> Vec<Run> {
        let interior = self.interior_block();
        let mut run = |block_index| {
            let trace = self.run(block_index, StandIns::Rising, &[]);
            let fresh = visits.add(self, &trace);
            Run { trace, block_index, pins: Vec::new(), weight: 1.0, fresh }
        };
        let inner = run(interior);
        if interior == [0; 3] || !inner.trace.reads_block_index {
            return vec![inner];
        }
        let longest = self.launch.grid.iter().map(|size| size.unwrap_or(64)).max().unwrap_or(1);
        let edges = (2.0 / f64::from(longest)).min(0.5);
        vec![Run { weight: 1.0 - edges, ..inner }, Run { weight: edges, ..run([0; 3]) }]
    }
}
