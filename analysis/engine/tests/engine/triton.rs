//! The caches of several releases of Triton, as `scripts/record-triton` recorded them.

use std::path::Path;

use gpulint_engine::{Outcome, Severity};

use crate::harness::{Project, places, repository};

const WITH_IR: [&str; 4] = ["3.1", "3.3", "3.9", "3.9-binary"];
const STRIDED_LOAD: &str = "kernels.py:19 uncoalesced-access";

/// Checks a copy of some caches as one, beside a Python file that is newer than they are.
fn check(caches: &[&str], edit: impl Fn(String) -> String) -> Outcome {
    let (project, corpus) = (Project::new("arch=", &[]), repository("corpus/triton/releases"));
    let children = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    for cache in caches.iter().map(|name| corpus.join(name)) {
        for file in children(&cache).flat_map(|entry| children(&entry)) {
            let name = file.strip_prefix(&cache).unwrap().display();
            project.write(&format!("cache/{name}"), std::fs::read(&file).unwrap());
        }
    }
    project.write("kernels.py", edit(std::fs::read_to_string(corpus.join("kernels.py")).unwrap()));
    project.check("cache")
}

#[test]
fn every_release_gives_the_same_finding_for_an_unchanged_file() {
    for cache in WITH_IR.into_iter().chain(["3.3-binary"]) {
        let outcome = check(&[cache], |text| text);
        assert_eq!(places(&outcome), [STRIDED_LOAD], "{cache}: {:?}", outcome.notes);
        assert_eq!((outcome.coverage.kernels, outcome.coverage.whole), (1, 1), "{cache}");
    }
}

#[test]
fn an_amd_entry_with_only_its_binary_gives_resources_and_is_not_whole() {
    let outcome = check(&["3.9-amd-binary"], |text| text);
    let [kernel] = &outcome.kernels[..] else { panic!("{:?}", outcome.notes) };
    assert_eq!((kernel.span.start.line, kernel.block), (13, [256, 1, 1]));
    assert_eq!((outcome.coverage.compiled, outcome.coverage.whole), (1, 0));
}

#[test]
fn edits_outside_the_compiled_code_keep_an_entry() {
    for cache in WITH_IR {
        let edit = |text: String| {
            text.replace("rows * 7", "rows * 9").replace("(left, right)", "(right, left * 2)")
        };
        assert_eq!(places(&check(&[cache], edit)), [STRIDED_LOAD], "{cache}");
    }
}

#[test]
fn edits_of_the_compiled_code_leave_the_kernel_unanalysed() {
    for (old, new) in [
        ("rows * 32 +", "rows * 16 +"),
        ("rows * 32 +", "rows +"),
        ("rows * 32 +", "rows + 32 +"),
        ("return value * 0.5", "return"),
        ("    )\n\n", "    )\n    tl.store(out + rows * 64, first)\n"),
        ("import triton\n", "import os\nimport triton\n"),
    ] {
        for cache in WITH_IR {
            let outcome = check(&[cache], |text| text.replace(old, new));
            assert_eq!((outcome.kernels.len(), outcome.coverage.kernels), (0, 1), "{cache}: {new}");
            assert!(outcome.coverage.reasons[0].0.contains("has changed"), "{cache}: {new}");
        }
    }
    assert_eq!(check(&["3.3-binary"], |text| text.replace("rows * 32", "rows")).kernels, []);
}

#[test]
fn a_kernel_that_needs_too_much_shared_memory_is_an_error() {
    for caches in [&["3.9-nine-stages"][..], &["3.9-nine-stages", "3.9-two-stages"]] {
        let outcome = check(caches, |text| text);
        let errors: Vec<_> =
            outcome.findings.iter().filter(|it| it.severity == Severity::Error).collect();
        let [error] = errors[..] else { panic!("{:?}", places(&outcome)) };
        assert_eq!((error.rule, error.span.start.line), ("invalid-launch", 29));
        assert!(error.message.contains("128 KB"), "{}", error.message);
    }
}

#[test]
fn a_configuration_that_the_autotuner_passes_over_is_no_error() {
    let tuned = |text: String| {
        text.replace(
            "\n@triton.jit\ndef product",
            "@triton.autotune([], [])\n@triton.jit\ndef product",
        )
    };
    let fails = |outcome: &Outcome| outcome.findings.iter().any(|it| it.rule == "invalid-launch");
    let outcome = check(&["3.9-nine-stages", "3.9-two-stages"], tuned);
    assert_eq!((fails(&outcome), outcome.kernels.len()), (false, 1));
    assert!(fails(&check(&["3.9-nine-stages"], tuned)));
}
