//! How large the integers of a run may be, going by their terms.

use std::cell::OnceCell;

use gpulint_ir::{BinaryOp, Special, Type, UnaryOp};
use rustc_hash::FxHashMap;

use crate::launch::Launch;
use crate::trace::Trace;
use crate::value::term::{Term, TermId};

/// The bound of a size of which nothing is known.
pub(super) const UNBOUNDED: f64 = i32::MAX as f64;
pub(super) const MOST_DEPTH: u32 = 8;

pub(super) struct Magnitudes<'a> {
    trace: &'a Trace,
    /// `None` on the host.
    launch: Option<&'a Launch>,
    /// The greatest constant that each term is compared with, which a guard or an assertion keeps.
    limits: OnceCell<FxHashMap<TermId, f64>>,
}

impl<'a> Magnitudes<'a> {
    pub fn new(trace: &'a Trace, launch: Option<&'a Launch>) -> Self {
        Self { trace, launch, limits: OnceCell::new() }
    }

    fn limit(&self, id: TermId) -> Option<f64> {
        let terms = &self.trace.terms;
        let gather = || {
            let mut limits: FxHashMap<TermId, f64> = FxHashMap::default();
            let mut equal: FxHashMap<TermId, Vec<f64>> = FxHashMap::default();
            for node in terms.nodes() {
                use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
                if let Term::Binary { op: Eq | Ne, left, right, .. } = node.term
                    && let Term::Int(choice @ 1..) = terms[right]
                {
                    equal.entry(terms.unconverted(left)).or_default().push(choice as f64);
                }
                if let Term::Binary { op: Lt | Le | Gt | Ge, left, right, .. } = node.term
                    && let Term::Int(limit @ 2..) = terms[right]
                {
                    let known = limits.entry(terms.unconverted(left)).or_default();
                    *known = known.max(limit as f64);
                }
            }
            // A value that is tested against several constants is taken to be one of them.
            for (term, choices) in equal.into_iter().filter(|(_, choices)| choices.len() > 1) {
                limits.entry(term).or_insert(choices.into_iter().fold(0.0, f64::max));
            }
            limits
        };
        self.limits.get_or_init(gather).get(&id).copied()
    }

    /// Whether a 64-bit value may need more than 32 bits: it is given in 64, or is a product of sizes.
    pub fn is_wide(&self, id: TermId, depth: u32) -> bool {
        let terms = &self.trace.terms;
        let of = |operand| self.is_wide(operand, depth + 1);
        let is_large = |factors: [TermId; 2]| {
            factors.iter().all(|&factor| !terms.node(factor).is_constant)
                && self.bound(factors[0], 0) * self.bound(factors[1], 0) > UNBOUNDED
        };
        if depth > MOST_DEPTH || self.limit(id).is_some_and(|limit| limit <= u32::MAX.into()) {
            return false;
        }
        match terms[id] {
            Term::Input(input) => {
                let input = terms.input(input);
                input.ty == Type::I64
                    && !input.is_device_property()
                    && if input.is_known { input.number } else { input.bounds.most }
                        > u32::MAX.into()
            }
            Term::Loaded(_) => true,
            Term::Counter(inner) | Term::Convert { from: inner, source: Type::I64, .. } => {
                of(inner)
            }
            Term::Select { then, otherwise, .. } => of(then) || of(otherwise),
            Term::Binary { op, ty: Type::I64, left, right, .. } => match op {
                BinaryOp::Add | BinaryOp::Max => of(left) || of(right),
                BinaryOp::Mul => of(left) || of(right) || is_large([left, right]),
                BinaryOp::Sub => of(left) && terms.node(right).is_constant,
                BinaryOp::Div => of(left) && matches!(terms[right], Term::Int(1..=16)),
                _ => false,
            },
            _ => false,
        }
    }

    /// The most that a factor may be.
    pub fn bound(&self, id: TermId, depth: u32) -> f64 {
        let terms = &self.trace.terms;
        let of = |operand| if depth < MOST_DEPTH { self.bound(operand, depth + 1) } else { 1.0 };
        let bound = match terms[id] {
            Term::Int(number) => (number as f64).abs(),
            Term::Input(input) if terms.input(input).is_known => {
                (terms.input(input).number as f64).abs()
            }
            Term::Input(input) if terms.input(input).ty.bytes() < 4 => 256.0,
            Term::Input(input) if terms.input(input).is_device_property() => 1024.0,
            Term::Input(input) if terms.input(input).bounds.most > 0 => {
                terms.input(input).bounds.most as f64
            }
            Term::Input(_) | Term::Counter(_) | Term::Loaded(_) => UNBOUNDED,
            Term::Special(Special::BlockIndex(axis) | Special::GridSize(axis)) => self
                .launch
                .and_then(|launch| launch.grid[usize::from(axis)])
                .map_or(UNBOUNDED, f64::from),
            Term::Special(Special::ThreadIndex(axis) | Special::BlockSize(axis)) => {
                self.launch.map_or(1, |launch| launch.block[usize::from(axis)]).into()
            }
            Term::Convert { from, source, .. } if !source.is_float() => {
                of(from).min(2f64.powi(8 * source.bytes() as i32))
            }
            Term::Unary(UnaryOp::Negate | UnaryOp::Abs, _, from) => of(from),
            Term::Select { then, otherwise, .. } => of(then).max(of(otherwise)),
            Term::Binary { op, left, right, .. } => match (op, terms[right]) {
                (BinaryOp::Add, _) => of(left) + of(right),
                (BinaryOp::Mul, _) => of(left) * of(right),
                (BinaryOp::Max, _) => of(left).max(of(right)),
                (BinaryOp::Min | BinaryOp::And | BinaryOp::Rem, _) => of(left).min(of(right)),
                (BinaryOp::Div, Term::Int(divisor @ 1..)) => of(left) / divisor as f64,
                (BinaryOp::Sub | BinaryOp::Div | BinaryOp::Shr | BinaryOp::Shl, _) => of(left),
                _ => 1.0,
            },
            _ => 1.0,
        };
        bound.min(self.limit(id).unwrap_or(UNBOUNDED)).min(UNBOUNDED)
    }
}
