//! Everything between gpulint and the vendors' tools and file formats.
//!
//! [`Toolchain`] finds and runs compilers and disassemblers, behind a disk cache. The rest only
//! reads files: [`CompileDatabase`], and the device code inside a binary ([`read_images`]).
//!
//! A linted project is untrusted. It never chooses a program, a working directory or a word of a
//! command line: tools run in a temporary folder with a cleaned environment, and the project's text,
//! paths and macros reach them as the contents of files with fixed names.

mod binary;
mod cache;
mod database;
mod driver;
mod environment;
mod error;
mod files;
mod flags;
mod headers;
mod limits;
mod listing;
mod process;
mod profile;
mod remarks;
mod resources;
mod search;
mod signals;
mod torch;
mod triton;
mod workspace;

pub use binary::{BinaryError, Image, ImageKind, is_binary, read_images, read_resources};
pub use cache::Cache;
pub use database::{BuildTarget, CompileCommand, CompileDatabase, DatabaseError};
pub use driver::{
    CompileRequest, CompilerOutput, DisassemblyDetail, ToolOptions, ToolStatus, Toolchain,
};
pub use environment::Environment;
pub use error::ToolError;
pub use flags::{Compiler, Flags, Language, Macro, Switch};
pub use gpulint_ir::normalize;
pub use limits::address_space_limit;
pub use listing::{Direction, Disassembly, InstructionKind, MachineInstruction, SourceLine};
pub use process::Cancellation;
pub use profile::{Measured, Measurement, Profile};
pub use remarks::PtxasRemark;
pub use resources::KernelResources;
pub use search::Executable;
pub use torch::{holds_torch, is_torch_header, torch_include_dirs};
pub use triton::{Origin, PythonFunction, PythonModule, TritonEntry, TritonKernel};
