//! The time that each unit needs for a launch, and the time of the launch.

use gpulint_hardware::{Card, Mix, Pipe, latency};
use gpulint_ir::{Name, Space};
use gpulint_warp::{Operation, SECTOR_BYTES};

use crate::traffic::Traffic;
use crate::{Execution, rates};

/// Units overlap well but not perfectly, so their times add up as this norm does.
const OVERLAP_NORM: i32 = 4;
/// With no unit this busy, the launch is bound by waiting.
const BUSY: f64 = 0.58;
/// The most loads that the compiler keeps in flight, and that add to the spread of a wait.
const MOST_IN_FLIGHT: f64 = 16.0;
/// The lanes of a multiprocessor's integer pipes, and of its special-function units.
const INTEGER_LANES: f64 = 64.0;
const SFU_LANES: f64 = 16.0;
/// The multiply-adds in one unit of [`Pipe::Tensor`].
const TENSOR_PRODUCTS: f64 = 2048.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HardwareUnit {
    Dram,
    L2,
    /// With shared memory.
    L1,
    /// With the FP32 and integer pipes.
    Issue,
    Sfu,
    Fp64,
    Tensor,
}

impl HardwareUnit {
    pub const ALL: [Self; 7] =
        [Self::Dram, Self::L2, Self::L1, Self::Issue, Self::Sfu, Self::Fp64, Self::Tensor];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Unit(HardwareUnit),
    /// No unit is near its peak.
    Latency,
    /// Updates of a few addresses queue up.
    Atomics,
}

impl Bound {
    /// Its name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unit(HardwareUnit::Dram) => "dram",
            Self::Unit(HardwareUnit::L2) => "l2",
            Self::Unit(HardwareUnit::L1) => "l1",
            Self::Unit(HardwareUnit::Issue) => "issue",
            Self::Unit(HardwareUnit::Sfu) => "sfu",
            Self::Unit(HardwareUnit::Fp64) => "fp64",
            Self::Unit(HardwareUnit::Tensor) => "tensor",
            Self::Latency => "latency",
            Self::Atomics => "atomics",
        }
    }
}

/// Totals are for the whole launch. Unless it `is_sized`, that is one which fills the card, and only their
/// ratios mean anything.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub card: &'static Card,
    pub is_sized: bool,
    /// With cold caches, and without the host's overhead.
    pub microseconds: f64,
    pub bound: Bound,
    /// Each unit's share of its peak, in the order of [`HardwareUnit::ALL`].
    pub loads: [f64; 7],
    pub dram_bytes: f64,
    pub l2_bytes: f64,
    /// Each distinct byte that is read or written, once.
    pub needed_bytes: f64,
    /// By warp.
    pub instructions: f64,
    /// The share of lanes that take part in the mean instruction.
    pub active_lanes: f64,
    pub flops: f64,
    pub tensor_flops: f64,
    /// Whether most of L1's passes are for shared memory.
    pub is_mostly_shared: bool,
    pub assumes: Vec<Name>,
}

/// What one block asks of L1 and L2, in cycles.
#[derive(Default)]
struct CacheCycles {
    l1: f64,
    shared: f64,
    /// The passes beyond one for each request.
    replays: f64,
    port: f64,
    l2: f64,
    /// Of the few slices that some atomics go to.
    queued: f64,
    l2_sectors: f64,
}

impl Execution {
    pub fn estimate(&self) -> Estimate {
        let (workload, traffic) = (&self.workload, self.traffic());
        let (mut mix, mut active) = (Mix::default(), 0.0);
        for operation in &workload.operations {
            mix += operation.effort.mix;
            active += operation.effort.mix.total() * operation.activity.lanes;
        }
        let caches = self.cache_cycles(&traffic);
        let (throughput, lanes) = (self.target.throughput(), f64::from(self.target.lanes()));
        let pipe = |count: f64, width: f64| count * lanes / width;
        let issue = pipe(mix.total(), f64::from(throughput.issue) * rates::ISSUE_EFFICIENCY)
            .max(pipe(mix[Pipe::Fp32], throughput.fp32.into()))
            .max(pipe(mix[Pipe::Logic].max(mix[Pipe::Multiply]), INTEGER_LANES));
        let products = mix[Pipe::Tensor] * TENSOR_PRODUCTS;

        let on_busiest = |cycles: f64| cycles * self.blocks_per_multiprocessor() / self.megahertz();
        let on_all = |cycles: f64| cycles * self.blocks / self.megahertz();
        let bandwidth = f64::from(self.card.gigabytes_per_second) * 1000.0;
        let dram_bytes = (traffic.dram_read + traffic.dram_written) * self.blocks;
        let dram = traffic.dram_read / rates::DRAM_READ_EFFICIENCY
            + traffic.dram_written / rates::DRAM_WRITE_EFFICIENCY;
        let times = [
            dram * self.blocks / bandwidth,
            on_all(caches.l2).max(on_busiest(caches.port)),
            on_busiest(caches.l1),
            on_busiest(issue),
            on_busiest(pipe(mix[Pipe::Sfu], SFU_LANES)),
            on_busiest(pipe(mix[Pipe::Fp64], throughput.fp64.into())),
            // Only `wgmma` reaches the full rate of Hopper's tensor cores.
            on_busiest(
                products / rates::MMA_PRODUCTS.min(throughput.tensor.into())
                    + workload.group_products / f64::from(throughput.tensor),
            ),
        ];
        let (waiting, queued) =
            (self.latency_cycles(&traffic, &caches) / self.megahertz(), on_all(caches.queued));
        let powers = times.iter().chain([&waiting, &queued]).map(|time| time.powi(OVERLAP_NORM));
        let overlapped = powers.sum::<f64>().powf(f64::from(OVERLAP_NORM).recip());
        let microseconds = rates::LAUNCH_MICROSECONDS
            + overlapped.max(on_busiest(rates::BLOCK_CYCLES * self.spread));

        let busy_share = self.blocks / (self.blocks_per_multiprocessor() * self.multiprocessors());
        let mut loads = times.map(|time| time * busy_share / microseconds);
        (loads[0], loads[1]) =
            (dram_bytes / bandwidth / microseconds, on_all(caches.l2) / microseconds);
        let busiest = (0..loads.len()).max_by(|&a, &b| loads[a].total_cmp(&loads[b])).unwrap_or(0);
        let bound = match () {
            () if loads[busiest] >= BUSY => Bound::Unit(HardwareUnit::ALL[busiest]),
            () if queued > waiting && queued >= BUSY * microseconds => Bound::Atomics,
            () => Bound::Latency,
        };
        Estimate {
            card: self.card,
            is_sized: self.is_sized,
            microseconds,
            bound,
            loads,
            dram_bytes,
            l2_bytes: caches.l2_sectors * SECTOR_BYTES * self.blocks,
            needed_bytes: traffic.needed * self.blocks,
            instructions: mix.total() * self.blocks,
            active_lanes: if mix.total() > 0.0 { active / mix.total() } else { 1.0 },
            flops: workload.flops * self.blocks,
            tensor_flops: 2.0 * (products + workload.group_products) * self.blocks,
            is_mostly_shared: caches.shared > caches.l1 / 2.0,
            assumes: workload.assumes.clone(),
        }
    }

    fn cache_cycles(&self, traffic: &Traffic) -> CacheCycles {
        let mut cycles = CacheCycles::default();
        cycles.shared = self.workload.operations.iter().map(|operation| operation.shuffles).sum();
        cycles.l1 = cycles.shared;
        let size = self.multiprocessors() / rates::MEASURED_MULTIPROCESSORS;
        let (mut port_in, mut port_out) = (0.0, 0.0);
        for (access, misses) in self.workload.accesses.iter().zip(&traffic.misses) {
            cycles.l1 += access.actual.passes;
            cycles.shared += if access.space == Space::Shared { access.actual.passes } else { 0.0 };
            cycles.replays += (access.actual.passes - access.requests).max(0.0);
            let (sectors, lines) =
                (access.actual.sectors * misses.sectors, access.actual.lines * misses.sectors);
            cycles.l2_sectors += sectors;
            if access.operation == Operation::Load {
                cycles.l2 +=
                    (sectors / rates::L2_READ_SECTORS).max(lines / rates::L2_READ_REQUESTS) / size;
                port_in +=
                    (sectors / rates::PORT_READ_SECTORS).max(lines / rates::PORT_READ_REQUESTS);
                continue;
            }
            port_out +=
                (sectors / rates::PORT_WRITE_SECTORS).max(lines / rates::PORT_WRITE_REQUESTS);
            if access.operation == Operation::Store {
                let partial =
                    if access.actual.sectors > 1.5 * access.ideal.sectors { lines } else { 0.0 };
                cycles.l2 +=
                    (sectors / rates::L2_WRITE_SECTORS + partial / rates::L2_PARTIAL_WRITES) / size;
            } else if access.space == Space::Global {
                let in_turn = (access.serial_updates * rates::ATOMIC_ADDRESS_CYCLES)
                    .max(sectors * rates::ATOMIC_SECTOR_CYCLES);
                let slices = rates::L2_ATOMIC_SECTORS * rates::ATOMIC_SECTOR_CYCLES * size;
                let used = (misses.span / rates::SLICE_BYTES).max(1.0);
                cycles.l2 += sectors / rates::L2_ATOMIC_SECTORS / size;
                if used < slices || access.serial_updates > access.requests {
                    cycles.queued += in_turn / used.min(slices);
                }
            }
        }
        cycles.port = f64::max(port_in, port_out);
        cycles
    }

    /// The slowest warp's chain, once for each wave of blocks.
    fn latency_cycles(&self, traffic: &Traffic, caches: &CacheCycles) -> f64 {
        let workload = &self.workload;
        let computing: f64 =
            workload.operations.iter().map(|operation| operation.effort.cycles).sum();
        let waits = workload.waits.iter().map(|wait| {
            let (mut loads, mut to_l2, mut to_dram) = (0.0, 0.0, 0.0);
            for &(access, count) in
                wait.loads.iter().filter(|load| workload.accesses[load.0].requests > 0.0)
            {
                let (count, misses) = (f64::from(count), traffic.misses[access]);
                (loads, to_l2, to_dram) = (
                    loads + count,
                    to_l2 + count * misses.l2_chance,
                    to_dram + count * misses.dram_chance,
                );
            }
            let rounds = (loads / MOST_IN_FLIGHT).max(1.0);
            let (to_l2, to_dram) = (to_l2 / rounds, to_dram / rounds);
            let slowest =
                latency::DRAM * (1.0 + rates::DRAM_LATENCY_SPREAD * to_dram.max(1.0).log2());
            wait.times
                * rounds
                * (to_l2.min(1.0) * (latency::L2 - latency::L1)
                    + to_dram.min(1.0) * (slowest - latency::L2))
        });
        let chain = computing + waits.sum::<f64>() / self.overlap + caches.replays / self.warps();
        // Blocks drift apart over many waves, so only a few are whole ones.
        let waves = self.blocks_per_multiprocessor() * self.spread / self.resident;
        let waves = if waves < 4.0 { waves.ceil() } else { waves };
        waves * chain / self.spread.max(1.0)
    }
}
