//! `gpulint/status`: how much of a document was analysed, so that silence does not pass for a pass.

use gpulint_engine::Cancellable;
use gpulint_present::{count, distinct};

use super::obstacle;
use crate::protocol::Status;
use crate::view::View;

const MOST_NOTES: usize = 8;

pub(crate) fn of(view: &View) -> Cancellable<Status> {
    let (outcome, coverage) = (&view.outcome, &view.outcome.coverage);
    Ok(Status {
        uri: view.document.uri.clone(),
        targets: outcome.targets.iter().map(ToString::to_string).collect(),
        kernels: coverage.kernels,
        notes: notes(view),
        complete: outcome.errors.is_empty() && coverage.whole == coverage.kernels,
        obstacle: obstacle::of(view)?,
    })
}

pub(super) fn notes(view: &View) -> Vec<String> {
    let (outcome, coverage) = (&view.outcome, &view.outcome.coverage);
    let summary = format!(
        "{}: {} fully analysed, {} with a known launch, {} compiled.",
        count(coverage.kernels, "kernel"),
        coverage.whole,
        coverage.launched,
        coverage.compiled,
    );
    let gaps = (coverage.reasons.iter())
        .map(|(reason, kernels)| format!("Not analysed in {}: {reason}", count(kernels, "kernel")));
    let errors = outcome.errors.iter().map(ToString::to_string);
    let notes = outcome.notes.iter().map(|note| obstacle::with_settings(&note.message));
    let mut notes = distinct(std::iter::once(summary).chain(errors).chain(gaps).chain(notes));
    notes.truncate(MOST_NOTES);
    notes
}
