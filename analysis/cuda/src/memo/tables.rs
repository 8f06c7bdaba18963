//! The names, types and instances of a unit, kept over edits in the bodies of device functions.

use gpulint_syntax::TranslationUnit;
use self_cell::self_cell;

use super::Changes;
use crate::context::Context;
use crate::program::may_run_on_host;

/// Each version leaves its text and its locals behind, so the tables are made afresh after this many.
const MOST_VERSIONS: usize = 200;

type Kept<'a> = Option<Context<'a>>;

self_cell!(
    /// A context, and every version of the syntax that it may borrow from.
    pub(super) struct Tables {
        owner: boxcar::Vec<TranslationUnit>,
        #[not_covariant]
        dependent: Kept,
    }
);

// SAFETY: only its `Rc`s keep a context from being `Send`. All of their clones lie inside it: `Sema` hands out
// nothing that holds one, and none is put in a static.
unsafe impl Send for Tables {}

impl Default for Tables {
    fn default() -> Self {
        Self::new(boxcar::Vec::new(), |_| None)
    }
}

impl Tables {
    /// Lends `work` a context for `unit`: the kept one, if `changes` leave it true.
    pub fn with<T>(
        &mut self,
        unit: &TranslationUnit,
        changes: Option<&Changes>,
        work: impl for<'a> FnOnce(Context<'a>) -> (Context<'a>, T),
    ) -> T {
        let holds = self.with_dependent(|versions, kept| {
            versions.count() < MOST_VERSIONS
                && kept
                    .as_ref()
                    .zip(changes)
                    .is_some_and(|(context, changes)| survives(context, changes))
        });
        if !holds {
            *self = Self::default();
        }
        self.with_dependent_mut(|versions, kept| {
            let unit = &versions[versions.push(unit.clone())];
            let context = match kept.take().zip(changes) {
                Some((mut context, changes)) => {
                    context.index.move_to(unit);
                    changes.edited.iter().for_each(|&item| context.replace_body(item));
                    context
                }
                None => Context::new(unit),
            };
            let (context, result) = work(context);
            *kept = Some(context);
            result
        })
    }
}

/// What a host function mentions decides which others are followed, and a consulted body may have decided any type.
fn survives(context: &Context<'_>, changes: &Changes) -> bool {
    context.is_intact()
        && changes.edited.iter().all(|item| {
            !context.consulted_bodies.contains(item)
                && !may_run_on_host(context.index.item(*item).specifiers())
        })
}
