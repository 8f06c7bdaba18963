//! Sums, products and the like.

use gpulint_ir::BinaryOp::{self, Add, Div, Lt, Max, Min, Mul, MulHigh, Or, Rem, Shl, Shr, Sub};
use gpulint_ir::Operand::{self, Int};
use gpulint_ir::{ComputeClass, Op, Type, UnaryOp};

use super::Body;
use crate::parse::{Class, Instruction, Scalar};

impl<'a> Body<'a, '_> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let scalar = instruction.scalar()?;
        let is_plain = match scalar.class {
            Class::Unsigned | Class::Signed => {
                !(instruction.has("sat") && instruction.opcode.starts_with("mad"))
            }
            Class::Float => {
                instruction.opcode != "mad"
                    && instruction.operands.len() <= 3
                    && instruction.scalars().count() == 1
                    && !instruction.has_any(&["sat", "xorsign"])
            }
            Class::Packed | Class::Wide => false,
        };
        if !is_plain {
            return self.compute(instruction, ComputeClass::Simple);
        }
        let result = if instruction.has("wide") { scalar.doubled()? } else { scalar };
        let value = match instruction.opcode {
            opcode @ ("abs" | "neg") => {
                let [value] = self.sources(instruction, [scalar])?;
                let op = if opcode == "abs" { UnaryOp::Abs } else { UnaryOp::Negate };
                self.unary(op, scalar, value)
            }
            "mad" | "madc" | "mad24" => {
                let [left, right, addend] = self.sources(instruction, [scalar, scalar, result])?;
                let product = self.product(instruction, scalar, left, right)?;
                self.sum(instruction, Add, result, addend, product)?
            }
            "sad" => {
                let [left, right, addend] = self.sources(instruction, [scalar; 3])?;
                let [greater, lesser] = [Max, Min].map(|op| self.binary(op, scalar, left, right));
                let distance = self.binary(Sub, scalar, greater, lesser);
                self.binary(Add, scalar, addend, distance)
            }
            opcode => {
                let [left, right] = self.sources(instruction, [scalar; 2])?;
                match opcode {
                    "add" | "addc" => self.sum(instruction, Add, scalar, left, right)?,
                    "sub" | "subc" => self.sum(instruction, Sub, scalar, left, right)?,
                    "mul" | "mul24" => self.product(instruction, scalar, left, right)?,
                    "div" => self.binary(Div, scalar, left, right),
                    "rem" => self.binary(Rem, scalar, left, right),
                    "min" => self.binary(Min, scalar, left, right),
                    _ => self.binary(Max, scalar, left, right),
                }
            }
        };
        let value =
            if instruction.has("relu") { self.binary(Max, scalar, value, Int(0)) } else { value };
        self.finish(instruction, result, value)
    }

    fn product(
        &mut self,
        instruction: &Instruction,
        scalar: Scalar,
        left: Operand,
        right: Operand,
    ) -> Option<Operand> {
        let is_24_bits = instruction.opcode.ends_with("24");
        if !is_24_bits && !instruction.has("wide") {
            let op = if instruction.has("hi") { MulHigh } else { Mul };
            return Some(self.binary(op, scalar, left, right));
        }
        let wide = scalar.doubled()?;
        let [left, right] = [left, right].map(|factor| {
            let unused = Int(if is_24_bits { 8 } else { 0 });
            let raised = self.binary(Shl, scalar, factor, unused);
            let factor = self.binary(Shr, scalar, raised, unused);
            self.convert(factor, scalar, wide)
        });
        let product = self.binary(Mul, wide, left, right);
        if !is_24_bits {
            return Some(product);
        }
        let part = self.binary(Shr, wide, product, Int(if instruction.has("hi") { 16 } else { 0 }));
        Some(self.convert(part, wide, scalar))
    }

    /// A sum or difference, with the saturation or the carries that the instruction asks for.
    fn sum(
        &mut self,
        instruction: &Instruction,
        op: BinaryOp,
        scalar: Scalar,
        left: Operand,
        right: Operand,
    ) -> Option<Operand> {
        if instruction.has("sat") {
            let wide = scalar.doubled()?;
            let [left, right] = [left, right].map(|value| self.convert(value, scalar, wide));
            let exact = self.binary(op, wide, left, right);
            return Some(self.saturate(exact, wide, scalar));
        }
        let partial = self.binary(op, scalar, left, right);
        let (carries_in, carries_out) = (instruction.opcode.ends_with('c'), instruction.has("cc"));
        if !carries_in && !carries_out {
            return Some(partial);
        }
        let unsigned = Scalar::unsigned(scalar.ty);
        // Each `asm` statement is lowered alone, so a carry from an earlier one is unknown.
        let carry =
            if carries_in { self.carry.map_or(Operand::Unknown, Operand::from) } else { Int(0) };
        let carry = self.convert(carry, Scalar::PREDICATE, unsigned);
        let total = self.binary(op, scalar, partial, carry);
        if carries_out {
            let steps = [(left, partial), (partial, total)].map(|(before, after)| match op {
                Add => self.binary(Lt, unsigned, after, before),
                _ => self.binary(Lt, unsigned, before, after),
            });
            let from = self.binary(Or, Scalar::PREDICATE, steps[0], steps[1]);
            let to = self.carry.unwrap_or_else(|| self.named_register(Type::Bool));
            self.carry = Some(to);
            self.builder.emit(Op::Move { to, from });
        }
        Some(total)
    }
}
