//! How long the slowest warp takes with the multiprocessor to itself.
//!
//! Between two boundaries the compiler orders instructions as it likes, so each starts when its operands
//! are ready. How long a global load takes is not known here. It gets a nominal time, which is taken out
//! again, and the loads that are in flight together are listed as one wait.

use std::collections::BTreeMap;

use gpulint_hardware::{Mix, Pipe, latency};
use gpulint_ir::Space;

use super::LoadWait;
use super::select::{NodeKind, Selected};
use super::weights::Weights;
use crate::facts::Operation;
use crate::trace::{EventKind, Trace};

const NOMINAL_MISS: f64 = latency::L2;

#[derive(Clone, Copy, Default)]
struct Moment {
    cycles: f64,
    /// The global loads, one after another, that lead to it.
    misses: usize,
}

impl Moment {
    fn later(self, other: Self) -> Self {
        if other.cycles > self.cycles { other } else { self }
    }

    fn after(self, cycles: f64) -> Self {
        Self { cycles: self.cycles + cycles, ..self }
    }
}

#[derive(Clone, Default)]
struct Round {
    times: f64,
    /// Indices into [`Selected::requests`].
    requests: Vec<u32>,
}

pub(super) struct Chain {
    /// By node: the cycles that the warp waits for it or spends to issue it, in all.
    pub cycles: Vec<f64>,
    rounds: Vec<Round>,
}

pub(super) fn follow(trace: &Trace, weights: &Weights, code: &Selected) -> Chain {
    let (warp, size) = (busiest_warp(trace, weights), trace.vectors.warp_size);
    let mut chain = Chain { cycles: vec![0.0; code.nodes.len()], rounds: Vec::new() };
    // When each node is issued, and when its result is ready.
    let mut moments = vec![[Moment::default(); 2]; code.nodes.len()];
    let (mut floor, mut now, mut issued) = (Moment::default(), Moment::default(), Mix::default());
    let (mut latest, mut latest_node) = (Moment::default(), 0);
    for &id in &code.order {
        let node = &code.nodes[id as usize];
        if trace.vectors.masks[trace.events[node.event].mask].warp(warp, size) == 0 {
            continue;
        }
        let ready = |operand: &&u32| moments[**operand as usize][1];
        let critical =
            node.operands.iter().max_by(|a, b| ready(a).cycles.total_cmp(&ready(b).cycles));
        let start = critical.as_ref().map_or(floor, |operand| floor.later(ready(operand)));
        let start = if node.kind == NodeKind::LoopStart { start.later(latest) } else { start };
        let start = node.after.map_or(start, |store| start.later(moments[store as usize][0]));
        let mut result = start.after(node.cost.effort.cycles);
        if let NodeKind::Request(index) = node.kind
            && let request = &code.requests[index as usize].request
            && request.space == Space::Global
            && request.operation != Operation::Store
        {
            result = Moment { misses: start.misses + 1, ..result.after(NOMINAL_MISS) };
            chain.rounds.resize(chain.rounds.len().max(result.misses), Round::default());
            chain.rounds[start.misses].requests.push(index);
        }
        moments[id as usize] = [start, result];
        let cause = if node.kind == NodeKind::LoopStart {
            latest_node
        } else {
            critical.copied().unwrap_or(id)
        } as usize;
        if result.cycles > latest.cycles {
            (latest, latest_node) = (result, id);
        }

        let longest: f64 =
            weights.loops_around(node.event).map(|(_, visit)| visit.longest).product();
        if start.cycles > now.cycles {
            // Only the first trip of a loop waits for what was computed before it.
            let times = node.times.min(code.nodes[cause].times) * longest;
            let misses = now.misses.min(start.misses)..start.misses;
            chain.cycles[cause] +=
                times * (start.cycles - now.cycles - NOMINAL_MISS * misses.len() as f64).max(0.0);
            chain.rounds[misses].iter_mut().for_each(|round| round.times = round.times.max(times));
            now = Moment { misses: start.misses.max(now.misses), ..start };
        }
        issued += node.cost.effort.mix;
        let mut spent = (floor.cycles + issue_cycles(&issued) - now.cycles).max(0.0);
        if matches!(node.kind, NodeKind::Boundary | NodeKind::LoopStart) {
            spent += node.cost.effort.cycles;
            (floor, issued) = (now.after(spent), Mix::default());
        }
        chain.cycles[id as usize] += spent * node.times * longest;
        now = now.after(spent);
    }
    chain
}

/// One warp uses one scheduler, and a quarter of each pipe.
fn issue_cycles(mix: &Mix) -> f64 {
    let pipes = [(Pipe::Logic, 2.0), (Pipe::Multiply, 2.0), (Pipe::Fp64, 2.0), (Pipe::Sfu, 8.0)];
    pipes.into_iter().map(|(pipe, cycles)| mix[pipe] * cycles).fold(mix.total(), f64::max)
}

fn busiest_warp(trace: &Trace, weights: &Weights) -> usize {
    let mut by_mask = BTreeMap::new();
    for (event, times) in trace.events.iter().zip(&weights.times) {
        if matches!(event.kind, EventKind::Instruction(_)) {
            *by_mask.entry(event.mask).or_insert(0.0) += times;
        }
    }
    let vectors = &trace.vectors;
    let mut work = vec![0.0; vectors.threads.div_ceil(vectors.warp_size)];
    for (mask, times) in by_mask {
        vectors.masks[mask].warps(vectors.warp_size).for_each(|(warp, _)| work[warp] += times);
    }
    (0..work.len()).rev().max_by(|&a, &b| f64::total_cmp(&work[a], &work[b])).unwrap_or(0)
}

impl Chain {
    /// `access_of` gives each request's index among the workload's accesses.
    pub fn waits(&self, access_of: &[usize]) -> Vec<LoadWait> {
        let mut waits: BTreeMap<Vec<(usize, u32)>, f64> = BTreeMap::new();
        for round in self.rounds.iter().filter(|round| round.times > 0.0) {
            let mut accesses: Vec<usize> =
                round.requests.iter().map(|&request| access_of[request as usize]).collect();
            accesses.sort_unstable();
            let loads = accesses.chunk_by(usize::eq).map(|same| (same[0], same.len() as u32));
            *waits.entry(loads.collect()).or_default() += round.times;
        }
        waits.into_iter().map(|(loads, times)| LoadWait { times, loads }).collect()
    }
}
