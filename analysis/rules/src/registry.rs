//! What a rule is, and the list of them.
//!
//! To add a rule, write one file with a [`rule!`] in its category's folder and name it in that
//! folder's `mod.rs`. `UPDATE=1 cargo test -p gpulint-engine docs` writes its page.

use std::sync::LazyLock;

use crate::{Finding, Findings, HostContext, KernelContext, Severity};

/// Declares the `RULE` of a file. Its doc comment is the only source of `explain`, of the editor's
/// text and of the page in docs/rules.
///
/// The comment has the sections "What it finds", whose first sentence is the summary, then one on
/// why it matters, "Example" and "When to ignore it". Examples are fenced as `cuda,flagged` or
/// `cuda,clean` and run as tests; options as in a fixture may follow: `cuda,flagged,arch=gfx942`.
macro_rules! rule {
    (
        $(#[doc = $documentation:literal])+
        name: $name:literal,
        severity: $severity:ident,
        is_default: $is_default:literal,
        checks: [$($kind:ident($check:path)),* $(,)?] $(,)?
    ) => {
        $(#[doc = $documentation])+
        pub(super) static RULE: $crate::Rule = $crate::Rule {
            name: $name,
            category: super::CATEGORY,
            severity: $crate::Severity::$severity,
            is_default: $is_default,
            comment: concat!($($documentation, "\n"),+),
            checks: &[$($crate::registry::Check::$kind($check)),*],
        };
    };
}
pub(crate) use rule;

/// A rule's name, level, documentation and checks.
#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub category: Category,
    pub severity: Severity,
    /// Whether it runs when no setting selects it.
    pub is_default: bool,
    pub(crate) comment: &'static str,
    /// Empty for a rule that the engine or a front end applies itself.
    pub(crate) checks: &'static [Check],
}

#[derive(Debug)]
pub(crate) enum Check {
    Kernel(fn(&KernelContext<'_>, &mut Findings<'_>)),
    Host(fn(&HostContext<'_>, &mut Findings<'_>)),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    Memory,
    Execution,
    Correctness,
    Host,
    Project,
}

impl Category {
    pub const ALL: [Self; 5] =
        [Self::Memory, Self::Execution, Self::Correctness, Self::Host, Self::Project];

    /// The name that selects all its rules.
    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Execution => "execution",
            Self::Correctness => "correctness",
            Self::Host => "host",
            Self::Project => "project",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Memory => "Memory",
            Self::Execution => "Execution",
            Self::Correctness => "Correctness",
            Self::Host => "Launches and host code",
            Self::Project => "Binaries and projects",
        }
    }
}

impl Rule {
    /// Every rule, by category.
    pub fn all() -> &'static [&'static Rule] {
        use crate::{correctness, execution, host, memory, project};
        static ALL: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
            [memory::RULES, execution::RULES, correctness::RULES, host::RULES, project::RULES]
                .concat()
        });
        &ALL
    }

    pub fn named(name: &str) -> Option<&'static Rule> {
        Self::all().iter().copied().find(|rule| rule.name == name)
    }

    pub fn check_kernel(&'static self, context: &KernelContext<'_>) -> Vec<Finding> {
        let kernel = context.kernel();
        let mut findings = Findings::new(self, context.code.map, Some(kernel), &kernel.span);
        for check in self.checks {
            if let Check::Kernel(check) = check {
                check(context, &mut findings);
            }
        }
        for finding in &mut findings.list {
            finding.launch = context.sites.first().map(|site| site.span.clone());
            if context.instance.is_assumed {
                finding.at_most(Severity::Hint);
            }
        }
        findings.list
    }

    pub fn check_host(&'static self, context: &HostContext<'_>) -> Vec<Finding> {
        let mut findings = Findings::new(self, context.code.map, None, context.start);
        for check in self.checks {
            if let Check::Host(check) = check {
                check(context, &mut findings);
            }
        }
        findings.list
    }
}
