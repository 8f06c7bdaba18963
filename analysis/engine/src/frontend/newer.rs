//! Where nothing names a target, reads each kernel for the GPU that it is written for.
//!
//! The unit keeps the default target, under which it links with other units and its host code runs.
//! An instance that does not suit that target is lowered again for each newer architecture that its
//! code names, oldest first, and moves to the first that suits it best. An instance that suits the
//! target stays, and is also lowered for each architecture that gives it another path.
//!
//! Lowering a library's kernel takes seconds, so an architecture is passed over if preprocessing alone
//! shows that it is not the best.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::Arc;

use gpulint_cuda::Sema;
use gpulint_hardware::{CudaArch, Target};
use gpulint_syntax::{BranchId, Conditionals, Pass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fit::{Fit, Misfit};
use super::lowered_unit::outline;
use super::memos::with_unit;
use super::{InstanceKey, LoweredUnit, UnitSummary, Use, preprocess};
use crate::inputs::{Session, UnitSpec};

/// The architecture to go on from; `None` where the target is stated, or is not NVIDIA's.
fn assumed_arch(session: Session<'_>, spec: &UnitSpec) -> Option<CudaArch> {
    let is_assumed = spec.target == Target::default() && !spec.has_stated_target(session);
    spec.target.cuda_arch().filter(|_| is_assumed)
}

/// `None` for an architecture that is not modelled.
fn preprocess_for(
    session: Session<'_>,
    spec: &UnitSpec,
    arch: CudaArch,
) -> Option<(UnitSpec, gpulint_syntax::TranslationUnit)> {
    session.stop_if_cancelled();
    let spec = UnitSpec::of_part(session, &spec.main, spec.part, arch.real_name().parse().ok()?);
    let syntax = preprocess(session, &spec).ok()?;
    Some((spec, syntax))
}

/// Adds to a summary the hidden kernels that a newer architecture defines.
pub(super) fn add_definitions(session: Session<'_>, spec: &UnitSpec, summary: &mut UnitSummary) {
    let Some(own) = assumed_arch(session, spec) else { return };
    let tested = summary.hidden.iter().flat_map(|hidden| &hidden.architectures);
    for arch in BTreeSet::from_iter(tested.copied().filter(|&arch| arch > own)) {
        if !summary.hidden.iter().any(|hidden| hidden.architectures.contains(&arch)) {
            continue;
        }
        let Some((spec, syntax)) = preprocess_for(session, spec, arch) else { continue };
        with_unit(session, &spec, Pass::Device, &syntax, |unit| {
            let (newer, known) =
                (outline(session, &syntax, unit.kernels()), summary.definition_numbers());
            for (index, definition) in newer.definitions.iter().enumerate() {
                if !summary.hidden.iter().any(|hidden| definition.is(hidden)) {
                    continue;
                }
                let kernel = definition.key(Vec::new());
                if !known.contains_key(&kernel) {
                    for instance in unit.declared_instances(index) {
                        summary.uses.push(Use::of(
                            newer.key_of(&instance),
                            Some(summary.definitions.len()),
                            &instance,
                        ));
                    }
                    summary.definitions.push(definition.clone());
                }
                summary.newer_definitions.push((kernel, arch));
            }
            summary.hidden.retain(|hidden| !newer.definitions.iter().any(|it| it.is(hidden)));
            summary.add_pass(session, &syntax);
        });
    }
}

/// The branches of `#if` that each architecture enters in one unit.
struct EnteredBranches<'a> {
    session: Session<'a>,
    spec: &'a UnitSpec,
    known: BTreeMap<CudaArch, FxHashSet<BranchId>>,
}

impl<'a> EnteredBranches<'a> {
    fn new(session: Session<'a>, spec: &'a UnitSpec) -> Self {
        Self { session, spec, known: BTreeMap::new() }
    }

    fn on(&mut self, arch: CudaArch) -> &FxHashSet<BranchId> {
        self.known.entry(arch).or_insert_with(|| {
            let unit = preprocess_for(self.session, self.spec, arch);
            unit.into_iter().flat_map(|(_, syntax)| syntax.entered).collect()
        })
    }
}

/// The search for the architectures of one instance.
struct Search {
    key: InstanceKey,
    /// Where it suits best so far; `None` until an architecture defines it.
    home: Option<CudaArch>,
    /// How it suits there, with all that is still to be tried.
    fit: Fit,
    /// The architectures that have another definition of its kernel.
    definitions: Vec<CudaArch>,
}

impl LoweredUnit {
    /// `keys` have just been lowered from `conditionals`' unit, as far as it defines them.
    pub(super) fn add_newer_instances(
        &mut self,
        session: Session<'_>,
        spec: &UnitSpec,
        conditionals: &Conditionals<'_>,
        keys: Vec<InstanceKey>,
    ) {
        let Some(own) = assumed_arch(session, spec) else { return };
        let mut searches: Vec<_> =
            keys.into_iter().map(|key| self.start_search(conditionals, key, own)).collect();
        // One instruction that an architecture lacks keeps the whole file from compiling for it.
        let oldest = searches.iter().filter_map(|search| search.fit.required).max();
        searches.iter_mut().for_each(|search| search.fit.candidates.extend(oldest));
        let (mut last, mut branches) = (own, EnteredBranches::new(session, spec));
        while let Some(arch) = searches.iter().filter_map(|search| search.next_after(last)).min() {
            last = arch;
            let Some((spec, syntax)) = preprocess_for(session, spec, arch) else { continue };
            let conditionals = Conditionals::of(&syntax);
            let mut open: Vec<_> = searches.iter_mut().collect();
            open.retain(|search| {
                search.fit.candidates.contains(&arch)
                    && (search.is_older_than(oldest)
                        || search.has_other_path(&conditionals, arch)
                        || search.may_suit_best(&conditionals, arch, &mut branches))
            });
            if open.is_empty() {
                continue;
            }
            let keys: Vec<_> = open.iter().map(|search| search.key.clone()).collect();
            let mut newer = with_unit(session, &spec, Pass::Device, &syntax, |unit| {
                self.lowered_in(session, &spec, unit, &conditionals, &keys)
            });
            for search in open {
                let former = search.home;
                let fit = newer.fit(&conditionals, &search.key, arch);
                if !fit.is_some_and(|fit| search.accepts(fit, &conditionals, arch, oldest)) {
                    newer.instances.remove(&search.key);
                } else if search.home != former {
                    self.remove_instance(&search.key, former.filter(|&former| former != own));
                }
            }
            self.newer.push((spec, newer));
        }
        self.newer.retain(|(_, lowered_unit)| !lowered_unit.instances.is_empty());
    }

    fn fit(
        &self,
        conditionals: &Conditionals<'_>,
        key: &InstanceKey,
        arch: CudaArch,
    ) -> Option<Fit> {
        let instance = self.instances.get(key)?.result.as_ref().ok()?;
        Some(Fit::of(conditionals, &instance.lowered, arch))
    }

    fn start_search(
        &self,
        conditionals: &Conditionals<'_>,
        key: InstanceKey,
        own: CudaArch,
    ) -> Search {
        let (fit, kernel) = (self.fit(conditionals, &key, own), key.kernel());
        let others = self.summary.newer_definitions.iter().filter(|(other, _)| *other == kernel);
        let definitions: Vec<_> = others.map(|&(_, arch)| arch).collect();
        let (home, mut fit) = (fit.is_some().then_some(own), fit.unwrap_or_default());
        fit.candidates.extend(&definitions);
        Search { key, home, fit, definitions }
    }

    /// These instances of this reading's uses, from the same file as another target reads it.
    fn lowered_in(
        &self,
        session: Session<'_>,
        spec: &UnitSpec,
        unit: &mut Sema<'_>,
        conditionals: &Conditionals<'_>,
        keys: &[InstanceKey],
    ) -> Self {
        let mut summary = outline(session, conditionals.unit, unit.kernels());
        let numbers = summary.definition_numbers();
        let renumbered = |used: &Use| Use {
            definition: numbers.get(&used.key.kernel()).copied(),
            ..used.clone()
        };
        summary.uses = self.summary.uses.iter().map(renumbered).collect();
        let mut lowered_unit = Self { summary: Arc::new(summary), ..Self::default() };
        lowered_unit.lower_instances(session, spec, conditionals, unit, keys, FxHashMap::default());
        lowered_unit
    }

    /// `arch` is `None` for the unit's own target.
    fn remove_instance(&mut self, key: &InstanceKey, arch: Option<CudaArch>) {
        if arch.is_none() {
            self.instances.remove(key);
        }
        for (_, lowered_unit) in
            self.newer.iter_mut().filter(|(it, _)| it.target.cuda_arch() == arch)
        {
            lowered_unit.instances.remove(key);
        }
    }
}

impl Search {
    fn next_after(&self, arch: CudaArch) -> Option<CudaArch> {
        self.fit.candidates.range((Bound::Excluded(arch), Bound::Unbounded)).next().copied()
    }

    fn may_suit_best(
        &self,
        conditionals: &Conditionals<'_>,
        arch: CudaArch,
        branches: &mut EnteredBranches<'_>,
    ) -> bool {
        let Fit { misfit, candidates, .. } = &self.fit;
        if misfit.is_stub || misfit.is_unsupported || misfit.failing_functions == 0 {
            return *misfit != Misfit::default();
        }
        let own = self.fit.still_failing(|branch| conditionals.is_active(branch));
        let mut failing = |other| {
            let entered = branches.on(other);
            self.fit.still_failing(|branch| entered.contains(&branch))
        };
        let mut later = candidates.iter().filter(|&&other| other > arch);
        own < misfit.failing_functions && (own == 0 || later.all(|&other| failing(other) >= own))
    }

    fn is_older_than(&self, oldest: Option<CudaArch>) -> bool {
        self.home < oldest
    }

    fn has_other_path(&self, conditionals: &Conditionals<'_>, arch: CudaArch) -> bool {
        self.definitions.contains(&arch)
            || self.fit.other_paths.iter().any(|&branch| conditionals.is_active(branch))
    }

    /// Whether to analyse the instance for `arch`, where it has this fit.
    fn accepts(
        &mut self,
        mut fit: Fit,
        conditionals: &Conditionals<'_>,
        arch: CudaArch,
        oldest: Option<CudaArch>,
    ) -> bool {
        self.fit.candidates.append(&mut fit.candidates);
        let is_better = self.home.is_none()
            || fit.misfit < self.fit.misfit
            || fit.misfit == self.fit.misfit && Some(arch) == oldest;
        if is_better {
            (self.home, self.fit.misfit) = (Some(arch), fit.misfit);
            (self.fit.other_paths, self.fit.disabled) = (fit.other_paths, fit.disabled);
            return true;
        }
        let adds_path = fit.misfit == self.fit.misfit && self.has_other_path(conditionals, arch);
        if adds_path {
            self.fit.other_paths.retain(|&branch| !conditionals.is_active(branch));
        }
        adds_path
    }
}
