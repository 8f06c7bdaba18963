//! The sizes of a launch that have a low limit, and grow with a run-time value that nothing checks.

use gpulint_ir::{BinaryOp, Name};

use super::calls::HostTrace;
use super::choices::Choices;
use super::sources::Sources;
use crate::facts::Place;
use crate::trace::{LaunchEvent, PathId};
use crate::value::term::{Term, TermId};

const MOST_DEPTH: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaunchDimension {
    Grid(u8),
    Block(u8),
    DynamicShared,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct UncheckedSize {
    pub dimension: LaunchDimension,
    /// The run-time value, and where it first appears.
    pub name: Name,
    pub place: Place,
    /// The constant that the value is divided by, or 1.
    pub divisor: u64,
}

pub(super) fn unchecked(
    host: &HostTrace,
    path: PathId,
    launch: &LaunchEvent,
) -> Vec<UncheckedSize> {
    let (trace, terms) = (host.trace, &host.trace.terms);
    let block =
        [0, 1, 2].map(|axis| (LaunchDimension::Block(axis), &launch.block[usize::from(axis)]));
    let grid = [1, 2].map(|axis| (LaunchDimension::Grid(axis), &launch.grid[usize::from(axis)]));
    let sizes = block
        .into_iter()
        .chain(grid)
        .chain([(LaunchDimension::DynamicShared, &launch.shared_bytes)]);
    let mut choices = Choices::on_path(trace, path);
    let mut found: Vec<UncheckedSize> = Vec::new();
    for (dimension, size) in sizes.filter(|(_, size)| !size.origin.is_exact()) {
        let Some((value, divisor)) = growth(host, &mut choices, size.term, 0) else { continue };
        let is_in_block =
            || launch.block.iter().any(|size| terms.parts(size.term).any(|part| part == value));
        // Shared memory for each thread is limited with the block.
        if dimension == LaunchDimension::DynamicShared && is_in_block()
            || is_fitted_by_loop(host, size.term, value)
        {
            continue;
        }
        let name =
            terms.inputs_of(value).next().map(|input| input.name.clone()).unwrap_or_default();
        found.push(UncheckedSize {
            dimension,
            name,
            place: trace.place(terms.node(value).at),
            divisor,
        });
    }
    found
}

/// The named run-time value that a size grows with, if nothing clamps it or compares it with a limit, and
/// the constant that it is divided by.
fn growth(
    host: &HostTrace,
    choices: &mut Choices,
    id: TermId,
    depth: u32,
) -> Option<(TermId, u64)> {
    let terms = &host.trace.terms;
    let id = terms.unconverted(id);
    if depth > MOST_DEPTH || host.limited.contains(&id) || choices.number_of(id).is_some() {
        return None;
    }
    let mut of = |operand| growth(host, choices, operand, depth + 1);
    match terms[id] {
        // What the runtime says of the GPU is a bound itself, also where the program keeps it in a table.
        Term::Input(input) => {
            let name = terms.input(input).name.to_lowercase().replace('_', "");
            let is_property =
                host.sources(id).includes(Sources::DEVICE_PROPERTY) || name.contains("warpsize");
            (!name.is_empty() && !is_property).then_some((id, 1))
        }
        Term::Binary { op: BinaryOp::Add | BinaryOp::Mul | BinaryOp::Max, left, right, .. } => {
            // `(n + 31) / 32 * 32` is about `n`.
            let factor = match (terms[id], terms[right]) {
                (Term::Binary { op: BinaryOp::Mul, .. }, Term::Int(factor @ 1..)) => factor as u64,
                _ => 1,
            };
            of(left).or_else(|| of(right)).map(|(value, divisor)| (value, divisor.div_ceil(factor)))
        }
        Term::Binary {
            op: op @ (BinaryOp::Sub | BinaryOp::Div | BinaryOp::Shl | BinaryOp::Shr),
            left,
            right,
            ..
        } => {
            let by = match (op, terms[terms.unconverted(right)]) {
                (BinaryOp::Div, Term::Int(by @ 1..)) => by as u64,
                (BinaryOp::Shr, Term::Int(count @ 0..32)) => 1 << count,
                _ => 1,
            };
            of(left).map(|(value, divisor)| (value, divisor.saturating_mul(by)))
        }
        Term::Select { then, otherwise, .. } => of(then).or_else(|| of(otherwise)),
        _ => None,
    }
}

/// Whether a loop runs until something computed from `value` is within a constant, and so sets a part of `size`, as
/// `while (rows / per_block > 65535) per_block *= 2` does.
fn is_fitted_by_loop(host: &HostTrace, size: TermId, value: TermId) -> bool {
    let terms = &host.trace.terms;
    let is_fit = |condition: TermId| match terms[terms.unconverted(condition)] {
        Term::Binary {
            op: BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge,
            left,
            right,
            ..
        } => [(left, right), (right, left)].into_iter().any(|(size, limit)| {
            matches!(terms[limit], Term::Int(1023..)) && terms.parts(size).any(|part| part == value)
        }),
        _ => false,
    };
    terms.unconverted(size) != value
        && host.trace.paths.iter().any(|side| side.leaves_loop && is_fit(side.condition))
}
