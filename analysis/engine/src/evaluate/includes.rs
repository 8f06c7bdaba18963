//! Gives the compiler the headers that the source front end found without being told where.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_toolchain::{Flags, normalize};
use rustc_hash::FxHashSet;

use crate::inputs::project::closeness;
use crate::inputs::{Session, folder_of};

/// The folders that make each `#include` in `reads` lead to the file that was read for it, where
/// neither the includer's folder nor `flags` does.
pub(super) fn inferred_folders(
    session: Session<'_>,
    reads: &[Arc<Path>],
    flags: &Flags,
) -> Vec<PathBuf> {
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
