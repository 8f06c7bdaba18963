//! A kernel's memory accesses, each with its lane map.

use gpulint_engine::{AccessReport, Cancellable, KernelReport, MeanCost, Target};
use gpulint_present::{access, lanes};

use crate::protocol::{Access, LaneMap, Slot};
use crate::view::View;

/// Unrolled and templated code can have thousands; the costliest are kept.
const MOST_ACCESSES: usize = 64;

pub(super) fn of(view: &View, report: &KernelReport) -> Cancellable<Vec<Access>> {
    let mut accesses: Vec<_> = report.accesses.iter().collect();
    accesses.sort_by(|a, b| access::by_waste(b, a));
    accesses.truncate(MOST_ACCESSES);
    accesses.sort_by_key(|access| (access.kernel_line(), &access.span, access.operation));
    let target = report.target;
    let describe = |it: &AccessReport| {
        Ok(Access {
            location: view.location(view.anchor(&it.span, &it.callers).unwrap_or(&it.span))?,
            title: access::title(it, target),
            summary: access::summary(it, target),
            ratio: access::known_cost(it).map(MeanCost::ratio),
            notes: access::notes(it, target),
            lane_map: lanes::LaneMap::of(it, target).map(|map| lane_map(map, target)),
        })
    };
    accesses.into_iter().map(describe).collect()
}

fn lane_map(map: lanes::LaneMap, target: Target) -> LaneMap {
    let slots = map.slots.iter().enumerate().map(|(index, slot)| Slot {
        label: index.to_string(),
        fill: slot.fill,
        wasteful: slot.is_wasteful,
    });
    let lanes = map.lanes.iter().map(|wires| wires.iter().map(|wire| wire.slot).collect());
    let (lanes, slots, sentence) = (lanes.collect(), slots.collect(), map.sentence(target));
    LaneMap { warp: map.warp, unit: map.unit, lanes, slots, caption: map.caption, sentence }
}
