//! Compiles one translation unit for one target, and merges the result into its analyses.

use std::path::Path;
use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::{Problem, Problems, Program};
use gpulint_rules::{Analysis, BlockSource, Kernel};
use gpulint_toolchain::{CompileRequest, CompilerOutput, Flags, Language, ToolError};
use gpulint_warp::Launch;

use crate::code::Code;
use crate::output::Output;
use crate::standalone::{self, Subject};
use crate::symbols::{self, Symbol};
use crate::{Detail, Preferences, Tools, accesses};

pub struct UnitJob {
    pub main: Arc<Path>,
    pub text: Arc<str>,
    pub language: Language,
    pub flags: Flags,
    pub target: Target,
    /// From source alone.
    pub analyses: Vec<Analysis>,
    /// The kernels of which the source gave no analysis. `None` if the compiler's other kernels are
    /// not wanted at all.
    pub failed: Option<Vec<Arc<Kernel>>>,
    /// The instances that only an annotation asks for.
    pub forced: Vec<String>,
    pub preferences: Arc<dyn Preferences>,
}

pub struct Refined {
    /// The job's analyses in their order, with evidence where the compiler had any.
    pub merged: Vec<Analysis>,
    /// The compiler's other kernels.
    pub standalone: Vec<Analysis>,
}

impl UnitJob {
    /// An error is also added to the problems.
    pub fn run(&self, tools: &Tools, problems: &mut Problems) -> Result<Refined, ToolError> {
        let Self { main, target, preferences, .. } = self;
        let compiled = self
            .compile(tools, problems)
            .inspect_err(|error| tools.report(main, error, problems))?;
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
        let standalone = standalone::analyse(
            subjects,
            main,
            *target,
            &**preferences,
            preferences.max_instances(),
            tools,
        );
        let merged = tools.map(pairs, |(alike, index)| match index {
            Some(index) => merge(alike, &kernels[index], tools),
            None => alike.to_vec(),
        });

        let mut all = merged.concat();
        let sources = all.len();
        all.extend(standalone);
        output.add_machine_code(&mut all, tools, main, problems);
        let mut standalone = all.split_off(sources);
        standalone.retain(|analysis| !preferences.excludes(&analysis.instance.kernel.span.file));
        let refined = Refined { merged: all, standalone };
        if tools.stop.is_cancelled() { Err(ToolError::Cancelled) } else { Ok(refined) }
    }

    fn compile(&self, tools: &Tools, problems: &mut Problems) -> Result<CompilerOutput, ToolError> {
        let Self { main, target, language, .. } = self;
        let request = CompileRequest {
            path: main,
            text: &self.text,
            language: *language,
            flags: &self.flags,
            target: *target,
            instances: &self.forced,
        };
        match tools.toolchain.compile(&request, &tools.stop) {
            Err(error @ ToolError::Failed { .. }) if !self.forced.is_empty() => {
                let compiled = tools
                    .toolchain
                    .compile(&CompileRequest { instances: &[], ..request }, &tools.stop)?;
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

/// `alike` are the analyses of one instance, which go on sharing it.
fn merge(alike: &[Analysis], code: &Code<'_>, tools: &Tools) -> Vec<Analysis> {
    let (mut merged, mut instance) = (alike.to_vec(), alike[0].instance.clone());
    for analysis in &mut merged {
        analysis.instance = instance;
        let (mut is_whole, mut priced) = (false, Vec::new());
        if let Some(ptx) = &code.ptx {
            let source = &analysis.instance.program;
            let count = |program: &Program| program.entry_parameters().map(<[_]>::len);
            let agrees = count(source) == count(&ptx.kernel.lowered.program);
            let arguments = if agrees { analysis.launch.arguments.clone() } else { Vec::new() };
            let launch =
                Launch { arguments, sizing: Default::default(), ..analysis.launch.clone() };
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
    let (Some(known), Some(&entry)) = (source.entry_parameters(), ptx.entries.first()) else {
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
