//! The `gpulint` command.
//!
//! A command asks the engine through a [`session::Session`], renders its whole result as text, and
//! writes that once. Results go to stdout; errors, notes and progress go to stderr. Nothing here
//! knows how code is analysed.

mod arguments;
mod baseline;
mod changes;
mod commands;
mod destination;
mod findings;
mod memory;
mod notes;
mod output;
mod report;
mod session;
mod sources;
mod table;
mod wording;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::CommandLine;

/// The exit status. The greatest one that applies wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Findings = 1,
    /// Misuse, bad settings, or an input that could not be read.
    Failed = 2,
}

fn main() -> ExitCode {
    memory::respect_limit();
    let arguments = CommandLine::parse();
    output::choose_color(arguments.color);
    let status = commands::run(arguments.command).unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        Status::Failed
    });
    ExitCode::from(status as u8)
}
