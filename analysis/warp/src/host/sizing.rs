//! How a launch's grid and memory follow from sizes that are known only at run time.

use crate::value::store::Cell;
use gpulint_ir::{BinaryOp, Intrinsic, KernelId, Type};
use rustc_hash::FxHashSet;

use super::calls::HostTrace;
use super::choices::Choices;
use super::grids::argument_named;
use crate::trace::LaunchEvent;
use crate::value::Base;
use crate::value::term::{Term, TermId, Terms};
use crate::{ExampleSizes, Known, RoundedUp, Sizing};

/// What an example gives the unknowns: the first of these that the host allows and that keeps all sizes usual.
/// They are round, so that what overruns in an example does not do so for a remainder's sake.
const EXAMPLE_SIZES: [i64; 4] = [4096, 1024, 256, 64];
/// More are seldom independent of each other.
const MOST_UNKNOWNS: usize = 4;
const MOST_ALLOCATED: i64 = 1 << 30;
const MOST_SHARED: i64 = 48 << 10;

pub(super) fn describe(
    host: &HostTrace,
    launch: &LaunchEvent,
    kernel: KernelId,
    choices: &mut Choices,
) -> Sizing {
    let terms = &host.trace.terms;
    let allocations: Vec<TermId> = (launch.arguments.iter().flatten())
        .filter_map(|cell| match cell.value.base {
            Base::Input(id) => terms.input(id).bytes,
            _ => None,
        })
        .collect();
    let rounds = |part| {
        matches!(
            terms[part],
            Term::Binary { op: BinaryOp::Div | BinaryOp::Shr | BinaryOp::And, .. }
        )
    };
    let may_be_padded = allocations.iter().any(|&bytes| terms.parts(bytes).any(rounds));
    Sizing {
        rounded_up: std::array::from_fn(|axis| {
            rounded_up(host, launch, kernel, axis, choices).filter(|_| !may_be_padded)
        }),
        example: example(host, launch, kernel, &allocations, choices),
    }
}

fn rounded_up(
    host: &HostTrace,
    launch: &LaunchEvent,
    kernel: KernelId,
    axis: usize,
    choices: &mut Choices,
) -> Option<RoundedUp> {
    let terms = &host.trace.terms;
    if choices.number(&launch.grid[axis]).is_some() {
        return None;
    }
    let (size, divisor) = ceiling_division(terms, launch.grid[axis].term, choices)?;
    let tile = match divisor {
        Divisor::Number(tile @ 2..) => Some(u32::try_from(tile).ok()?),
        Divisor::Term(term) if term == terms.unconverted(launch.block[axis].term) => None,
        _ => return None,
    };
    let may_divide = may_divide(host, size, divisor, 0);
    // A kernel that is not told the size was not meant to test it.
    let name = |term| argument_named(host, launch, kernel, terms.unconverted(term));
    let is_product = matches!(terms[size], Term::Binary { op: BinaryOp::Mul, left, right, .. } if name(left).and(name(right)).is_some());
    (!may_divide && (is_product || name(size).is_some()))
        .then(|| RoundedUp { tile, size: name(size) })
}

/// Whether a size, or one of its factors, is a multiple of the tile or has its remainder taken.
fn may_divide(host: &HostTrace, size: TermId, tile: Divisor, depth: u32) -> bool {
    const MOST_DEPTH: u32 = 4;
    let size = host.trace.terms.unconverted(size);
    host.divided.contains(&size)
        || tile == Divisor::Term(size)
        || match (host.trace.terms[size], tile) {
            (Term::Int(factor), Divisor::Number(tile)) => factor % tile == 0,
            (Term::Binary { op: BinaryOp::Shl | BinaryOp::And, .. }, _) => true,
            (Term::Binary { op: BinaryOp::Mul, left, right, .. }, _) if depth < MOST_DEPTH => {
                [left, right].iter().any(|&factor| may_divide(host, factor, tile, depth + 1))
            }
            _ => false,
        }
}

#[derive(Clone, Copy, PartialEq)]
enum Divisor {
    Number(i64),
    Term(TermId),
}

/// The `n` and `d` of `(n + d - 1) / d`, `(n - 1) / d + 1`, `n / d + 1` or `ceil(n / float(d))`.
fn ceiling_division(terms: &Terms, id: TermId, choices: &mut Choices) -> Option<(TermId, Divisor)> {
    let (constant, parts) = summands(terms, without_conversions(terms, id), choices)?;
    let [quotient] = parts[..] else { return None };
    let (quotient, is_ceiling) = match terms[without_conversions(terms, quotient)] {
        Term::Call(Intrinsic::Ceil, inner, _) => (without_conversions(terms, inner), true),
        _ => (quotient, false),
    };
    let Term::Binary { op, ty, left, right, .. } = terms[quotient] else { return None };
    let right = without_conversions(terms, right);
    let divisor = match (op, terms[right], choices.of_term(right)) {
        (BinaryOp::Div, Term::Float(bits, _), _) => Divisor::Number(f64::from_bits(bits) as i64),
        (BinaryOp::Div, _, Some(number)) => Divisor::Number(number),
        (BinaryOp::Div, ..) => Divisor::Term(right),
        (BinaryOp::Shr, _, Some(count @ 1..31)) => Divisor::Number(1 << count),
        _ => return None,
    };
    let (added, mut parts) = summands(terms, without_conversions(terms, left), choices)?;
    let adds_tile = match divisor {
        Divisor::Number(tile) => added.checked_add(1) == Some(tile),
        Divisor::Term(tile) => {
            parts.extract_if(.., |part| *part == tile).count() == 1 && added == -1
        }
    };
    let rounds_up = match constant {
        0 if ty.is_float() => is_ceiling && added == 0,
        0 => adds_tile,
        1 => matches!(added, -1 | 0),
        _ => false,
    };
    let [size] = parts[..] else { return None };
    rounds_up.then_some((size, divisor))
}

fn without_conversions(terms: &Terms, mut id: TermId) -> TermId {
    while let Term::Convert { from, .. } = terms[id] {
        id = from;
    }
    id
}

/// An integer sum as a number and the unknown terms that are added to it.
fn summands(terms: &Terms, id: TermId, choices: &mut Choices) -> Option<(i64, Vec<TermId>)> {
    const MOST_SUMMANDS: usize = 8;
    let (mut constant, mut parts, mut pending) = (0i64, Vec::new(), vec![id]);
    for _ in 0..2 * MOST_SUMMANDS {
        let Some(id) = pending.pop().map(|id| terms.unconverted(id)) else {
            return Some((constant, parts));
        };
        match (choices.of_term(id), terms[id]) {
            (Some(number), _) => constant = constant.checked_add(number)?,
            (_, Term::Binary { op: BinaryOp::Add, left, right, .. }) => {
                pending.extend([left, right])
            }
            (_, Term::Binary { op: BinaryOp::Sub, left, right, .. })
                if let Some(number) = choices.of_term(right) =>
            {
                constant = constant.checked_sub(number)?;
                pending.push(left);
            }
            _ => parts.push(id),
        }
    }
    None
}

/// The unknowns that a number is computed from, apart from those that only choose between two.
fn unknowns_of(terms: &Terms, id: TermId, choices: &mut Choices) -> Vec<TermId> {
    let (mut unknowns, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![id]);
    while let Some(id) = pending.pop() {
        if !seen.insert(id) || choices.of_term(id).is_some() {
            continue;
        }
        match terms[id] {
            Term::Select { then, otherwise, .. } => pending.extend([then, otherwise]),
            term @ (Term::Unary(..)
            | Term::Binary { .. }
            | Term::Convert { .. }
            | Term::Counter(_)) => pending.extend(term.operands()),
            _ => unknowns.push(id),
        }
    }
    unknowns
}

/// Only a size counts whose every unknown the kernel is given too: no other can be compared with an index.
fn example(
    host: &HostTrace,
    launch: &LaunchEvent,
    kernel: KernelId,
    allocations: &[TermId],
    choices: &mut Choices,
) -> Option<ExampleSizes> {
    let (trace, terms) = (host.trace, &host.trace.terms);
    let sizes = allocations
        .iter()
        .map(|&bytes| (bytes, MOST_ALLOCATED))
        .chain([(launch.shared_bytes.term, MOST_SHARED)]);
    let mut sizes: Vec<_> =
        sizes.map(|(bytes, most)| (bytes, most, unknowns_of(terms, bytes, choices))).collect();
    sizes.retain(|(.., unknowns)| !unknowns.is_empty());
    if sizes.is_empty() {
        return None;
    }
    let integers = launch
        .arguments
        .iter()
        .flatten()
        .filter(|cell| !cell.ty.is_float() && cell.ty != Type::Pointer);
    let given: FxHashSet<TermId> =
        integers.clone().map(|cell| terms.unconverted(cell.value.term)).collect();
    sizes.retain(|(.., unknowns)| unknowns.iter().all(|unknown| given.contains(unknown)));
    let mut unknowns: Vec<TermId> =
        sizes.iter().flat_map(|(.., unknowns)| unknowns).copied().collect();
    unknowns.sort_unstable();
    unknowns.dedup();
    if !(1..=MOST_UNKNOWNS).contains(&unknowns.len()) {
        return None;
    }
    let mut supposed = EXAMPLE_SIZES.into_iter().find_map(|number| {
        let mut supposed = choices.supposing(&unknowns, number)?;
        let is_usual = |(bytes, most, _): &(TermId, i64, _)| {
            supposed.of_term(*bytes).is_none_or(|bytes| (1..=*most).contains(&bytes))
        };
        let has_same_block = |supposed: &mut Choices, choices: &mut Choices| {
            launch.block.iter().all(|size| supposed.number(size) == choices.number(size))
        };
        (sizes.iter().all(is_usual) && has_same_block(&mut supposed, choices)).then_some(supposed)
    })?;
    let mut size = |value| supposed.number(value).and_then(|number| u32::try_from(number).ok());
    let (grid, dynamic_shared) =
        (launch.grid.each_ref().map(&mut size), size(&launch.shared_bytes));
    let mut others = Vec::new();
    let arguments: Vec<_> = launch
        .arguments
        .iter()
        .map(|cells| super::argument(trace, &mut supposed, cells, &mut others))
        .collect();
    let is_sized =
        |part: &crate::ArgumentPart| matches!(part.value, Known::Allocation { bytes: Some(_), .. });
    let has_size =
        dynamic_shared > Some(0) || arguments.iter().flat_map(|it| &it.parts).any(is_sized);
    let name =
        |cell: &Cell| argument_named(host, launch, kernel, terms.unconverted(cell.value.term));
    let unrelated = launch.arguments.iter().flatten().filter_map(|pointer| {
        let Base::Input(id) = pointer.value.base else { return None };
        let own = unknowns_of(terms, terms.input(id).bytes?, choices);
        let others = integers.clone().filter(|cell| {
            unknowns_of(terms, cell.value.term, choices).iter().any(|it| !own.contains(it))
        });
        Some((name(pointer)?, others.filter_map(name).collect()))
    });
    let unrelated = unrelated.collect();
    (has_size && !grid.contains(&Some(0))).then_some(ExampleSizes {
        grid,
        dynamic_shared,
        arguments,
        unrelated,
    })
}
