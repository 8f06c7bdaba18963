//! A kernel's time, its bound and the load of each unit.

use gpulint_engine::{Bound, KernelReport};
use gpulint_present::{percent, time};

use crate::features::summary;
use crate::protocol::{Load, Time};
use crate::view::View;

pub(super) fn of(view: &View, report: &KernelReport) -> Option<Time> {
    let estimate = &report.time.as_ref()?.estimate;
    let load = |(unit, share)| Load {
        unit: time::unit_name(unit),
        share,
        percent: percent(share),
        bound: estimate.bound == Bound::Unit(unit),
    };
    Some(Time {
        value: time::microseconds(report),
        bound: time::bound(report)?,
        card: estimate.card.title,
        measured: report.time.as_ref()?.measured,
        change: summary::change(view, &[report]),
        speedup: view.saved_times.speedup(report),
        loads: time::ranked_loads(estimate).into_iter().map(load).collect(),
        next_step: time::next_step(report),
        traffic: time::traffic(estimate),
        basis: summary::basis(report),
    })
}
