//! Stage 1: the files, the settings and the build's flags, and one request's view of them.

mod build;
mod database;
pub(crate) mod files;
pub(crate) mod language;
pub(crate) mod project;
mod session;
pub(crate) mod settings;
mod spec;
pub(crate) mod threads;

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use build::device_code;
pub(crate) use database::{Configuration, Database, Db, File, Observer};
use rustc_hash::FxBuildHasher;
pub use session::{Cancellable, Cancelled};
pub(crate) use session::{Mode, Overlay, Session, catch_panic, folder_of};
pub(crate) use spec::{UnitId, UnitSpec};

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// No code that holds one of the engine's locks leaves its contents half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
