//! The units of a file that is open in an editor, whose evaluations are kept between keystrokes.

use std::path::Path;
use std::sync::Arc;

use gpulint_evidence::Preferences;
use gpulint_rules::Analysis;
use rustc_hash::FxHashMap;

use super::{Evaluated, Evaluations, Evaluator, kernels};
use crate::frontend::ProgramKey;
use crate::inputs::project::is_compiled_input;
use crate::inputs::{Db, File, Session, UnitSpec, files};
use crate::lower::{Job, Prepared};
use crate::plan::{Overview, Plan};

/// An open file's units, ready to be evaluated.
pub(crate) struct OpenFile {
    pub overview: Overview,
    pub units: Vec<Prepared>,
    /// By the address of each program.
    keys: FxHashMap<usize, ProgramKey>,
}

/// The limit lets go of the code of files that were closed.
#[salsa::tracked(no_eq, lru = 32)]
fn prepare_open_file(db: &dyn Db, file: File) -> OpenFile {
    let (session, path) = (Session::in_query(db), file.path(db));
    // The keys that this query makes must be no more durable than a buffer, or they would never go.
    file.buffer(db);
    let settings = session.settings(path);
    let inputs = (!settings.excludes(path)
        && (!is_compiled_input(path) || session.embedded_units(path) > 0))
        .then(|| path.clone());
    let Plan { plans, mut overview } = Plan::new(session, inputs.as_slice(), &|_| {});
    overview.problems.errors.extend(settings.error.clone());
    let units = session
        .map(plans, |session, (plan, lowered_unit)| Prepared::new(session, plan, lowered_unit));
    for unit in &units {
        overview.inputs.iter_mut().for_each(|input| input.add_imports(&unit.plan, &unit.imports));
    }
    let mut keys = FxHashMap::default();
    for (spec, jobs) in units.iter().flat_map(|unit| &unit.groups) {
        for Job { instance, variant } in jobs {
            let program = &instance.program;
            let key =
                keys.entry(Arc::as_ptr(program).addr()).or_insert_with(|| ProgramKey::new(program));
            kernels::retain(db, key, &variant.launch, spec.target);
        }
    }
    OpenFile { overview, units, keys }
}

impl OpenFile {
    pub fn of<'db>(session: Session<'db>, path: &Path) -> &'db Self {
        prepare_open_file(session.db, files::file(session.db, path))
    }

    /// The facts of one of this file's jobs.
    pub fn evaluate(&self, session: Session<'_>, job: &Job, spec: &UnitSpec) -> Evaluated {
        let key = &self.keys[&Arc::as_ptr(&job.instance.program).addr()];
        kernels::retained(session.db, key, &job.variant.launch, spec.target)
    }

    /// Each unit that defines kernels of the file, with their analyses from source alone.
    pub fn analyses(&self, session: Session<'_>) -> Vec<(&Prepared, UnitSpec, Vec<Analysis>)> {
        let evaluator: Evaluator<'_> = &|session, job, spec| self.evaluate(session, job, spec);
        let groups = self.units.iter().flat_map(|unit| {
            let specs = unit.groups.iter().map(|(spec, _)| spec.clone());
            specs
                .zip(Evaluations::of(session, unit, evaluator).groups)
                .map(move |(spec, analyses)| (unit, spec, analyses))
        });
        groups.collect()
    }
}
