//! How occupancy would change with the block size, the registers or the shared memory alone.

use gpulint_engine::KernelReport;
use gpulint_present::charts::{OccupancyCurve, occupancy_curves};
use gpulint_present::percent;
use maud::{Markup, html};

use super::chart::{Axis, Chart};

pub fn charts(kernel: &KernelReport) -> Markup {
    html! { @for curve in occupancy_curves(kernel) { (chart(curve).render()) } }
}

fn chart(OccupancyCurve { resource, points, current }: OccupancyCurve) -> Chart {
    let most = points.last().map_or(1, |&(amount, _)| (amount as u32).next_multiple_of(4));
    let ticks = (0..=most).step_by(most.next_power_of_two().div_ceil(4) as usize);
    let ticks = ticks.map(|amount| (amount.into(), amount.to_string()));
    let shares = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| (share, percent(share)));
    // The ends of each level stretch draw the same line as all its points.
    let levels = points.chunk_by(|first, second| first.1 == second.1);
    Chart {
        title: format!("Occupancy by {resource}"),
        x: Axis { from: 0.0, to: most.into(), ticks: ticks.collect() },
        y: Axis { from: 0.0, to: 1.0, ticks: shares.into() },
        line: levels.flat_map(|level| [level[0], level[level.len() - 1]]).collect(),
        mark: current,
        caption: String::new(),
    }
}
