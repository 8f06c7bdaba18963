//! Moves, packing and conversions.

use gpulint_ir::BinaryOp::{Max, Min, Or, Shl, Shr};
use gpulint_ir::ComputeClass;
use gpulint_ir::Operand::{self, Int};

use super::Body;
use super::values::bits_of;
use crate::parse::{Class, Expression, Instruction, Scalar};

impl<'a> Body<'a, '_> {
    pub(super) fn movement(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let scalar = instruction.scalar()?;
        let [destination, source] = &instruction.operands[..] else { return None };
        if scalar.class == Class::Wide {
            return self.compute(instruction, ComputeClass::Simple);
        }
        match (destination.parts(), source) {
            (parts @ [_, _, ..], Expression::Vector(sources)) => {
                let values: Option<Vec<_>> =
                    sources.iter().map(|source| self.read(source, scalar)).collect();
                parts
                    .iter()
                    .zip(values?)
                    .try_for_each(|(part, value)| self.write(part, scalar, value))
            }
            (parts @ [_, _, ..], _) => self.unpack(parts, source, bits_of(scalar.ty)),
            (_, Expression::Vector(parts)) => {
                let value = self.pack(parts, bits_of(scalar.ty))?;
                self.write(destination, scalar, value)
            }
            _ => {
                let value = self.read(source, scalar)?;
                self.write(destination, scalar, value)?;
                if let Int(value) = value
                    && instruction.guard.is_none()
                    && self.writes.get(destination.name()?) == Some(&1)
                    && let Some(register) = self.register(destination)
                {
                    self.constants.insert(register, value);
                }
                Some(())
            }
        }
    }

    fn pack(&mut self, parts: &[Expression<'a>], whole: Scalar) -> Option<Operand> {
        let piece = Scalar::of_bytes(whole.bytes().checked_div(parts.len() as u32)?)?;
        let mut packed = Int(0);
        for (part, place) in parts.iter().zip(0..) {
            let value = self.read(part, piece)?;
            let widened = self.convert(value, piece, whole);
            let placed = self.binary(Shl, whole, widened, Int(place * piece.bits()));
            packed = self.binary(Or, whole, packed, placed);
        }
        Some(packed)
    }

    fn unpack(
        &mut self,
        parts: &[Expression<'a>],
        source: &Expression<'a>,
        whole: Scalar,
    ) -> Option<()> {
        let piece = Scalar::of_bytes(whole.bytes() / parts.len() as u32)?;
        let packed = self.read(source, whole)?;
        for (part, place) in parts.iter().zip(0..) {
            let lowered = self.binary(Shr, whole, packed, Int(place * piece.bits()));
            let value = self.convert(lowered, whole, piece);
            self.write(part, piece, value)?;
        }
        Some(())
    }

    pub(super) fn conversion(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let mut scalars = instruction.scalars();
        let (Some(to), Some(from), 2) =
            (scalars.next(), scalars.next(), instruction.operands.len())
        else {
            return self.compute(instruction, ComputeClass::Simple);
        };
        // `Op::Convert` is C's conversion, which rounds to an integer towards zero.
        let is_like_c = match (from.class, to.class) {
            (Class::Packed, _) | (_, Class::Packed) => false,
            (Class::Float, Class::Float) => {
                from.ty != to.ty && !instruction.has_any(&["sat", "relu"])
            }
            (Class::Float, _) => instruction.has("rzi"),
            (_, Class::Float) => !instruction.has("sat"),
            _ => true,
        };
        if !is_like_c {
            return self.compute(instruction, ComputeClass::Simple);
        }
        let [value] = self.sources(instruction, [from])?;
        let value = if instruction.has("sat") && from.is_integer() {
            self.saturate(value, from, to)
        } else {
            self.convert(value, from, to)
        };
        self.finish(instruction, to, value)
    }

    /// Converts an integer to the nearest value of another integer type.
    pub(super) fn saturate(&mut self, mut value: Operand, from: Scalar, to: Scalar) -> Operand {
        let magnitude = |scalar: Scalar| scalar.bits() - i64::from(scalar.is_signed());
        if magnitude(to) < magnitude(from) {
            value = self.binary(Min, from, value, Int(i64::MAX >> (63 - magnitude(to))));
        }
        if from.is_signed() && (!to.is_signed() || to.bits() < from.bits()) {
            let least = if to.is_signed() { -1 << magnitude(to) } else { 0 };
            value = self.binary(Max, from, value, Int(least));
        }
        self.convert(value, from, to)
    }

    /// An address names its object in any space, so `cvta` is a move.
    pub(super) fn address_conversion(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let scalar = instruction.scalar()?;
        let [address] = self.sources(instruction, [scalar])?;
        if let Operand::Register(register) = address {
            self.observations.converted_addresses.push(register);
        }
        self.finish(instruction, scalar, address)
    }
}
