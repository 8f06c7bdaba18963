//! Describes the roles and barriers of the first block of a replay.

use std::collections::BTreeSet;

use gpulint_ir::{Async, MbarrierOp};

use super::barriers::{Moment, Users};
use super::cluster::{Cluster, Gate, Warp};
use super::facts::{BarrierName, BarrierRing, Pipeline, RoleWork, WarpRole};
use super::signals::block_of;
use crate::facts::{AccessForm, Operation};
use crate::trace::{At, EventKind};

fn work_of(event: &EventKind) -> Option<RoleWork> {
    Some(match event {
        EventKind::Request(request) if request.form == AccessForm::AsyncCopy => RoleWork::CopiesIn,
        EventKind::Request(request) if request.operation == Operation::Load => RoleWork::Reads,
        EventKind::Request(_) => RoleWork::Writes,
        EventKind::Async(event) => match &event.op {
            Async::Copy(copy) if copy.from.is_none() => RoleWork::CopiesIn,
            Async::Copy(_) => RoleWork::CopiesOut,
            Async::GroupProduct { .. } | Async::TensorProduct { .. } => RoleWork::Multiplies,
            _ => return None,
        },
        _ => return None,
    })
}

fn is_wait(event: &EventKind) -> bool {
    let EventKind::Async(event) = event else { return false };
    matches!(
        event.op,
        Async::NamedBarrier { .. }
            | Async::Mbarrier { op: MbarrierOp::WaitParity | MbarrierOp::WaitState, .. }
    )
}

impl Cluster<'_> {
    /// `None` where no barrier but those of the block and the cluster is used.
    pub fn pipeline(&self) -> Option<Pipeline> {
        let roles = self.roles();
        let size = self.views[0].warp_size() as u32;
        let roles_of = |warps: u32| -> Vec<usize> {
            let has_any = |role: &WarpRole| {
                role.threads.clone().step_by(size as usize).any(|it| warps >> (it / size) & 1 != 0)
            };
            (0..roles.len()).filter(|&index| has_any(&roles[index])).collect()
        };
        let mut barriers: Vec<BarrierRing> = Vec::new();
        let mut add = |at: Moment, first, arrivals: u32, bytes: u32, users: Users| {
            let (place, arriving, waiting) =
                (self.place(at), roles_of(users.arriving), roles_of(users.waiting));
            match barriers.iter_mut().find(|it| it.place == place && it.arrivals == arrivals) {
                Some(ring) => ring.stages += 1,
                None => barriers.push(BarrierRing {
                    place,
                    first,
                    stages: 1,
                    arrivals,
                    bytes,
                    arriving,
                    waiting,
                }),
            }
        };
        for (&address, it) in self.mbarriers.iter().filter(|it| block_of(*it.0) == 0) {
            let name = BarrierName::Mbarrier(self.shared_byte(address)?);
            add(it.init.0, name, it.count as u32, it.most_bytes as u32, it.users);
        }
        for (gate, it) in &self.rendezvous {
            if let (&Gate::Named(0, number @ 1..), Some(at), Some(threads)) =
                (gate, it.first_use, it.needed)
            {
                add(at, BarrierName::Numbered(number), threads, 0, it.users);
            }
        }
        let (blocks, assumes_bytes) = (self.views.len() as u32, self.assumes_bytes);
        (!barriers.is_empty()).then_some(Pipeline { roles, barriers, blocks, assumes_bytes })
    }

    fn roles(&self) -> Vec<WarpRole> {
        let trace = self.views[0].trace;
        let events = |warp: &'_ Warp| {
            warp.steps.all.iter().map(|step| &trace.events[step.event]).collect::<Vec<_>>()
        };
        let mut found: Vec<(WarpRole, Vec<At>)> = Vec::new();
        for warp in self.warps.iter().filter(|warp| warp.block == 0) {
            let (events, mut seen) = (events(warp), BTreeSet::new());
            let waits: Vec<At> = events
                .iter()
                .filter(|it| is_wait(&it.kind) && seen.insert(it.at))
                .map(|it| it.at)
                .collect();
            let first = warp.number * trace.vectors.warp_size;
            let threads =
                first as u32..trace.vectors.threads.min(first + trace.vectors.warp_size) as u32;
            if found.last().is_none_or(|last| last.1 != waits) {
                found.push((
                    WarpRole { threads: threads.clone(), place: None, work: Vec::new() },
                    waits,
                ));
            }
            if let Some((role, _)) = found.last_mut() {
                let work: BTreeSet<_> = events
                    .iter()
                    .filter_map(|it| work_of(&it.kind))
                    .chain(role.work.drain(..))
                    .collect();
                (role.threads.end, role.work) = (threads.end, work.into_iter().collect());
            }
        }
        let placed = |(role, waits): &(WarpRole, Vec<At>)| {
            let own = waits
                .iter()
                .find(|at| found.iter().filter(|other| other.1.contains(at)).count() == 1);
            WarpRole { place: own.or(waits.first()).map(|&at| trace.place(at)), ..role.clone() }
        };
        found.iter().map(placed).collect()
    }
}
