//! Products that are computed in 32 bits and may need more.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use gpulint_ir::{BinaryOp, FunctionId, Name, Special, Type, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::Place;
use crate::launch::Launch;
use crate::trace::{At, EventKind, Trace};
use crate::value::term::{Term, TermId};

/// The bound of a size of which nothing is known.
const UNBOUNDED: f64 = i32::MAX as f64;
/// Multiplying by less than this, as by a block or tile size, overflows only where the other factor
/// is itself close to the limit.
const SMALL: f64 = 1025.0;
const MOST_DEPTH: u32 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Product {
    /// The multiplication.
    pub place: Place,
    pub function: FunctionId,
    /// Where its result becomes 64 bits wide.
    pub widened: Place,
    /// Whether a cast that the user wrote widens it.
    pub is_cast: bool,
    pub is_signed: bool,
    /// Whether a real problem is likely to need more than 32 bits here, and the code around it to use them.
    pub is_at_risk: bool,
    pub overflow: Overflow,
    /// The run-time values among its factors.
    pub factors: Vec<Name>,
}

/// What it means for the program when a product does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// All arithmetic up to the widening is signed, so no correct program overflows.
    Undefined,
    /// It wraps, but gives an offset or a size, which is not meant to.
    Wraps,
    /// It wraps, and the program may rely on that, as a hash or `(u - 1) * n + n` does.
    Meant,
}

/// `launch` is `None` on the host.
pub(crate) fn widened_products(trace: &Trace, launch: Option<&Launch>) -> Vec<Product> {
    let narrowed = OnceCell::new();
    let is_narrowed = |term| narrowed.get_or_init(|| narrowed_again(trace)).contains(&term);
    Search::new(trace, launch).gather(|term| match term {
        Term::Convert { from, source: Type::I32, to: Type::I64, .. } if !is_narrowed(term) => {
            Some(from)
        }
        _ => None,
    })
}

/// The operands of 64-bit sums and products that end up in 32 bits, as in `int bytes = n * sizeof(T)`
/// or in the shared memory of a launch.
fn narrowed_again(trace: &Trace) -> FxHashSet<Term> {
    let terms = &trace.terms;
    let shared_sizes = trace.events.iter().filter_map(|event| match &event.kind {
        EventKind::Launch(launch) => Some(terms[launch.shared_bytes.term]),
        _ => None,
    });
    let mut narrowed: FxHashSet<Term> = shared_sizes.collect();
    for node in terms.nodes().iter().rev() {
        match node.term {
            Term::Convert { from, source: Type::I64, to: Type::I32, .. }
                if matches!(terms[from], Term::Binary { .. }) =>
            {
                narrowed.insert(terms[from]);
            }
            Term::Binary {
                op: BinaryOp::Add | BinaryOp::Mul, ty: Type::I64, left, right, ..
            } if narrowed.contains(&node.term) => {
                narrowed.extend([terms[left], terms[right]]);
            }
            _ => {}
        }
    }
    narrowed
}

pub(super) fn narrow_offsets(trace: &Trace, launch: &Launch) -> Vec<Product> {
    let terms = &trace.terms;
    let is_global = |base| {
        let starts = std::iter::successors(Some(base), |&id| match terms[id] {
            Term::Index { base, .. } => Some(base),
            _ => None,
        });
        matches!(starts.take(16).last().map(|start| terms[start]), Some(Term::Input(_)))
    };
    let mut found = Search::new(trace, Some(launch)).gather(|term| match term {
        Term::Index { base, index, ty: Type::I32, .. }
            if terms.node(index).unknowns != 0 && is_global(base) =>
        {
            Some(index)
        }
        _ => None,
    });
    found.retain(|product| !product.factors.is_empty());
    found
}

struct Search<'a> {
    trace: &'a Trace,
    launch: Option<&'a Launch>,
    /// The greatest constant that each term is compared with, which a guard or an assertion keeps.
    limits: OnceCell<FxHashMap<TermId, f64>>,
    extents: OnceCell<FxHashSet<TermId>>,
}

impl<'a> Search<'a> {
    fn new(trace: &'a Trace, launch: Option<&'a Launch>) -> Self {
        Self { trace, launch, limits: OnceCell::new(), extents: OnceCell::new() }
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

    /// `widens` gives the 32-bit operand of a term that makes 64 bits of it.
    fn gather(&self, widens: impl Fn(Term) -> Option<TermId>) -> Vec<Product> {
        let terms = &self.trace.terms;
        let mut found: BTreeMap<At, Product> = BTreeMap::new();
        let (mut products, mut latest_places) = (FxHashMap::default(), FxHashMap::default());
        let mut repeats = terms.repeats.iter().peekable();
        let mut firsts = (0..terms.nodes().len()).map(TermId::new).peekable();
        let in_order = std::iter::from_fn(|| {
            match repeats.next_if(|it| firsts.peek().is_none_or(|&next| it.before <= next)) {
                Some(repeat) => Some((repeat.term, repeat.at)),
                None => firsts.next().map(|id| (id, terms.node(id).at)),
            }
        });
        for (id, place) in in_order {
            let node = terms.node(id);
            if place != node.at {
                latest_places.insert(id, place);
            }
            let Some(narrow) = widens(node.term) else { continue };
            let Some(product) = self.large_product(narrow, 0, &mut products) else { continue };
            let at = latest_places.get(&product).copied().unwrap_or(terms.node(product).at);
            found.entry(at).or_insert_with(|| Product {
                place: self.trace.place(at),
                function: self.trace.frames[at.frame.index()].function,
                widened: self.trace.place(place),
                is_signed: matches!(terms[product], Term::Binary { signed: true, .. }),
                is_at_risk: matches!(node.term, Term::Convert { .. })
                    && self.is_at_risk(id, narrow),
                is_cast: matches!(node.term, Term::Convert { implicit: false, .. }),
                overflow: self.overflow(product, narrow, node.term),
                factors: terms.unknown_names(product),
            });
        }
        found.into_values().collect()
    }

    /// A divisor is the size of some axes, and not of a whole array. So, on the host, is a product of two
    /// sizes.
    fn is_at_risk(&self, widened: TermId, narrow: TermId) -> bool {
        let terms = &self.trace.terms;
        let uses =
            || terms.nodes().iter().filter(|node| node.term.operands().any(|it| it == widened));
        let divides_by_it = |term| matches!(term, Term::Binary { op: BinaryOp::Div | BinaryOp::Rem, right, .. } if right == widened);
        let is_divisor = uses().next().is_some() && uses().all(|node| divides_by_it(node.term));
        !is_divisor
            && (self.launch.is_some() || self.degree(narrow, 0) >= 3 && self.reaches_gpu(widened))
    }

    /// The most run-time values that are multiplied together.
    fn degree(&self, id: TermId, depth: u32) -> u32 {
        let terms = &self.trace.terms;
        let of = |operand| self.degree(operand, depth + 1);
        match terms[id] {
            _ if terms.node(id).is_constant => 0,
            _ if depth > MOST_DEPTH => 1,
            Term::Binary { op: BinaryOp::Mul, left, right, .. } => of(left) + of(right),
            Term::Binary { op: BinaryOp::Add | BinaryOp::Max, left, right, .. } => {
                of(left).max(of(right))
            }
            Term::Convert { from, .. } => of(from),
            _ => 1,
        }
    }

    /// Whether a kernel gets the value in 64 bits, or it is the whole size of an allocation or a copy. One
    /// that is only multiplied by a `sizeof` is not: the kernels that follow mostly index in 32 bits anyway.
    fn reaches_gpu(&self, widened: TermId) -> bool {
        let terms = &self.trace.terms;
        let is_narrowed =
            |id| matches!(terms[id], Term::Convert { source: Type::I64, to: Type::I32, .. });
        let holds_it = |id| !is_narrowed(id) && terms.parts(id).any(|part| part == widened);
        self.trace.events.iter().any(|event| match &event.kind {
            EventKind::Launch(launch) => {
                launch.arguments.iter().flatten().any(|cell| holds_it(cell.value.term))
            }
            EventKind::Call(call)
                if call.callee.library.is_runtime() && call.callee.effect.takes_size() =>
            {
                call.arguments.iter().any(|size| size.term == widened)
            }
            _ => false,
        })
    }

    /// `narrow` is the 32-bit value that holds `product`, and the operand of `widening`.
    fn overflow(&self, product: TermId, narrow: TermId, widening: Term) -> Overflow {
        let terms = &self.trace.terms;
        let is_unsigned_difference =
            |part| matches!(terms[part], Term::Binary { op: BinaryOp::Sub, signed: false, .. });
        if self.is_signed_down_to(product, narrow, 0)
            && !matches!(widening, Term::Convert { signed: false, .. })
        {
            Overflow::Undefined
        } else if self.extents().contains(&narrow)
            && !terms.parts(product).any(is_unsigned_difference)
        {
            Overflow::Wraps
        } else {
            Overflow::Meant
        }
    }

    /// Whether `product` is a part of `id` under signed operations alone.
    fn is_signed_down_to(&self, product: TermId, id: TermId, depth: u32) -> bool {
        let Term::Binary { ty: Type::I32, signed: true, left, right, .. } = self.trace.terms[id]
        else {
            return false;
        };
        let holds_it =
            |operand| depth < MOST_DEPTH && self.is_signed_down_to(product, operand, depth + 1);
        id == product || holds_it(left) || holds_it(right)
    }

    /// The terms that sums and products make into an offset, or into a size that the host allocates,
    /// copies or sets.
    fn extents(&self) -> &FxHashSet<TermId> {
        let terms = &self.trace.terms;
        self.extents.get_or_init(|| {
            let sizes = self.trace.events.iter().filter_map(|event| match &event.kind {
                EventKind::Call(call) if call.callee.effect.takes_size() => Some(&call.arguments),
                _ => None,
            });
            let mut extents: FxHashSet<TermId> = sizes.flatten().map(|size| size.term).collect();
            for (index, node) in terms.nodes().iter().enumerate().rev() {
                match node.term {
                    Term::Index { index, .. } => _ = extents.insert(index),
                    Term::Convert { .. }
                    | Term::Binary { op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, .. }
                        if extents.contains(&TermId::new(index)) =>
                    {
                        extents.extend(node.term.operands());
                    }
                    _ => {}
                }
            }
            extents
        })
    }

    /// The innermost product that may overflow, in a 32-bit sum or product.
    fn large_product(
        &self,
        id: TermId,
        depth: u32,
        known: &mut FxHashMap<TermId, Option<TermId>>,
    ) -> Option<TermId> {
        let terms = &self.trace.terms;
        if depth > MOST_DEPTH || terms.node(id).is_constant {
            return None;
        }
        if let Some(&product) = known.get(&id) {
            return product;
        }
        let product = match terms[id] {
            // What is subtracted is no larger than the rest, as in the remainder `n - q * d`.
            Term::Convert { from, source: Type::I32, to: Type::I32, .. }
            | Term::Binary { op: BinaryOp::Sub, ty: Type::I32, left: from, .. } => {
                self.large_product(from, depth + 1, known)
            }
            Term::Binary {
                op: op @ (BinaryOp::Add | BinaryOp::Mul),
                ty: Type::I32,
                left,
                right,
                ..
            } => {
                let inner = [left, right]
                    .into_iter()
                    .find_map(|operand| self.large_product(operand, depth + 1, known));
                inner.or((op == BinaryOp::Mul && self.may_overflow(left, right)).then_some(id))
            }
            _ => None,
        };
        *known.entry(id).or_insert(product)
    }

    fn may_overflow(&self, left: TermId, right: TermId) -> bool {
        let terms = &self.trace.terms;
        // `blockIdx.y * gridDim.x` only numbers the blocks.
        let is_data = |part| match terms[part] {
            Term::Input(input) => !terms.input(input).name.starts_with("gridDim."),
            term => matches!(term, Term::Int(_) | Term::Counter(_) | Term::Loaded(_)),
        };
        let bounds = [left, right].map(|factor| self.bound(factor, 0));
        bounds[0].min(bounds[1]) >= SMALL
            && bounds[0] * bounds[1] > UNBOUNDED
            && terms.parts(left).chain(terms.parts(right)).any(is_data)
    }

    /// The most that a factor may be.
    fn bound(&self, id: TermId, depth: u32) -> f64 {
        let terms = &self.trace.terms;
        let of = |operand| if depth < MOST_DEPTH { self.bound(operand, depth + 1) } else { 1.0 };
        let bound = match terms[id] {
            Term::Int(number) => (number as f64).abs(),
            Term::Input(input) if terms.input(input).is_known => {
                (terms.input(input).number as f64).abs()
            }
            Term::Input(input) if terms.input(input).ty.bytes() < 4 => 256.0,
            Term::Input(input) if terms.input(input).is_device_property() => 1024.0,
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
