//! The accesses in blocks that no run reached.

use std::collections::BTreeMap;

use gpulint_ir::{Op, Operand, Space};

use super::price::AccessKey;
use super::{Kernel, Run};
use crate::facts::Operation;
use crate::trace::{At, EventKind, FrameId};

/// The width of each such access whose space the code alone tells.
pub(super) fn widths(kernel: &Kernel, runs: &[Run]) -> BTreeMap<AccessKey, u32> {
    let visited = visited_blocks(kernel, runs);
    let trace = &runs[0].trace;
    let mut found = BTreeMap::new();
    for (frame, id) in trace.frames.iter().map(|frame| frame.function).enumerate().skip(1) {
        let Some(routine) = kernel.routines.get(id) else { continue };
        let blocks = routine
            .flow
            .blocks()
            .filter(|block| visited[id.index()].get(block.index()) == Some(&false));
        for instruction in blocks.flat_map(|block| &routine.function.block(block).instructions) {
            let (access, operation, count) = match &instruction.op {
                Op::Load { to, access } => (access, Operation::Load, to.len()),
                Op::Store { values, access } => (access, Operation::Store, values.len()),
                Op::Atomic { access, .. } => (access, Operation::Atomic, 1),
                _ => continue,
            };
            let space = access.space.or(match routine.root_of(access.address) {
                Operand::Object(object) => Some(kernel.program.object(object).space),
                Operand::Register(register) if id == kernel.entry => routine
                    .function
                    .parameters
                    .get(register.index())
                    .filter(|parameter| parameter.aggregate.is_none())
                    .map(|_| Space::Global),
                _ => None,
            });
            if let Some(space) = space.filter(|&space| space != Space::Local) {
                let place = trace.place(At { frame: FrameId::new(frame), site: instruction.site });
                found.insert((place, space, operation), access.ty.bytes() * count as u32);
            }
        }
    }
    found
}

/// For each function, which of its blocks ran. A function that never ran has no entries.
fn visited_blocks(kernel: &Kernel, runs: &[Run]) -> Vec<Vec<bool>> {
    let mut visited = vec![Vec::new(); kernel.program.functions.len()];
    for Run { trace, .. } in runs {
        for event in &trace.events {
            if let EventKind::Block(block) = event.kind {
                let id = trace.frames[event.at.frame.index()].function;
                visited[id.index()].resize(kernel.program.function(id).blocks.len(), false);
                visited[id.index()][block.index()] = true;
            }
        }
    }
    visited
}
