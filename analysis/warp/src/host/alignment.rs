//! Which pointer arguments of a launch have their alignment tested on the way to it.

use gpulint_ir::{BinaryOp, Type};
use rustc_hash::FxHashSet;

use super::calls::HostTrace;
use crate::facts::Place;
use crate::trace::LaunchEvent;
use crate::value::Base;
use crate::value::store::Cell;
use crate::value::term::{InputId, InputSource, Term, TermId, Terms};

/// A launch that depends on the alignment of some of its pointers, and not on that of others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AlignmentTest {
    pub place: Place,
    /// The positions of the arguments that are tested.
    pub tested: Vec<usize>,
    /// Those that come from the caller, and that no test anywhere looks at.
    pub untested: Vec<usize>,
}

/// The pointers whose low bits a term takes, as `(uintptr_t)p % 16` and `(p | q) & 15` do.
fn tested_by(terms: &Terms, term: Term) -> Vec<InputId> {
    let Term::Binary { op: BinaryOp::Rem | BinaryOp::And, ty, left, right, .. } = term else {
        return Vec::new();
    };
    if ty == Type::Bool {
        return Vec::new();
    }
    let pointer = |part: TermId| match terms[part] {
        Term::Input(id) if terms.input(id).ty == Type::Pointer => Some(id),
        _ => None,
    };
    terms.parts(left).chain(terms.parts(right)).filter_map(pointer).collect()
}

pub(super) fn describe(
    host: &HostTrace,
    index: usize,
    launch: &LaunchEvent,
) -> Option<AlignmentTest> {
    let (trace, terms) = (host.trace, &host.trace.terms);
    let pointer = |cells: &Vec<Cell>| match cells[..] {
        [Cell { ty: Type::Pointer, value, .. }] if let Base::Input(id) = value.base => Some(id),
        _ => None,
    };
    let pointers: Vec<_> = launch.arguments.iter().map(pointer).collect();
    let positions = |is_wanted: &dyn Fn(InputId) -> bool| -> Vec<usize> {
        (0..pointers.len()).filter(|&position| pointers[position].is_some_and(is_wanted)).collect()
    };
    if pointers.iter().flatten().count() < 2 || host.divided.is_empty() {
        return None;
    }
    // A condition in a helper or a flag may choose the instance without being on the path.
    let conditions = trace.conditions(trace.events[index].path).map(|side| side.condition);
    let mut parts =
        conditions.chain([launch.kernel.term]).flat_map(|condition| terms.parts(condition));
    let test = parts.find(|&part| {
        tested_by(terms, terms[part]).iter().any(|&id| pointers.contains(&Some(id)))
    })?;
    let mut all: FxHashSet<InputId> =
        terms.nodes().iter().flat_map(|node| tested_by(terms, node.term)).collect();
    for (_, call) in
        host.other_calls.iter().filter(|call| call.1.callee.name.to_lowercase().contains("align"))
    {
        all.extend(
            call.arguments
                .iter()
                .filter_map(|it| if let Base::Input(id) = it.base { Some(id) } else { None }),
        );
    }
    let untested =
        positions(&|id| !all.contains(&id) && terms.input(id).source == InputSource::Given);
    (!untested.is_empty()).then(|| AlignmentTest {
        place: trace.place(terms.node(test).at),
        tested: positions(&|id| all.contains(&id)),
        untested,
    })
}
