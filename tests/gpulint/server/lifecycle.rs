//! Starting, stopping, cancelling, and messages that make no sense.

use serde_json::{Value, json};

use super::client::{Client, range_of, rules};
use super::{COLUMN_READ, FLIP};
use crate::harness::Project;

#[test]
fn exit_ends_the_process_with_the_status_that_the_protocol_asks_for() {
    for (shuts_down, status) in [(true, 0), (false, 1)] {
        let mut client = Client::start(&Project::new());
        if shuts_down {
            assert_eq!(client.request("shutdown", Value::Null), Value::Null);
        }
        client.notify("exit", Value::Null);
        assert_eq!(client.server.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn bad_messages_get_errors_and_the_server_goes_on() {
    let project = Project::new();
    let mut client = Client::start(&project);
    client.send_bytes(b"{ not json");
    assert_eq!(client.wait(|message| message.get("error").is_some())["error"]["code"], -32700);
    client.notify("$/noSuchNotification", json!({}));
    for (method, code) in
        [("no/suchMethod", -32601), ("$/setTrace", -32601), ("textDocument/hover", -32602)]
    {
        let id = client.begin(method, json!({}));
        assert_eq!(client.response(id)["error"]["code"], code);
    }
    assert_eq!(client.hover("never-opened.cu", FLIP, "flip"), "");
    assert_eq!(rules(&client.open("flip.cu", FLIP)), ["bank-conflict"]);
}

#[test]
fn values_from_a_later_protocol_are_tolerated() {
    let capabilities = json!({
        "general": { "positionEncodings": ["utf-7", "utf-8"] },
        "textDocument": { "hover": { "contentFormat": ["asciidoc", "markdown"] } },
        "workspace": { "workspaceEdit": { "failureHandling": "retry", "resourceOperations": ["copy"] } },
    });
    let project = Project::new();
    let mut client = Client::start_with(&project, capabilities, json!({ "compile": "never" }));
    assert_eq!(client.capabilities["positionEncoding"], "utf-8");
    assert_eq!(rules(&client.open("flip.cu", FLIP)), ["bank-conflict"]);
}

#[test]
fn a_byte_order_mark_counts_as_a_column_and_as_nothing_else() {
    let project = Project::new();
    let mut client = Client::start(&project);
    let on_one_line = format!("\u{feff}{}", FLIP.replace('\n', " "));
    assert_eq!(client.open("a.cu", &on_one_line)[0]["range"], range_of(&on_one_line, COLUMN_READ));
    assert!(client.hover("a.cu", &on_one_line, COLUMN_READ).contains("32"));
    client.edit("a.cu", &range_of(&on_one_line, "[32];"), "[33];");
    assert_eq!(client.diagnostics("a.cu"), [] as [Value; 0]);

    let after_directive = format!("\u{feff}#define SIDE 32\n{}", FLIP.replace("[32]", "[SIDE]"));
    assert_eq!(rules(&client.open("b.cu", &after_directive)), ["bank-conflict"]);
}

#[test]
fn half_an_emoji_keeps_its_column() {
    let project = Project::new();
    let mut client = Client::start(&project);
    let text = FLIP.replace("data[at] = ", "data[at] = /* HALF */ ");
    let document =
        json!({ "uri": client.uri("a.cu"), "languageId": "cuda", "version": 1, "text": text });
    let params = json!({ "textDocument": document });
    let open = json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": params });
    client.send_bytes(open.to_string().replace("HALF", r"\ud83d").as_bytes());
    let published = client.wait_for("textDocument/publishDiagnostics");
    assert_eq!(
        published["diagnostics"][0]["range"],
        range_of(&text.replace("HALF", "?"), COLUMN_READ)
    );
}

#[test]
fn every_request_of_a_burst_is_answered_or_cancelled() {
    let project = Project::new();
    let mut client = Client::start(&project);
    client.open_only("a.cu", FLIP);
    let params = json!({
        "textDocument": { "uri": client.uri("a.cu") },
        "range": range_of(FLIP, COLUMN_READ),
        "context": { "diagnostics": [] },
    });
    let mut requests = Vec::new();
    for round in 0..60 {
        requests.push(client.begin("textDocument/codeAction", params.clone()));
        match round % 2 {
            0 => client.notify("$/cancelRequest", json!({ "id": requests[round] })),
            _ => client.edit("a.cu", &Value::Null, &format!("{FLIP}// {round}")),
        }
    }
    let codes: Vec<_> = requests
        .into_iter()
        .filter_map(|id| client.response(id)["error"]["code"].as_i64())
        .collect();
    let (cancelled, modified) = (-32800, -32801);
    assert!(codes.iter().all(|code| [cancelled, modified].contains(code)), "{codes:?}");
    assert!(codes.contains(&cancelled), "{codes:?}");
    assert_eq!(rules(&client.diagnostics("a.cu")), ["bank-conflict"]);
}
