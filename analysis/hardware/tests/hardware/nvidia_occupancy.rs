//! The device table against CCCL, and occupancy against `cuda_occupancy.h`.

use std::process::Command;
use std::sync::LazyLock;

use gpulint_hardware::{Demand, Limiter, Limits, Target, Vendor};

use crate::{output_of, repository};

/// The limiters in the order of their bits in the toolkit's result.
const LIMITER_BITS: [Limiter; 4] =
    [Limiter::Warps, Limiter::Registers, Limiter::SharedMemory, Limiter::Blocks];

static ORACLE: LazyLock<String> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("oracle");
    output_of(
        Command::new("g++")
            .args(["-std=c++17", "-w", "-I"])
            .arg(repository(".tools/cccl/include/cccl"))
            .arg("-I")
            .arg(repository(".tools/cuda13/include"))
            .arg(repository("analysis/hardware/tests/hardware/nvidia_oracle.cpp"))
            .arg("-o")
            .arg(&program),
    );
    output_of(&mut Command::new(program))
});

/// For each NVIDIA target, the numbers of the oracle's lines of one kind.
fn answers<const N: usize>(kind: &str) -> impl Iterator<Item = (Target, Vec<[u32; N]>)> {
    Target::architectures().filter(|target| target.vendor() == Vendor::Nvidia).map(move |target| {
        let prefix = format!("{kind} {} ", target.compute_capability().unwrap());
        let numbers = |line: &str| {
            line.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<u32>>()
        };
        let lines = ORACLE.lines().filter_map(|line| line.strip_prefix(&prefix));
        (target, lines.map(|line| numbers(line).try_into().unwrap()).collect())
    })
}

#[test]
#[ignore = "needs the installed tools"]
fn limits_equal_cccls() {
    for (target, rows) in answers::<15>("limits") {
        let row = rows[0];
        let expected = Limits {
            threads_per_block: row[0],
            block: [row[1], row[2], row[3]],
            grid: [row[4], row[5], row[6]],
            registers_per_thread: row[7],
            registers_per_sm: row[8],
            shared_per_block: row[9].into(),
            shared_per_block_opt_in: row[10].into(),
            shared_per_sm: row[11].into(),
            reserved_shared_per_block: row[12].into(),
            warps_per_sm: row[13],
            blocks_per_sm: row[14],
        };
        assert_eq!(*target.limits(), expected, "{target}");
    }
}

#[test]
#[ignore = "needs the installed tools"]
fn occupancy_and_its_limiters_equal_the_toolkits() {
    for (target, rows) in answers("occupancy") {
        assert_eq!(rows.len(), 4420, "{target}");
        for [threads, registers, shared, blocks, bits] in rows {
            let resources = Demand::new(threads, registers, shared.into());
            let limiters =
                LIMITER_BITS.into_iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 == 1);
            let expected = (blocks, limiters.map(|(limiter, _)| limiter).collect::<Vec<_>>());
            let occupancy = target.occupancy(&resources);
            assert_eq!(
                (occupancy.blocks_per_sm, occupancy.limiters),
                expected,
                "{target} {resources:?}"
            );
        }
    }
}
