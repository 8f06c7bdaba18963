//! Launches of a kernel that a function in another file returns.
//!
//! The caller's unit knows the shape and the callee's the kernel, so the call carries the shape there.

use gpulint_ir::{FunctionId, Program};
use rustc_hash::FxHashMap;

use super::calls::HostTrace;
use super::choices::Choices;
use super::{LaunchFacts, OptIn, OutsideCall};
use crate::trace::{EventKind, Trace};
use crate::value::term::{InputSource, Term};
use crate::value::{Base, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResultLaunch {
    block: [Option<u32>; 3],
    grid: [Option<u32>; 3],
    dynamic_shared: Option<u32>,
}

/// The first launch of each call's result, by the call's event.
pub(super) fn by_call(host: &HostTrace) -> FxHashMap<usize, ResultLaunch> {
    let terms = &host.trace.terms;
    let launches = host.launches.iter().rev().filter_map(|(_, launch)| {
        let Term::Input(id) = terms[terms.unconverted(launch.kernel.term)] else { return None };
        let size = |value: Value| value.exact().map(|size| size as u32);
        let shape = ResultLaunch {
            block: launch.block.map(size),
            grid: launch.grid.map(size),
            dynamic_shared: size(launch.shared_bytes),
        };
        (terms.input(id).source == InputSource::Call).then_some((terms.input(id).born, shape))
    });
    launches.collect()
}

/// The launches that callers make of what the entries return. Each stands at its entry's name, and has no
/// fault of its own to report there.
pub(super) fn launches(
    program: &Program,
    trace: &Trace,
    entries: &[(FunctionId, Option<&OutsideCall>)],
) -> Vec<LaunchFacts> {
    let mut found = Vec::new();
    for event in &trace.events {
        let EventKind::Returned(number, result) = event.kind else { continue };
        let (entry, call) = entries[number];
        let Some(ResultLaunch { block, grid, dynamic_shared }) = call.and_then(|call| call.launch)
        else {
            continue;
        };
        let is_definite = result.origin.is_exact();
        let describe = |choices: &mut Choices| {
            let Base::Kernel(kernel) = choices.address(&result)?.0 else { return None };
            Some(LaunchFacts {
                place: vec![program.function(entry).site],
                kernel,
                block,
                grid,
                cluster: [Some(1); 3],
                dynamic_shared,
                is_definite,
                is_one_of_several: !is_definite,
                shared_opt_in: OptIn::Unknown,
                cluster_opt_in: OptIn::Unknown,
                is_checked: true,
                ..LaunchFacts::default()
            })
        };
        found.extend(Choices::on_path(trace, event.path).enumerate(&[result], describe).0);
    }
    found
}
