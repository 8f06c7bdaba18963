//! The files that no output may replace.

use std::path::Path;

use super::{BUILD_FILES, FileKind};
use crate::inputs::files::Stamp;
use crate::inputs::project::is_compiled_input;
use crate::inputs::{Session, files};

/// Whether an existing file is source or compiled code, or describes a build, or whether the requests
/// so far have looked at it under any name.
pub(crate) fn is_input(session: Session<'_>, file: &Path) -> bool {
    let is_input_by_kind = |path: &Path| {
        FileKind::of(path).is_some()
            || is_compiled_input(path)
            || BUILD_FILES.iter().chain(&["compile_commands.json"]).any(|name| path.ends_with(name))
            || path.extension().is_some_and(|extension| extension == "rsp")
    };
    let resolved = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let is_same = |other: &Path| same_file::is_same_file(file, other).unwrap_or(false);
    // A Triton cache is read as a whole, and not file by file.
    let holds_it = |folder: &Path| {
        folder.canonicalize().is_ok_and(|folder| resolved.starts_with(folder))
            && is_compiled_input(folder)
    };
    let stamp = Stamp::of(file);
    let mut known = files::known(session.db).into_iter();
    is_input_by_kind(file)
        || is_input_by_kind(&resolved)
        || session.overrides().profile.as_deref().is_some_and(is_same)
        || known.any(|(path, other)| match other {
            Stamp::Folder => holds_it(&path),
            _ => other == stamp && is_same(&path),
        })
}
