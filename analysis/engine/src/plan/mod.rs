//! Decides which units to read, and which kernel instances to analyse in each.
//!
//! Each input is planned as if it were the only one, and the plans are then merged. So a check of some
//! of a project's files finds nothing that a check of all of them does not.
//!
//! A project is read twice. The first pass keeps a survey of what each unit's host code does. From the
//! surveys, `link` finds the further units that give an input its context, and `select` gives each
//! instance to the unit that launches it. The second pass lowers and evaluates just those, so memory
//! holds one unit's code for each thread. A lone input is read only once, as its own survey nearly
//! always decides its work.

mod dependencies;
mod hidden;
mod link;
mod merge;
mod sample;
mod select;
mod subjects;
mod surveys;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gpulint_ir::{Name, Span};
use gpulint_warp::OutsideCall;

use self::subjects::Subject;
use self::surveys::{Callers, Surveys};
use crate::outcome::Problems;
use crate::session::Session;
use crate::unit::{InstanceKey, Reading, Survey, UnitSpec};
use crate::{CheckedInput, Progress};

/// The units that one search may add.
const MOST_NEIGHBOURS: usize = 4;

pub(crate) type OnProgress<'a> = &'a (dyn Fn(Progress<'_>) + Sync);

/// The files that the user asked about.
pub(crate) type Focus = BTreeSet<Arc<Path>>;

/// What to do in one unit. It holds no positions, so it stays valid while a fix is tried.
#[derive(Clone, Debug)]
pub(crate) struct Work {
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
    /// With the reading that the first pass made, unless only its survey was kept.
    pub works: Vec<(Work, Option<Reading>)>,
    pub summary: Summary,
}

/// What planning alone has to tell.
#[derive(Clone, Default)]
pub(crate) struct Summary {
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
    survey: Arc<Survey>,
}

impl Plan {
    pub fn new(session: Session<'_>, inputs: &[Arc<Path>], progress: OnProgress<'_>) -> Self {
        let inputs: Focus = inputs.iter().cloned().collect();
        let (surveys, mut problems) = (Surveys::default(), Problems::default());
        let subjects = subjects::of(session, &inputs, &mut problems);
        survey_inputs(session, &surveys, &subjects, progress);
        let linked =
            session.map(subjects, |session, subject| link::link(session, &surveys, subject));
        let (works, mut summary) = merge::merge(session, &linked, &inputs);
        summary.problems.extend(&problems);
        let with_reading = |work: Work| {
            let reading = surveys.take_reading(&work.spec, &work.callers);
            (work, reading)
        };
        Self { works: works.into_iter().map(with_reading).collect(), summary }
    }
}

fn survey_inputs(
    session: Session<'_>,
    surveys: &Surveys,
    subjects: &[Subject],
    progress: OnProgress<'_>,
) {
    let specs: Vec<_> = subjects.iter().flat_map(|subject| &subject.units).collect();
    let (total, done) = (specs.len(), AtomicUsize::new(0));
    session.map(specs, |session, spec| {
        match subjects {
            [Subject { focus, .. }] if focus.len() == 1 => {
                surveys.read_whole(session, spec, |survey| {
                    let (spec, survey) = (spec.clone(), survey.clone());
                    let own = [Member { spec, role: Role::Input, callers: Arc::default(), survey }];
                    let works = select::select(session, &own, focus, &Default::default()).works;
                    works.into_values().flat_map(|work| work.own).collect()
                });
            }
            _ => _ = surveys.get(session, spec, &[]),
        }
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        progress(Progress { stage: "reading", done, total, file: &spec.main });
    });
}

impl Work {
    pub fn has_read(&self, path: &Path) -> bool {
        self.reads.binary_search_by(|read| (**read).cmp(path)).is_ok()
    }

    fn add_reads(&mut self, reads: &[Arc<Path>]) {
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
