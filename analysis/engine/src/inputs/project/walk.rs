//! Walks folders, honouring `.gitignore`.

use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_evidence::Preferences;
use gpulint_ir::Problem;
use gpulint_toolchain::TritonEntry;
use ignore::WalkBuilder;

use super::{FileKind, index};
use crate::inputs::files::Stamp;
use crate::inputs::language::HostLanguage;
use crate::inputs::{Session, files};

/// The files that some paths stand for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    /// Sorted, and each once.
    pub files: Vec<Arc<Path>>,
    pub errors: Vec<Problem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Depth {
    /// The folder's own files.
    Flat,
    Shallow,
    Whole,
}

impl Depth {
    /// The levels to descend, and the entries after which a listing gives up.
    fn limits(self) -> (Option<usize>, usize) {
        match self {
            Self::Flat => (Some(1), 2_000),
            Self::Shallow => (Some(3), 2_000),
            Self::Whole => (None, 500_000),
        }
    }
}

fn walker(folder: &Path) -> WalkBuilder {
    let mut builder = WalkBuilder::new(folder);
    builder.require_git(false).git_global(false);
    builder
}

/// Links to files count. Links to folders are not followed, so no walk can loop.
fn is_file(entry: &ignore::DirEntry) -> bool {
    let is_file = |kind: FileType| kind.is_file() || kind.is_symlink() && entry.path().is_file();
    entry.file_type().is_some_and(is_file)
}

fn is_source(entry: &ignore::DirEntry) -> bool {
    FileKind::of(entry.path()).is_some() && is_file(entry)
}

/// A file in another language that has GPU code. Few get past the quick test, and no other is kept in memory.
fn embeds_code(session: Session<'_>, language: &HostLanguage, path: &Path) -> bool {
    files::read_text(path).is_ok_and(|(text, _)| (language.may_hold_code)(&text))
        && session.embedded_units(path) > 0
}

/// Such a folder is one input, and is not walked.
pub(crate) fn is_triton_cache(folder: &Path) -> bool {
    FileKind::of(folder).is_none() && TritonEntry::find(folder).next().is_some()
}

/// The source files and headers below a folder, sorted.
pub(crate) fn list(folder: &Path, depth: Depth) -> Vec<Arc<Path>> {
    let (levels, most_entries) = depth.limits();
    let entries = walker(folder).max_depth(levels).build().take(most_entries).flatten();
    let sources = entries.filter(is_source);
    let mut files: Vec<Arc<Path>> = sources.map(|entry| entry.into_path().into()).collect();
    files.sort();
    files
}

/// The files to check for the paths that the user named.
pub(crate) fn inputs(session: Session<'_>, paths: &[PathBuf]) -> Inputs {
    let mut inputs = Inputs::default();
    for path in paths {
        match files::stamp(session.db, path) {
            _ if files::exists(session.db, path) => inputs.files.push(path.as_path().into()),
            Stamp::Folder if is_triton_cache(path) => inputs.files.push(path.as_path().into()),
            Stamp::Folder => walk(session, path, &mut inputs),
            Stamp::Missing => inputs.errors.push(Problem::in_file(path, "no such file or folder")),
            _ => inputs.errors.push(Problem::in_file(path, "not a regular file")),
        }
    }
    inputs.files.sort();
    inputs.files.dedup();
    inputs
}

fn walk(session: Session<'_>, folder: &Path, inputs: &mut Inputs) {
    let mut candidates: Vec<Arc<Path>> = Vec::new();
    for entry in walker(folder).build() {
        session.stop_if_cancelled();
        match entry {
            Ok(entry) if is_source(&entry) => candidates.push(entry.into_path().into()),
            Ok(entry) if HostLanguage::of(entry.path()).is_some() && is_file(&entry) => {
                candidates.push(entry.into_path().into());
            }
            Ok(_) => {}
            Err(error) => inputs.errors.extend(unreadable(&error, folder)),
        }
    }
    let wanted = session.map(candidates, |session, path| {
        let is_cuda = FileKind::of(&path) == Some(FileKind::Device)
            || path.extension().is_some_and(|extension| extension == "cuh");
        let is_wanted = !session.settings(&path).excludes(&path)
            && match HostLanguage::of(&path) {
                Some(language) => embeds_code(session, language, &path),
                None => is_cuda || index::has_device_code(session.db, &path),
            };
        is_wanted.then_some(path)
    });
    inputs.files.extend(wanted.into_iter().flatten());
}

/// A folder that cannot be listed. A line of `.gitignore` that makes no sense is skipped, as git does.
fn unreadable(error: &ignore::Error, folder: &Path) -> Option<Problem> {
    let cause = format!("cannot be read: {}", error.io_error()?.kind());
    match error {
        ignore::Error::WithPath { path, .. } => Some(Problem::in_file(path, cause)),
        ignore::Error::WithDepth { err, .. } => unreadable(err, folder),
        _ => Some(Problem::in_file(folder, cause)),
    }
}
