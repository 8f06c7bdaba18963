//! Checks what a fix needs that can be told without trying it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{Name, SourceMap};
use gpulint_rules::{Analysis, Condition, Finding, Fix};
use rustc_hash::{FxHashMap, FxHashSet};

use super::builds::Choices;
use super::edits::{Line, line_of};
use super::scope::Scope;
use super::state::State;
use super::{launches, macros};
use crate::inputs::Session;

/// It holds for one version of the text. What many findings ask is worked out once.
pub(super) struct Conditions<'a> {
    session: Session<'a>,
    states: &'a [State],
    scope: &'a Scope,
    read: FxHashSet<Arc<Path>>,
    by_kernel: FxHashMap<&'a Name, Vec<&'a Analysis>>,
    choices: OnceCell<Choices>,
    /// The instances that have code on each line, by their display names.
    instances: OnceCell<FxHashMap<Line, BTreeSet<String>>>,
    /// The instances in which each rule finds something on each line.
    flagged: OnceCell<FxHashSet<(&'static str, Line, &'a str)>>,
    host_lines: OnceCell<FxHashSet<Line>>,
    /// The answers about a whole kernel.
    known: RefCell<FxHashMap<(Name, Condition), bool>>,
}

impl<'a> Conditions<'a> {
    pub fn new(session: Session<'a>, states: &'a [State], scope: &'a Scope) -> Self {
        let mut by_kernel: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for analysis in states.iter().flat_map(|state| &state.analyses) {
            by_kernel.entry(&analysis.instance.kernel.name).or_default().push(analysis);
        }
        Self {
            session,
            states,
            scope,
            read: states.iter().flat_map(|state| &state.plan.reads).cloned().collect(),
            by_kernel,
            choices: OnceCell::new(),
            instances: OnceCell::new(),
            flagged: OnceCell::new(),
            host_lines: OnceCell::new(),
            known: RefCell::default(),
        }
    }

    /// Whether a fix may be tried.
    pub fn hold(&self, finding: &Finding, fix: &Fix) -> bool {
        let may_edit = fix.edits.iter().all(|edit| {
            self.scope.may_edit(self.session, &edit.span.file)
                && self.session.content(&edit.span.file).is_ok_and(|content| {
                    content.can_spell(edit) && !content.is_partly_unknown(&edit.span)
                })
                && !macros::has_other_uses(self.session, edit, &self.read)
        });
        may_edit && fix.conditions.iter().all(|condition| self.holds(finding, fix, condition))
    }

    fn holds(&self, finding: &Finding, fix: &Fix, condition: &Condition) -> bool {
        let Self { session, read, .. } = self;
        let analyses = finding.kernel.as_ref().and_then(|name| self.by_kernel.get(name));
        let of_kernel = |test: &dyn Fn(&[&Analysis]) -> bool| {
            finding.kernel.clone().zip(analyses).is_some_and(|(name, analyses)| {
                let mut known = self.known.borrow_mut();
                *known.entry((name, condition.clone())).or_insert_with(|| test(analyses))
            })
        };
        match condition {
            Condition::Compiled | Condition::KeepsElements { .. } => true,
            Condition::AllLaunchesSeen => {
                of_kernel(&|all| !launches::has_unseen(*session, all, read, false))
            }
            Condition::NoOtherDeclaration => {
                of_kernel(&|all| !launches::has_unseen(*session, all, read, true))
            }
            Condition::AllInstancesSeen => {
                let hosts = || self.states.iter().flat_map(|state| lines(&state.host)).collect();
                !self.host_lines.get_or_init(hosts).contains(&line_of(&finding.span))
                    && of_kernel(&|all| !self.is_sampled(all))
            }
            Condition::NoOtherInstance => self.is_in_every_instance(finding),
            Condition::SameTypesInAllBuilds => {
                let mut spans = fix.edits.iter().map(|edit| &edit.span).chain([&finding.span]);
                !spans.any(|span| self.choices().may_change_types(&span.file))
            }
            Condition::SameLaunchesInAllBuilds => of_kernel(&|all| {
                let launches = all.iter().flat_map(|analysis| &analysis.sites);
                let mut calls = launches.flat_map(|site| site.callers.iter().chain([&site.span]));
                !calls.any(|call| self.choices().may_change_numbers(*session, call))
            }),
        }
    }

    fn choices(&self) -> &Choices {
        self.choices.get_or_init(|| {
            let own = self.read.iter().filter(|file| self.scope.is_own(self.session, file));
            let flags = self.states.iter().flat_map(|state| &state.plan.spec.flags.macros);
            Choices::new(self.session, own, flags)
        })
    }

    fn is_sampled(&self, analyses: &[&Analysis]) -> bool {
        analyses.iter().any(|analysis| {
            let name = &analysis.instance.kernel.qualified_name;
            self.states.iter().any(|state| state.plan.sampled.contains(name))
        })
    }

    fn is_in_every_instance(&self, finding: &Finding) -> bool {
        let instances = self.instances.get_or_init(|| {
            let mut instances: FxHashMap<Line, BTreeSet<String>> = FxHashMap::default();
            for Analysis { instance, .. } in self.states.iter().flat_map(|state| &state.analyses) {
                let name = instance.full_name();
                for line in lines(&instance.map).collect::<FxHashSet<Line>>() {
                    instances.entry(line).or_default().insert(name.clone());
                }
            }
            instances
        });
        let flagged = self.flagged.get_or_init(|| {
            let found = self.states.iter().flat_map(|state| &state.unit_result.found);
            let flagged = found.filter_map(|found| {
                Some((found.finding.rule, line_of(&found.finding.span), found.origin.instance()?))
            });
            flagged.collect()
        });
        let line = line_of(&finding.span);
        let mut instances = instances.get(&line).into_iter().flatten();
        instances.all(|name| flagged.contains(&(finding.rule, line.clone(), name.as_str())))
    }
}

fn lines(map: &SourceMap) -> impl Iterator<Item = Line> {
    map.sites.iter().filter_map(|site| site.span.as_ref()).map(line_of)
}
