//! Input far beyond any real code ends quickly, says why, and costs no other file its findings.
//!
//! Each run is held to 2 GB and to 20 seconds of processor time, which a busy machine does not
//! use up.

use std::fmt::Write;

use serde_json::Value;

use crate::harness::{Project, Run, field, tool};
use crate::kernels::CONFLICT;

/// Checks a project together with one ordinary file, whose finding must survive.
fn check_within_caps(project: Project) -> Value {
    let project = project.with_file("ordinary.cu", CONFLICT);
    let caps = "ulimit -t 20 && ulimit -d 2000000";
    let mut check = project.gpulint_under(caps, "check --compile never --format json *");
    let output = Run::of(check.env("RAYON_NUM_THREADS", "2")).json();
    let files = field(output["diagnostics"].as_array().unwrap(), "file");
    assert!(files.contains(&"ordinary.cu"), "{output:#}");
    output
}

/// Fails unless the output mentions a limit, and the kernel after the culprit is still analysed.
fn assert_refused(source: &str, cause: &str) {
    let source = format!("{source}\n{}", CONFLICT.replace("flip", "later"));
    let output = check_within_caps(Project::new().with_file("k.cu", source));
    let remarks = [&output["errors"], &output["notes"], &output["coverage"]["reasons"]];
    assert!(
        remarks.iter().any(|list| list.to_string().contains(cause)),
        "no `{cause}`: {output:#}"
    );
    assert!(
        field(output["diagnostics"].as_array().unwrap(), "kernel").contains(&"later"),
        "{output:#}"
    );
}

fn kernel(statement: &str) -> String {
    format!("__global__ void k(int *p) {{ {statement} }}")
}

#[test]
fn nested_parentheses() {
    let [open, close] = ["(", ")"].map(|bracket| bracket.repeat(100_000));
    assert_refused(&kernel(&format!("p[{open}threadIdx.x{close}] = 0;")), "nests more than");
}

#[test]
fn doubling_macros() {
    let mut source = "#define M0 1\n".to_owned();
    for level in 1..=60 {
        writeln!(source, "#define M{level} M{0} + M{0}", level - 1).unwrap();
    }
    assert_refused(&(source + &kernel("p[M60] = 0;")), "macro expands to more than");
}

#[test]
fn a_file_that_includes_itself() {
    assert_refused("#include \"k.cu\"\n#include \"k.cu\"", "includes nest more than");
}

#[test]
fn endless_template_recursion() {
    let template = "template <int N> struct Next { static constexpr int at = Next<N + 1>::at; };\n";
    assert_refused(&(template.to_owned() + &kernel("p[Next<0>::at] = 0;")), "too deep");
}

#[test]
fn function_templates_that_branch_without_end() {
    let functions = [
        "int f() { return f<N + 1>() + f<N + 2>(); }",
        "int f() { return f<2 * N>() + f<2 * N + 1>(); }",
        "auto f() { return f<2 * N>() + f<2 * N + 1>(); }",
        "constexpr int f() { constexpr int a = f<3 * N>(), b = f<3 * N + 1>(); return a + b; }",
    ];
    for function in functions {
        let template = format!("template <long N> __device__ {function}\n");
        assert_refused(&(template + &kernel("p[0] = f<1>();")), "too deeply");
    }
}

#[test]
fn twelve_nested_long_loops() {
    let loops: String =
        (0..12).map(|n| format!("for (int i{n} = 0; i{n} < 9999; ++i{n}) ")).collect();
    let source = kernel(&format!("{loops} p[threadIdx.x * 32 + i0 * i11] = 0;"));
    let output = check_within_caps(Project::new().with_file("k.cu", source));
    assert_eq!(field(output["diagnostics"].as_array().unwrap(), "file"), ["k.cu", "ordinary.cu"]);
}

#[test]
fn doubling_calls_on_the_way_to_a_launch() {
    let mut source =
        kernel("p[threadIdx.x] = 0;") + "\nvoid f0(int *p, int n) { k<<<n, 32>>>(p); }\n";
    for level in 1..=40 {
        let calls = format!("f{0}(p, 2 * n); f{0}(p, 2 * n + 1);", level - 1);
        writeln!(source, "void f{level}(int *p, int n) {{ {calls} }}").unwrap();
    }
    let output =
        check_within_caps(Project::new().with_file("k.cu", source + "int main() { f40(0, 1); }"));
    assert_eq!(output["coverage"]["launched"], 2);
}

#[test]
fn a_copy_of_four_gigabytes_for_each_thread() {
    let copy = "__pipeline_memcpy_async(&staged[threadIdx.x], &p[threadIdx.x], 4294967295);";
    let source = kernel(&format!("__shared__ int staged[256]; {copy}"));
    let output = check_within_caps(Project::new().with_file("k.cu", source));
    assert_eq!(output["coverage"]["kernels"], 2);
}

#[test]
fn a_table_of_twenty_megabytes() {
    let table =
        format!("__device__ const int table[] = {{\n{}}};\n", "123456789,".repeat(2_000_000));
    let source = table + &kernel("p[threadIdx.x * 32] = table[threadIdx.x];");
    let output = check_within_caps(Project::new().with_file("k.cu", source));
    assert_eq!(field(output["diagnostics"].as_array().unwrap(), "file"), ["k.cu", "ordinary.cu"]);
}

#[test]
#[ignore = "needs the installed tools"]
fn truncated_ptx_cubins_and_fatbins() {
    let build = Project::new().with_file("k.cu", CONFLICT);
    let mut nvcc = build.command(tool("cuda13/bin/nvcc"));
    Run::of(nvcc.args(["-fatbin", "-arch=sm_90", "--keep", "k.cu"])).ending(0);

    let project = Project::new();
    let mut names = Vec::new();
    for (built, extension) in [("k.ptx", "ptx"), ("k.sm_90.cubin", "cubin"), ("k.fatbin", "fatbin")]
    {
        let bytes = std::fs::read(build.root().join(built)).unwrap();
        for percent in [30, 60, 95] {
            names.push(format!("cut{percent}.{extension}"));
            project.write(&names[names.len() - 1], &bytes[..bytes.len() * percent / 100]);
        }
    }
    let output = check_within_caps(project);
    for name in names {
        // The whole kernels of PTX that is cut short can still be analysed.
        let remarks = &output[if name.ends_with(".ptx") { "notes" } else { "errors" }];
        assert!(
            remarks.as_array().unwrap().iter().any(|it| it["file"] == name),
            "{name}: {output:#}"
        );
    }
}

#[test]
fn a_loop_of_symbolic_links() {
    let project = Project::new().with_file("folder/k.cu", "#include \"self.h\"\n");
    for (target, link) in [("..", "folder/up"), ("self.h", "folder/self.h")] {
        std::os::unix::fs::symlink(target, project.root().join(link)).unwrap();
    }
    assert_eq!(check_within_caps(project)["diagnostics"].as_array().unwrap().len(), 1);
}

#[test]
fn a_persistent_kernel_with_heavy_tiles_is_followed_to_its_last_tile() {
    let tile = "sum = sum * x + sum / x;\n".repeat(3000);
    let source = format!(
        "__device__ bool has_tile(int trip) {{ return trip * gridDim.x + blockIdx.x < 600; }}
        __global__ void k(float* out, float x) {{
            float sum = out[threadIdx.x];
            for (int trip = 0; has_tile(trip); ++trip) {{ {tile} }}
            out[threadIdx.x] = sum;
        }}
        void run(float* out, float x) {{ k<<<132, 32>>>(out, x); }}"
    );
    let kernels = Project::new().with_file("k.cu", source).report("k.cu");
    assert!(kernels[0]["incomplete"].is_null(), "{}", kernels[0]["incomplete"]);
}
