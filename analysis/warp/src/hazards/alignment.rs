//! Finds accesses whose address is not a multiple of their width.
//!
//! Where the start of the memory is not known, two offsets with different remainders are still a proof:
//! no start suits both.

use super::FragileAlignment;
use crate::value::algebra::Algebra;
use gpulint_ir::{Name, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{AlignmentProof, Hazards, Misalignment, TraceView};
use crate::facts::AccessForm;
use crate::trace::{At, BULK_ALIGNMENT, Request};
use crate::value::Base;

/// What the runtime guarantees of an allocation.
const ALLOCATION_ALIGNMENT: u32 = 256;

pub(super) fn find(view: &TraceView, hazards: &mut Hazards) {
    let (mut seen, mut judged) = (FxHashSet::default(), FxHashSet::default());
    for (index, event, copy) in view.pipeline_events() {
        let ragged = copy.bytes.filter(|bytes| {
            bytes % BULK_ALIGNMENT != 0 && copy.sides.iter().any(|side| side.space == Space::Global)
        });
        if let Some(bytes) = ragged
            .filter(|_| judged.insert(event.at) && view.benign_control_dependences(index).is_some())
        {
            hazards.ragged_copies.push((view.place(index), bytes));
        }
    }
    let mut shaped = FxHashSet::default();
    let mut first_offsets: FxHashMap<(At, Base, u32), i64> = FxHashMap::default();
    for (index, event, request) in view.all_requests() {
        let (address, width) = (request.address, request.width.min(request.align));
        let remainder = |offset: i64| offset.rem_euclid(width.into());
        let is_checked = width > 1
            && width.is_power_of_two()
            && address.origin.is_exact()
            && request.space != Space::Local
            && request.form != AccessForm::Fragment;
        let key = || (event.at, event.mask, address.lanes.vector, remainder(address.lanes.offset));
        if !is_checked || !seen.insert(key()) || judged.contains(&event.at) {
            continue;
        }
        if request.space == Space::Shared && width >= 8 && shaped.insert(event.at) {
            let axis = fragile_axis(view, request, width);
            hazards.fragile_alignments.extend(axis.map(|axis| FragileAlignment {
                place: view.place(index),
                axis,
                width,
            }));
        }
        let Some((name, alignment)) = start_of(view, request) else { continue };
        let offsets = || view.addresses(index, request);
        let Some(first) = offsets().next() else { continue };
        let reference = *first_offsets.entry((event.at, address.base, width)).or_insert(first.1);
        let Some((thread, offset)) = offsets().find(|&(_, offset)| remainder(offset) != 0) else {
            continue;
        };
        let mut others = offsets().map(|(_, other)| other).chain([reference]);
        let proof = if offset % i64::from(alignment.clamp(1, width)) != 0 {
            AlignmentProof::AlignedStart
        } else if let Some(other_offset) =
            others.find(|&other| remainder(other) != remainder(offset))
        {
            AlignmentProof::Disagrees { other_offset }
        } else if request.space == Space::Shared {
            AlignmentProof::UsualStart
        } else {
            continue;
        };
        judged.insert(event.at);
        let Some(guards) = view.benign_control_dependences(index) else { continue };
        hazards.misalignments.push(Misalignment {
            access: view.thread_access(index, request, thread),
            name,
            offset,
            width,
            proof,
            rests_on_shape: view.mentions(address.term).block_size,
            premise: view.premise(&guards, &[]),
        });
    }
}

/// The axis of the block whose next size, in whole warps, would move an address off its alignment.
fn fragile_axis(view: &TraceView, request: &Request, width: u32) -> Option<usize> {
    let (term, block) = (request.address.term, view.kernel.launch.block);
    let constant = |block| {
        Some(
            Algebra::new(&view.trace.terms, block)
                .expand(term)?
                .get(&Vec::new())
                .copied()
                .unwrap_or(0),
        )
    };
    (0..3).filter(|_| view.mentions(term).block_size).find(|&axis| {
        let mut next = block;
        next[axis] += if axis == 0 { view.warp_size() as u32 } else { 1 };
        constant(block)
            .zip(constant(next))
            .is_some_and(|(now, then)| then.wrapping_sub(now) % i64::from(width) != 0)
    })
}

/// The name of what an address points into, and the alignment of its offset 0.
fn start_of(view: &TraceView, request: &Request) -> Option<(Name, u32)> {
    match request.address.base {
        Base::Object(id) => {
            let object = view.kernel.program.object(id);
            Some((object.name.clone(), object.align))
        }
        Base::Input(id) => {
            let input = view.trace.terms.input(id);
            Some((input.name.clone(), if input.is_known { ALLOCATION_ALIGNMENT } else { 1 }))
        }
        _ => None,
    }
}
