//! Evaluates a unit's jobs, runs the rules, and keeps what is small enough to hold for a project.

use std::path::Path;
use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::{Name, Position, Span};
use gpulint_rules::{
    Analysis, BlockSource, Code, Evidence, Finding, HostContext, Kernel, KernelContext, LaunchSite,
    Rule,
};
use gpulint_warp::LaunchFacts;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::evaluation::Evaluated;
use crate::findings::{Found, Origin, Suppressions};
use crate::outcome::Problems;
use crate::prepare::{Job, Prepared, failure_in};
use crate::session::{Mode, Session, guard};
use crate::unit::UnitSpec;
use crate::{BinaryContents, Detail, KernelReport, Problem, Settings, compiled, report};

/// How far one instance of a kernel was analysed.
pub(crate) struct Status {
    pub kernel: Span,
    pub name: Name,
    pub target: Option<Target>,
    /// Why it is not whole.
    pub gap: Option<Name>,
    pub is_launched: bool,
    pub is_compiled: bool,
    symbol: Option<Name>,
    /// It stands for a template of which the source gave no real instance.
    is_placeholder: bool,
}

impl Status {
    fn failed(kernel: &Kernel, reason: Name) -> Self {
        let (kernel, name) = (kernel.span.clone(), kernel.qualified_name.clone());
        Self {
            kernel,
            name,
            target: None,
            gap: Some(reason),
            is_launched: false,
            is_compiled: false,
            symbol: None,
            is_placeholder: true,
        }
    }

    fn of(analysis: &Analysis) -> Self {
        Self {
            target: Some(analysis.target),
            gap: analysis.gaps().next().map(|gap| gap.reason),
            symbol: analysis.compiled.as_ref().map(|compiled| compiled.symbol.clone()),
            is_placeholder: false,
            is_launched: analysis.block_from == BlockSource::Launch,
            is_compiled: analysis.resources.evidence == Evidence::Compiled,
            ..Self::failed(&analysis.instance.kernel, Name::default())
        }
    }
}

/// What checking one unit, or one binary, gave.
#[derive(Default)]
pub(crate) struct Verdict {
    pub found: Vec<Found>,
    pub reports: Vec<KernelReport>,
    pub statuses: Vec<Status>,
    pub suppressions: Suppressions,
    pub problems: Problems,
    pub binaries: Vec<BinaryContents>,
    /// One for each kernel that the compiler made and this unit has no analysis of.
    pub compiled_only: Vec<Self>,
}

/// Gives the facts of a job: by evaluating it, or from what an earlier request kept.
pub(crate) type Evaluator<'a> = &'a (dyn Fn(Session<'_>, &Job, &UnitSpec) -> Evaluated + Sync);

impl Verdict {
    /// Evaluates the jobs. Each group is one of `prepared.groups`.
    pub fn evaluate(
        &mut self,
        session: Session<'_>,
        prepared: &Prepared,
        evaluator: Evaluator<'_>,
    ) -> Vec<Vec<Analysis>> {
        self.problems.extend(&prepared.problems);
        let failures = prepared.failures.iter();
        self.statuses
            .extend(failures.map(|(kernel, reason)| Status::failed(kernel, reason.clone())));
        let groups = prepared.groups.iter().map(|(spec, jobs)| {
            let results = session.map(jobs, |session, job| evaluator(session, job, spec));
            let mut analyses = Vec::new();
            for (Job { instance, variant }, facts) in jobs.iter().zip(results) {
                let (launch, sites) = (variant.launch.clone(), variant.sites.clone());
                match facts {
                    Ok(facts) => analyses.push(Analysis {
                        left_out: variant.left_out.clone(),
                        is_target_assumed: !spec.has_stated_target(session),
                        ..Analysis::new(
                            instance.clone(),
                            spec.target,
                            launch,
                            variant.block_from,
                            sites,
                            facts,
                        )
                    }),
                    Err(cause) => {
                        self.problems.errors.push(failure_in(&instance.kernel, &cause));
                        self.statuses.push(Status::failed(&instance.kernel, cause.into()));
                    }
                }
            }
            analyses
        });
        groups.collect()
    }

    /// Checks a unit from start to end. The analyses are for a caller that looks closer.
    pub fn of_unit(
        session: Session<'_>,
        prepared: &Prepared,
        evaluator: Evaluator<'_>,
        rules: Selection<'_>,
        detail: Detail,
    ) -> (Self, Vec<Analysis>) {
        let mut verdict = Self::default();
        let groups = verdict.evaluate(session, prepared, evaluator);
        let (main, mut all) = (&prepared.work.spec.main, Vec::new());
        let judge = Judge { session, settings: session.settings(main), rules, main };
        for ((spec, _), mut analyses) in prepared.groups.iter().zip(groups) {
            let refine = || match session.mode {
                Mode::Trial => compiled::Additions::default(),
                _ => compiled::refine(
                    session,
                    prepared,
                    spec,
                    &mut analyses,
                    detail,
                    &mut verdict.problems,
                ),
            };
            match guard(refine) {
                Ok(additions) => {
                    verdict.add(&judge, additions.findings, Origin::of_target(spec.target));

                    verdict.add_compiled_only(&judge, &additions.analyses, &mut analyses, detail);
                }
                Err(cause) => verdict.problems.errors.push(Problem::in_file(&spec.main, cause)),
            }
            verdict.add_kernels(&judge, &analyses, &spec.main, detail);
            all.append(&mut analyses);
        }
        verdict.add_host(&judge, prepared, &all);
        if let Some(focus) = &prepared.work.focus {
            let is_wanted = |span: &Span| focus.contains(&span.file);
            verdict.found.retain(|Found { finding, .. }| {
                is_wanted(&finding.span) || finding.scopes.iter().any(is_wanted)
            });
        }
        (verdict, all)
    }

    /// Checks compiled code.
    pub fn of_binary(session: Session<'_>, path: &Arc<Path>, detail: Detail) -> Self {
        let mut verdict = Self::default();
        let settings = session.settings(path);
        let judge = Judge { session, settings, rules: &|rule| settings.is_on(rule), main: path };
        match guard(|| compiled::analyse_input(session, path, detail, &mut verdict.problems)) {
            Ok(additions) => {
                verdict.add(&judge, additions.findings, Origin::default());
                verdict.add_kernels(&judge, &additions.analyses, path, detail);
                verdict.binaries.extend(additions.contents);
                let unanalysed = additions.unanalysed.into_iter();
                verdict.statuses.extend(unanalysed.map(|(it, reason)| Status::failed(&it, reason)));
            }
            Err(cause) => verdict.problems.errors.push(Problem::in_file(path, cause)),
        }
        verdict
    }

    /// The compiler's real instances replace the one that the source had to guess, or could not make.
    fn add_compiled_only(
        &mut self,
        judge: &Judge<'_>,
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
            let mut verdict = Self::default();
            verdict.add_kernels(judge, std::slice::from_ref(analysis), judge.main, detail);
            self.compiled_only.push(verdict);
        }
    }

    /// Adds the kernels that no unit analysed from source, each once. Another unit may launch a kernel,
    /// and then knows it better than the one that defines it.
    pub fn with_compiled_only(mut verdicts: Vec<Self>) -> Vec<Self> {
        let key =
            |status: &Status| (status.kernel.file.clone(), status.symbol.clone(), status.target);
        let statuses = || verdicts.iter().flat_map(|verdict| &verdict.statuses);
        let mut known: FxHashSet<_> = statuses().map(key).collect();
        // An instance that its own unit's compile did not give hides none of those that it gave.
        let others = verdicts.iter().filter(|verdict| verdict.compiled_only.is_empty());
        let uncompiled = others.flat_map(|verdict| &verdict.statuses);
        let uncompiled =
            uncompiled.filter(|status| status.symbol.is_none() && !status.is_placeholder);
        let uncompiled: FxHashSet<_> =
            uncompiled.map(|status| (status.kernel.file.clone(), status.name.clone())).collect();
        let mut added: Vec<_> = verdicts
            .iter_mut()
            .flat_map(|verdict| std::mem::take(&mut verdict.compiled_only))
            .collect();
        added.retain(|verdict| {
            let is_new = |status: &Status| {
                !uncompiled.contains(&(status.kernel.file.clone(), status.name.clone()))
                    && known.insert(key(status))
            };
            verdict.statuses.first().is_some_and(is_new)
        });
        verdicts.append(&mut added);
        verdicts
    }

    fn add_kernels(
        &mut self,
        judge: &Judge<'_>,
        analyses: &[Analysis],
        unit: &Arc<Path>,
        detail: Detail,
    ) {
        let Judge { session, settings, rules, main } = *judge;
        let results = session.map(analyses, |session, analysis| {
            let budget = settings.budget(&analysis.instance.kernel);
            let context = KernelContext::new(analysis, &session, &settings.thresholds, budget);
            run_rules(rules, main, |rule| rule.check_kernel(&context))
        });
        for (analysis, (findings, errors)) in analyses.iter().zip(results) {
            let status = Status::of(analysis);
            let is_certain = status.gap.is_none() && !analysis.instance.is_assumed;
            self.suppressions.cover(
                session,
                &analysis.instance.map,
                is_certain,
                status.is_compiled,
            );
            self.add(judge, findings, Origin::of(analysis));
            self.problems.errors.extend(errors);
            self.statuses.push(status);
        }
        if detail == Detail::Reports {
            self.reports.extend(report::build(session, analyses, unit));
        }
    }

    fn add_host(&mut self, judge: &Judge<'_>, prepared: &Prepared, analyses: &[Analysis]) {
        let Prepared { host, sites, work, .. } = prepared;
        let (program, map) = (&*host.lowered.program, &host.lowered.map);
        if program.entries.is_empty() {
            return;
        }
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
            code: Code { program, map, sources: &judge.session },
            facts: &host.facts,
            target: work.spec.target,
            thresholds: &judge.settings.thresholds,
            start: &Span { file: judge.main.clone(), start, end: start },
            launched: &launched.collect::<Vec<_>>(),
        };
        let (findings, errors) =
            run_rules(judge.rules, judge.main, |rule| rule.check_host(&context));
        self.suppressions.cover(judge.session, map, host.facts.incomplete.is_empty(), true);
        self.add(judge, findings, Origin::of_target(work.spec.target));
        self.problems.errors.extend(errors);
    }

    fn add(&mut self, judge: &Judge<'_>, findings: Vec<Finding>, origin: Origin) {
        for finding in findings {
            let Some(rule) = Rule::named(finding.rule).filter(|rule| (judge.rules)(rule)) else {
                continue;
            };
            if self.suppressions.suppress(judge.session, &finding) {
                continue;
            }
            // A rule that the settings leave off runs only to verify a fix, and is not filtered.
            let finding = if judge.settings.is_on(rule) {
                judge.settings.apply(finding)
            } else {
                Some(finding)
            };
            self.found.extend(finding.map(|finding| Found { finding, origin: origin.clone() }));
        }
    }
}

/// Says which rules to run.
pub(crate) type Selection<'a> = &'a (dyn Fn(&Rule) -> bool + Sync);

struct Judge<'a> {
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
        match guard(|| check(rule)) {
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
