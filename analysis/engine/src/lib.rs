//! The incremental analysis that the command line and the server share.
//!
//! An [`Engine`] takes changes, and a [`Snapshot`] answers questions on any thread. Data flows through
//! these stages in turn. A stage imports only earlier ones, which `scripts/lint` checks.
//!
//! | Stage | Gives |
//! |---|---|
//! | `inputs` | the files, the settings and the build's flags |
//! | `frontend` | one translation unit, lowered, with a summary of what its host code launches |
//! | `plan` | which units to read, and which instances to analyse in each |
//! | `lower` | those instances, under their launches |
//! | `evaluate` | their facts, from the evaluator and from a compiler |
//! | `check` | the findings, each once, and the reports |
//! | `fix` | the edits that pass all this again on a copy |

mod check;
mod engine;
mod evaluate;
mod fix;
mod frontend;
mod impact;
mod inputs;
mod lower;
mod plan;
mod snapshot;
#[cfg(test)]
mod tests;

pub use check::{Coverage, Outcome};
pub use engine::Engine;
pub use evaluate::{CompileJob, CompileObstacle, CompileResult, toolchain};
pub use fix::{FileChange, Fixed, Writable};
pub use gpulint_evidence::report::{
    AccessReport, BarrierReport, BranchReport, Gap, KernelReport, LaunchReport, LineCount,
    PipelineReport, RoleReport, TimeReport,
};
pub use gpulint_evidence::{BinaryContents, BinaryImage, CompileMode, Detail};
pub use gpulint_hardware as hardware;
pub use gpulint_hardware::Target;
pub use gpulint_ir::{BranchKind, Feature, KernelAttributes, Name, Position, Problem, Space, Span};
pub use gpulint_rules::{
    BlockSource, Category, Edit, Evidence, Finding, Fix, Gain, Label, Listing, ListingLine,
    Occurrence, Resources, Rule, Safety, Severity, SourceText, Spills, phrase,
};
pub use gpulint_syntax::{LexemeKind, decode, lexemes};
pub use gpulint_timing::{Bound, Estimate, HardwareUnit, Improvement, Roofline};
pub use gpulint_toolchain::{Cancellation, ImageKind};
pub use gpulint_warp::{
    AccessForm, Arm, MeanCost, Operation, RoleWork, Sample, Split, Stride, Undecided,
    describe_trace,
};
pub use impact::Impact;
pub use inputs::files::DiskProbe;
pub use inputs::language::may_embed_code;
pub use inputs::project::{Inputs, is_build_file, is_compiled_input, is_header, is_source};
pub use inputs::settings::{
    CompileScope, ConfigChoice, CppStandard, LaunchValues, Overrides, Settings, select_rules,
    settings_schema,
};
pub use inputs::threads::{ThreadRefused, on_each_thread, start_threads};
pub use inputs::{Cancellable, Cancelled};
pub use plan::{CheckedInput, Progress};
pub use snapshot::{Canceller, Snapshot};
