//! Summaries each unit once for all the inputs that need it, with the calls that other units make to it.
//!
//! A unit's callers are found from the unit alone, so it is read in the same way whichever input led
//! to it.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use gpulint_ir::Name;
use gpulint_warp::OutsideCall;
use rustc_hash::FxHashMap;

use super::MOST_NEIGHBOURS;
use crate::frontend::{InstanceKey, LoweredUnit, Reach, UnitSummary};
use crate::inputs::project::{Index, IndexedFile, closeness, is_header};
use crate::inputs::{Db, Mode, Session, UnitId, UnitSpec, lock};

/// The units that a chain of calls may pass through on its way to a launch.
const LONGEST_CALL_CHAIN: usize = 3;

/// What other units pass to a unit's entries.
#[derive(Default)]
pub(super) struct Callers {
    pub calls: Vec<OutsideCall>,
    /// The units that were asked.
    pub summaries: Vec<Arc<UnitSummary>>,
}

type Key = (UnitId, Vec<OutsideCall>);

fn key(spec: &UnitSpec, calls: &[OutsideCall]) -> Key {
    (spec.id(), calls.to_vec())
}

#[derive(Default)]
pub(super) struct Summaries {
    summaries: Mutex<FxHashMap<Key, Arc<OnceLock<Arc<UnitSummary>>>>>,
    /// Outside an editor: as much of each reading as the second pass needs.
    lowered_units: Mutex<FxHashMap<Key, LoweredUnit>>,
    /// By unit, least reach and length of the chain.
    callers: Mutex<FxHashMap<(Key, Reach, usize), Arc<Callers>>>,
}

#[salsa::interned(revisions = 8)]
struct SummaryKey<'db> {
    spec: UnitSpec,
    callers: Vec<OutsideCall>,
}

/// Keeps the summaries of an open file's neighbours, which its keystrokes do not change.
#[salsa::tracked(returns(clone))]
fn summary_of<'db>(db: &'db dyn Db, key: SummaryKey<'db>) -> Arc<UnitSummary> {
    LoweredUnit::new(Session::in_query(db), key.spec(db), key.callers(db), |_| Vec::new()).summary
}

impl Summaries {
    /// Reads a unit together with the instances that `choose` expects to be wanted.
    pub fn read_whole(
        &self,
        session: Session<'_>,
        spec: &UnitSpec,
        choose: impl FnOnce(&Arc<UnitSummary>) -> Vec<InstanceKey>,
    ) {
        let lowered_unit = LoweredUnit::new(session, spec, &[], choose);
        lock(&self.summaries).insert(key(spec, &[]), Arc::new(lowered_unit.summary.clone().into()));
        lock(&self.lowered_units).insert(key(spec, &[]), lowered_unit);
    }

    pub fn take_lowered(&self, spec: &UnitSpec, calls: &[OutsideCall]) -> Option<LoweredUnit> {
        lock(&self.lowered_units).remove(&key(spec, calls))
    }

    pub fn get(
        &self,
        session: Session<'_>,
        spec: &UnitSpec,
        calls: &[OutsideCall],
    ) -> Arc<UnitSummary> {
        let slot = lock(&self.summaries).entry(key(spec, calls)).or_default().clone();
        slot.get_or_init(|| self.read(session, spec, calls)).clone()
    }

    fn read(
        &self,
        session: Session<'_>,
        spec: &UnitSpec,
        calls: &[OutsideCall],
    ) -> Arc<UnitSummary> {
        let whole = |key: &Key, lowered_unit: &mut LoweredUnit| {
            !lowered_unit.is_shrunk && key.0 == spec.id()
        };
        let whole = lock(&self.lowered_units).extract_if(whole).next();
        let lowered_unit = match whole {
            Some((_, mut lowered_unit)) => {
                lowered_unit.run_host(session, spec, calls);
                lowered_unit
            }
            None if session.mode == Mode::Query => {
                return summary_of(session.db, SummaryKey::new(session.db, spec, calls.to_vec()));
            }
            None => {
                let mut lowered_unit = LoweredUnit::new(session, spec, calls, |_| Vec::new());
                lowered_unit.shrink();
                spec.release(session);
                lowered_unit
            }
        };
        let summary = lowered_unit.summary.clone();
        lock(&self.lowered_units).insert(key(spec, calls), lowered_unit);
        summary
    }

    /// A unit's summary under its callers. Their own callers are followed while a block is unknown.
    pub fn called(
        &self,
        session: Session<'_>,
        spec: &UnitSpec,
    ) -> (Arc<UnitSummary>, Arc<Callers>) {
        let mut length = 1;
        loop {
            let callers = self.callers(session, spec, Reach::Nowhere, length);
            let summary = self.get(session, spec, &callers.calls);
            let lacks_block = summary.entries.iter().any(|(_, reach)| *reach == Reach::Project);
            if !lacks_block || callers.summaries.is_empty() || length == LONGEST_CALL_CHAIN {
                return (summary, callers);
            }
            length += 1;
        }
    }

    /// The calls that reach a unit through chains of up to `length` units.
    fn callers(
        &self,
        session: Session<'_>,
        spec: &UnitSpec,
        least: Reach,
        length: usize,
    ) -> Arc<Callers> {
        if length == 0 || spec.is_embedded() {
            return Arc::default();
        }
        let key = (key(spec, &[]), least, length);
        let known = lock(&self.callers).get(&key).cloned();
        known.unwrap_or_else(|| {
            let callers = Arc::new(self.find_callers(session, spec, least, length));
            lock(&self.callers).insert(key, callers.clone());
            callers
        })
    }

    fn find_callers(
        &self,
        session: Session<'_>,
        spec: &UnitSpec,
        least: Reach,
        length: usize,
    ) -> Callers {
        let summary = self.get(session, spec, &[]);
        let entries = summary.entries.iter().map(|(name, reach)| (name, least.max(*reach)));
        let (names, reaches): (Vec<&Name>, Vec<Reach>) =
            entries.filter(|(_, reach)| *reach > Reach::Nowhere).unzip();
        let Some(reach) = reaches.into_iter().max() else { return Callers::default() };
        let test = |file: &IndexedFile| {
            !is_header(file.path)
                && names.iter().any(|name| file.mentions(name))
                && summary.reads.binary_search(file.path).is_err()
        };
        let mut found = match reach {
            Reach::Folder => Index::of_folder(session, &spec.main).find(test),
            _ => Vec::new(),
        };
        if found.is_empty() {
            found = Index::of_project(session, &spec.main).find(test);
        }
        let mut all = Callers::default();
        let each = session.map(found.iter().take(MOST_NEIGHBOURS), |session, main| {
            let caller = UnitSpec::new(session, main, spec.target);
            let further = self.callers(session, &caller, Reach::Project, length - 1);
            (main, self.get(session, &caller, &further.calls), further)
        });
        for (main, caller, further) in each {
            // Sibling programs define the same names, and a call means the nearest definition.
            let is_nearer = |other: &&Arc<Path>| {
                *other != main && closeness(other, main) > closeness(&spec.main, main)
            };
            let rivals = found.iter().filter(is_nearer).take(MOST_NEIGHBOURS);
            let rivals: Vec<_> = rivals
                .map(|rival| self.get(session, &UnitSpec::new(session, rival, spec.target), &[]))
                .collect();
            for call in caller.calls.iter().filter(|call| names.contains(&&call.name)) {
                let mut taken = rivals.iter().flat_map(|rival| &rival.entries);
                if !taken.any(|(name, _)| *name == call.name) && !all.calls.contains(call) {
                    all.calls.push(call.clone());
                }
            }
            all.summaries.extend(further.summaries.iter().cloned().chain(rivals).chain([caller]));
        }
        all
    }
}
