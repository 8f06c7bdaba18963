//! Tells the user's own code from a library's.

use std::path::{Path, PathBuf};

use gpulint_evidence::Preferences;

use super::{BUILD_FILES, root, submodules};
use crate::inputs::{Session, files, folder_of, settings};

const PACKAGE_FOLDERS: [&str; 2] = ["site-packages", "dist-packages"];
/// The include folder of CuTe, CUTLASS, CUB, Thrust and libcu++, each with an entry that it holds.
const TEMPLATE_LIBRARIES: [(&str, &str); 5] = [
    ("cute", "config.hpp"),
    ("cutlass", "cutlass.h"),
    ("cub", "cub.cuh"),
    ("thrust", "version.h"),
    ("cuda", "std"),
];

/// Whether `file` is a library's, for code that is checked in the folder `checked`.
///
/// It is if it lies outside that project, under one of the build's `-isystem` folders, among Python's
/// installed packages, in a submodule, in an excluded folder, or in one of NVIDIA's template libraries.
/// None of these counts where `checked` lies in it too. A link counts as what it leads to.
pub(crate) fn is_library(
    session: Session<'_>,
    file: &Path,
    checked: &Path,
    system_folders: &[PathBuf],
) -> bool {
    let db = session.db;
    let is_excluded = settings::of_folder(db, files::file(db, checked)).excludes(file)
        || session.settings(file).excludes(file);
    let project = resolved(&root(db, checked).folder);
    let (file, checked) = (resolved(file), resolved(checked));
    let system_folders: Vec<PathBuf> = system_folders.iter().map(|each| resolved(each)).collect();
    let starts_library = |folder: &Path| {
        system_folders.iter().any(|system| system == folder)
            || PACKAGE_FOLDERS.iter().any(|name| folder.ends_with(name))
            || is_submodule(session, folder, &project)
    };
    let in_template_library = |path: &Path| path.ancestors().any(is_template_library);
    let mut apart = folder_of(&file).ancestors().take_while(|folder| !checked.starts_with(folder));
    is_excluded
        || !file.starts_with(&project)
        || apart.any(starts_library)
        || in_template_library(&file) && !in_template_library(&checked)
}

/// A path with its links followed, as far as it exists: a buffer need not be on disk.
fn resolved(path: &Path) -> PathBuf {
    let through =
        |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(through).unwrap_or_else(|| path.to_owned())
}

/// An exported tree has only the entry in `.gitmodules`.
fn is_submodule(session: Session<'_>, folder: &Path, project: &Path) -> bool {
    // A plain folder of checkouts is no project that they could be parts of.
    let is_project = BUILD_FILES.iter().chain(&[".git"]).any(|name| project.join(name).exists());
    is_project && folder.join(".git").exists()
        || submodules(session, project).iter().any(|entry| project.join(&entry.path) == folder)
}

/// The name alone is not enough: projects keep their own kernels in `cuda/` and `cutlass/`.
fn is_template_library(folder: &Path) -> bool {
    TEMPLATE_LIBRARIES.iter().any(|(name, entry)| {
        let is_included = *name != "cuda" && folder_of(folder).ends_with("include");
        folder.ends_with(name) && (is_included || folder.join(entry).exists())
    })
}
