//! A kernel's PTX and machine code, with the source line above each run of instructions.

use gpulint_engine::hardware::Vendor;
use gpulint_engine::phrase::{count, place};
use gpulint_engine::{KernelReport, ListingLine, Span};
use maud::{Markup, html};

use crate::output::printable;
use crate::sources::SourceFiles;
use crate::wording::one_line;

/// Unrolled kernels can have tens of thousands, which would be most of the page.
const MOST_LINES: usize = 3000;
const WIDEST_CODE: usize = 100;

pub fn render(kernel: &KernelReport, sources: &SourceFiles) -> Markup {
    let machine = match kernel.target.vendor() {
        Vendor::Nvidia => "SASS",
        Vendor::Amd => "ISA",
    };
    html! {
        @for (title, lines) in [("PTX", &kernel.listing.ptx), (machine, &kernel.listing.machine)] {
            @if !lines.is_empty() {
                details.appendix.listing {
                    summary { (title) " " small { (count(lines.len(), "line")) } }
                    pre { (instructions(lines, kernel, sources)) }
                }
            }
        }
    }
}

fn instructions(lines: &[ListingLine], kernel: &KernelReport, sources: &SourceFiles) -> Markup {
    let origin = |line: &ListingLine| kernel.listing.stack(line).first();
    let line_of = |line: &ListingLine| origin(line).map(|span| (&span.file, span.start.line));
    let shown = &lines[..lines.len().min(MOST_LINES)];
    html! {
        @for run in shown.chunk_by(|first, second| line_of(first) == line_of(second)) {
            @if let Some(span) = origin(&run[0]) { span.comment { (quote(span, sources)) } "\n" }
            @for line in run {
                @if !line.text.ends_with(':') { "    " }
                (printable(&line.text)) "\n"
            }
        }
        @if shown.len() < lines.len() {
            span.comment { "and " (count(lines.len() - shown.len(), "more line")) }
        }
    }
}

/// A span's place, and the line that it starts on.
fn quote(span: &Span, sources: &SourceFiles) -> String {
    let text = sources.text(&span.file);
    let code = text.as_ref().and_then(|text| text.line(span.start.line)).unwrap_or_default();
    printable(&format!("{}  {}", place(span), one_line(code, WIDEST_CODE))).into_owned()
}
