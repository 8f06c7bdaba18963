//! Runs the evaluator, and keeps its results for the editor.
//!
//! A result is keyed on the program itself, which holds no positions. An edit inside one kernel
//! therefore leaves the keys of all others as they were, however far their lines moved.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use gpulint_hardware::Target;
use gpulint_ir::Program;
use gpulint_warp::{HostFacts, KernelFacts, Launch, OutsideCall};

use crate::database::Db;
use crate::session::{Mode, Session, guard};
use crate::unit::hash_of;

/// A program that is hashed once, however often it is looked up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ProgramKey {
    hash: u64,
    program: Arc<Program>,
}

impl ProgramKey {
    pub fn new(program: &Arc<Program>) -> Self {
        Self { hash: hash_of(program), program: program.clone() }
    }
}

impl Hash for ProgramKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

/// salsa reuses the slot of a key that a few edits in a row have not needed, which bounds memory.
/// That holds only for keys that are first made inside a query: see [`retain`].
#[salsa::interned(revisions = 8)]
struct KernelRun<'db> {
    program: ProgramKey,
    launch: Launch,
    #[returns(copy)]
    target: Target,
}

#[salsa::interned(revisions = 8)]
struct HostRun<'db> {
    program: ProgramKey,
    callers: Vec<OutsideCall>,
}

#[salsa::interned(revisions = 8)]
struct Unlaunched<'db> {
    program: ProgramKey,
}

pub(crate) type Evaluated = Result<Arc<KernelFacts>, String>;

#[salsa::tracked(no_eq, returns(clone))]
fn evaluate_kernel<'db>(db: &'db dyn Db, run: KernelRun<'db>) -> Evaluated {
    evaluate(&run.program(db).program, run.launch(db), run.target(db))
}

#[salsa::tracked(no_eq, returns(clone))]
fn evaluate_host<'db>(db: &'db dyn Db, run: HostRun<'db>) -> Result<Arc<HostFacts>, String> {
    guard(|| Arc::new(gpulint_warp::evaluate_host(&run.program(db).program, run.callers(db))))
}

#[salsa::tracked(returns(copy))]
fn assume_block<'db>(db: &'db dyn Db, kernel: Unlaunched<'db>) -> [u32; 3] {
    gpulint_warp::assume_block(&kernel.program(db).program)
}

/// A likely block for a kernel of which no launch is known. Finding it may take several runs.
pub(crate) fn assumed_block(session: Session<'_>, program: &Arc<Program>) -> [u32; 3] {
    if session.mode == Mode::Query {
        assume_block(session.db, Unlaunched::new(session.db, ProgramKey::new(program)))
    } else {
        gpulint_warp::assume_block(program)
    }
}

/// Evaluates without keeping the result.
pub(crate) fn evaluate(program: &Program, launch: &Launch, target: Target) -> Evaluated {
    guard(|| Arc::new(gpulint_warp::evaluate(program, launch, target)))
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

pub(crate) fn host_facts(
    session: Session<'_>,
    program: &Arc<Program>,
    callers: &[OutsideCall],
) -> Result<Arc<HostFacts>, String> {
    if program.entries.is_empty() {
        Ok(Arc::default())
    } else if session.mode == Mode::Query {
        evaluate_host(
            session.db,
            HostRun::new(session.db, ProgramKey::new(program), callers.to_vec()),
        )
    } else {
        guard(|| Arc::new(gpulint_warp::evaluate_host(program, callers)))
    }
}
