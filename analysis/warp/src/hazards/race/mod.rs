//! Finds two threads that use one byte of shared memory, one of them writing, where neither access
//! happens before the other.
//!
//! The trace is cut into *epochs* at barriers and wherever the order is unknown. Within one, each access
//! is compared with the earlier ones to its variable. A race ends its epoch, as the missing barrier
//! would, so that one mistake is reported once.

mod detector;
mod epoch;
mod gap;

use super::guards::Guard;
use gpulint_ir::{ObjectId, WarpOp};
use rustc_hash::FxHashSet;

use super::async_copy::CompletedCopy;
use super::footprint::Footprints;
use super::ordering::Ordering;
use super::{Hazards, RaceScope, TraceView};
use crate::facts::{AccessForm, Operation};
use crate::trace::EventKind;
use detector::RaceDetector;
use epoch::{Access, Epoch};

const TOO_MANY: &str = "too many accesses to shared memory to check them all for races";
const POLLED: &str = "threads may wait on a flag here, so races across it are not checked";

/// Returns the first event at which a race could be missed, with the reason.
pub(super) fn find(
    view: &TraceView,
    ordering: &Ordering,
    completed_copies: &[CompletedCopy],
    footprints: &mut Footprints,
    hazards: &mut Hazards,
) -> Option<(usize, &'static str)> {
    let stores = view.requests().filter(|(.., request)| request.operation != Operation::Load);
    let written: FxHashSet<ObjectId> =
        stores.filter_map(|(.., request)| view.shared_object(request)).collect();
    if written.is_empty() || view.trace.vectors.threads == 1 {
        return None;
    }
    let mut epoch = Epoch::default();
    let mut detector = RaceDetector::new(view, footprints);
    let (mut gap, mut bypassed) = (None, Vec::new());
    let mut completed_copies = completed_copies.iter().peekable();
    for (index, event) in view.events() {
        let has_rejoined = |it: &mut Access| it.bypass.is_some_and(|guard| guard.end <= index);
        bypassed.extract_if(.., has_rejoined).for_each(|it| epoch.add(it));
        if (matches!(event.kind, EventKind::Barrier) || ordering.is_unknown(index))
            && let Some(guard) = bypass(view, index)
        {
            let before = epoch.all().filter(|it| it.time < guard.event && it.bypass.is_none());
            bypassed.extend(before.map(|it| Access { bypass: Some(guard), ..*it }));
            bypassed.sort_unstable_by_key(|it| it.time);
        }
        if let Some(op) = event.kind.async_op() {
            epoch.note_wait(op);
        }
        if ordering.is_unknown(index) {
            // Skipped trips repeat those that ran, and unknown code is a gap of its own.
            let mut lost = std::mem::take(&mut epoch.lost);
            if matches!(event.kind, EventKind::Request(_)) {
                lost.extend(epoch.kinds().map(|kind| (kind, (index, POLLED))));
            }
            epoch.end(event.mask);
            epoch.lost = lost;
            continue;
        }
        match &event.kind {
            EventKind::Barrier => {
                epoch.end(event.mask);
                epoch.turns.clear();
            }
            EventKind::WarpBarrier { .. } => epoch.warp_barriers.push(index),
            EventKind::Exchange { op, .. } if *op != WarpOp::ActiveMask => {
                epoch.exchanges.push(index)
            }
            // What a copy writes becomes an ordinary store at the wait that covers it.
            EventKind::AsyncWait { .. } => {
                while let Some(completed) =
                    completed_copies.next_if(|completed| completed.wait == index)
                {
                    if let EventKind::Request(request) = &view.trace.events[completed.copy].kind
                        && let Some(object) = view.shared_object(request)
                    {
                        epoch.add(Access {
                            time: index,
                            ..Access::new(completed.copy, object, request)
                        });
                    }
                }
            }
            EventKind::Request(request) => {
                let object = view.shared_object(request).filter(|id| written.contains(id));
                let Some(object) = object else { continue };
                if detector.is_exhausted() {
                    return gap.or(Some((index, TOO_MANY)));
                }
                let access = Access::new(index, object, request);
                gap = gap.or(epoch.dropped_conflict_of(&access));
                check(&mut detector, &mut epoch, access, hazards);
            }
            _ => {}
        }
    }
    gap
}

/// The branch on data that leads to a barrier, if its other side comes to none before the two meet.
fn bypass<'a>(view: &'a TraceView, barrier: usize) -> Option<&'a Guard> {
    let events = &view.trace.events;
    if !view.trace.path(events[barrier].path).all.is_data() {
        return None;
    }
    let mut forks = view.guards_of(barrier).into_iter().filter(|it| it.is_fork());
    let guard = forks.find(|it| it.condition.origin.is_data() && !it.is_loop)?;
    let is_on_other_side = |index: &usize| view.exclude_each_other(barrier, *index);
    let orders = |index: usize| {
        matches!(
            events[index].kind,
            EventKind::Barrier | EventKind::Async(_) | EventKind::Unmodelled
        )
    };
    let leaves = view
        .trace
        .conditions(events[barrier].path)
        .any(|it| it.branch == guard.event && it.leaves_loop);
    (!leaves
        && !(guard.event..guard.end)
            .filter(|&index| orders(index))
            .any(|index| is_on_other_side(&index)))
    .then_some(guard)
}

fn check<'a>(
    detector: &mut RaceDetector<'a, '_, '_>,
    epoch: &mut Epoch<'a>,
    access: Access<'a>,
    hazards: &mut Hazards,
) {
    if let Some(race) = detector.first_race(epoch, &access) {
        match race.reach {
            // Code that relies on warp lock-step races on many lines, so each variable is reported
            // once.
            RaceScope::Warp => epoch.lock_step.push(access.object),
            RaceScope::SynchronisedWarps | RaceScope::Block => epoch.forget_accesses(),
        }
        hazards.races.push(race);
    }
    if access.request.form != AccessForm::AsyncCopy {
        epoch.add(access);
    }
}
