//! What the options of nvcc, ptxas, GCC and clang mean, by their names without dashes.

use crate::Switch;

/// The program that reads a list of words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tool {
    Nvcc,
    /// The driver of clang or hipcc.
    Clang,
    /// The compiler that nvcc runs, which preprocesses device code too.
    HostCompiler,
    /// GCC's preprocessor or clang's front end, behind a driver.
    Preprocessor,
    Ptxas,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Include,
    SystemInclude,
    ForcedInclude,
    Define,
    Undefine,
    Standard,
    MaxRegisters,
    GenerateCode,
    Arch,
    Code,
    OffloadArch,
    NoOffloadArch,
    IncludePtx(bool),
    InputLanguage,
    OptionsFile,
    /// Holds a list of words for another tool.
    ForwardedList(Tool),
    /// Holds one word for another tool.
    ForwardedWord(Tool),
    /// Sets the switch if the value is this word, and clears it otherwise.
    SwitchIf(Switch, &'static str),
    /// Listed only so that its value is not taken for an option.
    Ignored,
}

impl Tool {
    /// The options that take a value.
    pub fn meaning(self, name: &str) -> Option<Meaning> {
        match self {
            Self::Nvcc | Self::Clang => self.of_driver(name).or_else(|| of_preprocessor(name)),
            Self::HostCompiler | Self::Preprocessor => of_preprocessor(name),
            Self::Ptxas => (name == "maxrregcount").then_some(Meaning::MaxRegisters),
        }
    }

    fn of_driver(self, name: &str) -> Option<Meaning> {
        Some(match name {
            "maxrregcount" => Meaning::MaxRegisters,
            "gencode" | "generate-code" => Meaning::GenerateCode,
            "arch" | "gpu-architecture" => Meaning::Arch,
            "code" | "gpu-code" => Meaning::Code,
            "offload-arch" | "cuda-gpu-arch" | "amdgpu-target" => Meaning::OffloadArch,
            "no-offload-arch" | "no-cuda-gpu-arch" => Meaning::NoOffloadArch,
            "cuda-include-ptx" => Meaning::IncludePtx(true),
            "no-cuda-include-ptx" => Meaning::IncludePtx(false),
            "x" => Meaning::InputLanguage,
            "optf" | "options-file" => Meaning::OptionsFile,
            "Xcompiler" | "compiler-options" => Meaning::ForwardedList(Self::HostCompiler),
            "Xptxas" | "ptxas-options" => Meaning::ForwardedList(Self::Ptxas),
            "Xcuda-ptxas" => Meaning::ForwardedWord(Self::Ptxas),
            "rdc" | "relocatable-device-code" => {
                Meaning::SwitchIf(Switch::RelocatableDeviceCode, "true")
            }
            "ftz" => Meaning::SwitchIf(Switch::FlushDenormals, "true"),
            "prec-div" => Meaning::SwitchIf(Switch::ApproximateDivision, "false"),
            "prec-sqrt" => Meaning::SwitchIf(Switch::ApproximateSquareRoot, "false"),
            "fmad" => Meaning::SwitchIf(Switch::NoFusedMultiplyAdd, "false"),
            "ffp-contract" if self == Self::Clang => {
                Meaning::SwitchIf(Switch::NoFusedMultiplyAdd, "off")
            }
            "default-stream" | "fgpu-default-stream" => {
                Meaning::SwitchIf(Switch::PerThreadDefaultStream, "per-thread")
            }
            "linker-options" | "Xcudafe" | "Xcicc" | "Xfatbin" | "Xnvlink" | "Xarchive"
            | "Xarch_host" => Meaning::Ignored,
            _ => return None,
        })
    }

    /// The options without a value: the switch, and whether it is set or cleared.
    pub fn switch(self, name: &str) -> Option<(Switch, bool)> {
        // nvcc hands GCC's options to the host compiler, where they leave device code alone.
        let fast_math = if self == Self::Clang { Switch::FastMath } else { Switch::HostFastMath };
        Some(match name {
            _ if self > Self::HostCompiler => return None,
            "ffast-math" | "Ofast" => (fast_math, true),
            "fno-fast-math" => (fast_math, false),
            "O1" | "O2" | "O3" | "Os" => (Switch::Optimize, true),
            "O0" => (Switch::Optimize, false),
            "fopenmp" => (Switch::OpenMp, true),
            _ if self == Self::HostCompiler => return None,
            "use_fast_math" => (Switch::FastMath, true),
            "fgpu-flush-denormals-to-zero" => (Switch::FlushDenormals, true),
            "fno-gpu-flush-denormals-to-zero" => (Switch::FlushDenormals, false),
            "dc" | "device-c" | "fgpu-rdc" | "fcuda-rdc" => (Switch::RelocatableDeviceCode, true),
            "fno-gpu-rdc" | "fno-cuda-rdc" => (Switch::RelocatableDeviceCode, false),
            "restrict" => (Switch::RestrictParameters, true),
            "extra-device-vectorization" => (Switch::ExtraVectorization, true),
            "expt-relaxed-constexpr" => (Switch::RelaxedConstexpr, true),
            "extended-lambda" | "expt-extended-lambda" => (Switch::ExtendedLambda, true),
            "G" | "device-debug" => (Switch::DeviceDebug, true),
            "ewp" | "extensible-whole-program" => (Switch::ExtensibleWholeProgram, true),
            "mwavefrontsize64" => (Switch::Wavefront64, true),
            "mno-wavefrontsize64" => (Switch::Wavefront64, false),
            "munsafe-fp-atomics" => (Switch::UnsafeFloatAtomics, true),
            "mno-unsafe-fp-atomics" => (Switch::UnsafeFloatAtomics, false),
            _ => return None,
        })
    }
}

fn of_preprocessor(name: &str) -> Option<Meaning> {
    Some(match name {
        "I" | "include-path" | "include-directory" | "iquote" => Meaning::Include,
        "isystem" | "system-include" | "idirafter" => Meaning::SystemInclude,
        "include" | "pre-include" | "imacros" => Meaning::ForcedInclude,
        "D" | "define-macro" => Meaning::Define,
        "U" | "undefine-macro" => Meaning::Undefine,
        "std" => Meaning::Standard,
        "Xpreprocessor" | "Xclang" => Meaning::ForwardedWord(Tool::Preprocessor),
        "o" | "MF" | "MT" | "Xlinker" | "Xassembler" | "mllvm" => Meaning::Ignored,
        _ => return None,
    })
}

/// The year of `c++17` or `gnu++2a`.
pub(super) fn standard(value: &str) -> Option<u8> {
    match value.split_once("++")?.1 {
        "0x" => Some(11),
        "1y" => Some(14),
        "1z" => Some(17),
        "2a" => Some(20),
        "2b" => Some(23),
        "2c" => Some(26),
        year => year.parse().ok(),
    }
}
