//! The kernels whose launches may be missing, because host code did not run in full.

use gpulint_ir::{FunctionId, KernelId, Operand, Program};
use rustc_hash::FxHashSet;

/// The kernels that `functions` name, or the functions that they name in turn.
pub(super) fn kernels_named_from(
    program: &Program,
    mut functions: Vec<FunctionId>,
) -> Vec<KernelId> {
    let (mut seen, mut kernels) = (FxHashSet::default(), Vec::new());
    while let Some(function) = functions.pop() {
        if !seen.insert(function) {
            continue;
        }
        for instruction in program.function(function).instructions() {
            instruction.op.for_each_input(&mut |operand: &Operand| match *operand {
                Operand::Function(callee) => functions.push(callee),
                Operand::Kernel(kernel) => kernels.push(kernel),
                _ => {}
            });
        }
    }
    kernels
}
