//! The cost of each access, where the runs agree on it.

use std::collections::BTreeMap;

use gpulint_ir::Space;

use super::neighbours::neighbours_fill_sectors;
use super::price::{AccessKey, Sum, Tally, price};
use super::{Kernel, Run, reach, stride, unreached};
use crate::facts::{AccessFacts, AccessForm, KernelFacts, Undecided};
use crate::machine::StandIns;
use crate::value::Base;

/// Two sets of stand-ins agree if their ratios of cost to ideal are within this factor.
const TOLERANCE: f64 = 1.15;

/// What only a probe reaches is taken to run in this share of the blocks, as an edge of the grid does.
const PROBE_WEIGHT: f64 = 1.0 / 32.0;

/// One access in one run.
struct Observed {
    run: usize,
    tally: Tally,
    doubt: Option<Undecided>,
}

pub(super) fn gather(kernel: &Kernel, runs: &mut [Run], facts: &mut KernelFacts) {
    let mut observed: BTreeMap<AccessKey, Vec<Observed>> = BTreeMap::new();
    for (index, run) in runs.iter_mut().enumerate() {
        let mut tallies = price(&mut run.trace, kernel.target);
        // Skip the extra runs for an inexact cost that an earlier block already gave.
        let adds_to_others = |tally: &Tally| !run.is_probe() && !rests_on_stand_ins(tally);
        tallies.retain(|key, tally| adds_to_others(tally) || !observed.contains_key(key));
        let doubts = doubts(kernel, run, &tallies);
        for ((key, tally), doubt) in tallies.into_iter().zip(doubts) {
            observed.entry(key).or_default().push(Observed { run: index, tally, doubt });
        }
    }
    let unreached =
        unreached::widths(kernel, runs).into_iter().filter(|(key, _)| !observed.contains_key(key));
    let unreached: Vec<AccessFacts> = unreached.map(|(key, width)| blank(key, width)).collect();
    for (key, observations) in observed {
        facts.accesses.push(describe(kernel, runs, key, &observations));
    }
    facts.accesses.extend(unreached);
}

/// For each tally, why its cost is undecided, if it is. The block runs again with other stand-ins where
/// they matter.
fn doubts(
    kernel: &Kernel,
    run: &Run,
    tallies: &BTreeMap<AccessKey, Tally>,
) -> Vec<Option<Undecided>> {
    let mut doubts: BTreeMap<&AccessKey, Undecided> =
        tallies.iter().filter_map(|(key, tally)| Some((key, outright_doubt(tally)?))).collect();
    for (key, _) in tallies.iter().filter(|(_, tally)| rests_on_pins(kernel, run, tally)) {
        doubts.entry(key).or_insert(Undecided::Arguments);
    }
    for stand_ins in [StandIns::Falling, StandIns::Odd] {
        let open = tallies.iter().filter(|(key, tally)| {
            rests_on_stand_ins(tally)
                && !doubts.contains_key(key)
                && (stand_ins != StandIns::Odd || key.1 == Space::Shared)
        });
        let open: Vec<_> = open.collect();
        if !open.is_empty() {
            let priced = |block| price(&mut kernel.run(block, stand_ins, &run.pins), kernel.target);
            let mut others = priced(run.block_index);
            // Smaller sizes may leave this block without work, which the first block always has.
            let is_missed = |(key, tally): &(&AccessKey, &Tally)| {
                !others.contains_key(*key) && !is_ideal(tally)
            };
            if run.block_index != [0; 3] && open.iter().any(is_missed) {
                others = priced([0; 3]).into_iter().chain(others).collect();
            }
            let differing = open.into_iter().filter(|(key, tally)| !agrees(tally, others.get(key)));
            doubts.extend(differing.map(|(key, tally)| (key, cause_of_doubt(tally))));
        }
    }
    tallies.keys().map(|key| doubts.get(key).copied()).collect()
}

/// A warp-uniform offset rotates the banks, so conflicts do not change. It changes the sector count
/// only if it is not a multiple of 32 bytes.
fn rests_on_stand_ins(tally: &Tally) -> bool {
    let Tally { origin, request, .. } = tally;
    let may_cut = request.space == Space::Global
        && (origin.is_data()
            || (origin.assumed
                && tally.sum.mean().ratio() > 1.0
                && request.address.lanes.offset % 32 != 0));
    tally.is_modelled && (origin.spacing || may_cut)
}

/// Other stand-ins keep the pins, and so cannot show that a cost rests on one.
fn rests_on_pins(kernel: &Kernel, run: &Run, tally: &Tally) -> bool {
    let (trace, address) = (&run.trace, tally.request.address.term);
    let names = if run.pins.is_empty() { Vec::new() } else { trace.terms.unknown_names(address) };
    let mut pins = run.pins.iter().filter(|pin| names.contains(&pin.name)).peekable();
    let mut threads = trace.vectors.masks[trace.events[tally.event].mask].threads();
    let may_respace = |threads| reach::spacing_rests_on_pins(kernel, run, address, threads);
    pins.peek().is_some()
        && rests_on_stand_ins(tally)
        && ((!is_ideal(tally) && pins.any(|pin| pin.number % 32 != 0))
            || threads.next().zip(threads.next()).map(<[usize; 2]>::from).is_some_and(may_respace))
}

fn is_ideal(tally: &Tally) -> bool {
    tally.sum.mean().ratio() <= TOLERANCE
}

/// Why a cost cannot be reported, whatever other stand-ins would give.
fn outright_doubt(tally: &Tally) -> Option<Undecided> {
    if tally.is_modelled {
        (tally.is_implausible && !is_ideal(tally)).then(|| cause_of_doubt(tally))
    } else {
        Some(Undecided::NotModelled)
    }
}

fn cause_of_doubt(tally: &Tally) -> Undecided {
    if tally.origin.assumed && !tally.origin.is_data() {
        Undecided::Arguments
    } else {
        Undecided::Data
    }
}

/// Whether an access costs the same under other stand-ins, which may not have reached it.
fn agrees(tally: &Tally, other: Option<&Tally>) -> bool {
    other.map_or(is_ideal(tally), |other| {
        let [ours, theirs] = [tally, other].map(|each| each.sum.mean().ratio());
        ours.max(theirs) <= ours.min(theirs) * TOLERANCE
    })
}

fn blank((place, space, operation): AccessKey, width: u32) -> AccessFacts {
    AccessFacts {
        place,
        space,
        operation,
        form: AccessForm::Plain,
        width,
        object: None,
        name: None,
        cost: Err(Undecided::NotReached),
        assumes: Vec::new(),
        requests: 0.0,
        sample: None,
        stride: None,
        neighbours_fill_sectors: false,
    }
}

fn describe(
    kernel: &Kernel,
    runs: &mut [Run],
    key: AccessKey,
    observations: &[Observed],
) -> AccessFacts {
    let mut sum = Sum::default();
    for each in observations {
        let run = &runs[each.run];
        sum.add(each.tally.sum, if run.is_probe() { PROBE_WEIGHT } else { run.weight });
    }
    let worse = |a: &'_ Observed, b: &'_ Observed| {
        b.tally.priced.worst_ratio() > a.tally.priced.worst_ratio()
    };
    let Observed { run, tally, .. } =
        observations.iter().fold(&observations[0], |a, b| if worse(a, b) { b } else { a });
    let trace = &mut runs[*run].trace;
    let request = &tally.request;
    let warps = trace.vectors.threads.div_ceil(trace.vectors.warp_size);
    let mut access = AccessFacts {
        form: request.form,
        requests: sum.requests / warps as f64,
        ..blank(key, request.width)
    };
    match request.address.base {
        Base::Object(id) => {
            (access.object, access.name) = (Some(id), Some(kernel.program.object(id).name.clone()))
        }
        Base::Input(id) => access.name = Some(trace.terms.input(id).name.clone()),
        _ => {}
    }
    access.name.take_if(|name| name.is_empty());
    if request.space == Space::Global || tally.origin.spacing {
        access.assumes = trace.terms.unknown_names(request.address.term);
    }
    access.cost = observations.iter().find_map(|each| each.doubt).map_or(Ok(sum.mean()), Err);
    if let Ok(cost) = access.cost {
        let sample = tally.sample(trace);
        access.stride = stride::of(kernel, trace, tally, &sample);
        access.neighbours_fill_sectors = access.space == Space::Global
            && cost.ratio() > 1.0
            && (request.form == AccessForm::Fragment
                || neighbours_fill_sectors(
                    trace,
                    tally,
                    &sample,
                    kernel.target.sector_bytes().into(),
                ));
        access.sample = Some(sample);
    }
    access
}
