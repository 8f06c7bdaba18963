//! The table of architectures.
//!
//! On RDNA a "multiprocessor" is a workgroup processor: the pair of compute units that share an LDS,
//! which is where the compiler places a workgroup by default.

use crate::banks::{self, SharedMemory};
use crate::vendor::{CDNA_WORDS, NVIDIA_WORDS, RDNA_WORDS, Vendor, Words};

const KIB: u64 = 1024;

/// What one launch may ask for, and what one multiprocessor holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub threads_per_block: u32,
    pub block: [u32; 3],
    /// In blocks.
    pub grid: [u32; 3],
    /// On CDNA, VGPRs and AGPRs together.
    pub registers_per_thread: u32,
    pub registers_per_sm: u32,
    /// Static plus dynamic bytes, without `cudaFuncAttributeMaxDynamicSharedMemorySize`.
    pub shared_per_block: u64,
    /// The same with that attribute.
    pub shared_per_block_opt_in: u64,
    pub shared_per_sm: u64,
    /// What the driver takes from `shared_per_sm` for each block.
    pub reserved_shared_per_block: u64,
    pub warps_per_sm: u32,
    pub blocks_per_sm: u32,
}

/// What one multiprocessor does in a cycle, in lanes, by its maker's documents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Throughput {
    pub issue: u32,
    pub fp32: u32,
    pub fp64: u32,
    /// Dense multiply-adds of halves into floats.
    pub tensor: u32,
    /// The cache for global memory, with the shared memory that NVIDIA's GPUs carve out of it.
    pub l1_bytes: u64,
}

impl Throughput {
    /// Otherwise the few FP64 units do the conversions too.
    pub fn has_fast_fp64(&self) -> bool {
        self.fp64 * 2 >= self.fp32
    }
}

const fn nvidia_throughput(capability: u32) -> Throughput {
    let (fp32, fp64, tensor, l1_kib) = match capability {
        70 => (64, 32, 512, 128),
        72 => (64, 2, 512, 128),
        75 => (64, 2, 512, 96),
        80 => (64, 32, 1024, 192),
        87 => (128, 2, 1024, 192),
        90 => (128, 64, 2048, 256),
        100 => (128, 64, 4096, 256),
        101..=110 => (128, 2, 4096, 256),
        _ => (128, 2, 512, 128),
    };
    Throughput { issue: 128, fp32, fp64, tensor, l1_bytes: l1_kib * KIB }
}

#[derive(Debug)]
pub(crate) struct Architecture {
    pub name: &'static str,
    pub family: &'static str,
    pub words: &'static Words,
    /// 90 for sm_90; `None` for AMD.
    pub capability: Option<u32>,
    pub lanes: u32,
    pub limits: Limits,
    pub throughput: Throughput,
    /// A thread's registers are allocated in multiples of this.
    pub register_granule: u32,
    pub shared_granule: u64,
    /// The scalar registers of one SIMD, where they can limit occupancy.
    pub scalar_registers: Option<u32>,
    pub sector_bytes: u32,
    pub shared_memory: &'static SharedMemory,
}

impl Architecture {
    pub fn vendor(&self) -> Vendor {
        if self.capability.is_some() { Vendor::Nvidia } else { Vendor::Amd }
    }
}

const fn nvidia(
    name: &'static str,
    family: &'static str,
    capability: u32,
    warps_per_sm: u32,
    blocks_per_sm: u32,
    shared_kib: u64,
) -> Architecture {
    let reserved = if capability >= 80 { KIB } else { 0 };
    Architecture {
        name,
        family,
        words: &NVIDIA_WORDS,
        capability: Some(capability),
        lanes: 32,
        limits: Limits {
            threads_per_block: 1024,
            block: [1024, 1024, 64],
            grid: [i32::MAX as u32, 65535, 65535],
            registers_per_thread: 255,
            registers_per_sm: 65536,
            shared_per_block: 48 * KIB,
            shared_per_block_opt_in: shared_kib * KIB - reserved,
            shared_per_sm: shared_kib * KIB,
            reserved_shared_per_block: reserved,
            warps_per_sm,
            blocks_per_sm,
        },
        throughput: nvidia_throughput(capability),
        register_granule: 8,
        shared_granule: if capability >= 80 { 128 } else { 256 },
        scalar_registers: None,
        sector_bytes: 32,
        shared_memory: &banks::NVIDIA,
    }
}

const CDNA2: Architecture = Architecture {
    name: "gfx90a",
    family: "CDNA 2",
    words: &CDNA_WORDS,
    capability: None,
    lanes: 64,
    limits: Limits {
        threads_per_block: 1024,
        block: [1024; 3],
        grid: [i32::MAX as u32; 3],
        registers_per_thread: 512,
        registers_per_sm: 4 * 512 * 64,
        shared_per_block: 64 * KIB,
        shared_per_block_opt_in: 64 * KIB,
        shared_per_sm: 64 * KIB,
        reserved_shared_per_block: 0,
        warps_per_sm: 32,
        blocks_per_sm: 32,
    },
    throughput: Throughput { issue: 64, fp32: 64, fp64: 64, tensor: 512, l1_bytes: 16 * KIB },
    register_granule: 8,
    shared_granule: 512,
    scalar_registers: Some(800),
    sector_bytes: 64,
    shared_memory: &banks::CDNA,
};

const CDNA3: Architecture = Architecture {
    name: "gfx942",
    family: "CDNA 3",
    sector_bytes: 128,
    throughput: Throughput { fp32: 128, tensor: 1024, l1_bytes: 32 * KIB, ..CDNA2.throughput },
    ..CDNA2
};

const CDNA4: Architecture = Architecture {
    name: "gfx950",
    family: "CDNA 4",
    limits: Limits {
        shared_per_block: 160 * KIB,
        shared_per_block_opt_in: 160 * KIB,
        shared_per_sm: 160 * KIB,
        ..CDNA3.limits
    },
    throughput: Throughput { tensor: 2048, ..CDNA3.throughput },
    shared_granule: 1280,
    shared_memory: &banks::CDNA4,
    ..CDNA3
};

const RDNA3: Architecture = Architecture {
    name: "gfx1100",
    family: "RDNA 3",
    words: &RDNA_WORDS,
    capability: None,
    lanes: 32,
    limits: Limits {
        registers_per_thread: 256,
        registers_per_sm: 4 * 1536 * 32,
        shared_per_sm: 128 * KIB,
        warps_per_sm: 64,
        blocks_per_sm: 64,
        ..CDNA2.limits
    },
    throughput: Throughput { issue: 128, fp32: 256, fp64: 4, tensor: 512, l1_bytes: 64 * KIB },
    register_granule: 24,
    shared_granule: 1024,
    scalar_registers: None,
    sector_bytes: 128,
    shared_memory: &banks::RDNA3,
};

const RDNA4: Architecture = Architecture {
    name: "gfx1201",
    family: "RDNA 4",
    shared_memory: &banks::RDNA4,
    throughput: Throughput { tensor: 1024, ..RDNA3.throughput },
    ..RDNA3
};

/// RDNA under `-mwavefrontsize64`, where a register takes twice the room.
const fn wavefront64(base: Architecture, shared_memory: &'static SharedMemory) -> Architecture {
    Architecture { lanes: 64, register_granule: base.register_granule / 2, shared_memory, ..base }
}

/// The entries after these are other modes of the same GPUs, which no name selects.
pub(crate) const NAMED_ARCHITECTURES: usize = ARCHITECTURES.len() - 2;

/// Oldest first within each vendor, which is the order of targets.
pub(crate) static ARCHITECTURES: &[Architecture] = &[
    nvidia("sm_70", "Volta", 70, 64, 32, 96),
    nvidia("sm_72", "Volta", 72, 64, 32, 96),
    nvidia("sm_75", "Turing", 75, 32, 16, 64),
    nvidia("sm_80", "Ampere", 80, 64, 32, 164),
    nvidia("sm_86", "Ampere", 86, 48, 16, 100),
    nvidia("sm_87", "Ampere", 87, 48, 16, 164),
    nvidia("sm_88", "Ampere", 88, 48, 16, 100),
    nvidia("sm_89", "Ada", 89, 48, 24, 100),
    nvidia("sm_90", "Hopper", 90, 64, 32, 228),
    nvidia("sm_100", "Blackwell", 100, 64, 32, 228),
    nvidia("sm_101", "Blackwell", 101, 48, 24, 228),
    nvidia("sm_103", "Blackwell", 103, 64, 32, 228),
    nvidia("sm_110", "Blackwell", 110, 48, 24, 228),
    nvidia("sm_120", "Blackwell", 120, 48, 24, 100),
    nvidia("sm_121", "Blackwell", 121, 48, 24, 100),
    CDNA2,
    CDNA3,
    CDNA4,
    RDNA3,
    RDNA4,
    wavefront64(RDNA3, &banks::RDNA3_WAVEFRONT64),
    wavefront64(RDNA4, &banks::RDNA4_WAVEFRONT64),
];
