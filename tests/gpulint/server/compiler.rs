//! The background compile.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::client::{Client, assert_contains, range_of, rules};
use crate::editors::KERNELS;
use crate::harness::Project;

fn start(project: &Project, options: Value) -> Client {
    Client::start_with(project, json!({ "window": { "workDoneProgress": true } }), options)
}

fn wait_for_progress(client: &mut Client, kind: &str) -> Value {
    client.wait(|message| message["params"]["value"]["kind"] == kind)["params"]["value"].take()
}

fn spill_line(diagnostics: &[Value]) -> Option<u64> {
    let spill = diagnostics.iter().find(|it| it["code"] == "register-spill")?;
    spill["range"]["start"]["line"].as_u64()
}

#[test]
#[ignore = "needs the installed tools"]
fn compiled_findings_arrive_follow_their_lines_and_go_with_their_kernel() {
    let project = Project::new().with_toolkit("cuda13");
    let mut client = start(&project, json!({}));
    assert_eq!(rules(&client.open("a.cu", KERNELS)), ["bank-conflict"]);
    assert_eq!(wait_for_progress(&mut client, "begin")["message"], "compiling a.cu");
    let compiled = client.diagnostics("a.cu");
    let line = spill_line(&compiled).unwrap_or_else(|| panic!("no spill in {compiled:?}"));
    assert!(rules(&compiled).contains(&"bank-conflict"));
    wait_for_progress(&mut client, "end");
    assert_contains(&client.hover("a.cu", KERNELS, "moments("), &["Spills", "| 64 ", "nvcc"]);

    let barrier = &range_of(KERNELS, "__syncthreads")["start"];
    let place = json!({ "textDocument": { "uri": client.uri("a.cu") }, "position": barrier });
    let command = json!({ "command": "gpulint.server.showAssembly", "arguments": [place] });
    let page = client.request("workspace/executeCommand", command);
    let (of_line, of_kernel) = page.as_str().unwrap().split_once("PTX of transpose").unwrap();
    assert_contains(of_line, &["7: __syncthreads();", "bar.sync", "BAR.SYNC"]);
    assert!(!of_line.contains("ld.shared") && of_kernel.contains("ld.shared"), "{page}");

    // The first diagnostics of each version come before any compiler could have run.
    let moved = format!("\n\n{}", KERNELS.replace("[32][32]", "[32][33]"));
    client.edit("a.cu", &Value::Null, &moved);
    assert_eq!(spill_line(&client.diagnostics("a.cu")), Some(line + 2));
    client.edit("a.cu", &Value::Null, &moved.replace("96", "8"));
    assert_eq!(spill_line(&client.diagnostics("a.cu")), None);
}

#[test]
#[ignore = "needs the installed tools"]
fn code_that_does_not_compile_gets_no_errors_from_us() {
    let project = Project::new().with_toolkit("cuda13");
    let mut client = start(&project, json!({ "statusNotifications": true }));
    let source = client.open("a.cu", &format!("{KERNELS}int broken = undeclared;\n"));
    client.wait(|message| message["params"]["notes"].to_string().contains("undeclared"));
    assert_eq!(client.ask("diagnostic", "a.cu", json!({}))["items"], json!(source));
    assert!(client.unread.iter().all(|message| message["method"] != "window/showMessage"));
}

#[test]
fn the_doctor_runs_no_tool_in_an_untrusted_workspace() {
    let project = Project::new().with_script("bin/nvcc", "echo 9.8.7");
    let nvcc = project.root().join("bin/nvcc");
    let page = |trusted: bool| {
        let options = json!({ "nvcc": nvcc, "compile": "never", "trusted": trusted });
        let mut client = start(&project, options);
        client.open("a.cu", KERNELS);
        let start = json!({ "line": 0, "character": 0 });
        let place = json!({ "textDocument": { "uri": client.uri("a.cu") }, "position": start });
        let command = json!({ "command": "gpulint.server.doctor", "arguments": [place] });
        client.request("workspace/executeCommand", command).to_string()
    };
    assert_contains(&page(true), &["`gpulint.compile` is `never`", "9.8.7"]);
    let untrusted = page(false);
    assert!(
        untrusted.contains("Trust the workspace") && !untrusted.contains("9.8.7"),
        "{untrusted}"
    );
}

#[test]
#[ignore = "needs the installed tools"]
fn an_edit_or_the_exit_stops_a_compiler_that_hangs() {
    let project = Project::new();
    let (nvcc, pipe) = (project.root().join("bin/nvcc"), project.root().join("started"));
    let script = format!("echo $$ > {}\nexec sleep 600", pipe.display());
    let project = project.with_script("bin/nvcc", &script);
    assert!(project.command("mkfifo").arg(&pipe).status().unwrap().success());
    let next_compiler = || Path::new("/proc").join(fs::read_to_string(&pipe).unwrap().trim());

    let mut client = start(&project, json!({ "nvcc": nvcc }));
    client.open("a.cu", KERNELS);
    wait_for_progress(&mut client, "begin");
    let first = next_compiler();
    assert!(first.exists());
    client.edit("a.cu", &range_of(KERNELS, "[32];"), "[33];");
    assert!(!rules(&client.diagnostics("a.cu")).contains(&"bank-conflict"));
    wait_for_progress(&mut client, "end");
    assert!(!first.exists());

    wait_for_progress(&mut client, "begin");
    let second = next_compiler();
    client.notify("exit", Value::Null);
    client.server.wait().unwrap();
    assert!(!second.exists());
}
