//! Floors on how well the source analysis predicts what an H100 measured.

use crate::harness::{Project, repository};
use crate::score::Score;

#[test]
fn source_predictions_match_the_measured_counters() {
    let score = Score::of(Project::new());
    println!("{score}");
    assert!(score.kernels_found.percent() >= 100.0);
    assert!(score.block_right.percent() >= 100.0);
    assert!(score.lines_decided.percent() >= 97.0);
    assert!(score.agreement.percent() >= 98.5);
    assert!(score.slow_lines_found.percent() >= 88.0);
    assert!(score.alarms_true.percent() >= 100.0);
    assert!(score.branches_decided.percent() >= 94.0);
    assert!(score.branch_agreement.percent() >= 100.0);
    assert!(score.occupancy_right.percent() >= 96.0);
    assert!(score.register_error_to_32.median_percent() <= 7.5);
    assert!(score.register_error_above_32.median_percent() <= 8.5);
}

/// The marked lines of `corpus/costs.cu` whose worst access is not as marked.
fn unmet_costs(project: Project) -> Vec<String> {
    let text = std::fs::read_to_string(repository("corpus/costs.cu")).unwrap();
    let kernels = project.with_file("costs.cu", &text).report("--arch sm_90 costs.cu");
    let accesses = kernels.iter().flat_map(|kernel| kernel["accesses"].as_array().unwrap());
    let marks = (1..)
        .zip(text.lines())
        .filter_map(|(line, text)| Some((line, text.split_once(";  // cost: ")?.1)));
    let marks: Vec<(u64, &str)> = marks.collect();
    assert!(marks.len() >= 10);
    let unmet = marks.into_iter().filter_map(|(line, expected)| {
        let costs = accesses.clone().filter(|access| access["line"] == line).filter_map(|access| {
            let ratio = access["cost"].as_f64()? / access["ideal"].as_f64()?;
            Some(((ratio * 100.0).round() / 100.0, access["width"].as_u64()?))
        });
        let worst = costs.max_by(|a, b| a.partial_cmp(b).unwrap());
        let found = worst.map_or("none".into(), |(ratio, width)| format!("{width} {ratio}"));
        (found != expected).then(|| format!("line {line}: {found}, not {expected}"))
    });
    unmet.collect()
}

#[test]
fn the_source_analysis_knows_what_the_compiler_does_to_common_idioms() {
    assert_eq!(unmet_costs(Project::new()), [""; 0]);
}

#[test]
#[ignore = "needs the installed tools"]
fn the_compiler_does_that_to_them() {
    assert_eq!(unmet_costs(Project::new().with_toolkit("cuda13")), [""; 0]);
}
