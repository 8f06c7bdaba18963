//! A memory access and its cost.

use std::cmp::Ordering;

use gpulint_engine::phrase::assumptions;
use gpulint_engine::{
    AccessForm, AccessReport, KernelReport, MeanCost, Operation, Space, Stride, Target, Undecided,
};

use crate::{Grade, capitalised, clauses, count, figure, list, names, sentence};

pub fn space_name(space: Space) -> &'static str {
    match space {
        Space::Global => "global",
        Space::Shared => "shared",
        Space::Local => "local",
        Space::Constant => "constant",
    }
}

pub fn operation_name(operation: Operation) -> &'static str {
    match operation {
        Operation::Load => "load",
        Operation::Store => "store",
        Operation::Atomic => "atomic",
    }
}

/// `shared load`, `global load (async)`.
pub fn kind(access: &AccessReport) -> String {
    let form = match access.form {
        AccessForm::Plain => "",
        AccessForm::AsyncCopy => " (async)",
        AccessForm::Matrix => " (matrix)",
        AccessForm::Fragment => " (fragment)",
    };
    format!("{} {}{form}", space_name(access.space), operation_name(access.operation))
}

/// `` Shared load from `tile` ``, in the vendor's words.
pub fn title(access: &AccessReport, target: Target) -> String {
    let space = match access.space {
        Space::Shared => target.words().shared_memory.trim_end_matches(" memory"),
        Space::Local => target.words().local_memory.trim_end_matches(" memory"),
        other => space_name(other),
    };
    let preposition = match access.operation {
        Operation::Load => "from",
        Operation::Store => "to",
        Operation::Atomic => "on",
    };
    let name = access.name.as_ref().map(|name| format!(" {preposition} `{name}`"));
    let operation = operation_name(access.operation);
    format!("{} {operation}{}", capitalised(space), name.unwrap_or_default())
}

/// What the cost of a request is counted in.
pub fn unit(space: Space, target: Target) -> &'static str {
    match space {
        Space::Global | Space::Local => target.words().sector,
        Space::Shared => "pass",
        Space::Constant => "address",
    }
}

/// A mean that rounds to its ideal counts as ideal.
pub fn is_above_ideal(cost: MeanCost) -> bool {
    cost.cost > cost.ideal && figure(cost.cost) != figure(cost.ideal)
}

/// `8x`.
pub fn times(cost: MeanCost) -> String {
    figure(cost.ratio()) + "x"
}

/// `32 sectors instead of 4 (8x)`, or just `4 sectors` at the ideal.
pub fn cost(cost: MeanCost, space: Space, target: Target) -> String {
    let amount = count(figure(cost.cost), unit(space, target));
    match is_above_ideal(cost) {
        true => format!("{amount} instead of {} ({})", figure(cost.ideal), times(cost)),
        false => amount,
    }
}

/// The predicted [`cost`], or why there is none.
pub fn predicted(access: &AccessReport, target: Target) -> String {
    match access.cost {
        Ok(mean) => cost(mean, access.space, target),
        Err(Undecided::NotReached) => "not reached".into(),
        Err(Undecided::Data) => "depends on data".into(),
        Err(Undecided::Arguments) if access.assumes.is_empty() => "depends on arguments".into(),
        Err(Undecided::Arguments) => format!("depends on {}", names(&access.assumes)),
        Err(Undecided::NotModelled) => "not modelled".into(),
    }
}

pub fn measured(access: &AccessReport, target: Target) -> Option<String> {
    access.measured.map(|mean| cost(mean, access.space, target))
}

/// [`predicted`] for a heading, which also says if the cost is the ideal.
pub fn summary(access: &AccessReport, target: Target) -> String {
    let is_ideal = access.cost.is_ok_and(|cost| !is_above_ideal(cost));
    predicted(access, target) + if is_ideal { ", the ideal" } else { "" }
}

/// `32 sectors, ideal 4`, to stand in a line of code. `~` marks a cost that rests on unknown values.
pub fn inline(access: &AccessReport, target: Target) -> Option<String> {
    let cost = known_cost(access)?;
    let prefix = match access.measured {
        Some(_) => "measured ",
        None if access.assumes.is_empty() => "",
        None => "~",
    };
    let ideal = is_above_ideal(cost).then(|| format!(", ideal {}", figure(cost.ideal)));
    let amount = count(figure(cost.cost), unit(access.space, target));
    Some(format!("{prefix}{amount}{}", ideal.unwrap_or_default()))
}

/// The measurement, or else the prediction.
pub fn known_cost(access: &AccessReport) -> Option<MeanCost> {
    access.measured.or(access.cost.ok())
}

/// The costliest access of a kernel in one space, against its ideal.
pub fn worst_cost(kernel: &KernelReport, space: Space) -> Option<MeanCost> {
    let accesses = kernel.accesses.iter().filter(|access| access.space == space);
    accesses.filter_map(known_cost).max_by(|first, second| first.ratio().total_cmp(&second.ratio()))
}

/// [`known_cost`] against the ideal; 0 where it is not known.
pub fn ratio(access: &AccessReport) -> f64 {
    known_cost(access).map_or(0.0, MeanCost::ratio)
}

/// Orders accesses by their [`ratio`].
pub fn by_waste(a: &AccessReport, b: &AccessReport) -> Ordering {
    ratio(a).total_cmp(&ratio(b))
}

/// How far apart neighbouring threads are.
fn distance(stride: &Stride) -> String {
    match stride {
        Stride::Bytes(bytes) => count(bytes.unsigned_abs(), "byte"),
        Stride::Symbolic { elements, may_be_one: None, .. } => format!("`{elements}` elements"),
        Stride::Symbolic { elements, may_be_one: Some(factor), .. } => {
            format!("`{elements}` elements (`{factor}` may well be 1)")
        }
    }
}

fn assumed(access: &AccessReport) -> Option<String> {
    assumptions(&access.assumes).filter(|_| access.cost.is_ok())
}

/// For a table: the stride of an access that is not ideal, and what its cost assumes.
pub fn remarks(access: &AccessReport) -> String {
    let is_costly = Grade::of_cost(access.cost.ok()) > Grade::Good;
    let stride = access.stride.as_ref().filter(|_| is_costly);
    clauses([stride.map(|stride| format!("stride {}", distance(stride))), assumed(access)])
}

/// For an access that is shown alone: sentences on the measurement, the stride and the assumptions.
pub fn notes(access: &AccessReport, target: Target) -> Vec<String> {
    let each = count(access.width, "byte");
    let notes = [
        measured(access, target).map(|cost| format!("measured on this line: {cost}")),
        access.stride.as_ref().map(|stride| match stride {
            Stride::Bytes(0) => format!("neighbouring threads use the same {each}"),
            _ => format!("stride between threads: {}; each moves {each}", distance(stride)),
        }),
        assumed(access),
    ];
    let notes = notes.into_iter().flatten().map(|note| sentence(&note));
    notes.chain(modelled_targets(&[target]).filter(|_| access.cost.is_ok())).collect()
}

/// The warning that goes with figures for targets whose counters were never compared with ours.
pub fn modelled_targets(targets: &[Target]) -> Option<String> {
    let modelled = list(targets.iter().filter(|target| !target.is_measured()));
    (!modelled.is_empty()).then(|| {
        format!("Costs for {modelled} are modelled, not measured; the model was checked on sm_90.")
    })
}
