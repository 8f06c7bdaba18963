//! Records the instructions of a run that is for totals.
//!
//! Such a run also treats loops in its own way. It runs few trips, since it looks for no mistake, and it
//! accounts for every trip of threads that leave at different times.

use gpulint_ir::{BlockId, Op};
use smallvec::SmallVec;

use super::control::Activation;
use super::{Machine, Side, State};
use crate::trace::{EventKind, Executed};
use crate::value::Base;
use crate::value::term::TermId;

impl<'a, S: Side> Machine<'a, S> {
    /// Notes the inputs, which the instruction may overwrite. `None` for one that becomes no code.
    #[inline(never)]
    pub(super) fn start_counting(
        &self,
        activation: &Activation<'a>,
        block: BlockId,
        position: usize,
    ) -> Option<Executed> {
        let op = &activation.routine.function.block(block).instructions[position].op;
        if matches!(
            op,
            Op::Move { .. } | Op::Special { .. } | Op::Call(_) | Op::Note(_) | Op::Launch(_)
        ) {
            return None;
        }
        let (mut inputs, mut bases) = (SmallVec::<[TermId; 4]>::new(), [Base::None; 2]);
        let mut is_rolled = false;
        op.for_each_input(|&operand| {
            let value = activation.peek(operand);
            if let Some(base) = bases.get_mut(inputs.len()) {
                *base = value.base;
            }
            inputs.push(value.term);
            is_rolled = value.origin.rolled;
        });
        Some(Executed {
            block,
            position: position as u32,
            inputs,
            outputs: SmallVec::new(),
            bases,
            is_data: false,
            is_rolled,
        })
    }

    #[inline(never)]
    pub(super) fn finish_counting(
        &mut self,
        activation: &Activation<'a>,
        op: &Op,
        mut executed: Executed,
        state: &State,
    ) {
        let results = || op.outputs().iter().map(|to| &activation.registers[to.index()]);
        let is_pure = !op.outputs().is_empty() && !matches!(op, Op::Load { .. } | Op::Warp { .. });
        if is_pure && results().all(|value| self.is_constant(value)) {
            return;
        }
        executed.outputs = results().map(|value| value.term).collect();
        executed.is_data = results().any(|value| value.origin.is_data());
        self.record(state, EventKind::Instruction(executed));
    }
}
