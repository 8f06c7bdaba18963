//! Lists the intrinsics and opcodes that only newer GPUs have.
//!
//! The assembler refuses them even where no thread gets to them, unless a constant condition removes
//! their code. So besides what ran, this looks just past each other branch.

use gpulint_ir::{BlockId, Callee, Function, Instruction, Note, Op, Operand, Terminator};
use rustc_hash::FxHashSet;

use super::{Hazards, Requirement, TraceView};
use crate::facts::Place;
use crate::trace::EventKind;
use crate::value::mask::MaskId;

/// The most blocks and calls that are followed past one branch.
const MOST_STEPS: u32 = 32;

pub(super) fn find(view: &TraceView, hazards: &mut Hazards) {
    let (program, found) = (view.kernel.program, &mut hazards.requirements);
    let is_requirement = |each: &Instruction| matches!(each.op, Op::Note(Note::Requires { .. }));
    if !view.kernel.instructions().any(is_requirement) {
        return;
    }
    let (mut notes, mut branches) = (FxHashSet::default(), FxHashSet::default());
    for (index, event) in view.events() {
        match &event.kind {
            EventKind::Note(Note::Requires { what, availability })
                if notes.insert((event.at, *availability)) =>
            {
                found.push(Requirement {
                    place: view.place(index),
                    what: what.clone(),
                    availability: *availability,
                });
            }
            &EventKind::Branch { block, condition, then, otherwise, .. }
                if [then, otherwise].contains(&MaskId::EMPTY)
                    && !view.trace.terms.node(condition.term).is_constant
                    && branches.insert((event.at, block)) =>
            {
                let function = program.function(view.trace.frames[event.at.frame.index()].function);
                let mut targets = function.block(block).terminator.successors();
                let untaken =
                    if then == MaskId::EMPTY { targets.next() } else { targets.next_back() };
                let mut calls = view.place(index);
                calls.pop();
                let mut walk = Walk { view, calls, steps: MOST_STEPS, found };
                untaken.into_iter().for_each(|block| walk.until_branch(function, block));
            }
            _ => {}
        }
    }
}

/// Follows code that did not run, as far as it has no branch of its own.
struct Walk<'a> {
    view: &'a TraceView<'a>,
    calls: Place,
    steps: u32,
    found: &'a mut Vec<Requirement>,
}

impl Walk<'_> {
    fn until_branch(&mut self, function: &Function, mut block: BlockId) {
        while let Some(contents) = function.blocks.get(block.index()).filter(|_| self.steps > 0) {
            self.steps -= 1;
            for instruction in &contents.instructions {
                self.calls.push(instruction.site);
                match &instruction.op {
                    Op::Note(Note::Requires { what, availability }) => {
                        self.found.push(Requirement {
                            place: self.calls.clone(),
                            what: what.clone(),
                            availability: *availability,
                        });
                    }
                    Op::Call(call) => {
                        if let Callee::Value(Operand::Function(id)) = call.callee {
                            self.until_branch(self.view.kernel.program.function(id), BlockId(0));
                        }
                    }
                    _ => {}
                }
                self.calls.pop();
            }
            let Terminator::Jump(next) = contents.terminator else { return };
            block = next;
        }
    }
}
