//! The command line of clang for AMD targets, and the names that let it take CUDA source.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use super::{CompileRequest, input};
use crate::workspace::Workspace;
use crate::{Language, Switch, ToolError};

pub(super) const ASSEMBLY: &str = "output.s";
const CUDA_HEADERS: &str = "gpulint-cuda";

/// The names that error-checking and timing helpers use. They live in headers, which are not scanned.
const COMMON_NAMES: &str = "cudaError_t cudaSuccess cudaGetErrorString cudaGetErrorName \
    cudaGetLastError cudaPeekAtLastError cudaDeviceSynchronize cudaMalloc cudaFree cudaMemset \
    cudaMemcpy cudaMemcpyAsync cudaMemcpyHostToDevice cudaMemcpyDeviceToHost \
    cudaMemcpyDeviceToDevice cudaStream_t cudaStreamSynchronize cudaEvent_t cudaEventCreate \
    cudaEventDestroy cudaEventRecord cudaEventSynchronize cudaEventElapsedTime cudaGetDevice \
    cudaSetDevice cudaGetDeviceProperties";

/// HIP's cross-lane functions take no mask, or one of 64 bits.
const RUNTIME: &str = "\
#pragma once
#include <hip/hip_runtime.h>
#define cudaDeviceProp hipDeviceProp_t
#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
#define __shfl_up_sync(mask, ...) __shfl_up(__VA_ARGS__)
#define __shfl_down_sync(mask, ...) __shfl_down(__VA_ARGS__)
#define __shfl_xor_sync(mask, ...) __shfl_xor(__VA_ARGS__)
#define __ballot_sync(mask, vote) __ballot(vote)
#define __any_sync(mask, vote) __any(vote)
#define __all_sync(mask, vote) __all(vote)
#define __syncwarp(...) __builtin_amdgcn_wave_barrier()
";

pub(super) fn arguments(request: &CompileRequest, rocm: &Path) -> Vec<OsString> {
    let fixed = "-x hip --offload-device-only -S -O3 -gline-tables-only -w -fno-crash-diagnostics \
                 -Xclang -sys-header-deps -Xclang -MT -Xclang output \
                 -Xclang -dependency-file -Xclang";
    let mut words: Vec<String> = fixed.split(' ').map(str::to_owned).collect();
    words.push(input::DEPENDENCIES.to_owned());
    words.push(format!("--offload-arch={}", request.target.architecture()));
    let year = request.flags.standard.filter(|year| [11, 14, 20, 23].contains(year)).unwrap_or(17);
    words.push(format!("-std=c++{year}"));
    words.extend(
        request.flags.switches.iter().filter_map(|&switch| option(switch)).map(str::to_owned),
    );
    words.extend([input::RESPONSE_ARGUMENT, input::SOURCE, "-o", ASSEMBLY].map(str::to_owned));
    let mut root = OsString::from("--rocm-path=");
    root.push(rocm);
    words.into_iter().map(OsString::from).chain([root]).collect()
}

fn option(switch: Switch) -> Option<&'static str> {
    match switch {
        Switch::FastMath => Some("-ffast-math"),
        Switch::FlushDenormals => Some("-fgpu-flush-denormals-to-zero"),
        Switch::NoFusedMultiplyAdd => Some("-ffp-contract=off"),
        Switch::Wavefront64 => Some("-mwavefrontsize64"),
        Switch::UnsafeFloatAtomics => Some("-munsafe-fp-atomics"),
        _ => None,
    }
}

/// Lets CUDA source compile as HIP, whose runtime has the same names with another prefix.
/// Returns the options for the response file.
pub(super) fn write_cuda_headers(
    request: &CompileRequest,
    workspace: &Workspace,
) -> Result<String, ToolError> {
    if request.language == Language::Hip {
        return Ok(String::new());
    }
    let words = [request.text, COMMON_NAMES]
        .into_iter()
        .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let names: BTreeSet<_> = words
        .filter_map(|word| word.strip_prefix("cuda"))
        .filter(|name| name.starts_with(|c: char| c.is_ascii_uppercase()) && *name != "DeviceProp")
        .collect();
    let renames: String =
        names.iter().map(|name| format!("#define cuda{name} hip{name}\n")).collect();
    let headers = [
        ("cuda_runtime.h", &*format!("{RUNTIME}{renames}")),
        ("cuda.h", ""),
        ("cuda_runtime_api.h", ""),
        ("device_launch_parameters.h", ""),
        ("cuda_fp16.h", "#include <hip/hip_fp16.h>\n"),
        ("cooperative_groups.h", "#include <hip/hip_cooperative_groups.h>\n"),
    ];
    for (name, text) in headers {
        workspace.write(&format!("{CUDA_HEADERS}/{name}"), text)?;
    }
    Ok(format!("-I {CUDA_HEADERS} -include {CUDA_HEADERS}/cuda_runtime.h\n"))
}

/// `22.1.0`, from the assembly's `.ident` or from `--version`.
pub(super) fn version(text: &str) -> Option<&str> {
    text.split_once("clang version ")?.1.split([' ', '"', '\n']).next()
}
