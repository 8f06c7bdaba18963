//! The sizes of a launch that have a low limit, and grow with a run-time value that nothing checks.

use gpulint_ir::{BinaryOp, Name, Op, Parameter};

use super::calls::HostTrace;
use super::choices::Choices;
use super::sources::Sources;
use crate::facts::Place;
use crate::trace::{At, LaunchEvent};
use crate::value::Value;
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
    /// The run-time value, and where it first appears. One that is read from memory may have no name.
    pub name: Name,
    pub place: Place,
    /// Whether the launcher's caller passes the value.
    pub is_argument: bool,
    /// The constant that the value is divided by, or 1.
    pub divisor: u64,
}

pub(super) fn unchecked(
    host: &HostTrace,
    index: usize,
    launch: &LaunchEvent,
) -> Vec<UncheckedSize> {
    let (trace, terms) = (host.trace, &host.trace.terms);
    let block =
        [0, 1, 2].map(|axis| (LaunchDimension::Block(axis), &launch.block[usize::from(axis)]));
    let grid = [1, 2].map(|axis| (LaunchDimension::Grid(axis), &launch.grid[usize::from(axis)]));
    let block = block.into_iter().filter(|_| !is_handed_over(host, &launch.block));
    let grid = grid.into_iter().filter(|_| !is_handed_over(host, &launch.grid));
    let entry = trace
        .entry_of(index)
        .map(|frame| host.program.function(trace.frames[frame.index()].function));
    let sizes = block.chain(grid).chain([(LaunchDimension::DynamicShared, &launch.shared_bytes)]);
    let mut choices = Choices::on_path(trace, trace.events[index].path);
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
        let is_own = |parameter: &&Parameter| {
            !name.is_empty() && name.split('.').next() == Some(&parameter.name)
        };
        let parameter = entry.and_then(|entry| entry.parameters.iter().find(is_own));
        let place = parameter.map_or_else(|| trace.place(terms.node(value).at), |it| vec![it.site]);
        found.push(UncheckedSize {
            dimension,
            name,
            place,
            is_argument: parameter.is_some(),
            divisor,
        });
    }
    found
}

/// Whether a shape is a whole `dim3` that other code has made: the fields of one variable.
fn is_handed_over(host: &HostTrace, shape: &[Value; 3]) -> bool {
    let terms = &host.trace.terms;
    let [Term::Input(x), Term::Input(y), Term::Input(z)] = shape.map(|size| terms[size.term])
    else {
        return false;
    };
    let whole = |id| {
        terms
            .input(id)
            .name
            .trim_end_matches(['x', 'y', 'z'])
            .strip_suffix('.')
            .unwrap_or(&terms.input(id).name)
    };
    x != y && [y, z].into_iter().all(|other| whole(other) == whole(x))
}

fn is_load(host: &HostTrace, at: At) -> bool {
    let function = host.program.function(host.trace.frames[at.frame.index()].function);
    function.instructions().any(|each| each.site == at.site && matches!(each.op, Op::Load { .. }))
}

/// The run-time value that a size grows with, if nothing clamps it or compares it with a limit, and
/// the constant that it is divided by.
fn growth(
    host: &HostTrace,
    choices: &mut Choices,
    id: TermId,
    depth: u32,
) -> Option<(TermId, u64)> {
    let terms = &host.trace.terms;
    let id = terms.unconverted(id);
    if depth > MOST_DEPTH || host.limited.contains(&id) || choices.of_term(id).is_some() {
        return None;
    }
    let mut of = |operand| growth(host, choices, operand, depth + 1);
    match terms[id] {
        // What the runtime says of the GPU is a bound itself, also where the program keeps it in a table.
        Term::Input(input) => {
            let name = terms.input(input).name.to_lowercase().replace('_', "");
            let is_property =
                host.sources(id).includes(Sources::DEVICE_PROPERTY) || name.contains("warpsize");
            // What has no name and is not read from memory is a value that the machine lost.
            (!is_property && (!name.is_empty() || is_load(host, terms.node(id).at)))
                .then_some((id, 1))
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
