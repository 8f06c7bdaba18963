//! Products that are computed in 32 bits and may need more.

use std::cell::OnceCell;

use gpulint_ir::{BinaryOp, FunctionId, Name, Special, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::magnitudes::{MOST_DEPTH, Magnitudes, UNBOUNDED};
use crate::facts::Place;
use crate::launch::Launch;
use crate::trace::{EventKind, Trace};
use crate::value::term::{Term, TermId};

/// Multiplying by less than this, as by a block or tile size, overflows only where the other factor
/// is itself close to the limit.
const SMALL: f64 = 1025.0;
const MOST_PRODUCTS: usize = 8;

type Products = SmallVec<[TermId; MOST_PRODUCTS]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Product {
    /// The multiplication.
    pub place: Place,
    pub function: FunctionId,
    pub kind: ProductKind,
    /// Where its result becomes 64 bits wide, or is divided.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProductKind {
    /// Of two large run-time values.
    Sizes,
    /// The same, as the dividend of a 32-bit division.
    Dividend,
    /// `blockIdx.x * blockDim.x`, in a grid that has a thread for each of a 64-bit count.
    ThreadIndex,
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

/// `launch` is `None` on the host. The products of one widening are together, the innermost first.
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
            // `int share = int64_t(block) * (a * b) / blocks` is wide only for the sake of the division.
            Term::Binary { op: BinaryOp::Div, ty: Type::I64, left, .. }
                if narrowed.contains(&node.term)
                    && matches!(terms[left], Term::Binary { op: BinaryOp::Mul, .. }) =>
            {
                narrowed.insert(terms[left]);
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
        matches!(
            starts.take(16).last().map(|start| terms[start]),
            Some(Term::Input(_) | Term::Loaded(_))
        )
    };
    let mut found = Search::new(trace, Some(launch)).gather(|term| match term {
        Term::Index { base, index, ty: Type::I32, .. }
            if terms.node(index).unknowns != 0 && is_global(base) =>
        {
            Some(index)
        }
        Term::Binary { op: BinaryOp::Div, ty: Type::I32, left, right, .. }
            if matches!(terms[left], Term::Binary { op: BinaryOp::Mul, .. })
                && !terms.node(right).is_constant =>
        {
            Some(left)
        }
        _ => None,
    });
    found.retain(|product| !product.factors.is_empty());
    found.dedup_by(|outer, inner| outer.widened == inner.widened);
    found
}

struct Search<'a> {
    trace: &'a Trace,
    launch: Option<&'a Launch>,
    magnitudes: Magnitudes<'a>,
    counted: OnceCell<FxHashSet<TermId>>,
    extents: OnceCell<FxHashSet<TermId>>,
    divisors: OnceCell<FxHashMap<TermId, bool>>,
}

impl<'a> Search<'a> {
    fn new(trace: &'a Trace, launch: Option<&'a Launch>) -> Self {
        let magnitudes = Magnitudes::new(trace, launch);
        Self {
            trace,
            launch,
            magnitudes,
            counted: OnceCell::new(),
            extents: OnceCell::new(),
            divisors: OnceCell::new(),
        }
    }

    /// `widens` gives the 32-bit operand of a term that makes 64 bits of it.
    fn gather(&self, widens: impl Fn(Term) -> Option<TermId>) -> Vec<Product> {
        let terms = &self.trace.terms;
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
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
            let mut large = self.large_products(narrow, 0, &mut products);
            let kind = match node.term {
                Term::Convert { .. } if large.is_empty() => {
                    large.extend(self.block_start(narrow, 0).filter(|_| self.is_counted(id)));
                    ProductKind::ThreadIndex
                }
                Term::Binary { .. } => {
                    large.retain(|product| *product == narrow);
                    ProductKind::Dividend
                }
                _ => ProductKind::Sizes,
            };
            for product in large {
                let at = latest_places.get(&product).copied().unwrap_or(terms.node(product).at);
                found.extend(seen.insert((at, place)).then(|| Product {
                    place: self.trace.place(at),
                    function: self.trace.frames[at.frame.index()].function,
                    kind,
                    widened: self.trace.place(place),
                    is_signed: matches!(terms[product], Term::Binary { signed: true, .. }),
                    is_at_risk: matches!(node.term, Term::Convert { .. })
                        && self.is_at_risk(id, narrow),
                    is_cast: matches!(node.term, Term::Convert { implicit: false, .. }),
                    overflow: self.overflow(product, narrow, node.term),
                    factors: terms.unknown_names(product),
                }));
            }
        }
        found
    }

    /// The product of `blockIdx.x` and a block or tile size, in a 32-bit sum or product.
    fn block_start(&self, id: TermId, depth: u32) -> Option<TermId> {
        let terms = &self.trace.terms;
        let Term::Binary {
            op: op @ (BinaryOp::Add | BinaryOp::Mul),
            ty: Type::I32,
            left,
            right,
            ..
        } = terms[id]
        else {
            return None;
        };
        let is_start = |block, size| {
            terms[block] == Term::Special(Special::BlockIndex(0))
                && self.magnitudes.bound(size, 0) >= 32.0
        };
        if op == BinaryOp::Mul && (is_start(left, right) || is_start(right, left)) {
            return Some(id);
        }
        let mut operands = [left, right].into_iter().filter(|_| depth < MOST_DEPTH);
        operands.find_map(|operand| self.block_start(operand, depth + 1))
    }

    /// Whether a 64-bit index is tested against a count that may pass 2^32, and the grid has to cover that
    /// count. One whose kernel reads `gridDim.x` can stride, and one with more axes counts only a part.
    fn is_counted(&self, widened: TermId) -> bool {
        use BinaryOp::{Add, Ge, Gt, Le, Lt, Mul};
        let terms = &self.trace.terms;
        let gather = || {
            let mut counted = FxHashSet::default();
            if self.launch.is_none_or(|launch| launch.grid != [None, Some(1), Some(1)])
                || terms.inputs.iter().any(|input| &*input.name == "gridDim.x")
            {
                return counted;
            }
            for (index, node) in terms.nodes().iter().enumerate().rev() {
                let Term::Binary { op, ty: Type::I64, left, right, .. } = node.term else {
                    continue;
                };
                let is_count = |id| terms.node(id).unknowns != 0 && self.magnitudes.is_wide(id, 0);
                match op {
                    Lt | Le | Gt | Ge if is_count(right) => _ = counted.insert(left),
                    Lt | Le | Gt | Ge if is_count(left) => _ = counted.insert(right),
                    Add | Mul if counted.contains(&TermId::new(index)) => {
                        let is_small = |id| terms.node(id).unknowns == 0;
                        counted.extend(is_small(right).then_some(left));
                        counted.extend(is_small(left).then_some(right));
                    }
                    _ => {}
                }
            }
            counted
        };
        self.counted.get_or_init(gather).contains(&widened)
    }

    /// A divisor is the size of some axes, and not of a whole array. So, on the host, is a product of two
    /// sizes.
    fn is_at_risk(&self, widened: TermId, narrow: TermId) -> bool {
        let terms = &self.trace.terms;
        // For each widened value, whether every use divides by it.
        let divisors = self.divisors.get_or_init(|| {
            let mut divisors = FxHashMap::default();
            for node in terms.nodes() {
                for operand in node.term.operands().filter(|&it| matches!(terms[it], Term::Convert { .. })) {
                    *divisors.entry(operand).or_insert(true) &= matches!(node.term, Term::Binary { op: BinaryOp::Div | BinaryOp::Rem, right, .. } if right == operand);
                }
            }
            divisors
        });
        divisors.get(&widened) != Some(&true)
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

    /// The products that may overflow in a 32-bit sum or product, each after those inside it.
    fn large_products(
        &self,
        id: TermId,
        depth: u32,
        known: &mut FxHashMap<TermId, Products>,
    ) -> Products {
        let terms = &self.trace.terms;
        if depth > MOST_DEPTH || terms.node(id).is_constant {
            return Products::new();
        }
        if let Some(products) = known.get(&id) {
            return products.clone();
        }
        let products = match terms[id] {
            // What is subtracted is no larger than the rest, as in the remainder `n - q * d`.
            Term::Convert { from, source: Type::I32, to: Type::I32, .. }
            | Term::Binary { op: BinaryOp::Sub, ty: Type::I32, left: from, .. } => {
                self.large_products(from, depth + 1, known)
            }
            Term::Binary {
                op: op @ (BinaryOp::Add | BinaryOp::Mul),
                ty: Type::I32,
                left,
                right,
                ..
            } => {
                let mut products = self.large_products(left, depth + 1, known);
                products.extend(self.large_products(right, depth + 1, known));
                products.truncate(MOST_PRODUCTS - 1);
                products
                    .extend((op == BinaryOp::Mul && self.may_overflow(left, right)).then_some(id));
                products
            }
            _ => Products::new(),
        };
        known.entry(id).or_insert(products).clone()
    }

    fn may_overflow(&self, left: TermId, right: TermId) -> bool {
        let terms = &self.trace.terms;
        // `blockIdx.y * gridDim.x` only numbers the blocks.
        let is_data = |part| match terms[part] {
            Term::Input(input) => !terms.input(input).name.starts_with("gridDim."),
            term => matches!(term, Term::Int(_) | Term::Counter(_) | Term::Loaded(_)),
        };
        let bounds = [left, right].map(|factor| self.magnitudes.bound(factor, 0));
        bounds[0].min(bounds[1]) >= SMALL
            && bounds[0] * bounds[1] > UNBOUNDED
            && terms.parts(left).chain(terms.parts(right)).any(is_data)
    }
}
