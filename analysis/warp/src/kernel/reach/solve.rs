//! Finds a block, or a number for one unknown, with which a thread takes the other side of a branch.
//!
//! Conditions are nearly linear in each variable, so the candidates are the roots of their
//! comparisons, found by secants. Each is checked against the condition and the guards around it.

use gpulint_ir::{Integer, Special, Type};
use rustc_hash::FxHashMap;

use crate::hazards::TraceView;
use crate::kernel::{Kernel, Run};
use crate::launch::Bounds;
use crate::machine::Pin;
use crate::trace::{EventKind, Trace};
use crate::value::term::{InputId, Term, TermId};
use crate::value::{Origin, Value};

/// Candidates are multiples of this where possible, like the stand-ins, so that they keep addresses
/// aligned.
const ROUND: i64 = 128;
const MOST_SECANTS: usize = 6;
const MOST_DEPTH: u32 = 200;

pub(super) struct Solution {
    pub block_index: [u32; 3],
    pub pins: Vec<Pin>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    BlockIndex(u8),
    Unknown(InputId),
}

/// To make a condition take a value, in a thread that still gets there.
pub(super) struct Goal<'a> {
    trace: &'a Trace,
    condition: Value,
    holds: bool,
    variables: Vec<Variable>,
    /// Some of the threads that ran the branch, each with the conditions that led it there.
    threads: Vec<(usize, Vec<(TermId, bool)>)>,
}

impl<'a> Goal<'a> {
    /// `None` if a branch on the way has already ruled the value out.
    pub fn new(view: &TraceView<'a>, event: usize, holds: bool) -> Option<Self> {
        let trace = view.trace;
        let EventKind::Branch { condition, .. } = trace.events[event].kind else { return None };
        let variable = |part| match trace.terms[part] {
            Term::Special(Special::BlockIndex(axis)) => Some(Variable::BlockIndex(axis)),
            Term::Input(id) if trace.terms.node(part).unknowns != 0 => {
                Some(Variable::Unknown(trace.terms.input(id).equals.unwrap_or(id)))
            }
            _ => None,
        };
        let mut variables: Vec<_> =
            trace.terms.parts(condition.term).filter_map(variable).collect();
        variables.sort_unstable();
        variables.dedup();
        let mut threads = Vec::new();
        if !condition.origin.is_exact() || !variables.is_empty() {
            let all: Vec<usize> = trace.vectors.masks[trace.events[event].mask].threads().collect();
            let mut some = vec![all[0], all[all.len() / 2], all[all.len() - 1]];
            some.dedup();
            threads.extend(some.into_iter().map(|thread| (thread, view.way_to(event, thread))));
        }
        let mut path = trace.conditions(trace.events[event].path);
        let is_ruled_out = path.any(|side| side.condition == condition.term)
            || threads.first().is_some_and(|(_, way)| way.contains(&(condition.term, !holds)));
        (!is_ruled_out).then_some(Self { trace, condition, holds, variables, threads })
    }

    /// Whether the condition depends on values that the launch does not give. Failing to solve it then
    /// does not prove the side dead.
    pub fn is_open(&self) -> bool {
        let origin = self.condition.origin;
        let has_block = matches!(self.variables.first(), Some(Variable::BlockIndex(_)));
        !Origin { guessed: origin.guessed && !has_block, ..origin }.is_exact()
    }

    pub fn solve(&self, kernel: &Kernel, run: &Run) -> Option<Solution> {
        let attempts = self.variables.iter().flat_map(|&variable| {
            self.threads.iter().map(move |(thread, way)| (variable, *thread, way))
        });
        let (variable, number) = attempts.into_iter().find_map(|(variable, thread, way)| {
            let point =
                |changed| Point { kernel, run, thread, changed, known: FxHashMap::default() };
            // A guard whose term does not give the outcome that it had cannot be reasoned about.
            let mut now = point(None);
            let mut agrees = |&(term, holds): &(TermId, bool)| now.holds(term) == Some(holds);
            let kept: Vec<_> = way.iter().copied().filter(&mut agrees).collect();
            if !agrees(&(self.condition.term, !self.holds)) {
                return None;
            }
            let works = |&number: &i64| {
                let mut point = point(Some((variable, number)));
                let mut all =
                    [(self.condition.term, self.holds)].into_iter().chain(kept.iter().copied());
                all.all(|(term, holds)| point.holds(term) == Some(holds))
            };
            let at = |number| point(Some((variable, number)));
            let number = self.candidates(kernel, run, variable, at).into_iter().find(works)?;
            Some((variable, number))
        })?;
        let (mut block_index, mut pins) = (run.block_index, run.pins.clone());
        match variable {
            Variable::BlockIndex(axis) => block_index[usize::from(axis)] = number as u32,
            Variable::Unknown(id) => {
                let name = self.trace.terms.input(id).name.clone();
                pins.retain(|pin| pin.name != name);
                pins.push(Pin { name, number });
            }
        }
        Some(Solution { block_index, pins })
    }

    /// The likeliest first: round numbers, then others, and those below 1 last.
    fn candidates<'p>(
        &self,
        kernel: &Kernel,
        run: &Run,
        variable: Variable,
        at: impl Fn(i64) -> Point<'p>,
    ) -> Vec<i64> {
        let terms = &self.trace.terms;
        let (now, bounds) = match variable {
            Variable::BlockIndex(axis) => {
                let size = kernel.launch.grid[usize::from(axis)].unwrap_or(u16::MAX.into());
                let bounds = Bounds { least: 0, most: i64::from(size) - 1, multiple_of: 1 };
                (run.block_index[usize::from(axis)].into(), bounds)
            }
            Variable::Unknown(id) if terms.input(id).name.is_empty() => return Vec::new(),
            Variable::Unknown(id) => {
                let input = terms.input(id);
                let most = i64::MAX >> (64 - Integer::exact(input.ty, true).bits().min(32));
                let most = if input.ty == Type::Bool { 1 } else { most };
                let Bounds { least, .. } = input.bounds;
                (
                    input.number,
                    Bounds {
                        least: least.max(-1),
                        most: most.min(input.bounds.most),
                        ..input.bounds
                    },
                )
            }
        };
        let mut found = Vec::new();
        for part in terms.parts(self.condition.term) {
            if let Term::Binary { op, left, right, .. } = terms[part]
                && op.is_comparison()
            {
                let difference = |number| {
                    let mut point = at(number);
                    Some(i128::from(point.number(left, 0)?) - i128::from(point.number(right, 0)?))
                };
                if let Some(root) = root(now, difference) {
                    let below = root - root.rem_euclid(ROUND);
                    found.extend([root, root + 1, root - 1, below, below + ROUND, below - ROUND]);
                }
            }
        }
        // These change remainders, which have no one root.
        found.extend([ROUND - 1, 1, 2, 3, ROUND / 2, ROUND].map(|step| now.saturating_add(step)));
        found.extend([now - now.rem_euclid(32 * ROUND), 1, 0]);
        let is_block = matches!(variable, Variable::BlockIndex(_));
        if is_block {
            found.push(bounds.most);
        }
        found.retain(|&number| bounds.contains(number));
        if !is_block {
            found.sort_by_key(|&number| (number < 0, number % ROUND != 0, number == 0));
        }
        found
    }
}

/// A number near which `function` is zero.
fn root(start: i64, function: impl Fn(i64) -> Option<i128>) -> Option<i64> {
    // The first step is long, so that an integer division does not hide the slope.
    let mut last = (start.checked_add(1 << 12)?, function(start.checked_add(1 << 12)?)?);
    let mut now = (start, function(start)?);
    for _ in 0..MOST_SECANTS {
        if now.1 == 0 || now.1 == last.1 {
            break;
        }
        let step = now.1.checked_mul(i128::from(now.0) - i128::from(last.0))? / (now.1 - last.1);
        let next = i64::from(i32::try_from(i128::from(now.0) - step).ok()?);
        last = std::mem::replace(&mut now, (next, function(next)?));
    }
    (now.0 != start || now.1 != last.1).then_some(now.0)
}

/// Whether the distance between the addresses of two threads may rest on a pin of `run`.
pub(in crate::kernel) fn spacing_rests_on_pins(
    kernel: &Kernel,
    run: &Run,
    address: TermId,
    threads: [usize; 2],
) -> bool {
    let distance = |changed| {
        let [first, second] = threads.map(|thread| {
            Point { kernel, run, thread, changed, known: FxHashMap::default() }.number(address, 0)
        });
        Some(second?.wrapping_sub(first?))
    };
    let inputs = run.trace.terms.inputs.iter().enumerate();
    let mut pinned = inputs.filter(|(_, input)| run.pins.iter().any(|pin| pin.name == input.name));
    pinned.any(|(index, input)| {
        let moved = (Variable::Unknown(InputId::new(index)), input.number + 3 * ROUND);
        distance(None).is_none_or(|now| distance(Some(moved)) != Some(now))
    })
}

/// The numbers of one thread in a run, with one variable changed.
struct Point<'a> {
    kernel: &'a Kernel<'a>,
    run: &'a Run,
    thread: usize,
    changed: Option<(Variable, i64)>,
    known: FxHashMap<TermId, Option<i64>>,
}

impl Point<'_> {
    fn holds(&mut self, condition: TermId) -> Option<bool> {
        self.number(condition, 0).map(|number| number != 0)
    }

    fn variable(&self, variable: Variable, now: i64) -> i64 {
        self.changed.filter(|(changed, _)| *changed == variable).map_or(now, |(_, number)| number)
    }

    /// For a pointer, its offset. `None` where the term does not tell.
    fn number(&mut self, id: TermId, depth: u32) -> Option<i64> {
        if let Some(&known) = self.known.get(&id) {
            return known;
        }
        let number = if depth < MOST_DEPTH { self.compute(id, depth + 1) } else { None };
        self.known.insert(id, number);
        number
    }

    fn compute(&mut self, id: TermId, depth: u32) -> Option<i64> {
        let (terms, launch) = (&self.run.trace.terms, self.kernel.launch);
        let warp_size = self.run.trace.vectors.warp_size;
        let integer = |ty, signed| Integer { ty, signed, wraps: terms.node(id).unknowns == 0 };
        Some(match terms[id] {
            Term::Int(number) => number,
            Term::Address(_) => 0,
            Term::Counter(inner) => self.number(inner, depth)?,
            Term::Input(id) => {
                let input = terms.input(id);
                self.variable(Variable::Unknown(input.equals.unwrap_or(id)), input.number)
            }
            Term::Special(which) => match which {
                Special::ThreadIndex(axis) => {
                    launch.thread_index(self.thread as u32)[usize::from(axis)].into()
                }
                Special::BlockIndex(axis) => {
                    let now = self.run.block_index[usize::from(axis)].into();
                    self.variable(Variable::BlockIndex(axis), now)
                }
                Special::BlockSize(axis) => launch.block[usize::from(axis)].into(),
                Special::GridSize(axis) => launch.grid[usize::from(axis)]?.into(),
                Special::Lane => (self.thread % warp_size) as i64,
                Special::WarpSize => warp_size as i64,
                Special::DynamicSharedBytes => launch.dynamic_shared?.into(),
                Special::ClusterSize(_) | Special::UnknownInBlock => return None,
            },
            Term::Unary(op, ty, from) if !ty.is_float() => {
                integer(ty, true).unary(op, self.number(from, depth)?)
            }
            Term::Binary { op, ty, signed, left, right } if !ty.is_float() => integer(ty, signed)
                .binary(op, self.number(left, depth)?, self.number(right, depth)?),
            Term::Convert { from, source, to, signed, .. }
                if !source.is_float() && !to.is_float() =>
            {
                integer(source, signed).convert(to, self.number(from, depth)?)
            }
            Term::Index { base, index, scale, .. } => self
                .number(base, depth)?
                .wrapping_add(self.number(index, depth)?.wrapping_mul(scale)),
            Term::Select { condition, then, otherwise } => {
                let side = if self.number(condition, depth)? != 0 { then } else { otherwise };
                self.number(side, depth)?
            }
            _ => return None,
        })
    }
}
