//! Checks that a kernel whose shared arrays have longer rows still uses the same elements.
//!
//! `tile[y * 32 + x + 32]` is the element one row down only while rows are 32 long. So both programs
//! run, and every thread's address in every request must have moved just as its element has.

use gpulint_hardware::Target;
use gpulint_ir::{ObjectId, Program, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Kernel;
use crate::launch::Launch;
use crate::routine::Routines;
use crate::trace::{EventKind, Request, Trace};
use crate::value::Base;
use crate::value::mask::MaskId;

/// One array in both programs.
#[derive(Clone, Copy, Debug)]
pub struct PaddedArray {
    pub id: ObjectId,
    /// The elements added to each row.
    pub elements: u64,
}

/// For each array, whether every access still names its element.
pub fn keeps_elements(
    programs: [&Program; 2],
    launch: &Launch,
    target: Target,
    arrays: &[PaddedArray],
) -> Vec<bool> {
    let [before, after] = programs.map(|program| {
        let routines = Routines::new(program);
        let kernel = Kernel::new(&routines, launch, target);
        kernel.map(|kernel| kernel.run_blocks(&mut Default::default())).unwrap_or_default()
    });
    let mut kept = vec![before.len() == after.len(); arrays.len()];
    for (before, after) in before.into_iter().zip(after) {
        let mut traces = [before.trace, after.trace];
        let [old, new] = traces.each_ref().map(shared_requests);
        for (array, is_kept) in arrays.iter().zip(&mut kept) {
            let requests = [old.get(&array.id), new.get(&array.id)];
            let requests = requests.map(|each| each.map_or(&[][..], Vec::as_slice));
            *is_kept &=
                Rows::of(programs, array).is_some_and(|rows| rows.hold(&mut traces, requests));
        }
    }
    kept
}

fn shared_requests(trace: &Trace) -> FxHashMap<ObjectId, Vec<(Request, MaskId)>> {
    let mut requests: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for event in &trace.events {
        if let EventKind::Request(request @ Request { space: Space::Shared, .. }) = event.kind
            && let Base::Object(id) = request.address.base
        {
            requests.entry(id).or_default().push((request, event.mask));
        }
    }
    requests
}

struct Rows {
    bytes: i64,
    added_bytes: i64,
    count: i64,
    /// In a flat array nothing but its value keeps a column inside its row.
    is_flat: bool,
}

impl Rows {
    fn of(programs: [&Program; 2], array: &PaddedArray) -> Option<Self> {
        let (old, new) = (programs[0].object(array.id), programs[1].objects.get(array.id.index())?);
        let added_bytes = array.elements * old.element_size;
        let count = new.size?.checked_sub(old.size?)?.checked_div(added_bytes)?;
        let bytes = old.size?.checked_div(count).filter(|&bytes| bytes > 0)?;
        let [bytes, added_bytes, count] = [bytes, added_bytes, count].map(|each| each as i64);
        Some(Self { bytes, added_bytes, count, is_flat: old.dimensions.len() == 1 })
    }

    fn hold(&self, traces: &mut [Trace; 2], [old, new]: [&[(Request, MaskId)]; 2]) -> bool {
        let mut seen = FxHashSet::default();
        let has_moved = |((old, mask), (new, _)): (&(Request, MaskId), &(Request, MaskId))| {
            let origin = old.address.origin;
            if origin.rests_on_stand_ins() {
                return !self.is_flat;
            }
            if !seen.insert((old.address.lanes, new.address.lanes, *mask, old.width)) {
                return true;
            }
            let (before, start) = traces[0].vectors.numbers(old.address.lanes);
            let (after, new_start) = traces[1].vectors.numbers(new.address.lanes);
            traces[0].vectors.masks[*mask].threads().all(|thread| {
                let offset = before[thread].wrapping_add(start);
                let (row, column) = (offset.div_euclid(self.bytes), offset.rem_euclid(self.bytes));
                // A thread outside the array is one that an unknown condition keeps away.
                !(0..self.count).contains(&row)
                    || after[thread].wrapping_add(new_start) == offset + row * self.added_bytes
                        && column + i64::from(old.width) <= self.bytes
            })
        };
        old.len() == new.len() && old.iter().zip(new).all(has_moved)
    }
}
