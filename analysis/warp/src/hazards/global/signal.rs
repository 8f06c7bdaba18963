//! Finds a thread that tells other blocks that its own is done, while other warps may not have stored yet.
//!
//! A fence and then one thread's atomic or volatile store of a constant is that signal. The fence orders only the
//! stores of the thread that runs it.

use gpulint_ir::Space;

use super::name_of;
use crate::hazards::TraceView;
use crate::trace::{EventKind, LoopEvent};
use crate::{GlobalRace, GlobalRaceKind, Operation};

pub(super) fn find(view: &TraceView) -> Option<GlobalRace> {
    // Since the last barrier: the latest store of several warps, and whether a fence has followed.
    let (mut store, mut is_fenced) = (None, false);
    for (index, event) in view.events() {
        match &event.kind {
            EventKind::Barrier | EventKind::Async(_) | EventKind::Unmodelled => store = None,
            EventKind::Loop(LoopEvent::Skip)
                if view.trace.events[..index]
                    .iter()
                    .any(|it| matches!(it.kind, EventKind::Barrier)) =>
            {
                store = None
            }
            EventKind::Fence => is_fenced = true,
            EventKind::Request(request)
                if request.space == Space::Global && request.operation != Operation::Load =>
            {
                let threads = view.threads_at(index);
                let is_flag = (request.atomic.is_some() || request.is_volatile)
                    && request.value.is_some_and(|it| !it.origin.is_data() && !it.is_float);
                if request.atomic.is_none()
                    && !is_flag
                    && threads.warps(view.warp_size()).nth(1).is_some()
                {
                    (store, is_fenced) = (Some(index), false);
                } else if let Some(store) = store.filter(|&store| {
                    is_flag
                        && is_fenced
                        && threads.count() == 1
                        && !view.exclude_each_other(store, index)
                }) {
                    let guards = [
                        view.benign_control_dependences(store)?,
                        view.benign_control_dependences(index)?,
                    ]
                    .concat();
                    return Some(GlobalRace {
                        place: view.place(index),
                        name: name_of(view, request),
                        kind: GlobalRaceKind::Signal {
                            thread: threads.threads().next()? as u32,
                            store: view.place(store),
                        },
                        premise: view.premise(&guards, &[]),
                    });
                }
            }
            _ => {}
        }
    }
    None
}
