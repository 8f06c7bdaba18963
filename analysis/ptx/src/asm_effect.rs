//! What an `asm` statement does that a `"memory"` clobber would tell the compiler.

use gpulint_ir::{AsmEffect, Name};

/// Opcodes are matched by their leading words.
const WRITES: [&str; 7] =
    ["st", "atom", "red", "stmatrix", "wmma.store", "multimem.st", "multimem.red"];

/// These order the accesses before them too.
const FENCES: [&str; 2] = ["membar", "fence"];

const ORDERS: [&str; 13] = [
    "bar",
    "barrier",
    "membar",
    "fence",
    "cp.async.wait_group",
    "cp.async.wait_all",
    "cp.async.bulk.wait_group",
    "mbarrier.try_wait",
    "mbarrier.test_wait",
    "wgmma.wait_group",
    "griddepcontrol.wait",
    "s_waitcnt",
    "s_barrier",
];

fn starts_with(opcode: &str, words: &str) -> bool {
    opcode.strip_prefix(words).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub(crate) fn of(opcodes: &[&str]) -> Option<(AsmEffect, Name)> {
    let among = |list: &'static [&str]| {
        opcodes.iter().copied().filter(move |opcode| list.iter().any(|it| starts_with(opcode, it)))
    };
    // Parameters are no memory that C++ can name.
    let write = among(&WRITES).find(|opcode| !opcode.contains(".param"));
    let effect = match (write, among(&FENCES).next()) {
        (Some(_), _) => AsmEffect::Writes,
        (_, Some(_)) => AsmEffect::Fences,
        _ => AsmEffect::Waits,
    };
    // A relaxed arrival or wait promises no order.
    let order = || among(&ORDERS).find(|opcode| !opcode.contains(".relaxed"));
    Some((effect, write.or_else(order)?.into()))
}
