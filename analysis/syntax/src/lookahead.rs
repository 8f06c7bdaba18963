//! Work that a unit is about to ask for, which an idle thread can do first.
//!
//! Items and parts of the prelude are read once, by whichever thread comes first, so this changes
//! no result.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::{Item, Name, Prelude, Unit};

pub struct Lookahead {
    prelude: Arc<Prelude>,
    /// Those of the main file.
    items: Vec<Item>,
}

impl Lookahead {
    pub fn of(unit: &Unit) -> Self {
        let is_own = |item: &&Item| item.file().map(|it| it.key) == Some(unit.files[0].key);
        let items = unit.items.iter().filter(is_own).cloned().collect();
        Self { prelude: unit.prelude.clone(), items }
    }

    /// Parses the main file and what it names of the prelude, for as long as that is wanted.
    pub fn run(&self, is_wanted: impl Fn() -> bool) {
        let parse = |item: &Item| _ = item.ast();
        let functions = self.items.iter().filter(|item| item.is_function());
        // The unit's own thread starts with the kernels, and goes on to the host code.
        let (kernels, others): (Vec<_>, Vec<_>) = functions.partition(|item| item.is_kernel());
        let (mut seen_names, mut seen_parts) = (FxHashSet::default(), FxHashSet::default());
        let mut known: Vec<&Item> = self.prelude.items.iter().collect();
        for item in others.into_iter().rev().chain(kernels).take_while(|_| is_wanted()) {
            let mentions = item.mentions().iter().copied();
            let names: FxHashSet<Name> = mentions.filter(|&name| seen_names.insert(name)).collect();
            for part in self.prelude.deferred_parts() {
                let is_named = || names.iter().any(|name| self.prelude.may_declare(part, name));
                if !seen_parts.contains(&part) && is_named() {
                    seen_parts.insert(part);
                    known.extend(self.prelude.part(part));
                }
            }
            parse(item);
            let is_named = |item: &&Item| item.declares().iter().any(|name| names.contains(name));
            known.iter().copied().filter(is_named).take_while(|_| is_wanted()).for_each(parse);
        }
    }
}
