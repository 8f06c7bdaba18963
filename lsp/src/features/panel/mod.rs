//! `gpulint/kernels`: all that the kernel panel draws.

mod accesses;
mod findings;
mod pipeline;
mod time;

use std::collections::BTreeSet;

use gpulint_engine::{Cancellable, KernelReport, phrase};
use gpulint_present::charts::{OccupancyCurve, occupancy_curves};
use gpulint_present::{capitalised, instances, kernel};
use tower_lsp::lsp_types::{Position, Range};

use super::outline;
use crate::protocol::{Chart, Figure, Kernel};
use crate::view::View;

pub(crate) fn kernels(view: &View) -> Cancellable<Vec<Kernel>> {
    let reports: Vec<_> = view.outcome.kernels.iter().collect();
    let functions = outline::functions(&view.document, view.abilities);
    let labelled = reports.iter().zip(instances::names(&reports));
    labelled.map(|(report, label)| describe(view, report, label, &functions)).collect()
}

fn describe(
    view: &View,
    report: &KernelReport,
    label: String,
    functions: &[Range],
) -> Cancellable<Kernel> {
    let launches = report.launches.iter().map(|launch| &launch.span);
    let spans =
        std::iter::once(&report.definition).chain(launches).filter(|span| view.is_here(span));
    Ok(Kernel {
        name: report.display_name(),
        short_name: instances::short_name(report),
        full_name: phrase::instance_name(&report.qualified_name, &report.template_arguments),
        label,
        ranges: spans.map(|span| view.range(span)).collect::<Cancellable<_>>()?,
        helpers: helpers(view, report, functions),
        target: report.target.to_string(),
        block: gpulint_present::shape(report.block),
        block_origin: kernel::block_origin(report, |span| view.describe(span)),
        time: time::of(view, report),
        findings: findings::of(view, report)?,
        pipeline: report.pipeline.as_ref().map(|it| pipeline::of(view, it)).transpose()?,
        figures: figures(report),
        next_step: kernel::next_step(report.target, &report.demand()),
        incomplete: view.gaps([report]),
        charts: occupancy_curves(report).map(chart).into(),
        accesses: accesses::of(view, report)?,
    })
}

/// The functions in which the kernel has code. A line that the outline puts in none stands alone.
fn helpers(view: &View, report: &KernelReport, functions: &[Range]) -> Vec<Range> {
    let own = report.definition.start.line..=report.definition.end.line;
    let is_own = |line: &u32| view.is_here(&report.definition) && own.contains(line);
    let around = |line: u32| {
        let mut lines = functions.iter().map(|range| (range.start.line, range.end.line));
        lines.find(|&(first, last)| (first..=last).contains(&line)).unwrap_or((line, line))
    };
    let lines = view.lines_of(report).filter(|line| !is_own(line));
    let helpers: BTreeSet<_> = lines.map(|line| around(line.saturating_sub(1))).collect();
    let range = |(first, last)| Range::new(Position::new(first, 0), Position::new(last, 0));
    helpers.into_iter().map(range).collect()
}

fn figures(report: &KernelReport) -> Vec<Figure> {
    let words = report.target.words();
    let figure =
        |label: &str, value, detail: String| Figure { label: capitalised(label), value, detail };
    let limit = kernel::limiters(report).map(|limiters| format!(", limited by {limiters}"));
    let origin = kernel::register_origin(report);
    let spills = match kernel::spills(report) {
        Some(bytes) => figure("spills", bytes, "per thread".into()),
        None => figure("spills", "?".into(), "not compiled".into()),
    };
    vec![
        figure(
            "occupancy",
            kernel::occupancy(report),
            kernel::warps(report.target, &report.occupancy()) + &limit.unwrap_or_default(),
        ),
        figure(&format!("{}s", words.register), kernel::registers(report), origin.into()),
        figure(words.shared_memory, kernel::shared_total(report), format!("per {}", words.block)),
        spills,
    ]
}

fn chart(OccupancyCurve { resource, points, current }: OccupancyCurve) -> Chart {
    Chart { title: resource, points, current }
}
