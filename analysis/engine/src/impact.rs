//! Which results a change may alter, so that an editor checks only those files again.

use std::path::Path;
use std::sync::Arc;

use gpulint_syntax::WordFilter;

use crate::CheckedInput;

/// The default is that of no change.
#[derive(Default)]
pub struct Impact {
    /// The files that have another text, or other compiled evidence.
    files: Vec<Arc<Path>>,
    /// The words of those that were rewritten on disk, by which the search for a launcher or a definition finds them.
    words: Vec<WordFilter>,
    is_unbounded: bool,
}

impl Impact {
    /// Of a change to the settings, or to which files there are and what they include.
    pub fn unbounded() -> Self {
        Self { is_unbounded: true, ..Self::default() }
    }

    pub(crate) fn of_files(files: impl IntoIterator<Item = Arc<Path>>) -> Self {
        Self { files: files.into_iter().collect(), ..Self::default() }
    }

    pub(crate) fn add_rewritten(&mut self, file: Arc<Path>, words: WordFilter) {
        self.files.push(file);
        self.words.push(words);
    }

    pub(crate) fn with(mut self, mut other: Self) -> Self {
        self.files.append(&mut other.files);
        self.words.append(&mut other.words);
        Self { is_unbounded: self.is_unbounded || other.is_unbounded, ..self }
    }

    pub fn is_empty(&self) -> bool {
        !self.is_unbounded && self.files.is_empty()
    }

    pub fn reaches(&self, input: &CheckedInput) -> bool {
        let is_read = |file: &Arc<Path>| {
            input.reads.binary_search(file).is_ok()
                || input.configuration.contains(file)
                || input.databases.contains(file)
        };
        self.is_unbounded
            || self.files.iter().any(is_read)
            || self.words.iter().any(|words| input.names.iter().any(|name| words.may_hold(name)))
    }
}
