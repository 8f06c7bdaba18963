//! Adopting gpulint in an old code base, and keeping it on.

use std::fs;

use crate::harness::{Project, field};
use crate::kernels::{CLEAN, CONFLICT, SPILLING, STRIDED};

fn adopted(source: &str) -> Project {
    let project = Project::new().with_file("k.cu", source);
    project.run("check --compile never --write-baseline baseline.json").ending(0);
    project
}

#[test]
#[ignore = "needs the installed tools"]
fn moved_code_stays_green_and_only_new_faults_fail() {
    let moments =
        |sums| SPILLING.replace("[96]", &format!("[{sums}]")).replace("< 96", &format!("< {sums}"));
    let project = Project::new().with_toolkit("cuda13");
    let check = "check --compile always --arch sm_90";
    project.write("k.cu", [CONFLICT, STRIDED, CLEAN, &moments("8")].concat());
    project.run(check).ending(1);
    project.run(&format!("{check} --write-baseline baseline.json")).ending(0);

    let reformatted = CONFLICT.replace("[threadIdx.x][", "[ threadIdx.x ]\n        [");
    let moved = |sums, clean: &str| {
        ["// A new heading.\n\n", &moments(sums), clean, STRIDED, &reformatted].concat()
    };
    project.write("k.cu", moved("8", CLEAN));
    let run = project.run(&format!("{check} --baseline baseline.json"));
    run.ending(0).printing("No new findings").printing("The baseline accepts 2 findings.");

    project.write("k.cu", moved("96", &CLEAN.replace("+ threadIdx.x", "+ threadIdx.x * 4096")));
    project.run(&format!("{check} --baseline baseline.json")).ending(1);
    let mut findings = project.check("--arch sm_90 --baseline baseline.json");
    findings.retain(|finding| finding["severity"] != "hint");
    findings.sort_by_key(|finding| finding["rule"].to_string());
    assert_eq!(
        field(&findings, "rule"),
        ["register-spill", "resource-regression", "uncoalesced-access"]
    );
    assert_eq!(field(&findings, "kernel"), ["moments", "moments", "fill"]);
    let regression = field(&findings, "message")[1];
    assert!(regression.contains("-> 64, spills 0 "), "{regression}");
    assert!(regression.contains("occupancy 100% -> 50%"), "{regression}");

    let run = project.run("check --compile never --arch sm_90 --baseline baseline.json");
    assert!(!run.stdout.contains("resource-regression"), "{run}");
    run.remarking("resources were not compared");
}

#[test]
fn the_file_is_sorted_and_holds_no_positions() {
    let project = adopted(&[STRIDED, CONFLICT].concat());
    let text = project.read("baseline.json");
    let start = r#"{
  "version": 1,
  "findings": [
    {"file":"k.cu","kernel":"flip","rule":"bank-conflict","code":"tile[threadIdx.x][threadIdx.y]","count":1},
    {"file":"k.cu","kernel":"gather","rule":"uncoalesced-access","code":"in[at * 32]","count":1}
  ],
  "kernels": [
    {"file":"k.cu","kernel":"flip","target":"sm_80","compiler":null,"block":[32,32,1],"#;
    assert!(text.starts_with(start), "{text}");
    assert_eq!(adopted(&["\n", CONFLICT, STRIDED].concat()).read("baseline.json"), text);
}

#[test]
fn a_finding_may_move_to_another_file_but_not_be_copied() {
    let project = adopted(CONFLICT);
    project.write("copy.cu", CONFLICT);
    assert_eq!(field(&project.check("--baseline baseline.json"), "file"), ["copy.cu"]);
    assert_eq!(project.check("--baseline baseline.json copy.cu").len(), 1);
    fs::remove_file(project.root().join("k.cu")).unwrap();
    assert!(project.check("--baseline baseline.json").is_empty());
}

#[test]
fn mended_findings_are_counted() {
    let project = adopted(CONFLICT).with_file("k.cu", CONFLICT.replace("[32][32]", "[32][33]"));
    project
        .run("check --compile never --baseline baseline.json")
        .ending(0)
        .printing("lists 1 that");
}

#[test]
fn more_shared_memory_is_a_regression_even_without_a_compiler() {
    let kernel = |words: u32| {
        let body = format!("__shared__ float own[{words}]; own[threadIdx.x] = 1.0f;\n    out[");
        CLEAN.replace("out[", &body).replace("= 1.0f;\n}", "= own[threadIdx.x];\n}")
    };
    let project = adopted(&kernel(256)).with_file("k.cu", kernel(10240));
    let findings = project.check("--baseline baseline.json --select resource-regression");
    assert_eq!(field(&findings, "severity"), ["warning"]);
    assert_eq!(
        field(&findings, "message"),
        ["`fill` got worse on sm_80: shared memory 1 KB -> 40 KB, occupancy 100% -> 50%"]
    );
    assert!(project.check("--baseline baseline.json --select bank-conflict").is_empty());
}

#[test]
fn a_broken_baseline_names_its_fault() {
    let project = adopted(CONFLICT);
    let good = project.read("baseline.json");
    for (text, cause) in [
        (String::new(), "it is empty"),
        (good[..good.len() / 2].to_owned(), "EOF while parsing"),
        (good.replace("\"version\": 1", "\"version\": 7"), "it has version 7"),
        (good.replace("\"count\":1", "\"count\":\"one\""), "at line 4"),
        (
            good.replace("  \"kernels\"", "<<<<<<< HEAD\n  \"kernels\""),
            "line 6 starts a merge conflict",
        ),
    ] {
        project.write("baseline.json", text);
        let run = project.run("check --compile never --baseline baseline.json");
        run.ending(2).remarking("baseline.json").remarking(cause);
    }
    project.run("check --baseline absent.json").ending(2).remarking("--write-baseline makes one");
}

#[test]
fn writing_one_can_be_quiet() {
    let project = Project::new().with_file("k.cu", CONFLICT);
    let write = "check --compile never --write-baseline baseline.json";
    project.run(write).ending(0).remarking("recorded 1 finding and 1 kernel");
    assert_eq!(project.run(&format!("{write} --quiet")).ending(0).stderr, "");
}

#[test]
fn a_failed_run_leaves_the_baseline_as_it_was() {
    let project = adopted(CONFLICT);
    let before = project.read("baseline.json");
    project.run("check --compile never --write-baseline baseline.json absent.cu").ending(2);
    assert_eq!(project.read("baseline.json"), before);
}

#[test]
fn the_baseline_and_settings_of_version_0_1_0_still_match() {
    let project = Project::new().with_corpus("released/0.1.0");
    let accepted = project.read("baseline.json").matches("\"rule\"").count();
    assert_eq!(project.check("--fail-on hint").len(), accepted);
    for part in ["", "rows.cu", "tiles.cu", "common.cuh", "--shard 1/2", "--shard 2/2"] {
        project.run(&format!("check --baseline baseline.json --fail-on hint {part}")).ending(0);
    }
    project.write("tiles.cu", project.read("tiles.cu") + STRIDED);
    project.run("check --baseline baseline.json tiles.cu").ending(1);
}

#[test]
fn a_checkout_is_the_same_through_any_link() {
    let project = adopted(CONFLICT);
    let link = project.root().with_file_name("link");
    std::os::unix::fs::symlink(project.root(), &link).unwrap();
    let check = "check --compile never --format gitlab";
    let through_link = project.run(&format!("{check} {}", link.display()));
    assert_eq!(through_link.stdout, project.run(check).ending(1).stdout);
    let baseline = link.join("baseline.json");
    project.run(&format!("{check} --baseline {}", baseline.display())).ending(0);
    project.run(&format!("{check} --baseline baseline.json {}", link.display())).ending(0);
}
