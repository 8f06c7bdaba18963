//! The hover of a kernel or a launch: time, bound and occupancy for each instance and target.

use gpulint_engine::hardware::Demand;
use gpulint_engine::{KernelReport, Position, Span};
use gpulint_present::{distinct, instances, kernel, percent, pipeline, shape, time};

use super::MOST_ROWS;
use crate::features::summary;
use crate::markdown::Markdown;
use crate::view::View;

const BLOCK_SIZES: [u32; 8] = [32, 64, 128, 256, 384, 512, 768, 1024];

pub(super) fn write_at_name<'a>(
    view: &'a View,
    at: Position,
    page: &mut Markdown,
) -> Option<&'a Span> {
    write_matching(view, page, |kernel| Some(&kernel.span).filter(|span| view.touches(span, at)))
}

/// Or on a call that leads to a launch, or on the lines of the definition up to the kernel's name.
pub(super) fn write_at_launch_or_signature<'a>(
    view: &'a View,
    at: Position,
    page: &mut Markdown,
) -> Option<&'a Span> {
    write_matching(view, page, |kernel| {
        let signature = kernel.definition.start.line..=kernel.span.end.line;
        let launches = kernel.launches.iter();
        let mut launches =
            launches.flat_map(|launch| std::iter::once(&launch.span).chain(&launch.callers));
        let is_on_signature = view.is_here(&kernel.span) && signature.contains(&at.line);
        launches.find(|span| view.touches(span, at)).or(is_on_signature.then_some(&kernel.span))
    })
}

fn write_matching<'a>(
    view: &'a View,
    page: &mut Markdown,
    matches: impl Fn(&'a KernelReport) -> Option<&'a Span>,
) -> Option<&'a Span> {
    let found = view.outcome.kernels.iter().filter_map(|kernel| Some((matches(kernel)?, kernel)));
    let (spans, kernels): (Vec<_>, Vec<_>) = found.unzip();
    write(view, &kernels, MOST_ROWS, page);
    spans.first().copied()
}

pub(super) fn write(view: &View, all: &[&KernelReport], most_rows: usize, page: &mut Markdown) {
    let mut kernels = all.to_vec();
    if kernels.len() > most_rows {
        kernels.sort_by(|a, b| a.occupancy().fraction().total_cmp(&b.occupancy().fraction()));
        kernels.truncate(most_rows);
    }
    if kernels.is_empty() {
        return;
    }
    let labels = instances::labels(&kernels);
    write_heading(view, all, page);
    match kernels[..] {
        [kernel] => page.list(&time_details(kernel)),
        _ => write_times(&kernels, &labels, page),
    }
    page.table(&resources(&kernels, &labels));
    page.table(&by_block_size(&kernels, &labels));

    let steps = kernels.iter().zip(&labels).filter_map(|(kernel, label)| {
        let label = if kernels.len() > 1 { format!(" for {label}") } else { String::new() };
        Some(format!(
            "To raise occupancy{label}: {}.",
            kernel::next_step(kernel.target, &kernel.demand())?
        ))
    });
    let mut sentences: Vec<_> = steps.collect();
    sentences.extend(block(view, all));
    if all.len() > kernels.len() {
        sentences.push(format!("These have the lowest occupancy of {} variants.", all.len()));
    }
    sentences.push(register_origin(view, &kernels));
    sentences
        .extend(view.gaps(all.iter().copied()).map(|gaps| format!("Not fully analysed: {gaps}.")));
    if let [kernel] = kernels[..] {
        sentences.extend(summary::basis(kernel).map(|basis| format!("The time rests on {basis}.")));
    }
    page.list(&sentences);
}

/// The name, the time and the bound.
fn write_heading(view: &View, kernels: &[&KernelReport], page: &mut Markdown) {
    let names = match distinct(kernels.iter().map(|kernel| instances::short_name(kernel))) {
        names if names.len() == 1 => names,
        _ => distinct(kernels.iter().map(|kernel| kernel.name.to_string())),
    };
    let names: Vec<_> = names.iter().take(3).map(|name| format!("`{name}`")).collect();
    let mut title = vec![names.join(", ")];
    title.extend(summary::lead(view, kernels));
    let times = kernels.iter().filter_map(|kernel| kernel.time.as_ref());
    let card = match distinct(times.map(|time| time.estimate.card.title))[..] {
        [] => format!(" · {} occupancy", kernel::occupancy_range(kernels)),
        [card] => format!(" on the {card}"),
        _ => String::new(),
    };
    page.heading(&title.join(" · "), &card);
}

fn time_details(kernel: &KernelReport) -> Vec<String> {
    let estimate = kernel.time.as_ref().map(|time| &time.estimate);
    let measured = kernel.time.as_ref().and_then(|time| time.measured);
    let rows = [
        ("Measured", measured.map(|microseconds| format!("{microseconds:.1} µs"))),
        ("Next step", time::next_step(kernel)),
        ("Load", estimate.map(time::loads)),
        ("Traffic", estimate.and_then(time::traffic)),
        ("Pipeline", kernel.pipeline.as_ref().map(pipeline::summary)),
    ];
    rows.into_iter().filter_map(|(label, text)| Some(format!("{label}: {}.", text?))).collect()
}

/// A row for each variant that has an estimate. Without sizes there is no column of times.
fn write_times(kernels: &[&KernelReport], labels: &[String], page: &mut Markdown) {
    let rows = kernels.iter().zip(labels).filter_map(|(kernel, label)| {
        let &(unit, load) = time::ranked_loads(&kernel.time.as_ref()?.estimate).first()?;
        let busiest = format!("{} {}", time::unit_name(unit), percent(load));
        let microseconds = time::microseconds(kernel).unwrap_or_else(|| "?".into());
        Some(vec![label.clone(), microseconds, time::bound(kernel)?.into(), busiest])
    });
    let mut table = vec![["", "Time", "Bound by", "Busiest unit"].map(String::from).to_vec()];
    table.extend(rows);
    if kernels.iter().all(|kernel| time::microseconds(kernel).is_none()) {
        table.iter_mut().for_each(|row| drop(row.remove(1)));
    }
    if table.len() > 1 {
        page.table(&table);
    }
}

/// The block's shape and where it comes from, if the kernels agree on it.
fn block(view: &View, kernels: &[&KernelReport]) -> Option<String> {
    let origin = |kernel: &KernelReport| kernel::block_origin(kernel, |span| view.describe(span));
    match &distinct(kernels.iter().map(|kernel| (kernel.block, origin(kernel))))[..] {
        [(block, origin)] => Some(format!("Blocks have {} threads, {origin}.", shape(*block))),
        _ => (kernels.iter().any(|kernel| !kernel.block_from.is_stated()))
            .then(|| "Some block shapes are assumed.".to_owned()),
    }
}

fn resources(kernels: &[&KernelReport], labels: &[String]) -> Vec<Vec<String>> {
    let header = ["", "Occupancy", "Limited by", "Registers", "Shared", "Spills"].map(String::from);
    let rows = kernels.iter().zip(labels).map(|(kernel, label)| {
        [
            label.clone(),
            format!(
                "{} ({})",
                kernel::occupancy(kernel),
                kernel::warps(kernel.target, &kernel.occupancy())
            ),
            kernel::limiters(kernel).unwrap_or_else(|| "nothing".into()),
            kernel::registers(kernel),
            kernel::shared_total(kernel),
            kernel::spills(kernel).unwrap_or_else(|| "?".into()),
        ]
    });
    let knows_spills = kernels.iter().any(|kernel| kernel.resources.spills.is_some());
    let columns = header.len() - usize::from(!knows_spills);
    std::iter::once(header).chain(rows).map(|row| row[..columns].to_vec()).collect()
}

/// Variants that agree at every size share a row.
fn by_block_size(kernels: &[&KernelReport], labels: &[String]) -> Vec<Vec<String>> {
    let shares = |kernel: &&KernelReport| {
        let at = |threads| kernel.target.occupancy(&Demand { threads, ..kernel.demand() });
        BLOCK_SIZES.map(|threads| percent(at(threads).fraction()))
    };
    let row =
        |label: &str, cells: [String; 8]| std::iter::once(label.into()).chain(cells).collect();
    let is_limit = kernels.iter().any(|kernel| kernel::is_occupancy_a_limit(kernel));
    let mut table = vec![row("Block size", BLOCK_SIZES.map(|size| size.to_string()))];
    match distinct(kernels.iter().map(shares)).as_slice() {
        [only] => table.push(row(if is_limit { "At most" } else { "Occupancy" }, only.clone())),
        all => table.extend(all.iter().map(|cells| {
            let mut alike =
                kernels.iter().zip(labels).filter(|(kernel, _)| shares(kernel) == *cells);
            let first = alike.next().map_or("", |(_, label)| label);
            match alike.count() {
                0 => row(first, cells.clone()),
                more => row(&format!("{first} and {more} more"), cells.clone()),
            }
        })),
    }
    table
}

fn register_origin(view: &View, kernels: &[&KernelReport]) -> String {
    let origins = kernels.iter().map(|kernel| kernel::register_origin(kernel));
    let hungriest = kernels.iter().max_by_key(|kernel| kernel.resources.registers);
    let peak = hungriest.and_then(|kernel| kernel.register_peak.as_ref());
    let peak = peak.map(|span| format!("; most are live at {}", view.describe(span)));
    format!("Registers: {}{}.", distinct(origins).join(" or "), peak.unwrap_or_default())
}
