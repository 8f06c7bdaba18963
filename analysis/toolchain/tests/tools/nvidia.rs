//! The nvcc driver, with CUDA 13 and CUDA 12.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use gpulint_ir::Space;
use gpulint_toolchain::{Cache, CompileDatabase, DisassemblyDetail, InstructionKind, Macro};

use super::*;

const HEADER: &str =
    "__device__ inline float4 first(const float4* in) { return in[threadIdx.x]; }\n";

const SOURCE: &str = "\u{feff}#include \"../first.cuh\"
template <int N> static __global__ void __launch_bounds__(1024, 1) moments(const float4* in, float* out, int steps) {
    __shared__ float scale[SIZE];
    float4 v = first(in); scale[threadIdx.x] = v.x + v.y + v.z + v.w;
    __syncthreads();
    float sums[N] = {};
    for (int step = 0; step < steps; ++step)
#pragma unroll
        for (int k = 0; k < N; ++k) sums[k] = sums[k] * scale[step] + k;
#pragma unroll
    for (int k = 0; k < N; ++k) out[k * steps + threadIdx.x] = sums[k] * 0.1;
}";

fn an_unsaved_buffer_gives_resources_and_sass(toolkit: &str, compiler: &str) {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("p 2,é");
    fs::create_dir_all(project.join("src")).unwrap();
    fs::write(project.join("first.cuh"), HEADER).unwrap();
    let (toolchain, stop) = (Toolchain::new(options(toolkit)), Cancellation::default());
    let request = CompileRequest {
        path: &project.join("src/unsaved.cu"),
        text: SOURCE,
        language: Language::Cuda,
        flags: &Flags { macros: vec![Macro::define("SIZE=1024")], ..Flags::default() },
        target: "h100".parse().unwrap(),
        instances: &["moments<96>".to_owned()],
    };
    let compiled = toolchain.compile(&request, &stop).unwrap();
    assert!(compiled.compiler.starts_with(compiler), "{}", compiled.compiler);
    assert_eq!(fs::read_dir(project.join("src")).unwrap().count(), 0);
    let [kernel] = &compiled.kernels[..] else { panic!("{:?}", compiled.kernels) };
    assert_eq!(
        (kernel.registers, kernel.static_shared, kernel.max_threads),
        (64, 4096, Some(1024))
    );
    assert!(kernel.stack > 0 && kernel.spill_stores != kernel.spill_loads, "{kernel:?}");
    assert!(kernel.spill_stores + kernel.spill_loads >= 4 * kernel.spill_offsets.len() as u32);

    let listing =
        toolchain.disassemble(&compiled.cubin, DisassemblyDetail::LiveRegisters, &stop).unwrap();
    let code = &listing.functions[&kernel.symbol];
    let lines_of = |kind| {
        code.iter()
            .find(|each| each.kind == kind)
            .unwrap()
            .stack
            .iter()
            .map(|at| at.line)
            .collect::<Vec<_>>()
    };
    let direction = gpulint_toolchain::Direction::Load;
    assert_eq!(
        lines_of(InstructionKind::Memory { space: Some(Space::Global), direction, width: 16 }),
        [1, 4]
    );
    assert_eq!(lines_of(InstructionKind::Fp64), [11]);
    assert!(code.iter().all(|each| each.is_spill == each.is_local_access()));
    assert!(code.iter().any(|each| each.is_spill && *each.stack[0].file == *request.path));
    assert!((56..=64).contains(&code.iter().filter_map(|each| each.live_registers).max().unwrap()));

    let assembled = toolchain.assemble(&compiled.assembly, request.target, &stop).unwrap();
    assert_eq!(assembled.kernels, compiled.kernels);
}

#[test]
#[ignore = "needs the installed tools"]
fn cuda_13_compiles_an_unsaved_buffer() {
    an_unsaved_buffer_gives_resources_and_sass("cuda13", "nvcc 13.0.");
}

#[test]
#[ignore = "needs the installed tools"]
fn cuda_12_compiles_an_unsaved_buffer() {
    an_unsaved_buffer_gives_resources_and_sass("cuda12", "nvcc 12.9.");
}

#[test]
#[ignore = "needs the installed tools"]
fn a_hit_starts_no_process_and_a_changed_header_misses() {
    let folder = tempfile::tempdir().unwrap();
    let (host_compiler, calls) = (folder.path().join("g++"), folder.path().join("calls"));
    fs::write(&host_compiler, format!("#!/bin/sh\necho >> {}\nexec g++ \"$@\"\n", calls.display()))
        .unwrap();
    fs::set_permissions(&host_compiler, fs::Permissions::from_mode(0o755)).unwrap();
    let cache = Some(Cache::new(folder.path().join("cache")));
    let toolchain = Toolchain::new(ToolOptions {
        cache,
        host_compiler: Some(host_compiler),
        ..options("cuda13")
    });
    let text = "#include \"size.h\"
        __global__ void k(int* p) { __shared__ int s[SIZE]; s[*p] = 1; __syncthreads(); *p = s[0]; }";
    let shared_and_ran = |header: &str| {
        fs::write(folder.path().join("size.h"), header).unwrap();
        let compiled =
            compile(&toolchain, &folder.path().join("k.cu"), text, &Flags::default(), "sm_80");
        (compiled.unwrap().kernels[0].static_shared, fs::remove_file(&calls).is_ok())
    };
    assert_eq!(shared_and_ran("#define SIZE 16"), (64, true));
    assert_eq!(shared_and_ran("#define SIZE 16"), (64, false));
    assert_eq!(shared_and_ran("#define SIZE 32"), (128, true));
}

#[test]
#[ignore = "needs the installed tools"]
fn calls_into_other_files_compile_as_relocatable_code() {
    let text = "__device__ int elsewhere(int); __global__ void k(int* p) { *p = elsewhere(*p); }";
    let toolchain = Toolchain::new(options("cuda13"));
    let compiled =
        compile(&toolchain, Path::new("/k.cu"), text, &Flags::default(), "sm_80").unwrap();
    assert_eq!(compiled.kernels.len(), 1);
}

#[test]
#[ignore = "needs the installed tools"]
fn a_database_from_cmake_gives_the_flags_that_compile() {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("my project");
    fs::create_dir_all(project.join("include")).unwrap();
    let text = "#include <tile.h>
        static_assert(sizeof(LABEL) == 5 && __cplusplus == 202002L);
        __global__ void k(Tile* p) { __shared__ Tile t; t.v[threadIdx.x] = 1; __syncthreads(); *p = t; }";
    fs::write(project.join("k.cu"), text).unwrap();
    fs::write(project.join("include/tile.h"), "struct Tile { float v[WIDTH]; };").unwrap();
    let lists = r#"cmake_minimum_required(VERSION 3.25)
        project(example CUDA)
        add_library(kernels OBJECT k.cu)
        target_include_directories(kernels PRIVATE include)
        target_compile_definitions(kernels PRIVATE WIDTH=48 LABEL="a, b")
        target_compile_options(kernels PRIVATE --use_fast_math -Xcompiler=-Wall)
        set_target_properties(kernels PROPERTIES CUDA_STANDARD 20 CUDA_ARCHITECTURES "80-real;90")"#;
    fs::write(project.join("CMakeLists.txt"), lists).unwrap();
    let arguments = format!(
        "-B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CUDA_COMPILER={} \
         -DCMAKE_CUDA_FLAGS=-L{} -DCMAKE_CUDA_COMPILER_FORCED=ON \
         -DCMAKE_CUDA_COMPILE_FEATURES=cuda_std_20",
        tool("cuda13/bin/nvcc").display(),
        tool("cuda13/lib").display(),
    );
    run(&project, tool("utilities/bin/cmake"), &arguments);

    let database = CompileDatabase::load(&CompileDatabase::find(&project).unwrap()).unwrap();
    let command = database.command(&project.join("k.cu")).unwrap();
    let targets: Vec<_> =
        command.targets.iter().map(|each| (&*each.arch, each.machine_code, each.ptx)).collect();
    assert_eq!(targets, [("sm_80", true, false), ("sm_90", true, true)]);
    let compiled =
        compile(&Toolchain::new(options("cuda13")), &command.file, text, &command.flags, "sm_90");
    assert_eq!(compiled.unwrap().kernels[0].static_shared, 48 * 4);
}
