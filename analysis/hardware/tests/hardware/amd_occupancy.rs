//! Occupancy on AMD against the figure that clang prints.
//!
//! clang bounds the wavefronts of a SIMD by registers without asking whether whole workgroups fit. So
//! registers are swept with one wavefront on each SIMD, and workgroup sizes with few registers.
//! It does not round LDS up to the unit of allocation either, so sizes are multiples of every unit.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use gpulint_hardware::{Demand, Target, Vendor};

use crate::{output_of, repository};

fn sweep(target: Target) -> Vec<Demand> {
    let base = Demand { scalar_registers: 10, ..Demand::new(4 * target.lanes(), 8, 0) };
    let mut cases = Vec::new();
    cases.extend(
        (8..=256)
            .step_by(8)
            .flat_map(|most| [most - 3, most])
            .map(|registers| Demand { registers, ..base }),
    );
    cases.extend((70..=102).step_by(4).map(|scalar_registers| Demand { scalar_registers, ..base }));
    if target.family().starts_with("CDNA") {
        let pairs = [(1, 60), (61, 1), (65, 64), (126, 130), (256, 256)];
        cases.extend(pairs.map(|(registers, accumulator_registers)| Demand {
            registers,
            accumulator_registers,
            ..base
        }));
    }
    for threads in [32, 64, 128, 192, 256, 320, 512, 768, 1024] {
        let sizes = [0, 1, 2, 3, 4, 6, 8, 12].map(|units| units * 5120);
        cases.extend(sizes.map(|shared_bytes| Demand { threads, shared_bytes, ..base }));
    }
    cases
}

/// LLVM IR for a kernel that claims its registers by naming the last of each kind.
fn kernel(index: usize, resources: &Demand) -> String {
    let Demand { threads, registers, shared_bytes, accumulator_registers, scalar_registers } =
        *resources;
    let mut clobbers = format!("v,~{{v{}}},~{{s{}}}", registers - 1, scalar_registers - 1);
    if let Some(last) = accumulator_registers.checked_sub(1) {
        write!(clobbers, ",~{{a{last}}}").unwrap();
    }
    let memory = if shared_bytes > 0 { format!("@lds{index}") } else { "null".to_owned() };
    format!(
        r#"@lds{index} = addrspace(3) global [{shared_bytes} x i8] poison
        define amdgpu_kernel void @k{index}() "amdgpu-flat-work-group-size"="{threads},{threads}" {{
          call void asm sideeffect "", "{clobbers}"(ptr addrspace(3) {memory})
          ret void
        }}
        "#
    )
}

#[test]
#[ignore = "needs the installed tools"]
fn occupancy_equals_clangs() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("kernels.ll");
    let named = Target::architectures().filter(|target| target.vendor() == Vendor::Amd);
    let targets: BTreeSet<_> =
        named.flat_map(|target| [target, target.with_wavefront64(true)]).collect();
    for target in targets {
        let cases = sweep(target);
        let text: String =
            cases.iter().enumerate().map(|(index, case)| kernel(index, case)).collect();
        std::fs::write(&source, text).unwrap();
        let assembly = output_of(
            Command::new(repository(".tools/rocm/llvm/bin/clang++"))
                .args([
                    "--target=amdgcn-amd-amdhsa",
                    "-nogpulib",
                    "-O1",
                    "-S",
                    "-o-",
                    &format!("-mcpu={target}"),
                ])
                .args((target.lanes() == 64).then_some("-mwavefrontsize64"))
                .arg(&source),
        );
        let reports: Vec<&str> = assembly.split("; Kernel info:").skip(1).collect();
        assert_eq!(reports.len(), cases.len());
        for (case, report) in cases.iter().zip(reports) {
            let field = |name: &str| -> u32 {
                report.lines().find_map(|line| line.strip_prefix(name)).unwrap().parse().unwrap()
            };
            let used = Demand {
                registers: field("; NumVgprs: "),
                scalar_registers: field("; TotalNumSgprs: "),
                ..*case
            };
            assert_eq!(
                target.occupancy(&used).warps_per_simd(),
                field("; Occupancy: "),
                "{target} {used:?}"
            );
        }
    }
}
