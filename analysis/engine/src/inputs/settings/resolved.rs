//! The settings in force in a folder: the nearest file, under the overrides.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{Glob, GlobMatcher};
use gpulint_evidence::{CompileMode, Preferences};
use gpulint_hardware::Target;
use gpulint_ir::Problem;
use gpulint_rules::{Budget, Finding, Kernel, Rule, Severity, Thresholds};
use gpulint_toolchain::normalize;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use super::file::{KernelSettings, Level, Pattern, Selector, SettingsFile};
use super::{CppStandard, LaunchValues};
use crate::inputs::settings::{CompileScope, ConfigChoice, Overrides};
use crate::inputs::{Configuration, Db, File, files, folder_of};

pub(crate) const FILE_NAME: &str = "gpulint.toml";
/// Enough for every case of an ordinary dispatch over types and sizes.
const DEFAULT_MAX_INSTANCES: usize = 64;

/// The settings in force for one file.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The `gpulint.toml` that they come from.
    pub file: Option<Arc<Path>>,
    /// Empty where neither it nor the overrides name any.
    pub targets: Vec<Target>,
    pub compile: CompileMode,
    pub compile_scope: CompileScope,
    /// Why that file could not be used; everything else is then as without it.
    pub(crate) error: Option<Problem>,
    pub(crate) includes: Vec<PathBuf>,
    pub(crate) defines: Vec<String>,
    pub(crate) standard: Option<CppStandard>,
    pub compile_commands: Option<PathBuf>,
    pub(crate) max_instances: usize,
    pub(crate) thresholds: Thresholds,
    /// The rules that are on, with the level that was chosen for each, if one was.
    levels: FxHashMap<&'static str, Option<Severity>>,
    exclude: Paths,
    per_file_ignores: Vec<(Paths, Vec<&'static str>)>,
    /// The most specific pattern first.
    kernels: Vec<(GlobMatcher, KernelSettings)>,
    block: Option<[u32; 3]>,
    block_override: Option<[u32; 3]>,
}

#[salsa::tracked(no_eq)]
pub(crate) fn of_folder(db: &dyn Db, folder: File) -> Arc<Settings> {
    let is_chosen = matches!(Configuration::get(db).overrides(db).config, ConfigChoice::File(_));
    match search(db, folder.path(db)).pop().filter(|path| is_chosen || files::exists(db, path)) {
        Some(path) => of_file(db, files::file(db, &path)).clone(),
        None => without_file(db).clone(),
    }
}

/// The places in which a file's settings are looked for, up to the one that has them.
pub(crate) fn candidates(db: &dyn Db, file: &Path) -> Vec<Arc<Path>> {
    search(db, folder_of(file)).into_iter().map(Arc::from).collect()
}

fn search(db: &dyn Db, folder: &Path) -> Vec<PathBuf> {
    match &Configuration::get(db).overrides(db).config {
        ConfigChoice::Nearest => {
            let mut all: Vec<_> = folder.ancestors().map(|folder| folder.join(FILE_NAME)).collect();
            let found = all.iter().position(|path| files::exists(db, path));
            all.truncate(found.map_or(all.len(), |index| index + 1));
            all
        }
        ConfigChoice::File(path) => vec![path.clone()],
        ConfigChoice::None => Vec::new(),
    }
}

#[salsa::tracked(no_eq)]
fn of_file(db: &dyn Db, file: File) -> Arc<Settings> {
    let (path, overrides) = (file.path(db), Configuration::get(db).overrides(db));
    let parsed = files::content(db, path)
        .map_err(|cause| Problem::in_file(path, cause))
        .and_then(|content| SettingsFile::parse(path, content.text()));
    let error = parsed.as_ref().err().cloned();
    let settings = Settings::new(parsed.unwrap_or_default(), folder_of(path), overrides);
    Arc::new(Settings { file: Some(path.clone()), error, ..settings })
}

#[salsa::tracked(no_eq)]
fn without_file(db: &dyn Db) -> Arc<Settings> {
    let overrides = Configuration::get(db).overrides(db);
    Arc::new(Settings::new(SettingsFile::default(), Path::new(""), overrides))
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(SettingsFile::default(), Path::new(""), &Overrides::default())
    }
}

impl Settings {
    fn new(file: SettingsFile, folder: &Path, overrides: &Overrides) -> Self {
        let absolute = |path: &PathBuf| normalize(&folder.join(path));
        let mut kernels: Vec<_> = file.kernels.iter().collect();
        kernels
            .sort_by_key(|(Pattern(name), _)| (name.contains('*'), std::cmp::Reverse(name.len())));
        let kernels = kernels.into_iter().filter_map(|(Pattern(name), settings)| {
            Some((Glob::new(name).ok()?.compile_matcher(), settings.clone()))
        });
        let per_file_ignores = file.per_file_ignores.iter().map(|(pattern, selectors)| {
            (Paths::new(folder, std::slice::from_ref(pattern)), rules_of(selectors))
        });
        let targets = if overrides.targets.is_empty() { &file.targets } else { &overrides.targets };
        let compile = overrides.compile.or(file.compile);
        Self {
            file: None,
            targets: targets.clone(),
            compile: compile.unwrap_or_default(),
            compile_scope: match compile {
                Some(_) => CompileScope::All,
                None => overrides.compile_scope.clone(),
            },
            error: None,
            includes: overrides.includes.iter().chain(&file.includes).map(absolute).collect(),
            standard: overrides.standard.or(file.std),
            defines: file.defines.iter().chain(&overrides.defines).cloned().collect(),
            compile_commands: file.compile_commands.as_ref().map(absolute),
            max_instances: file.max_instances.map_or(DEFAULT_MAX_INSTANCES, usize::from),
            levels: levels(&file, overrides),
            exclude: Paths::new(folder, &file.exclude),
            per_file_ignores: per_file_ignores.collect(),
            kernels: kernels.collect(),
            block: file.block.map(|block| block.0),
            block_override: overrides.block,
            thresholds: file.thresholds,
        }
    }

    /// The severity of a rule's findings in a file, or `None` if it is off there.
    pub fn severity(&self, rule: &Rule, file: &Path) -> Option<Severity> {
        let level = self.levels.get(rule.name)?.unwrap_or(rule.severity);
        let mut ignores = self.per_file_ignores.iter();
        let is_ignored =
            ignores.any(|(paths, rules)| rules.contains(&rule.name) && paths.contain(file));
        (!is_ignored && !self.excludes(file)).then_some(level)
    }

    /// Whether a rule runs at all.
    pub(crate) fn is_on(&self, rule: &Rule) -> bool {
        self.levels.contains_key(rule.name)
    }

    /// Gives a finding its configured level, or drops it. One that its rule lowered is never raised.
    /// Where no level is set, one that would gain too little is a hint.
    pub(crate) fn apply(&self, mut finding: Finding) -> Option<Finding> {
        let rule = Rule::named(finding.rule)?;
        let level = self.severity(rule, &finding.span.file)?;
        let was_lowered = finding.severity < rule.severity;
        finding.severity = if was_lowered { finding.severity.min(level) } else { level };
        if self.levels[rule.name].is_none() && finding.gain.is_below(self.thresholds.min_gain) {
            finding.at_most(Severity::Hint);
        }
        Some(finding)
    }

    fn of_kernel(&self, kernel: &Kernel) -> impl Iterator<Item = &KernelSettings> {
        self.matching(kernel).map(|(_, settings)| settings)
    }

    fn matching(&self, kernel: &Kernel) -> impl Iterator<Item = &(GlobMatcher, KernelSettings)> {
        let names = [&kernel.name, &kernel.qualified_name];
        let matches = move |glob: &GlobMatcher| names.iter().any(|name| glob.is_match(&***name));
        self.kernels.iter().filter(move |(glob, _)| matches(glob))
    }

    /// The most specific first, each with whether its pattern names this kernel alone.
    pub(crate) fn launch_values(
        &self,
        kernel: &Kernel,
    ) -> impl Iterator<Item = (LaunchValues, bool)> {
        self.matching(kernel).map(|(glob, settings)| {
            (settings.launch(), !glob.glob().glob().contains(['*', '?', '[']))
        })
    }

    pub(crate) fn budget(&self, kernel: &Kernel) -> Budget {
        self.of_kernel(kernel).find_map(|settings| settings.budget).unwrap_or_default()
    }
}

impl Preferences for Settings {
    fn targets(&self) -> &[Target] {
        &self.targets
    }

    fn max_instances(&self) -> usize {
        self.max_instances
    }

    fn block(&self, kernel: &Kernel) -> Option<[u32; 3]> {
        let own = self.of_kernel(kernel).find_map(|settings| settings.block);
        self.block_override.or(own.map(|block| block.0)).or(self.block)
    }

    fn excludes(&self, path: &Path) -> bool {
        self.exclude.contain(path)
    }
}

fn rules_of(selectors: &[Selector]) -> Vec<&'static str> {
    selectors.iter().flat_map(|selector| selector.rules.iter().copied()).collect()
}

fn levels(file: &SettingsFile, overrides: &Overrides) -> FxHashMap<&'static str, Option<Severity>> {
    let (selected, ignored) = (file.select.as_deref().map(rules_of), rules_of(&file.ignore));
    let level_of = |rule: &Rule| {
        let name = &rule.name;
        let level = file.rules.iter().rfind(|(selector, _)| selector.rules.contains(name));
        let severity = level.map(|(_, level)| match level {
            Level::Off => None,
            Level::Hint => Some(Severity::Hint),
            Level::Warning => Some(Severity::Warning),
            Level::Error => Some(Severity::Error),
        });
        let is_selected = selected.as_ref().map_or(rule.is_default, |rules| rules.contains(name));
        let in_file =
            severity.map_or(is_selected, |level| level.is_some()) && !ignored.contains(name);
        let is_on = overrides.select.as_ref().map_or(in_file, |rules| rules.contains(name));
        (is_on && !overrides.ignore.contains(name)).then_some((rule.name, severity.flatten()))
    };
    Rule::all().iter().filter_map(|rule| level_of(rule)).collect()
}

/// Patterns in the syntax of `.gitignore`, below one folder.
#[derive(Clone, Debug)]
struct Paths(Gitignore);

impl Paths {
    fn new(folder: &Path, patterns: &[Pattern]) -> Self {
        let mut builder = GitignoreBuilder::new(folder);
        for Pattern(pattern) in patterns {
            // `.gitignore` spells `./old` as `/old`.
            let line = if pattern.starts_with("./") { &pattern[1..] } else { pattern };
            // Each was checked when it was parsed.
            let _ = builder.add_line(None, line);
        }
        Self(builder.build().unwrap_or_else(|_| Gitignore::empty()))
    }

    fn contain(&self, path: &Path) -> bool {
        let Self(patterns) = self;
        !patterns.is_empty()
            && path.strip_prefix(patterns.path()).is_ok_and(|relative| {
                patterns.matched_path_or_any_parents(relative, false).is_ignore()
            })
    }
}
