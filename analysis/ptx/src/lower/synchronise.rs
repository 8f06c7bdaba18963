//! Barriers and fences.

use gpulint_ir::{Async, AsyncUnit, ComputeClass, MbarrierOp, Op, Operand, Special, Sync, Type};

use super::Body;
use crate::parse::{Instruction, Scalar};

impl<'a> Body<'a, '_> {
    pub(super) fn emit_async(&mut self, op: Async<Operand>) -> Option<()> {
        self.emit(Op::Async { to: None, op: Box::new(op) })
    }

    pub(super) fn define_async(&mut self, ty: Type, op: Async<Operand>) -> Operand {
        self.builder.define(ty, |to| Op::Async { to: Some(to), op: Box::new(op) })
    }

    pub(super) fn barrier(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        if instruction.has("warp") {
            let mask = self.read(instruction.operands.first()?, Scalar::U32)?;
            return self.emit(Op::Sync(Sync::Warp { mask }));
        }
        if instruction.has("cluster") {
            let waits = instruction.has("wait");
            return self.emit_async(if waits { Async::ClusterWait } else { Async::ClusterArrive });
        }
        let (reduces, waits) = (instruction.has("red"), !instruction.has("arrive"));
        // A reduction has its result before, and its predicate after, the barrier's number and count.
        match (&instruction.operands[..], reduces) {
            ([number], false) | ([_, number, _], true)
                if waits && self.constant(number) == Some(0) =>
            {
                self.emit(Op::Sync(Sync::Block))?;
            }
            ([number, threads @ ..], false) | ([_, number, threads @ .., _], true) => {
                let number = self.read(number, Scalar::U32)?;
                let threads = threads.first().and_then(|threads| self.read(threads, Scalar::U32));
                self.emit_async(Async::NamedBarrier { number, threads, waits })?;
            }
            _ => return None,
        }
        if reduces {
            let result = self.built_in(Special::UnknownInBlock);
            self.finish(instruction, Scalar::U32, result)?;
        }
        Some(())
    }

    pub(super) fn fence(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        if instruction.has("proxy") && instruction.has("async") && !instruction.has("global") {
            self.emit_async(Async::ProxyFence)?;
        }
        self.emit(Op::Sync(Sync::Fence))
    }

    pub(super) fn memory_barrier(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let op = match *instruction.modifiers.first()? {
            "init" => MbarrierOp::Init,
            "arrive" => MbarrierOp::Arrive,
            "arrive_drop" => MbarrierOp::ArriveAndDrop,
            "expect_tx" => MbarrierOp::ExpectBytes,
            "complete_tx" => MbarrierOp::CompleteBytes,
            "try_wait" | "test_wait" if instruction.has("parity") => MbarrierOp::WaitParity,
            "try_wait" | "test_wait" => MbarrierOp::WaitState,
            "inval" | "pending_count" => return self.compute(instruction, ComputeClass::Opaque),
            _ => return None,
        };
        let mut operands = instruction.operands.iter();
        let address = operands.find_map(|operand| self.address(operand))?;
        let scalar =
            if op == MbarrierOp::WaitState { Scalar::unsigned(Type::I64) } else { Scalar::U32 };
        let mut value =
            operands.next().map_or(Some(Operand::Int(1)), |value| self.read(value, scalar))?;
        if op.is_wait() {
            let is_complete = self.define_async(Type::Bool, Async::Mbarrier { op, address, value });
            return self.write(
                instruction.operands.first()?.parts().first()?,
                Scalar::PREDICATE,
                is_complete,
            );
        }
        if op != MbarrierOp::ExpectBytes && instruction.has("expect_tx") {
            self.emit_async(Async::Mbarrier { op: MbarrierOp::ExpectBytes, address, value })?;
            value = Operand::Int(1);
        }
        let to = self.data_flow(instruction).0.first().copied();
        self.emit(Op::Async { to, op: Box::new(Async::Mbarrier { op, address, value }) })
    }

    /// `cp.async.mbarrier.arrive` and `tcgen05.commit`.
    pub(super) fn arrive_after(
        &mut self,
        instruction: &Instruction<'a>,
        unit: AsyncUnit,
    ) -> Option<()> {
        let address = self.address(instruction.operands.first()?)?;
        let counts = unit != AsyncUnit::Copy || instruction.has("noinc");
        let multicast = self.multicast(instruction);
        self.emit_async(Async::ArriveAfter { unit, address, counts, multicast })
    }

    /// The mask of blocks is the last operand, but for a cache policy.
    pub(super) fn multicast(&mut self, instruction: &Instruction<'a>) -> Option<Operand> {
        let mask = instruction.operands.iter().nth_back(instruction.has("L2::cache_hint").into());
        self.read(mask.filter(|_| instruction.has("multicast::cluster"))?, Scalar::U32)
    }

    /// The `commit_group` or `wait_group` of a unit.
    pub(super) fn group(&mut self, instruction: &Instruction<'a>, unit: AsyncUnit) -> Option<()> {
        if instruction.has("commit_group") {
            return self.emit_async(Async::Commit(unit));
        }
        let pending = self.read(instruction.operands.first()?, Scalar::U32)?;
        self.emit_async(Async::Wait { unit, pending })
    }

    pub(super) fn map_address(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let (scalar, [_, address, rank]) = (instruction.scalar()?, &instruction.operands[..])
        else {
            return None;
        };
        let (address, rank) = (self.read(address, scalar)?, self.read(rank, Scalar::U32)?);
        let mapped = self.define_async(scalar.ty, Async::MapAddress { address, rank });
        self.finish(instruction, scalar, mapped)
    }

    pub(super) fn set_registers(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let count = self.read(instruction.operands.first()?, Scalar::U32)?;
        self.emit_async(Async::SetRegisters { count })
    }
}
