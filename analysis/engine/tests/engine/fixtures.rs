//! Runs corpus/fixtures, whose README describes the markers, and corpus/fixes.
//! `RULE=text` in the environment runs the fixtures whose names contain that text, and `SHOW=1`
//! prints their findings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_engine::{Detail, Engine, Finding, Rule, Safety, Severity, Writable};
use gpulint_rules::Thresholds;

use crate::harness::{edited, is_current, overrides, repository};

#[derive(Debug)]
struct Marker<'a> {
    line: u32,
    /// The first column, and the one after the last.
    columns: Option<(u32, u32)>,
    severity: Option<&'a str>,
    rule: &'a str,
    text: &'a str,
}

impl Marker<'_> {
    fn matches(&self, finding: &Finding) -> bool {
        let Finding { span, .. } = finding;
        let gains_little = finding.gain.is_below(Thresholds::default().min_gain);
        let usual = match gains_little && self.severity.is_none() {
            true => Severity::Hint,
            false => Rule::named(finding.rule).unwrap().severity,
        };
        let mut texts = [&finding.message, &finding.label]
            .into_iter()
            .chain(&finding.notes)
            .chain(&finding.help);
        finding.rule == self.rule
            && span.start.line == self.line
            && finding.severity.as_str() == self.severity.unwrap_or(usual.as_str())
            && texts.any(|text| text.contains(self.text))
            && self.columns.is_none_or(|(first, end)| {
                span.start.column == first && (span.end.line > self.line || span.end.column == end)
            })
    }
}

fn markers(source: &str) -> Vec<Marker<'_>> {
    let (mut markers, mut code_line) = (Vec::new(), 0);
    for (line, number) in source.lines().zip(1..) {
        let comment = line.trim_start().strip_prefix("//").map(str::trim_start);
        let expectations = match comment.filter(|comment| comment.starts_with('^')) {
            Some(carets) => {
                let rest = carets.trim_start_matches('^');
                let column = |rest: &str| (line.len() - rest.len() + 1) as u32;
                vec![(Some((column(carets), column(rest))), rest)]
            }
            None => {
                if !comment.is_some_and(|comment| comment.starts_with('~')) {
                    code_line = number;
                }
                line.split("//~").skip(1).map(|rest| (None, rest)).collect()
            }
        };
        markers.extend(expectations.into_iter().map(|(columns, expectation)| {
            let (head, text) = expectation.split_once(':').unwrap_or((expectation, ""));
            let mut words = head.split_whitespace().rev();
            let rule = words.next().expect("a marker names a rule");
            Marker { line: code_line, columns, severity: words.next(), rule, text: text.trim() }
        }));
    }
    markers
}

/// What is wrong with one fixture.
fn run(path: &Path) -> Vec<String> {
    let source = std::fs::read_to_string(path).unwrap();
    let name = path.file_name().unwrap().to_str().unwrap();
    let own_rule =
        name.split('.').next().and_then(Rule::named).map(|rule| format!("select={}", rule.name));
    let options = source
        .lines()
        .filter_map(|line| line.trim_start_matches("# ").strip_prefix("// gpulint-test:"));
    let options = options.flat_map(str::split_whitespace).chain(own_rule.as_deref());
    let snapshot = Engine::new(overrides(options)).snapshot();
    let inputs: [Arc<Path>; 1] = [path.into()];
    let mut outcome = snapshot.check(&inputs, Detail::Findings, &|_| {}).unwrap();
    if std::env::var_os("SHOW").is_some() {
        for Finding { span, severity, rule, message, label, notes, help, .. } in &outcome.findings {
            println!(
                "{name}:{}: {severity} {rule}: {message}\n  {label}\n  {notes:?}\n  {help:?}",
                span.start.line
            );
        }
        println!("{name}: {:?}", outcome.coverage);
    }
    let first = outcome.findings.first().cloned();
    let mut wrong: Vec<String> = outcome.errors.iter().map(ToString::to_string).collect();
    // Silence proves nothing about code that was not understood.
    let expected_gaps = || {
        source
            .lines()
            .filter_map(|line| line.trim_start_matches("# ").strip_prefix("// Not whole: "))
    };
    let gaps = outcome.coverage.reasons.iter().filter(|(reason, _)| {
        !source.contains("// Not understood") && !expected_gaps().any(|text| reason.contains(text))
    });
    wrong.extend(gaps.map(|gap| format!("{name}: not analysed: {gap:?}")));
    for marker in markers(&source) {
        match outcome.findings.iter().position(|finding| marker.matches(finding)) {
            Some(index) => drop(outcome.findings.remove(index)),
            None => wrong.push(format!("{name}:{}: missing {marker:?}", marker.line)),
        }
    }
    wrong.extend(outcome.findings.iter().map(
        |Finding { span, severity, rule, message, .. }| {
            let (line, start, end) = (span.start.line, span.start.column, span.end.column);
            format!("{name}:{line}:{start}-{end}: unexpected {severity} {rule}: {message}")
        },
    ));
    let expected = PathBuf::from(format!("{}.fixed", path.display()));
    if expected.exists() {
        let fixed = snapshot.fix_all(&inputs, Safety::Unsafe, Writable::OwnCode).unwrap();
        // A fix that is only shown is applied as an editor would.
        let shown = || Some(edited(&snapshot, snapshot.fixes(path, &first?).unwrap().first()?));
        let after = fixed.changes.first().map(|change| change.after.clone()).or_else(shown);
        if !after.is_some_and(|after| is_current(&expected, &after)) {
            wrong.push(format!(
                "{name}: the fixes do not give {name}.fixed (`UPDATE=1` rewrites it)"
            ));
        }
    }
    wrong
}

#[test]
fn every_finding_is_marked_and_every_marker_is_met() {
    run_all(false);
}

#[test]
#[ignore = "needs the installed tools"]
fn the_same_holds_of_the_fixtures_that_are_compiled() {
    run_all(true);
}

fn run_all(are_compiled: bool) {
    let only = std::env::var("RULE").unwrap_or_default();
    let folders = ["corpus/fixtures", "corpus/fixes"].into_iter();
    let entries = folders.flat_map(|folder| std::fs::read_dir(repository(folder)).unwrap());
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| {
        let is_source = path.extension().is_some_and(|it| it == "cu" || it == "hip" || it == "py");
        is_source && path.file_name().unwrap().to_string_lossy().contains(&only)
    });
    paths.sort();
    assert!(!paths.is_empty());
    paths.retain(|path| {
        String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("compile=always")
            == are_compiled
    });
    let wrong: Vec<String> = paths.iter().flat_map(|path| run(path)).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
