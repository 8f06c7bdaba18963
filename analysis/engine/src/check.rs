//! The two ways to run the pipeline: once over many inputs, and again and again over an open file.
//!
//! Both plan, prepare each unit, evaluate its jobs and run the rules. They differ in what they keep.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gpulint_ir::Name;
use gpulint_rules::Analysis;
use rustc_hash::FxHashMap;

use crate::database::{Db, File};
use crate::evaluation::{self, Evaluated, ProgramKey};
use crate::findings::{self, Found, Origin};
use crate::outcome::Problems;
use crate::plan::{OnProgress, Plan, Summary, Work};
use crate::prepare::{Job, Prepared};
use crate::session::Session;
use crate::unit::{Reading, UnitSpec};
use crate::verdict::{Evaluator, Status, Verdict};
use crate::{CheckedInput, Coverage, Detail, Outcome, Problem, Progress, compiled, files, report};

const SAMPLED: &str = "only a sample of its instances was analysed (`max-instances`)";

/// The inputs that can be checked, as source and as compiled code.
pub(crate) fn sort_inputs(
    session: Session<'_>,
    inputs: &[Arc<Path>],
    problems: &mut Problems,
) -> (Vec<Arc<Path>>, Vec<Arc<Path>>) {
    let (mut sources, mut binaries) = (Vec::new(), Vec::new());
    for input in inputs {
        let settings = session.settings(input);
        if let Some(error) = &settings.error {
            problems.errors.push(error.clone());
        } else if settings.excludes(input) {
            problems.notes.push(Problem::in_file(input, "not checked: the settings exclude it"));
        } else if compiled::is_input(input) {
            binaries.push(input.clone());
        } else {
            sources.push(input.clone());
        }
    }
    (sources, binaries)
}

pub(crate) fn check(
    session: Session<'_>,
    inputs: &[Arc<Path>],
    detail: Detail,
    progress: OnProgress<'_>,
) -> Outcome {
    let mut problems = Problems::default();
    let (sources, binaries) = sort_inputs(session, inputs, &mut problems);
    let Plan { works, mut summary } = Plan::new(session, &sources, progress);
    summary.problems.extend(&problems);
    let (total, done) = (works.len() + binaries.len(), AtomicUsize::new(0));
    let finished = |file: &Path| {
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        progress(Progress { stage: "analysing", done, total, file });
    };
    let needed = needed_detail(session, detail);
    let mut verdicts = session.map(works, |session, (work, reading)| {
        let main = work.spec.main.clone();
        let verdict = check_work(session, work, reading, needed);
        if total > 1 {
            files::release(session.db, &main);
        }
        finished(&main);
        verdict
    });
    verdicts.extend(session.map(&binaries, |session, path| {
        let verdict = Verdict::of_binary(session, path, needed);
        finished(path);
        verdict
    }));
    let mut outcome = conclude(session, &summary, verdicts, detail);
    outcome.inputs.extend(binaries.into_iter().map(|path| CheckedInput::of_binary(session, path)));
    outcome
}

/// What each input's results would rest on. It reads the inputs, but evaluates no kernel.
pub(crate) fn dependencies(session: Session<'_>, inputs: &[Arc<Path>]) -> Vec<CheckedInput> {
    let (sources, binaries) = sort_inputs(session, inputs, &mut Problems::default());
    let mut all = Plan::new(session, &sources, &|_| {}).summary.inputs;
    all.extend(binaries.into_iter().map(|path| CheckedInput::of_binary(session, path)));
    all
}

/// The analyses of all the inputs' kernels, with compiled evidence where the settings allow it.
pub(crate) fn analyses(session: Session<'_>, inputs: &[Arc<Path>]) -> Vec<Analysis> {
    let (sources, _) = sort_inputs(session, inputs, &mut Problems::default());
    let each =
        session.map(Plan::new(session, &sources, &|_| {}).works, |session, (work, reading)| {
            let prepared = Prepared::new(session, work, reading);
            Verdict::of_unit(session, &prepared, &evaluate, &|_| false, Detail::Findings).1
        });
    each.concat()
}

pub(crate) fn check_work(
    session: Session<'_>,
    work: Work,
    reading: Option<Reading>,
    detail: Detail,
) -> Verdict {
    let settings = session.settings(&work.spec.main);
    let prepared = Prepared::new(session, work, reading);
    Verdict::of_unit(session, &prepared, &evaluate, &|rule| settings.is_on(rule), detail).0
}

pub(crate) fn evaluate(_: Session<'_>, job: &Job, spec: &UnitSpec) -> Evaluated {
    evaluation::evaluate(&job.instance.program, &job.variant.launch, spec.target)
}

/// A profile is matched against the reports.
fn needed_detail(session: Session<'_>, detail: Detail) -> Detail {
    if session.overrides().profile.is_some() { Detail::Reports } else { detail }
}

/// An open file's units, ready to be evaluated.
pub(crate) struct OpenFile {
    pub summary: Summary,
    pub units: Vec<Prepared>,
    /// By the address of each program.
    keys: FxHashMap<usize, ProgramKey>,
}

/// The limit lets go of the code of files that were closed.
#[salsa::tracked(no_eq, lru = 32)]
fn prepare_open_file(db: &dyn Db, file: File) -> OpenFile {
    let (session, path) = (Session::in_query(db), file.path(db));
    // The keys that this query makes must be no more durable than a buffer, or they would never go.
    file.buffer(db);
    let settings = session.settings(path);
    let inputs = (!settings.excludes(path) && !compiled::is_input(path)).then(|| path.clone());
    let Plan { works, mut summary } = Plan::new(session, inputs.as_slice(), &|_| {});
    summary.problems.errors.extend(settings.error.clone());
    let units =
        session.map(works, |session, (work, reading)| Prepared::new(session, work, reading));
    let mut keys = FxHashMap::default();
    for (spec, jobs) in units.iter().flat_map(|unit| &unit.groups) {
        for Job { instance, variant } in jobs {
            let program = &instance.program;
            let key =
                keys.entry(Arc::as_ptr(program).addr()).or_insert_with(|| ProgramKey::new(program));
            evaluation::retain(db, key, &variant.launch, spec.target);
        }
    }
    OpenFile { summary, units, keys }
}

impl OpenFile {
    pub fn of<'db>(session: Session<'db>, path: &Path) -> &'db Self {
        prepare_open_file(session.db, files::file(session.db, path))
    }

    /// The facts of one of this file's jobs.
    pub fn evaluate(&self, session: Session<'_>, job: &Job, spec: &UnitSpec) -> Evaluated {
        let key = &self.keys[&Arc::as_ptr(&job.instance.program).addr()];
        evaluation::retained(session.db, key, &job.variant.launch, spec.target)
    }

    /// Each unit that defines kernels of the file, with their analyses from source alone.
    pub fn analyses(&self, session: Session<'_>) -> Vec<(&Prepared, UnitSpec, Vec<Analysis>)> {
        let evaluator: Evaluator<'_> = &|session, job, spec| self.evaluate(session, job, spec);
        let groups = self.units.iter().flat_map(|unit| {
            let specs = unit.groups.iter().map(|(spec, _)| spec.clone());
            specs
                .zip(Verdict::default().evaluate(session, unit, evaluator))
                .map(move |(spec, analyses)| (unit, spec, analyses))
        });
        groups.collect()
    }
}

pub(crate) fn check_open_file(session: Session<'_>, path: &Path, detail: Detail) -> Outcome {
    let (open, needed) = (OpenFile::of(session, path), needed_detail(session, detail));
    let mut verdicts = session.map(&open.units, |session, unit| {
        let settings = session.settings(&unit.work.spec.main);
        let evaluator: Evaluator<'_> = &|session, job, spec| open.evaluate(session, job, spec);
        Verdict::of_unit(session, unit, evaluator, &|rule| settings.is_on(rule), needed).0
    });
    if compiled::is_input(path) {
        verdicts.push(Verdict::of_binary(session, &path.into(), needed));
    }
    conclude(session, &open.summary, verdicts, detail)
}

/// Joins the verdicts of all units.
pub(crate) fn conclude(
    session: Session<'_>,
    summary: &Summary,
    verdicts: Vec<Verdict>,
    detail: Detail,
) -> Outcome {
    let mut all = Verdict { problems: summary.problems.clone(), ..Verdict::default() };
    for mut verdict in Verdict::with_compiled_only(verdicts) {
        all.binaries.append(&mut verdict.binaries);
        all.found.append(&mut verdict.found);
        all.reports.append(&mut verdict.reports);
        all.statuses.append(&mut verdict.statuses);
        all.suppressions.merge(&verdict.suppressions);
        all.problems.extend(&verdict.problems);
    }
    let suppressions = &all.suppressions;
    let unused = session.map(&summary.inputs, |session, input| {
        let findings = suppressions.unused(session, &input.path, &summary.sampled);
        if summary.inputs.len() > 1 {
            files::release(session.db, &input.path);
        }
        findings
    });
    all.found.extend(
        unused.into_iter().flatten().map(|finding| Found { finding, origin: Origin::default() }),
    );
    let mut targets = summary.targets.clone();
    targets.extend(all.statuses.iter().filter_map(|status| status.target));
    let mut outcome = Outcome {
        findings: findings::group(all.found, targets.len() > 1),
        kernels: report::merge(all.reports),
        errors: all.problems.errors,
        notes: all.problems.notes,
        coverage: coverage(&all.statuses, summary),
        inputs: summary.inputs.clone(),
        binaries: all.binaries,
        targets: targets.into_iter().collect(),
    };
    compiled::apply_profile(session, &mut outcome);
    compiled::widen_spans(session, &mut outcome);
    if detail == Detail::Findings {
        outcome.kernels = Vec::new();
    }
    for problems in [&mut outcome.errors, &mut outcome.notes] {
        problems.sort();
        problems.dedup();
    }
    outcome
}

fn coverage(statuses: &[Status], summary: &Summary) -> Coverage {
    let mut kernels: FxHashMap<_, Vec<&Status>> = FxHashMap::default();
    for status in statuses {
        kernels.entry((&status.kernel, &status.name)).or_default().push(status);
    }
    let mut reasons: BTreeMap<Name, usize> = BTreeMap::new();
    for (&(span, name), all) in &kernels {
        let is_sampled = || summary.sampled.kernels.contains(&(span.clone(), name.clone()));
        let gap = all.iter().find_map(|status| status.gap.clone());
        if let Some(reason) = gap.or_else(|| is_sampled().then(|| SAMPLED.into())) {
            *reasons.entry(reason).or_default() += 1;
        }
    }
    let mut reasons: Vec<(Name, usize)> = reasons.into_iter().collect();
    reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let count =
        |test: fn(&&Status) -> bool| kernels.values().filter(|all| all.iter().any(test)).count();
    Coverage {
        kernels: kernels.len(),
        whole: kernels.len() - reasons.iter().map(|(_, count)| count).sum::<usize>(),
        launched: count(|status| status.is_launched),
        compiled: count(|status| status.is_compiled),
        instances_left_out: summary.sampled.instances,
        reasons,
    }
}
