//! Stage 6: runs the rules, and reports each finding once.
//!
//! The earlier stages run from here in two ways: once over many inputs, and again and again over an
//! open file. The two differ only in what they keep.

mod coverage;
mod group;
mod hosted;
mod outcome;
mod profile;
mod spans;
mod suppression;
mod sweeps;
mod unit_result;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gpulint_evidence::{Detail, Preferences, report};
use gpulint_ir::{Problem, Problems};
use gpulint_rules::Analysis;

pub use self::coverage::Coverage;
pub(crate) use self::group::{Found, Origin, group};
pub use self::outcome::Outcome;
pub(crate) use self::suppression::{Suppressions, comment_for};
pub(crate) use self::unit_result::UnitResult;
use crate::evaluate::{Evaluator, OpenFile, evaluate};
use crate::inputs::project::is_compiled_input;
use crate::inputs::{Session, files};
use crate::lower::Prepared;
use crate::plan::{CheckedInput, OnProgress, Overview, Plan, Progress};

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
        } else if is_compiled_input(input) {
            problems.extend(&hosted::problems(session, input));
            sources.extend((session.embedded_units(input) > 0).then(|| input.clone()));
            binaries.extend(hosted::has_compiled_code(session, input).then(|| input.clone()));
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
    let Plan { plans, mut overview } = Plan::new(session, &sources, progress);
    overview.problems.extend(&problems);
    let (total, done) = (plans.len() + binaries.len(), AtomicUsize::new(0));
    let finished = |file: &Path| {
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        progress(Progress { stage: "analysing", done, total, file });
    };
    let needed = needed_detail(session, detail);
    let mut unit_results = session.map(plans, |session, (plan, lowered_unit)| {
        let spec = plan.spec.clone();
        let unit_result = check_unit(session, &Prepared::new(session, plan, lowered_unit), needed);
        if total > 1 {
            spec.release(session);
        }
        finished(&spec.main);
        unit_result
    });
    unit_results.extend(session.map(&binaries, |session, path| {
        let unit_result = UnitResult::of_binary(session, path, needed);
        finished(path);
        unit_result
    }));
    let mut outcome = conclude(session, &overview, unit_results, detail);
    let binaries = binaries.into_iter().filter(|path| !sources.contains(path));
    outcome.inputs.extend(binaries.map(|path| CheckedInput::of_binary(session, path)));
    outcome
}

/// What each input's results would rest on. It reads the inputs, but evaluates no kernel.
pub(crate) fn dependencies(session: Session<'_>, inputs: &[Arc<Path>]) -> Vec<CheckedInput> {
    let (sources, binaries) = sort_inputs(session, inputs, &mut Problems::default());
    let Plan { plans, overview } = Plan::new(session, &sources, &|_| {});
    let mut all = overview.inputs;
    let linked = session.map(plans, |session, (mut plan, _)| {
        let symbols = Prepared::add_definers(session, &mut plan);
        (!symbols.is_empty()).then_some((plan, symbols))
    });
    for (plan, symbols) in linked.iter().flatten() {
        all.iter_mut().for_each(|input| input.add_imports(plan, symbols));
    }
    let binaries = binaries.into_iter().filter(|path| !sources.contains(path));
    all.extend(binaries.map(|path| CheckedInput::of_binary(session, path)));
    all
}

/// The analyses of all the inputs' kernels, with compiled evidence where the settings allow it.
pub(crate) fn analyses(session: Session<'_>, inputs: &[Arc<Path>]) -> Vec<Analysis> {
    let (sources, _) = sort_inputs(session, inputs, &mut Problems::default());
    let each = session.map(
        Plan::new(session, &sources, &|_| {}).plans,
        |session, (plan, lowered_unit)| {
            let prepared = Prepared::new(session, plan, lowered_unit);
            UnitResult::of_unit(session, &prepared, &evaluate, &|_| false, Detail::Findings).1
        },
    );
    each.concat()
}

pub(crate) fn check_unit(session: Session<'_>, prepared: &Prepared, detail: Detail) -> UnitResult {
    let settings = session.settings(&prepared.plan.spec.main);
    UnitResult::of_unit(session, prepared, &evaluate, &|rule| settings.is_on(rule), detail).0
}

/// A profile is matched against the reports.
fn needed_detail(session: Session<'_>, detail: Detail) -> Detail {
    if session.overrides().profile.is_some() { Detail::Reports } else { detail }
}

pub(crate) fn check_open_file(session: Session<'_>, path: &Path, detail: Detail) -> Outcome {
    let (open, needed) = (OpenFile::of(session, path), needed_detail(session, detail));
    let mut unit_results = session.map(&open.units, |session, unit| {
        let settings = session.settings(&unit.plan.spec.main);
        let evaluator: Evaluator<'_> = &|session, job, spec| open.evaluate(session, job, spec);
        UnitResult::of_unit(session, unit, evaluator, &|rule| settings.is_on(rule), needed).0
    });
    if is_compiled_input(path) && hosted::has_compiled_code(session, path) {
        unit_results.push(UnitResult::of_binary(session, &path.into(), needed));
    }
    conclude(session, &open.overview, unit_results, detail)
}

/// Joins the verdicts of all units.
pub(crate) fn conclude(
    session: Session<'_>,
    overview: &Overview,
    unit_results: Vec<UnitResult>,
    detail: Detail,
) -> Outcome {
    let mut all = UnitResult { problems: overview.problems.clone(), ..UnitResult::default() };
    for mut unit_result in UnitResult::with_compiled_only(unit_results) {
        all.binaries.append(&mut unit_result.binaries);
        all.used_arguments.append(&mut unit_result.used_arguments);
        all.found.append(&mut unit_result.found);
        all.reports.append(&mut unit_result.reports);
        all.statuses.append(&mut unit_result.statuses);
        all.suppressions.merge(&unit_result.suppressions);
        all.problems.extend(&unit_result.problems);
    }
    let suppressions = &all.suppressions;
    let unused = session.map(&overview.inputs, |session, input| {
        let findings = suppressions.unused(session, &input.path, &overview.sampled);
        if overview.inputs.len() > 1 {
            files::release(session.db, &input.path);
        }
        findings
    });
    all.found.extend(
        unused.into_iter().flatten().map(|finding| Found { finding, origin: Origin::default() }),
    );
    let mut targets = overview.targets.clone();
    targets.extend(all.statuses.iter().filter_map(|status| status.target));
    let mut outcome = Outcome {
        findings: group(all.found, targets.len() > 1),
        kernels: report::merge(all.reports),
        errors: all.problems.errors,
        notes: all.problems.notes,
        coverage: coverage::coverage(&all.statuses, overview),
        inputs: overview.inputs.clone(),
        unused_arguments: session
            .overrides()
            .launch
            .arguments
            .keys()
            .filter(|name| !all.used_arguments.contains(name))
            .cloned()
            .collect(),
        binaries: all.binaries,
        targets: targets.into_iter().collect(),
    };
    profile::apply(session, &mut outcome);
    spans::widen(session, &mut outcome);
    if detail == Detail::Findings {
        outcome.kernels = Vec::new();
    }
    for problems in [&mut outcome.errors, &mut outcome.notes] {
        problems.sort();
        problems.dedup();
    }
    outcome
}
