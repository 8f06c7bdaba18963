//! 64-bit sizes that are cut to 32 bits, and then kept or used as sizes.

use gpulint_ir::{BinaryOp, Name, Op, Operand, Program, Type};
use rustc_hash::FxHashSet;

use super::magnitudes::Magnitudes;
use crate::facts::Place;
use crate::launch::Launch;
use crate::trace::{At, EventKind, Trace};
use crate::value::term::{InputSource, Term, TermId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NarrowedSize {
    /// The conversion, which no cast asks for.
    pub place: Place,
    /// Whether it is a `size_t` or a product of sizes. Another signed value may be just one axis.
    pub is_count: bool,
    /// The run-time values that it is computed from.
    pub names: Vec<Name>,
}

/// `launch` is `None` on the host.
pub(crate) fn narrowed_sizes(
    program: &Program,
    trace: &Trace,
    launch: Option<&Launch>,
) -> Vec<NarrowedSize> {
    let (terms, magnitudes) = (&trace.terms, Magnitudes::new(trace, launch));
    let (mut sizes, mut seen, mut found) = (None, FxHashSet::default(), Vec::new());
    for (index, node) in terms.nodes().iter().enumerate() {
        if let Term::Convert { from, source: Type::I64, to: Type::I32, signed, implicit: true } =
            node.term
            && magnitudes.is_wide(from, 0)
            && (sizes
                .get_or_insert_with(|| used_as_sizes(trace, launch.is_some()))
                .contains(&TermId::new(index))
                || launch.is_none()
                    && terms.inputs_of(from).all(|input| input.source != InputSource::Call)
                    && is_kept(program, trace, node.at))
            && seen.insert(node.at)
        {
            let is_product = matches!(terms[from], Term::Binary { op: BinaryOp::Mul, left, right, .. }
                if !terms.node(left).is_constant && !terms.node(right).is_constant);
            found.push(NarrowedSize {
                place: trace.place(node.at),
                is_count: !signed || is_product,
                names: terms.unknown_names(from),
            });
        }
    }
    found
}

/// Whether a conversion's result goes straight into a field or an element, whose uses need not be in this run.
fn is_kept(program: &Program, trace: &Trace, at: At) -> bool {
    let blocks = &program.function(trace.frames[at.frame.index()].function).blocks;
    blocks.iter().any(|block| {
        let mut rest = block.instructions.iter().skip_while(|it| {
            it.site != at.site || !matches!(it.op, Op::Convert { ty: Type::I64, .. })
        });
        let Some(&Op::Convert { to, .. }) = rest.next().map(|it| &it.op) else { return false };
        rest.any(|it| {
            matches!(&it.op, Op::Store { values, access }
            if values[..] == [to.into()] && matches!(access.address, Operand::Register(_)))
        })
    })
}

/// The terms that go into the size of an allocation, a copy or a grid, or on the device into an offset.
fn used_as_sizes(trace: &Trace, is_device: bool) -> FxHashSet<TermId> {
    use BinaryOp::{Add, Div, Max, Min, Mul, Shr, Sub};
    let mut sizes = FxHashSet::default();
    for event in &trace.events {
        match &event.kind {
            EventKind::Call(call) if call.callee.effect.takes_size() => {
                sizes.extend(call.arguments.iter().map(|size| size.term));
            }
            EventKind::Launch(launch) => _ = sizes.insert(launch.grid[0].term),
            _ => {}
        }
    }
    // A grid is itself 32 bits wide, and far smaller than the count that it covers.
    let is_narrowing = |id| matches!(trace.terms[id], Term::Convert { to: Type::I32, .. });
    let mut grids = sizes.clone();
    grids.retain(|&size| is_narrowing(size));
    for (index, node) in trace.terms.nodes().iter().enumerate().rev() {
        match node.term {
            Term::Index { index, .. } if is_device => _ = sizes.insert(index),
            _ if !sizes.contains(&TermId::new(index)) => {}
            Term::Binary { op: Div | Shr, left, .. } => _ = sizes.insert(left),
            Term::Select { then, otherwise, .. } => sizes.extend([then, otherwise]),
            Term::Convert { .. } | Term::Binary { op: Add | Sub | Mul | Min | Max, .. } => {
                sizes.extend(node.term.operands());
            }
            _ => {}
        }
    }
    &sizes - &grids
}
