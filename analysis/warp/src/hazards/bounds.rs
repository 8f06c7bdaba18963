//! Finds accesses outside shared and local arrays.

use crate::GlobalOverrun;
use crate::kernel::Kernel;
use crate::machine::StandIns;
use gpulint_ir::Name;
use gpulint_ir::Type;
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

/// Looks for overruns of memory whose size is known only at run time, in the first and the last block of the
/// launch's example.
pub(super) fn find_in_example(general: &TraceView, hazards: &mut Hazards) {
    let Some(launch) = general.kernel.launch.example() else { return };
    let kernel = Kernel { launch: &launch, ..*general.kernel };
    let mut blocks = vec![[0; 3], launch.grid.map(|size| size.unwrap_or(1) - 1)];
    blocks.dedup();
    for block in blocks {
        let trace = kernel.run(block, StandIns::Rising, &[]);
        let (view, mut found) = (TraceView::new(&kernel, &trace, block), Hazards::default());
        find(&view, &mut found);
        super::global::find_overruns(&view, &mut found);
        // A static array says nothing of how large the sizes may be.
        found.overruns.retain(|it| {
            kernel.program.object(it.object).is_dynamic
                && general.kernel.launch.dynamic_shared.is_none()
        });
        let had_size = |name: &Name| {
            general.trace.terms.inputs.iter().any(|it| it.name == *name && it.bytes.is_some())
        };
        // An index that is computed from some other size has a bound that the host does not state.
        let has_other_size = |overrun: &GlobalOverrun| {
            let unrelated =
                general.kernel.launch.sizing.example.iter().flat_map(|it| &it.unrelated);
            unrelated
                .filter(|it| it.0 == overrun.name)
                .flat_map(|it| &it.1)
                .any(|name| overrun.inputs.contains(name))
        };
        found
            .global_overruns
            .retain(|it| it.object.is_none() && !had_size(&it.name) && !has_other_size(it));

        let was_unknown =
            |name| general.trace.terms.inputs.iter().any(|it| it.name == name && !it.is_known);
        let supposed = trace
            .terms
            .inputs
            .iter()
            .filter(|it| it.is_known && it.ty != Type::Pointer && was_unknown(it.name.clone()));
        let example: Vec<_> = supposed.map(|it| (it.name.clone(), it.number)).collect();
        let premises = found.overruns.iter_mut().map(|it| &mut it.premise);
        for premise in premises.chain(found.global_overruns.iter_mut().map(|it| &mut it.premise)) {
            premise.get_or_insert_default().example.clone_from(&example);
        }
        hazards.absorb(found, |_| true);
    }
}
