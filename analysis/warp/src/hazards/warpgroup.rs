//! Checks the instructions that the four warps of a warpgroup must run together.

use std::collections::BTreeMap;

use gpulint_ir::Async;

use super::{Hazards, PartialWarpgroup, Reallocation, TraceView};
use crate::value::mask::Mask;

pub(crate) const WARPGROUP_THREADS: usize = 128;

pub(super) fn find(view: &TraceView, hazards: &mut Hazards) {
    // Warps may run their parts in different arms, so all that run one kind of instruction are taken together.
    let mut kinds = BTreeMap::<Option<i64>, Vec<usize>>::new();
    for (index, event, inner) in view.pipeline_events() {
        let registers = match &inner.op {
            Async::GroupProduct { .. } => None,
            Async::SetRegisters { count } if count.exact().is_some() => count.exact(),
            _ => continue,
        };
        let events = kinds.entry(registers).or_default();
        if events.iter().all(|&other| view.trace.events[other].mask != event.mask) {
            events.push(index);
        }
    }
    let all = view.trace.vectors.threads;
    for start in (0..all).step_by(WARPGROUP_THREADS).filter(|_| !kinds.is_empty()) {
        let threads = start..all.min(start + WARPGROUP_THREADS);
        let group = Mask::from_fn(all, |thread| threads.contains(&thread));
        let mut has_count = false;
        for (registers, events) in &kinds {
            let own: Vec<usize> = events
                .iter()
                .copied()
                .filter(|&it| view.threads_at(it).intersects(&group))
                .collect();
            let Some(&first) = own.first() else { continue };
            let running =
                own.iter().fold(Mask::default(), |mask, &it| mask.union(view.threads_at(it)));
            let running = running.intersection(&group).count();
            let needed = if registers.is_some() { threads.len() } else { WARPGROUP_THREADS };
            let is_exact = own.iter().all(|&it| {
                view.guards_of(it)
                    .iter()
                    .all(|guard| !guard.splits() || guard.condition.origin.is_exact())
            });
            if running < needed as u32 && is_exact {
                let (is_product, group) = (registers.is_none(), (start / WARPGROUP_THREADS) as u32);
                hazards.partial_warpgroups.push(PartialWarpgroup {
                    place: view.place(first),
                    is_product,
                    group,
                    threads: running,
                });
            }
            if let Some(registers) = registers.filter(|_| !has_count) {
                let threads = threads.start as u32..threads.end as u32;
                hazards.reallocations.push(Reallocation {
                    place: view.place(first),
                    threads,
                    registers: registers as u32,
                });
                has_count = true;
            }
        }
    }
}
