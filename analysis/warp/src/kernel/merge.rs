//! Merges neighbouring accesses into wide ones, as the compiler does.
//!
//! ptxas merges shared accesses whose alignment it can prove, also across the trips of a loop that it
//! unrolls. Global accesses merge only where their types promise the alignment. A narrow access can
//! conflict where the wide one does not, so leaving this out would raise false alarms.

use gpulint_ir::{BranchKind, Space};
use rustc_hash::FxHashMap;

use crate::facts::{AccessForm, Operation};
use crate::trace::{At, EventKind, LoopEvent, Request, Trace, WIDEST_ACCESS};
use crate::value::Base;
use crate::value::lanes::{Lanes, VectorId};
use crate::value::mask::MaskId;
use crate::value::term::{Term, TermId};

/// Accesses that differ in nothing but a constant offset.
#[derive(Clone, Copy, PartialEq)]
struct Family {
    base: Base,
    vector: VectorId,
    mask: MaskId,
    operation: Operation,
    space: Space,
    width: u32,
}

/// The offset and width of the merged access, for each event that is part of one.
pub(crate) type Merged = FxHashMap<usize, (i64, u32)>;

/// The most families that are open at once.
const MOST_FAMILIES: usize = 64;

pub(crate) fn merge(trace: &Trace) -> Merged {
    let mut merged = Merged::default();
    let mut open: Vec<(Family, Vec<(usize, &Request)>)> = Vec::new();
    for (index, event) in trace.events.iter().enumerate() {
        let mut close = |is_closed: &dyn Fn(&Family) -> bool| {
            for (_, members) in open.extract_if(.., |(family, _)| is_closed(family)) {
                merge_family(trace, &members, &mut merged);
            }
        };
        match &event.kind {
            EventKind::Request(request)
                if matches!(request.space, Space::Shared | Space::Global) =>
            {
                let family = Family {
                    base: request.address.base,
                    vector: request.address.lanes.vector,
                    mask: event.mask,
                    operation: request.operation,
                    space: request.space,
                    width: request.width,
                };
                // Accesses that may overlap stay in order, unless both are loads.
                close(&|other| {
                    let are_loads =
                        other.operation == Operation::Load && family.operation == Operation::Load;
                    !are_loads && may_overlap(trace, &family, other)
                });
                if may_merge(request) {
                    let room = open.len() < MOST_FAMILIES;
                    match open.iter_mut().find(|(other, _)| *other == family) {
                        Some((_, members)) => members.push((index, request)),
                        None if room => open.push((family, vec![(index, request)])),
                        None => {}
                    }
                }
            }
            EventKind::Branch { kind: BranchKind::If | BranchKind::Switch, condition, .. }
                if !trace.terms.node(condition.term).is_constant =>
            {
                close(&|_| true)
            }
            EventKind::Barrier
            | EventKind::WarpBarrier { .. }
            | EventKind::Fence
            | EventKind::Async(_)
            | EventKind::Unmodelled
            | EventKind::Loop(LoopEvent::Repeat { fused: false, .. }) => close(&|_| true),
            _ => {}
        }
    }
    open.iter().for_each(|(_, members)| merge_family(trace, members, &mut merged));
    drop_coincidences(trace, &mut merged);
    drop_unaligned_steps(trace, &mut merged);
    merged
}

/// One instruction serves every trip of a rolled loop, so `a[i]` and `a[i + gap]` stay apart even on
/// the trip where `gap` is 1.
fn drop_coincidences(trace: &Trace, merged: &mut Merged) {
    if merged.is_empty() {
        return;
    }
    let mut lead_of_unmerged: FxHashMap<At, i32> = FxHashMap::default();
    for (index, event) in trace.events.iter().enumerate().filter(|(_, event)| !event.follows_skip) {
        match &event.kind {
            EventKind::Request(_) if merged.contains_key(&index) => {
                *lead_of_unmerged.entry(event.at).or_default() -= 1;
            }
            EventKind::Request(request) if request.address.origin.rolled => {
                *lead_of_unmerged.entry(event.at).or_default() += 1;
            }
            _ => {}
        }
    }
    merged.retain(|&index, _| {
        lead_of_unmerged.get(&trace.events[index].at).is_none_or(|&lead| lead <= 0)
    });
}

/// An address that moves from trip to trip of a loop which is not unrolled is only as aligned as its step.
fn drop_unaligned_steps(trace: &Trace, merged: &mut Merged) {
    if merged.is_empty() {
        return;
    }
    // For each access: its latest trip, its first address in that, and the bits of all its steps.
    let (mut trip, mut steps) = (0, FxHashMap::<At, (usize, Lanes, i64)>::default());
    for event in &trace.events {
        match &event.kind {
            EventKind::Loop(LoopEvent::Repeat { fused: false, .. }) => trip += 1,
            EventKind::Request(request)
                if request.address.origin.rolled && request.align == request.width =>
            {
                let lanes = request.address.lanes;
                let (latest, first, bits) = steps.entry(event.at).or_insert((trip, lanes, 0));
                if std::mem::replace(latest, trip) != trip {
                    let earlier = std::mem::replace(first, lanes);
                    *bits |= if earlier.vector == lanes.vector {
                        lanes.offset.wrapping_sub(earlier.offset)
                    } else {
                        0
                    };
                }
            }
            _ => {}
        }
    }
    merged.retain(|&index, &mut (_, width)| {
        steps.get(&trace.events[index].at).is_none_or(|step| step.2 % i64::from(width) == 0)
    });
}

fn may_overlap(trace: &Trace, first: &Family, second: &Family) -> bool {
    let is_distinct = |family: &Family| {
        matches!(family.base, Base::Object(_)) || trace.restricted.contains(&family.base)
    };
    if first.base == second.base {
        // ptxas moves no shared load past a store to the same array, whatever their distance.
        first.vector != second.vector
            || (first.space == Space::Shared && first.operation != second.operation)
    } else {
        first.space == second.space && !is_distinct(first) && !is_distinct(second)
    }
}

/// The bytes that the last variable subscript of an address steps by. In `blocks[i].bytes[j]` that
/// undoes the alignment of the struct.
fn variable_step(trace: &Trace, mut address: TermId) -> Option<i64> {
    while let Term::Index { base, index, scale, .. } = trace.terms[address] {
        let node = trace.terms.node(index);
        if !node.is_constant {
            return Some(scale.wrapping_shl(node.known_bits.bits.into()));
        }
        address = base;
    }
    None
}

fn may_merge(request: &Request) -> bool {
    request.form == AccessForm::Plain
        && request.operation != Operation::Atomic
        && !request.is_volatile
        && request.width < WIDEST_ACCESS
        && (request.align > request.width || (request.space == Space::Shared && request.width > 1))
}

fn merge_family(trace: &Trace, members: &[(usize, &Request)], merged: &mut Merged) {
    if members.len() < 2 {
        return;
    }
    let mut offsets: Vec<i64> =
        members.iter().map(|(_, request)| request.address.lanes.offset).collect();
    offsets.sort_unstable();
    offsets.dedup();
    // A type may promise more than an index into a part of it keeps.
    let lanes = trace.vectors.computed(members[0].1.address.lanes.vector);
    for &(index, request) in members {
        let offset = request.address.lanes.offset;
        let low = trace.terms.node(request.address.term).known_bits;
        let start_for = |width: u32| {
            let is_proven = request.space == Space::Shared && u32::from(low.bits) >= width.ilog2();
            let start = offset.wrapping_sub(offset.rem_euclid(width.into()));
            let present = offsets
                .partition_point(|&each| each < start.saturating_add(width.into()))
                - offsets.partition_point(|&each| each < start);
            // A load may fetch one element in four that nothing uses.
            let parts = (width / request.width) as usize;
            let needed =
                if request.operation == Operation::Load { parts - parts / 4 } else { parts };
            let keeps_alignment = |step: i64| request.width >= 4 || step % i64::from(width) == 0;
            let is_promised = request.align >= width
                && variable_step(trace, request.address.term).is_none_or(keeps_alignment)
                && lanes.is_none_or(|lanes| lanes.iter().all(|lane| lane % i64::from(width) == 0));
            ((is_proven || is_promised) && present >= needed).then_some((start, width))
        };
        if let Some(wide) = [4, 2]
            .map(|parts| parts * request.width)
            .into_iter()
            .filter(|&width| width <= WIDEST_ACCESS)
            .find_map(start_for)
        {
            merged.insert(index, wide);
        }
    }
}
