//! Compiles one translation unit for one target, and merges the result into its analyses.

use std::sync::Arc;

use gpulint_ir::Program;
use gpulint_rules::{Analysis, BlockSource, Instance, Kernel, phrase};
use gpulint_toolchain::{Compiled, Flags, Request, ToolError};
use gpulint_warp::Launch;

use super::code::{Code, entry_parameters};
use super::output::Output;
use super::standalone::{self, Subject};
use super::symbols::{self, Symbol};
use super::{Tools, accesses, includes};
use crate::outcome::Problems;
use crate::prepare::Prepared;
use crate::session::Session;
use crate::unit::UnitSpec;
use crate::{CompileMode, Detail, Problem, Settings};

/// Holds all that it needs, so it can run after its snapshot is gone.
pub(super) struct Job {
    pub spec: UnitSpec,
    pub analyses: Vec<Analysis>,
    failed: Option<Vec<Arc<Kernel>>>,
    text: Arc<str>,
    flags: Flags,
    settings: Arc<Settings>,
    /// The instances that only an annotation asks for.
    forced: Vec<String>,
}

pub(super) struct Refined {
    /// The job's analyses in their order, with evidence where the compiler had any.
    pub merged: Vec<Analysis>,
    /// The compiler's other kernels.
    pub standalone: Vec<Analysis>,
}

impl Job {
    /// `None` if there is nothing to compile, or nothing to compile it with.
    pub fn new(
        session: Session<'_>,
        prepared: &Prepared,
        spec: &UnitSpec,
        analyses: Vec<Analysis>,
        tools: &Tools,
        problems: &mut Problems,
    ) -> Option<Self> {
        if let Err(error) = tools.toolchain.check_compiler(spec.target.vendor()) {
            let has_no_toolkit =
                matches!(error, ToolError::Missing { tool, .. } if !tool.contains("host"));
            if tools.mode == CompileMode::Always || !has_no_toolkit {
                tools.report(&spec.main, &error, problems);
            }
            return None;
        }
        let text = session.source(&spec.main)?.text.clone();
        let failed = prepared.failed_kernels(spec);
        let may_have_more =
            failed.as_ref().is_some_and(|failed| !failed.is_empty() || text.contains("__global__"));
        if analyses.is_empty() && !may_have_more {
            return None;
        }
        let forced = annotated_instances(session, &analyses);
        let settings = session.settings(&spec.main).clone();
        let fallback_include_dirs =
            includes::inferred_folders(session, &prepared.work.reads, &spec.flags);
        let flags = Flags { fallback_include_dirs, ..Flags::clone(&spec.flags) };
        Some(Self { spec: spec.clone(), analyses, failed, text, flags, settings, forced })
    }

    pub fn run(&self, tools: &Tools, problems: &mut Problems) -> Option<Refined> {
        let UnitSpec { main, target, .. } = &self.spec;
        let compiled = self
            .compile(tools, problems)
            .map_err(|error| tools.report(main, &error, problems))
            .ok()?;
        let output = Output::new(&compiled, target.vendor());
        let kernels = output.kernels(None);
        let symbols: Vec<_> = kernels.iter().map(Symbol::of).collect();

        let groups = self.analyses.chunk_by(|a, b| Arc::ptr_eq(&a.instance, &b.instance));
        let instances: Vec<_> = groups.clone().map(|alike| &*alike[0].instance).collect();
        let pairs: Vec<_> = groups.zip(symbols::pair(&instances, &symbols)).collect();
        let is_paired = |index: usize| pairs.iter().any(|(_, own)| *own == Some(index));
        let others = (0..kernels.len()).filter(|&index| !is_paired(index));
        let subjects =
            others.filter_map(|index| self.subject(&kernels[index], &symbols[index])).collect();
        let standalone = standalone::analyse(subjects, main, *target, &self.settings, tools);
        let merged = tools.map(pairs, |(alike, index)| match index {
            Some(index) => merge(alike, &kernels[index], tools),
            None => alike.to_vec(),
        });

        let mut all = merged.concat();
        let sources = all.len();
        all.extend(standalone);
        output.add_machine_code(&mut all, tools, main, problems);
        let mut standalone = all.split_off(sources);
        standalone.retain(|analysis| !self.settings.excludes(&analysis.instance.kernel.span.file));
        (!tools.stop.is_cancelled()).then_some(Refined { merged: all, standalone })
    }

    fn compile(&self, tools: &Tools, problems: &mut Problems) -> Result<Compiled, ToolError> {
        let UnitSpec { main, target, language, .. } = &self.spec;
        let request = Request {
            path: main,
            text: &self.text,
            language: *language,
            flags: &self.flags,
            target: *target,
            instances: &self.forced,
        };
        match tools.toolchain.compile(&request, &tools.stop) {
            Err(error @ ToolError::Failed { .. }) if !self.forced.is_empty() => {
                let compiled =
                    tools.toolchain.compile(&Request { instances: &[], ..request }, &tools.stop)?;
                problems.notes.push(Problem::in_file(
                    main,
                    format!("the annotated instances were not compiled: {error}"),
                ));
                Ok(compiled)
            }
            result => result,
        }
    }

    /// `None` for a kernel of a library, such as CUB's.
    fn subject<'a>(&self, code: &'a Code<'a>, symbol: &Symbol<'_>) -> Option<Subject<'a>> {
        let failed = self.failed.as_ref()?.iter().find(|kernel| symbol.is_of(kernel));
        let siblings =
            || self.analyses.iter().filter(|analysis| symbol.is_of(&analysis.instance.kernel));
        let kernel =
            siblings().next().map(|analysis| &analysis.instance.kernel).or(failed).cloned();
        // The shape that all other instances have is a better guess than any from the code.
        let block = siblings().next().and_then(|first| match first.block_from {
            BlockSource::Annotation => Some((first.launch.block, BlockSource::Annotation)),
            BlockSource::Launch
                if siblings().all(|other| other.launch.block == first.launch.block) =>
            {
                Some((first.launch.block, BlockSource::Assumed))
            }
            _ => None,
        });
        (kernel.is_some() || symbol.span.is_some()).then(|| Subject {
            kernel,
            block,
            ..Subject::of(code)
        })
    }
}

/// The names of the instances that no launch asks for, in files with an `instantiate=` comment.
fn annotated_instances(session: Session<'_>, analyses: &[Analysis]) -> Vec<String> {
    let mut names = Vec::new();
    for analysis in analyses.iter().filter(|analysis| analysis.sites.is_empty()) {
        let Instance { kernel, template_arguments, is_assumed, .. } = &*analysis.instance;
        if !template_arguments.is_empty()
            && !is_assumed
            && let Some(source) = session.source(&kernel.span.file)
            && source.text.contains("instantiate=")
        {
            names.push(phrase::instance_name(&kernel.qualified_name, template_arguments));
        }
    }
    names.dedup();
    names
}

/// `alike` are the analyses of one instance, which go on sharing it.
fn merge(alike: &[Analysis], code: &Code<'_>, tools: &Tools) -> Vec<Analysis> {
    let (mut merged, mut instance) = (alike.to_vec(), alike[0].instance.clone());
    for analysis in &mut merged {
        analysis.instance = instance;
        let (mut is_whole, mut priced) = (false, Vec::new());
        if let Some(ptx) = &code.ptx {
            let source = &analysis.instance.program;
            let count = |program: &Program| entry_parameters(program).map(<[_]>::len);
            let agrees = count(source) == count(&ptx.kernel.lowered.program);
            let arguments = if agrees { analysis.launch.arguments.clone() } else { Vec::new() };
            let launch = Launch { arguments, ..analysis.launch.clone() };
            let evaluated = ptx.evaluate(&launch, analysis.target, |program| {
                if agrees {
                    name_parameters(program, source);
                }
            });
            is_whole = evaluated.facts.gaps().next().is_none();
            priced = accesses::merge_ptx(analysis, &evaluated);
        }
        code.attach(analysis, is_whole, priced, tools.detail == Detail::Reports);
        instance = analysis.instance.clone();
    }
    merged.iter_mut().for_each(|analysis| analysis.instance = instance.clone());
    merged
}

/// PTX numbers its parameters, and gives the fields of a struct only their offsets.
fn name_parameters(ptx: &mut Program, source: &Program) {
    let (Some(known), Some(&entry)) = (entry_parameters(source), ptx.entries.first()) else {
        return;
    };
    for (named, parameter) in known.iter().zip(&mut ptx.functions[entry.index()].parameters) {
        parameter.name = named.name.clone();
        let known = named.aggregate.iter().flat_map(|aggregate| &aggregate.fields);
        for field in parameter.aggregate.iter_mut().flat_map(|aggregate| &mut aggregate.fields) {
            if let Some(known) = known.clone().find(|known| known.offset == field.offset) {
                field.path = known.path.clone();
            }
        }
    }
}
