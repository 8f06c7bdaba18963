//! The side bar: the page's parts, and then the kernels by file.

use gpulint_engine::phrase::count;
use maud::{Markup, html};

use super::contents::{Contents, Definition};
use crate::sources::SourceFiles;

pub fn render(contents: &Contents, sources: &SourceFiles) -> Markup {
    let file_of = |definition: &Definition| definition.reports[0].span.file.clone();
    html! {
        nav aria-label="Contents" {
            a.brand href="#top" { "gpulint" }
            a.part href="#priorities" { "What to fix first" }
            @if !contents.definitions.is_empty() { a.part href="#overview" { "All kernels" } }
            @if contents.outside_kernels().next().is_some() {
                a.part href="#host" { "Host code and project" }
            }
            @for in_file in contents.definitions.chunk_by(|a, b| file_of(a) == file_of(b)) {
                @let name = sources.name(&file_of(&in_file[0]));
                p title=(name) { (name.rsplit('/').next().unwrap_or_default()) }
                @for definition in in_file { (link(definition)) }
            }
        }
    }
}

fn link(definition: &Definition) -> Markup {
    let findings = || definition.instances.iter().flat_map(|instance| &instance.findings);
    html! {
        a href={ "#" (definition.anchor()) } {
            span { (definition.reports[0].name) }
            @if let Some(worst) = findings().map(|entry| entry.finding.severity).max() {
                @let total = findings().count();
                b.chip.(worst.as_str()) title=(count(total, "finding")) { (total) }
            }
        }
    }
}
