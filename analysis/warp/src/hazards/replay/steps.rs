//! Splits a block's trace into the steps of each warp.
//!
//! Lanes that share an event run it together. Lanes that a branch has parted go on independently, as
//! they do on the GPU.

use gpulint_ir::{Async, MbarrierOp, Space};

use crate::hazards::TraceView;
use crate::hazards::ordering::Ordering;
use crate::trace::{EventKind, LoopEvent, Path};
use crate::value::{Base, Value};

pub(super) const TOO_LONG: &str =
    "a pipeline makes too many trips to check them all for races and deadlocks";
pub(super) const UNKNOWN_OPERAND: &str = "a barrier's address, count or phase is not known, so races and deadlocks after it are not checked";
pub(super) const UNKNOWN_ORDER: &str = "threads synchronise in a way that is not followed, so races and deadlocks after it are not checked";
const ON_DATA: &str = "data decides whether threads synchronise here, so races and deadlocks after it are not checked";

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub event: usize,
    pub lanes: u64,
    /// Why the lanes cannot be followed past it.
    pub gap: Option<&'static str>,
    /// Whether its threads surely run it.
    pub is_certain: bool,
}

#[derive(Default)]
pub(super) struct Steps {
    pub all: Vec<Step>,
    /// The sets of lanes that are never parted, each with the index of its next step.
    cursors: Vec<(u64, usize)>,
}

impl Steps {
    fn push(&mut self, step: Step) {
        if self.all.last().is_none_or(|last| last.lanes != step.lanes) {
            let parts = self
                .cursors
                .iter()
                .flat_map(|&(lanes, at)| [(lanes & step.lanes, at), (lanes & !step.lanes, at)]);
            let new = self.cursors.iter().fold(step.lanes, |new, each| new & !each.0);
            self.cursors =
                parts.chain([(new, self.all.len())]).filter(|each| each.0 != 0).collect();
        }
        self.all.push(step);
    }

    /// The steps that all their lanes have come to, in program order.
    pub fn ready(&self) -> smallvec::SmallVec<[usize; 4]> {
        let is_ready = |at: &usize| {
            let is_there = |step: &Step| {
                self.cursors.iter().all(|each| each.0 & step.lanes == 0 || each.1 == *at)
            };
            self.all.get(*at).is_some_and(is_there)
        };
        let mut ready: smallvec::SmallVec<_> =
            self.cursors.iter().map(|each| each.1).filter(is_ready).collect();
        ready.sort_unstable();
        ready.dedup();
        ready
    }

    pub fn finish(&mut self, done: usize) {
        for (lanes, at) in self.cursors.iter_mut().filter(|each| each.1 == done) {
            let next = self.all[done + 1..].iter().position(|step| step.lanes & *lanes != 0);
            *at = next.map_or(self.all.len(), |next| done + 1 + next);
        }
    }

    /// The lanes that have steps left.
    pub fn live(&self) -> u64 {
        self.cursors
            .iter()
            .filter(|each| each.1 < self.all.len())
            .fold(0, |live, each| live | each.0)
    }
}

pub(super) fn is_real(value: &Value) -> bool {
    value.origin.is_real()
}

fn is_shared_address(address: &Value) -> bool {
    is_real(address) && matches!(address.base, Base::Object(_) | Base::None)
}

/// For an instruction that other warps' progress rests on, whether its operands are known.
fn has_known_operands(op: &Async<Value>) -> Option<bool> {
    Some(match op {
        Async::NamedBarrier { number, threads, .. } => {
            is_real(number) && threads.is_none_or(|it| it.origin.is_exact())
        }
        Async::ClusterArrive | Async::ClusterWait => true,
        Async::Mbarrier { op, address, value } => {
            is_shared_address(address)
                && match op {
                    MbarrierOp::Init | MbarrierOp::Arrive | MbarrierOp::ArriveAndDrop => {
                        value.origin.is_exact()
                    }
                    MbarrierOp::WaitParity => is_real(value),
                    MbarrierOp::ExpectBytes | MbarrierOp::CompleteBytes | MbarrierOp::WaitState => {
                        true
                    }
                }
        }
        Async::ArriveAfter { address, multicast, .. } => {
            is_shared_address(address) && multicast.iter().all(is_real)
        }
        Async::Copy(copy) => {
            is_shared_address(&copy.barrier?) && copy.multicast.iter().all(is_real)
        }
        _ => return None,
    })
}

pub(super) fn split(view: &TraceView) -> Vec<Steps> {
    let (trace, size) = (view.trace, view.warp_size());
    let ordering = Ordering::new(view);
    let is_open = |side: &&Path| !side.origin.is_real();
    // A test by the whole block that all synchronisation follows only lets it end early.
    let last =
        trace.events.iter().rfind(|it| matches!(it.kind, EventKind::Async(_) | EventKind::Barrier));
    let exits = last
        .into_iter()
        .flat_map(|last| trace.conditions(last.path))
        .filter(is_open)
        .filter(|side| {
            let is_by_all = trace.events[side.branch].mask == crate::value::mask::MaskId::ALL;
            is_by_all && side.origin.data == crate::value::Uniformity::Block && !side.leaves_loop
        });
    let exits: Vec<(usize, bool)> = exits.map(|side| (side.branch, side.holds)).collect();
    let mut warps: Vec<Steps> =
        (0..trace.vectors.threads.div_ceil(size)).map(|_| Steps::default()).collect();
    for (index, event) in view.events() {
        let (mut gap, mut is_known) = (ordering.is_unknown(index).then_some(UNKNOWN_ORDER), None);
        match &event.kind {
            _ if gap.is_some() => {}
            EventKind::Loop(LoopEvent::Cut) => gap = Some(TOO_LONG),
            EventKind::Async(inner) if inner.is_peek => {}
            EventKind::Async(inner) => is_known = has_known_operands(&inner.op),
            EventKind::Barrier => is_known = Some(true),
            EventKind::Request(request) if request.space == Space::Shared => {}
            EventKind::AsyncCommit
            | EventKind::AsyncWait { .. }
            | EventKind::UsesAccumulator(_) => {}
            _ => continue,
        }
        let all = trace.path(event.path).all;
        let is_certain = all.is_real()
            || trace
                .conditions(event.path)
                .filter(is_open)
                .all(|side| exits.contains(&(side.branch, side.holds)));
        match is_known {
            Some(_) if !is_certain => gap = Some(ON_DATA),
            Some(false) => gap = Some(UNKNOWN_OPERAND),
            _ => {}
        }
        for (warp, lanes) in view.threads_at(index).warps(size) {
            warps[warp].push(Step { event: index, lanes, gap, is_certain });
        }
    }
    if let Some(event) = trace.events.len().checked_sub(1).filter(|_| trace.is_stopped) {
        let end = Step { event, lanes: u64::MAX, gap: Some(TOO_LONG), is_certain: true };
        warps.iter_mut().for_each(|warp| warp.push(end));
    }
    warps
}
