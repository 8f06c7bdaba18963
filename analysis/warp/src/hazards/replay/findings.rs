//! Turns what goes wrong in a replay into facts.

use gpulint_ir::{Async, MbarrierOp};

use super::accesses::COLUMNS;
use super::barriers::Moment;
use super::cluster::{Cluster, Gate};
use super::facts::{
    Awaited, Deadlock, Location, MissingEdge, OpenPhase, Party, SharedByte, StuckWait, Unordered,
};
use super::shadow::{Access, Conflict};
use super::signals::block_of;
use super::steps::Step;
use crate::facts::Place;
use crate::hazards::{Premise, UnevenBarrier};
use crate::trace::EventKind;

impl Cluster<'_> {
    pub fn place(&self, at: Moment) -> Place {
        self.view(at.warp).place(at.event)
    }

    pub fn shared_byte(&self, address: i64) -> Option<SharedByte> {
        let (object, offset) = self.window.locate(address)?;
        Some(SharedByte { block: block_of(address) as u32, object, offset })
    }

    fn premise(&self, at: Moment) -> Option<Premise> {
        let view = self.view(at.warp);
        let mut values = Vec::new();
        match &view.trace.events[at.event].kind {
            EventKind::Request(request) => values.push(request.address),
            EventKind::Async(event) => match &event.op {
                Async::Mbarrier { op: MbarrierOp::WaitParity, address, value } => {
                    values.extend([*address, *value])
                }
                Async::Mbarrier { address, .. } => values.push(*address),
                Async::Copy(copy) => values.extend(copy.to.iter().chain(&copy.from)),
                _ => {}
            },
            _ => {}
        }
        let guards = view.guards_of(at.event);
        view.premise(&guards, &values)
    }

    /// The lane that has the address, or else the first.
    fn party(&self, access: &Access, storage: Location) -> Party {
        let (view, warp) = (self.view(access.at.warp), &self.warps[access.at.warp]);
        let is_own = |thread: &usize| thread / view.warp_size() == warp.number;
        let exact = match (&view.trace.events[access.at.event].kind, storage) {
            (EventKind::Request(request), Location::Shared(byte)) => {
                let holds = |address: i64| {
                    let start = self
                        .shared_byte(address)
                        .filter(|it| (it.block, it.object) == (byte.block, byte.object));
                    start.is_some_and(|start| {
                        (0..request.width.into()).contains(&(byte.offset - start.offset))
                    })
                };
                view.addresses(access.at.event, request)
                    .find(|it| is_own(&it.0) && holds(it.1))
                    .map(|it| it.0)
            }
            _ => None,
        };
        let thread = exact
            .or_else(|| view.threads_at(access.at.event).threads().find(is_own))
            .unwrap_or(0) as u32;
        Party {
            place: self.place(access.at),
            block: warp.block as u32,
            thread,
            unit: access.unit,
            operation: access.operation,
        }
    }

    /// Keeps one finding for each place that should come first.
    pub fn report(
        &mut self,
        storage: Location,
        earlier: &Access,
        later: Option<&Access>,
        missing: MissingEdge,
    ) {
        let place = self.place(earlier.at);
        let is_repeat = |other: &Unordered| {
            std::mem::discriminant(&other.missing) == std::mem::discriminant(&missing)
                && (other.earlier.place == place
                    || other.storage == Location::Accumulator && storage == other.storage)
        };
        if !self.unordered.iter().any(is_repeat) {
            let premise =
                later.and_then(|later| self.premise(later.at)).or_else(|| self.premise(earlier.at));
            let (earlier, later) =
                (self.party(earlier, storage), later.map(|later| self.party(later, storage)));
            self.unordered.push(Unordered { storage, earlier, later, missing, premise });
        }
    }

    pub fn report_at(
        &mut self,
        address: i64,
        earlier: &Access,
        later: Option<&Access>,
        missing: MissingEdge,
    ) {
        let column = (address >= COLUMNS).then_some(Location::Column(address as u16 as u32));
        if let Some(storage) = column.or(self.shared_byte(address).map(Location::Shared)) {
            self.report(storage, earlier, later, missing);
        }
    }

    pub fn fail(&mut self, conflict: &Conflict, missing: MissingEdge) {
        if !std::mem::replace(&mut self.has_failed, true) {
            self.report_at(conflict.address, &conflict.earlier, Some(&conflict.later), missing);
        }
    }

    /// The first step after `at` by which its warp lets another agent go on.
    pub fn next_synchronisation(&self, at: Moment) -> Option<Place> {
        let (view, steps) = (self.view(at.warp), &self.warps[at.warp].steps.all);
        let later = &steps[steps.partition_point(|step| step.event <= at.event)..];
        let releases = |step: &&Step| match &view.trace.events[step.event].kind {
            EventKind::Async(event) => !matches!(
                event.op,
                Async::Mbarrier { op: MbarrierOp::WaitParity | MbarrierOp::WaitState, .. }
                    | Async::Wait { .. }
            ),
            other => matches!(other, EventKind::Barrier),
        };
        later.iter().find(releases).map(|step| view.place(step.event))
    }

    /// To be called once every warp has ended. The hardware counts a block that has ended as arrived.
    pub fn uneven_barrier(&self) -> Option<UnevenBarrier> {
        let arrivals = |block: usize| {
            let events = &self.views[block].trace.events;
            let warps = self.warps.iter().enumerate().filter(|it| it.1.block == block);
            let of_warp = |(warp, own): (usize, &super::cluster::Warp)| {
                let arrives = |step: &&Step| {
                    matches!(events[step.event].kind.async_op(), Some(Async::ClusterArrive))
                };
                own.steps
                    .all
                    .iter()
                    .filter(arrives)
                    .map(|step| Moment { warp, event: step.event })
                    .collect::<Vec<_>>()
            };
            (block as u64, warps.map(of_warp).max_by_key(Vec::len).unwrap_or_default())
        };
        let blocks: Vec<_> = (0..self.views.len()).map(arrivals).collect();
        let (most, fewest) = (
            blocks.iter().max_by_key(|it| it.1.len())?,
            blocks.iter().min_by_key(|it| it.1.len())?,
        );
        let at = *most.1.get(fewest.1.len())?;
        let counts = Some([most, fewest].map(|(block, all)| (*block, all.len() as u64)));
        Some(UnevenBarrier {
            place: self.place(at),
            is_grid: false,
            counts,
            premise: self.premise(at),
        })
    }

    fn awaited(&self, warp: usize, gate: Gate) -> Option<Awaited> {
        Some(match gate {
            Gate::Mbarrier(address) => {
                let barrier = self.mbarriers.get(&address)?;
                Awaited::Phase(OpenPhase {
                    barrier: self.shared_byte(address)?,
                    init: self.place(barrier.init.0),
                    phase: barrier.phase,
                    needed: barrier.count,
                    arrived: barrier.count - barrier.pending,
                    expected: barrier.expected,
                    delivered: barrier.delivered,
                    expectation: barrier.expectation.map(|at| self.place(at)),
                })
            }
            Gate::Named(_, number) => {
                let barrier = self.rendezvous.get(&gate)?;
                let arrived = (barrier.arrived.len() * self.view(warp).warp_size()) as u32;
                barrier.needed.map_or(Awaited::Block, |needed| Awaited::Threads {
                    number,
                    needed,
                    arrived,
                })
            }
            Gate::Cluster => Awaited::Cluster,
            Gate::Warpgroup(_) => return None,
        })
    }

    /// `None` if some warp is held by something that is not understood.
    pub fn deadlock(&self, held: &[(usize, Step, Gate)]) -> Option<Deadlock> {
        let mut waits: Vec<(StuckWait, Moment)> = Vec::new();
        for &(warp, step, gate) in held.iter().filter(|it| !matches!(it.2, Gate::Warpgroup(_))) {
            let (at, own) = (Moment { warp, event: step.event }, &self.warps[warp]);
            let first = (own.number * self.view(warp).warp_size()) as u32;
            let threads = first + step.lanes.trailing_zeros()..first + step.lanes.ilog2() + 1;
            let wait = StuckWait {
                place: self.place(at),
                block: own.block as u32,
                threads,
                on: self.awaited(warp, gate)?,
            };
            match waits.iter_mut().find(|other| other.0.place == wait.place) {
                Some((same, _)) if same.block == wait.block => same.threads.end = wait.threads.end,
                Some(_) => {}
                None => waits.push((wait, at)),
            }
        }
        // A barrier that got a part of what it needs is a likelier cause than one that nobody came to.
        waits.sort_by_key(|(wait, _)| match &wait.on {
            Awaited::Phase(open) if open.arrived >= open.needed => 0,
            Awaited::Phase(open) if open.arrived > 0 => 1,
            Awaited::Threads { .. } => 2,
            Awaited::Phase(_) => 3,
            Awaited::Block | Awaited::Cluster => 4,
        });
        waits.first()?;
        let premise = waits.iter().find_map(|&(_, at)| self.premise(at));
        Some(Deadlock { waits: waits.into_iter().map(|(wait, _)| wait).collect(), premise })
    }
}
