//! Barriers, and the asynchronous units of Hopper and Blackwell.

use gpulint_ir::{ComputeClass, MbarrierOp, Op, Operand, Special, Sync, Type};

use super::Body;
use crate::parse::{Instruction, Scalar};

impl<'a> Body<'a, '_> {
    pub(super) fn barrier(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        if instruction.has("warp") {
            let mask = self.read(instruction.operands.first()?, Scalar::U32)?;
            return self.emit(Op::Sync(Sync::Warp { mask }));
        }
        if instruction.has("cluster") {
            let waits = instruction.has("wait");
            return self.emit(Op::Sync(if waits {
                Sync::ClusterWait
            } else {
                Sync::ClusterArrive
            }));
        }
        let (reduces, waits) = (instruction.has("red"), !instruction.has("arrive"));
        // A reduction has its result before, and its predicate after, the barrier's number and count.
        let sync = match (&instruction.operands[..], reduces) {
            ([number], false) | ([_, number, _], true)
                if waits && self.constant(number) == Some(0) =>
            {
                Sync::Block
            }
            ([number, threads @ ..], false) | ([_, number, threads @ .., _], true) => Sync::Named {
                number: self.read(number, Scalar::U32)?,
                threads: threads.first().and_then(|threads| self.read(threads, Scalar::U32)),
                waits,
            },
            _ => Sync::Other,
        };
        self.builder.emit(Op::Sync(sync));
        if reduces {
            let result = self.built_in(Special::UnknownInBlock);
            self.finish(instruction, Scalar::U32, result)?;
        }
        Some(())
    }

    pub(super) fn fence(&mut self) -> Option<()> {
        self.emit(Op::Sync(Sync::Fence))
    }

    /// A wait is taken to succeed at once, which is how the loop around it ends for every thread.
    pub(super) fn memory_barrier(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let sync = self.mbarrier_operation(instruction).unwrap_or(Sync::Other);
        self.builder.emit(Op::Sync(sync));
        self.compute(instruction, ComputeClass::Opaque)?;
        if !instruction.has_any(&["try_wait", "test_wait"]) {
            return Some(());
        }
        self.write(
            instruction.operands.first()?.parts().first()?,
            Scalar::PREDICATE,
            Operand::Int(1),
        )
    }

    fn mbarrier_operation(&mut self, instruction: &Instruction<'a>) -> Option<Sync> {
        let op = match *instruction.modifiers.first()? {
            "init" => MbarrierOp::Init,
            "arrive" if instruction.has("expect_tx") => MbarrierOp::ArriveExpectBytes,
            "arrive" => MbarrierOp::Arrive,
            "expect_tx" => MbarrierOp::ExpectBytes,
            "try_wait" | "test_wait" if instruction.has("parity") => MbarrierOp::WaitParity,
            "try_wait" | "test_wait" => MbarrierOp::WaitState,
            _ => return None,
        };
        let mut operands = instruction.operands.iter();
        let address = operands.find_map(|operand| self.address(operand))?;
        let scalar =
            if op == MbarrierOp::WaitState { Scalar::unsigned(Type::I64) } else { Scalar::U32 };
        let value = operands.next().and_then(|value| self.read(value, scalar));
        Some(Sync::Mbarrier { op, address, value })
    }

    /// `cp.async.bulk`, and `cp.async.mbarrier.arrive`.
    pub(super) fn bulk_copy(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        if instruction.has("commit_group") {
            self.emit(Op::Sync(Sync::BulkCommit))
        } else if instruction.has("wait_group") {
            let pending = self.read(instruction.operands.first()?, Scalar::U32)?;
            self.emit(Op::Sync(Sync::BulkWait { pending }))
        } else {
            self.unmodelled(instruction)
        }
    }

    /// `wgmma` and `tcgen05`, which read shared memory through descriptors that are not costed.
    pub(super) fn asynchronous_matrix(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        match *instruction.modifiers.first()? {
            "mma_async" => {
                let (to, mut inputs) = self.data_flow(instruction);
                inputs.extend(to.iter().map(|&accumulator| Operand::from(accumulator)));
                let (name, class) = (instruction.spelling.into(), ComputeClass::TensorCore);
                let intrinsic = super::matrix_product(instruction).unwrap_or_default();
                self.emit(Op::Compute { to, name, intrinsic, class, inputs })
            }
            "mma" => self.compute(instruction, ComputeClass::TensorCore),
            "ld" | "st" => self.compute(instruction, ComputeClass::Opaque),
            _ if instruction.opcode == "tcgen05" => self.emit(Op::Sync(Sync::Other)),
            "fence" => self.emit(Op::Sync(Sync::MatrixFence)),
            "commit_group" => self.emit(Op::Sync(Sync::MatrixCommit)),
            "wait_group" => {
                let pending = self.read(instruction.operands.first()?, Scalar::U32)?;
                self.emit(Op::Sync(Sync::MatrixWait { pending }))
            }
            _ => None,
        }
    }

    /// An instruction that may order threads, and whose results are unknown.
    pub(super) fn unmodelled(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        self.builder.emit(Op::Sync(Sync::Other));
        self.compute(instruction, ComputeClass::Opaque)
    }
}
