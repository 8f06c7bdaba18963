//! Runs IR that has no effect outside its own variables. Anything else makes it give up with `None`.

use std::collections::BTreeMap;

use gpulint_ir::{BinaryOp, Callee, Function, FunctionId, ObjectId, Op, Operand, Terminator, Type};

use super::{extend, fold_binary, fold_convert, fold_unary, join};
use crate::context::Context;

/// The instructions that one constant may take.
const MAX_STEPS: u32 = 200_000;
/// How many of them cost one step of the unit's budget.
const STEPS_FOR_FUEL: u32 = 8;
/// The calls that may be open at once. nvcc and GCC allow fewer.
const MAX_CALLS: u32 = 1024;
/// The most scalars in a constant aggregate.
const MAX_CELLS: usize = 4096;

/// An allocation and an offset.
type Address = (usize, i64);
/// Scalars by their offset.
type Cells = Vec<(i64, (Type, Cell))>;

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Plain(Operand),
    Pointer(Address),
}

impl Cell {
    const NOTHING: Self = Self::Plain(Operand::Unknown);

    fn constant(self) -> Option<Operand> {
        match self {
            Self::NOTHING | Self::Pointer(_) => None,
            Self::Plain(operand) => Some(operand),
        }
    }

    fn pointer(self) -> Option<Address> {
        match self {
            Self::Pointer(address) => Some(address),
            Self::Plain(_) => None,
        }
    }
}

struct Frame {
    registers: Vec<Cell>,
    locals: Vec<(ObjectId, usize)>,
}

impl Frame {
    fn get(&self, operand: Operand) -> Cell {
        match operand {
            Operand::Register(register) => self.registers[register.index()],
            Operand::Object(object) => (self.locals.iter().find(|(own, _)| *own == object))
                .map_or(Cell::Plain(operand), |&(_, allocation)| Cell::Pointer((allocation, 0))),
            _ => Cell::Plain(operand),
        }
    }
}

struct Interpreter<'c, 'a> {
    context: &'c mut Context<'a>,
    memory: Vec<BTreeMap<i64, (Type, Cell)>>,
    steps: u32,
    open_calls: u32,
}

/// The scalar that a function of no arguments returns.
pub fn result(context: &mut Context, function: &Function) -> Option<Operand> {
    Interpreter { context, memory: Vec::new(), steps: 0, open_calls: 0 }
        .run(function, Vec::new())?
        .constant()
}

/// The `size` bytes whose address a function of no arguments returns.
pub fn contents(
    context: &mut Context,
    function: &Function,
    size: u64,
) -> Option<Vec<(u64, Type, Operand)>> {
    let mut interpreter = Interpreter { context, memory: Vec::new(), steps: 0, open_calls: 0 };
    let address = interpreter.run(function, Vec::new())?.pointer()?;
    let cells = interpreter.cells(address, size)?.into_iter();
    cells.map(|(offset, (ty, cell))| Some((offset as u64, ty, cell.constant()?))).collect()
}

impl Interpreter<'_, '_> {
    fn run(&mut self, function: &Function, mut registers: Vec<Cell>) -> Option<Cell> {
        registers.resize(function.registers.len(), Cell::NOTHING);
        let locals = function.locals.iter().copied().zip(self.memory.len()..).collect();
        self.memory.resize_with(self.memory.len() + function.locals.len(), BTreeMap::new);
        let mut frame = Frame { registers, locals };
        let mut block = function.blocks.first()?;
        loop {
            let steps = block.instructions.len() as u32 + 1;
            self.steps += steps;
            if self.steps > MAX_STEPS || !self.context.spend(steps.div_ceil(STEPS_FOR_FUEL).into())
            {
                return None;
            }
            for instruction in &block.instructions {
                let result = self.step(function, &frame, &instruction.op)?;
                if let [to] = instruction.op.outputs() {
                    frame.registers[to.index()] = result;
                }
            }
            block = function.block(match block.terminator {
                Terminator::Jump(next) => next,
                Terminator::Branch { condition, then, otherwise, .. } => {
                    match frame.get(condition).constant()? {
                        Operand::Int(bits) if bits & 1 == 0 => otherwise,
                        _ => then,
                    }
                }
                Terminator::Return(value) => {
                    return Some(frame.get(value.unwrap_or(Operand::Unknown)));
                }
                Terminator::Exit => return None,
            });
        }
    }

    fn step(&mut self, function: &Function, frame: &Frame, op: &Op) -> Option<Cell> {
        let constant = |operand| frame.get(operand).constant();
        let pointer = |operand| frame.get(operand).pointer();
        Some(match *op {
            Op::Move { to, from } => match frame.get(from) {
                Cell::Plain(Operand::Int(_)) if function.type_of(to).is_float() => return None,
                Cell::Plain(Operand::Float(_)) if !function.type_of(to).is_float() => return None,
                cell => cell,
            },
            Op::Unary { op, ty, from, .. } => Cell::Plain(fold_unary(op, ty, constant(from)?)?),
            Op::Binary { op, ty, signed, left, right, .. } => {
                let (left, right) = match (frame.get(left), frame.get(right)) {
                    (Cell::Pointer((own, left)), Cell::Pointer((other, right))) if own == other => {
                        (Operand::Int(left), Operand::Int(right))
                    }
                    (Cell::Pointer(_), other) if matches!(op, BinaryOp::Eq | BinaryOp::Ne) => {
                        (Operand::Int(1), other.constant()?)
                    }
                    (left, right) => (left.constant()?, right.constant()?),
                };
                Cell::Plain(fold_binary(op, ty, signed, left, right)?)
            }
            Op::Select { condition, then, otherwise, .. } => {
                frame.get(if constant(condition)? == Operand::Int(0) { otherwise } else { then })
            }
            Op::Convert { to, from, ty, signed, .. } => {
                Cell::Plain(fold_convert(constant(from)?, ty, function.type_of(to), signed)?)
            }
            Op::Index { base, index, ty, signed, scale, .. } => {
                let (allocation, offset) = pointer(base)?;
                let Operand::Int(index) = constant(index)? else { return None };
                let step = extend(index, ty, signed).checked_mul(scale)?;
                Cell::Pointer((allocation, offset.checked_add(step)?))
            }
            Op::Load { ref to, access } if to.len() == 1 => {
                let (allocation, offset) = pointer(access.address)?;
                match self.memory[allocation].get(&offset) {
                    Some(&(ty, cell)) if ty == access.ty => cell,
                    _ => {
                        let cells = self.cells((allocation, offset), access.ty.bytes().into())?;
                        let parts = cells.into_iter().map(|(offset, (ty, cell))| {
                            (offset, ty, cell.constant().unwrap_or(Operand::Unknown))
                        });
                        Cell::Plain(join(parts, access.ty)?)
                    }
                }
            }
            Op::Store { ref values, access } if values.len() == 1 => {
                let (allocation, offset) = pointer(access.address)?;
                if self.memory[allocation].get(&offset).is_none_or(|old| old.0 != access.ty) {
                    self.replace((allocation, offset), access.ty.bytes().into(), Vec::new())?;
                }
                self.memory[allocation].insert(offset, (access.ty, frame.get(values[0])));
                Cell::NOTHING
            }
            Op::Zero { to, bytes } => self.replace(pointer(to.address)?, bytes, Vec::new())?,
            Op::Copy { to, from, bytes } => {
                let cells = self.cells(pointer(from.address)?, bytes)?;
                self.replace(pointer(to.address)?, bytes, cells)?
            }
            Op::Call(ref call) => {
                let Callee::Value(callee) = call.callee else { return None };
                let Operand::Function(callee) = constant(callee)? else { return None };
                self.call(callee, call.arguments.iter().map(|&each| frame.get(each)).collect())?
            }
            Op::Note(_) => Cell::NOTHING,
            _ => return None,
        })
    }

    fn call(&mut self, callee: FunctionId, arguments: Vec<Cell>) -> Option<Cell> {
        self.context.consult_body(callee);
        let callee = self.context.lowered(callee)?;
        let open_calls = self.open_calls + 1;
        if open_calls > MAX_CALLS {
            let name = &callee.name;
            self.context.cut_off =
                Some(format!("calls nest too deeply in `{name}`, beyond {MAX_CALLS} levels"));
            return None;
        }
        let (memory, steps) = (std::mem::take(&mut self.memory), self.steps);
        let (result, memory, steps) = self.context.bounded(|context| {
            let mut inner = Interpreter { context, memory, steps, open_calls };
            (inner.run(&callee, arguments), inner.memory, inner.steps)
        })?;
        (self.memory, self.steps) = (memory, steps);
        result
    }

    /// Splits the cell that lies across an address into bytes; `None` if it is no integer.
    fn cut(&mut self, (allocation, offset): Address) -> Option<()> {
        let memory = &mut self.memory[allocation];
        if let Some((&start, &(ty, cell))) = memory.range(..offset).next_back()
            && offset.abs_diff(start) < ty.bytes().into()
        {
            let Cell::Plain(Operand::Int(bits)) = cell else { return None };
            for (at, byte) in (start..start + i64::from(ty.bytes())).zip(bits.to_le_bytes()) {
                memory.insert(at, (Type::I8, Cell::Plain(Operand::Int(byte.into()))));
            }
        }
        Some(())
    }

    /// The cells of a range, by their offset in it.
    fn cells(&mut self, (allocation, start): Address, bytes: u64) -> Option<Cells> {
        let end = start.checked_add_unsigned(bytes)?;
        self.cut((allocation, start))?;
        self.cut((allocation, end))?;
        let range = self.memory[allocation].range(start..end);
        let cells: Cells = range.map(|(offset, cell)| (offset - start, *cell)).collect();
        self.steps += cells.len() as u32;
        (cells.len() <= MAX_CELLS).then_some(cells)
    }

    fn replace(&mut self, (allocation, start): Address, bytes: u64, cells: Cells) -> Option<Cell> {
        for (offset, _) in self.cells((allocation, start), bytes)? {
            self.memory[allocation].remove(&(start + offset));
        }
        self.memory[allocation]
            .extend(cells.into_iter().map(|(offset, cell)| (start + offset, cell)));
        Some(Cell::NOTHING)
    }
}
