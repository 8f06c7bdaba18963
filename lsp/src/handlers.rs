//! The protocol's entry points. Each one hands its message to the session before its first `await`,
//! which keeps messages in the editor's order.

use std::sync::OnceLock;

use gpulint_engine::Cancellable;
use serde_json::Value;
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{LanguageServer, async_trait};

use crate::capabilities::Abilities;
use crate::features::doctor::Doctor;
use crate::features::{
    actions, assembly, diagnostics, hints, hover, lenses, outline, panel, targets,
};
use crate::pages;
use crate::protocol::{Assembly, DOCTOR, Kernel, Place, SHOW_ASSEMBLY, SHOW_KERNEL, TargetChoice};
use crate::session::{Event, Events, OnEdit, Request, failure};
use crate::view::View;

pub(crate) struct Handlers {
    events: Events,
    abilities: OnceLock<Abilities>,
}

impl Handlers {
    pub fn new(events: Events) -> Self {
        Self { events, abilities: OnceLock::new() }
    }

    /// Runs a feature once the document's analysis is current. `None` if the document is not open.
    async fn ask<T: Send + 'static>(
        &self,
        uri: Url,
        on_edit: OnEdit,
        feature: impl Fn(&View) -> Cancellable<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let (request, answer) = Request::new(uri, on_edit, feature);
        self.events.send(Event::Request(request));
        answer.wait().await
    }

    pub async fn kernels(&self, document: TextDocumentIdentifier) -> Result<Vec<Kernel>> {
        Ok(self.ask(document.uri, OnEdit::Retry, panel::kernels).await?.unwrap_or_default())
    }

    pub async fn assembly(&self, place: Place) -> Result<Assembly> {
        let feature = move |view: &View| assembly::at(view, place.position);
        Ok(self.ask(place.text_document.uri, OnEdit::Retry, feature).await?.unwrap_or_default())
    }

    pub async fn targets(&self) -> Result<Vec<TargetChoice>> {
        Ok(targets::choices())
    }

    pub async fn malformed(&self) -> Result<()> {
        Err(Error::parse_error())
    }

    /// The name and text of the page that a command opens.
    async fn page(
        &self,
        command: &str,
        place: Place,
    ) -> Result<(&str, String)> {
        match command {
            SHOW_ASSEMBLY => {
                let lines = self.assembly(place).await?.lines.into_iter();
                Ok(("kernel.ptx", lines.map(|line| line.text + "\n").collect()))
            }
            SHOW_KERNEL => {
                let Place { text_document, position, target } = place;
                let page =
                    move |view: &View| Ok(hover::kernel_page(view, position, target.as_deref()));
                let page = self.ask(text_document.uri, OnEdit::Fail, page).await?.flatten();
                Ok(("kernel.md", page.ok_or_else(|| failure("there is no kernel here"))?))
            }
            DOCTOR => {
                let doctor = self.ask(place.text_document.uri, OnEdit::Retry, Doctor::of).await?;
                let doctor = doctor.ok_or_else(|| failure("the document is not open"))?;
                let page = tokio::task::spawn_blocking(|| doctor.run()).await;
                Ok(("doctor.txt", page.map_err(|_| Error::internal_error())?))
            }
            _ => Err(Error::invalid_params(format!("unknown command `{command}`"))),
        }
    }
}

#[async_trait]
impl LanguageServer for Handlers {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        // `transport` puts them there.
        let capabilities = params.capabilities.experimental.unwrap_or_default();
        let abilities = *self.abilities.get_or_init(|| Abilities::of(&capabilities));
        let folders = match params.workspace_folders {
            Some(folders) => folders.into_iter().map(|folder| folder.uri).collect(),
            None => Vec::from_iter(params.root_uri),
        };
        let options = params.initialization_options.unwrap_or_default();
        self.events.send(Event::Initialize { abilities, folders, options });
        let version = Some(env!("CARGO_PKG_VERSION").into());
        Ok(InitializeResult {
            capabilities: abilities.offer(),
            server_info: Some(ServerInfo { name: "gpulint".into(), version }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.events.send(Event::Initialized);
    }

    async fn shutdown(&self) -> Result<()> {
        self.events.send(Event::Shutdown);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.events.send(Event::Open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.events.send(Event::Edit(params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.events.send(Event::Saved(params.text_document.uri.clone()));
        self.events.send(Event::FilesChanged(vec![params.text_document.uri]));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.events.send(Event::Close(params.text_document.uri));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let files = params.changes.into_iter().map(|change| change.uri);
        self.events.send(Event::FilesChanged(files.collect()));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.events.send(Event::ConfigurationChanged(params.settings));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.events.send(Event::FoldersChanged(params.event));
    }

    async fn diagnostic(
        &self,
        params: DocumentDiagnosticParams,
    ) -> Result<DocumentDiagnosticReportResult> {
        let items = self.ask(params.text_document.uri, OnEdit::Retry, diagnostics::all).await?;
        let mut report = RelatedFullDocumentDiagnosticReport::default();
        report.full_document_diagnostic_report.items = items.unwrap_or_default();
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } =
            params.text_document_position_params;
        let feature = move |view: &View| hover::at(view, position);
        Ok(self.ask(text_document.uri, OnEdit::Fail, feature).await?.flatten())
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let feature = move |view: &View| hints::within(view, params.range);
        self.ask(params.text_document.uri, OnEdit::Fail, feature).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.ask(params.text_document.uri, OnEdit::Retry, lenses::all).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let CodeActionParams { text_document, range, context, .. } = params;
        let feature = move |view: &View| actions::within(view, range, &context);
        self.ask(text_document.uri, OnEdit::Fail, feature).await
    }

    /// The outline needs the text alone, so it neither waits for the analysis nor holds up an edit.
    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        let (reply, document) = oneshot::channel();
        self.events.send(Event::Text(params.text_document.uri, reply));
        let Ok(document) = document.await else { return Ok(None) };
        let abilities = self.abilities.get().copied().unwrap_or_default();
        let symbols = tokio::task::spawn_blocking(move || outline::symbols(&document, abilities));
        symbols.await.map_err(|_| Error::internal_error())
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let place = serde_json::from_value(params.arguments.into_iter().next().unwrap_or_default())
            .map_err(|error| {
                Error::invalid_params(format!("expected a text document position: {error}"))
            })?;
        let (name, text) = self.page(&params.command, place).await?;
        let uri = pages::write(name, &text)
            .map_err(|error| failure(format!("cannot write {name}: {error}")))?;
        self.events.send(Event::ShowPage(uri));
        Ok(Some(text.into()))
    }
}
