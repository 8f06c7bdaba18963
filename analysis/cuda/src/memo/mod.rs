//! What is kept of a unit from one version of its text to the next.
//!
//! An edit inside a function's body costs only the [`programs`] that rest on that body, and those are lowered
//! again from [`tables`] that still hold every other instance. Any other change of meaning may change what a name
//! finds, and so costs all.

mod programs;
mod tables;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use gpulint_syntax::{Change, Item, Prelude, TranslationUnit, forget_replaced};
use rustc_hash::FxHashSet;

pub(crate) use self::programs::{InstanceKey, Programs};
use self::tables::Tables;
use crate::Sema;
use crate::context::Context;
use crate::names::ItemId;

#[derive(Default)]
pub struct Memo {
    prelude: Arc<Prelude>,
    items: Vec<Item>,
    programs: Programs,
    /// They are large, and so are not kept for a unit that was only read once for its launches.
    tables: Option<Tables>,
}

/// How a version differs from the last, where no declaration does.
#[derive(Default)]
struct Changes {
    /// The functions whose bodies differ.
    edited: FxHashSet<ItemId>,
    /// Those, and the items that only lie elsewhere.
    moved: FxHashSet<ItemId>,
}

impl Memo {
    /// Runs `work` on the meaning of a version, which lowers only what differs from the last.
    pub fn read<T>(&mut self, unit: &TranslationUnit, work: impl FnOnce(&mut Sema<'_>) -> T) -> T {
        let changes = self.changes(unit);
        forget_replaced(&self.items, &unit.items);
        // A panic before `work` leaves the memo empty.
        let Self { mut programs, tables, .. } = std::mem::take(self);
        let mut tables = tables.unwrap_or_default();
        let (result, programs) = tables.with(unit, changes.as_ref(), |context: Context<'_>| {
            match &changes {
                Some(changes) => programs.apply(changes, &context.index),
                None => programs = Programs::default(),
            }
            let mut sema = Sema::of(context, Some(programs));
            // A cancelled request unwinds, and the next keystroke still needs what it found.
            let result = catch_unwind(AssertUnwindSafe(|| work(&mut sema)));
            (sema.context, (result, sema.programs.unwrap_or_default()))
        });
        let tables = (changes.is_some() || programs.has_kernels()).then_some(tables);
        *self = Self { prelude: unit.prelude.clone(), items: unit.items.clone(), programs, tables };
        result.unwrap_or_else(|payload| resume_unwind(payload))
    }

    pub fn has_tables(&self) -> bool {
        self.tables.is_some()
    }

    pub fn forget_tables(&mut self) {
        self.tables = None;
    }

    fn changes(&self, unit: &TranslationUnit) -> Option<Changes> {
        if !Arc::ptr_eq(&self.prelude, &unit.prelude) || self.items.len() != unit.items.len() {
            return None;
        }
        let mut changes = Changes::default();
        for (position, (new, old)) in unit.items.iter().zip(&self.items).enumerate() {
            let item = ItemId::of_position(unit, position);
            match new.change_from(old) {
                Change::Nothing => continue,
                Change::Place => {}
                Change::Body => _ = changes.edited.insert(item),
                Change::Declaration => return None,
            }
            changes.moved.insert(item);
        }
        Some(changes)
    }
}
