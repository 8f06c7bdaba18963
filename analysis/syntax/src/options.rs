//! What a compiler's command line would say, and the macros that follow from it.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// `arch` is 90 for sm_90; `specific` is the `a` of sm_90a.
    Cuda { arch: u32, specific: bool },
    /// `processor` is such as `gfx942`.
    Hip { processor: String, wavefront: u32 },
}

/// `-D NAME[=VALUE]` or `-U NAME`, as written after the flag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MacroFlag {
    Define(String),
    Undefine(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    pub dialect: Dialect,
    pub include_paths: Vec<PathBuf>,
    pub macros: Vec<MacroFlag>,
    pub forced_includes: Vec<PathBuf>,
}

impl Options {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, include_paths: Vec::new(), macros: Vec::new(), forced_includes: Vec::new() }
    }
}

impl MacroFlag {
    pub(crate) fn directive(&self) -> String {
        match self {
            Self::Define(text) => {
                let (name, value) = text.split_once('=').unwrap_or((text, "1"));
                format!("#define {name} {value}")
            }
            Self::Undefine(name) => format!("#undef {name}"),
        }
    }
}

/// What GCC predefines on 64-bit Linux, as far as portable code tests it.
const HOST_MACROS: &str = "__cplusplus=201703L __STDC__ __GNUC__=12 __GNUC_MINOR__=2 __linux__ \
    __unix__ __x86_64__ __LP64__ __CHAR_BIT__=8 __SIZEOF_POINTER__=8 __SIZEOF_LONG__=8 \
    __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __BYTE_ORDER__=1234 \
    __cpp_if_constexpr=201606L __cpp_constexpr=201603L __FILE__=\"file\" __DATE__=\"date\" \
    __TIME__=\"time\" __func__=\"function\" __FUNCTION__=\"function\" \
    __PRETTY_FUNCTION__=\"function\"";

impl Dialect {
    /// The predefined macros of the compiler's device pass, as directives.
    pub(crate) fn predefined_macros(&self) -> String {
        let device = match self {
            Self::Cuda { arch, specific } => {
                // CUDA 13 dropped the targets before Turing.
                let (major, minor) = if *arch < 75 { (12, 9) } else { (13, 0) };
                let version = major * 1000 + minor * 10;
                let mut macros = format!(
                    "__CUDACC__ __NVCC__ __CUDA_ARCH__={arch}0 __CUDA_ARCH_LIST__={arch}0 \
                     __CUDACC_VER_MAJOR__={major} __CUDACC_VER_MINOR__={minor} \
                     __CUDACC_VER_BUILD__=0 CUDART_VERSION={version} CUDA_VERSION={version} \
                     __CUDACC_EXTENDED_LAMBDA__"
                );
                if *specific {
                    macros += &format!(
                        " __CUDA_ARCH_FEAT_SM{arch}_ALL __CUDA_ARCH_SPECIFIC__={arch}0 \
                         __CUDA_ARCH_FAMILY_SPECIFIC__={arch}0"
                    );
                }
                macros
            }
            Self::Hip { processor, wavefront } => {
                let family =
                    processor.get(3..processor.len().saturating_sub(2)).unwrap_or_default();
                format!(
                    "__HIP__ __HIPCC__ __HIP_PLATFORM_AMD__ __HIP_DEVICE_COMPILE__ __clang__ \
                     __AMDGCN__ __AMDGPU__ __{processor}__ __GFX{family}__ \
                     __AMDGCN_WAVEFRONT_SIZE={wavefront} __AMDGCN_WAVEFRONT_SIZE__={wavefront} \
                     HIP_VERSION_MAJOR=6 HIP_VERSION_MINOR=4 HIP_VERSION=60400000"
                )
            }
        };
        let macros = HOST_MACROS.split(' ').chain(device.split(' '));
        macros.map(|text| MacroFlag::Define(text.into()).directive() + "\n").collect()
    }
}
