//! C++ and the toolkit's libraries, as the front end understands them. The programs are in `language/`.

use crate::harness::{Project, places, repository, shapes};

/// `EXPECT(3, 1 + 2)` launches a kernel with as many threads as the expression comes to.
const EXPECT: &str = "template <int Threads> __global__ void expect() {}
#define EXPECT(threads, ...) expect<threads><<<1, (__VA_ARGS__)>>>()
";

pub fn program(name: &str) -> String {
    let path = repository("analysis/engine/tests/engine/language").join(name);
    std::fs::read_to_string(path).unwrap()
}

pub fn assert_values(name: &str) {
    let text = program(name);
    let main = format!("{EXPECT}#include \"values.h\"");
    let files = [("k.cu", &*main), ("values.h", &text), ("gpulint.toml", "max-instances = 999")];
    let outcome = Project::new("", &files).check("k.cu");
    let mut unmet: Vec<_> = (1..).zip(text.lines()).filter(|it| it.1.contains("EXPECT(")).collect();
    assert!(!unmet.is_empty());
    for kernel in &outcome.kernels {
        let is_right = *kernel.template_arguments[0] == kernel.block[0].to_string();
        if is_right && kernel.block_from.as_str() == "launch" {
            unmet.retain(|(line, _)| kernel.launches.iter().all(|it| it.span.start.line != *line));
        }
    }
    assert_eq!(unmet, []);
}

fn assert_whole(name: &str) {
    let text = program(name);
    let outcome = Project::new("arch=", &[(name, &text)]).check(name);
    let gaps = outcome.kernels.iter().flat_map(|kernel| &kernel.incomplete);
    let gaps: Vec<_> = gaps.map(|gap| format!("{}: {}", gap.span.start.line, gap.reason)).collect();
    assert_eq!(gaps, [""; 0]);
    assert_eq!(outcome.coverage.whole, text.matches("__global__").count());
}

#[test]
fn statements_and_classes_have_their_meaning() {
    assert_values("objects.h");
}

#[test]
fn templates_have_their_meaning() {
    assert_values("templates.h");
}

#[test]
#[ignore = "needs the installed tools"]
fn logical_operators_and_folds_have_their_meaning() {
    assert_values("logic.h");
    crate::toolkit::assert_nvcc_agrees("logic.h");
}

#[test]
fn the_libraries_of_the_toolkit_are_known() {
    assert_whole("libraries.cu");
}

#[test]
fn the_spellings_of_hip_are_known() {
    assert_whole("builtins.hip");
}

#[test]
fn a_launcher_runs_however_it_is_called() {
    let source = "
        template <int N> __global__ void k(float* p) { *p = N; }
        static void bound(float* p) { k<1><<<1, 32>>>(p); }
        PYBIND11_MODULE(extension, m) { m.def(\"bound\", &bound); }
        static void chosen(float* p) { int threads = 64; [&] { k<2><<<1, threads>>>(p); }(); }
        auto choose() { return chosen; }
        static void by_mode(float* p, int mode) { if (mode) k<3><<<1, 96>>>(p); }
        void run(float* p) { by_mode(p, 0); }
        void* table[] = {(void*)k<4>};
        void steps(float* p, int n) {
            for (int i = 0; i < n; ++i) if (i == 77) k<5><<<1, 160>>>(p);
        }";
    let mut found = shapes(&Project::new("", &[("k.cu", source)]).check("k.cu"));
    found.sort();
    assert_eq!(
        found,
        [
            "k<1> [32, 1, 1] launch",
            "k<2> [64, 1, 1] launch",
            "k<3> [96, 1, 1] launch",
            "k<4> [256, 1, 1] assumed",
            "k<5> [160, 1, 1] launch"
        ]
    );
}

#[test]
fn each_lambda_makes_an_instance_of_its_own_among_other_files() {
    let source = "
        template <class F> __global__ void each(F f) { f(threadIdx.x); }
        void run(float* p) {
            each<<<1, 32>>>([=] __device__(int i) { p[i] = 0; });
            each<<<1, 64>>>([=] __device__(int i) { p[i * 32] = 0; });
        }";
    let outcome = Project::new("", &[("k.cu", source), ("other.cu", "")]).check(".");
    assert_eq!(
        shapes(&outcome),
        ["each<lambda> [32, 1, 1] launch", "each<lambda #2> [64, 1, 1] launch"]
    );
    assert_eq!(places(&outcome), ["k.cu:5 uncoalesced-access"]);
}

#[test]
fn a_cpp_file_that_includes_only_hip_is_hip() {
    let source = "#include <hip/hip_runtime.h>\n__global__ void k() {}";
    let outcome = Project::new("arch=", &[("k.cpp", source)]).check("k.cpp");
    assert_eq!(outcome.targets, ["gfx942".parse().unwrap()]);
}

#[test]
fn a_file_that_only_calls_a_launcher_gives_it_its_block() {
    let launcher = "__global__ void k() {}\nvoid run(int threads) { k<<<1, threads>>>(); }";
    let caller = "void run(int threads);\nint main() { run(THREADS); }";
    let files = [("k.cu", launcher), ("main.cpp", caller), ("Makefile", "FLAGS = -DTHREADS=96")];
    assert_eq!(shapes(&Project::new("", &files).check("k.cu")), ["k [96, 1, 1] launch"]);
}

#[test]
fn a_header_for_another_platform_adds_no_target() {
    let main = "#ifdef ON_AMD\n#include \"amd.h\"\n#endif\n__global__ void k() {}";
    let header = "#include <hip/hip_runtime.h>\n#define cudaLaunchKernel hipLaunchKernel";
    let outcome = Project::new("arch=", &[("k.cu", main), ("amd.h", header)]).check("");
    assert_eq!(outcome.targets, ["sm_80".parse().unwrap()]);
}
