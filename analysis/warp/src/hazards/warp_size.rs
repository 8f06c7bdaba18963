//! Finds cross-lane operations that are written for 32 lanes, on a target whose warps are wider.
//!
//! An explicit `width` says that the author meant groups of that size, and `warpSize` that the code
//! adapts, so either clears an operation.

use gpulint_ir::{BinaryOp, ShuffleMode, Type, WarpOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::warp_mask::named_mask;
use super::{AssumedBy, Hazards, TraceView, WarpSizeAssumption};
use crate::trace::EventKind;
use crate::value::term::{Term, TermId};

const ASSUMED_LANES: i64 = 32;

pub(super) fn find(view: &TraceView, hazards: &mut Hazards) {
    let size = view.warp_size();
    if size as i64 <= ASSUMED_LANES {
        return;
    }
    let (mut found, mut ballots) = (Vec::new(), FxHashMap::default());
    let (mut half_steps, mut steps) = (Vec::new(), FxHashSet::default());
    for (index, event) in view.events() {
        let is_wide =
            || view.threads_at(index).warps(size).any(|(_, lanes)| lanes >> ASSUMED_LANES != 0);
        if matches!(event.kind, EventKind::Exchange { width: Some(_), .. })
            || !matches!(event.kind, EventKind::Exchange { .. } | EventKind::WarpBarrier { .. })
            || !is_wide()
        {
            continue;
        }
        if named_mask(event).and_then(|mask| mask.exact()) == Some(u32::MAX.into()) {
            found.push((index, AssumedBy::Mask));
        }
        let EventKind::Exchange { op, lane, result, .. } = event.kind else { continue };
        let distance =
            lane.filter(|lane| !view.mentions(lane.term).warp_size).and_then(|lane| lane.exact());
        match (op, distance) {
            (WarpOp::Shuffle { mode: ShuffleMode::Index, .. }, Some(lane))
                if lane == ASSUMED_LANES - 1 =>
            {
                found.push((index, AssumedBy::LastLane));
            }
            (WarpOp::Shuffle { mode: ShuffleMode::Index, .. }, _) => {}
            (WarpOp::Shuffle { .. }, _) => {
                steps.extend(lane.and_then(|lane| lane.exact()));
                half_steps.extend((distance == Some(ASSUMED_LANES / 2)).then_some(index));
            }
            (WarpOp::Ballot | WarpOp::ActiveMask, _) => drop(ballots.insert(result, index)),
            _ => {}
        }
    }
    if steps.contains(&(ASSUMED_LANES / 4)) && !steps.contains(&ASSUMED_LANES) {
        found.extend(half_steps.into_iter().map(|index| (index, AssumedBy::Steps)));
    }
    found
        .extend(narrowed(view, &ballots).into_iter().map(|index| (index, AssumedBy::NarrowBallot)));
    let mut seen = FxHashSet::default();
    found.retain(|&(index, _)| seen.insert(view.trace.events[index].at));
    let assumptions = found
        .into_iter()
        .map(|(index, kind)| WarpSizeAssumption { place: view.place(index), kind });
    hazards.warp_size_assumptions.extend(assumptions);
}

/// The ballots that are converted to 32 bits or fewer, and whose upper half no shift recovers.
fn narrowed(view: &TraceView, ballots: &FxHashMap<TermId, usize>) -> Vec<usize> {
    let terms = &view.trace.terms;
    let ballot = |term| ballots.get(&terms.unconverted(term)).copied();
    let (mut narrowed, mut shifted) = (Vec::new(), FxHashSet::default());
    for node in terms.nodes().iter().filter(|_| !ballots.is_empty()) {
        match node.term {
            Term::Convert { from, source: Type::I64, to: Type::I32, .. } => {
                narrowed.extend(ballot(from))
            }
            Term::Binary { op: BinaryOp::Shr, ty: Type::I64, left, .. } => {
                shifted.extend(ballot(left))
            }
            _ => {}
        }
    }
    narrowed.retain(|index| !shifted.contains(index));
    narrowed
}
