//! Settings: `gpulint.toml`, and the flags or editor settings that override it.

mod file;
mod given;
mod names;
mod resolved;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use file::settings_schema;
pub use given::LaunchValues;
use gpulint_evidence::CompileMode;
use gpulint_hardware::Target;
pub use names::select_rules;
pub use resolved::Settings;
pub(crate) use resolved::{FILE_NAME, candidates, of_folder};

/// What the user asks for on the command line or in the editor. It wins over `gpulint.toml`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub config: ConfigChoice,
    /// Empty leaves the choice to the settings, the compile database and the input.
    pub targets: Vec<Target>,
    /// Absolute.
    pub includes: Vec<PathBuf>,
    /// `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    pub standard: Option<CppStandard>,
    /// The block shape of kernels whose launch is not known.
    pub block: Option<[u32; 3]>,
    /// For every kernel.
    pub launch: LaunchValues,
    /// Exactly these rules, as [`select_rules`] names them.
    pub select: Option<Vec<&'static str>>,
    pub ignore: Vec<&'static str>,
    pub compile: Option<CompileMode>,
    /// What is compiled where neither `compile` nor `gpulint.toml` gives a mode.
    pub compile_scope: CompileScope,
    /// Programs are named here only: no file of a project can choose one.
    pub nvcc: Option<PathBuf>,
    pub host_compiler: Option<PathBuf>,
    pub no_cache: bool,
    /// An Nsight Compute export.
    pub profile: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ConfigChoice {
    /// The nearest `gpulint.toml` above each input.
    #[default]
    Nearest,
    File(PathBuf),
    None,
}

/// The source files to which the mode of compiling applies. The others are not compiled.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum CompileScope {
    #[default]
    All,
    /// The files that the user named, as opposed to those found in a folder.
    Named(Arc<BTreeSet<PathBuf>>),
}

impl CompileScope {
    pub fn contains(&self, file: &Path) -> bool {
        *self == Self::All || self.names(file)
    }

    pub(crate) fn names(&self, file: &Path) -> bool {
        matches!(self, Self::Named(files) if files.contains(file))
    }
}

/// A C++ standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
pub enum CppStandard {
    #[serde(rename = "c++11")]
    Cpp11 = 11,
    #[serde(rename = "c++14")]
    Cpp14 = 14,
    #[serde(rename = "c++17")]
    Cpp17 = 17,
    #[serde(rename = "c++20")]
    Cpp20 = 20,
    #[serde(rename = "c++23")]
    Cpp23 = 23,
}

impl std::str::FromStr for CppStandard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let all = [Self::Cpp11, Self::Cpp14, Self::Cpp17, Self::Cpp20, Self::Cpp23];
        let is_named = |it: &Self| text.trim_start_matches("c++").parse() == Ok(*it as u8);
        all.into_iter().find(is_named).ok_or("the choices are c++11, c++14, c++17, c++20 and c++23")
    }
}
