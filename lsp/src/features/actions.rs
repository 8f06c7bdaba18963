//! Quick fixes: those that the engine has verified on a copy, then the suppression comment.

use std::collections::BTreeMap;

use gpulint_engine::{Cancellable, Fix, Safety};
use tower_lsp::lsp_types::*;

use super::diagnostics;
use crate::view::View;

/// Each finding's fixes cost an analysis, and a selection can cover a whole file.
const MOST_FINDINGS: usize = 8;

pub(crate) fn within(
    view: &View,
    range: Range,
    context: &CodeActionContext,
) -> Cancellable<CodeActionResponse> {
    let wanted =
        |kind: &CodeActionKind| [CodeActionKind::QUICKFIX, CodeActionKind::EMPTY].contains(kind);
    if context.only.as_ref().is_some_and(|kinds| !kinds.iter().any(wanted)) {
        return Ok(Vec::new());
    }
    // The cursor need only be on the finding's line, but what it is really on comes first.
    let mut chosen = Vec::new();
    for finding in &view.outcome.findings {
        chosen.extend(diagnostics::of(view, finding)?.map(|diagnostic| (finding, diagnostic)));
    }
    chosen.retain(|(_, it)| {
        it.range.start.line <= range.end.line && range.start.line <= it.range.end.line
    });
    chosen.sort_by_key(|(_, it)| !(it.range.start <= range.end && range.start <= it.range.end));

    let (mut fixes, mut suppressions) = (Vec::new(), Vec::new());
    for (finding, diagnostic) in chosen.iter().take(MOST_FINDINGS) {
        for (index, fix) in view.snapshot.fixes(&view.document.path, finding)?.iter().enumerate() {
            let is_preferred = index == 0 && fix.safety != Safety::DisplayOnly;
            add(&mut fixes, action(view, fix, diagnostic, is_preferred)?);
        }
        if let Some(fix) = view.snapshot.suppression(&view.document.path, finding)? {
            add(&mut suppressions, action(view, &fix, diagnostic, false)?);
        }
    }
    Ok(fixes.into_iter().chain(suppressions).map(CodeActionOrCommand::CodeAction).collect())
}

/// One edit can mend several findings, as padding does for a load and a store.
fn add(actions: &mut Vec<CodeAction>, action: CodeAction) {
    match actions.iter_mut().find(|other| other.edit == action.edit) {
        Some(same) => same
            .diagnostics
            .get_or_insert_default()
            .extend(action.diagnostics.into_iter().flatten()),
        None => actions.push(action),
    }
}

fn action(
    view: &View,
    fix: &Fix,
    diagnostic: &Diagnostic,
    is_preferred: bool,
) -> Cancellable<CodeAction> {
    Ok(CodeAction {
        title: fix.title.clone(),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic.clone()]),
        edit: Some(workspace_edit(view, fix)?),
        is_preferred: Some(is_preferred),
        ..CodeAction::default()
    })
}

/// Where the editor can check versions, it refuses a fix for text that has changed since.
fn workspace_edit(view: &View, fix: &Fix) -> Cancellable<WorkspaceEdit> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for edit in fix.edits.iter() {
        let Location { uri, range } = view.location(&edit.span)?;
        let version = view.open.get(&edit.span.file).map(|document| document.version);
        files.entry((uri, version)).or_default().push(TextEdit::new(range, edit.text.clone()));
    }
    if !view.abilities.checks_edit_versions {
        return Ok(WorkspaceEdit::new(
            files.into_iter().map(|((uri, _), edits)| (uri, edits)).collect(),
        ));
    }
    let changes = files.into_iter().map(|((uri, version), edits)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    Ok(WorkspaceEdit {
        document_changes: Some(DocumentChanges::Edits(changes.collect())),
        ..Default::default()
    })
}
