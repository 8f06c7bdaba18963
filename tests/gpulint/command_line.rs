//! Commands, options, exit statuses and streams.

use std::fs::File;
use std::process::Stdio;

use serde_json::json;

use crate::harness::{Project, Run, field};
use crate::kernels::{CLEAN, CONFLICT, STRIDED};

fn project() -> Project {
    let project = Project::new().with_file("clean.cu", CLEAN).with_file("strided.cu", STRIDED);
    project.with_file("conflict.cu", CONFLICT)
}

fn piped(project: &Project, file: &str, arguments: &str) -> Run {
    Run::of(project.gpulint(arguments).stdin(File::open(project.root().join(file)).unwrap()))
}

#[test]
fn the_exit_status_follows_fail_on() {
    let project = project();
    project.run("check --compile never clean.cu").ending(0).printing("No findings in 1 file.");
    project.run("check --compile never conflict.cu").ending(1).printing("Found 1 warning");
    project.run("check --compile never --fail-on error").ending(0).printing("Found 2 warnings");
    project.run("report --compile never").ending(0);
}

#[test]
fn an_unreadable_input_is_named_and_stops_no_other() {
    let run = project().run("check --compile never missing.cu conflict.cu");
    run.ending(2).remarking("error: missing.cu: ").printing("warning[bank-conflict]");
}

#[test]
fn misuse_is_explained() {
    let project = project();
    project.run("check --select bank-conflicts").ending(2).remarking("`bank-conflict`");
    project.run("check --arch h101").ending(2).remarking("did you mean `h100`");
    project.run("check --block 0").ending(2).remarking("positive numbers");
    project.run("check --stdin-filename a.cu").ending(2).remarking("needs `-`");
    project.run("check --compile always --nvcc ./absent clean.cu").ending(2).remarking("absent");
    project.run("report --compile never --kernel nothing").ending(2).remarking("`nothing`");
    project.run("explain bank-conflicts").ending(2).remarking("`bank-conflict`");
}

#[test]
fn rules_are_selected_and_ignored() {
    let project = project();
    assert_eq!(
        field(&project.check("--select bank-conflict,partial-warp"), "rule"),
        ["bank-conflict"]
    );
    assert_eq!(field(&project.check("--ignore bank-conflict"), "rule"), ["uncoalesced-access"]);
}

#[test]
fn includes_defines_and_the_block_reach_the_analysis() {
    let kernel =
        "#include <pitch.h>\n__global__ void k(float *p) { p[threadIdx.x * PITCH] = 0; }\n";
    let project = Project::new()
        .with_file("src/k.cu", kernel)
        .with_file("one/pitch.h", "#define PITCH 1\n")
        .with_file("other/pitch.h", "#define PITCH STEP\n");
    let sectors =
        |options| project.report(&format!("src/k.cu {options}"))[0]["accesses"][0]["cost"].clone();
    assert_eq!(sectors("-I one"), 4.0);
    assert_eq!(sectors("-Iother -DSTEP=2"), 8.0);
    let report = &project.report("src/k.cu -I one --block 64,2")[0];
    assert_eq!(
        (&report["block"], &report["block_from"]),
        (&json!([64, 2, 1]), &json!("annotation"))
    );
}

#[test]
fn stdin_stands_in_for_the_named_file() {
    let project = project();
    let check = "check --compile never --format concise -";
    piped(&project, "conflict.cu", check).ending(1).printing("stdin.cu:6:15: ");
    let named = format!("{check} --stdin-filename clean.cu");
    piped(&project, "conflict.cu", &named).ending(1).printing("clean.cu:6:15: ");
}

#[test]
fn a_closed_pipe_keeps_the_status_and_says_nothing() {
    for (arguments, status) in [("check", 1), ("check --format json", 1), ("report", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let project = project();
        let mut command = project.gpulint(&format!("{arguments} --compile never --quiet"));
        assert_eq!(Run::of(command.stdout(writer)).ending(status).stderr, "");
    }
}

#[test]
fn a_closed_stderr_costs_no_result() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = project();
    let mut command = project.gpulint("check --compile never --format concise . missing.cu");
    Run::of(command.stderr(writer)).ending(2).printing("warning[bank-conflict]");
}

#[test]
fn a_full_disk_is_an_error() {
    let project = project();
    let full = Stdio::from(File::create("/dev/full").unwrap());
    let run = Run::of(project.gpulint("check --compile never").stdout(full));
    run.ending(2).remarking("cannot write to stdout");
}

#[test]
fn diff_shows_what_fix_then_does() {
    let project = Project::new().with_file("k.cu", CONFLICT).with_file("copy.txt", CONFLICT);
    project.run("check --compile never --fix").ending(1).printing("Fixed 0 findings.");
    let diff = project.run("check --compile never --diff --unsafe-fixes").ending(1);
    let diff = diff.printing("+    __shared__ float tile[32][33];");
    assert_eq!(project.read("k.cu"), CONFLICT);

    project
        .run("check --compile never --fix --unsafe-fixes")
        .ending(0)
        .printing("Fixed 1 finding.");
    let fixed = project.read("k.cu");
    project.run("check --compile never --diff --unsafe-fixes").ending(0);

    project.write("k.cu", CONFLICT);
    project.write("fix.patch", diff.stdout);
    Run::of(project.command("git").args(["apply", "fix.patch"])).ending(0);
    assert_eq!(project.read("k.cu"), fixed);

    project.write("k.cu", CONFLICT);
    let arguments = "check --compile never --fix --unsafe-fixes --stdin-filename k.cu -";
    assert_eq!(piped(&project, "copy.txt", arguments).ending(0).stdout, fixed);
    assert_eq!(project.read("k.cu"), CONFLICT);
}

#[test]
fn the_report_has_every_promised_field() {
    let kernels = project().report("--arch sm_90 conflict.cu");
    let [kernel] = kernels.as_slice() else { panic!("{kernels:?}") };
    let expected = json!({
        "name": "flip", "template_arguments": [], "symbol": null, "file": "conflict.cu", "line": 1,
        "arch": "sm_90", "evidence": "source", "block": [32, 32, 1], "block_from": "launch",
        "incomplete": null, "static_shared": 4096, "dynamic_shared": 0, "warps_per_sm": 64,
        "branches": [],
    });
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(kernel.get(name), Some(value), "{name}");
    }
    let accesses = kernel["accesses"].as_array().unwrap();
    let load = accesses.iter().find(|it| it["space"] == "shared" && it["op"] == "load").unwrap();
    let figures = ["file", "line", "kernel_line", "width", "cost", "ideal", "assumes"];
    assert_eq!(
        json!(figures.map(|name| &load[name])),
        json!(["conflict.cu", 6, 6, 4, 32.0, 1.0, []])
    );
}

#[test]
fn targets_stand_side_by_side_and_modelled_ones_are_marked() {
    let project = project();
    let run = project.run("report --compile never --arch h100 --arch gfx942 conflict.cu").ending(0);
    let load = run.stdout.lines().find(|line| line.contains("shared load")).unwrap();
    assert!(load.contains("32 passes") && load.contains("64 passes"), "{run}");
    run.remarking("Costs for gfx942 are modelled, not measured");
    assert!(!project.run("report --compile never --arch h100").stderr.contains("modelled"));
}

#[test]
fn the_summary_says_what_was_not_analysed() {
    let source = "__global__ void k(float *p) { unseen::store(p, threadIdx.x); }\n";
    let run = project().with_file("partial.cu", source).run("check --compile never");
    run.printing("Analysed 4 kernels for sm_80: 3 whole").printing("analysed in part:\n  1  ");
    Project::new().run("check").ending(0).printing("No GPU code was analysed.");
}

#[test]
fn occupancy_names_its_limiter_and_the_next_step() {
    let command = "occupancy --arch sm_80 --block 256 --registers 64 --shared 0";
    let answer = Project::new().run(&format!("{command} --format json")).ending(0).json();
    let figures =
        ["blocks_per_sm", "warps_per_sm", "occupancy", "limiters"].map(|name| &answer[name]);
    assert_eq!(json!(figures), json!([4, 32, 0.5, ["registers"]]));
    Project::new().run(command).printing("50% on sm_80").printing("(at most 48 registers)");
}

#[test]
fn rules_are_listed_and_explained() {
    let project = Project::new();
    project.run("explain").ending(0).printing("uncoalesced-access");
    project.run("explain bank-conflict").ending(0).printing("When to ignore it");
}

#[test]
#[ignore = "needs the installed tools"]
fn doctor_tries_the_compiler_and_names_what_is_broken() {
    let project =
        project().with_toolkit("cuda13").with_file("gpulint.toml", "targets = ['h100']\n");
    project.run("doctor").ending(0).printing("(CUDA_HOME)").printing("works for h100");
    project.write("compile_commands.json", "[{");
    project
        .run("doctor --compile never")
        .ending(2)
        .printing("broken")
        .printing("compile_commands.json");
}

#[test]
fn bash_completes_options() {
    let project = Project::new();
    project.write("completions", project.run("completions bash").ending(0).stdout);
    let script = "source completions; COMP_WORDS=(gpulint check --fa); COMP_CWORD=2; \
                  _gpulint gpulint --fa check; echo \"${COMPREPLY[@]}\"";
    assert_eq!(Run::of(project.command("bash").args(["-c", script])).stdout, "--fail-on\n");
}

#[test]
fn dump_prints_a_kernel_s_ir_trace_and_facts_and_stays_out_of_the_help() {
    let kernel = "__global__ void k(float* out) {\n  out[threadIdx.x * 8] = 1;\n}";
    let project = Project::new().with_file("k.cu", kernel);
    let text = project.run("dump --block 32 k.cu").ending(0).stdout;
    for part in [
        "= mul unsigned i32",
        "line 2: Global Store of 4 bytes at out + [0, 32, 64, ...] exact",
        "cost: 32.0",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert!(!project.run("--help").ending(0).stdout.contains("dump"));
}
