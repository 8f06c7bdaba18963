//! `gpulint doctor`: what was found, and how to get what is missing.
//!
//! A missing tool is no failure, since source analysis needs none. Broken settings, a broken
//! compile database and a compiler that is there but does not work give exit status 2.

use std::fmt::Display;
use std::path::Path;

use anyhow::{Result, ensure};
use gpulint_engine::hardware::Vendor;
use gpulint_engine::phrase::{count, list};
use gpulint_engine::{CompileMode, Engine, Settings, Snapshot, Target};
use gpulint_toolchain::{CompileDatabase, ToolError, Toolchain};

use crate::Status;
use crate::arguments::Doctor;
use crate::output::{BOLD, DIM, Document, GREEN, RED, paint, printable};
use crate::session::absolute;
use crate::table::Table;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Found,
    Absent,
    Broken,
}

#[derive(Default)]
struct Checklist {
    table: Table,
    has_broken: bool,
}

impl Checklist {
    fn add(&mut self, state: State, name: &str, text: impl Display) {
        let mark = match state {
            State::Found => paint(GREEN, "ok"),
            State::Absent => paint(DIM, "none"),
            State::Broken => paint(RED.bold(), "broken"),
        };
        self.has_broken |= state == State::Broken;
        self.table.row([name, &mark, &printable(&text.to_string())]);
    }

    fn advise(&mut self, text: impl Display) {
        self.table.row(["", "", &paint(DIM, text)]);
    }
}

pub fn run(options: &Doctor) -> Result<Status> {
    let path = absolute(&options.path)?;
    ensure!(path.exists(), "{} does not exist", options.path.display());
    let overrides = options.environment.overrides()?;
    let snapshot = Engine::new(overrides.clone()).snapshot();

    let mut project = Checklist::default();
    let settings = examine_project(&path, &snapshot, &mut project)?;
    examine_database(&path, &settings, &mut project);
    let mut tools = Checklist::default();
    let toolchain = gpulint_engine::toolchain(&overrides);
    examine_tools(&toolchain, &mut tools);
    try_compilers(&toolchain, &settings, &mut tools);
    examine_cache(&toolchain, &mut tools);

    let text = format!(
        "gpulint {}\n\n{}\n{}\n{} (source analysis needs none)\n{}",
        env!("CARGO_PKG_VERSION"),
        paint(BOLD, "Project"),
        project.table.render("  "),
        paint(BOLD, "Tools"),
        tools.table.render("  "),
    );
    Document::Styled(text).print()?;
    Ok(if project.has_broken || tools.has_broken { Status::Failed } else { Status::Clean })
}

fn examine_project(path: &Path, snapshot: &Snapshot, items: &mut Checklist) -> Result<Settings> {
    items.add(State::Found, "root", snapshot.project_root(path)?.display());
    let inputs = snapshot.inputs(&[path.to_owned()])?.files.len();
    items.add(
        if inputs > 0 { State::Found } else { State::Absent },
        "inputs",
        count(inputs, "file"),
    );

    let settings = match snapshot.settings(path)? {
        Ok(settings) => Settings::clone(&settings),
        Err(problem) => {
            items.add(State::Broken, "settings", problem);
            return Ok(Settings::default());
        }
    };
    match &settings.file {
        Some(file) => items.add(State::Found, "settings", file.display()),
        None => items.add(State::Absent, "settings", "no gpulint.toml, so the defaults apply"),
    }
    if settings.targets.is_empty() {
        let fallback = Target::default();
        items.add(State::Absent, "targets", format!("the compile database's, or else {fallback}"));
        items.advise("name your GPU with --arch, or with `targets` in gpulint.toml");
    } else {
        items.add(State::Found, "targets", list(&settings.targets));
    }
    Ok(settings)
}

fn examine_database(path: &Path, settings: &Settings, items: &mut Checklist) {
    const NAME: &str = "compile database";
    let folder = path.parent().filter(|_| path.is_file()).unwrap_or(path);
    let file = settings.compile_commands.clone().or_else(|| CompileDatabase::find(folder));
    match file.map(|file| CompileDatabase::load(&file)) {
        Some(Ok(database)) => {
            let files = count(database.device_files().count(), "CUDA or HIP file");
            items.add(State::Found, NAME, format!("{}, with {files}", database.path().display()));
        }
        Some(Err(error)) => items.add(State::Broken, NAME, error),
        None => {
            items.add(State::Absent, NAME, "include paths are inferred from the tree");
            items.advise("CMake writes one when given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
        }
    }
}

fn examine_tools(toolchain: &Toolchain, items: &mut Checklist) {
    for tool in toolchain.statuses() {
        match tool.found {
            Ok((program, version)) => {
                let place = format!("{version} at {} ({})", program.path.display(), program.origin);
                items.add(State::Found, tool.name, place);
            }
            Err(ToolError::Missing { advice, .. } | ToolError::MissingHostCompiler { advice }) => {
                items.add(State::Absent, tool.name, format!("adds {}", tool.purpose));
                items.advise(advice);
            }
            Err(error) => items.add(State::Broken, tool.name, error),
        }
    }
}

/// Compiles for the project's targets, or else for one of each vendor.
fn try_compilers(toolchain: &Toolchain, settings: &Settings, items: &mut Checklist) {
    let defaults = [Vendor::Nvidia, Vendor::Amd].map(|vendor| {
        let mut candidates = [Target::default()].into_iter().chain(Target::architectures());
        candidates.find(|target| target.vendor() == vendor)
    });
    let targets = match settings.targets.as_slice() {
        [] => defaults.into_iter().flatten().collect(),
        targets => targets.to_vec(),
    };
    let is_wanted = |target: &Target| {
        let has_compiler = || toolchain.check_compiler(target.vendor()).is_ok();
        let is_needed = target.vendor() == Vendor::Nvidia || !settings.targets.is_empty();
        match settings.compile {
            CompileMode::Never => false,
            CompileMode::Auto => has_compiler(),
            CompileMode::Always => is_needed || has_compiler(),
        }
    };
    for target in targets.into_iter().filter(is_wanted) {
        match toolchain.try_compiling(target) {
            Ok(()) => items.add(State::Found, "compiling", format!("works for {target}")),
            Err(error) => items.add(State::Broken, "compiling", format!("{target}: {error}")),
        }
    }
}

fn examine_cache(toolchain: &Toolchain, items: &mut Checklist) {
    let Some(cache) = &toolchain.options().cache else {
        return items.add(State::Absent, "cache", "every run compiles anew");
    };
    let folder = cache.folder.display();
    match cache.check_writable() {
        Ok(()) => {
            let (_, bytes) = cache.usage();
            items.add(State::Found, "cache", format!("{folder}, {} MiB used", bytes >> 20));
        }
        Err(error) => {
            items.add(State::Absent, "cache", format!("cannot write to {folder}: {error}"));
            items.advise("GPULINT_CACHE_DIR names another folder");
        }
    }
}
