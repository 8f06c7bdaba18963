//! Whole programs: which kernels and host functions there are, and their IR gathered into one piece.

mod assumptions;
mod exports;
mod host;
mod kernels;
mod link;
mod recursion;

pub use exports::symbol_word;
pub use host::{HostGraph, may_run_on_host};
pub use kernels::KernelDefinition;
pub use link::Linked;
