//! Which registers of a function matter. A compiler drops a load whose value only goes to a parameter
//! that nothing reads.

use gpulint_ir::{Callee, FunctionId, Op, Operand};

use super::Routines;

impl Routines<'_> {
    /// For each register, whether anything but moves and unused parameters takes it.
    pub fn used_registers(&self, id: FunctionId) -> Option<&[bool]> {
        let (function, prepared) = (self.get(id)?.function, self.prepared[id.index()].get()?);
        if let Some(used) = prepared.used.get() {
            return Some(used);
        }
        let mut used = vec![false; function.registers.len()];
        let mut moves = Vec::new();
        let mut mark = |operand: &Operand| {
            if let Operand::Register(register) = operand {
                used[register.index()] = true;
            }
        };
        function
            .blocks
            .iter()
            .filter_map(|block| block.terminator.input())
            .for_each(|input| mark(&input));
        for instruction in function.instructions() {
            match &instruction.op {
                Op::Move { to, from: Operand::Register(from) } => {
                    moves.push((to.index(), from.index()))
                }
                Op::Call(call)
                    if let Callee::Value(Operand::Function(callee)) = call.callee
                        && !call.arguments.is_empty()
                        && self.is_leaf(callee) =>
                {
                    let parameters = self.used_registers(callee).unwrap_or_default();
                    let arguments = call.arguments.iter().enumerate();
                    arguments
                        .filter(|it| parameters.get(it.0) != Some(&false))
                        .for_each(|it| mark(it.1));
                }
                other => other.for_each_input(&mut mark),
            }
        }
        while moves.iter().rev().fold(false, |changed, &(to, from)| {
            used[to] && !std::mem::replace(&mut used[from], true) || changed
        }) {}
        Some(prepared.used.get_or_init(|| used))
    }

    /// Whether it passes nothing on to another function.
    fn is_leaf(&self, id: FunctionId) -> bool {
        self.program
            .function(id)
            .instructions()
            .all(|it| !matches!(&it.op, Op::Call(call) if !call.arguments.is_empty()))
    }
}
