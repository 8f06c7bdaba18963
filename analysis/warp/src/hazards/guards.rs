//! Control dependences: the branches that decide whether an event happens, and how far each can be
//! trusted.
//!
//! A branch guards the events from itself up to its immediate post-dominator. That is more
//! than an event's [`Path`](crate::trace::Path) tells, which holds no exact branch and forgets both
//! halves of `a || b`.

use crate::trace::LoopEvent;
use crate::value::term::Term;
use gpulint_ir::BinaryOp;
use gpulint_ir::{BlockId, BranchKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Premise, TraceView};
use crate::trace::{At, EventKind, FrameId};
use crate::value::mask::MaskId;
use crate::value::term::TermId;
use crate::value::{Uniformity, Value};

/// An argument that is compared with a larger number is a size, which goes with the shape of the launch.
const MOST_MODES: i64 = 16;

/// One execution of a branch that is not exact, or that reads the thread's number.
pub(super) struct Guard {
    pub event: usize,
    /// The first event after its sides have met, or after its function has returned.
    pub end: usize,
    pub at: At,
    /// The operands of `&&` have one site, and a block each.
    pub block: BlockId,
    pub condition: Value,
    pub sides: [MaskId; 2],
    pub kind: GuardKind,
    /// Whether it tests what this branch tested when it first ran, and so not a later trip's counter.
    pub is_first: bool,
    pub is_loop: bool,
    /// The latest guard that was still open when this one began.
    outer: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GuardKind {
    Exact,
    /// Unknown, but the same for the whole block: a flag, or the length of a loop.
    Uniform,
    /// A thread's place in the grid against an unknown size. Interior blocks pass it whole.
    GridEdge,
    /// A thread's place in its block against an unknown, which may well be smaller than the block.
    Bound,
    /// Each thread's own data.
    Data,
    /// Rests on guesses or on results that are not modelled, so it proves nothing.
    Unknown,
}

impl Guard {
    pub fn is_fork(&self) -> bool {
        self.sides[0] == self.sides[1]
    }

    pub fn splits(&self) -> bool {
        !self.is_fork() && !self.sides.contains(&MaskId::EMPTY)
    }
}

/// A call in progress, with its open guards and the blocks where they end.
struct OpenCall {
    frame: FrameId,
    guards: Vec<(usize, Option<BlockId>)>,
}

impl TraceView<'_> {
    /// Every guard, in the order of events.
    pub(super) fn guards(&self) -> &[Guard] {
        self.guards.get_or_init(|| self.collect_guards())
    }

    fn collect_guards(&self) -> Vec<Guard> {
        let trace = self.trace;
        let mut guards: Vec<Guard> = Vec::new();
        let mut calls: Vec<OpenCall> = Vec::new();
        let mut has_skipped = false;
        let mut first_conditions: FxHashMap<(At, BlockId), TermId> = FxHashMap::default();
        for (index, event) in self.events() {
            let frame = trace.frames[event.at.frame.index()];
            let enters = matches!(event.kind, EventKind::Block(BlockId(0)));
            let running = if enters { frame.called_at.frame } else { event.at.frame };
            while let Some(call) = calls.pop_if(|call| call.frame != running) {
                call.guards.iter().for_each(|&(guard, _)| guards[guard].end = index);
            }
            if enters {
                calls.push(OpenCall { frame: event.at.frame, guards: Vec::new() });
            }
            match event.kind {
                EventKind::Loop(LoopEvent::Skip) => has_skipped = true,
                EventKind::Block(block) => {
                    let open = calls.last_mut().map(|call| &mut call.guards).into_iter();
                    let ended =
                        open.flat_map(|open| open.extract_if(.., |each| each.1 == Some(block)));
                    ended.for_each(|(guard, _)| guards[guard].end = index);
                }
                EventKind::Branch { block, kind, condition, then, otherwise }
                    if !condition.origin.is_exact()
                        || trace.terms.node(condition.term).is_per_thread =>
                {
                    let outer = calls.iter().rev().find_map(|call| Some(call.guards.last()?.0));
                    let routine = self.kernel.routines.get(frame.function);
                    let (Some(call), Some(routine)) = (calls.last_mut(), routine) else { continue };
                    call.guards.push((guards.len(), routine.immediate_post_dominator(block)));
                    let first =
                        *first_conditions.entry((event.at, block)).or_insert(condition.term);
                    guards.push(Guard {
                        event: index,
                        end: trace.events.len(),
                        at: event.at,
                        block,
                        condition,
                        sides: [then, otherwise],
                        kind: self.kind_of(&condition, has_skipped),
                        is_first: first == condition.term,
                        is_loop: kind == BranchKind::Loop,
                        outer,
                    });
                }
                _ => {}
            }
        }
        guards
    }

    fn kind_of(&self, condition: &Value, has_skipped: bool) -> GuardKind {
        let mut origin = condition.origin;
        // Before any skip, all that can be guessed is that the grid has a second block.
        origin.guessed &= !(self.is_pinned && origin.assumed && !has_skipped);
        match origin.data {
            _ if origin.is_exact() => GuardKind::Exact,
            _ if origin.guessed => GuardKind::Unknown,
            Uniformity::Block => GuardKind::Uniform,
            Uniformity::Warp | Uniformity::Lane if self.mentions(condition.term).opaque => {
                GuardKind::Unknown
            }
            Uniformity::Warp | Uniformity::Lane => GuardKind::Data,
            Uniformity::None if !self.trace.terms.node(condition.term).is_per_thread => {
                GuardKind::Uniform
            }
            Uniformity::None if self.mentions(condition.term).block_index => GuardKind::GridEdge,
            Uniformity::None => GuardKind::Bound,
        }
    }

    /// The guards of an event, innermost first.
    pub(super) fn guards_of(&self, event: usize) -> Vec<&Guard> {
        let guards = self.guards();
        let latest = guards[..guards.partition_point(|guard| guard.event < event)].last();
        std::iter::successors(latest, |guard| Some(&guards[guard.outer?]))
            .filter(|guard| self.is_guarded_by(event, guard))
            .collect()
    }

    /// The conditions that sent a thread one way and not the other on its way to an event.
    pub(crate) fn way_to(&self, event: usize, thread: usize) -> Vec<(TermId, bool)> {
        let masks = &self.trace.vectors.masks;
        let guards = self.guards_of(event).into_iter().filter(|guard| !guard.is_fork());
        let side = |guard: &Guard| {
            let side = guard.sides.iter().position(|&side| masks[side].contains(thread))?;
            Some((guard.condition.term, side == 0))
        };
        guards.filter_map(side).collect()
    }

    pub(super) fn is_guarded_by(&self, event: usize, guard: &Guard) -> bool {
        (guard.event + 1..guard.end).contains(&event)
            && self.threads_at(guard.event).intersects(self.threads_at(event))
            && !self.exclude_each_other(guard.event, event)
    }

    /// Whether two events lie on opposite sides of one unknown condition.
    pub(super) fn exclude_each_other(&self, first: usize, second: usize) -> bool {
        const MOST_BRANCHES: usize = 512;
        let [first, second] = [first, second].map(|event| self.trace.events[event].path);
        // Above the point where two paths meet, they agree.
        let (mut paths, mut forks) = ([first, second], <[SmallVec<[_; 8]>; 2]>::default());
        for _ in 0..MOST_BRANCHES {
            if paths[0] == paths[1] {
                break;
            }
            let deeper =
                usize::from(self.trace.path(paths[1]).depth > self.trace.path(paths[0]).depth);
            let side = self.trace.path(paths[deeper]);
            if side.is_fork {
                if forks[1 - deeper].contains(&(side.condition, !side.holds)) {
                    return true;
                }
                forks[deeper].push((side.condition, side.holds));
            }
            paths[deeper] = side.parent;
        }
        false
    }

    /// Whether two events can happen in one run: the unknown flags that one needs are a subset of those
    /// that the other needs. Two unrelated flags may well never be set together.
    pub(super) fn can_both_happen(&self, events: [usize; 2], guards: &[Vec<&Guard>; 2]) -> bool {
        let flags = |side: usize| {
            guards[side].iter().filter(|guard| guard.is_fork() && guard.kind == GuardKind::Uniform)
        };
        let is_implied = |side: usize| {
            flags(side).all(|ours| {
                flags(1 - side).any(|theirs| {
                    ours.at == theirs.at || ours.condition.term == theirs.condition.term
                })
            })
        };
        !self.exclude_each_other(events[0], events[1]) && (is_implied(0) || is_implied(1))
    }

    /// Whether the numbers of a run mean something at these events: no guard is unknown, and no fork on
    /// the way contradicts a stand-in that chose the threads or the `values`.
    pub(super) fn is_plausible(
        &self,
        events: &[usize],
        guards: &[&Guard],
        values: &[Value],
    ) -> bool {
        let trace = self.trace;
        let contradicted = events.iter().map(|&event| trace.path(trace.events[event].path));
        let contradicted = contradicted.fold(0, |all, path| all | path.contradicted);
        let decided = guards.iter().filter(|guard| !guard.is_fork()).map(|guard| &guard.condition);
        guards.iter().all(|guard| guard.kind != GuardKind::Unknown)
            && decided.chain(values).all(|value| {
                value.origin.is_exact() || trace.terms.node(value.term).unknowns & contradicted == 0
            })
    }

    /// What `guards` and `values` leave open; `None` if they are all exact.
    pub(super) fn premise(&self, guards: &[&Guard], values: &[Value]) -> Option<Premise> {
        let conditions = guards.iter().map(|guard| &guard.condition);
        let open: Vec<&Value> =
            conditions.chain(values).filter(|value| !value.origin.is_exact()).collect();
        let mut unknowns: Vec<_> =
            open.iter().flat_map(|value| self.trace.terms.unknown_names(value.term)).collect();
        unknowns.sort_unstable();
        unknowns.dedup();
        let innermost = guards.iter().find(|guard| guard.kind != GuardKind::Exact);
        (!open.is_empty()).then(|| Premise {
            condition: innermost.map(|guard| self.place(guard.event)),
            unknowns,
            rests_on_data: open.iter().any(|value| value.origin.is_data()),
            example: Vec::new(),
        })
    }

    /// Whether a guard compares an unknown argument with one number, as a `switch` over modes does. Both sides are
    /// there to be run, whereas a flag may be off in every launch with this shape.
    fn selects_mode(&self, guard: &Guard) -> bool {
        let terms = &self.trace.terms;
        matches!(terms[guard.condition.term], Term::Binary { op: BinaryOp::Eq | BinaryOp::Ne, left, right, .. }
   if matches!((terms[terms.unconverted(left)], terms[right]), (Term::Input(_), Term::Int(1..MOST_MODES))))
    }

    /// The guards of an event that is a mistake by its threads and addresses alone. `None` if a guard
    /// may prevent the mistake in real runs, as a flag, `tid < n` or a later trip's `k < n` can.
    pub(super) fn benign_control_dependences(&self, event: usize) -> Option<Vec<&Guard>> {
        let guards = self.guards_of(event);
        let is_innocent = |guard: &&Guard| match guard.kind {
            GuardKind::Exact => true,
            GuardKind::Uniform => {
                guard.is_first
                    && (guard.is_loop
                        || self.mentions(guard.condition.term).block_index
                        || self.selects_mode(guard))
            }
            GuardKind::GridEdge => guard.is_first,
            GuardKind::Bound | GuardKind::Data | GuardKind::Unknown => false,
        };
        (guards.iter().all(is_innocent) && self.is_plausible(&[event], &guards, &[]))
            .then_some(guards)
    }
}
