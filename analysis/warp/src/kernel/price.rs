//! Prices the requests of one run with the hardware model, and adds them up for each access.

use std::collections::BTreeMap;

use gpulint_hardware::{Cost, Target, copy_cost};
use gpulint_ir::{BranchKind, Space};
use rustc_hash::FxHashMap;

use super::merge::merge;
use crate::facts::{AccessForm, MeanCost, Operation, Place, Sample};
use crate::trace::{At, Event, EventKind, Request, Trace};
use crate::value::lanes::{Lanes, Vectors};
use crate::value::mask::{MaskId, set_bits};
use crate::value::term::TermId;
use crate::value::{Origin, Value};

/// Moving all lanes by a multiple of this changes no cost on any target.
const PERIOD: i64 = 256;

pub(super) type AccessKey = (Place, Space, Operation);

#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub cost: f64,
    pub ideal: f64,
    pub requests: f64,
}

impl Sum {
    pub fn add(&mut self, other: Self, weight: f64) {
        self.cost += other.cost * weight;
        self.ideal += other.ideal * weight;
        self.requests += other.requests * weight;
    }

    pub fn mean(self) -> MeanCost {
        MeanCost { cost: self.cost / self.requests, ideal: self.ideal / self.requests }
    }
}

/// The requests of one event, with the warp whose request is furthest from ideal.
#[derive(Clone, Copy)]
pub(super) struct Priced {
    pub sum: Sum,
    pub warp: usize,
    pub worst: Cost,
}

impl Priced {
    pub fn worst_ratio(&self) -> f64 {
        ratio(self.worst)
    }
}

fn ratio(cost: Cost) -> f64 {
    f64::from(cost.cost) / f64::from(cost.ideal.max(1))
}

/// All executions of one access in one run.
pub(super) struct Tally {
    pub sum: Sum,
    /// The worst execution: its event, its request after merging, and its price.
    pub event: usize,
    pub request: Request,
    pub priced: Priced,
    /// Whether it ran only in the trips after a skip, which are too few to show that the compiler
    /// merges it.
    follows_skip: bool,
    pub origin: Origin,
    pub is_modelled: bool,
    /// Whether some execution had stand-ins or lanes that its path rules out.
    pub is_implausible: bool,
}

pub(super) fn price(trace: &mut Trace, target: Target) -> BTreeMap<AccessKey, Tally> {
    let merged = merge(trace);
    let mut prices: FxHashMap<_, Priced> = FxHashMap::default();
    let mut tallies: FxHashMap<(At, Space, Operation), Tally> = FxHashMap::default();
    let mut forwarding = Forwarding::default();
    for (index, event) in trace.events.iter().enumerate() {
        if forwarding.spares(event) {
            continue;
        }
        let EventKind::Request(mut request) = event.kind else { continue };
        if request.space == Space::Local {
            continue;
        }
        if let Some(&(offset, width)) = merged.get(&index) {
            (request.address.lanes.offset, request.width) = (offset, width);
        }
        let mut lanes = trace.vectors.force(request.address.lanes);
        if request.address.origin.is_data() {
            // Whatever the data, the hardware accepts only aligned addresses.
            lanes.offset = lanes.offset.wrapping_sub(lanes.offset.rem_euclid(request.width.into()));
        }
        request.address.lanes = lanes;
        lanes.offset = lanes.offset.rem_euclid(PERIOD);
        let other = other_side(&trace.events, index, &request);

        let other = other.map(|other| trace.vectors.force(other.lanes));
        let other_key = other.map(|mut lanes| {
            lanes.offset = lanes.offset.rem_euclid(PERIOD);
            (lanes, request.bypasses_l1)
        });
        let key = (
            lanes,
            event.mask,
            request.space,
            request.operation,
            request.width,
            request.matrices,
            other_key,
        );
        let priced = *prices.entry(key).or_insert_with(|| {
            price_warps(&mut trace.vectors, target, &request, other, event.mask)
        });

        let path = &trace.paths[event.path.index()];
        let first = Tally {
            sum: Sum::default(),
            event: index,
            request,
            priced,
            follows_skip: event.follows_skip,
            origin: Origin::default(),
            is_modelled: true,
            is_implausible: false,
        };
        let tally = tallies.entry((event.at, request.space, request.operation)).or_insert(first);
        if event.follows_skip && !tally.follows_skip {
            continue;
        }
        tally.sum.add(priced.sum, event.weight);
        tally.origin = tally.origin | request.address.origin;
        tally.is_modelled &= request.is_modelled;
        tally.is_implausible |= path.is_sparse
            || path.contradicted & trace.terms.node(request.address.term).unknowns != 0;
        if priced.worst_ratio() > tally.priced.worst_ratio() {
            (tally.event, tally.request, tally.priced) = (index, request, priced);
        }
    }
    // One call site can lead to several functions, so two frames may share a place.
    let mut tallies: Vec<_> = tallies.into_iter().collect();
    tallies.sort_unstable_by_key(|(key, _)| *key);
    tallies
        .into_iter()
        .map(|((at, space, operation), tally)| ((trace.place(at), space, operation), tally))
        .collect()
}

/// The compiler does not load what the thread has just stored, as in `sum[i] = 0; sum[i] += x`.
#[derive(Default)]
struct Forwarding {
    /// The address, width and threads of the latest store, unless something may have overwritten it.
    stored: Option<(TermId, u32, MaskId)>,
}

impl Forwarding {
    /// Follows the events in order, and says whether this one is a load that needs no request.
    fn spares(&mut self, event: &Event) -> bool {
        match &event.kind {
            EventKind::Request(request) if request.space != Space::Local => {
                let is_plain = request.form == AccessForm::Plain && !request.is_volatile;
                let access = is_plain.then_some((request.address.term, request.width, event.mask));
                match request.operation {
                    Operation::Load => return access.is_some() && access == self.stored,
                    Operation::Store => self.stored = access,
                    Operation::Atomic => self.stored = None,
                }
            }
            EventKind::Request(_)
            | EventKind::Block(_)
            | EventKind::Loop(_)
            | EventKind::Branch { kind: BranchKind::Loop, .. } => {}
            _ => self.stored = None,
        }
        false
    }
}

/// For one side of an asynchronous copy, the address of the other, unless data decides that. Its stand-ins give
/// whole lines, which is the best case.
fn other_side(events: &[Event], index: usize, request: &Request) -> Option<Value> {
    let neighbour =
        if request.operation == Operation::Load { index + 1 } else { index.checked_sub(1)? };
    let event = events
        .get(neighbour)
        .filter(|it| request.form == AccessForm::AsyncCopy && it.at == events[index].at)?;
    let EventKind::Request(other) = &event.kind else { return None };
    (other.space != request.space && other.is_modelled && !other.address.origin.is_data())
        .then_some(other.address)
}

fn price_warps(
    vectors: &mut Vectors,
    target: Target,
    request: &Request,
    other: Option<Lanes>,
    mask: MaskId,
) -> Priced {
    let other: Option<Vec<i64>> = other.map(|lanes| {
        let (values, offset) = vectors.numbers(lanes);
        values.iter().map(|value| value.wrapping_add(offset)).collect()
    });
    let (values, offset) = vectors.numbers(request.address.lanes);
    let mut priced = Priced { sum: Sum::default(), warp: 0, worst: Cost { cost: 0, ideal: 1 } };
    // Warps mostly repeat the one before, a whole number of periods further on.
    let mut last: Option<([i64; 64], u64, Cost)> = None;
    for (warp, active) in vectors.masks[mask].warps(vectors.warp_size) {
        let values = &values[warp * vectors.warp_size..];
        let start = values[active.trailing_zeros() as usize].wrapping_add(offset);
        let shift = offset.wrapping_sub(start & !(PERIOD - 1));
        let mut addresses = [0; 64];
        set_bits(active).for_each(|lane| addresses[lane] = values[lane].wrapping_add(shift));
        let repeated =
            last.filter(|last| last.1 == active && last.0 == addresses).map(|last| last.2);
        let cost = repeated.unwrap_or_else(|| {
            let one = gpulint_hardware::Request {
                addresses: &addresses[..vectors.warp_size],
                active,
                width: request.width,
            };
            match request.space {
                Space::Shared if request.matrices > 0 => target.matrix_cost(&one, request.matrices),
                Space::Shared => target.shared_cost(&one, request.operation == Operation::Load),
                Space::Constant => target.constant_cost(&one),
                Space::Global | Space::Local => target.global_cost(&one),
            }
        });
        last = Some((addresses, active, cost));
        let cost = other.as_ref().map_or(cost, |other| {
            let (own, other) =
                (&addresses[..vectors.warp_size], &other[warp * vectors.warp_size..]);
            let mut others = [0; 64];
            set_bits(active).for_each(|lane| others[lane] = other[lane]);
            let (others, is_shared) = (&others[..own.len()], request.space == Space::Shared);
            let [addresses, to] = if is_shared { [others, own] } else { [own, others] };
            let copy = copy_cost(
                &gpulint_hardware::Request { addresses, active, width: request.width },
                to,
                request.bypasses_l1,
            );
            let joint = if is_shared { Some(copy.passes) } else { copy.sectors };
            Cost { cost: joint.unwrap_or(cost.cost).max(cost.ideal), ..cost }
        });
        priced.sum.add(
            Sum { cost: cost.cost.into(), ideal: cost.ideal.max(1).into(), requests: 1.0 },
            1.0,
        );
        if ratio(cost) > priced.worst_ratio() {
            (priced.warp, priced.worst) = (warp, cost);
        }
    }
    priced
}

impl Tally {
    pub fn sample(&self, trace: &mut Trace) -> Sample {
        let Priced { warp, worst, .. } = self.priced;
        let size = trace.vectors.warp_size;
        let active = trace.vectors.masks[trace.events[self.event].mask].warp(warp, size);
        let (values, offset) = trace.vectors.numbers(self.request.address.lanes);
        let offsets = (0..size).map(|lane| {
            (active >> lane & 1 != 0).then(|| values[warp * size + lane].wrapping_add(offset))
        });
        Sample {
            warp: warp as u32,
            offsets: offsets.collect(),
            cost: worst.cost,
            ideal: worst.ideal,
        }
    }
}
