//! Facts about the kernel as a whole: its memory, its loops and its features.

use std::collections::BTreeMap;

use gpulint_ir::{ComputeClass, Feature, Note, ObjectId, Op, Operand, Program, Space, Sync, Type};
use rustc_hash::FxHashMap;

use super::{Kernel, Run};
use crate::facts::{Incomplete, KernelFacts, LocalArray, LoopFacts, Operation};
use crate::trace::{At, EventKind, LoopEvent, Trace};
use crate::value::Base;
use crate::value::term::{Term, TermId};

pub(super) fn gather(kernel: &Kernel, runs: &[Run], facts: &mut KernelFacts) {
    let program = kernel.program;
    let shared = shared_objects(program);
    facts.uses_dynamic_shared = shared.iter().any(|&id| program.object(id).is_dynamic);
    let mut fixed = shared.iter().map(|&id| program.object(id)).filter(|object| !object.is_dynamic);
    facts.static_shared = fixed.try_fold(0u64, |end, object| {
        end.checked_next_multiple_of(object.align.max(1).into())?.checked_add(object.size?)
    });
    for instruction in kernel.instructions() {
        facts.has_barrier |= instruction.op == Op::Sync(Sync::Block);
        facts.features.extend(feature(&instruction.op));
    }

    let mut trips = BTreeMap::new();
    let mut arrays = BTreeMap::new();
    for run @ Run { trace, .. } in runs {
        let lists =
            [(&mut facts.incomplete, &trace.incomplete), (&mut facts.unchecked, &trace.unchecked)];
        for (all, own) in lists {
            // A probe's numbers are chosen for its new places, and may make other loops endless.
            for gap in own.iter().filter(|gap| !run.is_probe() || run.fresh.contains(&gap.place)) {
                Incomplete::note(all, &gap.reason, || gap.place.clone());
            }
        }
        for (at, count) in loop_trips(trace) {
            let most = trips.entry(trace.place(at)).or_insert(count);
            if !run.is_probe() {
                *most = most.zip(count).map(|(a, b)| a.max(b));
            }
        }
        note_local_arrays(program, trace, &mut arrays);
    }
    facts.loops = trips.into_iter().map(|(place, trips)| LoopFacts { place, trips }).collect();
    facts.local_arrays = arrays.into_values().collect();
}

/// The shared variables that some instruction names; the compiler drops the others.
fn shared_objects(program: &Program) -> Vec<ObjectId> {
    let mut named = Vec::new();
    for function in &program.functions {
        function.for_each_input(|operand| match *operand {
            Operand::Object(id) if program.object(id).space == Space::Shared => named.push(id),
            _ => {}
        });
    }
    named.sort_unstable();
    named.dedup();
    named
}

fn feature(op: &Op) -> Option<Feature> {
    match *op {
        Op::Note(Note::Feature(feature)) => Some(feature),
        Op::Compute { class: ComputeClass::TensorCore, .. } | Op::Fragment(_) => {
            Some(Feature::TensorCores)
        }
        Op::AsyncCopy { .. } => Some(Feature::AsyncCopy),
        Op::Binary { ty: Type::F64, .. } => Some(Feature::Fp64),
        _ => None,
    }
}

fn loop_trips(trace: &Trace) -> FxHashMap<At, Option<u64>> {
    let mut loops: FxHashMap<At, Option<u64>> = FxHashMap::default();
    for event in &trace.events {
        if let EventKind::Loop(LoopEvent::Leave { trips }) = event.kind {
            let most = loops.entry(event.at).or_insert(trips);
            *most = most.zip(trips).map(|(a, b)| a.max(b));
        }
    }
    loops
}

pub(crate) fn note_local_arrays(
    program: &Program,
    trace: &Trace,
    arrays: &mut BTreeMap<ObjectId, LocalArray>,
) {
    for event in &trace.events {
        let EventKind::Request(request) = &event.kind else { continue };
        let Base::Object(object) = request.address.base else { continue };
        let node = trace.terms.node(request.address.term);
        // A struct that is larger than a vector may hold an array.
        let variable = program.object(object);
        let may_be_array =
            !variable.dimensions.is_empty() || variable.size.is_some_and(|size| size > 32);
        // An index such as `(lane + 8 * k) / 8` is the same in all threads, which the compiler proves from their range.
        let address = &request.address;
        let is_provably_uniform = node.is_per_thread
            && address.origin.is_exact()
            && address.lanes.uniform().is_some()
            && trace.vectors.threads > 1;
        if request.space != Space::Local
            || !may_be_array
            || (!request.address.origin.rolled && is_constant_or_null(trace, request.address.term))
            || is_provably_uniform
        {
            continue;
        }
        let index_is_loop_counter = node.is_constant;
        let place = || trace.place(event.at);
        let array = arrays.entry(object).or_insert_with(|| LocalArray {
            object,
            place: place(),
            index_is_loop_counter,
            is_written: false,
        });
        if array.index_is_loop_counter && !index_is_loop_counter {
            (array.place, array.index_is_loop_counter) = (place(), false);
        }
        array.is_written |= request.operation != Operation::Load;
    }
}

/// Whether an address is a constant wherever its pointer is not null.
fn is_constant_or_null(trace: &Trace, mut address: TermId) -> bool {
    let is_constant = |term| trace.terms.node(term).is_constant;
    while !is_constant(address) {
        address = match trace.terms[address] {
            Term::Index { base, index, .. } if is_constant(index) => base,
            Term::Select { then, otherwise, .. } if trace.terms[otherwise] == Term::Int(0) => then,
            Term::Select { then, otherwise, .. } if trace.terms[then] == Term::Int(0) => otherwise,
            _ => return false,
        };
    }
    true
}
