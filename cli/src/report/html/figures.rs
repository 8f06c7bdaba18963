//! The figures of one line of a kernel: as chips, and one by one with their lane maps.
//!
//! What happens inside a helper counts on the line of the kernel that calls it.

use std::collections::{BTreeMap, BTreeSet};

use gpulint_engine::phrase::count;
use gpulint_engine::{AccessReport, BranchReport, KernelReport, LineCount, Span, Target};
use gpulint_present::access::{ratio, times};
use gpulint_present::lanes::LaneMap;
use gpulint_present::{self as present, Grade};
use maud::{Markup, html};

use super::attribution::Subject;
use super::contents::{Entry, ListedInstance};
use super::highlight::Highlighter;
use super::inline::{chip, prose};
use super::{Page, lanes};
use crate::sources::SourceFiles;
use crate::wording::one_line;

/// A line can call helpers that make hundreds of accesses. The costliest are shown.
const ACCESSES_FOR_EACH_LINE: usize = 8;
const LANE_MAPS_FOR_EACH_LINE: usize = 3;
const WIDEST_CODE: usize = 80;

/// What is known about one line. An access or a branch has an anchor if a finding links to it.
#[derive(Default)]
pub struct Figures<'a> {
    accesses: Vec<(&'a AccessReport, Option<String>)>,
    branches: Vec<(&'a BranchReport, Option<String>)>,
    spills: u32,
    pub findings: Vec<&'a Entry<'a>>,
}

pub fn by_line<'a>(instance: &'a ListedInstance) -> BTreeMap<u32, Figures<'a>> {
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

/// The lines of the kernel's own file, each with its count.
pub fn own_lines(kernel: &KernelReport, counts: &[LineCount]) -> impl Iterator<Item = (u32, u32)> {
    let own = counts.iter().filter(|count| count.file == kernel.definition.file);
    own.map(|count| (count.line, count.count))
}

impl Figures<'_> {
    /// The costliest access, against its ideal.
    pub fn worst_ratio(&self) -> f64 {
        self.accesses.first().map_or(0.0, |(access, _)| ratio(access))
    }

    pub fn has_details(&self) -> bool {
        !self.accesses.is_empty() || !self.branches.is_empty() || self.spills > 0
    }

    /// The worst access of each kind, the worst branch, and the spills.
    pub fn chips(&self) -> Markup {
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

    pub(super) fn details(&self, target: Target, page: Page) -> Markup {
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
