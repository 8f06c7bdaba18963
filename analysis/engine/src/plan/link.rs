//! Finds the units that one subject needs.
//!
//! Those are its own, the includers of a header, the launchers of a kernel that it does not launch, and
//! the definition of a kernel that is only declared. Each search is made only when something is
//! missing, and takes a few of the nearest files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::{Name, Problems};
use rustc_hash::{FxHashMap, FxHashSet};

use super::subjects::{Subject, is_named};
use super::summaries::Summaries;
use super::{Focus, MOST_NEIGHBOURS, Member, Role};
use crate::frontend::Home;
use crate::inputs::project::{Index, IndexedFile, closeness, is_header};
use crate::inputs::{Session, UnitSpec};

pub(super) struct Linked {
    pub subject: Subject,
    pub members: Vec<Member>,
    pub problems: Problems,
}

pub(super) fn link(session: Session<'_>, summaries: &Summaries, subject: Subject) -> Linked {
    let mut linker = Linker {
        session,
        summaries,
        focus: &subject.focus,
        members: Vec::new(),
        problems: Problems::default(),
    };
    linker.add(subject.units.clone(), Role::Input);
    for header in subject.focus.iter().filter(|path| is_header(path)) {
        linker.add_header(header);
    }
    if !subject.units.iter().any(UnitSpec::is_embedded) {
        linker.add_launchers();
        linker.add_definers();
    }
    let Linker { members, problems, .. } = linker;
    Linked { subject, members, problems }
}

struct Linker<'a> {
    session: Session<'a>,
    summaries: &'a Summaries,
    focus: &'a Focus,
    members: Vec<Member>,
    problems: Problems,
}

impl Linker<'_> {
    fn add(&mut self, mut specs: Vec<UnitSpec>, role: Role) {
        let members = self.members.iter();
        let mut known: FxHashSet<_> = members.map(|member| member.spec.id()).collect();
        specs.retain(|spec| known.insert(spec.id()));
        let summaries = self.summaries;
        self.members.extend(self.session.map(specs, |session, spec| {
            let (summary, callers) = summaries.called(session, &spec);
            Member { spec, role, callers, summary }
        }));
    }

    /// Adds each file for all its targets.
    fn add_files<'p>(&mut self, mains: impl IntoIterator<Item = &'p Arc<Path>>, role: Role) {
        let (session, problems) = (self.session, &mut self.problems);
        let specs = mains.into_iter().flat_map(|main| UnitSpec::all(session, main, problems));
        let specs = specs.collect();
        self.add(specs, role);
    }

    fn has_read(&self, path: &Arc<Path>) -> bool {
        self.members.iter().any(|member| member.summary.reads.binary_search(path).is_ok())
    }

    /// Reads a header through the source files that include it, else through a header that does, which
    /// gives it its macros and types, else by itself.
    fn add_header(&mut self, header: &Arc<Path>) {
        let session = self.session;
        let has_kernel = session
            .source(header)
            .is_none_or(|source| gpulint_syntax::scan(&source.text).has_kernel);
        let role = if has_kernel { Role::Context } else { Role::User };
        let includers = Index::of_project(session, header).includers();
        let sources = includers.iter().filter(|path| !is_header(path));
        self.add_files(sources.take(MOST_NEIGHBOURS), role);
        if !self.has_read(header) {
            let is_outermost = |other: &&Arc<Path>| {
                is_header(other) && Index::of_project(session, other).includers().is_empty()
            };
            self.add_files(includers.iter().find(is_outermost), role);
        }
        // One without a kernel that its includers all skip is for another platform.
        let is_wanted = has_kernel || includers.is_empty() || is_named(session, header);
        if !self.has_read(header) && is_wanted {
            self.add_files([header], Role::Input);
        }
    }

    /// The units for the nearest unread files that pass a test: each source file, and an includer of
    /// each header.
    fn search(
        &self,
        from: &Path,
        target: Target,
        test: impl Fn(&IndexedFile) -> bool,
    ) -> Vec<UnitSpec> {
        let found = Index::of_project(self.session, from).find(test);
        let mains = found.into_iter().filter(|path| !self.has_read(path)).filter_map(|path| {
            if !is_header(&path) {
                return Some(path);
            }
            let includers = Index::of_project(self.session, &path).includers();
            includers.into_iter().find(|main| !is_header(main) && !self.has_read(main))
        });
        mains.take(MOST_NEIGHBOURS).map(|main| UnitSpec::new(self.session, &main, target)).collect()
    }

    fn add_launchers(&mut self) {
        let launched: FxHashSet<_> =
            self.members.iter().flat_map(|member| member.summary.launched_kernels()).collect();
        let mut unlaunched: BTreeMap<_, BTreeSet<&Name>> = BTreeMap::new();
        for member in &self.members {
            for kernel in &member.summary.definitions {
                let (name, file) = (&kernel.qualified_name, &kernel.name_span.file);
                let is_launched =
                    [Some(file), None].iter().any(|&file| launched.contains(&(name, file)));
                if self.focus.contains(file) && kernel.is_visible_elsewhere() && !is_launched {
                    unlaunched.entry((file, member.spec.target)).or_default().insert(name);
                }
            }
        }
        let units = unlaunched.into_iter().flat_map(|((file, target), names)| {
            self.search(file, target, |file| {
                file.scan().has_launch && names.iter().any(|name| file.mentions(name))
            })
        });
        let units = units.collect();
        self.add(units, Role::Context);
    }

    /// Adds the files that may define a declared kernel, unless one as near is known to. A launcher
    /// that was found by a name may turn out to belong to another program.
    fn add_definers(&mut self) {
        let mut definers: FxHashMap<&Name, Vec<&Path>> = FxHashMap::default();
        for Member { spec, summary, .. } in &self.members {
            for kernel in &summary.definitions {
                definers.entry(&kernel.qualified_name).or_default().push(&spec.main);
            }
        }
        let mut units = Vec::new();
        for Member { spec, role, summary, .. } in &self.members {
            let nearness = |path: &Path| closeness(path, &spec.main);
            let declared = summary.uses.iter().filter(|used| used.key.home == Home::Elsewhere);
            let wanted = declared.filter_map(|used| {
                let known = definers.get(&used.key.name).map_or(&[][..], Vec::as_slice);
                let nearest = known.iter().map(|path| nearness(path)).max();
                let is_wanted = *role == Role::Input
                    || used.launched_in.iter().any(|file| self.focus.contains(file))
                    || !known.is_empty();
                is_wanted.then_some((&used.key.name, nearest))
            });
            let wanted: FxHashSet<_> = wanted.collect();
            if !wanted.is_empty() {
                units.extend(self.search(&spec.main, spec.target, |file| {
                    wanted.iter().any(|(name, nearest)| {
                        Some(nearness(file.path)) > *nearest
                            && file.scan().has_kernel
                            && file.mentions(name)
                    })
                }));
            }
        }
        self.add(units, Role::Context);
    }
}
