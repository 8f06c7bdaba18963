//! What each input's results rest on, for a caller that wants to know which inputs a change affects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::Name;

use super::Focus;
use super::link::Linked;
use crate::session::Session;
use crate::unit::{Reach, Survey, UnitSpec};
use crate::{CheckedInput, project, settings};

#[derive(Clone, Default)]
struct Dependencies {
    reads: BTreeSet<Arc<Path>>,
    missing: BTreeSet<String>,
    configuration: BTreeSet<Arc<Path>>,
    databases: BTreeSet<Arc<Path>>,
    names: BTreeSet<Name>,
}

impl Dependencies {
    fn add_files(&mut self, survey: &Survey) {
        self.reads.extend(survey.reads.iter().cloned());
        self.missing.extend(survey.missing.iter().cloned());
    }

    fn add_unit(&mut self, session: Session<'_>, spec: &UnitSpec, survey: &Survey) {
        self.add_files(survey);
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
                own.add_unit(session, &list.spec, &list.survey);
            }
            // A family's files all read the same headers.
            let is_sibling = |main| main != input && subject.focus.contains(main);
            for member in members.iter().filter(|member| !is_sibling(&member.spec.main)) {
                let survey = &member.survey;
                own.add_unit(session, &member.spec, survey);
                member.callers.surveys.iter().for_each(|caller| own.add_files(caller));
                let kernels = survey.definitions.iter().filter(|it| it.name_span.file == *input);
                let kernels = kernels.filter(|it| it.is_visible_elsewhere()).map(|it| &it.name);
                let declared = survey.uses.iter().filter(|used| used.definition.is_none());
                let entries = survey.entries.iter().filter(|(_, reach)| *reach > Reach::Nowhere);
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
