//! The block shape to assume for a kernel whose launch is not known.

use gpulint_hardware::Target;
use gpulint_ir::{BinaryOp, Function, Op, Operand, Program, Register, Space, Special};
use rustc_hash::FxHashMap;

use super::Kernel;
use crate::launch::Launch;
use crate::machine::StandIns;
use crate::routine::Routines;
use crate::trace::EventKind;
use crate::value::Base;

/// A likely shape, from the axes of `threadIdx` that the kernel reads and from its shared arrays: the
/// first usual shape that stays inside them. `__launch_bounds__` gives the number of threads.
pub fn assume_block(program: &Program) -> [u32; 3] {
    if let Some(required) = program.attributes.required_block {
        return required;
    }
    let candidates = candidates(program);
    let has_arrays =
        program.objects.iter().any(|object| object.space == Space::Shared && object.size.is_some());
    if candidates.len() == 1 || !has_arrays {
        return candidates[0];
    }
    let routines = Routines::new(program);
    candidates
        .iter()
        .copied()
        .find(|&block| stays_inside_arrays(&routines, block))
        .unwrap_or(candidates[0])
}

fn candidates(program: &Program) -> Vec<[u32; 3]> {
    let axes = program.functions.iter().map(last_axis_used);
    let bound = program.attributes.max_threads.map(|threads| threads.clamp(1, 1024));
    let mut shapes = match (axes.max().unwrap_or(0), bound) {
        (0, Some(threads)) => return vec![[threads, 1, 1]],
        (0, None) => [256, 128, 64, 32].map(|threads| [threads, 1, 1]).to_vec(),
        (1, _) => tiles(program)
            .chain([[32, 8, 1], [16, 16, 1], [32, 4, 1], [8, 8, 1], [32, 1, 1]])
            .collect(),
        (_, _) => vec![[32, 4, 2], [8, 8, 4], [32, 1, 1]],
    };
    if let Some(threads) = bound {
        shapes.retain(|shape| shape.iter().product::<u32>() == threads);
        shapes.push(if threads % 32 == 0 { [32, threads / 32, 1] } else { [threads, 1, 1] });
    }
    shapes.dedup();
    shapes
}

/// What a register holds on the way to `(z * blockDim.y + y) * blockDim.x + x`.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// An index that counts along this axis.
    Index(u8),
    Size(u8),
    /// `blockDim.x * blockDim.y`.
    Plane,
}

/// The last axis of `threadIdx` that is used for more than numbering the threads, which works for
/// any shape.
fn last_axis_used(function: &Function) -> u8 {
    let mut parts: FxHashMap<Register, Part> = FxHashMap::default();
    let mut last = 0;
    for op in function.instructions().map(|instruction| &instruction.op) {
        let part = |operand| match operand {
            Operand::Register(register) => parts.get(&register).copied(),
            _ => None,
        };
        let result = match *op {
            Op::Special { which: Special::ThreadIndex(axis), .. } => Some(Part::Index(axis)),
            Op::Special { which: Special::BlockSize(axis), .. } => Some(Part::Size(axis)),
            Op::Move { from, .. } | Op::Convert { from, .. } => part(from),
            Op::Binary { op, left, right, .. } => part(left)
                .zip(part(right))
                .and_then(|(a, b)| flattened(op, a, b).or_else(|| flattened(op, b, a))),
            _ => None,
        };
        match result.zip(op.outputs().first()) {
            Some((result, &to)) => drop(parts.insert(to, result)),
            None => op.for_each_input(|&operand| {
                if let Some(Part::Index(axis)) = part(operand) {
                    last = last.max(axis);
                }
            }),
        }
    }
    last
}

fn flattened(op: BinaryOp, left: Part, right: Part) -> Option<Part> {
    match (op, left, right) {
        (BinaryOp::Mul, Part::Size(0), Part::Size(1)) => Some(Part::Plane),
        (BinaryOp::Mul, Part::Index(2), Part::Plane) => Some(Part::Index(0)),
        (BinaryOp::Mul, Part::Index(2), Part::Size(0 | 1)) => Some(Part::Index(1)),
        (BinaryOp::Mul, Part::Index(1), Part::Size(0 | 1)) => Some(Part::Index(0)),
        (BinaryOp::Add, Part::Index(axis), _) if left == right => Some(Part::Index(axis)),
        _ => None,
    }
}

/// A square 2-D shared array is often one element for each thread, with padding or a halo around it.
fn tiles(program: &Program) -> impl Iterator<Item = [u32; 3]> {
    let shared = program.objects.iter().filter(|object| object.space == Space::Shared);
    let tile = shared.filter_map(|object| {
        let [rows, columns] = object.dimensions[..] else { return None };
        let [rows, columns] =
            [rows, columns].map(|dimension| 1 << dimension.length.clamp(1, 1024).ilog2());
        (rows == columns && (8..=32).contains(&rows)).then_some([columns, rows, 1])
    });
    tile.take(1)
}

fn stays_inside_arrays(routines: &Routines, block: [u32; 3]) -> bool {
    let launch = Launch::of_block(block);
    let Some(kernel) = Kernel::new(routines, &launch, Target::default()) else { return true };
    let mut trace = kernel.run([0; 3], StandIns::Rising, &[]);
    trace.events.iter().all(|event| {
        let EventKind::Request(request) = &event.kind else { return true };
        let Base::Object(id) = request.address.base else { return true };
        let is_certain = request.space == Space::Shared
            && request.address.origin.is_exact()
            && !trace.paths[event.path.index()].all.is_data();
        kernel.program.object(id).size.filter(|_| is_certain).is_none_or(|size| {
            trace.vectors.range_in(request.address.lanes, event.mask).1 < size as i64
        })
    })
}
