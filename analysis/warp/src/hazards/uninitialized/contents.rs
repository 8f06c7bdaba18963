//! Which bytes of shared memory hold a value that a thread has computed.

use gpulint_ir::ObjectId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::taint::{Source, Taint};
use crate::Operation;
use crate::hazards::TraceView;
use crate::trace::{LoopEvent, Request};
use crate::value::lanes::Lanes;
use crate::value::mask::MaskId;
use crate::value::term::TermId;

/// No GPU has more shared memory.
const MOST_BYTES: i64 = 256 << 10;

#[derive(Default)]
struct Variable {
    is_written: Vec<bool>,
    /// What was stored at these offsets comes from an unwritten element.
    tainted: FxHashMap<i64, Source>,
    /// Some store went to an unknown place.
    is_unknown: bool,
    latest_store: usize,
    /// The requests that need no second look, while nothing is tainted.
    seen: FxHashSet<(Lanes, MaskId, u32)>,
}

pub(super) struct SharedContents<'a> {
    view: &'a TraceView<'a>,
    variables: FxHashMap<ObjectId, Variable>,
    /// The first event of each running loop.
    loops: Vec<usize>,
    /// A store went to an unknown variable.
    is_unknown: bool,
    pub work: usize,
}

impl<'a> SharedContents<'a> {
    pub fn new(view: &'a TraceView<'a>) -> Self {
        let is_stray =
            |request: &Request| request.operation != Operation::Load && !request.is_modelled;
        let is_unknown = !view.trace.incomplete.is_empty()
            || view.requests().any(|(.., request)| is_stray(request));
        Self { view, variables: FxHashMap::default(), loops: Vec::new(), is_unknown, work: 0 }
    }

    pub fn note_loop(&mut self, index: usize, event: &LoopEvent) {
        match event {
            LoopEvent::Enter => self.loops.push(index),
            LoopEvent::Leave { .. } => drop(self.loops.pop()),
            LoopEvent::Skip => {
                let start = self.loops.last().copied().unwrap_or(0);
                self.variables.values_mut().for_each(|it| it.is_unknown |= it.latest_store > start);
            }
            _ => {}
        }
    }

    pub fn access(&mut self, event: usize, request: &Request, taint: &mut Taint) {
        let view = self.view;
        let is_load = request.operation == Operation::Load;
        let Some(object) = view.shared_object(request) else {
            self.is_unknown |= !is_load;
            return;
        };
        let variable = self.variables.entry(object).or_default();
        // A tile's request stands for more bytes than it names.
        let is_placed =
            request.address.origin.is_exact() && request.form != crate::AccessForm::Fragment;
        variable.is_unknown |= !is_load && !is_placed;
        if self.is_unknown || variable.is_unknown || !is_placed {
            return;
        }
        if !is_load {
            variable.latest_store = event;
        }
        let key = (request.address.lanes, view.trace.events[event].mask, request.width);
        if taint.is_empty() && !variable.seen.insert(key) {
            return;
        }
        let size = view
            .kernel
            .program
            .object(object)
            .size
            .filter(|&it| it > 0)
            .map_or(MOST_BYTES, |it| (it as i64).min(MOST_BYTES));
        let addresses = view
            .addresses(event, request)
            .filter(|&(_, offset)| (0..=size - i64::from(request.width)).contains(&offset));
        let addresses: Vec<(usize, i64)> = addresses.collect();
        self.work += addresses.len();
        let source = |variable: &Variable, thread, offset: i64| match variable
            .is_written
            .get(offset as usize)
        {
            Some(true) => variable.tainted.get(&offset).copied(),
            _ => Some(Source { event, thread, object, offset }),
        };
        if is_load {
            if request.result != TermId::UNDEFINED {
                taint.start(
                    request.result,
                    addresses.iter().filter_map(|&(thread, offset)| {
                        Some((thread, source(variable, thread, offset)?))
                    }),
                );
            }
            return;
        }
        let stored = request.value.and_then(|value| taint.of(value.term));
        for (thread, offset) in addresses {
            // An atomic sum or extreme keeps what was there.
            let keeps = request.atomic.is_some_and(|op| op != gpulint_ir::AtomicOp::Exchange);
            match stored
                .as_ref()
                .and_then(|it| it[thread])
                .or_else(|| source(variable, thread, offset).filter(|_| keeps))
            {
                Some(source) => variable.tainted.insert(offset, source),
                None => variable.tainted.remove(&offset),
            };
            let bytes = offset as usize..offset as usize + request.width as usize;
            variable.is_written.resize(bytes.end.max(variable.is_written.len()), false);
            variable.is_written[bytes].fill(true);
        }
        if !variable.tainted.is_empty() {
            variable.seen.clear();
        }
    }
}
