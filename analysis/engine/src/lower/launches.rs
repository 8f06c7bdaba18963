//! Decides which launches of an instance to evaluate.
//!
//! Every distinct launch is evaluated, since any one of them may be the one that is wrong. Past a limit
//! the extremes of each shape come first, and the instance is not whole.

use std::sync::Arc;

use gpulint_ir::{Name, Program};
use gpulint_rules::{BlockSource, LaunchSite};
use gpulint_warp::{Launch, LaunchFacts};
use rustc_hash::FxHashMap;

use crate::frontend::{HostCode, ProgramKey};
use crate::inputs::{Db, Mode, Session};

/// The most launches of one instance that are evaluated.
const MOST_LAUNCHES: usize = 64;

/// One launch to evaluate, with the sites that it stands for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variant {
    pub launch: Launch,
    pub block_from: BlockSource,
    pub sites: Vec<LaunchSite>,
    /// Why the instance may have launches that no variant stands for.
    pub left_out: Vec<Name>,
}

/// The site of each of the host's launches; `None` for one that lies in none of the user's files.
pub(crate) fn launch_sites(host: &HostCode) -> Vec<Option<LaunchSite>> {
    let map = &host.lowered.map;
    let site_of = |launch: &LaunchFacts| {
        let mut stack = map.stack(&launch.place).cloned();
        let expressions = &launch.configuration_sites;
        Some(LaunchSite {
            span: stack.next()?,
            callers: stack.collect(),
            configuration: expressions.iter().filter_map(|&site| map.site(site).cloned()).collect(),
            block: launch.block,
            grid: launch.grid,
            dynamic_shared: launch.dynamic_shared,
            aliased: launch.aliased.clone(),
            is_definite: launch.is_definite,
            is_one_of_several: launch.is_one_of_several,
            tests_device: launch.tests_device,
        })
    };
    host.facts.launches.iter().map(site_of).collect()
}

/// The launches to evaluate, with those of one shape together: the ones found, else one of the
/// `configured` or a guessed shape.
pub(crate) fn variants(
    program: &Program,
    found: &[(&LaunchFacts, &LaunchSite)],
    configured: Option<[u32; 3]>,
    guess: impl FnOnce() -> [u32; 3],
) -> Vec<Variant> {
    let fallback = std::cell::LazyCell::new(|| BlockSource::fallback(program, configured, guess));
    // Where the host chooses among shapes, as it does for different GPUs, not all are for this build.
    let bound = program.attributes.max_threads.map_or(u64::MAX, u64::from);
    let fits = |block| Launch::of_block(block).threads() <= bound;
    let usual = found.iter().filter_map(|(launch, _)| known_block(launch)).find(|&it| fits(it));
    let (mut variants, mut numbers) = (Vec::<Variant>::new(), FxHashMap::default());
    for &(facts, site) in found {
        let (block, block_from) = match (known_block(facts), usual) {
            (Some(block), Some(_)) if site.is_one_of_several && !fits(block) => continue,
            (Some(block), _) => (block, BlockSource::Launch),
            // A shape that is known is a better guess than any other.
            (None, Some(block)) => (block, BlockSource::Assumed),
            (None, None) => complete(facts.block, *fallback),
        };
        let LaunchFacts { grid, cluster: [x, y, z], dynamic_shared, .. } = *facts;
        let cluster = x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]);
        let launch = Launch {
            block,
            grid,
            cluster,
            dynamic_shared,
            arguments: facts.arguments.clone(),
            sizing: facts.sizing.clone(),
        };
        let number = *numbers.entry(launch.clone()).or_insert(variants.len());
        if number == variants.len() {
            variants.push(Variant { launch, block_from, sites: Vec::new(), left_out: Vec::new() });
        }
        let variant = &mut variants[number];
        variant.block_from = variant.block_from.min(block_from);
        variant.sites.push(site.clone());
        variant.sites.dedup();
    }
    if variants.is_empty() {
        let (launch, block_from) = (Launch::of_block(fallback.0), fallback.1);
        return vec![Variant { launch, block_from, sites: Vec::new(), left_out: Vec::new() }];
    }
    let mut shapes: Vec<Vec<Variant>> = Vec::new();
    for variant in variants {
        match shapes.iter_mut().find(|shape| shape[0].launch.block == variant.launch.block) {
            Some(shape) => shape.push(variant),
            None => shapes.push(vec![variant]),
        }
    }
    limit(shapes, MOST_LAUNCHES)
}

#[salsa::interned(revisions = 8)]
struct Unlaunched<'db> {
    program: ProgramKey,
}

#[salsa::tracked(returns(copy))]
fn assume_block<'db>(db: &'db dyn Db, kernel: Unlaunched<'db>) -> [u32; 3] {
    gpulint_warp::assume_block(&kernel.program(db).program)
}

/// A likely block for a kernel of which no launch is known. Finding it may take several runs.
pub(crate) fn assumed_block(session: Session<'_>, program: &Arc<Program>) -> [u32; 3] {
    if session.mode == Mode::Query {
        assume_block(session.db, Unlaunched::new(session.db, ProgramKey::new(program)))
    } else {
        gpulint_warp::assume_block(program)
    }
}

fn known_block(launch: &LaunchFacts) -> Option<[u32; 3]> {
    let [x, y, z] = launch.block.map(|size| size.filter(|&size| size > 0));
    Some([x?, y?, z?])
}

/// Fills the sizes that a launch leaves to run time, keeping about the threads of the guess.
fn complete(
    known: [Option<u32>; 3],
    (guess, source): ([u32; 3], BlockSource),
) -> ([u32; 3], BlockSource) {
    let known = known.map(|size| size.filter(|&size| size > 0));
    let agrees =
        known.iter().zip(guess).all(|(size, guessed)| size.is_none_or(|size| size == guessed));
    if agrees || source == BlockSource::Annotation {
        return (guess, source);
    }
    let product = |sizes: &mut dyn Iterator<Item = u32>| sizes.fold(1, u32::saturating_mul);
    let mut left =
        (product(&mut guess.into_iter()) / product(&mut known.into_iter().flatten())).max(1);
    let last_unknown = known.iter().rposition(Option::is_none);
    let block = std::array::from_fn(|axis| {
        known[axis].unwrap_or_else(|| {
            let size = if Some(axis) == last_unknown { left } else { guess[axis].clamp(1, left) };
            left /= size;
            size
        })
    });
    (block, BlockSource::Assumed)
}

/// Keeps `most` launches, taking one of each shape in turn: the first, the one with the most shared
/// memory, the largest, and then from the last one back.
fn limit(mut shapes: Vec<Vec<Variant>>, most: usize) -> Vec<Variant> {
    let all: usize = shapes.iter().map(Vec::len).sum();
    if all > most {
        let mut order = Vec::new();
        for (number, shape) in shapes.iter().enumerate() {
            let latest_first = || (0..shape.len()).rev();
            let extremes = [
                Some(0),
                latest_first().max_by_key(|&index| shape[index].launch.dynamic_shared),
                latest_first().max_by_key(|&index| shape[index].launch.blocks()),
            ];
            let mut seen = vec![false; shape.len()];
            let preferred = extremes.into_iter().flatten().chain(latest_first());
            let preferred = preferred.filter(|&index| !std::mem::replace(&mut seen[index], true));
            order.extend(preferred.enumerate().map(|(rank, index)| (rank, number, index)));
        }
        order.sort_unstable();
        let mut dropped = order.split_off(most);
        dropped.sort_unstable_by_key(|&(.., index)| std::cmp::Reverse(index));
        for (_, number, index) in dropped {
            let variant = shapes[number].remove(index);
            shapes[number]
                .iter_mut()
                .take(1)
                .for_each(|first| first.sites.extend_from_slice(&variant.sites));
        }
        let reason = Name::from(format!(
            "more than {most} distinct launches, of which the rest are not checked"
        ));
        shapes.iter_mut().flatten().for_each(|variant| variant.left_out.push(reason.clone()));
    }
    shapes.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guess_gives_way_to_the_sizes_that_a_launch_knows() {
        let guess = ([256, 1, 1], BlockSource::LaunchBounds);
        assert_eq!(complete([None, Some(1), Some(1)], guess), guess);
        assert_eq!(complete([Some(32), None, Some(1)], guess), ([32, 8, 1], BlockSource::Assumed));
        assert_eq!(complete([None, Some(512), Some(1)], guess).0, [1, 512, 1]);
    }

    #[test]
    fn past_the_limit_the_first_the_largest_and_the_last_are_kept() {
        let of_grid = |blocks| Variant {
            launch: Launch {
                grid: [Some(blocks), Some(1), Some(1)],
                ..Launch::of_block([64, 1, 1])
            },
            block_from: BlockSource::Launch,
            sites: Vec::new(),
            left_out: Vec::new(),
        };
        let kept = limit(vec![[2, 5, 900, 7, 3].map(of_grid).into()], 3);
        let grids: Vec<_> = kept.iter().map(|it| (it.launch.blocks(), it.left_out.len())).collect();
        assert_eq!(grids, [2, 900, 3].map(|blocks| (Some(blocks), 1)));
    }
}
