//! One instance on one target: its figures, charts, source and machine code.

use gpulint_engine::phrase::{percent, shape};
use gpulint_engine::{Feature, KernelReport};
use maud::{Markup, html};

use super::{Page, listing, occupancy, prose, roofline, source};
use crate::report::phrases;

pub(super) fn render(kernel: &KernelReport, page: Page) -> Markup {
    html! {
        @for gap in &kernel.incomplete {
            p.notice {
                "Not analysed: " (prose(&gap.reason)) " at " (page.sources.place(&gap.span))
            }
        }
        (tiles(kernel))
        (features(kernel))
        div.charts { (occupancy::charts(kernel)) (roofline::chart(kernel)) }
        (source::annotated(kernel, page))
        (listing::render(kernel, page.sources))
    }
}

/// The same instance on several targets, side by side.
pub fn comparison(group: &[&KernelReport]) -> Markup {
    html! {
        div.scrolls { table.comparison {
            @for (label, cells) in phrases::resource_rows(group) {
                tr { th { (label) } @for cell in cells { td { (cell) } } }
            }
        } }
    }
}

fn tiles(kernel: &KernelReport) -> Markup {
    let (target, occupancy) = (kernel.target, kernel.occupancy());
    let words = target.words();
    let limiters = phrases::limiters(target, &occupancy);
    let tile = |label: &str, value: &str, details: Markup| {
        html! { div { dt { (label) } dd { b { (value) } (details) } } }
    };
    html! {
        dl.tiles {
            (tile("occupancy", &percent(occupancy.fraction()), html! {
                p { (phrases::residents(target, &occupancy)) }
                @if !limiters.is_empty() { p { "limited by " (limiters) } }
                @if let Some(step) = kernel.next_step() {
                    p { (phrases::next_step(target, &step)) }
                }
            }))
            (tile(&format!("{}s", words.register), &phrases::register_count(kernel), html! {
                p { (phrases::register_details(kernel)) }
                @if let Some(local) = phrases::local_memory(kernel) { p.alarm { (local) } }
            }))
            (tile(words.shared_memory, &phrases::shared_memory(kernel), html! {
                p { "for each " (words.block) }
            }))
            (tile(words.block, &shape(kernel.block), html! {
                p { (phrases::block_origin(kernel)) }
            }))
        }
    }
}

/// Tensor cores and async copies are always listed, because their absence is worth knowing.
fn features(kernel: &KernelReport) -> Markup {
    let mut listed = kernel.features.clone();
    if kernel.incomplete.is_empty() {
        listed.extend([Feature::TensorCores, Feature::AsyncCopy]);
    }
    html! {
        p.features { @for feature in listed {
            @if kernel.features.contains(&feature) {
                span.chip.used { "uses " (phrases::feature_name(feature)) } " "
            } @else {
                span.chip.unknown { "no " (phrases::feature_name(feature)) } " "
            }
        } }
    }
}
