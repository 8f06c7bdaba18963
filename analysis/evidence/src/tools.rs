//! What a caller gives to every job: the tools, and what the user wants of them.

use std::path::Path;

use gpulint_hardware::{Target, Vendor};
use gpulint_ir::{Problem, Problems};
use gpulint_rules::Kernel;
use gpulint_toolchain::{Cancellation, ToolError, Toolchain};
use rayon::ThreadPool;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

/// Whether to use the vendor's compiler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CompileMode {
    /// Where a compiler is found.
    #[default]
    Auto,
    /// It is an error if the compiler cannot be used.
    Always,
    /// Source analysis only.
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Findings,
    /// The findings, and a report for each kernel.
    Reports,
}

/// The settings that apply to one input.
pub trait Preferences: Send + Sync {
    /// Empty leaves the choice to the input.
    fn targets(&self) -> &[Target];
    /// The most instances of one template whose accesses are evaluated.
    fn max_instances(&self) -> usize;
    /// The block shape for a kernel whose launch gives none.
    fn block(&self, kernel: &Kernel) -> Option<[u32; 3]>;
    fn excludes(&self, file: &Path) -> bool;
}

#[derive(Clone)]
pub struct Tools {
    pub toolchain: Toolchain,
    pub mode: CompileMode,
    pub detail: Detail,
    pub stop: Cancellation,
    /// Gives the threads to spread a job over, if there are any.
    pub workers: fn() -> Option<&'static ThreadPool>,
}

impl Tools {
    /// Whether `file` can be compiled for a vendor. Having no toolkit at all is normal, and is a
    /// problem only under `always`.
    pub fn has_compiler(&self, vendor: Vendor, file: &Path, problems: &mut Problems) -> bool {
        match self.toolchain.check_compiler(vendor) {
            Ok(_) => return true,
            Err(ToolError::Missing { .. }) if self.mode != CompileMode::Always => {}
            Err(error) => self.report(file, &error, problems),
        }
        false
    }

    /// Under `auto`, a compiler that fails costs only its evidence. One that runs out of time fails
    /// the run, whose result would otherwise depend on the clock.
    pub(crate) fn report(&self, file: &Path, error: &ToolError, problems: &mut Problems) {
        let is_required =
            self.mode == CompileMode::Always || matches!(error, ToolError::TimedOut { .. });
        let problem = match error {
            ToolError::Cancelled => return,
            ToolError::Missing { .. } | ToolError::MissingHostCompiler { .. } => {
                Problem::general(error.to_string())
            }
            _ if is_required => Problem::in_file(file, error.to_string()),
            _ => Problem::in_file(file, format!("no compiled evidence: {error}")),
        };
        let list = if is_required { &mut problems.errors } else { &mut problems.notes };
        list.push(problem);
    }

    /// Maps items in order, and leaves out the rest once it is stopped.
    pub(crate) fn map<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        each: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let unless_stopped = |item| (!self.stop.is_cancelled()).then(|| each(item));
        match (items.len() > 1).then(self.workers).flatten() {
            Some(workers) => workers.install(|| {
                items.into_par_iter().with_max_len(1).filter_map(&unless_stopped).collect()
            }),
            None => items.into_iter().filter_map(unless_stopped).collect(),
        }
    }
}
