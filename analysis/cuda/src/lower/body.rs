//! The function that is being built: its blocks, what of them can be reached, and where jumps go.

use gpulint_ir::{
    BlockId, BranchKind, Function, FunctionBuilder, FunctionId, Instruction, Name, ObjectId, Op,
    Operand, Parameter, Register, SiteId, Terminator, Type,
};
use gpulint_syntax::ast::TokenRange;
use rustc_hash::FxHashMap;

use super::{Value, tidy};
use crate::constants::ImageId;

pub struct Body {
    /// Tells this body's variables from those of the bodies around it.
    pub id: u32,
    pub builder: FunctionBuilder,
    /// `None` for a scratch body or an initialiser.
    pub function: Option<FunctionId>,
    pub is_scratch: bool,
    /// In the operand of a `noexcept`: whether a call so far may throw.
    pub may_throw: Option<bool>,
    /// Its code will be neither kept nor run.
    pub needs_only_types: bool,
    /// Runs before the entry block's own instructions.
    pub prologue: Vec<Instruction>,
    /// The scalar variables whose address was taken.
    pub homes: FxHashMap<Register, Home>,
    /// The constant aggregates that have been given a place.
    pub images: Vec<(ImageId, ObjectId)>,
    /// The variables in scope that have destructors, oldest first.
    pub undestroyed: Vec<Value>,
    pub breaks: Vec<Exit>,
    pub continues: Vec<Exit>,
    pub labels: Vec<JumpLabel>,
    /// The blocks of the `case` and `default` statements of the open switches.
    pub cases: Vec<(TokenRange, BlockId)>,
    /// By block. Code that no jump reaches is not lowered.
    is_dead: Vec<bool>,
}

/// Where a scalar variable lies in memory.
#[derive(Clone, Copy)]
pub struct Home {
    pub object: ObjectId,
    /// Code may write through the address, so that the register can go stale.
    pub is_written: bool,
}

pub struct JumpLabel {
    pub name: gpulint_syntax::Symbol,
    pub block: BlockId,
    /// How many of [`Body::undestroyed`] are in scope there; `None` until it is reached.
    pub variables: Option<usize>,
    /// For each `goto` that waits to learn that: a block for its destructors, and its variables.
    pub waiting: Vec<(BlockId, Vec<Value>)>,
}

/// Where `break` or `continue` leads.
#[derive(Clone, Copy)]
pub struct Exit {
    pub block: BlockId,
    /// How many of [`Body::undestroyed`] are still in scope there.
    pub variables: usize,
}

/// Where a condition goes, and how its branches are marked.
#[derive(Clone, Copy)]
pub struct Targets {
    pub then: BlockId,
    pub otherwise: BlockId,
    pub kind: BranchKind,
    pub site: SiteId,
}

impl Targets {
    pub fn swapped(self) -> Self {
        Self { then: self.otherwise, otherwise: self.then, ..self }
    }
}

impl Body {
    pub fn new(id: u32, name: Name, site: SiteId, parameters: Vec<Parameter>) -> Self {
        Self {
            id,
            builder: FunctionBuilder::new(name, site, parameters),
            function: None,
            is_scratch: false,
            may_throw: None,
            needs_only_types: false,
            prologue: Vec::new(),
            homes: FxHashMap::default(),
            images: Vec::new(),
            undestroyed: Vec::new(),
            breaks: Vec::new(),
            continues: Vec::new(),
            labels: Vec::new(),
            cases: Vec::new(),
            is_dead: Vec::new(),
        }
    }

    pub fn scratch(id: u32, site: SiteId) -> Self {
        Self { is_scratch: true, ..Self::new(id, Name::default(), site, Vec::new()) }
    }

    pub fn emit(&mut self, op: Op) {
        self.builder.emit(op);
    }

    pub fn define(&mut self, ty: Type, op: impl FnOnce(Register) -> Op) -> Operand {
        self.builder.define(ty, op)
    }

    /// The number that the next register will have.
    pub fn register_mark(&self) -> usize {
        self.builder.function.registers.len()
    }

    pub fn name_register(&mut self, register: Register, name: &str) {
        self.builder.function.registers[register.index()].name = Some(name.into());
    }

    /// A register of its own for a value. One that was made since `mark` and has no name will do.
    pub fn own_register(&mut self, operand: Operand, ty: Type, mark: usize) -> Register {
        if let Operand::Register(register) = operand
            && let info = &self.builder.function.registers[register.index()]
            && register.index() >= mark
            && info.name.is_none()
            && info.ty == ty
        {
            return register;
        }
        self.copy_to_register(operand, ty)
    }

    pub fn copy_to_register(&mut self, from: Operand, ty: Type) -> Register {
        let to = self.builder.register(ty);
        self.emit(Op::Move { to, from });
        to
    }

    /// A block that is dead until live code jumps to it.
    pub fn new_block(&mut self) -> BlockId {
        let block = self.builder.new_block();
        self.is_dead.resize(block.index(), false);
        self.is_dead.push(true);
        block
    }

    pub fn revive(&mut self, block: BlockId) {
        self.is_dead[block.index()] = false;
    }

    pub fn reaches(&self, block: BlockId) -> bool {
        self.is_dead.get(block.index()) != Some(&true)
    }

    pub fn is_live(&self) -> bool {
        self.reaches(self.builder.current_block())
    }

    /// Ends the current block and goes on in `next`.
    pub fn terminate(&mut self, terminator: Terminator, next: BlockId) {
        if self.is_live() {
            terminator.successors().for_each(|block| self.revive(block));
        }
        self.builder.terminate(terminator, next);
    }

    /// Ends the current block; what follows is dead.
    pub fn leave(&mut self, terminator: Terminator) {
        let next = self.new_block();
        self.terminate(terminator, next);
    }

    pub fn exit_to(&self, block: BlockId) -> Exit {
        Exit { block, variables: self.undestroyed.len() }
    }

    /// Falls through into a block.
    pub fn enter(&mut self, block: BlockId) {
        self.terminate(Terminator::Jump(block), block);
    }

    /// Branches, or jumps if the condition is constant, and goes on in `then`.
    pub fn branch(&mut self, condition: Operand, to: Targets) {
        let Targets { then, otherwise, kind, site } = to;
        let terminator = match condition {
            Operand::Int(0) => Terminator::Jump(otherwise),
            Operand::Int(_) => Terminator::Jump(then),
            _ => Terminator::Branch { condition, then, otherwise, kind, site },
        };
        self.terminate(terminator, then);
    }

    /// Two new blocks to branch to.
    pub fn targets(&mut self, kind: BranchKind, site: SiteId) -> Targets {
        Targets { then: self.new_block(), otherwise: self.new_block(), kind, site }
    }

    pub fn finish(mut self) -> Function {
        let mut function = self.builder.finish();
        self.prologue.append(&mut function.blocks[0].instructions);
        function.blocks[0].instructions = self.prologue;
        tidy::drop_idle_blocks(&mut function);
        tidy::move_to_memory(&mut function, &self.homes);
        function
    }
}
