//! Findings as diagnostics.

use gpulint_engine::{Cancellable, Finding, Severity, Span};
use tower_lsp::lsp_types::{
    CodeDescription, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString,
};

use crate::pages;
use crate::view::View;

pub(crate) fn all(view: &View) -> Cancellable<Vec<Diagnostic>> {
    view.outcome.findings.iter().filter_map(|finding| of(view, finding).transpose()).collect()
}

/// A finding in another file shows at the call or launch in this one that leads there, if any does.
pub(super) fn anchor<'a>(view: &View, finding: &'a Finding) -> Option<&'a Span> {
    places(finding).into_iter().map(|(span, _)| span).find(|span| view.is_here(span))
}

/// Its own place first, each with its words.
fn places(finding: &Finding) -> Vec<(&Span, &str)> {
    let related = finding.related.iter().map(|label| (&label.span, &*label.message));
    let mut places: Vec<_> =
        std::iter::once((&finding.span, &*finding.message)).chain(related).collect();
    let launch =
        finding.launch.as_ref().filter(|&launch| places.iter().all(|(span, _)| *span != launch));
    places.extend(launch.map(|launch| (launch, "the kernel is launched here")));
    places
}

/// `None` if it has no [`anchor`].
pub(crate) fn of(view: &View, finding: &Finding) -> Cancellable<Option<Diagnostic>> {
    let places = places(finding);
    let Some(anchor) = places.iter().position(|(span, _)| view.is_here(span)) else {
        return Ok(None);
    };

    let mut related = Vec::new();
    for (_, &(span, message)) in places.iter().enumerate().filter(|&(index, _)| index != anchor) {
        let (location, message) = (view.location(span)?, message.to_owned());
        related.push(DiagnosticRelatedInformation { location, message });
    }
    let mut message = match anchor {
        0 => finding.message.clone(),
        _ => format!("in {}: {}", view.describe(&finding.span), finding.message),
    };
    let notes =
        std::iter::once(&finding.label).chain(&finding.notes).filter(|note| !note.is_empty());
    message.extend(notes.map(|note| format!("\nnote: {note}")));
    message.extend(finding.help.iter().map(|help| format!("\nhelp: {help}")));

    Ok(Some(Diagnostic {
        range: view.range(places[anchor].0)?,
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(finding.rule.into())),
        code_description: pages::rule(finding.rule).map(|href| CodeDescription { href }),
        source: Some("gpulint".into()),
        message,
        related_information: (!related.is_empty()).then_some(related),
        ..Diagnostic::default()
    }))
}
