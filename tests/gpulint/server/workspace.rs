//! Changes outside the document: headers, settings, compile databases and folders.

use serde_json::{Value, json};

use super::FLIP;
use super::client::{Client, assert_contains, range_of, rules};
use crate::harness::Project;

const CONFLICT: [&str; 1] = ["bank-conflict"];
const CLEAN: [&str; 0] = [];

/// Has a conflict unless something defines `PAD` as 1.
fn padded_by_macro() -> String {
    let tile = FLIP.replace("[32];", "[32 + PAD];");
    format!("#include \"pad.h\"\n#ifndef PAD\n#define PAD 0\n#endif\n{tile}")
}

#[test]
fn a_header_refreshes_its_users_when_edited_closed_or_written() {
    let (source, header) = (padded_by_macro(), "#define PAD 0\n");
    let project = Project::new().with_file("pad.h", header).with_file("a.cu", &source);
    let mut client = Client::start(&project);
    assert_eq!(rules(&client.open("a.cu", &source)), CONFLICT);

    client.open("pad.h", header);
    client.edit("pad.h", &range_of(header, "0"), "1");
    assert_eq!(rules(&client.diagnostics("a.cu")), CLEAN);
    client.close("pad.h");
    assert_eq!(rules(&client.diagnostics("a.cu")), CONFLICT);
    project.write("pad.h", "#define PAD (1)\n");
    assert_eq!(rules(&client.diagnostics("a.cu")), CLEAN);
}

#[test]
fn the_settings_file_is_reloaded_and_a_mistake_in_it_is_named() {
    let project = Project::new().with_file("gpulint.toml", "");
    let mut client = Client::start(&project);
    assert_eq!(rules(&client.open("a.cu", FLIP)), CONFLICT);
    project.write("gpulint.toml", "ignore = [\"bank-conflict\"]\n");
    assert_eq!(rules(&client.diagnostics("a.cu")), CLEAN);

    project.write("gpulint.toml", "\nignore = [\"bank-conflicts\"]\n");
    let message = client.wait_for("window/showMessage");
    assert_contains(message["message"].as_str().unwrap(), &["gpulint.toml:2", "`bank-conflict`"]);
}

#[test]
fn the_compile_database_is_reloaded() {
    let source = padded_by_macro();
    let project = Project::new().with_file("a.cu", &source).with_file("pad.h", "");
    let mut client = Client::start(&project);
    assert_eq!(rules(&client.open("a.cu", &source)), CONFLICT);
    for (flag, expected) in [("-DPAD=1", &CLEAN[..]), ("-DPAD=32", &CONFLICT)] {
        let command = format!("nvcc {flag} -c a.cu");
        let entry = json!({ "directory": project.root(), "file": "a.cu", "command": command });
        project.write("compile_commands.json", json!([entry]).to_string());
        assert_eq!(rules(&client.diagnostics("a.cu")), expected);
    }
}

#[test]
fn the_editors_settings_are_asked_for_again_when_they_change() {
    let project = Project::new().with_file("pad.h", "");
    let capabilities = json!({ "workspace": { "configuration": true } });
    let mut client = Client::start_with(&project, capabilities, json!({ "compile": "never" }));
    assert_eq!(client.wait_for("workspace/configuration")["items"][0]["section"], "gpulint");
    assert_eq!(rules(&client.open("a.cu", &padded_by_macro())), CONFLICT);

    client.configuration = json!({ "defines": ["PAD=1"], "targets": ["sm_99"] });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": Value::Null }));
    assert_eq!(rules(&client.diagnostics("a.cu")), CLEAN);
    assert_contains(
        client.wait_for("window/showMessage")["message"].as_str().unwrap(),
        &["`targets`", "sm_99"],
    );
}

#[test]
fn an_include_folder_counts_from_each_workspace_folder() {
    let project = Project::new();
    let library = Project::new().with_file("headers/pad.h", "#define PAD 1\n");
    let mut client = Client::start_with(
        &project,
        json!({}),
        json!({ "compile": "never", "includes": ["headers"] }),
    );
    assert_eq!(rules(&client.open("a.cu", &padded_by_macro())), CONFLICT);

    let folder =
        json!([{ "uri": format!("file://{}", library.root().display()), "name": "library" }]);
    client.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({ "event": { "added": folder, "removed": [] } }),
    );
    assert_eq!(rules(&client.diagnostics("a.cu")), CLEAN);
    client.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({ "event": { "added": [], "removed": folder } }),
    );
    assert_eq!(rules(&client.diagnostics("a.cu")), CONFLICT);
}

#[test]
fn a_file_is_found_through_a_link_and_under_an_escaped_name() {
    let project = Project::new().with_file("real/a b.cu", FLIP);
    std::os::unix::fs::symlink(project.root().join("real"), project.root().join("link")).unwrap();
    let mut client = Client::start(&project);
    assert_eq!(rules(&client.open("link/a%20b.cu", FLIP)), CONFLICT);
}
