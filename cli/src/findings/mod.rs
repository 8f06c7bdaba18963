//! The formats of `gpulint check`. Each is a pure function of the outcome, so it is deterministic.

mod annotations;
pub mod causes;
mod excerpt;
mod identity;
mod json;
mod line_hash;
mod sarif;
mod text;

use anyhow::Result;
use gpulint_engine::{Finding, Outcome, Severity};

pub use self::identity::FindingKey;
pub use self::json::Run;
use crate::arguments::{Check, FindingsFormat};
use crate::output::Document;
use crate::sources::SourceFiles;

pub fn render(
    options: &Check,
    outcome: &Outcome,
    shows_hints: bool,
    sources: &SourceFiles,
) -> Result<Document> {
    let findings = &outcome.findings;
    let is_profiled = options.analysis.profile.is_some();
    match options.format {
        FindingsFormat::Text => {
            let shown =
                findings.iter().filter(|finding| shows_hints || finding.severity > Severity::Hint);
            text::full(shown.collect(), is_profiled, sources).map(Document::Styled)
        }
        FindingsFormat::Concise => Ok(Document::Styled(text::concise(findings, sources))),
        FindingsFormat::Json => json::render(outcome, sources),
        FindingsFormat::Sarif => Document::json(&sarif::log(outcome, sources)),
        FindingsFormat::Github => Ok(Document::Exact(annotations::github(findings, sources))),
        FindingsFormat::Gitlab => Document::json(&annotations::gitlab(findings, sources)),
    }
}

/// The lines that follow a finding's headline: its reasons, then what to do.
fn remarks(finding: &Finding) -> impl Iterator<Item = String> {
    let notes = finding.notes.iter().map(|note| format!("note: {note}"));
    notes.chain(finding.help.iter().map(|help| format!("help: {help}")))
}

/// The headline and the remarks, for formats that have one field for all of it.
fn whole_message(finding: &Finding) -> String {
    let lines: Vec<_> = [finding.message.clone()].into_iter().chain(remarks(finding)).collect();
    lines.join("\n")
}
