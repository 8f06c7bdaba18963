//! Runs the real compilers that `scripts/install-tools` puts under `.tools/`.

mod amd;
mod binaries;
mod nvidia;

use std::path::{Path, PathBuf};
use std::process::Command;

use gpulint_toolchain::{
    Cancellation, CompileRequest, CompilerOutput, Environment, Flags, Language, ToolError,
    ToolOptions, Toolchain,
};

fn repository(path: &str) -> PathBuf {
    gpulint_toolchain::normalize(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path))
}

fn tool(path: &str) -> PathBuf {
    let tool = repository(".tools").join(path);
    assert!(tool.exists(), "{} is missing: run scripts/install-tools", tool.display());
    tool
}

/// No cache, and the toolkit `cuda13` or `cuda12`.
fn options(toolkit: &str) -> ToolOptions {
    let environment = Environment::of_process().with("ROCM_PATH", tool("rocm"));
    ToolOptions { nvcc: Some(tool(toolkit)), cache: None, environment, ..ToolOptions::default() }
}

fn compile(
    toolchain: &Toolchain,
    path: &Path,
    text: &str,
    flags: &Flags,
    target: &str,
) -> Result<CompilerOutput, ToolError> {
    let is_hip = path.extension().is_some_and(|extension| extension == "hip");
    let language = if is_hip { Language::Hip } else { Language::Cuda };
    let request = CompileRequest {
        path,
        text,
        language,
        flags,
        target: target.parse().unwrap(),
        instances: &[],
    };
    toolchain.compile(&request, &Cancellation::default())
}

/// Runs a program in a folder, and returns all that it printed.
fn run(folder: &Path, program: impl AsRef<Path>, arguments: &str) -> String {
    let mut command = Command::new(program.as_ref());
    let output = command.current_dir(folder).args(arguments.split_whitespace()).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}: {printed}");
    printed
}
