//! PTX parsing and lowering to IR.
//!
//! [`Module::parse`] only indexes a file: it finds the functions and variables, and skips their
//! bodies. [`Module::lower`] then makes one self-contained program of each `.entry`, with the
//! functions and objects that it reaches. [`lower_inline_asm`] sends the text of an `asm` statement
//! through the same instruction lowering.
//!
//! Nothing here fails. Text that is not understood becomes an `Op::Unsupported` where it stands, and
//! the rest of the file is unaffected.

mod amd_asm;
mod asm_effect;
mod demangle;
mod files;
mod inline_asm;
mod kernel;
mod lower;
mod objects;
mod parse;
mod pointers;
mod requirements;
mod sites;
mod slice;
mod unit;
mod unknown;

pub use demangle::{Demangled, demangle, split_signature};
pub use files::{is_toolkit_file, unescape};
pub use inline_asm::{BoundOperand, InlineAsm, lower_inline_asm};
pub use kernel::{LineRun, LowerOptions, PtxKernel};
pub use parse::{Module, ParseError};
pub use unknown::UnknownInstruction;
