//! What functions do with the streams that they are given, and what they copy on streams.

use gpulint_ir::{
    Allocator, Block, BranchKind, Function, HostEffect, Name, Operand, Space, Terminator,
};

use super::calls::{HostTrace, RuntimeCall, within};
use super::loops::DEVICE_TO_DEVICE;
use super::operators::{self, OperatorName};
use crate::trace::{CallEvent, EventKind, FrameId};
use crate::value::term::{InputSource, Term, TermId, Terms};
use crate::value::{Base, Value};

/// A stream parameter of a function on the way to a launch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GivenStream {
    pub function: Name,
    pub parameter: Name,
    pub site: gpulint_ir::SiteId,
    /// Whether the launch is in that very function, where the parameter is in scope.
    pub is_in_scope: bool,
}

/// The stream on which work that goes to the default one belongs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExpectedStream {
    Given(GivenStream),
    /// PyTorch's current one.
    Current(OperatorName),
}

/// A call, other than a launch, that queues work on the default stream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefaultStreamCall {
    pub call: RuntimeCall,
    /// With the stream.
    pub arguments: usize,
    pub expected: ExpectedStream,
}

/// A slow runtime call that a function makes whenever it launches on the stream that it is given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlowCall {
    pub call: RuntimeCall,
    pub stream: GivenStream,
}

/// An asynchronous copy, on a stream other than the default, of memory that is not pinned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PageableCopy {
    pub call: RuntimeCall,
    /// The variable that holds the pointer; may be empty.
    pub name: Name,
    pub allocator: Allocator,
    /// The function that allocated it.
    pub function: Name,
    pub allocation: crate::Place,
    /// Whether the same entry launches a kernel on another stream, which the copy could overlap with.
    pub could_overlap: bool,
}

/// Whether it is not the legacy default stream, which waits for all others.
fn is_own_stream(stream: &Value) -> bool {
    stream.exact().is_none_or(|stream| stream > 1)
}

/// A stream's term, then the terms that it had in the callers that passed it on.
fn lineage(terms: &Terms, stream: TermId) -> impl Iterator<Item = TermId> {
    std::iter::successors(Some(stream), |&id| match terms[id] {
        Term::Stream(inner) | Term::Bits(inner) | Term::Convert { from: inner, .. }
            if inner != TermId::UNDEFINED =>
        {
            Some(inner)
        }
        _ => None,
    })
}

/// The streams given to the functions that the event `index` is in, innermost first: the number of the
/// event that gave each, its term, and its description.
fn given(host: &HostTrace, index: usize) -> Vec<(usize, TermId, GivenStream)> {
    let events = &host.trace.events;
    let earlier = &host.given_streams[..host.given_streams.partition_point(|&given| given < index)];
    let of_frame = |frame: FrameId| {
        // The parameters of one call are consecutive events.
        let last = earlier.iter().copied().rfind(|&given| events[given].at.frame == frame)?;
        let function = host.program.function(host.trace.frames[frame.index()].function);
        Some((0..=last).rev().map_while(move |given| {
            let EventKind::GivenStream { parameter, stream } = events[given].kind else {
                return None;
            };
            let (parameter, is_in_scope) =
                (&function.parameters[parameter], frame == events[index].at.frame);
            Some((
                given,
                stream.term,
                GivenStream {
                    function: function.name.clone(),
                    parameter: parameter.name.clone(),
                    site: parameter.site,
                    is_in_scope,
                },
            ))
        }))
    };
    host.trace.stack(events[index].at).filter_map(|at| of_frame(at.frame)).flatten().collect()
}

pub(super) fn ignored_stream(
    host: &HostTrace,
    index: usize,
    used: &Value,
) -> Option<ExpectedStream> {
    used.exact().filter(|&stream| stream == 0)?;
    let (terms, events) = (&host.trace.terms, &host.trace.events);
    let passed: Vec<TermId> = lineage(terms, used.term).collect();
    let streams = given(host, index);
    let uses_one = |function: &Name| {
        streams
            .iter()
            .any(|(_, term, stream)| stream.function == *function && passed.contains(term))
    };
    // `if (stream == 0)` chooses the default stream on purpose.
    let is_tested = |since: usize, stream: TermId| {
        events[since..index].iter().any(|event| matches!(&event.kind, EventKind::Branch { condition, .. } if terms.parts(condition.term).any(|part| part == stream)))
    };
    let mut ignored = streams
        .iter()
        .filter(|(since, term, stream)| !uses_one(&stream.function) && !is_tested(*since, *term));
    match ignored.next() {
        Some((.., stream)) => Some(ExpectedStream::Given(stream.clone())),
        None if streams.iter().any(|(since, term, _)| is_tested(*since, *term)) => None,
        None => operators::around(host, index).map(ExpectedStream::Current),
    }
}

pub(super) fn default_stream_calls(host: &HostTrace) -> Vec<DefaultStreamCall> {
    let mut found = Vec::new();
    for &(index, effect, call) in &host.runtime_calls {
        let [first, .., stream] = &call.arguments[..] else { continue };
        let run = host.run_of(index).map_or(index..index, |run| run.events.clone());
        let queues_work = match effect {
            HostEffect::CopyAsync | HostEffect::FillAsync => true,
            // With no temporary storage, CUB only says how much it needs.
            HostEffect::Enqueue => first.exact() != Some(0),
            // A stream that waits for the event is put behind the default one on purpose.
            HostEffect::RecordEvent => !host.runtime_calls_in(index..run.end).iter().any(|later| {
                later.1 == HostEffect::WaitForEvent
                    && later.2.arguments.get(1).is_some_and(|event| event.term == first.term)
            }),
            _ => false,
        };
        let Some(expected) = queues_work.then(|| ignored_stream(host, index, stream)).flatten()
        else {
            continue;
        };
        // An event beside launches on the default stream is in order with them.
        let launches = within(&host.launches, &run);
        if effect == HostEffect::RecordEvent
            && !launches.is_empty()
            && launches.iter().all(|launch| launch.1.stream.exact() == Some(0))
        {
            continue;
        }
        let call = DefaultStreamCall {
            call: host.describe(index, call),
            arguments: call.arguments.len(),
            expected,
        };
        found.extend(Some(call).filter(|call| !found.contains(call)));
    }
    found
}

/// The events that queue kernels, each with a value that may be its stream: launches, and calls that hand
/// a stream and some memory to a function in another file.
fn queueing<'h>(host: &'h HostTrace) -> impl Iterator<Item = (usize, &'h Value, bool)> {
    let launches = host.launches.iter().map(|&(index, launch)| (index, &launch.stream, true));
    let enqueued = host.runtime_calls.iter().filter(|call| call.1 == HostEffect::Enqueue);
    // A library's `cublasSetStream(handle, stream)` queues nothing.
    let outside = host.other_calls.iter().copied().filter(|(_, call)| {
        let name = call.callee.name.to_lowercase();
        call.callee.effect == HostEffect::Other
            && call.arguments.iter().filter(|argument| argument.base != Base::None).count() > 1
            && !["stream", "create", "init", "destroy"].iter().any(|word| name.contains(word))
    });
    let calls = enqueued.map(|&(index, _, call)| (index, call)).chain(outside);
    let streams = calls.flat_map(|(index, call)| {
        call.arguments.iter().map(move |argument| (index, argument, false))
    });
    launches.chain(
        streams.filter(|(_, stream, _)| matches!(host.trace.terms[stream.term], Term::Stream(_))),
    )
}

pub(super) fn slow_calls(host: &HostTrace) -> Vec<SlowCall> {
    let (trace, mut found) = (host.trace, Vec::new());
    let is_slow = |effect| {
        matches!(
            effect,
            HostEffect::QueryProperties
                | HostEffect::Allocate(Allocator::Device)
                | HostEffect::Free
        )
    };
    if host.given_streams.is_empty() || !host.runtime_calls.iter().any(|call| is_slow(call.1)) {
        return found;
    }
    for (index, used, is_launch) in queueing(host) {
        let passed: Vec<TermId> = lineage(&trace.terms, used.term).collect();
        let Some((since, _, stream)) =
            given(host, index).into_iter().rfind(|(_, term, _)| passed.contains(term))
        else {
            continue;
        };
        let frame = trace.events[since].at.frame;
        let is_inside =
            |event: usize| trace.stack(trace.events[event].at).any(|at| at.frame == frame);
        let next_call = host
            .given_streams
            .iter()
            .copied()
            .find(|&next| next > index && trace.events[next].at.frame == frame);
        let of_launch: Vec<_> = trace
            .conditions(trace.events[index].path)
            .map(|side| (side.branch, side.holds))
            .collect();
        let calls = host.runtime_calls_in(since..next_call.unwrap_or(trace.events.len())).iter();
        let calls = calls.take_while(|call| is_inside(call.0));
        // A function that only allocates or only frees, and has no launch in sight, sets something up or ends it.
        let has = |wanted| calls.clone().any(|call| call.1 == wanted);
        let is_scratch =
            is_launch || has(HostEffect::Free) && has(HostEffect::Allocate(Allocator::Device));
        for &(event, effect, call) in calls {
            if !is_slow(effect) || effect != HostEffect::QueryProperties && !is_scratch {
                continue;
            }
            let slow = SlowCall { call: host.describe(event, call), stream: stream.clone() };
            if host
                .conditions_since(&trace.events[event], since)
                .all(|side| of_launch.contains(&(side.branch, side.holds)))
                && !found.contains(&slow)
                && !is_first_time_only(host, since, event)
            {
                found.push(slow);
            }
        }
    }
    found
}

/// Whether a call may be behind the test of a `static`. On the way from `main` that still has its first
/// value, so the test is exact and leaves no trace in the call's path.
fn is_first_time_only(host: &HostTrace, since: usize, call: usize) -> bool {
    let (trace, program) = (host.trace, host.program);
    let launcher = trace.events[since].at.frame;
    let mut frames: Vec<FrameId> = trace.stack(trace.events[call].at).map(|at| at.frame).collect();
    frames.truncate(frames.iter().position(|&frame| frame == launcher).map_or(0, |last| last + 1));
    let functions =
        || frames.iter().map(|frame| program.function(trace.frames[frame.index()].function));
    let mut uses_static = false;
    for instruction in functions().flat_map(Function::instructions) {
        instruction.op.for_each_input(|input| {
            uses_static |= matches!(*input, Operand::Object(id)
                if program.object(id).space == Space::Global && !program.object(id).is_const);
        });
    }
    let is_test =
        |block: &Block| matches!(block.terminator, Terminator::Branch { kind: BranchKind::If, .. });
    uses_static && functions().flat_map(|function| &function.blocks).any(is_test)
}

/// Whether a copy is within the device, is small enough for the driver to queue it, or is waited for at once.
fn gains_nothing(host: &HostTrace, index: usize, call: &CallEvent) -> bool {
    const QUEUED_BYTES: i64 = 64 * 1024;
    let [.., kind, _] = &call.arguments[..] else { return false };
    let is_small = matches!(&call.arguments[..], [_, _, bytes, _, _] if bytes.exact().is_some_and(|bytes| bytes <= QUEUED_BYTES));
    let mut later = host.runtime_calls_in(index + 1..usize::MAX).iter();
    let wait = later.find(|call| call.1 != HostEffect::FetchError).filter(|call| {
        matches!(call.1, HostEffect::SynchronizeStream | HostEffect::SynchronizeDevice)
    });
    let is_awaited = wait.is_some_and(|wait| {
        host.launches.iter().all(|launch| !(index..wait.0).contains(&launch.0))
    });
    kind.exact() == Some(DEVICE_TO_DEVICE) || is_small || is_awaited
}

pub(super) fn pageable_copies(host: &HostTrace) -> Vec<PageableCopy> {
    let (trace, mut found) = (host.trace, Vec::new());
    let registered: Vec<Base> = host
        .runtime_calls
        .iter()
        .filter(|call| call.1 == HostEffect::Register)
        .filter_map(|call| Some(call.2.arguments.first()?.base))
        .collect();
    for &(index, effect, call) in &host.runtime_calls {
        // 0 and 1 are the default and the legacy stream.
        let is_on_stream = call.arguments.last().is_some_and(is_own_stream);
        if effect != HostEffect::CopyAsync || !is_on_stream || gains_nothing(host, index, call) {
            continue;
        }
        let pageable = |pointer: &Value| {
            let Base::Input(id) = pointer.base else { return None };
            let input = trace.terms.input(id);
            let InputSource::Allocation(allocator) = input.source else { return None };
            // Each call of `data()` gives a new pointer, so any vector's registration may be this one's.
            let may_be_vector = |base: &Base| match *base {
                Base::Input(id) => {
                    [InputSource::Given, input.source].contains(&trace.terms.input(id).source)
                }
                _ => true,
            };
            let is_registered = if allocator == Allocator::Vector {
                registered.iter().any(may_be_vector)
            } else {
                registered.contains(&pointer.base)
            };
            let allocation = trace.events.get(input.born)?;
            let EventKind::Call(made) = &allocation.kind else { return None };
            (allocator.is_pageable() && !is_registered).then(|| PageableCopy {
                call: host.describe(index, call),
                name: input.name.clone(),
                allocator,
                function: made.callee.name.clone(),
                allocation: trace.place(allocation.at),
                could_overlap: call.arguments.last().is_some_and(|own| {
                    let first = |stream: &Value| lineage(&trace.terms, stream.term).last();
                    host.launches.iter().any(|(other, launch)| {
                        is_own_stream(&launch.stream)
                            && first(&launch.stream) != first(own)
                            && trace.entry_of(*other) == trace.entry_of(index)
                    })
                }),
            })
        };
        found.extend(call.arguments.iter().find_map(pageable).filter(|copy| !found.contains(copy)));
    }
    found
}
