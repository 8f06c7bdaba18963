//! Finds elements of shared and local arrays that are read before anything has written them, and whose value
//! then goes to global memory.
//!
//! Much correct code reads such a slot and then drops the value, so `taint` follows it thread by thread.

mod contents;
mod taint;

use gpulint_ir::{ObjectId, Space};
use rustc_hash::FxHashSet;

use self::contents::SharedContents;
use self::taint::{Source, Taint};
use super::guards::GuardKind;
use super::{Hazards, TraceView};
use crate::trace::{EventKind, Request};
use crate::value::mask::MaskId;
use crate::{AccessForm, Operation, ThreadAccess, UninitializedRead};

/// The most addresses of one trace that are looked at.
const MOST_WORK: usize = 200_000;

pub(super) fn find(view: &TraceView, hazards: &mut Hazards) {
    let is_candidate = |kind: &EventKind| match kind {
        EventKind::Request(request) => request.space == Space::Shared,
        _ => matches!(kind, EventKind::Unwritten { .. }),
    };
    if !view.trace.events.iter().any(|event| is_candidate(&event.kind)) {
        return;
    }
    let (mut shared, mut taint) = (SharedContents::new(view), Taint::new(view));
    let mut reported = FxHashSet::default();
    for (index, event) in view.events() {
        match &event.kind {
            // Specialised warps and code that was not understood write out of the trace's order.
            EventKind::Unmodelled | EventKind::Async(_) => return,
            EventKind::Barrier if event.mask != MaskId::ALL => return,
            _ if shared.work + taint.work > MOST_WORK => return,
            &EventKind::Unwritten { object, offset, result }
                if !view.kernel.program.object(object).name.is_empty() =>
            {
                let sources = view
                    .threads_at(index)
                    .threads()
                    .map(|thread| (thread, Source { event: index, thread, object, offset }));
                taint.start(result, sources);
            }
            EventKind::Exchange { .. } => taint.exchange(index),
            EventKind::Loop(event) => shared.note_loop(index, event),
            EventKind::Request(request) if request.space == Space::Shared => {
                shared.access(index, request, &mut taint)
            }
            EventKind::Request(request) if request.space == Space::Global && !taint.is_empty() => {
                let found = result(view, index, request, &mut taint)
                    .filter(|it| reported.insert((it.read.place.clone(), it.object)));
                hazards.uninitialized_reads.extend(found);
            }
            _ => {}
        }
    }
}

fn result(
    view: &TraceView,
    event: usize,
    request: &Request,
    taint: &mut Taint,
) -> Option<UninitializedRead> {
    let sources = taint.of(request.value?.term)?;
    let Source { event: read, thread, object, offset } =
        view.threads_at(event).threads().find_map(|thread| sources[thread])?;
    let guards =
        [view.benign_control_dependences(read)?, view.benign_control_dependences(event)?].concat();
    if rests_on_stand_in(view, read, object) {
        return None;
    }
    Some(UninitializedRead {
        read: ThreadAccess {
            place: view.place(read),
            thread: thread as u32,
            operation: Operation::Load,
            form: AccessForm::Plain,
        },
        object,
        offset,
        result: view.place(event),
        premise: view.premise(&guards, &[]),
    })
}

/// Whether other sizes than the stand-ins may take threads to a store that this run has left out.
fn rests_on_stand_in(view: &TraceView, read: usize, object: ObjectId) -> bool {
    let is_local = view.kernel.program.object(object).space == Space::Local;
    let mut earlier = view
        .guards()
        .iter()
        .take_while(|guard| guard.event < read)
        .filter(|guard| !guard.is_fork());
    earlier.any(|guard| match guard.kind {
        GuardKind::Bound => true,
        GuardKind::Unknown => !view.mentions(guard.condition.term).block_index,
        GuardKind::Uniform => is_local && guard.is_loop,
        GuardKind::Exact | GuardKind::GridEdge | GuardKind::Data => false,
    })
}
