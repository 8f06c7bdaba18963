//! Marks the parts of an instance that come from a library's headers, and folds their helpers.

use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{HeaderLibrary, Lowered, SourceMap, Span, fold_helpers};
use rustc_hash::FxHashMap;

use crate::inputs::{Session, UnitSpec, project};

/// Whose each file is, for one unit.
#[derive(Default)]
pub(crate) struct Libraries(FxHashMap<Arc<Path>, Option<HeaderLibrary>>);

impl Libraries {
    fn of(&mut self, session: Session<'_>, unit: &UnitSpec, span: &Span) -> Option<HeaderLibrary> {
        if span.file == unit.main {
            return None;
        }
        *self.0.entry(span.file.clone()).or_insert_with_key(|file| {
            let (checked, system) = (unit.main.parent()?, &unit.flags.system_include_dirs);
            let is_cute = file.ancestors().any(|folder| folder.ends_with("include/cute"));
            project::is_library(session, file, checked, system).then_some(if is_cute {
                HeaderLibrary::Cute
            } else {
                HeaderLibrary::Other
            })
        })
    }

    pub fn fold(
        &mut self,
        session: Session<'_>,
        unit: &UnitSpec,
        kernel: &Span,
        lowered: &mut Lowered,
    ) {
        self.mark(session, unit, &mut lowered.map);
        if lowered.map.sites.iter().any(|site| site.library.is_some()) {
            lowered.map.hides_libraries = self.of(session, unit, kernel).is_none();
            fold_helpers(Arc::make_mut(&mut lowered.program), &mut lowered.map);
        }
    }

    pub fn mark(&mut self, session: Session<'_>, unit: &UnitSpec, map: &mut SourceMap) {
        // Neighbouring sites mostly share their file, whose path is slow to hash.
        let mut last: Option<(Arc<Path>, Option<HeaderLibrary>)> = None;
        for site in &mut map.sites {
            let Some(span) = &site.span else { continue };
            last.take_if(|(file, _)| !Arc::ptr_eq(file, &span.file));
            site.library =
                last.get_or_insert_with(|| (span.file.clone(), self.of(session, unit, span))).1;
        }
    }
}
