//! Where the unknowns of each host term come from.

use crate::value::term::{Term, TermId, Terms};

/// The kinds of input that one term is computed from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Sources(u8);

impl Sources {
    /// The error code of a runtime call.
    pub const STATUS: Self = Self(1);
    /// What an allocation returned.
    pub const ALLOCATION: Self = Self(2);
    pub const DEVICE_PROPERTY: Self = Self(4);
    const OTHER: Self = Self(8);

    /// Those of every term, by its number.
    pub fn of_all(terms: &Terms) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::with_capacity(terms.nodes().len());
        for node in terms.nodes() {
            let of = |operand: TermId| all[operand.index()].0;
            all.push(match node.term {
                Term::Input(id) => match terms.input(id) {
                    input if input.is_status() => Self::STATUS,
                    input if input.is_allocation() => Self::ALLOCATION,
                    input if input.is_device_property() => Self::DEVICE_PROPERTY,
                    _ => Self::OTHER,
                },
                term => Self(term.operands().map(of).fold(0, |all, each| all | each)),
            });
        }
        all
    }

    pub fn includes(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
