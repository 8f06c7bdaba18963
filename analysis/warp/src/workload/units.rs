//! The work of the asynchronous units: the traffic of bulk copies, and the products of `wgmma`.

use gpulint_ir::{Async, MbarrierOp, Name, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use super::operations::Places;
use super::requests::Requests;
use super::weights::Weights;
use super::{AccessWork, Activity, LoadWait, Service};
use crate::facts::Operation;
use crate::trace::{EventKind, Request, Trace, WIDEST_ACCESS};

#[derive(Default)]
pub(super) struct UnitWork {
    /// Multiply-adds, counted as if on 16 bits.
    pub products: f64,
    pub waits: Vec<LoadWait>,
    pub assumes: Option<Name>,
    /// Whether it uses `tcgen05`, whose rates are not modelled.
    pub is_partial: bool,
}

/// Adds each copy's global side to the `requests`.
pub(super) fn gather(
    trace: &mut Trace,
    weights: &Weights,
    requests: &mut Requests,
    places: &mut Places,
) -> UnitWork {
    let mut work = UnitWork::default();
    let (sizes, mut numbers) = (expected_sizes(trace), FxHashMap::default());
    // For each load: how often a thread starts it, and the stages that it fills.
    let mut loads = std::collections::BTreeMap::<usize, (f64, FxHashSet<i64>)>::new();
    for (index, event) in trace.events.iter().enumerate() {
        let EventKind::Async(inner) = &event.kind else { continue };
        let (times, threads) =
            (weights.times[index], f64::from(trace.vectors.masks[event.mask].count()));
        match &inner.op {
            Async::GroupProduct { products, .. } => {
                work.products += times * threads * f64::from(*products)
            }
            Async::TensorProduct { .. } => work.is_partial = true,
            Async::Copy(copy)
                if let Some(side) = inner.sides.iter().find(|side| side.space == Space::Global) =>
            {
                let bytes = inner.bytes.unwrap_or_else(|| {
                    work.assumes = Some("the size of a copy".into());
                    sizes.range(..=index).next_back().map_or(side.width, |each| *each.1)
                });
                let number = *numbers
                    .entry((event.at, side.address.base))
                    .or_insert(requests.accesses.len());
                if number == requests.accesses.len() {
                    requests.accesses.push(access(places.get(trace, event.at), side.operation));
                    requests.executions.push(Vec::new());
                }
                let access = &mut requests.accesses[number];
                let service = Service::of_whole_lines(bytes.into()).scaled(times * threads);
                access.requests += service.lines;
                access.actual.add(service);
                access.ideal.add(service);
                let address = crate::value::Value {
                    lanes: trace.vectors.force(side.address.lanes),
                    ..side.address
                };
                requests.executions[number].push((
                    index,
                    Request { width: WIDEST_ACCESS, address, ..*side },
                    1,
                ));
                requests.bulk_bytes.insert(number, bytes);
                if let Some(to) = copy.to {
                    let load = loads.entry(number).or_default();
                    load.0 += times;
                    load.1.insert(to.lanes.offset);
                }
            }
            _ => {}
        }
    }
    // As many copies as the ring has stages are in flight together.
    for (number, (times, stages)) in loads {
        let times = times / stages.len() as f64;
        match work.waits.iter_mut().find(|wait| wait.times == times) {
            Some(wait) => wait.loads.push((number, 1)),
            None => work.waits.push(LoadWait { times, loads: vec![(number, 1)] }),
        }
    }
    work
}

fn access(place: super::SharedPlace, operation: Operation) -> AccessWork {
    AccessWork {
        place,
        space: Space::Global,
        operation,
        object: None,
        width: WIDEST_ACCESS,
        requests: 0.0,
        actual: Service::default(),
        ideal: Service::default(),
        serial_updates: 0.0,
        local_bytes: 0.0,
        activity: Activity { lanes: 1.0, split_by: None },
    }
}

/// By the event that tells a barrier what to expect, an equal share of that for each copy up to the next.
fn expected_sizes(trace: &Trace) -> std::collections::BTreeMap<usize, u32> {
    let mut shares: Vec<(usize, u32, u32)> = Vec::new();
    for (index, event) in trace.events.iter().enumerate() {
        let EventKind::Async(inner) = &event.kind else { continue };
        match (&inner.op, shares.last_mut()) {
            (Async::Mbarrier { op: MbarrierOp::ExpectBytes, value, .. }, _)
                if let Some(bytes) = value.exact() =>
            {
                shares.push((index, bytes as u32, 0));
            }
            (Async::Copy(copy), Some(last)) if copy.barrier.is_some() => last.2 += 1,
            _ => {}
        }
    }
    shares.into_iter().map(|(index, bytes, copies)| (index, bytes / copies.max(1))).collect()
}
