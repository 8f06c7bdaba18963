//! Says whether code that has not run could hold a finding.

use gpulint_ir::{Access, BlockId, Callee, FunctionId, Op, Operand, Space, Terminator, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Side, Visits};
use crate::kernel::Kernel;
use crate::routine::Routine;

/// Calls nested deeper than this matter.
const MOST_DEPTH: u32 = 32;

pub(super) struct Matters<'a> {
    kernel: &'a Kernel<'a>,
    /// By function, and by whether its parameters point to nothing but local variables.
    functions: FxHashMap<(FunctionId, bool), bool>,
}

impl<'a> Matters<'a> {
    pub fn new(kernel: &'a Kernel<'a>) -> Self {
        Self { kernel, functions: FxHashMap::default() }
    }

    /// Whether the blocks that lie behind `side`, and have not run, use memory or other threads.
    pub fn beyond(&mut self, visits: &Visits, side: &Side) -> bool {
        let Some(routine) = self.kernel.routines.get(visits.function(side.context)) else {
            return false;
        };
        let (mut seen, mut pending) = (FxHashSet::default(), vec![side.target]);
        while let Some(block) = pending.pop() {
            if !visits.has_seen(side.context, block) && seen.insert(block) {
                if self.in_block(routine, block, false, 0) {
                    return true;
                }
                pending.extend(routine.function.block(block).terminator.successors());
            }
        }
        false
    }

    fn in_block(&mut self, routine: Routine, block: BlockId, has_locals: bool, depth: u32) -> bool {
        let program = self.kernel.program;
        let is_local = |address: Operand| match routine.root_of(address) {
            Operand::Object(object) => program.object(object).space == Space::Local,
            Operand::Register(register) => {
                let parameter = routine.function.parameters.get(register.index());
                parameter.is_some_and(|it| has_locals || it.aggregate.is_some())
            }
            _ => false,
        };
        let is_far = |access: &Access| !is_local(access.address);
        let block = routine.function.block(block);
        // What a failed assertion does on its way out is of no interest.
        block.terminator != Terminator::Exit
            && block.instructions.iter().any(|instruction| match &instruction.op {
                Op::Load { access, .. }
                | Op::Store { access, .. }
                | Op::Zero { to: access, .. } => is_far(access),
                Op::Copy { to, from, .. } => is_far(to) || is_far(from),
                Op::Binary { ty, .. } => *ty == Type::F64,
                Op::Call(call) => match call.callee {
                    Callee::Value(Operand::Function(id)) if depth < MOST_DEPTH => {
                        let mut given = call.arguments.iter().zip(&program.function(id).parameters);
                        let has_locals = given.all(|(&given, parameter)| {
                            parameter.ty != Type::Pointer || is_local(given)
                        });
                        self.in_function(id, has_locals, depth + 1)
                    }
                    _ => true,
                },
                Op::Atomic { .. }
                | Op::AsyncCopy { .. }
                | Op::Matrix { .. }
                | Op::Fragment(_)
                | Op::Sync(_)
                | Op::Async { .. }
                | Op::Warp { .. }
                | Op::Unsupported { .. } => true,
                _ => false,
            })
    }

    fn in_function(&mut self, id: FunctionId, has_locals: bool, depth: u32) -> bool {
        if let Some(&known) = self.functions.get(&(id, has_locals)) {
            return known;
        }
        // This is the answer for a recursive call.
        self.functions.insert((id, has_locals), false);
        let verdict = self.kernel.routines.get(id).is_none_or(|routine| {
            routine.flow.blocks().any(|block| self.in_block(routine, block, has_locals, depth))
        });
        self.functions.insert((id, has_locals), verdict);
        verdict
    }
}
