//! Arrivals and waits: the steps that move clocks from one agent to another.

use gpulint_ir::{AsyncUnit, MbarrierOp};
use smallvec::SmallVec;

use super::barriers::{Mbarrier, Moment};
use super::clock::Epoch;
use super::cluster::{Cluster, Gate, Obstacle, Queue};
use super::facts::MissingEdge;
use super::shadow::Conflict;
use super::steps::{Step, UNKNOWN_OPERAND};
use crate::facts::Operation;
use crate::hazards::warpgroup::WARPGROUP_THREADS;
use crate::value::Value;
use crate::window::{OFFSET_BITS, RANK_SHIFT};

/// The same place in the block of another rank.
pub(super) fn in_block(address: i64, block: usize) -> i64 {
    address & OFFSET_BITS | (block as i64) << RANK_SHIFT
}

pub(super) fn block_of(address: i64) -> usize {
    (address as u32 >> RANK_SHIFT) as usize
}

impl Cluster<'_> {
    /// Arrives at a barrier, once, and waits for it.
    pub fn meet(
        &mut self,
        at: Moment,
        step: Step,
        gate: Gate,
        threads: Option<u32>,
    ) -> Result<(), Obstacle> {
        let key = (gate, step.lanes);
        let ticket = self.warps[at.warp].tickets.get(&key).copied();
        let ticket = ticket.unwrap_or_else(|| self.arrive_at(at, step, gate, threads));
        self.warps[at.warp].tickets.insert(key, ticket);
        self.pass(at.warp, gate, ticket)?;
        self.warps[at.warp].tickets.remove(&key);
        Ok(())
    }

    /// Returns the generation that it arrives in.
    pub fn arrive_at(&mut self, at: Moment, step: Step, gate: Gate, threads: Option<u32>) -> u32 {
        let size = self.view(at.warp).warp_size();
        let (warp, barrier) = (&mut self.warps[at.warp], self.rendezvous.entry(gate).or_default());
        let ticket = barrier.generation;
        barrier.arrivals.join(&warp.clock);
        warp.clock.tick(at.warp);
        barrier.arrived.push((at.warp, step.lanes));
        barrier.needed = threads;
        barrier.first_use.get_or_insert(at);
        barrier.users.arriving |= 1 << warp.number;
        // A warp counts in full, however few of its lanes arrive.
        if threads.is_some_and(|threads| barrier.arrived.len() * size >= threads as usize) {
            barrier.complete();
        }
        self.has_moved = true;
        ticket
    }

    pub fn pass(&mut self, warp: usize, gate: Gate, ticket: u32) -> Result<(), Obstacle> {
        let barrier = self.rendezvous.entry(gate).or_default();
        if barrier.generation == ticket && barrier.needed.is_none() {
            let block = self.warps[warp].block;
            let members = self
                .warps
                .iter()
                .enumerate()
                .filter(|it| gate == Gate::Cluster || it.1.block == block);
            if members
                .clone()
                .all(|(index, member)| member.steps.live() & !barrier.lanes_of(index) == 0)
            {
                members
                    .filter(|it| it.1.steps.live() == 0)
                    .for_each(|ended| barrier.arrivals.join(&ended.1.clock));
                barrier.complete();
            }
        }
        if barrier.generation == ticket {
            return Err(Obstacle::At(gate));
        }
        barrier.users.waiting |= 1 << self.warps[warp].number;
        self.warps[warp].clock.join(&barrier.completed);
        Ok(())
    }

    /// Holds a step back until its barrier is set up, and checks that it is sure to be.
    pub fn reach(&mut self, at: Moment, address: i64) -> Result<(), Obstacle> {
        self.reaches_out |= block_of(address) != self.warps[at.warp].block;
        let (init, epoch) =
            self.mbarriers.get(&address).ok_or(Obstacle::At(Gate::Mbarrier(address)))?.init;
        if !self.warps[at.warp].clock.covers(epoch) {
            let [earlier, later] = [(init, Operation::Store), (at, Operation::Load)]
                .map(|it| self.own_access(it.0, it.1));
            self.fail(&Conflict { earlier, later, address }, MissingEdge::Initialisation);
        }
        Ok(())
    }

    /// Changes a barrier that [`Self::reach`] has found.
    pub fn signal(
        &mut self,
        warp: usize,
        address: i64,
        change: impl FnOnce(&mut Mbarrier, &super::clock::Clock),
    ) {
        let (Some(barrier), warp) = (self.mbarriers.get_mut(&address), &self.warps[warp]) else {
            return;
        };
        change(barrier, &warp.clock);
        barrier.users.arriving |= 1 << warp.number;
        if barrier.is_closing() && !self.closing.contains(&(address, barrier.phase)) {
            self.closing.push((address, barrier.phase));
            self.assumes_bytes = true;
        }
    }

    /// Lets the oldest copies of unknown size end, and says whether there were any.
    pub fn close_oldest_phase(&mut self) -> bool {
        self.closing.retain(|(address, phase)| self.mbarriers[address].phase == *phase);
        let oldest = self.closing.first().and_then(|(address, _)| self.mbarriers.get_mut(address));
        oldest.map(Mbarrier::complete).is_some()
    }

    pub fn operate(
        &mut self,
        at: Moment,
        step: Step,
        op: MbarrierOp,
        address: &Value,
        value: &Value,
    ) -> Result<(), Obstacle> {
        let addresses = self.numbers(at, step, address).map(|address| i64::from(address as u32));
        let mut lanes: SmallVec<[(i64, i64); 32]> =
            addresses.zip(self.numbers(at, step, value)).collect();
        if op == MbarrierOp::Init || op.is_wait() {
            lanes.dedup();
        }
        if op == MbarrierOp::Init {
            for (address, count) in lanes {
                let init = (at, self.warps[at.warp].clock.epoch(at.warp));
                let barrier = Mbarrier::new(self.new_agent(), init, count);
                self.mbarriers.insert(address, barrier);
            }
            return Ok(());
        }
        lanes.iter().try_for_each(|lane| self.reach(at, lane.0))?;
        if op.is_wait() {
            return self.wait_for_phases(at.warp, op, &lanes);
        }
        for (address, number) in lanes {
            let bytes = value.origin.is_exact().then_some(number);
            let mut phase = 0;
            self.signal(at.warp, address, |barrier, clock| match op {
                MbarrierOp::ExpectBytes => barrier.expect(bytes, at),
                MbarrierOp::CompleteBytes => barrier.deliver(clock, bytes),
                _ => {
                    phase = barrier.phase + u32::from(barrier.is_closing());
                    barrier.count -= if op == MbarrierOp::ArriveAndDrop { number } else { 0 };
                    barrier.arrive(clock, number);
                }
            });
            if matches!(op, MbarrierOp::Arrive | MbarrierOp::ArriveAndDrop) {
                self.warps[at.warp].tickets.insert((Gate::Mbarrier(address), 0), phase);
                self.note_remote(self.own_access(at, Operation::Atomic), address);
            }
        }
        self.warps[at.warp].clock.tick(at.warp);
        Ok(())
    }

    fn wait_for_phases(
        &mut self,
        warp: usize,
        op: MbarrierOp,
        lanes: &[(i64, i64)],
    ) -> Result<(), Obstacle> {
        let warp = &mut self.warps[warp];
        for &(address, parity) in lanes {
            let (gate, phase) = (Gate::Mbarrier(address), self.mbarriers[&address].phase);
            let is_open = match op {
                MbarrierOp::WaitParity => i64::from(phase & 1) == parity & 1,
                _ => {
                    phase == *warp.tickets.get(&(gate, 0)).ok_or(Obstacle::Gap(UNKNOWN_OPERAND))?
                }
            };
            if is_open {
                return Err(Obstacle::At(gate));
            }
        }
        for (address, _) in lanes {
            if let Some(barrier) = self.mbarriers.get_mut(address) {
                warp.clock.join(&barrier.completed);
                barrier.users.waiting |= 1 << warp.number;
            }
        }
        Ok(())
    }

    /// The blocks whose bits are set in a multicast mask, or else the block of the address.
    pub fn receivers(&mut self, address: i64, mask: Option<i64>) -> SmallVec<[usize; 4]> {
        self.reaches_out |= mask.is_some();
        match mask {
            Some(mask) => (0..self.views.len()).filter(|block| mask >> block & 1 != 0).collect(),
            None => smallvec::smallvec![block_of(address)],
        }
    }

    pub fn arrive_after(
        &mut self,
        at: Moment,
        step: Step,
        unit: AsyncUnit,
        address: &Value,
        counts: bool,
        multicast: Option<&Value>,
    ) -> Result<(), Obstacle> {
        let mask = multicast.map(|mask| self.first_number(at, step, mask));
        let mut addresses = Vec::new();
        for address in self.numbers(at, step, address) {
            addresses.extend(
                self.receivers(address, mask).into_iter().map(|block| in_block(address, block)),
            );
        }
        addresses.iter().try_for_each(|&address| self.reach(at, address))?;
        let mut later = self.warps[at.warp].clock.clone();
        later.raise(self.queue(at.warp, unit).issued);
        for address in addresses {
            self.signal(at.warp, address, |barrier, _| barrier.arrive(&later, counts.into()));
        }
        self.warps[at.warp].clock.tick(at.warp);
        Ok(())
    }

    /// The warps that run a `wgmma` with this one.
    pub fn warpgroup(&self, warp: usize) -> std::ops::Range<usize> {
        let size = WARPGROUP_THREADS / self.view(warp).warp_size();
        let first = warp - self.warps[warp].number % size;
        first..first + size
    }

    pub fn queue(&mut self, warp: usize, unit: AsyncUnit) -> &mut Queue {
        let mut peers = self.warpgroup(warp).filter(|_| unit == AsyncUnit::GroupProduct);
        let shared = self
            .queues
            .get(&(warp, unit))
            .or_else(|| peers.find_map(|peer| self.queues.get(&(peer, unit))));
        let agent = shared.map(|queue| queue.issued.agent).unwrap_or_else(|| self.new_agent());
        self.queues
            .entry((warp, unit))
            .or_insert(Queue { issued: Epoch { agent, time: 0 }, groups: Vec::new() })
    }

    pub fn commit(&mut self, warp: usize, unit: AsyncUnit) {
        let queue = self.queue(warp, unit);
        queue.groups.push(queue.issued.time);
    }

    /// A count that is not known is taken to wait for everything.
    pub fn wait_for_groups(&mut self, warp: usize, unit: AsyncUnit, pending: &Value) {
        let queue = self.queue(warp, unit);
        let time = queue
            .groups
            .iter()
            .nth_back(pending.exact().unwrap_or(0) as usize)
            .copied()
            .unwrap_or(0);
        let done = Epoch { time, ..queue.issued };
        self.warps[warp].clock.raise(done);
    }

    /// It covers every store that happens before it, whichever thread made that.
    pub fn fence_proxy(&mut self, warp: usize) {
        let count = self.warps.len();
        let clock = &mut self.warps[warp].clock;
        for writer in 0..count {
            clock.raise(Epoch { agent: count + writer, ..clock.epoch(writer) });
        }
        clock.tick(warp);
    }
}
