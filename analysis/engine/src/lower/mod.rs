//! Stage 4: turns a unit's plan into jobs for the evaluator: its instances, lowered, under their launches.

mod definers;
mod given;
mod imports;
mod launches;
pub(crate) mod libraries;
mod linker;

use std::collections::BTreeSet;
use std::sync::Arc;

use gpulint_evidence::Preferences;
use gpulint_ir::{Name, Problem, Problems, Span};
use gpulint_rules::{Instance, Kernel, LaunchSite, NO_INSTANCE};
use gpulint_warp::LaunchFacts;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::given::has_parameter;
use self::imports::Imports;
use self::launches::{Variant, assumed_block, launch_sites, variants};
use crate::frontend::{Definition, Failure, HostCode, InstanceKey, LoweredUnit};
use crate::inputs::{Session, UnitSpec, catch_panic};
use crate::plan::UnitPlan;

const CUT_SHORT: &str = "the host code that launches it is too long to follow to its end";

pub(crate) struct Prepared {
    pub plan: UnitPlan,
    pub host: HostCode,
    /// The site of each of the host's launches.
    pub sites: Vec<Option<LaunchSite>>,
    /// The unit's own kernels, then those of each unit that it borrows from; each by target.
    pub groups: Vec<(UnitSpec, Vec<Job>)>,
    /// The kernels of which an instance could not even be lowered.
    pub failures: Vec<(Arc<Kernel>, Name)>,
    /// The symbols of the device functions that were looked for in other units.
    pub imports: BTreeSet<Name>,
    pub problems: Problems,
}

pub(crate) struct Job {
    pub instance: Arc<Instance>,
    pub variant: Variant,
}

type Launches<'a> = Vec<(&'a LaunchFacts, &'a LaunchSite)>;

impl Prepared {
    /// `lowered_unit` saves going through the unit's host code again.
    pub fn new(
        session: Session<'_>,
        mut plan: UnitPlan,
        lowered_unit: Option<LoweredUnit>,
    ) -> Self {
        let lowered_unit = lowered_unit
            .and_then(|lowered_unit| lowered_unit.with_instances(session, &plan.spec, &plan.own));
        let mut lowered_unit = lowered_unit.unwrap_or_else(|| {
            LoweredUnit::new(session, &plan.spec, &plan.callers, |_| plan.own.clone())
        });
        let host = std::mem::take(&mut lowered_unit.host);
        let sites = launch_sites(&host);
        let mut builder = Builder {
            session,
            plan: &plan,
            launches: FxHashMap::default(),
            sites: FxHashMap::default(),
            cut_short: host
                .facts
                .cut_short
                .iter()
                .filter_map(|id| host.keys.get(id.index()))
                .collect(),
            imports: Imports::default(),
            failures: Vec::new(),
            problems: Problems::default(),
        };
        for (facts, site) in host.facts.launches.iter().zip(&sites) {
            if let (Some(key), Some(site)) = (host.keys.get(facts.kernel.index()), site) {
                builder.launches.entry(key).or_default().push((facts, site));
                builder.sites.entry(key.kernel()).or_default().push(site.clone());
            }
        }
        let own: Vec<_> = plan.own.iter().map(|key| (key, key)).collect();
        let mut groups = builder.groups(&plan.spec, lowered_unit, &own);
        for borrowed in &plan.borrowed {
            let keys = || borrowed.instances.iter().map(|(_, there)| there.clone()).collect();
            let lowered_unit = LoweredUnit::new(session, &borrowed.spec, &[], |_| keys());
            let pairs: Vec<_> =
                borrowed.instances.iter().map(|(here, there)| (here, there)).collect();
            groups.extend(builder.groups(&borrowed.spec, lowered_unit, &pairs));
        }
        let Builder { imports, failures, problems, .. } = builder;
        let symbols = imports.symbols();
        plan.add_reads(&Vec::from_iter(imports.reads));
        Self { plan, host, sites, groups, failures, imports: symbols, problems }
    }

    /// Only lowering shows which other files a plan's kernels call into. This adds them to its reads,
    /// and returns the symbols. It lowers nothing where no device function is merely declared.
    pub fn add_definers(session: Session<'_>, plan: &mut UnitPlan) -> BTreeSet<Name> {
        let may_import = |spec| definers::has_device_prototype(session, spec);
        if !may_import(&plan.spec) && !plan.borrowed.iter().any(|it| may_import(&it.spec)) {
            return BTreeSet::new();
        }
        let prepared = Self::new(session, plan.clone(), None);
        *plan = prepared.plan;
        prepared.imports
    }

    /// The kernels that gave no job, of which only a compiler can tell more. `None` for a group that
    /// is here for some of its instances only, so that the compiler's other kernels are not wanted.
    pub fn failed_kernels(&self, group: &UnitSpec) -> Option<Vec<Arc<Kernel>>> {
        let has_moved = |(other, _): &(UnitSpec, _)| other.main == group.main && other != group;
        let is_whole = *group == self.plan.spec
            && self.plan.focus.is_none()
            && !self.groups.iter().any(has_moved);
        is_whole.then(|| self.failures.iter().map(|(kernel, _)| kernel.clone()).collect())
    }
}

struct Builder<'a> {
    session: Session<'a>,
    plan: &'a UnitPlan,
    launches: FxHashMap<&'a InstanceKey, Launches<'a>>,
    /// By kernel.
    sites: FxHashMap<InstanceKey, Vec<LaunchSite>>,
    /// The instances that may have more launches than were found.
    cut_short: FxHashSet<&'a InstanceKey>,
    imports: Imports,
    failures: Vec<(Arc<Kernel>, Name)>,
    problems: Problems,
}

impl Builder<'_> {
    /// The jobs of a unit for its own target, then for each newer one.
    fn groups(
        &mut self,
        spec: &UnitSpec,
        mut lowered_unit: LoweredUnit,
        keys: &[(&InstanceKey, &InstanceKey)],
    ) -> Vec<(UnitSpec, Vec<Job>)> {
        let newer = std::mem::take(&mut lowered_unit.newer);
        let lowered_units = std::iter::once((spec.clone(), lowered_unit)).chain(newer);
        lowered_units
            .map(|(spec, lowered_unit)| {
                let jobs = self.jobs(&spec, lowered_unit, keys);
                (spec, jobs)
            })
            .collect()
    }

    /// Each pair of keys names an instance in the launching unit, and in the one that was read.
    fn jobs(
        &mut self,
        spec: &UnitSpec,
        mut lowered_unit: LoweredUnit,
        keys: &[(&InstanceKey, &InstanceKey)],
    ) -> Vec<Job> {
        self.problems.errors.extend_from_slice(&lowered_unit.summary.problems.errors);
        let settings = self.session.settings(&self.plan.spec.main);
        let mut kernels: FxHashMap<usize, Arc<Kernel>> = FxHashMap::default();
        let (mut jobs, mut libraries) = (Vec::new(), libraries::Libraries::default());
        for &(here, there) in keys {
            let Some(request) = lowered_unit.instances.remove(there) else { continue };
            let definition = &lowered_unit.summary.definitions[request.definition];
            let kernel =
                kernels.entry(request.definition).or_insert_with(|| self.kernel(definition, here));
            let found = self.launches.get(here).map_or(&[][..], Vec::as_slice);
            let block = request.block.or_else(|| settings.block(kernel));
            let result = request.result.and_then(|mut lowered| {
                catch_panic(|| self.imports.link(self.session, spec, &mut lowered.lowered))
                    .map_err(Failure::Panic)?;
                libraries.fold(self.session, &self.plan.spec, &kernel.span, &mut lowered.lowered);
                let program = &lowered.lowered.program;
                let guess = || assumed_block(self.session, program);
                let variants = catch_panic(|| variants(program, found, block, guess));
                Ok((variants.map_err(Failure::Panic)?, lowered))
            });
            match result {
                Ok((mut variants, lowered)) => {
                    let given =
                        [(self.session.overrides().launch.clone(), false), (request.launch, true)];
                    for (values, is_own) in given.into_iter().chain(settings.launch_values(kernel))
                    {
                        let mut launches = variants.iter_mut().map(|variant| &mut variant.launch);
                        let program = &lowered.lowered.program;
                        if let Err(cause) = launches
                            .try_for_each(|launch| given::apply(&values, is_own, program, launch))
                        {
                            let message = format!("`{}` {cause}", kernel.name);
                            self.problems.errors.push(Problem::at(
                                &kernel.span.file,
                                kernel.span.start,
                                message,
                            ));
                        }
                    }
                    let instance = Arc::new(Instance {
                        kernel: kernel.clone(),
                        template_arguments: lowered.template_arguments,
                        is_assumed: lowered.is_assumed,
                        program: lowered.lowered.program,
                        map: lowered.lowered.map,
                    });
                    if self.concerns_focus(&instance, found) {
                        let is_cut_short = self.cut_short.contains(here);
                        let job = |mut variant: Variant| {
                            variant.left_out.extend(lowered.compiled_out.clone());
                            variant.left_out.extend(is_cut_short.then(|| CUT_SHORT.into()));
                            Job { instance: instance.clone(), variant }
                        };
                        jobs.extend(variants.into_iter().map(job));
                    }
                }
                Err(Failure::NoInstance) => {
                    self.failures.push((kernel.clone(), NO_INSTANCE.into()))
                }
                Err(Failure::Panic(cause)) => {
                    self.problems.errors.push(failure_in(kernel, &cause));
                    self.failures.push((kernel.clone(), cause.into()));
                }
            }
        }
        jobs
    }

    fn kernel(&self, definition: &Definition, key: &InstanceKey) -> Arc<Kernel> {
        let mut launches = self.sites.get(&key.kernel()).cloned().unwrap_or_default();
        launches.dedup();
        Arc::new(Kernel {
            name: definition.name.clone(),
            qualified_name: definition.qualified_name.clone(),
            span: definition.name_span.clone(),
            definition: definition.span.clone(),
            launches,
            is_launched_elsewhere: self
                .plan
                .launched_elsewhere
                .contains(&definition.qualified_name),
        })
    }

    /// Whether an instance runs code of, or is launched from, a file that the user asked about.
    fn concerns_focus(
        &self,
        instance: &Instance,
        launches: &[(&LaunchFacts, &LaunchSite)],
    ) -> bool {
        let Some(focus) = &self.plan.focus else { return true };
        let code = instance.map.sites.iter().filter_map(|site| site.span.as_ref());
        let mut spans =
            launches.iter().map(|(_, site)| &site.span).chain([&instance.kernel.span]).chain(code);
        spans.any(|span: &Span| focus.contains(&span.file))
    }
}

pub(crate) fn failure_in(kernel: &Kernel, cause: &str) -> Problem {
    let message = format!("`{}` was not analysed: {cause}", kernel.name);
    Problem::at(&kernel.span.file, kernel.span.start, message)
}
