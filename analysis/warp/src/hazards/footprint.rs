//! The bytes that all threads of a request touch, and the threads in which two requests meet.
//!
//! Requests of a loop differ only in a constant offset, so everything is memoised on their [`Shape`]s
//! and the distance between them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::facts::AccessForm;
use crate::trace::{Request, Trace};
use crate::value::lanes::VectorId;
use crate::value::mask::MaskId;

/// The most entries and pairs that the analyses of one trace look at. After that nothing overlaps.
const MOST_WORK: usize = 4_000_000;
/// No memory is this large, and sums of smaller offsets do not overflow.
const FURTHEST: u64 = 1 << 60;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shape {
    vector: VectorId,
    mask: MaskId,
    width: u32,
    /// The lanes of each warp that give an address.
    lanes: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Footprint {
    shape: Shape,
    offset: i64,
    /// From the first byte to the end of the last.
    pub start: i64,
    pub end: i64,
}

/// The lanes of one warp that share an address.
#[derive(Clone, Copy)]
struct Entry {
    address: i64,
    warp: usize,
    lanes: u64,
}

/// A thread of each of two requests, and the first byte that they share.
#[derive(Clone, Copy)]
pub(super) struct Witness {
    pub threads: [usize; 2],
    pub offset: i64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Overlap {
    pub across_warps: Option<Witness>,
    /// The two lanes that are furthest apart.
    pub in_warp: Option<Witness>,
    pub in_thread: Option<Witness>,
}

/// What to do with a thread of the second request that has the same bytes in the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owners {
    Count,
    Spare,
}

pub(super) struct Footprints<'a> {
    trace: &'a Trace,
    /// Sorted by address and warp.
    entries: FxHashMap<Shape, Rc<[Entry]>>,
    overlaps: FxHashMap<(Shape, Shape, i64, Owners), Overlap>,
    work: usize,
}

impl<'a> Footprints<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        Self { trace, entries: FxHashMap::default(), overlaps: FxHashMap::default(), work: 0 }
    }

    pub fn is_exhausted(&self) -> bool {
        self.work > MOST_WORK
    }

    /// Counts work that was done elsewhere against the same budget.
    pub fn spend(&mut self, work: usize) {
        self.work += work;
    }

    /// `None` where the addresses are made up or guessed.
    pub fn of(&mut self, request: &Request, mask: MaskId) -> Option<Footprint> {
        let (origin, lanes) = (request.address.origin, request.address.lanes);
        if origin.is_data() || origin.guessed || lanes.offset.unsigned_abs() > FURTHEST {
            return None;
        }
        let shape = Shape {
            vector: lanes.vector,
            mask,
            width: request.width,
            lanes: giving_lanes(request),
        };
        let entries = self.entries(shape);
        let [start, last] =
            [entries.first()?, entries.last()?].map(|each| each.address + lanes.offset);
        Some(Footprint { shape, offset: lanes.offset, start, end: last + i64::from(request.width) })
    }

    fn entries(&mut self, shape: Shape) -> &Rc<[Entry]> {
        let (vectors, work) = (&self.trace.vectors, &mut self.work);
        self.entries.entry(shape).or_insert_with(|| {
            let Some(addresses) = vectors.computed(shape.vector) else { return Rc::default() };
            *work += addresses.len();
            let size = vectors.warp_size;
            let threads = vectors.masks[shape.mask].threads();
            let mut entries: Vec<Entry> = threads
                .filter(|&thread| thread % size < shape.lanes as usize)
                .map(|thread| Entry {
                    address: addresses[thread],
                    warp: thread / size,
                    lanes: 1 << (thread % size),
                })
                .filter(|entry| entry.address.unsigned_abs() <= FURTHEST)
                .collect();
            entries.sort_by_key(|entry| entry.address);
            entries.dedup_by(|next, kept| {
                let is_same = (next.address, next.warp) == (kept.address, kept.warp);
                kept.lanes |= if is_same { next.lanes } else { 0 };
                is_same
            });
            entries.into()
        })
    }

    /// The bytes touched, each counted once.
    pub fn bytes(&mut self, footprint: &Footprint) -> u64 {
        let addresses = self.entries(footprint.shape).chunk_by(|a, b| a.address == b.address);
        addresses.count() as u64 * u64::from(footprint.shape.width)
    }

    pub fn overlap(&mut self, first: &Footprint, second: &Footprint, owners: Owners) -> Overlap {
        if first.end <= second.start || second.end <= first.start || self.is_exhausted() {
            return Overlap::default();
        }
        let key = (first.shape, second.shape, second.offset - first.offset, owners);
        let overlap = self.overlaps.get(&key).copied().unwrap_or_else(|| {
            let overlap = self.join(key.0, key.1, key.2, owners);
            *self.overlaps.entry(key).or_insert(overlap)
        });
        let placed = |witness: Option<Witness>| {
            witness.map(|witness| Witness { offset: witness.offset + first.offset, ..witness })
        };
        Overlap {
            across_warps: placed(overlap.across_warps),
            in_warp: placed(overlap.in_warp),
            in_thread: placed(overlap.in_thread),
        }
    }

    fn join(&mut self, first: Shape, second: Shape, distance: i64, owners: Owners) -> Overlap {
        let (ours, theirs) = (self.entries(first).clone(), self.entries(second).clone());
        let size = self.trace.vectors.warp_size;
        let (mut overlap, mut rest) = (Overlap::default(), &ours[..]);
        self.work += ours.len() + theirs.len();
        for other in theirs.iter() {
            let start = other.address + distance;
            while rest.first().is_some_and(|own| own.address + i64::from(first.width) <= start) {
                rest = &rest[1..];
            }
            let met = rest.iter().take_while(|own| own.address < start + i64::from(second.width));
            let in_both = met.clone().filter(|own| own.warp == other.warp);
            let in_both = in_both.fold(0, |lanes, own| lanes | own.lanes) & other.lanes;
            let lanes = if owners == Owners::Spare { other.lanes & !in_both } else { other.lanes };
            for own in met.filter(|_| lanes != 0) {
                let witness = |[first, second]: [u32; 2]| Witness {
                    threads: [
                        own.warp * size + first as usize,
                        other.warp * size + second as usize,
                    ],
                    offset: own.address.max(start),
                };
                let (lowest, highest) = (own.lanes.trailing_zeros(), own.lanes.ilog2());
                if own.warp != other.warp {
                    overlap.across_warps.get_or_insert(witness([lowest, lanes.trailing_zeros()]));
                    continue;
                }
                if own.lanes & lanes != 0 {
                    overlap
                        .in_thread
                        .get_or_insert(witness([(own.lanes & lanes).trailing_zeros(); 2]));
                }
                for pair in
                    [[lowest, lanes.ilog2()], [highest, lanes.trailing_zeros()]].map(witness)
                {
                    if separation(&pair) > overlap.in_warp.as_ref().map_or(0, separation) {
                        overlap.in_warp = Some(pair);
                    }
                }
            }
        }
        overlap
    }
}

/// How far apart two threads are, by the highest bit in which their numbers differ.
fn separation(witness: &Witness) -> u32 {
    usize::BITS - (witness.threads[0] ^ witness.threads[1]).leading_zeros()
}

/// The lanes of a warp whose addresses count: `ldmatrix` takes eight for each matrix.
pub(super) fn giving_lanes(request: &Request) -> u32 {
    if request.form == AccessForm::Matrix { 8 * request.matrices } else { u64::BITS }
}
