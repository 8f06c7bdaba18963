//! What a build's targets and options mean for the analysis, and the host pass.

use gpulint_engine::Outcome;

use crate::harness::{Project, places, shapes};

fn built(options: &str, command: &str, text: &str) -> Outcome {
    let name = if command.starts_with("hipcc") { "k.hip" } else { "k.cu" };
    let entry = serde_json::json!([{"directory": ".", "file": name, "command": command}]);
    let files = [(name, text), ("compile_commands.json", &entry.to_string())];
    Project::new(options, &files).check(name)
}

#[test]
fn host_code_sees_its_own_side_of_a_shared_function() {
    let text = "\
__host__ __device__ constexpr int width() {
#if __CUDA_ARCH__ >= 800
    return 16;
#else
    return 1;
#endif
}
template <class F> __global__ void apply(float* data, F f) { data[threadIdx.x * width()] = f(); }
template <int N> __global__ void fill(float* data) { data[threadIdx.x] = N; }
void run(float* data) {
    apply<<<1024, 128 * width()>>>(data, [] __device__ () { return 1.f; });
    NV_IF_TARGET(NV_IS_HOST, (fill<3><<<1024, 64>>>(data);))
}
";
    let project = Project::new("", &[("k.cu", text), ("other.cu", "void other() {}")]);
    for outcome in [project.check("k.cu"), project.check(""), project.open("k.cu")] {
        assert_eq!(places(&outcome), ["k.cu:8 uncoalesced-access"]);
        let blocks: Vec<_> = outcome.kernels.iter().map(|kernel| kernel.block[0]).collect();
        assert_eq!((blocks, outcome.coverage.whole), (vec![128, 64], 2), "{:?}", shapes(&outcome));
    }
}

#[test]
fn a_card_gets_the_code_that_its_driver_would_load() {
    let text = "\
__global__ void k(float* data) {
    data[threadIdx.x] = 1;
#ifdef __CUDA_ARCH_FAMILY_SPECIFIC__
    data[threadIdx.x * 16] = 0;
#elif __CUDA_ARCH__ == 800
    data[threadIdx.x * 32] = 0;
#endif
}
";
    let command =
        "nvcc -gencode arch=compute_80,code=compute_80 -gencode arch=compute_100f,code=sm_100f";
    let lines = |card: &str| {
        places(&built(&format!("arch={card} select=uncoalesced-access"), command, text))
    };
    assert_eq!(lines("b300"), ["k.cu:4 uncoalesced-access"]);
    assert_eq!(lines("rtx5090"), ["k.cu:6 uncoalesced-access"]);
    assert_eq!(lines("t4"), [""; 0]);
}

#[test]
#[ignore = "needs the installed tools"]
fn the_estimate_keeps_the_register_limit_where_ptxas_does() {
    let body = "(float* x) {
    float v[56];
    for (int i = 0; i < 56; ++i) v[i] = x[i * 128 + threadIdx.x];
    __syncthreads();
    for (int i = 0; i < 56; ++i) x[i * 128 + threadIdx.x] = v[55 - i];
}\n";
    let text = format!("__global__ void a{body}__global__ void __launch_bounds__(128) b{body}");
    for options in ["arch=", "arch= compile=always"] {
        let outcome = built(options, "nvcc -arch=sm_90 --ptxas-options=--maxrregcount=40", &text);
        let is_limited = outcome.kernels.iter().map(|kernel| kernel.resources.registers <= 40);
        assert_eq!(is_limited.collect::<Vec<_>>(), [true, false], "{options}");
    }
}

#[test]
#[ignore = "needs the installed tools"]
fn the_compiler_is_given_the_virtual_architecture_and_the_list() {
    let text = "\
constexpr int built[] = {__CUDA_ARCH_LIST__};
static_assert(sizeof(built) == 8 && built[1] == 1200);
#ifdef __CUDA_ARCH__
static_assert(__CUDA_ARCH__ == 800);
#endif
__global__ void k(float* data) { data[threadIdx.x] = 1; }
";
    let command = "nvcc -gencode arch=compute_80,code=sm_90 -gencode arch=compute_120,code=sm_120";
    assert_eq!(built("arch=h100 compile=always", command, text).coverage.compiled, 1);
}

#[test]
fn the_last_wavefront_option_decides_the_size() {
    let text = "\
__global__ void k(float* data) { data[threadIdx.x] = 1; }
void run(float* data) { k<<<1024, __AMDGCN_WAVEFRONT_SIZE__>>>(data); }
";
    for (options, lanes) in [("", 64), ("-mno-wavefrontsize64", 32)] {
        let command = format!("hipcc --offload-arch=gfx1201 -mwavefrontsize64 {options}");
        let kernel = &built("arch=", &command, text).kernels[0];
        assert_eq!((kernel.block[0], kernel.target.lanes()), (lanes, lanes));
    }
}

#[test]
fn hip_has_the_platform_of_its_target() {
    let text = "\
#if defined(__HIP_PLATFORM_NVIDIA__) && defined(__HIPCC__) && defined(__NVCC__)
__global__ void nvidia() {}
#elif defined(__HIP_PLATFORM_AMD__)
__global__ void amd() {}
#endif
";
    let outcome = built("arch=a100+mi300x", "hipcc", text);
    let kernels = outcome.kernels.iter().map(|it| format!("{} {}", it.display_name(), it.target));
    assert_eq!(kernels.collect::<Vec<_>>(), ["nvidia a100", "amd mi300x"]);
}

#[test]
fn without_a_target_each_kernel_is_analysed_for_the_gpu_that_it_is_written_for() {
    let text = "\
__global__ void plain(float* o) { o[threadIdx.x] = 0; }
__device__ void body(float* o) {
#if __CUDA_ARCH__ >= 1000
    o[threadIdx.x * 32] = 0;
#else
    __trap();
#endif
}
__global__ void stub(float* o) { body(o); }
#if __CUDA_ARCH__ >= 900
__global__ void hidden(float* o) { o[threadIdx.x * 64] = 0; }
#endif
";
    let outcome = Project::new("arch=", &[("k.cu", text)]).check("k.cu");
    let targets = outcome.kernels.iter().map(|it| format!("{} {}", it.name, it.target));
    assert_eq!(targets.collect::<Vec<_>>(), ["plain sm_80", "stub sm_100", "hidden sm_90"]);
    assert_eq!(places(&outcome), ["k.cu:4 uncoalesced-access", "k.cu:11 uncoalesced-access"]);
    assert_eq!((outcome.coverage.whole, outcome.notes.len()), (3, 0));

    let outcome = Project::new("arch=sm_80", &[("k.cu", text)]).check("k.cu");
    assert_eq!((outcome.coverage.kernels, outcome.coverage.whole), (2, 1));
    let reason = &outcome.coverage.reasons[0].0;
    assert!(
        reason.contains("compiled out") && reason.contains("__CUDA_ARCH__ >= 1000"),
        "{reason}"
    );
    assert!(outcome.notes[0].message.contains("hides `hidden`"), "{:?}", outcome.notes);
}

#[test]
fn a_kernel_whose_helpers_need_different_gpus_is_analysed_for_one_that_has_them_all() {
    let helper = |name: &str, test: &str| {
        format!(
            "__device__ void {name}(float* o) {{\n#if {test}\n*o += 1;\n#else\n__trap();\n#endif\n}}\n"
        )
    };
    let text = helper("older", "__CUDA_ARCH__ >= 900")
        + &helper("newer", "__CUDA_ARCH__ >= 1000")
        + &helper("never", "__CUDA_ARCH__ >= 1200 && defined(EXPERIMENT)")
        + "__global__ void k(float* o, int n) { o[1] = 0; if (n > 2) older(o); else if (n) newer(o); else never(o); }";
    let outcome = Project::new("arch=", &[("k.cu", &text)]).check("k.cu");
    let targets: Vec<_> = outcome.kernels.iter().map(|it| it.target.to_string()).collect();
    assert_eq!(targets, ["sm_100"]);
}

#[test]
fn a_note_names_the_macro_that_would_show_a_kernel() {
    let text = "\
#if defined(WITH_HALF)
template <class T> __global__ void scale(T* o) { o[threadIdx.x] *= 2; }
#endif
#if 0
__global__ void retired() {}
#endif
";
    let notes = Project::new("", &[("k.cu", text)]).check("k.cu").notes;
    assert_eq!(
        notes.iter().map(|note| &*note.message).collect::<Vec<_>>(),
        ["not analysed: an inactive `#if` hides `scale`, which needs `-DWITH_HALF`"]
    );
}
