//! Replays a pipeline against the real state of its barriers, with vector clocks.
//!
//! Each block of one cluster runs once more, with every trip of the loops that synchronise. `steps` splits
//! each trace by warp, and `cluster` runs the warps in turn. Copies and tensor cores are agents of their own,
//! which end at a barrier's phase or with a commit group. A replay that cannot go on is a deadlock, and two
//! accesses that no edge orders are a race. The lanes of one warp count as ordered; [`super::race`] checks those.

mod accesses;
mod barriers;
mod clock;
mod cluster;
pub(super) mod facts;
mod findings;
mod shadow;
mod signals;
mod steps;
mod structure;

use gpulint_hardware::{LARGEST_CLUSTER, cluster_blocks};
use gpulint_ir::{Async, Type};
use rustc_hash::FxHashSet;

use self::cluster::{Cluster, Obstacle};
use self::facts::{Deadlock, MissingEdge, Pipeline, Unordered};
use super::{Hazards, TraceView};
use crate::facts::{Incomplete, Place};
use crate::kernel::{Kernel, Run};
use crate::launch::{Bounds, Known, Launch};
use crate::machine::{Scenario, StandIns, run_kernel};

const NOT_REACHED: &str =
    "no replay of the pipeline got here, so its races and deadlocks are not checked";
const UNLOCATED: &str =
    "the shared memory that a copy or a product uses is not known, so its races are not checked";
const UNKNOWN_CLUSTER: &str = "the size of the cluster is not known, so races and deadlocks between its blocks are not checked";

/// The stand-in for every unknown size: one that laps a ring of stages, and one that lets long loops end.
const SIZE: u16 = 1024;
const SHORTER_SIZE: u16 = 256;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Interior,
    /// The first cluster with small sizes, after a loop was cut off.
    Shorter,
    /// The first cluster, with unknown flags clear.
    Other,
}

#[derive(Default)]
struct Outcome {
    pipeline: Option<Pipeline>,
    unordered: Vec<Unordered>,
    deadlock: Option<Deadlock>,
    uneven_barrier: Option<super::UnevenBarrier>,
    has_failed: bool,
    gaps: Vec<(&'static str, Place)>,
    passed: FxHashSet<Place>,
}

/// Replays the kernel if the `runs` show a pipeline, in up to three ways, until all of it has been passed.
pub(crate) fn replay(
    kernel: &Kernel,
    runs: &[Run],
    hazards: &mut Hazards,
    unchecked: &mut Vec<Incomplete>,
) -> Option<Pipeline> {
    let mut wanted = Vec::new();
    for Run { trace, .. } in runs {
        let mut seen = FxHashSet::default();
        let events =
            trace.events.iter().filter(|it| it.kind.async_op().is_some_and(Async::synchronises));
        wanted.extend(
            events.filter(|event| seen.insert(event.at)).map(|event| trace.place(event.at)),
        );
    }
    let (mut pipeline, mut gaps) = (None, Vec::new());
    for way in [Way::Interior, Way::Shorter, Way::Other] {
        let was_cut = gaps.iter().any(|gap: &(&str, Place)| gap.0 == steps::TOO_LONG);
        if wanted.is_empty() || way == Way::Shorter && !was_cut {
            continue;
        }
        let stand_ins = StandIns::Small {
            size: if was_cut { SHORTER_SIZE } else { SIZE },
            flags: way != Way::Other,
        };
        let launch =
            &if was_cut { without_large_sizes(kernel.launch) } else { kernel.launch.clone() };
        let block = if way == Way::Interior { kernel.interior_block() } else { [0; 3] };
        let outcome = run(&Kernel { launch, ..*kernel }, block, stand_ins);
        pipeline = pipeline.or(outcome.pipeline);
        let is_new = |it: &Unordered| {
            let places = [Some(&it.earlier.place), it.later.as_ref().map(|later| &later.place)];
            let is_race = |race: &super::Race| {
                [&race.earlier, &race.later].iter().all(|it| places.contains(&Some(&it.place)))
            };
            it.missing != MissingEdge::Barrier || !hazards.races.iter().any(is_race)
        };
        let new: Vec<_> = outcome.unordered.into_iter().filter(is_new).collect();
        hazards.unordered.extend(new);
        hazards.deadlock = outcome.deadlock;
        hazards.uneven_barrier = hazards.uneven_barrier.take().or(outcome.uneven_barrier);
        if outcome.has_failed {
            return pipeline;
        }
        wanted.retain(|place| !outcome.passed.contains(place));
        gaps.extend(outcome.gaps);
    }
    // The trips that were cut off repeat those that ran.
    gaps.retain(|gap| gap.0 != steps::TOO_LONG || !wanted.is_empty());
    let unreached = wanted.into_iter().next().map(|place| (NOT_REACHED, place));
    if let Some((reason, place)) = gaps.into_iter().next().or(unreached) {
        Incomplete::note(unchecked, reason, || place);
    }
    pipeline
}

/// The launch with stand-ins in place of its large integers.
fn without_large_sizes(launch: &Launch) -> Launch {
    let mut smaller = launch.clone();
    let sizes = smaller.arguments.iter_mut().flat_map(|argument| &mut argument.parts);
    for part in sizes.filter(|part| matches!(part.ty, Type::I32 | Type::I64)) {
        if matches!(part.value, Known::Int(number) if number > SHORTER_SIZE.into()) {
            part.value = Known::Same(u32::MAX, Bounds::default());
        }
    }
    smaller
}

/// Replays the cluster that holds a block.
fn run(kernel: &Kernel, block: [u32; 3], stand_ins: StandIns) -> Outcome {
    let is_possible = |&sizes: &[u32; 3]| cluster_blocks(sizes) <= LARGEST_CLUSTER;
    let known = kernel.launch.cluster_of(kernel.program).filter(is_possible);
    let sizes @ [x, y, z] = known.unwrap_or([1; 3]);
    let runs: Vec<_> = (0..x * y * z)
        .map(|rank| {
            let own = [rank % x, rank / x % y, rank / x / y];
            let index = std::array::from_fn(|axis| {
                (block[axis] - block[axis] % sizes[axis]).saturating_add(own[axis])
            });
            let scenario =
                Scenario { stand_ins, replayed_rank: Some(rank), ..kernel.scenario(index) };
            (run_kernel(kernel.routines, kernel.entry, scenario), index)
        })
        .collect();
    let views: Vec<_> = runs
        .iter()
        .map(|(trace, index)| TraceView {
            is_replayed: true,
            ..TraceView::new(kernel, trace, *index)
        })
        .collect();
    let mut cluster = Cluster::new(&views);
    let held = cluster.run();
    let mut outcome = Outcome {
        pipeline: cluster.pipeline(),
        has_failed: cluster.has_failed,
        ..Outcome::default()
    };
    let place = |&(warp, step, _): &(usize, steps::Step, _)| cluster.view(warp).place(step.event);
    let mut waits = Vec::new();
    for each @ &(warp, step, obstacle) in &held {
        match obstacle {
            Obstacle::Gap(reason) => outcome.gaps.push((reason, place(each))),
            Obstacle::At(gate) => waits.push((warp, step, gate)),
            Obstacle::Poll => {}
        }
    }
    let poll = held
        .iter()
        .find(|each| matches!(each.2, Obstacle::Poll))
        .filter(|_| outcome.gaps.is_empty());
    outcome.gaps.extend(poll.map(|poll| (steps::UNKNOWN_ORDER, place(poll))));
    if known.is_none()
        && (cluster.reaches_out
            || !held.is_empty() && cluster.rendezvous.contains_key(&cluster::Gate::Cluster))
    {
        return Outcome {
            gaps: vec![(UNKNOWN_CLUSTER, Vec::new())],
            pipeline: outcome.pipeline,
            ..Outcome::default()
        };
    }
    if let Some(first) = held.first().filter(|_| outcome.gaps.is_empty()) {
        outcome.deadlock = cluster.deadlock(&waits);
        outcome.has_failed = outcome.deadlock.is_some();
        outcome.gaps.push((steps::UNKNOWN_OPERAND, place(first)));
    } else if held.is_empty() && !cluster.has_failed {
        cluster.check_ends();
        outcome.uneven_barrier = cluster.uneven_barrier();
    }
    outcome.gaps.extend(cluster.unlocated.map(|at| (UNLOCATED, cluster.place(at))));
    outcome.passed =
        cluster.passed.iter().map(|&(block, at)| views[block].trace.place(at)).collect();
    Outcome { unordered: cluster.unordered, ..outcome }
}
