//! SARIF 2.1.0, for code scanning.

use std::collections::{BTreeSet, HashMap};

use gpulint_engine::{Finding, Outcome, Problem, Rule, Severity, Span};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::identity::fingerprints;
use super::line_hash::line_hashes;
use super::whole_message;
use crate::sources::{SourceFiles, path_under};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn log(outcome: &Outcome, sources: &SourceFiles) -> Value {
    let names: BTreeSet<&str> = outcome.findings.iter().map(|finding| finding.rule).collect();
    let rules: Vec<Value> = names.into_iter().filter_map(Rule::named).map(rule).collect();
    let mut hashes = HashMap::new();
    let results: Vec<Value> = (outcome.findings.iter())
        .zip(fingerprints(&outcome.findings, sources))
        .map(|(finding, fingerprint)| {
            let Span { file, start, .. } = &finding.span;
            let lines = hashes.entry(file).or_insert_with(|| {
                sources.text(file).map(|text| line_hashes(text.text())).unwrap_or_default()
            });
            let line = lines.get(start.line.saturating_sub(1) as usize).unwrap_or(&fingerprint);
            let both = json!({ "primaryLocationLineHash": line, "gpulint/v1": fingerprint });
            result(finding, both, sources)
        })
        .collect();
    let notification = |level: &str, problem: &Problem| {
        let message = message(&sources.describe(problem));
        json!({ "level": level, "message": message })
    };
    let errors = outcome.errors.iter().map(|problem| notification("error", problem));
    let notes = outcome.notes.iter().map(|problem| notification("note", problem));
    let driver = json!({ "name": "gpulint", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": driver },
            "invocations": [{
                "executionSuccessful": outcome.errors.is_empty(),
                "toolExecutionNotifications": errors.chain(notes).collect::<Vec<_>>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    })
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.summary() },
        "fullDescription": { "text": rule.summary() },
        "help": { "text": rule.documentation(), "markdown": rule.documentation() },
        "defaultConfiguration": { "enabled": rule.is_default, "level": level(rule.severity) },
        "properties": { "tags": [rule.category.title()] },
    })
}

fn result(finding: &Finding, fingerprints: Value, sources: &SourceFiles) -> Value {
    let mut location = json!({ "physicalLocation": physical_location(&finding.span, sources) });
    if let Some(kernel) = &finding.kernel {
        location["logicalLocations"] = json!([{ "name": kernel, "kind": "function" }]);
    }
    let related = finding.related.iter().enumerate().map(|(id, label)| {
        json!({
            "id": id,
            "physicalLocation": physical_location(&label.span, sources),
            "message": message(&label.message),
        })
    });
    json!({
        "ruleId": finding.rule,
        "level": level(finding.severity),
        "message": message(&whole_message(finding)),
        "locations": [location],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": fingerprints,
    })
}

fn physical_location(span: &Span, sources: &SourceFiles) -> Value {
    let name = sources.name_in_checkout(&span.file);
    let path = utf8_percent_encode(&name, ESCAPED_IN_PATHS);
    let artifact = match path_under(sources.checkout(), &span.file).is_some() {
        true => json!({ "uri": path.to_string(), "uriBaseId": "%SRCROOT%" }),
        false => json!({ "uri": format!("file:///{}", path.to_string().trim_start_matches('/')) }),
    };
    let region = sources.region(span);
    json!({
        "artifactLocation": artifact,
        "region": {
            "startLine": region.line,
            "startColumn": region.column,
            "endLine": region.end_line,
            "endColumn": region.end_column,
        },
    })
}

/// Even a plain SARIF message reads `[text](target)` as a link and `{0}` as a placeholder, and C++
/// can spell both.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (").replace('{', "{{").replace('}', "}}") })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_in_a_message_is_neither_link_nor_placeholder() {
        assert_eq!(message("`table[i](x)` or `int{0}`")["text"], "`table[i] (x)` or `int{{0}}`");
    }
}
