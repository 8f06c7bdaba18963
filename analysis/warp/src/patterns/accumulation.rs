//! Sums that a long loop keeps in a 16-bit float.
//!
//! A sum is a chain of terms, each an addition to the one before. How often one addition stands in a chain,
//! against the trips that the loops around it ran, tells which of them carry the sum.

use std::collections::BTreeMap;

use gpulint_ir::{BinaryOp, Instruction, Intrinsic, Op, Operand, Program, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::Place;
use crate::trace::{At, EventKind, LoopEvent, Trace};
use crate::value::term::{Term, TermId, Terms};

/// `half` keeps 11 bits and `bfloat16` 8, so a sum of this many like terms has lost most of each new one.
const MANY: u64 = 64;
/// How far back a chain is searched for an earlier trip's addition.
const LONGEST_TRIP: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HalfSum {
    /// The addition.
    pub place: Place,
    /// The loop that carries the sum.
    pub carried_by: Place,
    /// `None` where only the run tells.
    pub additions: Option<u64>,
}

pub(super) fn gather(program: &Program, trace: &Trace) -> Vec<HalfSum> {
    if !program
        .functions
        .iter()
        .any(|function| function.registers.iter().any(|it| it.ty == Type::F16))
    {
        return Vec::new();
    }
    let (terms, loops) = (&trace.terms, Loops::new(program, trace));
    // For each sum: how often its addition stands in its chain, and the sum that it adds to.
    let mut chains: FxHashMap<TermId, (u64, Option<TermId>)> = FxHashMap::default();
    let mut longest: BTreeMap<At, u64> = loops.fused.iter().map(|&at| (at, 2)).collect();
    for (index, node) in terms.nodes().iter().enumerate() {
        let Some(operands) = summands(terms, node.term) else { continue };
        // `v += shuffle(v)` is a tree, whose error stays small.
        if operands.iter().any(|&operand| matches!(terms[operand], Term::Bits(_))) {
            continue;
        }
        let repeats = |earlier: Option<TermId>| {
            let mut before = std::iter::successors(earlier, |sum| chains[sum].1).take(LONGEST_TRIP);
            let last_trip = before.find(|&sum| terms.node(sum).at == node.at);
            (last_trip.map_or(1, |sum| chains[&sum].0 + 1), earlier)
        };
        let [left, right] = operands.map(|it| repeats(earlier_sum(terms, &chains, it, 0)));
        let link = if right.0 > left.0 || left.1.is_none() { right } else { left };
        chains.insert(TermId::new(index), link);
        let known = longest.entry(node.at).or_default();
        *known = link.0.max(*known);
    }
    let describe = |(at, repeats)| {
        let (carrier, additions) = loops.carrier(at, repeats)?;
        additions.is_none_or(|count| count >= MANY).then(|| HalfSum {
            place: trace.place(at),
            carried_by: trace.place(carrier),
            additions,
        })
    };
    longest.into_iter().filter_map(describe).collect()
}

/// The operands of an addition whose result is rounded to 16 bits, as they were before any widening.
fn summands(terms: &Terms, term: Term) -> Option<[TermId; 2]> {
    let sum = match term {
        Term::Binary { ty: Type::F16, .. } => term,
        Term::Convert { from, source: Type::F32 | Type::F64, to: Type::F16, .. } => terms[from],
        _ => return None,
    };
    let Term::Binary { op: BinaryOp::Add | BinaryOp::Sub, ty, left, right, .. } = sum else {
        return None;
    };
    // A wider operand that was no 16-bit value is not the accumulator.
    let narrow = |operand| match terms[operand] {
        Term::Convert { from, source: Type::F16, .. } => from,
        _ if ty == Type::F16 => operand,
        _ => TermId::UNDEFINED,
    };
    Some([left, right].map(narrow))
}

/// The sum that a value is, on some side of the conditions that it passed.
fn earlier_sum<T>(
    terms: &Terms,
    sums: &FxHashMap<TermId, T>,
    id: TermId,
    depth: u32,
) -> Option<TermId> {
    match terms[id] {
        Term::Select { then, otherwise, .. } if depth < 4 => [then, otherwise]
            .into_iter()
            .filter_map(|it| earlier_sum(terms, sums, it, depth + 1))
            .max(),
        _ => sums.contains_key(&id).then_some(id),
    }
}

/// A loop, over all the times that it was entered.
struct Loop {
    parent: Option<At>,
    /// The most trips that ran, and the most that it makes.
    ran: u64,
    trips: Option<u64>,
    is_sampled: bool,
}

#[derive(Default)]
struct Loops {
    all: FxHashMap<At, Loop>,
    /// The innermost loop around each instruction.
    innermost: FxHashMap<At, At>,
    /// Each `sum = __hfma(a, b, sum)` in a loop. Its term does not hold its third input.
    fused: Vec<At>,
}

impl Loops {
    fn new(program: &Program, trace: &Trace) -> Self {
        let (mut loops, mut seen) = (Self::default(), FxHashSet::default());
        let mut open: Vec<(At, Loop)> = Vec::new();
        for event in &trace.events {
            match (&event.kind, open.last_mut()) {
                (EventKind::Loop(LoopEvent::Enter), parent) => {
                    let parent = parent.map(|(at, _)| *at);
                    open.push((event.at, Loop { parent, ran: 1, trips: None, is_sampled: false }));
                }
                (EventKind::Loop(LoopEvent::Repeat { .. }), Some((_, last))) => last.ran += 1,
                (EventKind::Loop(LoopEvent::Skip), Some((_, last))) => last.is_sampled = true,
                (&EventKind::Loop(LoopEvent::Leave { trips }), _) => {
                    let Some((at, mut left)) = open.pop() else { continue };
                    // A loop that ran in full is short, whatever ended it.
                    left.trips = trips.or((!left.is_sampled).then_some(left.ran));
                    left.ran = left.trips.filter(|_| !left.is_sampled).unwrap_or(left.ran).max(1);
                    if loops.all.get(&at).is_none_or(|known| known.ran < left.ran) {
                        loops.all.insert(at, left);
                    }
                }
                (&EventKind::Block(block), Some((last, _)))
                    if seen.insert((event.at.frame, block)) =>
                {
                    let function = program.function(trace.frames[event.at.frame.index()].function);
                    let instructions = &function.block(block).instructions;
                    for (position, instruction) in instructions.iter().enumerate() {
                        let at = At { site: instruction.site, ..event.at };
                        loops.innermost.entry(at).or_insert(*last);
                        if is_fused_sum(&instructions[position..])
                            && function.type_of(instruction.op.outputs()[0]) == Type::F16
                        {
                            loops.fused.push(at);
                        }
                    }
                }
                _ => {}
            }
        }
        loops
            .fused
            .retain(|at| loops.all.get(&loops.innermost[at]).is_some_and(|it| it.is_sampled));
        loops
    }

    /// The outermost loop that carries a sum whose addition at `at` was seen `repeats` times in one chain,
    /// and how often that addition runs in it.
    fn carrier(&self, at: At, mut repeats: u64) -> Option<(At, Option<u64>)> {
        let (mut carrier, mut additions) = (None, Some(1u64));
        let around =
            std::iter::successors(self.innermost.get(&at).copied(), |it| self.all.get(it)?.parent);
        for at in around.take(self.all.len()) {
            let Loop { ran, trips, is_sampled, .. } = *self.all.get(&at)?;
            // A loop over an array of sums adds to each only once.
            if repeats > 1 && (is_sampled || repeats.is_multiple_of(ran)) {
                repeats = repeats.div_ceil(ran);
                additions = additions.zip(trips).map(|(inner, trips)| inner.saturating_mul(trips));
                carrier = Some(at);
            }
        }
        Some((carrier?, additions))
    }
}

/// Whether these start with a multiply-add whose result goes back to the variable that it adds to.
fn is_fused_sum(instructions: &[Instruction]) -> bool {
    let [
        Instruction {
            op: Op::Compute { to, intrinsic: Intrinsic::MultiplyAdd, inputs, .. }, ..
        },
        next,
        ..,
    ] = instructions
    else {
        return false;
    };
    matches!((&to[..], &inputs[..]), (&[result], &[_, _, Operand::Register(sum)])
        if next.op == Op::Move { to: sum, from: result.into() })
}
