//! Short names that tell a kernel's instances, launch shapes and targets apart.

use gpulint_engine::{KernelReport, Name};

use crate::{distinct, shape};

/// Longer template arguments would push the figures out of a row.
const LONGEST_ARGUMENTS: usize = 32;

/// `transpose<float, 32>`, or `gemm<…>` where the arguments are long.
pub fn short_name(kernel: &KernelReport) -> String {
    spelled(kernel, |_| true).unwrap_or_else(|| format!("{}<…>", kernel.name))
}

/// The name with the chosen arguments, and `…` for each run of others. `None` if that is too long.
fn spelled(kernel: &KernelReport, is_shown: impl Fn(usize) -> bool) -> Option<String> {
    let arguments = kernel.template_arguments.iter().enumerate();
    let mut shown: Vec<&str> =
        arguments.map(|(index, it)| if is_shown(index) { &**it } else { "…" }).collect();
    shown.dedup_by(|a, b| *a == "…" && *b == "…");
    match shown.join(", ") {
        none if none.is_empty() => Some(kernel.name.to_string()),
        text => (text.len() <= LONGEST_ARGUMENTS).then(|| format!("{}<{text}>", kernel.name)),
    }
}

/// For each kernel, the first of these that no other instance shares: its name, its name with only
/// the arguments that differ, the line of its launch, or a number.
pub fn names(kernels: &[&KernelReport]) -> Vec<String> {
    fn instance(kernel: &KernelReport) -> (&Name, &[Name]) {
        (&kernel.qualified_name, &kernel.template_arguments)
    }
    let name_of = |kernel: &KernelReport, siblings: &[&KernelReport]| {
        let differs = |index: usize| {
            let own = kernel.template_arguments.get(index);
            siblings.iter().any(|other| other.template_arguments.get(index) != own)
        };
        if let Some(name) = spelled(kernel, |_| true).or_else(|| spelled(kernel, differs)) {
            return format!("`{name}`");
        }
        let line = |kernel: &KernelReport| Some(kernel.launches.first()?.span.start.line);
        let mut others = siblings.iter().filter(|other| instance(other) != instance(kernel));
        match line(kernel).filter(|&own| others.all(|other| line(other) != Some(own))) {
            Some(line) => format!("`{}` from line {line}", kernel.name),
            None => {
                let all = distinct(siblings.iter().map(|other| instance(other)));
                let number = all.iter().take_while(|other| **other != instance(kernel)).count() + 1;
                format!("`{}` no. {number}", kernel.name)
            }
        }
    };
    let name = |kernel: &&KernelReport| {
        let is_sibling = |other: &&KernelReport| other.qualified_name == kernel.qualified_name;
        name_of(kernel, &kernels.iter().copied().filter(is_sibling).collect::<Vec<_>>())
    };
    kernels.iter().map(name).collect()
}

/// For each kernel, what sets it apart from the others: its instance, its block, its target.
pub fn labels(kernels: &[&KernelReport]) -> Vec<String> {
    let parts: [Vec<String>; 3] = [
        names(kernels),
        kernels.iter().map(|kernel| format!("({} threads)", shape(kernel.block))).collect(),
        kernels.iter().map(|kernel| format!("`{}`", kernel.target)).collect(),
    ];
    let mut shown: Vec<_> =
        parts.iter().filter(|part| part.iter().any(|it| *it != part[0])).collect();
    if shown.is_empty() {
        shown.push(&parts[2]);
    }
    let label = |index: usize| shown.iter().map(|part| &*part[index]).collect::<Vec<_>>().join(" ");
    (0..kernels.len()).map(label).collect()
}
