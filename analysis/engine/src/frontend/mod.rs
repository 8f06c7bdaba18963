//! Stage 2: what the front end makes of one translation unit on one target.
//!
//! Planning reads a unit's summary, and lowering its instances.

mod effects;
mod fit;
mod host_code;
mod host_pass;
mod lowered_unit;
mod memos;
mod missing_headers;
mod newer;
mod summary;

pub(crate) use host_code::{HostCode, ProgramKey};
#[cfg(test)]
pub(crate) use lowered_unit::POISON;
pub(crate) use lowered_unit::{Failure, LoweredUnit, preprocess};
pub(crate) use memos::Memos;
pub(crate) use summary::{Definition, Home, InstanceKey, Reach, UnitSummary, Use};
