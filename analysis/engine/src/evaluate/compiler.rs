//! Decides what to compile, and hands it to `gpulint_evidence`.

use std::path::Path;
use std::sync::Arc;

use gpulint_evidence::{Additions, BinaryJob, CompileMode, Detail, Tools, TritonJob, UnitJob};
use gpulint_ir::{Problem, Problems};
use gpulint_rules::{Analysis, Finding, Instance, phrase};
use gpulint_toolchain::{Flags, ToolOptions, Toolchain};

use super::{CompiledCache, includes};
use crate::inputs::project::has_extension;
use crate::inputs::settings::{CompileScope, Overrides};
use crate::inputs::{Session, UnitSpec, device_code, files, threads};
use crate::lower::Prepared;

pub(super) fn tools(session: Session<'_>, path: &Path, detail: Detail) -> Tools {
    let in_background = !session.may_compile();
    Tools {
        toolchain: Toolchain::new(ToolOptions {
            in_background,
            ..tool_options(session.overrides())
        }),
        mode: session.settings(path).compile,
        detail,
        stop: session.cancellation.cloned().unwrap_or_default(),
        // An editor's background work leaves the workers to its keystrokes.
        workers: if in_background { || None } else { threads::workers },
    }
}

/// The compilers and the cache that these overrides choose.
pub fn toolchain(overrides: &Overrides) -> Toolchain {
    Toolchain::new(tool_options(overrides))
}

fn tool_options(overrides: &Overrides) -> ToolOptions {
    let defaults = ToolOptions::default();
    ToolOptions {
        nvcc: overrides.nvcc.clone(),
        host_compiler: overrides.host_compiler.clone(),
        cache: defaults.cache.clone().filter(|_| !overrides.no_cache),
        ..defaults
    }
}

/// Analyses a path for which `is_compiled_input` holds.
pub(crate) fn analyse_input(
    session: Session<'_>,
    path: &Arc<Path>,
    detail: Detail,
    problems: &mut Problems,
) -> Additions {
    let is_python = has_extension(path, &["py"]);
    let mut tools = tools(session, path, detail);
    let additions = if is_python && !session.may_compile() {
        let (source, cache) = (session.source(path), CompiledCache::of(session.db));
        let analyses = cache
            .of_python(path)
            .zip(source)
            .map_or_else(Vec::new, |(cached, now)| cached.unchanged_in(&now.text));
        Additions { analyses, ..Additions::default() }
    } else if is_python || path.is_dir() {
        triton_job(session, path).run(&tools, problems)
    } else {
        if !session.may_compile() {
            tools.mode = CompileMode::Never;
        }
        let job = BinaryJob { path, preferences: &**session.settings(path), tools: &tools };
        let result = match has_extension(path, &["ptx"]) {
            true => session.content(path).and_then(|it| job.ptx_file(&it.source.text, problems)),
            false => job.binary(problems).map_err(|error| error.to_string()),
        };
        result.unwrap_or_else(|cause| {
            problems.errors.push(Problem::in_file(path, cause));
            Additions::default()
        })
    };
    session.stop_if_cancelled();
    additions
}

/// Brings the compiler's evidence to the analyses of the kernels that one unit defines. `spec` is
/// that of a group of `prepared`.
pub(crate) fn refine(
    session: Session<'_>,
    prepared: &Prepared,
    spec: &UnitSpec,
    analyses: &mut Vec<Analysis>,
    detail: Detail,
    problems: &mut Problems,
) -> Additions {
    let mut additions =
        Additions { findings: check_build(session, spec, analyses), ..Additions::default() };
    let settings = session.settings(&spec.main);
    if settings.compile == CompileMode::Never
        || spec.is_embedded()
        || !is_in_scope(&settings.compile_scope, prepared, analyses)
    {
        return additions;
    }
    if !session.may_compile() {
        let kept = CompiledCache::of(session.db).of_unit(spec);
        let standalone = kept.map(|kept| kept.apply(&session, analyses, problems));
        additions.analyses =
            standalone.filter(|_| prepared.failed_kernels(spec).is_some()).unwrap_or_default();
        return additions;
    }
    let tools = tools(session, &spec.main, detail);
    if let Some(job) = unit_job(session, prepared, spec, analyses.clone(), &tools, problems) {
        let refined = job.run(&tools, problems);
        session.stop_if_cancelled();
        if let Ok(refined) = refined {
            (*analyses, additions.analyses) = (refined.merged, refined.standalone);
        }
    }
    additions
}

/// A unit is compiled for its own sake, or for that of a file that defines, launches or is called by
/// one of its kernels.
fn is_in_scope(scope: &CompileScope, prepared: &Prepared, analyses: &[Analysis]) -> bool {
    let mut places = analyses.iter().flat_map(|Analysis { instance, sites, .. }| {
        let code = instance.map.sites.iter().filter_map(|site| site.span.as_ref());
        sites.iter().map(|site| &site.span).chain([&instance.kernel.span]).chain(code)
    });
    scope.contains(&prepared.plan.spec.main) || places.any(|span| scope.contains(&span.file))
}

/// Whether the architectures of a file's own compile command serve the target.
fn check_build(session: Session<'_>, spec: &UnitSpec, analyses: &[Analysis]) -> Vec<Finding> {
    let is_asked_for = !session.settings(&spec.main).targets.is_empty();
    let command =
        spec.command.as_ref().filter(|command| is_asked_for && *command.file == *spec.main);
    let Some(command) = command.filter(|_| !analyses.is_empty()) else { return Vec::new() };
    let code = command.targets.iter().flat_map(device_code).collect();
    gpulint_evidence::check_build(&spec.main, code, spec.target)
}

pub(super) fn triton_job(session: Session<'_>, path: &Arc<Path>) -> TritonJob {
    TritonJob {
        path: path.clone(),
        text: session.source(path).map(|source| source.text.clone()),
        preferences: session.settings(path).clone(),
        read: |path| Some(files::read_text(path).ok()?.0.into()),
    }
}

/// `None` if there is nothing to compile, or nothing to compile it with.
pub(super) fn unit_job(
    session: Session<'_>,
    prepared: &Prepared,
    spec: &UnitSpec,
    analyses: Vec<Analysis>,
    tools: &Tools,
    problems: &mut Problems,
) -> Option<UnitJob> {
    if spec.is_embedded() || !tools.has_compiler(spec.target.vendor(), &spec.main, problems) {
        return None;
    }
    let text = session.source(&spec.main)?.text.clone();
    let failed = prepared.failed_kernels(spec);
    let may_have_more =
        failed.as_ref().is_some_and(|failed| !failed.is_empty() || text.contains("__global__"));
    if analyses.is_empty() && !may_have_more {
        return None;
    }
    let environment = &tools.toolchain.options().environment;
    let fallback_include_dirs =
        includes::fallback_folders(session, spec, &prepared.plan.reads, environment);
    Some(UnitJob {
        main: spec.main.clone(),
        text,
        language: spec.language,
        flags: Flags { fallback_include_dirs, ..Flags::clone(&spec.flags) },
        target: spec.target,
        forced: annotated_instances(session, &analyses),
        analyses,
        failed,
        preferences: session.settings(&spec.main).clone(),
    })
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
