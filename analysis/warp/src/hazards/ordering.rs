//! The events that may make a happens-before edge which the trace does not show.

use gpulint_ir::{Callee, FunctionId, Op, Operand, Space};
use rustc_hash::FxHashMap;

use super::TraceView;
use crate::facts::Operation;
use crate::trace::{EventKind, LoopEvent};
use crate::value::Uniformity;

/// Calls nested deeper than this may synchronise.
const MOST_DEPTH: usize = 32;

pub(super) struct Ordering {
    /// Sorted.
    unknown: Vec<usize>,
}

impl Ordering {
    pub fn new(view: &TraceView) -> Self {
        let mut code = Code { view, functions: FxHashMap::default() };
        let mut verdicts = FxHashMap::default();
        let (mut unknown, mut loops, mut flag) = (Vec::new(), Vec::new(), None);
        for (index, event) in view.events() {
            match &event.kind {
                EventKind::Unmodelled => unknown.push(index),
                EventKind::Async(event) if !view.is_replayed && event.op.synchronises() => {
                    unknown.push(index)
                }
                EventKind::Loop(LoopEvent::Enter) => loops.push(index),
                EventKind::Loop(LoopEvent::Leave { .. }) => drop(loops.pop()),
                EventKind::Loop(LoopEvent::Skip) => {
                    let may_synchronise = || loops.last().is_none_or(|&start| code.in_loop(start));
                    if *verdicts.entry(event.at).or_insert_with(may_synchronise) {
                        unknown.push(index);
                    }
                }
                // A flag in global memory orders blocks, which the replay does not.
                EventKind::Request(request)
                    if request.space == Space::Shared
                        || request.space != Space::Local && !view.is_replayed =>
                {
                    let polls = match request.operation {
                        Operation::Load => request.is_volatile,
                        Operation::Store => false,
                        Operation::Atomic => true,
                    };
                    let is_shared =
                        view.trace.vectors.uniformity(request.address.lanes) <= Uniformity::Warp;
                    flag = (polls && is_shared).then_some(index);
                }
                // Code that branches on a flag which it has just polled may be waiting for it.
                EventKind::Branch { condition, .. } => {
                    unknown.extend(flag.take().filter(|_| condition.origin.is_data()));
                }
                _ => {}
            }
        }
        unknown.sort_unstable();
        Self { unknown }
    }

    /// Whether an event may order threads in a way that the trace does not show: unknown code, a spin
    /// on a flag, or the skipped trips of a loop that synchronises. What a pipeline orders is left to the replay.
    pub fn is_unknown(&self, event: usize) -> bool {
        self.unknown.binary_search(&event).is_ok()
    }
}

/// Says which code may synchronise, whether it ran or not.
struct Code<'a> {
    view: &'a TraceView<'a>,
    functions: FxHashMap<FunctionId, bool>,
}

impl Code<'_> {
    fn in_loop(&mut self, start: usize) -> bool {
        let (trace, routines) = (self.view.trace, self.view.kernel.routines);
        let function = trace.frames[trace.events[start].at.frame.index()].function;
        let (Some(routine), Some(&EventKind::Block(header))) =
            (routines.get(function), trace.events.get(start + 1).map(|event| &event.kind))
        else {
            return true;
        };
        routine.flow.loop_headed_by(header).is_none_or(|index| {
            let blocks = routine.flow.blocks_of(index).map(|block| routine.function.block(block));
            blocks.flat_map(|block| &block.instructions).any(|each| self.in_op(&each.op, 0))
        })
    }

    fn in_op(&mut self, op: &Op, depth: usize) -> bool {
        match op {
            Op::Sync(sync) => !self.view.is_replayed || crate::machine::orders_warps(*sync),
            Op::Async { .. } | Op::Unsupported { .. } => true,
            Op::Call(call) => match call.callee {
                Callee::Value(Operand::Function(id)) if depth < MOST_DEPTH => {
                    self.in_function(id, depth + 1)
                }
                _ => true,
            },
            _ => false,
        }
    }

    fn in_function(&mut self, id: FunctionId, depth: usize) -> bool {
        if let Some(&known) = self.functions.get(&id) {
            return known;
        }
        // This is the answer for a recursive call.
        self.functions.insert(id, true);
        let function = self.view.kernel.program.function(id);
        let verdict = function.blocks.is_empty()
            || function.instructions().any(|instruction| self.in_op(&instruction.op, depth));
        self.functions.insert(id, verdict);
        verdict
    }
}
