//! A fix is data: the engine tries it on a copy, and each front end decides what to apply.

use std::sync::Arc;

use gpulint_ir::Span;

/// How far a fix can be trusted to keep a program's results, most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Safety {
    Safe,
    /// Changes a layout, a launch, rounding or wrapping, which other code may rely on.
    Unsafe,
    /// Shown to the reader, never applied by `--fix`.
    DisplayOnly,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    /// Fixes of one finding with the same strategy are alternatives, best first: only the first
    /// that verifies is offered.
    pub strategy: &'static str,
    /// An imperative that starts with a capital. Verification appends the figures before and after.
    pub title: String,
    pub safety: Safety,
    /// They do not overlap, and may lie in several files. Many findings may share one fix.
    pub edits: Arc<[Edit]>,
    pub conditions: Vec<Condition>,
    /// The code in which another fix may make this one needless or wrong. Fixes whose claims overlap
    /// are tried one after the other.
    pub claim: Option<Span>,
}

/// What must hold for a fix to be right, and what only the engine can tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// The vendor compiler builds both versions: nothing else tells if `__launch_bounds__` helps.
    Compiled,
    /// The kernel has no launch beyond those that were analysed, in any file or under any `#if`.
    AllLaunchesSeen,
    /// The same, and nothing declares or instantiates the kernel apart from its definition.
    NoOtherDeclaration,
    /// No instance of the kernel was left out, and the host does not run the finding's code.
    AllInstancesSeen,
    /// Every instance that has the finding's code has the finding.
    NoOtherInstance,
    /// The edited files name no arithmetic type that an `#if` chooses.
    SameTypesInAllBuilds,
    /// The functions that launch the kernel have no `#if`, and name no number that one chooses.
    SameLaunchesInAllBuilds,
    /// Each access to the array of this declarator, whose rows grow by `elements`, keeps its element.
    KeepsElements { declarator: Span, elements: u64 },
}

/// Replaces a span, which is empty for an insertion.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edit {
    pub span: Span,
    /// Rules end lines with `\n`; a verified fix has the file's own line ends.
    pub text: String,
}

impl Fix {
    pub fn new(strategy: &'static str, safety: Safety, title: String, edits: Vec<Edit>) -> Self {
        Self { strategy, title, safety, edits: edits.into(), conditions: Vec::new(), claim: None }
    }

    pub fn only_if(mut self, condition: impl Into<Option<Condition>>) -> Self {
        self.conditions.extend(condition.into());
        self
    }

    pub fn claiming(self, claim: Span) -> Self {
        Self { claim: Some(claim), ..self }
    }

    pub fn needs(&self, condition: &Condition) -> bool {
        self.conditions.contains(condition)
    }
}

impl Edit {
    pub fn replace(span: &Span, text: impl Into<String>) -> Self {
        Self { span: span.clone(), text: text.into() }
    }

    pub fn before(span: &Span, text: impl Into<String>) -> Self {
        Self { span: Span { end: span.start, ..span.clone() }, text: text.into() }
    }

    pub fn after(span: &Span, text: impl Into<String>) -> Self {
        Self { span: Span { start: span.end, ..span.clone() }, text: text.into() }
    }
}
