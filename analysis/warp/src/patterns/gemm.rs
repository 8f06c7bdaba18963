//! Recognises a dense matrix product: a sum, over a loop, of an element of a row that one index picks
//! times an element of a column that another index picks.

use std::collections::BTreeMap;

use gpulint_ir::{BinaryOp, Special};
use rustc_hash::FxHashSet;

use crate::facts::Place;
use crate::kernel::Kernel;
use crate::trace::{At, Event, EventKind, Trace};
use crate::value::algebra::{Algebra, Polynomial, sum};
use crate::value::term::{Term, TermId, Terms};

/// Fewer products than this are a formula, not a loop.
const FEWEST_PRODUCTS: usize = 4;

pub(super) fn find(kernel: &Kernel, trace: &Trace) -> Option<Place> {
    // Attention and other fused kernels are more than a library's matrix product can replace.
    let is_fused =
        |event: &Event| matches!(event.kind, EventKind::Math(_) | EventKind::Exchange { .. });
    if trace.events.iter().any(is_fused) {
        return None;
    }
    let terms = &trace.terms;
    let factors = |id: TermId| match terms[id] {
        Term::Binary { op: BinaryOp::Mul, left, right, .. } => {
            Some([loaded_from(terms, left)?, loaded_from(terms, right)?])
        }
        Term::Call(intrinsic, left, right) if intrinsic.is_product() => {
            Some([loaded_from(terms, left)?, loaded_from(terms, right)?])
        }
        _ => None,
    };
    let mut products: BTreeMap<At, Vec<[TermId; 2]>> = BTreeMap::new();
    for (index, node) in terms.nodes().iter().enumerate() {
        let addresses = match node.term {
            Term::Binary { op: BinaryOp::Add, left, right, .. } => factors(right).or(factors(left)),
            Term::Call(..) => factors(TermId::new(index)),
            _ => None,
        };
        if let Some(addresses) = addresses {
            products.entry(node.at).or_default().push(addresses);
        }
    }
    let algebra = Algebra::new(terms, kernel.launch.block);
    let found = products.iter().find(|(_, steps)| is_row_by_column(terms, &algebra, steps));
    found.map(|(&at, _)| trace.place(at))
}

/// Whether the addresses of the two factors, trip by trip, walk along a row and down a column.
fn is_row_by_column(terms: &Terms, algebra: &Algebra, steps: &[[TermId; 2]]) -> bool {
    if steps.len() < FEWEST_PRODUCTS {
        return false;
    }
    let first = steps[0];
    let Some(later) = steps.iter().find(|later| later[0] != first[0] && later[1] != first[1])
    else {
        return false;
    };
    let indices = [0, 1].map(|side| {
        let (first, later) = (algebra.expand(first[side])?, algebra.expand(later[side])?);
        picking_indices(terms, &first, &sum(later, &first, -1)?)
    });
    let [Some(rows), Some(columns)] = indices else { return false };
    // In a matrix-vector product or a dot product, one side has no index of its own.
    !rows.is_subset(&columns) && !columns.is_subset(&rows)
}

/// The address that a value was read from, through conversions.
fn loaded_from(terms: &Terms, mut id: TermId) -> Option<TermId> {
    for _ in 0..3 {
        match terms[id] {
            Term::Loaded(address) => return Some(address),
            Term::Convert { from, .. }
            | Term::Call(_, from, TermId::UNDEFINED)
            | Term::Bits(from) => id = from,
            _ => break,
        }
    }
    None
}

/// The thread and block indices in an address that moves by `step` on each trip. `None` if data picks
/// it, as in a sparse product, or if it slides along one of them, as in a convolution.
fn picking_indices(
    terms: &Terms,
    address: &Polynomial,
    step: &Polynomial,
) -> Option<FxHashSet<TermId>> {
    let is_data =
        |&factor: &TermId| matches!(terms[factor], Term::Loaded(_)) || terms[factor].is_opaque();
    let is_index = |&factor: &TermId| {
        terms.node(factor).is_per_thread
            || terms
                .parts(factor)
                .any(|part| matches!(terms[part], Term::Special(Special::BlockIndex(_))))
    };
    let slides = address.iter().any(|(factors, coefficient)| {
        let rest: Vec<TermId> =
            factors.iter().copied().filter(|factor| !is_index(factor)).collect();
        rest.len() < factors.len() && step.get(&rest) == Some(coefficient)
    });
    let is_regular = !slides && !address.keys().chain(step.keys()).flatten().any(is_data);
    is_regular.then(|| address.keys().flatten().copied().filter(is_index).collect())
}
