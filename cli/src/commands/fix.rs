//! `check --fix` and `check --diff`. The engine chooses and verifies the fixes; this applies them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use gpulint_engine::phrase::count;
use gpulint_engine::{Detail, FileChange, Fixed, Safety, Writable};

use crate::Status;
use crate::arguments::AnalysisOptions;
use crate::output::{self, Document};
use crate::session::{Session, current_folder};
use crate::sources::with_slashes;

/// Writes the fixed files, and returns how many findings were mended. Fixed stdin goes to stdout,
/// changed or not, and then no file is written.
pub fn apply(session: &mut Session, safety: Safety) -> Result<usize> {
    let writable = if session.stdin.is_some() { Writable::Inputs } else { Writable::OwnCode };
    let fixed = session.engine.snapshot().fix_all(&session.inputs.files, safety, writable)?;
    if let Some((path, mut bytes)) = session.stdin.clone() {
        if let Some(change) = fixed.changes.first() {
            bytes = change.splice(&bytes).map_err(|cause| anyhow!("stdin: not fixed: {cause}"))?;
            session.engine.set_buffer(&path, change.after.as_str().into());
        }
        Document::Bytes(bytes).print()?;
        return Ok(fixed.applied.len());
    }
    let problems = fixed.write();
    session.engine.files_changed(fixed.changes.iter().map(|change| &*change.path));
    let is_unwritten = |file| problems.iter().any(|problem| problem.file.as_ref() == Some(file));
    let fixes = fixed.applied.iter().map(|(_, fix)| fix);
    let mended = fixes.filter(|fix| !fix.edits.iter().any(|edit| is_unwritten(&edit.span.file)));
    let mended = mended.count();
    session.inputs.errors.extend(problems);
    Ok(mended)
}

/// Prints a patch that `git apply` takes.
pub fn print_diff(session: &Session, safety: Safety, options: &AnalysisOptions) -> Result<Status> {
    let status = session.print_problems(&session.analyse(Detail::Findings)?);
    let sources = session.sources();
    let fixed = sources.snapshot.fix_all(&session.inputs.files, safety, Writable::OwnCode)?;
    let (patch, folder) = patch(session, &fixed)?;
    session.deliver(&Document::Bytes(patch))?;
    if !options.quiet {
        for (finding, fix) in &fixed.applied {
            output::note(format_args!("{}: {}", sources.place(&finding.span), fix.title));
        }
        let more = match safety {
            Safety::Safe => " (--unsafe-fixes adds those that may change a result)",
            _ => "",
        };
        output::note(format_args!(
            "--fix would mend {}{more}",
            count(fixed.applied.len(), "finding")
        ));
        if folder != current_folder()? {
            output::note(format_args!("apply the patch in {}", folder.display()));
        }
    }
    Ok(status.max(if fixed.changes.is_empty() { Status::Clean } else { Status::Findings }))
}

/// The patch, and the folder that its names start from: the nearest, from the current one up, that
/// holds every file. `git apply` takes neither a link nor a name with `..`.
fn patch(session: &Session, fixed: &Fixed) -> Result<(Vec<u8>, PathBuf)> {
    let resolved = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let changes: BTreeMap<PathBuf, &FileChange> =
        fixed.changes.iter().map(|change| (resolved(&change.path), change)).collect();
    let current = current_folder()?;
    let holds_all = |folder: &&Path| changes.keys().all(|path| path.starts_with(folder));
    let folder = current.ancestors().find(holds_all).unwrap_or(&current);
    let mut patch = Vec::new();
    for (path, change) in &changes {
        let name = with_slashes(path.strip_prefix(folder).unwrap_or(path));
        let before = match &session.stdin {
            Some((stdin, bytes)) if **stdin == *change.path => bytes.clone(),
            _ => std::fs::read(path).with_context(|| format!("cannot read {name}"))?,
        };
        let after = change.splice(&before).map_err(|cause| anyhow!("{name}: no patch: {cause}"))?;
        let mut options = diffy::DiffOptions::new();
        options
            .set_original_filename(format!("a/{name}"))
            .set_modified_filename(format!("b/{name}"));
        diffy::PatchFormatter::new()
            .suppress_blank_empty(false)
            .write_patch_into(&options.create_patch_bytes(&before, &after), &mut patch)?;
    }
    Ok((patch, folder.to_owned()))
}
