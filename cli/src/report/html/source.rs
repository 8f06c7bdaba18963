//! A kernel's source, with its live registers on the left and its costs on the right.
//!
//! A line that has figures opens to show them, and its findings stand under it. Long stretches with
//! neither are folded.

use std::collections::{BTreeMap, BTreeSet};

use gpulint_engine::phrase::count;
use gpulint_engine::{KernelReport, Span};
use maud::{Markup, html};

use super::contents::ListedInstance;
use super::figures::{self, Figures, own_lines};
use super::highlight::Highlighter;
use super::{Page, finding};

/// Of a longer kernel, only the lines around those with figures are shown.
const MOST_LINES: u32 = 600;
/// The lines on each side of one with figures that are never folded.
const CONTEXT: u32 = 4;
const SHORTEST_FOLD: usize = 16;

pub(super) fn annotated(instance: &ListedInstance, page: Page) -> Markup {
    let (kernel, sources) = (instance.report, page.sources);
    let figures = figures::by_line(instance);
    let live: BTreeMap<u32, u32> = own_lines(kernel, &kernel.live_registers).collect();
    let peak = live.values().copied().max().unwrap_or(0);
    let text = sources.text(&kernel.definition.file);
    let lines: Vec<u32> = shown_lines(kernel, &figures, text.is_some()).into_iter().collect();
    if lines.is_empty() {
        return Markup::default();
    }
    let range_of = |line: u32| text.as_ref()?.line_range(line);
    let mut ranges = lines.iter().filter_map(|&line| range_of(line));
    let shown = ranges.next().map(|first| first.start..ranges.next_back().unwrap_or(first).end);
    let highlighter =
        Highlighter::new(text.as_ref().map_or("", |text| text.text()), shown.unwrap_or(0..0));
    // The costliest line starts open, which also shows that lines can be opened.
    let costly = figures.iter().rev().filter(|(_, it)| it.worst_ratio() >= 2.0);
    let opened = costly.max_by(|a, b| a.1.worst_ratio().total_cmp(&b.1.worst_ratio()));
    let row = |line: u32| {
        let cells = html! {
            (live_gauge(live.get(&line).copied(), peak))
            span.number { (line) }
            code { (highlighter.line(range_of(line).unwrap_or(0..0))) }
        };
        let findings = figures.get(&line).map_or(&[][..], |it| &it.findings);
        let anchor = findings.first().map(|_| instance.line_anchor(line));
        html! {
            @if let Some(figures) = figures.get(&line).filter(|it| it.has_details()) {
                details.line open[opened.is_some_and(|(opened, _)| *opened == line)] {
                    summary.row id=[anchor] { (cells) span.figures { (figures.chips()) } }
                    div.inside { (figures.details(kernel.target, page)) }
                }
            } @else {
                div.row id=[anchor] { (cells) }
            }
            @for entry in findings {
                (finding::reference(entry, entry.finding.severity, &entry.finding.message))
            }
        }
    };
    let is_quiet = |line: u32| {
        let near = line.saturating_sub(CONTEXT)..=line.saturating_add(CONTEXT);
        !figures.is_empty() && figures.range(near).next().is_none()
    };
    html! {
        div.source {
            div.row.heading {
                span.live title="The 32-bit values that are live on each line" { "live" }
                span {} span { (sources.name(&kernel.definition.file)) }
                span.figures { "cost against the ideal" }
            }
            @for stretch in lines.chunk_by(|&a, &b| is_quiet(a) == is_quiet(b)) {
                @let rows = html! { @for &line in stretch { (row(line)) } };
                @if is_quiet(stretch[0]) && stretch.len() >= SHORTEST_FOLD {
                    details.fold {
                        summary { (count(stretch.len(), "line")) " with no access or finding" }
                        (rows)
                    }
                } @else {
                    (rows)
                }
            }
        }
    }
}

/// The number of live values, on a bar that the kernel's peak fills.
fn live_gauge(values: Option<u32>, peak: u32) -> Markup {
    html! {
        span.live.peak[values == Some(peak)] {
            @if let Some(values) = values {
                @let percent = u64::from(values) * 100 / u64::from(peak.max(1));
                i style={ "width:" (percent) "%" } {} (values)
            }
        }
    }
}

fn shown_lines(
    kernel: &KernelReport,
    figures: &BTreeMap<u32, Figures>,
    has_text: bool,
) -> BTreeSet<u32> {
    let mut lines: BTreeSet<u32> = figures.keys().copied().collect();
    if !has_text {
        return lines;
    }
    let Span { start, mut end, .. } = kernel.definition;
    if kernel.definition == kernel.span {
        // Compiled code does not say where the kernel ends.
        end.line = end.line.max(lines.last().copied().unwrap_or(0));
    }
    if end.line.saturating_sub(start.line) <= MOST_LINES {
        lines.extend(start.line.max(1)..=end.line);
    } else {
        lines.extend(figures.keys().flat_map(|&line| line.saturating_sub(2).max(1)..line));
    }
    lines
}
