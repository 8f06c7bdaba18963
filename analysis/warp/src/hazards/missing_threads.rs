//! Threads that do not reach a barrier or warp operation, and whether they have work left.
//!
//! Hardware does not wait for a thread that has ended. So missing it is a mistake only for a thread
//! that goes on to write memory or to synchronise.

use std::cell::OnceCell;

use gpulint_ir::Space;
use rustc_hash::{FxHashMap, FxHashSet};

use super::guards::{Guard, GuardKind};
use super::{DivergencePoint, MissingThreads, TraceView};
use crate::facts::Operation;
use crate::trace::{At, Event, EventKind};
use crate::value::mask::{Mask, MaskId};

/// The most events whose guards are examined in the search for a thread's next work.
const MOST_CANDIDATES: usize = 32;

/// The events that count as work, indexed on first use.
pub(super) struct Work<'a> {
    view: &'a TraceView<'a>,
    index: OnceCell<Index>,
}

#[derive(Default)]
struct Index {
    events: Vec<usize>,
    last_by_threads: FxHashMap<MaskId, usize>,
}

/// A branch that split no threads in this run, but can, and the first operation that it guards.
pub(super) struct DivergentCandidate<'a> {
    pub guard: &'a Guard,
    pub operation: usize,
    pub next_work: Option<usize>,
}

fn is_work(event: &Event) -> bool {
    match &event.kind {
        EventKind::Request(request) => {
            request.operation != Operation::Load && request.space != Space::Local
        }
        EventKind::Barrier | EventKind::Exchange { mask: Some(_), .. } => true,
        _ => false,
    }
}

impl<'a> Work<'a> {
    pub fn new(view: &'a TraceView<'a>) -> Self {
        Self { view, index: OnceCell::new() }
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for (number, event) in self.view.events().filter(|(_, event)| is_work(event)) {
                index.events.push(number);
                index.last_by_threads.insert(event.mask, number);
            }
            index
        })
    }

    fn since(&self, start: usize) -> impl Iterator<Item = usize> {
        let events = &self.index().events;
        events[events.partition_point(|&event| event < start)..].iter().copied()
    }

    /// The threads that are not at `event`, and that work after it on some path.
    pub fn busy_elsewhere(&self, event: usize) -> Mask {
        let later = self.index().last_by_threads.iter().filter(|&(_, &last)| last > event);
        let masks = later.map(|(&mask, _)| &self.view.trace.vectors.masks[mask]);
        masks
            .fold(Mask::default(), |all, mask| all.union(mask))
            .without(self.view.threads_at(event))
    }

    /// Describes how thread `absent` misses an event that `present` reaches, if an exact branch
    /// separates them.
    pub fn missing_threads(
        &self,
        event: usize,
        present: usize,
        absent: usize,
    ) -> Option<MissingThreads> {
        let view = self.view;
        let masks = &view.trace.vectors.masks;
        let mut guards = view.guards_of(event);
        let parts = |guard: &&Guard| {
            let has = |side: usize, thread| masks[guard.sides[side]].contains(thread);
            guard.splits() && (0..2).any(|side| has(side, present) && has(1 - side, absent))
        };
        let branch =
            guards.iter().copied().find(parts).filter(|guard| guard.kind == GuardKind::Exact)?;
        let next_work = self.next_work(event, branch, absent, &guards);
        guards.extend(next_work.iter().flat_map(|&work| view.guards_of(work)));
        let size = view.warp_size();
        view.is_plausible(&[event], &guards, &[]).then(|| MissingThreads {
            place: view.place(event),
            branch: view.place(branch.event),
            split: Some(DivergencePoint {
                block: view.block_index,
                present: present as u32,
                absent: absent as u32,
                arrivals: view.threads_at(event).count(),
                lanes: view.threads_at(event).warp(present / size, size),
            }),
            next_work: next_work.map(|work| view.place(work)),
            premise: view.premise(&guards, &[]),
        })
    }

    /// What `thread` does after `event`, which `branch` kept it from. Work that is sure comes first.
    fn next_work(
        &self,
        event: usize,
        branch: &Guard,
        thread: usize,
        known: &[&Guard],
    ) -> Option<usize> {
        let view = self.view;
        let path_at = |event: usize| view.trace.events[event].path;
        // Before the post-dominator, a thread that returned on this side can still appear in events
        // from the other side of an earlier fork.
        let follows_branch = |work: usize| {
            let mut paths = std::iter::successors(Some(path_at(work)), |&path| {
                (view.trace.path(path).depth > 0).then(|| view.trace.path(path).parent)
            });
            work >= branch.end || paths.any(|path| path == path_at(branch.event))
        };
        let own = self.since(event + 1).filter(|&work| view.threads_at(work).contains(thread));
        let own = own.filter(|&work| follows_branch(work) && !view.exclude_each_other(event, work));
        let doubt = |work: usize| {
            let guards = view.guards_of(work).into_iter();
            let mut new = guards.filter(|guard| known.iter().all(|old| old.event != guard.event));
            new.try_fold(false, |is_doubtful, guard| match guard.kind {
                GuardKind::Exact => Some(is_doubtful),
                GuardKind::Uniform | GuardKind::GridEdge => Some(true),
                GuardKind::Bound | GuardKind::Data | GuardKind::Unknown => None,
            })
        };
        own.take(MOST_CANDIDATES)
            .filter_map(|work| Some((doubt(work)?, work)))
            .min()
            .map(|(_, work)| work)
    }

    /// The branches that control one of `operations` and could diverge within a group of `group_size`
    /// threads. One with an exact condition can diverge only in the last block of the grid.
    pub fn divergent_candidates(
        &self,
        operations: &[usize],
        group_size: usize,
    ) -> Vec<DivergentCandidate<'a>> {
        let view = self.view;
        let mut seen: FxHashSet<At> = FxHashSet::default();
        let candidate = |guard: &'a Guard| {
            let is_open = match guard.kind {
                GuardKind::Exact => view.mentions(guard.condition.term).block_index,
                GuardKind::GridEdge | GuardKind::Bound | GuardKind::Data => true,
                GuardKind::Uniform | GuardKind::Unknown => false,
            };
            let [start, end] =
                [guard.event, guard.end].map(|at| operations.partition_point(|&each| each < at));
            if !is_open || start == end || !seen.insert(guard.at) {
                return None;
            }
            let mut guarded = operations[start..end]
                .iter()
                .copied()
                .filter(|&each| view.is_guarded_by(each, guard));
            let operation = guarded.next()?;
            let is_on_both_sides = guarded.any(|other| view.exclude_each_other(operation, other));
            let guards = view.guards_of(operation);
            let is_real = !is_on_both_sides
                && self.can_part(guard, operation, group_size)
                && view.is_plausible(&[operation], &guards, &[]);
            is_real.then(|| DivergentCandidate {
                guard,
                operation,
                next_work: self.work_after(guard, operation),
            })
        };
        if operations.is_empty() {
            Vec::new()
        } else {
            view.guards().iter().filter_map(candidate).collect()
        }
    }

    fn can_part(&self, guard: &Guard, operation: usize, group_size: usize) -> bool {
        let mut threads = self.view.threads_at(operation).threads();
        let Some(first) = threads.next() else { return false };
        let group: Vec<usize> =
            threads.take_while(|each| each / group_size == first / group_size).collect();
        let mut others = group.first().into_iter().chain(group.last());
        others.any(|&other| self.view.can_split(guard.condition.term, [first, other]))
    }

    /// Work after the sides of a branch have met, which no other test of the thread's number guards.
    fn work_after(&self, guard: &Guard, operation: usize) -> Option<usize> {
        let view = self.view;
        let outer = view.guards_of(guard.event);
        let is_harmless = |inner: &Guard| match inner.kind {
            _ if outer.iter().any(|each| each.event == inner.event) => true,
            GuardKind::Exact => !view.mentions(inner.condition.term).block_index,
            kind => kind == GuardKind::Uniform,
        };
        // Ignore later work that only thread 0 does: the threads that fail `i < n` never do it.
        let last = view.threads_at(operation).threads().last()?;
        self.since(guard.end)
            .filter(|&work| view.threads_at(work).contains(last))
            .take(MOST_CANDIDATES)
            .find(|&work| {
                !view.exclude_each_other(operation, work)
                    && view.guards_of(work).into_iter().all(is_harmless)
            })
    }

    /// The threads that a branch with an inexact condition could keep from its operation.
    pub fn possibly_missing(&self, candidate: &DivergentCandidate) -> Option<MissingThreads> {
        let view = self.view;
        Some(MissingThreads {
            place: view.place(candidate.operation),
            branch: view.place(candidate.guard.event),
            split: None,
            next_work: candidate.next_work.map(|work| view.place(work)),
            premise: Some(view.premise(&[candidate.guard], &[])?),
        })
    }
}
