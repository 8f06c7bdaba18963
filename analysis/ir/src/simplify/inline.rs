//! Replaces the calls of helpers with their instructions.

use crate::{
    Block, Callee, Function, Instruction, Op, Operand, Program, Register, RegisterInfo, SiteId,
    Terminator,
};

/// A larger function is run as a call, so that inlining cannot double a program at each level.
const MOST_INSTRUCTIONS: usize = 160;

/// Where an inlined instruction was written, and the call that it replaces.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub own: SiteId,
    pub call: SiteId,
}

pub(super) fn is_access(op: &Op) -> bool {
    matches!(op, Op::Load { .. } | Op::Store { .. } | Op::Copy { .. } | Op::Zero { .. })
}

pub(super) fn is_arithmetic(op: &Op) -> bool {
    matches!(
        op,
        Op::Move { .. }
            | Op::Unary { .. }
            | Op::Binary { .. }
            | Op::Convert { .. }
            | Op::Select { .. }
            | Op::Index { .. }
            | Op::Special { .. }
    )
}

/// The blocks that run one after another from the entry.
fn path(function: &Function) -> impl Iterator<Item = &Block> {
    let next = |block: &&Block| match block.terminator {
        Terminator::Jump(next) => Some(function.block(next)),
        _ => None,
    };
    std::iter::successors(function.blocks.first(), next).take(function.blocks.len())
}

pub(super) fn is_small_and_straight(function: &Function) -> bool {
    let instructions = || path(function).flat_map(|block| &block.instructions);
    path(function).last().is_some_and(|last| matches!(last.terminator, Terminator::Return(_)))
        && instructions().count() <= MOST_INSTRUCTIONS
        && instructions().all(|it| is_arithmetic(&it.op) || is_access(&it.op))
}

/// An inlined instruction gets the site `first_site + n`, where `n` is its place in the result. `None` if no
/// helper is called.
pub(super) fn helpers(
    function: &mut Function,
    program: &Program,
    is_helper: &[bool],
    first_site: usize,
) -> Option<Vec<Origin>> {
    let mut origins: Option<Vec<Origin>> = None;
    for block in &mut function.blocks {
        for Instruction { op, site } in std::mem::take(&mut block.instructions) {
            let (call, callee) = match op {
                Op::Call(call)
                    if let Callee::Value(Operand::Function(id)) = call.callee
                        && is_helper[id.index()]
                        && program.function(id).parameters.len() == call.arguments.len() =>
                {
                    (call, program.function(id))
                }
                op => {
                    block.instructions.push(Instruction { op, site });
                    continue;
                }
            };
            let origins = origins.get_or_insert_default();
            let mut emit = |op, own| {
                block
                    .instructions
                    .push(Instruction { op, site: SiteId::new(first_site + origins.len()) });
                origins.push(Origin { own, call: site });
            };
            let first = function.registers.len();
            function
                .registers
                .extend(callee.registers.iter().map(|it| RegisterInfo { ty: it.ty, name: None }));
            let renumber = |operand: &mut Operand| {
                if let Operand::Register(register) = operand {
                    *register = Register::new(first + register.index());
                }
            };
            for (index, &from) in call.arguments.iter().enumerate() {
                emit(Op::Move { to: Register::new(first + index), from }, site);
            }
            for inlined in path(callee).flat_map(|block| &block.instructions) {
                let mut op = inlined.op.clone();
                op.for_each_input_mut(renumber);
                outputs_mut(&mut op)
                    .iter_mut()
                    .for_each(|to| *to = Register::new(first + to.index()));
                emit(op, inlined.site);
            }
            if let Some(to) = call.to {
                let mut from = path(callee)
                    .last()
                    .and_then(|last| last.terminator.input())
                    .unwrap_or(Operand::Unknown);
                renumber(&mut from);
                emit(Op::Move { to, from }, site);
            }
            function.locals.extend(&callee.locals);
        }
    }
    if origins.is_some() {
        function.locals.sort_unstable_by_key(|object| object.index());
        function.locals.dedup();
    }
    origins
}

/// Those of the instructions that a helper can have.
pub(super) fn outputs_mut(op: &mut Op) -> &mut [Register] {
    match op {
        Op::Move { to, .. }
        | Op::Unary { to, .. }
        | Op::Binary { to, .. }
        | Op::Convert { to, .. }
        | Op::Select { to, .. }
        | Op::Index { to, .. }
        | Op::Special { to, .. } => std::slice::from_mut(to),
        Op::Load { to, .. } => to,
        _ => &mut [],
    }
}
