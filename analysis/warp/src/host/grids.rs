//! How the sizes of a launch were computed.

use gpulint_ir::{BinaryOp, HostEffect, KernelId, Name};

use super::calls::HostTrace;
use crate::facts::Place;
use crate::trace::LaunchEvent;
use crate::value::Value;
use crate::value::term::{Term, TermId, Terms};

/// An axis of the grid that is `argument / divisor`, where nothing shows that the division is exact.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Quotient {
    pub axis: u8,
    /// The kernel's parameter, or field of one, that is given the dividend.
    pub argument: Name,
    /// The divisor, in blocks' worth of threads along this axis.
    pub items_per_thread: u32,
    /// The division.
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaunchDimension {
    Grid(u8),
    Block(u8),
}

pub(super) fn quotients(host: &HostTrace, launch: &LaunchEvent, kernel: KernelId) -> Vec<Quotient> {
    let terms = &host.trace.terms;
    let quotient = |axis: usize| {
        let division = without_rounding(terms, launch.grid[axis].term);
        let Term::Binary { op: op @ (BinaryOp::Div | BinaryOp::Shr), ty, left, right, .. } =
            terms[division]
        else {
            return None;
        };
        let (dividend, block) = (terms.unconverted(left), &launch.block[axis]);
        let divisor = match (op, terms[right]) {
            (BinaryOp::Div, Term::Int(divisor @ 2..)) => Some(divisor),
            (BinaryOp::Shr, Term::Int(count @ 1..31)) => Some(1 << count),
            _ => None,
        };
        let items_per_thread = match divisor.zip(block.exact()) {
            Some((divisor, threads @ 1..)) if divisor % threads == 0 => (divisor / threads) as u32,
            _ if op == BinaryOp::Div
                && !block.origin.is_exact()
                && terms.unconverted(right) == terms.unconverted(block.term) =>
            {
                1
            }
            _ => return None,
        };
        if ty.is_float()
            || host.divided.contains(&dividend)
            || has_factor(terms, dividend, terms.unconverted(right), divisor)
        {
            return None;
        }
        let argument = argument_named(host, launch, kernel, dividend)?;
        Some(Quotient {
            axis: axis as u8,
            argument,
            items_per_thread,
            place: host.trace.place(terms.node(division).at),
        })
    };
    (0..3).filter_map(quotient).collect()
}

/// `ceil(n / 256)` rounds nothing: the integers are divided first.
fn without_rounding(terms: &Terms, mut id: TermId) -> TermId {
    loop {
        id = match terms[id] {
            Term::Convert { from, .. } => from,
            Term::Call(_, inner, TermId::UNDEFINED) | Term::Bits(inner) => inner,
            _ => return id,
        }
    }
}

fn has_factor(terms: &Terms, product: TermId, factor: TermId, number: Option<i64>) -> bool {
    let divides = |part: TermId| match (terms[part], number) {
        (Term::Int(multiple), Some(number)) => multiple % number == 0,
        _ => part == factor,
    };
    let is_multiplied = matches!(
        terms[product],
        Term::Binary { op: BinaryOp::Mul | BinaryOp::Shl | BinaryOp::And, .. }
    );
    is_multiplied
        && (!matches!(terms[product], Term::Binary { op: BinaryOp::Mul, .. })
            || terms.parts(product).any(divides))
}

pub(super) fn argument_named(
    host: &HostTrace,
    launch: &LaunchEvent,
    kernel: KernelId,
    term: TermId,
) -> Option<Name> {
    let parameters = &host.program.kernels.get(kernel.index())?.parameters;
    parameters.iter().zip(&launch.arguments).find_map(|(parameter, cells)| {
        let cell =
            cells.iter().find(|cell| host.trace.terms.unconverted(cell.value.term) == term)?;
        let Some(aggregate) = &parameter.aggregate else { return Some(parameter.name.clone()) };
        let field = aggregate.fields.iter().find(|field| field.offset as i64 == cell.offset)?;
        Some(format!("{}{}", parameter.name, field.path).into())
    })
}

pub(super) fn unchecked(host: &HostTrace, launch: &LaunchEvent) -> Vec<LaunchDimension> {
    let grid = [1, 2].map(|axis| (LaunchDimension::Grid(axis), &launch.grid[usize::from(axis)]));
    let block =
        [0, 1, 2].map(|axis| (LaunchDimension::Block(axis), &launch.block[usize::from(axis)]));
    let is_unchecked = |size: &Value| !size.origin.is_exact() && grows_freely(host, size.term, 0);
    grid.into_iter()
        .chain(block)
        .filter(|(_, size)| is_unchecked(size))
        .map(|(dimension, _)| dimension)
        .collect()
}

/// Whether a size grows with a named run-time value that is neither clamped nor compared with a limit.
fn grows_freely(host: &HostTrace, id: TermId, depth: u32) -> bool {
    let terms = &host.trace.terms;
    let id = terms.unconverted(id);
    if depth > 12 || host.limited.contains(&id) {
        return false;
    }
    let grows = |operand| grows_freely(host, operand, depth + 1);
    match terms[id] {
        // What the runtime writes, such as a device's limits, is a bound itself.
        Term::Input(input) => {
            let input = terms.input(input);
            let before = host.runtime_calls_in(0..input.born).last();
            !input.name.is_empty()
                && !before.is_some_and(|call| {
                    matches!(call.1, HostEffect::QueryDevice | HostEffect::QueryProperties)
                })
        }
        Term::Binary { op: BinaryOp::Add | BinaryOp::Mul | BinaryOp::Max, left, right, .. } => {
            grows(left) || grows(right)
        }
        Term::Binary {
            op: BinaryOp::Sub | BinaryOp::Div | BinaryOp::Shl | BinaryOp::Shr,
            left,
            ..
        } => grows(left),
        Term::Select { then, otherwise, .. } => grows(then) || grows(otherwise),
        _ => false,
    }
}
