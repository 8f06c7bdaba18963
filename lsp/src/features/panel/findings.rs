//! The findings of one instance on one target: the mistakes first, and then the rest by gain.

use gpulint_engine::{Cancellable, Finding, Gain, KernelReport, Severity, Span, phrase};
use gpulint_present::time;

use crate::features::diagnostics;
use crate::protocol::{KernelFinding, Site};
use crate::view::View;

/// A finding, with what it comes to in one kernel.
struct Own<'a> {
    finding: &'a Finding,
    severity: Severity,
    message: &'a str,
    gain: Gain,
}

impl<'a> Own<'a> {
    /// `instance` is the kernel's name with all its template arguments.
    fn of(finding: &'a Finding, report: &KernelReport, instance: &str) -> Option<Self> {
        if finding.occurrences.is_empty() {
            let is_at = |span: &Span| report.launches.iter().any(|launch| launch.span == *span);
            let Finding { severity, gain, .. } = *finding;
            let is_own = is_at(&finding.span) || finding.launch.as_ref().is_some_and(is_at);
            return is_own.then_some(Self { finding, severity, message: &finding.message, gain });
        }
        // Overloads, and kernels in different namespaces, share their name.
        let is_namesakes = finding.kernel.as_ref() == Some(&report.name)
            && finding.scopes.first().is_some_and(|kernel| *kernel != report.span);
        let own = finding.occurrences.iter().filter(|it| {
            !is_namesakes
                && (&*it.instance, it.block, it.target) == (instance, report.block, report.target)
        });
        own.map(|it| Self { finding, severity: it.severity, message: &it.message, gain: it.gain })
            .reduce(|worst, next| if next.rank() > worst.rank() { next } else { worst })
    }

    fn rank(&self) -> (Severity, bool, f64, f64) {
        let is_mistake = self.gain == Gain::None && self.severity > Severity::Hint;
        (self.severity, is_mistake, self.gain.upper_bound(), self.finding.cost)
    }

    /// Whether one change would mend both.
    fn shares_cause(&self, other: &Self) -> bool {
        let (mine, theirs) = (self.finding, other.finding);
        mine.cause.is_some() && (mine.rule, &mine.cause) == (theirs.rule, &theirs.cause)
    }
}

pub(super) fn of(view: &View, report: &KernelReport) -> Cancellable<Vec<KernelFinding>> {
    let instance = phrase::instance_name(&report.name, &report.template_arguments);
    let findings = view.outcome.findings.iter();
    let mut all: Vec<_> = findings.filter_map(|it| Own::of(it, report, &instance)).collect();
    all.sort_by(|a, b| b.rank().partial_cmp(&a.rank()).unwrap_or(std::cmp::Ordering::Equal));
    let mut causes: Vec<Vec<Own>> = Vec::new();
    for own in all {
        match causes.iter_mut().find(|cause| cause[0].shares_cause(&own)) {
            Some(cause) => cause.push(own),
            None => causes.push(vec![own]),
        }
    }
    causes.iter().map(|cause| describe(view, cause)).collect()
}

/// `cause` has its worst place first.
fn describe(view: &View, cause: &[Own]) -> Cancellable<KernelFinding> {
    let site = |own: &Own| {
        let span = diagnostics::anchor(view, own.finding).unwrap_or(&own.finding.span);
        Ok(Site { location: view.location(span)?, label: view.describe(span) })
    };
    let Own { finding, severity, message, gain } = cause[0];
    Ok(KernelFinding {
        rule: finding.rule,
        severity: severity.as_str(),
        message: message.to_owned(),
        help: finding.help.clone(),
        gain: time::gain(gain).map(|_| gain.upper_bound()),
        gain_text: time::gain(gain),
        sites: cause.iter().map(site).collect::<Cancellable<_>>()?,
    })
}
