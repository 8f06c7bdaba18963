//! Counts a kernel's SASS by the trips that the source's trace gives.
//!
//! A line's requests and floating-point operations are the same in the source and in the machine code. Their
//! total, over their copies in a loop, is therefore how often that loop runs, however it was unrolled.

use std::path::Path;

use gpulint_hardware::{Mix, Pipe};
use gpulint_ir::{SiteId, SourceMap, Space};
use gpulint_rules::MachineCounts;
use gpulint_toolchain::{Direction, InstructionKind, MachineInstruction};
use gpulint_warp::{Operation, Workload};
use rustc_hash::FxHashMap;

use crate::accesses::operation;

/// What is counted on a line, the most reliable first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Anchor {
    Bytes(Space, Operation),
    Tensor,
    Fp64,
    Fp32,
    Instructions,
}

/// The innermost line and the kernel's own.
type Key<'a> = (&'a Path, u32, u32, Anchor);

/// A count that is further than this factor from the source's has lost its way, as in a library's slow path.
const PLAUSIBLE: f64 = 2.0;

pub(crate) fn count(
    code: &[MachineInstruction],
    workload: &Workload,
    map: &SourceMap,
    warps: f64,
) -> Option<MachineCounts> {
    let (totals, loops) = (totals(workload, map), innermost_loops(code));
    let mut copies: FxHashMap<Key<'_>, FxHashMap<Option<usize>, f64>> = FxHashMap::default();
    for (instruction, &around) in code.iter().zip(&loops) {
        for (key, amount) in anchors(instruction) {
            *copies.entry(key).or_default().entry(around).or_default() += amount;
        }
    }
    // A loop with fewer copies than another takes the trips that are left over, which are few.
    let frequency = |key: &Key<'_>, around: Option<usize>| {
        let busiest = copies[key].iter().max_by(|a, b| {
            (a.0.is_some(), a.1, a.0)
                .partial_cmp(&(b.0.is_some(), b.1, b.0))
                .unwrap_or(std::cmp::Ordering::Equal)
        })?;
        let total = totals.get(key)?;
        match around {
            _ if *busiest.0 == around => Some(total / busiest.1),
            Some(_) => Some(0.0),
            None => None,
        }
    };
    let mut votes: FxHashMap<Option<usize>, Vec<(Anchor, f64)>> = FxHashMap::default();
    for (instruction, &around) in code.iter().zip(&loops) {
        let own =
            anchors(instruction).filter_map(|(key, _)| Some((key.3, frequency(&key, around)?)));
        votes.entry(around).or_default().extend(own);
    }
    let rate = |(around, votes): (Option<usize>, Vec<(Anchor, f64)>)| {
        let is_firm = votes.iter().any(|vote| vote.0 < Anchor::Instructions);
        let mut rates: Vec<f64> = votes
            .iter()
            .filter(|vote| (vote.0 < Anchor::Instructions) == is_firm)
            .map(|vote| vote.1)
            .collect();
        rates.sort_by(f64::total_cmp);
        let median = rates.get(rates.len() / 2).copied();
        (
            around,
            if around.is_some() {
                median.unwrap_or(0.0)
            } else {
                median.map_or(warps, |rate| rate.min(warps))
            },
        )
    };
    let rates: FxHashMap<_, _> = votes.into_iter().map(rate).collect();

    let (mut mix, mut spills) = (Mix::default(), [(0.0, 0.0); 2]);
    for (instruction, around) in code.iter().zip(&loops).filter(|(each, _)| !each.stack.is_empty())
    {
        mix[instruction.pipe()] += rates[around];
        if let (true, InstructionKind::Memory { direction, width, .. }) =
            (instruction.is_spill, instruction.kind)
        {
            let (requests, bytes) = &mut spills[usize::from(direction == Direction::Store)];
            (*requests, *bytes) =
                (*requests + rates[around], *bytes + rates[around] * f64::from(width));
        }
    }
    let source: f64 =
        workload.operations.iter().map(|operation| operation.effort.mix.total()).sum();
    let is_plausible = (source / PLAUSIBLE..=source * PLAUSIBLE).contains(&mix.total());
    (mix.total() > 0.0).then(|| MachineCounts { mix: is_plausible.then_some(mix), spills })
}

fn totals<'a>(workload: &'a Workload, map: &'a SourceMap) -> FxHashMap<Key<'a>, f64> {
    let mut totals = FxHashMap::default();
    let mut add = |place: &'a [SiteId], anchor, amount: f64| {
        if let Some((inner, outer)) =
            map.stack(place).next().zip(map.stack(place).last()).filter(|_| amount > 0.0)
        {
            *totals
                .entry((&*inner.file, inner.start.line, outer.start.line, anchor))
                .or_default() += amount;
        }
    };
    for access in &workload.accesses {
        add(
            &access.place,
            Anchor::Bytes(access.space, access.operation),
            access.requests * f64::from(access.width),
        );
    }
    for operation in &workload.operations {
        let mix = &operation.effort.mix;
        add(&operation.place, Anchor::Instructions, mix.total());
        for (anchor, pipe) in
            [(Anchor::Tensor, Pipe::Tensor), (Anchor::Fp64, Pipe::Fp64), (Anchor::Fp32, Pipe::Fp32)]
        {
            add(&operation.place, anchor, mix[pipe]);
        }
    }
    // A routine has floating-point instructions of its own, which the source's count lacks.
    for operation in workload.operations.iter().filter(|operation| {
        operation.effort.mix[Pipe::Other] > 0.0 && operation.effort.mix[Pipe::Sfu] > 0.0
    }) {
        if let Some((inner, outer)) =
            map.stack(&operation.place).next().zip(map.stack(&operation.place).last())
        {
            totals.remove(&(&*inner.file, inner.start.line, outer.start.line, Anchor::Fp32));
        }
    }
    totals
}

fn anchors(instruction: &MachineInstruction) -> impl Iterator<Item = (Key<'_>, f64)> {
    let own = match (instruction.kind, instruction.pipe()) {
        _ if instruction.is_spill => None,
        (InstructionKind::Memory { space: Some(space), direction, width }, _) => {
            Some((Anchor::Bytes(space, operation(direction)), width.into()))
        }
        (_, Pipe::Tensor) => Some((Anchor::Tensor, 1.0)),
        (_, Pipe::Fp64) => Some((Anchor::Fp64, 1.0)),
        (_, Pipe::Fp32) => Some((Anchor::Fp32, 1.0)),
        _ => None,
    };
    let lines = instruction.stack.first().zip(instruction.stack.last());
    let all = own.into_iter().chain([(Anchor::Instructions, 1.0)]);
    all.filter_map(move |(anchor, amount)| {
        lines.map(|(inner, outer)| ((&*inner.file, inner.line, outer.line, anchor), amount))
    })
}

/// For each instruction, the jump back that ends the innermost loop around it.
fn innermost_loops(code: &[MachineInstruction]) -> Vec<Option<usize>> {
    let (mut labels, mut loops) = (FxHashMap::default(), vec![None; code.len()]);
    for (end, instruction) in code.iter().enumerate() {
        labels.extend(instruction.label.as_deref().map(|label| (label, end)));
        if let Some(&start) = instruction.jump_target().and_then(|label| labels.get(label)) {
            loops[start..=end].iter_mut().for_each(|around| _ = around.get_or_insert(end));
        }
    }
    loops
}
