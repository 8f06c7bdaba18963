//! How long a launch takes, what bounds it, and what a change would gain.
//!
//! It is a pure function of a workload and a card, and runs no kernel.
//!
//! | Module | Job |
//! |---|---|
//! | [`rates`] | what the microbenchmarks measured |
//! | `footprint`, `traffic` | the bytes that addresses cover; what gets past each cache |
//! | `estimate` | the time that each unit needs, and that of the launch |
//! | `mend`, `advice` | a workload with one cause of waste taken out; the change that gains most |
//! | `roofline` | the same work and traffic, under the card's roofs |

mod advice;
mod estimate;
mod footprint;
mod mend;
pub mod rates;
mod roofline;
mod traffic;

pub use advice::Improvement;
pub use estimate::{Bound, Estimate, HardwareUnit};
use gpulint_hardware::{Card, Demand, Mix, Pipe, Target};
use gpulint_ir::Space;
use gpulint_warp::{AccessWork, Activity, Launch, Operation, Service, Workload};
pub use roofline::Roofline;

/// A problem whose size is not known has this many blocks for each that is resident.
const FILLING_WAVES: f64 = 32.0;

/// One launch on one card.
#[derive(Clone, Debug, PartialEq)]
pub struct Execution {
    pub workload: Workload,
    target: Target,
    card: &'static Card,
    demand: Demand,
    blocks: f64,
    /// The blocks that fit on one multiprocessor.
    resident: f64,
    /// Whether the launch gives the grid and every trip count.
    is_sized: bool,
    /// By access: whether its bytes are taken to lie side by side.
    packed: Vec<bool>,
    /// How many blocks share the work of each of the launch's. Under 1, a block does that of several.
    spread: f64,
    /// How many times fewer the waits for memory are, with more loads in flight.
    overlap: f64,
    /// Whether a block keeps all that it reads again, as in shared memory.
    keeps_all: bool,
}

impl Execution {
    /// `None` if the launch cannot run, or the target has no card.
    pub fn new(
        workload: Workload,
        launch: &Launch,
        target: Target,
        demand: Demand,
    ) -> Option<Self> {
        let card = target.card()?;
        let resident = f64::from(target.occupancy(&demand).blocks_per_sm);
        let grid = launch.blocks();
        let filling =
            FILLING_WAVES * f64::from(card.multiprocessors * target.limits().blocks_per_sm);
        (resident > 0.0 && grid != Some(0)).then(|| Self {
            target,
            card,
            demand,
            blocks: grid.map_or(filling, |blocks| blocks as f64),
            resident,
            is_sized: grid.is_some() && workload.are_trips_known,
            packed: vec![false; workload.accesses.len()],
            spread: 1.0,
            overlap: 1.0,
            keeps_all: false,
            workload,
        })
    }

    /// Takes the machine code's instructions for one block, and shares them among the source's places.
    pub fn count_as(&mut self, machine: Mix) {
        let mut source = Mix::default();
        self.workload.operations.iter().for_each(|operation| source += operation.effort.mix);
        // A unit of the tensor pipe is no instruction, and the source knows its size.
        let mut per_instruction = machine * source.total().recip();
        per_instruction[Pipe::Tensor] = 0.0;
        let kept = [Pipe::Sfu, Pipe::Fp64].into_iter().filter(|&pipe| source[pipe] > 0.0);
        let scales: Vec<_> = kept
            .map(|pipe| (pipe, machine[pipe] / source[pipe]))
            .chain([(Pipe::Tensor, 1.0)])
            .collect();
        for operation in &mut self.workload.operations {
            let mut mix = per_instruction * operation.effort.mix.total();
            scales.iter().for_each(|&(pipe, scale)| mix[pipe] = operation.effort.mix[pipe] * scale);
            operation.effort.mix = mix;
        }
    }

    /// Adds one block's spill loads and stores: the requests of each, and the bytes that a lane moves in them.
    pub fn add_spills(&mut self, spills: [(f64, f64); 2], stack_bytes: u64) {
        for ((requests, bytes), operation) in
            spills.into_iter().zip([Operation::Load, Operation::Store])
        {
            let service = Service::of_whole_lines(bytes * f64::from(self.target.lanes()));
            self.packed.push(false);
            self.workload.accesses.push(AccessWork {
                place: [].into(),
                space: Space::Local,
                operation,
                object: None,
                width: 4,
                requests,
                actual: service,
                ideal: service,
                serial_updates: 0.0,
                local_bytes: stack_bytes as f64 * f64::from(self.demand.threads),
                activity: Activity { lanes: 1.0, split_by: None },
            });
        }
    }

    fn multiprocessors(&self) -> f64 {
        self.card.multiprocessors.into()
    }

    fn warps(&self) -> f64 {
        self.demand.threads.div_ceil(self.target.lanes()).into()
    }

    /// The launch's blocks whose work falls to the busiest multiprocessor.
    fn blocks_per_multiprocessor(&self) -> f64 {
        (self.blocks * self.spread / self.multiprocessors()).ceil() / self.spread
    }

    /// Cycles in a microsecond, from the maker's peak rate.
    fn megahertz(&self) -> f64 {
        let lanes = f64::from(self.target.throughput().fp32) * self.multiprocessors();
        f64::from(self.card.fp32_gigaflops) * 1000.0 / (2.0 * lanes)
    }
}
