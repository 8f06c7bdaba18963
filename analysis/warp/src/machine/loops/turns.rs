//! Finds the trips on which a loop starts to behave in another way.
//!
//! A comparison that has gone one way on every trip so far, and whose operands move by a constant
//! step, *turns* on a trip that can be computed. The machine skips to that trip, and not past it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{LoopRun, step_between};
use crate::machine::{Machine, Side};
use crate::trace::At;
use crate::value::lanes::Lanes;
use crate::value::mask::MaskId;

/// An exact comparison that ran.
#[derive(Clone, Copy)]
struct Compared {
    at: At,
    /// Left, right and result.
    lanes: [Lanes; 3],
    mask: MaskId,
}

/// The loops that are running, in every call that is in progress.
#[derive(Default)]
pub(in crate::machine) struct Nest {
    depth: usize,
    /// When the outermost began.
    first_step: usize,
    /// Every exact comparison since then.
    compared: Vec<Compared>,
    /// The comparisons that have gone both ways in this run, or been followed to their turn.
    settled: FxHashSet<At>,
}

impl Nest {
    pub fn enter(&mut self, step: usize) {
        if self.depth == 0 {
            self.first_step = step;
            self.compared.clear();
        }
        self.depth += 1;
    }

    /// The instructions that the outermost loop has run by `step`.
    pub fn steps_at(&self, step: usize) -> usize {
        if self.depth == 0 { 0 } else { step - self.first_step }
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    #[inline]
    pub fn note(&mut self, at: At, lanes: [Lanes; 3], mask: MaskId) {
        if self.depth > 0 {
            self.compared.push(Compared { at, lanes, mask });
        }
    }

    /// Where the next comparison will be noted.
    pub fn position(&self) -> usize {
        self.compared.len()
    }
}

/// The comparisons that turn first.
pub(super) struct Turn {
    /// How many trips come before theirs.
    pub after: u64,
    comparisons: Vec<At>,
}

impl<S: Side> Machine<'_, S> {
    /// The first turn in the next `trips` trips of a loop that has just ended one.
    pub(super) fn next_turn(&mut self, run: &LoopRun, trips: u64) -> Option<Turn> {
        let [.., before_last, last] = run.trip_starts[..] else { return None };
        let Nest { compared, settled, .. } = &mut self.nest;
        let vectors = &mut self.trace.vectors;
        let firsts = |trip: &[Compared]| -> FxHashMap<At, Compared> {
            let open = trip.iter().rev().filter(|each| !settled.contains(&each.at));
            open.map(|each| (each.at, *each)).collect()
        };
        let (earlier, latest) = (firsts(&compared[before_last..last]), firsts(&compared[last..]));
        let oldest =
            run.trip_starts.iter().nth_back(2).map(|&at| firsts(&compared[at..before_last]));
        let mut turning = FxHashMap::default();
        for (at, now) in latest {
            let Some(then) = earlier.get(&at) else { continue };
            let Some(step) = closing_step(then, &now).filter(|&step| step != 0) else { continue };
            let older = oldest.as_ref().and_then(|trip| trip.get(&at));
            if older.is_some_and(|older| closing_step(older, then) != Some(step)) {
                continue;
            }
            let [left, right] = [0, 1].map(|side| vectors.range_in(now.lanes[side], now.mask));
            let gap = if step > 0 {
                i128::from(right.0) - i128::from(left.1)
            } else {
                i128::from(left.0) - i128::from(right.1)
            };
            // The operands meet on this trip, so the comparison turns on it or on the next.
            let meeting = u64::try_from(gap / i128::from(step).abs()).ok().filter(|_| gap >= 0);
            if let Some(after) = meeting.filter(|&trip| trip < trips) {
                turning.insert(at, (after.saturating_sub(1), [false; 2]));
            }
        }
        if turning.is_empty() {
            return None;
        }
        for each in &compared[run.first_comparison..] {
            if let Some((_, seen)) = turning.get_mut(&each.at).filter(|it| it.1 != [true; 2]) {
                let (holds, fails) = vectors.split(each.mask, each.lanes[2]);
                *seen = [seen[0] || holds != MaskId::EMPTY, seen[1] || fails != MaskId::EMPTY];
            }
        }
        settled.extend(turning.extract_if(|_, (_, seen)| *seen == [true; 2]).map(|(at, _)| at));
        let after = turning.values().map(|&(after, _)| after).min()?;
        let first = turning.into_iter().filter(|(_, (trips, _))| *trips == after);
        Some(Turn { after, comparisons: first.map(|(at, _)| at).collect() })
    }

    pub(super) fn settle(&mut self, turn: Turn) {
        self.nest.settled.extend(turn.comparisons);
    }
}

/// How much the left operand gains on the right one in a trip, if it is the same for all threads.
fn closing_step(earlier: &Compared, later: &Compared) -> Option<i64> {
    let [left, right] = [0, 1].map(|side| step_between(earlier.lanes[side], later.lanes[side]));
    Some(left?.wrapping_sub(right?))
}
