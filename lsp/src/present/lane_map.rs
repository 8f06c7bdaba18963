//! Which banks or sectors the lanes of one request touch: as data for the panel, and drawn in text
//! for hovers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use gpulint_engine::{AccessForm, AccessReport, Operation, Sample, Space, Split, Target};

use super::count;
use crate::protocol::{LaneMap, Slot};

const BANK_BYTES: i64 = 4;
/// No instruction moves more for one lane.
const WIDEST_ACCESS: u32 = 32;
/// What `ldmatrix` moves for each lane's address.
const MATRIX_ROW_BYTES: u32 = 16;
const LANES_IN_A_ROW: usize = 16;

pub(crate) fn of(access: &AccessReport, target: Target) -> Option<LaneMap> {
    let sample =
        access.sample.as_ref().filter(|sample| sample.offsets.iter().any(Option::is_some))?;
    let width = access.width.clamp(1, WIDEST_ACCESS);
    match (access.space, access.form) {
        (Space::Local, _) | (_, AccessForm::Fragment) => None,
        (Space::Global, _) => Some(sectors(sample, width, target)),
        (Space::Shared, AccessForm::Matrix) => Some(banks(sample, MATRIX_ROW_BYTES, false, target)),
        (Space::Shared, _) => {
            Some(banks(sample, width, access.operation == Operation::Load, target))
        }
        (Space::Constant, _) => Some(addresses(sample)),
    }
}

/// The aligned units of `size` bytes that an access covers.
fn units(offset: i64, width: u32, size: i64) -> RangeInclusive<i64> {
    offset.div_euclid(size)..=offset.saturating_add(i64::from(width) - 1).div_euclid(size)
}

/// For each lane, the slots that `touched` gives for its offset.
fn wires(sample: &Sample, touched: impl Fn(i64) -> Vec<usize>) -> Vec<Vec<usize>> {
    sample.offsets.iter().map(|offset| offset.map(&touched).unwrap_or_default()).collect()
}

/// The sectors are numbered in order of address, leaving out those that no lane touches.
fn sectors(sample: &Sample, width: u32, target: Target) -> LaneMap {
    let size = i64::from(target.sector_bytes());
    let bytes: BTreeSet<_> =
        sample.offsets.iter().flatten().flat_map(|&at| units(at, width, 1)).collect();
    let mut used = BTreeMap::<i64, u32>::new();
    bytes.iter().for_each(|byte| *used.entry(byte.div_euclid(size)).or_default() += 1);
    let slots = used.values().enumerate().map(|(index, &bytes)| Slot {
        label: index.to_string(),
        fill: f64::from(bytes) / size as f64,
        wasteful: sample.cost > sample.ideal && i64::from(bytes) < size,
    });
    let rank = |sector| used.range(..sector).count();
    LaneMap {
        warp: sample.warp,
        unit: target.words().sector,
        lanes: wires(sample, |offset| units(offset, width, size).map(rank).collect()),
        slots: slots.collect(),
        caption: format!(
            "{} of the {} bytes moved are used",
            bytes.len(),
            used.len() as i64 * size
        ),
    }
}

/// A bank's depth is the most distinct words that one group of lanes, served together, wants of it.
fn banks(sample: &Sample, width: u32, is_load: bool, target: Target) -> LaneMap {
    let (groups, banks) = target.shared_groups(width, is_load);
    let bank = |word: i64| word.rem_euclid(banks.into()) as usize;
    let mut depths = vec![0_u32; banks as usize];
    for group in groups {
        let lanes =
            sample.offsets.iter().take(64).enumerate().filter(|(lane, _)| group >> lane & 1 == 1);
        let offsets = lanes.filter_map(|(_, &offset)| offset);
        let words: BTreeSet<_> = offsets.flat_map(|at| units(at, width, BANK_BYTES)).collect();
        for (index, depth) in depths.iter_mut().enumerate() {
            *depth = (*depth).max(words.iter().filter(|&&word| bank(word) == index).count() as u32);
        }
    }
    let deepest = depths.iter().copied().max().unwrap_or(0).max(1);
    let caption = match depths.iter().position(|&depth| depth == deepest) {
        Some(fullest) if deepest > 1 => {
            format!("bank {fullest} is asked for {deepest} different words")
        }
        _ => "no two lanes compete for a bank".into(),
    };
    let slots = depths.iter().enumerate().map(|(index, &depth)| Slot {
        label: index.to_string(),
        fill: f64::from(depth) / f64::from(deepest.max(4)),
        wasteful: depth > 1,
    });
    LaneMap {
        warp: sample.warp,
        unit: "bank",
        lanes: wires(sample, |offset| units(offset, width, BANK_BYTES).map(bank).collect()),
        slots: slots.collect(),
        caption,
    }
}

fn addresses(sample: &Sample) -> LaneMap {
    let distinct: BTreeSet<_> = sample.offsets.iter().flatten().copied().collect();
    let slot = |index: usize| Slot { label: index.to_string(), fill: 1.0, wasteful: index > 0 };
    LaneMap {
        warp: sample.warp,
        unit: "address",
        lanes: wires(sample, |offset| vec![distinct.range(..offset).count()]),
        slots: (0..distinct.len()).map(slot).collect(),
        caption: format!("{}, served one at a time", count(distinct.len(), "address")),
    }
}

/// Under each lane the first slot that it touches, and last a bar for how full each slot is.
pub(crate) fn draw(map: &LaneMap) -> Vec<String> {
    const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let margin = map.unit.len() + 1;
    let cell = map.slots.len().max(map.lanes.len()).to_string().len() + 1;
    let row = |name: &str, cells: Vec<String>| {
        let cells: String = cells.iter().map(|text| format!("{text:>cell$}")).collect();
        format!("{name:margin$}{cells}")
    };
    let mut lines = Vec::new();
    for (index, lanes) in map.lanes.chunks(LANES_IN_A_ROW).enumerate() {
        if lanes.iter().any(|slots| !slots.is_empty()) {
            let numbers = (0..lanes.len()).map(|lane| (index * LANES_IN_A_ROW + lane).to_string());
            let slots =
                lanes.iter().map(|slots| slots.first().map_or("·".into(), usize::to_string));
            lines.extend([
                row("lane", numbers.collect()),
                row(map.unit, slots.collect()),
                String::new(),
            ]);
        }
    }
    let bars: String =
        map.slots.iter().map(|slot| BARS[(slot.fill * 8.0).ceil().min(8.0) as usize]).collect();
    let plural = format!("{}{}", map.unit, if map.unit.ends_with('s') { "es" } else { "s" });
    lines.push(format!("{plural:width$}{bars}", width = margin + 2));
    lines
}

/// A row for each side of a branch, with a mark for each lane that takes it.
pub(crate) fn draw_split(split: &Split, target: Target) -> Vec<String> {
    let lanes = 0..target.lanes();
    let ruler: String = lanes.clone().step_by(8).map(|lane| format!("{lane:<8}")).collect();
    let side = |name: &str, mask: u64| {
        let marks: String =
            lanes.clone().map(|lane| if mask >> lane & 1 == 1 { '█' } else { '·' }).collect();
        format!("{name:7}{marks} {:2}", mask.count_ones())
    };
    let ruler = format!("{:7}{}", "lane", ruler.trim_end());
    vec![ruler, side("true", split.arms[0].lanes), side("false", split.arms[1].lanes)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strided(stride: i64, cost: u32, ideal: u32) -> Sample {
        Sample { warp: 0, offsets: (0..32).map(|lane| Some(lane * stride)).collect(), cost, ideal }
    }

    fn ampere() -> Target {
        "sm_80".parse().unwrap()
    }

    #[test]
    fn a_stride_of_two_words_fills_every_other_bank_twice() {
        let map = banks(&strided(8, 2, 1), 4, true, ampere());
        assert_eq!(map.caption, "bank 0 is asked for 2 different words");
        let lines = draw(&map);
        assert_eq!(lines[4], "bank   0  2  4  6  8 10 12 14 16 18 20 22 24 26 28 30");
        assert_eq!(lines[6], format!("banks  {}", "▄·".repeat(16)));
    }

    #[test]
    fn wide_accesses_compete_only_within_their_group() {
        let map = banks(&strided(16, 4, 4), 16, true, ampere());
        assert!(map.slots.iter().all(|slot| !slot.wasteful));
        assert_eq!(map.lanes[9], [4, 5, 6, 7]);
    }

    #[test]
    fn sectors_are_numbered_without_gaps() {
        let map = sectors(&strided(-4096, 32, 4), 4, ampere());
        assert_eq!((map.lanes[0].as_slice(), map.lanes[31].as_slice()), (&[31][..], &[0][..]));
        assert_eq!(map.caption, "128 of the 1024 bytes moved are used");
    }
}
