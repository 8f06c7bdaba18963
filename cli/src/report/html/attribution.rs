//! Finds the instance, the line and the request that a finding is about.
//!
//! The engine makes one finding of all that a rule reports at one place. Its figures are those of
//! the worst instance and target, and its occurrences give those of each.

use gpulint_engine::phrase::{instance_label, instance_name};
use gpulint_engine::{Finding, KernelReport, Occurrence, Space, Span};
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
        let (own, mut launches) = (occurrence(finding, kernel), kernel.launches.iter());
        let cost = match subject(finding, kernel) {
            Some(Subject::Access(index)) => ratio(&kernel.accesses[index]),
            _ => 0.0,
        };
        (
            finding.scopes.contains(&kernel.span),
            own_line(finding, kernel).is_some(),
            finding.span.file == kernel.definition.file,
            own.is_some(),
            own.is_some_and(|it| (&it.message, it.gain) == (&finding.message, finding.gain)),
            launches.any(|launch| Some(&launch.span) == finding.launch.as_ref()),
            // Positive numbers order as their bits do.
            cost.to_bits(),
        )
    });
    best.map(|(index, _)| index)
}

/// The finding as this instance has it, with this block and on this target.
pub fn occurrence<'a>(finding: &'a Finding, kernel: &KernelReport) -> Option<&'a Occurrence> {
    let name = instance_name(&kernel.name, &kernel.template_arguments);
    let rank = |it: &Occurrence| {
        (it.severity, it.gain.upper_bound().to_bits(), it.message == finding.message)
    };
    (finding.occurrences.iter())
        .filter(|it| (it.target, it.block) == (kernel.target, kernel.block) && it.instance == name)
        .max_by_key(|it| rank(it))
}

/// Whether a note says only which instance the finding is in.
pub fn only_names_instance(note: &str, kernel: &KernelReport) -> bool {
    note == format!("in `{}`", instance_label(&kernel.name, &kernel.template_arguments))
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
