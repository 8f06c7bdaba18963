//! Compares the masks of `*_sync` operations with the lanes that call them.

use std::mem::discriminant;

use rustc_hash::FxHashSet;

use super::guards::GuardKind;
use super::missing_threads::{DivergentCandidate, Work};
use super::{Hazards, MaskMismatch, TraceView};
use crate::trace::{Event, EventKind};
use crate::value::Value;
use crate::value::mask::{MaskId, set_bits};

/// Returns whether an operation is behind a bounds guard that the last block may fail.
pub(super) fn find(view: &TraceView, work: &Work, hazards: &mut Hazards) -> bool {
    let all_lanes = u64::MAX >> (64 - view.warp_size());
    let (mut seen, mut reported) = (FxHashSet::default(), FxHashSet::default());
    let mut full = Vec::new();
    for (index, event) in view.events() {
        let Some(mask) = named_mask(event).filter(|mask| mask.origin.is_exact()) else { continue };
        match mask.exact().map(|bits| bits as u64 & all_lanes) {
            Some(bits) if bits == all_lanes => full.push(index),
            // A mask of 32 bits on a wider warp is a mistake of another kind.
            Some(0xffff_ffff) => continue,
            _ => {}
        }
        let is_right = event.mask == MaskId::ALL && full.last() == Some(&index);
        if !is_right
            && !reported.contains(&event.at)
            && seen.insert((event.at, event.mask, mask.lanes))
            // A mask from a ballot describes the lanes as the hardware found them.
            && !view.mentions(mask.term).opaque
            && let Some(mismatch) = mismatch(view, work, index, mask)
        {
            reported.insert(event.at);
            hazards.mask_mismatches.push(mismatch);
        }
    }
    let mut candidates = work.divergent_candidates(&full, view.warp_size());
    candidates.retain(|candidate| candidate.next_work.is_some());
    // A loop bounded by a size that holds a `__syncwarp` walks a tile of shared memory. Such sizes are
    // multiples of the tile, so no lane leaves early.
    let is_tile_loop = |candidate: &&DivergentCandidate| {
        candidate.guard.is_loop
            && candidate.guard.kind != GuardKind::Data
            && matches!(view.trace.events[candidate.operation].kind, EventKind::WarpBarrier { .. })
    };
    let possible = candidates
        .iter()
        .filter(|candidate| !is_tile_loop(candidate))
        .filter_map(|candidate| work.possibly_missing(candidate));
    hazards
        .mask_mismatches
        .extend(possible.map(|absence| MaskMismatch::NamesAbsentLane { mask: all_lanes, absence }));
    candidates.iter().any(|candidate| candidate.guard.kind == GuardKind::Exact)
}

pub(super) fn named_mask(event: &Event) -> Option<&Value> {
    match &event.kind {
        EventKind::WarpBarrier { mask } | EventKind::Exchange { mask: Some(mask), .. } => {
            Some(mask)
        }
        _ => None,
    }
}

fn mismatch(view: &TraceView, work: &Work, event: usize, mask: &Value) -> Option<MaskMismatch> {
    let (size, callers) = (view.warp_size(), view.threads_at(event));
    let named_by = |thread| {
        let bits = view.trace.vectors.number(mask.lanes, thread);
        bits.map_or(0, |bits| bits as u64 & u64::MAX >> (64 - size))
    };
    if let Some(thread) =
        callers.threads().find(|&thread| named_by(thread) >> (thread % size) & 1 == 0)
    {
        let premise = view.premise(&view.benign_control_dependences(event)?, &[]);
        let (mask, place) = (named_by(thread), view.place(event));
        return Some(MaskMismatch::LeavesOutCaller { mask, place, thread: thread as u32, premise });
    }
    let busy = work.busy_elsewhere(event);
    callers.warps(size).find_map(|(warp, lanes)| {
        let (caller, absent) = set_bits(lanes).find_map(|lane| {
            let absent = named_by(warp * size + lane) & busy.warp(warp, size);
            Some((warp * size + lane, warp * size + set_bits(absent).next()?))
        })?;
        let absence = work
            .missing_threads(event, caller, absent)
            .filter(|absence| absence.next_work.is_some())?;
        (!calls_in_another_arm(view, event, caller, absent))
            .then(|| MaskMismatch::NamesAbsentLane { mask: named_by(caller), absence })
    })
}

/// Lanes may make the call from different statements, if each names the others.
fn calls_in_another_arm(view: &TraceView, event: usize, caller: usize, absent: usize) -> bool {
    let events = &view.trace.events;
    let is_call = |index: &usize| {
        discriminant(&events[*index].kind) == discriminant(&events[event].kind)
            || matches!(
                events[*index].kind,
                EventKind::Barrier | EventKind::Async(_) | EventKind::Unmodelled
            )
    };
    let by_absent = |index: &usize| is_call(index) && view.threads_at(*index).contains(absent);
    let nearest = [(0..event).rev().find(by_absent), (event..events.len()).find(by_absent)];
    nearest.into_iter().flatten().any(|index| {
        let names_caller = named_mask(&events[index]).is_none_or(|mask| {
            let bits = view.trace.vectors.number(mask.lanes, absent);
            bits.is_none_or(|bits| bits >> (caller % view.warp_size()) & 1 != 0)
        });
        names_caller
            && !view.threads_at(index).contains(caller)
            && !matches!(events[index].kind, EventKind::Barrier)
    })
}
