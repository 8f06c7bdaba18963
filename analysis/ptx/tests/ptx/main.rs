//! The PTX front end, from text to IR.

mod bad_input;
mod compilers;
mod inline_asm;
mod instructions;
mod module;
mod requirements;
mod values;

use std::path::{Path, PathBuf};
use std::process::Command;

use gpulint_ir::{Function, Op, Span};
use gpulint_ptx::{LowerOptions, Module, PtxKernel};

/// The registers and memory that the bodies in these tests may use.
const DECLARATIONS: &str = ".reg .pred %p<9>; .reg .b16 %h<9>; .reg .b32 %r<9>; .reg .b64 %rd<9>; \
    .reg .f32 %f<9>; .reg .f64 %fd<9>; .shared .align 16 .b8 tile[4096];";

fn kernels(text: &str) -> Vec<PtxKernel> {
    Module::parse(text).lower(&LowerOptions::default())
}

fn entry_text(body: &str) -> String {
    format!(".entry k(.param .u64 k_param_0, .param .u32 k_param_1) {{ {DECLARATIONS}\n{body}\n}}")
}

/// A kernel of a 64-bit and a 32-bit parameter.
fn kernel_of(body: &str) -> PtxKernel {
    kernels(&entry_text(body)).remove(0)
}

fn entry(kernel: &PtxKernel) -> &Function {
    let program = &kernel.lowered.program;
    program.function(program.entries[0])
}

fn ops(function: &Function) -> impl Iterator<Item = &Op> {
    function.instructions().map(|instruction| &instruction.op)
}

/// The lines of the PTX text that a source line gave rise to, with all that was inlined into it.
fn text_lines(kernel: &PtxKernel, file: &Path, line: u32) -> Vec<u32> {
    let is_there = |span: &Span| span.start.line == line && *span.file == *file;
    let runs = kernel.lines.iter();
    runs.filter(|run| kernel.lowered.map.stack(&[run.site]).any(is_there))
        .flat_map(|run| run.text.clone())
        .collect()
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// Runs a tool that must be there, and returns its output or its complaint.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}; run scripts/install-tools"));
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}
