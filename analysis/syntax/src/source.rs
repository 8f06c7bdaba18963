//! One version of a file, and the trait through which files are found.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gpulint_ir::{Position, Span};

use crate::annotation::{self, Annotation};
use crate::conditionals::Outline;
use crate::{EmbeddedUnit, HostComment, LineIndex, Symbol};

/// One version of a file's text. Keep the `Arc` for as long as the text stays the same.
pub struct SourceFile {
    pub path: Arc<Path>,
    pub text: Arc<str>,
    /// The path, interned.
    pub(crate) key: Symbol,
    /// For code inside a file of another language, that file. All positions are then its own.
    host: Option<(Arc<Self>, EmbeddedUnit)>,
    lines: OnceLock<LineIndex>,
    annotations: OnceLock<Vec<Annotation>>,
    conditionals: OnceLock<Outline>,
    mentions_kernel: OnceLock<bool>,
}

impl SourceFile {
    pub fn new(path: Arc<Path>, text: Arc<str>) -> Arc<Self> {
        let key = Symbol::new(&path.to_string_lossy());
        Self::with_host(path, text, key, None)
    }

    /// The unit of this number in `host`.
    pub fn embedded(host: &Arc<Self>, number: usize, unit: &EmbeddedUnit) -> Arc<Self> {
        let key = Symbol::new(&format!("{}#{number}", host.path.display()));
        Self::with_host(
            host.path.clone(),
            unit.text.clone(),
            key,
            Some((host.clone(), unit.clone())),
        )
    }

    fn with_host(
        path: Arc<Path>,
        text: Arc<str>,
        key: Symbol,
        host: Option<(Arc<Self>, EmbeddedUnit)>,
    ) -> Arc<Self> {
        Arc::new(Self {
            host,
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

    /// What a comment says in a file that is not C++.
    pub fn host_annotations(&self, comment: &HostComment) -> Vec<Annotation> {
        annotation::of_host(self, comment)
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
        if let Some((host, unit)) = &self.host {
            return Some(unit.offset_of(host.offset(position)? as usize)? as u32);
        }
        Some(self.lines().start(position.line)? as u32 + position.column.checked_sub(1)?)
    }

    pub(crate) fn position(&self, offset: u32) -> Position {
        match &self.host {
            Some((host, unit)) => host.position(unit.host_range(offset as usize).start as u32),
            None => self.lines().position(offset as usize),
        }
    }

    pub(crate) fn span(&self, bytes: Range<u32>) -> Span {
        let start = self.position(bytes.start);
        let end = match &self.host {
            // The parts of a unit may stand in any order in their host.
            Some((host, unit)) if !bytes.is_empty() => {
                host.position(unit.host_range(bytes.end as usize - 1).end as u32).max(start)
            }
            _ => self.position(bytes.end),
        };
        Span { file: self.path.clone(), start, end }
    }
}

impl PartialEq for SourceFile {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
            && (Arc::ptr_eq(&self.text, &other.text) || self.text == other.text)
            && self.host == other.host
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
