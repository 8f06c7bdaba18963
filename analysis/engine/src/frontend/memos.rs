//! The front end's memos for the units that an editor read last.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, Mutex};

use clru::CLruCache;
use gpulint_cuda::{Memo, Sema};
use gpulint_syntax::Pass;

use crate::inputs::{Db, Mode, Session, UnitSpec, lock};

const MOST_UNITS: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// Each pass has a lock of its own, since the host pass is read while the device pass is open.
#[derive(Default)]
struct Passes {
    device: Mutex<Memo>,
    host: Mutex<Memo>,
}

pub(crate) struct Memos(Mutex<CLruCache<UnitSpec, Arc<Passes>>>);

/// It reads no input, so it runs once for each database.
#[salsa::tracked(no_eq)]
fn shared(_db: &dyn Db) -> Memos {
    Memos(Mutex::new(CLruCache::new(MOST_UNITS)))
}

impl Memos {
    pub fn of(db: &dyn Db) -> &Self {
        shared(db)
    }

    fn of_unit(&self, spec: &UnitSpec) -> Arc<Passes> {
        lock(&self.0).put_or_modify(spec.clone(), |_, ()| Arc::default(), |_, _, ()| {}, ()).clone()
    }

    /// Only the file that was opened or edited last keeps its tables.
    fn keep_tables_of(&self, main: &Path) {
        for (_, passes) in lock(&self.0).iter().filter(|(spec, _)| *spec.main != *main) {
            for mut memo in
                [&passes.device, &passes.host].into_iter().filter_map(|it| it.try_lock().ok())
            {
                memo.forget_tables();
            }
        }
    }

    pub fn forget(&self, main: &Path) {
        lock(&self.0).retain(|spec, _| *spec.main != *main);
    }
}

/// Runs `work` on the meaning of a unit, which in an editor starts from that of its last version.
pub(super) fn with_unit<T>(
    session: Session<'_>,
    spec: &UnitSpec,
    pass: Pass,
    syntax: &gpulint_syntax::TranslationUnit,
    work: impl FnOnce(&mut Sema<'_>) -> T,
) -> T {
    if session.mode != Mode::Query {
        return work(&mut Sema::new(syntax));
    }
    let passes = Memos::of(session.db).of_unit(spec);
    let memo = if pass == Pass::Device { &passes.device } else { &passes.host };
    let mut memo = lock(memo);
    let result = memo.read(syntax, work);
    if memo.has_tables() {
        drop(memo);
        Memos::of(session.db).keep_tables_of(&spec.main);
    }
    result
}
