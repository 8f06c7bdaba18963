//! The thread that owns the open documents and the engine's host.
//!
//! It takes every event that is waiting, gives the host the resulting text, and only then starts
//! work, so a burst of keystrokes costs one analysis. All work runs on other threads, on snapshots
//! that the next change cancels. Each change raises `revision`, and a result counts only if the
//! revision is still the one that it started from. A finished result is carried over to the new revision
//! unless the change reaches it.

mod check;
mod compile;
mod event;
mod memory;
mod request;
mod saves;
mod workspace;

use std::any::Any;
use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::Instant;
use std::{env, io};

use gpulint_engine::{Engine, Impact, Outcome, Overrides, Problem};
use tower_lsp::lsp_types::notification::PublishDiagnostics;
use tower_lsp::lsp_types::request::ShowDocument;
use tower_lsp::lsp_types::{
    DidChangeTextDocumentParams, MessageType, PublishDiagnosticsParams, ShowDocumentParams,
    TextDocumentItem, Url,
};

use self::check::Checked;
use self::compile::Compile;
pub(crate) use self::event::{Event, Events};
use self::memory::Memory;
pub(crate) use self::request::{OnEdit, Request, failure};
use crate::capabilities::Abilities;
use crate::document::{Document, file_path};
use crate::outbox::Outbox;
use crate::settings::{Layers, Settings};
use crate::times::Times;
use crate::view::View;

pub(crate) struct Session {
    engine: Engine,
    outbox: Outbox,
    events: Events,
    abilities: Abilities,
    layers: Layers,
    settings: Settings,
    folders: Vec<PathBuf>,
    documents: HashMap<Url, Open>,
    revision: u64,
    /// Counts the changes other than the arrival of compiled evidence.
    inputs: u64,
    compile: Option<Compile>,
    memory: Memory,
    last_edit: Instant,
    /// `None` while a poll runs.
    next_poll: Option<Instant>,
    /// What the user has been told about the settings, and about the files.
    complaints: Vec<String>,
    errors: BTreeSet<Problem>,
    is_shut_down: bool,
}

/// An open document, and how far the work on it has come.
struct Open {
    document: Document,
    touched: Instant,
    /// Whether the host has its latest text.
    is_synced: bool,
    is_gpu_code: bool,
    is_being_checked: bool,
    checked: Option<Checked>,
    /// The revision for which `checked` holds.
    checked_at: u64,
    /// Requests that wait until that is the current one.
    waiting: Vec<Request>,
    /// The value of [`Session::inputs`] for which the compiler has had its turn.
    compiled_for: u64,
    times: Times,
}

impl Open {
    fn is_reached_by(&self, impact: &Impact) -> bool {
        match self.checked.as_ref().map(|checked| &checked.outcome.inputs[..]) {
            // Nothing says what compiled code, or a file that failed, rests on.
            None | Some([]) => self.is_gpu_code && !impact.is_empty(),
            Some(inputs) => inputs.iter().any(|input| impact.reaches(input)),
        }
    }

    /// Whether the editor still lacks the results of this version.
    fn is_edited(&self) -> bool {
        self.checked.as_ref().is_none_or(|checked| checked.version != self.document.version)
    }
}

impl Session {
    /// The thread ends at [`Event::Exit`], and tells whether [`Event::Shutdown`] came before.
    pub fn spawn(outbox: Outbox, release_memory: fn()) -> io::Result<(Events, JoinHandle<bool>)> {
        let (sender, inbox) = mpsc::channel();
        let session = Self {
            engine: Engine::new(Overrides::default()),
            outbox,
            events: Events(sender),
            abilities: Abilities::default(),
            layers: Layers::default(),
            settings: Settings::default(),
            folders: Vec::new(),
            documents: HashMap::new(),
            revision: 1,
            inputs: 1,
            compile: None,
            memory: Memory::new(release_memory),
            last_edit: Instant::now(),
            next_poll: Some(Instant::now()),
            complaints: Vec::new(),
            errors: BTreeSet::new(),
            is_shut_down: false,
        };
        let events = session.events.clone();
        Ok((
            events,
            thread::Builder::new().name("session".into()).spawn(move || session.run(&inbox))?,
        ))
    }

    fn run(mut self, inbox: &Receiver<Event>) -> bool {
        let mut wake_at: Option<Instant> = None;
        loop {
            let first = match wake_at {
                Some(time) => {
                    inbox.recv_timeout(time.saturating_duration_since(Instant::now())).ok()
                }
                None => inbox.recv().ok(),
            };
            for event in first.into_iter().chain(inbox.try_iter()) {
                if matches!(event, Event::Exit) {
                    return self.is_shut_down;
                }
                self.guarded(|session| session.handle(event));
            }
            wake_at = self.guarded(Self::start_work).flatten();
        }
    }

    /// A panic costs the event that caused it, and not the server.
    fn guarded<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| step(self)));
        result.map_err(|panic| self.outbox.show(MessageType::ERROR, panic_message(&*panic))).ok()
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Initialize { abilities, folders, options } => {
                self.abilities = abilities;
                self.layers.initial = options;
                self.set_folders(folders.iter().filter_map(file_path).collect());
            }
            Event::Initialized => {
                self.apply_settings();
                self.start();
            }
            Event::Open(item) => self.open(item),
            Event::Edit(params) => self.edit(params),
            Event::Saved(uri) => self.save(&uri),
            Event::Close(uri) => self.close(uri),
            Event::FilesChanged(files) => self.change_files(&files),
            Event::FoldersChanged(change) => self.change_folders(change),
            Event::ConfigurationChanged(settings) => self.change_configuration(settings),
            Event::Configuration(section) => self.configure(section),
            Event::Request(request) => {
                if let Some(open) = self.documents.get_mut(&request.uri) {
                    open.waiting.extend(request.at_version(open.document.version));
                }
            }
            Event::Text(uri, reply) => {
                if let Some(open) = self.documents.get(&uri) {
                    drop(reply.send(open.document.clone()));
                }
            }
            Event::ShowPage(uri) if self.abilities.shows_documents => {
                let page = ShowDocumentParams {
                    uri,
                    external: None,
                    take_focus: Some(true),
                    selection: None,
                };
                self.outbox.request::<ShowDocument>(page);
            }
            Event::ShowPage(uri) => self.outbox.show(MessageType::INFO, format!("see {uri}")),
            Event::Checked { uri, revision, result } => self.finish_check(uri, revision, result),
            Event::Compiled(result) => self.finish_compile(result),
            Event::Polled { has_changed, took } => self.finish_poll(has_changed, took),
            Event::Shutdown | Event::Exit => {
                self.is_shut_down = true;
                self.documents.clear();
                self.compile = None;
            }
        }
    }

    fn open(&mut self, item: TextDocumentItem) {
        let folder = self.folders.first().cloned().or_else(|| env::current_dir().ok());
        let open = Open {
            document: Document::open(item, &folder.unwrap_or_else(env::temp_dir)),
            touched: Instant::now(),
            is_synced: false,
            is_gpu_code: false,
            is_being_checked: false,
            checked: None,
            checked_at: 0,
            waiting: Vec::new(),
            compiled_for: 0,
            times: Times::default(),
        };
        self.documents.insert(open.document.uri.clone(), open);
        self.inputs_changed(&Impact::default());
    }

    fn edit(&mut self, params: DidChangeTextDocumentParams) {
        let Some(open) = self.documents.get_mut(&params.text_document.uri) else { return };
        for change in &params.content_changes {
            open.document.apply(change, self.abilities.encoding);
        }
        let version = params.text_document.version;
        open.document.version = version;
        open.waiting =
            open.waiting.drain(..).filter_map(|request| request.at_version(version)).collect();
        (open.is_synced, open.checked_at, open.compiled_for) = (false, 0, 0);
        open.touched = Instant::now();
        self.last_edit = open.touched;
        let path = open.document.path.clone();
        self.cancel_compile(Some(&path));
        self.inputs_changed(&Impact::default());
    }

    fn close(&mut self, uri: Url) {
        let Some(open) = self.documents.remove(&uri) else { return };
        self.cancel_compile(Some(&open.document.path));
        let impact = self.engine.close_buffer(&open.document.path);
        self.inputs_changed(&impact);
        self.memory.note_closed(open.is_gpu_code);
        if !self.abilities.pulls_diagnostics {
            self.outbox.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(
                uri,
                Vec::new(),
                None,
            ));
        }
    }

    /// Text, files or settings have changed.
    fn inputs_changed(&mut self, impact: &Impact) {
        self.results_changed(impact);
        for open in self.documents.values_mut().filter(|open| open.checked_at == self.revision) {
            open.compiled_for += u64::from(open.compiled_for == self.inputs);
        }
        self.inputs += 1;
    }

    fn results_changed(&mut self, impact: &Impact) {
        for open in self.documents.values_mut() {
            open.checked_at +=
                u64::from(open.checked_at == self.revision && !open.is_reached_by(impact));
        }
        self.revision += 1;
    }

    /// Starts whatever is due, and returns when something next will be.
    fn start_work(&mut self) -> Option<Instant> {
        let mut impacts = Vec::new();
        for open in self.documents.values_mut().filter(|open| !open.is_synced) {
            let text = open.document.source();
            open.is_synced = true;
            open.is_gpu_code = open.document.may_hold_gpu_code(&text);
            impacts.push(self.engine.set_buffer(&open.document.path, text.into()));
        }
        impacts.iter().for_each(|impact| self.inputs_changed(impact));
        let next_release = self.release_memory();
        let next_poll = self.start_poll();
        let next_check = self.start_checks();
        self.start_requests();
        [next_release, next_poll, next_check, self.start_compile()].into_iter().flatten().min()
    }

    fn start_requests(&mut self) {
        let current = self.documents.values_mut().filter(|open| open.checked_at == self.revision);
        let requests: Vec<_> = current.flat_map(|open| open.waiting.drain(..)).collect();
        for request in requests {
            let open = &self.documents[&request.uri];
            let outcome = open.checked.as_ref().map(|checked| checked.outcome.clone());
            let (view, events) =
                (self.view(open, outcome.unwrap_or_default()), self.events.clone());
            spawn("request", move || {
                if let Some(cancelled) = request.run(&view) {
                    events.send(Event::Request(cancelled));
                }
            });
        }
    }

    fn view(&self, open: &Open, outcome: Arc<Outcome>) -> View {
        let documents = self.documents.values().map(|open| &open.document);
        View {
            document: open.document.clone(),
            outcome,
            snapshot: self.engine.snapshot(),
            abilities: self.abilities,
            settings: self.settings.clone(),
            times: open.times.clone(),
            open: documents.map(|it| (it.path.clone(), it.clone())).collect(),
        }
    }
}

/// Work that is never done would leave the editor waiting, so a refused thread ends the server.
fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    thread::Builder::new().name(name.into()).spawn(work).unwrap_or_else(|error| {
        eprintln!("error: the system refused a thread: {error}; raise `ulimit -v`, `-d` or `-u`");
        std::process::exit(2)
    })
}

fn panic_message(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    format!("internal error: {}", text.unwrap_or("a panic"))
}

#[cfg(test)]
mod tests {
    use gpulint_engine::{Cancellable, Cancelled};
    use tower_lsp::jsonrpc::{ErrorCode, Result};
    use tower_lsp::lsp_types::VersionedTextDocumentIdentifier;

    use super::*;

    /// A running session with one open document.
    struct Fixture {
        events: Events,
        uri: Url,
    }

    impl Fixture {
        fn new() -> Self {
            let (events, _) = Session::spawn(Outbox::new().0, || {}).unwrap();
            let uri = Url::parse("untitled:a").unwrap();
            events.send(Event::Open(TextDocumentItem::new(
                uri.clone(),
                "cuda".into(),
                1,
                String::new(),
            )));
            Self { events, uri }
        }

        fn ask(
            &self,
            on_edit: OnEdit,
            feature: impl Fn(&View) -> Cancellable<i32> + Send + 'static,
        ) -> Result<Option<i32>> {
            let (request, answer) = Request::new(self.uri.clone(), on_edit, feature);
            self.events.send(Event::Request(request));
            tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(answer.wait())
        }

        /// Asks for the document's version, with an edit arriving while the first attempt runs.
        fn ask_across_an_edit(&self, on_edit: OnEdit) -> Result<Option<i32>> {
            let events = self.events.clone();
            self.ask(on_edit, move |view| {
                if view.document.version > 1 {
                    return Ok(view.document.version);
                }
                let text_document =
                    VersionedTextDocumentIdentifier::new(view.document.uri.clone(), 2);
                events.send(Event::Edit(DidChangeTextDocumentParams {
                    text_document,
                    content_changes: Vec::new(),
                }));
                Err(Cancelled)
            })
        }
    }

    #[test]
    fn a_panic_fails_one_request() {
        let fixture = Fixture::new();
        let error = fixture.ask(OnEdit::Fail, |_| panic!("a bug")).unwrap_err();
        assert_eq!(
            (error.code, &*error.message),
            (ErrorCode::InternalError, "internal error: a bug")
        );
        assert_eq!(fixture.ask(OnEdit::Fail, |view| Ok(view.document.version)), Ok(Some(1)));
    }

    #[test]
    fn an_edit_fails_or_repeats_a_running_request() {
        let error = Fixture::new().ask_across_an_edit(OnEdit::Fail).unwrap_err();
        assert_eq!(error.code, ErrorCode::ContentModified);
        assert_eq!(Fixture::new().ask_across_an_edit(OnEdit::Retry), Ok(Some(2)));
    }
}
