//! With a compiler: floors on the score, and the source analysis against that of the PTX.

use serde_json::json;

use crate::harness::{GPULINT, Project, Run, repository};
use crate::score::Score;

#[test]
#[ignore = "needs the installed tools"]
fn compiled_predictions_match_the_measured_counters() {
    let score = Score::of(Project::new().with_toolkit("cuda13"));
    println!("{score}");
    assert!(score.registers_right.percent() >= 100.0);
    assert!(score.occupancy_right.percent() >= 100.0);
    assert!(score.lines_decided.percent() >= 97.0);
    assert!(score.agreement.percent() >= 98.5);
    assert!(score.slow_lines_found.percent() >= 88.0);
    assert!(score.alarms_true.percent() >= 100.0);
}

#[test]
#[ignore = "needs the installed tools"]
fn source_and_ptx_agree_wherever_both_give_a_cost() {
    let project = Project::new().with_toolkit("cuda13").with_corpus("programs");
    let mut shell = project.command("sh");
    shell.args(["-c", r#"python3 "$0" "$1" *.cu"#]);
    shell.arg(repository("scripts/measure/agreement.py")).arg(GPULINT);
    let agreement = Run::of(&mut shell).ending(0).json();
    println!("{} accesses have a cost from both", agreement["lines"]);
    assert_eq!(agreement["failures"], json!([]));
    assert_eq!(agreement["differences"], json!([]));
    assert!(agreement["lines"].as_u64() >= Some(400));
}
