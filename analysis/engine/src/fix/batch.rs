//! Works out `--fix`.
//!
//! A trial reads its units again, so one trial for each finding would take quadratic time. Each round
//! therefore tries together all the fixes that are apart from each other in the text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use gpulint_evidence::Detail;
use gpulint_ir::{Position, Problems, Span};
use gpulint_rules::{Finding, Fix, Rule, Safety};
use rustc_hash::FxHashMap;

use super::conditions::Conditions;
use super::scope::{Scope, Writable};
use super::state::State;
use super::verify::{Candidate, Passed, verify};
use super::{FileChange, Fixed, strategies};
use crate::check;
use crate::check::{Found, Suppressions};
use crate::evaluate::evaluate;
use crate::inputs::{Overlay, Session};
use crate::lower::Prepared;
use crate::plan::{Overview, Plan, UnitPlan};

type Files = BTreeSet<Arc<Path>>;

pub(crate) fn fix_all(
    session: Session<'_>,
    inputs: &[Arc<Path>],
    safety: Safety,
    writable: Writable,
) -> Fixed {
    let (sources, _) = check::sort_inputs(session, inputs, &mut Problems::default());
    let Plan { plans, overview } = Plan::new(session, &sources, &|_| {});
    let checked = session.map(plans, |session, (plan, lowered_unit)| {
        // Lowering adds to the plan's reads the files that its kernels call into.
        let prepared = Prepared::new(session, plan, lowered_unit);
        let unit_result = check::check_unit(session, &prepared, Detail::Findings);
        (prepared.plan, unit_result)
    });
    let (plans, unit_results): (Vec<UnitPlan>, Vec<_>) = checked.into_iter().unzip();
    let findings = check::conclude(session, &overview, unit_results, Detail::Findings).findings;
    let mut readers: FxHashMap<&Path, Vec<usize>> = FxHashMap::default();
    for (index, plan) in plans.iter().enumerate() {
        plan.reads.iter().for_each(|file| readers.entry(file).or_default().push(index));
    }
    let run = Run {
        scope: Scope::new(session, &sources, plans.iter(), writable),
        safety: safety.min(Safety::Unsafe),
        overview: &overview,
        readers,
    };
    let mut progress = Progress::default();
    for (units, files) in run.groups(session, &findings) {
        let edited = Session { overlay: Some(&progress.overlay), ..session };
        let states = edited.map(&units, |session, &unit| {
            State::new(session, &Prepared::new(session, plans[unit].clone(), None), &evaluate)
        });
        Group { run: &run, files, units, states }.fix(session, &mut progress);
    }
    Fixed { applied: progress.applied, changes: progress.changes.into_values().collect() }
}

struct Run<'a> {
    scope: Scope,
    safety: Safety,
    overview: &'a Overview,
    /// The units that read each file.
    readers: FxHashMap<&'a Path, Vec<usize>>,
}

impl Run<'_> {
    /// The fixes of a finding that this run may apply, best first.
    fn candidates<'f>(&self, session: Session<'_>, finding: &'f Finding) -> Vec<&'f Fix> {
        let is_allowed = |fix: &&Fix| {
            fix.safety <= self.safety
                && edited_files(fix).all(|file| self.scope.may_edit(session, file))
        };
        strategies(finding).into_iter().flatten().filter(is_allowed).collect()
    }

    fn readers(&self, fix: &Fix) -> impl Iterator<Item = &usize> {
        edited_files(fix).filter_map(|file| self.readers.get(&**file)).flatten()
    }

    /// The files that have findings to fix, grouped by the units that those fixes change. Only one
    /// group's units are in memory at a time.
    fn groups(
        &self,
        session: Session<'_>,
        findings: &[Finding],
    ) -> BTreeMap<BTreeSet<usize>, Files> {
        let mut units: BTreeMap<&Arc<Path>, BTreeSet<usize>> = BTreeMap::new();
        for finding in findings {
            for fix in self.candidates(session, finding) {
                units.entry(&finding.span.file).or_default().extend(self.readers(fix));
            }
        }
        let mut groups: BTreeMap<_, Files> = BTreeMap::new();
        for (file, units) in units {
            groups.entry(units).or_default().insert(file.clone());
        }
        groups
    }
}

fn edited_files(fix: &Fix) -> impl Iterator<Item = &Arc<Path>> {
    fix.edits.chunk_by(|a, b| a.span.file == b.span.file).map(|edits| &edits[0].span.file)
}

/// What the fixes so far have made.
#[derive(Default)]
struct Progress {
    overlay: Overlay,
    changes: BTreeMap<Arc<Path>, FileChange>,
    applied: Vec<(Finding, Fix)>,
}

/// For each finding, by its rule and its start, how many of its candidates have failed.
type Failures = FxHashMap<(&'static str, Arc<Path>, Position), usize>;

fn failures_of<'f>(failures: &'f mut Failures, finding: &Finding) -> &'f mut usize {
    failures.entry((finding.rule, finding.span.file.clone(), finding.span.start)).or_default()
}

struct Group<'a> {
    run: &'a Run<'a>,
    files: Files,
    units: BTreeSet<usize>,
    /// One for each unit.
    states: Vec<State>,
}

impl Group<'_> {
    /// Each round rejects a candidate, or removes findings and adds none, so this ends.
    fn fix(mut self, session: Session<'_>, progress: &mut Progress) {
        let mut failures = Failures::default();
        loop {
            let session = Session { overlay: Some(&progress.overlay), ..session };
            let findings = self.findings(session);
            let batch = self.batch(session, &findings, &mut failures);
            if batch.is_empty() {
                return;
            }
            let Some(mut passed) = self.narrow(session, batch, &mut failures) else { continue };
            let moved = failures.into_iter().map(|((rule, file, start), count)| {
                let start = passed.shifts.position(&file, start);
                ((rule, file, start), count)
            });
            failures = moved.collect();
            for (index, state) in passed.states {
                self.states[index] = state;
            }
            for change in passed.changes {
                match progress.changes.get_mut(&change.path) {
                    Some(earlier) => earlier.extend(change),
                    None => _ = progress.changes.insert(change.path.clone(), change),
                }
            }
            progress.applied.append(&mut passed.applied);
            progress.overlay = passed.overlay;
        }
    }

    /// What the user would see in the group's files.
    fn findings(&self, session: Session<'_>) -> Vec<Finding> {
        let is_shown = |Found { finding, .. }: &&Found| {
            let file = &finding.span.file;
            self.files.contains(file)
                && Rule::named(finding.rule).is_some_and(|rule| session.settings(file).is_on(rule))
        };
        let found = self.states.iter().flat_map(|state| &state.unit_result.found).filter(is_shown);
        let mut findings = check::group(found.cloned().collect(), false);
        let mut suppressions = Suppressions::default();
        self.states.iter().for_each(|state| suppressions.merge(&state.unit_result.suppressions));
        let Overview { inputs, sampled, .. } = self.run.overview;
        for input in inputs.iter().filter(|input| self.files.contains(&input.path)) {
            findings.extend(suppressions.unused(session, &input.path, sampled));
        }
        findings
    }

    /// The next candidate of each finding, less those that collide with an earlier one.
    fn batch<'f>(
        &self,
        session: Session<'_>,
        findings: &'f [Finding],
        failures: &mut Failures,
    ) -> Vec<Candidate<'f>> {
        let conditions = Conditions::new(session, &self.states, &self.run.scope);
        let mut batch: Vec<Candidate<'f>> = Vec::new();
        let mut shared: FxHashMap<_, usize> = FxHashMap::default();
        let (mut edited, mut claimed) = (Spans::default(), Spans::default());
        for finding in findings {
            let failed = failures_of(failures, finding);
            let mut left = self.run.candidates(session, finding).into_iter().skip(*failed);
            let next = left.find(|fix| {
                let may_pass = self.run.readers(fix).all(|unit| self.units.contains(unit))
                    && conditions.hold(finding, fix);
                *failed += usize::from(!may_pass);
                may_pass
            });
            let Some(fix) = next else { continue };
            let key = (&fix.edits, &fix.conditions);
            if let Some(&index) = shared.get(&key) {
                batch[index].findings.push(finding);
            } else if !fix.edits.iter().any(|edit| edited.touches(&edit.span))
                && !fix.claim.iter().any(|claim| claimed.touches(claim))
            {
                edited.0.extend(fix.edits.iter().map(|edit| edit.span.clone()));
                claimed.0.extend(fix.claim.clone());
                shared.insert(key, batch.len());
                batch.push(Candidate::new(session, finding, fix));
            }
        }
        batch
    }

    /// Takes fixes out of a batch until the rest passes. A lone suspect has failed. Of several, the
    /// later half waits for another round.
    fn narrow(
        &self,
        session: Session<'_>,
        mut batch: Vec<Candidate<'_>>,
        failures: &mut Failures,
    ) -> Option<Passed> {
        while !batch.is_empty() {
            let mut all = match verify(session, &self.states, &batch) {
                Ok(passed) => return Some(passed),
                Err(all) => Vec::from_iter(all),
            };
            all.sort_by_key(BTreeSet::len);
            let mut removed = BTreeSet::new();
            for suspects in all {
                // A fix that is out already may have caused this failure too.
                if !suspects.is_disjoint(&removed) {
                    continue;
                }
                removed.extend(suspects.iter().skip(suspects.len() / 2));
                if let Some(&only) = suspects.first().filter(|_| suspects.len() == 1) {
                    batch[only].findings.iter().for_each(|each| *failures_of(failures, each) += 1);
                }
            }
            let kept = batch.into_iter().enumerate().filter(|(index, _)| !removed.contains(index));
            batch = kept.map(|(_, candidate)| candidate).collect();
        }
        None
    }
}

/// Spans that do not overlap.
#[derive(Default)]
struct Spans(BTreeSet<Span>);

impl Spans {
    fn touches(&self, span: &Span) -> bool {
        let end = Position { line: u32::MAX, column: u32::MAX };
        let last =
            self.0.range(..=Span { file: span.file.clone(), start: span.end, end }).next_back();
        last.is_some_and(|last| last.file == span.file && last.end >= span.start)
    }
}
