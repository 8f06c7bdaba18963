//! Decides which launches of an instance to evaluate.
//!
//! Each block shape gets its own evaluation. Launches of one shape that differ only in grid or
//! arguments are folded into a few, since a loop over sizes can give dozens.

use gpulint_ir::Program;
use gpulint_rules::{BlockSource, LaunchSite};
use gpulint_warp::{Launch, LaunchFacts};

use super::HostCode;

const MOST_SHAPES: usize = 12;
const MOST_LAUNCHES_OF_A_SHAPE: usize = 3;

/// One launch to evaluate, with the sites that it stands for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variant {
    pub launch: Launch,
    pub block_from: BlockSource,
    pub sites: Vec<LaunchSite>,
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
            is_definite: launch.is_definite,
            is_one_of_several: launch.is_one_of_several,
        })
    };
    host.facts.launches.iter().map(site_of).collect()
}

/// The launches to evaluate: those found, else one of the `configured` or a guessed shape. A
/// template that is sampled gets one launch of each likely shape.
pub(crate) fn variants(
    program: &Program,
    found: &[(&LaunchFacts, &LaunchSite)],
    is_sampled: bool,
    configured: Option<[u32; 3]>,
    guess: impl FnOnce() -> [u32; 3],
) -> Vec<Variant> {
    let fallback = std::cell::LazyCell::new(|| fallback(program, configured, guess));
    // A guess adds nothing but noise beside a shape that is known.
    let has_known = found.iter().any(|(launch, _)| known_block(launch).is_some());
    let mut shapes: Vec<Vec<Variant>> = Vec::new();
    for &(facts, site) in found {
        let (block, block_from) = match known_block(facts) {
            Some(block) => (block, BlockSource::Launch),
            None if has_known => continue,
            None => complete(facts.block, *fallback),
        };
        let LaunchFacts { grid, dynamic_shared, .. } = *facts;
        let launch = Launch { block, grid, dynamic_shared, arguments: facts.arguments.clone() };
        let variant = Variant { launch, block_from, sites: vec![site.clone()] };
        match shapes.iter_mut().find(|shape| shape[0].launch.block == block) {
            Some(shape) => shape.push(variant),
            None => shapes.push(vec![variant]),
        }
    }
    if shapes.is_empty() {
        let (block, block_from) = *fallback;
        return vec![Variant { launch: Launch::of_block(block), block_from, sites: Vec::new() }];
    }
    let most = if is_sampled { 1 } else { MOST_LAUNCHES_OF_A_SHAPE };
    let shapes = shapes.into_iter().take(MOST_SHAPES);
    let mut variants = shapes.flat_map(|shape| fold(shape, most)).collect();
    if is_sampled {
        keep_likely_shapes(program, &mut variants);
    }
    variants
}

/// Where the host chooses among shapes, as it does for different GPUs, the kernel was built for those
/// that fill its `__launch_bounds__`.
fn keep_likely_shapes(program: &Program, variants: &mut Vec<Variant>) {
    let bound = program.attributes.max_threads.map(u64::from);
    let fills_bounds = |variant: &Variant| Some(variant.launch.threads()) == bound;
    if variants.iter().any(fills_bounds) {
        variants
            .retain(|it| fills_bounds(it) || it.sites.iter().any(|site| !site.is_one_of_several));
    }
}

fn known_block(launch: &LaunchFacts) -> Option<[u32; 3]> {
    let [x, y, z] = launch.block.map(|size| size.filter(|&size| size > 0));
    Some([x?, y?, z?])
}

fn fallback(
    program: &Program,
    configured: Option<[u32; 3]>,
    guess: impl FnOnce() -> [u32; 3],
) -> ([u32; 3], BlockSource) {
    let attributes = &program.attributes;
    match (configured, attributes.required_block, attributes.max_threads) {
        (Some(block), ..) => (block, BlockSource::Annotation),
        (_, Some(block), _) => (block, BlockSource::LaunchBounds),
        (.., Some(_)) => (guess(), BlockSource::LaunchBounds),
        _ => (guess(), BlockSource::Assumed),
    }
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

/// Keeps the `most` launches of a shape that come first in this order: the first, the one with the
/// most shared memory, the largest and the last.
fn fold(launches: Vec<Variant>, most: usize) -> Vec<Variant> {
    let latest_first = || launches.iter().rev().map(|variant| &variant.launch);
    let preferred = [
        latest_first().next_back(),
        latest_first().max_by_key(|launch| launch.dynamic_shared),
        latest_first().max_by_key(|launch| launch.blocks()),
        latest_first().next(),
    ];
    let mut kept: Vec<Variant> = Vec::new();
    for launch in preferred.into_iter().flatten().chain(latest_first()) {
        if kept.len() < most && kept.iter().all(|other| other.launch != *launch) {
            kept.push(Variant { launch: launch.clone(), sites: Vec::new(), ..launches[0] });
        }
    }
    for variant in launches {
        let same = kept.iter().position(|other| other.launch == variant.launch);
        let sites = &mut kept[same.unwrap_or(0)].sites;
        sites.extend(variant.sites);
        sites.dedup();
    }
    kept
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
    fn many_launches_fold_into_the_first_the_largest_and_the_last() {
        let of_grid = |blocks| Variant {
            launch: Launch {
                grid: [Some(blocks), Some(1), Some(1)],
                ..Launch::of_block([64, 1, 1])
            },
            block_from: BlockSource::Launch,
            sites: Vec::new(),
        };
        assert_eq!(
            fold([2, 2, 5, 900, 7, 3].map(of_grid).into(), MOST_LAUNCHES_OF_A_SHAPE),
            [2, 900, 3].map(of_grid)
        );
    }
}
