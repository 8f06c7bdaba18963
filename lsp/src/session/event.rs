//! Everything that the session thread reacts to.

use std::sync::mpsc::Sender;
use std::time::Duration;

use gpulint_engine::{Cancellable, CompileResult};
use serde_json::Value;
use tokio::sync::oneshot;
use tower_lsp::lsp_types::{
    DidChangeTextDocumentParams, TextDocumentItem, Url, WorkspaceFoldersChangeEvent,
};

use super::Request;
use super::check::Checked;
use crate::capabilities::Abilities;
use crate::document::Document;

pub(crate) enum Event {
    Initialize {
        abilities: Abilities,
        folders: Vec<Url>,
        options: Value,
    },
    Initialized,
    Open(TextDocumentItem),
    Edit(DidChangeTextDocumentParams),
    Saved(Url),
    Close(Url),
    FilesChanged(Vec<Url>),
    FoldersChanged(WorkspaceFoldersChangeEvent),
    /// All the editor's settings, or null if it wants to be asked for them.
    ConfigurationChanged(Value),
    /// The answer to our asking for the `gpulint` section.
    Configuration(Value),
    Request(Request),
    /// Asks for a document as it is now. There is no reply if it is not open.
    Text(Url, oneshot::Sender<Document>),
    ShowPage(Url),
    /// The end of a document's check; `None` if a change cancelled it.
    Checked {
        uri: Url,
        revision: u64,
        result: Option<Checked>,
    },
    /// The end of the background compile; `None` if there was nothing to compile.
    Compiled(Cancellable<Option<CompileResult>>),
    Polled {
        has_changed: bool,
        took: Duration,
    },
    Shutdown,
    Exit,
}

#[derive(Clone)]
pub(crate) struct Events(pub(super) Sender<Event>);

impl Events {
    /// After the session has ended, the event is dropped.
    pub fn send(&self, event: Event) {
        let _ = self.0.send(event);
    }
}
