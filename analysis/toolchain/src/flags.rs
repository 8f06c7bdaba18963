//! The compiler options that a project may set.
//!
//! [`Flags`] is the allow-list: what it cannot hold never reaches a compiler. Its free text (paths
//! and macros) is handed over in files, because nvcc passes its arguments through a shell.

use std::collections::BTreeSet;
use std::path::PathBuf;

use gpulint_hardware::CudaArch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Cuda,
    Hip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compiler {
    Nvcc,
    /// Also behind hipcc.
    Clang,
}

/// All paths are absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags {
    /// Whose options these are; `None` where no command of either is known.
    pub compiler: Option<Compiler>,
    /// What to compile the source as, in place of the target's own architecture.
    pub virtual_arch: Option<CudaArch>,
    /// The compute capabilities of all the build's virtual architectures.
    pub virtual_capabilities: BTreeSet<u32>,
    /// `-iquote` and `-I`, in search order.
    pub include_dirs: Vec<PathBuf>,
    /// `-isystem`, searched after those.
    pub system_include_dirs: Vec<PathBuf>,
    /// Searched last, so that a guess cannot hide a header of the toolkit or the system.
    pub fallback_include_dirs: Vec<PathBuf>,
    /// `-include`.
    pub forced_includes: Vec<PathBuf>,
    /// `-D` and `-U`, in order.
    pub macros: Vec<Macro>,
    /// The year of the C++ standard: 17 for `-std=c++17`.
    pub standard: Option<u8>,
    /// `-maxrregcount`.
    pub max_registers: Option<u32>,
    pub switches: BTreeSet<Switch>,
}

impl Flags {
    /// The macros that the switches define, ahead of those of `-D` and `-U`.
    pub fn switch_macros(&self) -> impl Iterator<Item = Macro> {
        let compiler = self.compiler.unwrap_or(Compiler::Nvcc);
        let definitions = self.switches.iter().flat_map(move |switch| switch.macros(compiler));
        definitions.map(|definition| Macro::define(definition))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Macro {
    /// With its parameter list, if it has one: `MAX(a,b)`.
    pub name: String,
    /// `None` undefines it.
    pub value: Option<String>,
}

impl Macro {
    /// Reads the `NAME` or `NAME=VALUE` of a `-D` option.
    pub fn define(definition: &str) -> Self {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        Self { name: name.to_owned(), value: Some(value.to_owned()) }
    }

    pub fn undefine(name: &str) -> Self {
        Self { name: name.to_owned(), value: None }
    }
}

/// An option without a value that changes the device code, or defines a macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Switch {
    FastMath,
    FlushDenormals,
    ApproximateDivision,
    ApproximateSquareRoot,
    NoFusedMultiplyAdd,
    RelocatableDeviceCode,
    RestrictParameters,
    ExtraVectorization,
    PerThreadDefaultStream,
    Wavefront64,
    UnsafeFloatAtomics,
    RelaxedConstexpr,
    ExtendedLambda,
    // Of the rest only the macros count: kernels are always compiled as for a release.
    DeviceDebug,
    ExtensibleWholeProgram,
    HostFastMath,
    Optimize,
    OpenMp,
}

impl Switch {
    pub(crate) fn macros(self, compiler: Compiler) -> &'static [&'static str] {
        match (self, compiler) {
            (Self::RelocatableDeviceCode, Compiler::Nvcc) => &["__CUDACC_RDC__"],
            (Self::RelocatableDeviceCode, Compiler::Clang) => &["__CLANG_RDC__"],
            (Self::PerThreadDefaultStream, Compiler::Nvcc) => {
                &["CUDA_API_PER_THREAD_DEFAULT_STREAM"]
            }
            (Self::PerThreadDefaultStream, Compiler::Clang) => &[
                "CUDA_API_PER_THREAD_DEFAULT_STREAM",
                "HIP_API_PER_THREAD_DEFAULT_STREAM",
                "__HIP_API_PER_THREAD_DEFAULT_STREAM__",
            ],
            (Self::RelaxedConstexpr, Compiler::Nvcc) => &["__CUDACC_RELAXED_CONSTEXPR__"],
            (Self::ExtendedLambda, Compiler::Nvcc) => &["__CUDACC_EXTENDED_LAMBDA__"],
            (Self::DeviceDebug, Compiler::Nvcc) => &["__CUDACC_DEBUG__"],
            (Self::ExtensibleWholeProgram, Compiler::Nvcc) => &["__CUDACC_EWP__"],
            (Self::UnsafeFloatAtomics, Compiler::Clang) => &["__AMDGCN_UNSAFE_FP_ATOMICS__"],
            (Self::HostFastMath, _) | (Self::FastMath, Compiler::Clang) => &["__FAST_MATH__"],
            (Self::Optimize, _) => &["__OPTIMIZE__"],
            (Self::OpenMp, Compiler::Nvcc) => &["_OPENMP=201511"],
            (Self::OpenMp, Compiler::Clang) => &["_OPENMP=202011"],
            _ => &[],
        }
    }
}
