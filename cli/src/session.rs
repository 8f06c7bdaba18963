//! One run of the engine: from the options that `check` and `report` share to an [`Outcome`].

use std::io::{IsTerminal, Read};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use gpulint_engine::{
    CompileMode, CompileScope, ConfigChoice, Detail, Engine, Inputs, LaunchValues, Outcome,
    Overrides, Problem, Progress, Target, decode, is_compiled_input,
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::arguments::{AnalysisOptions, EnvironmentOptions};
use crate::output::{self, printable};
use crate::sources::SourceFiles;
use crate::{Status, changes, notes};

/// A run that ends sooner shows no progress bar, which would only flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(300);

pub struct Session<'a> {
    pub options: &'a AnalysisOptions,
    /// Never dropped: the process is about to end, and freeing a large analysis takes time.
    pub engine: ManuallyDrop<Engine>,
    pub inputs: Inputs,
    /// The path that stdin stands for and its bytes, if it is an input.
    pub stdin: Option<(PathBuf, Vec<u8>)>,
    current_folder: PathBuf,
}

/// The source files among the inputs, counted by why they are or are not compiled.
#[derive(Clone, Copy, Default)]
pub struct Compiling {
    /// Compiled because a mode or a baseline asks for all.
    pub all: usize,
    /// Compiled because they were named.
    pub named: usize,
    /// Not compiled, because they were found in a folder.
    pub in_folders: usize,
    pub turned_off: usize,
    pub has_compiler: bool,
}

impl EnvironmentOptions {
    pub fn overrides(&self) -> Result<Overrides> {
        // A bare name is left for the search of PATH.
        let program = |path: &Path| match path.components().count() {
            1 => Ok(path.to_owned()),
            _ => absolute(path),
        };
        Ok(Overrides {
            config: match &self.config {
                Some(file) => ConfigChoice::File(absolute(file)?),
                None if self.no_config => ConfigChoice::None,
                None => ConfigChoice::Nearest,
            },
            compile: self.compile.map(Into::into),
            nvcc: self.nvcc.as_deref().map(program).transpose()?,
            host_compiler: self.host_compiler.as_deref().map(program).transpose()?,
            no_cache: self.no_cache,
            ..Overrides::default()
        })
    }
}

impl AnalysisOptions {
    pub fn overrides(&self) -> Result<Overrides> {
        let threads = self.block.into_iter().flatten().fold(1, u32::saturating_mul);
        let most = Target::default().limits().threads_per_block;
        ensure!(threads <= most, "--block: a block has at most {most} threads");
        Ok(Overrides {
            targets: self.arch.clone(),
            includes: self.includes.iter().map(|path| absolute(path)).collect::<Result<_>>()?,
            defines: self.defines.clone(),
            standard: self.standard,
            block: self.block,
            launch: LaunchValues {
                grid: self.grid,
                arguments: self.arguments.iter().cloned().collect(),
            },
            compile_scope: CompileScope::Named(Arc::new(
                self.absolute_paths()?.into_iter().collect(),
            )),
            profile: self.profile.as_deref().map(absolute).transpose()?,
            ..self.environment.overrides()?
        })
    }

    /// The paths as they were named. `-` is the file that stdin stands for.
    fn absolute_paths(&self) -> Result<Vec<PathBuf>> {
        let stdin = self.stdin_filename.as_deref().unwrap_or(Path::new("stdin.cu"));
        self.paths.iter().map(|path| absolute(if is_stdin(path) { stdin } else { path })).collect()
    }
}

impl<'a> Session<'a> {
    /// Finds the inputs, and keeps those that `--shard` and `--changed-since` ask for.
    pub fn start(options: &'a AnalysisOptions, overrides: Overrides) -> Result<Self> {
        gpulint_engine::start_threads()?;
        let mut session = Self {
            options,
            engine: ManuallyDrop::new(Engine::new(overrides.clone())),
            inputs: Inputs::default(),
            stdin: None,
            current_folder: current_folder()?,
        };
        let paths = session.paths()?;
        session.engine.set_roots(paths.iter().filter(|path| path.is_dir()).cloned().collect());
        session.inputs = session.engine.snapshot().inputs(&paths)?;
        if let Some(shard) = options.shard {
            let files = std::mem::take(&mut session.inputs.files).into_iter();
            session.inputs.files = files.skip(shard.index).step_by(shard.count).collect();
        }
        if let Some(revision) = &options.changed_since {
            let changes = changes::Changes::since(revision, &paths[0])?;
            let inputs = session.engine.snapshot().dependencies(&session.inputs.files)?;
            let unaffected = changes.unaffected(&inputs, overrides.profile.as_deref())?;
            session.inputs.files.retain(|file| !unaffected.contains(file));
        }
        Ok(session)
    }

    /// The absolute paths to check, with stdin read into a buffer.
    fn paths(&mut self) -> Result<Vec<PathBuf>> {
        let paths = self.options.absolute_paths()?;
        if !self.options.paths.iter().any(|path| is_stdin(path)) {
            let has_name = self.options.stdin_filename.is_some();
            ensure!(!has_name, "--stdin-filename needs `-` as the path");
            return Ok(paths);
        }
        ensure!(self.options.paths.len() == 1, "`-` cannot be given together with other paths");
        ensure!(self.options.changed_since.is_none(), "--changed-since does not apply to stdin");
        let path = paths[0].clone();
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).context("cannot read stdin")?;
        let (text, _) = decode(&bytes).map_err(|cause| anyhow!("stdin: {cause}"))?;
        self.engine.set_buffer(&path, text.into());
        self.stdin = Some((path, bytes));
        Ok(paths)
    }

    /// Checks the inputs. The errors include those met in finding them.
    pub fn analyse(&self, detail: Detail) -> Result<Outcome> {
        let bar = (!self.options.quiet && std::io::stderr().is_terminal()).then(progress_bar);
        let show = |progress: Progress<'_>| {
            let Some(bar) = bar.as_ref().filter(|bar| bar.elapsed() > PROGRESS_DELAY) else {
                return;
            };
            let file = progress.file.file_name().unwrap_or_default().to_string_lossy();
            bar.set_prefix(progress.stage);
            bar.set_length(progress.total as u64);
            bar.set_position(progress.done as u64);
            bar.set_message(printable(&file).into_owned());
        };
        let mut outcome = self.engine.snapshot().check(&self.inputs.files, detail, &show)?;
        outcome.errors.splice(0..0, self.inputs.errors.iter().cloned());
        // A part of the inputs need not hold the kernel that a value is for.
        if self.options.shard.is_none() && self.options.changed_since.is_none() {
            let unused = outcome.unused_arguments.iter();
            outcome.errors.extend(unused.map(|name| {
                Problem::general(format!("--arg: no kernel has a parameter `{name}`"))
            }));
        }
        Ok(outcome)
    }

    /// Which of the inputs the compiler was to be used for.
    pub fn compiling(&self, outcome: &Outcome) -> Result<Compiling> {
        let toolchain = gpulint_engine::toolchain(&self.options.environment.overrides()?);
        let is_served = |target: &Target| toolchain.check_compiler(target.vendor()).is_ok();
        let mut compiling = Compiling {
            has_compiler: outcome.targets.iter().any(is_served),
            ..Compiling::default()
        };
        let snapshot = self.engine.snapshot();
        for input in outcome.inputs.iter().filter(|input| !is_compiled_input(&input.path)) {
            let Ok(settings) = snapshot.settings(&input.path)? else { continue };
            match &settings.compile_scope {
                _ if settings.compile == CompileMode::Never => compiling.turned_off += 1,
                CompileScope::All => compiling.all += 1,
                named if named.contains(&input.path) => compiling.named += 1,
                _ => compiling.in_folders += 1,
            }
        }
        Ok(compiling)
    }

    /// Holds a snapshot, so it must be dropped before the engine is changed.
    pub fn sources(&self) -> SourceFiles {
        SourceFiles::new(self.engine.snapshot(), self.current_folder.clone())
    }

    /// Prints the notes and errors, and returns the status that they call for.
    pub fn print_problems(&self, outcome: &Outcome) -> Status {
        let sources = self.sources();
        if !self.options.quiet {
            let describe = |note| sources.describe(note);
            let notes = match self.options.verbose {
                true => outcome.notes.iter().map(describe).collect(),
                false => notes::digest(&outcome.notes, describe),
            };
            notes.iter().for_each(output::note);
        }
        for error in &outcome.errors {
            output::error(sources.describe(error));
        }
        if outcome.errors.is_empty() { Status::Clean } else { Status::Failed }
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn progress_bar() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix:>10.cyan.bold} [{bar:30}] {pos}/{len} {wide_msg}")
            .expect("the template is valid")
            .progress_chars("=> ");
    ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)
}

pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().context("cannot find the current folder")
}

/// An absolute path with no `.` or `..`, as the engine spells it.
pub fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(gpulint_toolchain::normalize(&current_folder()?.join(path)))
}
