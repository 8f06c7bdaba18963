//! Code on CuTe, CUB and libcu++: its costs, the lines of its findings, and the library's terms in their advice.

use crate::harness::{Project, repository};
use crate::score::Score;

pub fn cutlass() -> String {
    let include = repository(".tools/cutlass/cutlass_library/source/include");
    assert!(include.exists(), "{} is missing: run scripts/install-tools", include.display());
    format!("-I {}", include.display())
}

#[test]
#[ignore = "needs the installed tools"]
fn costs_from_source_match_the_measured_counters() {
    let score =
        Score::against(&Project::new().with_corpus("libraries/programs"), "libraries", &cutlass());
    println!("{score}");
    assert!(score.lines_decided.percent() >= 99.0 && score.agreement.percent() >= 98.0);
    assert!(score.slow_lines_found.percent() >= 100.0 && score.alarms_true.percent() >= 100.0);
    assert!(
        score.occupancy_right.percent() >= 80.0
            && score.register_error_above_32.median_percent() <= 30.0
    );
}

#[test]
fn asynchronous_copies_match_the_measured_counters() {
    let score = Score::against(&Project::new().with_corpus("copies/programs"), "copies", "");
    println!("{score}");
    assert!(score.lines_decided.percent() >= 100.0 && score.agreement.percent() >= 97.0);
}

#[test]
#[ignore = "needs the installed tools"]
fn a_conflict_in_cute_stands_on_the_call_and_its_swizzle_mends_it() {
    let source = "#include <cute/tensor.hpp>
        using namespace cute;
        __global__ void k(float* out) {
            __shared__ float buffer[1024];
            auto tile = make_tensor(make_smem_ptr(buffer), composition(SWIZZLE{}, Layout<Shape<_32, _32>, Stride<_32, _1>>{}));
            fill(tile(threadIdx.x, _), 1.0f);
        }
        void run(float* out) { k<<<4096, 32>>>(out); }";
    let check = |swizzle: &str| {
        let project = Project::new().with_file("k.cu", source.replace("SWIZZLE", swizzle));
        project.check(&format!("--select bank-conflict {} k.cu", cutlass()))
    };
    let [finding] = &check("Swizzle<0,0,0>")[..] else { panic!() };
    assert_eq!((&finding["file"], &finding["line"]), (&"k.cu".into(), &6.into()));
    let advised = finding["help"].as_str().unwrap().split('`').nth(1).unwrap();
    assert_eq!(check(advised), [serde_json::Value::Null; 0], "{advised}");
}

fn with_library() -> Project {
    let header = "struct Pair { int row, column; };
        __device__ Pair split(int at) { return {at / 32, at % 32}; }
        __device__ int join(Pair pair) { return pair.column * 32 + pair.row; }
        __device__ void put(float* to, int at) { to[join(split(at))] = 0; }";
    let source = "#include <views.h>
        __global__ void k(float* a, float* b) {
            put(a, blockIdx.x * 1024 + threadIdx.x);
            put(b, threadIdx.x * 3);
        }
        void run(float* a, float* b) { k<<<4096, 1024>>>(a, b); }";
    Project::new().with_file("site-packages/views.h", header).with_file("k.cu", source)
}

#[test]
fn two_calls_of_a_helper_are_two_places_and_its_temporaries_are_none() {
    let kernel = with_library().report("-I site-packages k.cu").remove(0);
    let accesses = kernel["accesses"].as_array().unwrap().iter();
    let places: Vec<_> =
        accesses.map(|it| format!("{}:{} {}", it["file"], it["line"], it["cost"])).collect();
    assert_eq!(places, ["\"k.cu\":3 32.0", "\"k.cu\":4 32.0"]);
}

#[test]
fn a_baseline_that_names_the_librarys_line_covers_every_call() {
    let project = with_library();
    project.run("check --fail-on hint -I site-packages k.cu").ending(1);
    // The same code as the project's own has its one finding in the header.
    project.write("own/views.h", project.read("site-packages/views.h"));
    project.run("check -I own --write-baseline baseline.json k.cu").ending(0);
    project.write("baseline.json", project.read("baseline.json").replace("own/", "site-packages/"));
    project.run("check --fail-on hint -I site-packages --baseline baseline.json k.cu").ending(0);
}

#[test]
fn an_mdspan_has_the_strides_of_its_layout() {
    let source = "#include <cuda/std/mdspan>
        namespace cs = cuda::std;
        template <class View> __global__ void k(View view) { view(threadIdx.x, blockIdx.x) = 0; }
        void run(float* data) {
            k<<<1, 32>>>(cs::mdspan<float, cs::extents<int, cs::dynamic_extent, 2>>(data, 32));
            k<<<8, 32>>>(cs::mdspan<float, cs::dextents<int, 2>, cs::layout_left>(data, 32, 8));
        }";
    let kernels = Project::new().with_file("k.cu", source).report("k.cu");
    let mut costs: Vec<_> = kernels
        .iter()
        .map(|it| it["accesses"][0]["ideal"].as_f64().zip(it["accesses"][0]["cost"].as_f64()))
        .collect();
    costs.sort_by(|a, b| a.partial_cmp(b).unwrap());
    assert_eq!(costs, [Some((4.0, 4.0)), Some((4.0, 8.0))]);
}

#[test]
fn a_long_instance_has_a_short_label_and_all_its_arguments_in_json() {
    let source = "namespace library { template <class... T> struct Nested {}; }
        using Long = library::Nested<library::Nested<float, double>, library::Nested<unsigned, library::Nested<long>>>;
        template <class A, int N> __global__ void k(float* out) { *out = N; }
        void run(float* out) { k<Long, 8><<<1, 32>>>(out); }";
    let project = Project::new().with_file("k.cu", source);
    project.run("report --compile never k.cu").ending(0).printing("k<Nested<…>, 8> from line 4");
    assert!(project.report("k.cu")[0]["template_arguments"][0].as_str().unwrap().len() > 80);
}

#[test]
#[ignore = "needs the installed tools"]
fn the_standard_is_the_one_given_or_the_one_that_compiles() {
    let source =
        "template <class T> concept Any = true;\n__global__ void k(int* out) { *out = Any<int>; }";
    let project = Project::new().with_toolkit("cuda13").with_file("k.cu", source);
    assert_eq!(project.report("--compile always k.cu")[0]["evidence"], "compiled");
    project.run("check --compile always --std c++17 k.cu").ending(2);
    project.run("check --std c++19 k.cu").ending(2).remarking("the choices are");
    let versioned = "#if __cplusplus >= 202002L\n__global__ void k() {}\n#endif";
    let project =
        Project::new().with_file("k.cu", versioned).with_file("gpulint.toml", "std = 'c++20'");
    assert_eq!(project.report("k.cu").len(), 1);
}

#[test]
#[ignore = "needs the installed tools"]
fn a_stride_is_named_by_its_place_in_the_tuple() {
    let source = "#include <cute/tensor.hpp>
        using namespace cute;
        __global__ void k(float* x, Stride<int, _1, Stride<_4, int>> dA) { x[threadIdx.x * get<2, 1>(dA)] = 0; }";
    let project = Project::new().with_file("k.cu", source);
    let report = |options| {
        project.run(&format!("report --compile never {options} {} k.cu", cutlass())).ending(0)
    };
    report("").printing("typical values for `dA[2][1]`");
    report("--arg dA[2][1]=2").printing("8 sectors");
}
