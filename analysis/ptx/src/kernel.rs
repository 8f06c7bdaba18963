//! Kernels: what lowering a module gives its callers.

use std::ops::Range;
use std::path::Path;

use gpulint_ir::{Lowered, Name, SiteId, Span, normalize};

use crate::files::{is_toolkit_file, unescape};
use crate::sites::{Files, Sites};
use crate::unit::Unit;
use crate::{Module, UnknownInstruction};

#[derive(Clone, Copy)]
pub struct LowerOptions<'a> {
    /// The folder that relative paths in `.file` start from.
    pub base: &'a Path,
    /// The PTX file itself, whose lines stand in where a function has no `.loc`.
    pub own_path: Option<&'a Path>,
}

impl Default for LowerOptions<'_> {
    fn default() -> Self {
        Self { base: Path::new(""), own_path: None }
    }
}

/// One `.entry`, with all that it calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PtxKernel {
    pub symbol: Name,
    /// Without namespaces or template arguments.
    pub name: Name,
    /// Where it is defined.
    pub span: Option<Span>,
    pub lowered: Lowered,
    /// Its instructions, function by function in the order of the text.
    pub lines: Vec<LineRun>,
    pub unknown: Vec<UnknownInstruction>,
}

/// A run of instructions that come from one place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineRun {
    pub site: SiteId,
    /// Lines of the PTX text, from 1.
    pub text: Range<u32>,
}

impl Module<'_> {
    /// Every kernel, in the order of the file.
    pub fn lower(&self, options: &LowerOptions) -> Vec<PtxKernel> {
        let files = self.visible_files(options);
        let lower =
            |entry| Unit::new(self, Sites::new(&files, options.own_path)).lower_kernel(entry);
        self.entries.iter().map(lower).collect()
    }

    fn visible_files(&self, options: &LowerOptions) -> Files {
        let visible = self.files.iter().filter_map(|(&number, spelled)| {
            let spelled = unescape(spelled);
            let path = normalize(&options.base.join(&spelled));
            (!is_toolkit_file(&spelled)).then(|| (number, path.into()))
        });
        visible.collect()
    }
}
