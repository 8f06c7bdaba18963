//! Where the unknowns of each host term come from.

use rustc_hash::FxHashMap;

use super::devices::Property;
use crate::value::term::{InputId, Term, TermId, Terms};

/// The kinds of input that one term is computed from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Sources(u8);

impl Sources {
    /// The error code of a runtime call.
    pub const STATUS: Self = Self(1);
    /// What an allocation returned.
    pub const ALLOCATION: Self = Self(2);
    /// A property of the GPU that a limit of a launch may depend on.
    pub const DEVICE_LIMIT: Self = Self(4);
    pub const OCCUPANCY: Self = Self(8);
    const DEVICE_COUNT: Self = Self(16);
    pub const DEVICE_PROPERTY: Self = Self(4 | 8 | 16);
    const OTHER: Self = Self(32);

    /// Those of every term, by its number.
    pub fn of_all(terms: &Terms, properties: &FxHashMap<InputId, Property>) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::with_capacity(terms.nodes().len());
        for node in terms.nodes() {
            let of = |operand: TermId| all[operand.index()].0;
            all.push(match node.term {
                Term::Input(id) => match terms.input(id) {
                    input if input.is_status() => Self::STATUS,
                    input if input.is_allocation() => Self::ALLOCATION,
                    _ => match properties.get(&id) {
                        Some(Property::Count) => Self::DEVICE_COUNT,
                        Some(Property::Occupancy) => Self::OCCUPANCY,
                        Some(_) => Self::DEVICE_LIMIT,
                        None => Self::OTHER,
                    },
                },
                term => Self(term.operands().map(of).fold(0, |all, each| all | each)),
            });
        }
        all
    }

    /// Whether it is a number of multiprocessors or the like, which tunes a launch and limits none.
    pub fn is_device_count(self) -> bool {
        self.includes(Self::DEVICE_COUNT)
            && self.0 & !(Self::DEVICE_COUNT.0 | Self::OCCUPANCY.0) == 0
    }

    pub fn includes(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
