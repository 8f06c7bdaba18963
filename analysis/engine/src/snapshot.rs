//! The questions that front ends ask.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_evidence::Detail;
use gpulint_ir::Problem;
use gpulint_rules::{Analysis, Finding, Fix, Safety, SourceText, Sources};
use gpulint_toolchain::Cancellation;

use crate::evaluate::{CompileJob, CompileObstacle};
use crate::inputs::files::Stamp;
use crate::inputs::project::Inputs;
use crate::inputs::settings::Settings;
use crate::inputs::{Cancellable, Database, Mode, Session, files, folder_of, project, settings};
use crate::plan::{CheckedInput, Progress};
use crate::{Fixed, Outcome, Writable, check, fix};

/// A view of the engine at one moment, for any thread. Its requests run on the engine's own threads,
/// and a panic in one file, kernel or rule becomes an entry of [`Outcome::errors`].
pub struct Snapshot {
    db: Database,
    cancellation: Arc<Cancellation>,
}

/// Stops the requests of one snapshot, from another thread.
#[derive(Clone, Debug)]
pub struct Canceller(Arc<Cancellation>);

impl Canceller {
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

impl Snapshot {
    pub(crate) fn new(db: Database, cancellation: Arc<Cancellation>) -> Self {
        Self { db, cancellation }
    }

    pub(crate) fn run<T: Send>(
        &self,
        mode: Mode,
        request: impl FnOnce(Session<'_>) -> T + Send,
    ) -> Cancellable<T> {
        Session::run(self.db.clone(), mode, &self.cancellation, request)
    }

    /// Answers on the caller's thread, for a question that needs no front end.
    fn ask<T>(&self, question: impl FnOnce(Session<'_>) -> T) -> Cancellable<T> {
        Session::run_here(&self.db, Mode::Editor, &self.cancellation, question)
    }

    pub fn canceller(&self) -> Canceller {
        Canceller(self.cancellation.clone())
    }

    /// Walks the folders among `paths`, honouring `.gitignore` and the settings' excludes.
    pub fn inputs(&self, paths: &[PathBuf]) -> Cancellable<Inputs> {
        self.ask(|session| project::inputs(session, paths))
    }

    /// Checks inputs as the command line does: with the compiler, if the settings allow one.
    pub fn check(
        &self,
        inputs: &[Arc<Path>],
        detail: Detail,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Cancellable<Outcome> {
        self.run(Mode::Batch, |session| check::check(session, inputs, detail, progress))
    }

    /// The IR and the facts of the inputs' kernels, for the tools of those who work on gpulint. Unlike
    /// a check, it keeps all of them in memory.
    pub fn analyses(&self, inputs: &[Arc<Path>]) -> Cancellable<Vec<Analysis>> {
        self.run(Mode::Batch, |session| check::analyses(session, inputs))
    }

    /// What the results of each input would rest on.
    pub fn dependencies(&self, inputs: &[Arc<Path>]) -> Cancellable<Vec<CheckedInput>> {
        self.run(Mode::Batch, |session| check::dependencies(session, inputs))
    }

    /// Checks one open file for an editor, and never waits for a compiler. The findings and kernels
    /// are those that lie in the file, in its headers, or are launched from it.
    pub fn check_open_file(&self, path: &Path, detail: Detail) -> Cancellable<Outcome> {
        self.run(Mode::Editor, |session| check::check_open_file(session, path, detail))
    }

    /// The compiling that an open file needs; `None` if its evidence is current, or there is no
    /// compiler. For a Python file, the job reads Triton's caches.
    pub fn compile_job(&self, path: &Path) -> Cancellable<Option<CompileJob>> {
        self.run(Mode::Editor, |session| CompileJob::if_needed(session, path))
    }

    /// What keeps the compiler's evidence from an open file; `None` if it is there or on its way.
    pub fn compile_obstacle(&self, path: &Path) -> Cancellable<Option<CompileObstacle>> {
        self.run(Mode::Editor, |session| CompileObstacle::of(session, path))
    }

    /// The decoded text that spans refer to; `None` for a binary or a missing file.
    pub fn text(&self, path: &Path) -> Cancellable<Option<Arc<SourceText>>> {
        self.ask(|session| session.text(path))
    }

    /// The settings for a file or folder.
    pub fn settings(&self, path: &Path) -> Cancellable<Result<Arc<Settings>, Problem>> {
        self.ask(|session| {
            let settings =
                settings::of_folder(session.db, files::file(session.db, self.folder(path)));
            settings.error.clone().map_or_else(|| Ok(settings.clone()), Err)
        })
    }

    /// Whether an existing file is code, describes a build, or was read by a request so far.
    pub fn is_input(&self, file: &Path) -> Cancellable<bool> {
        self.ask(|session| project::is_input(session, file))
    }

    /// The folder that holds the project of a file or folder.
    pub fn project_root(&self, path: &Path) -> Cancellable<Arc<Path>> {
        self.ask(|session| project::root(session.db, self.folder(path)).folder.clone())
    }

    fn folder<'p>(&self, path: &'p Path) -> &'p Path {
        if files::stamp(&self.db, path) == Stamp::Folder { path } else { folder_of(path) }
    }

    /// The fixes that were tried on a copy and mend a finding that checking `input` gave. This
    /// analyses again, so it is for requests and not for keystrokes.
    pub fn fixes(&self, input: &Path, finding: &Finding) -> Cancellable<Vec<Fix>> {
        self.run(Mode::Editor, |session| fix::verified(session, input, finding))
    }

    /// The `gpulint: ignore` comment for a finding that checking `input` gave, unless it lies in a
    /// library.
    pub fn suppression(&self, input: &Path, finding: &Finding) -> Cancellable<Option<Fix>> {
        self.ask(|session| fix::suppression(session, input, finding))
    }

    /// Works out `--fix` on a copy, with the fixes that are at least as safe as `safety`.
    pub fn fix_all(
        &self,
        inputs: &[Arc<Path>],
        safety: Safety,
        writable: Writable,
    ) -> Cancellable<Fixed> {
        self.run(Mode::Batch, |session| fix::fix_all(session, inputs, safety, writable))
    }
}
