//! Runs the evaluator, and keeps its results for the editor.
//!
//! A result is keyed on the program itself, which holds no positions. An edit inside one kernel
//! therefore leaves the keys of all others as they were, however far their lines moved.

use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::Program;
use gpulint_rules::{Analysis, Kernel};
use gpulint_warp::{KernelFacts, Launch};

use crate::frontend::ProgramKey;
use crate::inputs::{Db, Session, UnitSpec, catch_panic};
use crate::lower::{Job, Prepared};

/// salsa reuses the slot of a key that a few edits in a row have not needed, which bounds memory.
/// That holds only for keys that are first made inside a query: see [`retain`].
#[salsa::interned(revisions = 8)]
struct KernelRun<'db> {
    program: ProgramKey,
    launch: Launch,
    #[returns(copy)]
    target: Target,
}

pub(crate) type Evaluated = Result<Arc<KernelFacts>, String>;

#[salsa::tracked(no_eq, returns(clone))]
fn evaluate_kernel<'db>(db: &'db dyn Db, key: KernelRun<'db>) -> Evaluated {
    run(&key.program(db).program, key.launch(db), key.target(db))
}

/// Evaluates without keeping the result.
pub(crate) fn evaluate(_: Session<'_>, job: &Job, spec: &UnitSpec) -> Evaluated {
    run(&job.instance.program, &job.variant.launch, spec.target)
}

fn run(program: &Program, launch: &Launch, target: Target) -> Evaluated {
    catch_panic(|| Arc::new(gpulint_warp::evaluate(program, launch, target)))
}

/// Makes the key of an evaluation from inside a query, for [`retained`] to use on any thread.
pub(crate) fn retain(db: &dyn Db, program: &ProgramKey, launch: &Launch, target: Target) {
    KernelRun::new(db, program, launch, target);
}

pub(crate) fn retained(
    db: &dyn Db,
    program: &ProgramKey,
    launch: &Launch,
    target: Target,
) -> Evaluated {
    evaluate_kernel(db, KernelRun::new(db, program, launch, target))
}

/// Gives the facts of a job: by evaluating it, or from what an earlier request kept.
pub(crate) type Evaluator<'a> = &'a (dyn Fn(Session<'_>, &Job, &UnitSpec) -> Evaluated + Sync);

/// The jobs of a unit, evaluated from source.
#[derive(Default)]
pub(crate) struct Evaluations {
    /// One for each of the unit's groups.
    pub groups: Vec<Vec<Analysis>>,
    /// The kernels on which the evaluator panicked, each with the message.
    pub failures: Vec<(Arc<Kernel>, String)>,
}

impl Evaluations {
    pub fn of(session: Session<'_>, prepared: &Prepared, evaluator: Evaluator<'_>) -> Self {
        let mut all = Self::default();
        for (spec, jobs) in &prepared.groups {
            let results = session.map(jobs, |session, job| evaluator(session, job, spec));
            let mut analyses = Vec::new();
            for (Job { instance, variant }, facts) in jobs.iter().zip(results) {
                let (launch, sites) = (variant.launch.clone(), variant.sites.clone());
                match facts {
                    Ok(facts) => analyses.push(Analysis {
                        left_out: variant.left_out.clone(),
                        is_target_assumed: !spec.has_stated_target(session),
                        ..Analysis::new(
                            instance.clone(),
                            spec.target,
                            launch,
                            variant.block_from,
                            sites,
                            facts,
                        )
                    }),
                    Err(cause) => all.failures.push((instance.kernel.clone(), cause)),
                }
            }
            all.groups.push(analyses);
        }
        all
    }
}
