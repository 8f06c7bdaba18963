//! The asynchronous units of Hopper and Blackwell: bulk copies, `wgmma` and `tcgen05`.

use gpulint_ir::{
    Async, AsyncUnit, BulkCopy, ComputeClass, CopyExtent, Op, Operand, SharedMatrix, Type,
};

use super::Body;
use crate::parse::{Expression, Instruction, Scalar};

/// A copy into shared memory that counts its bytes at a barrier.
fn delivery(to: Operand, bytes: u32, barrier: Operand) -> BulkCopy<Operand> {
    BulkCopy {
        to: Some(to),
        from: None,
        extent: CopyExtent::Bytes { bytes: Operand::Int(bytes.into()), global: None },
        barrier: Some(barrier),
        multicast: None,
        is_paired: false,
        reduces: false,
    }
}

impl<'a> Body<'a, '_> {
    /// `cp.async.bulk` and `cp.reduce.async.bulk`.
    pub(super) fn bulk_copy(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        if instruction.has_any(&["commit_group", "wait_group"]) {
            return self.group(instruction, AsyncUnit::BulkCopy);
        }
        if instruction.has("prefetch") {
            return Some(());
        }
        let mut spaces =
            instruction.modifiers.iter().filter(|it| **it == "global" || it.starts_with("shared"));
        let (stores, loads) = (*spaces.next()? == "global", *spaces.next()? == "global");
        let [target, source, rest @ ..] = &instruction.operands[..] else { return None };
        let (to, from) = (self.address(target)?, self.address(source)?);
        let global = stores.then_some(to).or(loads.then_some(from));
        let extent = if instruction.has("tensor") {
            let Expression::Address(parts) = (if stores { target } else { source }) else {
                return None;
            };
            let coordinates = parts.get(1)?.parts().iter().map(|it| self.read(it, Scalar::U32));
            let coordinates = coordinates.collect::<Option<_>>()?;
            // These move several boxes.
            let is_gather = instruction.has_any(&["tile::gather4", "tile::scatter4"]);
            CopyExtent::Box { map: if is_gather { Operand::Unknown } else { global? }, coordinates }
        } else {
            CopyExtent::Bytes { bytes: self.read(rest.first()?, Scalar::U32)?, global }
        };
        let copy = BulkCopy {
            to: (!stores).then_some(to),
            from: (!loads).then_some(from),
            extent,
            barrier: rest.iter().find_map(|operand| self.address(operand)),
            multicast: self.multicast(instruction),
            is_paired: instruction.has("cta_group::2"),
            reduces: instruction.has("reduce"),
        };
        self.emit_async(Async::Copy(copy))
    }

    /// `st.async` and `red.async`. The forms with no barrier, and `st.bulk`, are left out.
    pub(super) fn remote_store(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let ([to, values, barrier], true) = (&instruction.operands[..], instruction.has("async"))
        else {
            return self.stub(instruction, ComputeClass::Opaque);
        };
        let bytes = instruction.scalar()?.bytes() * values.parts().len() as u32;
        let copy = delivery(self.address(to)?, bytes, self.address(barrier)?);
        self.compute(instruction, ComputeClass::Opaque)?;
        self.emit_async(Async::Copy(BulkCopy { reduces: instruction.opcode == "red", ..copy }))
    }

    /// `clusterlaunchcontrol`, whose answer arrives as a copy does.
    pub(super) fn launch_control(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let (true, [to, barrier]) = (instruction.has("try_cancel"), &instruction.operands[..])
        else {
            return self.compute(instruction, ComputeClass::Opaque);
        };
        let copy = delivery(self.address(to)?, 16, self.address(barrier)?);
        let multicast = instruction.has("multicast::cluster::all").then_some(Operand::Int(0xffff));
        self.emit_async(Async::Copy(BulkCopy { multicast, ..copy }))
    }

    fn shared_matrix(
        &mut self,
        operand: &Expression<'a>,
        groups: u32,
    ) -> Option<SharedMatrix<Operand>> {
        operand.name()?;
        Some(SharedMatrix { descriptor: self.read(operand, Scalar::unsigned(Type::I64))?, groups })
    }

    /// `wgmma`.
    pub(super) fn group_product(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        match *instruction.modifiers.first()? {
            "mma_async" => {}
            "fence" => return Some(()),
            _ => return self.group(instruction, AsyncUnit::GroupProduct),
        }
        let [_, a, b, rest @ ..] = &instruction.operands[..] else { return None };
        let [m, n, _] = super::matrix_shape(instruction)?;
        // The last operands transpose inputs of 16 bits. An A in registers has no such flag.
        let has_flags = instruction.scalars().nth(1).is_some_and(|input| input.bytes() == 2);
        let mut operands = Vec::new();
        for (operand, rows, flag) in [(a, m, 1), (b, n, 0)] {
            let is_plain = !has_flags
                || rest.iter().nth_back(flag).and_then(|it| self.constant(it)) == Some(0);
            operands.extend(self.shared_matrix(operand, if is_plain { rows / 8 } else { 1 }));
        }
        let (to, mut inputs) = self.data_flow(instruction);
        let accumulators: Vec<Operand> = to.iter().map(|&accumulator| accumulator.into()).collect();
        inputs.extend(&accumulators);
        let (name, class) = (instruction.spelling.into(), ComputeClass::TensorCore);
        let products = super::products_per_thread(instruction)?;
        let intrinsic = gpulint_ir::Intrinsic::GroupProduct(products);
        self.builder.emit(Op::Compute { to, name, intrinsic, class, inputs });
        self.emit_async(Async::GroupProduct { operands, accumulators, products })
    }

    /// `tcgen05`.
    pub(super) fn tensor_memory(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let operands = &instruction.operands[..];
        match *instruction.modifiers.first()? {
            "commit" => self.arrive_after(instruction, AsyncUnit::TensorProduct),
            "alloc" => {
                let (slot, count) =
                    (self.address(operands.first()?)?, self.read(operands.get(1)?, Scalar::U32)?);
                self.emit_async(Async::AllocateColumns { slot, count })
            }
            kind @ ("mma" | "cp") => {
                let column = self.address(operands.first()?)?;
                let matrices = operands.iter().skip(1).take(2);
                let operands =
                    matrices.filter_map(|operand| self.shared_matrix(operand, 1)).collect();
                self.compute(
                    instruction,
                    if kind == "mma" { ComputeClass::TensorCore } else { ComputeClass::Opaque },
                )?;
                self.emit_async(Async::TensorProduct { operands, column })
            }
            kind @ ("ld" | "st") => {
                let first = operands.iter().find_map(|operand| self.address(operand))?;
                let is_store = kind == "st";
                // In this shape each register is a column.
                let registers = if is_store { operands.last()? } else { operands.first()? };
                let count =
                    if instruction.has("32x32b") { registers.parts().len() as u32 } else { 1 };
                self.compute(instruction, ComputeClass::Opaque)?;
                self.emit_async(Async::AccessColumns { first, count, is_store })
            }
            _ => self.emit(Op::Sync(gpulint_ir::Sync::Fence)),
        }
    }
}
