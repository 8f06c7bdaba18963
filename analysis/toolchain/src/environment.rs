//! The environment variables that the search reads and that tools inherit.
//!
//! gpulint often runs inside the project that it lints, so a relative or empty entry of `PATH`,
//! `CUDA_HOME` or the like would let that project supply the program. Only absolute paths count.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::files::{children, name_of};

/// Where system packages and NVIDIA's and AMD's installers put toolkits.
const INSTALL_FOLDERS: [&str; 3] = ["/usr/local", "/opt", "/usr/lib"];

/// The search paths that tools inherit. `NVCC_PREPEND_FLAGS` and all else are withheld.
pub(crate) const PROGRAM_PATHS: [&str; 2] = ["PATH", "LD_LIBRARY_PATH"];
pub(crate) const INCLUDE_PATHS: [&str; 2] = ["CPATH", "CPLUS_INCLUDE_PATH"];

/// What the search may look at. The default is an empty machine.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Environment {
    pub variables: BTreeMap<OsString, OsString>,
    pub install_folders: Vec<PathBuf>,
    /// The folder above gpulint's `bin`, which is a Python environment if it came as a wheel.
    pub own_prefix: Option<PathBuf>,
}

impl Environment {
    pub fn of_process() -> Self {
        let executable = std::env::current_exe().ok();
        Self {
            variables: std::env::vars_os().collect(),
            install_folders: INSTALL_FOLDERS.map(PathBuf::from).into(),
            own_prefix: executable.and_then(|path| Some(path.parent()?.parent()?.to_owned())),
        }
    }

    pub fn with(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    pub(crate) fn value(&self, name: &str) -> Option<&OsString> {
        self.variables.get(&OsString::from(name))
    }

    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        self.value(name).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    pub(crate) fn paths(&self, name: &str) -> Vec<PathBuf> {
        let entries = self.value(name).into_iter().flat_map(std::env::split_paths);
        entries.filter(|path| path.is_absolute()).collect()
    }

    /// The installed folders named `name` and then `name-VERSION`, newest first.
    pub(crate) fn installed(&self, name: &str) -> Vec<PathBuf> {
        self.install_folders.iter().flat_map(|folder| versions(children(folder), name)).collect()
    }

    /// The `site-packages` folders of the active Python environment and of gpulint's own.
    pub(crate) fn site_packages(&self) -> Vec<PathBuf> {
        let prefixes = self.active_prefixes().chain(self.own_prefix.clone());
        prefixes.flat_map(|prefix| site_packages_of(&prefix)).collect()
    }

    pub(crate) fn active_prefixes(&self) -> impl Iterator<Item = PathBuf> {
        ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(|name| self.path(name))
    }
}

/// Where one Python environment may keep its packages.
pub(crate) fn site_packages_of(prefix: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let libraries = children(&prefix.join("lib")).into_iter();
    libraries
        .filter(|path| name_of(path).starts_with("python3"))
        .flat_map(|python| [python.join("site-packages"), python.join("dist-packages")])
}

/// The paths named `name`, `name-VERSION` or `nameVERSION`: the plain one first, then the newest.
pub(crate) fn versions(paths: Vec<PathBuf>, name: &str) -> Vec<PathBuf> {
    let version = |path: &PathBuf| match name_of(path).strip_prefix(name)? {
        "" => Some(vec![u32::MAX]),
        rest => rest.trim_start_matches('-').split('.').map(|part| part.parse().ok()).collect(),
    };
    let mut found: Vec<_> =
        paths.into_iter().filter_map(|path| Some((version(&path)?, path))).collect();
    found.sort_by(|a, b| b.0.cmp(&a.0));
    found.into_iter().map(|(_, path)| path).collect()
}
