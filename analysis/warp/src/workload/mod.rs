//! What one block of a launch asks of the hardware, in total.
//!
//! One interior block runs with every instruction recorded. `weights` says how often each event really
//! happens. `select` turns the events into the instructions that a compiler would emit, at the costs in
//! `operations`. `requests` prices their memory requests, and `addresses` and `grid` describe the
//! addresses as progressions over lanes, trips and blocks. `chain` follows one warp's dependences, and `units` adds
//! bulk copies and `wgmma`.

mod addresses;
mod chain;
mod grid;
mod operations;
mod requests;
mod select;
mod units;
mod weights;

use std::sync::Arc;

use gpulint_hardware::{Effort, LINE_BYTES, Target};
use gpulint_ir::{Name, ObjectId, Program, SiteId, Space};
pub use requests::{CONSTANT_ADDRESS_PASSES, SHARED_FLOAT_ATOMIC_PASSES, is_combined};

use crate::kernel::Kernel;
use crate::machine::{Scenario, run_kernel};
use crate::routine::Routines;
use crate::{Launch, Operation};

/// The unit of [`Service::sectors`], on every target.
pub const SECTOR_BYTES: f64 = 32.0;

/// A [`Place`](crate::Place) that is cheap to copy.
pub type SharedPlace = Arc<[SiteId]>;

/// All counts are for one block, and by warp.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workload {
    pub operations: Vec<OperationWork>,
    pub accesses: Vec<AccessWork>,
    pub patterns: Arc<[AddressPattern]>,
    /// Where the slowest warp waits for global memory.
    pub waits: Arc<[LoadWait]>,
    /// The blocks that the patterns range over: the launch's, or a sample of a grid that is not known.
    pub blocks: f64,
    /// Floating-point operations of all threads, outside tensor cores.
    pub flops: f64,
    /// The multiply-adds of `wgmma`, counted as if on 16 bits.
    pub group_products: f64,
    /// The unknown values that the counts rest on.
    pub assumes: Vec<Name>,
    /// Whether the launch decides the trips of every loop.
    pub are_trips_known: bool,
    /// Whether code that was not understood is missing.
    pub is_partial: bool,
    /// The tests of the loops in which the lanes of a warp make different numbers of trips, each with the
    /// share of lanes that work.
    pub uneven_loops: Vec<(SharedPlace, f64)>,
}

impl Workload {
    /// Names its places by the sites of another source map.
    pub fn move_places(&mut self, mut moved: impl FnMut(&[SiteId]) -> Vec<SiteId>) {
        let operations = self.operations.iter_mut().map(|it| (&mut it.place, &mut it.activity));
        let accesses = self.accesses.iter_mut().map(|it| (&mut it.place, &mut it.activity));
        let mut known = std::collections::BTreeMap::<SharedPlace, SharedPlace>::new();
        for place in operations
            .chain(accesses)
            .flat_map(|(place, it)| std::iter::once(place).chain(&mut it.split_by))
        {
            *place = known.entry(place.clone()).or_insert_with(|| moved(place).into()).clone();
        }
        self.uneven_loops.clear();
    }
}

/// The instructions of one expression.
#[derive(Clone, Debug, PartialEq)]
pub struct OperationWork {
    pub place: SharedPlace,
    /// Its cycles are its share of the slowest warp's chain.
    pub effort: Effort,
    /// The same in single precision, or in the cheaper form that `slow-math` advises.
    pub single: Option<Effort>,
    pub simplified: Option<Effort>,
    /// Shuffles, each of which is a pass through shared memory's crossbar.
    pub shuffles: f64,
    pub activity: Activity,
}

/// How full the warps are that run something.
#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    /// The share of their lanes that take part.
    pub lanes: f64,
    /// The innermost branch that split them.
    pub split_by: Option<SharedPlace>,
}

/// The requests of one access.
#[derive(Clone, Debug, PartialEq)]
pub struct AccessWork {
    pub place: SharedPlace,
    pub space: Space,
    pub operation: Operation,
    pub object: Option<ObjectId>,
    pub width: u32,
    pub requests: f64,
    pub actual: Service,
    /// If its lanes were contiguous.
    pub ideal: Service,
    /// For an atomic, the updates that follow one another because they have one address.
    pub serial_updates: f64,
    /// For a per-thread array, its bytes in the whole block.
    pub local_bytes: f64,
    pub activity: Activity,
}

/// What some requests take.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Service {
    /// Through L1 or shared memory.
    pub passes: f64,
    pub sectors: f64,
    pub lines: f64,
}

impl Service {
    /// For contiguous bytes.
    pub fn of_whole_lines(bytes: f64) -> Self {
        let lines = bytes / f64::from(LINE_BYTES);
        Self { passes: lines, sectors: bytes / SECTOR_BYTES, lines }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self {
            passes: self.passes * factor,
            sectors: self.sectors * factor,
            lines: self.lines * factor,
        }
    }

    fn add(&mut self, other: Self) {
        self.passes += other.passes;
        self.sectors += other.sectors;
        self.lines += other.lines;
    }
}

/// `count` copies of a set of addresses, `stride` bytes apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progression {
    pub stride: u64,
    pub count: f64,
}

/// The global addresses of some accesses to one array, which move together.
#[derive(Clone, Debug, PartialEq)]
pub struct AddressPattern {
    /// Indices into [`Workload::accesses`].
    pub accesses: Vec<usize>,
    pub operation: Operation,
    pub width: u32,
    /// Over the threads of a block.
    pub lanes: Vec<Progression>,
    /// From one access to the next, as in a stencil.
    pub members: Vec<Progression>,
    /// Innermost first, each with a number that the other patterns in that loop share.
    pub loops: Vec<(usize, Progression)>,
    /// In the order in which blocks start. All patterns of a workload have the same counts here.
    pub grid: Vec<Progression>,
    /// For indices that are read from memory, the bytes that they are taken to range over.
    pub table_bytes: Option<f64>,
    /// An earlier pattern over the same array, and the distance from its start to this one's.
    pub earlier: Option<(usize, u64)>,
}

/// Loads that are in flight together, and that the warp then waits for.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadWait {
    pub times: f64,
    /// An index into [`Workload::accesses`], and how many of its requests.
    pub loads: Vec<(usize, u32)>,
}

/// Totals the kernel that is the entry of `program`.
pub fn workload(program: &Program, launch: &Launch, target: Target) -> Option<Workload> {
    let routines = Routines::new(program);
    let kernel = Kernel::new(&routines, launch, target)?;
    let scenario = Scenario { counts: true, ..kernel.scenario(kernel.interior_block()) };
    let mut trace = run_kernel(&routines, kernel.entry, scenario);
    if trace.events.is_empty() {
        return None;
    }
    let weights = weights::Weights::of(&kernel, &trace);
    let code = select::select(&kernel, &trace, &weights);
    let chain = chain::follow(&trace, &weights, &code);
    let mut places = operations::Places::default();
    let (operations, flops) = operations::gather(&trace, &weights, &code, &chain, &mut places);
    let mut issued = requests::gather(&kernel, &mut trace, &weights, &code, &mut places);
    let units = units::gather(&mut trace, &weights, &mut issued, &mut places);
    let grid = grid::Grid::of(launch, &trace);
    let mut assumes = weights.assumes.clone();
    let patterns = addresses::patterns(&mut trace, &weights, &issued, &grid, &mut assumes);
    assumes.extend(units.assumes);
    assumes.sort();
    assumes.dedup();
    let uneven = weights.loops.iter().filter(|each| each.lanes < 1.0);
    let mut uneven_loops: Vec<_> =
        uneven.map(|each| (places.get(&trace, each.test), each.lanes)).collect();
    uneven_loops.dedup_by(|a, b| a.0 == b.0);
    Some(Workload {
        operations,
        waits: chain.waits(&issued.access_of).into_iter().chain(units.waits).collect(),
        accesses: issued.accesses,
        patterns: patterns.into(),
        blocks: grid.blocks(),
        flops,
        group_products: units.products,
        assumes,
        are_trips_known: weights.are_trips_known,
        is_partial: !trace.incomplete.is_empty() || units.is_partial,
        uneven_loops,
    })
}
