//! Questions about terms: what they mention, and whether two threads get the same value from them.

use gpulint_ir::{BinaryOp, Integer, Special, Type, UnaryOp};
use rustc_hash::FxBuildHasher;

use super::TraceView;
use crate::value::Value;
use crate::value::lanes::scramble;
use crate::value::term::{Node, Term, TermId};

/// The most terms that one question visits.
const MOST_TERMS: u32 = 200;

/// The leaves that a term is computed from.
#[derive(Clone, Copy, Default)]
pub(super) struct Mentions {
    pub block_index: bool,
    /// A bit for each axis of `blockIdx`.
    pub block_axes: u8,
    /// Data from an address that is computed from `blockIdx`.
    pub block_data: bool,
    pub block_size: bool,
    pub warp_size: bool,
    /// A result that is not modelled, such as that of a shuffle, a vote or a library routine.
    pub opaque: bool,
    /// A bitwise operation between the thread's number and an unknown, which may be a power of two.
    pub unknown_bits: bool,
}

impl TraceView<'_> {
    pub(super) fn mentions(&self, term: TermId) -> Mentions {
        self.mentions.get_or_init(|| {
            let mut all: Vec<Mentions> = Vec::with_capacity(self.trace.terms.nodes().len());
            for node in self.trace.terms.nodes() {
                let own = Mentions {
                    block_index: matches!(node.term, Term::Special(Special::BlockIndex(_))),
                    block_axes: match node.term { Term::Special(Special::BlockIndex(axis)) => 1 << axis, _ => 0 },
block_data: matches!(node.term, Term::Loaded(at) if all[at.index()].block_index || all[at.index()].block_data),
block_size: matches!(node.term, Term::Special(Special::BlockSize(_))),
                    warp_size: node.term == Term::Special(Special::WarpSize),
                    opaque: node.term.is_opaque(),
                    unknown_bits: node.is_per_thread && self.masks_with_unknown(node.term),
                };
                let operands = node.term.operands().map(|operand| all[operand.index()]);
                all.push(operands.fold(own, |a, b| Mentions {
                    block_index: a.block_index | b.block_index,
                    block_axes: a.block_axes | b.block_axes, block_data: a.block_data | b.block_data, block_size: a.block_size | b.block_size,
                    warp_size: a.warp_size | b.warp_size,
                    opaque: a.opaque | b.opaque,
                    unknown_bits: a.unknown_bits | b.unknown_bits,
                }));
            }
            all
        })[term.index()]
    }

    /// Whether two addresses that are equal in this run are equal for other large arguments too. If
    /// they depend on different unknowns, or on the bits of one, they are equal only for these
    /// stand-ins.
    pub(super) fn are_comparable(&self, addresses: &[Value; 2]) -> bool {
        let [first, second] = addresses.map(|address| self.trace.terms.node(address.term).unknowns);
        (first == second || first == 0 || second == 0)
            && !addresses.iter().any(|address| self.mentions(address.term).unknown_bits)
    }

    fn masks_with_unknown(&self, term: Term) -> bool {
        let is_unknown = |operand| {
            let node = self.trace.terms.node(operand);
            node.unknowns != 0 && !node.is_per_thread
        };
        matches!(term, Term::Binary { op: BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, .. })
            && term.operands().any(is_unknown)
    }

    /// A number that stands for one thread's value of a term: integers are themselves, and data is a
    /// hash of its address. Values with different fingerprints differ, unless the data happens to agree.
    pub(super) fn fingerprint(&self, term: TermId, thread: usize) -> Option<i64> {
        Fingerprinter { view: self, thread, budget: MOST_TERMS }.of(term)
    }

    /// Whether some values of its unknowns make a condition hold for just one of two threads.
    pub(super) fn can_split(&self, condition: TermId, threads: [usize; 2]) -> bool {
        let mut pending = vec![condition];
        for _ in 0..MOST_TERMS {
            let Some(term) = pending.pop() else { break };
            let differs = |left, right: Option<TermId>| {
                let [first, second] = threads.map(|thread| {
                    let right = right.map_or(Some(0), |right| self.fingerprint(right, thread))?;
                    Some(self.fingerprint(left, thread)?.wrapping_sub(right))
                });
                first.zip(second).is_some_and(|(first, second)| first != second)
            };
            match self.trace.terms[self.trace.terms.unconverted(term)] {
                Term::Unary(UnaryOp::Not, Type::Bool, only) => pending.push(only),
                Term::Binary {
                    op: BinaryOp::And | BinaryOp::Or,
                    ty: Type::Bool,
                    left,
                    right,
                    ..
                } => {
                    pending.extend([left, right]);
                }
                Term::Binary { op, left, right, .. } if op.is_comparison() => {
                    let is_split =
                        differs(left, Some(right)) && !self.is_coarser(op, [left, right], threads);
                    if is_split {
                        return true;
                    }
                }
                _ if differs(self.trace.terms.unconverted(term), None) => return true,
                _ => {}
            }
        }
        false
    }

    /// Whether a comparison's bound is a multiple of so large a number that it cannot fall between the
    /// two threads' values, as `rows * 32` cannot inside a warp.
    fn is_coarser(&self, op: BinaryOp, [left, right]: [TermId; 2], threads: [usize; 2]) -> bool {
        use BinaryOp::{Ge, Gt, Le, Lt};
        let is_per_thread = [left, right].map(|side| self.trace.terms.node(side).is_per_thread);
        let (value, bound, shift) = match (op, is_per_thread) {
            (Lt | Ge, [true, false]) => (left, right, 0),
            (Le | Gt, [true, false]) => (left, right, 1),
            (Gt | Le, [false, true]) => (right, left, 0),
            (Ge | Lt, [false, true]) => (right, left, 1),
            _ => return false,
        };
        let step = 1 << self.trailing_zeros(bound, 0);
        let [first, second] = threads.map(|thread| {
            Some(self.fingerprint(value, thread)?.wrapping_sub(shift).div_euclid(step))
        });
        first.is_some() && first == second
    }

    /// How many low bits of a term are zero, by its arithmetic or because the kernel tests its remainder.
    fn trailing_zeros(&self, id: TermId, depth: u32) -> u32 {
        const MOST_BITS: u32 = 10;
        let terms = &self.trace.terms;
        let id = terms.unconverted(id);
        let of = |operand| if depth < 6 { self.trailing_zeros(operand, depth + 1) } else { 0 };
        let tested = |node: &Node| match node.term {
            Term::Binary { op: BinaryOp::Eq | BinaryOp::Ne, left, .. } => match terms[left] {
                Term::Binary { op, left, right, .. } if terms.unconverted(left) == id => {
                    match (op, terms[right]) {
                        (BinaryOp::Rem, _) => Some(of(right)),
                        (BinaryOp::And, Term::Int(mask)) => Some(mask.trailing_ones()),
                        _ => None,
                    }
                }
                _ => None,
            },
            _ => None,
        };
        let bits = match terms[id] {
            Term::Int(number) => number.trailing_zeros(),
            Term::Special(which @ (Special::BlockSize(_) | Special::WarpSize)) => {
                let size = Fingerprinter { view: self, thread: 0, budget: 0 }.special(which);
                size.map_or(0, i64::trailing_zeros)
            }
            Term::Input(_) if depth == 0 => terms.nodes().iter().find_map(tested).unwrap_or(0),
            Term::Binary { op, left, right, .. } => match (op, terms[right]) {
                (BinaryOp::Mul, _) => of(left) + of(right),
                (BinaryOp::And, _) => of(left).max(of(right)),
                (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Min | BinaryOp::Max, _) => {
                    of(left).min(of(right))
                }
                (BinaryOp::Shl, Term::Int(count @ 0..64)) => of(left) + count as u32,
                _ => 0,
            },
            _ => 0,
        };
        bits.min(MOST_BITS)
    }
}

struct Fingerprinter<'a> {
    view: &'a TraceView<'a>,
    thread: usize,
    budget: u32,
}

impl Fingerprinter<'_> {
    fn of(&mut self, id: TermId) -> Option<i64> {
        self.budget = self.budget.checked_sub(1)?;
        let terms = &self.view.trace.terms;
        Some(match terms[id] {
            Term::Undefined
            | Term::Unknown
            | Term::Call(..)
            | Term::Bits(_)
            | Term::Table(..)
            | Term::Either(..)
            | Term::Stream(_) => return None,
            Term::Int(number) => number,
            Term::Counter(value) => self.of(value)?,
            Term::Float(bits, _) => bits as i64,
            Term::Input(input) if terms.input(input).number != 0 => terms.input(input).number,
            Term::Input(input)
                if terms.input(input).is_known && terms.input(input).ty.bytes() < 8 =>
            {
                0
            }
            Term::Input(input) => hash(input),
            Term::Address(base) => hash(base),
            Term::Special(which) => self.special(which)?,
            Term::Loaded(address) => hash(self.of(address)?),
            Term::Unary(op, ty, from) if ty.is_float() => hash((op, self.of(from)?)),
            Term::Unary(op, ty, from) => Integer::exact(ty, true).unary(op, self.of(from)?),
            Term::Binary { op, ty, signed, left, right } => {
                let (left, right) = (self.of(left)?, self.of(right)?);
                match (ty.is_float(), op.is_comparison()) {
                    (true, true) => hash((op, left, right)) & 1,
                    (true, false) => hash((op, left, right)),
                    (false, _) => {
                        let integer = Integer::exact(ty, signed);
                        integer.binary(op, integer.wrap(left), integer.wrap(right))
                    }
                }
            }
            Term::Convert { from, source, to, .. } if source.is_float() || to.is_float() => {
                self.of(from)?
            }
            Term::Convert { from, source, to, signed, .. } => {
                Integer::exact(source, signed).convert(to, self.of(from)?)
            }
            Term::Index { base, index, scale, .. } => {
                self.of(base)?.wrapping_add(self.of(index)?.wrapping_mul(scale))
            }
            Term::Select { condition, then, otherwise } => {
                let holds = self.of(condition)? != 0;
                self.of(if holds { then } else { otherwise })?
            }
        })
    }

    fn special(&self, which: Special) -> Option<i64> {
        let (launch, warp_size) = (self.view.kernel.launch, self.view.warp_size());
        Some(match which {
            Special::ThreadIndex(axis) => {
                launch.thread_index(self.thread as u32)[usize::from(axis)].into()
            }
            Special::BlockIndex(axis) => self.view.block_index[usize::from(axis)].into(),
            Special::BlockSize(axis) => launch.block[usize::from(axis)].into(),
            Special::GridSize(axis) => launch.grid[usize::from(axis)]?.into(),
            Special::Lane => (self.thread % warp_size) as i64,
            Special::WarpSize => warp_size as i64,
            Special::DynamicSharedBytes => launch.dynamic_shared?.into(),
            Special::ClusterSize(axis) => {
                launch.cluster_of(self.view.kernel.program)?[usize::from(axis)].into()
            }
            Special::UnknownInBlock => return None,
        })
    }
}

fn hash(value: impl std::hash::Hash) -> i64 {
    scramble(std::hash::BuildHasher::hash_one(&FxBuildHasher, value) as i64, 0) as i64
}
