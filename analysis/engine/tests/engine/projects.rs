//! Folders, headers, and launches in other files.

use gpulint_engine::Detail;

use crate::harness::{CONFLICT, Project, STRIDED, places, shapes};

const LAUNCH: &str = "void run(float* data) { spread<<<9, 96>>>(data); }\n";

#[test]
fn a_walk_honours_gitignore_and_finds_kernels_in_any_source() {
    let files = [
        ("a.cu", STRIDED),
        ("b.h", STRIDED),
        ("c.cpp", STRIDED),
        ("plain.cpp", "int main() {}"),
        ("build/d.cu", STRIDED),
        (".gitignore", "build/"),
    ];
    let outcome = Project::new("", &files).check("");
    let expected = ["a.cu", "b.h", "c.cpp"].map(|name| format!("{name}:2 uncoalesced-access"));
    assert_eq!(places(&outcome), expected);
    assert_eq!(outcome.inputs.len(), 3);
}

#[test]
fn a_file_that_cannot_be_read_does_not_stop_the_others() {
    let project = Project::new("", &[("good.cu", STRIDED)]);
    let inputs = ["gone.cu", "good.cu"].map(|name| project.path(name).into());
    let outcome = project.engine.snapshot().check(&inputs, Detail::Findings, &|_| {}).unwrap();
    assert_eq!(places(&outcome), ["good.cu:2 uncoalesced-access"]);
    let [error] = outcome.errors.as_slice() else { panic!("{:?}", outcome.errors) };
    assert!(error.to_string().ends_with("gone.cu: no such file or folder"), "{error}");
}

#[test]
fn a_kernel_in_a_header_is_reported_once() {
    let user =
        format!("#include \"kernels.cuh\"\nstatic {LAUNCH} void entry(float* p) {{ run(p); }}");
    let files = [("include/kernels.cuh", STRIDED), ("src/a.cu", &user), ("src/b.cu", &user)];
    let outcome = Project::new("", &files).check("");
    assert_eq!(places(&outcome), ["kernels.cuh:2 uncoalesced-access"]);
    assert_eq!(shapes(&outcome), ["spread [96, 1, 1] launch"]);
    assert_eq!(outcome.kernels[0].launches.len(), 2);
    assert_eq!(outcome.coverage.kernels, 1);
}

#[test]
fn a_header_gets_its_macros_and_instances_from_its_includer() {
    let header =
        "template <class T> __global__ void spread(T* data) {\n data[threadIdx.x * STEP] = 0;\n}\n";
    let user = format!("#define STEP 16\n#include \"deep/kernels.cuh\"\n{LAUNCH}{CONFLICT}");
    let project = Project::new("", &[("lib/deep/kernels.cuh", header), ("app/main.cu", &user)]);
    for outcome in [project.check("lib/deep/kernels.cuh"), project.open("lib/deep/kernels.cuh")] {
        assert_eq!(places(&outcome), ["kernels.cuh:2 uncoalesced-access"]);
        assert_eq!(shapes(&outcome), ["spread<float> [96, 1, 1] launch"]);
    }
}

#[test]
fn a_header_of_helpers_is_analysed_through_the_kernels_that_call_them() {
    let header = "__device__ inline void put(float* data, int i) {\n data[i * 16] = 0;\n}\n";
    let user = format!(
        "#include \"put.cuh\"\n__global__ void k(float* p) {{ put(p, threadIdx.x); }}\n{CONFLICT}"
    );
    let project = Project::new("", &[("put.cuh", header), ("main.cu", &user)]);
    assert_eq!(places(&project.open("put.cuh")), ["put.cuh:2 uncoalesced-access"]);
}

#[test]
fn a_launch_finds_its_kernel_in_another_file_from_either_side() {
    let launcher = format!("__global__ void spread(float* data);\n{LAUNCH}");
    let project = Project::new("", &[("device/kernel.cu", STRIDED), ("host/main.cu", &launcher)]);
    let outcomes = ["", "device/kernel.cu", "host/main.cu"].map(|name| project.check(name));
    for outcome in outcomes.into_iter().chain([project.open("device/kernel.cu")]) {
        assert_eq!(shapes(&outcome), ["spread [96, 1, 1] launch"]);
        assert_eq!(places(&outcome), ["kernel.cu:2 uncoalesced-access"]);
    }
}

#[test]
fn a_declared_template_is_instantiated_where_it_is_defined() {
    let head = "template <int N> __global__ void spread(float* data)";
    let kernel = format!(
        "{head} {{ data[threadIdx.x * N] = 0; }}\ntemplate __global__ void spread<8>(float*);\n"
    );
    let launcher = format!("{head};\n{}", LAUNCH.replace("spread", "spread<8>"));
    let project = Project::new("", &[("kernel.cu", &kernel), ("main.cu", &launcher)]);
    assert_eq!(shapes(&project.check("")), ["spread<8> [96, 1, 1] launch"]);
}

#[test]
fn a_block_comes_through_callers_in_other_files() {
    let kernel = format!(
        "{STRIDED}void launch(float* data, int threads) {{ spread<<<9, threads>>>(data); }}"
    );
    let middle = "void launch(float*, int);\n\
                  void by_warps(float* data, int warps) { launch(data, 32 * warps); }";
    let main = "void by_warps(float*, int);\nint main() { by_warps(nullptr, 5); }";
    let project =
        Project::new("", &[("gpu/k.cu", &kernel), ("lib/middle.cpp", middle), ("main.cpp", main)]);
    for outcome in [project.check(""), project.open("gpu/k.cu")] {
        assert_eq!(shapes(&outcome), ["spread [160, 1, 1] launch"]);
    }
}

#[test]
fn programs_that_share_names_are_kept_apart() {
    let launcher = |threads: &str| {
        format!("__global__ void spread(float*);\n{}", LAUNCH.replace("96", threads))
    };
    let files = [
        ("one/kernel.cu", STRIDED),
        ("one/main.cu", &launcher("64")),
        ("two/kernel.cu", STRIDED),
        ("two/main.cu", &launcher("128")),
    ];
    let outcome = Project::new("", &files).check("");
    assert_eq!(shapes(&outcome), ["spread [64, 1, 1] launch", "spread [128, 1, 1] launch"]);
}

#[test]
fn the_compile_database_gives_macros_and_targets() {
    let project = Project::new("arch=", &[("k.cu", &STRIDED.replace("16", "STEP"))]);
    let entry = serde_json::json!([{
        "directory": project.path(""),
        "file": "k.cu",
        "command": "nvcc -DSTEP=8 -arch=sm_86 -c k.cu",
    }]);
    project.write("build/compile_commands.json", entry.to_string());
    let outcome = project.check("");
    assert_eq!(places(&outcome), ["k.cu:2 uncoalesced-access"]);
    assert_eq!(outcome.targets, ["sm_86".parse().unwrap()]);
}

#[test]
fn what_was_not_analysed_is_counted_with_its_reason() {
    let source = format!(
        "#include \"absent.cuh\"\n{STRIDED}__global__ void odd(float* p) {{ mystery(p); }}"
    );
    let outcome = Project::new("", &[("k.cu", &source)]).check("");
    assert_eq!((outcome.coverage.kernels, outcome.coverage.whole), (2, 1));
    assert!(outcome.coverage.reasons[0].0.contains("mystery"), "{:?}", outcome.coverage);
    assert!(outcome.notes[0].message.contains("`absent.cuh` was not found"));
}
