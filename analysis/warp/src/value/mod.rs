//! What a register holds: a number for each thread, how far to trust it, and what it means.

pub(crate) mod algebra;
pub(crate) mod lanes;
pub(crate) mod mask;
pub(crate) mod store;
pub(crate) mod term;

use gpulint_ir::{FunctionId, KernelId, ObjectId};
use lanes::Lanes;
use term::{InputId, TermId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Value {
    /// For a pointer, the offset from `base`. For an exact float, its bits; other floats have none.
    pub lanes: Lanes,
    pub base: Base,
    pub origin: Origin,
    pub term: TermId,
    pub is_float: bool,
}

impl Value {
    /// The number, if it is exact and the same for all threads.
    pub fn exact(&self) -> Option<i64> {
        self.lanes
            .uniform()
            .filter(|_| self.origin.is_exact() && self.base == Base::None && !self.is_float)
    }

    pub fn exact_float(&self) -> Option<f64> {
        (self.is_float && self.origin.is_exact()).then(|| f64::from_bits(self.lanes.offset as u64))
    }

    /// Whether nothing has been assigned yet.
    pub fn is_undefined(&self) -> bool {
        self.term == TermId::UNDEFINED
    }

    pub fn resting_on(self, origin: Origin) -> Self {
        Self { origin: self.origin | origin, ..self }
    }
}

/// What a pointer points into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Base {
    /// A number, or an address of unknown descent.
    #[default]
    None,
    Object(ObjectId),
    /// A struct that the entry takes by value, by its parameter's number.
    Argument(u32),
    /// What a pointer parameter or a host allocation points to.
    Input(InputId),
    /// Wherever a pointer that was read from memory points.
    Loaded,
    Function(FunctionId),
    Kernel(KernelId),
}

impl Base {
    /// A number that is ordered as bases are, and quicker to compare.
    #[inline]
    pub fn key(self) -> u64 {
        let (kind, number) = match self {
            Self::None => (0, 0),
            Self::Object(id) => (1, id.0),
            Self::Argument(index) => (2, index),
            Self::Input(id) => (3, id.0),
            Self::Loaded => (4, 0),
            Self::Function(id) => (5, id.0),
            Self::Kernel(id) => (6, id.0),
        };
        kind << 32 | u64::from(number)
    }
}

/// How far the numbers of a value can be trusted. The default is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// It rests on a stand-in for an unknown argument.
    pub assumed: bool,
    /// It rests on data, so its numbers are made up; this is how it may vary between threads.
    pub data: Uniformity,
    /// It was carried over loop trips that did not run: typical, but no proof of anything.
    pub guessed: bool,
    /// The distances between the lanes of a warp rest on a stand-in or on data, and not only the
    /// offset that they share.
    pub spacing: bool,
    /// It changes in a loop that the compiler does not unroll. This says nothing about trust.
    pub rolled: bool,
    /// It was read from a static variable of the host, so another call may find another value.
    pub remembered: bool,
}

impl Origin {
    const EXACT: Self = Self {
        assumed: false,
        data: Uniformity::None,
        guessed: false,
        spacing: false,
        rolled: false,
        remembered: false,
    };
    pub const ASSUMED: Self = Self { assumed: true, ..Self::EXACT };
    pub const UNIFORM_DATA: Self = Self { data: Uniformity::Block, ..Self::EXACT };
    pub const GUESSED: Self = Self { guessed: true, ..Self::EXACT };
    pub const REMEMBERED: Self = Self { remembered: true, ..Self::EXACT };

    pub fn data(uniformity: Uniformity) -> Self {
        Self {
            data: uniformity.max(Uniformity::Block),
            spacing: uniformity == Uniformity::Lane,
            ..Self::default()
        }
    }

    pub fn is_exact(self) -> bool {
        !self.assumed && !self.guessed && !self.is_data()
    }

    /// Whether the numbers are those of one real execution.
    pub fn is_real(self) -> bool {
        !self.is_data() && !self.guessed
    }

    /// Whether another set of stand-ins gives other numbers.
    pub fn rests_on_stand_ins(self) -> bool {
        self.assumed || self.is_data()
    }

    pub fn is_data(self) -> bool {
        self.data != Uniformity::None
    }
}

impl std::ops::BitOr for Origin {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            assumed: self.assumed | other.assumed,
            data: self.data.max(other.data),
            guessed: self.guessed | other.guessed,
            spacing: self.spacing | other.spacing,
            rolled: self.rolled | other.rolled,
            remembered: self.remembered | other.remembered,
        }
    }
}

/// The largest group of threads that is sure to agree on a value. These form a lattice, whose join is
/// `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Uniformity {
    #[default]
    None,
    Block,
    Warp,
    Lane,
}
