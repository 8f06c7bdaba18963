//! The table of all instances, the worst first.

use gpulint_engine::{KernelReport, Space};
use gpulint_present::{self as present, Grade};
use maud::{Markup, html};

use super::contents::{Contents, Definition, ListedInstance};
use super::inline::{self, chip};

pub fn render(contents: &Contents) -> Markup {
    let mut rows: Vec<_> = (contents.definitions.iter())
        .flat_map(|definition| definition.instances.iter().map(move |it| (it, definition)))
        .collect();
    rows.sort_by(|a, b| ListedInstance::worst_first(a.0, b.0));
    html! {
        section.card #overview {
            div.title {
                h2 { "All kernels" }
                small { "The worst first. Gain is that of the one change that would help most" }
            }
            div.scrolls { table.overview {
                thead { tr {
                    th { "Kernel" } th { "Findings" } th { "Gain" } th.number { "Time" } th { "Bound by" }
                    th title="The costliest global or shared access, against its ideal" { "Worst access" }
                    th.number.wide { "Registers" } th.number.wide { "Shared" } th.number { "Occupancy" }
                } }
                tbody { @for (instance, definition) in rows { (row(instance, definition)) } }
            } }
        }
    }
}

fn row(instance: &ListedInstance, definition: &Definition) -> Markup {
    let kernel = instance.report;
    let variant = inline::variant(kernel, definition.reports);
    let worst = instance.severities().max();
    html! {
        tr class=[worst.map(|severity| severity.as_str())] {
            td {
                a href={ "#" (instance.anchor()) } {
                    (inline::kernel_name(instance))
                    @if !variant.is_empty() { small { (variant) } }
                }
            }
            td {
                (inline::tally(instance.severities().filter(|&each| Some(each) == worst)))
                @if !kernel.incomplete.is_empty() { (chip(Grade::Unknown, "in part")) }
            }
            td { (inline::gain(instance.gain())) }
            td.number {
                @match present::time::microseconds(kernel) {
                    Some(time) => (time),
                    None => span.muted { "unknown" },
                }
            }
            td.bound { (present::time::bound(kernel).unwrap_or_default()) }
            td { (worst_access(kernel)) }
            td.number.wide { (present::kernel::register_count(kernel)) }
            td.number.wide { (present::kernel::shared_total(kernel)) }
            td.number { (present::kernel::occupancy(kernel)) }
        }
    }
}

fn worst_access(kernel: &KernelReport) -> Markup {
    let costs = [Space::Shared, Space::Global]
        .into_iter()
        .filter_map(|space| Some((space, present::access::worst_cost(kernel, space)?)));
    let is_all_known = kernel.incomplete.is_empty()
        && kernel.accesses.iter().all(|access| present::access::known_cost(access).is_some());
    html! {
        @match costs.max_by(|a, b| a.1.ratio().total_cmp(&b.1.ratio())) {
            Some((space, cost)) if present::access::is_above_ideal(cost) => {
                @let text = format!("{} {}", present::access::space_name(space), present::access::times(cost));
                (chip(Grade::of_cost(Some(cost)), &text))
            }
            Some(_) if is_all_known => span.muted { "ideal" },
            None if is_all_known => {}
            _ => span.muted { "unknown" },
        }
    }
}
