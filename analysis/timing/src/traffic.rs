//! What gets past L1 and L2.
//!
//! The addresses of a pattern grow level by level: threads, then each loop, then blocks. What a level
//! uses again is a hit if all that one step of it touches fits in the cache, and is fetched again if not.

use std::collections::BTreeMap;

use gpulint_ir::Space;
use gpulint_warp::{AddressPattern, Operation, Progression, SECTOR_BYTES};

use crate::footprint::Footprint;
use crate::{Execution, rates};

/// What the accesses of a launch move beyond L1.
#[derive(Default)]
pub(crate) struct Traffic {
    /// By access.
    pub misses: Vec<Misses>,
    /// For each block.
    pub dram_read: f64,
    pub dram_written: f64,
    /// Each distinct byte once.
    pub needed: f64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Misses {
    /// The share of its sectors that go to L2.
    pub sectors: f64,
    /// The chances that one request waits for L2, and for memory. A request also waits for what another
    /// warp has just asked for.
    pub l2_chance: f64,
    pub dram_chance: f64,
    /// The bytes that the blocks which run together touch.
    pub span: f64,
}

/// The share of a working set that a cache keeps.
fn hit_rate(working_set: f64, capacity: f64) -> f64 {
    ((rates::NONE_HIT - working_set / capacity) / (rates::NONE_HIT - rates::ALL_HIT))
        .clamp(0.0, 1.0)
}

/// A loop, or a bit of the block's index.
type Level = (bool, usize);

/// One pattern at one cache.
struct Growth {
    /// The bytes of one access and of all, before any loop.
    single: f64,
    start: f64,
    /// Each level with its count, and the bytes that are covered with it.
    levels: Vec<(Level, f64, f64)>,
    /// The share of those that an earlier pattern has not touched, and the bytes up to the last loop.
    novelty: f64,
    through_loops: f64,
}

impl Growth {
    /// `together` are the blocks that run at once, and `later` those that follow them.
    fn new(
        pattern: &AddressPattern,
        granule: f64,
        together: &[Progression],
        later: &[Progression],
    ) -> Self {
        let mut footprint =
            Footprint::new(pattern.width, pattern.table_bytes).with(&pattern.lanes).with(together);
        let single = footprint.bytes(granule);
        footprint = footprint.with(&pattern.members);
        let start = footprint.bytes(granule);
        let mut levels = Vec::with_capacity(pattern.loops.len() + later.len());
        for &(number, trips) in &pattern.loops {
            footprint.add(trips);
            levels.push(((false, number), trips.count, footprint.bytes(granule)));
        }
        let through_loops = levels.last().map_or(start, |level| level.2);
        for (number, &bit) in later.iter().enumerate() {
            footprint.add(bit);
            levels.push(((true, number), bit.count, footprint.bytes(granule)));
        }
        let novelty = pattern.earlier.map_or(1.0, |(_, stride)| {
            let alone = footprint.bytes(granule);
            footprint.add(Progression { stride, count: 2.0 });
            (footprint.bytes(granule) / alone - 1.0).clamp(0.0, 1.0)
        });
        Self { single, start, levels, novelty, through_loops }
    }

    fn covered(&self) -> f64 {
        self.levels.last().map_or(self.start, |level| level.2)
    }

    fn steps(&self) -> f64 {
        self.levels.iter().map(|level| level.1).product()
    }
}

/// For each pattern, the bytes that a cache fetches. Those that it does not hold are `None`.
fn fetched(growths: &[Option<Growth>], patterns: &[AddressPattern], capacity: f64) -> Vec<f64> {
    let mut working_sets: BTreeMap<Level, f64> = BTreeMap::new();
    for growth in growths.iter().flatten() {
        let mut before = growth.start;
        for &(level, _, bytes) in &growth.levels {
            *working_sets.entry(level).or_default() +=
                before * if level.0 { growth.novelty } else { 1.0 };
            before = bytes;
        }
    }
    let of_pattern = |(growth, pattern): (&Option<Growth>, &AddressPattern)| {
        let Some(growth) = growth else { return 0.0 };
        let (mut traffic, mut before) = (growth.start, growth.start);
        for &(level, count, bytes) in &growth.levels {
            let reused = (count * before - bytes).max(0.0);
            traffic =
                (count * traffic - hit_rate(working_sets[&level], capacity) * reused).max(bytes);
            before = bytes;
        }
        let earlier = pattern.earlier.and_then(|(index, _)| growths[index].as_ref());
        let kept = earlier.map_or(0.0, |earlier| {
            hit_rate(earlier.through_loops, capacity) * earlier.covered().min(before)
        });
        traffic - kept * (1.0 - growth.novelty)
    };
    growths.iter().zip(patterns).map(of_pattern).collect()
}

impl Execution {
    pub(crate) fn traffic(&self) -> Traffic {
        let (workload, patterns) = (&self.workload, &*self.workload.patterns);
        let resident = self.resident.min(self.blocks_per_multiprocessor() * self.spread);
        let shared = self.demand.shared_bytes as f64 * resident;
        let whole_l1 = self.target.throughput().l1_bytes as f64;
        let l1 = if self.keeps_all {
            f64::MAX
        } else {
            (whole_l1 - shared).max(whole_l1 / 8.0) / resident
        };
        let l2 =
            if self.keeps_all { f64::MAX } else { f64::from(self.card.cache_kilobytes) * 1024.0 };
        let is_packed =
            |pattern: &AddressPattern| pattern.accesses.iter().any(|&access| self.packed[access]);
        let granule = |pattern, bytes: f64| {
            if is_packed(pattern) { 1.0 } else { bytes.max(self.target.sector_bytes().into()) }
        };

        // The first bits of the block's index tell apart the blocks of one wave.
        let mut wave = 1.0;
        let bits = patterns.first().map_or(&[][..], |pattern| &pattern.grid);
        let together = bits.iter().take_while(|bit| {
            let fits = wave * bit.count.sqrt() <= resident * self.multiprocessors();
            wave *= if fits { bit.count } else { 1.0 };
            fits
        });
        let together = together.count();
        let in_l1 = |pattern: &'_ AddressPattern| {
            (pattern.operation == Operation::Load).then(|| {
                Growth::new(
                    pattern,
                    if is_packed(pattern) { 1.0 } else { self.target.sector_bytes().into() },
                    &[],
                    &[],
                )
            })
        };
        let in_l1: Vec<_> = patterns.iter().map(in_l1).collect();
        let in_l2: Vec<_> = patterns
            .iter()
            .map(|pattern| {
                let (together, later) = pattern.grid.split_at(together);
                Some(Growth::new(
                    pattern,
                    granule(pattern, rates::DRAM_BURST_BYTES),
                    together,
                    later,
                ))
            })
            .collect();
        let (from_l2, from_dram) = (fetched(&in_l1, patterns, l1), fetched(&in_l2, patterns, l2));
        let block_bytes: f64 =
            in_l1.iter().flatten().map(|growth| growth.through_loops * growth.novelty).sum();

        let local: f64 =
            workload.accesses.iter().map(|access| access.local_bytes).fold(0.0, f64::max);
        let misses = workload.accesses.iter().map(|access| Misses {
            sectors: match (access.space, access.operation) {
                (Space::Local, Operation::Load) => 1.0 - hit_rate(local, l1),
                _ => 1.0,
            },
            ..Misses::default()
        });
        let mut traffic = Traffic { misses: misses.collect(), ..Traffic::default() };
        for (index, (pattern, growth)) in patterns.iter().zip(in_l2.iter().flatten()).enumerate() {
            let requested: f64 = pattern
                .accesses
                .iter()
                .map(|&access| workload.accesses[access].actual.sectors * SECTOR_BYTES)
                .sum();
            let members: f64 = pattern.members.iter().map(|each| each.count).product();
            let dram_chance =
                (from_dram[index] / (growth.single * members * growth.steps())).min(1.0);
            let mut misses =
                Misses { sectors: 1.0, l2_chance: 1.0, dram_chance, span: growth.through_loops };
            if let Some(own) = &in_l1[index] {
                // The blocks of a multiprocessor are a random few of the wave. They share what they touch at one
                // time, and all that they touch if it stays in L1.
                let distinct = |share: f64, blocks: f64| {
                    (1.0 - (1.0 - share.min(1.0)).powf(blocks)) / (share.min(1.0) * blocks)
                };
                let at_once = Footprint::new(pattern.width, pattern.table_bytes)
                    .with(&pattern.lanes)
                    .with(&pattern.members)
                    .with(&pattern.grid[..together]);
                let sector = granule(pattern, SECTOR_BYTES);
                let concurrent = distinct(own.start / at_once.bytes(sector), resident);
                let share = own.covered()
                    / at_once.with(pattern.loops.iter().map(|each| &each.1)).bytes(sector);
                let blocks = if growth.covered() == growth.through_loops {
                    self.blocks_per_multiprocessor().max(resident)
                } else {
                    resident
                };
                let over_time = 1.0
                    - hit_rate(block_bytes, l1)
                        * (1.0 - distinct(share, blocks) / concurrent).max(0.0);
                misses.sectors = (from_l2[index] / requested).min(1.0) * concurrent * over_time;
                misses.l2_chance = (from_l2[index] * over_time
                    / (own.single * members * own.steps()))
                .clamp(dram_chance, 1.0);
            }
            pattern.accesses.iter().for_each(|&access| traffic.misses[access] = misses);

            let bursts = requested * (rates::DRAM_BURST_BYTES / SECTOR_BYTES);
            let moved = (from_dram[index] / workload.blocks).min(bursts);
            let whole = Footprint::new(pattern.width, pattern.table_bytes)
                .with(&pattern.lanes)
                .with(&pattern.members);
            let whole = whole.with(pattern.loops.iter().map(|each| &each.1)).with(&pattern.grid);
            let used = whole.bytes(1.0);
            traffic.needed += (used * growth.novelty / workload.blocks).min(moved);
            // L2 reads the rest of a sector that is written in part.
            let is_partial = used < 0.9 * whole.bytes(granule(pattern, SECTOR_BYTES));
            if pattern.operation != Operation::Store || is_partial {
                traffic.dram_read += moved;
            }
            if pattern.operation != Operation::Load {
                traffic.dram_written += moved;
            }
        }
        let kept =
            rates::L2_DIRTY_SHARE * f64::from(self.card.cache_kilobytes) * 1024.0 / self.blocks;
        if self.is_sized {
            traffic.dram_written = (traffic.dram_written - kept).max(0.0);
        }
        traffic
    }
}
