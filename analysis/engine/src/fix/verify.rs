//! Tries a batch of fixes on a copy, and says whether each mends a finding and none harms anything.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gpulint_ir::{Name, ObjectId, Span};
use gpulint_rules::{Analysis, Code, Condition, Edit, Evidence, Finding, Fix, Gain, Severity};
use gpulint_warp::{PaddedArray, keeps_elements};
use rustc_hash::FxHashMap;

use super::edits::{self, FileChange, Line, Shifts, line_of};
use super::gain::{gain, is_slower};
use super::state::State;
use crate::inputs::files::Content;
use crate::inputs::{Overlay, Session, catch_panic};

/// A fix, with the findings that propose it.
pub(super) struct Candidate<'a> {
    pub fix: Fix,
    pub findings: Vec<&'a Finding>,
}

impl<'a> Candidate<'a> {
    pub fn new(session: Session<'_>, finding: &'a Finding, fix: &Fix) -> Self {
        let edits = edits::normalized(session, &fix.edits).into();
        Self { fix: Fix { edits, ..fix.clone() }, findings: vec![finding] }
    }
}

/// A batch that passed, with the text and the units that it leaves.
pub(super) struct Passed {
    pub applied: Vec<(Finding, Fix)>,
    pub changes: Vec<FileChange>,
    pub shifts: Shifts,
    pub overlay: Overlay,
    /// Each with its index among the states before.
    pub states: Vec<(usize, State)>,
}

/// The fixes, by their index in the batch, of which one has likely caused some failure.
pub(super) type Suspects = BTreeSet<usize>;

/// The error has the suspects of each failure.
pub(super) fn verify(
    session: Session<'_>,
    states: &[State],
    batch: &[Candidate<'_>],
) -> Result<Passed, BTreeSet<Suspects>> {
    let mut edits: Vec<Edit> =
        batch.iter().flat_map(|each| each.fix.edits.iter()).cloned().collect();
    edits.sort();
    let files: BTreeSet<&Path> = edits.iter().map(|edit| &*edit.span.file).collect();
    let is_edited = |index: &usize| files.iter().any(|file| states[*index].plan.has_read(file));
    let affected: Vec<usize> = (0..states.len()).filter(is_edited).collect();
    let Some(changes) = edits::apply(session, &edits).filter(|_| !affected.is_empty()) else {
        return Err([(0..batch.len()).collect()].into());
    };
    let mut overlay = session.overlay.cloned().unwrap_or_default();
    for FileChange { path, after, .. } in &changes {
        overlay.insert(path.clone(), Content::new(path.clone(), after.as_str().into()));
    }
    let before: Vec<&State> = affected.iter().map(|&index| &states[index]).collect();
    let edited = Session { overlay: Some(&overlay), ..session };
    let after = edited.map(before.iter().copied(), |session, state| state.again(session));
    let shifts = Shifts::new(&edits);
    let trial = Trial::new(batch, &shifts, &before, &after);
    let failures = trial.failures(session);
    if !failures.is_empty() {
        return Err(failures);
    }
    let applied = trial.applied();
    Ok(Passed {
        applied,
        changes,
        shifts,
        overlay,
        states: affected.into_iter().zip(after).collect(),
    })
}

/// A rule, and a line of the edited text.
type Key = (&'static str, Line);

/// The findings of one [`Key`], in all instances together.
#[derive(Default)]
struct Tally<'a> {
    spans: BTreeSet<&'a Span>,
    severity: Option<Severity>,
    kernels: BTreeSet<&'a Name>,
}

fn tally<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    line: impl Fn(&Span) -> Line,
) -> FxHashMap<Key, Tally<'a>> {
    let mut tallies: FxHashMap<Key, Tally<'a>> = FxHashMap::default();
    for finding in findings {
        let tally = tallies.entry((finding.rule, line(&finding.span))).or_default();
        tally.spans.insert(&finding.span);
        tally.severity = tally.severity.max(Some(finding.severity));
        tally.kernels.extend(&finding.kernel);
    }
    tallies
}

struct Trial<'a> {
    batch: &'a [Candidate<'a>],
    shifts: &'a Shifts,
    old: FxHashMap<Key, Tally<'a>>,
    new: FxHashMap<Key, Tally<'a>>,
    /// The analyses of each kernel, before and after.
    pairs: FxHashMap<&'a Name, Vec<(&'a Analysis, &'a Analysis)>>,
    /// The kernels that are left with no analysis of some instance.
    lost: Vec<&'a Name>,
    has_new_errors: bool,
    /// The fixes for the findings of each key, and for those of each kernel.
    by_key: FxHashMap<Key, Suspects>,
    by_kernel: FxHashMap<&'a Name, Suspects>,
}

impl<'a> Trial<'a> {
    fn new(
        batch: &'a [Candidate<'a>],
        shifts: &'a Shifts,
        before: &[&'a State],
        after: &'a [State],
    ) -> Self {
        let errors = |state: &State| state.unit_result.problems.errors.len();
        let mut trial = Self {
            batch,
            shifts,
            old: tally(before.iter().flat_map(|state| state.findings()), |span| shifts.line(span)),
            new: tally(after.iter().flat_map(State::findings), line_of),
            pairs: FxHashMap::default(),
            lost: Vec::new(),
            has_new_errors: before.iter().zip(after).any(|(old, new)| errors(new) > errors(old)),
            by_key: FxHashMap::default(),
            by_kernel: FxHashMap::default(),
        };
        for (old, new) in before.iter().zip(after).flat_map(|(old, new)| old.pairs(new)) {
            let name = &old.instance.kernel.name;
            match new {
                Some(new) => trial.pairs.entry(name).or_default().push((old, new)),
                None => trial.lost.push(name),
            }
        }
        for (index, candidate) in batch.iter().enumerate() {
            for finding in &candidate.findings {
                let key = trial.key(finding);
                for kernel in trial.old.get(&key).iter().flat_map(|tally| &tally.kernels) {
                    trial.by_kernel.entry(kernel).or_default().insert(index);
                }
                trial.by_key.entry(key).or_default().insert(index);
            }
        }
        trial
    }

    fn key(&self, finding: &Finding) -> Key {
        (finding.rule, self.shifts.line(&finding.span))
    }

    fn pairs_of(&self, finding: &Finding) -> &[(&'a Analysis, &'a Analysis)] {
        finding.kernel.as_ref().and_then(|name| self.pairs.get(name)).map_or(&[], Vec::as_slice)
    }

    /// Whether the finding's line has lost one finding of its rule for each fix that aims at them.
    fn mends(&self, finding: &Finding) -> bool {
        let key = self.key(finding);
        let [old, new] =
            [&self.old, &self.new].map(|all| all.get(&key).map_or(0, |each| each.spans.len()));
        // The findings about comments come from no unit, and go with their comment.
        new + self.by_key[&key].len() <= old || finding.rule == "unused-suppression"
    }

    fn failures(&self, session: Session<'_>) -> BTreeSet<Suspects> {
        let mut failures = self.misplaced_elements(session);
        let timed = self
            .batch
            .iter()
            .map(|each| each.findings[0])
            .filter(|finding| finding.gain != Gain::None);
        let mut slowed: BTreeSet<Option<&Name>> =
            timed.map(|finding| finding.kernel.as_ref()).collect();
        slowed.retain(|name| {
            name.and_then(|name| self.pairs.get(name))
                .into_iter()
                .flatten()
                .any(|(old, new)| is_slower(old, new))
        });
        for (index, Candidate { fix, findings }) in self.batch.iter().enumerate() {
            let mut sides = self.pairs_of(findings[0]).iter().flat_map(|(old, new)| [old, new]);
            if fix.needs(&Condition::Compiled)
                && sides.any(|each| each.resources.evidence != Evidence::Compiled)
            {
                failures.insert([index].into());
            } else if findings[0].gain != Gain::None
                && slowed.contains(&findings[0].kernel.as_ref())
            {
                failures.insert(
                    findings[0]
                        .kernel
                        .iter()
                        .filter_map(|name| self.by_kernel.get(name))
                        .flatten()
                        .copied()
                        .chain([index])
                        .collect(),
                );
            } else if !findings.iter().any(|finding| self.mends(finding)) {
                failures.insert(self.by_key[&self.key(findings[0])].clone());
            }
        }
        for kernel in self.harmed().collect::<BTreeSet<_>>() {
            let own = kernel.and_then(|name| self.by_kernel.get(name)).cloned();
            failures.insert(own.unwrap_or_else(|| (0..self.batch.len()).collect()));
        }
        failures
    }

    /// The kernel of each new finding and each loss; `None` outside kernels. Losses count because a
    /// finding also goes when its code is no longer understood, or no longer compiles.
    fn harmed(&self) -> impl Iterator<Item = Option<&'a Name>> {
        let grown = self.new.iter().filter(|(key, new)| {
            let old = self.old.get(key);
            old.is_none_or(|old| new.severity > old.severity || new.spans.len() > old.spans.len())
        });
        let worse = self
            .pairs
            .iter()
            .filter(|(_, pairs)| pairs.iter().any(|(old, new)| is_worse(old, new)));
        let worse = worse.map(|(name, _)| name).chain(&self.lost).map(|&name| Some(name));
        let grown = grown.map(|(_, new)| new.kernels.first().copied());
        grown.chain(worse).chain(self.has_new_errors.then_some(None))
    }

    /// The fixes that fail [`Condition::KeepsElements`].
    fn misplaced_elements(&self, session: Session<'_>) -> BTreeSet<Suspects> {
        let mut padded: BTreeMap<&Span, (usize, u64)> = BTreeMap::new();
        for (index, candidate) in self.batch.iter().enumerate() {
            for condition in &candidate.fix.conditions {
                if let Condition::KeepsElements { declarator, elements } = condition {
                    padded.insert(declarator, (index, *elements));
                }
            }
        }
        let pairs = self.pairs.values().flatten().filter(|_| !padded.is_empty());
        let failed = session.map(pairs, |session, (old, new)| {
            let programs = [&*old.instance.program, &*new.instance.program];
            let code = Code { program: programs[0], map: &old.instance.map, sources: &session };
            let arrays = programs[0].objects.iter().enumerate().filter_map(|(id, object)| {
                let &(index, elements) = padded.get(code.spelling(object.site)?)?;
                Some((index, PaddedArray { id: ObjectId::new(id), elements }))
            });
            let (indices, arrays): (Vec<usize>, Vec<PaddedArray>) = arrays.unzip();
            if arrays.is_empty() {
                return indices;
            }
            let kept = catch_panic(|| keeps_elements(programs, &old.launch, old.target, &arrays));
            let mut kept = kept.unwrap_or_default().into_iter();
            indices.into_iter().filter(|_| kept.next() != Some(true)).collect()
        });
        failed.into_iter().flatten().map(|index| [index].into()).collect()
    }

    /// Each finding that went, with its fix, whose title gains the figures before and after.
    fn applied(&self) -> Vec<(Finding, Fix)> {
        let all = self
            .batch
            .iter()
            .flat_map(|each| each.findings.iter().map(|&finding| (finding, &each.fix)));
        let mended = all.filter(|(finding, _)| self.mends(finding)).map(|(finding, fix)| {
            let title = match gain(
                self.pairs_of(finding),
                &finding.span,
                self.shifts,
                finding.gain != Gain::None,
            ) {
                Some(gain) => format!("{} ({gain})", fix.title),
                None => fix.title.clone(),
            };
            (finding.clone(), Fix { title, ..fix.clone() })
        });
        mended.collect()
    }
}

fn is_worse(old: &Analysis, new: &Analysis) -> bool {
    let undecided = |analysis: &Analysis| {
        analysis.facts.accesses.iter().filter(|access| access.cost.is_err()).count()
    };
    // An estimate moves by a register or two with any edit, which proves no loss.
    let registers = match new.resources.evidence {
        Evidence::Source => old.resources.registers.min(new.resources.registers),
        Evidence::Compiled => new.resources.registers,
    };
    let demand = gpulint_hardware::Demand { registers, ..new.demand() };
    new.target.occupancy(&demand).warps_per_sm < old.occupancy().warps_per_sm
        || new.resources.spilled_bytes() > old.resources.spilled_bytes()
        || old.resources.evidence == Evidence::Compiled
            && new.resources.evidence == Evidence::Source
        || new.sites.is_empty() && !old.sites.is_empty()
        || new.facts.incomplete.len() > old.facts.incomplete.len()
        || undecided(new) > undecided(old)
}
