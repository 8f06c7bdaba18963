//! The points of the occupancy charts, and the roofline in words.

use gpulint_engine::hardware::Occupancy;
use gpulint_engine::{HardwareUnit, KernelReport, Roofline};

use crate::figure;

/// Occupancy, from 0 to 1, as one resource varies and the others stay.
pub struct OccupancyCurve {
    /// `registers per thread`.
    pub resource: String,
    pub points: Vec<(f64, f64)>,
    /// Where the kernel is.
    pub current: (f64, f64),
}

pub fn occupancy_curves(kernel: &KernelReport) -> [OccupancyCurve; 3] {
    let (target, demand, words) = (kernel.target, kernel.demand(), kernel.target.words());
    let curve = |resource: String, current: f64, points: Vec<(u32, Occupancy)>| OccupancyCurve {
        resource,
        points: points.iter().map(|(amount, it)| (f64::from(*amount), it.fraction())).collect(),
        current: (current, kernel.occupancy().fraction()),
    };
    [
        curve(
            format!("threads per {}", words.block),
            demand.threads.into(),
            target.occupancy_by_block_size(&demand),
        ),
        curve(
            format!("{}s per thread", words.register),
            demand.registers.into(),
            target.occupancy_by_registers(&demand),
        ),
        curve(
            format!("KB of {}", words.shared_memory),
            demand.shared_bytes as f64 / 1024.0,
            target.occupancy_by_shared_kilobytes(&demand),
        ),
    ]
}

/// `0.25 FLOP/B, below the ridge of 26 on H100 PCIe`. It names no bound, since a cache or latency may be that.
pub fn roofline(roofline: Roofline) -> String {
    format!(
        "{}{} FLOP/B, {} the ridge of {} on {}{}",
        if roofline.is_assumed { "about " } else { "" },
        small_figure(roofline.intensity),
        if roofline.intensity < roofline.ridge() { "below" } else { "above" },
        small_figure(roofline.ridge()),
        roofline.card.title,
        match roofline.unit {
            Some(HardwareUnit::Tensor) => "'s tensor cores",
            Some(_) => " in FP64",
            None => "",
        },
    )
}

fn small_figure(value: f64) -> String {
    match value {
        ..1.0 => format!("{value:.2}"),
        100.0.. => format!("{value:.0}"),
        _ => figure(value),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn small_figures_keep_their_digits() {
        assert_eq!(
            [1005.9, 32.0, 4.26, 0.083].map(super::small_figure),
            ["1006", "32", "4.3", "0.08"]
        );
    }
}
