//! Python files, whose kernels are looked up in the user's caches.

use serde_json::json;

use crate::harness::{Project, Run, repository};

#[test]
fn a_kernel_without_an_entry_is_counted_as_not_analysed() {
    let project = Project::new();
    let copy = |from: &str, to: &str| {
        let from = repository("corpus/triton/releases").join(from);
        Run::of(project.command("cp").arg("-r").arg(from).arg(to)).ending(0)
    };
    copy("kernels.py", "kernels.py");
    copy("3.9", "torchinductor_someone");
    let mut check = project.gpulint("check --compile never --format json kernels.py");
    check.env_clear().env("HOME", project.root()).env("TMP", project.root());
    let output = Run::of(check.env("LOGNAME", "someone")).ending(1).json();
    // `halve` is a helper, and `product` was not compiled.
    let coverage = &output["coverage"];
    assert_eq!((&coverage["kernels"], &coverage["whole"]), (&json!(2), &json!(1)));
    assert!(coverage["reasons"].to_string().contains("run it once"), "{coverage}");
}
