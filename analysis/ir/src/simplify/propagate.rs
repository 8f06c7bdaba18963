//! Constants, copies and constant offsets, and the instructions that they leave unused.
//!
//! Registers are variables, so only those that are set once are followed: a constant anywhere, a copy within its block.

use super::inline::{is_arithmetic, outputs_mut};
use crate::fold::{extend, fold_binary, fold_convert};
use crate::{BinaryOp, Function, Op, Operand, Register, SiteId, Terminator, Type};

/// How often each register is set, a parameter counting once.
pub(super) fn definitions(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.registers.len()];
    counts[..function.parameters.len()].fill(1);
    function.instructions().flat_map(|it| it.op.outputs()).for_each(|to| counts[to.index()] += 1);
    counts
}

/// A register that is `base + offset`.
#[derive(Clone, Copy)]
struct Known {
    base: Operand,
    offset: i64,
    block: usize,
}

pub(super) fn values(function: &mut Function) {
    let counts = definitions(function);
    let is_steady =
        |operand: Operand| !matches!(operand, Operand::Register(it) if counts[it.index()] != 1);
    let mut known: Vec<Option<Known>> = vec![None; counts.len()];
    let registers = &function.registers;
    for (number, block) in function.blocks.iter_mut().enumerate() {
        let look_up = |known: &[Option<Known>], operand: Operand| match operand {
            Operand::Register(register) => known[register.index()]
                .filter(|it| it.block == number || !matches!(it.base, Operand::Register(_))),
            _ => None,
        };
        let replace = |known: &[Option<Known>], operand: &mut Operand| {
            *operand =
                look_up(known, *operand).filter(|it| it.offset == 0).map_or(*operand, |it| it.base);
        };
        for instruction in &mut block.instructions {
            let op = &mut instruction.op;
            op.for_each_input_mut(|operand| replace(&known, operand));
            let &[to] = op.outputs() else { continue };
            let ty = registers[to.index()].ty;
            if let Some(from) = folded(op, ty) {
                *op = Op::Move { to, from };
            }
            let (base, offset) = match *op {
                // A named register gives findings their words.
                Op::Move { from, .. }
                    if registers[to.index()].name.is_none() && fits(from, ty, registers) =>
                {
                    (from, 0)
                }
                Op::Index { base, index: Operand::Int(index), ty, signed, scale, .. } => {
                    let offset = extend(index, ty, signed).wrapping_mul(scale);
                    let (base, offset) = look_up(&known, base)
                        .map_or((base, offset), |it| (it.base, it.offset.wrapping_add(offset)));
                    *op = Op::Index {
                        to,
                        base,
                        index: Operand::Int(offset),
                        ty: Type::I64,
                        signed: true,
                        scale: 1,
                    };
                    (base, offset)
                }
                _ => continue,
            };
            if counts[to.index()] == 1 && is_steady(base) {
                let (base, offset) = look_up(&known, base)
                    .filter(|_| offset == 0)
                    .map_or((base, offset), |it| (it.base, it.offset));
                known[to.index()] = Some(Known { base, offset, block: number });
            }
        }
        if let Terminator::Branch { condition: operand, .. } | Terminator::Return(Some(operand)) =
            &mut block.terminator
        {
            replace(&known, operand);
        }
    }
}

/// A move between a pointer and an integer is a conversion.
fn fits(from: Operand, ty: Type, registers: &[crate::RegisterInfo]) -> bool {
    match from {
        Operand::Register(register) => registers[register.index()].ty == ty,
        Operand::Object(_) => ty == Type::Pointer,
        Operand::Unknown => false,
        _ => true,
    }
}

fn folded(op: &Op, result: Type) -> Option<Operand> {
    match *op {
        Op::Binary { op, ty, signed, left, right, .. } => fold_binary(op, ty, signed, left, right)
            .or(match (op, left, right) {
                _ if ty.is_float() || ty == Type::Bool => None,
                (BinaryOp::Add, Operand::Int(0), other)
                | (BinaryOp::Mul, Operand::Int(1), other)
                | (BinaryOp::Add | BinaryOp::Sub, other, Operand::Int(0))
                | (BinaryOp::Mul | BinaryOp::Div, other, Operand::Int(1)) => Some(other),
                _ => None,
            }),
        Op::Convert { from, ty, signed, .. } => fold_convert(from, ty, result, signed),
        _ => None,
    }
}

/// Drops the arithmetic and the plain loads whose results nothing reads, at the sites that `may_drop` allows.
pub(super) fn drop_unused(function: &mut Function, may_drop: impl Fn(SiteId) -> bool) {
    let mut uses = vec![0u32; function.registers.len()];
    function.for_each_input(|operand| {
        if let Operand::Register(register) = operand {
            uses[register.index()] += 1;
        }
    });
    for block in function.blocks.iter_mut().rev() {
        block.instructions.reverse();
        block.instructions.retain(|it| {
            let is_idle = match &it.op {
                Op::Load { access, .. } => !access.is_volatile && may_drop(it.site),
                Op::Index { index: Operand::Int(_), .. } => true,
                op => is_arithmetic(op) && may_drop(it.site),
            };
            let is_dead = is_idle && it.op.outputs().iter().all(|to| uses[to.index()] == 0);
            if is_dead {
                it.op.for_each_input(|operand| {
                    if let Operand::Register(register) = operand {
                        uses[register.index()] -= 1;
                    }
                });
            }
            !is_dead
        });
        block.instructions.reverse();
    }
    if function.instructions().all(|it| is_arithmetic(&it.op) || super::inline::is_access(&it.op)) {
        renumber(function);
    }
}

/// Closes the gaps among the registers, which would otherwise add up through every level of inlining.
fn renumber(function: &mut Function) {
    let parameters = function.parameters.len();
    let old = function.registers.split_off(parameters);
    let mut numbers: Vec<Option<Register>> = vec![None; old.len()];
    let mut number = |register: &mut Register| {
        if let Some(index) = register.index().checked_sub(parameters) {
            *register = *numbers[index].get_or_insert_with(|| {
                function.registers.push(old[index].clone());
                Register::new(function.registers.len() - 1)
            });
        }
    };
    for block in &mut function.blocks {
        for instruction in &mut block.instructions {
            instruction.op.for_each_input_mut(|operand| {
                if let Operand::Register(register) = operand {
                    number(register);
                }
            });
            outputs_mut(&mut instruction.op).iter_mut().for_each(&mut number);
        }
        if let Terminator::Branch { condition: Operand::Register(register), .. }
        | Terminator::Return(Some(Operand::Register(register))) = &mut block.terminator
        {
            number(register);
        }
    }
}
