//! How the rules about hazards name threads and addresses, and how sure they may sound.

use gpulint_ir::ObjectId;
use gpulint_warp::{AccessForm, MissingThreads, Operation, Premise, ThreadAccess};

use crate::{Finding, KernelContext, Severity, phrase};

/// `thread 5`, or `thread (5, 1)` in a block of several rows.
pub(super) fn thread(kernel: &KernelContext<'_>, number: u32) -> String {
    let axes = kernel.launch.block.iter().rposition(|&size| size > 1).unwrap_or(0) + 1;
    format!("thread {}", coordinates(&kernel.launch.thread_index(number)[..axes]))
}

/// `thread 5 of block 3`.
pub(super) fn thread_in_grid(kernel: &KernelContext<'_>, number: u32, block: [u32; 3]) -> String {
    let axes = kernel
        .launch
        .grid
        .iter()
        .zip(block)
        .rposition(|(size, index)| *size > Some(1) || index > 0)
        .unwrap_or(0)
        + 1;
    format!(
        "{} of {} {}",
        thread(kernel, number),
        kernel.words().block,
        coordinates(&block[..axes])
    )
}

/// `` `out` ``, or `its buffer` for a pointer with no name.
pub(super) fn buffer(name: &str) -> String {
    if name.is_empty() { "its buffer".to_owned() } else { format!("`{name}`") }
}

fn coordinates(values: &[u32]) -> String {
    match values {
        [only] => only.to_string(),
        _ => format!("({})", values.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")),
    }
}

/// `reads`, `writes` or the like.
pub(super) fn verb(touch: &ThreadAccess) -> &'static str {
    match touch.operation {
        Operation::Load => "reads",
        Operation::Store if touch.form == AccessForm::AsyncCopy => "copies into",
        Operation::Store => "writes",
        Operation::Atomic => "atomically updates",
    }
}

/// `` `tile` ``. All `extern __shared__` arrays are one, so several of them get no name.
pub(super) fn variable(kernel: &KernelContext<'_>, id: ObjectId) -> String {
    match phrase::variable_name(kernel.code.program, id) {
        Some(name) => format!("`{name}`"),
        None if kernel.code.program.object(id).is_dynamic => {
            format!("dynamic {}", kernel.words().shared_memory)
        }
        None => "an array".to_owned(),
    }
}

/// `` `tile[3][4]` ``, or ``an element of `tile` `` if it is not known which.
pub(super) fn element(kernel: &KernelContext<'_>, id: ObjectId, offset: Option<i64>) -> String {
    let known = offset.map(|offset| phrase::element(kernel.code.program, id, offset));
    known.unwrap_or_else(|| format!("an element of {}", variable(kernel, id)))
}

/// Keeps a finding an error only if it is proven for a launch that the source states, and says what it
/// rests on.
pub(super) fn qualify(
    finding: &mut Finding,
    kernel: &KernelContext<'_>,
    premise: Option<&Premise>,
) {
    finding.notes(kernel.assumptions(&[]));
    if !kernel.has_sure_block() || kernel.instance.is_assumed {
        finding.at_most(Severity::Warning);
    }
    let Some(premise) = premise else { return };
    if !premise.example.is_empty() {
        let values = premise.example.iter().map(|(name, number)| format!("`{name}` = {number}"));
        finding.at_most(Severity::Warning).note(format!(
            "the sizes are known only at run time; this is with {}",
            phrase::list(values)
        ));
        if premise.condition.is_none() {
            return;
        }
    }
    let mut causes: Vec<String> = premise.unknowns.iter().map(|name| format!("`{name}`")).collect();
    if premise.rests_on_data || causes.is_empty() {
        causes.push(if premise.rests_on_data { "the data" } else { "the arguments" }.to_owned());
    }
    let condition = premise.condition.as_ref().and_then(|place| kernel.code.span(place));
    let through =
        condition.map(|span| format!(", through the condition at {}", phrase::place(span)));
    finding.at_most(Severity::Warning).note(format!(
        "whether this happens depends on {}{}",
        phrase::list(causes),
        through.unwrap_or_default()
    ));
}

/// Points at where the threads of an absence part and at what the absent ones do next.
pub(super) fn explain_absence(
    finding: &mut Finding,
    kernel: &KernelContext<'_>,
    absence: &MissingThreads,
) {
    let (parts, goes_on) = match absence.split {
        Some(split) => {
            let [present, absent] =
                [split.present, split.absent].map(|number| thread(kernel, number));
            let axes = split.block.iter().rposition(|&index| index > 0).map(|axis| axis + 1);
            let block = axes.map(|axes| {
                format!("in {} {}, ", kernel.words().block, coordinates(&split.block[..axes]))
            });
            (
                format!("{}{present} and {absent} part here", block.unwrap_or_default()),
                format!("{absent} goes on to here"),
            )
        }
        None => (
            "this condition can differ between threads".to_owned(),
            "the others go on to here".to_owned(),
        ),
    };
    finding.related(kernel.code.span(&absence.branch), parts);
    finding.related(absence.next_work.as_ref().and_then(|place| kernel.code.span(place)), goes_on);
    qualify(finding, kernel, absence.premise.as_ref());
}
