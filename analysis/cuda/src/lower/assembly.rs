//! Inline `asm`: the operands are evaluated here, and the text is lowered as PTX.

use gpulint_ir::Operand;
use gpulint_ptx::{BoundOperand, InlineAsm, lower_inline_asm};
use gpulint_syntax::ast::{self, Asm};

use super::{Lowerer, Value};
use crate::types::Ty;

impl<'a> Lowerer<'_, 'a> {
    pub fn assembly(&mut self, asm: &'a Asm) {
        let mut operands = Vec::new();
        let mut results = Vec::new();
        for output in &asm.outputs {
            let target = self.assembly_operand(output);
            let ty = self.cx.types.ir(target.ty);
            let value = Operand::from(match output.constraint.contains('+') {
                true => {
                    let old = self.read(&target);
                    self.body.copy_to_register(old, ty)
                }
                false => self.body.builder.register(ty),
            });
            operands.push(BoundOperand {
                name: output.name.as_deref(),
                value,
                ty,
                is_output: true,
            });
            results.push((target, value));
        }
        for input in &asm.inputs {
            let value = self.assembly_operand(input);
            let value = self.loaded(&value);
            let ty = self.cx.types.ir(value.ty);
            operands.push(BoundOperand {
                name: input.name.as_deref(),
                value: value.operand(),
                ty,
                is_output: false,
            });
        }
        let clobbers_memory = asm.clobbers.iter().any(|clobber| clobber == "memory");
        let statement = InlineAsm {
            template: &asm.template,
            operands: &operands,
            clobbers_memory,
            is_builtin: self.cx.in_prelude(),
        };
        lower_inline_asm(&mut self.body.builder, &statement);
        for (target, result) in results {
            self.store(&target, result);
        }
    }

    /// A small struct in a register counts as the integer of its size.
    fn assembly_operand(&mut self, operand: &'a ast::AsmOperand) -> Value {
        let value = self.expression(&operand.value);
        if self.cx.types.class(value.ty).is_none() {
            return value;
        }
        let bits = match self.cx.extent(value.ty).size {
            0..=2 => Ty::UNSIGNED_SHORT,
            3..=4 => Ty::UNSIGNED,
            _ => Ty::SIZE,
        };
        self.reinterpreted(&value, bits)
    }
}
