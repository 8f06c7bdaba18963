//! Why an open file has no compiled evidence.

use std::path::Path;
use std::sync::Arc;

use gpulint_evidence::CompileMode;
use gpulint_toolchain::ToolError;

use super::background::unsaved_header;
use super::{CompiledCache, OpenFile, toolchain};
use crate::inputs::Session;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CompileObstacle {
    /// `compile` is `never`.
    TurnedOff,
    /// The kernels stand in the strings of another language.
    Embedded,
    /// The compiler is missing or unusable, or its last run failed.
    Tool(ToolError),
    /// The compiler reads headers from disk.
    UnsavedHeader(Arc<Path>),
}

impl CompileObstacle {
    /// The first that any unit of the file meets.
    pub(crate) fn of(session: Session<'_>, path: &Path) -> Option<Self> {
        if session.settings(path).compile == CompileMode::Never {
            return Some(Self::TurnedOff);
        }
        let toolchain = toolchain(session.overrides());
        let units = OpenFile::of(session, path).units.iter();
        let mut groups = units.flat_map(|unit| unit.groups.iter().map(move |it| (unit, &it.0)));
        groups.find_map(|(prepared, spec)| {
            if spec.is_embedded() {
                return Some(Self::Embedded);
            }
            let failure = || CompiledCache::of(session.db).of_unit(spec)?.failure.clone();
            (toolchain.check_compiler(spec.target.vendor()).err().map(Self::Tool))
                .or_else(|| unsaved_header(session, prepared, spec).map(Self::UnsavedHeader))
                .or_else(|| failure().map(Self::Tool))
        })
    }
}
