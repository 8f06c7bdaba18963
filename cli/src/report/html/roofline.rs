//! The roofline chart, on logarithmic axes, with the kernel at the rate that its time gives.

use gpulint_engine::{Estimate, KernelReport, Roofline};
use gpulint_present::{self as present, sentence};
use maud::{Markup, html};

use super::chart::{Axis, Chart};

/// The powers of ten at the ends of the intensity axis.
const LEAST: i32 = -2;
const MOST: i32 = 3;
/// The most powers of ten that the rate's axis has room for.
const MOST_DECADES: i32 = 6;

pub fn chart(kernel: &KernelReport) -> Markup {
    match (kernel.roofline(), &kernel.time) {
        (Ok(roofline), Some(time)) => drawn(roofline, &time.estimate).render(),
        (reason, _) => html! {
            figure.chart { h3 { "Roofline" } p.empty { (sentence(reason.err().unwrap_or_default())) } }
        },
    }
}

fn drawn(roofline: Roofline, estimate: &Estimate) -> Chart {
    let peak = (roofline.peak_gigaflops / 1000.0).log10();
    let ridge = roofline.ridge().log10();
    let roof = |intensity: f64| (intensity, peak - (ridge - intensity).max(0.0));
    let (intensity, ceiling) = roof(roofline.intensity.log10().clamp(LEAST.into(), MOST.into()));
    let teraflops = estimate.flops.max(estimate.tensor_flops) / estimate.microseconds / 1e6;
    let rate = teraflops.log10().min(ceiling);
    let top = peak.ceil() as i32;
    let bottom = (roof(LEAST.into()).1.min(rate).floor() as i32).max(top - MOST_DECADES);
    Chart {
        title: "Roofline: TFLOP/s by FLOP/B".to_owned(),
        x: decades(LEAST, MOST),
        y: decades(bottom, top),
        line: [LEAST.into(), ridge, MOST.into()].map(roof).into(),
        mark: (intensity, rate),
        caption: sentence(&present::charts::roofline(roofline)),
    }
}

fn decades(least: i32, most: i32) -> Axis {
    let ticks = (least..=most).map(|power| (power.into(), 10f64.powi(power).to_string()));
    Axis { from: least.into(), to: most.into(), ticks: ticks.collect() }
}
