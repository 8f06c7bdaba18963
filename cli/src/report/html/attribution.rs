//! Finds the instance, the line and the request that a finding is about.
//!
//! The engine makes one finding of all that a rule reports at one place. Its figures are those of
//! the worst instance and target, which its notes name before the others.

use gpulint_engine::phrase::instance_label;
use gpulint_engine::{Finding, KernelReport, Space, Span};
use gpulint_present::access::{by_waste, ratio};

/// What a lane map shows, by its index in the kernel's report.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Access(usize),
    Branch(usize),
}

/// The report whose figures the finding gives; `None` in host code.
pub fn instance(finding: &Finding, kernels: &[KernelReport]) -> Option<usize> {
    let name = finding.kernel.as_ref()?;
    let namesakes = kernels.iter().enumerate().filter(|(_, kernel)| kernel.name == *name);
    let best = namesakes.rev().max_by_key(|(_, kernel)| {
        let mut launches = kernel.launches.iter();
        let cost = match subject(finding, kernel) {
            Some(Subject::Access(index)) => ratio(&kernel.accesses[index]),
            _ => 0.0,
        };
        (
            finding.scopes.contains(&kernel.span),
            own_line(finding, kernel).is_some(),
            finding.span.file == kernel.definition.file,
            instances_note(finding).is_some_and(|note| note.starts_with(&quoted(kernel))),
            targets(finding).first() == Some(&kernel.target.to_string().as_str()),
            launches.any(|launch| Some(&launch.span) == finding.launch.as_ref()),
            // Positive numbers order as their bits do.
            cost.to_bits(),
        )
    });
    best.map(|(index, _)| index)
}

/// Whether a finding about `worst` also arises in another instance or target of that kernel.
pub fn is_also_in(finding: &Finding, worst: &KernelReport, other: &KernelReport) -> bool {
    let is_named = match other.template_arguments == worst.template_arguments {
        true => other.target != worst.target && other.block == worst.block,
        false => (instances_note(finding).and_then(|note| note.split_once("; also in ")))
            .is_some_and(|(_, others)| others.contains(&quoted(other))),
    };
    let targets = targets(finding);
    is_named && (targets.is_empty() || targets.contains(&other.target.to_string().as_str()))
}

/// Whether a note says only which instance the finding is in.
pub fn only_names_instance(note: &str, kernel: &KernelReport) -> bool {
    note.strip_prefix("in ") == Some(&quoted(kernel))
}

fn quoted(kernel: &KernelReport) -> String {
    format!("`{}`", instance_label(&kernel.name, &kernel.template_arguments))
}

/// `` `fill<8>`; also in `fill<2>` ``.
fn instances_note(finding: &Finding) -> Option<&str> {
    finding
        .notes
        .iter()
        .rev()
        .find_map(|it| it.strip_prefix("in ").filter(|it| it.starts_with('`')))
}

/// The words of `figures are for h100; also on gfx942` from the first target on. Empty with one target.
fn targets(finding: &Finding) -> Vec<&str> {
    let note = finding.notes.iter().rev().find_map(|note| {
        note.strip_prefix("only on ").or_else(|| note.strip_prefix("figures are for "))
    });
    note.into_iter().flat_map(|note| note.split([' ', ',', ';'])).collect()
}

/// The costliest request or the branch at the finding's place, if its rule is about lanes.
pub fn subject(finding: &Finding, kernel: &KernelReport) -> Option<Subject> {
    let (at, line) = (&finding.span, finding.span.start.line);
    let is_on_line = |span: &Span| span.file == at.file && span.start.line == line;
    // A helper's line has an access for each call of it.
    let fit = |span: &Span, callers: &[Span]| {
        (span == at, callers.iter().all(|call| finding.scopes.contains(call)))
    };
    let space = match finding.rule {
        "bank-conflict" => Space::Shared,
        "uncoalesced-access" | "misaligned-access" | "narrow-access" => Space::Global,
        "divergent-constant-access" => Space::Constant,
        "divergent-branch" => {
            let branches = kernel.branches.iter().enumerate();
            let split = branches.filter(|(_, it)| it.sample.is_some() && is_on_line(&it.span));
            let best = split.max_by_key(|(_, it)| fit(&it.span, &it.callers));
            return best.map(|(index, _)| Subject::Branch(index));
        }
        _ => return None,
    };
    (kernel.accesses.iter().enumerate())
        .filter(|(_, it)| it.space == space && it.sample.is_some() && is_on_line(&it.span))
        .max_by(|(_, a), (_, b)| {
            fit(&a.span, &a.callers).cmp(&fit(&b.span, &b.callers)).then(by_waste(a, b))
        })
        .map(|(index, _)| Subject::Access(index))
}

/// The line of the kernel's own body that holds the finding, or the call that leads to it.
pub fn line(finding: &Finding, kernel: &KernelReport) -> Option<u32> {
    match subject(finding, kernel) {
        Some(Subject::Access(index)) => Some(kernel.accesses[index].kernel_line()),
        Some(Subject::Branch(index)) => Some(kernel.branches[index].kernel_line()),
        None => own_line(finding, kernel),
    }
}

fn own_line(finding: &Finding, kernel: &KernelReport) -> Option<u32> {
    let whole = &kernel.definition;
    let calls = finding.scopes.iter().rev().filter(|&scope| *scope != kernel.span);
    let mut places = [&finding.span].into_iter().chain(calls);
    let inside = places.find(|span| span.file == whole.file && whole.contains(span.start));
    inside.map(|span| span.start.line)
}
