//! Samples the inputs that do nothing but instantiate their headers' templates.
//!
//! Projects generate such files by the hundred to spread a build over cores. Their instances would be
//! sampled anyway, so the files are sampled in the same way before any host code is run.

use std::sync::Arc;

use gpulint_syntax::{Instantiation, Item, scan};
use rustc_hash::FxHashMap;

use super::sample::cover;
use crate::files;
use crate::session::{Session, folder_of, guard};
use crate::unit::{Survey, UnitSpec, hash_of, preprocess};

/// A larger file is taken to hold code of its own, and is not preprocessed to find out.
const LARGEST_BYTES: usize = 64 << 10;

/// An input that the others stand for.
pub(super) struct LeftOut {
    pub spec: UnitSpec,
    /// It holds only what was read, and the notes on that.
    pub survey: Arc<Survey>,
    pub instances: usize,
}

struct List {
    /// Equal for the files of a folder that instantiate the same templates of the same code.
    family: u64,
    instantiations: Vec<Instantiation>,
    survey: Survey,
}

/// The inputs to read, and the rest.
pub(super) fn sample(session: Session<'_>, specs: Vec<UnitSpec>) -> (Vec<UnitSpec>, Vec<LeftOut>) {
    if specs.iter().all(|spec| spec.main == specs[0].main) {
        return (specs, Vec::new());
    }
    let mut lists = session.map(&specs, |session, spec| {
        let list = guard(|| list(session, spec)).ok().flatten();
        files::release(session.db, &spec.main);
        list
    });
    let mut families: FxHashMap<u64, Vec<(usize, &List)>> = FxHashMap::default();
    for (index, list) in lists.iter().enumerate() {
        if let Some(list) = list {
            families.entry(list.family).or_default().push((index, list));
        }
    }
    let mut is_needed = vec![true; specs.len()];
    for family in families.values() {
        let budget = session.settings(&specs[family[0].0].main).max_instances;
        if family.iter().map(|(_, list)| list.instantiations.len()).sum::<usize>() > budget {
            let values: Vec<_> = family.iter().map(|(_, list)| list.values()).collect();
            for ((index, _), is_chosen) in family.iter().zip(cover(&values, budget)) {
                is_needed[*index] = is_chosen;
            }
        }
    }
    let (mut needed, mut left_out) = (Vec::new(), Vec::new());
    for (index, spec) in specs.into_iter().enumerate() {
        match lists[index].take().filter(|_| !is_needed[index]) {
            Some(List { instantiations, survey, .. }) => left_out.push(LeftOut {
                spec,
                survey: Arc::new(survey),
                instances: instantiations.len(),
            }),
            None => needed.push(spec),
        }
    }
    (needed, left_out)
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
    (!templates.is_empty()).then(|| List { family, instantiations, survey: Survey::of(&syntax) })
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
