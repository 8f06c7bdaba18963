//! The clang driver for AMD targets, and its code objects.

use std::collections::BTreeMap;
use std::fs;

use gpulint_hardware::{Demand, Target};
use gpulint_toolchain::{Disassembly, DisassemblyDetail, InstructionKind, read_images};

use super::*;
use crate::binaries::{contents, damage};

/// The figures of clang's `kernel-resource-usage` remarks, by kernel and label.
fn remarks(log: &str) -> BTreeMap<String, BTreeMap<String, u32>> {
    let fields = log.lines().filter_map(|line| line.split_once("remark: ")?.1.split_once(": "));
    let (mut kernels, mut symbol) = (BTreeMap::<_, BTreeMap<_, _>>::new(), "");
    for (label, rest) in fields {
        let value = rest.split(' ').next().unwrap();
        match value.parse() {
            Ok(number) => {
                let figures = kernels.entry(symbol.to_owned()).or_default();
                figures.insert(label.trim().to_owned(), number);
            }
            Err(_) if label == "Function Name" => symbol = value,
            Err(_) => {}
        }
    }
    kernels
}

#[test]
#[ignore = "needs the installed tools"]
fn resources_and_occupancy_equal_the_compilers_remarks() {
    let path = repository("corpus/hip/resources.hip");
    let (text, toolchain) = (fs::read_to_string(&path).unwrap(), Toolchain::new(options("cuda13")));
    for name in ["gfx90a", "gfx942", "gfx1100"] {
        let compiled = compile(&toolchain, &path, &text, &Flags::default(), name).unwrap();
        let arguments = format!(
            "--offload-arch={name} --offload-device-only --rocm-path={} -O3 -gline-tables-only \
             -S -o /dev/null -Rpass-analysis=kernel-resource-usage resources.hip",
            tool("rocm").display()
        );
        let remarks =
            remarks(&run(path.parent().unwrap(), tool("rocm/llvm/bin/clang++"), &arguments));
        assert!(compiled.kernels.len() >= 30 && compiled.kernels.len() == remarks.len());
        let (target, mut counted_differently) = (name.parse::<Target>().unwrap(), Vec::new());
        for kernel in &compiled.kernels {
            let stated = |label: &str| remarks[&kernel.symbol].get(label).copied().unwrap_or(0);
            let demand = Demand {
                threads: kernel.max_threads.unwrap_or(1024),
                registers: kernel.registers,
                shared_bytes: kernel.static_shared,
                accumulator_registers: kernel.accumulator_registers,
                scalar_registers: kernel.scalar_registers,
            };
            let mut waves = target.occupancy(&demand).warps_per_simd();
            if waves != stated("Occupancy [waves/SIMD]") {
                // Clang fills a SIMD with single wavefronts, where we count whole workgroups.
                let single = Demand { threads: target.lanes(), shared_bytes: 0, ..demand };
                waves = target.occupancy(&single).warps_per_simd();
                counted_differently.push(&kernel.symbol);
            }
            let ours = [
                kernel.registers,
                kernel.accumulator_registers,
                kernel.scalar_registers,
                kernel.static_shared as u32,
                kernel.stack,
                waves,
            ];
            let labels = [
                "VGPRs",
                "AGPRs",
                "TotalSGPRs",
                "LDS Size [bytes/block]",
                "ScratchSize [bytes/lane]",
                "Occupancy [waves/SIMD]",
            ];
            assert_eq!(ours, labels.map(stated), "{} on {name}", kernel.symbol);
        }
        println!("{name}: {counted_differently:?}");
        assert!(counted_differently.len() <= 3);

        let listing = Disassembly::from_amd_text(&compiled.assembly);
        let code = || listing.functions.values().flatten();
        let line_of =
            |marker: &str| text.lines().position(|line| line.contains(marker)).unwrap() as u32 + 1;
        let matrix = code().find(|each| each.kind == InstructionKind::TensorCore).unwrap();
        let builtin = if name == "gfx1100" { "amdgcn_wmma" } else { "amdgcn_mfma" };
        assert_eq!((&*matrix.stack[0].file, matrix.stack[0].line), (&*path, line_of(builtin)));
        assert!(code().any(|each| each.is_spill && each.is_local_access()));
    }
}

#[test]
#[ignore = "needs the installed tools"]
fn code_objects_are_read_from_objects_and_compressed_bundles() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, clang) = (scratch.path(), tool("rocm/llvm/bin/clang++"));
    let source = "__global__ void __launch_bounds__(128) k(float* p, int i) {
        __shared__ float tile[256];
        tile[threadIdx.x] = p[0];
        p[1] = tile[i];
    }";
    fs::write(folder.join("k.hip"), source).unwrap();
    let common = format!(
        "--rocm-path={} -include hip/hip_runtime.h -O3 -g -c k.hip",
        tool("rocm").display()
    );
    run(folder, &clang, &format!("{common} --offload-arch=gfx90a:xnack- -o k.o"));
    run(
        folder,
        &clang,
        &format!(
            "{common} --offload-arch=gfx1100 --offload-device-only --offload-compress -o k.hipfb"
        ),
    );
    assert_eq!(contents(&folder.join("k.o")), ["0 MachineCode gfx90a"]);
    assert_eq!(contents(&folder.join("k.hipfb")), ["0 MachineCode gfx1100"]);

    let code = read_images(&folder.join("k.o")).unwrap()[0].contents().unwrap().into_owned();
    fs::write(folder.join("k.hsaco"), &code).unwrap();
    assert_eq!(contents(&folder.join("k.hsaco")), ["0 MachineCode gfx90a"]);
    let listing = Toolchain::new(options("cuda13")).disassemble(
        &code,
        DisassemblyDetail::Instructions,
        &Cancellation::default(),
    );
    let listing = listing.unwrap();
    let store = listing
        .functions
        .values()
        .flatten()
        .find(|each| each.text.starts_with("ds_write"))
        .unwrap();
    assert_eq!(store.stack[0].line, 3);
    for name in ["k.hsaco", "k.hipfb"] {
        damage(&folder.join(name));
    }
}
