//! Finds indices that pass a size of unknown value in the last block.
//!
//! No run shows that, since the tile divides every stand-in. An *index* here is a part of an address that grows
//! with `blockIdx`, and that no clamp, remainder or choice lies around.

use crate::value::mask::MaskId;
use gpulint_ir::{Op, Terminator};
use std::collections::BTreeMap;

use gpulint_ir::{BinaryOp, Name, Special, Type, UnaryOp};
use rustc_hash::FxHashSet;

use super::{accesses, name_of};
use crate::hazards::TraceView;
use crate::hazards::guards::{Guard, GuardKind};
use crate::trace::{EventKind, Request};
use crate::value::algebra::{self, Algebra, Polynomial};
use crate::value::term::{Term, TermId};
use crate::{Operation, RoundedUp, TailCause, UnguardedTail};

/// Later trips and calls repeat the indices of the first ones.
const MOST_VISITS: u32 = 4;
const MOST_TERMS: usize = 64;

struct Access<'a> {
    event: usize,
    request: &'a Request,
    /// Innermost first.
    indices: Vec<TermId>,
    guards: Vec<&'a Guard>,
}

/// `index < size`, for a kernel's argument `size`.
struct Test<'a> {
    guard: &'a Guard,
    index: TermId,
    size: Name,
}

struct Tails<'a> {
    view: &'a TraceView<'a>,
    algebra: Algebra<'a>,
    accesses: Vec<Access<'a>>,
}

pub(in crate::hazards) fn unguarded_tails<'a>(view: &'a TraceView<'a>) -> Vec<UnguardedTail> {
    let launch = view.kernel.launch;
    if !view.trace.reads_block_index
        || !view.trace.incomplete.is_empty()
        || launch.blocks() == Some(1)
    {
        return Vec::new();
    }
    let tests = tests(view);
    if tests.is_empty() && launch.sizing.rounded_up == [None, None, None] {
        return Vec::new();
    }
    let mut visits = rustc_hash::FxHashMap::<_, u32>::default();
    let clamp = view
        .guards()
        .iter()
        .find(|guard| may_clamp(view, guard))
        .map_or(usize::MAX, |guard| guard.end);
    let accesses = accesses(view).take_while(|it| it.0 < clamp).filter(|(_, event, request)| {
        view.mentions(request.address.term).block_index
            && *visits.entry(event.at).and_modify(|count| *count += 1).or_insert(1) <= MOST_VISITS
    });
    let accesses = accesses.map(|(event, _, request)| Access {
        event,
        request,
        indices: indices(view, request.address.term),
        guards: view.guards_of(event),
    });
    let tails = Tails {
        view,
        algebra: Algebra::new(&view.trace.terms, launch.block),
        accesses: accesses.collect(),
    };
    let mut found: Vec<_> = tests.iter().filter_map(|test| tails.tested_elsewhere(test)).collect();
    for (axis, rounded) in launch.sizing.rounded_up.iter().enumerate() {
        if let Some(rounded) =
            rounded.as_ref().filter(|it| !tails.takes_remainder(it.size.as_ref()))
        {
            let own = tests.iter().filter(|test| Some(&test.size) == rounded.size.as_ref());
            found.extend(tails.untested(axis, rounded, own.clone()));
            found.extend(own.filter_map(|test| tails.vector(axis, test)));
        }
    }
    let mut seen = FxHashSet::default();
    found.retain_mut(|tail| {
        tail.accesses.retain(|(place, _)| seen.insert(place.clone()));
        !tail.accesses.is_empty()
    });
    found
}

/// Whether the side of a test of `blockIdx` that no thread took would change an index or a flag.
fn may_clamp(view: &TraceView, guard: &Guard) -> bool {
    let routine = view.kernel.routines.get(view.trace.frames[guard.at.frame.index()].function);
    let (Some(routine), &EventKind::Branch { block, .. }) =
        (routine, &view.trace.events[guard.event].kind)
    else {
        return false;
    };
    let Terminator::Branch { then, otherwise, .. } = routine.function.block(block).terminator
    else {
        return false;
    };
    let changes = |op: &Op| {
        op.outputs().iter().any(|&to| !routine.function.type_of(to).is_float())
            || matches!(op, Op::Store { access, .. } if !access.ty.is_float())
    };
    let untaken = [then, otherwise]
        .into_iter()
        .zip(guard.sides)
        .find(|&(_, threads)| threads == MaskId::EMPTY);
    !guard.is_loop
        && view.mentions(guard.condition.term).block_index
        && untaken.is_some_and(|(side, _)| {
            routine.immediate_post_dominator(block) != Some(side)
                && routine.function.block(side).instructions.iter().any(|it| changes(&it.op))
        })
}

fn indices(view: &TraceView, address: TermId) -> Vec<TermId> {
    let terms = &view.trace.terms;
    let (mut found, mut pending) = (Vec::new(), vec![address]);
    while let Some(id) =
        pending.pop().filter(|_| found.len() < MOST_TERMS).map(|id| terms.unconverted(id))
    {
        if !view.mentions(id).block_index || found.contains(&id) {
            continue;
        }
        found.push(id);
        match terms[id] {
            Term::Index { base: left, index: right, .. }
            | Term::Binary { op: BinaryOp::Add | BinaryOp::Mul, left, right, .. } => {
                pending.extend([left, right])
            }
            Term::Binary { op: BinaryOp::Div | BinaryOp::Shl | BinaryOp::Shr, left, .. } => {
                pending.push(left)
            }
            Term::Binary { op: BinaryOp::Sub, left, right, .. }
                if !view.mentions(right).block_index =>
            {
                pending.push(left)
            }
            _ => {}
        }
    }
    found.sort_unstable();
    found
}

fn tests<'a>(view: &'a TraceView<'a>) -> Vec<Test<'a>> {
    let terms = &view.trace.terms;
    if terms.inputs.iter().all(|input| input.is_known || input.ty == Type::Pointer) {
        return Vec::new();
    }
    let mut tests = Vec::new();
    for guard in view
        .guards()
        .iter()
        .filter(|it| it.is_first && it.condition.origin.assumed && !it.condition.origin.is_data())
    {
        let mut pending = vec![guard.condition.term];
        while let Some(condition) = pending.pop() {
            let (index, size) = match terms[terms.unconverted(condition)] {
                term @ (Term::Unary(UnaryOp::Not, ..)
                | Term::Binary {
                    op: BinaryOp::And | BinaryOp::Or, ty: Type::Bool, ..
                }) => {
                    pending.extend(term.operands());
                    continue;
                }
                Term::Binary { op: BinaryOp::Lt | BinaryOp::Ge, left, right, .. } => (left, right),
                Term::Binary { op: BinaryOp::Gt | BinaryOp::Le, left, right, .. } => (right, left),
                _ => continue,
            };
            let index = terms.unconverted(index);
            if let Term::Input(size) = terms[terms.unconverted(size)]
                && terms.node(index).is_per_thread
                && view.mentions(index).block_index
            {
                tests.push(Test { guard, index, size: terms.input(size).name.clone() });
            }
        }
    }
    tests
}

impl Tails<'_> {
    /// A kernel that takes a size's remainder asserts that there is none, or deals with it.
    fn takes_remainder(&self, size: Option<&Name>) -> bool {
        let terms = &self.view.trace.terms;
        terms.nodes().iter().any(|node| {
            matches!(node.term, Term::Binary { op: BinaryOp::Rem | BinaryOp::And, left, .. }
                if matches!(terms[terms.unconverted(left)], Term::Input(id) if size.is_none_or(|size| terms.input(id).name == *size)))
        })
    }

    /// Whether a guard may bound an index in a way that its term does not show.
    fn is_obscure(&self, guard: &Guard) -> bool {
        guard.condition.origin.is_data()
            || self.view.mentions(guard.condition.term).opaque
            || guard.kind == GuardKind::Bound
    }

    fn tail<'a>(
        &self,
        cause: TailCause,
        index: TermId,
        size: Option<Name>,
        accesses: impl Iterator<Item = &'a Access<'a>>,
    ) -> Option<UnguardedTail> {
        let (view, trace) = (self.view, self.view.trace);
        let accesses: Vec<_> =
            accesses.map(|it| (view.place(it.event), name_of(view, it.request))).collect();
        (!accesses.is_empty()).then(|| UnguardedTail {
            cause,
            accesses,
            index: trace.place(trace.terms.node(index).at),
            size,
        })
    }

    fn block_coefficient(&self, polynomial: &Polynomial, axis: usize) -> Option<i64> {
        let is_block = |factors: &[TermId]| matches!(factors, [only] if self.view.trace.terms[*only] == Term::Special(Special::BlockIndex(axis as u8)));
        polynomial
            .iter()
            .find(|(factors, _)| is_block(factors))
            .map(|(_, &coefficient)| coefficient)
    }

    /// Accesses at `blockIdx * tile` and more, under no test of `blockIdx`.
    fn untested<'t>(
        &self,
        axis: usize,
        rounded: &RoundedUp,
        mut tests: impl Iterator<Item = &'t Test<'t>>,
    ) -> Option<UnguardedTail> {
        let (view, terms) = (self.view, &self.view.trace.terms);
        let tile = rounded.tile.unwrap_or(view.kernel.launch.block[axis]);
        // If the index that is tested against the size has another step, the tile is only by chance that of an array.
        let step = |test: &Test| self.block_coefficient(&self.algebra.expand(test.index)?, axis);
        if tests.any(|test| step(test).is_some_and(|step| step != i64::from(tile))) {
            return None;
        }
        let is_in_tile = |&index: &TermId| {
            self.algebra.expand(index).is_some_and(|sum| {
                let is_within = |(factors, &coefficient): (&Vec<TermId>, &i64)| {
                    (1..i64::from(tile)).contains(&coefficient)
                        && factors
                            .iter()
                            .all(|&it| terms.node(it).is_per_thread && terms.node(it).unknowns == 0)
                };
                let with_block = sum.keys().filter(|factors| {
                    factors.iter().any(|&it| view.mentions(it).block_axes >> axis & 1 != 0)
                });
                self.block_coefficient(&sum, axis) == Some(tile.into())
                    && with_block.count() == 1
                    && sum.iter().any(is_within)
            })
        };
        // Under a flag, the host may have seen to it.
        let may_test = |guard: &&Guard| {
            view.mentions(guard.condition.term).block_axes >> axis & 1 != 0
                || self.is_obscure(guard)
                || guard.is_fork() && !guard.is_loop
        };
        let open = self.accesses.iter().filter(|it| !it.guards.iter().any(may_test));
        let open: Vec<_> = open
            .filter_map(|it| Some((it, it.indices.iter().copied().find(is_in_tile)?)))
            .collect();
        let meets_others = |event: &crate::trace::Event| {
            matches!(
                event.kind,
                EventKind::Barrier
                    | EventKind::WarpBarrier { .. }
                    | EventKind::Exchange { .. }
                    | EventKind::Async(_)
            )
        };
        let cause = TailCause::Untested {
            axis,
            tile,
            may_return: !view.trace.events.iter().any(meets_others),
        };
        self.tail(cause, open.first()?.1, rounded.size.clone(), open.iter().map(|it| it.0))
    }

    fn covers(&self, guard: &Guard, index: TermId) -> bool {
        let (own, wanted) = (self.view.mentions(guard.condition.term), self.view.mentions(index));
        self.is_obscure(guard)
            || self.view.trace.terms.node(guard.condition.term).is_per_thread
                && own.block_axes & wanted.block_axes != 0
    }

    /// Loads without a test that every store at that index has. Their values are then of no use past the size, so
    /// the arrays are not likely to be padded.
    fn tested_elsewhere(&self, test: &Test) -> Option<UnguardedTail> {
        let users = self.accesses.iter().filter(|it| it.indices.contains(&test.index));
        let (covered, open): (Vec<_>, Vec<_>) =
            users.partition(|it| it.guards.iter().any(|guard| self.covers(guard, test.index)));
        let has_test =
            |access: &&Access| access.guards.iter().any(|guard| guard.event == test.guard.event);
        if !covered.iter().any(has_test)
            || open.iter().any(|it| it.request.operation != Operation::Load)
        {
            return None;
        }
        // What each thread reads once ahead of a grid-stride loop is sized by the grid.
        let strides = |guard: &Guard| {
            guard.at == test.guard.at && !guard.is_first && guard.event < test.guard.end
        };
        if test.guard.is_loop && self.view.guards().iter().any(strides) {
            return None;
        }
        let cause = TailCause::TestedElsewhere(self.view.place(test.guard.event));
        self.tail(cause, test.index, Some(test.size.clone()), open.into_iter())
    }

    /// Accesses of several elements from an index on, where only the first is tested.
    fn vector(&self, axis: usize, test: &Test) -> Option<UnguardedTail> {
        let index = self.algebra.expand(test.index)?;
        let step =
            index.values().map(|coefficient| 1i64 << coefficient.trailing_zeros().min(4)).min()?;
        let elements = |access: &Access| {
            let address = self.algebra.expand(access.request.address.term)?;
            let size = self
                .block_coefficient(&address, axis)?
                .checked_div(self.block_coefficient(&index, axis)?)
                .filter(|&it| it > 0)?;
            let rest = algebra::sum(address, &index, -size)?;
            let moves = |factors: &Vec<TermId>| {
                factors.iter().any(|&it| self.view.trace.terms.node(it).is_per_thread)
            };
            let end =
                rest.get(&Vec::new()).unwrap_or(&0).checked_add(access.request.width.into())?;
            Some(end / size).filter(|count| (2..=step).contains(count) && !rest.keys().any(moves))
        };
        let has_only_test = |access: &&Access| {
            let mut covering = access.guards.iter().filter(|guard| self.covers(guard, test.index));
            covering.next().is_some_and(|guard| guard.event == test.guard.event)
                && covering.next().is_none()
        };
        let is_single = matches!(self.view.trace.terms[test.guard.condition.term], Term::Binary { op, .. } if op.is_comparison());
        let open = self.accesses.iter().filter(|_| is_single).filter(has_only_test);
        let open: BTreeMap<usize, (&Access, i64)> =
            open.filter_map(|it| Some((it.event, (it, elements(it)?)))).collect();
        let cause = TailCause::Vector {
            test: self.view.place(test.guard.event),
            elements: open.values().map(|it| it.1).max()?,
        };
        self.tail(cause, test.index, Some(test.size.clone()), open.values().map(|it| it.0))
    }
}
