//! Decides which units to read, and which kernel instances to analyse in each.
//!
//! A project is read twice. The first pass keeps what each unit's host code does. From all the
//! surveys, `link` finds the further units that give context, and `select` gives each instance to one
//! unit: the one that launches it. The second pass lowers and evaluates just those. So a kernel in a
//! header is analysed once however many files include it, and memory holds one unit's code for each
//! thread. A lone input is read only once, as its own survey nearly always decides its work.

mod instantiations;
mod link;
mod sample;
mod select;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::Name;
use gpulint_warp::OutsideCall;
use rustc_hash::FxHashMap;

use crate::outcome::Problems;
use crate::session::Session;
use crate::unit::{InstanceKey, Reading, Survey, UnitSpec};
use crate::{CheckedInput, Progress};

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

/// The instances of templates that were left out.
#[derive(Clone, Default)]
pub(crate) struct Sampled {
    pub instances: usize,
    /// The files that may define those templates.
    pub files: BTreeSet<Arc<Path>>,
}

/// Why a unit is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Input,
    /// An input that only instantiates templates, this many times, and that others stand for.
    LeftOut(usize),
    /// It includes an input header that has no kernel, so any of its kernels may run that code.
    User,
    /// It includes, launches, defines or calls something of an input's.
    Context,
}

impl Role {
    fn is_input(self) -> bool {
        matches!(self, Self::Input | Self::LeftOut(_))
    }
}

struct Member {
    spec: UnitSpec,
    role: Role,
    callers: Vec<OutsideCall>,
    survey: Arc<Survey>,
}

impl Plan {
    pub fn new(session: Session<'_>, inputs: &[Arc<Path>], progress: OnProgress<'_>) -> Self {
        let focus: Arc<Focus> = Arc::new(inputs.iter().cloned().collect());
        let link::Linked { members, mut readings, mut problems } =
            link::link(session, &focus, progress);
        let mut selection = select::select(session, &members, &focus);
        for Member { role, survey, .. } in &members {
            if role.is_input() {
                problems.extend(&survey.problems);
            }
            if let Role::LeftOut(instances) = role {
                selection.sampled.instances += instances;
                selection.sampled.files.extend(survey.reads.iter().cloned());
            }
        }
        let summary = Summary {
            problems,
            inputs: checked_inputs(&focus, &members, &selection.works),
            sampled: selection.sampled,
            targets: members.iter().map(|member| member.spec.target).collect(),
        };
        let works =
            selection.works.into_iter().map(|(member, work)| (work, readings.remove(&member)));
        Self { works: works.collect(), summary }
    }
}

/// What each input's results rest on: its own unit, and the units that read it to give it context.
fn checked_inputs(focus: &Focus, members: &[Member], works: &[(usize, Work)]) -> Vec<CheckedInput> {
    let mut reads: FxHashMap<&Arc<Path>, Vec<&Arc<Path>>> =
        focus.iter().map(|input| (input, vec![input])).collect();
    let surveyed = members.iter().map(|member| (member, &member.survey.reads));
    let borrowing = works.iter().filter(|(_, work)| !work.borrowed.is_empty());
    for (member, read) in
        surveyed.chain(borrowing.map(|(index, work)| (&members[*index], &work.reads)))
    {
        let concerned =
            if member.role.is_input() { std::slice::from_ref(&member.spec.main) } else { read };
        for input in concerned {
            reads.entry(input).and_modify(|reads| reads.extend(read));
        }
    }
    let checked = focus.iter().map(|input| {
        let reads: Focus = reads[input].iter().copied().cloned().collect();
        CheckedInput { path: input.clone(), reads: reads.into_iter().collect() }
    });
    checked.collect()
}

impl Work {
    pub fn has_read(&self, path: &Path) -> bool {
        self.reads.binary_search_by(|read| (**read).cmp(path)).is_ok()
    }
}
