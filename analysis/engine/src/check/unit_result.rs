//! Evaluates a unit's jobs, runs the rules, and keeps what is small enough to hold for a project.

use std::path::Path;
use std::sync::Arc;

use gpulint_evidence::report::KernelReport;
use gpulint_evidence::{Additions, BinaryContents, Detail, report};
use gpulint_ir::{Position, Problem, Problems, Span};
use gpulint_rules::{Analysis, Code, Finding, HostContext, KernelContext, LaunchSite, Rule};
use gpulint_warp::LaunchFacts;
use rustc_hash::{FxHashMap, FxHashSet};

use super::coverage::Status;
use super::{hosted, sweeps};
use crate::check::{Found, Origin, Suppressions};
use crate::evaluate::{self, Evaluations, Evaluator};
use crate::inputs::settings::Settings;
use crate::inputs::{Mode, Session, catch_panic};
use crate::lower::libraries::Libraries;
use crate::lower::{Prepared, failure_in, has_parameter};

/// What checking one unit, or one binary, gave.
#[derive(Default)]
pub(crate) struct UnitResult {
    pub found: Vec<Found>,
    pub reports: Vec<KernelReport>,
    pub statuses: Vec<Status>,
    pub suppressions: Suppressions,
    pub problems: Problems,
    pub binaries: Vec<BinaryContents>,
    /// The names in `--arg` that some kernel has.
    pub used_arguments: Vec<String>,
    /// One for each kernel that the compiler made and this unit has no analysis of.
    pub compiled_only: Vec<Self>,
}

impl UnitResult {
    /// Checks a unit from start to end. The analyses are for a caller that looks closer.
    pub fn of_unit(
        session: Session<'_>,
        prepared: &Prepared,
        evaluator: Evaluator<'_>,
        rules: Selection<'_>,
        detail: Detail,
    ) -> (Self, Vec<Analysis>) {
        let mut unit_result = Self::default();
        let Evaluations { groups, failures } = Evaluations::of(session, prepared, evaluator);
        unit_result.problems.extend(&prepared.problems);
        for (kernel, reason) in &prepared.failures {
            unit_result.statuses.push(Status::failed(kernel, reason.clone()));
        }
        for (kernel, cause) in failures {
            unit_result.problems.errors.push(failure_in(&kernel, &cause));
            unit_result.statuses.push(Status::failed(&kernel, cause.into()));
        }
        let (main, mut all) = (&prepared.plan.spec.main, Vec::new());
        let runner = RuleRunner { session, settings: session.settings(main), rules, main };
        for ((spec, _), mut analyses) in prepared.groups.iter().zip(groups) {
            let refine = || match session.mode {
                Mode::Trial => Additions::default(),
                _ => evaluate::refine(
                    session,
                    prepared,
                    spec,
                    &mut analyses,
                    detail,
                    &mut unit_result.problems,
                ),
            };
            match catch_panic(refine) {
                Ok(additions) => {
                    unit_result.add(&runner, additions.findings, Origin::of_target(spec.target));

                    unit_result.add_compiled_only(
                        &runner,
                        &additions.analyses,
                        &mut analyses,
                        detail,
                    );
                }
                Err(cause) => unit_result.problems.errors.push(Problem::in_file(&spec.main, cause)),
            }
            unit_result.add_kernels(&runner, &analyses, &spec.main, detail);
            all.append(&mut analyses);
        }
        let is_used = |name: &&String| {
            all.iter().any(|analysis: &Analysis| has_parameter(&analysis.instance.program, name))
        };
        unit_result
            .used_arguments
            .extend(session.overrides().launch.arguments.keys().filter(is_used).cloned());
        unit_result.add_host(&runner, prepared, &all);
        if let Some(focus) = &prepared.plan.focus {
            let is_wanted = |span: &Span| focus.contains(&span.file);
            unit_result.found.retain(|Found { finding, .. }| {
                is_wanted(&finding.span) || finding.scopes.iter().any(is_wanted)
            });
        }
        (unit_result, all)
    }

    /// Checks compiled code.
    pub fn of_binary(session: Session<'_>, path: &Arc<Path>, detail: Detail) -> Self {
        let mut unit_result = Self::default();
        let settings = session.settings(path);
        let runner =
            RuleRunner { session, settings, rules: &|rule| settings.is_on(rule), main: path };
        match catch_panic(|| {
            evaluate::analyse_input(session, path, detail, &mut unit_result.problems)
        }) {
            Ok(additions) => {
                unit_result.add(&runner, additions.findings, Origin::default());
                unit_result.add_kernels(&runner, &additions.analyses, path, detail);
                unit_result.binaries.extend(additions.contents);
                let unanalysed = additions.unanalysed.into_iter();
                unit_result
                    .statuses
                    .extend(unanalysed.map(|(it, reason)| Status::failed(&it, reason)));
            }
            Err(cause) => unit_result.problems.errors.push(Problem::in_file(path, cause)),
        }
        unit_result
    }

    /// The compiler's real instances replace the one that the source had to guess, or could not make.
    fn add_compiled_only(
        &mut self,
        runner: &RuleRunner<'_>,
        added: &[Analysis],
        analyses: &mut Vec<Analysis>,
        detail: Detail,
    ) {
        let is_replaced =
            |span: &Span| added.iter().any(|other| other.instance.kernel.span == *span);
        analyses.retain(|own| {
            !own.instance.is_assumed
                || own.compiled.is_some()
                || !is_replaced(&own.instance.kernel.span)
        });
        self.statuses.retain(|status| !status.is_placeholder || !is_replaced(&status.kernel));
        for analysis in added {
            let mut unit_result = Self::default();
            unit_result.add_kernels(runner, std::slice::from_ref(analysis), runner.main, detail);
            self.compiled_only.push(unit_result);
        }
    }

    /// Adds the kernels that no unit analysed from source, each once. Another unit may launch a kernel,
    /// and then knows it better than the one that defines it.
    pub fn with_compiled_only(mut unit_results: Vec<Self>) -> Vec<Self> {
        let key =
            |status: &Status| (status.kernel.file.clone(), status.symbol.clone(), status.target);
        let statuses = || unit_results.iter().flat_map(|unit_result| &unit_result.statuses);
        let mut known: FxHashSet<_> = statuses().map(key).collect();
        // An instance that its own unit's compile did not give hides none of those that it gave.
        let others = unit_results.iter().filter(|unit_result| unit_result.compiled_only.is_empty());
        let uncompiled = others.flat_map(|unit_result| &unit_result.statuses);
        let uncompiled =
            uncompiled.filter(|status| status.symbol.is_none() && !status.is_placeholder);
        let uncompiled: FxHashSet<_> =
            uncompiled.map(|status| (status.kernel.file.clone(), status.name.clone())).collect();
        let mut added: Vec<_> = unit_results
            .iter_mut()
            .flat_map(|unit_result| std::mem::take(&mut unit_result.compiled_only))
            .collect();
        added.retain(|unit_result| {
            let is_new = |status: &Status| {
                !uncompiled.contains(&(status.kernel.file.clone(), status.name.clone()))
                    && known.insert(key(status))
            };
            unit_result.statuses.first().is_some_and(is_new)
        });
        unit_results.append(&mut added);
        unit_results
    }

    fn add_kernels(
        &mut self,
        runner: &RuleRunner<'_>,
        analyses: &[Analysis],
        unit: &Arc<Path>,
        detail: Detail,
    ) {
        let RuleRunner { session, settings, rules, main } = *runner;
        let results = session.map(analyses, |session, analysis| {
            if hosted::has_gap(session, main, &analysis.instance.map) {
                return Default::default();
            }
            let budget = settings.budget(&analysis.instance.kernel);
            let context = KernelContext::new(analysis, &session, &settings.thresholds, budget);
            run_rules(rules, main, |rule| rule.check_kernel(&context))
        });
        let (mut findings, errors): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        sweeps::weigh(analyses, &mut findings);
        self.problems.errors.extend(errors.into_iter().flatten());
        for (analysis, findings) in analyses.iter().zip(findings) {
            let status = Status::of(analysis);
            let is_certain = status.gap.is_none() && !analysis.instance.is_assumed;
            self.suppressions.cover(
                session,
                &analysis.instance.map,
                is_certain,
                status.is_compiled,
            );
            self.add(runner, findings, Origin::of(analysis));
            self.statuses.push(status);
        }
        if detail == Detail::Reports {
            self.reports.extend(
                session.map(report::alike(analyses), |_, alike| report::build(alike, unit)),
            );
        }
    }

    fn add_host(&mut self, runner: &RuleRunner<'_>, prepared: &Prepared, analyses: &[Analysis]) {
        let Prepared { host, sites, plan, .. } = prepared;
        let (program, map) = (&*host.lowered.program, &host.lowered.map);
        if program.entries.is_empty() || hosted::has_gap(runner.session, runner.main, map) {
            return;
        }
        let mut map = map.clone();
        Libraries::default().mark(runner.session, &plan.spec, &mut map);
        map.hides_libraries = true;
        let map = &map;
        let mut by_instance: FxHashMap<_, Vec<&Analysis>> = FxHashMap::default();
        for analysis in analyses {
            let instance = &analysis.instance;
            let key = (&instance.kernel.qualified_name, &instance.template_arguments);
            by_instance.entry(key).or_default().push(analysis);
        }
        let launched = host.facts.launches.iter().zip(sites).map(|(launch, site)| {
            let key = host.keys.get(launch.kernel.index())?;
            analysis_of(
                launch,
                site.as_ref()?,
                by_instance.get(&(&key.name, &key.template_arguments))?,
            )
        });
        let start = Position { line: 1, column: 1 };
        let context = HostContext {
            code: Code { program, map, sources: &runner.session },
            facts: &host.facts,
            target: plan.spec.target,
            thresholds: &runner.settings.thresholds,
            start: &Span { file: runner.main.clone(), start, end: start },
            launched: &launched.collect::<Vec<_>>(),
        };
        let (findings, errors) =
            run_rules(runner.rules, runner.main, |rule| rule.check_host(&context));
        self.suppressions.cover(runner.session, map, host.facts.incomplete.is_empty(), true);
        self.add(runner, findings, Origin::of_target(plan.spec.target));
        self.problems.errors.extend(errors);
    }

    fn add(&mut self, runner: &RuleRunner<'_>, findings: Vec<Finding>, origin: Origin) {
        for finding in findings {
            let Some(rule) = Rule::named(finding.rule).filter(|rule| (runner.rules)(rule)) else {
                continue;
            };
            if self.suppressions.suppress(runner.session, &finding) {
                continue;
            }
            // A rule that the settings leave off runs only to verify a fix, and is not filtered.
            let finding = if runner.settings.is_on(rule) {
                runner.settings.apply(finding)
            } else {
                Some(finding)
            };
            self.found.extend(finding.map(|finding| Found { finding, origin: origin.clone() }));
        }
    }
}

/// Says which rules to run.
pub(crate) type Selection<'a> = &'a (dyn Fn(&Rule) -> bool + Sync);

struct RuleRunner<'a> {
    session: Session<'a>,
    settings: &'a Settings,
    rules: Selection<'a>,
    main: &'a Arc<Path>,
}

/// A rule that panics costs only its own findings.
fn run_rules(
    rules: Selection<'_>,
    main: &Path,
    check: impl Fn(&'static Rule) -> Vec<Finding>,
) -> (Vec<Finding>, Vec<Problem>) {
    let (mut findings, mut errors) = (Vec::new(), Vec::new());
    for rule in Rule::all().iter().filter(|rule| rules(rule)) {
        match catch_panic(|| check(rule)) {
            Ok(found) => findings.extend(found),
            Err(cause) => {
                errors.push(Problem::in_file(main, format!("`{}` failed: {cause}", rule.name)))
            }
        }
    }
    (findings, errors)
}

/// The analysis that is most like a launch, among those of its instance.
fn analysis_of<'a>(
    launch: &LaunchFacts,
    site: &LaunchSite,
    all: &[&'a Analysis],
) -> Option<&'a Analysis> {
    let likeness = |analysis: &&Analysis| {
        let has_site = analysis.sites.contains(site);
        (has_site, has_site && analysis.launch.arguments == launch.arguments)
    };
    all.iter().copied().rev().max_by_key(likeness)
}
