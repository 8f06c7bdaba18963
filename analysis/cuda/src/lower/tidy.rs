//! The last passes over a lowered function.

use gpulint_ir::{
    Access, BlockId, Function, Instruction, Op, Operand, Register, SiteId, Terminator,
};
use rustc_hash::FxHashMap;

use super::body::Home;

/// The longest chain of empty blocks that a jump skips; `goto` can make a cycle of them.
const MAX_SKIPPED: usize = 64;

/// Drops the blocks that nothing reaches, and those that only jump on. The rest keep their order.
pub fn drop_idle_blocks(function: &mut Function) {
    let blocks = &mut function.blocks;
    let mut is_reached = vec![false; blocks.len()];
    is_reached[0] = true;
    let mut pending = vec![0];
    while let Some(index) = pending.pop() {
        let mut terminator = blocks[index].terminator.clone();
        retarget(&mut terminator, |mut target| {
            for _ in 0..MAX_SKIPPED {
                let block = &blocks[target.index()];
                match block.terminator {
                    Terminator::Jump(next)
                        if block.instructions.is_empty() && block.heads_loop.is_none() =>
                    {
                        target = next
                    }
                    _ => break,
                }
            }
            if !std::mem::replace(&mut is_reached[target.index()], true) {
                pending.push(target.index());
            }
            target
        });
        blocks[index].terminator = terminator;
    }
    let numbers: Vec<BlockId> = (is_reached.iter())
        .scan(0, |count, &is_kept| {
            Some(BlockId(std::mem::replace(count, *count + u32::from(is_kept))))
        })
        .collect();
    let mut is_kept = is_reached.into_iter();
    blocks.retain(|_| is_kept.next() == Some(true));
    for block in blocks {
        retarget(&mut block.terminator, |target| numbers[target.index()]);
    }
}

fn retarget(terminator: &mut Terminator, mut new: impl FnMut(BlockId) -> BlockId) {
    match terminator {
        Terminator::Jump(target) => *target = new(*target),
        Terminator::Branch { then, otherwise, .. } => {
            (*then, *otherwise) = (new(*then), new(*otherwise))
        }
        Terminator::Return(_) | Terminator::Exit => {}
    }
}

/// Keeps each of these variables in its object: its register is stored after every definition, and
/// loaded before every use if other code may write the object.
pub fn move_to_memory(function: &mut Function, homes: &FxHashMap<Register, Home>) {
    if homes.is_empty() {
        return;
    }
    let registers = &function.registers;
    let access = |register: Register, home: &Home| {
        Access::new(Operand::Object(home.object), registers[register.index()].ty)
    };
    let load = |operand: Operand, site: SiteId| {
        let Operand::Register(register) = operand else { return None };
        let access = access(register, homes.get(&register).filter(|home| home.is_written)?);
        Some(Instruction { op: Op::Load { to: vec![register], access }, site })
    };
    let store = |register: Register, site: SiteId| {
        let access = access(register, homes.get(&register)?);
        Some(Instruction { op: Op::Store { values: vec![register.into()], access }, site })
    };
    let parameters = function.parameters.iter().enumerate();
    let mut rewritten: Vec<Instruction> = parameters
        .filter_map(|(index, parameter)| store(Register::new(index), parameter.site))
        .collect();
    for block in &mut function.blocks {
        for instruction in block.instructions.drain(..) {
            let site = instruction.site;
            instruction.op.for_each_input(|&input| rewritten.extend(load(input, site)));
            let stores: Vec<_> =
                instruction.op.outputs().iter().filter_map(|&to| store(to, site)).collect();
            rewritten.push(instruction);
            rewritten.extend(stores);
        }
        rewritten.extend(block.terminator.input().and_then(|input| load(input, function.site)));
        std::mem::swap(&mut block.instructions, &mut rewritten);
    }
}
