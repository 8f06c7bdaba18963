//! Tests of the engine through its public API. They share one binary, so that they are linked once.

mod harness;

mod background;
mod builds;
mod coverage;
mod docs;
mod editing;
mod fixes;
mod fixtures;
mod language;
mod launches;
mod missing_headers;
mod operators;
mod predefined;
mod profiles;
mod projects;
mod python;
mod recorded;
mod separate_compilation;
mod settings;
mod suppression;
mod toolkit;
mod triton;
