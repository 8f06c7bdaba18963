//! Operations that take dozens of instructions where a few would do.

use std::collections::BTreeMap;

use gpulint_ir::{BinaryOp, Intrinsic, Name, Special, Type};

use crate::facts::Place;
use crate::trace::{At, EventKind, Trace};
use crate::value::term::Term;

#[derive(Clone, Debug, PartialEq)]
pub enum SlowMath {
    /// `pow` with a constant exponent that is a small whole number, or a half.
    Power { place: Place, function: Name, exponent: f64 },
    /// An integer `/` or `%` by a run-time value, of another dividend on each trip of a loop.
    Division { place: Place, is_remainder: bool },
    /// `x / sqrtf(y)`, where the build does not already make it `rsqrtf`.
    RootDivision { place: Place, root: Place },
}

impl SlowMath {
    /// The slow operations; the first is the one to report.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        let (place, other) = match self {
            Self::Power { place, .. } | Self::Division { place, .. } => (place, None),
            Self::RootDivision { place, root } => (place, Some(root)),
        };
        std::iter::once(place).chain(other)
    }
}

pub(super) fn gather(trace: &Trace, is_fast_math: bool) -> Vec<SlowMath> {
    let mut found = BTreeMap::new();
    note_powers(trace, &mut found);
    note_divisions(trace, &mut found);
    for node in trace.terms.nodes().iter().filter(|_| !is_fast_math) {
        if let Term::Binary { op: BinaryOp::Div, ty: Type::F32, right, .. } = node.term
            && let root = trace.terms.node(right)
            && matches!(root.term, Term::Call(Intrinsic::Sqrt, ..))
        {
            found.entry(node.at).or_insert_with(|| SlowMath::RootDivision {
                place: trace.place(node.at),
                root: trace.place(root.at),
            });
        }
    }
    found.into_values().collect()
}

fn note_powers(trace: &Trace, found: &mut BTreeMap<At, SlowMath>) {
    for event in &trace.events {
        let EventKind::Math(call) = &event.kind else { continue };
        let (Intrinsic::Pow, [base, exponent]) = (call.intrinsic, &call.arguments[..]) else {
            continue;
        };
        let is_literal = trace.terms.node(exponent.term).is_constant
            && !exponent.origin.rolled
            && !base.origin.is_exact();
        let number = exponent
            .exact_float()
            .or(exponent.exact().map(|number| number as f64))
            .filter(|_| is_literal);
        if let Some(exponent) = number.filter(|number| {
            number.abs() == 0.5 || (number.fract() == 0.0 && (1.0..=8.0).contains(&number.abs()))
        }) {
            found.entry(event.at).or_insert_with(|| SlowMath::Power {
                place: trace.place(event.at),
                function: call.name.clone(),
                exponent,
            });
        }
    }
}

fn note_divisions(trace: &Trace, found: &mut BTreeMap<At, SlowMath>) {
    let terms = &trace.terms;
    let mut divisions: BTreeMap<At, u32> = BTreeMap::new();
    for node in terms.nodes() {
        let Term::Binary { op: op @ (BinaryOp::Div | BinaryOp::Rem), ty, left, right, .. } =
            node.term
        else {
            continue;
        };
        // A block's place in its cluster is lowered as a division on each axis, but costs nothing.
        let divides_block = matches!(terms[left], Term::Special(Special::BlockIndex(_)));
        if ty.is_float()
            || terms.node(right).is_constant
            || terms[terms.unconverted(right)] == Term::Special(Special::WarpSize)
            || divides_block
        {
            continue;
        }
        let count = divisions.entry(node.at).or_default();
        *count += 1;
        if *count == 2 {
            found.insert(
                node.at,
                SlowMath::Division {
                    place: trace.place(node.at),
                    is_remainder: op == BinaryOp::Rem,
                },
            );
        }
    }
}
