//! Finds `asm` statements that write memory, wait or fence without telling the compiler.

use gpulint_ir::{AsmEffect, Note, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Hazards, MissingClobber, TraceView};
use crate::facts::{AccessForm, Operation};
use crate::trace::{At, EventKind, Request};
use crate::value::Base;

pub(super) fn find(view: &TraceView, hazards: &mut Hazards) {
    const MOST_LOOKS: u32 = 3;
    let mut looks = FxHashMap::default();
    for (index, event) in view.events() {
        let EventKind::Note(Note::InlineAsm {
            effect: Some((effect, opcode)),
            clobbers_memory: false,
        }) = &event.kind
        else {
            continue;
        };
        // A statement in a loop has other neighbours on its first trip than on the rest.
        let looks = looks.entry(event.at).or_insert(0);
        *looks += 1;
        if *looks > MOST_LOOKS {
            continue;
        }
        let is_exposed = *effect == AsmEffect::Writes
            || meets_access(view, index, None, index + 1..view.trace.events.len())
            || *effect == AsmEffect::Fences && meets_access(view, index, None, (0..index).rev());
        if is_exposed {
            *looks = MOST_LOOKS;
            hazards.missing_clobbers.push(MissingClobber {
                place: view.place(index),
                opcode: opcode.clone(),
                writes: *effect == AsmEffect::Writes,
                is_observed: *effect != AsmEffect::Writes || is_write_observed(view, index),
            });
        }
    }
}

fn is_write_observed(view: &TraceView, statement: usize) -> bool {
    let events = &view.trace.events;
    let mut own =
        events[statement + 1..].iter().take_while(|event| event.at == events[statement].at);
    let array = own.find_map(|event| match &event.kind {
        EventKind::Request(request) if request.operation != Operation::Load => {
            Some(request.address.base)
        }
        _ => None,
    });
    let array = array.filter(|&base| base != Base::None);
    meets_access(view, statement, array, statement + 1..events.len())
        || meets_access(view, statement, array, (0..statement).rev())
}

/// Whether C++ makes an access that the compiler may move across a statement, among its `neighbours`
/// and before anything else that stops the compiler.
fn meets_access(
    view: &TraceView,
    statement: usize,
    array: Option<Base>,
    neighbours: impl Iterator<Item = usize> + Clone,
) -> bool {
    const MOST_EVENTS: usize = 2_000;
    let events = &view.trace.events;
    let neighbours = neighbours.take(MOST_EVENTS).map(|index| (index, &events[index]));
    let asm = neighbours.clone().filter_map(|(_, event)| {
        matches!(event.kind, EventKind::Note(Note::InlineAsm { .. })).then_some(event.at)
    });
    let asm: FxHashSet<At> = asm.chain([events[statement].at]).collect();
    // The other arm of a branch is next in the trace, but no thread runs both.
    let shares_a_thread = |index: usize| {
        view.threads_at(index).intersects(view.threads_at(statement))
            && !view.exclude_each_other(statement, index)
    };
    for (index, event) in neighbours {
        match &event.kind {
            EventKind::Note(Note::InlineAsm { clobbers_memory: true, .. }) => return false,
            // `volatile` statements keep their order among themselves.
            _ if asm.contains(&event.at) => {}
            EventKind::Barrier
            | EventKind::WarpBarrier { .. }
            | EventKind::Fence
            | EventKind::Async(_)
            | EventKind::Unmodelled => return false,
            EventKind::Request(request)
                if may_move(request)
                    && array.is_none_or(|array| array == request.address.base)
                    && shares_a_thread(index) =>
            {
                return true;
            }
            _ => {}
        }
    }
    false
}

/// Whether the compiler is free to move an access whose order other threads or copies can tell.
fn may_move(request: &Request) -> bool {
    request.space != Space::Local && request.form != AccessForm::AsyncCopy && !request.is_volatile
}
