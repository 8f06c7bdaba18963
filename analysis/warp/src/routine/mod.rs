//! Functions made ready to run: variables in registers, blocks in order, liveness known.

mod fields;
mod flow;
mod liveness;
mod promote;
mod uses;

use std::cell::OnceCell;
use std::ops::Range;

pub(crate) use flow::{Flow, Step};
use gpulint_ir::{
    BinaryOp, BlockId, Function, FunctionId, ObjectId, Op, Operand, Program, Register, Terminator,
    Type, UnaryOp,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The routines of a program, each prepared when it is first called.
pub(crate) struct Routines<'p> {
    pub program: &'p Program,
    prepared: Vec<OnceCell<Prepared>>,
}

impl<'p> Routines<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, prepared: program.functions.iter().map(|_| OnceCell::new()).collect() }
    }

    /// `None` for a function with no body.
    pub fn get(&self, id: FunctionId) -> Option<Routine<'_>> {
        let function = self
            .program
            .functions
            .get(id.index())
            .filter(|function| !function.blocks.is_empty())?;
        let prepared =
            self.prepared[id.index()].get_or_init(|| Prepared::new(self.program, function));
        let function = prepared.promoted.as_ref().unwrap_or(function);
        Some(Routine { program: self.program, function, flow: &prepared.flow, prepared })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Routine<'r> {
    pub function: &'r Function,
    pub flow: &'r Flow,
    program: &'r Program,
    prepared: &'r Prepared,
}

/// What is not needed to run straight through a function is worked out on first use.
struct Prepared {
    /// `None` if the function runs as it is.
    promoted: Option<Function>,
    flow: Flow,
    live_in: OnceCell<Vec<Vec<Register>>>,
    joins: OnceCell<Vec<Option<BlockId>>>,
    read_bytes: OnceCell<FxHashMap<ObjectId, Range<u64>>>,
    definitions: OnceCell<Vec<Definitions>>,
    used: OnceCell<Vec<bool>>,
}

/// How a value changes from one trip of a loop to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Motion {
    None,
    Even,
    /// In jumps, as `trip / 8` does.
    Uneven,
}

#[derive(Clone, Copy)]
enum Definitions {
    None,
    One(BlockId, usize),
    Many,
}

fn definitions(function: &Function) -> Vec<Definitions> {
    let mut definitions = vec![Definitions::None; function.registers.len()];
    for (block, contents) in function.blocks.iter().enumerate() {
        for (position, instruction) in contents.instructions.iter().enumerate() {
            for register in instruction.op.outputs() {
                let is_parameter = register.index() < function.parameters.len();
                let slot = &mut definitions[register.index()];
                *slot = match slot {
                    Definitions::None if !is_parameter => {
                        Definitions::One(BlockId::new(block), position)
                    }
                    _ => Definitions::Many,
                };
            }
        }
    }
    definitions
}

impl Prepared {
    fn new(program: &Program, function: &Function) -> Self {
        let promoted = promote::promote_variables(program, function);
        Self {
            flow: Flow::new(promoted.as_ref().unwrap_or(function)),
            promoted,
            live_in: OnceCell::new(),
            joins: OnceCell::new(),
            read_bytes: OnceCell::new(),
            definitions: OnceCell::new(),
            used: OnceCell::new(),
        }
    }
}

impl<'r> Routine<'r> {
    /// The registers whose values are still needed on entering a block.
    pub fn live_in(&self, block: BlockId) -> &'r [Register] {
        &self.prepared.live_in.get_or_init(|| liveness::live_in(self.function, self.flow))
            [block.index()]
    }

    /// Where the sides of a block's branch meet again; `None` is the end of the function.
    pub fn immediate_post_dominator(&self, block: BlockId) -> Option<BlockId> {
        self.prepared.joins.get_or_init(|| self.flow.post_dominators(self.function))[block.index()]
    }

    /// The bytes that are worth copying into a small struct.
    pub fn read_bytes(&self, object: ObjectId) -> Option<Range<u64>> {
        let all = self
            .prepared
            .read_bytes
            .get_or_init(|| fields::read_bytes(self.program, self.function));
        all.get(&object).cloned()
    }

    /// The instruction that defines `operand`, if it is a register with exactly one.
    pub fn definition(&self, operand: Operand) -> Option<&'r Op> {
        let Operand::Register(register) = operand else { return None };
        match self.prepared.definitions.get_or_init(|| definitions(self.function))[register.index()]
        {
            Definitions::One(block, position) => {
                Some(&self.function.block(block).instructions[position].op)
            }
            Definitions::None | Definitions::Many => None,
        }
    }

    /// Follows copies, conversions and offsets from an address back to where it starts.
    pub fn root_of(&self, mut address: Operand) -> Operand {
        for _ in 0..16 {
            address = match self.definition(address) {
                Some(
                    &(Op::Move { from, .. }
                    | Op::Convert { from, .. }
                    | Op::Index { base: from, .. }),
                ) => from,
                _ => break,
            };
        }
        address
    }

    /// The register of the comparison that decides the branch ending `block`, and whether the branch
    /// tests its negation.
    pub fn comparison_of(&self, block: BlockId) -> Option<(Register, bool)> {
        let Terminator::Branch { mut condition, .. } = self.function.block(block).terminator else {
            return None;
        };
        let mut negated = false;
        for _ in 0..8 {
            match *self.definition(condition)? {
                Op::Binary { to, op, .. } if op.is_comparison() => return Some((to, negated)),
                Op::Move { from, .. } => condition = from,
                Op::Unary { op: UnaryOp::Not, ty: Type::Bool, from, .. } => {
                    (condition, negated) = (from, !negated)
                }
                _ => break,
            }
        }
        None
    }

    /// Whether every write to `register` in the loop adds to it, on every trip.
    pub fn is_induction(&self, loop_index: usize, register: Register) -> bool {
        let is_register = |operand| self.root_of_copies(operand) == Operand::Register(register);
        let steps = |op: &Op| match *op {
            Op::Binary { op: BinaryOp::Add | BinaryOp::Sub, left, .. }
            | Op::Index { base: left, .. } => is_register(left),
            _ => false,
        };
        self.flow.blocks_of(loop_index).all(|block| {
            let writes =
                self.function.block(block).instructions.iter().map(|instruction| &instruction.op);
            writes.filter(|op| op.outputs().contains(&register)).all(|op| {
                let source = match *op {
                    Op::Move { from, .. } | Op::Convert { from, .. } => {
                        self.definition(self.root_of_copies(from))
                    }
                    _ => Some(op),
                };
                source.is_some_and(steps)
                    && self.flow.ends_every_trip(self.function, loop_index, block)
            })
        })
    }

    fn root_of_copies(&self, mut operand: Operand) -> Operand {
        for _ in 0..8 {
            match self.definition(operand) {
                Some(&(Op::Move { from, .. } | Op::Convert { from, .. })) => operand = from,
                _ => break,
            }
        }
        operand
    }

    /// How `operand` changes with the counters of a loop. `seen` holds the registers on the way.
    pub fn motion(
        &self,
        loop_index: usize,
        operand: Operand,
        seen: &mut FxHashSet<Register>,
    ) -> Motion {
        let Operand::Register(register) = operand else { return Motion::None };
        if !self.is_written_in(loop_index, register) {
            return Motion::None;
        }
        let Some(op) = self.definition(operand) else {
            let header = self.flow.loops[loop_index].header;
            let counts =
                self.live_in(header).contains(&register) && self.is_induction(loop_index, register);
            return if counts { Motion::Even } else { Motion::None };
        };
        let mut motion = Motion::None;
        if seen.insert(register) {
            op.for_each_input(|&input| motion = motion.max(self.motion(loop_index, input, seen)));
        }
        match op {
            Op::Binary {
                op: BinaryOp::Div | BinaryOp::Rem | BinaryOp::Shr | BinaryOp::And,
                ty,
                ..
            } if motion != Motion::None && *ty != Type::Bool => Motion::Uneven,
            _ => motion,
        }
    }

    /// Whether some instruction of the loop writes `register`.
    pub fn is_written_in(&self, loop_index: usize, register: Register) -> bool {
        self.flow.loops[loop_index].written.binary_search(&register).is_ok()
    }
}
