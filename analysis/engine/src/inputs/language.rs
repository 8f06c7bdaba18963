//! The languages that a source file may be in.
//!
//! A C++ file is its own translation unit. A file in any other language gives an [`Embedded`]: some units,
//! each with a map to the file's own positions. Later stages see only those units.

use std::path::Path;
use std::sync::Arc;

use gpulint_syntax::{Annotation, Embedded, SourceFile};

use super::catch_panic;

/// A language whose files may hold GPU code.
pub(crate) struct HostLanguage {
    extension: &'static str,
    /// A quick test, which a file with GPU code passes.
    pub may_hold_code: fn(&str) -> bool,
    read: fn(&str) -> Embedded,
}

static LANGUAGES: [HostLanguage; 1] = [HostLanguage {
    extension: "py",
    may_hold_code: gpulint_python::may_hold_cuda,
    read: gpulint_python::read,
}];

/// The GPU code in one version of a file.
#[derive(Default)]
pub(crate) struct Hosted {
    pub embedded: Embedded,
    /// The main file of each unit.
    pub sources: Vec<Arc<SourceFile>>,
    /// Those of the units and of the host's own comments, each once.
    pub annotations: Vec<Annotation>,
    /// Why the file could not be read.
    pub error: Option<String>,
}

impl HostLanguage {
    /// `None` for C++, and for all that is not source.
    pub fn of(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?;
        LANGUAGES.iter().find(|language| extension.eq_ignore_ascii_case(language.extension))
    }

    pub fn read(&self, host: &Arc<SourceFile>) -> Hosted {
        if !(self.may_hold_code)(&host.text) {
            return Hosted::default();
        }
        let embedded = match catch_panic(|| (self.read)(&host.text)) {
            Ok(embedded) => embedded,
            Err(cause) => return Hosted { error: Some(cause), ..Hosted::default() },
        };
        let units = embedded.units.iter().enumerate();
        let sources: Vec<_> =
            units.map(|(at, unit)| SourceFile::embedded(host, at, unit)).collect();
        let own = embedded.comments.iter().flat_map(|comment| host.host_annotations(comment));
        let mut annotations: Vec<_> =
            sources.iter().flat_map(|source| source.annotations()).cloned().chain(own).collect();
        annotations.sort_by(|a, b| a.span.cmp(&b.span));
        annotations.dedup();
        Hosted { embedded, sources, annotations, error: None }
    }
}

/// Whether a file that is not C++ is worth checking for CUDA in its strings.
pub fn may_embed_code(path: &Path, text: &str) -> bool {
    HostLanguage::of(path).is_some_and(|language| (language.may_hold_code)(text))
}
