//! Finds accesses outside global and constant memory whose size is known.

use crate::value::algebra::Algebra;
use gpulint_ir::Space;
use rustc_hash::FxHashSet;

use super::name_of;
use crate::hazards::TraceView;
use crate::trace::Request;
use crate::value::Base;
use crate::value::term::Term;
use crate::{AccessForm, GlobalOverrun, Hazards};

/// Returns whether any request is into memory of a known size.
pub(in crate::hazards) fn find_overruns(view: &TraceView, hazards: &mut Hazards) -> bool {
    let (mut has_sizes, mut judged) = (false, FxHashSet::default());
    for (index, event, request) in view.requests() {
        let Some(size) = size_of(view, request).filter(|_| request.address.origin.is_exact())
        else {
            continue;
        };
        has_sizes = true;
        // An asynchronous copy may read fewer bytes than it stores.
        let width = if request.form == AccessForm::AsyncCopy { 1 } else { request.width };
        let is_inside = |offset: i64| (0..=size - i64::from(width)).contains(&offset);
        let range = view.trace.vectors.range(request.address.lanes);
        if range.is_none_or(|(least, most)| is_inside(least) && is_inside(most))
            || judged.contains(&event.at)
        {
            continue;
        }
        let Some((thread, offset)) =
            view.addresses(index, request).find(|&(_, offset)| !is_inside(offset))
        else {
            continue;
        };
        judged.insert(event.at);
        let Some(guards) = view.benign_control_dependences(index) else { continue };
        hazards.global_overruns.push(GlobalOverrun {
            access: view.thread_access(index, request, thread),
            block: view.block_index,
            name: name_of(view, request),
            object: if let Base::Object(id) = request.address.base { Some(id) } else { None },
            size: size as u64,
            offset,
            width: request.width,
            inputs: view
                .trace
                .terms
                .inputs_of(request.address.term)
                .map(|it| it.name.clone())
                .collect(),
            premise: view.premise(&guards, &[]),
        });
    }
    has_sizes
}

/// The block whose turn it is at the end of the first array that the blocks share out along x. In a grid-stride
/// loop, or a grid that is too large, that is not the last one.
pub(in crate::hazards) fn block_at_end(view: &TraceView) -> Option<[u32; 3]> {
    let [Some(blocks @ 2..), Some(y), Some(z)] = view.kernel.launch.grid else { return None };
    let algebra = Algebra::new(&view.trace.terms, view.kernel.launch.block);
    let mut sized = view
        .requests()
        .filter_map(|(.., request)| Some((request.address.term, size_of(view, request)?)));
    let (address, size) = sized.find(|&(address, _)| view.mentions(address).block_axes == 1)?;
    let turns = size.checked_div(super::block_step(view, &algebra.expand(address)?, 0)?)?;
    let is_last = turns == i64::from(blocks);
    (!is_last)
        .then(|| [turns.rem_euclid(blocks.into()) as u32, y.saturating_sub(1), z.saturating_sub(1)])
}

fn size_of(view: &TraceView, request: &Request) -> Option<i64> {
    let terms = &view.trace.terms;
    let size = match request.address.base {
        _ if !request.is_modelled || !matches!(request.space, Space::Global | Space::Constant) => {
            return None;
        }
        Base::Input(id) if let Term::Int(bytes) = terms[terms.input(id).bytes?] => bytes,
        Base::Object(id)
            if let object = view.kernel.program.object(id)
                && !object.dimensions.is_empty() =>
        {
            i64::try_from(object.size?).ok()?
        }
        _ => return None,
    };
    (size > 0).then_some(size)
}
