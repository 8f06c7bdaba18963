//! Bounds guards on the thread's number in the grid, which tell what grid the kernel expects.

use gpulint_ir::{BinaryOp, BranchKind, Name, Op, Special};

use crate::facts::Place;
use crate::kernel::Kernel;
use crate::trace::{Event, EventKind, Trace};
use crate::value::algebra::{Algebra, Polynomial};
use crate::value::term::{Term, Terms};

/// Guards come before the work that they guard, so only the start of a trace is searched.
const MOST_EVENTS: usize = 400;
const MOST_GUARDS: usize = 8;

/// `i < n`, where `i` is `items_per_thread * (blockIdx * blockDim + threadIdx)` along one axis, in a
/// kernel that does not stride over the grid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoundsGuard {
    pub place: Place,
    pub axis: u8,
    pub items_per_thread: u32,
    /// The parameter or field that is the bound.
    pub argument: Option<Name>,
    /// The bound, where it is a constant or the launch gives it.
    pub limit: Option<i64>,
}

pub(super) fn gather(kernel: &Kernel, trace: &Trace) -> Vec<BoundsGuard> {
    let algebra = Algebra::new(&trace.terms, kernel.launch.block);
    let events = trace.events.iter().take(MOST_EVENTS);
    events.filter_map(|event| guard(kernel, trace, &algebra, event)).take(MOST_GUARDS).collect()
}

fn guard(kernel: &Kernel, trace: &Trace, algebra: &Algebra, event: &Event) -> Option<BoundsGuard> {
    let terms = &trace.terms;
    let EventKind::Branch { kind: BranchKind::If | BranchKind::Expression, condition, .. } =
        &event.kind
    else {
        return None;
    };
    let (index, bound) = match terms[condition.term] {
        Term::Binary { op: BinaryOp::Lt | BinaryOp::Ge, left, right, .. } => (left, right),
        Term::Binary { op: BinaryOp::Gt | BinaryOp::Le, left, right, .. } => (right, left),
        _ => return None,
    };
    let (argument, limit) = match terms[terms.unconverted(bound)] {
        Term::Input(id) => {
            let input = terms.input(id);
            (Some(input.name.clone()), input.is_known.then_some(input.number))
        }
        Term::Int(number) => (None, Some(number)),
        _ => return None,
    };
    let (axis, items_per_thread) = grid_index(terms, &algebra.expand(index)?, kernel.launch.block)
        .filter(|&(axis, _)| !reads_grid_size(kernel, axis))?;
    Some(BoundsGuard { place: trace.place(event.at), axis, items_per_thread, argument, limit })
}

/// The axis and the multiplier of an index that is a multiple of the thread's number in the grid.
fn grid_index(terms: &Terms, index: &Polynomial, block: [u32; 3]) -> Option<(u8, u32)> {
    if index.len() != 2 {
        return None;
    }
    let coefficient = |which| {
        index.iter().find_map(|(factors, &coefficient)| {
            matches!(factors[..], [only] if terms[only] == Term::Special(which))
                .then_some(coefficient)
        })
    };
    (0..3).find_map(|axis| {
        let items = coefficient(Special::ThreadIndex(axis)).filter(|&items| items > 0)?;
        let per_block = items.checked_mul(block[usize::from(axis)].into())?;
        let items = u32::try_from(items).ok()?;
        (coefficient(Special::BlockIndex(axis))? == per_block).then_some((axis, items))
    })
}

fn reads_grid_size(kernel: &Kernel, axis: u8) -> bool {
    kernel.instructions().any(
        |each| matches!(each.op, Op::Special { which, .. } if which == Special::GridSize(axis)),
    )
}
