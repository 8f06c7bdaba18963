//! The report for a terminal: each kernel with a column for each target, then one table of all.

use std::collections::BTreeMap;

use anstyle::Style;
use gpulint_engine::phrase::{place, shape};
use gpulint_engine::{KernelReport, Outcome, Space, Span};
use gpulint_present::kernel::full_name;
use gpulint_present::{self as present, Grade};

use super::across_targets;
use crate::output::{BOLD, DIM, RED, YELLOW, paint, printable};
use crate::sources::SourceFiles;
use crate::table::Table;
use crate::wording::one_line;

const WIDEST_CODE: usize = 40;
const WIDEST_NAME: usize = 48;

pub fn render(outcome: &Outcome, sources: &SourceFiles) -> String {
    let mut text = String::new();
    let groups = across_targets(&outcome.kernels);
    for group in &groups {
        let kernel = group[0];
        text += &format!(
            "{}  {}\n  block {}, {}\n",
            paint(BOLD, full_name(kernel)),
            printable(&sources.place(&kernel.span)),
            shape(kernel.block),
            printable(&present::kernel::block_origin(kernel, place)),
        );
        text += &resources(group).render("  ");
        text += &gaps(group, sources);
        text += &pipeline(kernel, sources);
        text += &lines(group, sources);
        text.push('\n');
    }
    for binary in &outcome.binaries {
        text += &format!("{} holds\n", paint(BOLD, sources.name(&binary.path)));
        text.extend(
            present::binary::contents(binary).map(|line| format!("  {}\n", printable(&line))),
        );
        text.push('\n');
    }
    if groups.len() > 1 {
        text += &overview(&groups.concat(), sources).render("");
        text.push('\n');
    }
    text
}

fn resources(group: &[&KernelReport]) -> Table {
    let mut table = Table::default();
    for (label, cells) in present::kernel::resource_rows(group) {
        let cells = cells.iter().map(|cell| printable(cell).into_owned());
        table.row([paint(DIM, label)].into_iter().chain(cells));
    }
    table
}

fn gaps(group: &[&KernelReport], sources: &SourceFiles) -> String {
    let gaps = present::kernel::gaps(group.iter().copied(), |span| sources.place(span));
    let line = |gap: &String| format!("  {} {}\n", paint(YELLOW, "not analysed:"), printable(gap));
    gaps.iter().map(line).collect()
}

fn pipeline(kernel: &KernelReport, sources: &SourceFiles) -> String {
    let Some(pipeline) = &kernel.pipeline else { return String::new() };
    let mut table = Table::default();
    for (name, span, description) in present::pipeline::rows(pipeline) {
        let place = span.map(|span| sources.place(span)).unwrap_or_default();
        table.row([printable(&name).into_owned(), paint(DIM, printable(&place)), description]);
    }
    format!(
        "\n  {} {}\n{}",
        paint(DIM, "pipeline:"),
        present::pipeline::summary(pipeline),
        table.render("    ")
    )
}

/// An access or a branch, in the order of the kernel's body.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Site<'a> {
    /// The calls that lead to it, outermost first, and then its own span.
    path: Vec<&'a Span>,
    kind: String,
}

/// What one target says about a site.
struct Figures {
    grade: Grade,
    predicted: String,
    measured: Option<String>,
    remarks: String,
}

fn sites<'a>(kernel: &'a KernelReport) -> impl Iterator<Item = (Site<'a>, Figures)> {
    let site = |span, callers: &'a [Span], kind| Site {
        path: callers.iter().rev().chain([span]).collect(),
        kind,
    };
    let accesses = kernel.accesses.iter().map(move |access| {
        let kind = format!("{}, {} B", present::access::kind(access), access.width);
        let figures = Figures {
            grade: Grade::of_cost(access.cost.ok()),
            predicted: present::access::predicted(access, kernel.target),
            measured: present::access::measured(access, kernel.target),
            remarks: present::access::remarks(access),
        };
        (site(&access.span, &access.callers, kind), figures)
    });
    let branches = kernel.branches.iter().filter(|branch| present::branch::ever_splits(branch));
    accesses.chain(branches.map(move |branch| {
        let figures = Figures {
            grade: Grade::of_divergence(branch.divergent),
            predicted: present::branch::divergence(branch.divergent),
            measured: present::branch::measured(branch),
            remarks: present::branch::remarks(branch),
        };
        (site(&branch.span, &branch.callers, present::branch::kind(branch).to_owned()), figures)
    }))
}

fn lines(group: &[&KernelReport], sources: &SourceFiles) -> String {
    // Compiled code can have several instructions at one site; the worst one speaks for them.
    let mut rows: BTreeMap<Site, BTreeMap<usize, Figures>> = BTreeMap::new();
    for (column, kernel) in group.iter().enumerate() {
        for (site, figures) in sites(kernel) {
            let row = rows.entry(site).or_default();
            if row.get(&column).is_none_or(|other| figures.grade > other.grade) {
                row.insert(column, figures);
            }
        }
    }
    if rows.is_empty() {
        return String::new();
    }
    let all_figures = || rows.values().flat_map(BTreeMap::values);
    let has_profile = all_figures().any(|figures| figures.measured.is_some());

    let mut table = Table::default();
    let targets = group.iter().map(|kernel| format!("{}, per request", kernel.target));
    let headings = ["line", "what", "code"].map(String::from).into_iter().chain(targets);
    let headings = headings.chain(has_profile.then(|| "measured".to_owned()));
    table.row(headings.map(|heading| paint(DIM, heading)));
    for (Site { path, kind }, columns) in &rows {
        let (span, outermost) = (path[path.len() - 1], path[0]);
        let callers = if path.len() > 1 { std::slice::from_ref(outermost) } else { &[] };
        let mut cells = vec![
            printable(&present::kernel::line_in(group[0], span, callers)).into_owned(),
            kind.clone(),
            printable(&one_line(&sources.code(span), WIDEST_CODE)).into_owned(),
        ];
        cells.extend((0..group.len()).map(|column| match columns.get(&column) {
            Some(figures) => paint(grade_style(figures.grade), &figures.predicted),
            None => paint(DIM, "-"),
        }));
        cells.push(columns.values().find_map(|it| it.measured.clone()).unwrap_or_default());
        let remarks = columns.values().map(|it| &it.remarks).find(|remarks| !remarks.is_empty());
        cells.extend(remarks.map(|remarks| paint(DIM, remarks)));
        table.row(cells);
    }
    format!("\n{}", table.render("  "))
}

fn overview(kernels: &[&KernelReport], sources: &SourceFiles) -> Table {
    let mut table = Table::with_numbers(&[3, 5, 6, 7, 8, 9, 10]);
    let headings = [
        "kernel",
        "at",
        "target",
        "time",
        "bound",
        "block",
        "registers",
        "shared",
        "occupancy",
        "worst global",
        "worst shared",
    ];
    table.row(headings.map(|heading| paint(BOLD, heading)));
    for kernel in kernels {
        let worst = |space| match present::access::worst_cost(kernel, space) {
            Some(cost) => {
                paint(grade_style(Grade::of_cost(Some(cost))), present::access::times(cost))
            }
            None => paint(DIM, "-"),
        };
        table.row([
            printable(&one_line(&kernel.display_name(), WIDEST_NAME)).into_owned(),
            printable(&sources.place(&kernel.span)).into_owned(),
            kernel.target.to_string(),
            present::time::microseconds(kernel).unwrap_or_else(|| paint(DIM, "-")),
            kernel
                .time
                .as_ref()
                .map_or_else(|| paint(DIM, "-"), |time| time.estimate.bound.as_str().to_owned()),
            present::kernel::block_shape(kernel),
            present::kernel::register_count(kernel),
            present::kernel::shared_total(kernel),
            present::kernel::occupancy(kernel),
            worst(Space::Global),
            worst(Space::Shared),
            if kernel.incomplete.is_empty() { String::new() } else { paint(YELLOW, "in part") },
        ]);
    }
    table
}

fn grade_style(grade: Grade) -> Style {
    match grade {
        Grade::Unknown => DIM,
        Grade::Good => Style::new(),
        Grade::Fair => YELLOW,
        Grade::Poor => RED,
    }
}
