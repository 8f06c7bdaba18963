//! The registers and memory that a kernel holds, and how well they are known.

use gpulint_hardware as hardware;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// Registers are an estimate.
    #[default]
    Source,
    /// Resources are the compiler's.
    Compiled,
}

impl Evidence {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Compiled => "compiled",
        }
    }
}

/// What one thread and one block of a kernel hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Resources {
    pub evidence: Evidence,
    /// VGPRs on AMD.
    pub registers: u32,
    /// AGPRs and SGPRs, which only AMD's compiler gives.
    pub accumulator_registers: u32,
    pub scalar_registers: u32,
    /// Bytes; `None` if the size of a `__shared__` variable is unknown.
    pub static_shared: Option<u64>,
    /// Bytes; `None` if the kernel uses dynamic shared memory and the launch does not say how much.
    pub dynamic_shared: Option<u64>,
    /// Bytes of each thread's stack frame. This and the spills are known only from a compiler.
    pub stack: Option<u64>,
    pub spills: Option<Spills>,
}

/// Bytes, as the compiler counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spills {
    pub stores: u64,
    pub loads: u64,
}

impl Resources {
    /// The shared memory of one block, with what is unknown counted as nothing.
    pub fn known_shared(&self) -> u64 {
        self.static_shared.unwrap_or(0).saturating_add(self.dynamic_shared.unwrap_or(0))
    }

    /// What a block of `threads` asks of a multiprocessor: the input of `Target::occupancy`.
    pub fn demand(&self, threads: u32) -> hardware::Demand {
        hardware::Demand {
            threads,
            registers: self.registers,
            shared_bytes: self.known_shared(),
            accumulator_registers: self.accumulator_registers,
            scalar_registers: self.scalar_registers,
        }
    }

    /// The registers that it surely needs: the compiler's count, or the estimate less its usual error.
    pub fn fewest_registers(&self) -> u32 {
        match self.evidence {
            Evidence::Source => self.registers - self.registers / 4,
            Evidence::Compiled => self.registers,
        }
    }

    pub fn spilled_bytes(&self) -> u64 {
        self.spills.map_or(0, |spills| spills.stores + spills.loads)
    }
}
