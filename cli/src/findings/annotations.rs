//! The formats that GitHub and GitLab show on a pull or merge request.

use gpulint_engine::{Finding, Severity};
use serde_json::{Value, json};

use super::identity::fingerprints;
use super::whole_message;
use crate::output::printable;
use crate::sources::SourceFiles;

/// One workflow command for each finding.
pub fn github(findings: &[Finding], sources: &SourceFiles) -> String {
    let command = |finding: &Finding| {
        let level = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Hint => "notice",
        };
        let name = sources.name_in_checkout(&finding.span.file);
        let file = escape(&name).replace(':', "%3A").replace(',', "%2C");
        let region = sources.region(&finding.span);
        let mut place = format!("file={file},line={},endLine={}", region.line, region.end_line);
        // GitHub drops an annotation that has columns and spans several lines.
        if region.line == region.end_line {
            place += &format!(",col={},endColumn={}", region.column, region.end_column);
        }
        // The log shows only the message, so that repeats the place.
        let message = escape(&format!("{name}:{}: {}", region.line, whole_message(finding)));
        format!("::{level} title=gpulint ({}),{place}::{message}\n", finding.rule)
    };
    findings.iter().map(command).collect()
}

/// Keeps text on the line of its own command, where the runner takes it as data.
fn escape(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

/// A code quality report.
pub fn gitlab(findings: &[Finding], sources: &SourceFiles) -> Vec<Value> {
    let issue = |(finding, fingerprint): (&Finding, String)| {
        let region = sources.region(&finding.span);
        json!({
            "check_name": finding.rule,
            "description": format!("{}: {}", finding.rule, finding.message),
            "fingerprint": fingerprint,
            "severity": match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "major",
                Severity::Hint => "info",
            },
            "location": {
                "path": sources.name_in_checkout(&finding.span.file),
                "lines": { "begin": region.line, "end": region.end_line },
            },
        })
    };
    findings.iter().zip(fingerprints(findings, sources)).map(issue).collect()
}
