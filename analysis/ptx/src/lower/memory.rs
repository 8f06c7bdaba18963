//! Loads, stores, atomics and copies.

use gpulint_ir::{
    Access, AtomicOp, BinaryOp, ComputeClass, Fragment, FragmentRole, Op, Operand, Register, Space,
    Sync, Type,
};

use super::names::Binding;
use super::values::bits_of;
use super::{Body, FieldRead};
use crate::objects::memory_space;
use crate::parse::{Class, Expression, Instruction, Scalar, StateSpace};

fn space(instruction: &Instruction) -> Option<Space> {
    instruction.find(StateSpace::named).and_then(memory_space)
}

/// Reads `[name]` and `[name+offset]`.
fn named_place<'a>(address: &Expression<'a>) -> Option<(&'a str, i64)> {
    let Expression::Address(parts) = address else { return None };
    match parts.first()? {
        Expression::Binary(BinaryOp::Add, sides) => match **sides {
            [Expression::Name(name, _), Expression::Int(offset)] => Some((name, offset)),
            _ => None,
        },
        other => Some((other.name()?, 0)),
    }
}

impl<'a> Body<'a, '_> {
    /// The value between brackets. It is as wide as its base, which for shared memory is often 32 bits.
    pub(super) fn address(&mut self, address: &Expression<'a>) -> Option<Operand> {
        let Expression::Address(parts) = address else { return None };
        let mut base = parts.first()?;
        while let Expression::Binary(_, sides) = base {
            base = &sides[0];
        }
        let is_narrow = match base.name().and_then(|name| self.lookup(name)) {
            Some(Binding::Register(base)) => self.builder.function.type_of(base) == Type::I32,
            _ => false,
        };
        self.read(parts.first()?, Scalar::unsigned(if is_narrow { Type::I32 } else { Type::I64 }))
    }

    fn access(
        &mut self,
        instruction: &Instruction<'a>,
        address: &Expression<'a>,
        elements: usize,
    ) -> Option<Access> {
        let scalar = instruction.scalar()?;
        Some(Access {
            address: self.address(address)?,
            space: space(instruction),
            ty: scalar.ty,
            align: scalar.bytes().saturating_mul(elements as u32),
            is_volatile: instruction.has_any(&["volatile", "relaxed", "acquire", "release"]),
        })
    }

    fn scalar_parameter(&mut self, address: &Expression<'a>) -> Option<(Register, i64)> {
        let (name, offset) = named_place(address)?;
        if let Binding::ScalarParameter(register) = self.lookup(name)? {
            Some((register, offset))
        } else {
            None
        }
    }

    pub(super) fn load(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let scalar = instruction.scalar()?;
        let [destination, address, ..] = &instruction.operands[..] else { return None };
        let parts = destination.parts();
        let places = parts.iter().zip((0..).step_by(scalar.bytes() as usize));
        if let Some((parameter, start)) = self.scalar_parameter(address) {
            let whole = bits_of(self.builder.function.type_of(parameter));
            for (part, offset) in places {
                let shift = Operand::Int(start.wrapping_add(offset).wrapping_mul(8));
                let lowered = self.binary(BinaryOp::Shr, whole, parameter.into(), shift);
                let value = self.fit(lowered, scalar);
                self.write(part, scalar, value)?;
            }
            return Some(());
        }
        let access = self.access(instruction, address, parts.len())?;
        if instruction.has("nc") {
            self.builder.emit(Op::Note(gpulint_ir::Note::ReadOnlyLoad));
        }
        if instruction.find(StateSpace::named) != Some(StateSpace::Parameter) {
            return self.load_parts(parts, scalar, access).map(drop);
        }
        // The fields of a struct are read one by one, since only some of them may be pointers.
        for (part, offset) in places {
            let field = self.binary(
                BinaryOp::Add,
                bits_of(Type::I64),
                access.address,
                Operand::Int(offset),
            );
            let to =
                self.load_parts(std::slice::from_ref(part), scalar, Access::new(field, scalar.ty))?;
            if let Some((name, start)) = named_place(address)
                && let Some(Binding::Value(Operand::Register(parameter))) = self.lookup(name)
                && let Ok(offset) = start.saturating_add(offset).try_into()
            {
                self.observations.field_reads.push(FieldRead {
                    parameter,
                    offset,
                    ty: scalar.ty,
                    to,
                });
            }
        }
        Some(())
    }

    /// Emits one load, and returns the register of its first element.
    fn load_parts(
        &mut self,
        parts: &[Expression<'a>],
        scalar: Scalar,
        access: Access,
    ) -> Option<Register> {
        let (mut to, mut widened) = (Vec::new(), Vec::new());
        for part in parts {
            let named = self.register(part);
            let fitting = named.filter(|&register| {
                self.builder.function.type_of(register).bytes() == scalar.ty.bytes()
            });
            let register = fitting.unwrap_or_else(|| self.builder.register(scalar.ty));
            to.push(register);
            widened.extend((fitting != named).then_some((part, register)));
            to.extend((scalar.class == Class::Wide).then(|| self.builder.register(scalar.ty)));
        }
        let first = *to.first()?;
        self.builder.emit(Op::Load { to, access });
        widened
            .into_iter()
            .try_for_each(|(part, register)| self.write(part, scalar, register.into()))?;
        Some(first)
    }

    pub(super) fn store(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let scalar = instruction.scalar()?;
        let [address, source, ..] = &instruction.operands[..] else { return None };
        let mut values = Vec::new();
        for part in source.parts() {
            values.push(self.read(part, scalar)?);
            values.extend((scalar.class == Class::Wide).then_some(Operand::Unknown));
        }
        if let Some((to, offset)) = self.scalar_parameter(address) {
            let whole = bits_of(self.builder.function.type_of(to));
            let from = if let ([value], 0) = (&values[..], offset) {
                self.fit(*value, whole)
            } else {
                Operand::Unknown
            };
            return self.emit(Op::Move { to, from });
        }
        let access = self.access(instruction, address, source.parts().len())?;
        self.emit(Op::Store { values, access })
    }

    pub(super) fn atomic(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let op = instruction.find(|modifier| match modifier {
            "add" | "inc" | "dec" => Some(AtomicOp::Add),
            "min" | "max" => Some(AtomicOp::MinMax),
            "and" | "or" | "xor" => Some(AtomicOp::Bitwise),
            "exch" => Some(AtomicOp::Exchange),
            "cas" => Some(AtomicOp::CompareAndSwap),
            _ => None,
        })?;
        let scalar = instruction.scalar()?;
        // The operands are `atom`'s result, the address, what `cas` compares with, and the value.
        let address_at = usize::from(instruction.opcode == "atom");
        let value_at = address_at + 1 + usize::from(op == AtomicOp::CompareAndSwap);
        let values = instruction.operands.get(value_at)?.parts();
        let value = self.read(values.first()?, scalar)?;
        let mut access =
            self.access(instruction, &instruction.operands[address_at], values.len())?;
        // Packed floats are added as floats, which no compiler aggregates.
        if instruction.has_any(&["f16x2", "bf16x2"]) {
            access.ty = Type::F32;
        }
        let results = self.data_flow(instruction).0;
        self.builder.emit(Op::Atomic { to: results.first().copied(), op, value, access });
        for &to in results.iter().skip(1) {
            self.builder.emit(Op::Move { to, from: Operand::Unknown });
        }
        Some(())
    }

    pub(super) fn async_copy(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        if instruction.has("bulk") {
            return self.bulk_copy(instruction);
        }
        if instruction.has("mbarrier") {
            return self.arrive_after(instruction, gpulint_ir::AsyncUnit::Copy);
        }
        match (*instruction.modifiers.get(1)?, &instruction.operands[..]) {
            ("commit_group", _) => self.emit(Op::Sync(Sync::AsyncCommit)),
            ("wait_all", _) => {
                self.builder.emit(Op::Sync(Sync::AsyncCommit));
                self.emit(Op::Sync(Sync::AsyncWait { pending: Operand::Int(0) }))
            }
            ("wait_group", [pending]) => {
                let pending = self.read(pending, Scalar::U32)?;
                self.emit(Op::Sync(Sync::AsyncWait { pending }))
            }
            (_, [to, from, bytes, rest @ ..]) => {
                let bytes = self.constant(bytes).filter(|bytes| [4, 8, 16].contains(bytes))? as u32;
                let (to, from) = (self.address(to)?, self.address(from)?);
                // A cache policy is the last operand.
                let has_policy = instruction.has("L2::cache_hint");
                let source_bytes = match rest.get(..rest.len().checked_sub(has_policy.into())?)? {
                    [size] => self.source_bytes(size, bytes)?,
                    _ => Operand::Int(bytes.into()),
                };
                self.emit(Op::AsyncCopy {
                    to,
                    from,
                    bytes,
                    source_bytes,
                    bypasses_l1: instruction.has("cg"),
                })
            }
            _ => None,
        }
    }

    /// `operand` is the `src-size` of a `cp.async`, or its `ignore-src` predicate.
    fn source_bytes(&mut self, operand: &Expression<'a>, bytes: u32) -> Option<Operand> {
        match operand.name().and_then(|name| self.lookup(name)) {
            Some(Binding::Register(ignores))
                if self.builder.function.type_of(ignores) == Type::Bool =>
            {
                let [none, all] = [0, bytes.into()].map(Operand::Int);
                Some(self.select(Scalar::U32, ignores.into(), none, all))
            }
            _ => self.read(operand, Scalar::U32),
        }
    }

    pub(super) fn matrix(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let is_store = instruction.opcode == "stmatrix";
        let (count, _) = [(1, "x1"), (2, "x2"), (4, "x4")]
            .into_iter()
            .find(|(_, name)| instruction.has(name))?;
        // A matrix of 16 rows takes the addresses of 16 lanes.
        let matrices = if instruction.has("m16n16") { 2 * count } else { count };
        let address = self.address(instruction.operands.get(usize::from(!is_store))?)?;
        if is_store {
            // The values are read here, which keeps them live until the store.
            self.compute(instruction, ComputeClass::Simple)?;
        }
        let to = self.data_flow(instruction).0;
        self.emit(Op::Matrix { to, address, matrices, is_store })
    }

    /// An instruction whose traffic is not costed, which leaves the kernel incomplete.
    pub(super) fn stub(
        &mut self,
        instruction: &Instruction<'a>,
        class: ComputeClass,
    ) -> Option<()> {
        let opcode = instruction.opcode;
        let reason = format!("`{opcode}`, whose memory accesses gpulint does not model").into();
        self.note(gpulint_ir::Note::Stub { reason });
        self.compute(instruction, class)
    }

    /// `wmma.load` and `wmma.store`.
    pub(super) fn fragment(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let is_store = instruction.has("store");
        let shape @ [m, n, k] = super::matrix_shape(instruction)?;
        let (role, rows, columns) = match *instruction.modifiers.get(1)? {
            "a" => (FragmentRole::A, m, k),
            "b" => (FragmentRole::B, k, n),
            _ => (FragmentRole::Accumulator, m, n),
        };
        // Elements of less than a byte have no type, and their tiles are not costed.
        let Some(element) = instruction.scalar() else {
            return self.stub(instruction, ComputeClass::TensorCore);
        };
        let is_row_major = instruction.has("row");
        let stride = match instruction.operands.get(2) {
            Some(stride) => self.read(stride, Scalar::U32)?,
            None => Operand::Int(if is_row_major { columns } else { rows }.into()),
        };
        let fragment = Fragment {
            address: self.address(instruction.operands.get(usize::from(!is_store))?)?,
            space: space(instruction),
            stride,
            role,
            shape,
            element_bytes: element.bytes(),
            row_major: Operand::Int(is_row_major.into()),
            is_store,
            to: self.data_flow(instruction).0,
        };
        self.emit(Op::Fragment(Box::new(fragment)))
    }
}
