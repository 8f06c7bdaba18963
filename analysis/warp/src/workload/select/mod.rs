//! Instruction selection: from the operations that ran to the instructions that a compiler would emit.
//!
//! Value numbering removes what was computed before, and hoists what a later trip computes again. A sum
//! or product waits until something needs it, so that it can fuse with its user or fold into an
//! address. `values` does that for arithmetic, and `memory` for loads and stores. This file follows control.

mod memory;
mod values;

use gpulint_hardware::{Effort, Pipe, latency};
use gpulint_ir::{BranchKind, Unroll};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::memory::Memory;
use self::values::Number;
use super::operations::{Costs, OperationCost, instructions};
use super::weights::Weights;
use crate::kernel::Kernel;
use crate::machine::{MERGED_TRIPS, SMALL_TRIP_STEPS, SMALL_TRIPS_UNROLLED};
use crate::trace::{At, EventKind, LoopEvent, Request, Trace};
use crate::value::mask::MaskId;

pub(super) type NodeId = u32;
type Operands = SmallVec<[NodeId; 4]>;

/// One instruction, or the few that an operation expands to.
pub(super) struct Node {
    pub event: usize,
    /// How often one warp runs it.
    pub times: f64,
    pub cost: OperationCost,
    pub kind: NodeKind,
    pub operands: Operands,
    /// A store that it may not be moved ahead of.
    pub after: Option<NodeId>,
    pub split_by: Option<At>,
    /// A bit for each depth of loop that it was hoisted out of.
    hoisted: u64,
    is_emitted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NodeKind {
    Sum,
    Product,
    FloatSum,
    FloatProduct,
    Bitwise,
    Plain,
    Shuffle,
    /// An index into [`Selected::requests`].
    Request(u32),
    /// A branch or a barrier, across which nothing is scheduled.
    Boundary,
    /// The start of a long loop. Its first trips stand for the rest, and so must overlap with nothing earlier.
    LoopStart,
}

impl Node {
    pub fn shuffles(&self) -> f64 {
        if self.kind == NodeKind::Shuffle { self.cost.effort.mix.total() } else { 0.0 }
    }
}

/// A request as it is after merging.
pub(super) struct Issued {
    pub node: NodeId,
    pub request: Request,
    /// The requests like it that its operation makes, as for a `wmma` tile.
    pub pieces: u32,
}

#[derive(Default)]
pub(super) struct Selected {
    pub nodes: Vec<Node>,
    /// Those that are emitted, each after its operands.
    pub order: Vec<NodeId>,
    pub requests: Vec<Issued>,
}

struct Selector<'a> {
    kernel: &'a Kernel<'a>,
    trace: &'a Trace,
    weights: &'a Weights,
    costs: Costs,
    code: Selected,
    event: usize,
    /// By term.
    numbers: Vec<Number>,
    /// What has been computed, by its value number.
    known: FxHashMap<u64, NodeId>,
    memory: Memory,
    /// The branch that left each mask's warps partly idle.
    splits: FxHashMap<MaskId, At>,
    /// The latest event at which an address had to be computed.
    last_address: usize,
    /// The latest jump back in a loop.
    latest_jump: NodeId,
}

pub(super) fn select(kernel: &Kernel, trace: &Trace, weights: &Weights) -> Selected {
    let mut selector = Selector {
        kernel,
        trace,
        weights,
        costs: Costs {
            target: kernel.target,
            is_fast_math: kernel.program.attributes.is_fast_math,
        },
        code: Selected::default(),
        event: 0,
        numbers: Vec::with_capacity(trace.terms.nodes().len()),
        known: FxHashMap::default(),
        memory: Memory::new(kernel, trace),
        splits: FxHashMap::default(),
        last_address: 0,
        latest_jump: 0,
    };
    for (index, event) in trace.events.iter().enumerate() {
        selector.event = index;
        match &event.kind {
            EventKind::Request(_) => selector.memory.pending.push(index),
            EventKind::Instruction(executed) => selector.instruction(executed),
            &EventKind::Branch { kind, ref condition, then, otherwise, .. } => {
                selector.note_split(then, otherwise);
                // A counted loop is tested once for the trips that are unrolled together.
                let is_counted = kind == BranchKind::Loop && !condition.origin.is_data();
                if !is_counted && !trace.terms.node(condition.term).is_constant {
                    let condition = selector.number_of(condition.term).node;
                    selector.branch(kind, condition);
                }
            }
            EventKind::Loop(LoopEvent::Enter)
                if weights.times.get(index + 1) > Some(&weights.times[index]) =>
            {
                selector.emit(NodeKind::LoopStart, OperationCost::default(), Operands::new());
            }
            EventKind::Loop(LoopEvent::Repeat { fused, .. }) => selector.repeat(*fused),
            _ => {}
        }
    }
    selector.code
}

impl Selector<'_> {
    /// Adds a node, which is emitted only if something needs it.
    fn add(&mut self, kind: NodeKind, cost: OperationCost, operands: Operands) -> NodeId {
        let (event, mask) = (self.event, self.trace.events[self.event].mask);
        let uneven = self.weights.loops_around(event).find(|(_, visit)| visit.lanes < 1.0);
        self.code.nodes.push(Node {
            event,
            times: self.weights.times[event],
            cost,
            kind,
            operands,
            after: None,
            split_by: uneven.map(|(_, visit)| visit.test).or(self.splits.get(&mask).copied()),
            hoisted: 0,
            is_emitted: false,
        });
        self.code.nodes.len() as NodeId - 1
    }

    fn emit(&mut self, kind: NodeKind, cost: OperationCost, operands: Operands) -> NodeId {
        let id = self.add(kind, cost, operands);
        self.demand(id);
        id
    }

    /// Emits a node, after the operands that it cannot absorb.
    fn demand(&mut self, id: NodeId) {
        let nodes = &mut self.code.nodes;
        let mut stack: SmallVec<[(NodeId, bool); 8]> = SmallVec::from_elem((id, false), 1);
        while let Some((id, is_ready)) = stack.pop() {
            if is_ready {
                self.code.order.push(id);
            } else if !std::mem::replace(&mut nodes[id as usize].is_emitted, true) {
                if let Some(position) = absorbed(nodes, id) {
                    let inner = nodes[id as usize].operands.swap_remove(position);
                    let (operands, flops) =
                        (nodes[inner as usize].operands.clone(), nodes[inner as usize].cost.flops);
                    nodes[id as usize].operands.extend(operands);
                    nodes[id as usize].cost.flops += flops;
                }
                stack.push((id, true));
                stack.extend(nodes[id as usize].operands.iter().map(|&operand| (operand, false)));
            }
        }
    }

    /// Whether the result of a node is still in a register here. What the same expression gave on an
    /// earlier trip is hoisted, unless it `moves`, as a sliding window does. Then it is lost at a jump.
    fn reuse(&mut self, id: NodeId, moves: bool) -> bool {
        let (node, weights) = (&mut self.code.nodes[id as usize], self.weights);
        let masks = &self.trace.vectors.masks;
        let [had, needs] = [node.event, self.event].map(|event| self.trace.events[event].mask);
        let is_lost = weights.loops_around(node.event).any(|(_, visit)| {
            visit.is_rolled
                && visit.events.end < self.event
                && node.hoisted >> visit.depth.min(63) & 1 == 0
        });
        if is_lost || (had != needs && !masks[needs].without(&masks[had]).is_empty()) {
            return false;
        }
        if moves && id < self.latest_jump {
            return false;
        }
        let is_invariant =
            !moves && self.trace.events[node.event].at == self.trace.events[self.event].at;
        for (_, visit) in weights
            .loops_around(self.event)
            .filter(|(_, visit)| is_invariant && visit.events.start < node.event)
        {
            let bit = 1 << visit.depth.min(63);
            if node.event < weights.trip_start(visit, self.event) && node.hoisted & bit == 0 {
                node.hoisted |= bit;
                node.times /= weights.trip_factor(visit, node.event);
            }
        }
        true
    }

    fn look_up(&mut self, key: u64) -> Option<NodeId> {
        self.known.get(&key).copied().filter(|&id| self.reuse(id, false))
    }

    fn note_split(&mut self, then: MaskId, otherwise: MaskId) {
        if then == otherwise || [then, otherwise].contains(&MaskId::EMPTY) {
            return;
        }
        let (event, vectors) = (&self.trace.events[self.event], &self.trace.vectors);
        let mut warps = vectors.masks[then].warps(vectors.warp_size);
        let splits =
            warps.any(|(warp, _)| vectors.masks[otherwise].warp(warp, vectors.warp_size) != 0);
        if let Some(at) = splits.then_some(event.at).or(self.splits.get(&event.mask).copied()) {
            self.splits.extend([(then, at), (otherwise, at)]);
        }
    }

    /// A choice between two values becomes a select.
    fn branch(&mut self, kind: BranchKind, condition: Option<NodeId>) {
        let operands = condition.into_iter().collect();
        match kind {
            BranchKind::Expression | BranchKind::Predicate => {
                self.emit(NodeKind::Plain, instructions(Pipe::Logic, 1.0), operands)
            }
            _ => {
                let jump = Effort::of(Pipe::Other, 1.0)
                    .taking(latency::BRANCH - 2.0 * latency::ARITHMETIC);
                self.emit(NodeKind::Boundary, jump.into(), operands)
            }
        };
    }

    /// Ends a trip. The last of those that are unrolled together counts, compares and jumps.
    fn repeat(&mut self, is_fused: bool) {
        let Some((_, visit)) =
            self.weights.loops_around(self.event).next().filter(|(_, visit)| visit.is_rolled)
        else {
            return;
        };
        let trips = visit.trips.partition_point(|&start| start <= self.event).max(1);
        let start = visit.trips[trips - 1];
        let is_small =
            self.event - start <= SMALL_TRIP_STEPS / 2 && (trips == 1 || self.last_address < start);
        let together = match visit.unroll {
            _ if !is_fused => 1,
            Unroll::By(count) => count.max(1).into(),
            _ if is_small => SMALL_TRIPS_UNROLLED,
            _ => MERGED_TRIPS,
        };
        let follows_skip = self.weights.times[self.event] < self.weights.times[start];
        if (trips as u64).is_multiple_of(together) || follows_skip {
            let id = self.emit(
                NodeKind::Boundary,
                Effort::of(Pipe::Other, 3.0).taking(latency::BRANCH).into(),
                Operands::new(),
            );
            self.code.nodes[id as usize].times = self.weights.times[start];
            self.latest_jump = id;
        }
    }
}

/// The position of an operand that a node can compute itself: a multiply-add, a sum of three, or logic of
/// three inputs.
fn absorbed(nodes: &[Node], id: NodeId) -> Option<usize> {
    let node = &nodes[id as usize];
    node.operands.iter().position(|&operand| {
        let operand = &nodes[operand as usize];
        !operand.is_emitted
            && operand.hoisted == node.hoisted
            && matches!(
                (node.kind, operand.kind),
                (NodeKind::Sum, NodeKind::Sum | NodeKind::Product)
                    | (NodeKind::FloatSum, NodeKind::FloatProduct)
                    | (NodeKind::Bitwise, NodeKind::Bitwise)
            )
    })
}
