//! Gives the compiler the headers that nothing told it of: those that the source front end found, and
//! those of an installed PyTorch.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_toolchain::{
    Environment, Flags, holds_torch, is_torch_header, normalize, torch_include_dirs,
};
use rustc_hash::FxHashSet;

use crate::inputs::project::{closeness, root};
use crate::inputs::{Session, UnitSpec, folder_of};

/// The folders that the compiler searches last, for a unit that read these files.
pub(super) fn fallback_folders(
    session: Session<'_>,
    spec: &UnitSpec,
    reads: &[Arc<Path>],
    environment: &Environment,
) -> Vec<PathBuf> {
    let flags = &spec.flags;
    let mut folders = inferred_folders(session, reads, flags);
    let mut sources = reads.iter().filter_map(|path| session.source(path));
    let needs_torch = sources.any(|source| {
        gpulint_syntax::scan(&source.text).includes.iter().any(|header| is_torch_header(header))
    });
    let mut listed = flags.include_dirs.iter().chain(&flags.system_include_dirs).chain(&folders);
    if needs_torch && !listed.any(|folder| holds_torch(folder)) {
        let own = folder_of(&spec.main);
        let project = &root(session.db, own).folder;
        let above = own.ancestors().take_while(|folder| folder.starts_with(project));
        folders.extend(torch_include_dirs(environment, above));
    }
    folders
}

/// The folders that make each `#include` in `reads` lead to the file that was read for it, where
/// neither the includer's folder nor `flags` does.
fn inferred_folders(session: Session<'_>, reads: &[Arc<Path>], flags: &Flags) -> Vec<PathBuf> {
    let was_read: FxHashSet<&Path> = reads.iter().map(|path| &**path).collect();
    let mut folders: Vec<PathBuf> = Vec::new();
    for source in reads.iter().filter_map(|path| session.source(path)) {
        for header in gpulint_syntax::scan(&source.text).includes {
            let listed =
                flags.include_dirs.iter().chain(&flags.system_include_dirs).chain(&folders);
            let holds_it = |folder: &Path| was_read.contains(&*normalize(&folder.join(&header)));
            if holds_it(folder_of(&source.path)) || listed.map(PathBuf::as_path).any(holds_it) {
                continue;
            }
            let candidates = reads.iter().filter(|path| path.ends_with(&header));
            let found = candidates.max_by_key(|path| closeness(path, &source.path));
            let depth = Path::new(&header).components().count();
            folders.extend(found.and_then(|path| path.ancestors().nth(depth)).map(Path::to_owned));
        }
    }
    folders
}
