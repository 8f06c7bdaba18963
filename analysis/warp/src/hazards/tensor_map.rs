//! Finds tensor copies whose map is in local memory, which the copy unit cannot read.

use gpulint_ir::{Async, BulkCopy, CopyExtent, Space};

use super::{CopiedMap, Hazards, TraceView};
use crate::value::Base;

pub(super) fn find(view: &TraceView, hazards: &mut Hazards) {
    let program = view.kernel.program;
    let parameters = &program.function(view.kernel.entry).parameters;
    let mut seen = Vec::new();
    for (index, _, event) in view.pipeline_events() {
        let Async::Copy(BulkCopy { extent: CopyExtent::Box { map, .. }, .. }) = &event.op else {
            continue;
        };
        let parameter = match map.base {
            Base::Argument(number) if parameters[number as usize].is_copied => {
                Some(number as usize)
            }
            Base::Object(id)
                if program.object(id).space == Space::Local
                    && !program.object(id).name.is_empty() =>
            {
                None
            }
            _ => continue,
        };
        if !seen.contains(&map.base) {
            seen.push(map.base);
            hazards.copied_maps.push(CopiedMap { place: view.place(index), parameter });
        }
    }
}
