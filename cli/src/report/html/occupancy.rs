//! How occupancy would change with the block size, the registers or the shared memory alone.

use gpulint_engine::KernelReport;
use gpulint_engine::hardware::Occupancy;
use gpulint_engine::phrase::percent;
use maud::{Markup, html};

use super::chart::{Axis, Chart};

pub fn charts(kernel: &KernelReport) -> Markup {
    let (target, demand, words) = (kernel.target, kernel.demand(), kernel.target.words());
    let chart = |subject: String, curve: Vec<(u32, Occupancy)>, now: f64| {
        let most = curve.last().map_or(1, |&(amount, _)| amount.next_multiple_of(4));
        let ticks = (0..=most).step_by(most.next_power_of_two().div_ceil(4) as usize);
        let ticks = ticks.map(|amount| (amount.into(), amount.to_string()));
        let shares = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| (share, percent(share)));
        let chart = Chart {
            title: format!("Occupancy by {subject}"),
            x: Axis { from: 0.0, to: most.into(), ticks: ticks.collect() },
            y: Axis { from: 0.0, to: 1.0, ticks: shares.into() },
            line: corners(&curve),
            mark: (now, kernel.occupancy().fraction()),
            caption: String::new(),
        };
        chart.render()
    };
    let by_block_size = target.occupancy_by_block_size(&demand);
    let by_registers = target.occupancy_by_registers(&demand);
    let by_shared_memory = target.occupancy_by_shared_kilobytes(&demand);
    let kilobytes = demand.shared_bytes as f64 / 1024.0;
    html! {
        (chart(format!("{} size", words.block), by_block_size, demand.threads.into()))
        (chart(format!("{}s", words.register), by_registers, demand.registers.into()))
        (chart(format!("KB of {}", words.shared_memory), by_shared_memory, kilobytes))
    }
}

/// The first and last point of each level stretch, which draw the same line as all of them.
fn corners(curve: &[(u32, Occupancy)]) -> Vec<(f64, f64)> {
    let levels = curve.chunk_by(|first, second| first.1.warps_per_sm == second.1.warps_per_sm);
    let ends = levels.flat_map(|level| [&level[0], &level[level.len() - 1]]);
    ends.map(|(amount, occupancy)| (f64::from(*amount), occupancy.fraction())).collect()
}
