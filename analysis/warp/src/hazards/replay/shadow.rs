//! The latest accesses to each byte, against which a new one is checked.

use gpulint_ir::AsyncUnit;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::barriers::Moment;
use super::clock::{Clock, Epoch};
use crate::facts::Operation;

const LINE: i64 = u128::BITS as i64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub at: Moment,
    pub unit: Option<AsyncUnit>,
    pub operation: Operation,
    /// When the thread started it, and when it is complete.
    pub issue: Epoch,
    pub end: Epoch,
    /// The address of the `mbarrier` that it completes on.
    pub barrier: Option<i64>,
    /// Whether anything had been written where it reads.
    pub finds_data: bool,
    /// A store that another thread's is not ordered with. As a rule they write the same.
    pub is_contested: bool,
}

/// The bytes of an access, as bits of lines.
#[derive(Default)]
pub(super) struct Bytes(SmallVec<[(i64, u128); 8]>);

impl Bytes {
    pub fn add(&mut self, mut address: i64, bytes: u32) {
        let end = address + i64::from(bytes);
        while address < end {
            let (line, first) = (address / LINE, address % LINE);
            let count = (end - address).min(LINE - first);
            let bits = u128::MAX >> (LINE - count) << first;
            match self.0.last_mut().filter(|last| last.0 == line) {
                Some(last) => last.1 |= bits,
                None => self.0.push((line, bits)),
            }
            address += count;
        }
    }
}

pub(super) struct Conflict {
    pub earlier: Access,
    pub later: Access,
    pub address: i64,
}

/// What an access meets.
#[derive(Default)]
pub(super) struct Verdict {
    pub unordered: Option<Conflict>,
    /// A thread's store that a unit reads with no proxy fence between.
    pub unfenced: Option<Conflict>,
}

#[derive(Default)]
pub(super) struct Shadow {
    accesses: Vec<Access>,
    /// For each line, indices into `accesses` with their bytes.
    lines: FxHashMap<i64, Vec<(u32, u128)>>,
    pub work: usize,
}

impl Shadow {
    /// Checks and records an access. The agent `fenced + warp` says how far that warp's stores are fenced.
    pub fn access(
        &mut self,
        mut later: Access,
        bytes: &Bytes,
        clock: &Clock,
        fenced: usize,
    ) -> Verdict {
        let mut verdict = Verdict::default();
        let number = self.accesses.len() as u32;
        let is_plain_store =
            |access: &Access| access.unit.is_none() && access.operation == Operation::Store;
        for &(line, bits) in &bytes.0 {
            let entries = self.lines.entry(line).or_default();
            self.work += 1 + entries.len();
            for (index, held) in
                entries.iter_mut().filter(|entry| entry.0 != number && entry.1 & bits != 0)
            {
                let earlier = self.accesses[*index as usize];
                let address = line * LINE + i64::from((*held & bits).trailing_zeros());
                let conflict = Conflict { earlier, later, address };
                later.finds_data |= earlier.operation != Operation::Load;
                if clock.covers(earlier.end) {
                    let is_fenced =
                        clock.covers(Epoch { agent: fenced + earlier.at.warp, ..earlier.end });
                    let is_async_read = later.operation == Operation::Load && later.unit.is_some();
                    if is_async_read
                        && earlier.unit.is_none()
                        && earlier.operation != Operation::Load
                        && !is_fenced
                    {
                        verdict.unfenced.get_or_insert(conflict);
                    }
                } else if is_plain_store(&earlier) && is_plain_store(&later) {
                    later.is_contested = true;
                } else if conflicts(&earlier, &later) {
                    verdict.unordered.get_or_insert(conflict);
                }
                let repeats =
                    (earlier.end.agent, earlier.operation) == (later.end.agent, later.operation);
                if later.operation == Operation::Store || repeats {
                    *held &= !bits;
                }
            }
            entries.retain(|entry| entry.1 != 0);
            entries.push((number, bits));
        }
        verdict.unordered.take_if(|conflict| later.is_contested && conflict.earlier.unit.is_none());
        self.accesses.push(later);
        verdict
    }
}

fn conflicts(earlier: &Access, later: &Access) -> bool {
    let commute = earlier.operation == later.operation && later.operation != Operation::Store;
    // Products run in order, and `cp.async` repeats a tile to keep its count of groups.
    let is_one_queue = earlier.unit == later.unit
        && matches!(later.unit, Some(AsyncUnit::Copy | AsyncUnit::TensorProduct));
    !(commute || is_one_queue || earlier.is_contested && later.unit.is_none())
}
