//! The instructions that were not understood, and whether that matters.

use gpulint_ir::{Function, Name, Op, Operand, Register, Terminator};

use crate::slice::{addresses, backward_slice};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownInstruction {
    /// With its modifiers; empty for text that is no instruction at all.
    pub opcode: Name,
    /// The line of the PTX text.
    pub line: u32,
    /// Whether a result reaches an address or a branch of its function through registers.
    pub feeds_address_or_branch: bool,
}

/// Decides `feeds_address_or_branch` for instructions that are given with their results.
pub(crate) fn classify(
    function: &Function,
    unknown: Vec<(UnknownInstruction, Vec<Register>)>,
) -> Vec<UnknownInstruction> {
    if unknown.is_empty() {
        return Vec::new();
    }
    let mut roots: Vec<Operand> = function
        .instructions()
        .flat_map(|instruction| addresses(&instruction.op))
        .flatten()
        .collect();
    roots.extend(function.blocks.iter().filter_map(|block| match block.terminator {
        Terminator::Branch { condition, .. } => Some(condition),
        _ => None,
    }));
    let follow =
        |op: &Op, pending: &mut Vec<Operand>| op.for_each_input(|&input| pending.push(input));
    let matters = backward_slice(function, roots, follow);
    unknown
        .into_iter()
        .map(|(instruction, results)| UnknownInstruction {
            feeds_address_or_branch: results.iter().any(|result| matters[result.index()]),
            ..instruction
        })
        .collect()
}
