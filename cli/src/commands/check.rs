//! `gpulint check`: fix, analyse, take away the baseline, print.

use std::path::Path;

use anyhow::{Result, ensure};
use gpulint_engine::phrase::count;
use gpulint_engine::{CompileScope, Detail, Outcome, Overrides, Safety, Severity};

use super::fix;
use super::summary::Summary;
use crate::arguments::{Check, FindingsFormat};
use crate::baseline::Baseline;
use crate::output::{self, Document};
use crate::session::{Session, absolute};
use crate::{Status, findings};

pub fn run(options: &Check) -> Result<Status> {
    // Read first, so that a broken baseline is not found out after a long analysis.
    let baseline = match (&options.baseline, &options.write_baseline) {
        (Some(file), None) => Some(Baseline::read(&absolute(file)?)?),
        _ => None,
    };
    let needs_kernels = baseline.is_some() || options.write_baseline.is_some();
    let shared = options.analysis.overrides()?;
    let overrides = Overrides {
        select: (!options.select.is_empty()).then(|| options.select.concat()),
        ignore: options.ignore.concat(),
        // What a baseline holds, and what is new against it, must not depend on how a file is found.
        compile_scope: if needs_kernels { CompileScope::All } else { shared.compile_scope },
        ..shared
    };
    let mut session = Session::start(&options.analysis, overrides)?;
    session.ensure_destinations(options)?;
    let safety = if options.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    if options.diff {
        return fix::print_diff(&session, safety, &options.analysis);
    }
    let fixed = if options.fix { fix::apply(&mut session, safety)? } else { 0 };

    let mut outcome =
        session.analyse(if needs_kernels { Detail::Reports } else { Detail::Findings })?;
    if let Some(file) = &options.write_baseline {
        return write_baseline(&session, &outcome, file, options.analysis.quiet);
    }
    let sources = session.sources();
    let accepted = baseline.map(|baseline| baseline.apply(&mut outcome, &sources)).transpose()?;

    outcome.findings = findings::causes::merge(std::mem::take(&mut outcome.findings));
    let status = session.print_problems(&outcome);
    let shows_hints = options.shows_hints();
    let mut document = findings::render(options, &outcome, shows_hints, &sources)?;
    let compiling = session.compiling(&outcome)?;
    let summary = Summary { outcome: &outcome, options, fixed, accepted, compiling };
    let mut summary = if options.analysis.quiet { String::new() } else { summary.render() };
    if let (Document::Styled(text), FindingsFormat::Text) = (&mut document, options.format) {
        text.push_str(&std::mem::take(&mut summary));
    }
    match options.analysis.output.as_deref() {
        // The fixed source has taken stdout.
        None if options.fix && session.stdin.is_some() => document.print_aside(),
        _ => session.deliver(&document)?,
    }
    Document::Styled(summary).print_aside();

    let threshold = Severity::from(options.fail_on);
    let fails = outcome.findings.iter().any(|finding| finding.severity >= threshold);
    Ok(status.max(if fails { Status::Findings } else { Status::Clean }))
}

impl Check {
    /// For a whole tree, the text only counts the hints, unless they are asked for or can fail the run.
    pub fn shows_hints(&self) -> bool {
        self.hints
            || self.format != FindingsFormat::Text
            || Severity::from(self.fail_on) == Severity::Hint
            || !self.select.is_empty()
            || !self.analysis.paths.iter().any(|path| path.is_dir())
    }
}

fn write_baseline(
    session: &Session,
    outcome: &Outcome,
    file: &Path,
    is_quiet: bool,
) -> Result<Status> {
    ensure!(
        session.print_problems(outcome) == Status::Clean,
        "{} was not written, because it would lack the inputs that failed",
        file.display()
    );
    session.ensure_replaceable("--write-baseline", file)?;
    let (findings, kernels) = Baseline::write(&absolute(file)?, outcome, &session.sources())?;
    if !is_quiet {
        let (findings, kernels) = (count(findings, "finding"), count(kernels, "kernel"));
        output::note(format_args!("recorded {findings} and {kernels} in {}", file.display()));
    }
    Ok(Status::Clean)
}
