//! The files that fixes may edit.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::inputs::{Configuration, Session, folder_of, project};
use crate::plan::UnitPlan;

/// How far a run's fixes reach. None reaches a library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writable {
    /// The inputs, and the user's other files that they read.
    OwnCode,
    /// The inputs alone, as when the result goes to stdout.
    Inputs,
}

pub(super) struct Scope {
    /// `None` if files beyond the inputs may be edited.
    inputs: Option<BTreeSet<Arc<Path>>>,
    /// The folders that the user named or opened, and those of the inputs outside them. A submodule
    /// below one of them stays a library, though walking the folder makes its files inputs.
    checked: BTreeSet<PathBuf>,
    system_folders: Vec<PathBuf>,
    is_own: RefCell<FxHashMap<Arc<Path>, bool>>,
}

impl Scope {
    pub fn new<'w>(
        session: Session<'_>,
        inputs: &[Arc<Path>],
        plans: impl Iterator<Item = &'w UnitPlan>,
        writable: Writable,
    ) -> Self {
        let roots = Configuration::get(session.db).roots(session.db);
        let checked = inputs.iter().map(|input| {
            let is_root = |folder: &&Path| roots.iter().any(|root| root == folder);
            input.ancestors().find(is_root).unwrap_or(folder_of(input)).to_owned()
        });
        let system_folders: BTreeSet<&PathBuf> =
            plans.flat_map(|plan| &plan.spec.flags.system_include_dirs).collect();
        Self {
            inputs: (writable == Writable::Inputs).then(|| inputs.iter().cloned().collect()),
            checked: checked.collect(),
            system_folders: system_folders.into_iter().cloned().collect(),
            is_own: RefCell::default(),
        }
    }

    /// Whether a file is the user's own, and not a library's.
    pub fn is_own(&self, session: Session<'_>, file: &Arc<Path>) -> bool {
        *self.is_own.borrow_mut().entry(file.clone()).or_insert_with(|| {
            let mut checked = self.checked.iter();
            checked.any(|folder| !project::is_library(session, file, folder, &self.system_folders))
        })
    }

    pub fn may_edit(&self, session: Session<'_>, file: &Arc<Path>) -> bool {
        self.inputs.as_ref().is_none_or(|inputs| inputs.contains(file))
            && self.is_own(session, file)
    }
}
