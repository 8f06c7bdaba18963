//! The tests that need the engine's insides. The others are in the crate's `tests/`.

mod incremental;
mod panics;
