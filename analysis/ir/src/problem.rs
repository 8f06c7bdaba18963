//! What went wrong with a file, or limits its analysis.

use std::path::Path;
use std::sync::Arc;

use crate::Position;

/// An error or a note about a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Problem {
    pub file: Option<Arc<Path>>,
    pub position: Option<Position>,
    /// The cause, without the file's name.
    pub message: String,
}

impl Problem {
    pub fn general(message: impl Into<String>) -> Self {
        Self { file: None, position: None, message: message.into() }
    }

    pub fn in_file(file: &Path, message: impl Into<String>) -> Self {
        Self { file: Some(file.into()), position: None, message: message.into() }
    }

    pub fn at(file: &Path, position: Position, message: impl Into<String>) -> Self {
        Self { position: Some(position), ..Self::in_file(file, message) }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.file, self.position) {
            (Some(file), Some(at)) => write!(out, "{}:{}: ", file.display(), at.line)?,
            (Some(file), None) => write!(out, "{}: ", file.display())?,
            (None, _) => {}
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

/// The errors and notes of one part of a check.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problems {
    pub errors: Vec<Problem>,
    pub notes: Vec<Problem>,
}

impl Problems {
    pub fn extend(&mut self, other: &Self) {
        self.errors.extend_from_slice(&other.errors);
        self.notes.extend_from_slice(&other.notes);
    }
}
