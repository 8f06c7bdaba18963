//! One module for each command that has more to do than print, and the summary that two share.

mod check;
mod doctor;
mod dump;
mod explain;
mod fix;
mod occupancy;
mod report;
mod summary;

use anyhow::Result;
use clap::CommandFactory;

use crate::Status;
use crate::arguments::{Command, CommandLine};
use crate::output::Document;

pub fn run(command: Command) -> Result<Status> {
    let document = match command {
        Command::Check(options) => return check::run(&options),
        Command::Report(options) => return report::run(&options),
        Command::Dump(options) => return dump::run(&options),
        Command::Doctor(options) => return doctor::run(&options),
        Command::Server(_) => {
            // The protocol asks for status 1 after an `exit` with no `shutdown`.
            return Ok(if gpulint_lsp::serve(crate::memory::release)? {
                Status::Clean
            } else {
                Status::Findings
            });
        }
        Command::Occupancy(options) => occupancy::render(&options)?,
        Command::Explain { rule } => explain::render(rule.as_deref())?,
        Command::Schema => Document::json(&gpulint_engine::settings_schema())?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut CommandLine::command(), "gpulint", &mut script);
            Document::Exact(String::from_utf8(script)?)
        }
    };
    document.print()?;
    Ok(Status::Clean)
}
