//! Finds barriers of the whole grid that its blocks do not reach equally often.

use gpulint_ir::Note;

use super::guards::GuardKind;
use super::{TraceView, UnevenBarrier};
use crate::kernel::{Kernel, Run};
use crate::machine::StandIns;
use crate::trace::{EventKind, Trace};

fn barriers(trace: &Trace) -> impl Iterator<Item = usize> {
    (0..trace.events.len())
        .filter(|&index| matches!(trace.events[index].kind, EventKind::Note(Note::GridBarrier)))
}

pub(super) fn find(kernel: &Kernel, run: &Run) -> Option<UnevenBarrier> {
    let is_used = |op: &gpulint_ir::Instruction| op.op == gpulint_ir::Op::Note(Note::GridBarrier);
    if !run.trace.reads_block_index || !kernel.instructions().any(is_used) {
        return None;
    }
    in_unknown_loop(&TraceView::new(kernel, &run.trace, run.block_index))
        .or_else(|| between_ends(kernel))
}

/// A loop that starts at the block's number and ends at an unknown size.
fn in_unknown_loop(view: &TraceView) -> Option<UnevenBarrier> {
    barriers(view.trace).find_map(|index| {
        let guards = view.guards_of(index);
        let steps_by_block = |guard: &&super::guards::Guard| {
            let is_unknown = guard.kind == GuardKind::Uniform && !guard.condition.origin.is_data();
            guard.is_loop && is_unknown && view.mentions(guard.condition.term).block_index
        };
        let guard = guards.into_iter().find(steps_by_block)?;
        Some(UnevenBarrier {
            place: view.place(index),
            is_grid: true,
            counts: None,
            premise: view.premise(&[guard], &[]),
        })
    })
}

/// Counts them in the first and the last block, if the launch decides how many there are.
fn between_ends(kernel: &Kernel) -> Option<UnevenBarrier> {
    let [Some(x), Some(y), Some(z)] = kernel.launch.grid else { return None };
    let blocks = [[0; 3], [x, y, z].map(|size| size.saturating_sub(1))];
    let traces = blocks.map(|block| kernel.run(block, StandIns::Rising, &[]));
    let count = |trace: &Trace| {
        let events = || barriers(trace).map(|index| &trace.events[index]);
        let is_sure = trace.incomplete.is_empty()
            && trace.unchecked.is_empty()
            && events().all(|it| trace.path(it.path).all.is_exact());
        is_sure.then(|| events().map(|event| event.weight).sum::<f64>().round() as u64)
    };
    let (first, last) = (count(&traces[0])?, count(&traces[1])?);
    let more = &traces[usize::from(last > first)];
    let place = more.place(more.events[barriers(more).last()?].at);
    let counts = Some([(0, first), (kernel.launch.blocks()?.saturating_sub(1), last)]);
    (first != last).then_some(UnevenBarrier { place, is_grid: true, counts, premise: None })
}
