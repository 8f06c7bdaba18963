//! An editor, as far as the protocol goes. It waits for messages and never for time.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{GPULINT, Project};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub server: Child,
    input: ChildStdin,
    output: Receiver<Value>,
    /// What arrived while something else was awaited.
    pub unread: VecDeque<Value>,
    root: String,
    versions: HashMap<String, i64>,
    requests: i64,
    /// What the server offered.
    pub capabilities: Value,
    /// The answer to `workspace/configuration`.
    pub configuration: Value,
}

impl Client {
    /// An editor that declares nothing, with the compiler off.
    pub fn start(project: &Project) -> Self {
        Self::start_with(project, json!({}), json!({ "compile": "never" }))
    }

    pub fn start_with(project: &Project, capabilities: Value, options: Value) -> Self {
        let mut command = project.command(GPULINT);
        let mut server =
            command.arg("server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut stdout)).try_for_each(|it| sender.send(it))
        });
        let mut client = Self {
            input: server.stdin.take().unwrap(),
            server,
            output,
            unread: VecDeque::new(),
            root: format!("file://{}", project.root().display()),
            versions: HashMap::new(),
            requests: 0,
            capabilities: Value::Null,
            configuration: Value::Null,
        };
        let folders = json!([{ "uri": client.root, "name": "project" }]);
        let params = json!({
            "capabilities": capabilities,
            "initializationOptions": options,
            "workspaceFolders": folders,
        });
        client.capabilities = client.request("initialize", params)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.into() } else { format!("{}/{name}", self.root) }
    }

    pub fn send_bytes(&mut self, body: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        self.input.write_all(&[header.as_bytes(), body].concat()).unwrap();
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_bytes(message.to_string().as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Returns the request's id.
    pub fn begin(&mut self, method: &str, params: Value) -> i64 {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params }));
        self.requests
    }

    pub fn response(&mut self, id: i64) -> Value {
        self.wait(|message| message["id"] == id && message.get("method").is_none())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        let mut response = self.response(id);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].take()
    }

    /// A request about a document.
    #[track_caller]
    pub fn ask(&mut self, method: &str, name: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Takes the first message that matches. The server's requests are answered as they arrive.
    pub fn wait(&mut self, matches: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread.iter().position(&matches) {
            return self.unread.remove(index).unwrap();
        }
        loop {
            let message = (self.output.recv_timeout(PATIENCE))
                .unwrap_or_else(|error| panic!("{error}; unread: {:#?}", self.unread));
            if let (Some(id), Some(method)) = (message.get("id"), message.get("method")) {
                let result = (method == "workspace/configuration").then_some([&self.configuration]);
                self.send(json!({ "id": id, "result": result }));
            }
            if matches(&message) {
                return message;
            }
            self.unread.push_back(message);
        }
    }

    /// The parameters of the next such notification or request.
    pub fn wait_for(&mut self, method: &str) -> Value {
        self.wait(|message| message["method"] == method)["params"].take()
    }

    /// Returns the diagnostics.
    pub fn open(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.open_only(name, text);
        self.diagnostics(name)
    }

    pub fn open_only(&mut self, name: &str, text: &str) {
        self.versions.insert(name.into(), 1);
        let language = if name.ends_with(".py") { "python" } else { "cuda" };
        let document =
            json!({ "uri": self.uri(name), "languageId": language, "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// A null range stands for the whole text.
    pub fn edit(&mut self, name: &str, range: &Value, text: &str) {
        self.versions.entry(name.into()).and_modify(|version| *version += 1);
        let document = json!({ "uri": self.uri(name), "version": self.versions[name] });
        let changes = json!([{ "range": range, "text": text }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// The next diagnostics that are pushed for the document's latest version.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let (uri, version) = (self.uri(name), self.versions[name]);
        let message = self.wait(|message| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == uri
                && message["params"]["version"] == version
        });
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// The hover where `needle` first occurs in `text`.
    #[track_caller]
    pub fn hover(&mut self, name: &str, text: &str, needle: &str) -> String {
        let hover = self.ask("hover", name, json!({ "position": range_of(text, needle)["start"] }));
        hover["contents"]["value"].as_str().unwrap_or_default().into()
    }

    /// The label of each inlay hint, after its line from 0.
    pub fn hints(&mut self, name: &str) -> Vec<String> {
        let [start, end] = [0, 9999].map(|line| json!({ "line": line, "character": 0 }));
        let hints = self.ask("inlayHint", name, json!({ "range": { "start": start, "end": end } }));
        let describe = |hint: &Value| {
            format!("{}: {}", hint["position"]["line"], hint["label"].as_str().unwrap())
        };
        hints.as_array().unwrap().iter().map(describe).collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn read(output: &mut impl BufRead) -> Option<Value> {
    let header = output.lines().next()?.ok()?;
    let length = header.strip_prefix("Content-Length: ").expect(&header).parse().unwrap();
    output.lines().next()?.ok()?;
    serde_json::from_reader(output.take(length)).ok()
}

/// The position of a byte offset, in UTF-16 units.
pub fn position(text: &str, offset: usize) -> Value {
    let before = text[..offset].replace("\r\n", "\n").replace('\r', "\n");
    let line = before.rsplit('\n').next().unwrap();
    json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() })
}

/// Where `needle` first occurs.
#[track_caller]
pub fn range_of(text: &str, needle: &str) -> Value {
    let start = text.find(needle).unwrap_or_else(|| panic!("no `{needle}` in the text"));
    json!({ "start": position(text, start), "end": position(text, start + needle.len()) })
}

pub fn rules(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
