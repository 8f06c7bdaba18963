//! AMD targets, from source and with clang.

use serde_json::{Value, json};

use crate::harness::{Project, Run, field, tool};
use crate::kernels::CONFLICT;

fn with_rocm(project: &Project, arguments: &str) -> Value {
    let run = Run::of(
        project
            .gpulint(&format!("{arguments} --compile always --format json"))
            .env("ROCM_PATH", tool("rocm")),
    );
    assert!(run.status < 2, "{run}");
    run.json()
}

#[test]
fn one_branch_is_uniform_with_32_lanes_and_splits_64() {
    let source = "\
__global__ void halves(float* data) {
    if (threadIdx.x / 32 % 2 == 0) data[threadIdx.x] = 1;
}
void run(float* data) { hipLaunchKernelGGL(halves, dim3(64), dim3(256), 0, 0, data); }
";
    let kernels = Project::new()
        .with_file("k.hip", source)
        .report("--arch sm_90 --arch gfx942 --arch gfx1100 k.hip");
    let shares: Vec<_> = kernels
        .iter()
        .map(|kernel| json!([kernel["arch"], kernel["branches"][0]["divergent"]]))
        .collect();
    assert_eq!(shares, [json!(["sm_90", 0.0]), json!(["gfx942", 1.0]), json!(["gfx1100", 0.0])]);
}

#[test]
#[ignore = "needs the installed tools"]
fn the_second_launch_bound_counts_wavefronts_for_each_simd() {
    let source = "\
#include <hip/hip_runtime.h>
__global__ void __launch_bounds__(64, 8) hungry(float* data) {
    float sums[200];
    #pragma unroll
    for (int i = 0; i < 200; ++i) sums[i] = data[i * 64 + threadIdx.x];
    __syncthreads();
    #pragma unroll
    for (int i = 0; i < 200; ++i) data[i * 64 + threadIdx.x] = sums[199 - i];
}
";
    let project = Project::new().with_file("k.hip", source);
    let compiled = with_rocm(&project, "report --arch gfx942 k.hip");
    let estimated = project.report("--arch gfx942 k.hip");
    // Eight wavefronts share the 512 registers of a lane.
    assert_eq!([&estimated[0]["registers"], &compiled["kernels"][0]["registers"]], [64, 64]);
}

#[test]
#[ignore = "needs the installed tools"]
fn clang_finds_spills_and_scratch_arrays() {
    let project = Project::new().with_corpus("hip");
    let findings = with_rocm(
        &project,
        "check --arch mi300x --select register-spill,local-memory-array resources.hip",
    );
    let messages = field(findings["diagnostics"].as_array().unwrap(), "message");
    assert_eq!(
        messages,
        ["`moments` spills VGPRs to scratch memory on mi300x", "`counts` lives in scratch memory"]
    );
}

#[test]
#[ignore = "needs the installed tools"]
fn cuda_source_is_compiled_for_both_vendors() {
    let source = format!(
        "#include <cuda_runtime.h>\n{CONFLICT}cudaError_t wait() {{ return cudaStreamQuery(0); }}\n"
    );
    let project = Project::new().with_toolkit("cuda13").with_file("k.cu", source);
    let report = with_rocm(&project, "report --arch sm_90 --arch gfx942 k.cu");
    let kernels = report["kernels"].as_array().unwrap();
    let compilers: Vec<_> =
        field(kernels, "compiler").iter().map(|name| name.split(' ').next().unwrap()).collect();
    assert_eq!(compilers, ["nvcc", "clang"]);
    assert!(kernels.iter().all(|kernel| kernel["static_shared"] == 4096));
}

#[test]
#[ignore = "needs the installed tools"]
fn a_hipcc_build_gets_the_rules_on_wavefronts_and_host_code() {
    let source = "\
#include <hip/hip_runtime.h>
__global__ void sum(float* data) {
    float value = data[hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x];
    for (int step = 16; step > 0; step /= 2) value += __shfl_down(value, step);
    if (threadIdx.x % 32 == 0) data[blockIdx.x * 256 + threadIdx.x / 32] = value;
}
void run(int steps) {
    for (int step = 0; step < steps; ++step) {
        float* data;
        hipMalloc(&data, 1 << 30);
        hipLaunchKernelGGL(sum, dim3(4096), dim3(256), 0, 0, data);
        hipFree(data);
    }
}
";
    let command = "hipcc --offload-arch=gfx942 -c sum.cpp";
    let database = json!([{"directory": ".", "file": "sum.cpp", "command": command}]).to_string();
    let project =
        Project::new().with_file("sum.cpp", source).with_file("compile_commands.json", database);
    let output = with_rocm(&project, "check");
    let rules = field(output["diagnostics"].as_array().unwrap(), "rule");
    assert_eq!(rules, ["warp-size-assumption", "allocation-in-loop"]);
    assert_eq!(output["coverage"]["compiled"], 1);
    let on_32_lanes = project.check("--arch gfx1100");
    assert_eq!(field(&on_32_lanes, "rule"), ["missing-architecture", "allocation-in-loop"]);
}
