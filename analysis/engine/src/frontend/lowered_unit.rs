//! One run of the front end over a unit.
//!
//! The front end's state borrows the unit's syntax and cannot be kept, so the caller says in one go
//! which instances to lower, after it has seen the summary. If it learns of more later, they are found
//! again by their spelling, without the host code.

use std::sync::Arc;

use gpulint_cuda::{Sema, SourceInstance};
use gpulint_ir::{Function, Lowered, Name, Problem};
use gpulint_syntax::{AnnotationKind, Conditionals, Pass};
use gpulint_warp::OutsideCall;
use rustc_hash::{FxHashMap, FxHashSet};

use super::host_code::{HostCode, host_facts};
use super::host_pass::{self, HostProgram};
use super::memos::with_unit;
use super::{Definition, InstanceKey, UnitSummary, Use, fit, newer};
use crate::inputs::settings::LaunchValues;
use crate::inputs::{Session, UnitSpec, catch_panic};

pub(crate) struct LoweredInstance {
    pub lowered: Lowered,
    /// As the front end spells them, with defaults filled in.
    pub template_arguments: Vec<Name>,
    pub is_assumed: bool,
    /// What is missing, if an inactive branch of `#if` holds its body or a macro that it needs.
    pub compiled_out: Option<Name>,
}

pub(crate) struct Request {
    /// An index into [`UnitSummary::definitions`].
    pub definition: usize,
    /// From a `// gpulint: block=` comment.
    pub block: Option<[u32; 3]>,
    /// From `grid=` and `args=`.
    pub launch: LaunchValues,
    pub result: Result<LoweredInstance, Failure>,
}

#[derive(Clone, Debug)]
pub(crate) enum Failure {
    NoInstance,
    Panic(String),
}

#[derive(Default)]
pub(crate) struct LoweredUnit {
    pub summary: Arc<UnitSummary>,
    pub host: HostCode,
    pub instances: FxHashMap<InstanceKey, Request>,
    /// The instances that are written for a newer GPU than the assumed one, as read for that GPU.
    pub newer: Vec<(UnitSpec, LoweredUnit)>,
    /// The host functions have lost their bodies, and cannot run again.
    pub is_shrunk: bool,
}

impl LoweredUnit {
    /// Reads a unit, running its entries with the arguments that `callers` pass. What cannot be read
    /// is in the summary's problems.
    pub fn new(
        session: Session<'_>,
        spec: &UnitSpec,
        callers: &[OutsideCall],
        choose: impl FnOnce(&Arc<UnitSummary>) -> Vec<InstanceKey>,
    ) -> Self {
        let whole = || {
            let syntax = preprocess(session, spec)?;
            session.stop_if_cancelled();
            let read = |unit: &mut Sema<'_>| read(session, spec, &syntax, unit, callers, choose);
            Ok(session
                .with_lookahead(&syntax, || with_unit(session, spec, Pass::Device, &syntax, read)))
        };
        catch_panic(whole).flatten().unwrap_or_else(|cause| {
            let mut summary =
                UnitSummary { reads: vec![spec.main.clone()], ..UnitSummary::default() };
            summary.problems.errors.push(Problem::in_file(&spec.main, cause));
            Self { summary: Arc::new(summary), ..Self::default() }
        })
    }

    /// Evaluates the host code, again if other units turn out to call it, and returns the new summary.
    pub fn run_host(
        &mut self,
        session: Session<'_>,
        spec: &UnitSpec,
        callers: &[OutsideCall],
    ) -> Arc<UnitSummary> {
        let summary = Arc::make_mut(&mut self.summary);
        match host_facts(session, &self.host.lowered.program, callers) {
            Ok(facts) => self.host.facts = facts,
            Err(cause) => summary.problems.errors.push(Problem::in_file(&spec.main, cause)),
        }
        summary.set_host(&self.host);
        self.summary.clone()
    }

    /// Lets go of the host's code, which is most of a reading and which no rule needs.
    pub fn shrink(&mut self) {
        let program = Arc::make_mut(&mut self.host.lowered.program);
        program.objects = Vec::new();
        for function in &mut program.functions {
            *function = Function {
                name: function.name.clone(),
                site: function.site,
                ..Function::default()
            };
        }
        self.is_shrunk = true;
    }

    /// Lowers the instances that it lacks. `None` if the unit cannot be read.
    pub fn with_instances(
        mut self,
        session: Session<'_>,
        spec: &UnitSpec,
        keys: &[InstanceKey],
    ) -> Option<Self> {
        let missing: Vec<_> = keys.iter().filter(|key| !self.has(key)).cloned().collect();
        if missing.is_empty() {
            return Some(self);
        }
        let add = || {
            let syntax = preprocess(session, spec).ok()?;
            with_unit(session, spec, Pass::Device, &syntax, |unit| {
                self.add_instances(session, spec, &syntax, unit, missing, FxHashMap::default());
            });
            Some(())
        };
        catch_panic(add).ok().flatten().map(|()| self)
    }

    fn has(&self, key: &InstanceKey) -> bool {
        self.instances.contains_key(key) || self.newer.iter().any(|(_, newer)| newer.has(key))
    }

    /// `known` are the instances that `unit` has already given.
    fn add_instances(
        &mut self,
        session: Session<'_>,
        spec: &UnitSpec,
        syntax: &gpulint_syntax::TranslationUnit,
        unit: &mut Sema<'_>,
        keys: Vec<InstanceKey>,
        known: FxHashMap<InstanceKey, SourceInstance>,
    ) {
        if !keys.is_empty() {
            let conditionals = Conditionals::of(syntax);
            self.lower_instances(session, spec, &conditionals, unit, &keys, known);
            self.add_newer_instances(session, spec, &conditionals, keys);
        }
    }

    /// Lowers the instances of those kernels that `unit` defines.
    pub(super) fn lower_instances(
        &mut self,
        session: Session<'_>,
        spec: &UnitSpec,
        conditionals: &Conditionals<'_>,
        unit: &mut Sema<'_>,
        keys: &[InstanceKey],
        mut known: FxHashMap<InstanceKey, SourceInstance>,
    ) {
        let mut definitions = self.summary.definition_numbers();
        definitions.retain(|_, &mut definition| definition < unit.kernels().len());
        find_instances(&self.summary, unit, keys, &mut known);
        for key in keys {
            session.stop_if_cancelled();
            let Some(&definition) = definitions.get(&key.kernel()) else { continue };
            let annotations =
                conditionals.unit.items[unit.kernels()[definition].item].annotations();
            let (mut block, mut launch) = (None, LaunchValues::default());
            for annotation in annotations {
                match annotation.kind {
                    AnnotationKind::Block(sizes) => block = block.or(Some(sizes)),
                    AnnotationKind::Grid(sizes) => launch.grid = Some(sizes),
                    AnnotationKind::Arguments(pairs) => launch.arguments.extend(pairs),
                    _ => {}
                }
            }
            let result =
                catch_panic(|| lower(spec, conditionals, unit, definition, key, known.get(key)));
            let result =
                result.map_err(Failure::Panic).and_then(|found| found.ok_or(Failure::NoInstance));
            self.instances.insert(key.clone(), Request { definition, block, launch, result });
        }
    }
}

/// Reading a file that holds this panics.
#[cfg(test)]
pub(crate) const POISON: &str = "// poison";

/// The device pass.
pub(crate) fn preprocess(
    session: Session<'_>,
    spec: &UnitSpec,
) -> Result<gpulint_syntax::TranslationUnit, String> {
    preprocess_pass(session, spec, Pass::Device)
}

pub(super) fn preprocess_pass(
    session: Session<'_>,
    spec: &UnitSpec,
    pass: Pass,
) -> Result<gpulint_syntax::TranslationUnit, String> {
    let main = spec.source(session)?;
    #[cfg(test)]
    assert!(!main.text.contains(POISON), "the front end has a bug");
    Ok(session.db.shared().frontend.unit(&session, &main, &spec.options(pass)))
}

fn read(
    session: Session<'_>,
    spec: &UnitSpec,
    syntax: &gpulint_syntax::TranslationUnit,
    unit: &mut Sema<'_>,
    callers: &[OutsideCall],
    choose: impl FnOnce(&Arc<UnitSummary>) -> Vec<InstanceKey>,
) -> LoweredUnit {
    let mut summary = outline(session, syntax, unit.kernels());
    summary.exports = super::summary::exports(syntax);
    summary.hidden = Conditionals::of(syntax).hidden_kernels();
    newer::add_definitions(session, spec, &mut summary);

    let host =
        catch_panic(|| host_pass::lower(session, spec, syntax, unit, &mut summary)).flatten();
    let HostProgram { host, keys, is_of_device_pass } = host.unwrap_or_else(|cause| {
        summary.problems.errors.push(Problem::in_file(&spec.main, cause));
        HostProgram::default()
    });
    let declared = (0..unit.kernels().len()).flat_map(|kernel| unit.declared_instances(kernel));
    let declared: Vec<_> = declared.map(|instance| (summary.key_of(&instance), instance)).collect();
    let named: Vec<_> = keys.iter().cloned().zip(host.instances).collect();
    let (definitions, mut seen) = (summary.definition_numbers(), FxHashSet::default());
    let newer_uses = std::mem::take(&mut summary.uses);
    for (key, instance) in named.iter().chain(&declared).filter(|(key, _)| seen.insert(key)) {
        summary.uses.push(Use::of(key.clone(), definitions.get(&key.kernel()).copied(), instance));
    }
    summary.uses.extend(newer_uses.into_iter().filter(|used| !seen.contains(&used.key)));
    // The first instance of a key stands, as in the uses.
    let known = named.into_iter().filter(|_| is_of_device_pass).chain(declared).rev().collect();
    let host = HostCode { lowered: host.lowered, facts: Arc::default(), keys };
    let mut lowered_unit =
        LoweredUnit { summary: Arc::new(summary), host, ..LoweredUnit::default() };
    let summary = lowered_unit.run_host(session, spec, callers);

    lowered_unit.add_instances(session, spec, syntax, unit, choose(&summary), known);
    lowered_unit
}

/// Adds to `known` those of the instances that the summary has a use of. Most are found by their
/// spelling; one that holds a lambda or a local class, only by lowering the host code that names it.
fn find_instances(
    summary: &UnitSummary,
    unit: &mut Sema<'_>,
    keys: &[InstanceKey],
    known: &mut FxHashMap<InstanceKey, SourceInstance>,
) {
    let wanted: FxHashSet<_> = keys.iter().filter(|key| !known.contains_key(key)).collect();
    let mut named: Option<Vec<SourceInstance>> = None;
    for used in summary.uses.iter().filter(|used| wanted.contains(&used.key)) {
        let Some(definition) = used.definition.filter(|&it| it < unit.kernels().len()) else {
            continue;
        };
        let find = || {
            unit.exact_instance(definition, &used.key.template_arguments).or_else(|| {
                let named = named.get_or_insert_with(|| {
                    let mut instances = unit.host().instances;
                    instances.extend(
                        (0..unit.kernels().len())
                            .flat_map(|kernel| unit.declared_instances(kernel)),
                    );
                    instances
                });
                named.iter().find(|instance| summary.key_of(instance) == used.key).cloned()
            })
        };
        if let Ok(Some(mut instance)) = catch_panic(find) {
            instance.is_assumed = used.is_assumed;
            known.insert(used.key.clone(), instance);
        }
    }
}

/// Lowers an instance that the unit has, one that another unit spells, or else a plausible one.
fn lower(
    spec: &UnitSpec,
    conditionals: &Conditionals<'_>,
    unit: &mut Sema<'_>,
    definition: usize,
    key: &InstanceKey,
    known: Option<&SourceInstance>,
) -> Option<LoweredInstance> {
    let instance = match known {
        Some(instance) => instance.clone(),
        None if key.template_arguments.is_empty() => unit.fallback_instance(definition)?,
        None => unit.instance(definition, &key.template_arguments)?,
    };
    let mut lowered = unit.lower(&instance);
    if let Some(limit) = spec.register_limit(&lowered.program.attributes) {
        Arc::make_mut(&mut lowered.program).attributes.max_registers = Some(limit);
    }
    if spec.flags.switches.contains(&gpulint_toolchain::Switch::FastMath) {
        Arc::make_mut(&mut lowered.program).attributes.is_fast_math = true;
    }
    Some(LoweredInstance {
        compiled_out: fit::compiled_out(conditionals, &lowered)
            .or_else(|| fit::missing_macro(conditionals, &lowered)),
        lowered,
        template_arguments: instance.signature.template_arguments,
        is_assumed: instance.is_assumed,
    })
}

/// The part of a summary that needs no lowering.
pub(super) fn outline(
    session: Session<'_>,
    syntax: &gpulint_syntax::TranslationUnit,
    kernels: &[gpulint_cuda::SourceKernel],
) -> UnitSummary {
    let mut summary = UnitSummary::of(session, syntax);
    let mut overloads: FxHashMap<&Name, usize> = FxHashMap::default();
    for kernel in kernels {
        let earlier = overloads.entry(&kernel.qualified_name).or_default();
        summary.definitions.push(Definition {
            name: kernel.name.clone(),
            qualified_name: kernel.qualified_name.clone(),
            overload: std::mem::replace(earlier, *earlier + 1),
            name_span: kernel.name_span.clone(),
            span: kernel.span.clone(),
            is_internal: kernel.is_internal,
            fingerprint: syntax.items[kernel.item].fingerprint(),
        });
    }
    summary
}
