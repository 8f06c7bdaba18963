//! Lane maps: which sectors, banks or addresses the lanes of one request use.

use std::collections::BTreeMap;
use std::ops::Range;

use gpulint_engine::hardware::BankSchedule;
use gpulint_engine::{AccessReport, Sample, Space, Split, Target};

use crate::{access, count};

/// No instruction moves more for one lane.
const WIDEST_ACCESS: u32 = 32;
/// A bank counts as full from this many words on, or from the deepest conflict if that is deeper.
const FULL_BANK: usize = 4;

/// One request of one warp.
pub struct LaneMap {
    pub warp: u32,
    /// What a slot is: a sector, a bank or an address.
    pub unit: &'static str,
    /// Every bank, or the sectors or addresses that are used, in ascending order.
    pub slots: Vec<Slot>,
    /// For each lane, the slots that it uses; none if it is inactive.
    pub lanes: Vec<Vec<Wire>>,
    /// The passes, for shared memory.
    pub schedule: Option<BankSchedule>,
    pub caption: String,
}

pub struct Slot {
    /// How full to draw it, from 0 to 1.
    pub fill: f64,
    pub is_wasteful: bool,
}

/// One lane's use of one slot.
pub struct Wire {
    pub slot: usize,
    /// The part of the slot that it uses, from 0 to 1.
    pub part: Range<f64>,
}

impl LaneMap {
    /// `None` where the access has no sample, or its addresses are each thread's own.
    pub fn of(access: &AccessReport, target: Target) -> Option<Self> {
        let sample = access.sample.as_ref().filter(|it| it.offsets.iter().any(Option::is_some))?;
        let width = access.width.clamp(1, WIDEST_ACCESS);
        match access.space {
            Space::Local => None,
            Space::Global => Some(Self::of_sectors(sample, width, target)),
            Space::Shared => {
                let schedule = sample.bank_schedule(target, width, access.operation, access.form);
                Some(Self::of_banks(sample, schedule))
            }
            Space::Constant => Some(Self::of_addresses(sample, target)),
        }
    }

    fn of_sectors(sample: &Sample, width: u32, target: Target) -> Self {
        let size = i64::from(target.sector_bytes());
        // Each sector that the bytes at `offset` lie in, with their range in it.
        let pieces = |offset: i64| {
            let end = offset.saturating_add(width.into());
            (offset.div_euclid(size)..=(end - 1).div_euclid(size)).map(move |sector| {
                (sector, (offset - sector * size).max(0)..(end - sector * size).min(size))
            })
        };
        let mut used: BTreeMap<i64, u128> = BTreeMap::new();
        for (sector, bytes) in sample.offsets.iter().flatten().copied().flat_map(pieces) {
            *used.entry(sector).or_default() |= bytes.map(|byte| 1 << byte).sum::<u128>();
        }
        let share = |bytes: i64| bytes as f64 / size as f64;
        let slots = used.values().map(|bytes| i64::from(bytes.count_ones())).map(|bytes| Slot {
            fill: share(bytes),
            is_wasteful: sample.cost > sample.ideal && bytes < size,
        });
        let wire = |(sector, bytes): (i64, Range<i64>)| Wire {
            slot: used.range(..sector).count(),
            part: share(bytes.start)..share(bytes.end),
        };
        let lanes = sample.offsets.iter().map(|it| it.iter().copied().flat_map(pieces).map(wire));
        let bytes: u32 = used.values().map(|bytes| bytes.count_ones()).sum();
        Self {
            warp: sample.warp,
            unit: access::unit(Space::Global, target),
            slots: slots.collect(),
            lanes: lanes.map(Iterator::collect).collect(),
            schedule: None,
            caption: format!("{bytes} of the {} bytes moved are used", used.len() as i64 * size),
        }
    }

    fn of_banks(sample: &Sample, schedule: BankSchedule) -> Self {
        let depths: Vec<usize> = (0..schedule.banks).map(|bank| schedule.depth(bank)).collect();
        let deepest = depths.iter().copied().max().unwrap_or(0);
        let caption = match depths.iter().position(|&depth| depth == deepest) {
            Some(bank) if deepest > 1 => {
                format!("bank {bank} is asked for {deepest} different words")
            }
            _ => "no two lanes compete for a bank".into(),
        };
        let slots = depths.iter().map(|&depth| Slot {
            fill: depth as f64 / deepest.max(FULL_BANK) as f64,
            is_wasteful: depth > 1,
        });
        let wires = |lane: usize| {
            let serves = |&bank: &usize| schedule.passes().any(|pass| pass[bank] >> lane & 1 == 1);
            (0..schedule.banks).filter(serves).map(|slot| Wire { slot, part: 0.0..1.0 }).collect()
        };
        Self {
            warp: sample.warp,
            unit: "bank",
            slots: slots.collect(),
            lanes: (0..sample.offsets.len()).map(wires).collect(),
            schedule: Some(schedule),
            caption,
        }
    }

    fn of_addresses(sample: &Sample, target: Target) -> Self {
        let mut distinct: Vec<i64> = sample.offsets.iter().flatten().copied().collect();
        distinct.sort_unstable();
        distinct.dedup();
        let wire = |at: &i64| Wire { slot: distinct.partition_point(|it| it < at), part: 0.0..1.0 };
        let unit = access::unit(Space::Constant, target);
        Self {
            warp: sample.warp,
            unit,
            slots: (0..distinct.len()).map(|it| Slot { fill: 1.0, is_wasteful: it > 0 }).collect(),
            lanes: sample.offsets.iter().map(|at| at.iter().map(wire).collect()).collect(),
            schedule: None,
            caption: format!("{}, served one at a time", count(distinct.len(), unit)),
        }
    }

    /// `Warp 3: bank 0 is asked for 32 different words.`
    pub fn sentence(&self, target: Target) -> String {
        crate::sentence(&format!("{} {}: {}", target.words().warp, self.warp, self.caption))
    }
}

/// For each lane, whether the condition holds for it; `None` if it does not reach the branch.
pub fn outcomes(split: &Split, target: Target) -> Vec<Option<bool>> {
    let side = |lane: u32| split.arms.iter().position(|arm| arm.lanes >> lane & 1 == 1);
    (0..target.lanes()).map(|lane| Some(side(lane)? == 0)).collect()
}

#[cfg(test)]
mod tests {
    use gpulint_engine::{AccessForm, Operation};

    use super::*;

    fn strided(stride: i64, cost: u32, ideal: u32) -> Sample {
        Sample { warp: 0, offsets: (0..32).map(|lane| Some(lane * stride)).collect(), cost, ideal }
    }

    fn banks(sample: &Sample, width: u32) -> LaneMap {
        let (target, form) = (Target::default(), AccessForm::Plain);
        LaneMap::of_banks(sample, sample.bank_schedule(target, width, Operation::Load, form))
    }

    fn slots_of(map: &LaneMap, lane: usize) -> Vec<usize> {
        map.lanes[lane].iter().map(|wire| wire.slot).collect()
    }

    #[test]
    fn a_stride_of_two_words_fills_every_other_bank_twice() {
        let map = banks(&strided(8, 2, 1), 4);
        assert_eq!(map.caption, "bank 0 is asked for 2 different words");
        assert_eq!([map.slots[2].fill, map.slots[3].fill], [0.5, 0.0]);
        assert_eq!(slots_of(&map, 17), [2]);
    }

    #[test]
    fn wide_accesses_compete_only_within_their_group() {
        let map = banks(&strided(16, 4, 4), 16);
        assert!(map.slots.iter().all(|slot| !slot.is_wasteful));
        assert_eq!(slots_of(&map, 9), [4, 5, 6, 7]);
    }

    #[test]
    fn sectors_are_numbered_without_gaps() {
        let map = LaneMap::of_sectors(&strided(-4096, 32, 4), 4, Target::default());
        assert_eq!([slots_of(&map, 0), slots_of(&map, 31)], [[31], [0]]);
        assert_eq!(map.lanes[0][0].part, 0.0..0.125);
        assert_eq!(map.caption, "128 of the 1024 bytes moved are used");
    }
}
