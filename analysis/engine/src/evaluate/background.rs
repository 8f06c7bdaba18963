//! Compiles for an editor, in three steps so that no snapshot lives while a compiler runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use gpulint_evidence::{
    CachedInstance, CachedPython, CachedUnit, CompileMode, Detail, Texts, Tools, TritonJob, UnitJob,
};
use gpulint_ir::{Problem, Problems};
use gpulint_rules::Sources;
use gpulint_toolchain::Cancellation;

use super::{CompiledCache, OpenFile, compiler};
use crate::inputs::project::has_extension;
use crate::inputs::{Session, UnitSpec, catch_panic, files, hash_of};
use crate::lower::Prepared;

/// The compiling that an open file needs. It is independent of the engine.
pub struct CompileJob {
    path: Arc<Path>,
    stamp: u64,
    tools: Tools,
    units: Vec<(UnitSpec, UnitJob, Texts)>,
    python: Option<TritonJob>,
}

/// For `Engine::accept`.
pub struct CompileResult {
    pub(super) path: Arc<Path>,
    pub(super) stamp: u64,
    pub(super) units: Vec<(UnitSpec, CachedUnit)>,
    pub(super) python: Option<CachedPython>,
}

impl CompileJob {
    /// `None` if the file's evidence is current, or there is no compiler.
    pub(crate) fn if_needed(session: Session<'_>, path: &Path) -> Option<Self> {
        Self::new(session, &path.into())
            .filter(|job| CompiledCache::of(session.db).stamp(path) != Some(job.stamp))
    }

    fn new(session: Session<'_>, path: &Arc<Path>) -> Option<Self> {
        let tools = compiler::tools(session, path, Detail::Reports);
        let mut job = Self { path: path.clone(), stamp: 0, tools, units: Vec::new(), python: None };
        if has_extension(path, &["py"]) {
            let python = compiler::triton_job(session, path);
            python.text.as_ref().filter(|text| text.contains("triton"))?;
            job.stamp = hash_of((&python.text, modification_times(path, &python.caches())));
            job.python = Some(python);
            return Some(job);
        }
        let open = (job.tools.mode != CompileMode::Never).then(|| OpenFile::of(session, path))?;
        let options = job.tools.toolchain.options();
        job.stamp = hash_of((&options.nvcc, &options.host_compiler));
        for (prepared, spec, analyses) in open.analyses(session) {
            let ignored = &mut Problems::default();
            let unit = compiler::unit_job(session, prepared, &spec, analyses, &job.tools, ignored);
            let Some(unit) = unit else { continue };
            if unsaved_header(session, prepared, &spec).is_some() {
                continue;
            }
            let reads = &prepared.plan.reads;
            let texts: Vec<_> =
                reads.iter().filter_map(|file| Some((file.clone(), session.text(file)?))).collect();
            let contents: Vec<_> = texts.iter().map(|(_, text)| text.text()).collect();
            let launches: Vec<_> = unit.analyses.iter().map(|analysis| &analysis.launch).collect();
            job.stamp = hash_of((job.stamp, &spec, contents, launches));
            job.units.push((spec, unit, texts.into_iter().collect()));
        }
        (!job.units.is_empty()).then_some(job)
    }

    /// Runs the tools at a low priority. `None` if it was cancelled, which kills them.
    pub fn run(self, cancellation: &Cancellation) -> Option<CompileResult> {
        let tools = Tools { stop: cancellation.clone(), ..self.tools };
        let units = self.units.into_iter().map(|(spec, job, texts)| {
            let mut unit = CachedUnit::default();
            match catch_panic(|| job.run(&tools, &mut unit.problems)) {
                Ok(Ok(refined)) => {
                    unit.instances = CachedInstance::all(&job.analyses, &refined.merged, &texts);
                    (unit.standalone, unit.texts) = (refined.standalone, texts);
                }
                Ok(Err(error)) => unit.failure = Some(error),
                Err(cause) => unit.problems.errors.push(Problem::in_file(&spec.main, cause)),
            }
            (spec, unit)
        });
        let units = units.collect();
        let python = self.python.and_then(|job| {
            let found = catch_panic(|| job.run(&tools, &mut Problems::default()));
            let analyses = found.unwrap_or_default().analyses;
            Some(CachedPython { text: job.text?, analyses })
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

/// The compiler reads headers from disk, so it must wait until they are saved.
pub(super) fn unsaved_header(
    session: Session<'_>,
    prepared: &Prepared,
    spec: &UnitSpec,
) -> Option<Arc<Path>> {
    let mut reads = prepared.plan.reads.iter();
    reads.find(|file| **file != spec.main && is_unsaved(session, file)).cloned()
}

fn is_unsaved(session: Session<'_>, path: &Path) -> bool {
    let buffer = files::file(session.db, path).buffer(session.db).as_ref();
    buffer.is_some_and(|buffer| {
        files::read_text(path).map_or(true, |(saved, _)| *saved != *buffer.source.text)
    })
}
