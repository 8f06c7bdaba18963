//! What the editor can ask for, one file each.

pub(crate) mod actions;
pub(crate) mod assembly;
pub(crate) mod diagnostics;
pub(crate) mod doctor;
pub(crate) mod hints;
pub(crate) mod hover;
pub(crate) mod lenses;
mod obstacle;
pub(crate) mod outline;
pub(crate) mod panel;
pub(crate) mod status;
mod summary;
pub(crate) mod targets;
