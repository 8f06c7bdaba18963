//! The pipes of a multiprocessor, and what the operations that are no single instruction expand to.
//!
//! The counts and latencies are those of `corpus/timing/rates`, which a test compares them with.

use std::ops::{Add, AddAssign, Index, IndexMut, Mul};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pipe {
    Fp32,
    /// Shifts, bitwise operations, comparisons and selects.
    Logic,
    /// Integer products.
    Multiply,
    /// Special functions, and conversions other than from a 32-bit integer.
    Sfu,
    Fp64,
    /// In units of a 16 x 8 x 16 product of halves.
    Tensor,
    /// What takes only an issue slot: integer sums, which go to either pipe, branches and requests.
    Other,
}

/// Warp instructions by pipe.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mix([f64; 7]);

impl Mix {
    pub fn total(&self) -> f64 {
        self.0.iter().sum()
    }
}

impl Index<Pipe> for Mix {
    type Output = f64;

    fn index(&self, pipe: Pipe) -> &f64 {
        &self.0[pipe as usize]
    }
}

impl IndexMut<Pipe> for Mix {
    fn index_mut(&mut self, pipe: Pipe) -> &mut f64 {
        &mut self.0[pipe as usize]
    }
}

impl AddAssign for Mix {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, more)| *own += more);
    }
}

impl Mul<f64> for Mix {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|count| count * factor))
    }
}

/// Instructions, and the cycles from their first input to their last result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effort {
    pub mix: Mix,
    pub cycles: f64,
}

impl Effort {
    /// `count` instructions of one pipe, each of which needs the last.
    pub fn of(pipe: Pipe, count: f64) -> Self {
        let latency = match pipe {
            Pipe::Sfu => latency::SFU,
            Pipe::Fp64 => latency::FP64,
            Pipe::Tensor => latency::TENSOR,
            Pipe::Fp32 | Pipe::Logic | Pipe::Multiply | Pipe::Other => latency::ARITHMETIC,
        };
        let mut mix = Mix::default();
        mix[pipe] = count;
        Self { mix, cycles: count * latency }
    }

    pub fn taking(self, cycles: f64) -> Self {
        Self { cycles, ..self }
    }
}

impl Add for Effort {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.mix += other.mix;
        self.taking(self.cycles + other.cycles)
    }
}

/// The cycles until an instruction's result can be used.
pub mod latency {
    pub const ARITHMETIC: f64 = 4.4;
    pub const FP64: f64 = 8.0;
    pub const SFU: f64 = 17.0;
    pub const TENSOR: f64 = 14.5;
    pub const SHUFFLE: f64 = 24.0;
    pub const SHARED: f64 = 25.0;
    /// With the comparison that it waits for.
    pub const BRANCH: f64 = 29.0;
    pub const BARRIER: f64 = 24.0;
    pub const L1: f64 = 37.0;
    pub const L2: f64 = 297.0;
    pub const DRAM: f64 = 663.0;
}

/// A family of operations that the compiler expands alike. `Exp` stands for `exp2` and `expm1` too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansion {
    Divide,
    Sqrt,
    Rsqrt,
    Exp,
    Log,
    Pow,
    Sin,
    Tanh,
    Erf,
    Atan,
    FastDivide,
    FastExp,
    FastSin,
    IntegerDivide,
    /// By a divisor whose reciprocal is at hand.
    RepeatedDivide,
    WideDivide,
}

impl Expansion {
    /// On the path that usual arguments take.
    pub fn effort(self, is_double: bool) -> Effort {
        let (all, sfu, fp64, cycles) = match (self, is_double) {
            (Self::Divide, false) => (10, 2, 0, 57),
            (Self::Sqrt, false) => (10, 1, 0, 56),
            (Self::Rsqrt, false) => (4, 1, 0, 39),
            (Self::Exp, false) => (8, 1, 0, 42),
            (Self::Log, false) => (25, 0, 0, 88),
            (Self::Pow, false) => (74, 3, 0, 259),
            (Self::Sin, false) => (24, 1, 0, 112),
            (Self::Tanh, false) => (15, 2, 0, 63),
            (Self::Erf, false) => (21, 1, 0, 68),
            (Self::Atan, false) => (18, 1, 0, 76),
            (Self::Divide, true) => (18, 1, 8, 130),
            (Self::Sqrt, true) => (20, 1, 8, 99),
            (Self::Rsqrt, true) => (16, 1, 5, 75),
            (Self::Exp, true) => (23, 0, 15, 150),
            (Self::Log, true) => (82, 1, 30, 290),
            (Self::Pow, true) => (199, 2, 87, 887),
            (Self::Sin, true) => (43, 2, 16, 232),
            (Self::Tanh, true) => (63, 6, 21, 289),
            (Self::Erf, true) => (82, 5, 42, 383),
            (Self::Atan, true) => (35, 0, 24, 227),
            (Self::FastDivide, _) => (5, 1, 0, 41),
            (Self::FastExp, _) => (5, 1, 0, 43),
            (Self::FastSin, _) => (2, 1, 0, 21),
            (Self::IntegerDivide, _) => (18, 3, 0, 127),
            (Self::RepeatedDivide, _) => (9, 0, 0, 59),
            (Self::WideDivide, _) => (27, 3, 0, 180),
        };
        let mut mix = Mix::default();
        (mix[Pipe::Sfu], mix[Pipe::Fp64]) = (sfu.into(), fp64.into());
        mix[Pipe::Other] = f64::from(all - sfu - fp64);
        Effort { mix, cycles: cycles.into() }
    }

    /// What `--use_fast_math` makes of it, in single precision.
    pub fn fast(self) -> Self {
        match self {
            Self::Divide | Self::Sqrt | Self::Rsqrt | Self::Log | Self::Sin => Self::FastSin,
            Self::Exp | Self::Pow => Self::FastExp,
            other => other,
        }
    }
}
