//! The flags and targets of a translation unit, from the compile database and the settings.

use std::path::Path;
use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::{Problem, Problems};
use gpulint_syntax::{SourceFile, scan};
use gpulint_toolchain::{CompileCommand, CompileDatabase, Flags, Language, Macro, Switch};

use super::build;
use super::language::HostLanguage;
use crate::inputs::{Db, File, Session, files, folder_of, project};

const DEFAULT_HIP_TARGET: &str = "gfx942";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UnitSpec {
    pub main: Arc<Path>,
    /// Which of its units, for a file in another language than C++.
    pub part: usize,
    pub target: Target,
    pub language: Language,
    /// The build's, then the settings' and the overrides'.
    pub flags: Arc<Flags>,
    /// Its own entry in the compile database, or a neighbour's: see [`CompileCommand::file`].
    pub command: Option<Arc<CompileCommand>>,
}

pub(crate) type UnitId = (Arc<Path>, usize, Target);

#[salsa::tracked]
fn compile_database(db: &dyn Db, file: File) -> Result<CompileDatabase, Problem> {
    // Reading the stamp is what makes this depend on the disk.
    file.stamp(db);
    CompileDatabase::load(file.path(db)).map_err(|error| Problem::in_file(&error.path, error.cause))
}

/// Memoised for each file, as finding a neighbour's entry sorts the whole database.
#[salsa::tracked]
fn compile_command(db: &dyn Db, file: File) -> Result<Option<Arc<CompileCommand>>, Problem> {
    let path = file.path(db);
    let location = UnitSpec::database(Session::in_query(db), path);
    let Some(location) = location.filter(|_| HostLanguage::of(path).is_none()) else {
        return Ok(None);
    };
    let database =
        compile_database(db, files::file(db, location)).as_ref().map_err(Clone::clone)?;
    Ok(database.nearest_command(path).map(Arc::new))
}

impl UnitSpec {
    /// The compile database that a file takes its flags from.
    pub fn database<'db>(session: Session<'db>, main: &Path) -> Option<&'db Path> {
        let chosen = session.settings(main).compile_commands.as_deref();
        chosen.or_else(|| files::compile_database_near(session.db, folder_of(main)))
    }

    /// One for each unit of the file, on each target that it is to be analysed for.
    pub fn all(session: Session<'_>, main: &Arc<Path>, problems: &mut Problems) -> Vec<Self> {
        let spec = Self::new(session, main, Target::default());
        if let Err(problem) = compile_command(session.db, files::file(session.db, main)) {
            problems.errors.push(problem.clone());
        }
        let mut targets = session.settings(main).targets.clone();
        if let Some(command) = &spec.command {
            problems
                .notes
                .extend(command.problems.iter().map(|note| Problem::in_file(&command.file, note)));
            if targets.is_empty() {
                // A build also names GPUs that are too old to be modelled.
                let named = command.targets.iter().filter(|built| !built.is_implied);
                targets.extend(named.filter_map(|built| built.arch.parse::<Target>().ok()));
            }
        }
        if targets.is_empty() {
            let own = (spec.language == Language::Hip).then(|| DEFAULT_HIP_TARGET.parse().ok());
            targets.push(own.flatten().unwrap_or_default());
        }
        targets.sort();
        targets.dedup();
        let parts = if spec.is_embedded() { session.embedded_units(main) } else { 1 };
        let units = (0..parts).flat_map(|part| targets.iter().map(move |&target| (part, target)));
        units.map(|(part, target)| Self::of_part(session, main, part, target)).collect()
    }

    pub fn new(session: Session<'_>, main: &Arc<Path>, target: Target) -> Self {
        Self::of_part(session, main, 0, target)
    }

    pub fn of_part(session: Session<'_>, main: &Arc<Path>, part: usize, target: Target) -> Self {
        let is_embedded = HostLanguage::of(main).is_some();
        let command = compile_command(session.db, files::file(session.db, main));
        let command = command.clone().ok().flatten();
        let settings = session.settings(main);
        let mut flags =
            command.as_ref().map_or_else(build::assumed_flags, |command| command.flags.clone());
        flags.standard = settings.standard.map(|it| it as u8).or(flags.standard);
        flags.include_dirs.splice(..0, settings.includes.iter().cloned());
        let made = if command.is_some() || is_embedded {
            &[]
        } else {
            project::makefile::definitions(session.db, main)
        };
        let is_set = |made: &&String| {
            settings.defines.iter().any(|own| own.split('=').next() == made.split('=').next())
        };
        let definitions = made.iter().filter(|made| !is_set(made)).chain(&settings.defines);
        flags.macros.extend(definitions.map(|definition| Macro::define(definition)));
        let content = is_embedded.then(|| session.content(main).ok()).flatten();
        let unit = content.as_ref().and_then(|it| it.hosted()?.embedded.units.get(part));
        flags.switches.extend(unit.filter(|unit| unit.is_fast_math).map(|_| Switch::FastMath));
        let language = match main.extension().and_then(|extension| extension.to_str()) {
            Some("hip") => Language::Hip,
            _ if unit.is_some_and(|it| project::names_only_hip(&scan(&it.text))) => Language::Hip,
            _ if is_embedded => Language::Cuda,
            extension => {
                command.as_ref().and_then(|command| command.language).unwrap_or_else(|| {
                    let is_hip =
                        extension != Some("cu") && project::includes_only_hip(session.db, main);
                    if is_hip { Language::Hip } else { Language::Cuda }
                })
            }
        };
        let target = target.with_wavefront64(flags.switches.contains(&Switch::Wavefront64));
        let built = command.as_ref().map_or(&[][..], |command| &command.targets);
        build::adapt(&mut flags, built, target, language);
        Self { main: main.clone(), part, target, language, flags: Arc::new(flags), command }
    }

    /// Whether it stands in a file of another language. No compiler reads it, and no unit links with it.
    pub fn is_embedded(&self) -> bool {
        HostLanguage::of(&self.main).is_some()
    }

    /// What tells units apart within one check.
    pub fn id(&self) -> UnitId {
        (self.main.clone(), self.part, self.target)
    }

    /// Drops the cached text of the main file, unless other units stand in it too.
    pub fn release(&self, session: Session<'_>) {
        if !self.is_embedded() {
            files::release(session.db, &self.main);
        }
    }

    /// The text that the preprocessor starts from.
    pub fn source(&self, session: Session<'_>) -> Result<Arc<SourceFile>, String> {
        let content = session.content(&self.main)?;
        let source = content.hosted().map_or(Some(&content.source), |it| it.sources.get(self.part));
        source.cloned().ok_or_else(|| "it changed while it was analysed".to_owned())
    }

    /// Whether the settings or the build name the targets.
    pub fn has_stated_target(&self, session: Session<'_>) -> bool {
        let mut built = self.command.iter().flat_map(|command| &command.targets);
        !session.settings(&self.main).targets.is_empty()
            || built.any(|built| built.arch.parse::<Target>().is_ok())
    }
}
