//! PyTorch operators: the entries that are given tensors, and what they check before they launch.

use gpulint_ir::{FunctionRole, HostEffect, Name, SiteId};

use super::calls::{HostTrace, Run, within};
use crate::facts::Place;
use crate::trace::{CallEvent, EventKind, LaunchEvent};
use crate::value::Base;

/// A function that takes tensors, and launches a kernel on the data of some.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operator {
    pub function: OperatorName,
    /// Its first launch on those tensors before anything has chosen a device, and one of the tensors.
    pub unguarded: Option<(Place, TensorParameter)>,
    /// The tensors whose strides nothing looks at, each with the first launch that takes it.
    pub assumed_dense: Vec<(Place, TensorParameter)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OperatorName {
    pub name: Name,
    /// `None` for a caller in another file.
    pub site: Option<SiteId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorParameter {
    pub name: Name,
    pub site: SiteId,
}

/// What an operator has done when it passes its tensors to a function in another file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OperatorCall {
    name: Name,
    is_guarded: bool,
    /// The positions of the arguments that are its own tensors, with strides that nothing looked at.
    unchecked: Vec<usize>,
}

/// The tensors that a run's entry is given: the position of each parameter, and its data.
fn tensors_of(host: &HostTrace, run: &Run) -> Vec<(usize, Base)> {
    let (trace, function) = (host.trace, host.program.function(run.function));
    let frame = trace.events[run.events.start].at.frame;
    let own = within(&host.given_tensors, &run.events)
        .iter()
        .take_while(|(index, _)| trace.events[*index].at.frame == frame);
    own.filter_map(|&(index, given)| {
        let site = trace.events[index].at.site;
        let position = function.parameters.iter().position(|parameter| parameter.site == site)?;
        Some((position, given.arguments.first()?.base))
    })
    .collect()
}

fn takes(launch: &LaunchEvent, data: Base) -> bool {
    launch.arguments.iter().flatten().any(|cell| cell.value.base == data)
}

/// Whether a launch takes the data of a tensor that the code has made, as `x.contiguous()` does.
fn takes_new_tensor(host: &HostTrace, launch: &LaunchEvent) -> bool {
    launch.arguments.iter().flatten().any(|cell| {
        let Base::Input(id) = cell.value.base else { return false };
        let made = host.trace.events.get(host.trace.terms.input(id).born).map(|event| &event.kind);
        matches!(made, Some(EventKind::Call(call)) if call.callee.effect == HostEffect::MakeTensor)
    })
}

/// Whether a launch takes the data of a tensor with this source.
pub(super) fn takes_tensor_of(host: &HostTrace, launch: &LaunchEvent, source: Base) -> bool {
    let is_taken = |(_, given): &(usize, &CallEvent)| matches!(&given.arguments[..], [data, own, ..] if own.base == source && takes(launch, data.base));
    source != Base::None && (takes(launch, source) || host.given_tensors.iter().any(is_taken))
}

/// The innermost function around an event that takes a tensor, or else the operator that calls its entry.
pub(super) fn around(host: &HostTrace, index: usize) -> Option<OperatorName> {
    let (trace, run) = (host.trace, host.run_of(index)?);
    // A program of its own chooses its streams itself.
    if host.program.function(run.function).role == FunctionRole::Main {
        return None;
    }
    let given = within(&host.given_tensors, &(run.events.start..index));
    let mut frames = trace.stack(trace.events[index].at).map(|at| at.frame);
    let Some(frame) =
        frames.find(|&frame| given.iter().any(|each| trace.events[each.0].at.frame == frame))
    else {
        return Some(OperatorName {
            name: run.caller?.operator.as_ref()?.name.clone(),
            site: None,
        });
    };
    let function = host.program.function(trace.frames[frame.index()].function);
    Some(OperatorName { name: function.name.clone(), site: Some(function.site) })
}

fn is_guarded(host: &HostTrace, run: &Run, before: usize) -> bool {
    let mut calls = host.runtime_calls_in(run.events.start..before).iter();
    calls.any(|call| call.1 == HostEffect::SetDevice)
        || run
            .caller
            .and_then(|call| call.operator.as_ref())
            .is_some_and(|caller| caller.is_guarded)
}

/// Whether a call may look at the strides of the tensor with this data. PyTorch's own functions work with any.
fn may_check(call: &CallEvent, data: Base) -> bool {
    let name = &call.callee.name;
    if call.callee.effect == HostEffect::ReadStrides {
        return call.arguments.first().is_some_and(|of| [data, Base::None].contains(&of.base));
    }
    let is_library =
        ["c10::", "at::", "torch::", "std::"].iter().any(|prefix| name.starts_with(prefix));
    name.to_lowercase().contains("contig")
        || !is_library && call.pointees.iter().flatten().any(|cell| cell.value.base == data)
}

/// Whether nothing before the event `end` looks at the strides of a tensor that a run is given.
fn is_unchecked(host: &HostTrace, run: &Run, (position, data): (usize, Base), end: usize) -> bool {
    let caller = run.caller.and_then(|call| call.operator.as_ref());
    caller.is_none_or(|caller| caller.unchecked.contains(&position))
        && !within(&host.other_calls, &(run.events.start..end))
            .iter()
            .any(|call| may_check(call.1, data))
}

/// Describes the call of event `index`, if an operator makes it with some of its tensors.
pub(super) fn call(host: &HostTrace, index: usize, call: &CallEvent) -> Option<OperatorCall> {
    let run = host.run_of(index)?;
    let tensors = tensors_of(host, run);
    let tensor_at = |position: usize| {
        let cells = call.pointees[position].iter().map(|cell| cell.value.base);
        let passed: Vec<Base> = cells.chain([call.arguments[position].base]).collect();
        tensors.iter().copied().find(|(_, data)| passed.contains(data))
    };
    // A tensor that it has made or made contiguous lies behind an address too.
    let passes_memory = (0..call.arguments.len())
        .any(|position| tensor_at(position).is_some() || !call.pointees[position].is_empty());
    let is_library =
        ["c10::", "at::", "torch::"].iter().any(|prefix| call.callee.name.starts_with(prefix));
    (!tensors.is_empty() && passes_memory && !is_library).then(|| OperatorCall {
        name: host.program.function(run.function).name.clone(),
        is_guarded: is_guarded(host, run, index),
        unchecked: (0..call.arguments.len())
            .filter(|&position| {
                tensor_at(position).is_some_and(|tensor| is_unchecked(host, run, tensor, index))
            })
            .collect(),
    })
}

pub(super) fn gather(host: &HostTrace) -> Vec<Operator> {
    let mut found = Vec::new();
    for run in &host.runs {
        let function = host.program.function(run.function);
        // Python passes no stream, so such a function has a caller in C++. PyTorch guards its own operators.
        let is_helper = function.parameters.iter().any(|parameter| parameter.stream.is_some());
        if is_helper && run.caller.is_none_or(|call| call.operator.is_none())
            || function.name.starts_with("at::native::")
        {
            continue;
        }
        let launches = within(&host.launches, &run.events);
        let mut launched: Vec<_> = (tensors_of(host, run).into_iter())
            .filter_map(|tensor| {
                Some((launches.iter().find(|launch| takes(launch.1, tensor.1))?.0, tensor))
            })
            .collect();
        launched.sort_by_key(|&(launch, _)| launch);
        let on_a_copy =
            launches.iter().find(|launch| takes_new_tensor(host, launch.1)).map(|launch| launch.0);
        let first = launched
            .first()
            .copied()
            .or_else(|| on_a_copy.zip(tensors_of(host, run).first().copied()));
        let describe = |&(launch, (position, _)): &(usize, (usize, Base))| {
            let parameter = &function.parameters[position];
            let tensor = TensorParameter { name: parameter.name.clone(), site: parameter.site };
            (host.trace.place(host.trace.events[launch].at), tensor)
        };
        let operator = Operator {
            function: OperatorName { name: function.name.clone(), site: Some(function.site) },
            unguarded: first.as_ref().filter(|first| !is_guarded(host, run, first.0)).map(describe),
            assumed_dense: (launched.iter())
                .filter(|(_, tensor)| is_unchecked(host, run, *tensor, run.events.end))
                .map(describe)
                .collect(),
        };
        if first.is_some() && !found.contains(&operator) {
            found.push(operator);
        }
    }
    found
}
