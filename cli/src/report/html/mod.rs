//! `report --format html`: one page that needs no other file and no network.
//!
//! It has no script either, so it works in the artifact viewers of CI systems, and its content
//! security policy forbids everything but its own style sheet. Markup is built with maud, which
//! escapes all text. A link's target lies inside the `<details>` that hide it, which a browser then opens.
//!
//! | Module | Makes |
//! |---|---|
//! | [`contents`], [`attribution`] | the page's contents: kernels, their instances, and where each finding belongs |
//! | [`navigation`], [`priorities`], [`overview`] | the side bar, what to fix first, and the table of kernels |
//! | [`kernel`] | a kernel's section, from [`time`], [`finding`], [`pipeline`], [`resources`], [`source`] and [`listing`] |
//! | [`figures`] | the costs on one line of that source |
//! | [`chart`], [`roofline`], [`occupancy`], [`lanes`] | the pictures |
//! | [`inline`], [`highlight`] | prose, chips, names and code |

mod attribution;
mod chart;
mod contents;
mod figures;
mod finding;
mod highlight;
mod inline;
mod kernel;
mod lanes;
mod listing;
mod navigation;
mod occupancy;
mod overview;
mod pipeline;
mod priorities;
mod resources;
mod roofline;
mod source;
mod time;

use gpulint_engine::Outcome;
use gpulint_engine::phrase::{count, list};
use gpulint_present as present;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::contents::Contents;
use crate::findings::causes;
use crate::sources::SourceFiles;

const SECURITY_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

const STYLE: &str = concat!(
    include_str!("style/page.css"),
    include_str!("style/summary.css"),
    include_str!("style/kernel.css"),
    include_str!("style/pictures.css"),
    include_str!("style/source.css"),
);

/// Lane maps are most of a page's size. With more kernels than this, ideal accesses have none.
const MOST_KERNELS_WITH_EVERY_MAP: usize = 24;

/// What every part of the page needs to know.
#[derive(Clone, Copy)]
struct Page<'a> {
    sources: &'a SourceFiles,
    maps_ideal_accesses: bool,
}

pub fn render(outcome: &Outcome, sources: &SourceFiles) -> String {
    let findings = causes::merge(outcome.findings.clone());
    let contents = Contents::new(&outcome.kernels, &findings);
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
                style { (PreEscaped(STYLE)) }
            }
            body {
                (navigation::render(&contents, sources))
                main {
                    header #top { h1 { (subject) } (introduction(outcome, sources)) }
                    (priorities::render(&contents, outcome))
                    @if !contents.definitions.is_empty() { (overview::render(&contents)) }
                    @for binary in &outcome.binaries {
                        section.card {
                            h2 { (sources.name(&binary.path)) }
                            ul { @for line in present::binary::contents(binary) { li { (line) } } }
                        }
                    }
                    @if contents.outside_kernels().next().is_some() {
                        section.card #host {
                            h2 { "Host code and project" }
                            @for entry in contents.outside_kernels() { (finding::card(entry, sources)) }
                        }
                    }
                    @for definition in &contents.definitions { (kernel::section(definition, page)) }
                    footer { "gpulint " (env!("CARGO_PKG_VERSION")) }
                }
            }
        }
    };
    markup.into_string() + "\n"
}

fn introduction(outcome: &Outcome, sources: &SourceFiles) -> Markup {
    let coverage = &outcome.coverage;
    html! {
        p {
            (count(coverage.kernels, "kernel"))
            @if !outcome.targets.is_empty() { " for " (list(&outcome.targets)) }
            ": " (coverage.whole) " analysed whole, " (coverage.launched)
            " with the block from a launch, " (coverage.compiled) " compiled."
        }
        p.muted {
            "Figures are predictions, unless they are marked as measured. "
            "A ~ marks an estimate or an assumption. "
            (present::access::modelled_targets(&outcome.targets).unwrap_or_default())
        }
        @for error in &outcome.errors { p.notice.error { (sources.describe(error)) } }
        @if !outcome.notes.is_empty() {
            details.muted {
                summary { (count(outcome.notes.len(), "note")) " on the analysis" }
                ul { @for note in &outcome.notes { li { (inline::prose(&sources.describe(note))) } } }
            }
        }
    }
}
