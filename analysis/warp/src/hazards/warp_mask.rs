//! Compares the masks of `*_sync` operations with the lanes that call them.

use std::mem::discriminant;

use rustc_hash::FxHashSet;

use super::absence::{Suspect, Work};
use super::guards::GuardKind;
use super::{Hazards, MaskMismatch, Scene};
use crate::trace::{Event, EventKind};
use crate::value::Value;
use crate::value::mask::{MaskId, set_bits};

/// Returns whether an operation is behind a bounds guard that the last block may fail.
pub(super) fn find(scene: &Scene, work: &Work, hazards: &mut Hazards) -> bool {
    let all_lanes = u64::MAX >> (64 - scene.warp_size());
    let (mut seen, mut reported) = (FxHashSet::default(), FxHashSet::default());
    let mut full = Vec::new();
    for (index, event) in scene.events() {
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
            && !scene.mentions(mask.term).opaque
            && let Some(mismatch) = mismatch(scene, work, index, mask)
        {
            reported.insert(event.at);
            hazards.mask_mismatches.push(mismatch);
        }
    }
    let mut suspects = work.suspects(&full, scene.warp_size());
    suspects.retain(|suspect| suspect.next_work.is_some());
    // A loop bounded by a size that holds a `__syncwarp` walks a tile of shared memory. Such sizes are
    // multiples of the tile, so no lane leaves early.
    let is_tile_loop = |suspect: &&Suspect| {
        suspect.guard.is_loop
            && suspect.guard.kind != GuardKind::Data
            && matches!(scene.trace.events[suspect.operation].kind, EventKind::WarpBarrier { .. })
    };
    let possible = suspects
        .iter()
        .filter(|suspect| !is_tile_loop(suspect))
        .filter_map(|suspect| work.possible_absence(suspect));
    hazards
        .mask_mismatches
        .extend(possible.map(|absence| MaskMismatch::NamesAbsentLane { mask: all_lanes, absence }));
    suspects.iter().any(|suspect| suspect.guard.kind == GuardKind::Exact)
}

pub(super) fn named_mask(event: &Event) -> Option<&Value> {
    match &event.kind {
        EventKind::WarpBarrier { mask } | EventKind::Exchange { mask: Some(mask), .. } => {
            Some(mask)
        }
        _ => None,
    }
}

fn mismatch(scene: &Scene, work: &Work, event: usize, mask: &Value) -> Option<MaskMismatch> {
    let (size, callers) = (scene.warp_size(), scene.threads_at(event));
    let named_by = |thread| {
        let bits = scene.trace.vectors.number(mask.lanes, thread);
        bits.map_or(0, |bits| bits as u64 & u64::MAX >> (64 - size))
    };
    if let Some(thread) =
        callers.threads().find(|&thread| named_by(thread) >> (thread % size) & 1 == 0)
    {
        let premise = scene.premise(&scene.innocent_guards(event)?, &[]);
        let (mask, place) = (named_by(thread), scene.place(event));
        return Some(MaskMismatch::LeavesOutCaller { mask, place, thread: thread as u32, premise });
    }
    let busy = work.busy_elsewhere(event);
    callers.warps(size).find_map(|(warp, lanes)| {
        let (caller, absent) = set_bits(lanes).find_map(|lane| {
            let absent = named_by(warp * size + lane) & busy.warp(warp, size);
            Some((warp * size + lane, warp * size + set_bits(absent).next()?))
        })?;
        let absence =
            work.absence(event, caller, absent).filter(|absence| absence.next_work.is_some())?;
        (!calls_in_another_arm(scene, event, caller, absent))
            .then(|| MaskMismatch::NamesAbsentLane { mask: named_by(caller), absence })
    })
}

/// Lanes may make the call from different statements, if each names the others.
fn calls_in_another_arm(scene: &Scene, event: usize, caller: usize, absent: usize) -> bool {
    let events = &scene.trace.events;
    let is_call = |index: &usize| {
        discriminant(&events[*index].kind) == discriminant(&events[event].kind)
            || matches!(events[*index].kind, EventKind::Barrier | EventKind::Unmodelled)
    };
    let by_absent = |index: &usize| is_call(index) && scene.threads_at(*index).contains(absent);
    let nearest = [(0..event).rev().find(by_absent), (event..events.len()).find(by_absent)];
    nearest.into_iter().flatten().any(|index| {
        let names_caller = named_mask(&events[index]).is_none_or(|mask| {
            let bits = scene.trace.vectors.number(mask.lanes, absent);
            bits.is_none_or(|bits| bits >> (caller % scene.warp_size()) & 1 != 0)
        });
        names_caller
            && !scene.threads_at(index).contains(caller)
            && !matches!(events[index].kind, EventKind::Barrier)
    })
}
