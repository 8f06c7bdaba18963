//! Which functions of a program are stubs: they write no memory but their own and never synchronise.

use gpulint_ir::{Callee, Function, FunctionId, Op, Operand, Program, Space, Terminator};
use rustc_hash::FxHashSet;

/// What a function does, itself or through those that it calls.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Effects {
    pub does_work: bool,
    /// It holds a trap or an assertion.
    pub may_fail: bool,
}

/// One for each function.
pub(super) fn of(program: &Program) -> Vec<Effects> {
    let mut all: Vec<_> = program.functions.iter().map(|it| own_effects(program, it)).collect();
    let mut callers = vec![Vec::new(); all.len()];
    for (caller, function) in program.functions.iter().enumerate() {
        callees(function).for_each(|callee| callers[callee.index()].push(caller));
    }
    let mut pending: Vec<_> = (0..all.len()).collect();
    while let Some(callee) = pending.pop() {
        for &caller in &callers[callee] {
            let joined = Effects {
                does_work: all[caller].does_work || all[callee].does_work,
                may_fail: all[caller].may_fail || all[callee].may_fail,
            };
            if std::mem::replace(&mut all[caller], joined) != joined {
                pending.push(caller);
            }
        }
    }
    all
}

fn callees(function: &Function) -> impl Iterator<Item = FunctionId> {
    function.instructions().filter_map(|instruction| match &instruction.op {
        Op::Call(call) => match call.callee {
            Callee::Value(Operand::Function(callee)) => Some(callee),
            _ => None,
        },
        _ => None,
    })
}

fn own_effects(program: &Program, function: &Function) -> Effects {
    let mut local_addresses = FxHashSet::default();
    let does_work = function.instructions().any(|instruction| {
        let is_local = |address: Operand| match address {
            Operand::Object(object) => program.object(object).space == Space::Local,
            Operand::Register(register) => local_addresses.contains(&register),
            _ => false,
        };
        match &instruction.op {
            Op::Move { to, from: base } | Op::Index { to, base, .. } => {
                if is_local(*base) {
                    local_addresses.insert(*to);
                }
                false
            }
            Op::Store { access, .. }
            | Op::Atomic { access, .. }
            | Op::Copy { to: access, .. }
            | Op::Zero { to: access, .. } => !is_local(access.address),
            Op::Call(call) => matches!(call.callee, Callee::Value(Operand::Register(_))),
            Op::AsyncCopy { .. }
            | Op::Matrix { .. }
            | Op::Fragment(_)
            | Op::Sync(_)
            | Op::Async { .. }
            | Op::Launch(_)
            | Op::Unsupported { .. } => true,
            _ => false,
        }
    });
    let may_fail = function.blocks.iter().any(|block| block.terminator == Terminator::Exit);
    // Another unit may define a function that has no body here.
    Effects { does_work: does_work || function.blocks.is_empty(), may_fail }
}
