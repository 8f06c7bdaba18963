//! Merges the subjects' plans into one work for each unit.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;
use std::sync::Arc;

use gpulint_syntax::AnnotationKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::link::Linked;
use super::select::{Launchers, select};
use super::{Focus, Member, Overview, Role, Sampled, UnitPlan, dependencies, hidden};
use crate::inputs::Session;
use crate::inputs::project::{Index, is_header};

pub(super) fn merge(
    session: Session<'_>,
    linked: &[Linked],
    inputs: &Focus,
) -> (Vec<UnitPlan>, Overview) {
    let members = || linked.iter().flat_map(|linked| &linked.members);
    let mut launchers = Launchers::default();
    members()
        .filter(|member| !member.spec.is_embedded())
        .for_each(|member| launchers.add(&member.summary, &member.spec.main));
    let mut overview = Overview::default();
    let mut plans: BTreeMap<_, UnitPlan> = BTreeMap::new();
    let (mut chosen, mut left_out) = (FxHashSet::default(), FxHashMap::default());
    let mut left_out_lists = Vec::new();
    for Linked { subject, members, problems } in linked {
        // A family's other files only take part in choosing the sample.
        let counts =
            |member: &Member| member.role != Role::Input || inputs.contains(&member.spec.main);
        let selection = select(session, members, &subject.focus, &launchers);
        for (_, plan) in selection.plans.into_iter().filter(|(it, _)| counts(&members[*it])) {
            match plans.entry(plan.spec.id()) {
                Entry::Occupied(known) => known.into_mut().absorb(plan),
                Entry::Vacant(slot) => _ = slot.insert(plan),
            }
        }
        let lists = subject.left_out.iter().filter(|list| inputs.contains(&list.spec.main));
        let has_lists = lists.clone().next().is_some();
        for choice in selection.choices.iter().filter(|it| counts(&members[it.member])) {
            if choice.is_chosen {
                chosen.insert(choice.id);
            } else {
                left_out.insert(choice.id, choice.kernel);
            }
            if has_lists {
                let kernel = choice.kernel;
                overview
                    .sampled
                    .kernels
                    .insert((kernel.name_span.clone(), kernel.qualified_name.clone()));
            }
        }
        for list in lists {
            overview.problems.extend(&list.summary.problems);
            left_out_lists.push(list);
            overview.sampled.files.extend(list.summary.reads.iter().cloned());
            overview.targets.insert(list.spec.target);
        }
        overview.problems.extend(problems);
        for member in members.iter().filter(|member| counts(member)) {
            overview.targets.insert(member.spec.target);
            if member.role == Role::Input {
                overview.problems.extend(&member.summary.problems);
            }
        }
    }
    for (_, kernel) in left_out.iter().filter(|(id, _)| !chosen.contains(id)) {
        overview.sampled.instances += 1;
        overview.sampled.kernels.insert((kernel.name_span.clone(), kernel.qualified_name.clone()));
        overview.sampled.files.insert(kernel.name_span.file.clone());
    }
    // A list that its family leaves out may still be analysed as the includer of a header.
    for list in left_out_lists {
        let plan = plans.get(&list.spec.id());
        let analysed = plan.map_or(0, |plan| plan.own.len());
        overview.sampled.instances += list.instantiations.len().saturating_sub(analysed);
    }
    add_files_with_other_users(session, linked, inputs, &mut overview.sampled);
    overview.problems.notes.extend(hidden::notes(linked, inputs));
    overview.inputs = dependencies::of(session, linked, inputs);
    (plans.into_values().collect(), overview)
}

impl UnitPlan {
    /// Takes in what another subject wants of the same unit.
    fn absorb(&mut self, other: Self) {
        let known: FxHashSet<_> = self.own.iter().collect();
        let added: Vec<_> = other.own.into_iter().filter(|key| !known.contains(key)).collect();
        self.own.extend(added);
        for borrowed in other.borrowed {
            borrowed.instances.into_iter().for_each(|pair| self.borrow(&borrowed.spec, pair));
        }
        self.launched_elsewhere.extend(other.launched_elsewhere);
        self.sampled.extend(other.sampled);
        self.add_reads(&other.reads);
        self.focus = self.focus.take().zip(other.focus).map(|(mut focus, more)| {
            Arc::make_mut(&mut focus).extend(more.iter().cloned());
            focus
        });
    }
}

/// A suppression comment may be there for a unit that this check does not analyse: one that includes
/// the comment's file, launches one of its kernels, or calls one of its device functions.
fn add_files_with_other_users(
    session: Session<'_>,
    linked: &[Linked],
    inputs: &Focus,
    sampled: &mut Sampled,
) {
    let has_comments = |file: &&Arc<Path>| {
        session.content(file).is_ok_and(|content| {
            content.hosted().is_none()
                && content
                    .annotations()
                    .iter()
                    .any(|it| matches!(it.kind, AnnotationKind::Ignore { .. }))
        })
    };
    for Linked { subject, members, .. } in linked {
        for file in subject.focus.iter().filter(|file| inputs.contains(*file)).filter(has_comments)
        {
            let kernels = members.iter().flat_map(|member| &member.summary.definitions);
            let kernels: Vec<_> =
                kernels.filter(|it| it.name_span.file == *file && !it.is_internal).collect();
            let index = Index::of_project(session, file);
            let mut users = index.includers();
            users.extend(index.find(|other| {
                let mut names = kernels.iter().map(|kernel| &kernel.qualified_name);
                other.scan().has_launch && names.any(|name| other.mentions(name))
            }));
            let own = members.iter().filter(|member| member.spec.main == *file);
            let functions: Vec<_> = own.flat_map(|member| &member.summary.exports).collect();
            users.extend(index.find(|other| functions.iter().any(|name| other.mentions(name))));
            let is_analysed = |user: &Arc<Path>| {
                inputs.contains(user) || members.iter().any(|member| member.spec.main == *user)
            };
            if !users.iter().filter(|user| !is_header(user)).all(is_analysed) {
                sampled.files.insert(file.clone());
            }
        }
    }
}
