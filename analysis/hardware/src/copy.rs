//! What one `cp.async` costs. Its two sides are not independent: `corpus/copies` has the measurements.

use crate::Request;

/// A lane's global and shared address.
type Lane = (i64, i64);

const SECTOR: i64 = 32;
const LINE: i64 = crate::LINE_BYTES as i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CopyCost {
    /// `None` where they are those of a plain load.
    pub sectors: Option<u32>,
    pub passes: u32,
}

/// Lanes join the first round whose members they all fit.
fn rounds(lanes: &[Lane], fits: impl Fn(Lane, Lane) -> bool) -> Vec<Vec<Lane>> {
    let mut rounds: Vec<Vec<Lane>> = Vec::new();
    for &lane in lanes {
        match rounds.iter_mut().find(|round| round.iter().all(|&other| fits(lane, other))) {
            Some(round) => round.push(lane),
            None => rounds.push(vec![lane]),
        }
    }
    rounds
}

fn share(unit: i64, first: i64, second: i64) -> bool {
    first.div_euclid(unit) == second.div_euclid(unit)
}

fn are_in_other_banks(first: i64, second: i64) -> bool {
    first == second || first.rem_euclid(LINE) != second.rem_euclid(LINE)
}

/// `to` has the shared address of each lane of `from`. With `.cg` the data bypasses L1, and moves sector by sector and
/// line by line. With `.ca` it goes through L1, whose banks conflict as those of shared memory do.
pub fn copy_cost(from: &Request, to: &[i64], bypasses_l1: bool) -> CopyCost {
    let group = (crate::LINE_BYTES / from.width.max(4)).max(1) as usize;
    let (mut sectors, mut passes) = (0, 0);
    for first in (0..to.len()).step_by(group) {
        let active =
            (first..to.len().min(first + group)).filter(|lane| from.active >> lane & 1 != 0);
        let lanes: Vec<Lane> = active.map(|lane| (from.addresses[lane], to[lane])).collect();
        if !bypasses_l1 {
            let writes = rounds(&lanes, |a, b| are_in_other_banks(a.1, b.1));
            passes += writes
                .iter()
                .map(|round| rounds(round, |a, b| are_in_other_banks(a.0, b.0)).len())
                .sum::<usize>();
            continue;
        }
        sectors += rounds(&lanes, |a, b| share(SECTOR, a.0, b.0) && share(SECTOR, a.1, b.1)).len();
        let swaps_halves = |lane: Lane| (lane.0 ^ lane.1) & (SECTOR / 2);
        let whole_sectors = |a: Lane, b: Lane| {
            share(SECTOR, a.0, b.0) == share(SECTOR, a.1, b.1) && swaps_halves(a) == swaps_halves(b)
        };
        let by_line = |round: &Vec<Lane>| {
            rounds(round, |a, b| share(LINE, a.0, b.0) && share(LINE, a.1, b.1)).len()
        };
        passes += rounds(&lanes, whole_sectors).iter().map(by_line).sum::<usize>();
    }
    CopyCost { sectors: bypasses_l1.then_some(sectors as u32), passes: passes as u32 }
}
