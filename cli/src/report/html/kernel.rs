//! A kernel's section, with each of its instances.

use gpulint_engine::KernelReport;
use gpulint_present as present;
use maud::{Markup, html};

use super::contents::{Definition, ListedInstance};
use super::inline::{self, prose};
use super::{Page, finding, listing, pipeline, resources, source, time};
use crate::output::printable;
use crate::report::across_targets;

/// Of a template's other instances, those without findings have no source and no charts.
const INSTANCES_IN_FULL: usize = 4;

pub(super) fn section(definition: &Definition, page: Page) -> Markup {
    let first = &definition.reports[0];
    html! {
        section.card.kernel id=(definition.anchor()) {
            div.title {
                h2 { code { (first.qualified_name) } }
                small { (page.sources.place(&first.span)) }
            }
            @if let [only] = definition.instances.as_slice() {
                @if !first.template_arguments.is_empty() { p { (inline::kernel_name(only)) } }
                (instance(only, true, page))
            } @else {
                (folded_instances(definition, page))
            }
        }
    }
}

fn folded_instances(definition: &Definition, page: Page) -> Markup {
    let groups = across_targets(definition.reports);
    let targets = groups.iter().map(Vec::len).max().unwrap_or(1);
    html! {
        @for (index, each) in definition.instances.iter().enumerate() {
            @let is_full = index < INSTANCES_IN_FULL * targets || !each.findings.is_empty();
            @let group = groups.iter().find(|group| group.iter().any(|it| std::ptr::eq(*it, each.report)));
            details.instance open[index == 0] {
                summary { (headline(each, definition)) }
                div id=(each.anchor()) {
                    (instance(each, is_full, page))
                    @if let Some(group) = group.filter(|group| is_full && group.len() > 1) {
                        (comparison(group))
                    }
                }
            }
        }
    }
}

fn headline(instance: &ListedInstance, definition: &Definition) -> Markup {
    let kernel = instance.report;
    html! {
        (inline::kernel_name(instance))
        span.variant { (inline::variant(kernel, definition.reports)) }
        span.outcome {
            (inline::tally(instance.severities()))
            @if let Some(time) = present::time::microseconds(kernel) { span.duration { (time) } }
        }
    }
}

fn instance(instance: &ListedInstance, is_full: bool, page: Page) -> Markup {
    let kernel = instance.report;
    html! {
        @for gap in present::kernel::gaps([kernel], |span| page.sources.place(span)) {
            p.notice { "Not analysed: " (prose(&gap)) }
        }
        (time::render(kernel, is_full))
        @for entry in &instance.findings { (finding::card(entry, page.sources)) }
        @for (entry, here) in &instance.shared_findings {
            p { (finding::reference(entry, here.severity, &here.message)) " " small { "(shown in full at another instance)" } }
        }
        @if let Some(roles) = &kernel.pipeline { (pipeline::render(roles)) }
        (resources::tiles(kernel))
        @if is_full {
            (source::annotated(instance, page))
            (resources::charts(kernel))
            (listing::render(kernel, page.sources))
        } @else {
            p.muted { "The source is shown only for the worst instances. " code { "--kernel" } " picks others." }
        }
        (template_arguments(kernel))
    }
}

/// All of them, where the instance's name leaves some out.
fn template_arguments(kernel: &KernelReport) -> Markup {
    html! {
        @if present::instances::short_name(kernel).contains('…') {
            details.appendix {
                summary { "Template arguments " small { (kernel.template_arguments.len()) } }
                ol.template { @for argument in &kernel.template_arguments { li { code { (printable(argument)) } } } }
            }
        }
    }
}

/// The same instance on several targets.
fn comparison(group: &[&KernelReport]) -> Markup {
    html! {
        details.appendix {
            summary { "Targets side by side" }
            div.scrolls { table.comparison {
                @for (label, cells) in present::kernel::resource_rows(group) {
                    tr { th { (label) } @for cell in cells { td { (prose(&cell)) } } }
                }
            } }
        }
    }
}
