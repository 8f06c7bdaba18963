//! The formats of `gpulint check`.

use serde_json::{Value, json};

use crate::harness::{Project, Run, tool};
use crate::kernels::{CONFLICT, STRIDED};

const FORMATS: [&str; 6] = ["text", "concise", "json", "sarif", "github", "gitlab"];

fn check(project: &Project, format: &str) -> Run {
    project.run(&format!("check --compile never --arch sm_90 --format {format}")).ending(1)
}

#[test]
fn text_shows_the_code_and_marks_the_access() {
    let run = check(&Project::new().with_file("k.cu", CONFLICT), "text");
    assert!(run.stdout.starts_with("warning[bank-conflict]: "), "{run}");
    let marked =
        format!("6 │     out[at] = tile[threadIdx.x][threadIdx.y];\n  │ {:14}{:^<30}", "", "");
    run.printing("┌─ k.cu:6:15")
        .printing(&marked)
        .printing("= more: gpulint explain bank-conflict");
}

#[test]
fn text_puts_the_costliest_first_and_sums_up_by_rule() {
    let loads = [2, 32, 4, 8, 16].iter().enumerate().map(|(index, stride)| {
        format!("    sum += in[{} + threadIdx.x * {stride}];\n", index << 16)
    });
    let source = format!(
        "__global__ void k(const float *in, float *out) {{\n    float sum = 0;\n{}    \
         out[threadIdx.x] = sum;\n}}\n",
        loads.collect::<String>()
    );
    let run = check(&Project::new().with_file("k.cu", source), "text --hints");
    let places =
        run.stdout.lines().filter_map(|line| line.split_once("┌─ k.cu:")?.1.split(':').next());
    assert_eq!(places.collect::<Vec<_>>(), ["4", "7", "6", "5", "3"], "{run}");
    run.printing("  3  warning  uncoalesced-access\n  2  hint     uncoalesced-access\n");
}

#[test]
fn colour_is_used_only_where_it_is_wanted() {
    let project = Project::new().with_file("k.cu", CONFLICT);
    let plain = check(&project, "text").stdout;
    assert!(!plain.contains('\x1b'));
    check(&project, "text --color always").printing("\x1b[33m");
    assert_eq!(check(&project, "text --color always --output out.txt").stdout, "");
    assert_eq!(project.read("out.txt"), plain);
}

#[test]
fn json_has_every_promised_field() {
    let output = check(&Project::new().with_file("k.cu", CONFLICT), "json").json();
    assert_eq!(output["version"], 1);
    let finding = &output["diagnostics"][0];
    let names = ["rule", "severity", "kernel", "file", "line", "column", "end_line", "end_column"];
    assert_eq!(
        json!(names.map(|name| &finding[name])),
        json!(["bank-conflict", "warning", "flip", "k.cu", 6, 15, 6, 45])
    );
    assert!(finding["message"].as_str().unwrap().contains("32-way"));
}

#[test]
#[ignore = "needs the installed tools"]
fn sarif_is_valid_against_the_official_schema() {
    let project = Project::new().with_corpus("programs").with_file("a b/é#1.cu", CONFLICT);
    let run =
        project.run("check --compile never --select all --format sarif . missing.cu").ending(2);
    let log = run.json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let location = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "a%20b/%C3%A9%231.cu");
    let line_hash = results[0]["partialFingerprints"]["primaryLocationLineHash"].as_str();
    assert!(line_hash.is_some_and(|hash| hash.ends_with(":1")), "{}", results[0]);
    assert_eq!(log["runs"][0]["invocations"][0]["executionSuccessful"], false);

    let validate = |log: &Value| {
        project.write("log.json", log.to_string());
        let mut validator = project.command(tool("venv/bin/check-jsonschema"));
        // One of the schema's patterns has a stray `]`, which only this dialect tolerates.
        validator.args(["--regex-variant", "nonunicode"]);
        Run::of(validator.arg("--schemafile").arg(tool("sarif/schema.json")).arg("log.json"))
    };
    validate(&log).ending(0);
    let mut spoiled = log.clone();
    spoiled["runs"][0]["results"][0]["level"] = json!("hint");
    validate(&spoiled).ending(1);
}

#[test]
fn code_hosts_get_paths_from_the_top_of_the_repository() {
    let project = Project::new().with_file(".git/HEAD", "").with_file("gpu/a,b.cu", CONFLICT);
    let inside = |format: &str| {
        let mut command = project.gpulint(&format!("check --compile never --format {format}"));
        Run::of(command.current_dir(project.root().join("gpu"))).ending(1)
    };
    let place = "file=gpu/a%2Cb.cu,line=6,endLine=6,col=15,endColumn=45";
    let annotation =
        inside("github").printing(&format!("::warning title=gpulint (bank-conflict),{place}::"));
    assert_eq!(annotation.stdout.lines().count(), 1);
    let issue = &inside("gitlab").json()[0];
    assert_eq!(issue["location"], json!({"path": "gpu/a,b.cu", "lines": {"begin": 6, "end": 6}}));
    assert_eq!(
        (&issue["check_name"], &issue["severity"]),
        (&json!("bank-conflict"), &json!("major"))
    );
    inside("concise").printing("a,b.cu:6:15: warning[bank-conflict]: ");
}

#[test]
fn fingerprints_are_distinct_and_survive_moved_lines() {
    let twice =
        STRIDED.replace("}\nvoid", "    __syncthreads();\n    out[at] += in[at * 64];\n}\nvoid");
    let fingerprints = |source: String| {
        let issues = check(&Project::new().with_file("k.cu", source), "gitlab").json();
        issues
            .as_array()
            .unwrap()
            .iter()
            .map(|issue| issue["fingerprint"].clone())
            .collect::<Vec<_>>()
    };
    let before = fingerprints(twice.clone());
    assert_ne!(before[0], before[1]);
    assert_eq!(fingerprints(format!("\n\n{}", twice.replace(" * ", "*"))), before);
}

#[test]
fn project_text_cannot_control_a_terminal_or_a_workflow() {
    let source = CONFLICT.replace("[threadIdx.y];", "[threadIdx.y]; /* \x1b[2J \u{202e} */");
    let project = Project::new().with_file("k\n::error::\x1b[1m.cu", source);
    let reports = project.run("report --compile never");
    for run in FORMATS.map(|format| check(&project, format)).into_iter().chain([reports]) {
        let output = format!("{}{}", run.stdout, run.stderr);
        assert!(!output.contains(['\x1b', '\u{202e}']) && !output.contains("\n::error"), "{run}");
    }
    check(&project, "text --color always").printing("/* ␛[2J \u{fffd} */");
}

#[test]
fn a_very_long_line_is_cut_around_its_finding() {
    let padding = format!("/*{}*/", "x".repeat(100_000));
    let source = CONFLICT.replace("    out[at]", &format!("{padding}out[at]"));
    let run = check(&Project::new().with_file("k.cu", source), "text");
    assert!(run.stdout.len() < 3000, "{run}");
    run.printing("k.cu:6:100015").printing("…xxx");
}

#[test]
fn output_depends_on_neither_the_run_nor_the_checkout() {
    let [first, second] = [(); 2].map(|()| Project::new().with_corpus("programs"));
    for command in ["check --format sarif", "report --format html"] {
        let command = format!("{command} --compile never reduce.cu sgemm.cu transpose.cu");
        let output = first.run(&command).stdout;
        assert!(
            output.contains("bank-conflict") && output == second.run(&command).stdout,
            "{command}"
        );
    }
}
