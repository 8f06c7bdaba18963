//! What a build means for one target: which of its code the GPU runs, and how that is preprocessed.

use gpulint_hardware::{CudaArch, Target, Variant};
use gpulint_ir::KernelAttributes;
use gpulint_rules::DeviceCode;
use gpulint_syntax::{CudaCompiler, Dialect, MacroFlag, Pass, Platform, PreprocessOptions};
use gpulint_toolchain::{self as toolchain, BuildTarget, Flags, Language, Macro, Switch};

use super::UnitSpec;

/// ptxas raises a lower `-maxrregcount` to this.
const LEAST_REGISTER_LIMIT: u32 = 24;

/// Each form in which a build has code for one of its architectures.
pub(crate) fn device_code(built: &BuildTarget) -> impl Iterator<Item = DeviceCode> {
    let forms = [(built.machine_code, false), (built.ptx, true)].into_iter().filter(|form| form.0);
    forms.map(|(_, is_ptx)| DeviceCode { arch: built.arch.clone(), is_ptx })
}

/// The virtual architecture of the code that stands for a target: the code of that name, else what
/// the driver would load. A target with a suffix names code and no GPU, so it takes no other.
fn virtual_arch(built: &[BuildTarget], target: Target) -> Option<CudaArch> {
    let named = built.iter().find(|it| !it.is_implied && it.arch.parse() == Ok(target));
    let loaded = || {
        let all = built.iter().flat_map(|it| device_code(it).map(move |code| (it, code)));
        let usable =
            all.filter(|(_, code)| target.variant() == Variant::Plain && code.runs_on(target));
        usable.max_by_key(|(it, code)| (code.preference(), it.virtual_arch)).map(|(it, _)| it)
    };
    named.or_else(loaded)?.virtual_arch
}

/// Adapts a build's flags to a target, which may be of another vendor than the build's.
pub(super) fn adapt(flags: &mut Flags, built: &[BuildTarget], target: Target, language: Language) {
    let Some(own) = target.cuda_arch() else {
        flags.compiler = Some(toolchain::Compiler::Clang);
        return;
    };
    if language == Language::Hip {
        flags.compiler = flags.compiler.and(Some(toolchain::Compiler::Nvcc));
    }
    flags.virtual_arch = virtual_arch(built, target);
    flags.virtual_capabilities.insert(flags.virtual_arch.unwrap_or(own).capability);
}

impl UnitSpec {
    /// What the device pass compiles the source as; `None` for AMD.
    pub fn virtual_arch(&self) -> Option<CudaArch> {
        self.flags.virtual_arch.or(self.target.cuda_arch())
    }

    fn platform(&self) -> Platform {
        let Some(arch) = self.virtual_arch() else {
            return Platform::Amd(self.target.architecture());
        };
        let compiler = match (self.language, self.flags.compiler) {
            (Language::Hip, _) => CudaCompiler::Hipcc,
            (_, Some(toolchain::Compiler::Clang)) => CudaCompiler::Clang,
            _ => CudaCompiler::Nvcc,
        };
        let architectures = self.flags.virtual_capabilities.iter().copied().collect();
        Platform::Nvidia { compiler, arch, architectures }
    }

    pub fn options(&self, pass: Pass) -> PreprocessOptions {
        let flags = &self.flags;
        let macros = flags.switch_macros().chain(flags.macros.iter().cloned());
        let macros = macros.map(|Macro { name, value }| match value {
            Some(value) => MacroFlag::Define(format!("{name}={value}")),
            None => MacroFlag::Undefine(name),
        });
        let standard = flags.standard.unwrap_or(Dialect::DEFAULT_STANDARD);
        PreprocessOptions {
            dialect: Dialect { platform: self.platform(), standard },
            pass,
            include_paths: [&flags.include_dirs[..], &flags.system_include_dirs].concat(),
            macros: macros.collect(),
            forced_includes: flags.forced_includes.clone(),
        }
    }

    /// The limit of `-maxrregcount`, which ptxas drops for a kernel that states any bound of its own.
    pub fn register_limit(&self, own: &KernelAttributes) -> Option<u32> {
        let is_unbounded = own.max_registers.is_none()
            && own.max_threads.is_none()
            && own.required_block.is_none();
        let limit =
            self.flags.max_registers.filter(|_| is_unbounded && self.virtual_arch().is_some());
        limit.map(|limit| limit.max(LEAST_REGISTER_LIMIT))
    }
}

/// The switches to assume where no command is known, so that code which tests for them is analysed.
pub(super) fn assumed_flags() -> Flags {
    Flags { switches: [Switch::ExtendedLambda].into(), ..Flags::default() }
}
