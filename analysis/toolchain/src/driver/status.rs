//! What was found, for `gpulint doctor`.

use std::path::Path;

use gpulint_hardware::Target;

use super::{CompileRequest, Toolchain, clang, nvcc};
use crate::workspace::Workspace;
use crate::{Cancellation, Executable, Flags, Language, ToolError};

#[derive(Clone, Debug)]
pub struct ToolStatus {
    pub name: &'static str,
    /// What gpulint can do with it.
    pub purpose: &'static str,
    /// The program and its version, or an error that says how to get it.
    pub found: Result<(Executable, String), ToolError>,
}

impl Toolchain {
    /// Runs each tool that was found, to ask for its version.
    pub fn statuses(&self) -> Vec<ToolStatus> {
        let tools = [
            ("nvcc", "compiled evidence for NVIDIA targets", self.nvcc.clone()),
            ("host compiler", "preprocessing for nvcc", self.host_compiler()),
            ("ptxas", "registers and spills of PTX inputs", self.cuda_tool("ptxas")),
            ("nvdisasm", "SASS, spill lines and live registers", self.cuda_tool("nvdisasm")),
            ("clang", "compiled evidence for AMD targets", self.clang()),
            ("llvm-objdump", "the ISA of AMD code objects", self.llvm_objdump()),
            ("ncu", "profiles from .ncu-rep files", self.cuda_tool("ncu")),
        ];
        let with_version =
            |program: Executable| Ok((program.clone(), self.version(&program.path)?));
        tools
            .map(|(name, purpose, found)| ToolStatus {
                name,
                purpose,
                found: found.and_then(with_version),
            })
            .into()
    }

    /// Compiles an empty kernel, which shows whether the tools work together.
    pub fn try_compiling(&self, target: Target) -> Result<(), ToolError> {
        let request = CompileRequest {
            path: Path::new("/probe.cu"),
            text: "__global__ void probe() {}",
            language: Language::Cuda,
            flags: &Flags::default(),
            target,
            instances: &[],
        };
        self.without_cache().compile(&request, &Cancellation::default()).map(drop)
    }

    fn version(&self, program: &Path) -> Result<String, ToolError> {
        let text =
            self.run(program, &["--version"], &Workspace::new()?, &Cancellation::default())?.stdout;
        let is_number =
            |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
        let plain = || text.split([' ', '\n', '-', ')']).find(is_number);
        Ok(nvcc::version(&text)
            .or(clang::version(&text))
            .or_else(plain)
            .unwrap_or("unknown")
            .to_owned())
    }
}
