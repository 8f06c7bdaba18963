//! What a rule reports.

use gpulint_hardware::Target;
use gpulint_ir::{Name, SiteId, SourceMap, Span};
use serde::{Deserialize, Serialize};

use crate::{Cause, Fix, Gain, Kernel, Rule};

/// How much a finding matters, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Hint,
    Warning,
    Error,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl std::fmt::Display for Severity {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.as_str())
    }
}

/// One problem at one place. The fact goes in `message`, the reason in `notes`, the action in `help`.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    /// Lower case, with no final period.
    pub message: String,
    /// The kernel's unqualified name; `None` in host code that concerns no one kernel.
    pub kernel: Option<Name>,
    /// The innermost place in the user's files. For a binary with no line table, the binary itself
    /// at line 1, column 0.
    pub span: Span,
    /// The text under `span`; may be empty.
    pub label: String,
    /// The declaration, the launch, the calls that lead here.
    pub related: Vec<Label>,
    /// The launch under which it was found.
    pub launch: Option<Span>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    /// Candidates that nothing has verified yet. Front ends offer only what the engine's
    /// `Snapshot::fixes` returns.
    pub fixes: Vec<Fix>,
    /// Ranks the findings of one severity: about how many sectors, passes or instructions one warp
    /// wastes here. 0 where a rule has no such measure.
    pub cost: f64,
    pub gain: Gain,
    /// The command line shows the findings of one rule and cause as one.
    pub cause: Option<Cause>,
    /// Further places at which a suppression comment covers it: its callers and its kernel.
    pub scopes: Vec<Span>,
    /// The line of a library that `span` stands in for. A baseline or a comment may name that one.
    pub in_library: Option<Span>,
    /// Each analysis of a kernel that gave it, which the engine fills in. Empty in host code.
    pub occurrences: Vec<Occurrence>,
}

/// A finding as one instance has it, under one block shape, on one target.
#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    /// `transpose<float, 32>`, with all its arguments.
    pub instance: String,
    pub block: [u32; 3],
    pub target: Target,
    pub severity: Severity,
    pub message: String,
    pub gain: Gain,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

impl Finding {
    pub fn new(rule: &'static str, severity: Severity, span: Span, message: String) -> Self {
        Self {
            rule,
            severity,
            message,
            kernel: None,
            span,
            label: String::new(),
            related: Vec::new(),
            launch: None,
            notes: Vec::new(),
            help: None,
            fixes: Vec::new(),
            cost: 0.0,
            gain: Gain::None,
            cause: None,
            scopes: Vec::new(),
            in_library: None,
            occurrences: Vec::new(),
        }
    }

    /// Greater for what matters more: by severity, then gain, then cost.
    pub fn rank(&self) -> (Severity, f64, f64) {
        (self.severity, self.gain.upper_bound(), self.cost)
    }

    /// Its kernel, unless it lies in code that other kernels can share, such as a `__device__` function.
    pub fn own_kernel(&self) -> Option<&Name> {
        let is_shared = match self.scopes.as_slice() {
            [] => false,
            [kernel] => kernel.file != self.span.file,
            _ => true,
        };
        self.kernel.as_ref().filter(|_| !is_shared)
    }

    /// Lowers the severity below the rule's own, for a case that is less certain or less costly.
    pub fn at_most(&mut self, severity: Severity) -> &mut Self {
        self.severity = self.severity.min(severity);
        self
    }

    pub fn label(&mut self, label: impl Into<String>) -> &mut Self {
        self.label = label.into();
        self
    }

    /// Points at another place, unless that is unknown or the finding's own.
    pub fn related<'a>(
        &mut self,
        span: impl Into<Option<&'a Span>>,
        message: impl Into<String>,
    ) -> &mut Self {
        if let Some(span) = span.into().filter(|&span| *span != self.span) {
            self.related.push(Label { span: span.clone(), message: message.into() });
        }
        self
    }

    pub fn note(&mut self, note: impl Into<String>) -> &mut Self {
        self.notes.push(note.into());
        self
    }

    pub fn notes(&mut self, notes: impl IntoIterator<Item = String>) -> &mut Self {
        self.notes.extend(notes);
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Adds candidates: an `Option`, or a list with the best first.
    pub fn fixes(&mut self, fixes: impl IntoIterator<Item = Fix>) -> &mut Self {
        self.fixes.extend(fixes);
        self
    }

    pub fn cost(&mut self, cost: f64) -> &mut Self {
        self.cost = cost;
        self
    }
}

/// Collects what one rule finds in one kernel, or in the host code of one unit.
///
/// A rule need not avoid repeats: the engine keeps the worst finding of a rule at each span.
pub struct Findings<'a> {
    rule: &'static Rule,
    map: &'a SourceMap,
    kernel: Option<&'a Kernel>,
    /// Stands in for a place that lies in none of the user's files.
    fallback: &'a Span,
    pub(crate) list: Vec<Finding>,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(
        rule: &'static Rule,
        map: &'a SourceMap,
        kernel: Option<&'a Kernel>,
        fallback: &'a Span,
    ) -> Self {
        Self { rule, map, kernel, fallback, list: Vec::new() }
    }

    /// Reports at the innermost part of a place that lies in the user's files, and points at the
    /// call that leads there.
    pub fn at(&mut self, place: &[SiteId], message: impl Into<String>) -> &mut Finding {
        let mut stack = self.map.stack(place);
        let span = stack.next().unwrap_or(self.fallback);
        let callers: Vec<Span> = stack.cloned().collect();
        let in_library = self.map.hidden_end(place).and_then(|site| site.span.clone());
        let finding = self.at_span(span, message);
        finding.in_library = in_library;
        finding.related(callers.last(), "reached through this call");
        finding.scopes.extend(callers);
        finding
    }

    pub fn at_span(&mut self, span: &Span, message: impl Into<String>) -> &mut Finding {
        let Rule { name, severity, .. } = *self.rule;
        self.list.push_mut(Finding {
            kernel: self.kernel.map(|kernel| kernel.name.clone()),
            scopes: self.kernel.iter().map(|kernel| kernel.span.clone()).collect(),
            ..Finding::new(name, severity, span.clone(), message.into())
        })
    }
}
