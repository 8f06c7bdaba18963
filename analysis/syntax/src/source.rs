//! One version of a file, and the trait through which files are found.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gpulint_ir::{Position, Span};

use crate::annotation::{self, Annotation};
use crate::conditionals::Outline;
use crate::{LineIndex, Symbol};

/// One version of a file's text. Keep the `Arc` for as long as the text stays the same.
pub struct SourceFile {
    pub path: Arc<Path>,
    pub text: Arc<str>,
    /// The path, interned.
    pub(crate) key: Symbol,
    lines: OnceLock<LineIndex>,
    annotations: OnceLock<Vec<Annotation>>,
    conditionals: OnceLock<Outline>,
    mentions_kernel: OnceLock<bool>,
}

impl SourceFile {
    pub fn new(path: Arc<Path>, text: Arc<str>) -> Arc<Self> {
        let key = Symbol::new(&path.to_string_lossy());
        Arc::new(Self {
            path,
            text,
            key,
            lines: OnceLock::new(),
            annotations: OnceLock::new(),
            conditionals: OnceLock::new(),
            mentions_kernel: OnceLock::new(),
        })
    }

    /// The `// gpulint: ...` comments, in order.
    pub fn annotations(&self) -> &[Annotation] {
        self.annotations.get_or_init(|| annotation::collect(self))
    }

    pub(crate) fn conditionals(&self) -> &Outline {
        self.conditionals.get_or_init(|| Outline::of(&self.text))
    }

    pub(crate) fn mentions_kernel(&self) -> bool {
        *self.mentions_kernel.get_or_init(|| crate::scan(&self.text).has_kernel)
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    pub(crate) fn offset(&self, position: Position) -> Option<u32> {
        Some(self.lines().start(position.line)? as u32 + position.column.checked_sub(1)?)
    }

    pub(crate) fn position(&self, offset: u32) -> Position {
        self.lines().position(offset as usize)
    }

    pub(crate) fn span(&self, bytes: Range<u32>) -> Span {
        Span {
            file: self.path.clone(),
            start: self.position(bytes.start),
            end: self.position(bytes.end),
        }
    }
}

impl PartialEq for SourceFile {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && (Arc::ptr_eq(&self.text, &other.text) || self.text == other.text)
    }
}

impl Eq for SourceFile {}

impl std::fmt::Debug for SourceFile {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(formatter)
    }
}

/// Where files come from. Every file that a result depends on is asked for, even when a memo is used.
pub trait Files {
    /// The file at an absolute path without `.` or `..`, if there is one.
    fn read(&self, path: &Path) -> Option<Arc<SourceFile>>;

    /// A header that neither the includer's folder nor an include path holds, from the project's index.
    fn infer(&self, _includer: &Path, _header: &str) -> Option<PathBuf> {
        None
    }
}

/// A few files held in memory.
impl Files for Vec<Arc<SourceFile>> {
    fn read(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.iter().find(|file| *file.path == *path).cloned()
    }
}
