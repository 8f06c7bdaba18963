//! What a check returns.

use std::path::Path;
use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::{Name, Position};
use gpulint_rules::Finding;

use crate::session::Session;
use crate::{KernelReport, settings};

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
    /// What each binary among the inputs holds.
    pub binaries: Vec<BinaryContents>,
    /// Every target that something was analysed for.
    pub targets: Vec<Target>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Findings,
    /// The findings, and a report for each kernel.
    Reports,
}

/// An error or a note about a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Problem {
    pub file: Option<Arc<Path>>,
    pub position: Option<Position>,
    /// The cause, without the file's name.
    pub message: String,
}

impl Problem {
    pub fn general(message: impl Into<String>) -> Self {
        Self { file: None, position: None, message: message.into() }
    }

    pub fn in_file(file: &Path, message: impl Into<String>) -> Self {
        Self { file: Some(file.into()), position: None, message: message.into() }
    }

    pub fn at(file: &Path, position: Position, message: impl Into<String>) -> Self {
        Self { position: Some(position), ..Self::in_file(file, message) }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.file, self.position) {
            (Some(file), Some(at)) => write!(out, "{}:{}: ", file.display(), at.line)?,
            (Some(file), None) => write!(out, "{}: ", file.display())?,
            (None, _) => {}
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

/// How much was analysed. A template counts as one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub kernels: usize,
    /// Kernels of which every instance was analysed to the end.
    pub whole: usize,
    /// Kernels of which an instance has its block from a launch.
    pub launched: usize,
    /// Kernels of which an instance has the compiler's evidence.
    pub compiled: usize,
    /// Template instances that were left out to stay within the budget.
    pub instances_left_out: usize,
    /// The first reason of each kernel that is not whole, with how many share it, commonest first.
    pub reasons: Vec<(Name, usize)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckedInput {
    pub path: Arc<Path>,
    /// The source files that its results rest on, itself included, sorted.
    pub reads: Vec<Arc<Path>>,
    /// The headers that those name and that were not found.
    pub missing: Vec<String>,
    /// The settings, Makefiles and options files that apply to it, or would if they were there.
    pub configuration: Vec<Arc<Path>>,
    /// The compile databases that gave it flags.
    pub databases: Vec<Arc<Path>>,
    /// The kernels and host functions through which another file can become one of `reads`.
    pub names: Vec<Name>,
}

impl CheckedInput {
    /// Compiled code, or the Python file of Triton kernels.
    pub(crate) fn of_binary(session: Session<'_>, path: Arc<Path>) -> Self {
        Self {
            reads: vec![path.clone()],
            missing: Vec::new(),
            configuration: settings::candidates(session.db, &path),
            databases: Vec::new(),
            names: Vec::new(),
            path,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BinaryContents {
    pub path: Arc<Path>,
    pub images: Vec<BinaryImage>,
}

/// The device code of one translation unit for one architecture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BinaryImage {
    /// The member of the archive that holds it.
    pub member: Option<String>,
    pub kind: gpulint_toolchain::ImageKind,
    pub arch: String,
    pub kernels: usize,
}

/// The files that some paths stand for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    /// Sorted, and each once.
    pub files: Vec<Arc<Path>>,
    pub errors: Vec<Problem>,
}

/// How far a check has come. It is reported from worker threads.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// `reading`, `analysing` or `compiling`. The counts start again with each.
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
    pub file: &'a Path,
}

/// The errors and notes of one part of a check.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Problems {
    pub errors: Vec<Problem>,
    pub notes: Vec<Problem>,
}

impl Problems {
    pub fn extend(&mut self, other: &Self) {
        self.errors.extend_from_slice(&other.errors);
        self.notes.extend_from_slice(&other.notes);
    }
}
