//! `check --fix` and `check --diff`. The engine chooses and verifies the fixes; this applies them.

use std::path::Path;

use anyhow::Result;
use gpulint_engine::phrase::count;
use gpulint_engine::{Detail, FileChange, Safety};
use similar::TextDiff;

use crate::Status;
use crate::arguments::Analysis;
use crate::output::{self, Document};
use crate::session::Session;

/// Writes the fixed files, and returns how many findings were mended. Fixed stdin goes to stdout,
/// changed or not, and then no file is written.
pub fn apply(session: &mut Session, safety: Safety) -> Result<usize> {
    let fixed = session.host.snapshot().fix_all(&session.inputs.files, safety)?;
    let mut written = Vec::new();
    if let Some((path, original)) = session.stdin.clone() {
        let change = fixed.changes.iter().find(|change| *change.path == *path);
        let text = change.map_or_else(|| original.to_string(), |change| change.after.clone());
        session.host.set_buffer(&path, text.as_str().into());
        Document::Exact(text).print()?;
        written.extend(change.map(|change| &change.path));
    } else {
        for change in &fixed.changes {
            match change.write() {
                Ok(()) => written.push(&change.path),
                Err(problem) => session.inputs.errors.push(problem),
            }
            session.host.file_changed(&change.path);
        }
    }
    let fixes = fixed.applied.iter().map(|(_, fix)| fix);
    Ok(fixes.filter(|fix| fix.edits.iter().all(|edit| written.contains(&&edit.span.file))).count())
}

/// Prints a patch that `git apply` takes.
pub fn print_diff(session: &Session, safety: Safety, options: &Analysis) -> Result<Status> {
    let status = session.print_problems(&session.analyse(Detail::Findings)?);
    let sources = session.sources();
    let fixed = sources.snapshot.fix_all(&session.inputs.files, safety)?;
    let patch = fixed.changes.iter().map(|FileChange { path, before, after }| {
        let name = sources.name(path);
        let [old, new] = ["a", "b"].map(|side| format!("{side}/{}", name.trim_start_matches('/')));
        let mark = byte_order_mark(path);
        let (before, after) = (format!("{mark}{before}"), format!("{mark}{after}"));
        TextDiff::from_lines(&before, &after).unified_diff().header(&old, &new).to_string()
    });
    Document::Exact(patch.collect()).deliver(options.output.as_deref())?;
    if !options.quiet {
        for (finding, fix) in &fixed.applied {
            output::note(format_args!("{}: {}", sources.place(&finding.span), fix.title));
        }
        let more = match safety {
            Safety::Safe => {
                " (--unsafe-fixes adds those that change a layout, a launch or rounding)"
            }
            _ => "",
        };
        output::note(format_args!(
            "--fix would mend {}{more}",
            count(fixed.applied.len(), "finding")
        ));
    }
    Ok(status.max(if fixed.changes.is_empty() { Status::Clean } else { Status::Findings }))
}

/// Decoding drops it, but a patch does not apply without it.
fn byte_order_mark(file: &Path) -> &'static str {
    const MARK: &str = "\u{feff}";
    if std::fs::read(file).is_ok_and(|bytes| bytes.starts_with(MARK.as_bytes())) {
        MARK
    } else {
        ""
    }
}
