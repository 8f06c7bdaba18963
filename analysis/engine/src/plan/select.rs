//! Gives each kernel instance of a subject to one unit, within the budget of instances.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use gpulint_evidence::Preferences;
use gpulint_hardware::Target;
use gpulint_ir::{Name, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sample::sample;
use super::{Focus, Member, Role, UnitPlan};
use crate::frontend::{Definition, UnitSummary, Use};
use crate::inputs::project::closeness;
use crate::inputs::{Session, UnitSpec, hash_of};

pub(super) struct Selection<'a> {
    /// By member.
    pub plans: BTreeMap<usize, UnitPlan>,
    pub choices: Vec<Choice<'a>>,
}

/// Whether an instance is in the sample.
pub(super) struct Choice<'a> {
    pub member: usize,
    pub kernel: &'a Definition,
    /// The same in every subject that has this instance under these launches.
    pub id: u64,
    pub is_chosen: bool,
}

/// The units that launch each kernel, by its name and, where the unit defines it, its file.
#[derive(Default)]
pub(super) struct Launchers<'a>(FxHashMap<(&'a Name, Option<&'a Arc<Path>>), BTreeSet<&'a Path>>);

impl<'a> Launchers<'a> {
    pub fn add(&mut self, summary: &'a UnitSummary, main: &'a Path) {
        for kernel in summary.launched_kernels() {
            self.0.entry(kernel).or_default().insert(main);
        }
    }

    fn has_other(&self, kernel: &'a Definition, main: &Path) -> bool {
        let declared = (!kernel.is_internal).then_some(None);
        let files = declared.into_iter().chain([Some(&kernel.name_span.file)]);
        let launchers = files.filter_map(|file| self.0.get(&(&kernel.qualified_name, file)));
        launchers.flatten().any(|&launcher| launcher != main)
    }
}

/// An instance that one member could analyse.
struct Candidate<'a> {
    member: usize,
    /// The member that has the kernel's body.
    definer: usize,
    definition: &'a Definition,
    /// `None` for a template that nothing instantiates.
    used: Option<&'a Use>,
}

impl Candidate<'_> {
    fn template_arguments(&self) -> &[Name] {
        self.used.map_or(&[], |used| &used.key.template_arguments)
    }

    fn is_launched(&self) -> bool {
        self.used.is_some_and(|used| !used.launched_in.is_empty())
    }
}

pub(super) fn select<'a>(
    session: Session<'_>,
    members: &'a [Member],
    focus: &Arc<Focus>,
    launchers: &Launchers<'a>,
) -> Selection<'a> {
    let mut plans = host_plans(members, focus);
    let mut choices = Vec::new();
    for (key @ (span, name, _), candidates) in candidates(members, focus) {
        let settings = session.settings(&members[candidates[0].member].spec.main);
        if settings.excludes(&span.file) {
            continue;
        }
        let candidates = distinct(&candidates);
        // The launched instances come first. If they fill the budget, no other is worth a place.
        let launched = candidates.iter().take_while(|candidate| candidate.is_launched()).count();
        let eligible = if launched >= settings.max_instances { launched } else { candidates.len() };
        let arguments: Vec<&[Name]> =
            candidates[..eligible].iter().map(|each| each.template_arguments()).collect();
        let chosen = sample(&arguments, settings.max_instances);
        choices.extend(candidates.iter().enumerate().map(|(index, candidate)| Choice {
            member: candidate.member,
            kernel: candidate.definition,
            id: hash_of((
                key,
                candidate.template_arguments(),
                candidate.used.map(|it| it.launches),
            )),
            is_chosen: chosen.binary_search(&index).is_ok(),
        }));
        let is_sampled = chosen.len() < candidates.len();
        for candidate in chosen.into_iter().map(|index| candidates[index]) {
            let member = &members[candidate.member];
            let plan = plans.entry(candidate.member).or_insert_with(|| new_plan(member, focus));
            assign(plan, candidate, &members[candidate.definer]);
            plan.sampled.extend(is_sampled.then(|| name.clone()));
            if !member.spec.is_embedded()
                && launchers.has_other(candidate.definition, &member.spec.main)
            {
                plan.launched_elsewhere.insert(name.clone());
            }
        }
    }
    Selection { plans, choices }
}

fn new_plan(member: &Member, focus: &Arc<Focus>) -> UnitPlan {
    UnitPlan {
        spec: member.spec.clone(),
        callers: member.callers.calls.clone(),
        own: Vec::new(),
        borrowed: Vec::new(),
        launched_elsewhere: BTreeSet::new(),
        sampled: BTreeSet::new(),
        focus: (member.role != Role::Input).then(|| focus.clone()),
        reads: member.summary.reads.clone(),
    }
}

/// Empty work for each member that has host code which no earlier member has.
fn host_plans(members: &[Member], focus: &Arc<Focus>) -> BTreeMap<usize, UnitPlan> {
    let mut seen = FxHashSet::default();
    let mut plans = BTreeMap::new();
    for (index, member) in members.iter().enumerate() {
        let functions = member.summary.host_functions.iter();
        let wanted =
            functions.filter(|(file, _)| member.role == Role::Input || focus.contains(file));
        // A compiler may find kernels in an input where the front end found none.
        let seems_empty = member.role == Role::Input && member.summary.definitions.is_empty();
        if wanted.filter(|(_, place)| seen.insert((place, member.spec.target))).count() > 0
            || seems_empty
        {
            plans.insert(index, new_plan(member, focus));
        }
    }
    plans
}

fn assign(plan: &mut UnitPlan, candidate: &Candidate<'_>, definer: &Member) {
    let key = candidate.definition.key(candidate.template_arguments().to_vec());
    match candidate.used.filter(|_| candidate.definer != candidate.member) {
        None => plan.own.push(key),
        Some(used) => {
            plan.borrow(&definer.spec, (used.key.clone(), key));
            plan.add_reads(&definer.summary.reads);
        }
    }
}

/// A macro can define several kernels at one span.
type KernelKey<'a> = (&'a Span, &'a Name, Target);

fn candidates<'a>(
    members: &'a [Member],
    focus: &Focus,
) -> BTreeMap<KernelKey<'a>, Vec<Candidate<'a>>> {
    let mut exported: FxHashMap<(&Name, Target), Vec<(usize, &Definition)>> = FxHashMap::default();
    for (index, member) in members.iter().enumerate() {
        for definition in member.summary.definitions.iter().filter(|each| !each.is_internal) {
            let key = (&definition.qualified_name, member.spec.target);
            exported.entry(key).or_default().push((index, definition));
        }
    }
    let mut kernels: BTreeMap<KernelKey<'a>, Vec<Candidate<'a>>> = BTreeMap::new();
    for (index, Member { spec, role, summary, .. }) in members.iter().enumerate() {
        let key = |kernel: &'a Definition| (&kernel.name_span, &kernel.qualified_name, spec.target);
        for used in &summary.uses {
            let found = match used.definition {
                Some(definition) => Some((index, &summary.definitions[definition])),
                None if !used.launched_in.is_empty() => {
                    let all = exported.get(&(&used.key.name, spec.target));
                    all.and_then(|all| nearest(members, spec, all))
                }
                _ => None,
            };
            let Some((definer, definition)) = found else { continue };
            let mut files = used.launched_in.iter().chain([&definition.name_span.file]);
            if *role != Role::Context || files.any(|file| focus.contains(file)) {
                let candidate = Candidate { member: index, definer, definition, used: Some(used) };
                kernels.entry(key(definition)).or_default().push(candidate);
            }
        }
        for definition in
            summary.definitions.iter().filter(|each| focus.contains(&each.name_span.file))
        {
            let candidate = Candidate { member: index, definer: index, definition, used: None };
            kernels.entry(key(definition)).or_default().push(candidate);
        }
    }
    kernels
}

/// The definition that a declaration means. Overloads cannot be told apart across units, so there a
/// wrong pairing is avoided by making none.
fn nearest<'a>(
    members: &[Member],
    from: &UnitSpec,
    definitions: &[(usize, &'a Definition)],
) -> Option<(usize, &'a Definition)> {
    let nearness = |(member, _): &&(usize, _)| closeness(&members[*member].spec.main, &from.main);
    let &(member, definition) = definitions.iter().rev().max_by_key(nearness)?;
    let is_overloaded =
        definitions.iter().any(|(other, each)| *other == member && each.overload > 0);
    (!is_overloaded).then_some((member, definition))
}

/// The candidates that add something: each distinct launch of an instance, then each instance that
/// is never launched, and a guessed instance only if there is no other.
fn distinct<'c, 'a>(candidates: &'c [Candidate<'a>]) -> Vec<&'c Candidate<'a>> {
    let mut instances = FxHashSet::default();
    let mut launches = FxHashSet::default();
    let mut kept = Vec::new();
    for candidate in candidates.iter().filter(|candidate| candidate.is_launched()) {
        let (arguments, shapes) =
            (candidate.template_arguments(), candidate.used.map(|used| used.launches));
        instances.insert(arguments);
        if launches.insert((arguments, shapes, candidate.definition.fingerprint)) {
            kept.push(candidate);
        }
    }
    let named = candidates.iter().filter(|candidate| candidate.used.is_some());
    kept.extend(named.filter(|candidate| instances.insert(candidate.template_arguments())));
    if kept.is_empty() {
        kept.extend(candidates.first());
    }
    kept
}
