//! One request's view of the world, and how its work is spread over threads.
//!
//! Threads are never started inside a salsa query: what another thread reads would not count as a
//! dependency. So a session that belongs to a query works in sequence.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_rules::{SourceText, Sources};
use gpulint_syntax::{Files, Lookahead, SourceFile, TranslationUnit};
use gpulint_toolchain::Cancellation;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::inputs::files::{Content, Loaded};
use crate::inputs::language::HostLanguage;
use crate::inputs::settings::{Overrides, Settings};
use crate::inputs::{Configuration, Database, Db, files, project, settings, threads};

/// A change to the engine, or the snapshot's own canceller, stopped the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the analysis was cancelled")]
pub struct Cancelled;

pub type Cancellable<T> = Result<T, Cancelled>;

/// Text that stands in for files while a fix is tried.
pub(crate) type Overlay = FxHashMap<Arc<Path>, Arc<Content>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Everything is analysed once and let go, so that memory does not grow with the project.
    Batch,
    /// An editor's request: results are kept for the next, and no compiler is waited for.
    Editor,
    /// An editor tries a fix. Both sides of the comparison come from source alone.
    Trial,
    /// The part of an editor's request that runs inside a salsa query.
    Query,
}

#[derive(Clone, Copy)]
pub(crate) struct Session<'a> {
    pub db: &'a dyn Db,
    pub mode: Mode,
    pub overlay: Option<&'a Overlay>,
    /// `None` inside a query, which other requests may be waiting for.
    pub cancellation: Option<&'a Cancellation>,
}

impl<'a> Session<'a> {
    pub fn in_query(db: &'a dyn Db) -> Self {
        Self { db, mode: Mode::Query, overlay: None, cancellation: None }
    }

    /// Runs a request on a thread with a large stack.
    pub fn run<T: Send>(
        db: Database,
        mode: Mode,
        cancellation: &Cancellation,
        request: impl FnOnce(Session<'_>) -> T + Send,
    ) -> Cancellable<T> {
        threads::run_request(move || Session::run_here(&db, mode, cancellation, request))
    }

    /// Runs a request on this thread. This is where cancellation stops unwinding.
    pub fn run_here<T>(
        db: &Database,
        mode: Mode,
        cancellation: &Cancellation,
        request: impl FnOnce(Session<'_>) -> T,
    ) -> Cancellable<T> {
        let session = Session { db, mode, overlay: None, cancellation: Some(cancellation) };
        let result = catch_unwind(AssertUnwindSafe(|| {
            session.stop_if_cancelled();
            request(session)
        }));
        result.map_err(
            |payload| if is_cancellation(&*payload) { Cancelled } else { resume_unwind(payload) },
        )
    }

    pub fn stop_if_cancelled(&self) {
        self.db.unwind_if_revision_cancelled();
        if self.cancellation.is_some_and(Cancellation::is_cancelled) {
            resume_unwind(Box::new(Cancelled));
        }
    }

    /// Whether this request may wait for a compiler, if the settings allow one.
    pub fn may_compile(&self) -> bool {
        self.mode == Mode::Batch
    }

    /// Maps items on the workers, keeping their order.
    pub fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        each: impl Fn(Session<'_>, T) -> R + Sync,
    ) -> Vec<R> {
        let Self { mode, overlay, cancellation, .. } = *self;
        let run = |db: &dyn Db, item| {
            let session = Session { db, mode, overlay, cancellation };
            session.stop_if_cancelled();
            each(session, item)
        };
        let items: Vec<T> = items.into_iter().collect();
        let is_worthwhile = mode != Mode::Query && items.len() > 1;
        match is_worthwhile.then(threads::workers).flatten() {
            Some(workers) => {
                let (db, items) = (self.db.fork(), items.into_par_iter().with_max_len(1));
                workers.install(|| items.map_with(db, |db, item| run(db, item)).collect())
            }
            None => items.into_iter().map(|item| run(self.db, item)).collect(),
        }
    }

    /// Runs `work`, while a worker that would else be idle parses ahead in `syntax`. It is not waited
    /// for.
    pub fn with_lookahead<T>(&self, syntax: &TranslationUnit, work: impl FnOnce() -> T) -> T {
        let running = Arc::new(());
        if self.mode == Mode::Batch
            && let Some(workers) = threads::workers()
            && workers.current_thread_index().is_none()
        {
            let (lookahead, running) = (Lookahead::of(syntax), Arc::downgrade(&running));
            workers.spawn(move || _ = catch_panic(|| lookahead.run(|| running.strong_count() > 0)));
        }
        work()
    }

    pub fn overrides(&self) -> &'a Overrides {
        Configuration::get(self.db).overrides(self.db)
    }

    /// The settings for a file. Where they are broken, the defaults with [`Settings::error`] set.
    pub fn settings(&self, path: &Path) -> &'a Arc<Settings> {
        settings::of_folder(self.db, files::file(self.db, folder_of(path)))
    }

    pub fn content(&self, path: &Path) -> Loaded {
        match self.overlay.and_then(|overlay| overlay.get(path)) {
            Some(content) => Ok(content.clone()),
            None => files::content(self.db, path),
        }
    }

    /// How many translation units stand inside a file of another language than C++.
    pub fn embedded_units(&self, path: &Path) -> usize {
        let content = HostLanguage::of(path).and_then(|_| self.content(path).ok());
        content.and_then(|content| Some(content.hosted()?.sources.len())).unwrap_or(0)
    }

    /// The current text of a file: a fix that is being tried, a buffer, or the disk.
    pub fn source(&self, path: &Path) -> Option<Arc<SourceFile>> {
        files::exists(self.db, path).then(|| Some(self.content(path).ok()?.source.clone()))?
    }
}

impl Files for Session<'_> {
    fn read(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.source(path)
    }

    fn infer(&self, includer: &Path, header: &str) -> Option<PathBuf> {
        project::infer_header(self.db, includer, header)
    }
}

impl Sources for Session<'_> {
    fn text(&self, file: &Path) -> Option<Arc<SourceText>> {
        Some(self.content(file).ok()?.text().clone())
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn is_cancellation(payload: &(dyn std::any::Any + Send)) -> bool {
    payload.is::<Cancelled>() || payload.is::<salsa::Cancelled>()
}

/// Confines a bug to one file, kernel or rule: a panic becomes a message. Cancellation passes through.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        if is_cancellation(&*payload) {
            resume_unwind(payload);
        }
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        format!("internal error: {cause}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run<T: Send>(
        stop: &Cancellation,
        request: impl FnOnce(Session<'_>) -> T + Send,
    ) -> Cancellable<T> {
        Session::run(Database::new(Overrides::default(), None), Mode::Batch, stop, request)
    }

    #[test]
    fn a_panic_fails_only_its_own_item() {
        let halve =
            |_: Session<'_>, n: u32| catch_panic(|| if n == 1 { panic!("odd") } else { n / 2 });
        let results = run(&Cancellation::default(), |session| session.map([4, 1, 6], halve));
        assert_eq!(results, Ok(vec![Ok(2), Err("internal error: odd".to_owned()), Ok(3)]));
    }

    #[test]
    fn cancellation_is_not_taken_for_a_bug() {
        let stop = Cancellation::default();
        let result = run(&stop, |session| {
            stop.cancel();
            catch_panic(|| session.map(0..8, |_, _| ()))
        });
        assert_eq!(result, Err(Cancelled));
    }
}
