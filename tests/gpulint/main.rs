//! End-to-end tests: each one runs the built `gpulint` as a user would.
//!
//! They share one binary, so that they are linked once. `harness` runs the program, and `score`
//! compares its reports with what a GPU measured.

mod harness;
mod kernels;
mod score;

mod accuracy;
mod amd;
mod baseline;
mod binaries;
mod bugs;
mod command_line;
mod compile_mode;
mod compiled;
mod compiled_accuracy;
mod cpp;
mod destinations;
mod editors;
mod fixed_programs;
mod formats;
mod html;
mod instances;
mod libraries;
mod limits;
mod memory;
mod mishaps;
mod noise;
mod pipelines;
mod rule_cases;
mod saved_files;
mod selection;
mod server;
mod subsets;
mod timing;
mod triton;
