//! Mistakes that make a kernel wrong, found by asking the trace of a block exact questions.
//!
//! Each analysis first looks for a candidate among the events, which is cheap and nearly always finds
//! none. Only then does it ask which branches lead there (see [`guards`]). A hazard under exact
//! conditions alone is proven. One under stand-ins or data gets a [`Premise`] where those conditions
//! are likely to hold in real runs, and is dropped where they may be what keeps the code right.

mod alignment;
mod async_copy;
mod barrier;
mod bounds;
mod clobber;
mod dependency;
mod facts;
mod footprint;
mod global;
mod grid_barrier;
mod guards;
mod missing_threads;
mod ordering;
mod race;
mod replay;
mod requirements;
mod symbols;
mod tensor_map;
mod uninitialized;
mod warp_mask;
mod warp_size;
mod warpgroup;

use std::cell::OnceCell;

pub use facts::*;
pub use global::facts::*;
use gpulint_ir::{ObjectId, Space};
pub use replay::facts::*;
pub(crate) use replay::replay;
pub(crate) use warpgroup::WARPGROUP_THREADS;

use crate::facts::{Incomplete, Place};
use crate::kernel::{Kernel, Run};
use crate::machine::StandIns;
use crate::trace::{Event, EventKind, Request, Trace};
use crate::value::Base;
use crate::value::mask::Mask;

/// What cannot be checked is added to `unchecked`.
pub(crate) fn gather(kernel: &Kernel, runs: &[Run], unchecked: &mut Vec<Incomplete>) -> Hazards {
    let mut hazards = Hazards::default();
    let mut edge_matters = false;
    for run in runs {
        let (found, matters) = check(
            &TraceView {
                is_pinned: !run.pins.is_empty(),
                ..TraceView::new(kernel, &run.trace, run.block_index)
            },
            unchecked,
        );
        hazards.absorb(found, |place| !run.is_probe() || run.fresh.contains(place));
        edge_matters |= matters;
    }
    if let ([Some(x), Some(y), Some(z)], true) = (kernel.launch.grid, edge_matters) {
        let last = [x, y, z].map(|size| size.saturating_sub(1));
        if runs.iter().all(|run| run.block_index != last || run.is_probe()) {
            let trace = kernel.run(last, StandIns::Rising, &[]);
            hazards.absorb(check(&TraceView::new(kernel, &trace, last), unchecked).0, |_| true);
        }
    }
    if let Some(run) = runs.first() {
        let view = TraceView::new(kernel, &run.trace, run.block_index);
        hazards.unguarded_tails = global::unguarded_tails(&view);
        hazards.global_races = global::races(&view);
        bounds::find_in_example(&view, &mut hazards);
        if let Some(block) =
            global::block_at_end(&view).filter(|block| kernel.launch.grid[0] != Some(block[0] + 1))
        {
            let trace = kernel.run(block, StandIns::Rising, &[]);
            global::find_overruns(&TraceView::new(kernel, &trace, block), &mut hazards);
        }
    }
    hazards.uneven_barrier = runs.first().and_then(|run| grid_barrier::find(kernel, run));
    hazards
}

/// The hazards of one block, and whether the last block of the grid could have others.
fn check(view: &TraceView, unchecked: &mut Vec<Incomplete>) -> (Hazards, bool) {
    let mut hazards = Hazards::default();
    let ordering = ordering::Ordering::new(view);
    let mut footprints = footprint::Footprints::new(view.trace);
    let completed_copies = async_copy::find(view, &ordering, &mut footprints, &mut hazards);
    if let Some((event, reason)) =
        race::find(view, &ordering, &completed_copies, &mut footprints, &mut hazards)
    {
        Incomplete::note(unchecked, reason, || view.place(event));
    }
    bounds::find(view, &mut hazards);
    let has_sizes = global::find_overruns(view, &mut hazards);
    uninitialized::find(view, &mut hazards);
    alignment::find(view, &mut hazards);
    clobber::find(view, &mut hazards);
    requirements::find(view, &mut hazards);
    warp_size::find(view, &mut hazards);
    warpgroup::find(view, &mut hazards);
    tensor_map::find(view, &mut hazards);
    dependency::find(view, &mut hazards);
    // A bounds guard splits only the last block, and an index into an array is largest there.
    let work = missing_threads::Work::new(view);
    let guards_meeting =
        barrier::find(view, &work, &mut hazards) | warp_mask::find(view, &work, &mut hazards);
    let moves_with_block = |(.., request): (usize, &Event, &Request)| {
        let Request { space, address, .. } = request;
        matches!(space, Space::Shared | Space::Local)
            && address.origin.is_exact()
            && view.mentions(address.term).block_index
    };
    (
        hazards,
        guards_meeting
            || has_sizes && view.trace.reads_block_index
            || view.requests().any(moves_with_block),
    )
}

/// The trace of one block, with what several analyses derive from it on first use.
pub(crate) struct TraceView<'a> {
    kernel: &'a Kernel<'a>,
    pub trace: &'a Trace,
    block_index: [u32; 3],
    /// Whether the run was for the replay.
    is_replayed: bool,
    /// Whether it was a probe with chosen arguments, which no run of the first block repeats.
    is_pinned: bool,
    guards: OnceCell<Vec<guards::Guard>>,
    mentions: OnceCell<Vec<symbols::Mentions>>,
}

impl<'a> TraceView<'a> {
    pub fn new(kernel: &'a Kernel<'a>, trace: &'a Trace, block_index: [u32; 3]) -> Self {
        Self {
            kernel,
            trace,
            block_index,
            is_replayed: false,
            is_pinned: false,
            guards: OnceCell::new(),
            mentions: OnceCell::new(),
        }
    }

    fn events(&self) -> impl Iterator<Item = (usize, &'a Event)> + use<'a> {
        self.trace.events.iter().enumerate()
    }

    fn requests(&self) -> impl Iterator<Item = (usize, &'a Event, &'a Request)> + use<'a> {
        self.events().filter_map(|(index, event)| match &event.kind {
            EventKind::Request(request) => Some((index, event, request)),
            _ => None,
        })
    }

    fn pipeline_events(
        &self,
    ) -> impl Iterator<Item = (usize, &'a Event, &'a crate::trace::AsyncEvent)> + use<'a> {
        self.events().filter_map(|(index, event)| match &event.kind {
            EventKind::Async(inner) => Some((index, event, &**inner)),
            _ => None,
        })
    }

    /// The requests, and then the sides of bulk copies.
    fn all_requests(&self) -> impl Iterator<Item = (usize, &'a Event, &'a Request)> + use<'a> {
        let sides = self.pipeline_events().flat_map(|(index, event, inner)| {
            inner.sides.iter().map(move |side| (index, event, side))
        });
        self.requests().chain(sides)
    }

    fn threads_at(&self, event: usize) -> &'a Mask {
        &self.trace.vectors.masks[self.trace.events[event].mask]
    }

    fn place(&self, event: usize) -> Place {
        self.trace.place(self.trace.events[event].at)
    }

    fn warp_size(&self) -> usize {
        self.trace.vectors.warp_size
    }

    /// Each thread that gives a request an address, with its offset.
    fn addresses(&self, event: usize, request: &Request) -> impl Iterator<Item = (usize, i64)> {
        let (size, lanes) = (self.warp_size(), footprint::giving_lanes(request) as usize);
        let threads = self.threads_at(event).threads().filter(move |thread| thread % size < lanes);
        threads.filter_map(|thread| {
            Some((thread, self.trace.vectors.number(request.address.lanes, thread)?))
        })
    }

    fn thread_access(&self, event: usize, request: &Request, thread: usize) -> ThreadAccess {
        let Request { operation, form, .. } = *request;
        ThreadAccess { place: self.place(event), thread: thread as u32, operation, form }
    }

    /// The shared variable that a request is in.
    fn shared_object(&self, request: &Request) -> Option<ObjectId> {
        let Base::Object(id) = request.address.base else { return None };
        let spaces = [request.space, self.kernel.program.object(id).space];
        (request.is_modelled && spaces == [Space::Shared; 2]).then_some(id)
    }
}
