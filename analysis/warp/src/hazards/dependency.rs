//! Finds the loads that do not wait for the kernel ahead. They matter only under a dependent launch.

use gpulint_ir::{Async, Note, Space};

use super::{Hazards, TraceView, UnwaitedLoad};
use crate::facts::{AccessForm, Operation};
use crate::trace::EventKind;
use crate::value::Base;

pub(super) fn find(view: &TraceView, hazards: &mut Hazards) {
    if view.kernel.target.compute_capability().is_none_or(|capability| capability < 90) {
        return;
    }
    let parameters = &view.kernel.program.function(view.kernel.entry).parameters;
    let mut seen = Vec::new();
    // A wait by any thread counts for all, which a barrier may tell of it.
    let (mut wait, mut is_read_only) = (None, false);
    for (index, event) in view.events() {
        let requests = match &event.kind {
            EventKind::Note(Note::ReadOnlyLoad) => {
                is_read_only = true;
                continue;
            }
            EventKind::Unmodelled => return,
            EventKind::Async(inner) if matches!(inner.op, Async::WaitForGrid) => {
                wait = wait.or(Some(index));
                continue;
            }
            EventKind::Async(inner) => &inner.sides[..],
            EventKind::Request(request) => std::slice::from_ref(request),
            _ => continue,
        };
        let is_marked = std::mem::take(&mut is_read_only);
        for request in requests
            .iter()
            .filter(|it| it.space == Space::Global && it.operation != Operation::Store)
        {
            let base @ Base::Input(input) = request.address.base else { continue };
            if seen.contains(&base) {
                continue;
            }
            let name = &view.trace.terms.input(input).name;
            let Some(parameter) = parameters.iter().position(|it| it.name == *name) else {
                continue;
            };
            let is_constant =
                parameters[parameter].is_read_only && parameters[parameter].is_restrict;
            let may_move = request.form == AccessForm::Plain
                && !request.is_volatile
                && (is_marked || is_constant);
            if wait.is_none() || may_move {
                seen.push(base);
                let wait = wait.map(|wait| view.place(wait));
                hazards.unwaited_loads.push(UnwaitedLoad {
                    place: view.place(index),
                    parameter,
                    wait,
                });
            }
        }
    }
}
