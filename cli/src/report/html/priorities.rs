//! What to fix first: every finding on one row, errors first and then by gain.

use gpulint_engine::phrase::{count, place};
use gpulint_engine::{Outcome, Severity};
use maud::{Markup, html};

use super::contents::{Contents, Entry};
use super::inline::{self, prose};

/// The other rows are folded, so that the table of kernels starts on the first screen.
const ROWS_IN_VIEW: usize = 8;

pub fn render(contents: &Contents, outcome: &Outcome) -> Markup {
    let severities = contents.entries.iter().map(|entry| entry.finding.severity);
    let errors = severities.clone().filter(|&severity| severity == Severity::Error).count();
    let in_view = ROWS_IN_VIEW.max(errors).min(contents.entries.len());
    let (first, rest) = contents.entries.split_at(in_view);
    let coverage = &outcome.coverage;
    html! {
        section.card #priorities {
            div.title {
                h2 { "What to fix first" }
                span { (inline::tally(severities)) }
                @if !first.is_empty() { small { "Errors, then by how much faster the kernel would run" } }
            }
            @if first.is_empty() {
                p.muted {
                    "No findings."
                    @if coverage.whole < coverage.kernels {
                        " The " (count(coverage.kernels - coverage.whole, "kernel"))
                        " not analysed whole may still have faults."
                    }
                }
            } @else {
                ol.priorities { @for entry in first { (row(entry, contents)) } }
            }
            @if !rest.is_empty() {
                details.more {
                    summary { (count(rest.len(), "more finding")) }
                    ol.priorities start=(in_view + 1) { @for entry in rest { (row(entry, contents)) } }
                }
            }
        }
    }
}

fn row(entry: &Entry, contents: &Contents) -> Markup {
    let finding = entry.finding;
    html! {
        li.(finding.severity.as_str()) {
            span { (inline::severity(finding.severity)) }
            span { (inline::gain(finding.gain)) }
            div {
                a.message href={ "#" (entry.anchor()) } { (prose(&finding.message)) }
                p.where {
                    @if let Some(instance) = entry.home.and_then(|home| contents.instance(home)) {
                        a href={ "#" (instance.anchor()) } { (inline::kernel_name(instance)) }
                    }
                    span { (finding.rule) }
                }
            }
            div.links {
                a href={ "#" (entry.line_anchor().unwrap_or(entry.anchor())) } { (place(&finding.span)) }
                @if let Some(map) = entry.map_anchor() { a href={ "#" (map) } { "lane map" } }
            }
        }
    }
}
