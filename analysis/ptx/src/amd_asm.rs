//! `asm` statements in AMD's assembly language, which HIP code has where CUDA code has PTX.
//!
//! Only the data flow of a whole statement is modelled. One that touches memory is unsupported.

use gpulint_ir::{ComputeClass, FunctionBuilder, Intrinsic, Name, Op, Operand, Sync};

use crate::InlineAsm;

const PREFIXES: [&str; 6] = ["v_", "s_", "ds_", "global_", "buffer_", "flat_"];
/// Instructions that only steer the scheduler.
const HINTS: [&str; 4] = ["s_nop", "s_setprio", "s_sleep", "s_wait"];

fn opcodes(template: &str) -> impl Iterator<Item = &str> {
    template.lines().filter_map(|line| line.split(';').next()?.split_whitespace().next())
}

fn starts_with_any(opcode: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| opcode.starts_with(prefix))
}

pub(crate) fn is_amd(template: &str) -> bool {
    opcodes(template).next().is_some_and(|opcode| starts_with_any(opcode, &PREFIXES))
}

pub(crate) fn lower(builder: &mut FunctionBuilder, asm: &InlineAsm) {
    let opcodes: Vec<Name> = opcodes(asm.template).map(Name::from).collect();
    builder.emit(asm.note(&self::opcodes(asm.template).collect::<Vec<_>>()));
    let (mut to, mut inputs) = (Vec::new(), Vec::new());
    for operand in asm.operands {
        match operand.value {
            Operand::Register(register) if operand.is_output => to.push(register),
            value => inputs.push(value),
        }
    }
    let effects: Vec<&Name> =
        opcodes.iter().filter(|opcode| !starts_with_any(opcode, &HINTS)).collect();
    let op = match effects.iter().copied().find(|opcode| !opcode.starts_with("v_")) {
        Some(opcode) if &**opcode == "s_barrier" && effects.len() == 1 => Op::Sync(Sync::Block),
        Some(opcode) => {
            Op::Unsupported { to, inputs, reason: format!("the AMD instruction `{opcode}`").into() }
        }
        None => {
            let Some(name) = effects.first().copied().cloned() else { return };
            // Vector instructions can read other lanes, so equal inputs promise nothing.
            let is_matrix = starts_with_any(&name, &["v_mfma", "v_wmma"]);
            let class = if is_matrix { ComputeClass::TensorCore } else { ComputeClass::Opaque };
            Op::Compute { to, name, intrinsic: Intrinsic::Other, class, inputs }
        }
    };
    builder.emit(op);
}
