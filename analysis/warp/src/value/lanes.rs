//! The numbers that the threads of a block hold, and arithmetic on all of them at once.
//!
//! [`Lanes`] is an interned vector plus one offset, so a uniform value has no vector, and stepping an
//! index through a loop changes only the offset. Operations on vectors are memoised. Those on made-up
//! data are deferred until an address needs them, which most never are.

use std::rc::Rc;

use gpulint_ir::{BinaryOp, Integer, Type, UnaryOp};
use rustc_hash::FxHashMap;

use super::Uniformity;
use super::mask::{Mask, MaskId, Masks};

/// A deferred vector may rest on this many others in a row; beyond that it is plain noise.
const MAX_DEFERRED_DEPTH: u32 = 100;

gpulint_ir::index_type!(pub(crate) VectorId);

/// Packed, which makes a [`Value`](super::Value) half a cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(Rust, packed(4))]
pub(crate) struct Lanes {
    pub vector: VectorId,
    pub offset: i64,
}

impl Lanes {
    pub const ZERO: Self = Self::splat(0);

    pub const fn splat(offset: i64) -> Self {
        Self { vector: VectorId(0), offset }
    }

    pub fn uniform(self) -> Option<i64> {
        (self.vector == VectorId(0)).then_some(self.offset)
    }

    pub fn plus(self, offset: i64) -> Self {
        Self { offset: self.offset.wrapping_add(offset), ..self }
    }

    fn without_offset(self) -> Self {
        Self { offset: 0, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    Binary(BinaryOp, Integer, Lanes, Lanes),
    Unary(UnaryOp, Integer, Lanes),
    Convert(Integer, Type, Lanes),
    Select {
        condition: Lanes,
        then: Lanes,
        otherwise: Lanes,
    },
    Blend {
        mask: MaskId,
        inside: Lanes,
        outside: Lanes,
    },
    /// `scale` times a hash of `key`, of `bits` bits.
    Noise {
        key: Lanes,
        salt: u64,
        bits: u32,
        scale: i64,
    },
}

impl Recipe {
    fn inputs(self) -> [Lanes; 3] {
        match self {
            Self::Unary(.., only) | Self::Convert(.., only) | Self::Noise { key: only, .. } => {
                [only, Lanes::ZERO, Lanes::ZERO]
            }
            Self::Binary(.., left, right) | Self::Blend { inside: left, outside: right, .. } => {
                [left, right, Lanes::ZERO]
            }
            Self::Select { condition, then, otherwise } => [condition, then, otherwise],
        }
    }
}

enum Vector {
    /// The first thread's number is 0, so vectors that differ by a constant are one vector.
    Ready {
        values: Rc<[i64]>,
        least: i64,
        most: i64,
        uniformity: Uniformity,
    },
    Deferred {
        recipe: Recipe,
        depth: u32,
        result: Option<Lanes>,
    },
}

pub(crate) struct Vectors {
    pub masks: Masks,
    pub threads: usize,
    pub warp_size: usize,
    vectors: Vec<Vector>,
    ids: FxHashMap<Rc<[i64]>, VectorId>,
    results: FxHashMap<Recipe, Lanes>,
    splits: FxHashMap<(MaskId, Lanes), (MaskId, MaskId)>,
    scratch: Vec<i64>,
    thread_numbers: Lanes,
    /// How many numbers have been computed, for the evaluation's budget.
    pub work: usize,
}

impl Vectors {
    pub fn new(threads: usize, warp_size: usize) -> Self {
        let mut vectors = Self {
            masks: Masks::new(threads),
            threads,
            warp_size,
            vectors: Vec::new(),
            ids: FxHashMap::default(),
            results: FxHashMap::default(),
            splits: FxHashMap::default(),
            scratch: Vec::new(),
            thread_numbers: Lanes::ZERO,
            work: 0,
        };
        vectors.tabulate(|_| 0);
        vectors.thread_numbers = vectors.tabulate(|thread| thread as i64);
        vectors
    }

    /// The lanes that hold `number(thread)`.
    pub fn tabulate(&mut self, number: impl FnMut(usize) -> i64) -> Lanes {
        self.scratch.clear();
        self.scratch.extend((0..self.threads).map(number));
        self.intern_scratch()
    }

    /// Each thread's own number in the block.
    pub fn thread_numbers(&self) -> Lanes {
        self.thread_numbers
    }

    fn intern_scratch(&mut self) -> Lanes {
        self.work += self.threads;
        let offset = self.scratch[0];
        self.scratch.iter_mut().for_each(|value| *value = value.wrapping_sub(offset));
        if let Some(&vector) = self.ids.get(&self.scratch[..]) {
            return Lanes { vector, offset };
        }
        let values: Rc<[i64]> = self.scratch[..].into();
        let (least, most) =
            values.iter().fold((0, 0), |(least, most), &value| (value.min(least), value.max(most)));
        let by_warp =
            values.chunks(self.warp_size).all(|warp| warp.iter().all(|&value| value == warp[0]));
        let uniformity = match (least == most, by_warp) {
            (true, _) => Uniformity::Block,
            (false, true) => Uniformity::Warp,
            (false, false) => Uniformity::Lane,
        };
        let vector = VectorId::new(self.vectors.len());
        self.ids.insert(values.clone(), vector);
        self.vectors.push(Vector::Ready { values, least, most, uniformity });
        Lanes { vector, offset }
    }

    /// The same numbers, computed if they were deferred.
    pub fn force(&mut self, lanes: Lanes) -> Lanes {
        let Vector::Deferred { recipe, result, .. } = self.vectors[lanes.vector.index()] else {
            return lanes;
        };
        let computed = result.unwrap_or_else(|| self.compute(recipe));
        self.vectors[lanes.vector.index()] =
            Vector::Deferred { recipe, depth: 0, result: Some(computed) };
        computed.plus(lanes.offset)
    }

    /// Each thread's number, as a vector and the offset to add to it.
    pub fn numbers(&mut self, lanes: Lanes) -> (Rc<[i64]>, i64) {
        let lanes = self.force(lanes);
        match &self.vectors[lanes.vector.index()] {
            Vector::Ready { values, .. } => (values.clone(), lanes.offset),
            Vector::Deferred { .. } => unreachable!("forced lanes are ready"),
        }
    }

    /// The numbers of a vector, unless they are deferred.
    pub fn computed(&self, vector: VectorId) -> Option<&[i64]> {
        match &self.vectors[vector.index()] {
            Vector::Ready { values, .. } => Some(values),
            Vector::Deferred { .. } => None,
        }
    }

    /// One thread's number, unless it is deferred.
    pub fn number(&self, lanes: Lanes, thread: usize) -> Option<i64> {
        Some(self.computed(lanes.vector)?[thread].wrapping_add(lanes.offset))
    }

    /// The least and greatest number of the whole block, unless they are deferred.
    pub fn range(&self, lanes: Lanes) -> Option<(i64, i64)> {
        match self.vectors[lanes.vector.index()] {
            Vector::Ready { least, most, .. } => {
                Some((least.checked_add(lanes.offset)?, most.checked_add(lanes.offset)?))
            }
            Vector::Deferred { .. } => None,
        }
    }

    /// The least and greatest number among the threads of `mask`.
    pub fn range_in(&mut self, lanes: Lanes, mask: MaskId) -> (i64, i64) {
        if let Some(number) = lanes.uniform() {
            return (number, number);
        }
        let lanes = self.force(lanes);
        if let Some(range) =
            self.range(lanes).filter(|range| mask == MaskId::ALL || range.0 == range.1)
        {
            return range;
        }
        self.work += self.threads;
        let (values, offset) = self.numbers(lanes);
        let numbers = self.masks[mask].threads().map(|thread| values[thread].wrapping_add(offset));
        numbers
            .fold((i64::MAX, i64::MIN), |(least, most), value| (value.min(least), value.max(most)))
    }

    pub fn uniformity(&self, lanes: Lanes) -> Uniformity {
        match self.vectors[lanes.vector.index()] {
            Vector::Ready { uniformity, .. } => uniformity,
            Vector::Deferred { .. } => Uniformity::Lane,
        }
    }

    /// The threads of `mask` whose number is not zero, and the others.
    pub fn split(&mut self, mask: MaskId, condition: Lanes) -> (MaskId, MaskId) {
        match condition.uniform() {
            Some(0) => return (MaskId::EMPTY, mask),
            Some(_) => return (mask, MaskId::EMPTY),
            None => {}
        }
        if let Some(&sides) = self.splits.get(&(mask, condition)) {
            return sides;
        }
        let (values, offset) = self.numbers(condition);
        let holds = Mask::from_fn(self.threads, |thread| values[thread].wrapping_add(offset) != 0);
        let (then, otherwise) =
            (self.masks[mask].intersection(&holds), self.masks[mask].without(&holds));
        let sides = (self.masks.intern(then), self.masks.intern(otherwise));
        self.splits.insert((mask, condition), sides);
        sides
    }

    #[inline]
    pub fn binary(&mut self, op: BinaryOp, integer: Integer, left: Lanes, right: Lanes) -> Lanes {
        match (left.uniform(), right.uniform()) {
            (Some(left), Some(right)) => Lanes::splat(integer.binary(op, left, right)),
            _ => self.varying_binary(op, integer, left, right),
        }
    }

    fn varying_binary(
        &mut self,
        op: BinaryOp,
        integer: Integer,
        left: Lanes,
        right: Lanes,
    ) -> Lanes {
        if let Some(result) =
            self.linear(op, integer, left, right).filter(|&result| self.fits(integer, result))
        {
            return result;
        }
        self.by_range(op, integer, left, right)
            .unwrap_or_else(|| self.make(Recipe::Binary(op, integer, left, right)))
    }

    /// Sums and multiples, with the offsets kept apart and before any wrapping.
    fn linear(
        &mut self,
        op: BinaryOp,
        integer: Integer,
        left: Lanes,
        right: Lanes,
    ) -> Option<Lanes> {
        let offset = Integer::ADDRESS.binary(op, left.offset, right.offset);
        let (left_vector, right_vector) = match (op, left.uniform(), right.uniform()) {
            (BinaryOp::Add | BinaryOp::Sub, _, Some(_)) | (BinaryOp::Mul, _, Some(1)) => {
                return Some(Lanes { offset, ..left });
            }
            (BinaryOp::Add, Some(_), _) => return Some(Lanes { offset, ..right }),
            (BinaryOp::Add | BinaryOp::Sub, ..) => (left.without_offset(), right.without_offset()),
            (BinaryOp::Mul, _, Some(_)) => (left.without_offset(), right),
            (BinaryOp::Mul, Some(_), _) => (right.without_offset(), left),
            (BinaryOp::Shl, _, Some(count)) if (0..integer.bits().into()).contains(&count) => {
                (left.without_offset(), right)
            }
            _ => return None,
        };
        Some(
            self.make(Recipe::Binary(op, Integer::ADDRESS, left_vector, right_vector)).plus(offset),
        )
    }

    /// Whether wrapping to the type would change none of the numbers. Data is taken to fit.
    fn fits(&self, integer: Integer, lanes: Lanes) -> bool {
        match self.range(lanes) {
            Some((least, most)) => integer.wrap(least) == least && integer.wrap(most) == most,
            None => integer.bits() == 64 || (integer.bits() == 32 && !integer.wraps),
        }
    }

    /// Comparisons whose operands do not overlap, such as most bounds guards.
    fn by_range(&self, op: BinaryOp, integer: Integer, left: Lanes, right: Lanes) -> Option<Lanes> {
        let (left, right) = (self.range(left)?, self.range(right)?);
        let apart = left.1 < right.0 || right.1 < left.0;
        let ordered = integer.signed || (left.0 >= 0 && right.0 >= 0);
        (op.is_comparison() && apart && ordered)
            .then(|| Lanes::splat(integer.binary(op, left.0, right.0)))
    }

    pub fn unary(&mut self, op: UnaryOp, integer: Integer, from: Lanes) -> Lanes {
        match from.uniform() {
            Some(value) => Lanes::splat(integer.unary(op, value)),
            None => self.make(Recipe::Unary(op, integer, from)),
        }
    }

    #[inline]
    pub fn convert(&mut self, integer: Integer, to: Type, from: Lanes) -> Lanes {
        match from.uniform() {
            Some(value) => Lanes::splat(integer.convert(to, value)),
            None => self.varying_convert(integer, to, from),
        }
    }

    fn varying_convert(&mut self, integer: Integer, to: Type, from: Lanes) -> Lanes {
        let keeps_sign = integer.signed
            || to.bytes() <= integer.ty.bytes()
            || self.range(from).map_or(integer.bits() >= 32, |(least, _)| least >= 0);
        if to != Type::Bool && keeps_sign && self.fits(Integer { ty: to, ..integer }, from) {
            return from;
        }
        self.make(Recipe::Convert(integer, to, from))
    }

    pub fn select(&mut self, condition: Lanes, then: Lanes, otherwise: Lanes) -> Lanes {
        match condition.uniform() {
            Some(0) => otherwise,
            None if then != otherwise => self.make(Recipe::Select { condition, then, otherwise }),
            _ => then,
        }
    }

    /// `inside` for the threads of `mask`, and `outside` for the rest.
    pub fn blend(&mut self, mask: MaskId, inside: Lanes, outside: Lanes) -> Lanes {
        if inside == outside || mask == MaskId::EMPTY {
            return outside;
        }
        let shifted = inside.plus(outside.offset.wrapping_neg());
        self.make(Recipe::Blend { mask, inside: shifted, outside: outside.without_offset() })
            .plus(outside.offset)
    }

    /// Random multiples of `scale`, equal wherever `key` is.
    pub fn noise(&mut self, key: Lanes, salt: u64, bits: u32, scale: i64) -> Lanes {
        self.make(Recipe::Noise { key: key.without_offset(), salt, bits, scale })
    }

    fn make(&mut self, recipe: Recipe) -> Lanes {
        if let Some(&result) = self.results.get(&recipe) {
            return result;
        }
        let depth_of = |input: Lanes| match self.vectors[input.vector.index()] {
            Vector::Deferred { depth, .. } => Some(depth + 1),
            Vector::Ready { .. } => None,
        };
        let depth = recipe.inputs().into_iter().filter_map(depth_of).max();
        let result = match depth.or(matches!(recipe, Recipe::Noise { .. }).then_some(1)) {
            None => self.compute(recipe),
            Some(depth) if depth > MAX_DEFERRED_DEPTH => self.noise(self.thread_numbers, 0, 16, 1),
            Some(depth) => {
                self.vectors.push(Vector::Deferred { recipe, depth, result: None });
                Lanes { vector: VectorId::new(self.vectors.len() - 1), offset: 0 }
            }
        };
        self.results.insert(recipe, result);
        result
    }

    fn compute(&mut self, recipe: Recipe) -> Lanes {
        let inputs = recipe.inputs().map(|input| self.numbers(input));
        let [first, second, third] = inputs
            .each_ref()
            .map(|(values, offset)| values.iter().map(move |value| value.wrapping_add(*offset)));
        let out = &mut self.scratch;
        out.clear();
        match recipe {
            Recipe::Binary(op, integer, ..) => {
                // One loop for each common operation lets the compiler vectorise it.
                macro_rules! specialise {
                    ($($name:ident)*) => {
                        match op {
                            $(BinaryOp::$name => out.extend(first.zip(second).map(|(a, b)| integer.binary(BinaryOp::$name, a, b))),)*
                            _ => out.extend(first.zip(second).map(|(a, b)| integer.binary(op, a, b))),
                        }
                    };
                }
                specialise!(Add Sub Mul And Or Xor Shl Shr Lt Eq);
            }
            Recipe::Unary(op, integer, _) => {
                out.extend(first.map(|value| integer.unary(op, value)))
            }
            Recipe::Convert(integer, to, _) => {
                out.extend(first.map(|value| integer.convert(to, value)))
            }
            Recipe::Select { .. } => {
                out.extend(
                    first
                        .zip(second.zip(third))
                        .map(|(condition, (a, b))| if condition != 0 { a } else { b }),
                );
            }
            Recipe::Blend { mask, .. } => {
                let mask = &self.masks[mask];
                out.extend(
                    first
                        .zip(second)
                        .enumerate()
                        .map(|(thread, (a, b))| if mask.contains(thread) { a } else { b }),
                );
            }
            Recipe::Noise { salt, bits, scale, .. } => {
                out.extend(
                    first.map(|key| (scramble(key, salt) & ((1 << bits) - 1)) as i64 * scale),
                );
            }
        }
        self.intern_scratch()
    }
}

/// A well-mixed hash, for made-up data.
pub(crate) fn scramble(value: i64, salt: u64) -> u64 {
    let mixed = (value as u64 ^ salt.rotate_left(32))
        .wrapping_add(salt)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
}
