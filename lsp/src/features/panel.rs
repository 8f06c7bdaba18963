//! `gpulint/kernels`: all that the kernel panel draws.

use gpulint_engine::{Cancellable, KernelReport, MeanCost};
use gpulint_present::charts::{OccupancyCurve, occupancy_curves};
use gpulint_present::{access, capitalised, kernel, lanes};

use crate::protocol::{Access, Chart, Figure, Kernel, LaneMap, Slot};
use crate::view::View;

/// Unrolled and templated code can have thousands; the costliest are kept.
const MOST_ACCESSES: usize = 64;

pub(crate) fn kernels(view: &View) -> Cancellable<Vec<Kernel>> {
    view.outcome.kernels.iter().map(|report| describe(view, report)).collect()
}

fn describe(view: &View, report: &KernelReport) -> Cancellable<Kernel> {
    let launches = report.launches.iter().map(|launch| &launch.span);
    let spans =
        std::iter::once(&report.definition).chain(launches).filter(|span| view.is_here(span));
    Ok(Kernel {
        name: report.display_name(),
        ranges: spans.map(|span| view.range(span)).collect::<Cancellable<_>>()?,
        target: report.target.to_string(),
        block: gpulint_present::shape(report.block),
        block_origin: kernel::block_origin(report, |span| view.describe(span)),
        figures: figures(report),
        next_step: kernel::next_step(report.target, &report.demand()),
        incomplete: view.gaps([report]),
        charts: occupancy_curves(report).map(chart).into(),
        accesses: accesses(view, report)?,
    })
}

fn figures(report: &KernelReport) -> Vec<Figure> {
    let words = report.target.words();
    let figure =
        |label: &str, value, detail: String| Figure { label: capitalised(label), value, detail };
    let limit = kernel::limiters(report).map(|limiters| format!(", limited by {limiters}"));
    let origin = kernel::register_origin(report);
    let spills = match kernel::spills(report) {
        Some(bytes) => figure("spills", bytes, "per thread".into()),
        None => figure("spills", "?".into(), "not compiled".into()),
    };
    vec![
        figure(
            "occupancy",
            kernel::occupancy(report),
            kernel::warps(report.target, &report.occupancy()) + &limit.unwrap_or_default(),
        ),
        figure(&format!("{}s", words.register), kernel::registers(report), origin.into()),
        figure(words.shared_memory, kernel::shared_total(report), format!("per {}", words.block)),
        spills,
    ]
}

fn chart(OccupancyCurve { resource, points, current }: OccupancyCurve) -> Chart {
    Chart { title: resource, points, current }
}

fn lane_map(map: lanes::LaneMap) -> LaneMap {
    let slots = map.slots.iter().enumerate().map(|(index, slot)| Slot {
        label: index.to_string(),
        fill: slot.fill,
        wasteful: slot.is_wasteful,
    });
    let lanes = map.lanes.iter().map(|wires| wires.iter().map(|wire| wire.slot).collect());
    let (lanes, slots) = (lanes.collect(), slots.collect());
    LaneMap { warp: map.warp, unit: map.unit, lanes, slots, caption: map.caption }
}

fn accesses(view: &View, report: &KernelReport) -> Cancellable<Vec<Access>> {
    let mut accesses: Vec<_> = report.accesses.iter().collect();
    accesses.sort_by(|a, b| access::by_waste(b, a));
    accesses.truncate(MOST_ACCESSES);
    accesses.sort_by_key(|access| (access.kernel_line(), &access.span, access.operation));
    let describe = |it: &gpulint_engine::AccessReport| {
        Ok(Access {
            location: view.location(view.anchor(&it.span, &it.callers).unwrap_or(&it.span))?,
            title: access::title(it, report.target),
            summary: access::summary(it, report.target),
            ratio: access::known_cost(it).map(MeanCost::ratio),
            notes: access::notes(it, report.target),
            lane_map: lanes::LaneMap::of(it, report.target).map(lane_map),
        })
    };
    accesses.into_iter().map(describe).collect()
}
