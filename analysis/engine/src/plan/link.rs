//! Surveys the inputs, and then the other units of the project that they need.
//!
//! Those are the includers of a header, the launchers of a kernel that no input launches, the
//! definition of a kernel that is only declared, and the callers of a host function. Each search is
//! made only when something is missing, and takes a few of the nearest files.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gpulint_hardware::Target;
use gpulint_ir::Name;
use gpulint_warp::OutsideCall;
use rustc_hash::{FxHashMap, FxHashSet};

use super::instantiations::{self, LeftOut};
use super::{Focus, Member, OnProgress, Role, select};
use crate::database::Db;
use crate::outcome::Problems;
use crate::project::{Index, Search, closeness, is_header};
use crate::session::{Mode, Session};
use crate::unit::{Home, Reach, Reading, Survey, UnitSpec};
use crate::{Progress, files};

/// The units that one search may add.
const MOST_NEIGHBOURS: usize = 4;
/// The units that a chain of calls may pass through on its way to a launch.
const MOST_CALL_ROUNDS: usize = 3;

pub(super) struct Linked {
    pub members: Vec<Member>,
    /// By member.
    pub readings: FxHashMap<usize, Reading>,
    pub problems: Problems,
}

pub(super) fn link(session: Session<'_>, focus: &Arc<Focus>, progress: OnProgress<'_>) -> Linked {
    let linked = Linked {
        members: Vec::new(),
        readings: FxHashMap::default(),
        problems: Problems::default(),
    };
    let mut linker = Linker { session, focus, progress, linked, read: FxHashSet::default() };
    linker.add_inputs(focus.iter().filter(|path| !is_header(path)));
    linker.add_headers();
    linker.add_launchers();
    linker.add_definers();
    linker.add_callers();
    linker.linked
}

#[salsa::interned(revisions = 8)]
struct SurveyKey<'db> {
    spec: UnitSpec,
    callers: Vec<OutsideCall>,
}

/// Keeps the surveys of an open file's neighbours, which its keystrokes do not change.
#[salsa::tracked(returns(clone))]
fn survey_of<'db>(db: &'db dyn Db, key: SurveyKey<'db>) -> Arc<Survey> {
    Reading::new(Session::in_query(db), key.spec(db), key.callers(db), |_| Vec::new()).survey
}

/// A unit's survey and, outside an editor, as much of its reading as the second pass needs.
fn survey(
    session: Session<'_>,
    spec: &UnitSpec,
    callers: &[OutsideCall],
) -> (Arc<Survey>, Option<Reading>) {
    if session.mode == Mode::Query {
        return (survey_of(session.db, SurveyKey::new(session.db, spec, callers.to_vec())), None);
    }
    let mut reading = Reading::new(session, spec, callers, |_| Vec::new());
    reading.shrink();
    files::release(session.db, &spec.main);
    (reading.survey.clone(), Some(reading))
}

struct Linker<'a> {
    session: Session<'a>,
    focus: &'a Arc<Focus>,
    progress: OnProgress<'a>,
    linked: Linked,
    /// Every file that a member has read.
    read: FxHashSet<Arc<Path>>,
}

impl Linker<'_> {
    fn add(&mut self, units: impl IntoIterator<Item = (UnitSpec, Role)>) {
        let members = &self.linked.members;
        let mut known: FxHashSet<(Arc<Path>, Target)> =
            members.iter().map(|member| (member.spec.main.clone(), member.spec.target)).collect();
        let units: Vec<(UnitSpec, Role)> = units
            .into_iter()
            .filter(|(spec, _)| known.insert((spec.main.clone(), spec.target)))
            .collect();
        let lone = units.first().filter(|_| self.focus.len() == 1 && members.is_empty());
        let lone = lone.map(|(spec, _)| spec.main.clone());
        let (focus, progress, total, done) =
            (self.focus, self.progress, units.len(), AtomicUsize::new(0));
        let surveyed = self.session.map(units, |session, (spec, role)| {
            let member = |survey| Member { spec: spec.clone(), role, callers: Vec::new(), survey };
            let reading = (lone.as_ref() == Some(&spec.main)).then(|| {
                Reading::new(session, &spec, &[], |survey| {
                    let works = select::select(session, &[member(survey.clone())], focus).works;
                    works.into_iter().flat_map(|(_, work)| work.own).collect()
                })
            });
            let (survey, reading) = match reading {
                Some(reading) => (reading.survey.clone(), Some(reading)),
                None => survey(session, &spec, &[]),
            };
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            progress(Progress { stage: "reading", done, total, file: &spec.main });
            (member(survey), reading)
        });
        for (member, reading) in surveyed {
            self.read.extend(member.survey.reads.iter().cloned());
            self.linked
                .readings
                .extend(reading.map(|reading| (self.linked.members.len(), reading)));
            self.linked.members.push(member);
        }
    }

    fn specs(&mut self, main: &Arc<Path>, role: Role) -> Vec<(UnitSpec, Role)> {
        let specs = UnitSpec::all(self.session, main, &mut self.linked.problems);
        specs.into_iter().map(|spec| (spec, role)).collect()
    }

    fn add_inputs<'p>(&mut self, mains: impl Iterator<Item = &'p Arc<Path>>) {
        let (session, problems) = (self.session, &mut self.linked.problems);
        let specs = mains.flat_map(|main| UnitSpec::all(session, main, problems)).collect();
        let (needed, left_out) = instantiations::sample(session, specs);
        self.add(needed.into_iter().map(|spec| (spec, Role::Input)));
        for LeftOut { spec, survey, instances } in left_out {
            self.read.extend(survey.reads.iter().cloned());
            let role = Role::LeftOut(instances);
            self.linked.members.push(Member { spec, role, callers: Vec::new(), survey });
        }
    }

    fn add_context(&mut self, units: Vec<(Arc<Path>, Target)>) {
        let session = self.session;
        self.add(
            units
                .iter()
                .map(|(main, target)| (UnitSpec::new(session, main, *target), Role::Context)),
        );
    }

    fn unread_headers(&self) -> Vec<Arc<Path>> {
        self.focus.iter().filter(|path| !self.read.contains(*path)).cloned().collect()
    }

    /// Reads each header through the files that include it, or else by itself.
    fn add_headers(&mut self) {
        let session = self.session;
        let has_kernel = |header: &Path| {
            session
                .source(header)
                .is_none_or(|source| gpulint_syntax::scan(&source.text).has_kernel)
        };
        let mut units = Vec::new();
        for header in self.unread_headers() {
            let role = if has_kernel(&header) { Role::Context } else { Role::User };
            let includers = Index::of_project(session, &header).includers();
            let sources = includers.iter().filter(|path| !is_header(path));
            for main in sources.filter(|&main| !self.focus.contains(main)).take(MOST_NEIGHBOURS) {
                units.extend(self.specs(main, role));
            }
        }
        self.add(units);
        // A header that includes others gives them their macros and types, so it goes first.
        // One without a kernel that its includers all skip is for another platform.
        let is_skipped = |header: &Path| {
            !has_kernel(header) && !Index::of_project(session, header).includers().is_empty()
        };
        let mut unread = self.unread_headers();
        unread.retain(|header| self.focus.len() == 1 || !is_skipped(header));
        let is_outermost = |header: &&Arc<Path>| {
            let includers = Index::of_project(session, header).includers();
            !includers.iter().any(|includer| unread.binary_search(includer).is_ok())
        };
        self.add_inputs(unread.iter().filter(is_outermost));
        unread.retain(|header| !self.read.contains(header));
        self.add_inputs(unread.iter());
    }

    /// The units for the files that a search found: each source file, and an includer of each header.
    fn units_for(&self, found: Vec<Arc<Path>>, target: Target) -> Vec<(Arc<Path>, Target)> {
        let mains = found.into_iter().filter_map(|path| {
            if !is_header(&path) {
                return Some(path);
            }
            let includers = Index::of_project(self.session, &path).includers();
            includers.into_iter().find(|main| !is_header(main) && !self.read.contains(main))
        });
        mains.take(MOST_NEIGHBOURS).map(|main| (main, target)).collect()
    }

    fn add_launchers(&mut self) {
        let members = &self.linked.members;
        let mut launched = FxHashSet::default();
        for Member { survey, .. } in members {
            let uses = survey.uses.iter().filter(|used| !used.launched_in.is_empty());
            launched.extend(uses.map(|used| {
                (
                    &used.key.name,
                    used.definition.map(|kernel| &survey.definitions[kernel].name_span.file),
                )
            }));
        }
        let mut unlaunched: std::collections::BTreeMap<_, Vec<&Name>> = Default::default();
        for member in members {
            for kernel in &member.survey.definitions {
                let (name, file) = (&kernel.qualified_name, &kernel.name_span.file);
                let is_reachable = !kernel.is_internal || is_header(file);
                let is_launched =
                    [Some(file), None].iter().any(|&file| launched.contains(&(name, file)));
                if self.focus.contains(file) && is_reachable && !is_launched {
                    unlaunched.entry((file, member.spec.target)).or_default().push(name);
                }
            }
        }
        let mut search = Search::new(&self.read);
        let units = unlaunched.into_iter().flat_map(|((file, target), mut names)| {
            names.sort();
            names.dedup();
            let found = search.find(Index::of_project(self.session, file), |file| {
                file.scan.has_launch && names.iter().any(|name| file.mentions(name))
            });
            self.units_for(found, target)
        });
        let units = units.collect();
        self.add_context(units);
    }

    fn add_definers(&mut self) {
        let members = &self.linked.members;
        let definitions = members.iter().flat_map(|member| &member.survey.definitions);
        let defined: FxHashSet<&Name> = definitions.map(|kernel| &kernel.qualified_name).collect();
        let (mut units, mut search) = (Vec::new(), Search::new(&self.read));
        for Member { spec, survey, .. } in
            members.iter().filter(|member| member.role == Role::Input)
        {
            let declared =
                survey.uses.iter().filter(|used| matches!(used.key.home, Home::Elsewhere));
            let names: FxHashSet<&Name> = declared
                .map(|used| &used.key.name)
                .filter(|name| !defined.contains(name))
                .collect();
            if !names.is_empty() {
                let found = search.find(Index::of_project(self.session, &spec.main), |file| {
                    file.scan.has_kernel && names.iter().any(|name| file.mentions(name))
                });
                units.extend(self.units_for(found, spec.target));
            }
        }
        self.add_context(units);
    }

    fn add_callers(&mut self) {
        // The members whose callers are still to be looked for, and how far at the least.
        let mut open: Vec<(usize, Reach)> =
            (0..self.linked.members.len()).map(|member| (member, Reach::Nowhere)).collect();
        for _ in 0..MOST_CALL_ROUNDS {
            let before = self.linked.members.len();
            let mut search = Search::new(&self.read);
            let found =
                open.iter().map(|&(member, least)| self.find_callers(&mut search, member, least));
            let (units, reaches): (Vec<_>, Vec<_>) = found.unzip();
            self.add_context(units.concat());
            let has_changed = self.pass_calls();
            let goes_on = reaches.contains(&Reach::Project) && self.lacks_a_block();
            open = (before..self.linked.members.len())
                .map(|member| (member, Reach::Project))
                .collect();
            open.retain(|_| goes_on);
            if !has_changed && open.is_empty() {
                break;
            }
        }
    }

    fn lacks_a_block(&self) -> bool {
        let mut entries = self.linked.members.iter().flat_map(|member| &member.survey.entries);
        entries.any(|(_, reach)| *reach == Reach::Project)
    }

    /// The unread source files that name an entry of a member, and how far the search went.
    fn find_callers<'s>(
        &'s self,
        search: &mut Search<'s>,
        member: usize,
        least: Reach,
    ) -> (Vec<(Arc<Path>, Target)>, Reach) {
        let Member { spec, survey, .. } = &self.linked.members[member];
        let entries = || survey.entries.iter().map(|(name, reach)| (name, least.max(*reach)));
        let reach = entries().map(|(_, reach)| reach).max().unwrap_or(Reach::Nowhere);
        let index = match reach {
            Reach::Nowhere => return (Vec::new(), reach),
            Reach::Folder => Index::of_folder(self.session, &spec.main),
            Reach::Project => Index::of_project(self.session, &spec.main),
        };
        let names = || entries().filter(|(_, reach)| *reach > Reach::Nowhere).map(|(name, _)| name);
        let found =
            search.find(index, |file| !file.is_header() && names().any(|name| file.mentions(name)));
        (self.units_for(found, spec.target), reach)
    }

    /// Hands each outside call to the nearest members that define its function, and surveys those
    /// again. Returns whether any had a new caller.
    fn pass_calls(&mut self) -> bool {
        let members = &self.linked.members;
        let mut definers: FxHashMap<(&Name, Target), Vec<usize>> = FxHashMap::default();
        for (index, member) in members.iter().enumerate() {
            for (name, _) in &member.survey.entries {
                definers.entry((name, member.spec.target)).or_default().push(index);
            }
        }
        let mut callers: Vec<Vec<OutsideCall>> = vec![Vec::new(); members.len()];
        for Member { spec, survey, .. } in members {
            for call in &survey.calls {
                let Some(candidates) = definers.get(&(&call.name, spec.target)) else { continue };
                let nearness = |index: usize| closeness(&members[index].spec.main, &spec.main);
                let best = candidates.iter().map(|&index| nearness(index)).max();
                for &index in candidates.iter().filter(|&&index| Some(nearness(index)) == best) {
                    if !callers[index].contains(call) {
                        callers[index].push(call.clone());
                    }
                }
            }
        }
        let changed = callers
            .into_iter()
            .enumerate()
            .filter(|(index, calls)| *calls != members[*index].callers);
        let readings = &mut self.linked.readings;
        let changed = changed.map(|(index, calls)| (index, calls, readings.remove(&index)));
        let surveyed = self.session.map(changed, |session, (index, calls, reading)| {
            let spec = &members[index].spec;
            let (survey, reading) = match reading.filter(|reading| !reading.is_shrunk) {
                Some(mut reading) => (reading.run_host(session, spec, &calls), Some(reading)),
                None => survey(session, spec, &calls),
            };
            (index, survey, calls, reading)
        });
        let has_changed = !surveyed.is_empty();
        for (index, survey, callers, reading) in surveyed {
            let member = &mut self.linked.members[index];
            (member.survey, member.callers) = (survey, callers);
            self.linked.readings.extend(reading.map(|reading| (index, reading)));
        }
        has_changed
    }
}
