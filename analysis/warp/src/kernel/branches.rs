//! How often each branch splits a warp, and how much work its sides do apart.

use std::collections::BTreeMap;

use gpulint_ir::{BinaryOp, Block, BlockId, BranchKind, ComputeClass, Op, Operand, WarpOp};
use rustc_hash::FxHashMap;

use super::{Kernel, Run};
use crate::facts::{Arm, BranchFacts, Place, Split};
use crate::trace::{At, EventKind, LoopEvent, Trace};
use crate::value::Uniformity;
use crate::value::mask::MaskId;
use crate::value::term::TermId;

/// How far past a branch its sides are followed.
const MOST_EVENTS: usize = 4_000;

#[derive(Clone, Copy, Default)]
struct Count {
    executions: f64,
    splits: f64,
    scattered: f64,
}

/// One branch instruction, over all runs.
#[derive(Clone, Copy)]
struct Tally {
    kind: BranchKind,
    count: Count,
    depends_on_data: bool,
    /// The run and condition of its first execution.
    condition: (usize, TermId),
    /// The execution that splits the most warps: their number, the run and the event.
    worst: Option<(f64, usize, usize)>,
}

impl Tally {
    fn share(&self) -> f64 {
        self.count.splits / self.count.executions
    }
}

pub(super) fn gather(kernel: &Kernel, runs: &[Run]) -> Vec<BranchFacts> {
    let mut tallies: BTreeMap<(Place, BlockId), Tally> = BTreeMap::new();
    for (run, Run { trace, weight, .. }) in runs.iter().enumerate() {
        let mut counts: FxHashMap<(MaskId, MaskId), Count> = FxHashMap::default();
        let mut own: FxHashMap<(At, BlockId), Tally> = FxHashMap::default();
        for (index, event) in trace.events.iter().enumerate() {
            let EventKind::Branch { block, kind, ref condition, then, otherwise } = event.kind
            else {
                continue;
            };
            if kind == BranchKind::Predicate {
                continue;
            }
            let tally = own.entry((event.at, block)).or_insert_with(|| {
                let first = Tally {
                    kind,
                    count: Count::default(),
                    depends_on_data: false,
                    condition: (run, condition.term),
                    worst: None,
                };
                tallies.get(&(trace.place(event.at), block)).copied().unwrap_or(first)
            });
            // Both sides of a fork have the whole mask, and that is no split.
            let otherwise = if then == otherwise { MaskId::EMPTY } else { otherwise };
            let count = *counts
                .entry((then, otherwise))
                .or_insert_with(|| count_splits(trace, then, otherwise));
            let weight = weight * event.weight;
            tally.count.executions += weight * count.executions;
            tally.count.splits += weight * count.splits;
            tally.count.scattered += weight * count.scattered;
            tally.depends_on_data |= condition.origin.data == Uniformity::Lane;
            if count.splits > tally.worst.map_or(0.0, |worst| worst.0) {
                tally.worst = Some((count.splits, run, index));
            }
        }
        let mut own: Vec<_> = own.into_iter().collect();
        own.sort_unstable_by_key(|(key, _)| *key);
        tallies
            .extend(own.into_iter().map(|((at, block), tally)| ((trace.place(at), block), tally)));
    }
    let tallies: Vec<_> = tallies.into_iter().collect();
    tallies.chunk_by(|a, b| a.0.0 == b.0.0).map(|chain| describe(kernel, runs, chain)).collect()
}

fn count_splits(trace: &Trace, then: MaskId, otherwise: MaskId) -> Count {
    let (masks, size) = (&trace.vectors.masks, trace.vectors.warp_size);
    let is_one_run =
        |lanes: u64| (lanes >> lanes.trailing_zeros()).wrapping_add(1).count_ones() <= 1;
    let mut count = Count::default();
    for (warp, _) in masks[then].union(&masks[otherwise]).warps(size) {
        let sides = [then, otherwise].map(|side| masks[side].warp(warp, size));
        count.executions += 1.0;
        if !sides.contains(&0) {
            count.splits += 1.0;
            count.scattered += f64::from(!sides.into_iter().any(is_one_run));
        }
    }
    count
}

/// The branches of one condition, such as `a && b`, count as the one that splits most.
fn describe(kernel: &Kernel, runs: &[Run], chain: &[((Place, BlockId), Tally)]) -> BranchFacts {
    let tally = chain
        .iter()
        .map(|(_, tally)| tally)
        .fold(&chain[0].1, |a, b| if b.share() > a.share() { b } else { a });
    // Data can only add splits, so a branch that splits most warps without it is decided.
    let depends_on_data =
        chain.iter().any(|(_, tally)| tally.depends_on_data) && tally.share() < 0.5;
    let sample = tally.worst.filter(|_| !depends_on_data).and_then(|(_, run, event)| {
        let (warp, arms) = follow_arms(kernel, &runs[run].trace, event)?;
        let scattered = tally.count.scattered / tally.count.splits;
        Some(Split {
            warp,
            arms,
            scattered,
            follows_shuffle: follows_shuffle(&runs[run].trace, event),
        })
    });
    BranchFacts {
        place: chain[0].0.0.clone(),
        kind: tally.kind,
        divergent: (!depends_on_data).then(|| tally.share()),
        assumes: runs[tally.condition.0].trace.terms.unknown_names(tally.condition.1),
        sample,
    }
}

fn follows_shuffle(trace: &Trace, index: usize) -> bool {
    let earlier = trace.events[..index].iter().rev().take(100);
    let mut since_barrier = earlier.take_while(|event| !matches!(event.kind, EventKind::Barrier));
    since_barrier
        .any(|event| matches!(event.kind, EventKind::Exchange { op: WarpOp::Shuffle { .. }, .. }))
}

/// Adds up what the two sides of one warp run after the branch, until they run together again.
fn follow_arms(kernel: &Kernel, trace: &Trace, index: usize) -> Option<(u32, [Arm; 2])> {
    let branch = &trace.events[index];
    let EventKind::Branch { then, otherwise, .. } = branch.kind else { return None };
    let (masks, size) = (&trace.vectors.masks, trace.vectors.warp_size);
    let (warp, lanes) =
        masks[then].warps(size).find(|&(warp, _)| masks[otherwise].warp(warp, size) != 0)?;
    let mut arms =
        [lanes, masks[otherwise].warp(warp, size)].map(|lanes| Arm { lanes, ..Arm::default() });
    let mut is_open_ended = false;
    for event in trace.events[index + 1..].iter().take(MOST_EVENTS) {
        let active = masks[event.mask].warp(warp, size);
        let arm = match arms.each_ref().map(|arm| arm.lanes & active != 0) {
            [true, true] if matches!(event.kind, EventKind::Block(_)) => break,
            [true, false] => &mut arms[0],
            [false, true] => &mut arms[1],
            _ => continue,
        };
        let times = (event.weight / branch.weight).max(1.0);
        match event.kind {
            EventKind::Block(block) => {
                let function =
                    kernel.program.function(trace.frames[event.at.frame.index()].function);
                arm.instructions += times * instruction_count(function.block(block));
            }
            EventKind::Request(_) => arm.instructions += times,
            // A short loop with constant bounds is unrolled, and counts by its instructions.
            EventKind::Loop(LoopEvent::Repeat { fused, .. }) => {
                arm.has_loop |= !fused || is_open_ended
            }
            EventKind::Branch { kind: BranchKind::Loop, condition, .. } => {
                is_open_ended = !trace.terms.node(condition.term).is_constant;
            }
            _ => {}
        }
    }
    Some((warp as u32, arms))
}

/// About how many machine instructions a block's arithmetic becomes.
fn instruction_count(block: &Block) -> f64 {
    let count = |op: &Op| match *op {
        Op::Compute { class: ComputeClass::Library, .. } => 12.0,
        Op::Binary { op: BinaryOp::Div | BinaryOp::Rem, right: Operand::Register(_), .. } => 8.0,
        // A multiplication usually fuses with the addition after it.
        Op::Binary { op: BinaryOp::Mul, .. } => 0.5,
        Op::Binary { .. }
        | Op::Unary { .. }
        | Op::Select { .. }
        | Op::Compute { .. }
        | Op::Warp { .. } => 1.0,
        _ => 0.0,
    };
    block.instructions.iter().map(|instruction| count(&instruction.op)).sum()
}
