//! The roofline chart, on logarithmic axes.

use gpulint_engine::KernelReport;
use maud::{Markup, html};

use super::chart::{Axis, Chart};

const TITLE: &str = "Roofline: TFLOP/s by FLOP/B";
/// The powers of ten at the ends of the intensity axis.
const LEAST: i32 = -2;
const MOST: i32 = 3;

pub fn chart(kernel: &KernelReport) -> Markup {
    let roofline = match kernel.roofline() {
        Ok(roofline) => roofline,
        Err(reason) => {
            return html! {
                figure.chart { h4 { "Roofline" } p.empty { "Not drawn: " (reason) "." } }
            };
        }
    };
    let peak = (roofline.peak_gigaflops / 1000.0).log10();
    let ridge = roofline.ridge().log10();
    let under_roof = |intensity: f64| (intensity, peak - (ridge - intensity).max(0.0));
    let bottom = under_roof(LEAST.into()).1.floor() as i32;
    let unknowns = if roofline.is_assumed { " Unknown sizes were assumed." } else { "" };
    let chart = Chart {
        title: TITLE.to_owned(),
        x: decades(LEAST, MOST),
        y: decades(bottom, peak.ceil() as i32),
        line: [LEAST.into(), ridge, MOST.into()].map(under_roof).into(),
        mark: under_roof(roofline.intensity.log10().clamp(LEAST.into(), MOST.into())),
        caption: format!(
            "{}. The bytes are those that reach memory.{unknowns}",
            gpulint_present::charts::roofline(roofline)
        ),
    };
    chart.render()
}

fn decades(least: i32, most: i32) -> Axis {
    let ticks = (least..=most).map(|power| (power.into(), 10f64.powi(power).to_string()));
    Axis { from: least.into(), to: most.into(), ticks: ticks.collect() }
}
