//! Turns the engine's absolute paths and byte columns into what people and their tools expect.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_engine::{Position, Problem, Snapshot, SourceText, Span};
use serde::Serialize;

/// The files of one finished analysis.
pub struct SourceFiles {
    pub snapshot: Snapshot,
    current_folder: PathBuf,
    /// The repository that the current folder is in, or else that folder.
    checkout: PathBuf,
}

/// A span in characters. Everything counts from 1, and `end_column` is exclusive.
#[derive(Clone, Copy, Serialize)]
pub struct CharacterRange {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl SourceFiles {
    pub fn new(snapshot: Snapshot, current_folder: PathBuf) -> Self {
        let checkout = repository_of(&current_folder).unwrap_or(&current_folder).to_owned();
        Self { snapshot, current_folder, checkout }
    }

    /// Relative to the current folder where the file is inside it, else absolute.
    pub fn name(&self, file: &Path) -> String {
        name_under(&self.current_folder, file)
    }

    /// The same from the top of the checkout, where GitHub and GitLab look for a file.
    pub fn name_in_checkout(&self, file: &Path) -> String {
        name_under(&self.checkout, file)
    }

    pub fn checkout(&self) -> &Path {
        &self.checkout
    }

    /// `None` for a binary, or a file that only a line table names.
    pub fn text(&self, file: &Path) -> Option<Arc<SourceText>> {
        self.snapshot.text(file).ok().flatten()
    }

    /// The code under a span; empty where there is no text.
    pub fn code(&self, span: &Span) -> String {
        self.text(&span.file).map(|text| text.snippet(span).to_owned()).unwrap_or_default()
    }

    /// `file:line`.
    pub fn place(&self, span: &Span) -> String {
        format!("{}:{}", self.name(&span.file), span.start.line.max(1))
    }

    pub fn region(&self, span: &Span) -> CharacterRange {
        let text = self.text(&span.file).filter(|text| text.line(span.start.line).is_some());
        let [start, end] = match text {
            Some(text) => {
                let range = text.range(span);
                [range.start, range.end].map(|offset| character_position(&text, offset))
            }
            None => [span.start, span.end.max(span.start)],
        };
        CharacterRange {
            line: start.line.max(1),
            column: start.column.max(1),
            end_line: end.line.max(1),
            end_column: end.column.max(1),
        }
    }

    pub fn describe(&self, problem: &Problem) -> String {
        let file = problem.file.as_ref().map(|file| Path::new(&self.name(file)).into());
        Problem { file, ..problem.clone() }.to_string()
    }
}

/// The line of a byte offset, and its column in characters.
pub fn character_position(text: &SourceText, offset: usize) -> Position {
    let Position { line, column } = text.position(offset);
    let before = &text.text()[offset + 1 - column as usize..offset];
    Position { line, column: before.chars().count() as u32 + 1 }
}

/// The top folder of the git repository that holds `path`.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The path of a file from a folder that holds it, whichever links either is named through.
pub fn path_under(folder: &Path, file: &Path) -> Option<PathBuf> {
    if let Ok(relative) = file.strip_prefix(folder) {
        return Some(relative.to_owned());
    }
    let folder = folder.canonicalize().ok()?;
    // The outermost link into the folder is resolved. Links inside it keep their names.
    let ancestors: Vec<&Path> = file.ancestors().collect();
    ancestors.into_iter().rev().find_map(|ancestor| {
        let inside = ancestor.canonicalize().ok()?.strip_prefix(&folder).ok()?.to_owned();
        Some(inside.iter().chain(file.strip_prefix(ancestor).ok()?).collect())
    })
}

fn name_under(folder: &Path, file: &Path) -> String {
    match path_under(folder, file) {
        Some(relative) if relative.as_os_str().is_empty() => ".".to_owned(),
        relative => with_slashes(relative.as_deref().unwrap_or(file)),
    }
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
