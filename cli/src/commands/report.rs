//! `gpulint report`.

use anyhow::{Result, ensure};
use gpulint_engine::phrase::list;
use gpulint_engine::{Detail, Name};

use super::summary::coverage;
use crate::arguments::{Report, ReportFormat};
use crate::output::Document;
use crate::session::Session;
use crate::{Status, report};

pub fn run(options: &Report) -> Result<Status> {
    let analysis = &options.analysis;
    let session = Session::start(analysis, analysis.overrides()?)?;
    let mut outcome = session.analyse(Detail::Reports)?;
    let status = session.print_problems(&outcome);
    if !options.kernel.is_empty() {
        outcome.kernels.retain(|kernel| {
            let name = gpulint_present::kernel::full_name(kernel);
            options.kernel.iter().any(|wanted| name.contains(wanted))
        });
        let is_kept = |name: &Name| outcome.kernels.iter().any(|kernel| kernel.name == *name);
        outcome.findings.retain(|finding| finding.kernel.as_ref().is_none_or(is_kept));
        let wanted = list(options.kernel.iter().map(|text| format!("`{text}`")));
        ensure!(!outcome.kernels.is_empty(), "no kernel's name matches {wanted}");
    }

    let sources = session.sources();
    let document = match options.format {
        ReportFormat::Text => Document::Styled(report::text::render(&outcome, &sources)),
        ReportFormat::Json => report::json::render(&outcome, &sources)?,
        ReportFormat::Html => Document::Exact(report::html::render(&outcome, &sources)),
    };
    session.deliver(&document)?;
    if !analysis.quiet {
        Document::Styled(coverage(&outcome, analysis, session.compiling(&outcome)?)).print_aside();
    }
    Ok(status)
}
