//! What each input's results rest on, for a caller that wants to know which inputs a change affects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use gpulint_cuda::symbol_word;
use gpulint_ir::Name;

use super::link::Linked;
use super::{Focus, UnitPlan};
use crate::frontend::{Reach, UnitSummary};
use crate::inputs::{Session, UnitSpec, project, settings};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckedInput {
    pub path: Arc<Path>,
    /// The source files that its results rest on, itself included, sorted.
    pub reads: Vec<Arc<Path>>,
    /// The headers that those name and that were not found.
    pub missing: Vec<String>,
    /// The settings, Makefiles and options files that apply to it, or would if they were there.
    pub configuration: Vec<Arc<Path>>,
    /// The compile databases that gave it flags.
    pub databases: Vec<Arc<Path>>,
    /// The kernels and functions through which another file can become one of `reads`.
    pub names: Vec<Name>,
}

impl CheckedInput {
    /// Compiled code, or the Python file of Triton kernels.
    pub(crate) fn of_binary(session: Session<'_>, path: Arc<Path>) -> Self {
        Self {
            reads: vec![path.clone()],
            missing: Vec::new(),
            configuration: settings::candidates(session.db, &path),
            databases: Vec::new(),
            names: Vec::new(),
            path,
        }
    }

    /// Adds what a plan took from other units, if the input rests on that plan's unit.
    pub(crate) fn add_imports(&mut self, plan: &UnitPlan, symbols: &BTreeSet<Name>) {
        if self.reads.binary_search(&plan.spec.main).is_ok() {
            self.reads.extend(plan.reads.iter().cloned());
            self.reads.sort();
            self.reads.dedup();
            self.names.extend(symbols.iter().map(|symbol| symbol_word(symbol).into()));
        }
    }
}

#[derive(Clone, Default)]
struct Dependencies {
    reads: BTreeSet<Arc<Path>>,
    missing: BTreeSet<String>,
    configuration: BTreeSet<Arc<Path>>,
    databases: BTreeSet<Arc<Path>>,
    names: BTreeSet<Name>,
}

impl Dependencies {
    fn add_files(&mut self, summary: &UnitSummary) {
        self.reads.extend(summary.reads.iter().cloned());
        self.missing.extend(summary.missing.iter().cloned());
    }

    fn add_unit(&mut self, session: Session<'_>, spec: &UnitSpec, summary: &UnitSummary) {
        self.add_files(summary);
        self.configuration.extend(settings::candidates(session.db, &spec.main));
        let Some(command) = &spec.command else {
            self.configuration.extend(project::makefile::candidates(&spec.main).map(Arc::from));
            let databases =
                spec.main.ancestors().skip(1).map(|it| it.join("compile_commands.json"));
            return self.configuration.extend(databases.map(Arc::from));
        };
        self.databases.extend(UnitSpec::database(session, &spec.main).map(Arc::from));
        self.configuration.extend(command.options_files.iter().map(|file| Arc::from(&**file)));
    }
}

pub(super) fn of(session: Session<'_>, linked: &[Linked], inputs: &Focus) -> Vec<CheckedInput> {
    let mut all: BTreeMap<&Arc<Path>, Dependencies> = BTreeMap::new();
    for Linked { subject, members, .. } in linked {
        for input in subject.focus.iter().filter(|file| inputs.contains(*file)) {
            let own = all.entry(input).or_default();
            own.reads.extend(subject.focus.iter().cloned());
            own.configuration.extend(settings::candidates(session.db, input));
            for list in subject.left_out.iter().filter(|list| list.spec.main == *input) {
                own.add_unit(session, &list.spec, &list.summary);
            }
            // A family's files all read the same headers.
            let is_sibling = |main| main != input && subject.focus.contains(main);
            for member in members.iter().filter(|member| !is_sibling(&member.spec.main)) {
                let summary = &member.summary;
                own.add_unit(session, &member.spec, summary);
                member.callers.summaries.iter().for_each(|caller| own.add_files(caller));
                let kernels = summary.definitions.iter().filter(|it| it.name_span.file == *input);
                let kernels = kernels.filter(|it| it.is_visible_elsewhere()).map(|it| &it.name);
                let declared = summary.uses.iter().filter(|used| used.definition.is_none());
                let chain = member.callers.summaries.iter().chain([summary]);
                let entries = chain
                    .flat_map(|unit| &unit.entries)
                    .filter(|(_, reach)| *reach > Reach::Nowhere);
                let qualified = declared.map(|it| &it.key.name).chain(entries.map(|it| &it.0));
                let last_part = |name: &Name| name.rsplit("::").next().unwrap_or(name).into();
                own.names.extend(kernels.cloned().chain(qualified.map(last_part)));
            }
        }
    }
    let checked = all.into_iter().map(|(path, own)| CheckedInput {
        path: path.clone(),
        reads: own.reads.into_iter().collect(),
        missing: own.missing.into_iter().collect(),
        configuration: own.configuration.into_iter().collect(),
        databases: own.databases.into_iter().collect(),
        names: own.names.into_iter().collect(),
    });
    checked.collect()
}
