//! Device functions that another `.cu` file defines.

use gpulint_engine::{Outcome, Safety};

use crate::harness::{Project, places};

const HEADER: &str = "__device__ int slot(int i);\n__device__ void put(float* p, int i);\n";
const PUT: &str = "__device__ void put(float* p, int i) {\n p[i * 16] = 0;\n}\n";
const CALL_SLOT: &str = "p[slot(threadIdx.x)] = 0;";

/// A launched kernel whose line 3 is `body`.
fn kernel(body: &str) -> String {
    format!(
        "#include \"api.h\"\n__global__ void k(float* p) {{\n{body}\n}}\n\
         void run(float* p) {{ k<<<4096, 32>>>(p); }}\n"
    )
}

fn slot(stride: u32) -> String {
    format!("__device__ int slot(int i) {{ return i * {stride}; }}\n")
}

fn project(header: &str, body: &str, library: &str) -> Project {
    let library = format!("#include \"api.h\"\n{library}");
    Project::new("", &[("api.h", header), ("k.cu", &kernel(body)), ("lib.cu", &library)])
}

fn whole(outcome: Outcome) -> Vec<String> {
    assert_eq!(outcome.coverage.whole, outcome.coverage.kernels, "{:?}", outcome.coverage);
    places(&outcome)
}

#[test]
fn a_finding_stands_in_the_file_that_defines_the_function() {
    let project = project(HEADER, "put(p, threadIdx.x);", PUT);
    for outcome in [project.check(""), project.check("k.cu"), project.open("k.cu")] {
        assert_eq!(whole(outcome), ["lib.cu:3 uncoalesced-access"]);
    }
}

#[test]
fn overloads_methods_operators_and_instantiations_are_told_apart() {
    let header = "namespace geo {
        struct Step {
            int by;
            __device__ Step(int);
            __device__ int operator()(int) const;
            __device__ int at(int);
            __device__ int at(int) const;
        };
        typedef unsigned Lane;
        __device__ Step operator*(Step, int);
        __device__ int slot(int);
        __device__ int slot(Lane);
        template <int N> __device__ int scaled(int);
    }";
    let library = "namespace geo {
        __device__ Step::Step(int n) : by(n) {}
        __device__ int Step::operator()(int i) const { return i * by; }
        __device__ int Step::at(int i) { return i; }
        __device__ Step operator*(Step step, int n) { return Step(step.by * n); }
        __device__ int slot(int i) { return i; }
        template <int N> __device__ int scaled(int i) { return i * N; }
        template __device__ int scaled<1>(int);
        template __device__ int scaled<16>(int);
    }
    __device__ int geo::Step::at(int i) const { return i * by; }
    __device__ int geo::slot(const unsigned i) { return i * 16; }";
    let indices = [
        ("slot(i)", false),
        ("slot(threadIdx.x)", true),
        ("scaled<1>(i)", false),
        ("scaled<16>(i)", true),
        ("Step(1)(i)", false),
        ("(Step(1) * 16)(i)", true),
        ("step.at(i)", false),
        ("fixed.at(i)", true),
    ];
    for (index, is_strided) in indices {
        let body = format!(
            "using namespace geo; int i = threadIdx.x; Step step(16); const Step fixed(16); \
             p[{index}] = 0;"
        );
        let found = whole(project(header, &body, library).check("k.cu"));
        assert_eq!(
            found,
            Vec::from_iter(is_strided.then_some("k.cu:3 uncoalesced-access")),
            "{index}"
        );
    }
}

#[test]
fn calls_lead_on_through_further_files_and_back() {
    let header = "__device__ int slot(int), half(int), own(int), forever(int);";
    let library = "__device__ int slot(int i) { return i < 0 ? forever(i) : half(i) * 4; }";
    let project = project(header, CALL_SLOT, library);
    project.write("k.cu", kernel(CALL_SLOT) + "__device__ int own(int i) { return i * 2; }");
    let further = "#include \"api.h\"
        __device__ int half(int i) { return own(i) * 2; }
        __device__ int forever(int i) { return slot(i); }";
    project.write("further.cu", further);
    assert_eq!(places(&project.check("k.cu")), ["k.cu:3 uncoalesced-access"]);
}

#[test]
fn functions_of_one_file_share_its_variables() {
    let header = "__device__ void put(int); __device__ float get(int);";
    let library = "__shared__ float tile[64];
        __device__ void put(int i) { tile[i] = i; }
        __device__ float get(int i) { return tile[63 - i]; }";
    let check = |barrier: &str| {
        let body = format!("put(threadIdx.x); {barrier} p[threadIdx.x] = get(threadIdx.x);");
        let project = project(header, "", library);
        project.write("k.cu", kernel(&body).replace("32>>>", "64>>>"));
        whole(project.check("k.cu"))
    };
    assert_eq!(check("__syncthreads();"), [""; 0]);
    let [race] = &check("")[..] else { panic!() };
    assert!(race.starts_with("lib.cu:"), "{race}");
}

#[test]
fn the_nearest_definition_is_meant_however_many_files_call_it() {
    let project = project(HEADER, "", "");
    for (folder, stride) in [("one", 1), ("two", 16)] {
        project.write(&format!("{folder}/z.cu"), slot(stride));
        (0..6).for_each(|n| project.write(&format!("{folder}/k{n}.cu"), kernel(CALL_SLOT)));
    }
    assert_eq!(whole(project.check("one/k0.cu")), [""; 0]);
    assert_eq!(whole(project.check("two/k0.cu")), ["k0.cu:3 uncoalesced-access"]);
}

#[test]
fn a_static_function_or_another_signature_is_no_definition() {
    for library in [format!("static {}", slot(16)), slot(16).replace("int i", "long i")] {
        let project = project(HEADER, CALL_SLOT, "");
        project.write("lib.cu", library);
        // A library's header takes another path, as its functions are folded.
        project.write("gpulint.toml", "exclude = ['api.h']");
        let outcome = project.check("k.cu");
        assert_eq!((outcome.findings.len(), outcome.coverage.whole), (0, 0));
        let reason = &outcome.coverage.reasons[0].0;
        assert!(reason.contains("`slot(int)`, whose definition was not found"), "{reason}");
    }
}

#[test]
fn the_editor_notices_an_edit_of_the_defining_file() {
    let mut project = project(HEADER, CALL_SLOT, &slot(1));
    assert_eq!(whole(project.open("k.cu")), [""; 0]);
    project.engine.set_buffer(&project.path("lib.cu"), slot(16).into());
    assert_eq!(whole(project.open("k.cu")), ["k.cu:3 uncoalesced-access"]);
    project.engine.close_buffer(&project.path("lib.cu"));
    project.write("lib.cu", "");
    assert!(!project.engine.refresh().is_empty());
    assert_eq!(project.open("k.cu").coverage.whole, 0);
}

#[test]
fn a_callers_results_rest_on_the_defining_file() {
    let project = project(HEADER, CALL_SLOT, &slot(1));
    let inputs = project.engine.snapshot().dependencies(&[project.path("k.cu").into()]).unwrap();
    assert!(inputs[0].reads.contains(&project.path("lib.cu").into()), "{inputs:?}");
    assert!(inputs[0].names.contains(&"slot".into()), "{inputs:?}");
}

#[test]
fn a_fix_in_the_defining_file_is_verified_through_its_caller() {
    let library = "__device__ void put(float* p, int i) {
        __shared__ float tile[32][32];
        tile[i][0] = p[i];
        __syncthreads();
        p[i] = tile[31 - i][0];
    }";
    let project = project(HEADER, "put(p, threadIdx.x);", library);
    let fixed = project.fix_all("", Safety::Unsafe);
    assert_eq!(fixed.changes.len(), 1);
}

#[test]
fn a_comment_may_be_there_for_a_caller_that_is_not_checked() {
    let library = "__device__ void put(float* p, int i) {
        p[i] = 0;  // gpulint: ignore[uncoalesced-access]
    }
    __global__ void own(float* p) { put(p, threadIdx.x); }";
    let project = project(HEADER, "put(p, threadIdx.x * 16);", library);
    assert_eq!(whole(project.check("")), [""; 0]);
    assert_eq!(whole(project.check("lib.cu")), [""; 0]);
    // Without a header, a function of the same name in another file is that file's own.
    let project = Project::new("", &[("lib.cu", library), ("other.cu", PUT)]);
    assert_eq!(whole(project.check("lib.cu")), ["lib.cu:2 unused-suppression"]);
}
