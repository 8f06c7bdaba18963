//! How an address moves from block to block. Its term is evaluated for other blocks; none of them runs.
//!
//! Each bit of a block's index is taken to add a distance of its own. That is exact for sums and
//! products, and for quotients and remainders by powers of two.

use gpulint_ir::{Integer, Special};
use rustc_hash::FxHashSet;

use super::Progression;
use crate::launch::Launch;
use crate::trace::Trace;
use crate::value::lanes::scramble;
use crate::value::term::{Term, TermId};

/// The blocks along an axis whose size is not known. They are few enough to stay within the stand-ins.
const ASSUMED_BLOCKS: u32 = 32;
const MOST_PARTS: usize = 400;

pub(super) struct Grid<'a> {
    launch: &'a Launch,
    sizes: [u32; 3],
}

impl<'a> Grid<'a> {
    pub fn of(launch: &'a Launch, trace: &Trace) -> Self {
        let sizes = std::array::from_fn(|axis| {
            let name = ["gridDim.x", "gridDim.y", "gridDim.z"][axis];
            let stand_in = trace.terms.inputs.iter().find(|input| &*input.name == name);
            let mut terms = trace.terms.nodes().iter();
            launch.grid[axis].or(stand_in.map(|input| input.number as u32)).unwrap_or_else(|| {
                let is_used =
                    terms.any(|node| node.term == Term::Special(Special::BlockIndex(axis as u8)));
                if is_used { ASSUMED_BLOCKS } else { 1 }
            })
        });
        Self { launch, sizes: sizes.map(|size| size.max(1)) }
    }

    pub fn blocks(&self) -> f64 {
        self.sizes.iter().map(|&size| f64::from(size)).product()
    }

    /// One for each bit of the block's index, for the address that one thread has.
    pub fn progressions(&self, trace: &Trace, address: TermId, thread: usize) -> Vec<Progression> {
        let (parts, thread) = (parts(trace, address), self.launch.thread_index(thread as u32));
        let (mut all, mut values) = (Vec::new(), Vec::new());
        for (axis, &size) in self.sizes.iter().enumerate() {
            let is_used =
                parts.iter().any(|part| part.0 == Term::Special(Special::BlockIndex(axis as u8)));
            for bit in (0..32).map(|shift| 1u32 << shift).take_while(|&bit| bit < size) {
                // The first blocks may be clamped at an edge.
                let from = if size < 8 {
                    0
                } else if bit == 2 {
                    4
                } else {
                    2
                };
                let mut at = |index: u32| {
                    let mut block = [0; 3];
                    block[axis] = index;
                    self.evaluate(trace, &parts, [thread, block], &mut values)
                };
                let stride = if is_used { at(from + bit).abs_diff(at(from)) } else { 0 };
                all.push(Progression {
                    stride,
                    count: (f64::from(size) / f64::from(bit)).min(2.0),
                });
            }
        }
        all
    }

    fn evaluate(
        &self,
        trace: &Trace,
        parts: &[Part],
        [thread, block]: [[u32; 3]; 2],
        values: &mut Vec<i64>,
    ) -> i64 {
        values.clear();
        for &(term, operands) in parts {
            let [first, second, third] = operands.map(|operand| operand.map_or(0, |at| values[at]));
            values.push(match term {
                Term::Int(number) => number,
                Term::Input(id) => trace.terms.input(id).number,
                Term::Special(Special::ThreadIndex(axis)) => thread[usize::from(axis)].into(),
                Term::Special(Special::BlockIndex(axis)) => block[usize::from(axis)].into(),
                Term::Special(Special::BlockSize(axis)) => {
                    self.launch.block[usize::from(axis)].into()
                }
                Term::Special(Special::GridSize(axis)) => self.sizes[usize::from(axis)].into(),
                Term::Special(Special::WarpSize) => trace.vectors.warp_size as i64,
                Term::Unary(op, ty, _) if !ty.is_float() => {
                    Integer::exact(ty, true).unary(op, first)
                }
                Term::Binary { op, ty, signed, .. } if !ty.is_float() => {
                    Integer { ty, signed, wraps: false }.binary(op, first, second)
                }
                Term::Index { scale, .. } => first.wrapping_add(second.wrapping_mul(scale)),
                Term::Select { .. } => {
                    if first != 0 {
                        second
                    } else {
                        third
                    }
                }
                Term::Convert { .. } | Term::Counter(_) | Term::Bits(_) => first,
                // Made-up data, which differs wherever its inputs do.
                Term::Loaded(_) | Term::Call(..) | Term::Binary { .. } => {
                    (scramble(first, second as u64) >> 2) as i64
                }
                _ => 0,
            });
        }
        values.last().copied().unwrap_or(0)
    }
}

/// A term, and the positions of its operands among the earlier parts.
type Part = (Term, [Option<usize>; 3]);

fn parts(trace: &Trace, address: TermId) -> Vec<Part> {
    let operands = |id: TermId| {
        let loaded = if let Term::Loaded(address) = trace.terms[id] { Some(address) } else { None };
        trace.terms[id].operands().chain(loaded)
    };
    let (mut seen, mut pending) = (FxHashSet::default(), vec![address]);
    while let Some(id) = pending.pop().filter(|_| seen.len() < MOST_PARTS) {
        if seen.insert(id) {
            pending.extend(operands(id));
        }
    }
    let mut ids: Vec<TermId> = seen.into_iter().collect();
    ids.sort_unstable();
    let part = |&id: &TermId| {
        let mut positions = operands(id).map(|operand| ids.binary_search(&operand).ok());
        (trace.terms[id], std::array::from_fn(|_| positions.next().flatten()))
    };
    ids.iter().map(part).collect()
}
