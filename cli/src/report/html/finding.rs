//! One finding in full: its code, its reasons, what to do, and links to its line and lane map.

use gpulint_engine::phrase::{count, place};
use gpulint_engine::{Severity, Span};
use gpulint_present::capitalised;
use maud::{Markup, html};

use super::attribution::only_names_instance;
use super::contents::Entry;
use super::highlight::Highlighter;
use super::inline::{self, prose};
use crate::sources::SourceFiles;

/// One cause can have dozens of places. The others are named without their code.
const RELATED_WITH_CODE: usize = 3;

pub fn card(entry: &Entry, sources: &SourceFiles) -> Markup {
    let finding = entry.finding;
    let is_evident = |note: &str| entry.home.is_some_and(|it| only_names_instance(note, it.report));
    let (quoted, named) = finding.related.split_at(finding.related.len().min(RELATED_WITH_CODE));
    html! {
        article.finding.(finding.severity.as_str()) id=(entry.anchor()) {
            div.title {
                p {
                    (inline::severity(finding.severity)) " " strong { (prose(&finding.message)) }
                    " " small { (finding.rule) }
                }
                div.links {
                    @if let (Some(anchor), Some(line)) = (entry.line_anchor(), entry.home.and_then(|it| it.line)) {
                        a href={ "#" (anchor) } { "line " (line) }
                    }
                    @if let Some(map) = entry.map_anchor() { a href={ "#" (map) } { "lane map" } }
                    (inline::gain(finding.gain))
                }
            }
            div.excerpts {
                (excerpt(&finding.span, &finding.label, sources))
                @for label in quoted { (excerpt(&label.span, &label.message, sources)) }
            }
            ul.notes {
                @for note in finding.notes.iter().filter(|note| !is_evident(note)) { li { (prose(note)) } }
                @if !named.is_empty() {
                    li { details {
                        summary { (count(named.len(), "more place")) }
                        @for label in named { p { (place(&label.span)) ": " (prose(&label.message)) } }
                    } }
                }
            }
            @if let Some(help) = &finding.help { p.help { (prose(&capitalised(help))) } }
        }
    }
}

/// A link to the card, for another place where the finding shows.
pub fn reference(entry: &Entry, severity: Severity, message: &str) -> Markup {
    html! {
        a.reference.(severity.as_str()) href={ "#" (entry.anchor()) } {
            (inline::severity(severity)) " " (prose(message))
        }
    }
}

/// The first line of a span with the span marked, and what is said about it.
fn excerpt(span: &Span, label: &str, sources: &SourceFiles) -> Markup {
    html! {
        small title=(sources.place(span)) { (place(span)) }
        div {
            @if let Some(code) = marked(span, sources) { code.excerpt { (code) } }
            @if !label.is_empty() { p { (prose(label)) } }
        }
    }
}

fn marked(span: &Span, sources: &SourceFiles) -> Option<Markup> {
    let text = sources.text(&span.file)?;
    let line = text.line_range(span.start.line)?;
    let start = (line.start + text.indentation(span.start.line).len()).min(line.end);
    let range = text.range(span);
    let from = range.start.clamp(start, line.end);
    let to = range.end.clamp(from, line.end);
    let highlighter = Highlighter::new(text.text(), line.clone());
    Some(html! {
        (highlighter.line(start..from))
        mark { (highlighter.line(from..to)) }
        (highlighter.line(to..line.end))
    })
}
