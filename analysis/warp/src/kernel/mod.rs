//! Runs a kernel in a few scenarios, and gathers the facts on which they agree.
//!
//! The first block and one from the interior of the grid run with the first set of stand-ins. Other
//! sets run only if some address rests on a stand-in or on data.

mod accesses;
mod allocation;
mod branches;
mod merge;
mod neighbours;
mod padding;
mod price;
mod registers;
mod shape;
mod stride;
mod summary;
mod unreached;

use gpulint_hardware::Target;
use gpulint_ir::{Function, FunctionId, Instruction, Program};
pub use padding::{PaddedArray, keeps_elements};
pub use shape::assume_block;

use crate::facts::KernelFacts;
use crate::launch::Launch;
use crate::machine::{Machine, Scenario, StandIns, THRIFT_STEPS};
use crate::routine::Routines;
use crate::trace::Trace;

/// Analyses the kernel that is the entry of `program`. The work is bounded, whatever the program.
pub fn evaluate(program: &Program, launch: &Launch, target: Target) -> KernelFacts {
    let routines = Routines::new(program);
    let Some(kernel) = Kernel::new(&routines, launch, target) else {
        return KernelFacts::default();
    };
    let mut runs = kernel.run_blocks();
    let mut facts = KernelFacts::default();
    accesses::gather(&kernel, &mut runs, &mut facts);
    facts.branches = branches::gather(&kernel, &runs);
    summary::gather(&kernel, &runs, &mut facts);
    facts.patterns = crate::patterns::gather(&kernel, &runs[0].trace);
    facts.hazards = crate::hazards::gather(&kernel, &runs);
    facts.registers = registers::estimate(&kernel, &runs, &facts);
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
    /// The share of the grid that it stands for.
    pub weight: f64,
}

impl<'a> Kernel<'a> {
    fn new(routines: &'a Routines<'a>, launch: &'a Launch, target: Target) -> Option<Self> {
        let entry = *routines.program.entries.first()?;
        Some(Self { program: routines.program, routines, entry, launch, target })
    }

    /// The instructions of every function, whether they run or not.
    pub(crate) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.program.functions.iter().flat_map(Function::instructions)
    }

    pub(crate) fn run(&self, block_index: [u32; 3], stand_ins: StandIns) -> Trace {
        let warp_size = self.target.lanes() as usize;
        let models_fragments =
            self.target.compute_capability().is_some_and(|capability| capability >= 75);
        let scenario =
            Scenario { launch: self.launch, block_index, stand_ins, warp_size, models_fragments };
        Machine::run_kernel(self.routines, self.entry, scenario)
    }

    /// An interior block first, then the first block, where edges and one-off work are.
    fn run_blocks(&self) -> Vec<Run> {
        // An odd index shows a block size that is not a multiple of the sector.
        let middle = |size: u32| ((size / 2) | 1).min(size.saturating_sub(1));
        // A block far into the grid may lie past the end of a size that is only a stand-in.
        let last = if self.launch.has_unknown_numbers() { 1 } else { u32::MAX };
        let interior = self.launch.grid.map(|size| size.map_or(1, middle).min(last));
        let trace = self.run(interior, StandIns::Rising);
        // In a grid of unknown size the first block is one of many, and not worth a long run.
        let is_costly = trace.steps > 2 * THRIFT_STEPS && self.launch.blocks().is_none();
        if interior == [0; 3] || !trace.reads_block_index || is_costly {
            return vec![Run { trace, block_index: interior, weight: 1.0 }];
        }
        let longest = self.launch.grid.iter().map(|size| size.unwrap_or(64)).max().unwrap_or(1);
        let edges = (2.0 / f64::from(longest)).min(0.5);
        let first =
            Run { trace: self.run([0; 3], StandIns::Rising), block_index: [0; 3], weight: edges };
        vec![Run { trace, block_index: interior, weight: 1.0 - edges }, first]
    }
}
