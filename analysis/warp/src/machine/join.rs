//! Joins values: where groups of threads meet, and in `?:` on a condition that is not exact.
//!
//! Threads that came different ways keep their own numbers. Where the same threads came both ways,
//! the side that the stand-ins chose wins; if data chose, the runs choose differently, so that only a
//! cost which holds for both sides is reported. The host keeps both sides, in the term.

use std::rc::Rc;

use super::control::Group;
use super::{Machine, Side, State};
use crate::trace::PathId;
use crate::value::lanes::Lanes;
use crate::value::mask::MaskId;
use crate::value::store::{Cell, Contents, Rest};
use crate::value::term::Term;
use crate::value::{Base, Origin, Uniformity, Value};

/// How the values of two groups combine.
struct Join {
    /// For the threads that are in both groups.
    fork: Option<Fork>,
    /// The threads that are only in the first group, and only in the second, as conditions.
    only: [Option<Value>; 2],
}

/// A condition that stands for the choice between two paths since they parted.
#[derive(Clone, Copy)]
struct Fork {
    condition: Value,
    holds_for_first: bool,
}

impl<S: Side> Machine<'_, S> {
    pub(super) fn join_groups(&mut self, first: &mut Group, second: Group) {
        let masks = &mut self.trace.vectors.masks;
        let (ours, theirs) = (masks[first.state.mask], masks[second.state.mask]);
        let only = [masks.intern(ours.without(&theirs)), masks.intern(theirs.without(&ours))];
        let overlaps = only[0] != first.state.mask;
        first.state.mask = masks.intern(ours.union(&theirs));
        let paths = [first.state.path, second.state.path];
        first.state.path = self.common_path(paths);

        let changed = first.state.store.differences(&second.state.store);
        if changed.is_empty() && first.values == second.values {
            return;
        }
        let fork = self.fork_between(paths, first.state.path);
        let split = if overlaps {
            Origin::default()
        } else {
            Origin { data: Uniformity::None, ..fork.condition.origin }
        };
        let only = only.map(|mask| {
            let lanes = self.trace.vectors.blend(mask, Lanes::splat(1), Lanes::ZERO);
            (mask != MaskId::EMPTY).then(|| self.per_thread(lanes, &[]).resting_on(split))
        });
        let join = Join { fork: overlaps.then_some(fork), only };
        for (ours, theirs) in first.values.iter_mut().zip(second.values) {
            *ours = self.join_values(&join, *ours, theirs);
        }
        for base in changed {
            let is_one_sided = |state: &State| state.store.get(base).is_none();
            if matches!(base, Base::Input(_))
                && [&first.state, &second.state].into_iter().any(is_one_sided)
            {
                first.state.store.remove(base);
                continue;
            }
            let [ours, theirs] =
                [&first.state, &second.state].map(|state| self.contents(state, base));
            let joined = self.join_contents(&join, &ours, &theirs);
            first.state.store.insert(base, Rc::new(joined));
        }
    }

    fn common_path(&self, [mut first, mut second]: [PathId; 2]) -> PathId {
        while first != second {
            let deeper = if self.trace.path(first).depth > self.trace.path(second).depth {
                &mut first
            } else {
                &mut second
            };
            *deeper = self.trace.path(*deeper).parent;
        }
        first
    }

    fn fork_between(&mut self, paths: [PathId; 2], common: PathId) -> Fork {
        let depth = self.trace.path(common).depth;
        let since = |path| self.trace.conditions(path).take_while(|each| each.depth > depth);
        let origin = paths
            .into_iter()
            .flat_map(since)
            .fold(Origin::default(), |all, each| all | each.origin);
        let contrary = paths.map(|path| since(path).filter(|each| each.is_contrary).count());
        let [first, second] = paths.map(|path| *self.trace.path(path));
        let are_siblings =
            first.depth == depth + 1 && second.depth == depth + 1 && first.branch == second.branch;
        let term = if are_siblings {
            first.condition
        } else {
            self.term(Term::Either(first.condition, second.condition))
        };
        let holds_for_first = !are_siblings || first.holds;
        let lanes = Lanes::splat(((contrary[0] <= contrary[1]) == holds_for_first).into());
        Fork { condition: Value { lanes, origin, term, ..Value::default() }, holds_for_first }
    }

    fn join_values(&mut self, join: &Join, first: Value, second: Value) -> Value {
        if first == second {
            return first;
        }
        let Some(Fork { mut condition, holds_for_first }) = join.fork else {
            return join.only[0]
                .map_or(second, |only_first| self.select(only_first, first, second));
        };
        // After a forced exit from a loop, nothing on the paths tells the groups apart.
        if condition.origin.is_exact() {
            condition.origin = S::UNDECIDED;
        }
        let mut joined = if holds_for_first {
            self.select(condition, first, second)
        } else {
            self.select(condition, second, first)
        };
        for (only, value) in join.only.iter().zip([first, second]) {
            if let Some(only) = *only {
                joined = self.select(only, value, joined);
            }
        }
        joined
    }

    fn join_contents(&mut self, join: &Join, first: &Contents, second: &Contents) -> Contents {
        self.steps += (first.cells.len() + second.cells.len()) / 8;
        let mut joined = Contents::filled(first.rest.max(second.rest));
        for (is_first, ours, theirs) in [(true, first, second), (false, second, first)] {
            for cell in &ours.cells {
                let other =
                    match (theirs.overlapping(cell.offset, cell.ty.bytes().into()), theirs.rest) {
                        ([other], _)
                            if other.offset == cell.offset && other.end() == cell.end() =>
                        {
                            if !is_first {
                                continue;
                            }
                            other.value
                        }
                        ([], Rest::Undefined) => cell.value,
                        ([], Rest::Zero) => self.zero(cell.ty),
                        _ => {
                            joined.rest = Rest::Unknown(Uniformity::Lane);
                            continue;
                        }
                    };
                let other = self.reinterpret(other, cell.ty);
                let value = if is_first {
                    self.join_values(join, cell.value, other)
                } else {
                    self.join_values(join, other, cell.value)
                };
                joined.cells.push(Cell { value, ..*cell });
            }
        }
        joined.cells.sort_unstable_by_key(|cell| cell.offset);
        joined
    }

    /// `condition ? then : otherwise`.
    pub(super) fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        if then == otherwise || otherwise.is_undefined() {
            then
        } else if then.is_undefined() {
            otherwise
        } else {
            S::select(self, condition, then, otherwise)
        }
    }
}
