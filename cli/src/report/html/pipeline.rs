//! A pipeline as a sequence diagram: a column for each role, and a row for each ring of barriers,
//! with an arrow from the roles that arrive to those that wait.

use gpulint_engine::phrase::place;
use gpulint_engine::{BarrierReport, PipelineReport, Span};
use gpulint_present::{self as present, capitalised};
use maud::{Markup, html};

use super::inline::prose;

/// A deeper ring is drawn with this many boxes. Its description has the number.
const MOST_STAGES: u32 = 12;

pub fn render(pipeline: &PipelineReport) -> Markup {
    let rows = present::pipeline::rows(pipeline);
    let (roles, rings) = rows.split_at(pipeline.roles.len());
    let at = |span: &Option<&Span>| html! { @if let Some(span) = span { small { (place(span)) } } };
    html! {
        div.pipeline {
            h3 { "Pipeline: " (present::pipeline::summary(pipeline)) }
            div.scrolls { table {
                thead { tr {
                    td {}
                    @for (threads, span, work) in roles {
                        th scope="col" { div.role { b { (capitalised(threads)) } p { (work) } (at(span)) } }
                    }
                } }
                tbody { @for (ring, (name, span, description)) in pipeline.barriers.iter().zip(rings) {
                    tr {
                        th scope="row" {
                            b { (prose(name)) }
                            span.stages { @for _ in 0..ring.stages.min(MOST_STAGES) { i {} } }
                            (at(span))
                            p { (description) }
                        }
                        @for role in 0..roles.len() { (crossing(ring, role)) }
                    }
                } }
            } }
        }
    }
}

/// What one role does at one ring, with the parts of the arrows that pass through its column.
fn crossing(ring: &BarrierReport, role: usize) -> Markup {
    let (arrives, waits) = (ring.arriving.contains(&role), ring.waiting.contains(&role));
    let involved = || ring.arriving.iter().chain(&ring.waiting);
    let (before, after) = (involved().any(|&it| it < role), involved().any(|&it| it > role));
    let (left, right) =
        (before && (after || arrives || waits), after && (before || arrives || waits));
    let from_left = waits && ring.arriving.iter().any(|&it| it < role);
    let from_right = waits && ring.arriving.iter().any(|&it| it > role);
    html! {
        td { div.crossing {
            i.arrow[left].head[from_left] {}
            @match (arrives, waits) {
                (true, true) => span.waits { "arrives, waits" },
                (true, false) => span.arrives { "arrives" },
                (false, true) => span.waits { "waits" },
                (false, false) => {}
            }
            i.arrow[right].head[from_right] {}
        } }
    }
}
