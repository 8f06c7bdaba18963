//! Source files with a compiler at hand.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;

use crate::harness::{Project, Run, field, tool};
use crate::kernels::{CLEAN, CONFLICT, SPILLING, STRIDED};

fn spills_are_found_on_their_lines(toolkit: &str, compiler: &str) {
    let project = Project::new().with_toolkit(toolkit).with_file("k.cu", SPILLING);
    let findings = project.check("--arch sm_90 k.cu");
    assert_eq!(field(&findings, "rule"), ["register-spill"]);
    assert!((3..=10).contains(&findings[0]["line"].as_u64().unwrap()), "{findings:?}");

    let kernel = &project.report("--arch sm_90 k.cu")[0];
    assert_eq!((&kernel["evidence"], &kernel["registers"]), (&json!("compiled"), &json!(64)));
    assert_eq!(
        (&kernel["symbol"], &kernel["block_from"]),
        (&json!("_Z7momentsPKfPfi"), &json!("launch"))
    );
    assert!(kernel["compiler"].as_str().unwrap().starts_with(compiler));
}

#[test]
#[ignore = "needs the installed tools"]
fn cuda_13_finds_spills_on_their_lines() {
    spills_are_found_on_their_lines("cuda13", "nvcc 13.");
}

#[test]
#[ignore = "needs the installed tools"]
fn cuda_12_finds_spills_on_their_lines() {
    spills_are_found_on_their_lines("cuda12", "nvcc 12.");
}

#[test]
#[ignore = "needs the installed tools"]
fn a_failed_compile_keeps_the_source_findings_and_says_what_is_missing() {
    let project = Project::new()
        .with_toolkit("cuda13")
        .with_file("k.cu", format!("{CONFLICT}#include <vendor/extra.h>\n"));
    let advice = "nvcc cannot find `vendor/extra.h`; add its folder with -I";
    project.run("check k.cu").ending(1).printing("bank-conflict").remarking(advice);
    project.run("check --compile always k.cu").ending(2).remarking(advice);
    project
        .run("check --compile always --nvcc /no/nvcc k.cu")
        .ending(2)
        .remarking("/no/nvcc is not a program");
}

#[test]
#[ignore = "needs the installed tools"]
fn the_compiler_gets_the_headers_that_were_found_without_flags() {
    let source = format!(
        "#include <tiles/size.h>\n#include <math.h>\n{}",
        CONFLICT.replace("[32]", "[SIZE]")
    );
    let project = Project::new()
        .with_toolkit("cuda13")
        .with_file(".git/HEAD", "")
        .with_file("gpu/kernels/k.cu", source)
        .with_file("lib/api/tiles/size.h", "#include \"base.h\"\n#define SIZE (2 * BASE)\n")
        .with_file("lib/api/math.h", "#error this must not hide the system's header\n")
        .with_file("vendor/base.h", "#define BASE 16\n");
    let kernel = &project.report("gpu/kernels/k.cu")[0];
    assert_eq!((&kernel["evidence"], &kernel["static_shared"]), (&json!("compiled"), &json!(4096)));
}

#[test]
#[ignore = "needs the installed tools"]
fn only_the_compiler_reads_the_torch_of_the_projects_environment() {
    let include = ".venv/lib/python3.12/site-packages/torch/include";
    let source = "#include <c10/cuda/CUDAException.h>
        #ifndef SIZE
        #define SIZE 32
        #endif
        __global__ void k(float* p) {
            __shared__ float row[SIZE];
            row[threadIdx.x] = p[threadIdx.x];
            __syncthreads();
            p[threadIdx.x] = row[31 - threadIdx.x];
        }";
    let project = Project::new()
        .with_toolkit("cuda13")
        .with_file(".git/HEAD", "")
        .with_file("csrc/k.cu", source)
        .with_file(&format!("{include}/ATen/ATen.h"), "")
        .with_file(&format!("{include}/c10/cuda/CUDAException.h"), "#define SIZE 64\n");
    assert_eq!(project.report("csrc/k.cu")[0]["static_shared"], 256);
    assert_eq!(project.report("--compile never csrc/k.cu")[0]["static_shared"], 128);
}

#[test]
#[ignore = "needs the installed tools"]
fn a_finding_in_another_files_function_outlives_the_compile() {
    let kernel = "__device__ void put(float*, int);
        __global__ void k(float* p) { put(p, threadIdx.x); }
        void run(float* p) { k<<<4096, 32>>>(p); }";
    let project = Project::new()
        .with_toolkit("cuda13")
        .with_file("k.cu", kernel)
        .with_file("put.cu", "__device__ void put(float* p, int i) { p[i * 16] = 0; }");
    assert_eq!(field(&project.check("--select uncoalesced-access k.cu"), "file"), ["put.cu"]);
    assert_eq!(project.report("k.cu")[0]["evidence"], "compiled");
}

#[test]
#[ignore = "needs the installed tools"]
fn instances_come_from_annotations_and_from_the_compiler() {
    let source = "\
// gpulint: instantiate=<float, 8>
template <class T, int N> __global__ void annotated(T* data) { data[threadIdx.x * N] = 1; }

#if __CUDACC_VER_BUILD__ > 0  // Only a real compiler has a build number.
template <int N> __global__ void unseen(float* data) { data[threadIdx.x * N] = 1; }
void run(float* data) { unseen<16><<<1, 64>>>(data); }
#endif
";
    let project = Project::new().with_toolkit("cuda13").with_file("k.cu", source);
    assert_eq!(field(&project.report("--compile never k.cu"), "name"), ["annotated"]);
    let kernels = project.report("k.cu");
    assert_eq!(field(&kernels, "name"), ["annotated", "unseen"]);
    assert_eq!(field(&kernels, "evidence"), ["compiled", "compiled"]);
    assert_eq!(field(&project.check("k.cu"), "kernel"), ["annotated", "unseen"]);
}

#[test]
#[ignore = "needs the installed tools"]
fn an_access_that_only_the_compiler_sees_is_added() {
    let source = CLEAN.replace(
        "1.0f;\n",
        "1.0f;\n#if __CUDACC_VER_BUILD__ > 0\n\n\n    out[threadIdx.x * 32 + 7] = 2.0f;\n#endif\n",
    );
    let project = Project::new().with_toolkit("cuda13").with_file("k.cu", source);
    assert!(project.check("--compile never").is_empty());
    let findings = project.check("");
    assert_eq!(
        (field(&findings, "rule"), &findings[0]["line"]),
        (vec!["uncoalesced-access"], &json!(6))
    );
}

#[test]
#[ignore = "needs the installed tools"]
fn a_kernel_launched_from_another_file_is_reported_once() {
    let (kernel, launch) = STRIDED.split_once("void run_").unwrap();
    let caller = format!("__global__ void gather(const float *, float *);\nvoid run_{launch}");
    let project = Project::new()
        .with_toolkit("cuda13")
        .with_file("kernel.cu", kernel)
        .with_file("main.cu", caller);
    let kernels = project.report(".");
    assert_eq!(
        (field(&kernels, "block_from"), field(&kernels, "evidence")),
        (vec!["launch"], vec!["compiled"])
    );
}

#[test]
#[ignore = "needs the installed tools"]
fn the_machine_code_settles_widths_predicates_and_local_arrays() {
    let source = "\
__global__ void k(const int* keys, float* data) {
    __shared__ __align__(16) float staged[1024];
    float selected[32], counts[64] = {};
    for (int i = 0; i < 32; ++i) selected[i] = data[i * 256 + threadIdx.x];
    for (int i = 0; i < 4; ++i) staged[threadIdx.x * 4 + i] = selected[i];
    __syncthreads();
    float sum = selected[keys[threadIdx.x]];
    if (threadIdx.x & 1)
        sum += staged[threadIdx.x];
    for (int i = 0; i < keys[0]; ++i) counts[keys[i * 256 + threadIdx.x]] += sum;
    data[threadIdx.x] = counts[keys[threadIdx.x]];
}
void run(const int* keys, float* data) { k<<<4096, 256>>>(keys, data); }
";
    let project = Project::new().with_toolkit("cuda13").with_file("k.cu", source);
    let check = "--arch sm_90 --select local-memory-array,bank-conflict k.cu";
    let [selected, counts] =
        ["selected", "counts"].map(|name| format!("`{name}` lives in local memory"));
    assert_eq!(field(&project.check(&format!("--compile never {check}")), "message"), [&counts]);
    assert_eq!(field(&project.check(check), "message"), [&selected, &counts]);

    let kernel = &project.report("--arch sm_90 k.cu")[0];
    let on_line = |list: &str, line| {
        kernel[list]
            .as_array()
            .unwrap()
            .iter()
            .rfind(|each| each["line"] == line && each["space"] != "local")
            .unwrap()
    };
    assert_eq!(on_line("accesses", 5)["width"], 16);
    assert_eq!(
        (&on_line("branches", 8)["predicated"], &on_line("branches", 10)["predicated"]),
        (&json!(true), &json!(false))
    );
}

#[test]
fn a_build_must_serve_each_target() {
    let command = "nvcc -gencode arch=compute_80,code=[sm_80,compute_80] -c k.cu";
    let database = json!([{"directory": ".", "file": "k.cu", "command": command}]).to_string();
    let project =
        Project::new().with_file("k.cu", CLEAN).with_file("compile_commands.json", database);
    for (target, rules) in [
        ("sm_75", &["missing-architecture"][..]),
        ("rtx4090", &[]),
        ("h100", &["jit-only-architecture"]),
    ] {
        assert_eq!(field(&project.check(&format!("--arch {target} k.cu")), "rule"), rules);
    }
}

fn files_below(folder: &std::path::Path) -> BTreeSet<std::path::PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { [path].into() }).collect()
}

#[test]
#[ignore = "needs the installed tools"]
fn a_project_cannot_run_a_program_or_write_a_file() {
    let mut project = Project::new().with_toolkit("cuda13");
    let root = project.root();
    let (trap, written) =
        (root.join("bin/trap").display().to_string(), root.join("written").display().to_string());
    for name in ["trap", "nvcc", "gcc", "g++", "nvdisasm"] {
        project = project.with_script(&format!("bin/{name}"), &format!("echo ran > {written}"));
    }
    // Each name would start the trap if a shell saw it.
    let folder = format!("a b,é '`{trap}`/$({trap})");
    let file = format!("{folder}/$(trap)`trap`.cu");
    project.write(&format!("{folder}/include/size.h"), "#define SIZE 8\n");
    project.write(
        &file,
        "#include <size.h>
        static_assert(sizeof(TEXT) > SIZE);
        __global__ void k(float* data) { data[threadIdx.x * SIZE] = 1; }",
    );
    project.write("more.rsp", format!("-ccbin {trap} -o {written}"));
    let arguments = json!([
        "bin/nvcc",
        "-ccbin",
        trap,
        "-Xcompiler",
        format!("-wrapper,{trap}"),
        format!("-Xptxas=-o={written}"),
        "-o",
        written,
        "-MD",
        "-MF",
        written,
        "-keep",
        "-keep-dir",
        root,
        "--options-file",
        "more.rsp",
        format!("-DTEXT=\"$({trap}) `{trap}`\""),
        format!("-DUNUSED=`{trap}`"),
        format!("-I{folder}/include"),
        format!("-I\"`{trap}`"),
        format!("-std=c++17`{trap}`"),
        format!("-arch=sm_80;{trap}"),
        file,
    ]);
    project.write(
        "compile_commands.json",
        json!([{"directory": root, "file": file, "arguments": arguments}]).to_string(),
    );

    let before = files_below(&root);
    let mut command = project.gpulint("report --compile always --format json .");
    let path =
        format!("bin::.:{}:{}", tool("cuda13/bin").display(), std::env::var("PATH").unwrap());
    command
        .env_remove("CUDA_HOME")
        .env("PATH", path)
        .env("NVCC_APPEND_FLAGS", format!("-ccbin {trap}"));
    let kernel = &Run::of(&mut command).ending(0).json()["kernels"][0];
    assert_eq!(
        (&kernel["evidence"], &kernel["accesses"][0]["evidence"]),
        (&json!("compiled"), &json!("compiled"))
    );
    assert_eq!(files_below(&root), before);
}
