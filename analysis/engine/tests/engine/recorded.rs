//! Holds rules and fixes to what an H100 did. The `record-*` scripts made the results.

use std::collections::BTreeSet;

use gpulint_engine::{KernelReport, Outcome, Space};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::harness::{Project, repository};

fn results<Row: DeserializeOwned>(folder: &str) -> Vec<Row> {
    let rows = read(&format!("corpus/{folder}/results.jsonl"));
    rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
}

fn read(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

fn check(options: &str, path: &str) -> Outcome {
    Project::new(options, &[]).check(repository(path).to_str().unwrap())
}

/// The lines that each tool reports; `None` where the program hung.
#[derive(Deserialize)]
struct Sanitized {
    program: String,
    racecheck: Option<Vec<u32>>,
    synccheck: Option<Vec<u32>>,
}

#[test]
fn compute_sanitizer_agrees_on_races_and_barriers() {
    let (mut agreed, mut others) = ([0, 0], Vec::new());
    for Sanitized { program, racecheck, synccheck } in results("sanitizer") {
        let outcome = check("select=correctness", &format!("corpus/sanitizer/{program}"));
        let of_rule = |rule| outcome.findings.iter().filter(move |finding| finding.rule == rule);
        // A race is named by either of its accesses. A missed barrier may be reported at the next.
        let is_same_race = |lines: &Vec<u32>| {
            of_rule("shared-race").all(|race| lines.contains(&race.span.start.line))
                && lines.is_empty() == of_rule("shared-race").next().is_none()
        };
        let has_barrier = of_rule("divergent-barrier").next().is_some();
        assert_eq!(outcome.findings.is_empty(), program.ends_with("_right.cu"), "{program}");
        match racecheck.zip(synccheck) {
            None => others.push(format!("{program} hangs, and is flagged: {has_barrier}")),
            Some((races, barriers))
                if is_same_race(&races) && barriers.is_empty() != has_barrier =>
            {
                agreed[usize::from(outcome.findings.is_empty())] += 1;
            }
            Some(_) => others.push(format!("{program} differs")),
        }
    }
    assert_eq!(agreed, [13, 16]);
    assert_eq!(
        others,
        [
            // racecheck reports nothing for these atomics, which race with plain stores.
            "histogram_wrong.cu differs",
            "two_arms_wrong.cu hangs, and is flagged: true",
            "uneven_loop_wrong.cu hangs, and is flagged: true",
        ]
    );
}

#[derive(Deserialize)]
struct Launched {
    line: u32,
    status: String,
}

#[test]
#[ignore = "needs the installed tools"]
fn the_launches_that_fail_are_those_that_are_flagged() {
    let failed = results::<Launched>("launches").into_iter();
    let failed = failed.filter(|row| row.status != "cudaSuccess").map(|row| row.line);
    let outcome = check("select=invalid-launch compile=always", "corpus/launches/launches.cu");
    let flagged = outcome.findings.iter().map(|finding| finding.span.start.line);
    assert_eq!(flagged.collect::<BTreeSet<_>>(), failed.collect());
}

#[derive(Deserialize)]
struct Trial {
    program: String,
    /// The largest relative difference in the output.
    difference: f64,
    before: Counters,
    after: Counters,
}

#[derive(Deserialize)]
struct Counters {
    microseconds: f64,
    wavefronts: f64,
    sectors: f64,
    local_sectors: u64,
    loads: u64,
    fp64_instructions: u64,
    warps_per_sm: u32,
}

impl Trial {
    fn reports(&self, options: &str) -> [KernelReport; 2] {
        let header = read("corpus/fixes/measure.cuh");
        ["", ".fixed"].map(|suffix| {
            let source = read(&format!("corpus/fixes/{}{suffix}", self.program));
            let project = Project::new(options, &[("k.cu", &source), ("measure.cuh", &header)]);
            project.check("k.cu").kernels.remove(0)
        })
    }

    /// The sectors or wavefronts that the fix should save over the whole grid.
    fn predicted_drop(&self, space: Space) -> f64 {
        let [before, after] = self.reports("").map(|kernel| {
            let blocks: u32 = kernel.launches[0].grid.iter().map(|size| size.unwrap()).product();
            let accesses = kernel.accesses.iter().filter(|access| access.space == space);
            let each: f64 =
                accesses.map(|access| access.cost.unwrap().cost * access.requests).sum();
            each * f64::from(blocks * kernel.threads() / 32)
        });
        before - after
    }
}

/// The fixtures' test holds each `.fixed` file to what gpulint makes of its program.
#[test]
#[ignore = "needs the installed tools"]
fn fixes_keep_the_output_and_save_what_they_promise() {
    let manual = read("docs/fixes.md");
    for trial in results::<Trial>("fixes") {
        let Trial { program, difference, before, after } = &trial;
        let rule = program.split('.').next().unwrap();
        let is_near =
            |measured: f64, space| (measured / trial.predicted_drop(space) - 1.0).abs() < 0.05;
        let is_confirmed = match rule {
            "bank-conflict" => is_near(before.wavefronts - after.wavefronts, Space::Shared),
            "uncoalesced-access" => is_near(before.sectors - after.sectors, Space::Global),
            "accidental-fp64" => before.fp64_instructions > 0 && after.fp64_instructions == 0,
            "local-memory-array" => before.local_sectors > 0 && after.local_sectors == 0,
            "missing-restrict" => after.loads < before.loads,
            "low-occupancy" => {
                let predicted =
                    trial.reports("compile=always").map(|each| each.occupancy().warps_per_sm);
                predicted == [before.warps_per_sm, after.warps_per_sm]
                    && predicted[0] < predicted[1]
            }
            _ => panic!("nothing confirms a fix of {rule}"),
        };
        assert!(is_confirmed, "{program}");
        let may_round = ["accidental-fp64", "local-memory-array"].contains(&rule);
        assert!(*difference <= if may_round { 1e-6 } else { 0.0 }, "{program}");
        let times = format!("| {:.0} | {:.0} |", before.microseconds, after.microseconds);
        let is_listed = manual.lines().any(|row| row.contains(program) && row.contains(&times));
        assert!(is_listed, "docs/fixes.md lacks {times} for {program}");
    }
}
