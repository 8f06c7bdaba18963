//! The axes of a grid that are a quotient which is rounded down.

use gpulint_ir::{BinaryOp, KernelId, Name};

use super::calls::HostTrace;
use crate::facts::Place;
use crate::trace::LaunchEvent;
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
