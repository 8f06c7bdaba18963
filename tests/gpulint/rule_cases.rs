//! Runs `corpus/rule-cases`: each `// case:` section is linted alone, with only the rule that its
//! file is named for.

use std::fs;

use rayon::prelude::*;

use crate::harness::{Project, repository};

/// Rules that only a compiler's output can make fire.
const NEED_A_COMPILER: [&str; 1] = ["register-spill"];

pub struct Case {
    rule: String,
    /// What follows `// case: `, such as `fires: needs sm_80 [sm_75]`.
    heading: String,
    pub source: String,
}

impl Case {
    pub fn all() -> Vec<Self> {
        let mut cases = Vec::new();
        for entry in fs::read_dir(repository("corpus/rule-cases")).unwrap() {
            let path = entry.unwrap().path();
            let text = format!("\n{}", fs::read_to_string(&path).unwrap());
            for section in text.split("\n// case: ").skip(1) {
                let (heading, source) = section.split_once('\n').unwrap();
                let rule = path.file_stem().unwrap().to_str().unwrap().to_owned();
                cases.push(Self { rule, heading: heading.into(), source: format!("{source}\n") });
            }
        }
        cases
    }

    fn target(&self) -> &str {
        let named = self.heading.strip_suffix(']').and_then(|rest| rest.rsplit_once(" ["));
        named.map_or("sm_90", |(_, target)| target)
    }

    /// What went wrong, if anything did.
    fn failure(&self, project: Project) -> Option<String> {
        let Self { rule, heading, source } = self;
        let should_fire = match heading.split_once(':') {
            Some(("fires", _)) => true,
            Some(("quiet", _)) => false,
            _ => panic!("{rule}: `{heading}` starts with neither `fires:` nor `quiet:`"),
        };
        // What this rule finds, nvcc refuses to compile.
        let mode =
            if should_fire && rule == "unsupported-instruction" { "--compile auto" } else { "" };
        let arguments = format!("--arch {} --select {rule} {mode} case.cu", self.target());
        let findings = project.with_file("case.cu", source).check(&arguments);
        match findings.iter().find(|finding| finding["rule"] == **rule) {
            None if should_fire => Some(format!("{rule}: missed: {heading}")),
            Some(finding) if !should_fire => Some(format!("{rule}: {heading}: {finding}")),
            _ => None,
        }
    }
}

fn assert_all_hold(cases: &[Case], project: fn() -> Project) {
    assert!(!cases.is_empty());
    let failures: Vec<_> = cases.par_iter().filter_map(|case| case.failure(project())).collect();
    assert!(failures.is_empty(), "{} of {}:\n{}", failures.len(), cases.len(), failures.join("\n"));
}

#[test]
fn hold_from_source_alone() {
    let mut cases = Case::all();
    cases.retain(|case| !NEED_A_COMPILER.contains(&case.rule.as_str()));
    assert_all_hold(&cases, Project::new);
}

#[test]
#[ignore = "needs the installed tools"]
fn hold_with_a_compiler() {
    assert_all_hold(&Case::all(), || Project::new().with_toolkit("cuda13"));
}
