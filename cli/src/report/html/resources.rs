//! What a kernel takes of a multiprocessor, and which hardware it uses.

use gpulint_engine::phrase::{place, shape};
use gpulint_engine::{Feature, KernelReport};
use gpulint_present::{self as present, capitalised};
use maud::{Markup, html};

use super::inline::prose;
use super::occupancy;

pub fn tiles(kernel: &KernelReport) -> Markup {
    let (target, words) = (kernel.target, kernel.target.words());
    let tile = |label: &str, value: &str, details: Markup| {
        html! { div { dt { (capitalised(label)) } dd { b { (value) } (details) } } }
    };
    html! {
        dl.tiles {
            (tile("occupancy", &present::kernel::occupancy(kernel), html! {
                p { (present::kernel::residents(target, &kernel.occupancy())) }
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
        (features(kernel))
    }
}

pub fn charts(kernel: &KernelReport) -> Markup {
    html! {
        details.appendix {
            summary { "Occupancy " small { "as one resource varies" } }
            div.charts { (occupancy::charts(kernel)) }
        }
    }
}

/// Tensor cores and async copies are listed even where absent, because that is worth knowing.
fn features(kernel: &KernelReport) -> Markup {
    let mut listed = kernel.features.clone();
    if kernel.incomplete.is_empty() {
        listed.insert(Feature::TensorCores);
        listed.extend((!listed.contains(&Feature::BulkCopy)).then_some(Feature::AsyncCopy));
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
