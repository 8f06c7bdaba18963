//! The distance between the addresses of neighbouring threads, in the user's own terms.
//!
//! The address's term is differentiated by the thread's number. The result is believed only if, with
//! this run's numbers put in, it is the distance that the lanes really have.

use gpulint_ir::{BinaryOp, Name, Special};

use super::Kernel;
use super::price::Tally;
use crate::facts::{Sample, Stride};
use crate::trace::{EventKind, Trace};
use crate::value::algebra::{Algebra, Polynomial};
use crate::value::term::{Node, Term, TermId};

pub(super) fn of(kernel: &Kernel, trace: &Trace, tally: &Tally, sample: &Sample) -> Option<Stride> {
    let bytes = common_distance(sample)?;
    let request = &tally.request;
    if bytes.unsigned_abs() <= request.width.into() {
        return Some(Stride::Bytes(bytes));
    }
    let algebra = Algebra::new(&trace.terms, kernel.launch.block);
    let slope =
        algebra.slope(request.address.term).filter(|slope| algebra.number(slope) == Some(bytes));
    if slope.as_ref().is_some_and(|slope| slope.keys().all(Vec::is_empty)) {
        return Some(Stride::Bytes(bytes));
    }
    let symbolic = slope.and_then(|slope| {
        let element = i64::from(request.ty.bytes().max(request.width));
        let element = if slope.values().all(|factor| factor % element == 0) { element } else { 1 };
        let may_be_one = lone_stride(kernel, trace, tally, &slope, element, &algebra);
        Some(Stride::Symbolic {
            elements: algebra.text(&slope, element)?,
            element_bytes: element as u32,
            may_be_one,
        })
    });
    // A number that comes from a stand-in means nothing to the user.
    let is_real = tally.origin.is_exact() || bytes.unsigned_abs() < 128;
    symbolic.or(is_real.then_some(Stride::Bytes(bytes)))
}

/// The distance that most neighbouring lanes have.
fn common_distance(sample: &Sample) -> Option<i64> {
    let distances =
        sample.offsets.windows(2).filter_map(|pair| Some(pair[1]?.wrapping_sub(pair[0]?)));
    let mut distances: Vec<i64> = distances.collect();
    distances.sort_unstable();
    let median = *distances.get(distances.len() / 2)?;
    (2 * distances.iter().filter(|&&distance| distance == median).count() > distances.len())
        .then_some(median)
}

/// The name of an unknown that is the whole stride and nothing else, like `incx` in `x[i * incx]`.
///
/// A row length is no such stride: it bounds an index, or another index runs along the row.
fn lone_stride(
    kernel: &Kernel,
    trace: &Trace,
    tally: &Tally,
    slope: &Polynomial,
    element: i64,
    algebra: &Algebra,
) -> Option<Name> {
    let (factors, &coefficient) = slope.first_key_value().filter(|_| slope.len() == 1)?;
    let &[stride] = &factors[..] else { return None };
    let input = trace.terms.input(algebra.input(stride)?);
    if input.is_known || !input.bounds.contains(1) || coefficient != element {
        return None;
    }
    let terms = &trace.terms;
    let is_stride = |term| terms.unconverted(term) == stride;
    // A block one thread wide that tests `threadIdx.x < width` is meant for rows of one element.
    let is_only_thread = |term| matches!(terms[terms.unconverted(term)], Term::Special(Special::ThreadIndex(axis)) if kernel.launch.block[usize::from(axis)] == 1);
    let is_one_column = |node: &Node| matches!(node.term, Term::Binary { op: BinaryOp::Lt | BinaryOp::Ge, left, right, .. } if is_stride(right) && is_only_thread(left));
    let walks = trace.events.iter().any(|event| matches!(event.kind, EventKind::Loop(_)));
    if !walks && terms.nodes().iter().any(is_one_column) {
        return Some(input.name.clone());
    }
    let bounds_an_index = terms.nodes().iter().any(|node| match node.term {
        Term::Binary { op: BinaryOp::Div | BinaryOp::Rem, right, .. } => is_stride(right),
        // `incx > 0` and `incx == 1` ask about the stride itself; a loop starts with `0 < n`.
        Term::Binary { op: BinaryOp::Lt | BinaryOp::Le, right, .. } => is_stride(right),
        Term::Binary { op: BinaryOp::Gt | BinaryOp::Ge, left, right, .. } => {
            (is_stride(left) || is_stride(right))
                && terms.node(left).is_per_thread != terms.node(right).is_per_thread
        }
        _ => false,
    });
    let along_row = |address| {
        let mut rest = algebra.expand(address)?;
        rest.retain(|factors, _| !factors.contains(&stride));
        Some(rest)
    };
    let own = along_row(tally.request.address.term)?;
    // An index with a stride of its own, as in `x[row * pitch + i * step]`, does not show that `step`
    // is more than 1.
    let is_input = |&factor: &TermId| matches!(terms[factor], Term::Input(_) | Term::Address(_));
    let runs_along = |factors: &Vec<TermId>| !factors.iter().any(is_input);
    let has_index = own.keys().any(|factors| !factors.is_empty() && runs_along(factors));
    let at = trace.events[tally.event].at;
    let next =
        trace.events[tally.event + 1..].iter().take(2_000).find_map(|event| match &event.kind {
            EventKind::Request(next)
                if event.at == at && next.operation == tally.request.operation =>
            {
                Some(next.address.term)
            }
            _ => None,
        });
    let moves_along =
        next.and_then(along_row).is_some_and(|next| next.get(&[][..]) != own.get(&[][..]));
    (!bounds_an_index && !has_index && !moves_along).then(|| input.name.clone())
}
