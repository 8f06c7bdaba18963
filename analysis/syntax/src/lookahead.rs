//! Work that a unit is about to ask for, which an idle thread can do first.
//!
//! Items and parts of the prelude are read once, by whichever thread comes first, so this changes
//! no result.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Item, Prelude, Symbol, TranslationUnit};

/// A unit with more items than this spends its time on other things than parsing them.
const MOST_ITEMS: usize = 2000;

pub struct Lookahead {
    prelude: Arc<Prelude>,
    /// The last ones of the unit, which hold the main file's.
    items: Vec<Item>,
    main: Option<Symbol>,
}

/// The items that nothing has named yet, by the names that they declare.
#[derive(Default)]
struct Unnamed<'a>(FxHashMap<Symbol, Vec<&'a Item>>);

impl<'a> Unnamed<'a> {
    fn add(&mut self, items: impl IntoIterator<Item = &'a Item>) {
        for item in items {
            item.declares().iter().for_each(|&name| self.0.entry(name).or_default().push(item));
        }
    }

    fn take(&mut self, name: Symbol) -> Vec<&'a Item> {
        self.0.remove(&name).unwrap_or_default()
    }
}

impl Lookahead {
    pub fn of(unit: &TranslationUnit) -> Self {
        let items = unit.items[unit.items.len().saturating_sub(MOST_ITEMS)..].to_vec();
        Self { prelude: unit.prelude.clone(), items, main: unit.files.first().map(|it| it.key) }
    }

    /// Parses the main file's functions and what they name, for as long as that is wanted.
    pub fn run(&self, is_wanted: impl Fn() -> bool) {
        let is_own = |item: &&Item| item.is_function() && item.file().map(|it| it.key) == self.main;
        let (own, others): (Vec<_>, Vec<_>) = self.items.iter().partition(is_own);
        // The unit's own thread parses the kernels, lowers the host code, and then lowers the kernels.
        let (kernels, host): (Vec<_>, Vec<_>) = own.into_iter().partition(|item| item.is_kernel());
        let mut unnamed = Unnamed::default();
        unnamed.add(self.prelude.items.iter().chain(others));
        let (mut unread, mut seen) =
            (Vec::from_iter(self.prelude.deferred_parts()), FxHashSet::default());
        for mut pending in [host, kernels] {
            // Each round takes what the one before has named.
            while !pending.is_empty() && is_wanted() {
                let users = pending.iter().filter(|item| !item.is_prelude());
                let names: Vec<Symbol> = users.flat_map(|item| item.mentions()).copied().collect();
                let new: Vec<Symbol> =
                    names.iter().copied().filter(|&it| seen.insert(it)).collect();
                let is_named =
                    |part: &mut usize| new.iter().any(|it| self.prelude.may_declare(*part, it));
                // From the last, since the other thread is likely to want the standard library first.
                for part in unread.extract_if(.., is_named).collect::<Vec<_>>().into_iter().rev() {
                    unnamed.add(self.prelude.part(part));
                }
                pending.iter().take_while(|_| is_wanted()).for_each(|item| _ = item.ast());
                pending = names.into_iter().flat_map(|name| unnamed.take(name)).collect();
            }
        }
    }
}
