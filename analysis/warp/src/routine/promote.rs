//! Moves scalar variables whose address never escapes from memory into registers.

use gpulint_ir::{Access, Function, ObjectId, Op, Operand, Program, Register, RegisterInfo, Type};
use rustc_hash::FxHashMap;

/// `None` if there are no such variables.
pub(super) fn promote_variables(program: &Program, function: &Function) -> Option<Function> {
    let types = promotable(program, function);
    if types.is_empty() {
        return None;
    }
    let mut function = function.clone();
    let mut registers = FxHashMap::default();
    for object in &function.locals {
        if let Some(&ty) = types.get(object) {
            let name = Some(program.object(*object).name.clone()).filter(|name| !name.is_empty());
            registers.insert(*object, Register::new(function.registers.len()));
            function.registers.push(RegisterInfo { ty, name });
        }
    }
    function.locals.retain(|object| !registers.contains_key(object));
    for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        let Some(&register) =
            scalar_access(&instruction.op).and_then(|(object, _)| registers.get(&object))
        else {
            continue;
        };
        instruction.op = match &instruction.op {
            Op::Load { to, .. } => Op::Move { to: to[0], from: register.into() },
            Op::Store { values, .. } => Op::Move { to: register, from: values[0] },
            _ => continue,
        };
    }
    Some(function)
}

/// The object and type of a load or store of one scalar straight at an object's address.
fn scalar_access(op: &Op) -> Option<(ObjectId, Type)> {
    let (count, &Access { address, ty, .. }) = match op {
        Op::Load { to, access } => (to.len(), access),
        Op::Store { values, access } => (values.len(), access),
        _ => return None,
    };
    match address {
        Operand::Object(object) if count == 1 => Some((object, ty)),
        _ => None,
    }
}

fn promotable(program: &Program, function: &Function) -> FxHashMap<ObjectId, Type> {
    let is_scalar = |id: &&ObjectId| program.object(**id).dimensions.is_empty();
    let mut types: FxHashMap<ObjectId, Option<Type>> =
        function.locals.iter().filter(is_scalar).map(|&id| (id, None)).collect();
    let escape = |types: &mut FxHashMap<_, _>, operand: &Operand| {
        if let Operand::Object(object) = operand {
            types.remove(object);
        }
    };
    for block in &function.blocks {
        if types.is_empty() {
            break;
        }
        for instruction in &block.instructions {
            let Some((object, ty)) = scalar_access(&instruction.op) else {
                instruction.op.for_each_input(|operand| escape(&mut types, operand));
                continue;
            };
            if let Op::Store { values, .. } = &instruction.op {
                escape(&mut types, &values[0]);
            }
            if types.get_mut(&object).is_some_and(|seen| *seen.get_or_insert(ty) != ty) {
                types.remove(&object);
            }
        }
        block.terminator.input().iter().for_each(|operand| escape(&mut types, operand));
    }
    types.into_iter().filter_map(|(object, ty)| Some((object, ty?))).collect()
}
