//! Checking documents, and telling the editor the results.
//!
//! The edited document is checked at once. A change can alter others too, through a header or
//! a launch. Those are checked again, one at a time, when typing pauses, and only real differences reach the editor.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use gpulint_engine::{Cancellable, Detail, Outcome, Problem};
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::request::{
    CodeLensRefresh, InlayHintRefreshRequest, WorkspaceDiagnosticRefresh,
};
use tower_lsp::lsp_types::{Diagnostic, MessageType, PublishDiagnosticsParams, Url};

use super::{Event, Session, panic_message, spawn};
use crate::features::{diagnostics, status};
use crate::protocol::Status;
use crate::view::View;

const TYPING_PAUSE: Duration = Duration::from_millis(100);

/// The results for one version of a document.
pub(crate) struct Checked {
    pub version: i32,
    pub outcome: Arc<Outcome>,
    diagnostics: Vec<Diagnostic>,
    pub status: Status,
}

impl Checked {
    fn of(view: &View) -> Cancellable<Self> {
        Ok(Self {
            version: view.document.version,
            outcome: view.outcome.clone(),
            diagnostics: diagnostics::all(view)?,
            status: status::of(view)?,
        })
    }
}

impl Session {
    /// Starts the checks that are due, and returns when the next one will be.
    pub(super) fn start_checks(&mut self) -> Option<Instant> {
        let stale = (self.documents.values())
            .filter(|open| open.checked_at != self.revision && !open.is_being_checked);
        let (mut due, others): (Vec<_>, Vec<_>) =
            stale.partition(|open| open.is_edited() || !open.waiting.is_empty());
        let is_busy = !due.is_empty() || self.documents.values().any(|open| open.is_being_checked);
        let next = others.into_iter().max_by_key(|open| open.touched).filter(|_| !is_busy);
        let pause_ends = self.last_edit + TYPING_PAUSE;
        if next.is_some() && Instant::now() < pause_ends {
            return Some(pause_ends);
        }
        due.extend(next);
        let due: Vec<_> = due.into_iter().map(|open| open.document.uri.clone()).collect();
        due.into_iter().for_each(|uri| self.start_check(uri));
        None
    }

    fn start_check(&mut self, uri: Url) {
        let open = &self.documents[&uri];
        let (mut view, is_gpu_code) = (self.view(open, Arc::default()), open.is_gpu_code);
        let (events, revision) = (self.events.clone(), self.revision);
        self.documents.entry(uri.clone()).and_modify(|open| open.is_being_checked = true);
        spawn("check", move || {
            let path = view.document.path.clone();
            let result = catch_unwind(AssertUnwindSafe(|| {
                if is_gpu_code {
                    view.outcome = Arc::new(view.snapshot.check_open_file(&path, Detail::Reports)?);
                }
                Checked::of(&view)
            }));
            let result = result.unwrap_or_else(|panic| {
                let errors = vec![Problem::in_file(&path, panic_message(&*panic))];
                view.outcome = Arc::new(Outcome { errors, ..Outcome::default() });
                Checked::of(&view)
            });
            events.send(Event::Checked { uri, revision, result: result.ok() });
        });
    }

    pub(super) fn finish_check(&mut self, uri: Url, revision: u64, result: Option<Checked>) {
        let Some(open) = self.documents.get_mut(&uri) else { return };
        open.is_being_checked = false;
        let Some(checked) = result.filter(|_| revision == self.revision) else { return };
        let is_edited = open.is_edited();
        let previous = open.checked.take();
        let diagnostics_differ =
            previous.as_ref().is_none_or(|old| old.diagnostics != checked.diagnostics);
        if !self.abilities.pulls_diagnostics && (is_edited || diagnostics_differ) {
            let (diagnostics, version) = (checked.diagnostics.clone(), Some(checked.version));
            self.outbox.notify::<PublishDiagnostics>(PublishDiagnosticsParams {
                uri,
                diagnostics,
                version,
            });
        }
        let status_differs = previous.as_ref().is_none_or(|old| old.status != checked.status);
        let has_changed = is_edited || previous.is_none_or(|old| old.outcome != checked.outcome);
        if (has_changed || status_differs) && self.settings.sends_status {
            self.outbox.notify::<Status>(checked.status.clone());
        }
        open.checked_at = revision;
        open.checked = Some(checked);
        open.record_times();

        // After an edit, the editor asks again by itself.
        if has_changed && !is_edited {
            if self.abilities.pulls_diagnostics && diagnostics_differ {
                self.outbox.request::<WorkspaceDiagnosticRefresh>(());
            }
            self.refresh_decorations();
        }
        self.announce_errors();
    }

    pub(super) fn refresh_decorations(&self) {
        if self.abilities.refreshes_hints {
            self.outbox.request::<InlayHintRefreshRequest>(());
        }
        if self.abilities.refreshes_lenses {
            self.outbox.request::<CodeLensRefresh>(());
        }
    }

    /// Shows each error, such as a broken `gpulint.toml`, once for as long as it lasts.
    fn announce_errors(&mut self) {
        let checked = self.documents.values().filter_map(|open| open.checked.as_ref());
        let errors = checked.flat_map(|checked| &checked.outcome.errors).cloned().collect();
        let announced = std::mem::replace(&mut self.errors, errors);
        for error in self.errors.difference(&announced) {
            self.outbox.show(MessageType::ERROR, error);
        }
    }
}
