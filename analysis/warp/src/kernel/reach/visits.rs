//! The blocks that the runs of a kernel have been to, for each chain of calls.

use gpulint_ir::{BlockId, FunctionId, SiteId, Terminator};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::Place;
use crate::kernel::Kernel;
use crate::trace::{At, EventKind, FrameId, Trace};

gpulint_ir::index_type!(
    /// A chain of calls. Unlike a frame, it has the same number in every run.
    pub(super) Context
);

#[derive(Default)]
pub(in crate::kernel) struct Visits {
    ids: FxHashMap<(Option<Context>, SiteId, FunctionId), Context>,
    /// The function of each context, and which of its blocks ran.
    contexts: Vec<(FunctionId, Vec<bool>)>,
    /// For each run, the context of each frame but frame 0.
    frames: Vec<Vec<Context>>,
}

impl Visits {
    /// Takes in the next run, and returns the places that it is the first to reach. For the first run
    /// that would be all of them, and none is returned.
    pub fn add(&mut self, kernel: &Kernel, trace: &Trace) -> FxHashSet<Place> {
        let mut contexts: Vec<Context> = Vec::new();
        for frame in &trace.frames[1..] {
            let At { frame: caller, site } = frame.called_at;
            let caller = caller.index().checked_sub(1).map(|index| contexts[index]);
            contexts.push(*self.ids.entry((caller, site, frame.function)).or_insert_with(|| {
                let routine = kernel.routines.get(frame.function);
                let blocks = routine.map_or(0, |routine| routine.function.blocks.len());
                self.contexts.push((frame.function, vec![false; blocks]));
                Context::new(self.contexts.len() - 1)
            }));
        }
        let mut fresh = FxHashSet::default();
        for event in &trace.events {
            let EventKind::Block(block) = event.kind else { continue };
            let (id, seen) = &mut self.contexts[contexts[event.at.frame.index() - 1].index()];
            if std::mem::replace(&mut seen[block.index()], true) || self.frames.is_empty() {
                continue;
            }
            let Some(routine) = kernel.routines.get(*id) else { continue };
            let block = routine.function.block(block);
            let branch = match block.terminator {
                Terminator::Branch { site, .. } => Some(site),
                _ => None,
            };
            let sites = block.instructions.iter().map(|each| each.site).chain(branch);
            fresh.extend(sites.map(|site| trace.place(At { site, ..event.at })));
        }
        self.frames.push(contexts);
        fresh
    }

    pub(super) fn context(&self, run: usize, frame: FrameId) -> Context {
        self.frames[run][frame.index() - 1]
    }

    pub(super) fn function(&self, context: Context) -> FunctionId {
        self.contexts[context.index()].0
    }

    pub(super) fn has_seen(&self, context: Context, block: BlockId) -> bool {
        self.contexts[context.index()].1[block.index()]
    }
}
