//! A memory access and its cost, in words.

use gpulint_engine::hardware::Vendor;
use gpulint_engine::{AccessReport, MeanCost, Operation, Space, Stride, Target, Undecided};

use super::{capitalised, count, figure, names};

/// `` Shared load from `tile` ``.
pub(crate) fn title(access: &AccessReport, target: Target) -> String {
    let space = match access.space {
        Space::Global => "global",
        Space::Shared => target.words().shared_memory.trim_end_matches(" memory"),
        Space::Local => target.words().local_memory.trim_end_matches(" memory"),
        Space::Constant => "constant",
    };
    let (operation, preposition) = match access.operation {
        Operation::Load => ("load", "from"),
        Operation::Store => ("store", "to"),
        Operation::Atomic => ("atomic", "on"),
    };
    let name = access.name.as_ref().map(|name| format!(" {preposition} `{name}`"));
    format!("{} {operation}{}", capitalised(space), name.unwrap_or_default())
}

/// `32 sectors`, `4 passes`.
pub(crate) fn amount(cost: f64, space: Space, target: Target) -> String {
    match space {
        Space::Global | Space::Local => count(figure(cost), target.words().sector),
        Space::Shared | Space::Constant => count(figure(cost), "pass"),
    }
}

/// A mean that rounds to its ideal counts as ideal.
pub(crate) fn is_above_ideal(cost: MeanCost) -> bool {
    cost.cost > cost.ideal && figure(cost.cost) != figure(cost.ideal)
}

/// The prediction, or else the measurement.
pub(crate) fn known_cost(access: &AccessReport) -> Option<MeanCost> {
    access.cost.ok().or(access.measured)
}

/// Orders accesses by how far they are from ideal, the unknown ones first.
pub(crate) fn by_waste(a: &AccessReport, b: &AccessReport) -> std::cmp::Ordering {
    let waste = |access| known_cost(access).map_or(0.0, MeanCost::ratio);
    waste(a).total_cmp(&waste(b))
}

/// `32 sectors instead of 4`, or why the cost is not known.
pub(crate) fn summary(access: &AccessReport, target: Target) -> String {
    match access.cost {
        Ok(cost) => against_ideal(cost, access.space, target),
        Err(Undecided::NotReached) => "not reached in the analysis".into(),
        Err(Undecided::Data) => "depends on data".into(),
        Err(Undecided::Arguments) if access.assumes.is_empty() => "depends on the arguments".into(),
        Err(Undecided::Arguments) => format!("depends on {}", names(&access.assumes)),
        Err(Undecided::NotModelled) => "cost not known".into(),
    }
}

fn against_ideal(cost: MeanCost, space: Space, target: Target) -> String {
    let amount = amount(cost.cost, space, target);
    if is_above_ideal(cost) {
        format!("{amount} instead of {}", figure(cost.ideal))
    } else {
        format!("{amount}, the ideal")
    }
}

/// Sentences on the measurement, the stride and what the figure rests on.
pub(crate) fn notes(access: &AccessReport, target: Target) -> Vec<String> {
    let is_predicted = access.cost.is_ok();
    let notes = [
        (access.measured).map(|cost| {
            format!("Measured on this line: {}.", against_ideal(cost, access.space, target))
        }),
        access.stride.as_ref().map(|stride| describe_stride(stride, access.width)),
        (is_predicted && !access.assumes.is_empty())
            .then(|| format!("Assumes typical values for {}.", names(&access.assumes))),
        (is_predicted && target.vendor() == Vendor::Amd)
            .then(|| format!("Costs on `{target}` are modelled, not measured.")),
    ];
    notes.into_iter().flatten().collect()
}

fn describe_stride(stride: &Stride, width: u32) -> String {
    let each = count(width, "byte");
    let apart = match stride {
        Stride::Bytes(0) => return format!("Neighbouring threads use the same {each}."),
        Stride::Bytes(bytes) => count(bytes.unsigned_abs(), "byte"),
        Stride::Symbolic { elements, may_be_one: None, .. } => format!("`{elements}` elements"),
        Stride::Symbolic { elements, may_be_one: Some(factor), .. } => {
            format!("`{elements}` elements (`{factor}` may well be 1)")
        }
    };
    format!("Stride between threads: {apart}; each moves {each}.")
}
