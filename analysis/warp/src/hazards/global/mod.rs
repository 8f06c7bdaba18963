//! Mistakes in global memory.
//!
//! | Module | Finds | From |
//! |---|---|---|
//! | `bounds` | accesses outside an allocation | the numbers of the first, a middle and the last block |
//! | `tail` | indices that pass a size in the last block | terms, since the size is unknown |
//! | `race` | stores of different values to one address | one block, and where its terms allow an overlap, its neighbour |
//! | `signal` | a block that says too early that it is done | the order of one block's events |

mod bounds;
pub(super) mod facts;
mod race;
mod signal;
mod tail;

use crate::value::algebra::Polynomial;
use crate::value::term::Term;
use gpulint_ir::Special;
use gpulint_ir::{Name, Space};

pub(super) use self::bounds::{block_at_end, find_overruns};
pub(super) use self::tail::unguarded_tails;
use super::TraceView;
use crate::trace::{Event, Request};
use crate::value::Base;
use crate::{AccessForm, GlobalRace};

pub(super) fn races(view: &TraceView) -> Vec<GlobalRace> {
    let mut races = race::find(view);
    races.extend(signal::find(view));
    races
}

/// The ordinary loads, stores and atomics of global memory.
fn accesses<'a>(
    view: &TraceView<'a>,
) -> impl Iterator<Item = (usize, &'a Event, &'a Request)> + use<'a> {
    view.requests().filter(|(.., it)| {
        it.space == Space::Global && it.is_modelled && it.form == AccessForm::Plain
    })
}

/// The parameter or variable that a request goes through; empty if it has none.
fn name_of(view: &TraceView, request: &Request) -> Name {
    match request.address.base {
        Base::Input(id) => view.trace.terms.input(id).name.clone(),
        Base::Object(id) => view.kernel.program.object(id).name.clone(),
        _ => Name::default(),
    }
}

/// The bytes by which an address moves from one block to the next along an axis, if that is one number.
fn block_step(view: &TraceView, address: &Polynomial, axis: usize) -> Option<i64> {
    let mut moving = address.iter().filter(|(factors, _)| {
        factors
            .iter()
            .any(|&it| view.mentions(it).block_axes >> axis & 1 != 0 || view.mentions(it).opaque)
    });
    match (moving.next(), moving.next()) {
        (None, _) => Some(0),
        (Some((factors, &step)), None) if matches!(factors[..], [only] if view.trace.terms[only] == Term::Special(Special::BlockIndex(axis as u8))) => {
            Some(step)
        }
        _ => None,
    }
}
