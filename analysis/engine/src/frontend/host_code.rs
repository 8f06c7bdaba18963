//! A unit's host code, and its evaluation, which an editor keeps.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use gpulint_ir::{Lowered, Program};
use gpulint_warp::{HostFacts, OutsideCall};

use super::InstanceKey;
use crate::inputs::{Db, Mode, Session, catch_panic, hash_of};

#[derive(Default)]
pub(crate) struct HostCode {
    pub lowered: Lowered,
    pub facts: Arc<HostFacts>,
    /// For each of the program's `kernels`.
    pub keys: Vec<InstanceKey>,
}

/// A program that is hashed once, however often it is looked up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ProgramKey {
    hash: u64,
    pub program: Arc<Program>,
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

#[salsa::interned(revisions = 8)]
struct HostRun<'db> {
    program: ProgramKey,
    callers: Vec<OutsideCall>,
}

#[salsa::tracked(no_eq, returns(clone))]
fn evaluate_host<'db>(db: &'db dyn Db, run: HostRun<'db>) -> Result<Arc<HostFacts>, String> {
    catch_panic(|| Arc::new(gpulint_warp::evaluate_host(&run.program(db).program, run.callers(db))))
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
        catch_panic(|| Arc::new(gpulint_warp::evaluate_host(program, callers)))
    }
}
