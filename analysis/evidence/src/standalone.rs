//! Analyses that rest on compiled code alone: of binaries, and of kernels that the source front end
//! could not instantiate.

use std::path::Path;
use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::{Block, Function, KernelAttributes, Name, Program, SourceMap};
use gpulint_rules::{Analysis, BlockSource, Instance, Kernel};
use gpulint_warp::{Incomplete, KernelFacts, Launch};
use rustc_hash::FxHashMap;

use crate::code::{Code, Evaluated, line_span};
use crate::{Detail, Preferences, Tools};

const NO_PTX: &str =
    "there is only machine code, which gives resources but not the cost of accesses";
const LEFT_OUT: &str =
    "its accesses were not evaluated: `max-instances` others of the template were";

/// One kernel to analyse.
pub(crate) struct Subject<'a> {
    pub code: &'a Code<'a>,
    /// Its definition, where the source has it.
    pub kernel: Option<Arc<Kernel>>,
    /// The shape that its metadata, its annotation or its other instances give.
    pub block: Option<([u32; 3], BlockSource)>,
    pub dynamic_shared: Option<u32>,
    /// The names of its parameters, which PTX lacks.
    pub parameters: &'a [String],
}

impl<'a> Subject<'a> {
    pub fn of(code: &'a Code<'a>) -> Self {
        Self { code, kernel: None, block: None, dynamic_shared: None, parameters: &[] }
    }
}

/// Code without lines is reported at the start of `file`. Past `max_instances` of one template, an
/// instance gets only its resources.
pub(crate) fn analyse(
    subjects: Vec<Subject<'_>>,
    file: &Path,
    target: Target,
    preferences: &dyn Preferences,
    max_instances: usize,
    tools: &Tools,
) -> Vec<Analysis> {
    let mut instances: FxHashMap<Name, usize> = FxHashMap::default();
    let budgeted = subjects.into_iter().map(|subject| {
        let count = instances
            .entry(gpulint_ptx::demangle(&subject.code.symbol).qualified_name)
            .or_default();
        *count += 1;
        (subject, *count <= max_instances)
    });
    tools.map(budgeted.collect(), |(subject, is_in_budget)| {
        let Subject { code, .. } = subject;
        let name = gpulint_ptx::demangle(&code.symbol);
        let kernel = subject.kernel.unwrap_or_else(|| {
            let line = code.ptx.as_ref().and_then(|ptx| ptx.kernel.span.clone());
            let span = line.unwrap_or_else(|| line_span(file, 1));
            Arc::new(Kernel {
                name: name.name,
                qualified_name: name.qualified_name,
                definition: span.clone(),
                span,
                launches: Vec::new(),
                is_launched_elsewhere: true,
            })
        });
        let program = code
            .ptx
            .as_ref()
            .map_or_else(|| empty_program(code), |ptx| ptx.kernel.lowered.program.clone());
        // A block that the code requires is no guess to be overridden.
        let configured =
            preferences.block(&kernel).filter(|_| program.attributes.required_block.is_none());
        let (block, mut block_from) =
            BlockSource::fallback(&program, configured, || gpulint_warp::assume_block(&program));
        let mut launch = Launch::of_block(block);
        if let Some((block, source)) = subject.block
            && source <= block_from
        {
            (launch.block, block_from) = (block, source);
        }
        launch.dynamic_shared = subject.dynamic_shared;

        let Evaluated { program, map, facts } = match &code.ptx {
            Some(ptx) if is_in_budget => ptx.evaluate(&launch, target, |program| {
                let Some(&entry) = program.entries.first() else { return };
                let parameters = program.functions[entry.index()].parameters.iter_mut();
                for (parameter, name) in parameters.zip(subject.parameters) {
                    parameter.name = name.as_str().into();
                }
            }),
            ptx => {
                let reason = if ptx.is_some() { LEFT_OUT } else { NO_PTX };
                let incomplete = vec![Incomplete { place: Vec::new(), reason: reason.into() }];
                let facts = KernelFacts {
                    incomplete,
                    uses_dynamic_shared: true,
                    workload: None.into(),
                    ..KernelFacts::default()
                };
                Evaluated { program: empty_program(code), map: SourceMap::default(), facts }
            }
        };
        let instance = Instance {
            kernel,
            template_arguments: name.template_arguments,
            is_assumed: false,
            program,
            map,
        };
        let is_whole = facts.incomplete.is_empty();
        let priced = facts.accesses.iter().map(|access| access.place.clone()).collect();
        let mut analysis =
            Analysis::new(instance.into(), target, launch, block_from, Vec::new(), facts.into());
        code.attach(&mut analysis, is_whole, priced, tools.detail == Detail::Reports);
        analysis
    })
}

fn empty_program(code: &Code<'_>) -> Arc<Program> {
    let of_machine_code = code.resources.map(|resources| KernelAttributes {
        max_threads: resources.max_threads,
        required_block: resources.required_block,
        ..KernelAttributes::default()
    });
    let of_ptx = code.ptx.as_ref().map(|ptx| ptx.kernel.lowered.program.attributes.clone());
    let mut program = Program {
        attributes: of_ptx.or(of_machine_code).unwrap_or_default(),
        ..Program::default()
    };
    let entry = program.add_function(Function {
        name: code.symbol.clone(),
        blocks: vec![Block::default()],
        ..Function::default()
    });
    program.entries.push(entry);
    program.into()
}

pub(crate) fn has_only_machine_code(analysis: &Analysis) -> bool {
    analysis.facts.incomplete.iter().any(|gap| &*gap.reason == NO_PTX)
}
