//! `check --format json`. Fields may be added, but never removed or changed within a version.

use anyhow::Result;
use gpulint_engine::{Finding, Outcome, Problem, Severity, Span};
use serde::Serialize;

use crate::output::Document;
use crate::sources::{CharacterRange, SourceFiles};

#[derive(Serialize)]
struct Findings<'a> {
    version: u32,
    diagnostics: Vec<Diagnostic<'a>>,
    #[serde(flatten)]
    run: Run<'a>,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    kernel: Option<&'a str>,
    #[serde(flatten)]
    place: Place,
    label: &'a str,
    notes: &'a [String],
    help: Option<&'a str>,
    related: Vec<Related<'a>>,
    cost: f64,
    gain: Option<f64>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize)]
struct Place {
    file: String,
    #[serde(flatten)]
    region: CharacterRange,
}

/// What the JSON of `check` and of `report` both say about the run as a whole.
#[derive(Serialize)]
pub struct Run<'a> {
    coverage: Coverage<'a>,
    errors: Vec<Remark<'a>>,
    notes: Vec<Remark<'a>>,
}

#[derive(Serialize)]
struct Coverage<'a> {
    files: usize,
    kernels: usize,
    whole: usize,
    launched: usize,
    compiled: usize,
    instances_left_out: usize,
    reasons: Vec<Reason<'a>>,
}

#[derive(Serialize)]
struct Reason<'a> {
    reason: &'a str,
    kernels: usize,
}

#[derive(Serialize)]
struct Remark<'a> {
    file: Option<String>,
    line: Option<u32>,
    message: &'a str,
}

pub fn render(outcome: &Outcome, sources: &SourceFiles) -> Result<Document> {
    let diagnostics = outcome.findings.iter().map(|finding| diagnostic(finding, sources)).collect();
    Document::json(&Findings { version: 1, diagnostics, run: Run::of(outcome, sources) })
}

fn diagnostic<'a>(finding: &'a Finding, sources: &SourceFiles) -> Diagnostic<'a> {
    let place =
        |span: &Span| Place { file: sources.name(&span.file), region: sources.region(span) };
    let related = finding.related.iter();
    Diagnostic {
        rule: finding.rule,
        severity: finding.severity,
        message: &finding.message,
        kernel: finding.kernel.as_deref(),
        place: place(&finding.span),
        label: &finding.label,
        notes: &finding.notes,
        help: finding.help.as_deref(),
        related: related
            .map(|it| Related { message: &it.message, place: place(&it.span) })
            .collect(),
        cost: finding.cost,
        gain: finding.gain.estimate(),
    }
}

impl<'a> Run<'a> {
    pub fn of(outcome: &'a Outcome, sources: &SourceFiles) -> Self {
        let remark = |problem: &'a Problem| Remark {
            file: problem.file.as_ref().map(|file| sources.name(file)),
            line: problem.position.map(|position| position.line),
            message: &problem.message,
        };
        let coverage = &outcome.coverage;
        let reasons = coverage.reasons.iter();
        Self {
            coverage: Coverage {
                files: outcome.inputs.len(),
                kernels: coverage.kernels,
                whole: coverage.whole,
                launched: coverage.launched,
                compiled: coverage.compiled,
                instances_left_out: coverage.instances_left_out,
                reasons: reasons.map(|(reason, n)| Reason { reason, kernels: *n }).collect(),
            },
            errors: outcome.errors.iter().map(remark).collect(),
            notes: outcome.notes.iter().map(remark).collect(),
        }
    }
}
