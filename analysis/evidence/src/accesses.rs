//! Lets the PTX's word on accesses and branches win over the source's.
//!
//! The source's facts stay the frame, since they have the exact spans, the names and the fixes. An
//! access takes the width and cost of the PTX instructions that lie on its line and use its
//! variable. One that has none, because it was merged or removed, keeps its estimate. An
//! instruction that no access of the source explains becomes one.

use std::sync::Arc;

use gpulint_ir::{Site, SiteId, SourceMap, Space};
use gpulint_rules::Analysis;
use gpulint_toolchain::Direction;
use gpulint_warp::{AccessFacts, BranchFacts, KernelFacts, MeanCost, Operation, Place, Undecided};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::chain::{Chain, pair_up};
use crate::code::Evaluated;

/// Two ratios this close are the same figure.
const SAME_RATIO: f64 = 0.02;
/// Two ratios this close may be those of one access.
const NEAR_RATIO: f64 = 0.25;

pub(crate) fn operation(direction: Direction) -> Operation {
    match direction {
        Direction::Load => Operation::Load,
        Direction::Store => Operation::Store,
        Direction::Atomic => Operation::Atomic,
    }
}

/// Joins the copies that unrolling made of one access.
pub(crate) fn consolidate(accesses: Vec<AccessFacts>, map: &SourceMap) -> Vec<AccessFacts> {
    let (mut numbers, mut groups) = (FxHashMap::default(), Vec::<Vec<&AccessFacts>>::new());
    let line = |access| place_key(access, map);
    let is_reached = |access: &&AccessFacts| access.cost != Err(Undecided::NotReached);
    let reached: FxHashSet<_> = accesses.iter().filter(is_reached).map(line).collect();
    for access in
        accesses.iter().filter(|access| is_reached(access) || !reached.contains(&line(access)))
    {
        let key = (line(access), &access.name, access.width, access.cost.is_ok());
        let number = *numbers.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(access);
    }
    groups.iter().filter_map(|group| mean(group)).collect()
}

fn place_key<'a>(access: &'a AccessFacts, map: &'a SourceMap) -> (Chain<'a>, Space, Operation) {
    (Chain::of_place(map, &access.place), access.space, access.operation)
}

fn ratio(access: &AccessFacts) -> f64 {
    access.cost.map_or(0.0, MeanCost::ratio)
}

/// The worst of some accesses, with the mean cost of all that have one.
fn mean(group: &[&AccessFacts]) -> Option<AccessFacts> {
    let mut worst = (*group.iter().rev().max_by(|a, b| ratio(a).total_cmp(&ratio(b)))?).clone();
    let (mut weight, mut cost, mut ideal) = (0.0, 0.0, 0.0);
    for access in group {
        let Ok(mean) = access.cost else { continue };
        let requests = access.requests.max(f64::EPSILON);
        weight += requests;
        cost += requests * mean.cost;
        ideal += requests * mean.ideal;
    }
    if group.iter().any(|access| access.cost != worst.cost) {
        worst.cost = worst.cost.map(|_| MeanCost { cost: cost / weight, ideal: ideal / weight });
    }
    worst.requests = group.iter().map(|access| access.requests).sum();
    Some(worst)
}

/// Returns the places of the accesses that now rest on the PTX.
pub(crate) fn merge_ptx(analysis: &mut Analysis, ptx: &Evaluated) -> Vec<Place> {
    let source = analysis.facts.clone();
    let pairs = pair_accesses(&source, &analysis.instance.map, ptx);
    let facts = Arc::make_mut(&mut analysis.facts);
    let mut priced = Vec::new();
    for (access, own) in facts.accesses.iter_mut().zip(&pairs) {
        let instructions: Vec<_> = own.iter().map(|&other| &ptx.facts.accesses[other]).collect();
        if !own.is_empty() && instructions.iter().all(|other| other.cost.is_ok()) {
            adopt(access, &instructions, pairs.iter().filter(|others| *others == own).count() == 1);
            priced.push(access.place.clone());
        }
    }
    facts.features.extend(&ptx.facts.features);
    facts.uses_dynamic_shared |= ptx.facts.uses_dynamic_shared;
    let is_whole = source.incomplete.is_empty();
    if !is_whole {
        fill_gaps(analysis, ptx, &pairs);
    }

    // In a kernel that was understood, such an instruction may be an access that only moved.
    let unpaired = source.accesses.iter().zip(&pairs).filter(|(_, own)| own.is_empty());
    let may_have_moved: FxHashSet<_> =
        unpaired.map(|(access, _)| (access.space, access.operation)).collect();
    let is_news = |access: &AccessFacts| {
        access.cost.is_ok()
            && ptx.map.stack(&access.place).next().is_some()
            && !may_have_moved.contains(&(access.space, access.operation))
    };
    let taken: FxHashSet<_> = pairs.iter().flatten().collect();
    for (number, access) in ptx.facts.accesses.iter().enumerate() {
        if access.space != Space::Local
            && !taken.contains(&number)
            && (!is_whole || is_news(access))
        {
            let place =
                copy_place(&access.place, &ptx.map, &mut Arc::make_mut(&mut analysis.instance).map);
            priced.push(place.clone());
            let copy = AccessFacts { place, object: None, ..access.clone() };
            Arc::make_mut(&mut analysis.facts).accesses.push(copy);
        }
    }
    priced
}

/// For each access of the source, the numbers of the PTX's accesses that it became.
fn pair_accesses(source: &KernelFacts, map: &SourceMap, ptx: &Evaluated) -> Vec<Vec<usize>> {
    let wanted: Vec<_> =
        source.accesses.iter().map(|access| Chain::of_place(map, &access.place)).collect();
    let offered: Vec<_> =
        ptx.facts.accesses.iter().map(|access| Chain::of_place(&ptx.map, &access.place)).collect();
    // PTX may know a variable by another name, so only a name that both sides use tells accesses apart.
    let is_shared_name = |access: &AccessFacts, others: &[AccessFacts]| {
        access.name.is_some() && others.iter().any(|other| other.name == access.name)
    };
    let named_in_ptx: Vec<_> =
        source.accesses.iter().map(|access| is_shared_name(access, &ptx.facts.accesses)).collect();
    let named_in_source: Vec<_> =
        ptx.facts.accesses.iter().map(|access| is_shared_name(access, &source.accesses)).collect();
    pair_up(wanted.len(), offered.len(), |one, other| {
        let (ours, theirs) = (&source.accesses[one], &ptx.facts.accesses[other]);
        let is_other_variable =
            named_in_ptx[one] && named_in_source[other] && ours.name != theirs.name;
        let is_alike = (ours.space, ours.operation) == (theirs.space, theirs.operation)
            && ours.space != Space::Local;
        (is_alike && !is_other_variable).then(|| wanted[one].distance(&offered[other]))?
    })
}

/// `is_alone` is false where several accesses of the source share the instructions, as in a stencil.
fn adopt(access: &mut AccessFacts, instructions: &[&AccessFacts], is_alone: bool) {
    let own = ratio(access);
    // One of several shared instructions is this access's own if it costs about the same.
    let gap = |other: &AccessFacts| (ratio(other) - own).abs();
    let nearest = instructions.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
    let theirs = match nearest.filter(|nearest| !is_alone && gap(nearest) <= NEAR_RATIO * own) {
        Some(&nearest) => Some(nearest.clone()),
        None => mean(instructions),
    };
    let Some(theirs) = theirs else { return };
    if theirs.width == access.width && (ratio(&theirs) - own).abs() <= SAME_RATIO * own {
        return;
    }
    if access.cost.is_err() {
        access.neighbours_fill_sectors = theirs.neighbours_fill_sectors;
        access.requests = theirs.requests;
        access.name = access.name.take().or(theirs.name);
    }
    access.stride = access.stride.take().or(theirs.stride);
    (access.width, access.cost, access.assumes, access.sample) =
        (theirs.width, theirs.cost, theirs.assumes, theirs.sample);
}

/// Where the source front end did not understand all, drops its blind guesses and adds the branches.
fn fill_gaps(analysis: &mut Analysis, ptx: &Evaluated, pairs: &[Vec<usize>]) {
    let facts = Arc::make_mut(&mut analysis.facts);
    let map = &mut Arc::make_mut(&mut analysis.instance).map;
    if ptx.facts.incomplete.is_empty() {
        let mut pairs = pairs.iter();
        facts.accesses.retain(|access| {
            pairs.next().is_some_and(|own| !own.is_empty())
                || access.cost.is_ok()
                || access.space == Space::Local
        });
        let mut workload = gpulint_warp::workload(&ptx.program, &analysis.launch, analysis.target);
        workload.iter_mut().for_each(|it| it.move_places(|place| copy_place(place, &ptx.map, map)));
        facts.workload = workload.into();
    }

    for branch in &ptx.facts.branches {
        let chain = Chain::of_place(&ptx.map, &branch.place);
        let same = facts
            .branches
            .iter()
            .position(|own| Chain::of_place(map, &own.place).distance(&chain) == Some(0));
        match same.map(|index| &mut facts.branches[index]) {
            Some(own) if own.divergent.is_none() => {
                (own.divergent, own.assumes) = (branch.divergent, branch.assumes.clone())
            }
            Some(_) => {}
            None => facts.branches.push(BranchFacts {
                place: copy_place(&branch.place, &ptx.map, map),
                ..branch.clone()
            }),
        }
    }
}

fn copy_place(place: &[SiteId], from: &SourceMap, to: &mut SourceMap) -> Place {
    let spans: Vec<_> = from.stack(place).collect();
    spans
        .into_iter()
        .rev()
        .map(|span| to.add(Site { span: Some(span.clone()), ..Site::default() }))
        .collect()
}
