//! Finds block barriers that some threads reach and others pass by.

use gpulint_hardware::Vendor;
use rustc_hash::FxHashSet;

use super::guards::GuardKind;
use super::missing_threads::Work;
use super::{Hazards, MissingThreads, TraceView};
use crate::trace::{EventKind, LoopEvent};
use crate::value::mask::MaskId;

/// Returns whether a barrier is behind a bounds guard that the last block may fail.
pub(super) fn find(view: &TraceView, work: &Work, hazards: &mut Hazards) -> bool {
    // Only NVIDIA promises that a barrier does not wait for threads that have ended.
    let counts_ended = view.kernel.target.vendor() != Vendor::Nvidia;
    let barriers = view.events().filter(|(_, event)| matches!(event.kind, EventKind::Barrier));
    let barriers: Vec<usize> = barriers.map(|(index, _)| index).collect();
    let (mut seen, mut reported) = (FxHashSet::default(), FxHashSet::default());
    let mut found = Vec::new();
    for &index in &barriers {
        let event = &view.trace.events[index];
        if event.mask != MaskId::ALL
            && !reported.contains(&event.at)
            && seen.insert((event.at, event.mask))
        {
            let absence = passed_by(view, work, index)
                .or_else(|| left_behind(view, work, index).filter(|_| counts_ended));
            reported.extend(absence.is_some().then_some(event.at));
            found.extend(absence);
        }
    }
    let mut candidates = work.divergent_candidates(&barriers, view.trace.vectors.threads);
    candidates.retain(|candidate| counts_ended || candidate.next_work.is_some());
    found.extend(candidates.iter().filter_map(|candidate| work.possibly_missing(candidate)));
    // One branch is one mistake, however many barriers it guards.
    let mut branches = FxHashSet::default();
    hazards
        .missed_barriers
        .extend(found.into_iter().filter(|each| branches.insert(each.branch.clone())));
    candidates.iter().any(|candidate| candidate.guard.kind == GuardKind::Exact)
}

/// A thread that has work left, and reaches neither this barrier nor another in its place.
fn passed_by(view: &TraceView, work: &Work, barrier: usize) -> Option<MissingThreads> {
    let (present, busy, size) =
        (view.threads_at(barrier), work.busy_elsewhere(barrier), view.warp_size());
    let first_of = |warp: usize, lanes: u64| warp * size + lanes.trailing_zeros() as usize;
    let mut pairs = busy.warps(size).filter_map(|(warp, lanes)| match present.warp(warp, size) {
        0 => {
            let pair = [present.threads().next()?, first_of(warp, lanes)];
            (!may_keep_count(view, barrier, pair)).then_some(pair)
        }
        // A warp arrives as one, so its lanes must agree on the statement too.
        arriving => Some([first_of(warp, arriving), first_of(warp, lanes)]),
    });
    pairs.find_map(|[present, absent]| {
        work.missing_threads(barrier, present, absent).filter(|absence| absence.next_work.is_some())
    })
}

/// A thread that has ended, or has nothing left to do, when others reach the barrier.
fn left_behind(view: &TraceView, work: &Work, barrier: usize) -> Option<MissingThreads> {
    let present = view.threads_at(barrier);
    let absent = view.trace.vectors.masks[MaskId::ALL].without(present);
    let pair = [present.threads().next()?, absent.threads().next()?];
    work.missing_threads(barrier, pair[0], pair[1]).filter(|_| !may_keep_count(view, barrier, pair))
}

/// Whether the missing thread's warp runs its own arm with at least as many barriers, so that the
/// barrier's count may still be met.
fn may_keep_count(view: &TraceView, barrier: usize, threads: [usize; 2]) -> bool {
    let events = &view.trace.events;
    let takes_part = |index: usize| threads.map(|thread| view.threads_at(index).contains(thread));
    let is_apart = |&index: &usize| {
        !matches!(events[index].kind, EventKind::Barrier) || takes_part(index) != [true; 2]
    };
    let (mut counts, mut is_exact) = ([0, 0], true);
    for index in
        (0..barrier).rev().take_while(is_apart).chain((barrier..events.len()).take_while(is_apart))
    {
        let [first, second] = takes_part(index);
        match events[index].kind {
            _ if first == second => {}
            EventKind::Barrier => {
                counts[usize::from(second)] += 1;
                is_exact &= events[index].path == events[barrier].path;
            }
            EventKind::Unmodelled | EventKind::Async(_) if second => return true,
            EventKind::Unmodelled | EventKind::Async(_) | EventKind::Loop(LoopEvent::Skip) => {
                is_exact = false
            }
            _ => {}
        }
    }
    counts[1] > 0 && (!is_exact || counts[1] >= counts[0])
}
