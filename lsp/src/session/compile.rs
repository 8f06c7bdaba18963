//! The background compile: one at a time, after typing has stopped, and ended by the next edit.
//!
//! The engine says whether there is anything to compile, and keeps the evidence of kernels that
//! have not changed. Its arrival is one more change, after which the documents are checked again.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use gpulint_engine::{Cancellable, Cancellation, Cancelled, CompileResult, Snapshot};
use tower_lsp::lsp_types::{MessageType, Url};

use super::{Event, Open, Session, panic_message, spawn};
use crate::outbox::Outbox;

const DEBOUNCE: Duration = Duration::from_millis(500);

/// Dropping it stops the compiler, and waits until its processes and scratch files are gone.
pub(super) struct Compile {
    uri: Url,
    /// The files whose edit makes it stale.
    reads: Vec<Arc<Path>>,
    inputs: u64,
    cancellation: Cancellation,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Compile {
    fn drop(&mut self) {
        self.cancellation.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}

impl Session {
    /// Starts the compile that is due, or returns when it will be.
    pub(super) fn start_compile(&mut self) -> Option<Instant> {
        let wanted = |open: &&Open| {
            open.is_gpu_code && open.checked_at == self.revision && open.compiled_for != self.inputs
        };
        let open = self.documents.values().filter(wanted).max_by_key(|open| open.touched);
        let open = open.filter(|_| self.compile.is_none())?;
        let due = self.last_edit + DEBOUNCE;
        if Instant::now() < due {
            return Some(due);
        }

        let path = open.document.path.clone();
        let inputs = open.checked.iter().flat_map(|checked| &checked.outcome.inputs);
        let reads = inputs.flat_map(|input| &input.reads).chain([&path]).cloned().collect();
        let cancellation = Cancellation::default();
        let (snapshot, stop) = (self.engine.snapshot(), cancellation.clone());
        let (events, outbox) = (self.events.clone(), self.outbox.clone());
        let verb =
            if open.document.is_python() { "reading Triton's cache for" } else { "compiling" };
        let message = format!("{verb} {}", path.file_name().unwrap_or_default().display());
        let progress = self.abilities.shows_progress.then(|| (outbox.clone(), message));
        let thread = spawn("compile", move || {
            let result = catch_unwind(AssertUnwindSafe(|| run(snapshot, &path, &stop, progress)));
            events.send(Event::Compiled(result.unwrap_or_else(|panic| {
                outbox.show(MessageType::ERROR, panic_message(&*panic));
                Ok(None)
            })));
        });
        let (uri, inputs) = (open.document.uri.clone(), self.inputs);
        self.compile = Some(Compile { uri, reads, inputs, cancellation, thread: Some(thread) });
        None
    }

    /// Stops a compile that reads the file, or any compile if no file is given.
    pub(super) fn cancel_compile(&self, edited: Option<&Path>) {
        if let Some(compile) = &self.compile
            && edited.is_none_or(|edited| compile.reads.iter().any(|path| **path == *edited))
        {
            compile.cancellation.cancel();
        }
    }

    pub(super) fn finish_compile(&mut self, result: Cancellable<Option<CompileResult>>) {
        let (Some(compile), Ok(result)) = (self.compile.take(), result) else { return };
        if let Some(open) = self.documents.get_mut(&compile.uri) {
            open.compiled_for = compile.inputs;
        }
        if let Some(impact) = result.map(|it| self.engine.accept(it)).filter(|it| !it.is_empty()) {
            self.results_changed(&impact);
        }
    }
}

/// `None` if there is nothing to compile, or no compiler.
fn run(
    snapshot: Snapshot,
    path: &Path,
    cancellation: &Cancellation,
    progress: Option<(Outbox, String)>,
) -> Cancellable<Option<CompileResult>> {
    let Some(job) = snapshot.compile_job(path)? else { return Ok(None) };
    // An edit waits for every snapshot.
    drop(snapshot);
    let _progress = progress.map(|(outbox, message)| outbox.progress(message));
    job.run(cancellation).map(Some).ok_or(Cancelled)
}
