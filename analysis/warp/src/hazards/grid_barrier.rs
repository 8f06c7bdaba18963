//! Finds barriers of the whole grid that its blocks do not reach equally often.

use super::guards::Guard;
use crate::value::Uniformity;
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

/// A loop whose length rests on the block's number and on an unknown size, or on each block's own data. Where there
/// are two such loops, one may make up for the other.
fn in_unknown_loop(view: &TraceView) -> Option<UnevenBarrier> {
    let steps_by_block = |guard: &&Guard| {
        let mentions = view.mentions(guard.condition.term);
        let by_block = if guard.condition.origin.is_data() {
            mentions.block_data
        } else {
            mentions.block_index
        };
        let is_uniform =
            guard.kind == GuardKind::Uniform || guard.condition.origin.data == Uniformity::Block;
        guard.is_loop && is_uniform && by_block
    };
    let mut uneven = barriers(view.trace).filter_map(|index| {
        Some((index, view.guards_of(index).into_iter().rfind(steps_by_block)?))
    });
    let (index, guard) = uneven.next()?;
    if guard.condition.origin.is_data() && uneven.any(|(_, other)| other.at != guard.at) {
        return None;
    }
    Some(UnevenBarrier {
        place: view.place(index),
        is_grid: true,
        counts: None,
        premise: view.premise(&[guard], &[]),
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
