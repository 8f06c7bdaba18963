//! What a dependent launch gets from the kernel ahead of it.

use gpulint_ir::FunctionRole;
use rustc_hash::FxHashSet;

use super::buffer_of;
use super::calls::{HostTrace, within};
use crate::facts::Place;
use crate::trace::LaunchEvent;
use crate::value::Base;

/// A launch that may start before the kernel ahead of it in its stream has ended.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DependentLaunch {
    /// That kernel's launch, if it is in sight.
    pub ahead: Option<Place>,
    /// The positions of the arguments that point into a buffer which that kernel may write.
    pub produced: Vec<usize>,
    /// Whether it follows whatever the unknown caller has queued: nothing is launched or waited for before it.
    pub follows_caller: bool,
}

pub(super) fn describe(
    host: &HostTrace,
    index: usize,
    launch: &LaunchEvent,
) -> Option<DependentLaunch> {
    // The cluster comes from the same attributes, and tells whether they could be read.
    if launch.is_dependent.exact() == Some(0) || launch.cluster[2].exact().is_none() {
        return None;
    }
    let trace = host.trace;
    let earlier = &host.launches[..host.launches.partition_point(|other| other.0 < index)];
    let other_sides: FxHashSet<_> =
        trace.conditions(trace.events[index].path).map(|side| (side.branch, !side.holds)).collect();
    let is_alternative = |other: usize| {
        trace
            .conditions(trace.events[other].path)
            .any(|side| other_sides.contains(&(side.branch, side.holds)))
    };
    // A wait of the host in between may well cover the kernel ahead.
    let waits_since = |other: usize| {
        host.runtime_calls_in(other..index).iter().any(|call| {
            use gpulint_ir::HostEffect::{
                Copy, SynchronizeDevice, SynchronizeEvent, SynchronizeStream,
            };
            matches!(call.1, Copy | SynchronizeDevice | SynchronizeEvent | SynchronizeStream)
        })
    };
    let ahead = earlier.last().filter(|&&(other, ahead)| {
        let stream = |launch: &LaunchEvent| {
            (launch.stream.base, launch.stream.lanes, launch.stream.origin.is_exact())
        };
        !waits_since(other)
            && !is_alternative(other)
            && trace.entry_of(other) == trace.entry_of(index)
            && host.run_of(index).is_none_or(|run| run.events.contains(&other))
            && stream(ahead) == stream(launch)
    });
    let follows_caller = host.run_of(index).is_some_and(|run| {
        let before = within(earlier, &run.events);
        host.program.function(run.function).role != FunctionRole::Main
            && !waits_since(run.events.start)
            && before.iter().all(|&(other, _)| is_alternative(other))
    });
    let written: Vec<_> = match ahead {
        Some((_, ahead)) if let Base::Kernel(kernel) = ahead.kernel.base => {
            let parameters =
                host.program.kernels.get(kernel.index()).into_iter().flat_map(|it| &it.parameters);
            parameters
                .zip(&ahead.arguments)
                .filter(|it| !it.0.is_read_only)
                .filter_map(|it| buffer_of(it.1))
                .collect()
        }
        _ => Vec::new(),
    };
    let is_produced = |position: &usize| {
        buffer_of(&launch.arguments[*position]).is_some_and(|it| written.contains(&it))
    };
    Some(DependentLaunch {
        ahead: ahead.map(|&(other, _)| trace.place(trace.events[other].at)),
        produced: (0..launch.arguments.len()).filter(is_produced).collect(),
        follows_caller,
    })
}
