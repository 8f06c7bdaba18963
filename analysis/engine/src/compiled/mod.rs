//! Evidence from compilers, binaries and profiles.
//!
//! | Module | Its job |
//! |---|---|
//! | `unit`, `includes`, `symbols`, `spelling` | compile a translation unit, and pair its instances with the compiler's kernels |
//! | `output`, `code`, `standalone` | read a compiler's output; make an analysis of it alone |
//! | `accesses`, `machine`, `chain` | merge the facts of PTX and SASS into those of the source |
//! | `binary`, `triton` | inputs that have no CUDA source |
//! | `background`, `kept`, `moves` | compile for an editor, and keep the results while the user types |
//! | `profile` | what Nsight Compute measured |
//!
//! All of it stays outside salsa: tools are slow, and they read the disk behind its back.

mod accesses;
mod background;
mod binary;
mod chain;
mod code;
mod includes;
mod kept;
mod machine;
mod moves;
mod output;
mod profile;
mod spelling;
mod standalone;
mod symbols;
mod triton;
mod unit;

use std::path::Path;
use std::sync::{Arc, Mutex};

use gpulint_ir::{Name, Position};
use gpulint_rules::{Analysis, Build, Finding, Kernel, Sources};
use gpulint_toolchain::{Cancellation, Options, ToolError, Toolchain};

use crate::files::lock;
use crate::outcome::Problems;
use crate::prepare::Prepared;
use crate::project::{FileKind, is_triton_cache};
use crate::session::Session;
use crate::unit::{UnitSpec, device_code};
use crate::{BinaryContents, CompileMode, CompileScope, Detail, Outcome, Overrides, Problem};
pub use background::{CompileJob, CompileResult};
pub(crate) use profile::apply as apply_profile;

/// What lives as long as the host.
#[derive(Default)]
pub(crate) struct State {
    kept: Mutex<kept::Kept>,
    profile: Mutex<Option<profile::Loaded>>,
}

impl State {
    /// Lets go of the evidence that only a closed file needed.
    pub fn forget(&self, closed: &Path) {
        lock(&self.kept).forget(closed);
    }
}

/// What compiled code adds to a check.
#[derive(Default)]
pub(crate) struct Additions {
    /// The kernels that are known from compiled code alone.
    pub analyses: Vec<Analysis>,
    /// The kernels of which there is no usable code, each with the reason.
    pub unanalysed: Vec<(Kernel, Name)>,
    /// About the build as a whole.
    pub findings: Vec<Finding>,
    pub contents: Option<BinaryContents>,
}

/// The means and the depth of one request. It holds no database, so it can outlive a snapshot.
#[derive(Clone)]
struct Tools {
    toolchain: Toolchain,
    mode: CompileMode,
    detail: Detail,
    stop: Cancellation,
}

impl Tools {
    fn new(session: Session<'_>, path: &Path, detail: Detail) -> Self {
        let settings = session.settings(path);
        let options =
            Options { in_background: !session.may_compile(), ..tool_options(session.overrides()) };
        Self {
            toolchain: Toolchain::new(options),
            mode: settings.compile,
            detail,
            stop: session.cancellation.cloned().unwrap_or_default(),
        }
    }

    /// Under `auto`, a compiler that fails costs only its evidence. One that runs out of time fails
    /// the run, whose result would otherwise depend on the clock.
    fn report(&self, file: &Path, error: &ToolError, problems: &mut Problems) {
        let is_required =
            self.mode == CompileMode::Always || matches!(error, ToolError::TimedOut { .. });
        let problem = match error {
            ToolError::Cancelled => return,
            ToolError::Missing { .. } => Problem::general(error.to_string()),
            _ if is_required => Problem::in_file(file, error.to_string()),
            _ => Problem::in_file(file, format!("no compiled evidence: {error}")),
        };
        let list = if is_required { &mut problems.errors } else { &mut problems.notes };
        list.push(problem);
    }

    /// An editor's background work leaves the workers to its keystrokes.
    fn map<T: Send, R: Send>(&self, items: Vec<T>, each: impl Fn(T) -> R + Sync) -> Vec<R> {
        let unless_stopped = |item| (!self.stop.is_cancelled()).then(|| each(item));
        if self.toolchain.options().in_background {
            items.into_iter().filter_map(unless_stopped).collect()
        } else {
            crate::session::on_workers(items, unless_stopped).into_iter().flatten().collect()
        }
    }
}

/// The compilers and the cache that these overrides choose.
pub fn toolchain(overrides: &Overrides) -> Toolchain {
    Toolchain::new(tool_options(overrides))
}

fn tool_options(overrides: &Overrides) -> Options {
    let defaults = Options::default();
    Options {
        nvcc: overrides.nvcc.clone(),
        host_compiler: overrides.host_compiler.clone(),
        cache: defaults.cache.clone().filter(|_| !overrides.no_cache),
        ..defaults
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own == *extension))
}

/// Whether a path that the user named is compiled code, or a folder of it, and not source.
pub fn is_input(path: &Path) -> bool {
    match FileKind::of(path) {
        Some(_) => false,
        None if path.is_dir() => is_triton_cache(path),
        None => {
            has_extension(path, &["py", "ptx", "cubin", "fatbin", "hsaco"])
                || gpulint_toolchain::is_binary(path)
        }
    }
}

/// Analyses a path for which [`is_input`] holds. The engine runs the kernel rules on the result.
pub(crate) fn analyse_input(
    session: Session<'_>,
    path: &Arc<Path>,
    detail: Detail,
    problems: &mut Problems,
) -> Additions {
    let is_python = has_extension(path, &["py"]);
    let mut tools = Tools::new(session, path, detail);
    let additions = if is_python && !session.may_compile() {
        let analyses = lock(&session.db.shared().compiled.kept).of_python(session, path);
        Additions { analyses, ..Additions::default() }
    } else if is_python || path.is_dir() {
        triton::Job::new(session, path).run(&tools, problems)
    } else {
        if !session.may_compile() {
            tools.mode = CompileMode::Never;
        }
        binary::analyse(session, path, &tools, problems)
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
        || !is_in_scope(&settings.compile_scope, prepared, analyses)
    {
        return additions;
    }
    if !session.may_compile() {
        let kept = lock(&session.db.shared().compiled.kept).of_unit(spec);
        let standalone = kept.map(|kept| kept.apply(session, analyses, problems));
        additions.analyses =
            standalone.filter(|_| prepared.failed_kernels(spec).is_some()).unwrap_or_default();
        return additions;
    }
    let tools = Tools::new(session, &spec.main, detail);
    if let Some(job) = unit::Job::new(session, prepared, spec, analyses.clone(), &tools, problems) {
        let refined = job.run(&tools, problems);
        session.stop_if_cancelled();
        if let Some(refined) = refined {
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
    scope.contains(&prepared.work.spec.main) || places.any(|span| scope.contains(&span.file))
}

/// Whether the architectures of a file's own compile command serve the target.
fn check_build(session: Session<'_>, spec: &UnitSpec, analyses: &[Analysis]) -> Vec<Finding> {
    let is_asked_for = !session.settings(&spec.main).targets.is_empty();
    let command =
        spec.command.as_ref().filter(|command| is_asked_for && *command.file == *spec.main);
    let Some(command) = command.filter(|_| !analyses.is_empty()) else { return Vec::new() };
    let forms = command.targets.iter().flat_map(device_code);
    let subject = format!("the build of {}", quoted_name(&spec.main));
    Build { span: &code::line_span(&spec.main, 1), subject: &subject, modules: &[forms.collect()] }
        .check(spec.target)
}

fn quoted_name(path: &Path) -> String {
    format!("`{}`", path.file_name().unwrap_or_default().display())
}

/// Compiled code knows only lines. Where their text is at hand, its places get the whole line.
pub(crate) fn widen_spans(session: Session<'_>, outcome: &mut Outcome) {
    let of_findings = outcome.findings.iter_mut().flat_map(|finding| {
        finding.related.iter_mut().map(|label| &mut label.span).chain([&mut finding.span])
    });
    let of_reports = outcome.kernels.iter_mut().flat_map(|kernel| {
        let accesses = kernel.accesses.iter_mut().map(|access| &mut access.span);
        accesses.chain(kernel.branches.iter_mut().map(|branch| &mut branch.span))
    });
    let is_text = |file: &Path| FileKind::of(file).is_some() || has_extension(file, &["py", "ptx"]);
    for span in
        of_findings.chain(of_reports).filter(|span| span.start == span.end && is_text(&span.file))
    {
        let (Some(text), line) = (session.text(&span.file), span.start.line) else { continue };
        let Some(code) = text.line(line).map(str::trim_end).filter(|code| !code.is_empty()) else {
            continue;
        };
        span.start = Position { line, column: text.indentation(line).len() as u32 + 1 };
        span.end = Position { line, column: code.len() as u32 + 1 };
    }
}
