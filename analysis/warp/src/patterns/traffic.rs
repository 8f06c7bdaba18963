//! Global requests that need not be made: atomics that queue up, and loads of what was just loaded.

use std::collections::BTreeMap;

use gpulint_ir::{AtomicOp, Name, Space};
use rustc_hash::FxHashMap;

use crate::facts::{AccessForm, Operation, Place};
use crate::kernel::Kernel;
use crate::trace::{At, EventKind, Trace};
use crate::value::term::TermId;
use crate::value::{Base, Uniformity};

/// An atomic in which every thread of the block names the same global address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contention {
    pub place: Place,
    pub op: AtomicOp,
    pub is_float: bool,
    /// Whether the operand is a compile-time constant, as in counting.
    pub is_constant: bool,
}

/// A load that repeats an earlier one, because a store through another parameter may have changed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reload {
    pub place: Place,
    pub store: Place,
    pub loaded: Name,
    pub stored: Name,
}

pub(super) fn contention(trace: &Trace) -> Vec<Contention> {
    let mut found: BTreeMap<At, Contention> = BTreeMap::new();
    for event in &trace.events {
        let EventKind::Request(request) = &event.kind else { continue };
        let Some(op) =
            request.atomic.filter(|_| request.space == Space::Global && request.is_modelled)
        else {
            continue;
        };
        let address = &request.address;
        // Made-up data and stand-ins can make a per-thread address look uniform.
        let is_one_address = !trace.terms.node(address.term).is_per_thread
            && address.origin.data <= Uniformity::Block;
        let threads = trace.vectors.masks[event.mask].count() as usize;
        let is_everyone = threads > trace.vectors.threads / 2
            && threads >= trace.vectors.warp_size
            && trace.path(event.path).all.data <= Uniformity::Block;
        if is_one_address && is_everyone {
            let is_constant =
                request.value.is_some_and(|value| trace.terms.node(value.term).is_constant);
            found.entry(event.at).or_insert_with(|| Contention {
                place: trace.place(event.at),
                op,
                is_float: request.ty.is_float(),
                is_constant,
            });
        }
    }
    found.into_values().collect()
}

pub(super) fn reloads(kernel: &Kernel, trace: &Trace) -> Vec<Reload> {
    let parameters = &kernel.program.function(kernel.entry).parameters;
    let may_alias = |base| {
        let Base::Input(id) = base else { return None };
        let name = &trace.terms.input(id).name;
        parameters
            .iter()
            .any(|parameter| parameter.name == *name && !parameter.is_restrict)
            .then_some(name)
    };
    let mut found: BTreeMap<At, Reload> = BTreeMap::new();
    let mut loaded: FxHashMap<TermId, usize> = FxHashMap::default();
    // The latest store through each parameter.
    let mut stored: BTreeMap<&Name, usize> = BTreeMap::new();
    for (index, event) in trace.events.iter().enumerate() {
        let request = match &event.kind {
            EventKind::Request(request)
                if request.form == AccessForm::Plain && !request.is_volatile =>
            {
                request
            }
            EventKind::Barrier
            | EventKind::WarpBarrier { .. }
            | EventKind::Fence
            | EventKind::Async(_)
            | EventKind::Unmodelled => {
                loaded.clear();
                continue;
            }
            _ => continue,
        };
        let Some(name) = may_alias(request.address.base) else { continue };
        if request.operation != Operation::Load {
            stored.insert(name, index);
        } else if let Some(earlier) = loaded.insert(request.address.term, index)
            && (trace.events[earlier].mask, trace.events[earlier].path) == (event.mask, event.path)
            && stored.get(name).is_none_or(|&own| own < earlier)
            && let Some((&other, &store)) = stored.iter().find(|&(_, &store)| store > earlier)
        {
            let places = [event.at, trace.events[store].at];
            found.entry(event.at).or_insert_with(|| {
                let [place, store] = places.map(|at| trace.place(at));
                Reload { place, store, loaded: name.clone(), stored: other.clone() }
            });
        }
    }
    found.into_values().collect()
}
