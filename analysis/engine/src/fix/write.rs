//! Writes fixed files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_ir::Problem;
use rustc_hash::FxHashSet;
use tempfile::{NamedTempFile, TempPath};

use super::{FileChange, Fixed};
use crate::inputs::folder_of;

impl Fixed {
    /// Replaces each file atomically, and returns a problem for each that was left alone. Files that
    /// one fix edits together are all left alone if one of them cannot be written.
    pub fn write(&self) -> Vec<Problem> {
        let not_fixed = |path: &Path, cause| Problem::in_file(path, format!("not fixed: {cause}"));
        let (mut copies, mut problems) = (Vec::new(), Vec::new());
        for change in &self.changes {
            match fixed_copy(change) {
                Ok(copy) => copies.push((&change.path, copy)),
                Err(cause) => problems.push(not_fixed(&change.path, cause)),
            }
        }
        let spared = self.edited_with(problems.iter().filter_map(|problem| problem.file.as_ref()));
        for (path, (copy, original)) in copies {
            let written = match spared.contains(path) {
                true => Err("a fix also edits a file that cannot be written".to_owned()),
                false => copy.persist(original).map_err(|error| describe(error.error)),
            };
            problems.extend(written.err().map(|cause| not_fixed(path, cause)));
        }
        problems
    }

    /// These files, and all that a chain of fixes links to them.
    fn edited_with<'a>(&self, files: impl Iterator<Item = &'a Arc<Path>>) -> FxHashSet<Arc<Path>> {
        let mut linked: FxHashSet<Arc<Path>> = files.cloned().collect();
        let mut known = 0;
        while std::mem::replace(&mut known, linked.len()) < linked.len() {
            for (_, fix) in &self.applied {
                if fix.edits.iter().any(|edit| linked.contains(&edit.span.file)) {
                    linked.extend(fix.edits.iter().map(|edit| edit.span.file.clone()));
                }
            }
        }
        linked
    }
}

fn describe(error: std::io::Error) -> String {
    error.kind().to_string()
}

/// A fixed copy with the file's owner and permissions, and the path that it is to replace. That is
/// where a link leads, so a link stays a link.
fn fixed_copy(change: &FileChange) -> Result<(TempPath, PathBuf), String> {
    let path = change.path.canonicalize().map_err(describe)?;
    let bytes = change.splice(&std::fs::read(&path).map_err(describe)?)?;
    let metadata = std::fs::metadata(&path).map_err(describe)?;
    if metadata.permissions().readonly() {
        return Err("it is read-only".to_owned());
    }
    let mut copy = NamedTempFile::new_in(folder_of(&path)).map_err(describe)?;
    copy.write_all(&bytes).map_err(describe)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only a privileged user may give a file away, and only such a user needs to.
        let _ = fchown(copy.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    copy.as_file().set_permissions(metadata.permissions()).map_err(describe)?;
    copy.as_file().sync_all().map_err(describe)?;
    Ok((copy.into_temp_path(), path))
}
