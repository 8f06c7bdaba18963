//! Hopper's pipelines: programs that ran right on a GPU, the bugs planted in them, and their times.

use serde_json::{Value, json};

use crate::harness::{Project, field, repository};
use crate::libraries::cutlass;

fn sources(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(repository("corpus").join(folder)).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".cu")).collect()
}

/// The findings about correctness that are more than hints.
fn mistakes(project: &Project, arguments: &str) -> Vec<Value> {
    let findings = project.check(&format!(
        "--arch sm_90a --select correctness,invalid-launch,serialized-wgmma {arguments}"
    ));
    findings.into_iter().filter(|finding| finding["severity"] != "hint").collect()
}

fn assert_whole(project: &Project, arguments: &str) {
    let kernels = project.report(&format!("--arch sm_90a {arguments}"));
    assert!(
        !kernels.is_empty() && kernels.iter().all(|kernel| kernel["incomplete"].is_null()),
        "{arguments}"
    );
}

/// What a GPU printed for a program.
fn recorded(name: &str) -> String {
    let results = std::fs::read_to_string(repository("corpus/async/results.txt")).unwrap();
    results.lines().find_map(|line| line.strip_prefix(&format!("{name}: "))).unwrap().to_owned()
}

/// Every program of a folder is whole and quiet, and every bug is caught. Returns how many have the rule of their label.
fn plant_bugs(folder: &str, flags: &str) -> usize {
    let project = Project::new().with_corpus(folder);
    for name in sources(folder) {
        assert_eq!(mistakes(&project, &format!("{flags} {name}")), [] as [Value; 0]);
        assert_whole(&project, &format!("{flags} {name}"));
    }
    let is_named = |line: &&str| {
        let bug: Value = serde_json::from_str(line).unwrap();
        let [program, old, new, kind] =
            ["program", "old", "new", "kind"].map(|key| bug[key].as_str().unwrap());
        project.write("planted.cu", project.read(program).replace(old, new));
        let found = mistakes(&project, &format!("{flags} planted.cu"));
        assert!(!found.is_empty(), "{bug}");
        field(&found, "rule").contains(&kind)
    };
    project.read("mutants.jsonl").lines().filter(is_named).count()
}

#[test]
fn the_bugs_planted_in_five_programs_are_caught() {
    assert_eq!(plant_bugs("async/programs", ""), 18);
}

#[test]
#[ignore = "needs the installed tools"]
fn the_same_holds_of_the_programs_that_were_written_later() {
    assert!(
        sources("async/later")
            .iter()
            .all(|name| recorded(&format!("later/{name}")).split(' ').all(|it| it == "OK"))
    );
    assert!(plant_bugs("async/later", &cutlass()) >= 23);
}

fn check_pairs(project: &Project, are_compiled: bool) {
    let mut names = sources("async/pairs");
    names.retain(|name| project.read(name).contains("// compiled") == are_compiled);
    assert!(!names.is_empty());
    for name in names {
        let (text, found) = (project.read(&name), mistakes(project, &name));
        let expected = text.lines().find_map(|line| line.strip_prefix("// finds: ")).unwrap();
        let is_expected = |finding: &Value| {
            expected.contains(finding["rule"].as_str().unwrap())
                && (finding["severity"] == "error" || !expected.ends_with("error"))
        };
        assert!(found.iter().any(is_expected), "{name}: {found:?}");
        assert!(
            found.iter().all(|finding| !finding.to_string().contains("_good")),
            "{name}: {found:?}"
        );
        assert_whole(project, &name);
    }
}

#[test]
fn of_each_pair_only_the_wrong_kernel_is_flagged() {
    check_pairs(&Project::new().with_corpus("async/pairs"), false);
}

#[test]
#[ignore = "needs the installed tools"]
fn the_messages_of_ptxas_reach_the_right_kernel() {
    check_pairs(&Project::new().with_corpus("async/pairs").with_toolkit("cuda13"), true);
}

#[test]
#[ignore = "needs the installed tools"]
fn a_pipeline_is_replayed_from_ptx_alone() {
    let project = Project::new().with_corpus("async/programs");
    let source = project.read("ring_axpy.cu");
    let found = |source: &str| {
        project.write("k.cu", source);
        let mut nvcc = project.command(crate::harness::tool("cuda13/bin/nvcc"));
        assert!(nvcc.args(["-arch=sm_90a", "-ptx", "k.cu"]).status().unwrap().success());
        mistakes(&project, "--block 160 k.ptx")
    };
    assert_eq!(found(&source), [] as [Value; 0]);
    assert_eq!(
        field(&found(&source.replace("write(1)", "write(0)")), "rule"),
        ["barrier-deadlock"]
    );
    let unwaited = source.replace("mbar_wait(&sm.full[read.index], read.phase);", "");
    assert_eq!(field(&found(&unwaited), "rule"), ["missing-async-wait"]);
}

#[test]
fn the_tensor_maps_that_are_flagged_are_those_that_the_driver_refused() {
    let found = mistakes(&Project::new().with_corpus("async/probes"), "tensor_maps.cu");
    let lines: Vec<String> = found.iter().map(|finding| finding["line"].to_string()).collect();
    assert_eq!(format!("refused lines: {}", lines.join(" ")), recorded("probes/tensor_maps.cu"));
}

#[test]
fn the_report_shows_a_pipeline_and_times_it() {
    let project = Project::new().with_corpus("async/later");
    let kernels = project.report("--arch h200 tma_gemm.cu");
    for size in ["4096", "8192"] {
        let kernel = kernels.iter().find(|kernel| kernel["template_arguments"][0] == size).unwrap();
        let measured: f64 =
            recorded(&format!("gemm<{size}>")).trim_end_matches(" ns").parse().unwrap();
        let ratio = kernel["time"]["microseconds"].as_f64().unwrap() * 1000.0 / measured;
        assert!((0.8..1.25).contains(&ratio), "{size}: {ratio}");
        // As ptxas gives it for a kernel that uses `setmaxnreg`.
        assert_eq!(kernel["registers"], 168);
        let [roles, barriers] =
            ["roles", "barriers"].map(|key| kernel["pipeline"][key].as_array().unwrap());
        let roles =
            roles.iter().map(|role| json!([role["first_thread"], role["work"], role["registers"]]));
        assert_eq!(
            Value::from_iter(roles),
            json!([[0, ["copy-in"], 40], [32, [], 40], [128, ["multiply"], 232]])
        );
        let rings = barriers.iter().map(|it| {
            json!([it["name"], it["stages"], it["arrivals"], it["bytes"], it["waiting"]])
        });
        assert_eq!(
            Value::from_iter(rings),
            json!([["full[0]", 4, 1, 32768, [2]], ["empty[0]", 4, 2, 0, [0]]])
        );
    }
    project
        .run("report --arch h200 tma_gemm.cu")
        .printing("4 stages of 1 arrival and 32 KB, from threads 0-31 to threads 128-383");
}
