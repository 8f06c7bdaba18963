//! The incremental analysis that the command line and the server share.
//!
//! A [`Host`] takes changes, and a [`Snapshot`] answers questions on any thread. A check runs through
//! these modules in turn:
//!
//! | Module | Its step |
//! |---|---|
//! | `project`, `settings` | which files there are, and what is wanted of them |
//! | `unit` | one run of the front end over a translation unit |
//! | `plan` | which units to read, and which instances to analyse in each |
//! | `prepare` | those instances, lowered, under their launches |
//! | `evaluation`, `compiled` | their facts, from the evaluator and from a compiler |
//! | `verdict` | the rules and the reports of one unit |
//! | `check`, `findings` | the whole, with each finding once |
//! | `fix` | the same again on an edited copy |

mod check;
mod compiled;
mod database;
mod evaluation;
mod files;
mod findings;
mod fix;
mod host;
#[cfg(test)]
mod incremental_tests;
mod outcome;
mod plan;
mod prepare;
mod project;
mod report;
mod session;
mod settings;
mod snapshot;
mod threads;
mod unit;
mod verdict;

pub use compiled::{CompileJob, CompileResult, is_input as is_compiled_input, toolchain};
pub use files::DiskProbe;
pub use fix::{FileChange, Fixed, Writable};
pub use gpulint_hardware as hardware;
pub use gpulint_hardware::Target;
pub use gpulint_ir::{BranchKind, Feature, KernelAttributes, Name, Position, Space, Span};
pub use gpulint_rules::{
    BlockSource, Category, Edit, Evidence, Finding, Fix, Label, Listing, ListingLine, Resources,
    Rule, Safety, Severity, SourceText, Spills, phrase,
};
pub use gpulint_syntax::decode;
pub use gpulint_toolchain::{Cancellation, ImageKind};
pub use gpulint_warp::{
    AccessForm, Arm, MeanCost, Operation, Sample, Split, Stride, Undecided, Work,
};
pub use host::Host;
pub use outcome::*;
pub use project::{is_build_file, is_header, is_source};
pub use report::*;
pub use settings::*;
pub use snapshot::*;
pub use threads::{ThreadRefused, start_threads};
