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
    let among = |list: &[&str]| {
        opcodes.iter().copied().find(|opcode| list.iter().any(|words| starts_with(opcode, words)))
    };
    // Parameters are no memory that C++ can name.
    let write = among(&WRITES).filter(|opcode| !opcode.contains(".param"));
    let effect = match (write, among(&FENCES)) {
        (Some(_), _) => AsmEffect::Writes,
        (_, Some(_)) => AsmEffect::Fences,
        _ => AsmEffect::Waits,
    };
    Some((effect, write.or_else(|| among(&ORDERS))?.into()))
}
