//! The kinds of bug that real projects fix, each beside its mended twin; and overruns as memcheck sees them.

use serde_json::Value;

use crate::harness::{Project, repository};

const SEVERITIES: [&str; 3] = ["hint", "warning", "error"];

fn rank(severity: &str) -> Option<usize> {
    SEVERITIES.iter().position(|&it| it == severity)
}

fn names_line(finding: &Value, line: usize) -> bool {
    finding["line"] == line
        || finding["related"].as_array().unwrap().iter().any(|it| it["line"] == line)
}

/// A line that ends in `expect: RULE LEVEL` has such a finding, and that rule reports nothing else at that level.
#[test]
fn each_bug_is_found_and_its_twin_is_quiet() {
    let project = Project::new().with_corpus("bugs");
    for entry in std::fs::read_dir(repository("corpus/bugs")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let text = project.read(&file);
        let flags =
            text.lines().find_map(|line| line.strip_prefix("// flags: ")).unwrap_or_default();
        let findings = project.check(format!("{flags} {file}").trim());
        let expected: Vec<_> = (1..)
            .zip(text.lines())
            .filter_map(|(number, line)| {
                Some((number, line.split_once("// expect: ")?.1.split_once(' ')?))
            })
            .collect();
        assert!(!expected.is_empty(), "{file}");
        for &(line, (rule, least)) in &expected {
            let is_of_kind = |it: &&Value| {
                it["rule"] == rule && rank(it["severity"].as_str().unwrap()) >= rank(least)
            };
            let mut found = findings.iter().filter(is_of_kind);
            assert!(found.clone().any(|it| names_line(it, line)), "{file}:{line}: {findings:#?}");
            assert!(
                found.all(|it| expected.iter().any(|own| names_line(it, own.0))),
                "{file}: {findings:#?}"
            );
        }
    }
}

#[test]
fn memcheck_agrees_on_overruns() {
    let project = Project::new().with_corpus("memcheck");
    let results = std::fs::read_to_string(repository("corpus/memcheck/results.jsonl")).unwrap();
    for row in results.lines().map(|row| serde_json::from_str::<Value>(row).unwrap()) {
        let (program, lines) = (row["program"].as_str().unwrap(), row["lines"].as_array().unwrap());
        let findings = project
            .check(&format!("--select global-out-of-bounds -DWRONG={} {program}", row["wrong"]));
        assert_eq!([findings.is_empty(), lines.is_empty()], [row["wrong"] == 0; 2], "{row}");
        assert!(
            findings.iter().all(|it| it["severity"] == "error" && lines.contains(&it["line"])),
            "{row}"
        );
    }
    assert_eq!(results.lines().count(), 20);
}
