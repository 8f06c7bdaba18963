//! The analyses and findings of a unit, before or after a fix.

use gpulint_evidence::Detail;
use gpulint_ir::{Name, SourceMap};
use gpulint_rules::{Analysis, Finding, Rule};
use rustc_hash::FxHashMap;

use crate::check::UnitResult;
use crate::evaluate::{Evaluated, Evaluations, Evaluator, evaluate};
use crate::inputs::{Session, UnitSpec};
use crate::lower::{Job, Prepared};
use crate::plan::UnitPlan;

/// By the kernel's name.
type Known = FxHashMap<Name, Vec<Analysis>>;

/// A unit as some text leaves it.
pub(super) struct State {
    pub plan: UnitPlan,
    pub unit_result: UnitResult,
    pub analyses: Vec<Analysis>,
    /// The sites of the host code.
    pub host: SourceMap,
    /// The facts from source alone, before a compiler refined them.
    evaluated: Known,
}

impl State {
    /// The default rules run even if they are off, so that `--select` cannot let a harmful fix through.
    pub fn new(session: Session<'_>, prepared: &Prepared, evaluator: Evaluator<'_>) -> Self {
        let mut evaluated = Known::default();
        for each in Evaluations::of(session, prepared, evaluator).groups.into_iter().flatten() {
            evaluated.entry(each.instance.kernel.name.clone()).or_default().push(each);
        }
        let settings = session.settings(&prepared.plan.spec.main);
        let rules = |rule: &Rule| rule.is_default || settings.is_on(rule);
        let known: Evaluator<'_> = &|session, job, spec| reuse(&evaluated, session, job, spec);
        let (unit_result, analyses) =
            UnitResult::of_unit(session, prepared, known, &rules, Detail::Findings);
        let (plan, host) = (prepared.plan.clone(), prepared.host.lowered.map.clone());
        Self { plan, unit_result, analyses, host, evaluated }
    }

    /// The same work on the session's text. Only the kernels whose code changed are evaluated.
    pub fn again(&self, session: Session<'_>) -> Self {
        let prepared = Prepared::new(session, self.plan.clone(), None);
        Self::new(session, &prepared, &|session, job, spec| {
            reuse(&self.evaluated, session, job, spec)
        })
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.unit_result.found.iter().map(|found| &found.finding)
    }

    /// Each analysis with the one of `later` that stands in its place. A fix may change a launch, so
    /// the launches of an instance are paired by their order.
    pub fn pairs<'a>(&'a self, later: &'a Self) -> Vec<(&'a Analysis, Option<&'a Analysis>)> {
        let key = |each: &'a Analysis| {
            (&each.instance.kernel.qualified_name, &each.instance.template_arguments)
        };
        let mut left: FxHashMap<_, Vec<&Analysis>> = FxHashMap::default();
        later.analyses.iter().rev().for_each(|new| left.entry(key(new)).or_default().push(new));
        let pair = |old| {
            let left = left.get_mut(&key(old));
            (
                old,
                left.and_then(
                    |left| if left.len() > 1 { left.pop() } else { left.last().copied() },
                ),
            )
        };
        self.analyses.iter().map(pair).collect()
    }
}

fn reuse(known: &Known, session: Session<'_>, job: &Job, spec: &UnitSpec) -> Evaluated {
    let same = known.get(&job.instance.kernel.name).into_iter().flatten().find(|other| {
        other.target == spec.target
            && other.instance.template_arguments == job.instance.template_arguments
            && other.launch == job.variant.launch
            && other.instance.program == job.instance.program
    });
    same.map_or_else(|| evaluate(session, job, spec), |same| Ok(same.facts.clone()))
}
