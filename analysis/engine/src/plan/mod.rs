//! Stage 3: decides which units to read, and which kernel instances to analyse in each.
//!
//! Each input is planned as if it were the only one, and the plans are then merged. So a check of some
//! of a project's files finds nothing that a check of all of them does not.
//!
//! A project is read twice. The first pass keeps a summary of what each unit's host code does. From the
//! summaries, `link` finds the further units that give an input its context, and `select` gives each
//! instance to the unit that launches it. The second pass lowers and evaluates just those, so memory
//! holds one unit's code for each thread. A lone input is read only once, as its own summary nearly
//! always decides its work.

mod dependencies;
mod hidden;
mod link;
mod merge;
mod sample;
mod select;
mod subjects;
mod summaries;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gpulint_ir::{Name, Span};
use gpulint_warp::OutsideCall;

use self::subjects::Subject;
use self::summaries::{Callers, Summaries};
use crate::frontend::InstanceKey;
use crate::frontend::LoweredUnit;
use crate::frontend::UnitSummary;
use crate::inputs::Session;
use crate::inputs::UnitSpec;
use gpulint_ir::Problems;

pub use self::dependencies::CheckedInput;

/// The units that one search may add.
pub(crate) const MOST_NEIGHBOURS: usize = 4;

/// How far a check has come. It is reported from worker threads.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// `lowered_unit`, `analysing` or `compiling`. The counts start again with each.
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
    pub file: &'a Path,
}

pub(crate) type OnProgress<'a> = &'a (dyn Fn(Progress<'_>) + Sync);

/// The files that the user asked about.
pub(crate) type Focus = BTreeSet<Arc<Path>>;

/// What to do in one unit. It holds no positions, so it stays valid while a fix is tried.
#[derive(Clone, Debug)]
pub(crate) struct UnitPlan {
    pub spec: UnitSpec,
    pub callers: Vec<OutsideCall>,
    /// Instances of the kernels that the unit defines.
    pub own: Vec<InstanceKey>,
    pub borrowed: Vec<Borrowed>,
    /// The kernels among those that other units launch too.
    pub launched_elsewhere: BTreeSet<Name>,
    /// The kernels among those of which instances were left out.
    pub sampled: BTreeSet<Name>,
    /// For a unit that only gives context: the files to which its results are confined.
    pub focus: Option<Arc<Focus>>,
    /// Sorted.
    pub reads: Vec<Arc<Path>>,
}

/// Instances that a unit launches, but that another unit defines.
#[derive(Clone, Debug)]
pub(crate) struct Borrowed {
    pub spec: UnitSpec,
    /// Each as the launching unit names it, and as the defining one does.
    pub instances: Vec<(InstanceKey, InstanceKey)>,
}

#[derive(Default)]
pub(crate) struct Plan {
    /// With the reading that the first pass made, unless only its summary was kept.
    pub plans: Vec<(UnitPlan, Option<LoweredUnit>)>,
    pub overview: Overview,
}

/// What planning alone has to tell.
#[derive(Clone, Default)]
pub(crate) struct Overview {
    pub problems: Problems,
    pub inputs: Vec<CheckedInput>,
    pub sampled: Sampled,
    pub targets: BTreeSet<gpulint_hardware::Target>,
}

/// What a check has seen only in part.
#[derive(Clone, Default)]
pub(crate) struct Sampled {
    /// The instances of templates that were left out.
    pub instances: usize,
    /// Those templates.
    pub kernels: BTreeSet<(Span, Name)>,
    /// The files whose code may also run in instances or units that were not analysed.
    pub files: BTreeSet<Arc<Path>>,
}

/// Why a unit is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Input,
    /// It includes an input header that has no kernel, so any of its kernels may run that code.
    User,
    /// It includes, launches or defines something of an input's.
    Context,
}

struct Member {
    spec: UnitSpec,
    role: Role,
    callers: Arc<Callers>,
    summary: Arc<UnitSummary>,
}

impl Plan {
    pub fn new(session: Session<'_>, inputs: &[Arc<Path>], progress: OnProgress<'_>) -> Self {
        let inputs: Focus = inputs.iter().cloned().collect();
        let (summaries, mut problems) = (Summaries::default(), Problems::default());
        let subjects = subjects::of(session, &inputs, &mut problems);
        summarise_inputs(session, &summaries, &subjects, progress);
        let linked =
            session.map(subjects, |session, subject| link::link(session, &summaries, subject));
        let (plans, mut overview) = merge::merge(session, &linked, &inputs);
        overview.problems.extend(&problems);
        let with_lowered = |plan: UnitPlan| {
            let lowered_unit = summaries.take_lowered(&plan.spec, &plan.callers);
            (plan, lowered_unit)
        };
        Self { plans: plans.into_iter().map(with_lowered).collect(), overview }
    }
}

fn summarise_inputs(
    session: Session<'_>,
    summaries: &Summaries,
    subjects: &[Subject],
    progress: OnProgress<'_>,
) {
    let specs: Vec<_> = subjects.iter().flat_map(|subject| &subject.units).collect();
    let (total, done) = (specs.len(), AtomicUsize::new(0));
    session.map(specs, |session, spec| {
        match subjects {
            [Subject { focus, .. }] if focus.len() == 1 => {
                summaries.read_whole(session, spec, |summary| {
                    let (spec, summary) = (spec.clone(), summary.clone());
                    let own =
                        [Member { spec, role: Role::Input, callers: Arc::default(), summary }];
                    let plans = select::select(session, &own, focus, &Default::default()).plans;
                    plans.into_values().flat_map(|plan| plan.own).collect()
                });
            }
            _ => _ = summaries.get(session, spec, &[]),
        }
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        progress(Progress { stage: "reading", done, total, file: &spec.main });
    });
}

impl UnitPlan {
    pub fn has_read(&self, path: &Path) -> bool {
        self.reads.binary_search_by(|read| (**read).cmp(path)).is_ok()
    }

    pub fn add_reads(&mut self, reads: &[Arc<Path>]) {
        let unread: Vec<_> = reads.iter().filter(|read| !self.has_read(read)).cloned().collect();
        if !unread.is_empty() {
            self.reads.extend(unread);
            self.reads.sort();
        }
    }

    fn borrow(&mut self, spec: &UnitSpec, instance: (InstanceKey, InstanceKey)) {
        match self.borrowed.iter_mut().find(|borrowed| borrowed.spec == *spec) {
            Some(known) if known.instances.contains(&instance) => {}
            Some(known) => known.instances.push(instance),
            None => self.borrowed.push(Borrowed { spec: spec.clone(), instances: vec![instance] }),
        }
    }
}
