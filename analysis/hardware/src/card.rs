//! The table of cards. Peaks are the makers' rounded figures at boost clock, without sparsity.

/// One product, for what an architecture does not settle: its size and its speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Card {
    /// What `--arch` takes.
    pub name: &'static str,
    pub title: &'static str,
    pub(crate) architecture: &'static str,
    /// SMs, compute units on CDNA, workgroup processors on RDNA.
    pub multiprocessors: u32,
    /// Peak memory bandwidth, in 10^9 bytes a second.
    pub gigabytes_per_second: u32,
    /// Peak FP32 rate without tensor cores, in 10^9 operations a second.
    pub fp32_gigaflops: u32,
    /// The last cache before memory: L2, or AMD's Infinity Cache.
    pub cache_kilobytes: u32,
}

const fn card(
    name: &'static str,
    title: &'static str,
    architecture: &'static str,
    multiprocessors: u32,
    gigabytes_per_second: u32,
    fp32_gigaflops: u32,
    cache_kilobytes: u32,
) -> Card {
    Card {
        name,
        title,
        architecture,
        multiprocessors,
        gigabytes_per_second,
        fp32_gigaflops,
        cache_kilobytes,
    }
}

pub(crate) static CARDS: &[Card] = &[
    card("v100", "V100 SXM2", "sm_70", 80, 900, 15_700, 6_144),
    card("xavier", "Jetson AGX Xavier", "sm_72", 8, 137, 1_400, 512),
    card("t4", "T4", "sm_75", 40, 320, 8_100, 4_096),
    card("rtx2060", "GeForce RTX 2060", "sm_75", 30, 336, 6_500, 3_072),
    card("rtx2080ti", "GeForce RTX 2080 Ti", "sm_75", 68, 616, 13_400, 5_632),
    card("a30", "A30", "sm_80", 56, 933, 10_300, 24_576),
    card("a100", "A100 SXM 80GB", "sm_80", 108, 2_039, 19_500, 40_960),
    card("a100-40gb", "A100 40GB", "sm_80", 108, 1_555, 19_500, 40_960),
    card("a10", "A10", "sm_86", 72, 600, 31_200, 6_144),
    card("a40", "A40", "sm_86", 84, 696, 37_400, 6_144),
    card("a6000", "RTX A6000", "sm_86", 84, 768, 38_700, 6_144),
    card("rtx3060", "GeForce RTX 3060", "sm_86", 28, 360, 12_700, 3_072),
    card("rtx3070", "GeForce RTX 3070", "sm_86", 46, 448, 20_300, 4_096),
    card("rtx3080", "GeForce RTX 3080", "sm_86", 68, 760, 29_800, 5_120),
    card("rtx3090", "GeForce RTX 3090", "sm_86", 82, 936, 35_600, 6_144),
    card("orin", "Jetson AGX Orin", "sm_87", 16, 205, 5_300, 4_096),
    card("l4", "L4", "sm_89", 58, 300, 30_300, 49_152),
    card("l40", "L40", "sm_89", 142, 864, 90_500, 98_304),
    card("l40s", "L40S", "sm_89", 142, 864, 91_600, 98_304),
    card("rtx4060", "GeForce RTX 4060", "sm_89", 24, 272, 15_100, 24_576),
    card("rtx4070", "GeForce RTX 4070", "sm_89", 46, 504, 29_100, 36_864),
    card("rtx4080", "GeForce RTX 4080", "sm_89", 76, 717, 48_700, 65_536),
    card("rtx4090", "GeForce RTX 4090", "sm_89", 128, 1_008, 82_600, 73_728),
    card("rtx6000ada", "RTX 6000 Ada", "sm_89", 142, 960, 91_100, 98_304),
    card("h100", "H100 SXM", "sm_90", 132, 3_350, 67_000, 51_200),
    card("h100-pcie", "H100 PCIe", "sm_90", 114, 2_000, 51_000, 51_200),
    card("h200", "H200 SXM", "sm_90", 132, 4_800, 67_000, 51_200),
    card("gh200", "GH200 96GB", "sm_90", 132, 4_000, 67_000, 51_200),
    card("b200", "B200", "sm_100", 148, 7_700, 75_000, 129_024),
    card("b300", "B300", "sm_103", 148, 7_700, 75_000, 129_024),
    card("thor", "Jetson AGX Thor", "sm_110", 20, 273, 8_000, 32_768),
    card("rtx5060", "GeForce RTX 5060", "sm_120", 30, 448, 19_200, 32_768),
    card("rtx5070", "GeForce RTX 5070", "sm_120", 48, 672, 30_900, 49_152),
    card("rtx5080", "GeForce RTX 5080", "sm_120", 84, 960, 56_300, 65_536),
    card("rtx5090", "GeForce RTX 5090", "sm_120", 170, 1_792, 104_800, 98_304),
    card("rtxpro6000", "RTX PRO 6000 Blackwell", "sm_120", 188, 1_792, 125_000, 131_072),
    card("gb10", "GB10 (DGX Spark)", "sm_121", 48, 273, 30_000, 24_576),
    card("mi210", "Instinct MI210", "gfx90a", 104, 1_638, 22_600, 8_192),
    card("mi250", "Instinct MI250, one die", "gfx90a", 104, 1_638, 22_600, 8_192),
    card("mi250x", "Instinct MI250X, one die", "gfx90a", 110, 1_638, 23_900, 8_192),
    card("mi300a", "Instinct MI300A", "gfx942", 228, 5_300, 122_600, 262_144),
    card("mi300x", "Instinct MI300X", "gfx942", 304, 5_300, 163_400, 262_144),
    card("mi325x", "Instinct MI325X", "gfx942", 304, 6_000, 163_400, 262_144),
    card("mi350x", "Instinct MI350X", "gfx950", 256, 8_000, 144_200, 262_144),
    card("mi355x", "Instinct MI355X", "gfx950", 256, 8_000, 157_300, 262_144),
    card("rx7900xt", "Radeon RX 7900 XT", "gfx1100", 42, 800, 52_000, 81_920),
    card("rx7900xtx", "Radeon RX 7900 XTX", "gfx1100", 48, 960, 61_400, 98_304),
    card("w7900", "Radeon PRO W7900", "gfx1100", 48, 864, 61_300, 98_304),
    card("rx9070", "Radeon RX 9070", "gfx1201", 28, 640, 36_100, 65_536),
    card("rx9070xt", "Radeon RX 9070 XT", "gfx1201", 32, 640, 48_700, 65_536),
];

/// The cards that stand for an architecture that has several.
pub(crate) const BEST_KNOWN: [&str; 11] = [
    "t4",
    "a100",
    "rtx3090",
    "rtx4090",
    "h100",
    "rtx5090",
    "mi250x",
    "mi300x",
    "mi355x",
    "rx7900xtx",
    "rx9070xt",
];
