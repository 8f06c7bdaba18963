//! Predefined macros, against the compilers under `.tools/`.
//!
//! Each condition guards a kernel, which shows its value in the device pass, and a launch, which shows
//! it in the host pass. The compiler's preprocessor is given the same file and options.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::harness::{Project, repository};

const DEFINED: &str = "__CUDACC__ __NVCC__ __CUDA__ __HIP__ __HIPCC__ __clang__ __GNUC__ __linux__ \
    __x86_64__ __CUDA_ARCH__ __CUDA_ARCH_SPECIFIC__ __CUDA_ARCH_FAMILY_SPECIFIC__ \
    __CUDA_ARCH_FEAT_SM90_ALL __CUDA_ARCH_FEAT_SM100_ALL __CUDA_ARCH_FEAT_SM103_ALL \
    __CUDA_ARCH_FEAT_SM120_ALL __CUDACC_RDC__ __CLANG_RDC__ __CUDACC_DEBUG__ __CUDACC_EWP__ \
    __CUDACC_RELAXED_CONSTEXPR__ __CUDACC_EXTENDED_LAMBDA__ CUDA_API_PER_THREAD_DEFAULT_STREAM \
    __FAST_MATH__ _OPENMP __cpp_concepts __cpp_if_constexpr __HIP_PLATFORM_AMD__ \
    __HIP_PLATFORM_NVIDIA__ __HIP_DEVICE_COMPILE__ __AMDGCN__ __gfx942__ __gfx90a__ __gfx1100__ \
    __GFX9__ __GFX11__ __AMDGCN_UNSAFE_FP_ATOMICS__ FORWARDED";

const VALUES: &str = "__cplusplus==201402L __cplusplus==201703L __cplusplus>=202002L FORWARDED==2 \
    __CUDA_ARCH__==750 __CUDA_ARCH__==900 __CUDA_ARCH__>=1000 __CUDA_ARCH_SPECIFIC__==900 \
    __CUDA_ARCH_FAMILY_SPECIFIC__==1000 __CUDA_ARCH_FAMILY_SPECIFIC__==1030 __CUDACC_VER_MAJOR__==13 \
    CUDART_VERSION>=13000 __AMDGCN_WAVEFRONT_SIZE==32 __HIP_ARCH_HAS_WARP_SHUFFLE__";

const QUERIES: &str = "IS_HOST IS_DEVICE ANY_TARGET NO_TARGET PROVIDES_SM_75 PROVIDES_SM_86 \
    PROVIDES_SM_90 PROVIDES_SM_103 IS_EXACTLY_SM_75 IS_EXACTLY_SM_90 HAS_FEATURE_SM_90a \
    HAS_FEATURE_SM_100a";

fn conditions() -> Vec<String> {
    let defined = DEFINED.split_whitespace().map(|name| format!("defined({name})"));
    defined.chain(VALUES.split_whitespace().map(str::to_owned)).collect()
}

fn source(header: &str) -> String {
    let mut text = format!("#include <{header}>\n");
    for (number, condition) in conditions().iter().enumerate() {
        text += &format!(
            "__global__ void host_{number}() {{}}\n#if {condition}\n\
             __global__ void device_{number}() {{}}\n\
             void run_{number}() {{ host_{number}<<<1, 1>>>(); }}\n#endif\n"
        );
    }
    text
}

fn project(name: &str, text: &str, command: &str) -> Project {
    let entry = serde_json::json!([{"directory": ".", "file": name, "command": command}]);
    Project::new("arch=", &[(name, text), ("compile_commands.json", &entry.to_string())])
}

/// The conditions that hold for gpulint, in the device pass and in the host pass.
fn ours(project: &Project, name: &str) -> [BTreeSet<String>; 2] {
    let (outcome, conditions) = (project.check(name), conditions());
    ["device_", "host_"].map(|prefix| {
        let shown =
            outcome.kernels.iter().filter(|it| prefix == "device_" || !it.launches.is_empty());
        let numbers = shown.filter_map(|it| it.display_name().strip_prefix(prefix)?.parse().ok());
        numbers.map(|number: usize| conditions[number].clone()).collect()
    })
}

fn holding_in(preprocessed: &str) -> BTreeSet<String> {
    let holds =
        |(number, _): &(usize, String)| preprocessed.contains(&format!("void run_{number}("));
    conditions().into_iter().enumerate().filter(holds).map(|(_, condition)| condition).collect()
}

fn shell(folder: &Path, command: &str) -> String {
    let output = Command::new("sh").current_dir(folder).args(["-c", command]).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command}: {printed}");
    printed
}

/// The output of the device pass and of the host pass, from the steps that nvcc lists.
fn nvcc_passes(project: &Project, toolkit: &str, options: &str) -> [String; 2] {
    let (folder, nvcc) = (project.path(""), repository(".tools").join(toolkit).join("bin/nvcc"));
    let steps = shell(&folder, &format!("'{}' --dryrun {options} -c k.cu", nvcc.display()));
    [true, false].map(|is_device| {
        let mut steps = steps.lines().filter(|step| step.contains(" -E "));
        let step = steps.find(|step| step.contains("-D__CUDA_ARCH__=") == is_device).unwrap();
        shell(&folder, step.trim_start_matches("#$ ").rsplit_once(" -o ").unwrap().0)
    })
}

#[test]
#[ignore = "needs the installed tools"]
fn both_passes_have_the_macros_of_nvcc() {
    for (toolkit, options) in [
        ("cuda13", "-gencode arch=compute_75,code=sm_89 -std=c++14 -G -Xcompiler -D,FORWARDED=2"),
        ("cuda13", "-gencode arch=compute_90a,code=sm_90a -dc --extended-lambda -std=c++20"),
        (
            "cuda13",
            "-arch=compute_100f -code=sm_100f --use_fast_math -Xcompiler=-fopenmp,-DFORWARDED=2 -DFORWARDED=3",
        ),
        ("cuda13", "-arch=compute_103a -code=sm_103a -ewp --default-stream per-thread"),
        ("cuda12", "-arch=sm_70 --expt-relaxed-constexpr -Xcompiler -ffast-math"),
    ] {
        let project =
            project("k.cu", &source("cuda_runtime.h"), &format!("nvcc {options} -c k.cu"));
        let theirs = nvcc_passes(&project, toolkit, options).map(|text| holding_in(&text));
        assert_eq!(ours(&project, "k.cu"), theirs, "{options}");
    }
}

#[test]
#[ignore = "needs the installed tools"]
fn both_passes_have_the_macros_of_clang_for_amd() {
    let rocm = repository(".tools/rocm");
    for options in [
        "--offload-arch=gfx942 -fgpu-rdc -munsafe-fp-atomics -Wp,-DFORWARDED=2",
        "--offload-arch=gfx90a -std=c++20 -ffast-math -Xclang -DFORWARDED",
    ] {
        let text = source("hip/hip_runtime.h");
        let project = project("k.hip", &text, &format!("hipcc {options} -c k.hip"));
        let theirs = ["device", "host"].map(|pass| {
            let command = format!(
                "'{0}/llvm/bin/clang++' --rocm-path='{0}' -E --offload-{pass}-only {options} k.hip",
                rocm.display()
            );
            holding_in(&shell(&project.path(""), &command))
        });
        assert_eq!(ours(&project, "k.hip"), theirs, "{options}");
    }
}

#[test]
#[ignore = "needs the installed tools"]
fn nv_target_picks_the_branches_that_the_real_header_picks() {
    let queries: Vec<_> = QUERIES.split_whitespace().collect();
    let kernel = |query| {
        format!(
            "__global__ void {query}(int* p) {{ NV_IF_TARGET(NV_{query}, (*p = {query}_holds;)) }}"
        )
    };
    let constants = queries.iter().map(|query| format!("enum {{ {query}_holds }};"));
    let lines: Vec<_> = constants.chain(queries.iter().map(kernel)).collect();
    let text = format!("#include <nv/target>\n{}\n", lines.join("\n"));
    for arch in ["75", "90a", "100f", "103a"] {
        let options = format!("-gencode arch=compute_{arch},code=sm_{arch}");
        let project = project("k.cu", &text, &format!("nvcc {options} -c k.cu"));
        let [device, _] = nvcc_passes(&project, "cuda13", &options);
        let theirs = queries.iter().filter(|query| device.contains(&format!("= {query}_holds")));
        let outcome = project.check("k.cu");
        let ours = outcome.kernels.iter().filter(|kernel| !kernel.accesses.is_empty());
        assert_eq!(
            ours.map(|kernel| kernel.display_name()).collect::<Vec<_>>(),
            theirs.copied().collect::<Vec<_>>(),
            "{arch}"
        );
    }
}
