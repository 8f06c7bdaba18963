//! What the editor can do, and what we offer it in return.

use tower_lsp::lsp_types::*;

use crate::document::Encoding;
use crate::protocol::{DOCTOR, SHOW_ASSEMBLY, SHOW_KERNEL};

/// The editor's capabilities that we act on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Abilities {
    pub encoding: Encoding,
    /// It asks for diagnostics, and can be told to ask again when a compile has finished. Any other
    /// editor has them pushed; doing both would show each one twice.
    pub pulls_diagnostics: bool,
    pub refreshes_hints: bool,
    pub refreshes_lenses: bool,
    pub answers_configuration: bool,
    pub watches_files: bool,
    pub shows_progress: bool,
    pub shows_documents: bool,
    pub checks_edit_versions: bool,
    pub nests_symbols: bool,
    pub lacks_markdown: bool,
}

impl Abilities {
    /// `json` is the `capabilities` of `initialize`, as the editor sent them.
    pub fn of(json: &serde_json::Value) -> Self {
        let has = |pointer| json.pointer(pointer).is_some_and(|value| value == true);
        let lists = |pointer, item| {
            Some(json.pointer(pointer)?.as_array()?.iter().any(|value| value == item))
        };
        Self {
            encoding: match lists("/general/positionEncodings", "utf-8") {
                Some(true) => Encoding::Utf8,
                _ => Encoding::Utf16,
            },
            // Clients that are built on lsp-types spell the key without its `s`.
            pulls_diagnostics: json
                .pointer("/textDocument/diagnostic")
                .is_some_and(|it| it.is_object())
                && [
                    "/workspace/diagnostics/refreshSupport",
                    "/workspace/diagnostic/refreshSupport",
                ]
                .into_iter()
                .any(has),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            answers_configuration: has("/workspace/configuration"),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            shows_progress: has("/window/workDoneProgress"),
            shows_documents: has("/window/showDocument/support"),
            checks_edit_versions: has("/workspace/workspaceEdit/documentChanges"),
            nests_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            lacks_markdown: lists("/textDocument/hover/contentFormat", "markdown") == Some(false),
        }
    }

    pub fn offer(self) -> ServerCapabilities {
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Utf16 => PositionEncodingKind::UTF16,
            }),
            text_document_sync: Some(TextDocumentSyncCapability::Options(
                TextDocumentSyncOptions {
                    open_close: Some(true),
                    change: Some(TextDocumentSyncKind::INCREMENTAL),
                    save: Some(TextDocumentSyncSaveOptions::Supported(true)),
                    ..Default::default()
                },
            )),
            diagnostic_provider: self.pulls_diagnostics.then(|| {
                DiagnosticServerCapabilities::Options(DiagnosticOptions {
                    identifier: Some("gpulint".into()),
                    // We ask for a refresh when another file's results do change.
                    inter_file_dependencies: false,
                    ..Default::default()
                })
            }),
            hover_provider: Some(true.into()),
            inlay_hint_provider: Some(OneOf::Left(true)),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
            document_symbol_provider: Some(OneOf::Right(DocumentSymbolOptions {
                label: Some("gpulint".into()),
                work_done_progress_options: Default::default(),
            })),
            code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
                code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]),
                ..Default::default()
            })),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: vec![SHOW_KERNEL.into(), SHOW_ASSEMBLY.into(), DOCTOR.into()],
                ..Default::default()
            }),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                    supported: Some(true),
                    change_notifications: Some(OneOf::Left(true)),
                }),
                file_operations: None,
            }),
            ..Default::default()
        }
    }
}

/// Asks the editor to report changes on disk, which is sooner than polling finds them.
pub(crate) fn file_watcher() -> RegistrationParams {
    let watchers = ["**/{gpulint.toml,compile_commands.json}", "**/*.{cu,cuh,hip,h,hpp}"]
        .map(|glob| FileSystemWatcher { glob_pattern: glob.to_owned().into(), kind: None });
    let options = DidChangeWatchedFilesRegistrationOptions { watchers: watchers.into() };
    RegistrationParams {
        registrations: vec![Registration {
            id: "gpulint-files".into(),
            method: "workspace/didChangeWatchedFiles".into(),
            register_options: serde_json::to_value(options).ok(),
        }],
    }
}
