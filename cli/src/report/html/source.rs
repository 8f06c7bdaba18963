//! A kernel's source, with its live registers on the left and its costs on the right.
//!
//! What happens inside a helper is shown on the line of the kernel that calls it. A line that has
//! figures opens to show each of them, with a lane map. Its findings stand under it.

use std::collections::{BTreeMap, BTreeSet};

use gpulint_engine::phrase::count;
use gpulint_engine::{AccessReport, BranchReport, KernelReport, LineCount, Span, Target};
use gpulint_present::access::{ratio, times};
use gpulint_present::lanes::LaneMap;
use gpulint_present::{self as present, Grade};
use maud::{Markup, html};

use super::attribution::Subject;
use super::highlight::Highlighter;
use super::inline::{chip, prose};
use super::outline::{Entry, Instance};
use super::{Page, finding, lanes};
use crate::sources::SourceFiles;
use crate::wording::one_line;

/// Of a longer kernel, only the lines around those with figures are shown.
const MOST_LINES: u32 = 600;
/// A line can call helpers that make hundreds of accesses. The costliest are shown.
const ACCESSES_FOR_EACH_LINE: usize = 8;
const LANE_MAPS_FOR_EACH_LINE: usize = 3;
const WIDEST_CODE: usize = 80;

/// What is known about one line. An access or a branch has an anchor if a finding links to it.
#[derive(Default)]
struct Figures<'a> {
    accesses: Vec<(&'a AccessReport, Option<String>)>,
    branches: Vec<(&'a BranchReport, Option<String>)>,
    spills: u32,
    findings: Vec<&'a Entry<'a>>,
}

pub(super) fn annotated(instance: &Instance, page: Page) -> Markup {
    let (kernel, sources) = (instance.report, page.sources);
    let figures = figures_by_line(instance);
    let live: BTreeMap<u32, u32> = own_lines(kernel, &kernel.live_registers).collect();
    let peak = live.values().copied().max().unwrap_or(0);
    let text = sources.text(&kernel.definition.file);
    let lines: Vec<u32> = shown_lines(kernel, &figures, text.is_some()).into_iter().collect();
    let range_of = |line: u32| text.as_ref()?.line_range(line);
    let mut ranges = lines.iter().filter_map(|&line| range_of(line));
    let shown = ranges.next().map(|first| first.start..ranges.next_back().unwrap_or(first).end);
    let highlighter =
        Highlighter::new(text.as_ref().map_or("", |text| text.text()), shown.unwrap_or(0..0));
    // The costliest line starts open, which also shows that lines can be opened.
    let worst =
        figures.iter().rev().filter_map(|(line, it)| Some((line, ratio(it.accesses.first()?.0))));
    let opened = worst.filter(|&(_, ratio)| ratio >= 2.0).max_by(|a, b| a.1.total_cmp(&b.1));
    html! {
        div.source {
            div.row.heading {
                span.live title="The 32-bit values that are live on each line" { "live" }
                span {} span { (sources.name(&kernel.definition.file)) }
                span.figures { "cost against the ideal" }
            }
            @for &line in &lines {
                @let cells = html! {
                    (live_gauge(live.get(&line).copied(), peak))
                    span.number { (line) }
                    code { (highlighter.line(range_of(line).unwrap_or(0..0))) }
                };
                @let findings = figures.get(&line).map_or(&[][..], |it| &it.findings);
                @let anchor = findings.first().map(|_| instance.line_anchor(line));
                @if let Some(figures) = figures.get(&line).filter(|it| it.has_details()) {
                    details open[opened.is_some_and(|(opened, _)| *opened == line)] {
                        summary.row id=[anchor] { (cells) span.figures { (figures.chips()) } }
                        div.inside { (figures.details(kernel.target, page)) }
                    }
                } @else {
                    div.row id=[anchor] { (cells) }
                }
                @for entry in findings { (finding::reference(entry)) }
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

fn own_lines(kernel: &KernelReport, counts: &[LineCount]) -> impl Iterator<Item = (u32, u32)> {
    let own = counts.iter().filter(|count| count.file == kernel.definition.file);
    own.map(|count| (count.line, count.count))
}

fn figures_by_line<'a>(instance: &'a Instance) -> BTreeMap<u32, Figures<'a>> {
    let kernel = instance.report;
    let mut lines: BTreeMap<u32, Figures> = BTreeMap::new();
    let mut accesses: Vec<_> = kernel.accesses.iter().enumerate().collect();
    accesses.sort_by(|first, second| present::access::by_waste(second.1, first.1));
    for (index, access) in accesses {
        let anchor = instance.map_anchor(Subject::Access(index));
        lines.entry(access.kernel_line()).or_default().accesses.push((access, anchor));
    }
    for (index, branch) in kernel.branches.iter().enumerate() {
        let anchor = instance.map_anchor(Subject::Branch(index));
        if anchor.is_some() || present::branch::ever_splits(branch) {
            lines.entry(branch.kernel_line()).or_default().branches.push((branch, anchor));
        }
    }
    for entry in &instance.findings {
        if let Some(line) = entry.home.and_then(|home| home.line) {
            lines.entry(line).or_default().findings.push(entry);
        }
    }
    for (line, spills) in own_lines(kernel, &kernel.spill_lines) {
        lines.entry(line).or_default().spills += spills;
    }
    lines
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

impl Figures<'_> {
    fn has_details(&self) -> bool {
        !self.accesses.is_empty() || !self.branches.is_empty() || self.spills > 0
    }

    /// The worst access of each kind, the worst branch, and the spills.
    fn chips(&self) -> Markup {
        let mut kinds = BTreeSet::new();
        let worst = self.accesses.iter().filter(|(it, _)| kinds.insert((it.space, it.operation)));
        let splits = self
            .branches
            .iter()
            .filter_map(|(it, _)| it.measured.or(it.divergent))
            .reduce(f64::max);
        html! {
            @for (access, _) in worst { (access_chip(access)) }
            @if splits.is_some() {
                (chip(Grade::of_divergence(splits), &present::branch::divergence(splits)))
            }
            @if self.spills > 0 { (chip(Grade::Poor, &count(self.spills, "spill"))) }
        }
    }

    fn details(&self, target: Target, page: Page) -> Markup {
        let accesses = first_and_linked(&self.accesses, ACCESSES_FOR_EACH_LINE);
        let left_out = self.accesses.len() - accesses.len();
        html! {
            @for (index, (access, anchor)) in accesses.iter().enumerate() {
                @let deserves_map = page.maps_ideal_accesses || ratio(access) > 1.0;
                @let has_map = anchor.is_some() || (deserves_map && index < LANE_MAPS_FOR_EACH_LINE);
                div.site id=[anchor] { (access_details(access, has_map, target, page.sources)) }
            }
            @if left_out > 0 { p.muted { "And " (left_out) " more, none of them costlier." } }
            @for (branch, anchor) in first_and_linked(&self.branches, LANE_MAPS_FOR_EACH_LINE) {
                div.site id=[anchor] { (branch_details(branch, target, page.sources)) }
            }
            @if self.spills > 0 {
                p {
                    (count(self.spills, "instruction")) " here move spilled registers to or from "
                    (target.words().local_memory) "."
                }
            }
        }
    }
}

/// The first few, and any later one that has an anchor.
fn first_and_linked<T>(items: &[(T, Option<String>)], first: usize) -> Vec<&(T, Option<String>)> {
    let kept = items.iter().enumerate().filter(|(index, item)| *index < first || item.1.is_some());
    kept.map(|(_, item)| item).collect()
}

fn access_chip(access: &AccessReport) -> Markup {
    let predicted = access.cost.map_or("?".to_owned(), times);
    let mut text = format!("{} {predicted}", present::access::kind(access));
    text.extend(access.measured.map(|cost| format!(", measured {}", times(cost))));
    chip(Grade::of_cost(present::access::known_cost(access)), &text)
}

fn access_details(
    access: &AccessReport,
    has_map: bool,
    target: Target,
    sources: &SourceFiles,
) -> Markup {
    let kind = format!("{}, {} B for each lane", present::access::kind(access), access.width);
    let predicted = present::access::predicted(access, target);
    let measured = present::access::measured(access, target);
    html! {
        (site(&access.span, &access.callers, &kind, sources))
        (verdict(predicted, measured, present::access::remarks(access)))
        @if let Some(map) = has_map.then(|| LaneMap::of(access, target)).flatten() {
            (lanes::access(&map, target))
        }
    }
}

fn branch_details(branch: &BranchReport, target: Target, sources: &SourceFiles) -> Markup {
    let predicted = present::branch::divergence(branch.divergent);
    let measured = present::branch::measured(branch);
    html! {
        (site(&branch.span, &branch.callers, present::branch::kind(branch), sources))
        (verdict(predicted, measured, present::branch::remarks(branch)))
        @if let Some(split) = &branch.sample { (lanes::branch(split, target)) }
    }
}

/// The code of an access or a branch, with its place if that is in a helper.
fn site(span: &Span, callers: &[Span], kind: &str, sources: &SourceFiles) -> Markup {
    html! {
        p {
            code { (Highlighter::snippet(&one_line(&sources.code(span), WIDEST_CODE))) } " "
            small { (kind) @if !callers.is_empty() { ", at " (sources.place(span)) } }
        }
    }
}

fn verdict(predicted: String, measured: Option<String>, remarks: String) -> Markup {
    html! {
        p {
            "Predicted: " b { (prose(&predicted)) }
            @if let Some(measured) = measured { span.measured { "Measured: " b { (measured) } } }
            @if !remarks.is_empty() { " " small { (prose(&remarks)) } }
        }
    }
}
