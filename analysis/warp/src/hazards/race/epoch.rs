//! The accesses since the last block barrier, and the happens-before edges among them.

use crate::hazards::guards::Guard;
use gpulint_ir::{Async, ObjectId};
use rustc_hash::FxHashMap;

use crate::facts::Operation;
use crate::hazards::TraceView;
use crate::trace::{EventKind, Request};
use crate::value::Value;
use crate::value::lanes::VectorId;
use crate::value::mask::MaskId;

/// The most loads, and the most writes, that are remembered of one variable.
const MOST_ACCESSES: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    pub event: usize,
    /// The event at which it takes effect: its own, or the wait for an asynchronous copy.
    pub time: usize,
    pub object: ObjectId,
    pub request: &'a Request,
    /// A branch on data, whose other side has no barrier, is all that keeps it in the epoch.
    pub bypass: Option<&'a Guard>,
}

impl<'a> Access<'a> {
    pub fn new(event: usize, object: ObjectId, request: &'a Request) -> Self {
        Self { event, time: event, object, request, bypass: None }
    }

    fn kind(&self) -> (ObjectId, Operation) {
        (self.object, self.request.operation)
    }

    pub fn is_load(&self) -> bool {
        self.request.operation == Operation::Load
    }
}

#[derive(Default)]
pub(super) struct Epoch<'a> {
    /// By variable, and by whether they are loads.
    accesses: FxHashMap<(ObjectId, bool), Vec<Access<'a>>>,
    pub warp_barriers: Vec<usize>,
    pub exchanges: Vec<usize>,
    /// The variables on which a race inside a warp has been reported.
    pub lock_step: Vec<ObjectId>,
    /// The threads of each barrier since the last that the whole block reached.
    participants: Vec<MaskId>,
    /// Since the last block barrier, the barriers and phases that differed between the threads of one wait.
    pub turns: Vec<VectorId>,
    /// The kinds of access that were forgotten with no barrier since, each with the event and the reason.
    pub lost: FxHashMap<(ObjectId, Operation), (usize, &'static str)>,
}

impl<'a> Epoch<'a> {
    /// Starts the next epoch, after a barrier that `threads` reach.
    pub fn end(&mut self, threads: MaskId) {
        self.forget_accesses();
        self.lost.clear();
        self.warp_barriers.clear();
        self.exchanges.clear();
        self.lock_step.clear();
        if threads == MaskId::ALL {
            self.participants.clear();
        } else if !self.participants.contains(&threads) {
            self.participants.push(threads);
        }
    }

    /// Takes note of the operands of a wait.
    pub fn note_wait(&mut self, op: &Async<Value>) {
        let operands = match op {
            Async::NamedBarrier { number, waits: true, .. } => [number, number],
            Async::Mbarrier { op, address, value } if op.is_wait() => [address, value],
            _ => return,
        };
        for lanes in operands.map(|operand| operand.lanes) {
            if lanes.uniform().is_none() && !self.turns.contains(&{ lanes.vector }) {
                self.turns.push(lanes.vector);
            }
        }
    }

    pub fn forget_accesses(&mut self) {
        self.accesses.values_mut().for_each(Vec::clear);
    }

    pub fn add(&mut self, access: Access<'a>) {
        let list = self.accesses.entry((access.object, access.is_load())).or_default();
        if list.len() == MOST_ACCESSES {
            // Drop accesses from the middle: a missing barrier mostly lies between the first ones and
            // the latest.
            let lost = list.drain(MOST_ACCESSES / 2..MOST_ACCESSES * 3 / 4);
            self.lost.extend(lost.map(|it| (it.kind(), (it.event, super::TOO_MANY))));
        }
        list.push(access);
    }

    pub fn all(&self) -> impl Iterator<Item = &Access<'a>> {
        self.accesses.values().flatten()
    }

    pub fn kinds(&self) -> impl Iterator<Item = (ObjectId, Operation)> {
        self.all().map(Access::kind)
    }

    /// If an access that could race with `access` was dropped, its event and the reason.
    pub fn dropped_conflict_of(&self, access: &Access) -> Option<(usize, &'static str)> {
        let (object, own) = access.kind();
        let rivals = [Operation::Store, Operation::Load, Operation::Atomic].into_iter();
        let mut rivals = rivals.filter(|&other| other != own || own == Operation::Store);
        rivals.find_map(|other| self.lost.get(&(object, other)).copied())
    }

    pub fn accesses(&self, object: ObjectId, loads: bool) -> &[Access<'a>] {
        self.accesses.get(&(object, loads)).map_or(&[], Vec::as_slice)
    }

    /// Whether two threads have passed the same barriers. Specialised warps have not: each runs its
    /// whole arm in one piece of the trace, so neighbours in the trace are not neighbours in time.
    /// Nor have warps that take turns in one arm, each waiting on a barrier of its own.
    pub fn are_in_step(&self, view: &TraceView, [first, second]: [usize; 2]) -> bool {
        let mut parties = self.participants.iter().map(|&party| &view.trace.vectors.masks[party]);
        let mut turns = self.turns.iter().map(|&turn| view.trace.vectors.computed(turn));
        parties.all(|party| party.contains(first) == party.contains(second))
            && turns.all(|turn| turn.is_some_and(|numbers| numbers[first] == numbers[second]))
    }

    /// Whether a `__syncwarp` orders two lanes' accesses, the first of them at `since`. That includes
    /// an earlier one that only one of them has reached, whose partner is in another arm.
    pub fn has_warp_barrier(&self, view: &TraceView, since: usize, threads: [usize; 2]) -> bool {
        self.warp_barriers.iter().rev().any(|&index| {
            let EventKind::WarpBarrier { mask } = &view.trace.events[index].kind else {
                return false;
            };
            let callers = threads.map(|thread| view.threads_at(index).contains(thread));
            let names_both = |caller: usize| {
                let named = view.trace.vectors.number(mask.lanes, threads[caller]);
                named.filter(|_| mask.origin.is_exact()).is_none_or(|named| {
                    threads.iter().all(|thread| named >> (thread % view.warp_size()) & 1 != 0)
                })
            };
            (index > since || callers[0] != callers[1])
                && (0..2).any(|caller| callers[caller] && names_both(caller))
        })
    }

    /// Whether two lanes have met in a shuffle or vote since an event. That orders no store, but a
    /// value that was loaded for it has arrived.
    pub fn has_exchange(&self, view: &TraceView, since: usize, threads: [usize; 2]) -> bool {
        let mut later = self.exchanges.iter().rev().take_while(|&&index| index > since);
        later.any(|&index| threads.iter().all(|&thread| view.threads_at(index).contains(thread)))
    }
}
