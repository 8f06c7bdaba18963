//! Diagnostics, pushed and pulled.

use serde_json::{Value, json};

use super::client::{Client, assert_contains, range_of, rules};
use super::{COLUMN_READ, FLIP};
use crate::harness::Project;

#[test]
fn a_diagnostic_leads_to_its_declaration_its_launch_and_its_rule() {
    let project = Project::new();
    let diagnostics = Client::start(&project).open("flip.cu", FLIP);
    let [conflict] = diagnostics.as_slice() else { panic!("{diagnostics:?}") };
    assert_eq!((&conflict["code"], &conflict["severity"]), (&json!("bank-conflict"), &json!(2)));
    assert_eq!(conflict["range"], range_of(FLIP, COLUMN_READ));
    assert_contains(conflict["message"].as_str().unwrap(), &["32-way", "\nhelp: "]);

    let related = conflict["relatedInformation"].as_array().unwrap();
    let lines: Vec<_> =
        related.iter().map(|it| &it["location"]["range"]["start"]["line"]).collect();
    assert!(lines.contains(&&json!(1)) && lines.contains(&&json!(7)), "{related:?}");
    let page =
        conflict["codeDescription"]["href"].as_str().unwrap().strip_prefix("file://").unwrap();
    assert_contains(
        &std::fs::read_to_string(page).unwrap(),
        &["bank-conflict", "When to ignore it"],
    );
}

#[test]
fn every_version_is_published_even_if_nothing_changed() {
    let project = Project::new();
    let mut client = Client::start(&project);
    let before = client.open("flip.cu", FLIP);
    client.edit("flip.cu", &range_of(FLIP, "(data);"), "(data); ");
    assert_eq!(client.diagnostics("flip.cu"), before);
    client.edit("flip.cu", &range_of(FLIP, "[32];"), "[33];");
    assert_eq!(client.diagnostics("flip.cu"), [] as [Value; 0]);
}

#[test]
fn cuda_in_a_python_string_is_checked_on_the_lines_of_its_file() {
    let project = Project::new();
    let mut client = Client::start(&project);
    let text = format!("import cupy\ncupy.RawModule(code='''{FLIP}''')\n");
    let found = client.open("flip.py", &text);
    assert_eq!(rules(&found), ["bank-conflict"]);
    assert_eq!(found[0]["range"], range_of(&text, "tile[threadIdx.x][threadIdx.y]"));
    client.edit("flip.py", &range_of(&text, "[32];"), "[33];");
    assert_eq!(client.diagnostics("flip.py"), [] as [Value; 0]);
}

#[test]
fn closing_a_document_clears_its_diagnostics() {
    let project = Project::new();
    let mut client = Client::start(&project);
    assert_eq!(rules(&client.open("untitled:Untitled-1", FLIP)), ["bank-conflict"]);
    client.close("untitled:Untitled-1");
    let cleared = client.wait_for("textDocument/publishDiagnostics");
    assert_eq!(cleared, json!({ "uri": "untitled:Untitled-1", "diagnostics": [] }));
}

#[test]
fn columns_count_in_the_encoding_that_was_agreed() {
    let project = Project::new();
    let text = FLIP.replace("data[at] = ", "/* é😀 */ data[at] = ").replace('\n', "\r\n");
    for (offered, agreed, column) in
        [(json!(["utf-16", "utf-8"]), "utf-8", 28), (json!(["utf-32"]), "utf-16", 25)]
    {
        let capabilities = json!({ "general": { "positionEncodings": offered } });
        let mut client = Client::start_with(&project, capabilities, json!({ "compile": "never" }));
        assert_eq!(client.capabilities["positionEncoding"], agreed);
        let range = client.open("flip.cu", &text)[0]["range"].take();
        assert_eq!(range["start"], json!({ "line": 5, "character": column }));
        assert_eq!(
            client.ask("hover", "flip.cu", json!({ "position": range["start"] }))["range"],
            range
        );
        client.edit("flip.cu", &range, "tile[threadIdx.y][threadIdx.x]");
        assert_eq!(client.diagnostics("flip.cu"), [] as [Value; 0]);
    }
}

#[test]
fn an_editor_that_pulls_is_told_when_to_pull_again() {
    let project = Project::new();
    let capabilities = json!({
        "textDocument": { "diagnostic": {} },
        "workspace": { "diagnostics": { "refreshSupport": true } },
    });
    let mut client = Client::start_with(&project, capabilities, json!({ "compile": "never" }));
    assert!(client.capabilities["diagnosticProvider"].is_object());
    client.open_only("flip.cu", FLIP);
    assert_eq!(client.ask("diagnostic", "flip.cu", json!({}))["items"][0]["code"], "bank-conflict");

    project.write("gpulint.toml", "ignore = [\"bank-conflict\"]\n");
    client.wait_for("workspace/diagnostic/refresh");
    assert_eq!(client.ask("diagnostic", "flip.cu", json!({}))["items"], json!([]));
    assert!(client.unread.is_empty(), "nothing should be pushed: {:?}", client.unread);
}

#[test]
fn a_repeated_note_does_not_crowd_others_out_of_the_status() {
    let project = Project::new().with_file("a.cu", "");
    let mut source = String::new();
    for number in 0..9 {
        project.write(&format!("h{number}.h"), "#include \"absent.h\"\n");
        source += &format!("#include \"h{number}.h\"\n");
    }
    project.write("last.h", "#include \"other.h\"\n");
    let options = json!({ "compile": "never", "statusNotifications": true });
    let mut client = Client::start_with(&project, json!({}), options);
    client.open("a.cu", &format!("{source}#include \"last.h\"\n{FLIP}"));
    let notes = client.wait_for("gpulint/status")["notes"].to_string();
    assert_contains(&notes, &["absent.h", "other.h"]);
}

#[test]
fn a_finding_in_a_header_shows_at_the_call_that_leads_there() {
    let header = "__device__ float column(const float *p, int i) { return p[i * 1024]; }\n";
    let source = "#include \"column.cuh\"\n\
        __global__ void gather(float *out, const float *in) { \
        out[threadIdx.x] = column(in, threadIdx.x); }\n";
    let project = Project::new().with_file("column.cuh", header).with_file("a.cu", source);
    let mut client = Client::start(&project);
    let diagnostics = client.open("a.cu", source);
    assert_eq!(rules(&diagnostics), ["uncoalesced-access"]);
    assert_eq!(diagnostics[0]["range"]["start"], range_of(source, "column(in")["start"]);
    assert_contains(diagnostics[0]["message"].as_str().unwrap(), &["in `column.cuh:1`: "]);
    assert_contains(
        &client.hover("a.cu", source, "column(in"),
        &["at `column.cuh:1`", "32 sectors instead of 4"],
    );

    assert_eq!(client.open("column.cuh", header)[0]["range"], range_of(header, "p[i * 1024]"));
}
