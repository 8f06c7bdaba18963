//! One instance on one target: its figures, charts, source and machine code.

use gpulint_engine::phrase::{percent, place, shape};
use gpulint_engine::{Feature, KernelReport};
use gpulint_present as present;
use maud::{Markup, html};

use super::{Page, listing, occupancy, prose, roofline, source};

pub(super) fn render(kernel: &KernelReport, page: Page) -> Markup {
    html! {
        @for gap in present::kernel::gaps([kernel], |span| page.sources.place(span)) {
            p.notice { "Not analysed: " (prose(&gap)) }
        }
        table.comparison {
            @for (label, text) in present::time::rows(kernel).iter().filter(|row| !row.1.is_empty()) {
                tr { th { (label) } td { (prose(text)) } }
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
            @for (label, cells) in present::kernel::resource_rows(group) {
                tr { th { (label) } @for cell in cells { td { (cell) } } }
            }
        } }
    }
}

fn tiles(kernel: &KernelReport) -> Markup {
    let (target, occupancy) = (kernel.target, kernel.occupancy());
    let words = target.words();
    let tile = |label: &str, value: &str, details: Markup| {
        html! { div { dt { (label) } dd { b { (value) } (details) } } }
    };
    html! {
        dl.tiles {
            (tile("occupancy", &percent(occupancy.fraction()), html! {
                p { (present::kernel::residents(target, &occupancy)) }
                @if let Some(limiters) = present::kernel::limiters(kernel) { p { "limited by " (limiters) } }
                @if let Some(step) = present::kernel::next_step(target, &kernel.demand()) {
                    p { (step) }
                }
            }))
            (tile(&format!("{}s", words.register), &present::kernel::register_count(kernel), html! {
                p { (present::kernel::register_details(kernel)) }
                @if let Some(local) = present::kernel::local_memory(kernel) { p.alarm { (local) } }
            }))
            (tile(words.shared_memory, &present::kernel::shared_memory(kernel), html! {
                p { "for each " (words.block) }
            }))
            (tile(words.block, &shape(kernel.block), html! {
                p { (prose(&present::kernel::block_origin(kernel, place))) }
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
                span.chip.used { "uses " (present::kernel::feature_name(feature)) } " "
            } @else {
                span.chip.unknown { "no " (present::kernel::feature_name(feature)) } " "
            }
        } }
    }
}
