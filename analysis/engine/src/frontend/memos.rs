//! The front end's memos for the units that an editor read last.

use std::path::Path;
use std::sync::{Arc, Mutex};

use gpulint_cuda::{Memo, Unit};
use gpulint_syntax::Pass;

use crate::inputs::{Db, Mode, Session, UnitSpec, lock};

const MOST_UNITS: usize = 16;

/// Each pass has a lock of its own, since the host pass is read while the device pass is open.
#[derive(Default)]
struct Passes {
    device: Mutex<Memo>,
    host: Mutex<Memo>,
}

/// The most recently used comes last.
#[derive(Default)]
pub(crate) struct Memos(Mutex<Vec<(UnitSpec, Arc<Passes>)>>);

/// It reads no input, so it runs once for each database.
#[salsa::tracked(no_eq)]
fn shared(_db: &dyn Db) -> Memos {
    Memos::default()
}

impl Memos {
    pub fn of(db: &dyn Db) -> &Self {
        shared(db)
    }

    fn of_unit(&self, spec: &UnitSpec) -> Arc<Passes> {
        let mut all = lock(&self.0);
        let known = all.iter().position(|(other, _)| other == spec);
        let memo = known.map(|index| all.remove(index).1).unwrap_or_default();
        if all.len() == MOST_UNITS {
            all.remove(0);
        }
        all.push((spec.clone(), memo.clone()));
        memo
    }

    pub fn forget(&self, main: &Path) {
        lock(&self.0).retain(|(spec, _)| *spec.main != *main);
    }
}

/// Runs `work` on the meaning of a unit, which in an editor starts from that of its last version.
pub(super) fn with_unit<T>(
    session: Session<'_>,
    spec: &UnitSpec,
    pass: Pass,
    syntax: &gpulint_syntax::Unit,
    work: impl FnOnce(&mut Unit<'_>) -> T,
) -> T {
    if session.mode != Mode::Query {
        return work(&mut Unit::new(syntax));
    }
    let passes = Memos::of(session.db).of_unit(spec);
    let memo = if pass == Pass::Device { &passes.device } else { &passes.host };
    work(&mut Unit::with_memo(syntax, &mut lock(memo)))
}
