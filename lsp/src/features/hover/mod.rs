//! Hovers. The smallest thing under the cursor wins: an access, a branch, a launch or a kernel's
//! signature. Lines of device code also tell their live registers.

mod access;
mod branch;
mod drawing;
mod kernel;

use gpulint_engine::{Cancellable, KernelReport, LineCount, Position, Span};
use gpulint_present::{self as present, capitalised, count};
use tower_lsp::lsp_types::{self, Hover, HoverContents, MarkupContent, MarkupKind};

use crate::markdown::Markdown;
use crate::view::View;

/// A table shows this many instances and targets.
const MOST_ROWS: usize = 12;

pub(crate) fn at(view: &View, position: lsp_types::Position) -> Cancellable<Option<Hover>> {
    let at = view.locate(position);
    let mut page = Markdown::default();
    let span = match kernel::write_at_name(view, at, &mut page) {
        Some(span) => Some(span),
        None => {
            let span = access::write(view, at, &mut page)
                .or_else(|| branch::write(view, at, &mut page))
                .or_else(|| kernel::write_at_launch_or_signature(view, at, &mut page));
            write_live_registers(view, at.line, &mut page);
            span
        }
    };
    let range = span.filter(|span| span.contains(at)).map(|span| view.range(span)).transpose()?;
    let kind =
        if view.abilities.lacks_markdown { MarkupKind::PlainText } else { MarkupKind::Markdown };
    Ok(page.finish().map(|value| Hover {
        contents: HoverContents::Markup(MarkupContent { kind, value }),
        range,
    }))
}

/// The hover of the kernel around a position, with every instance, for one target or for all.
pub(crate) fn kernel_page(
    view: &View,
    position: lsp_types::Position,
    target: Option<&str>,
) -> Option<String> {
    let mut page = Markdown::default();
    let mut kernels: Vec<_> = view.kernels_on(view.locate(position).line).collect();
    kernels.retain(|kernel| target.is_none_or(|name| kernel.target.to_string() == name));
    kernel::write(view, &kernels, usize::MAX, &mut page);
    page.finish()
}

/// An access or a branch, as one kernel instance has it.
type Found<'a, T> = (&'a KernelReport, &'a T);

/// The items at the smallest span under the cursor: their own or a call that leads to them.
fn innermost<'a, T>(
    view: &'a View,
    at: Position,
    items: impl Fn(&'a KernelReport) -> &'a [T],
    place: impl Fn(&'a T) -> (&'a Span, &'a [Span]),
) -> Option<(&'a Span, Vec<Found<'a, T>>)> {
    let mut found = Vec::new();
    for kernel in &view.outcome.kernels {
        for item in items(kernel) {
            let (span, callers) = place(item);
            let span = std::iter::once(span).chain(callers).find(|span| view.touches(span, at));
            found.extend(span.map(|span| (span, (kernel, item))));
        }
    }
    let spans = found.iter().map(|&(span, _)| span);
    let smallest = spans.min_by_key(|span| (std::cmp::Reverse(span.start), span.end))?;
    found.retain(|&(span, _)| span == smallest);
    Some((smallest, found.into_iter().map(|(_, item)| item).collect()))
}

/// Where instances or targets disagree about an item, what each one says.
fn write_variants<T>(
    found: &[Found<'_, T>],
    heading: &str,
    describe: impl Fn(&Found<'_, T>) -> String,
    page: &mut Markdown,
) {
    let values: Vec<_> = found.iter().map(describe).collect();
    if values.iter().any(|value| *value != values[0]) {
        let kernels: Vec<_> = found.iter().map(|&(kernel, _)| kernel).collect();
        let rows = present::instances::labels(&kernels).into_iter().zip(values);
        let rows = present::distinct(rows.map(|(label, value)| vec![label, value]));
        let mut table = vec![vec![String::new(), heading.into()]];
        table.extend(rows.into_iter().take(MOST_ROWS));
        page.table(&table);
    }
}

fn write_live_registers(view: &View, line: u32, page: &mut Markdown) {
    let here = |counts: &[LineCount]| {
        counts.iter().find(|it| it.line == line && it.file == view.document.path).map(|it| it.count)
    };
    let live = view.outcome.kernels.iter().filter_map(|it| Some((it, here(&it.live_registers)?)));
    let Some((kernel, live)) = live.max_by_key(|&(_, live)| live) else { return };
    let about = if present::kernel::is_estimate(kernel) { "about " } else { "" };
    let mut text =
        format!("{about}{} live on this line", count(live, kernel.target.words().register));
    let peak = kernel.live_registers.iter().map(|it| it.count).max().unwrap_or(live);
    match &kernel.register_peak {
        _ if live == peak => text += ", the kernel's peak",
        Some(span) => text += &format!("; the peak is {peak}, at {}", view.describe(span)),
        None => {}
    }
    if let Some(spills) = here(&kernel.spill_lines) {
        text += &format!(". It has {}", count(spills, "spill instruction"));
    }
    page.rule();
    page.paragraph(&format!("{}.", capitalised(&text)));
}
