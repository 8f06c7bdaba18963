//! One run of the front end over a unit.
//!
//! The front end's state borrows the unit's syntax and cannot be kept, so the caller says in one go
//! which instances to lower, after it has seen the survey. If it learns of more later, they are found
//! again by their spelling, without the host code.

use std::sync::Arc;

use gpulint_cuda::{Instance, Unit};
use gpulint_ir::{Function, Lowered, Name};
use gpulint_syntax::{AnnotationKind, Conditionals, Pass};
use gpulint_warp::{HostFacts, OutsideCall};
use rustc_hash::{FxHashMap, FxHashSet};

use super::host_pass::{self, HostProgram};
use super::memos::with_unit;
use super::{Definition, InstanceKey, Survey, UnitSpec, Use, fit, newer, unreached};
use crate::session::{Session, guard};
use crate::{Problem, evaluation};

#[derive(Default)]
pub(crate) struct HostCode {
    pub lowered: Lowered,
    pub facts: Arc<HostFacts>,
    /// For each of the program's `kernels`.
    pub keys: Vec<InstanceKey>,
}

pub(crate) struct LoweredInstance {
    pub lowered: Lowered,
    /// As the front end spells them, with defaults filled in.
    pub template_arguments: Vec<Name>,
    pub is_assumed: bool,
    /// What is missing, if an inactive branch of `#if` holds its body.
    pub compiled_out: Option<Name>,
}

pub(crate) struct Request {
    /// An index into [`Survey::definitions`].
    pub definition: usize,
    /// From a `// gpulint: block=` comment.
    pub block: Option<[u32; 3]>,
    pub result: Result<LoweredInstance, Failure>,
}

#[derive(Clone, Debug)]
pub(crate) enum Failure {
    NoInstance,
    Panic(String),
}

#[derive(Default)]
pub(crate) struct Reading {
    pub survey: Arc<Survey>,
    pub host: HostCode,
    pub instances: FxHashMap<InstanceKey, Request>,
    /// The instances that are written for a newer GPU than the assumed one, as read for that GPU.
    pub newer: Vec<(UnitSpec, Reading)>,
    /// The host functions have lost their bodies, and cannot run again.
    pub is_shrunk: bool,
}

impl Reading {
    /// Reads a unit, running its entries with the arguments that `callers` pass. What cannot be read
    /// is in the survey's problems.
    pub fn new(
        session: Session<'_>,
        spec: &UnitSpec,
        callers: &[OutsideCall],
        choose: impl FnOnce(&Arc<Survey>) -> Vec<InstanceKey>,
    ) -> Self {
        let whole = || {
            let syntax = preprocess(session, spec)?;
            session.stop_if_cancelled();
            let read = |unit: &mut Unit<'_>| read(session, spec, &syntax, unit, callers, choose);
            Ok(session
                .with_lookahead(&syntax, || with_unit(session, spec, Pass::Device, &syntax, read)))
        };
        guard(whole).flatten().unwrap_or_else(|cause| {
            let mut survey = Survey { reads: vec![spec.main.clone()], ..Survey::default() };
            survey.problems.errors.push(Problem::in_file(&spec.main, cause));
            Self { survey: Arc::new(survey), ..Self::default() }
        })
    }

    /// Evaluates the host code, again if other units turn out to call it, and returns the new survey.
    pub fn run_host(
        &mut self,
        session: Session<'_>,
        spec: &UnitSpec,
        callers: &[OutsideCall],
    ) -> Arc<Survey> {
        let survey = Arc::make_mut(&mut self.survey);
        match evaluation::host_facts(session, &self.host.lowered.program, callers) {
            Ok(facts) => self.host.facts = facts,
            Err(cause) => survey.problems.errors.push(Problem::in_file(&spec.main, cause)),
        }
        unreached::add_launches(&mut self.host.lowered.program, &mut self.host.facts, |program| {
            evaluation::host_facts(session, program, &[]).ok()
        });
        survey.set_host(&self.host);
        self.survey.clone()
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
        guard(add).ok().flatten().map(|()| self)
    }

    fn has(&self, key: &InstanceKey) -> bool {
        self.instances.contains_key(key) || self.newer.iter().any(|(_, newer)| newer.has(key))
    }

    /// `known` are the instances that `unit` has already given.
    fn add_instances(
        &mut self,
        session: Session<'_>,
        spec: &UnitSpec,
        syntax: &gpulint_syntax::Unit,
        unit: &mut Unit<'_>,
        keys: Vec<InstanceKey>,
        known: FxHashMap<InstanceKey, Instance>,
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
        unit: &mut Unit<'_>,
        keys: &[InstanceKey],
        mut known: FxHashMap<InstanceKey, Instance>,
    ) {
        let mut definitions = self.survey.definition_numbers();
        definitions.retain(|_, &mut definition| definition < unit.kernels().len());
        find_instances(&self.survey, unit, keys, &mut known);
        for key in keys {
            session.stop_if_cancelled();
            let Some(&definition) = definitions.get(&key.kernel()) else { continue };
            let annotations =
                conditionals.unit.items[unit.kernels()[definition].item].annotations();
            let block = annotations.iter().find_map(|annotation| match annotation.kind {
                AnnotationKind::Block(block) => Some(block),
                _ => None,
            });
            let result = guard(|| lower(spec, conditionals, unit, definition, key, known.get(key)));
            let result =
                result.map_err(Failure::Panic).and_then(|found| found.ok_or(Failure::NoInstance));
            self.instances.insert(key.clone(), Request { definition, block, result });
        }
    }
}

/// The device pass.
pub(crate) fn preprocess(
    session: Session<'_>,
    spec: &UnitSpec,
) -> Result<gpulint_syntax::Unit, String> {
    preprocess_pass(session, spec, Pass::Device)
}

pub(super) fn preprocess_pass(
    session: Session<'_>,
    spec: &UnitSpec,
    pass: Pass,
) -> Result<gpulint_syntax::Unit, String> {
    let main = session.content(&spec.main)?;
    #[cfg(test)]
    assert!(!main.source.text.contains(tests::POISON), "the front end has a bug");
    Ok(session.db.shared().frontend.unit(&session, &main.source, &spec.options(pass)))
}

fn read(
    session: Session<'_>,
    spec: &UnitSpec,
    syntax: &gpulint_syntax::Unit,
    unit: &mut Unit<'_>,
    callers: &[OutsideCall],
    choose: impl FnOnce(&Arc<Survey>) -> Vec<InstanceKey>,
) -> Reading {
    let mut survey = outline(syntax, unit.kernels());
    survey.hidden = Conditionals::of(syntax).hidden_kernels();
    newer::add_definitions(session, spec, &mut survey);

    let host = guard(|| host_pass::lower(session, spec, syntax, unit, &mut survey)).flatten();
    let HostProgram { host, keys, is_of_device_pass } = host.unwrap_or_else(|cause| {
        survey.problems.errors.push(Problem::in_file(&spec.main, cause));
        HostProgram::default()
    });
    let declared = (0..unit.kernels().len()).flat_map(|kernel| unit.declared_instances(kernel));
    let declared: Vec<_> = declared.map(|instance| (survey.key_of(&instance), instance)).collect();
    let named: Vec<_> = keys.iter().cloned().zip(host.instances).collect();
    let (definitions, mut seen) = (survey.definition_numbers(), FxHashSet::default());
    let newer_uses = std::mem::take(&mut survey.uses);
    for (key, instance) in named.iter().chain(&declared).filter(|(key, _)| seen.insert(key)) {
        survey.uses.push(Use::of(key.clone(), definitions.get(&key.kernel()).copied(), instance));
    }
    survey.uses.extend(newer_uses.into_iter().filter(|used| !seen.contains(&used.key)));
    // The first instance of a key stands, as in the uses.
    let known = named.into_iter().filter(|_| is_of_device_pass).chain(declared).rev().collect();
    let host = HostCode { lowered: host.lowered, facts: Arc::default(), keys };
    let mut reading = Reading { survey: Arc::new(survey), host, ..Reading::default() };
    let survey = reading.run_host(session, spec, callers);

    reading.add_instances(session, spec, syntax, unit, choose(&survey), known);
    reading
}

/// Adds to `known` those of the instances that the survey has a use of. Most are found by their
/// spelling; one that holds a lambda or a local class, only by lowering the host code that names it.
fn find_instances(
    survey: &Survey,
    unit: &mut Unit<'_>,
    keys: &[InstanceKey],
    known: &mut FxHashMap<InstanceKey, Instance>,
) {
    let wanted: FxHashSet<_> = keys.iter().filter(|key| !known.contains_key(key)).collect();
    let mut named: Option<Vec<Instance>> = None;
    for used in survey.uses.iter().filter(|used| wanted.contains(&used.key)) {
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
                named.iter().find(|instance| survey.key_of(instance) == used.key).cloned()
            })
        };
        if let Ok(Some(mut instance)) = guard(find) {
            instance.is_assumed = used.is_assumed;
            known.insert(used.key.clone(), instance);
        }
    }
}

/// Lowers an instance that the unit has, one that another unit spells, or else a plausible one.
fn lower(
    spec: &UnitSpec,
    conditionals: &Conditionals<'_>,
    unit: &mut Unit<'_>,
    definition: usize,
    key: &InstanceKey,
    known: Option<&Instance>,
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
    Some(LoweredInstance {
        compiled_out: fit::compiled_out(conditionals, &lowered),
        lowered,
        template_arguments: instance.signature.template_arguments,
        is_assumed: instance.is_assumed,
    })
}

/// The part of a survey that needs no lowering.
pub(super) fn outline(syntax: &gpulint_syntax::Unit, kernels: &[gpulint_cuda::Kernel]) -> Survey {
    let mut survey = Survey::of(syntax);
    let mut overloads: FxHashMap<&Name, usize> = FxHashMap::default();
    for kernel in kernels {
        let earlier = overloads.entry(&kernel.qualified_name).or_default();
        survey.definitions.push(Definition {
            name: kernel.name.clone(),
            qualified_name: kernel.qualified_name.clone(),
            overload: std::mem::replace(earlier, *earlier + 1),
            name_span: kernel.name_span.clone(),
            span: kernel.span.clone(),
            is_internal: kernel.is_internal,
            fingerprint: syntax.items[kernel.item].fingerprint(),
        });
    }
    survey
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::{CompileMode, ConfigChoice, Detail, Host, Overrides};

    /// Reading a file that holds this panics.
    pub const POISON: &str = "// poison";

    #[test]
    fn a_panic_is_the_error_of_its_file_and_the_run_goes_on() {
        let (config, compile) = (ConfigChoice::None, Some(CompileMode::Never));
        let mut host = Host::new(Overrides { config, compile, ..Overrides::default() });
        let kernel = "__global__ void k(float* data) { data[threadIdx.x * 16] = 0; }";
        let [bad, good] = ["/untitled/bad.cu", "/untitled/good.cu"].map(Path::new);
        host.set_buffer(bad, format!("{kernel} {POISON}").into());
        host.set_buffer(good, kernel.into());

        let inputs = [bad.into(), good.into()];
        let outcome = host.snapshot().check(&inputs, Detail::Findings, &|_| {}).unwrap();
        let errors: Vec<_> = outcome.errors.iter().map(ToString::to_string).collect();
        assert_eq!(errors, ["/untitled/bad.cu: internal error: the front end has a bug"]);
        let files: Vec<_> = outcome.findings.iter().map(|found| &*found.span.file).collect();
        assert_eq!(files, [good]);
    }
}
