//! Finds accesses outside shared and local arrays.

use gpulint_ir::{Object, Space};
use rustc_hash::FxHashSet;

use super::guards::{Guard, GuardKind};
use super::{Hazards, Overrun, TraceView};
use crate::trace::{Event, EventKind, LoopEvent, Request};
use crate::value::Base;

pub(super) fn find(view: &TraceView, hazards: &mut Hazards) {
    let vectors = &view.trace.vectors;
    let (mut seen, mut judged) = (FxHashSet::default(), FxHashSet::default());
    for (index, event, request) in view.all_requests() {
        let Base::Object(object) = request.address.base else { continue };
        let Some(size) = size_of(view, view.kernel.program.object(object), request) else {
            continue;
        };
        let (lanes, last) = (request.address.lanes, size as i64 - i64::from(request.width));
        let is_inside = |offset: i64| (0..=last).contains(&offset);
        if vectors.range(lanes).is_none_or(|(least, most)| is_inside(least) && is_inside(most))
            || judged.contains(&(event.at, request.address.origin.is_exact()))
            || !seen.insert((event.at, event.mask, lanes))
        {
            continue;
        }
        let witness = view.addresses(index, request).find(|&(_, offset)| !is_inside(offset));
        let Some((thread, offset)) = witness else { continue };
        judged.insert((event.at, request.address.origin.is_exact()));
        let guards = match request.address.origin.is_exact() {
            true => view.benign_control_dependences(index),
            false => guards_in_second_block(view, index, request),
        };
        let Some(guards) = guards else { continue };
        hazards.overruns.push(Overrun {
            access: view.thread_access(index, request, thread),
            object,
            size,
            offset,
            width: request.width,
            holds_for_any_shape: thread == 0
                && request.address.origin.is_exact()
                && !reads_block_size(view, index, request),
            premise: view.premise(&guards, &[request.address]),
        });
    }
}

/// Where the grid is unknown, `blockIdx` is a guess. An index that rests on no other, as the thread's
/// number in the grid does, is out of bounds as soon as there is a second block.
fn guards_in_second_block<'a>(
    view: &'a TraceView,
    event: usize,
    request: &Request,
) -> Option<Vec<&'a Guard>> {
    let is_skip = |event: &Event| matches!(event.kind, EventKind::Loop(LoopEvent::Skip));
    let is_edge = |guard: &&Guard| {
        let Guard { condition, kind, is_first, .. } = guard;
        *kind == GuardKind::Exact
            || *is_first && !condition.origin.is_data() && view.mentions(condition.term).block_index
    };
    let guards = view.guards_of(event);
    let has_grid = view.kernel.launch.grid != [None; 3];
    (has_grid
        && view.mentions(request.address.term).block_index
        && guards.iter().all(is_edge)
        && !view.trace.events[..event].iter().any(is_skip))
    .then_some(guards)
}

/// The bytes of the array that an address is in, unless that rests on data or on an argument.
fn size_of(view: &TraceView, object: &Object, request: &Request) -> Option<u64> {
    let origin = request.address.origin;
    let size = match object.space {
        _ if origin.is_data() || origin.assumed || !request.is_modelled => None,
        Space::Shared if object.is_dynamic => view.kernel.launch.dynamic_shared.map(u64::from),
        Space::Shared => object.size,
        Space::Local if !object.dimensions.is_empty() => object.size,
        _ => None,
    };
    size.filter(|&size| request.space == object.space && i64::try_from(size).is_ok())
}

/// Whether `blockDim` has a part in the address, or in a branch on the way there.
fn reads_block_size(view: &TraceView, event: usize, request: &Request) -> bool {
    let conditions = view.trace.events[..event].iter().filter_map(|event| match event.kind {
        EventKind::Branch { condition, .. } => Some(condition.term),
        _ => None,
    });
    conditions.chain([request.address.term]).any(|term| view.mentions(term).block_size)
}
