//! Follows asynchronous copies from their start to the wait that covers them, and finds the reads
//! that come in between.
//!
//! In doubt, a copy counts as complete: a commit by any thread counts for all, and so does a commit or
//! wait
//! on either side of a fork.

use gpulint_ir::ObjectId;
use rustc_hash::FxHashSet;

use super::footprint::{Footprint, Footprints, Owners};
use super::guards::GuardKind;
use super::ordering::Ordering;
use super::{EarlyRead, Hazards, ShortWait, Shortfall, TraceView};
use crate::facts::{AccessForm, Operation};
use crate::trace::{At, Event, EventKind, Request};
use crate::value::mask::Mask;

/// A copy that a wait has completed, by their events. They are in the order of the waits.
pub(super) struct CompletedCopy {
    pub wait: usize,
    pub copy: usize,
}

/// A copy into shared memory, or a read of it.
struct Access<'a> {
    event: usize,
    request: &'a Request,
    object: ObjectId,
    footprint: Footprint,
}

struct PendingCopy<'a> {
    access: Access<'a>,
    /// The commits before it.
    group: u64,
    /// The threads that have not waited for their part.
    threads: Mask,
    short_wait: Option<(usize, Shortfall)>,
}

pub(super) fn find(
    view: &TraceView,
    ordering: &Ordering,
    footprints: &mut Footprints,
    hazards: &mut Hazards,
) -> Vec<CompletedCopy> {
    let (mut pending, mut completed_copies): (Vec<PendingCopy>, _) = (Vec::new(), Vec::new());
    let mut commits = 0;
    let mut judged: FxHashSet<[At; 2]> = FxHashSet::default();
    for (index, event) in view.events() {
        if !pending.is_empty() && ordering.is_unknown(index) {
            pending.clear();
        }
        match &event.kind {
            EventKind::AsyncCommit => commits += 1,
            EventKind::AsyncWait { pending: allowed } if !is_alternative(view, index, event) => {
                let allowed = allowed.exact().map_or(0, |allowed| allowed as u64);
                let landed =
                    pending.extract_if(.., |copy| copy.wait(view, index, commits, allowed));
                completed_copies.extend(
                    landed.map(|copy| CompletedCopy { wait: index, copy: copy.access.event }),
                );
            }
            // Other warps run code of their own, which the trace does not interleave with the copy's.
            EventKind::Barrier => {
                pending.retain(|copy| copy.threads.intersects(view.threads_at(index)))
            }
            EventKind::Request(request) => {
                let is_copy = request.form == AccessForm::AsyncCopy;
                let is_read = request.operation != Operation::Store
                    && !pending.is_empty()
                    && !footprints.is_exhausted();
                let object = view.shared_object(request).filter(|_| is_copy || is_read);
                let Some((object, footprint)) =
                    object.and_then(|object| Some((object, footprints.of(request, event.mask)?)))
                else {
                    continue;
                };
                let access = Access { event: index, request, object, footprint };
                if is_copy {
                    let threads = *view.threads_at(index);
                    pending.push(PendingCopy { access, group: commits, threads, short_wait: None });
                } else if let Some(found) = pending
                    .iter()
                    .find_map(|copy| early_read(view, footprints, &mut judged, copy, &access))
                {
                    // The rest would be reports of the same missing wait.
                    pending.retain(|copy| copy.access.object != object);
                    hazards.early_reads.push(found);
                }
            }
            _ => {}
        }
    }
    completed_copies
}

impl PendingCopy<'_> {
    /// Returns whether the wait completes the copy.
    fn wait(&mut self, view: &TraceView, wait: usize, commits: u64, allowed: u64) -> bool {
        let shortfall = match commits.checked_sub(self.group + 1) {
            None => Shortfall::NotCommitted,
            Some(newer) if newer < allowed => Shortfall::TooLenient { allowed, newer },
            Some(_) => {
                self.threads = self.threads.without(view.threads_at(wait));
                Shortfall::OtherThreads
            }
        };
        self.short_wait = Some((wait, shortfall));
        self.threads.is_empty()
    }
}

/// Whether a wait is on the side of a fork that the stand-ins would not take, and the other side has a
/// wait of its own. Pipelines do that for their last trip.
fn is_alternative(view: &TraceView, index: usize, event: &Event) -> bool {
    let side = view.trace.path(event.path);
    side.is_contrary && {
        let guard = view.guards_of(index).into_iter().find(|guard| guard.event == side.branch);
        guard.is_some_and(|guard| {
            view.trace.events[guard.event..guard.end].iter().any(|other| {
                let path = view.trace.path(other.path);
                matches!(other.kind, EventKind::AsyncWait { .. })
                    && (path.branch, path.holds) == (side.branch, !side.holds)
            })
        })
    }
}

fn early_read(
    view: &TraceView,
    footprints: &mut Footprints,
    judged: &mut FxHashSet<[At; 2]>,
    pending: &PendingCopy,
    read: &Access,
) -> Option<EarlyRead> {
    let copy = &pending.access;
    let (events, addresses) =
        ([copy.event, read.event], [copy.request.address, read.request.address]);
    footprints.spend(1);
    if copy.object != read.object || !view.are_comparable(&addresses) {
        return None;
    }
    let overlap = footprints.overlap(&copy.footprint, &read.footprint, Owners::Count);
    let mut witnesses =
        [overlap.across_warps, overlap.in_warp, overlap.in_thread].into_iter().flatten();
    let witness = witnesses.find(|witness| pending.threads.contains(witness.threads[0]))?;
    if !judged.insert(events.map(|event| view.trace.events[event].at)) {
        return None;
    }
    let guards = events.map(|event| view.guards_of(event));
    let all = guards.concat();
    let is_contrary =
        |event: &usize| view.trace.path(view.trace.events[*event].path).contradicted != 0;
    let is_real = view.can_both_happen(events, &guards)
        && view.is_plausible(&events, &all, &addresses)
        && !events.iter().any(is_contrary)
        && !guards.iter().all(|side| side.iter().any(|guard| guard.kind == GuardKind::Data));
    is_real.then(|| EarlyRead {
        object: copy.object,
        offset: addresses.iter().all(|address| address.origin.is_exact()).then_some(witness.offset),
        copy: view.thread_access(copy.event, copy.request, witness.threads[0]),
        read: view.thread_access(read.event, read.request, witness.threads[1]),
        wait: pending
            .short_wait
            .map(|(wait, shortfall)| ShortWait { place: view.place(wait), shortfall }),
        premise: view.premise(&all, &addresses),
    })
}
