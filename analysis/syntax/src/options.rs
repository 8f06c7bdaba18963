//! What a compiler's command line would say.

use std::path::PathBuf;
use std::str::FromStr;

use gpulint_hardware::{CudaArch, Target, UnknownTarget};

/// All that decides the predefined macros.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    pub platform: Platform,
    /// 17 for `-std=c++17`.
    pub standard: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Platform {
    Nvidia {
        compiler: CudaCompiler,
        /// The virtual architecture of the device pass.
        arch: CudaArch,
        /// The compute capabilities of all the build's device passes, ascending.
        architectures: Vec<u32>,
    },
    Amd(Target),
}

/// What compiles for an NVIDIA GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CudaCompiler {
    Nvcc,
    Clang,
    /// nvcc with HIP's headers.
    Hipcc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Device,
    Host,
}

impl Dialect {
    /// What the compilers use without `-std`.
    pub const DEFAULT_STANDARD: u8 = 17;
}

impl FromStr for Dialect {
    type Err = UnknownTarget;

    /// That of the vendor's compiler, given no option but this target.
    fn from_str(target: &str) -> Result<Self, UnknownTarget> {
        let target: Target = target.parse()?;
        let platform = target.cuda_arch().map_or(Platform::Amd(target), |arch| Platform::Nvidia {
            compiler: CudaCompiler::Nvcc,
            arch,
            architectures: vec![arch.capability],
        });
        Ok(Self { platform, standard: Self::DEFAULT_STANDARD })
    }
}

/// `-D NAME[=VALUE]` or `-U NAME`, as written after the flag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MacroFlag {
    Define(String),
    Undefine(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PreprocessOptions {
    pub dialect: Dialect,
    pub pass: Pass,
    pub include_paths: Vec<PathBuf>,
    pub macros: Vec<MacroFlag>,
    pub forced_includes: Vec<PathBuf>,
}

impl PreprocessOptions {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            pass: Pass::Device,
            include_paths: Vec::new(),
            macros: Vec::new(),
            forced_includes: Vec::new(),
        }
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
