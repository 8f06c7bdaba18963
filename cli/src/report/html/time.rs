//! A kernel's time and bound, the load on each unit, and its roofline, side by side.

use gpulint_engine::{Bound, Estimate, HardwareUnit, KernelReport};
use gpulint_present::{self as present, capitalised, percent};
use maud::{Markup, html};

use super::inline::{meter, prose};
use super::roofline;

pub fn render(kernel: &KernelReport, has_roofline: bool) -> Markup {
    let (Some(time), Some(headline)) = (&kernel.time, present::time::headline(kernel)) else {
        return html! { p.notice.unknown { "There is no estimate of this kernel's time." } };
    };
    // The headline starts with the time or else with the bound, which is set large.
    let bound = present::time::bound(kernel).map(|bound| format!("bound by {bound}"));
    let lead = present::time::microseconds(kernel).or(bound).unwrap_or_default();
    let (lead, rest) = headline.strip_prefix(&lead).map_or(("", &*headline), |rest| (&lead, rest));
    let rows = present::time::rows(kernel);
    let row = |wanted: &str| rows.iter().find(|(label, text)| *label == wanted && !text.is_empty());
    let shown_apart = ["time", "load", "next step"];
    let facts =
        rows.iter().filter(|(label, text)| !shown_apart.contains(label) && !text.is_empty());
    html! {
        div.time {
            div {
                h3 { "Time" }
                p.headline { b.words[!time.estimate.is_sized] { (capitalised(lead)) } (rest) }
                @if let Some((label, step)) = row("next step") {
                    h3 { (capitalised(label)) }
                    p.step { (capitalised(step)) }
                }
            }
            div { h3 { "Load, against each unit's peak" } (loads(&time.estimate)) }
            @if has_roofline { (roofline::chart(kernel)) }
            dl.facts { @for (label, text) in facts { div { dt { (capitalised(label)) } " " dd { (prose(text)) } } } }
        }
    }
}

/// Every unit has the same row in every kernel, so that two can be compared at a glance.
fn loads(estimate: &Estimate) -> Markup {
    html! {
        ul.loads {
            @for (unit, load) in HardwareUnit::ALL.into_iter().zip(estimate.loads) {
                li.bounding[estimate.bound == Bound::Unit(unit)] {
                    span { (present::time::unit_name(unit)) } (meter(load)) span { (percent(load.abs())) }
                }
            }
        }
    }
}
