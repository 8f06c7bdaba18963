//! How each architecture's shared memory serves a request: which lanes go together, over how many banks.

pub(crate) const BANK_BYTES: u32 = 4;
pub(crate) const MAX_BANKS: usize = 64;

/// The service of one kind of access. Lanes conflict only with others of their group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Service {
    pub banks: u32,
    /// One lane mask for each group.
    pub groups: &'static [u64],
}

/// The services of loads and stores of up to 4, of 8 and of 16 bytes.
#[derive(Debug)]
pub(crate) struct SharedMemory {
    pub loads: [Service; 3],
    pub stores: [Service; 3],
    /// Whether a wide load takes groups twice as large when lanes read in pairs.
    pub merges_paired_loads: bool,
    /// Whether a group with no active lane still takes a pass.
    pub serves_idle_groups: bool,
}

/// `N` groups of `size` neighbouring lanes.
const fn neighbours<const N: usize>(size: usize) -> [u64; N] {
    let mut groups = [0; N];
    let mut index = 0;
    while index < N {
        groups[index] = (u64::MAX >> (64 - size)) << (index * size);
        index += 1;
    }
    groups
}

/// Lanes `first..=last`.
const fn lanes(first: u32, last: u32) -> u64 {
    (u64::MAX >> (63 - last)) & (u64::MAX << first)
}

const fn over_32_banks(groups: &'static [u64]) -> Service {
    Service { banks: 32, groups }
}

const NEIGHBOURS_OF_32: [Service; 3] = [
    over_32_banks(&neighbours::<1>(32)),
    over_32_banks(&neighbours::<2>(16)),
    over_32_banks(&neighbours::<4>(8)),
];

const NEIGHBOURS_OF_64: [Service; 3] = [
    over_32_banks(&neighbours::<2>(32)),
    over_32_banks(&neighbours::<4>(16)),
    over_32_banks(&neighbours::<8>(8)),
];

/// AMD's 16-byte reads pair four lanes with four from the other half of their 32.
const CROSSED_QUADS: &[u64] = &[
    lanes(0, 3) | lanes(20, 23),
    lanes(4, 7) | lanes(16, 19),
    lanes(8, 11) | lanes(28, 31),
    lanes(12, 15) | lanes(24, 27),
    lanes(32, 35) | lanes(52, 55),
    lanes(36, 39) | lanes(48, 51),
    lanes(40, 43) | lanes(60, 63),
    lanes(44, 47) | lanes(56, 59),
];

/// A wavefront of 32 uses the 32 banks on its side of the workgroup processor.
pub(crate) const RDNA4: SharedMemory = SharedMemory {
    loads: NEIGHBOURS_OF_32,
    stores: NEIGHBOURS_OF_32,
    merges_paired_loads: false,
    serves_idle_groups: false,
};

pub(crate) const NVIDIA: SharedMemory = SharedMemory { merges_paired_loads: true, ..RDNA4 };

pub(crate) const RDNA3: SharedMemory = SharedMemory {
    loads: [NEIGHBOURS_OF_32[0], NEIGHBOURS_OF_32[1], over_32_banks(CROSSED_QUADS.split_at(4).0)],
    ..RDNA4
};

/// A wavefront of 64 is served as two of 32.
pub(crate) const RDNA4_WAVEFRONT64: SharedMemory =
    SharedMemory { loads: NEIGHBOURS_OF_64, stores: NEIGHBOURS_OF_64, ..RDNA4 };

pub(crate) const RDNA3_WAVEFRONT64: SharedMemory =
    SharedMemory { loads: CDNA.loads, ..RDNA4_WAVEFRONT64 };

pub(crate) const CDNA: SharedMemory = SharedMemory {
    loads: [NEIGHBOURS_OF_64[0], NEIGHBOURS_OF_64[1], over_32_banks(CROSSED_QUADS)],
    stores: NEIGHBOURS_OF_64,
    merges_paired_loads: false,
    serves_idle_groups: true,
};

/// Loads use 64 banks. AMD gives no groups for stores, so they are taken to be as before.
pub(crate) const CDNA4: SharedMemory = SharedMemory {
    loads: [
        Service { banks: 64, groups: &[u64::MAX] },
        Service { banks: 64, groups: &neighbours::<2>(32) },
        Service {
            banks: 64,
            groups: &[
                lanes(0, 3) | lanes(12, 15) | lanes(20, 27),
                lanes(4, 11) | lanes(16, 19) | lanes(28, 31),
                lanes(32, 35) | lanes(44, 47) | lanes(52, 59),
                lanes(36, 43) | lanes(48, 51) | lanes(60, 63),
            ],
        },
    ],
    ..CDNA
};
