//! Keeps the times of each document's saved text, which the lens compares the present ones with.

use std::sync::Arc;

use tower_lsp::lsp_types::Url;

use super::{Open, Session};
use crate::protocol::Status;
use crate::times::Times;

impl Open {
    /// Takes note of the latest check, if that is of the present text.
    pub(super) fn record_times(&mut self) {
        let Some(checked) = self.checked.as_ref().filter(|_| !self.is_edited()) else { return };
        self.times = Arc::new(Times::of(&checked.outcome, &self.saved_times, &self.times));
        if !checked.outcome.kernels.is_empty() && self.document.is_saved() {
            self.saved_times = self.times.clone();
        }
    }
}

impl Session {
    /// A save changes no result, so no check would tell the editor that the comparison is over.
    pub(super) fn save(&mut self, uri: &Url) {
        let Some(open) = self.documents.get_mut(uri) else { return };
        open.saved_times = if open.is_edited() { Arc::default() } else { open.times.clone() };
        if let Some(checked) = open.checked.as_ref().filter(|_| self.settings.sends_status) {
            self.outbox.notify::<Status>(checked.status.clone());
        }
        self.refresh_decorations();
    }
}
