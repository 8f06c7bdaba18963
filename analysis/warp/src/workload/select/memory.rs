//! The instructions of loads and stores: which are made at all, their addresses, and their order.

use std::collections::BTreeMap;

use gpulint_hardware::{Effort, Pipe, latency};
use gpulint_ir::{FragmentRole, Op, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use super::values::{Number, combine};
use super::{Issued, NodeId, NodeKind, Operands, Selector};
use crate::facts::{AccessForm, Operation};
use crate::kernel::Kernel;
use crate::kernel::merge::{Merged, merge};
use crate::kernel::summary::note_local_arrays;
use crate::trace::{At, EventKind, Executed, Request, Trace};
use crate::value::Base;
use crate::value::term::Term;
use crate::workload::operations::instructions;

/// The latest store into something.
#[derive(Clone, Copy)]
struct Stored {
    node: NodeId,
    address: Number,
    /// The latest store before it whose address differs by more than a constant.
    unrelated: Option<NodeId>,
}

pub(super) struct Memory {
    /// The events of the requests that the next instruction makes.
    pub pending: Vec<usize>,
    /// The asynchronous copies that nothing has waited for.
    pub copies: Operands,
    pub latest_tile: Option<NodeId>,
    pub latest_barrier: Option<NodeId>,
    merged: Merged,
    /// The per-thread arrays that are not in registers.
    in_memory: FxHashSet<Base>,
    stored: FxHashMap<Base, Stored>,
    /// The latest store through a pointer that may alias the others.
    aliasing: Option<(Base, NodeId)>,
    /// What was last put into each local variable.
    contents: FxHashMap<Base, NodeId>,
    /// What holds the bytes at an address: a load, or a store and its value. With the offset that it was for.
    held: FxHashMap<u64, (NodeId, Number, i64)>,
    /// The newest opaque value in the address that each access had last.
    addresses: FxHashMap<At, Option<NodeId>>,
}

impl Memory {
    pub fn new(kernel: &Kernel, trace: &Trace) -> Self {
        let mut arrays = BTreeMap::new();
        note_local_arrays(kernel.program, trace, &mut arrays);
        let in_memory = arrays.values().filter(|array| array.is_in_memory(kernel.program));
        Self {
            pending: Vec::new(),
            copies: Operands::new(),
            latest_tile: None,
            latest_barrier: None,
            merged: merge(trace),
            in_memory: in_memory.map(|array| Base::Object(array.object)).collect(),
            stored: FxHashMap::default(),
            aliasing: None,
            contents: FxHashMap::default(),
            held: FxHashMap::default(),
            addresses: FxHashMap::default(),
        }
    }
}

impl Selector<'_> {
    pub(super) fn access(&mut self, op: &Op, executed: &Executed, inputs: &[Number]) {
        let [first, second] = executed.bases;
        let copied = matches!(op, Op::Copy { .. })
            .then(|| self.memory.contents.get(&second).copied())
            .flatten();
        let values = if matches!(op, Op::Store { .. }) {
            &inputs[1..]
        } else if matches!(op, Op::Atomic { .. }) {
            &inputs[..1]
        } else {
            &[]
        };
        let mut sources: Operands =
            values.iter().filter_map(|value| value.node).chain(copied).collect();
        let mut loaded = None;
        for event in std::mem::take(&mut self.memory.pending) {
            let EventKind::Request(request) = self.trace.events[event].kind else { continue };
            let Some(result) = self.request(event, request, pieces(op, &request), &sources) else {
                continue;
            };
            if request.operation != Operation::Store {
                loaded = Some(result);
                match request.form {
                    AccessForm::AsyncCopy => self.memory.copies.extend(result.node),
                    AccessForm::Fragment => self.memory.latest_tile = result.node,
                    _ => sources = result.node.into_iter().collect(),
                }
            }
        }
        if matches!(op, Op::Store { .. } | Op::Copy { .. }) {
            self.memory.contents.extend(sources.last().map(|&node| (first, node)));
            // What is stored in a variable may leave it as part of a struct, where no operand shows it.
            let is_float = matches!(op, Op::Store { access, .. } if access.ty.is_float());
            sources.iter().filter(|_| is_float).for_each(|&node| self.demand(node));
        }
        for (position, &output) in executed.outputs.iter().enumerate() {
            let number = match loaded {
                Some(loaded) if position == 0 => loaded,
                Some(loaded) => Number::opaque(combine(loaded.key(), position as u64), loaded.node),
                // A field of a variable that was copied whole.
                None if self.trace.terms[output] == Term::Unknown
                    && output.index() >= self.numbers.len() =>
                {
                    let source = self.memory.contents.get(&first).copied();
                    Number::opaque(
                        combine(inputs[0].key(), source.map_or(output.0, |node| !node).into()),
                        source,
                    )
                }
                None => continue,
            };
            self.define(output, number);
        }
    }

    /// Gives the value that is loaded. `None` where no instruction touches memory.
    fn request(
        &mut self,
        event: usize,
        mut request: Request,
        pieces: u32,
        sources: &[NodeId],
    ) -> Option<Number> {
        let (base, address) = (request.address.base, self.number_of(request.address.term));
        let is_constant = self.trace.terms.node(request.address.term).is_constant;
        if request.space == Space::Local && !self.memory.in_memory.contains(&base) {
            // A chain of selects, one for each element.
            let Base::Object(id) = base else { return None };
            let elements = self.kernel.program.object(id).size.filter(|_| !is_constant)?
                / u64::from(request.width);
            self.emit(
                NodeKind::Plain,
                instructions(Pipe::Logic, elements.min(32) as f64),
                address.node.into_iter().collect(),
            );
            return None;
        }
        if request.space == Space::Constant && is_constant && !request.address.origin.rolled {
            return Some(Number::opaque(address.key(), None));
        }
        let offset = request.address.lanes.offset;
        let mut start = address;
        if let Some(&(merged, width)) = self.memory.merged.get(&event) {
            start.constant = start.constant.wrapping_add(merged.wrapping_sub(offset));
            (request.address.lanes.offset, request.width) = (merged, width);
        }
        let (key, after) =
            (combine(start.key(), request.width.into()), self.latest_store(&request, start));
        let is_plain = !request.is_volatile && request.form == AccessForm::Plain;
        if let Some(&(node, value, own)) =
            self.memory.held.get(&key).filter(|held| is_plain && Some(held.0) >= after)
        {
            let holder = &self.code.nodes[node as usize];
            let NodeKind::Request(index) = holder.kind else { return None };
            let earlier = self.code.requests[index as usize].request;
            let is_near = self.code.nodes.len() - node as usize <= MOST_FORWARDED;
            let is_other_part = own != address.constant && holder.hoisted == 0 && is_near;
            let is_spared = match (earlier.operation, request.operation) {
                (Operation::Store, Operation::Load) => {
                    is_near && self.trace.events[holder.event].mask == self.trace.events[event].mask
                }
                (Operation::Load, Operation::Load) => {
                    is_other_part
                        || self.reuse(
                            node,
                            own == address.constant
                                && earlier.address.term != request.address.term
                                && !request.address.origin.is_data(),
                        )
                }
                (Operation::Store, Operation::Store) => is_other_part,
                _ => false,
            };
            if is_spared {
                sources.iter().for_each(|&source| self.demand(source));
                return Some(Number {
                    variable: combine(value.variable, address.constant as u64),
                    ..value
                });
            }
        }

        let mut operands: Operands = self.address(address).into_iter().collect();
        if request.operation != Operation::Load && request.form != AccessForm::AsyncCopy {
            operands.extend_from_slice(sources);
        }
        let cycles = if request.space == Space::Shared { latency::SHARED } else { latency::L1 };
        let count = if request.form == AccessForm::AsyncCopy { 0.5 } else { pieces.into() };
        let node = self.emit(
            NodeKind::Request(self.code.requests.len() as u32),
            Effort::of(Pipe::Other, count).taking(cycles).into(),
            operands,
        );
        self.code.nodes[node as usize].after = after;
        self.code.requests.push(Issued { node, request, pieces });
        let source = if request.operation == Operation::Store {
            sources.last().copied()
        } else {
            Some(node)
        };
        let value = Number::opaque(combine(node.into(), 4), source);
        if request.operation != Operation::Atomic {
            self.memory.held.insert(key, (node, value, address.constant));
        }
        if request.operation != Operation::Load {
            let unrelated = self.memory.stored.get(&base).and_then(|last| {
                if last.address.variable == start.variable {
                    last.unrelated
                } else {
                    Some(last.node)
                }
            });
            self.memory.stored.insert(base, Stored { node, address: start, unrelated });
            if self.may_alias(&request) {
                self.memory.aliasing = Some((base, node));
            }
        }
        Some(Number { variable: combine(value.variable, address.constant as u64), ..value })
    }

    fn may_alias(&self, request: &Request) -> bool {
        let base = request.address.base;
        request.space == Space::Global
            && !matches!(base, Base::Object(_))
            && !self.trace.restricted.contains(&base)
    }

    /// The latest store or barrier that the compiler cannot move a request ahead of.
    fn latest_store(&self, request: &Request, address: Number) -> Option<NodeId> {
        let (base, memory) = (request.address.base, &self.memory);
        let own = memory.stored.get(&base).and_then(|last| {
            let is_apart = last.address.variable == address.variable
                && last.address.constant != address.constant;
            if is_apart { last.unrelated } else { Some(last.node) }
        });
        let other = memory.aliasing.filter(|&(other, _)| other != base && self.may_alias(request));
        own.max(other.map(|(_, node)| node))
            .max(memory.latest_barrier.filter(|_| request.space != Space::Local))
    }

    /// What computes an address, whose constant part goes into the instruction. One that steps evenly
    /// from the last costs one sum.
    fn address(&mut self, address: Number) -> Option<NodeId> {
        let (key, at) = (combine(address.variable, 5), self.trace.events[self.event].at);
        address.stem?;
        if let Some(node) = self.look_up(key) {
            return Some(node);
        }
        let steps = self.memory.addresses.insert(at, address.newest) == Some(address.newest);
        let node = match address.stem {
            Some(stem) if !steps || self.code.nodes[stem as usize].is_emitted => stem,
            _ => self.add(
                NodeKind::Plain,
                instructions(Pipe::Other, 1.0),
                address.newest.into_iter().collect(),
            ),
        };
        self.known.insert(key, node);
        self.last_address = self.event;
        Some(node)
    }
}

/// How many instructions later a value that was stored, or loaded with its neighbour, is still at hand.
const MOST_FORWARDED: usize = 256;

/// The trace has the first request of a `wmma` tile only.
fn pieces(op: &Op, request: &Request) -> u32 {
    let Op::Fragment(fragment) = op else { return 1 };
    let [m, n, k] = fragment.shape;
    let [rows, columns] = match fragment.role {
        FragmentRole::A => [m, k],
        FragmentRole::B => [k, n],
        FragmentRole::Accumulator => [m, n],
    };
    (rows.saturating_mul(columns).saturating_mul(fragment.element_bytes) / (32 * request.width))
        .max(1)
}
