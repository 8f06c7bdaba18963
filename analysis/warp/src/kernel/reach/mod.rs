//! Gets runs into the code that the first ones missed.
//!
//! A side of a branch that no thread took may be dead, or may only need another block or other
//! numbers for the unknown arguments. Its condition is solved for those (see [`solve`]), and a *probe*
//! runs with the solution. A probe counts only for the places that it is the first to reach. A side
//! that is neither dead nor reached is a gap in the kernel's coverage.

mod matters;
mod solve;
mod visits;

use gpulint_ir::{BlockId, Terminator};
use rustc_hash::{FxHashMap, FxHashSet};
pub(super) use solve::spacing_rests_on_pins;

use self::matters::Matters;
use self::solve::{Goal, Solution};
use self::visits::Context;
pub(super) use self::visits::Visits;
use super::{Kernel, Run};
use crate::facts::Incomplete;
use crate::hazards::TraceView;
use crate::machine::StandIns;
use crate::routine::Motion;
use crate::trace::{EventKind, Trace};
use crate::value::mask::MaskId;

const MOST_PROBES: usize = 16;
/// The instructions that the probes of a kernel may run together, unless that is less than two runs.
const MOST_STEPS: usize = 100_000;
/// How often one side is probed for.
const MOST_ATTEMPTS: u32 = 2;

const NOT_REACHED: &str = "code that no run reached: no values were found that lead there";

/// A side of a branch that no run has taken.
struct Side {
    context: Context,
    block: BlockId,
    target: BlockId,
    /// The value of the condition that leads there.
    holds: bool,
    /// Its first and last executions in one run, as events.
    events: [usize; 2],
}

/// Adds probes to `runs`, and returns the gaps that remain.
pub(super) fn probe(kernel: &Kernel, runs: &mut Vec<Run>, visits: &mut Visits) -> Vec<Incomplete> {
    let mut matters = Matters::new(kernel);
    let mut attempts: FxHashMap<(Context, BlockId), u32> = FxHashMap::default();
    let (mut open, first_probe) = (Vec::new(), runs.len());
    let mut steps_left = MOST_STEPS.max(2 * runs[0].trace.steps);
    let mut next = 0;
    while let Some(run) = runs.get(next) {
        let view = TraceView::new(kernel, &run.trace, run.block_index);
        let mut probes: Vec<Run> = Vec::new();
        for side in untaken_sides(kernel, &run.trace, visits, next) {
            if visits.has_seen(side.context, side.target) || !matters.beyond(visits, &side) {
                continue;
            }
            let goals = side.events.map(|event| Goal::new(&view, event, side.holds));
            let tried = attempts.entry((side.context, side.target)).or_default();
            let solution = goals.iter().flatten().find_map(|goal| goal.solve(kernel, run));
            if solution.is_some() || may_be_live(kernel, &run.trace, &side, &goals) {
                let place = run.trace.place(run.trace.events[side.events[0]].at);
                open.push((side.context, side.target, place));
            }
            let is_new = |Solution { block_index, pins }: &Solution| {
                runs.iter()
                    .chain(&probes)
                    .all(|it| (&it.block_index, &it.pins) != (block_index, pins))
            };
            let has_room = runs.len() + probes.len() < first_probe + MOST_PROBES
                && steps_left >= run.trace.steps;
            if let Some(Solution { block_index, pins }) =
                solution.filter(|it| has_room && *tried < MOST_ATTEMPTS && is_new(it))
            {
                *tried += 1;
                let trace = kernel.run(block_index, StandIns::Rising, &pins);
                steps_left = steps_left.saturating_sub(trace.steps);
                let fresh = visits.add(kernel, &trace);
                probes.push(Run { trace, block_index, pins, weight: 0.0, fresh });
            }
        }
        drop(view);
        runs.append(&mut probes);
        next += 1;
    }
    runs.retain(|run| !run.is_probe() || !run.fresh.is_empty());
    let mut gaps = Vec::new();
    for (context, target, place) in open {
        if !visits.has_seen(context, target) {
            Incomplete::note(&mut gaps, NOT_REACHED, || place);
        }
    }
    gaps
}

/// In the order in which their branches first ran. `run` is the number of the trace among the visits.
fn untaken_sides(kernel: &Kernel, trace: &Trace, visits: &Visits, run: usize) -> Vec<Side> {
    let mut sides: Vec<Side> = Vec::new();
    let mut numbers = FxHashMap::default();
    for (index, event) in trace.events.iter().enumerate() {
        let EventKind::Branch { block, then, otherwise, .. } = event.kind else { continue };
        let holds = then == MaskId::EMPTY;
        if !holds && otherwise != MaskId::EMPTY {
            continue;
        }
        let context = visits.context(run, event.at.frame);
        let Some(routine) = kernel.routines.get(visits.function(context)) else { continue };
        let Terminator::Branch { then, otherwise, .. } = routine.function.block(block).terminator
        else {
            continue;
        };
        let target = if holds { then } else { otherwise };
        if !visits.has_seen(context, target) {
            let number = *numbers.entry((context, block, holds)).or_insert(sides.len());
            match sides.get_mut(number) {
                Some(side) => side.events[1] = index,
                None => sides.push(Side { context, block, target, holds, events: [index; 2] }),
            }
        }
    }
    sides
}

/// Whether a side for which there is no solution might be taken all the same.
fn may_be_live(kernel: &Kernel, trace: &Trace, side: &Side, goals: &[Option<Goal>; 2]) -> bool {
    let Some(goal) = &goals[0] else { return false };
    if goal.is_open() {
        return true;
    }
    // An exact condition may still turn on a trip that did not run.
    let frame = trace.events[side.events[0]].at.frame;
    let Some(routine) = kernel.routines.get(trace.frames[frame.index()].function) else {
        return false;
    };
    let flow = routine.flow;
    let mut around =
        std::iter::successors(flow.loop_of[side.block.index()], |&inner| flow.loops[inner].parent);
    around.any(|index| {
        trace.sampled_loops.get(&(frame, index)).is_some_and(|&follows_turns| {
            let mut seen = FxHashSet::default();
            let condition = routine.function.block(side.block).terminator.input();
            let motion = condition.map(|it| routine.motion(index, it, &mut seen));
            motion > Some(if follows_turns { Motion::Even } else { Motion::None })
        })
    })
}
