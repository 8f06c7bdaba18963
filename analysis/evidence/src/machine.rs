//! What a kernel's machine code adds to its analysis.

use std::collections::BTreeMap;
use std::sync::Arc;

use gpulint_hardware::{Target, Vendor};
use gpulint_ir::{Feature, Site, Space, Span};
use gpulint_rules::{Analysis, Listing, ListingLine, Spills};
use gpulint_toolchain::{Direction, InstructionKind, MachineInstruction};
use gpulint_warp::{AccessFacts, AccessForm, BranchFacts, MeanCost, Operation, Place, Undecided};
use rustc_hash::FxHashSet;

use crate::accesses::operation;
use crate::chain::Chain;
use crate::code::span_of;
use crate::standalone::has_only_machine_code;

pub(crate) fn merge(analysis: &mut Analysis, code: &[MachineInstruction], with_listing: bool) {
    if has_only_machine_code(analysis) {
        add_places(analysis, code);
    }
    add_line_facts(analysis, code, with_listing);
    count_spills(analysis, code);
    correct_ptx(analysis, code);
    if analysis.target.vendor() == Vendor::Nvidia
        && (with_listing || analysis.resources.spilled_bytes() > 0)
    {
        let warps = analysis.threads().div_ceil(analysis.target.lanes()).into();
        let counts = analysis.workload().and_then(|workload| {
            crate::counts::count(code, workload, &analysis.instance.map, warps)
        });
        if let Some(compiled) = &mut analysis.compiled {
            Arc::make_mut(compiled).counts = counts;
        }
    }
}

/// Gives a kernel that has only machine code its place, and its accesses with their widths.
fn add_places(analysis: &mut Analysis, code: &[MachineInstruction]) {
    let (instance, facts) =
        (Arc::make_mut(&mut analysis.instance), Arc::make_mut(&mut analysis.facts));
    let first_line = code.iter().find_map(|each| each.stack.last()).map(span_of);
    if let Some(span) = first_line.filter(|_| instance.kernel.span.start.column == 0) {
        let kernel = Arc::make_mut(&mut instance.kernel);
        (kernel.span, kernel.definition) = (span.clone(), span);
    }
    let mut seen = FxHashSet::default();
    for instruction in code.iter().filter(|each| !each.stack.is_empty() && !each.is_spill) {
        let InstructionKind::Memory { space: Some(space), direction, width } = instruction.kind
        else {
            continue;
        };
        if seen.insert((&instruction.stack, space, direction, width)) {
            let sites = instruction
                .stack
                .iter()
                .rev()
                .map(|line| Site { span: Some(span_of(line)), ..Site::default() });
            facts.accesses.push(AccessFacts {
                place: sites.map(|site| instance.map.add(site)).collect(),
                space,
                operation: operation(direction),
                form: AccessForm::Plain,
                width,
                object: None,
                name: None,
                cost: Err(Undecided::NotModelled),
                assumes: Vec::new(),
                requests: 0.0,
                sample: None,
                stride: None,
                neighbours_fill_sectors: false,
            });
        }
    }
}

fn add_line_facts(analysis: &mut Analysis, code: &[MachineInstruction], with_listing: bool) {
    let Some(compiled) = analysis.compiled.as_mut().map(Arc::make_mut) else { return };
    compiled.spills = count_by_line(code, |each| each.is_spill);
    compiled.live_registers = by_line(code, |each| each.live_registers, u32::max);
    let has_lines = code.iter().any(|each| !each.stack.is_empty());
    compiled.local_accesses =
        has_lines.then(|| count_by_line(code, |each| each.is_local_access() && !each.is_spill));

    let of_kind = |kind| code.iter().filter(move |each| each.kind == kind);
    let fp64 =
        || of_kind(InstructionKind::Fp64).flat_map(|each| each.stack.iter().map(span_of)).collect();
    compiled.fp64.get_or_insert_with(fp64);
    let features = &mut Arc::make_mut(&mut analysis.facts).features;
    for (kind, feature) in [
        (InstructionKind::Fp64, Feature::Fp64),
        (InstructionKind::TensorCore, Feature::TensorCores),
    ] {
        features.extend(of_kind(kind).next().map(|_| feature));
    }
    if with_listing {
        list(&mut compiled.listing, code);
    }
}

/// For each line, the combined values of those of its instructions that have one.
fn by_line(
    code: &[MachineInstruction],
    value: impl Fn(&MachineInstruction) -> Option<u32>,
    combine: fn(u32, u32) -> u32,
) -> Vec<(Span, u32)> {
    let mut lines = BTreeMap::new();
    for (line, value) in code.iter().filter_map(|each| each.stack.first().zip(value(each))) {
        lines.entry(line).and_modify(|all| *all = combine(*all, value)).or_insert(value);
    }
    lines.into_iter().map(|(line, value)| (span_of(line), value)).collect()
}

fn count_by_line(
    code: &[MachineInstruction],
    counts: fn(&MachineInstruction) -> bool,
) -> Vec<(Span, u32)> {
    by_line(code, |each| counts(each).then_some(1), u32::saturating_add)
}

fn list(listing: &mut Listing, code: &[MachineInstruction]) {
    let (mut numbers, mut lines) = (BTreeMap::new(), Vec::new());
    for instruction in code {
        let stack = *numbers.entry(&instruction.stack).or_insert_with(|| {
            listing.stacks.push(instruction.stack.iter().map(span_of).collect());
            listing.stacks.len() - 1
        });
        let label = instruction.label.iter().map(|label| format!("{label}:"));
        let texts = label.chain([instruction.text.clone()]);
        lines.extend(texts.map(|text| ListingLine { text, stack }));
    }
    listing.machine = lines.into();
}

/// Only ptxas's own report tells stores from loads, so a finished cubin gave half of an estimate to each.
fn count_spills(analysis: &mut Analysis, code: &[MachineInstruction]) {
    let Some(spills) = &mut analysis.resources.spills else { return };
    if spills.stores != spills.loads || spills.stores == 0 {
        return;
    }
    let bytes = |wanted| {
        let widths = code.iter().filter(|each| each.is_spill).map(|each| match each.kind {
            InstructionKind::Memory { direction, width, .. } if direction == wanted => width.into(),
            _ => 0,
        });
        widths.sum::<u64>()
    };
    let counted = Spills { stores: bytes(Direction::Store), loads: bytes(Direction::Load) };
    if counted.stores > 0 {
        *spills = counted;
    }
}

/// ptxas merges and splits accesses, and turns branches into predicates, after the PTX is written.
fn correct_ptx(analysis: &mut Analysis, code: &[MachineInstruction]) {
    let (target, map) = (analysis.target, &analysis.instance.map);
    if target.vendor() != Vendor::Nvidia {
        return;
    }
    let mut distinct: Vec<_> =
        code.iter().map(|each| (Chain::of_lines(&each.stack), each.kind)).collect();
    distinct.dedup();
    let kinds_within = |place: &Place, lines: u32| {
        let own = Chain::of_place(map, place);
        let near = distinct
            .iter()
            .filter(|(chain, _)| own.distance(chain).is_some_and(|distance| distance <= lines));
        near.map(|&(_, kind)| kind).collect::<Vec<_>>()
    };

    let facts = Arc::make_mut(&mut analysis.facts);
    for access in facts.accesses.iter_mut().filter(|access| access.form == AccessForm::Plain) {
        let widths = kinds_within(&access.place, 0).into_iter().filter_map(|kind| match kind {
            InstructionKind::Memory { space, direction, width } => (space == Some(access.space)
                && operation(direction) == access.operation)
                .then_some(width),
            _ => None,
        });
        if let [width, rest @ ..] = &widths.collect::<Vec<_>>()[..]
            && rest.iter().all(|other| other == width)
        {
            reprice(access, *width, target);
        }
    }
    let is_predicated = |branch: &&BranchFacts| {
        let lines = map
            .stack(&branch.place)
            .next()
            .map_or(0, |span| span.end.line.saturating_sub(span.start.line));
        let kinds = kinds_within(&branch.place, lines);
        !kinds.is_empty() && !kinds.contains(&InstructionKind::ConditionalBranch)
    };
    if let Some(compiled) = analysis.compiled.as_mut().map(Arc::make_mut) {
        compiled.predicated = facts
            .branches
            .iter()
            .filter(is_predicated)
            .map(|branch| branch.place.clone())
            .collect();
    }
}

/// Prices the sample request at the real width. A wider access starts at the aligned address below.
fn reprice(access: &mut AccessFacts, width: u32, target: Target) {
    if width == access.width || !matches!(access.space, Space::Global | Space::Shared) {
        return;
    }
    access.width = width;
    let Some(sample) = &mut access.sample else { return };
    for offset in sample.offsets.iter_mut().flatten() {
        *offset -= offset.rem_euclid(width.into());
    }
    let priced = sample.as_request(width, |request| match access.space {
        Space::Shared => target.shared_cost(request, access.operation == Operation::Load),
        _ => target.global_cost(request),
    });
    let scale =
        |mean: f64, before: u32, after: u32| mean * f64::from(after) / f64::from(before.max(1));
    access.cost = access.cost.map(|mean| {
        let ideal = scale(mean.ideal, sample.ideal, priced.ideal);
        MeanCost { cost: scale(mean.cost, sample.cost, priced.cost).max(ideal), ideal }
    });
    (sample.cost, sample.ideal) = (priced.cost, priced.ideal);
}
