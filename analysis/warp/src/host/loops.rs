//! What the loops that launch kernels do on every trip.

use std::ops::Range;

use gpulint_ir::{Allocator, BlockId, BranchKind, FunctionRole, HostEffect, Space, Type};

use super::calls::{HostTrace, RuntimeCall, within};
use super::operators;
use crate::facts::Place;
use crate::trace::{CallEvent, Event, EventKind, LaunchEvent, LoopEvent};
use crate::value::term::InputSource;
use crate::value::{Base, Value};

/// `cudaMemcpyDeviceToHost`.
const DEVICE_TO_HOST: i64 = 2;
/// `cudaMemcpyDeviceToDevice`, for which the host does not wait.
pub(super) const DEVICE_TO_DEVICE: i64 = 3;
/// `cudaMemcpyDefault`, with which the pointers tell the direction.
const INFERRED_DIRECTION: i64 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LaunchLoop {
    pub place: Place,
    pub trips: Option<u64>,
    /// Its first launch.
    pub launch: Place,
    /// The launches of one trip.
    pub launches: Vec<Place>,
    /// Whether the wait is a copy of results to the host, which then needs them.
    pub fetches_results: bool,
    /// Whether the allocation has the same size on every trip.
    pub allocates_alike: bool,
    /// The blocks of its largest launch, if all are known.
    pub most_blocks: Option<u64>,
    /// A call that makes the host wait for the GPU on every trip.
    pub wait: Option<RuntimeCall>,
    /// An allocation that every trip makes, and the call that frees it.
    pub allocation: Option<[RuntimeCall; 2]>,
    /// Whether it reads a clock or an event's time.
    pub is_timed: bool,
    /// Whether something read after a wait decides if it goes on, or goes into a later launch.
    pub is_steered_by_results: bool,
    /// Whether it goes over devices.
    pub sets_device: bool,
    /// Whether its launches are captured into a graph.
    pub is_captured: bool,
}

pub(super) fn gather(host: &HostTrace) -> Vec<LaunchLoop> {
    let mut found: Vec<LaunchLoop> = Vec::new();
    // For each open loop, the events at which its trips start.
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (index, event) in host.trace.events.iter().enumerate() {
        match event.kind {
            EventKind::Loop(LoopEvent::Enter) => open.push(vec![index]),
            EventKind::Loop(LoopEvent::Repeat { .. }) => {
                open.last_mut().into_iter().for_each(|starts| starts.push(index))
            }
            EventKind::Loop(LoopEvent::Leave { trips }) => {
                let Some(mut starts) = open.pop() else { continue };
                starts.push(index);
                let described = describe(host, &starts, trips);
                found.extend(described.filter(|new| !found.contains(new)));
            }
            _ => {}
        }
    }
    found
}

fn describe(host: &HostTrace, starts: &[usize], trips: Option<u64>) -> Option<LaunchLoop> {
    let events = &host.trace.events;
    let whole = starts[0]..*starts.last()?;
    let launches_in = |range: &Range<usize>| within(&host.launches, range);
    let launches = launches_in(&whole);
    // The last range is only the test that ends the loop, unless the loop tests last.
    let ran: Vec<Range<usize>> =
        starts.windows(2).map(|pair| pair[0]..pair[1]).take((starts.len() - 2).max(2)).collect();
    if ran.len() < 2 || ran.iter().any(|trip| launches_in(trip).is_empty()) {
        return None;
    }

    // The first call that is at the same place in every trip, under no condition of its own.
    let on_every_trip = |is_wanted: IsWanted| {
        let wanted = |trip: &Range<usize>| {
            let (calls, launches) = (host.runtime_calls_in(trip.clone()), launches_in(trip));
            calls.iter().filter(move |&&(index, effect, call)| {
                is_wanted(effect, call, launches)
                    && host.conditions_since(&events[index], starts[0]).next().is_none()
            })
        };
        let is_same = |first: &(usize, HostEffect, &CallEvent),
                       other: &(usize, HostEffect, &CallEvent)| {
            // Trips that take turns between streams overlap in spite of their waits.
            let stream = |call: &CallEvent| call.arguments.first().map(|stream| stream.base);
            events[other.0].at == events[first.0].at
                && (first.1 != HostEffect::SynchronizeStream || stream(first.2) == stream(other.2))
        };
        wanted(&ran[0])
            .find(|first| {
                ran[1..].iter().all(|trip| wanted(trip).any(|other| is_same(first, other)))
            })
            .copied()
    };
    let wait = on_every_trip(&|effect, call, launches| waits(host, effect, call, launches));
    let allocation = on_every_trip(&|effect, _, _| {
        matches!(
            effect,
            HostEffect::Allocate(Allocator::Device | Allocator::Managed | Allocator::Pinned)
        )
    })
    .zip(on_every_trip(&|effect, _, _| {
        matches!(effect, HostEffect::Free | HostEffect::FreePinned)
    }));
    let blocks = |launch: &LaunchEvent| {
        launch
            .grid
            .iter()
            .try_fold(1u64, |blocks, size| Some(blocks.saturating_mul(size.exact()? as u64)))
    };
    let capture = host
        .runtime_calls_in(0..launches[0].0)
        .iter()
        .rfind(|call| matches!(call.1, HostEffect::BeginCapture | HostEffect::EndCapture));
    Some(LaunchLoop {
        place: host.trace.place(events[starts[0]].at),
        trips,
        launch: host.trace.place(events[launches[0].0].at),
        launches: launches_in(&ran[0])
            .iter()
            .map(|launch| host.trace.place(events[launch.0].at))
            .collect(),
        fetches_results: host.runtime_calls_in(ran[0].clone()).iter().any(|(_, effect, call)| {
            matches!(effect, HostEffect::Copy | HostEffect::CopyAsync)
                && call.arguments.get(3).and_then(Value::exact) == Some(DEVICE_TO_HOST)
        }),
        allocates_alike: allocation.is_some_and(|((index, _, first), _)| {
            let size = |call: &CallEvent| call.arguments.get(1).map(|size| size.term);
            host.runtime_calls_in(whole.clone())
                .iter()
                .all(|other| events[other.0].at != events[index].at || size(other.2) == size(first))
        }),
        most_blocks: launches
            .iter()
            .try_fold(0, |most, (_, launch)| Some(blocks(launch)?.max(most))),
        wait: wait.map(|(index, _, call)| host.describe(index, call)),
        allocation: allocation
            .map(|calls| <[_; 2]>::from(calls).map(|(index, _, call)| host.describe(index, call))),
        is_timed: events[whole.clone()].iter().any(|event| reads_clock(host, event)),
        is_steered_by_results: wait.is_some_and(|(wait, effect, _)| {
            is_steered(host, wait..whole.end, &events[starts[0]])
                || effect == HostEffect::FetchTensor && feeds_launch(host, wait..whole.end)
        }),
        sets_device: host
            .runtime_calls_in(whole)
            .iter()
            .any(|call| call.1 == HostEffect::SetDevice),
        is_captured: capture.is_some_and(|call| call.1 == HostEffect::BeginCapture),
    })
}

/// A wait for another stream than the trip launches on, or for an earlier event, is how a pipeline recycles
/// its buffers.
fn waits(
    host: &HostTrace,
    effect: HostEffect,
    call: &CallEvent,
    launches: &[(usize, &LaunchEvent)],
) -> bool {
    match effect {
        HostEffect::SynchronizeDevice => true,
        // A tensor that no kernel takes may be on the CPU already.
        HostEffect::FetchTensor => call.arguments.first().is_some_and(|source| {
            launches.iter().any(|(_, launch)| operators::takes_tensor_of(host, launch, source.base))
        }),
        HostEffect::SynchronizeEvent => launches.last().is_some_and(|&(launch, _)| {
            let event = |call: &CallEvent| call.arguments.first().map(|event| event.term);
            let mut pairs = host.runtime_calls_in(launch..usize::MAX).windows(2).take(2);
            pairs.any(|pair| {
                pair[0].1 == HostEffect::RecordEvent
                    && std::ptr::eq(pair[1].2, call)
                    && event(pair[0].2) == event(call)
            })
        }),
        HostEffect::SynchronizeStream => {
            let stream = call.arguments.first();
            launches.last().zip(stream).is_some_and(|((_, launch), stream)| {
                (launch.stream.base, launch.stream.lanes) == (stream.base, stream.lanes)
            })
        }
        HostEffect::Copy => match call.arguments.last().and_then(|kind| kind.exact()) {
            Some(DEVICE_TO_DEVICE) => false,
            Some(INFERRED_DIRECTION) | None => {
                call.arguments.iter().any(|argument| is_in_host_memory(host, argument))
            }
            Some(_) => true,
        },
        _ => false,
    }
}

/// Whether a pointer is known to lead to a local variable or to an allocation on the host.
fn is_in_host_memory(host: &HostTrace, pointer: &Value) -> bool {
    match pointer.base {
        Base::Object(id) => host.program.object(id).space == Space::Local,
        Base::Input(id) => {
            matches!(host.trace.terms.input(id).source, InputSource::Allocation(it) if it.is_pageable() || it == Allocator::Pinned)
        }
        _ => false,
    }
}

fn reads_clock(host: &HostTrace, event: &Event) -> bool {
    match &event.kind {
        EventKind::Call(call) => call.callee.effect == HostEffect::ReadClock,
        EventKind::Block(BlockId(0)) => {
            host.program.function(host.trace.frames[event.at.frame.index()].function).role
                == FunctionRole::Timer
        }
        _ => false,
    }
}

/// Whether a way out of the loop that `entered` began depends on a value from after the wait.
fn is_steered(host: &HostTrace, after_wait: Range<usize>, entered: &Event) -> bool {
    let trace = host.trace;
    let is_result = |term| {
        trace
            .terms
            .inputs_of(term)
            .any(|input| input.born >= after_wait.start && !input.is_status())
    };
    let mut exits =
        trace.paths.iter().filter(|side| side.leaves_loop && after_wait.contains(&side.branch));
    exits.any(|side| {
        let branch = &trace.events[side.branch];
        let is_inner_loop = matches!(branch.kind, EventKind::Branch { kind: BranchKind::Loop, .. })
            && depth(&trace.events[after_wait.start..side.branch]) > 0;
        branch.at.frame == entered.at.frame && !is_inner_loop && is_result(side.condition)
    })
}

/// Whether the result of the call that starts `events` is an argument, a size or a condition of a later launch.
fn feeds_launch(host: &HostTrace, events: Range<usize>) -> bool {
    let trace = host.trace;
    // `item().toInt()` and `cpu().data_ptr()` give it through the next few calls.
    let end = within(&host.launches, &events).first().map_or(events.start, |launch| launch.0);
    let is_result = |term| {
        let mut inputs = trace.terms.inputs_of(term);
        inputs.any(|input| {
            (events.start..=end).contains(&input.born)
                && input.ty != Type::Pointer
                && !input.is_status()
        })
    };
    within(&host.launches, &events).iter().any(|&(index, launch)| {
        let arguments = launch.arguments.iter().flatten().map(|cell| &cell.value);
        arguments.chain(&launch.grid).chain(&launch.block).any(|value| is_result(value.term))
            || host
                .conditions_since(&trace.events[index], events.start)
                .any(|side| is_result(side.condition))
    })
}

/// How many more loops are open at the end of `events` than at their start.
fn depth(events: &[Event]) -> i32 {
    let change = |event: &Event| match event.kind {
        EventKind::Loop(LoopEvent::Enter) => 1,
        EventKind::Loop(LoopEvent::Leave { .. }) => -1,
        _ => 0,
    };
    events.iter().map(change).sum()
}

/// A question about a runtime call, given its effect and the launches of its trip.
type IsWanted<'f> = &'f dyn Fn(HostEffect, &CallEvent, &[(usize, &LaunchEvent)]) -> bool;
