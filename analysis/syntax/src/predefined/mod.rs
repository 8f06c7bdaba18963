//! The macros that a compiler and its runtime header define before any source.
//!
//! A compiler reads a unit once for the host and once for each GPU architecture. The prelude has the
//! macros of the device pass, and the host pass starts by taking some of them back.

mod nv_target;
mod standard;

use gpulint_hardware::{CudaArch, Target, Variant};

use crate::{CudaCompiler, Dialect, MacroFlag, Platform};

/// 1 in the device pass and 0 in the host pass.
const ON_DEVICE: &str = "__gpulint_on_device";
/// The reverse.
const ON_HOST: &str = "__gpulint_on_host";
/// The 0 of a test that another architecture may pass.
const ON_OTHER_DEVICE: &str = "__gpulint_on_other_device";

/// 64-bit Linux, as far as portable code tests it.
const SYSTEM: &str = "__STDC__ __linux__ __linux __unix__ __x86_64__ __LP64__ _LP64 __CHAR_BIT__=8 \
    __SIZEOF_POINTER__=8 __SIZEOF_LONG__=8 __SIZEOF_INT__=4 __SIZEOF_SIZE_T__=8 \
    __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __BYTE_ORDER__=1234 __FILE__=\"file\" \
    __DATE__=\"date\" __TIME__=\"time\" __func__=\"function\" __FUNCTION__=\"function\" \
    __PRETTY_FUNCTION__=\"function\"";

const GCC: &str = "__GNUC__=12 __GNUC_MINOR__=2";
/// The version of ROCm 6.4.
const CLANG: &str = "__GNUC__=4 __GNUC_MINOR__=2 __clang__ __clang_major__=19 __clang_minor__=0";
const HIP: &str = "__HIPCC__ HIP_VERSION_MAJOR=6 HIP_VERSION_MINOR=4 HIP_VERSION=60400000";

/// The `__HIP_ARCH_HAS_*__` of every modelled GPU, and those of NVIDIA's alone.
const HIP_FEATURES: &str = "GLOBAL_INT32_ATOMICS GLOBAL_FLOAT_ATOMIC_EXCH SHARED_INT32_ATOMICS \
    SHARED_FLOAT_ATOMIC_EXCH FLOAT_ATOMIC_ADD GLOBAL_INT64_ATOMICS SHARED_INT64_ATOMICS DOUBLES \
    WARP_VOTE WARP_BALLOT WARP_SHUFFLE THREAD_FENCE_SYSTEM 3DGRID";
const HIP_NVIDIA_FEATURES: &str =
    "WARP_FUNNEL_SHIFT SYNC_THREAD_EXT SURFACE_FUNCS DYNAMIC_PARALLEL";

/// Definitions as `-D` takes them.
#[derive(Default)]
pub(crate) struct Predefined {
    both_passes: Vec<String>,
    device_pass: Vec<String>,
}

impl Predefined {
    pub(crate) fn of(dialect: &Dialect) -> Self {
        let mut macros = Self::default();
        macros.define(SYSTEM);
        macros.both_passes.extend(standard::macros(dialect.standard));
        macros.define(&format!("{ON_OTHER_DEVICE}=0"));
        macros.define_on_device(&format!("{ON_DEVICE}=1 {ON_HOST}=0"));
        match &dialect.platform {
            Platform::Nvidia { compiler, arch, architectures } => {
                macros.add_nvidia(*compiler, *arch, architectures)
            }
            Platform::Amd(target) => macros.add_amd(*target),
        }
        macros
    }

    fn define(&mut self, definitions: &str) {
        self.both_passes.extend(definitions.split(' ').map(str::to_owned));
    }

    fn define_on_device(&mut self, definitions: &str) {
        self.device_pass.extend(definitions.split(' ').map(str::to_owned));
    }

    fn add_nvidia(&mut self, compiler: CudaCompiler, arch: CudaArch, architectures: &[u32]) {
        let number = arch.capability;
        // CUDA 13 dropped the architectures before Turing, and the name sm_101.
        let is_dropped = |&capability: &u32| capability < 75 || capability == 101;
        let (major, minor) = if architectures.iter().any(is_dropped) { (12, 9) } else { (13, 0) };
        let version = major * 1000 + minor * 10;
        let list: Vec<_> = architectures.iter().map(|each| format!("{each}0")).collect();
        self.define(&format!(
            "__CUDACC__ __CUDA_ARCH_LIST__={} CUDART_VERSION={version} CUDA_VERSION={version} \
             __CUDA_ARCH_HAS_FEATURE__(name)=__CUDA_ARCH_FEAT_##name",
            list.join(",")
        ));
        self.define_on_device(&format!("__CUDA_ARCH__={number}0"));
        if arch.variant == Variant::Specific {
            self.define_on_device(&format!("__CUDA_ARCH_FEAT_SM{number}_ALL"));
        }
        let variant = if compiler == CudaCompiler::Clang {
            self.define(&format!("{CLANG} __CUDA__ __NVPTX__ __PTX__"));
            Variant::Plain
        } else {
            self.define(&format!(
                "{GCC} __NVCC__ __CUDACC_VER_MAJOR__={major} __CUDACC_VER_MINOR__={minor} \
                 __CUDACC_VER_BUILD__=0 __CUDA_API_VER_MAJOR__={major} \
                 __CUDA_API_VER_MINOR__={minor} __NVCC_DIAG_PRAGMA_SUPPORT__ \
                 __CUDACC_DEVICE_ATOMIC_BUILTINS__"
            ));
            self.define_on_device("CUDA_DOUBLE_MATH_FUNCTIONS");
            arch.variant
        };
        let specific = format!("(n)=={number}");
        let family = match number {
            101 => specific.clone(),
            _ => format!("(n)!=101&&(n)<={number}&&(n)+10>{number}"),
        };
        for (kind, least, test) in [
            ("SPECIFIC", Variant::Specific, specific),
            ("FAMILY_SPECIFIC", Variant::Family, family),
        ] {
            let pass = if variant >= least { ON_DEVICE } else { ON_OTHER_DEVICE };
            self.define(&format!("__CUDA_HAS_ARCH_{kind}(n)=({pass}&&{test})"));
            if variant >= least {
                self.define_on_device(&format!("__CUDA_ARCH_{kind}__={number}0"));
            }
        }
        if compiler == CudaCompiler::Hipcc {
            self.define("__HIP_PLATFORM_NVIDIA__ __HIP_PLATFORM_NVCC__");
            self.add_hip(ON_DEVICE);
        }
        self.both_passes.extend(nv_target::macros(Some(arch)));
    }

    /// The host pass has the wavefront size too, which portable code takes for the GPU's.
    fn add_amd(&mut self, target: Target) {
        let (processor, lanes) = (target.architecture().to_string(), target.lanes());
        let generation = &processor["gfx".len()..processor.len() - 2];
        self.define(&format!(
            "{CLANG} __HIP__ __HIP_PLATFORM_AMD__ __HIP_PLATFORM_HCC__ __AMD__ __AMDGCN__ \
             __AMDGPU__ __HAS_FMAF__ __HAS_FP64__ __HAS_LDEXPF__ __AMDGCN_WAVEFRONT_SIZE={lanes} \
             __AMDGCN_WAVEFRONT_SIZE__={lanes}"
        ));
        self.define_on_device(&format!(
            "__{processor}__ __GFX{generation}__ __amdgcn_processor__=\"{processor}\""
        ));
        self.add_hip("0");
        self.both_passes.extend(nv_target::macros(None));
    }

    fn add_hip(&mut self, nvidia_features: &str) {
        self.define(HIP);
        self.define_on_device("__HIP_DEVICE_COMPILE__");
        for (features, value) in [(HIP_FEATURES, ON_DEVICE), (HIP_NVIDIA_FEATURES, nvidia_features)]
        {
            let define = |feature| format!("__HIP_ARCH_HAS_{feature}__={value}");
            self.both_passes.extend(features.split(' ').map(define));
        }
    }

    /// The directives of the device pass.
    pub(crate) fn directives(&self) -> String {
        let all = self.both_passes.iter().chain(&self.device_pass);
        all.map(|text| MacroFlag::Define(text.clone()).directive() + "\n").collect()
    }

    /// The names of the macros that differ in the host pass.
    pub(crate) fn device_names(&self) -> impl Iterator<Item = &str> {
        self.device_pass.iter().filter_map(|text| text.split('=').next())
    }

    /// The directives that turn the device pass's macros into the host pass's.
    pub(crate) fn host_directives(&self) -> String {
        let undefined: String =
            self.device_names().map(|name| format!("#undef {name}\n")).collect();
        format!("{undefined}#define {ON_DEVICE} 0\n#define {ON_HOST} 1\n")
    }
}
