//! Gives back the memory of documents that were closed.
//!
//! Their results are entangled with those of the open ones, so all are dropped, and the open documents are checked
//! again. That waits until at least as many were closed as are left, so it costs at most one check for each.

use std::time::{Duration, Instant};

use gpulint_engine::Impact;

use super::{Session, spawn};

const QUIET: Duration = Duration::from_secs(2);
/// Looking into a few other files does not cost the one that is being edited its results.
const FEW_DOCUMENTS: usize = 3;

pub(super) struct Memory {
    closed: usize,
    last_closed: Instant,
    /// Makes the allocator return the free memory of the thread that calls it.
    release: fn(),
}

impl Memory {
    pub fn new(release: fn()) -> Self {
        Self { closed: 0, last_closed: Instant::now(), release }
    }

    pub fn note_closed(&mut self, is_gpu_code: bool) {
        self.closed += usize::from(is_gpu_code);
        self.last_closed = Instant::now();
    }
}

impl Session {
    /// Does so if it is due, or returns when it will be.
    pub(super) fn release_memory(&mut self) -> Option<Instant> {
        let left = self.documents.values().filter(|open| open.is_gpu_code).count();
        let least = if left == 0 { 1 } else { left.max(FEW_DOCUMENTS + 1) };
        if self.memory.closed < least || self.documents.values().any(|open| open.is_being_checked) {
            return None;
        }
        let due = self.memory.last_closed.max(self.last_edit) + QUIET;
        if Instant::now() < due {
            return Some(due);
        }
        self.memory.closed = 0;
        self.engine.forget_results();
        self.results_changed(&Impact::unbounded());
        let release = self.memory.release;
        spawn("release", move || {
            gpulint_engine::on_each_thread(release);
            // Threads that call it together leave some of the work undone.
            release();
        });
        None
    }
}
