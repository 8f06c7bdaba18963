//! The trace of a kernel's first run as text, for `gpulint dump`.

use gpulint_hardware::Target;
use gpulint_ir::Program;

use super::Kernel;
use super::reach::Visits;
use crate::facts::Place;
use crate::launch::Launch;
use crate::routine::Routines;
use crate::trace::{Event, EventKind, Trace};
use crate::value::{Base, Value};

/// The threads whose numbers are shown.
const SHOWN_THREADS: usize = 3;

/// Each event, with its place.
pub fn describe_trace(program: &Program, launch: &Launch, target: Target) -> Vec<(Place, String)> {
    let routines = Routines::new(program);
    let Some(kernel) = Kernel::new(&routines, launch, target) else { return Vec::new() };
    let mut trace = kernel.run_blocks(&mut Visits::default()).swap_remove(0).trace;
    let events = std::mem::take(&mut trace.events);
    let line = |event: &Event| {
        let threads = trace.vectors.masks[event.mask].count();
        let times = if event.weight == 1.0 {
            String::new()
        } else {
            format!(", {:.1} times", event.weight)
        };
        (
            trace.place(event.at),
            format!("{} ({threads} threads{times})", describe(program, &mut trace, event)),
        )
    };
    events.iter().map(line).collect()
}

fn describe(program: &Program, trace: &mut Trace, event: &Event) -> String {
    match &event.kind {
        EventKind::Block(block) => {
            format!("function{} block{}", trace.frames[event.at.frame.index()].function.0, block.0)
        }
        EventKind::Request(it) => {
            let address = numbers(program, trace, &it.address);
            format!("{:?} {:?} of {} bytes at {address}", it.space, it.operation, it.width)
        }
        EventKind::Branch { kind, condition, then, .. } => {
            let taken = trace.vectors.masks[*then].count();
            format!("{kind:?} on {}, true for {taken}", numbers(program, trace, condition))
        }
        EventKind::Loop(event) => format!("Loop {event:?}"),
        EventKind::Exchange { op, .. } => format!("{op:?}"),
        EventKind::Math(call) => format!("Call {}", call.name),
        EventKind::WarpBarrier { mask } => format!("WarpBarrier {}", numbers(program, trace, mask)),
        EventKind::AsyncWait { pending } => {
            format!("AsyncWait {}", numbers(program, trace, pending))
        }
        EventKind::Async(event) => {
            format!("{:?}", event.op.map(|value| numbers(program, trace, value)))
        }
        other => format!("{other:?}"),
    }
}

/// `tile + [0, 128, 256, ...] exact`.
fn numbers(program: &Program, trace: &mut Trace, value: &Value) -> String {
    let base = match value.base {
        Base::None => String::new(),
        Base::Object(id) => format!("{} + ", program.object(id).name),
        Base::Input(id) => format!("{} + ", trace.terms.input(id).name),
        other => format!("{other:?} + "),
    };
    let (numbers, offset) = trace.vectors.numbers(value.lanes);
    let first: Vec<_> =
        numbers.iter().take(SHOWN_THREADS).map(|it| it.wrapping_add(offset).to_string()).collect();
    let origin = match value.origin {
        origin if origin.is_data() => "data",
        origin if origin.guessed => "guessed",
        origin if origin.assumed => "assumed",
        _ => "exact",
    };
    format!("{base}[{}, ...] {origin}", first.join(", "))
}
