//! What lies between the two accesses of a race, which tells where the missing barrier belongs.

use crate::facts::Place;
use crate::hazards::guards::{Guard, GuardKind};
use crate::hazards::{RaceScope, TraceView};
use crate::trace::{EventKind, LoopEvent};

/// Whether a loop that was running at the earlier event goes round before the later one.
pub(super) fn crosses_trips(view: &TraceView, earlier: usize, later: usize) -> bool {
    let (mut depth, mut repeated_at) = (0, None);
    for event in &view.trace.events[earlier..later] {
        match event.kind {
            EventKind::Loop(LoopEvent::Enter) => depth += 1,
            EventKind::Loop(LoopEvent::Leave { .. }) => {
                depth -= 1;
                repeated_at.take_if(|at| *at > depth);
            }
            EventKind::Loop(LoopEvent::Repeat { .. }) if depth <= 0 => repeated_at = Some(depth),
            _ => {}
        }
    }
    repeated_at.is_some()
}

/// The outermost branch since the earlier access that may keep threads from the later one, or else the
/// later access. There is no place if such a branch encloses both.
pub(super) fn barrier_place(
    view: &TraceView,
    earlier: usize,
    later: usize,
    guards: &[&Guard],
    reach: RaceScope,
) -> Option<Place> {
    let parts_threads = |guard: &&&Guard| match guard.kind {
        GuardKind::Uniform => false,
        GuardKind::Exact if reach == RaceScope::Warp => {
            let [then, otherwise] = guard.sides.map(|side| &view.trace.vectors.masks[side]);
            then.warps(view.warp_size())
                .any(|(warp, _)| otherwise.warp(warp, view.warp_size()) != 0)
        }
        GuardKind::Exact => guard.splits() || guard.event > earlier,
        _ => true,
    };
    let place = guards.iter().rfind(parts_threads).map_or(later, |guard| guard.event);
    (place > earlier).then(|| view.place(place))
}
