//! Builds a function block by block.

use crate::{
    BinaryOp, Block, BlockId, Function, Instruction, Name, Op, Operand, Parameter, Register,
    RegisterInfo, SiteId, Terminator, Type,
};

/// Appends instructions to the current block of a function, each at the current `site`.
#[derive(Debug)]
pub struct FunctionBuilder {
    pub function: Function,
    pub site: SiteId,
    current: BlockId,
}

impl FunctionBuilder {
    /// Starts a function whose first registers hold its parameters.
    pub fn new(name: Name, site: SiteId, parameters: Vec<Parameter>) -> Self {
        let registers = parameters
            .iter()
            .map(|parameter| RegisterInfo { ty: parameter.ty, name: Some(parameter.name.clone()) })
            .collect();
        let blocks = vec![Block::default()];
        let function =
            Function { name, site, parameters, registers, blocks, ..Function::default() };
        Self { function, site, current: BlockId(0) }
    }

    pub fn register(&mut self, ty: Type) -> Register {
        self.function.registers.push(RegisterInfo { ty, name: None });
        Register::new(self.function.registers.len() - 1)
    }

    /// Adds an empty block, which returns until it is given another terminator.
    pub fn new_block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default());
        BlockId::new(self.function.blocks.len() - 1)
    }

    pub fn current_block(&self) -> BlockId {
        self.current
    }

    pub fn switch_to(&mut self, block: BlockId) {
        self.current = block;
    }

    pub fn emit(&mut self, op: Op) {
        let instruction = Instruction { op, site: self.site };
        self.function.blocks[self.current.index()].instructions.push(instruction);
    }

    /// Emits the instruction that `op` makes for a new register, and returns that register.
    pub fn define(&mut self, ty: Type, op: impl FnOnce(Register) -> Op) -> Operand {
        let to = self.register(ty);
        self.emit(op(to));
        to.into()
    }

    pub fn binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        signed: bool,
        left: Operand,
        right: Operand,
    ) -> Operand {
        let result = if op.is_comparison() { Type::Bool } else { ty };
        self.define(result, |to| Op::Binary { to, op, ty, signed, left, right })
    }

    /// Ends the current block and goes on in `next`.
    pub fn terminate(&mut self, terminator: Terminator, next: BlockId) {
        self.function.blocks[self.current.index()].terminator = terminator;
        self.current = next;
    }

    pub fn finish(self) -> Function {
        self.function
    }
}
