//! Finds `asm` statements that write memory, wait or fence without telling the compiler.

use gpulint_ir::{Note, Space};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Hazards, MissingClobber, Scene};
use crate::facts::AccessForm;
use crate::trace::{At, EventKind, Request};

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

pub(super) fn find(scene: &Scene, hazards: &mut Hazards) {
    const MOST_LOOKS: u32 = 3;
    let mut looks = FxHashMap::default();
    for (index, event) in scene.events() {
        let EventKind::Note(Note::InlineAsm { opcodes, clobbers_memory: false, .. }) = &event.kind
        else {
            continue;
        };
        // A statement in a loop has other neighbours on its first trip than on the rest.
        let looks = looks.entry(event.at).or_insert(0);
        *looks += 1;
        if *looks > MOST_LOOKS {
            continue;
        }
        let among = |list: &[&str]| {
            opcodes.iter().find(|opcode| list.iter().any(|words| starts_with(opcode, words)))
        };
        // Parameters are no memory that C++ can name.
        let write = among(&WRITES).filter(|opcode| !opcode.contains(".param"));
        let opcode = write.or_else(|| among(&ORDERS));
        let is_exposed = || {
            meets_access(scene, index, index + 1..scene.trace.events.len())
                || among(&FENCES).is_some() && meets_access(scene, index, (0..index).rev())
        };
        if write.is_none() && opcode.is_some() && !is_exposed() {
            continue;
        }
        *looks = MOST_LOOKS;
        hazards.missing_clobbers.extend(opcode.map(|opcode| MissingClobber {
            place: scene.place(index),
            opcode: opcode.clone(),
            writes: write.is_some(),
        }));
    }
}

fn starts_with(opcode: &str, words: &str) -> bool {
    opcode.strip_prefix(words).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether C++ makes an access that the compiler may move across a statement, among its `neighbours`
/// and before anything else that stops the compiler.
fn meets_access(
    scene: &Scene,
    statement: usize,
    neighbours: impl Iterator<Item = usize> + Clone,
) -> bool {
    const MOST_EVENTS: usize = 2_000;
    let events = &scene.trace.events;
    let neighbours = neighbours.take(MOST_EVENTS).map(|index| (index, &events[index]));
    let asm = neighbours.clone().filter_map(|(_, event)| {
        matches!(event.kind, EventKind::Note(Note::InlineAsm { .. })).then_some(event.at)
    });
    let asm: FxHashSet<At> = asm.chain([events[statement].at]).collect();
    // The other arm of a branch is next in the trace, but no thread runs both.
    let shares_a_thread = |index: usize| {
        scene.threads_at(index).intersects(scene.threads_at(statement))
            && !scene.exclude_each_other(statement, index)
    };
    for (index, event) in neighbours {
        match &event.kind {
            EventKind::Note(Note::InlineAsm { clobbers_memory: true, .. }) => return false,
            // `volatile` statements keep their order among themselves.
            _ if asm.contains(&event.at) => {}
            EventKind::Barrier
            | EventKind::WarpBarrier { .. }
            | EventKind::Fence
            | EventKind::Unmodelled => return false,
            EventKind::Request(request) if may_move(request) && shares_a_thread(index) => {
                return true;
            }
            _ => {}
        }
    }
    false
}

/// Whether the compiler is free to move an access whose order other threads or copies can tell.
fn may_move(request: &Request) -> bool {
    request.space != Space::Local && request.form != AccessForm::AsyncCopy && !request.is_volatile
}
