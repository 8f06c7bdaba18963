//! What the conditions on the way to a launch say about one of its unknown arguments.

use gpulint_ir::{BinaryOp, Type, UnaryOp};

use super::choices::implied;
use crate::launch::Bounds;
use crate::trace::{PathId, Trace};
use crate::value::term::{Term, TermId, Terms};

pub(super) fn on_path(trace: &Trace, path: PathId, unknown: TermId) -> Bounds {
    let mut bounds = Bounds::default();
    if let Term::Binary { op, left, right, .. } = trace.terms[unknown] {
        for limit in [left, right].map(|operand| trace.terms[operand]) {
            match (op, limit) {
                (BinaryOp::Max, Term::Int(least)) => bounds.least = least,
                (BinaryOp::Min, Term::Int(most)) => bounds.most = most,
                _ => {}
            }
        }
    }
    // The test of a loop speaks of one trip, and the launch stands for all.
    for side in trace.conditions(path).filter(|side| !side.leaves_loop) {
        narrow(&trace.terms, &mut bounds, unknown, side.condition, side.holds);
    }
    if bounds.contains(bounds.nearest(0)) { bounds } else { Bounds::default() }
}

fn narrow(terms: &Terms, bounds: &mut Bounds, unknown: TermId, condition: TermId, holds: bool) {
    let condition = terms.unconverted(condition);
    let constant = |id| match terms[terms.unconverted(id)] {
        Term::Int(number) => Some(number),
        _ => None,
    };
    if let Some(parts) = implied(terms, condition, holds) {
        return parts.into_iter().for_each(|part| narrow(terms, bounds, unknown, part, holds));
    }
    let Term::Binary { op, signed, left, right, .. } = terms[condition] else {
        if let Term::Unary(UnaryOp::Not, Type::Bool, inner) = terms[condition] {
            narrow(terms, bounds, unknown, inner, !holds);
        }
        return;
    };
    let (subject, op, number) = match (constant(left), constant(right)) {
        (_, Some(number)) => (left, op, number),
        (Some(number), _) => (right, op.mirrored(), number),
        _ => return,
    };
    if matches!(op, BinaryOp::Eq | BinaryOp::Ne) && number == 0 {
        return narrow(terms, bounds, unknown, subject, holds == (op == BinaryOp::Ne));
    }
    if terms.unconverted(subject) != unknown || (!signed && number < 0) {
        return;
    }
    match if holds { op } else { op.negated() } {
        BinaryOp::Lt => bounds.most = bounds.most.min(number.saturating_sub(1)),
        BinaryOp::Le => bounds.most = bounds.most.min(number),
        BinaryOp::Gt => bounds.least = bounds.least.max(number.saturating_add(1)),
        BinaryOp::Ge => bounds.least = bounds.least.max(number),
        // These are the whole condition, and it is zero.
        BinaryOp::Rem if !holds && number > 0 => {
            bounds.multiple_of = bounds.multiple_of.max(number)
        }
        BinaryOp::And if !holds && number > 0 => {
            bounds.multiple_of = bounds.multiple_of.max(1 << number.trailing_ones().min(32));
        }
        _ => {}
    }
}
