//! `report --format html`: one page that needs no other file and no network.
//!
//! It has no script either, so it works in the artifact viewers of CI systems, and its content
//! security policy forbids everything but its own style sheet. Markup is built with maud, which
//! escapes all text.

mod chart;
mod highlight;
mod kernel;
mod lanes;
mod listing;
mod occupancy;
mod roofline;
mod source;

use gpulint_engine::phrase::{count, list, percent};
use gpulint_engine::{Finding, KernelReport, Outcome, Severity, Space, Span};
use gpulint_present::kernel::full_name;
use gpulint_present::{self as present, Grade};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::across_targets;
use crate::output::printable;
use crate::sources::SourceFiles;
use crate::wording::one_line;

const SECURITY_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// How many instances of one template are shown in full. The overview lists them all.
const INSTANCES_IN_FULL: usize = 4;

/// Lane maps are most of a page's size. With more kernels than this, ideal accesses have none.
const MOST_KERNELS_WITH_EVERY_MAP: usize = 24;

/// What every part of the page needs to know.
#[derive(Clone, Copy)]
struct Page<'a> {
    sources: &'a SourceFiles,
    maps_ideal_accesses: bool,
}

/// One kernel as it is written, with all its instances and findings.
struct Definition<'a> {
    anchor: String,
    reports: &'a [KernelReport],
    findings: Vec<&'a Finding>,
}

pub fn render(outcome: &Outcome, sources: &SourceFiles) -> String {
    let (definitions, other_findings) = definitions(outcome);
    let subject = match outcome.inputs.as_slice() {
        [input] => sources.name(&input.path),
        inputs => format!("GPU kernels in {}", count(inputs.len(), "file")),
    };
    let maps_ideal_accesses = outcome.kernels.len() <= MOST_KERNELS_WITH_EVERY_MAP;
    let page = Page { sources, maps_ideal_accesses };
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(SECURITY_POLICY);
                title { (subject) " · gpulint" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                (navigation(&definitions, sources))
                main {
                    header #top { h1 { (subject) } (introduction(outcome, sources)) }
                    @if !definitions.is_empty() { (overview(&definitions)) }
                    @for binary in &outcome.binaries {
                        section.card {
                            h2 { (sources.name(&binary.path)) }
                            ul { @for line in present::binary::contents(binary) { li { (line) } } }
                        }
                    }
                    @if !other_findings.is_empty() {
                        section.card {
                            h2 { "Host code and project" }
                            (findings(&other_findings, sources))
                        }
                    }
                    @for definition in &definitions { (section(definition, page)) }
                    footer { "gpulint " (env!("CARGO_PKG_VERSION")) }
                }
            }
        }
    };
    markup.into_string() + "\n"
}

/// The kernels with their findings, and the findings that belong to none of them.
fn definitions(outcome: &Outcome) -> (Vec<Definition<'_>>, Vec<&Finding>) {
    let same_kernel = |a: &KernelReport, b: &KernelReport| a.span == b.span && a.name == b.name;
    let mut definitions: Vec<_> = (outcome.kernels.chunk_by(same_kernel).zip(1..))
        .map(|(reports, n)| Definition {
            anchor: format!("kernel-{n}"),
            reports,
            findings: Vec::new(),
        })
        .collect();
    let mut others = Vec::new();
    for finding in &outcome.findings {
        let namesakes = definitions.iter_mut().rev();
        let namesakes = namesakes.filter(|it| finding.kernel.as_ref() == Some(&it.reports[0].name));
        let owner = namesakes.max_by_key(|definition| {
            let whole = &definition.reports[0].definition;
            let is_inside = |span: &Span| span.file == whole.file && whole.contains(span.start);
            let is_related = finding.related.iter().any(|label| is_inside(&label.span));
            (is_inside(&finding.span), is_related, finding.span.file == whole.file)
        });
        owner.map_or(&mut others, |owner| &mut owner.findings).push(finding);
    }
    (definitions, others)
}

fn navigation(definitions: &[Definition], sources: &SourceFiles) -> Markup {
    let file_of = |definition: &Definition| definition.reports[0].span.file.clone();
    html! {
        nav {
            a.brand href="#top" { "gpulint" }
            @for in_file in definitions.chunk_by(|a, b| file_of(a) == file_of(b)) {
                @let name = sources.name(&file_of(&in_file[0]));
                h2 title=(name) { (name.rsplit('/').next().unwrap_or_default()) }
                @for definition in in_file {
                    @let worst = definition.findings.iter().map(|finding| finding.severity).max();
                    a href={ "#" (definition.anchor) } {
                        span { (definition.reports[0].name) }
                        @if let Some(worst) = worst {
                            b.(worst.as_str()) title=(count(definition.findings.len(), "finding")) {
                                (definition.findings.len())
                            }
                        }
                    }
                }
            }
        }
    }
}

fn introduction(outcome: &Outcome, sources: &SourceFiles) -> Markup {
    let coverage = &outcome.coverage;
    let total = |severity| outcome.findings.iter().filter(|it| it.severity == severity).count();
    html! {
        p.lead {
            (count(coverage.kernels, "kernel"))
            @if !outcome.targets.is_empty() { " for " (list(&outcome.targets)) }
            ": " (coverage.whole) " analysed whole, " (coverage.launched)
            " with the block from a launch, " (coverage.compiled) " compiled."
            @for severity in [Severity::Error, Severity::Warning, Severity::Hint] {
                @if total(severity) > 0 {
                    @let name = severity.as_str();
                    " " span.chip.(name) { (count(total(severity), name)) }
                }
            }
        }
        p.muted {
            "Figures are predictions, unless they are marked as measured. "
            "A ~ marks an estimate or an assumption. "
            (present::access::modelled_targets(&outcome.targets).unwrap_or_default())
        }
        @for error in &outcome.errors { p.notice.error { (sources.describe(error)) } }
        @if !outcome.notes.is_empty() {
            details.notes {
                summary { (count(outcome.notes.len(), "note")) " on the analysis" }
                ul { @for note in &outcome.notes { li { (sources.describe(note)) } } }
            }
        }
    }
}

fn overview(definitions: &[Definition]) -> Markup {
    let worst = |kernel, space| {
        let cost = present::access::worst_cost(kernel, space);
        html! { @if let Some(cost) = cost { (chip(Grade::of_cost(Some(cost)), &present::access::times(cost))) } }
    };
    html! {
        section.card.scrolls {
            table.overview {
                thead { tr {
                    th { "Kernel" } th { "Target" } th.number { "Block" } th.number { "Registers" }
                    th.number { "Shared" } th { "Occupancy" }
                    @for space in ["global", "shared"] {
                        th.number title={ "The costliest " (space) " access, against its ideal" } {
                            "Worst " (space)
                        }
                    }
                } }
                tbody { @for definition in definitions { @for kernel in definition.reports {
                    @let occupancy = percent(kernel.occupancy().fraction());
                    tr {
                        td {
                            a href={ "#" (definition.anchor) } title=(full_name(kernel)) {
                                code { (one_line(&kernel.display_name(), 56)) }
                            }
                            @if !kernel.incomplete.is_empty() {
                                " " (chip(Grade::Unknown, "in part"))
                            }
                        }
                        td { (kernel.target) }
                        td.number { (present::kernel::block_shape(kernel)) }
                        td.number { (present::kernel::register_count(kernel)) }
                        td.number { (present::kernel::shared_total(kernel)) }
                        td { span.meter { i style={ "width:" (occupancy) } {} } (occupancy) }
                        td.number { (worst(kernel, Space::Global)) }
                        td.number { (worst(kernel, Space::Shared)) }
                    }
                } } }
            }
        }
    }
}

fn section(definition: &Definition, page: Page) -> Markup {
    let (first, sources) = (&definition.reports[0], page.sources);
    let mut instances = across_targets(definition.reports);
    instances.sort_by_key(|group| {
        let costs = [Space::Global, Space::Shared]
            .map(|space| present::access::worst_cost(group[0], space));
        std::cmp::Reverse(costs.map(Grade::of_cost).into_iter().max())
    });
    let shown: Vec<_> = instances.iter().take(INSTANCES_IN_FULL).collect();
    html! {
        section.card.kernel id=(definition.anchor) {
            h2 { code { (first.qualified_name) } " " small { (sources.place(&first.span)) } }
            (findings(&definition.findings, sources))
            @if let [only] = definition.reports {
                @if !only.template_arguments.is_empty() { p { code { (only.display_name()) } } }
                (kernel::render(only, page))
            } @else {
                @for (index, group) in shown.iter().enumerate() {
                    @if group.len() > 1 { (kernel::comparison(group)) }
                    @for (column, kernel) in group.iter().enumerate() {
                        details.instance open[index == 0 && column == 0] {
                            summary {
                                code { (kernel.display_name()) }
                                " on " (kernel.target) ", block " (present::kernel::block_shape(kernel))
                            }
                            (kernel::render(kernel, page))
                        }
                    }
                }
            }
            @if instances.len() > shown.len() {
                p.muted {
                    "The table at the top lists "
                    (count(instances.len() - shown.len(), "more instance"))
                    "; " code { "--kernel" } " picks one."
                }
            }
        }
    }
}

fn findings(findings: &[&Finding], sources: &SourceFiles) -> Markup {
    let mut ordered = findings.to_vec();
    ordered.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    html! {
        @for finding in ordered {
            div.finding.(finding.severity.as_str()) {
                p {
                    span.chip.(finding.severity.as_str()) { (finding.severity) } " "
                    strong { (prose(&finding.message)) } " "
                    small { (finding.rule) " · " (sources.place(&finding.span)) }
                }
                @if !finding.label.is_empty() { p { (prose(&finding.label)) } }
                @for note in &finding.notes { p.muted { (prose(note)) } }
                @if let Some(help) = &finding.help { p { "→ " (prose(help)) } }
            }
        }
    }
}

/// A message, with what it puts between backticks as code.
fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in printable(text).split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn chip(grade: Grade, text: &str) -> Markup {
    html! { span.chip.(grade_class(grade)) { (text) } }
}

fn grade_class(grade: Grade) -> &'static str {
    match grade {
        Grade::Unknown => "unknown",
        Grade::Good => "good",
        Grade::Fair => "fair",
        Grade::Poor => "poor",
    }
}
