//! Runs the warps of a cluster in turn, each as far as its barriers let it.

use std::collections::BTreeMap;

use gpulint_ir::{Async, AsyncUnit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::barriers::{Mbarrier, Moment, Rendezvous};
use super::clock::{Clock, Epoch};
use super::facts::Unordered;
use super::shadow::{Access, Shadow};
use super::steps::{self, Step, Steps};
use crate::hazards::TraceView;
use crate::trace::{At, EventKind};
use crate::window::SharedWindow;

/// The most entries of the shadow memory that one replay looks at.
const MOST_WORK: usize = 8_000_000;

pub(super) struct Warp {
    pub block: usize,
    /// Its number in the block.
    pub number: usize,
    pub steps: Steps,
    /// Whether it runs a `wgmma`.
    pub multiplies: bool,
    pub clock: Clock,
    /// For each barrier that some of its lanes have arrived at, the generation or phase that they did so in.
    pub tickets: FxHashMap<(Gate, u64), u32>,
}

/// What a warp may wait at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Gate {
    /// By its address.
    Mbarrier(i64),
    /// By block and number.
    Named(usize, u32),
    Cluster,
    /// By its first warp. A `wgmma` starts only when all its warps have come, as measured.
    Warpgroup(usize),
}

/// Why a step cannot run now.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    At(Gate),
    /// A barrier that is not waited for alone, so that the warp might go on in another way.
    Poll,
    Gap(&'static str),
}

/// The work that one warp has given to a unit.
pub(super) struct Queue {
    /// The latest.
    pub issued: Epoch,
    /// The latest in each committed group.
    pub groups: Vec<u32>,
}

pub(super) struct Cluster<'a> {
    pub views: &'a [TraceView<'a>],
    pub window: SharedWindow,
    /// Block by block. Agent `w` is warp `w`, and the next as many agents are their proxy fences.
    pub warps: Vec<Warp>,
    agents: usize,
    pub mbarriers: BTreeMap<i64, Mbarrier>,
    pub rendezvous: BTreeMap<Gate, Rendezvous>,
    pub queues: FxHashMap<(usize, AsyncUnit), Queue>,
    /// The end of each `wgmma`, by warp and event.
    pub products: FxHashMap<(usize, usize), Epoch>,
    pub shadow: Shadow,
    /// The accesses that must end before a block does, by that block and their agent, with an address.
    pub outliving: BTreeMap<(usize, usize), (Access, i64)>,
    /// The barriers that are closing, oldest first, each with its phase.
    pub closing: Vec<(i64, u32)>,
    pub assumes_bytes: bool,
    /// The first work of a unit whose place in shared memory is not known.
    pub unlocated: Option<Moment>,
    /// Whether any arrival or copy was addressed to another block.
    pub reaches_out: bool,
    /// The instructions of pipelines that have run, by block.
    pub passed: FxHashSet<(usize, At)>,
    pub unordered: Vec<Unordered>,
    /// A missing order makes all that follows meaningless, so it ends the replay.
    pub has_failed: bool,
    /// Whether anything has changed in this round.
    pub has_moved: bool,
}

impl<'a> Cluster<'a> {
    pub fn new(views: &'a [TraceView<'a>]) -> Self {
        let mut warps = Vec::new();
        for (block, view) in views.iter().enumerate() {
            for (number, steps) in steps::split(view).into_iter().enumerate() {
                let mut clock = Clock::default();
                clock.tick(warps.len());
                let is_product = |step: &Step| {
                    let op = view.trace.events[step.event].kind.async_op();
                    matches!(op, Some(Async::GroupProduct { .. }))
                };
                let multiplies = steps.all.iter().any(is_product);
                warps.push(Warp {
                    block,
                    number,
                    steps,
                    multiplies,
                    clock,
                    tickets: FxHashMap::default(),
                });
            }
        }
        Self {
            views,
            window: SharedWindow::of(views[0].kernel.program),
            agents: 2 * warps.len(),
            warps,
            mbarriers: BTreeMap::new(),
            rendezvous: BTreeMap::new(),
            queues: FxHashMap::default(),
            products: FxHashMap::default(),
            shadow: Shadow::default(),
            outliving: BTreeMap::new(),
            closing: Vec::new(),
            assumes_bytes: false,
            unlocated: None,
            reaches_out: false,
            passed: FxHashSet::default(),
            unordered: Vec::new(),
            has_failed: false,
            has_moved: false,
        }
    }

    pub fn view(&self, warp: usize) -> &'a TraceView<'a> {
        &self.views[self.warps[warp].block]
    }

    pub fn new_agent(&mut self) -> usize {
        self.agents += 1;
        self.agents - 1
    }

    /// Runs until nothing moves, and returns the steps at which warps are held.
    pub fn run(&mut self) -> Vec<(usize, Step, Obstacle)> {
        loop {
            let mut held = Vec::new();
            self.has_moved = false;
            for warp in 0..self.warps.len() {
                self.take_turn(warp, &mut held);
                if self.has_failed {
                    return Vec::new();
                }
            }
            if !self.has_moved && !self.close_oldest_phase() {
                return held;
            }
        }
    }

    /// Runs a warp up to and including its next synchronisation.
    fn take_turn(&mut self, warp: usize, held: &mut Vec<(usize, Step, Obstacle)>) {
        'turn: while !self.has_failed {
            for index in self.warps[warp].steps.ready() {
                let step = self.warps[warp].steps.all[index];
                if let Err(obstacle) = self.execute(warp, step) {
                    held.push((warp, step, obstacle));
                    continue;
                }
                self.warps[warp].steps.finish(index);
                self.has_moved = true;
                let event = &self.view(warp).trace.events[step.event];
                match &event.kind {
                    EventKind::Async(inner) => {
                        self.passed.insert((self.warps[warp].block, event.at));
                        if inner.is_peek {
                            continue 'turn;
                        }
                    }
                    EventKind::Barrier => {}
                    _ => continue 'turn,
                }
                break;
            }
            return;
        }
    }

    fn execute(&mut self, warp: usize, step: Step) -> Result<(), Obstacle> {
        if let Some(gap) = step.gap.or((self.shadow.work > MOST_WORK).then_some(steps::TOO_LONG)) {
            return Err(Obstacle::Gap(gap));
        }
        let (at, block) = (Moment { warp, event: step.event }, self.warps[warp].block);
        let event = match &self.view(warp).trace.events[step.event].kind {
            EventKind::Barrier => return self.meet(at, step, Gate::Named(block, 0), None),
            EventKind::Async(event) if !event.is_peek => event,
            other => {
                match other {
                    EventKind::Request(request) => self.request(at, step, request),
                    EventKind::AsyncCommit => self.commit(warp, AsyncUnit::Copy),
                    EventKind::AsyncWait { pending } => {
                        self.wait_for_groups(warp, AsyncUnit::Copy, pending)
                    }
                    &EventKind::UsesAccumulator(product) => self.use_accumulator(at, step, product),
                    _ => {}
                }
                return Ok(());
            }
        };
        match &event.op {
            Async::NamedBarrier { number, threads, waits } => {
                let gate = Gate::Named(block, self.first_number(at, step, number) as u32);
                let threads = threads.map(|threads| self.first_number(at, step, &threads) as u32);
                if *waits {
                    return self.meet(at, step, gate, threads);
                }
                self.arrive_at(at, step, gate, threads);
            }
            Async::ClusterArrive => {
                let ticket = self.arrive_at(at, step, Gate::Cluster, None);
                self.warps[warp].tickets.insert((Gate::Cluster, 0), ticket);
            }
            Async::ClusterWait => {
                let ticket = self.warps[warp].tickets.get(&(Gate::Cluster, 0));
                self.pass(warp, Gate::Cluster, *ticket.ok_or(Obstacle::At(Gate::Cluster))?)?;
            }
            Async::Mbarrier { op, address, value } => {
                let result = self.operate(at, step, *op, address, value);
                result
                    .map_err(|obstacle| if event.is_polled { Obstacle::Poll } else { obstacle })?;
            }
            Async::ArriveAfter { unit, address, counts, multicast } => {
                self.arrive_after(at, step, *unit, address, *counts, multicast.as_ref())?;
            }
            Async::Copy(copy) => self.bulk_copy(at, step, copy, event)?,
            Async::GroupProduct { operands, .. } => {
                let group = self.warpgroup(warp);
                let members = self
                    .warps
                    .iter()
                    .take(group.end)
                    .skip(group.start)
                    .filter(|it| it.block == block && it.multiplies);
                let threads = members.count() * self.view(warp).warp_size();
                self.meet(at, step, Gate::Warpgroup(group.start), Some(threads as u32))?;
                self.product(at, step, operands, None);
            }
            Async::TensorProduct { operands, column } => {
                self.product(at, step, operands, Some(column))
            }
            &Async::AccessColumns { ref first, count, is_store } => {
                self.use_columns(at, step, first, count, is_store)
            }
            Async::Commit(unit) => self.commit(warp, *unit),
            Async::Wait { unit, pending } => self.wait_for_groups(warp, *unit, pending),
            Async::ProxyFence => self.fence_proxy(warp),
            Async::MapAddress { .. } => self.reaches_out = true,
            Async::AllocateColumns { .. } | Async::SetRegisters { .. } | Async::WaitForGrid => {}
        }
        Ok(())
    }

    /// The number that each lane of a step has.
    pub fn numbers(
        &self,
        at: Moment,
        step: Step,
        value: &crate::value::Value,
    ) -> impl Iterator<Item = i64> + use<'a> {
        let (view, lanes) = (self.view(at.warp), value.lanes);
        let first = self.warps[at.warp].number * view.warp_size();
        crate::value::mask::set_bits(step.lanes)
            .map(move |lane| view.trace.vectors.number(lanes, first + lane).unwrap_or(0))
    }

    pub fn first_number(&self, at: Moment, step: Step, value: &crate::value::Value) -> i64 {
        self.numbers(at, step, value).next().unwrap_or(0)
    }
}
