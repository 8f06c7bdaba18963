//! `gpulint dump`, for those who work on gpulint.

use std::fmt::Write;

use anyhow::Result;
use gpulint_engine::describe_trace;

use crate::Status;
use crate::arguments::Dump;
use crate::output::Document;
use crate::session::Session;

pub fn run(Dump { analysis: options, kernel }: &Dump) -> Result<Status> {
    let session = Session::start(options, options.overrides()?)?;
    if let Some(error) = session.inputs.errors.first() {
        return Err(error.clone().into());
    }
    let mut text = String::new();
    for analysis in session.engine.snapshot().analyses(&session.inputs.files)? {
        let (instance, launch) = (&analysis.instance, &analysis.launch);
        if !instance.full_name().contains(kernel) {
            continue;
        }
        writeln!(text, "# {} on {}\n{launch:?}", instance.display_name(), analysis.target)?;
        writeln!(text, "\n## IR\n{}\n## Trace", instance.program)?;
        for (place, event) in describe_trace(&instance.program, launch, analysis.target) {
            let line = instance.map.stack(&place).next().map_or(0, |span| span.start.line);
            writeln!(text, "line {line}: {event}")?;
        }
        analysis.workload();
        writeln!(text, "\n## Facts\n{:#?}\n", analysis.facts)?;
    }
    session.deliver(&Document::Exact(text))?;
    Ok(Status::Clean)
}
