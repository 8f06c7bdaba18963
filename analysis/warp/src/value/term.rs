//! Symbolic terms: what a value is, in terms of arguments, thread numbers and data.
//!
//! Equal terms are one term. Only compile-time constants fold, so an argument stays an
//! [`Term::Input`] even where the launch gives its value. Loop counters fold, as after unrolling.

use std::hash::{Hash, Hasher};

use gpulint_ir::{Allocator, BinaryOp, Intrinsic, Name, SiteId, Special, Type, UnaryOp};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Base;
use crate::launch::Bounds;
use crate::trace::At;

gpulint_ir::index_type!(pub(crate) TermId);
gpulint_ir::index_type!(pub(crate) InputId);

impl TermId {
    pub const UNDEFINED: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Undefined,
    Int(i64),
    /// The bits of an `f64`, and where the constant is used.
    Float(u64, SiteId),
    Input(InputId),
    Special(Special),
    Address(Base),
    Unary(UnaryOp, Type, TermId),
    Binary {
        op: BinaryOp,
        ty: Type,
        signed: bool,
        left: TermId,
        right: TermId,
    },
    Convert {
        from: TermId,
        source: Type,
        to: Type,
        signed: bool,
        implicit: bool,
    },
    Index {
        base: TermId,
        index: TermId,
        ty: Type,
        scale: i64,
    },
    Select {
        condition: TermId,
        then: TermId,
        otherwise: TermId,
    },
    /// This value, on one trip of a loop whose length is not known.
    Counter(TermId),
    /// Read from memory at this address. Equal to no other term.
    Loaded(TermId),
    /// Data of which nothing is known. This and the rest are opaque: each is equal to no other term.
    Unknown,
    /// The result of a pure function, with its first two inputs. A missing one is undefined.
    Call(Intrinsic, TermId, TermId),
    /// The bits of a value, as another type, in part, or from another lane.
    Bits(TermId),
    /// Known numbers that no formula gives, from the lane's number and perhaps another term.
    Table(TermId, TermId),
    /// Which of two paths was taken, by the last condition of each.
    Either(TermId, TermId),
    /// A stream, as a parameter of one call holds it.
    Stream(TermId),
}

/// One word, of the parts that mostly tell terms apart. Nearly every instruction hashes a term.
impl Hash for Term {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [first, second, third] = self.operand_slots().map(|operand| u64::from(operand.0));
        let rest = match *self {
            Self::Int(number) | Self::Index { scale: number, .. } => number as u64,
            Self::Float(bits, site) => bits ^ u64::from(site.0),
            Self::Input(id) => id.0.into(),
            Self::Address(base) => base.key(),
            Self::Binary { op, .. } => op as u64,
            _ => third,
        };
        state.write_u64((first << 32 | second) ^ rest.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    }
}

impl Term {
    #[inline(always)]
    pub fn is_opaque(self) -> bool {
        matches!(
            self,
            Self::Unknown
                | Self::Call(..)
                | Self::Bits(_)
                | Self::Table(..)
                | Self::Either(..)
                | Self::Stream(_)
        )
    }

    /// The terms that this one is computed from. The address of a load is not one.
    pub fn operands(self) -> impl Iterator<Item = TermId> {
        self.operand_slots().into_iter().filter(|&operand| operand != TermId::UNDEFINED)
    }

    #[inline(always)]
    fn operand_slots(self) -> [TermId; 3] {
        let none = TermId::UNDEFINED;
        match self {
            Self::Unary(.., only)
            | Self::Counter(only)
            | Self::Bits(only)
            | Self::Stream(only)
            | Self::Convert { from: only, .. } => [only, none, none],
            Self::Binary { left, right, .. }
            | Self::Index { base: left, index: right, .. }
            | Self::Call(_, left, right)
            | Self::Table(left, right)
            | Self::Either(left, right) => [left, right, none],
            Self::Select { condition, then, otherwise } => [condition, then, otherwise],
            _ => [none; 3],
        }
    }
}

/// A value that comes from outside the code: an argument, or on the host anything unknown.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    /// In the user's words; empty where there are none.
    pub name: Name,
    pub ty: Type,
    /// Whether the launch gives its value, or for a pointer its alignment.
    pub is_known: bool,
    /// The number that this run uses for it.
    pub number: i64,
    pub source: InputSource,
    /// How many events came before it.
    pub born: usize,
    /// An earlier input that the launch makes it equal to.
    pub equals: Option<InputId>,
    pub bounds: Bounds,
    /// The size of an allocation.
    pub bytes: Option<TermId>,
}

/// What gave the host an unknown value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputSource {
    /// A caller, or memory.
    Given,
    Allocation(Allocator),
    /// What the runtime says about a GPU, such as its number of multiprocessors.
    DeviceProperty,
    /// The error code of a runtime call.
    Status,
    /// Any other call.
    Call,
}

impl Input {
    /// Whether it points to the start of memory that a GPU's runtime allocated.
    pub fn is_allocation(&self) -> bool {
        matches!(self.source, InputSource::Allocation(allocator) if !allocator.is_pageable())
    }

    pub fn is_device_property(&self) -> bool {
        self.source == InputSource::DeviceProperty
    }

    pub fn is_status(&self) -> bool {
        self.source == InputSource::Status
    }
}

/// The known bits of an integer, which a compiler can prove: it is `residue` modulo `1 << bits`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KnownBits {
    pub bits: u8,
    pub residue: u8,
}

impl KnownBits {
    /// The widest access is 16 bytes.
    const MOST: u8 = 4;

    fn of(value: i64) -> Self {
        Self { bits: Self::MOST, residue: value as u8 }
    }

    fn zeros(self) -> u8 {
        self.bits.min(self.residue.trailing_zeros() as u8)
    }

    #[inline(always)]
    fn combine(op: BinaryOp, left: Self, right: Self) -> Self {
        let shared = left.bits.min(right.bits);
        let (bits, residue) = match op {
            BinaryOp::Add => (shared, left.residue.wrapping_add(right.residue)),
            BinaryOp::Sub => (shared, left.residue.wrapping_sub(right.residue)),
            BinaryOp::Or => (shared, left.residue | right.residue),
            BinaryOp::Xor => (shared, left.residue ^ right.residue),
            BinaryOp::And => {
                (shared.max(left.zeros()).max(right.zeros()), left.residue & right.residue)
            }
            BinaryOp::Mul => {
                let bits = (left.bits + right.zeros()).min(right.bits + left.zeros());
                (bits, left.residue.wrapping_mul(right.residue))
            }
            _ => (0, 0),
        };
        Self { bits: bits.min(Self::MOST), residue }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub term: Term,
    /// Where it was first computed.
    pub at: At,
    /// A bit for each unknown input that it rests on, by the input's number modulo 64.
    pub unknowns: u64,
    pub known_bits: KnownBits,
    /// Whether a compiler could fold it, given that addresses are constants.
    pub is_constant: bool,
    /// Whether it is computed from the thread's number.
    pub is_per_thread: bool,
    /// The first term whose latest operand this is. Most terms have no second, and so need no table.
    first_use: TermId,
}

pub(crate) struct Terms {
    nodes: Vec<Node>,
    /// The terms that are no [`Node::first_use`].
    ids: FxHashMap<Term, TermId>,
    /// The terms of the least integers, which most instructions read, by their value.
    small: Box<[TermId; Self::SMALL]>,
    pub inputs: Vec<Input>,
    /// The further places that compute a 32-bit product or widen a 32-bit value, in order.
    pub repeats: Vec<Repeat>,
    repeated: FxHashSet<(TermId, At)>,
}

/// A term that is computed again, in another place than its [`Node::at`].
#[derive(Clone, Copy)]
pub(crate) struct Repeat {
    pub term: TermId,
    pub at: At,
    /// The first term that was made after it.
    pub before: TermId,
}

impl Terms {
    const SMALL: usize = 1024;

    pub fn new() -> Self {
        let mut terms = Self {
            nodes: Vec::with_capacity(256),
            ids: FxHashMap::with_capacity_and_hasher(224, FxBuildHasher),
            small: Box::new([TermId::UNDEFINED; Self::SMALL]),
            inputs: Vec::new(),
            repeats: Vec::new(),
            repeated: FxHashSet::default(),
        };
        terms.intern(Term::Undefined, At::default());
        terms
    }

    #[inline(always)]
    pub fn int(&mut self, number: i64, at: At) -> TermId {
        match self.small.get(number as usize) {
            Some(&id) if id != TermId::UNDEFINED => id,
            _ => self.unusual_int(number, at),
        }
    }

    #[inline(never)]
    fn unusual_int(&mut self, number: i64, at: At) -> TermId {
        let id = self.intern(Term::Int(number), at);
        if let Some(slot) = self.small.get_mut(number as usize) {
            *slot = id;
        }
        id
    }

    #[inline(always)]
    pub fn intern(&mut self, term: Term, at: At) -> TermId {
        let next = TermId::new(self.nodes.len());
        let latest = term.operand_slots().into_iter().max().unwrap_or_default();
        let id = match term {
            Term::Loaded(_) => next,
            _ if term.is_opaque() => next,
            _ if latest == TermId::UNDEFINED => self.look_up(term, next),
            _ => match self.node(latest).first_use {
                TermId::UNDEFINED => {
                    self.nodes[latest.index()].first_use = next;
                    next
                }
                first if self[first] == term => first,
                _ => self.look_up(term, next),
            },
        };
        if id == next {
            self.nodes.push(self.describe(term, at));
        } else if matches!(
            term,
            Term::Binary { op: BinaryOp::Mul, ty: Type::I32, .. }
                | Term::Convert { source: Type::I32, to: Type::I64, .. }
        ) && self.node(id).at != at
        {
            self.note_repeat(Repeat { term: id, at, before: next });
        }
        id
    }

    #[inline(never)]
    fn note_repeat(&mut self, repeat: Repeat) {
        if self.repeated.insert((repeat.term, repeat.at)) {
            self.repeats.push(repeat);
        }
    }

    #[inline(never)]
    fn look_up(&mut self, term: Term, next: TermId) -> TermId {
        *self.ids.entry(term).or_insert(next)
    }

    #[inline(always)]
    fn describe(&self, term: Term, at: At) -> Node {
        let bits_of = |id: TermId| self.node(id).known_bits;
        let known_bits = match term {
            Term::Int(value) => KnownBits::of(value),
            Term::Address(_) => KnownBits::of(0),
            Term::Counter(inner) => bits_of(inner),
            Term::Convert { from, source, .. } if !source.is_float() => bits_of(from),
            Term::Index { base, index, scale, .. } => {
                let offset =
                    KnownBits::combine(BinaryOp::Mul, bits_of(index), KnownBits::of(scale));
                KnownBits::combine(BinaryOp::Add, bits_of(base), offset)
            }
            Term::Binary { op: BinaryOp::Shl, left, right, .. } => match self[right] {
                Term::Int(count @ 0..64) => {
                    KnownBits::combine(BinaryOp::Mul, bits_of(left), KnownBits::of(1 << count))
                }
                _ => KnownBits::default(),
            },
            Term::Binary { op, left, right, .. } => {
                KnownBits::combine(op, bits_of(left), bits_of(right))
            }
            _ => KnownBits::default(),
        };
        let unknowns = match term {
            Term::Input(id) if !self.input(id).is_known && self.input(id).ty != Type::Pointer => {
                1 << (id.0 % 64)
            }
            _ => 0,
        };
        let is_constant = !term.is_opaque()
            && !matches!(
                term,
                Term::Undefined | Term::Input(_) | Term::Special(_) | Term::Loaded(_)
            );
        let is_per_thread = matches!(term, Term::Special(Special::ThreadIndex(_) | Special::Lane));
        let mut node = Node {
            term,
            at,
            unknowns,
            known_bits,
            is_constant,
            is_per_thread,
            first_use: TermId::UNDEFINED,
        };
        for operand in term.operand_slots() {
            if operand != TermId::UNDEFINED {
                let operand = self.node(operand);
                node.unknowns |= operand.unknowns;
                node.is_constant &= operand.is_constant;
                node.is_per_thread |= operand.is_per_thread;
            }
        }
        node
    }

    pub fn add_input(&mut self, input: Input) -> InputId {
        self.inputs.push(input);
        InputId::new(self.inputs.len() - 1)
    }

    pub fn input(&self, id: InputId) -> &Input {
        &self.inputs[id.index()]
    }

    pub fn node(&self, id: TermId) -> &Node {
        &self.nodes[id.index()]
    }

    /// Every term, each after its operands.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// `id` with the integer conversions around it taken off.
    pub fn unconverted(&self, mut id: TermId) -> TermId {
        while let Term::Convert { from, source, to, .. } = self[id]
            && !source.is_float()
            && !to.is_float()
        {
            id = from;
        }
        id
    }

    /// `id` and the terms that it is computed from, each once, up to a bound.
    pub fn parts(&self, id: TermId) -> impl Iterator<Item = TermId> {
        const MOST_PARTS: usize = 200;
        let (mut seen, mut pending) = (FxHashSet::default(), vec![id]);
        let next = move || {
            let id = std::iter::from_fn(|| pending.pop()).find(|&id| seen.insert(id))?;
            pending.extend(self[id].operands());
            Some(id)
        };
        std::iter::from_fn(next).take(MOST_PARTS)
    }

    /// The inputs among the [`Self::parts`] of `id`.
    pub fn inputs_of(&self, id: TermId) -> impl Iterator<Item = &Input> {
        self.parts(id).filter_map(|part| match self[part] {
            Term::Input(input) => Some(self.input(input)),
            _ => None,
        })
    }

    /// The names of the unknown inputs that `id` rests on.
    pub fn unknown_names(&self, id: TermId) -> Vec<Name> {
        let mut inputs = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            if self.node(id).unknowns != 0 && seen.insert(id) {
                if let Term::Input(input) = self[id] {
                    inputs.push(input);
                }
                pending.extend(self[id].operands());
            }
        }
        inputs.sort_unstable();
        inputs
            .into_iter()
            .map(|input| self.input(input).name.clone())
            .filter(|name| !name.is_empty())
            .collect()
    }
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.node(id).term
    }
}
