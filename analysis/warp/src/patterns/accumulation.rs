//! Sums that a long loop keeps in a 16-bit float.
//!
//! A sum is a chain of terms, each an addition to the one before. Where a loop's trips are skipped, the
//! chain starts again from an unknown value, and the place of that value tells which loop carries it.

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
    if !program.functions.iter().any(|function| function.registers.iter().any(|it| it.ty == Type::F16)) {
        return Vec::new();
    }
    let (terms, loops) = (&trace.terms, Loops::new(program, trace));
    let mut carried = loops.fused.clone();
    // Each sum's length so far, and the sum that it adds to.
    let mut chains: FxHashMap<TermId, (u64, Option<TermId>)> = FxHashMap::default();
    let mut repeated = FxHashSet::default();
    for (index, node) in terms.nodes().iter().enumerate() {
        let Some(operands) = summands(terms, node.term) else { continue };
        // `v += shuffle(v)` is a tree, whose error stays small.
        if operands.iter().any(|&operand| matches!(terms[operand], Term::Bits(_))) {
            continue;
        }
        let earlier = operands.map(|operand| earlier_sum(terms, &chains, operand, 0));
        let side = usize::from(earlier[0].is_none());
        let length = earlier[side].map_or(1, |sum| chains[&sum].0 + 1);
        let mut before = std::iter::successors(earlier[side], |sum| chains[sum].1).take(LONGEST_TRIP);
        let is_repeated = before.any(|sum| terms.node(sum).at == node.at);
        chains.insert(TermId::new(index), (length, earlier[side]));
        if is_repeated {
            repeated.insert((node.at, side));
            if length == MANY {
                carried.extend(loops.around(node.at).next().map(|it| (node.at, it, Some(length))));
            }
        }
        for (side, operand) in operands.into_iter().enumerate() {
            if terms[operand] == Term::Unknown
                && earlier == [None; 2]
                && repeated.contains(&(node.at, side))
                && let Some(carrier) = loops.around(terms.node(operand).at).next()
                && loops.around(node.at).any(|it| it == carrier)
            {
                carried.push((node.at, carrier, loops.trips(node.at, carrier)));
            }
        }
    }
    let mut seen = FxHashSet::default();
    carried.retain(|&(at, _, count)| count.is_none_or(|count| count >= MANY) && seen.insert(at));
    let describe = |(at, carrier, additions): (At, usize, _)| HalfSum {
        place: trace.place(at),
        carried_by: trace.place(loops.all[carrier].at),
        additions,
    };
    carried.into_iter().map(describe).collect()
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
        Term::Select { then, otherwise, .. } if depth < 4 => {
            [then, otherwise].into_iter().filter_map(|it| earlier_sum(terms, sums, it, depth + 1)).max()
        }
        _ => sums.contains_key(&id).then_some(id),
    }
}

struct Loop {
    at: At,
    parent: Option<usize>,
    trips: Option<u64>,
    is_sampled: bool,
}

/// The loops of a run, each as it was first entered.
#[derive(Default)]
struct Loops {
    all: Vec<Loop>,
    innermost: FxHashMap<At, usize>,
    /// Each `sum = __hfma(a, b, sum)`, whose term does not hold its third input, with its loop and trips.
    fused: Vec<(At, usize, Option<u64>)>,
}

impl Loops {
    fn new(program: &Program, trace: &Trace) -> Self {
        let (mut loops, mut open, mut seen) = (Self::default(), Vec::new(), FxHashSet::default());
        let mut fused = Vec::new();
        for event in &trace.events {
            match (&event.kind, open.last().copied()) {
                (EventKind::Loop(LoopEvent::Enter), parent) => {
                    loops.innermost.entry(event.at).or_insert(loops.all.len());
                    open.push(loops.all.len());
                    loops.all.push(Loop { at: event.at, parent, trips: None, is_sampled: false });
                }
                (EventKind::Loop(LoopEvent::Skip), Some(last)) => loops.all[last].is_sampled = true,
                (&EventKind::Loop(LoopEvent::Leave { trips }), Some(last)) => {
                    loops.all[last].trips = trips;
                    open.pop();
                }
                (&EventKind::Block(block), Some(last)) if seen.insert((event.at.frame, block)) => {
                    let function = program.function(trace.frames[event.at.frame.index()].function);
                    let instructions = &function.block(block).instructions;
                    for (position, instruction) in instructions.iter().enumerate() {
                        let at = At { site: instruction.site, ..event.at };
                        loops.innermost.entry(at).or_insert(last);
                        if is_fused_sum(&instructions[position..])
                            && function.type_of(instruction.op.outputs()[0]) == Type::F16
                        {
                            fused.push((at, last));
                        }
                    }
                }
                (EventKind::Branch { .. }, Some(last)) => {
                    loops.innermost.entry(event.at).or_insert(last);
                }
                _ => {}
            }
        }
        fused.retain(|&(_, carrier)| loops.all[carrier].is_sampled);
        loops.fused = fused.into_iter().map(|(at, it)| (at, it, loops.all[it].trips)).collect();
        loops
    }

    /// Innermost first.
    fn around(&self, at: At) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost.get(&at).copied(), |&inner| self.all[inner].parent)
    }

    /// How often a place runs in one execution of the loop `outer`.
    fn trips(&self, at: At, outer: usize) -> Option<u64> {
        let mut loops = self.around(at).take_while(|&it| it != outer).chain([outer]);
        loops.try_fold(1u64, |trips, it| Some(trips.saturating_mul(self.all[it].trips?)))
    }
}

/// Whether these start with a multiply-add whose result goes back to the variable that it adds to.
fn is_fused_sum(instructions: &[Instruction]) -> bool {
    let [Instruction { op: Op::Compute { to, intrinsic: Intrinsic::MultiplyAdd, inputs, .. }, .. }, next, ..] =
        instructions
    else {
        return false;
    };
    matches!((&to[..], &inputs[..]), (&[result], &[_, _, Operand::Register(sum)])
        if next.op == Op::Move { to: sum, from: result.into() })
}
