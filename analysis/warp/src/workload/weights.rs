//! How often each event of a trace really happens: its loops as a tree, and the odds of its forks.

use std::ops::Range;

use gpulint_ir::{BinaryOp, BranchKind, Name, Unroll};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::Kernel;
use crate::trace::{At, EventKind, LoopEvent, PathId, Trace};
use crate::value::Uniformity;
use crate::value::mask::MaskId;
use crate::value::term::{Term, TermId};

/// The trips of a loop that counts up to a bound from memory, which is as large as a stand-in.
const TRIPS_TO_A_LOADED_BOUND: f64 = 16_384.0;

/// One run of a loop, from its entry to its end.
pub(super) struct LoopVisit {
    pub at: At,
    /// Its own exit test.
    pub test: At,
    pub parent: Option<usize>,
    pub depth: u32,
    pub events: Range<usize>,
    /// The first event of each trip that ran.
    pub trips: Vec<usize>,
    /// How many trips had run at each skip.
    skips: Vec<usize>,
    pub is_rolled: bool,
    has_loaded_bound: bool,
    pub unroll: Unroll,
    /// The slowest warp's trips and the mean thread's, over the mean warp's.
    pub longest: f64,
    pub lanes: f64,
}

pub(super) struct Weights {
    /// By event.
    pub times: Vec<f64>,
    pub loop_of: Vec<Option<u32>>,
    /// In the order of their entries.
    pub loops: Vec<LoopVisit>,
    pub assumes: Vec<Name>,
    pub are_trips_known: bool,
    /// The warps and the threads of each mask that occurs.
    sizes: FxHashMap<MaskId, (f64, f64)>,
}

impl Weights {
    pub fn of(kernel: &Kernel, trace: &Trace) -> Self {
        let mut weights = Self {
            times: trace.events.iter().map(|event| event.weight).collect(),
            loop_of: Vec::with_capacity(trace.events.len()),
            loops: Vec::new(),
            assumes: Vec::new(),
            are_trips_known: true,
            sizes: FxHashMap::default(),
        };
        weights.find_loops(kernel, trace);
        weights.follow_inner_loops();
        weights.weigh_forks(trace);
        weights
    }

    pub fn warps(&self, mask: MaskId) -> f64 {
        self.sizes[&mask].0
    }

    /// The loops around an event, innermost first.
    pub fn loops_around(&self, event: usize) -> impl Iterator<Item = (usize, &LoopVisit)> {
        let innermost = self.loop_of[event].map(|index| index as usize);
        std::iter::successors(innermost, |&index| self.loops[index].parent)
            .map(|index| (index, &self.loops[index]))
    }

    /// The threads that take part in an event, less those that have left an uneven loop.
    pub fn threads(&self, trace: &Trace, event: usize) -> f64 {
        let staying: f64 = self.loops_around(event).map(|(_, each)| each.lanes).product();
        self.sizes[&trace.events[event].mask].1 * staying
    }

    /// The first event of the trip that holds `event`.
    pub fn trip_start(&self, visit: &LoopVisit, event: usize) -> usize {
        visit.trips[visit.trips.partition_point(|&start| start <= event).saturating_sub(1)]
    }

    /// How many trips the one that holds `event` stands for.
    pub fn trip_factor(&self, visit: &LoopVisit, event: usize) -> f64 {
        (self.times[self.trip_start(visit, event)] / self.times[visit.events.start]).max(1.0)
    }

    fn find_loops(&mut self, kernel: &Kernel, trace: &Trace) {
        let (mut open, mut named): (Option<usize>, FxHashSet<At>) = Default::default();
        let last = trace.events.len() - 1;
        for (index, event) in trace.events.iter().enumerate() {
            self.loop_of.push(open.map(|open| open as u32));
            self.sizes.entry(event.mask).or_insert_with(|| {
                let mask = &trace.vectors.masks[event.mask];
                (mask.warps(trace.vectors.warp_size).count() as f64, mask.count().into())
            });
            match (&event.kind, open.map(|open| &mut self.loops[open])) {
                (EventKind::Loop(LoopEvent::Enter), around) => {
                    let depth = around.map_or(0, |around| around.depth + 1);
                    self.loops.push(LoopVisit {
                        at: event.at,
                        test: event.at,
                        parent: open.replace(self.loops.len()),
                        depth,
                        events: index..last,
                        trips: vec![last.min(index + 1)],
                        skips: Vec::new(),
                        is_rolled: false,
                        has_loaded_bound: false,
                        unroll: unroll_at(kernel, trace, index + 1),
                        longest: 1.0,
                        lanes: 1.0,
                    });
                }
                (&EventKind::Loop(step), Some(visit)) => match step {
                    LoopEvent::Repeat { is_rolled, .. } => {
                        visit.is_rolled |= is_rolled;
                        visit.trips.push(last.min(index + 1));
                    }
                    LoopEvent::Skip => visit.skips.push(visit.trips.len()),
                    LoopEvent::Uneven { longest, lanes } => {
                        (visit.longest, visit.lanes, visit.is_rolled) = (longest, lanes, true)
                    }
                    LoopEvent::Cut => {
                        (self.are_trips_known, visit.is_rolled) = (false, true);
                        if visit.has_loaded_bound {
                            let ran = (visit.trips.len() - 1).max(1) as f64;
                            let factor = (TRIPS_TO_A_LOADED_BOUND / ran).max(1.0);
                            let body = &mut self.times[visit.events.start + 1..index];
                            body.iter_mut().for_each(|times| *times *= factor);
                        }
                    }
                    LoopEvent::Leave { .. } => (visit.events.end, open) = (index, visit.parent),
                    LoopEvent::Enter => {}
                },
                (EventKind::Branch { kind, condition, .. }, visit) => {
                    if let Some(visit) = visit.filter(|_| *kind == BranchKind::Loop) {
                        visit.test = event.at;
                        visit.has_loaded_bound =
                            condition.origin.is_data() && is_loaded_bound(trace, condition.term);
                        self.are_trips_known &= !condition.origin.rests_on_stand_ins();
                    }
                    if condition.origin.rests_on_stand_ins() && named.insert(event.at) {
                        self.assumes.extend(unknowns(trace, condition.term));
                    }
                }
                _ => {}
            }
        }
        self.are_trips_known &=
            !trace.paths.iter().any(|side| side.leaves_loop && side.origin.rests_on_stand_ins());
    }

    /// The trips of the mean warp in one visit.
    fn trip_count(&self, visit: &LoopVisit) -> f64 {
        let ended = &visit.trips[..visit.trips.len() - 1];
        ended.iter().map(|&start| self.times[start]).sum::<f64>() / self.times[visit.events.start]
    }

    /// In a triangular nest, the outer trips that ran have shorter or longer inner loops than those that
    /// they stand for. The mean lies half way to the last.
    fn follow_inner_loops(&mut self) {
        let mut inner: FxHashMap<(usize, At), Vec<usize>> = FxHashMap::default();
        for (index, visit) in self.loops.iter().enumerate() {
            if let Some(parent) =
                visit.parent.filter(|&parent| !self.loops[parent].skips.is_empty())
            {
                inner.entry((parent, visit.at)).or_default().push(index);
            }
        }
        let mut corrections = Vec::new();
        for ((outer, _), visits) in inner {
            let outer = &self.loops[outer];
            let visits = || visits.iter().map(|&index| &self.loops[index]);
            for &ran in &outer.skips {
                let end = outer.trips.get(ran).copied().unwrap_or(outer.events.end);
                let factor = self.trip_factor(outer, end - 1);
                let before = visits().rev().skip_while(|visit| visit.events.start >= end);
                let sample: Vec<_> = before
                    .take_while(|visit| self.trip_factor(outer, visit.events.start) == factor)
                    .collect();
                let counts: Vec<f64> =
                    sample.iter().rev().map(|visit| self.trip_count(visit)).collect();
                let ([first, .., latest], size) = (&counts[..], counts.len() as f64) else {
                    continue;
                };
                let by_slope = first + (latest - first) / (size - 1.0) * (size * factor - 1.0);
                let next = visits().find(|visit| visit.events.start >= end);
                let last = next.map_or(by_slope.max(0.0), |next| self.trip_count(next));
                let ratio = (first + last) / 2.0 / (counts.iter().sum::<f64>() / size);
                if factor > 1.0 && ratio.is_normal() && (last - first).abs() > 1.0 {
                    corrections.extend(
                        sample
                            .iter()
                            .map(|visit| (visit.events.start + 1..visit.events.end, ratio)),
                    );
                }
            }
        }
        corrections.sort_by_key(|(events, _)| events.start);
        for (events, ratio) in corrections {
            self.times[events].iter_mut().for_each(|times| *times *= ratio);
        }
    }

    /// A warp runs both sides of a condition on each lane's own data. Of any other fork it runs one.
    fn weigh_forks(&mut self, trace: &Trace) {
        let mut has_work = vec![false; trace.paths.len()];
        for event in
            trace.events.iter().filter(|event| matches!(event.kind, EventKind::Instruction(_)))
        {
            has_work[event.path.index()] = true;
        }
        for (index, side) in trace.paths.iter().enumerate().rev() {
            has_work[side.parent.index()] |= has_work[index];
        }
        let working: FxHashSet<(usize, bool)> = trace
            .paths
            .iter()
            .zip(has_work)
            .skip(1)
            .filter(|(_, works)| *works)
            .map(|(side, _)| (side.branch, side.holds))
            .collect();
        let mut odds = vec![1.0];
        for index in 1..trace.paths.len() {
            let side = trace.path(PathId::new(index));
            let is_bound = is_bound(trace, side.condition);
            let own = match side.origin.data {
                _ if !side.is_fork || side.leaves_loop => 1.0,
                Uniformity::Lane => 1.0,
                // Stand-ins are chosen to lie within bounds, and say nothing about flags.
                Uniformity::None if is_bound => f64::from(!side.is_contrary),
                _ if side.is_contrary || working.contains(&(side.branch, !side.holds)) => 0.5,
                _ => 1.0,
            };
            odds.push(own * odds[side.parent.index()]);
        }
        for (times, event) in self.times.iter_mut().zip(&trace.events) {
            *times *= odds[event.path.index()];
        }
    }
}

/// Whether a condition holds an integer against a limit.
fn is_bound(trace: &Trace, condition: TermId) -> bool {
    use BinaryOp::{Ge, Gt, Le, Lt};
    matches!(trace.terms[condition], Term::Binary { op: Lt | Le | Gt | Ge, ty, .. } if !ty.is_float())
}

fn is_loaded_bound(trace: &Trace, condition: TermId) -> bool {
    let terms = &trace.terms;
    is_bound(trace, condition)
        && terms.parts(condition).any(|part| matches!(terms[part], Term::Loaded(_)))
}

/// What the source asks for the loop whose header is the block of this event.
fn unroll_at(kernel: &Kernel, trace: &Trace, index: usize) -> Unroll {
    let source = trace.events.get(index).and_then(|event| {
        let EventKind::Block(block) = event.kind else { return None };
        kernel
            .program
            .function(trace.frames[event.at.frame.index()].function)
            .block(block)
            .heads_loop
    });
    source.map_or(Unroll::By(1), |source| source.unroll)
}

/// The unknown arguments that a value rests on, and the arrays that it is read from.
pub(super) fn unknowns(trace: &Trace, term: TermId) -> Vec<Name> {
    let terms = &trace.terms;
    let arrays = terms.parts(term).filter_map(|part| match terms[part] {
        Term::Loaded(address) => {
            terms.inputs_of(address).find(|input| input.ty == gpulint_ir::Type::Pointer)
        }
        _ => None,
    });
    let mut names = terms.unknown_names(term);
    names.extend(arrays.map(|array| array.name.clone()).filter(|name| !name.is_empty()));
    names
}
