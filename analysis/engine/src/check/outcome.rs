//! What a check returns.

use gpulint_evidence::BinaryContents;
use gpulint_evidence::report::KernelReport;
use gpulint_hardware::Target;
use gpulint_ir::Problem;
use gpulint_rules::Finding;

use super::Coverage;
use crate::plan::CheckedInput;

/// Everything is in a deterministic order, and every path is absolute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// By file, then position. Each is here once, however many instances and units lead to it.
    pub findings: Vec<Finding>,
    /// By file, line, instance, shape and target. Empty for [`Detail::Findings`].
    pub kernels: Vec<KernelReport>,
    /// Inputs and settings that could not be read, and internal failures. They mean exit status 2.
    pub errors: Vec<Problem>,
    /// What limits the analysis without being an error, such as a header that was not found.
    pub notes: Vec<Problem>,
    pub coverage: Coverage,
    pub inputs: Vec<CheckedInput>,
    /// The names of the overrides' arguments that no kernel has.
    pub unused_arguments: Vec<String>,
    /// What each binary among the inputs holds.
    pub binaries: Vec<BinaryContents>,
    /// Every target that something was analysed for.
    pub targets: Vec<Target>,
}
