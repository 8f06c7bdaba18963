//! Theoretical occupancy: how many blocks of a kernel fit on one multiprocessor.
//!
//! Each resource allows some number of blocks, and the least wins. Registers are allocated to whole
//! warps from the file of one of four partitions (SIMDs), so a remainder there serves nobody.

use serde::Serialize;

use crate::{Target, Vendor};

/// Every architecture here splits a multiprocessor's warps and registers four ways.
const PARTITIONS: u32 = 4;
/// AGPRs follow the VGPRs in one file, from a multiple of this.
const ACCUMULATOR_ALIGNMENT: u32 = 4;

/// What one block of a kernel needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Demand {
    pub threads: u32,
    /// For each thread; VGPRs on AMD. 0 where unknown.
    pub registers: u32,
    /// Static plus dynamic, with the opt-in taken as given.
    pub shared_bytes: u64,
    /// AGPRs, on CDNA.
    pub accumulator_registers: u32,
    /// SGPRs, on AMD.
    pub scalar_registers: u32,
}

impl Demand {
    pub fn new(threads: u32, registers: u32, shared_bytes: u64) -> Self {
        Self { threads, registers, shared_bytes, ..Self::default() }
    }

    fn vector_registers(&self) -> u64 {
        let alignment = if self.accumulator_registers > 0 { ACCUMULATOR_ALIGNMENT } else { 1 };
        u64::from(self.registers).next_multiple_of(alignment.into())
            + u64::from(self.accumulator_registers)
    }
}

/// A resource that can bound the blocks of a multiprocessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limiter {
    /// The slots for warps.
    Warps,
    Registers,
    ScalarRegisters,
    SharedMemory,
    /// The slots for blocks.
    Blocks,
}

impl Limiter {
    pub const ALL: [Self; 5] =
        [Self::Warps, Self::Registers, Self::ScalarRegisters, Self::SharedMemory, Self::Blocks];

    /// The resource in the vendor's words, to follow "limited by".
    pub fn describe(self, target: Target) -> String {
        let words = target.words();
        match self {
            Self::Warps => format!("{} slots", words.warp),
            Self::Registers => format!("{}s", words.register),
            Self::ScalarRegisters => "SGPRs".to_owned(),
            Self::SharedMemory => words.shared_memory.to_owned(),
            Self::Blocks => format!("{} slots", words.block),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Occupancy {
    /// 0 if the kernel cannot be launched.
    pub blocks_per_sm: u32,
    pub warps_per_sm: u32,
    pub max_warps_per_sm: u32,
    /// Each resource that allows no further block.
    pub limiters: Vec<Limiter>,
}

impl Occupancy {
    /// From 0 to 1.
    pub fn fraction(&self) -> f64 {
        f64::from(self.warps_per_sm) / f64::from(self.max_warps_per_sm)
    }

    /// The warps on the fullest SIMD: the figure that AMD's compiler reports.
    pub fn warps_per_simd(&self) -> u32 {
        self.warps_per_sm.div_ceil(PARTITIONS)
    }
}

/// What a kernel must come down to for one more block. All the bounds that are given must be met.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NextStep {
    pub registers: Option<u32>,
    pub scalar_registers: Option<u32>,
    pub shared_bytes: Option<u64>,
    /// The occupancy that it then has.
    pub occupancy: Occupancy,
}

impl Target {
    pub fn occupancy(self, resources: &Demand) -> Occupancy {
        let allowed =
            Limiter::ALL.map(|limiter| (limiter, self.blocks_allowed(limiter, resources)));
        let blocks_per_sm = allowed.iter().filter_map(|&(_, blocks)| blocks).min().unwrap_or(0);
        let limiters = allowed.iter().filter(|&&(_, blocks)| blocks == Some(blocks_per_sm));
        Occupancy {
            blocks_per_sm,
            warps_per_sm: blocks_per_sm * self.warps(resources),
            max_warps_per_sm: self.limits().warps_per_sm,
            limiters: limiters.map(|&(limiter, _)| limiter).collect(),
        }
    }

    /// The blocks that one resource alone would allow, or `None` if the kernel does not use it.
    pub fn blocks_allowed(self, limiter: Limiter, resources: &Demand) -> Option<u32> {
        let (table, limits) = (self.table(), self.limits());
        let warps = self.warps(resources);
        match limiter {
            Limiter::Warps if !(1..=limits.threads_per_block).contains(&resources.threads) => {
                Some(0)
            }
            Limiter::Warps => Some(limits.warps_per_sm / warps),
            Limiter::Registers
                if resources.vector_registers() > limits.registers_per_thread.into() =>
            {
                Some(0)
            }
            Limiter::Registers => {
                let allocated =
                    (resources.vector_registers() as u32).next_multiple_of(table.register_granule);
                let file = limits.registers_per_sm / PARTITIONS / table.lanes;
                Some(file.checked_div(allocated)? * PARTITIONS / warps)
            }
            Limiter::ScalarRegisters => {
                let per_simd = table.scalar_registers?.checked_div(resources.scalar_registers)?;
                Some(per_simd * PARTITIONS / warps)
            }
            Limiter::SharedMemory if resources.shared_bytes > limits.shared_per_block_opt_in => {
                Some(0)
            }
            Limiter::SharedMemory => {
                let allocated = (resources.shared_bytes + limits.reserved_shared_per_block)
                    .next_multiple_of(table.shared_granule);
                Some(limits.shared_per_sm.checked_div(allocated)? as u32)
            }
            // A workgroup of several wavefronts needs one of half as many barrier slots.
            Limiter::Blocks if self.vendor() == Vendor::Amd && warps > 1 => {
                Some(limits.blocks_per_sm / 2)
            }
            Limiter::Blocks => Some(limits.blocks_per_sm),
        }
    }

    /// What to give up for one more block; `None` where only another block size can help.
    pub fn next_step(self, resources: &Demand) -> Option<NextStep> {
        let now = self.occupancy(resources);
        let blocks = now.blocks_per_sm + 1;
        let mut reduced = *resources;
        for limiter in now.limiters {
            let most = |current, with: fn(Demand, u64) -> Demand| {
                self.most_that_fits(limiter, blocks, current, |amount| with(reduced, amount))
            };
            match limiter {
                Limiter::Warps | Limiter::Blocks => return None,
                Limiter::Registers => {
                    let with = |rest, amount| Demand { registers: amount as u32, ..rest };
                    reduced = most(resources.registers.into(), with)?;
                }
                Limiter::ScalarRegisters => {
                    let with = |rest, amount| Demand { scalar_registers: amount as u32, ..rest };
                    reduced = most(resources.scalar_registers.into(), with)?;
                }
                Limiter::SharedMemory => {
                    let with = |rest, shared_bytes| Demand { shared_bytes, ..rest };
                    reduced = most(resources.shared_bytes, with)?;
                }
            }
        }
        Some(NextStep {
            registers: Some(reduced.registers).filter(|&new| new < resources.registers),
            scalar_registers: Some(reduced.scalar_registers)
                .filter(|&new| new < resources.scalar_registers),
            shared_bytes: Some(reduced.shared_bytes).filter(|&new| new < resources.shared_bytes),
            occupancy: self.occupancy(&reduced),
        })
    }

    /// The occupancy at each block size that is a whole number of warps, all else staying as it is.
    pub fn occupancy_by_block_size(self, resources: &Demand) -> Vec<(u32, Occupancy)> {
        (self.lanes()..=self.limits().threads_per_block)
            .step_by(self.lanes() as usize)
            .map(|threads| (threads, self.occupancy(&Demand { threads, ..*resources })))
            .collect()
    }

    /// The same at each number of registers.
    pub fn occupancy_by_registers(self, resources: &Demand) -> Vec<(u32, Occupancy)> {
        (1..=self.limits().registers_per_thread)
            .map(|registers| (registers, self.occupancy(&Demand { registers, ..*resources })))
            .collect()
    }

    /// The same at each whole number of kilobytes of shared memory.
    pub fn occupancy_by_shared_kilobytes(self, resources: &Demand) -> Vec<(u32, Occupancy)> {
        let with = |size| Demand { shared_bytes: size * 1024, ..*resources };
        (0..=self.limits().shared_per_block_opt_in / 1024)
            .map(|size| (size as u32, self.occupancy(&with(size))))
            .collect()
    }

    /// The most registers for each thread with which `blocks` blocks of `threads` fit: the cap that
    /// `__launch_bounds__(threads, blocks)` puts on the compiler.
    pub fn register_budget(self, threads: u32, blocks: u32) -> Option<u32> {
        let above = u64::from(self.limits().registers_per_thread) + 1;
        let with = |registers| Demand::new(threads, registers as u32, 0);
        Some(self.most_that_fits(Limiter::Registers, blocks, above, with)?.registers)
    }

    /// Bisects for the greatest amount, from 1 and below `above`, at which `limiter` allows `blocks`.
    fn most_that_fits(
        self,
        limiter: Limiter,
        blocks: u32,
        mut above: u64,
        with: impl Fn(u64) -> Demand,
    ) -> Option<Demand> {
        let mut most = 0;
        while above - most > 1 {
            let middle = most.midpoint(above);
            if self.blocks_allowed(limiter, &with(middle)).is_none_or(|allowed| allowed >= blocks) {
                most = middle;
            } else {
                above = middle;
            }
        }
        (most > 0).then(|| with(most))
    }

    fn warps(self, resources: &Demand) -> u32 {
        resources.threads.div_ceil(self.lanes()).max(1)
    }
}
