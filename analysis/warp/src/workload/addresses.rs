//! Describes the global addresses of each access as progressions over lanes, trips and blocks.

use gpulint_ir::{Name, Space};
use rustc_hash::FxHashMap;

use super::grid::Grid;
use super::requests::Requests;
use super::weights::{Weights, unknowns};
use super::{AddressPattern, Progression};
use crate::facts::Operation;
use crate::trace::{At, Request, Trace};
use crate::value::{Base, Uniformity};

/// The distance between addresses that come from unrelated data.
const SCATTERED: u64 = 1 << 40;
/// Made-up indices that span less than this were cut down by the code, as by a remainder.
const BOUNDED_TABLE: f64 = (1 << 28) as f64;

type Execution = (usize, Request, u32);

pub(super) fn patterns(
    trace: &mut Trace,
    weights: &Weights,
    requests: &Requests,
    grid: &Grid,
    assumes: &mut Vec<Name>,
) -> Vec<AddressPattern> {
    // With each, its array and the address of each of its accesses.
    let mut found: Vec<(AddressPattern, Base, Vec<i64>)> = Vec::new();
    let mut loop_numbers = FxHashMap::default();
    for (index, (access, executions)) in
        requests.accesses.iter().zip(&requests.executions).enumerate()
    {
        let (event, request, pieces) = executions[0];
        if access.space != Space::Global || access.requests == 0.0 {
            continue;
        }
        let (address, origin) = (request.address, request.address.origin);
        let threads: Vec<usize> = trace.vectors.masks[trace.events[event].mask].threads().collect();
        let thread = threads[threads.len() / 2];
        let (values, offset) = trace.vectors.numbers(address.lanes);
        let at = |thread: usize| values[thread].wrapping_add(offset);
        let mut lanes = factorize(threads.iter().map(|&thread| at(thread)).collect());
        if let Some(&bytes) = requests.bulk_bytes.get(&index) {
            lanes.insert(
                0,
                Progression {
                    stride: request.width.into(),
                    count: f64::from(bytes.div_ceil(request.width)),
                },
            );
        }
        if pieces > 1 && values.len() > 4 {
            // A request covers 8 rows of a tile, and four lanes' bytes of each.
            lanes.push(Progression {
                stride: (4 * request.width).into(),
                count: f64::from(pieces) / 2.0,
            });
            lanes.push(Progression {
                stride: values[4].unsigned_abs().saturating_mul(8),
                count: 2.0,
            });
        }
        // The pieces of a struct.
        let own = executions.iter().take_while(|other| other.0 == event);
        let starts: Vec<i64> = own.map(|other| address_of(trace, &other.1, thread)).collect();
        let loops = loop_progressions(trace, weights, executions, thread, &mut loop_numbers);
        let mut blocks = grid.progressions(trace, address.term, thread);
        if origin.is_data() && blocks.iter().all(|bit| bit.stride == 0) && trace.reads_block_index {
            blocks
                .iter_mut()
                .zip(0..)
                .for_each(|(bit, shift)| bit.stride = SCATTERED << (shift % 20));
        }
        if origin.rests_on_stand_ins() {
            assumes.extend(unknowns(trace, address.term));
        }
        let table_bytes = (origin.data == Uniformity::Lane).then(|| {
            let span = trace
                .vectors
                .range(address.lanes)
                .map_or(f64::MAX, |(least, most)| most.abs_diff(least) as f64);
            let each_once = access.requests
                * grid.blocks()
                * trace.vectors.warp_size as f64
                * access.activity.lanes
                * f64::from(access.width);
            if span < BOUNDED_TABLE && span > 0.0 {
                each_once.min(span + f64::from(access.width))
            } else {
                each_once
            }
        });

        let is_alike = |(other, base, _): &(AddressPattern, Base, _)| {
            (*base, other.operation, &other.grid, other.table_bytes)
                == (address.base, access.operation, &blocks, table_bytes)
                && matches!(base, Base::Input(_) | Base::Object(_))
        };
        if let Some((pattern, _, all)) = found.iter_mut().rfind(|other| {
            let stride = |lanes: &[Progression]| lanes.first().map(|first| first.stride);
            is_alike(other)
                && (&other.0.loops, other.0.width) == (&loops, request.width)
                && stride(&other.0.lanes) == stride(&lanes)
        }) {
            pattern.accesses.push(index);
            all.extend(starts);
            continue;
        }
        let earlier =
            found.iter().rposition(is_alike).filter(|_| access.operation != Operation::Atomic);
        let pattern = AddressPattern {
            accesses: vec![index],
            operation: access.operation,
            width: request.width,
            lanes,
            members: Vec::new(),
            loops,
            grid: blocks,
            table_bytes,
            earlier: earlier.map(|earlier| (earlier, found[earlier].2[0].abs_diff(at(thread)))),
        };
        found.push((pattern, address.base, starts));
    }
    found
        .into_iter()
        .map(|(pattern, _, starts)| AddressPattern { members: factorize(starts), ..pattern })
        .collect()
}

fn address_of(trace: &Trace, request: &Request, thread: usize) -> i64 {
    trace.vectors.number(request.address.lanes, thread).unwrap_or(0)
}

/// For each loop around an access, the median step of its address and the mean trips in which it runs.
fn loop_progressions(
    trace: &Trace,
    weights: &Weights,
    executions: &[Execution],
    thread: usize,
    numbers: &mut FxHashMap<At, usize>,
) -> Vec<(usize, Progression)> {
    let around = weights.loops_around(executions[0].0).map(|(_, visit)| visit.at);
    let progression = |(depth, at): (usize, At)| {
        let (mut trips, mut visits, mut steps) = (0.0, 0.0, Vec::new());
        let mut last: Option<(usize, usize, &Request)> = None;
        for (event, request, _) in executions {
            let Some((index, visit)) = weights.loops_around(*event).nth(depth) else { continue };
            let start = weights.trip_start(visit, *event);
            match last {
                Some((_, earlier, _)) if earlier == start => continue,
                Some((same, _, earlier)) if same == index => {
                    let step = address_of(trace, request, thread)
                        .abs_diff(address_of(trace, earlier, thread));
                    let is_new_data = request.address.origin.is_data()
                        && request.address.term != earlier.address.term;
                    steps.push(if step == 0 && is_new_data {
                        SCATTERED + 128 * at.site.index() as u64
                    } else {
                        step
                    });
                }
                _ => visits += weights.times[visit.events.start],
            }
            trips += weights.times[start];
            last = Some((index, start, request));
        }
        steps.sort_unstable();
        let (stride, next) = (steps.get(steps.len() / 2).copied().unwrap_or(0), numbers.len());
        (
            *numbers.entry(at).or_insert(next),
            Progression { stride, count: (trips / visits).max(1.0) },
        )
    };
    around.enumerate().map(progression).collect()
}

/// Progressions whose sums are about these points: the closest form runs, whose starts form the next.
fn factorize(mut points: Vec<i64>) -> Vec<Progression> {
    points.sort_unstable();
    points.dedup();
    let mut progressions = Vec::new();
    while let Some(least) = points.windows(2).map(|pair| pair[1].abs_diff(pair[0])).min() {
        let runs = || points.chunk_by(|a, b| b.abs_diff(*a) / 2 < least);
        let spans: u64 = runs().map(|run| run[run.len() - 1].abs_diff(run[0])).sum();
        let starts: Vec<i64> = runs().map(|run| run[0]).collect();
        progressions.push(Progression {
            stride: spans / (points.len() - starts.len()) as u64,
            count: points.len() as f64 / starts.len() as f64,
        });
        points = starts;
    }
    progressions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threads_of_a_tile_are_two_progressions() {
        let tile = (0..256).map(|thread| thread % 32 * 4 + thread / 32 * 4096).collect();
        assert_eq!(
            factorize(tile),
            [Progression { stride: 4, count: 32.0 }, Progression { stride: 4096, count: 8.0 }]
        );
    }
}
