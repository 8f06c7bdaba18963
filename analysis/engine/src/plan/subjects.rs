//! Divides the inputs into subjects, each of which is planned by itself.
//!
//! A subject is one input, one unit of an input in another language, or a family of files that do nothing but instantiate their headers'
//! templates. Projects generate those by the hundred to spread a build over cores. A family is sampled
//! from its whole folder, so the sample is the same whichever of its files are inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use gpulint_evidence::Preferences;
use gpulint_ir::Problems;
use gpulint_syntax::{Instantiation, Item, scan};
use rustc_hash::FxHashSet;

use super::Focus;
use super::sample::cover;
use crate::frontend::{UnitSummary, preprocess};
use crate::inputs::project::{Index, is_header};
use crate::inputs::{Mode, Session, UnitSpec, catch_panic, files, folder_of, hash_of};

/// A larger file is taken to hold code of its own, and is not preprocessed to find out.
const LARGEST_BYTES: usize = 64 << 10;

pub(super) struct Subject {
    /// Its files. Those of a family need not all be inputs.
    pub focus: Arc<Focus>,
    /// Empty for a header, which is read through other files.
    pub units: Vec<UnitSpec>,
    /// The files of a family that the others stand for.
    pub left_out: Vec<List>,
}

/// A file of instantiations.
pub(super) struct List {
    pub spec: UnitSpec,
    pub instantiations: Vec<Instantiation>,
    /// It holds only what was read, and the notes on that.
    pub summary: UnitSummary,
    /// Equal for the files of a folder that instantiate the same templates of the same code.
    family: u64,
}

/// Whether the user asked for this very file, and not for a folder or for all that a baseline covers.
pub(super) fn is_named(session: Session<'_>, path: &Path) -> bool {
    session.mode != Mode::Batch || session.overrides().compile_scope.names(path)
}

pub(super) fn of(session: Session<'_>, inputs: &Focus, problems: &mut Problems) -> Vec<Subject> {
    let mut units = |path: &Arc<Path>| match is_header(path) {
        true => Vec::new(),
        false => UnitSpec::all(session, path, problems),
    };
    let mut subjects = Vec::new();
    for path in inputs {
        let (focus, units) = (Arc::new(Focus::from([path.clone()])), units(path));
        let parts =
            units.chunk_by(|a, b| a.part == b.part).chain(units.is_empty().then_some(&[][..]));
        let subject = |units: &[UnitSpec]| Subject {
            focus: focus.clone(),
            units: units.to_vec(),
            left_out: Vec::new(),
        };
        subjects.extend(parts.map(subject));
    }
    let may_be_sampled = |spec: &UnitSpec| !spec.is_embedded() && !is_named(session, &spec.main);
    let specs = subjects.iter().flat_map(|subject| &subject.units);
    let families = families(session, specs.filter(|spec| may_be_sampled(spec)).cloned().collect());
    let sampled = families.iter().flat_map(|family| {
        family.units.iter().chain(family.left_out.iter().map(|list| &list.spec))
    });
    let sampled: FxHashSet<&UnitSpec> = sampled.collect();
    for subject in &mut subjects {
        subject.units.retain(|spec| !sampled.contains(spec) || !may_be_sampled(spec));
    }
    subjects.retain(|it| !it.units.is_empty() || it.focus.iter().any(|path| is_header(path)));
    subjects.extend(families);
    subjects
}

/// The families that some of these units belong to.
fn families(session: Session<'_>, specs: Vec<UnitSpec>) -> Vec<Subject> {
    let lists_of = |specs: &[UnitSpec]| {
        let lists = session.map(specs, |session, spec| {
            let list = catch_panic(|| list(session, spec)).ok().flatten();
            files::release(session.db, &spec.main);
            list
        });
        lists.into_iter().flatten()
    };
    let mut lists: Vec<List> = lists_of(&specs).collect();
    let wanted: FxHashSet<u64> = lists.iter().map(|list| list.family).collect();
    let folders: BTreeMap<&Path, &Path> =
        lists.iter().map(|list| (folder_of(&list.spec.main), &*list.spec.main)).collect();
    let seen: BTreeSet<&Arc<Path>> = specs.iter().map(|spec| &spec.main).collect();
    let siblings = folders.values().flat_map(|file| Index::of_folder(session, file).files());
    let siblings: Vec<UnitSpec> = siblings
        .filter(|path| !is_header(path) && !seen.contains(path))
        .filter(|path| !session.settings(path).excludes(path))
        .flat_map(|path| UnitSpec::all(session, path, &mut Problems::default()))
        .collect();
    lists.extend(lists_of(&siblings).filter(|list| wanted.contains(&list.family)));
    lists.sort_by(|a, b| (&a.spec.main, a.spec.target).cmp(&(&b.spec.main, b.spec.target)));

    let mut families: Vec<Vec<List>> = Vec::new();
    for list in lists {
        match families.iter_mut().find(|family| family[0].family == list.family) {
            Some(family) => family.push(list),
            None => families.push(vec![list]),
        }
    }
    families.retain(|family| family.len() > 1);
    families.into_iter().map(|family| sample(session, family)).collect()
}

/// Even where all files are read, they share one budget: each instantiation may launch many instances.
fn sample(session: Session<'_>, family: Vec<List>) -> Subject {
    let budget = session.settings(&family[0].spec.main).max_instances;
    let is_chosen = if family.iter().map(|it| it.instantiations.len()).sum::<usize>() <= budget {
        vec![true; family.len()]
    } else {
        cover(&family.iter().map(List::values).collect::<Vec<_>>(), budget)
    };
    let focus = Arc::new(family.iter().map(|list| list.spec.main.clone()).collect());
    let mut subject = Subject { focus, units: Vec::new(), left_out: Vec::new() };
    for (list, is_chosen) in family.into_iter().zip(is_chosen) {
        match is_chosen {
            true => subject.units.push(list.spec),
            false => subject.left_out.push(list),
        }
    }
    subject
}

/// `None` if the file holds anything but instantiations.
fn list(session: Session<'_>, spec: &UnitSpec) -> Option<List> {
    let source = session.source(&spec.main).filter(|source| source.text.len() <= LARGEST_BYTES)?;
    let outline = scan(&source.text);
    if outline.has_kernel || outline.has_launch || outline.includes.is_empty() {
        return None;
    }
    let syntax = preprocess(session, spec).ok()?;
    let is_own = |item: &&Item| {
        item.file().is_some_and(|file| file.path == spec.main) && !item.is_using_directive()
    };
    let (own, shared): (Vec<_>, Vec<_>) = syntax.items.iter().partition(is_own);
    let instantiations: Vec<_> = own.into_iter().map(Item::instantiation).collect::<Option<_>>()?;
    let mut templates: Vec<_> = instantiations.iter().map(|each| each.template).collect();
    templates.sort();
    templates.dedup();
    let code: Vec<u128> = shared.into_iter().map(Item::fingerprint).collect();
    let family = hash_of((folder_of(&spec.main), spec.target, spec.language, &templates, code));
    (!templates.is_empty()).then(|| List {
        spec: spec.clone(),
        family,
        instantiations,
        summary: UnitSummary::of(session, &syntax),
    })
}

impl List {
    /// Each argument, with its template and position.
    fn values(&self) -> Vec<(&str, usize, &str)> {
        let all = self.instantiations.iter().flat_map(|Instantiation { template, arguments }| {
            let arguments = arguments.iter().enumerate();
            arguments.map(|(position, text)| (template.as_str(), position, text.as_str()))
        });
        let mut values: Vec<_> = all.collect();
        values.sort_unstable();
        values.dedup();
        values
    }
}
