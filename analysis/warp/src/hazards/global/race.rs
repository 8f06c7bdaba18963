//! Finds a store at which two threads write different values to one address, in one block or in two.

use super::block_step;
use gpulint_ir::{AtomicOp, BinaryOp, Note};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{accesses, name_of};
use crate::hazards::TraceView;
use crate::hazards::guards::{Guard, GuardKind};
use crate::machine::StandIns;
use crate::trace::{EventKind, Request, Trace};
use crate::value::algebra::{Algebra, Polynomial};
use crate::value::term::{Term, TermId};
use crate::value::{Base, Uniformity};
use crate::{GlobalRace, GlobalRaceKind, Operation};

/// The first execution of a store of one value.
struct Store<'a> {
    event: usize,
    request: &'a Request,
    value: TermId,
    address: Polynomial,
    /// The value is computed from what was at the address.
    updates: bool,
    /// It is computed from the result of an atomic, which differs between threads.
    is_ticket: bool,
}

pub(super) fn find(view: &TraceView) -> Vec<GlobalRace> {
    let terms = &view.trace.terms;
    let algebra = Algebra::new(terms, view.kernel.launch.block);
    let (mut races, mut seen, mut tickets) = (Vec::new(), FxHashSet::default(), Vec::new());
    let mut neighbours: FxHashMap<usize, Trace> = FxHashMap::default();
    let ordered = view
        .events()
        .find(|(_, event)| may_order(&event.kind))
        .map_or(usize::MAX, |(index, _)| index);
    for (event, at, request) in accesses(view).take_while(|it| it.0 < ordered) {
        tickets.extend((request.atomic == Some(AtomicOp::Add)).then_some(request.result));
        let is_placed = matches!(request.address.base, Base::Input(_) | Base::Object(_))
            && !request.address.origin.is_data();
        if request.operation != Operation::Store || !is_placed || !seen.insert(at.at) {
            continue;
        }
        let (Some(value), Some(address)) = (request.value, algebra.expand(request.address.term))
        else {
            continue;
        };
        // Where an unknown spaces the threads, a stand-in may bring them together.
        let is_spaced_by_unknown = |factors: &Vec<TermId>| {
            factors.iter().any(|&it| terms.node(it).is_per_thread)
                && factors.iter().any(|&it| terms.node(it).unknowns != 0)
        };
        let is_constant = terms.node(value.term).is_constant;
        if is_constant || address.keys().any(is_spaced_by_unknown) {
            continue;
        }
        let parts = || terms.parts(value.term);
        let updates = parts().any(|part| terms[part] == Term::Loaded(request.address.term));
        let is_ticket = !tickets.is_empty() && parts().any(|part| tickets.contains(&part));
        let store = Store { event, request, value: value.term, address, updates, is_ticket };
        let kind = in_block(view, &store)
            .or_else(|| (0..3).find_map(|axis| across_blocks(view, &store, axis, &mut neighbours)));
        races.extend(kind.map(|kind| GlobalRace {
            place: view.place(event),
            name: name_of(view, request),
            kind,
            premise: view.premise(&view.guards_of(event), &[]).filter(|it| it.rests_on_data),
        }));
    }
    races
}

/// Whether threads may take turns from here on, by a lock, a flag or a barrier of the grid.
fn may_order(event: &EventKind) -> bool {
    match event {
        EventKind::Request(request) => {
            matches!(request.atomic, Some(AtomicOp::CompareAndSwap | AtomicOp::Exchange))
                || request.is_volatile
                    && request.operation == Operation::Load
                    && request.space == gpulint_ir::Space::Global
        }
        _ => matches!(
            event,
            EventKind::Unmodelled | EventKind::Fence | EventKind::Note(Note::GridBarrier)
        ),
    }
}

/// Whether many threads pass each guard in real runs, as far as can be told.
fn is_for_many(view: &TraceView, store: &Store, event: usize) -> bool {
    let terms = &view.trace.terms;
    let guards = view.guards_of(event);
    let lets_many = |guard: &&Guard| {
        let (condition, mentions) = (guard.condition, view.mentions(guard.condition.term));
        let picks_one = |part| matches!(terms[part], Term::Binary { op: BinaryOp::Eq | BinaryOp::Ne, left, .. } if terms.node(left).is_per_thread || view.mentions(left).block_index);
        match condition.origin.data {
            _ if guard.kind == GuardKind::Exact && !mentions.block_index => true,
            _ if mentions.opaque && !store.is_ticket
                || guard.kind == GuardKind::Bound
                || terms.parts(condition.term).any(picks_one) =>
            {
                false
            }
            // Data often leaves one thread, but not where each takes a ticket or adds its share.
            Uniformity::Warp | Uniformity::Lane => {
                store.is_ticket
                    || store.updates && !view.trace.path(view.trace.events[event].path).is_sparse
            }
            _ => !mentions.block_data,
        }
    };
    guards.iter().all(lets_many) && view.trace.path(view.trace.events[event].path).contradicted == 0
}

fn in_block(view: &TraceView, store: &Store) -> Option<GlobalRaceKind> {
    let mut addresses: Vec<(i64, usize)> =
        view.addresses(store.event, store.request).map(|(thread, at)| (at, thread)).collect();
    addresses.sort_unstable();
    let mut groups = addresses.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    let threads = groups.next().map(|group| [group[0].1, group[group.len() - 1].1])?;
    let prints = threads.map(|thread| view.fingerprint(store.value, thread));
    // The lanes of one warp mostly read together, and then store one value.
    let is_lost = store.updates && threads[0] / view.warp_size() != threads[1] / view.warp_size();
    let differs = store.is_ticket
        || is_lost
        || matches!(prints, [Some(first), Some(second)] if first != second);
    (differs && is_for_many(view, store, store.event)).then(|| GlobalRaceKind::Store {
        threads: threads.map(|it| it as u32),
        blocks: [view.block_index; 2],
        updates: store.updates,
    })
}

fn across_blocks(
    view: &TraceView,
    store: &Store,
    axis: usize,
    neighbours: &mut FxHashMap<usize, Trace>,
) -> Option<GlobalRaceKind> {
    let step = block_step(view, &store.address, axis)?;
    if view.kernel.launch.grid[axis].map_or(step == 0, |size| size < 2) {
        return None;
    }
    let own: FxHashMap<i64, usize> =
        view.addresses(store.event, store.request).map(|(thread, at)| (at, thread)).collect();
    let mentions = view.mentions(store.value);
    let may_differ =
        store.updates || store.is_ticket || mentions.block_index || mentions.block_data;
    if !may_differ
        || !own.keys().any(|at| own.contains_key(&at.wrapping_add(step)))
        || !is_for_many(view, store, store.event)
    {
        return None;
    }
    let mut block = view.block_index;
    block[axis] = if block[axis] == 0 { 1 } else { block[axis] - 1 };
    let trace =
        neighbours.entry(axis).or_insert_with(|| view.kernel.run(block, StandIns::Rising, &[]));
    let (other, place) = (TraceView::new(view.kernel, trace, block), view.place(store.event));
    let (event, _, request) = accesses(&other)
        .find(|(event, _, it)| it.operation == Operation::Store && other.place(*event) == place)?;
    let value = request.value.filter(|_| is_for_many(&other, store, event))?;
    let threads =
        other.addresses(event, request).find_map(|(thread, at)| Some([*own.get(&at)?, thread]))?;
    let prints =
        [view.fingerprint(store.value, threads[0]), other.fingerprint(value.term, threads[1])];
    let differs = store.updates
        || store.is_ticket
        || matches!(prints, [Some(first), Some(second)] if first != second);
    differs.then(|| GlobalRaceKind::Store {
        threads: threads.map(|it| it as u32),
        blocks: [view.block_index, block],
        updates: store.updates,
    })
}
