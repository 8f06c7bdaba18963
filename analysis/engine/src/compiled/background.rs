//! Compiles for an editor, in three steps so that no snapshot lives while a compiler runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use gpulint_rules::Sources;
use gpulint_toolchain::Cancellation;

use super::kept::{KeptInstance, KeptPython, KeptUnit, Texts};
use super::{Tools, has_extension, triton, unit};
use crate::check::OpenFile;
use crate::database::Db;
use crate::files::{self, lock};
use crate::outcome::Problems;
use crate::session::{Mode, Session, guard};
use crate::unit::{UnitSpec, hash_of};
use crate::{Cancellable, CompileMode, Detail, Host, Problem, Snapshot};

/// The compiling that an open file needs. It is independent of the host.
pub struct CompileJob {
    path: Arc<Path>,
    stamp: u64,
    tools: Tools,
    units: Vec<(unit::Job, Texts)>,
    python: Option<triton::Job>,
}

/// For [`Host::accept`].
pub struct CompileResult {
    pub(super) path: Arc<Path>,
    pub(super) stamp: u64,
    pub(super) units: Vec<(UnitSpec, KeptUnit)>,
    pub(super) python: Option<KeptPython>,
}

impl Snapshot {
    /// `None` if the file's evidence is current, or there is no compiler. For a Python file, the job
    /// reads Triton's caches.
    pub fn compile_job(&self, path: &Path) -> Cancellable<Option<CompileJob>> {
        self.run(Mode::Editor, |session| {
            let job = CompileJob::new(session, &path.into())?;
            let is_current =
                lock(&session.db.shared().compiled.kept).stamp(path) == Some(job.stamp);
            (!is_current).then_some(job)
        })
    }
}

impl CompileJob {
    fn new(session: Session<'_>, path: &Arc<Path>) -> Option<Self> {
        let tools = Tools::new(session, path, Detail::Reports);
        let mut job = Self { path: path.clone(), stamp: 0, tools, units: Vec::new(), python: None };
        if has_extension(path, &["py"]) {
            let python = triton::Job::new(session, path);
            python.text.as_ref().filter(|text| text.contains("triton"))?;
            job.stamp = hash_of((&python.text, modification_times(path, &python.caches)));
            job.python = Some(python);
            return Some(job);
        }
        let open = (job.tools.mode != CompileMode::Never).then(|| OpenFile::of(session, path))?;
        let options = job.tools.toolchain.options();
        job.stamp = hash_of((&options.nvcc, &options.host_compiler));
        for (prepared, spec, analyses) in open.analyses(session) {
            let ignored = &mut Problems::default();
            let unit = unit::Job::new(session, prepared, &spec, analyses, &job.tools, ignored);
            let Some(unit) = unit else { continue };
            let reads = &prepared.work.reads;
            // The compiler reads headers from disk, so it must wait until they are saved.
            if reads.iter().any(|file| *file != spec.main && is_unsaved(session, file)) {
                continue;
            }
            let texts: Vec<_> =
                reads.iter().filter_map(|file| Some((file.clone(), session.text(file)?))).collect();
            let contents: Vec<_> = texts.iter().map(|(_, text)| text.text()).collect();
            let launches: Vec<_> = unit.analyses.iter().map(|analysis| &analysis.launch).collect();
            job.stamp = hash_of((job.stamp, &spec, contents, launches));
            job.units.push((unit, texts.into_iter().collect()));
        }
        (!job.units.is_empty()).then_some(job)
    }

    /// Runs the tools at a low priority. `None` if it was cancelled, which kills them.
    pub fn run(self, cancellation: &Cancellation) -> Option<CompileResult> {
        let tools = Tools { stop: cancellation.clone(), ..self.tools };
        let units = self.units.into_iter().map(|(job, texts)| {
            let mut unit = KeptUnit::default();
            match guard(|| job.run(&tools, &mut unit.problems)) {
                Ok(Some(refined)) => {
                    unit.instances = KeptInstance::all(&job.analyses, &refined.merged, &texts);
                    (unit.standalone, unit.texts) = (refined.standalone, texts);
                }
                Ok(None) => {}
                Err(cause) => unit.problems.errors.push(Problem::in_file(&job.spec.main, cause)),
            }
            (job.spec, unit)
        });
        let units = units.collect();
        let python = self.python.and_then(|job| {
            let found = guard(|| job.run(&tools, &mut Problems::default()));
            let analyses = found.unwrap_or_default().analyses;
            Some(KeptPython { text: job.text?, analyses })
        });
        (!cancellation.is_cancelled()).then_some(CompileResult {
            path: self.path,
            stamp: self.stamp,
            units,
            python,
        })
    }
}

/// When a Python file was last saved, and when each of Triton's caches last got an entry.
fn modification_times(file: &Path, caches: &[PathBuf]) -> Vec<Option<SystemTime>> {
    let folders = caches.iter().flat_map(|cache| [cache.clone(), cache.join("triton/0")]);
    let modified = |path: PathBuf| path.metadata().and_then(|data| data.modified()).ok();
    folders.chain([file.to_owned()]).map(modified).collect()
}

fn is_unsaved(session: Session<'_>, path: &Path) -> bool {
    let buffer = files::file(session.db, path).buffer(session.db).as_ref();
    buffer.is_some_and(|buffer| {
        files::read_text(path).map_or(true, |(saved, _)| *saved != *buffer.source.text)
    })
}

impl Host {
    /// Keeps a job's evidence for every kernel that has not changed since. Returns whether the open
    /// files should be checked again.
    pub fn accept(&mut self, result: CompileResult) -> bool {
        let mut kept = lock(&self.db.shared().compiled.kept);
        let is_new = kept.stamp(&result.path) != Some(result.stamp);
        kept.add(result);
        is_new
    }
}
