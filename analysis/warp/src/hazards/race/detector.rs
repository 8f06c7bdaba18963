//! Decides whether two accesses of one epoch race.

use gpulint_ir::{AtomicOp, BinaryOp};
use rustc_hash::FxHashMap;

use super::epoch::{Access, Epoch};
use super::gap::{barrier_place, crosses_trips};
use crate::facts::{AccessForm, Operation};
use crate::hazards::footprint::{Footprint, Footprints, Owners};
use crate::hazards::guards::{Guard, GuardKind};
use crate::hazards::{Race, RaceScope, TraceView};
use crate::trace::At;
use crate::value::Uniformity;
use crate::value::lanes::Lanes;
use crate::value::term::Term;

/// How often the guards of one pair of places are examined.
const MOST_CHECKS_PER_PAIR: u32 = 4;

pub(super) struct RaceDetector<'a, 'f, 't> {
    view: &'a TraceView<'a>,
    footprints: &'f mut Footprints<'t>,
    /// The footprint of each event that has been compared.
    known: Vec<Option<Option<Footprint>>>,
    checks: FxHashMap<[At; 2], u32>,
    first_addresses: FxHashMap<At, Lanes>,
}

/// Two threads that access the same byte with no happens-before edge between them.
struct Conflict {
    threads: [usize; 2],
    offset: Option<i64>,
    reach: RaceScope,
    /// One of the two covers the whole array.
    is_sweep: bool,
}

impl<'a, 'f, 't> RaceDetector<'a, 'f, 't> {
    pub fn new(view: &'a TraceView<'a>, footprints: &'f mut Footprints<'t>) -> Self {
        let known = vec![None; view.trace.events.len()];
        Self {
            view,
            footprints,
            known,
            checks: FxHashMap::default(),
            first_addresses: FxHashMap::default(),
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.footprints.is_exhausted()
    }

    /// The race of `later` with an access of the epoch or with itself, across warps if there is one.
    pub fn first_race(&mut self, epoch: &Epoch, later: &Access) -> Option<Race> {
        self.first_addresses.entry(self.at(later)).or_insert(later.request.address.lanes);
        let loads = if later.is_load() { &[] } else { epoch.accesses(later.object, true) };
        let itself = (later.request.operation == Operation::Store).then_some(later);
        let mut in_warp = None;
        for earlier in
            loads.iter().rev().chain(epoch.accesses(later.object, false).iter().rev()).chain(itself)
        {
            let pair = [earlier, later];
            self.footprints.spend(1);
            if !may_conflict(pair) {
                continue;
            }
            let Some(conflict) = self.conflict(epoch, pair) else { continue };
            if conflict.reach != RaceScope::Warp {
                if let Some(race) = self.confirm(epoch, pair, &conflict) {
                    return Some(race);
                }
            } else if in_warp.is_none() && !epoch.lock_step.contains(&later.object) {
                in_warp = self.confirm(epoch, pair, &conflict);
            }
        }
        in_warp
    }

    fn at(&self, access: &Access) -> At {
        self.view.trace.events[access.event].at
    }

    fn footprint(&mut self, access: &Access) -> Option<Footprint> {
        let event = &self.view.trace.events[access.event];
        // In the last trip of a loop whose bound is a stand-in, the address is as large as the
        // stand-in, and not a real one.
        let is_far_out = event.follows_skip && access.request.address.origin.assumed;
        *self.known[access.event].get_or_insert_with(|| {
            self.footprints.of(access.request, event.mask).filter(|_| !is_far_out)
        })
    }

    fn conflict(
        &mut self,
        epoch: &Epoch,
        pair @ [earlier, later]: [&Access; 2],
    ) -> Option<Conflict> {
        let view = self.view;
        let (first, second) = match (self.footprint(earlier), self.footprint(later)) {
            (Some(_), Some(second)) if self.is_reversal_by_unknown(pair, &second) => {
                return self.conflict_with_sweep(epoch, pair, 1);
            }
            (Some(first), Some(second)) => (first, second),
            (Some(_), None) if is_any_element(view, later) => {
                return self.conflict_with_sweep(epoch, pair, 1);
            }
            (None, Some(_)) if is_any_element(view, earlier) => {
                return self.conflict_with_sweep(epoch, pair, 0);
            }
            _ => return counting_conflict(view, pair),
        };
        // Threads that all store one value may each read it back at once.
        let reads_back = later.is_load() && earlier.request.operation == Operation::Store;
        let overlap = self.footprints.overlap(
            &first,
            &second,
            if reads_back { Owners::Spare } else { Owners::Count },
        );
        let addresses = pair.map(|access| access.request.address);
        let across =
            overlap.across_warps.filter(|witness| epoch.are_in_step(view, witness.threads));
        let witness = across.or_else(|| {
            // A warp moves a matrix as one, so its lanes have all arrived.
            let is_collective = |access: &&Access| {
                matches!(access.request.form, AccessForm::Matrix | AccessForm::Fragment)
            };
            overlap.in_warp.filter(|witness| {
                let is_ordered = pair.iter().any(is_collective)
                    || epoch.has_warp_barrier(view, earlier.time, witness.threads)
                    || (earlier.is_load()
                        && epoch.has_exchange(view, earlier.time, witness.threads));
                !is_ordered && epoch.are_in_step(view, witness.threads)
            })
        })?;
        let reach = if across.is_some() { reach_across(epoch, earlier) } else { RaceScope::Warp };
        let offset =
            addresses.iter().all(|address| address.origin.is_exact()).then_some(witness.offset);
        view.are_comparable(&addresses).then_some(Conflict {
            threads: witness.threads,
            offset,
            reach,
            is_sweep: false,
        })
    }

    /// Whether the later access is a reversal of the earlier one, as `n - 1 - tid` is of `tid`, and
    /// lies outside the array only because `n` is a stand-in. For any real `n`, threads then use each
    /// other's elements.
    fn is_reversal_by_unknown(&self, pair: [&Access; 2], later: &Footprint) -> bool {
        let (view, address) = (self.view, pair[1].request.address);
        let size = view.kernel.program.object(pair[1].object).size;
        let step = |access: &Access| {
            let mut addresses = view.addresses(access.event, access.request);
            let (first, second) = (addresses.next()?, addresses.next()?);
            second.1.checked_sub(first.1)
        };
        address.origin.assumed
            && size.is_some_and(|size| later.start >= size as i64)
            && matches!(pair.map(step), [Some(1..), Some(..0)])
    }

    /// An access whose index is data conflicts with one that covers the whole array, as when a
    /// histogram is
    /// cleared or a table is filled. `anywhere` says which of the pair it is.
    fn conflict_with_sweep(
        &mut self,
        epoch: &Epoch,
        pair: [&Access; 2],
        anywhere: usize,
    ) -> Option<Conflict> {
        let (view, sweep) = (self.view, pair[1 - anywhere]);
        let size = view.kernel.program.object(sweep.object).size?;
        if !sweep.request.address.origin.is_exact() || self.is_exhausted() {
            return None;
        }
        let (mut bytes, mut seen) = (0, Vec::new());
        for part in epoch.accesses(sweep.object, sweep.is_load()).iter().chain([sweep]) {
            self.footprints.spend(1 + seen.len());
            if self.at(part) == self.at(sweep)
                && let Some(footprint) = self.footprint(part).filter(|each| !seen.contains(each))
            {
                bytes += self.footprints.bytes(&footprint);
                seen.push(footprint);
            }
        }
        let owner = view.threads_at(sweep.event).threads().next().filter(|_| bytes >= size)?;
        let mut others = view.threads_at(pair[anywhere].event).threads();
        let other = others.find(|thread| thread / view.warp_size() != owner / view.warp_size())?;
        let threads = if anywhere == 0 { [other, owner] } else { [owner, other] };
        let reach = reach_across(epoch, pair[0]);
        epoch.are_in_step(view, threads).then_some(Conflict {
            threads,
            offset: None,
            reach,
            is_sweep: true,
        })
    }

    /// Makes a race of a conflict, unless its values or guards may make it harmless.
    fn confirm(
        &mut self,
        epoch: &Epoch,
        pair @ [earlier, later]: [&Access; 2],
        conflict: &Conflict,
    ) -> Option<Race> {
        let view = self.view;
        let both_store = pair.iter().all(|access| access.request.operation == Operation::Store);
        let places = pair.map(|access| self.at(access));
        let checks = self.checks.entry(places).or_default();
        *checks += 1;
        if *checks > MOST_CHECKS_PER_PAIR
            || (both_store && !self.values_differ(pair, conflict.threads))
        {
            return None;
        }
        let (events, addresses) =
            (pair.map(|access| access.event), pair.map(|access| access.request.address));
        let guards = events.map(|event| view.guards_of(event));
        let all = [&guards[1][..], &guards[0]].concat();
        let crosses_trips = crosses_trips(view, earlier.time, later.event);
        // Within a trip, the condition that skips the barrier may well skip the later access too.
        if earlier.bypass.is_some() && (!crosses_trips || conflict.reach == RaceScope::Warp) {
            return None;
        }
        if is_likely_benign(pair, &guards, conflict)
            || (0..2).any(|side| self.may_have_overrun(pair[side], &guards[side]))
            || !view.can_both_happen(events, &guards)
            || !view.is_plausible(&events, &all, &addresses)
        {
            return None;
        }
        self.checks.insert(places, MOST_CHECKS_PER_PAIR);
        Some(Race {
            object: later.object,
            offset: conflict.offset,
            earlier: view.thread_access(earlier.event, earlier.request, conflict.threads[0]),
            later: view.thread_access(later.event, later.request, conflict.threads[1]),
            reach: conflict.reach,
            expects_lock_step: pair.iter().any(|access| access.request.is_volatile)
                || epoch.has_exchange(view, earlier.time, conflict.threads),
            crosses_trips,
            barrier_before: barrier_place(
                view,
                earlier.time,
                later.event,
                &guards[1],
                conflict.reach,
            ),
            premise: view
                .premise(&earlier.bypass.into_iter().chain(all).collect::<Vec<_>>(), &addresses),
        })
    }

    /// Whether the address may be past the real end of its array or row, because a loop bound is a
    /// stand-in.
    fn may_have_overrun(&self, access: &Access, guards: &[&Guard]) -> bool {
        const LONGEST_ROW: u64 = 32;
        let now = access.request.address.lanes;
        let first = self.first_addresses.get(&self.at(access)).copied().unwrap_or(now);
        let creeps = first.vector == now.vector
            && first.offset.abs_diff(now.offset) < LONGEST_ROW * u64::from(access.request.width)
            && self.view.trace.terms.node(access.request.address.term).is_per_thread;
        let lets_run_on = |guard: &&Guard| {
            !guard.is_first
                && (guard.kind == GuardKind::Bound || guard.kind == GuardKind::Uniform && creeps)
        };
        first != now && guards.iter().any(lets_run_on)
    }

    fn values_differ(&self, pair: [&Access; 2], threads: [usize; 2]) -> bool {
        let [Some(first), Some(second)] = pair.map(|access| access.request.value) else {
            return false;
        };
        if pair[0].request.width != pair[1].request.width {
            return false;
        }
        let values = [(first, threads[0]), (second, threads[1])];
        let numbers = values.map(|(value, thread)| {
            self.view.trace.vectors.number(value.lanes, thread).filter(|_| value.origin.is_exact())
        });
        let prints = || values.map(|(value, thread)| self.view.fingerprint(value.term, thread));
        match numbers {
            [Some(first), Some(second)] => first != second,
            // One clears the slot and the other fills it.
            [Some(_), None] if second.origin.is_data() => true,
            _ => matches!(prints(), [Some(first), Some(second)] if first != second),
        }
    }
}

/// Whether conditions on data or on a bound may be what keeps two accesses apart in real runs.
fn is_likely_benign(pair: [&Access; 2], guards: &[Vec<&Guard>; 2], conflict: &Conflict) -> bool {
    let under = |kind| guards.each_ref().map(|side| side.iter().any(|guard| guard.kind == kind));
    let (by_data, by_bound) = (under(GuardKind::Data), under(GuardKind::Bound).contains(&true));
    let is_harmless = match (pair[0].request.operation, pair[1].request.operation) {
        // Data or a small bound often leaves one writer for each slot.
        (Operation::Store, Operation::Store) => {
            by_data.contains(&true) || by_bound || conflict.offset.is_none() && !conflict.is_sweep
        }
        // A plain load under a test of data, ahead of an atomic, only skips needless atomics.
        (Operation::Load, Operation::Atomic) => by_data[1],
        _ => by_data == [true; 2],
    };
    let needs_two_warps = by_bound && conflict.reach == RaceScope::SynchronisedWarps;
    is_harmless || needs_two_warps
}

/// Whether an index is nothing but each thread's data.
fn is_any_element(view: &TraceView, access: &Access) -> bool {
    let address = access.request.address;
    address.origin.data == Uniformity::Lane
        && !view.trace.terms.node(address.term).is_per_thread
        && !view.mentions(address.term).opaque
}

/// Threads that each add a constant to the element that their data picks, as `bins[value]++` does,
/// pick the same one sooner or later.
fn counting_conflict(view: &TraceView, [load, store]: [&Access; 2]) -> Option<Conflict> {
    let (terms, address) = (&view.trace.terms, store.request.address.term);
    let Term::Binary { op: BinaryOp::Add, left, right, .. } =
        terms[terms.unconverted(store.request.value?.term)]
    else {
        return None;
    };
    let counts = load.is_load()
        && store.request.operation == Operation::Store
        && load.request.address.term == address
        && terms[terms.unconverted(left)] == Term::Loaded(address)
        && terms.node(right).is_constant;
    if !counts || !is_any_element(view, store) {
        return None;
    }
    let mut threads = view.threads_at(store.event).threads();
    let first = threads.next()?;
    let second = threads.find(|thread| thread / view.warp_size() != first / view.warp_size())?;
    Some(Conflict {
        threads: [first, second],
        offset: None,
        reach: RaceScope::Block,
        is_sweep: false,
    })
}

/// Whether the kinds of two accesses, of which one writes, let them race.
fn may_conflict([earlier, later]: [&Access; 2]) -> bool {
    match (earlier.request.atomic, later.request.atomic) {
        (Some(_), Some(_)) => false,
        // A loop around compare-and-swap starts from a plain read, and copes with a stale one.
        (Some(AtomicOp::CompareAndSwap), _) => !later.is_load(),
        (_, Some(AtomicOp::CompareAndSwap)) => !earlier.is_load(),
        _ => true,
    }
}

fn reach_across(epoch: &Epoch, earlier: &Access) -> RaceScope {
    let latest = epoch.warp_barriers.last().max(epoch.exchanges.last());
    if latest > Some(&earlier.time) { RaceScope::SynchronisedWarps } else { RaceScope::Block }
}
