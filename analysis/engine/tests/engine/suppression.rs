//! The comments that the engine writes. corpus/fixtures has those that it reads.

use crate::harness::{Project, STRIDED, edited, places};

#[test]
fn the_comment_that_is_offered_suppresses_its_finding() {
    let cases = [
        ("0;\n", "0;  // gpulint: ignore[uncoalesced-access]\n"),
        ("0; // why\n", "{\n    // gpulint: ignore[uncoalesced-access]\n    data"),
        ("0; // gpulint: ignore[slow] why\n", "ignore[slow, uncoalesced-access] why"),
    ];
    for (ending, expected) in cases {
        let mut project = Project::new(
            "select=uncoalesced-access",
            &[("k.cu", &STRIDED.replace("0;\n", ending))],
        );
        let snapshot = project.engine.snapshot();
        let fix = snapshot
            .suppression(&project.path("k.cu"), &project.open("k.cu").findings[0])
            .unwrap()
            .unwrap();
        let after = edited(&snapshot, &fix);
        drop(snapshot);
        assert!(after.contains(expected), "{after}");
        project.engine.set_buffer(&project.path("k.cu"), after.into());
        assert_eq!(project.open("k.cu").findings, []);
    }
}

#[test]
fn a_comment_in_a_header_is_used_if_any_includer_needs_it() {
    let header = STRIDED.replace("16] = 0;", "STEP] = 0; // gpulint: ignore[uncoalesced-access]");
    let user = |step| {
        format!(
            "#define STEP {step}\n#include \"k.cuh\"\n\
             void run(float* p) {{ spread<<<9, 64>>>(p); }}"
        )
    };
    let check = |step| {
        Project::new("", &[("k.cuh", &header), ("a.cu", &user(1)), ("b.cu", &user(step))]).check("")
    };
    assert_eq!(check(16).findings, []);
    assert_eq!(places(&check(1)), ["k.cuh:2 unused-suppression"]);
}
