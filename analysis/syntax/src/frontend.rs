//! The entry point: a main file and options in, a unit of items out.

use std::sync::{Arc, Mutex, PoisonError};

use gpulint_ir::Span;
use rustc_hash::FxHashMap;

use crate::preprocess::{HeaderMemos, Preprocessor};
use crate::{
    BranchId, Dialect, Files, Item, Pass, Prelude, PreludePart, PreprocessOptions, SourceFile,
};

/// The prelude and the memos of headers. One serves a whole process, on any thread.
pub struct Frontend {
    prelude_parts: &'static [PreludePart],
    preludes: Mutex<FxHashMap<Dialect, Arc<Prelude>>>,
    headers: HeaderMemos,
}

/// A preprocessed translation unit, split into items.
#[derive(Clone, Default)]
pub struct TranslationUnit {
    /// Shared by all units with the same dialect.
    pub prelude: Arc<Prelude>,
    /// The items of the main file and its headers, in order.
    pub items: Vec<Item>,
    /// The main file, then each header that was read.
    pub files: Vec<Arc<SourceFile>>,
    /// Headers that were not found, other than those of the toolkit and the system.
    pub missing_headers: Vec<(String, Span)>,
    /// Limits that were passed, and directives that make no sense.
    pub problems: Vec<(String, Span)>,
    /// Whether it read a macro that differs between the passes, such as `__CUDA_ARCH__`.
    pub depends_on_pass: bool,
    /// The branches of conditionals that were active.
    pub entered: Vec<BranchId>,
}

impl Frontend {
    pub fn new(prelude_parts: &'static [PreludePart]) -> Self {
        Self { prelude_parts, preludes: Mutex::default(), headers: HeaderMemos::default() }
    }

    pub fn unit(
        &self,
        files: &dyn Files,
        main: &Arc<SourceFile>,
        options: &PreprocessOptions,
    ) -> TranslationUnit {
        let prelude = self.prelude(&options.dialect);
        let mut preprocessor =
            Preprocessor::new(files, &options.include_paths, &prelude.macros, &self.headers);
        if options.pass == Pass::Host {
            preprocessor.run_builtin(&prelude.host_directives);
        }
        for flag in &options.macros {
            preprocessor.run_builtin(&flag.directive());
        }
        for header in &options.forced_includes {
            preprocessor.force_include(main, header);
        }
        TranslationUnit { prelude: prelude.clone(), ..preprocessor.run_main(main) }
    }

    fn prelude(&self, dialect: &Dialect) -> Arc<Prelude> {
        let mut preludes = self.preludes.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || Arc::new(Prelude::new(self.prelude_parts, dialect));
        preludes.entry(dialect.clone()).or_insert_with(read).clone()
    }
}
