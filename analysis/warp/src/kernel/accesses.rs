//! The cost of each access, where the runs agree on it.

use std::collections::BTreeMap;

use gpulint_ir::Space;

use super::neighbours::neighbours_fill_sectors;
use super::price::{AccessKey, Sum, Tally, price};
use super::{Kernel, Run, stride, unreached};
use crate::facts::{AccessFacts, AccessForm, KernelFacts, Undecided};
use crate::machine::StandIns;
use crate::value::Base;

/// Two sets of stand-ins agree if their ratios of cost to ideal are within this factor.
const TOLERANCE: f64 = 1.15;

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
        // An inexact cost that an earlier block settled is not worth more runs.
        tallies.retain(|key, tally| !rests_on_stand_ins(tally) || !observed.contains_key(key));
        let doubts = doubts(kernel, run.block_index, &tallies);
        for ((key, tally), doubt) in tallies.into_iter().zip(doubts) {
            observed.entry(key).or_default().push(Observed { run: index, tally, doubt });
        }
    }
    let unreached =
        unreached::widths(kernel, runs).into_iter().filter(|(key, _)| !observed.contains_key(key));
    let unreached: Vec<AccessFacts> = unreached.map(|(key, width)| blank(key, width)).collect();
    for (key, observations) in observed {
        let access = describe(kernel, runs, key, &observations);
        if access.space == Space::Global {
            let sectors = observations[0].tally.sum.cost;
            facts.work.global_bytes += sectors * f64::from(kernel.target.sector_bytes());
            facts.work.is_assumed |= access.cost.is_err() || !access.assumes.is_empty();
        }
        facts.accesses.push(access);
    }
    facts.accesses.extend(unreached);
}

/// The doubt about each tally, in order. The block runs again with other stand-ins where they matter.
fn doubts(
    kernel: &Kernel,
    block_index: [u32; 3],
    tallies: &BTreeMap<AccessKey, Tally>,
) -> Vec<Option<Undecided>> {
    let mut doubts: BTreeMap<&AccessKey, Undecided> =
        tallies.iter().filter_map(|(key, tally)| Some((key, outright_doubt(tally)?))).collect();
    for stand_ins in [StandIns::Falling, StandIns::Odd] {
        let open = tallies.iter().filter(|(key, tally)| {
            rests_on_stand_ins(tally)
                && !doubts.contains_key(key)
                && (stand_ins != StandIns::Odd || key.1 == Space::Shared)
        });
        let open: Vec<_> = open.collect();
        if !open.is_empty() {
            let others = price(&mut kernel.run(block_index, stand_ins), kernel.target);
            let differing = open.into_iter().filter(|(key, tally)| !agrees(tally, others.get(key)));
            doubts.extend(differing.map(|(key, tally)| (key, cause_of_doubt(tally))));
        }
    }
    tallies.keys().map(|key| doubts.get(key).copied()).collect()
}

/// An offset that a whole warp shares only turns the banks, and matters to sectors only if it cuts one.
fn rests_on_stand_ins(tally: &Tally) -> bool {
    let Tally { origin, request, .. } = tally;
    let may_cut = request.space == Space::Global
        && (origin.is_data()
            || (origin.assumed
                && tally.sum.mean().ratio() > 1.0
                && request.address.lanes.offset % 32 != 0));
    tally.is_modelled && (origin.spacing || may_cut)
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
    observations.iter().for_each(|each| sum.add(each.tally.sum, runs[each.run].weight));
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
