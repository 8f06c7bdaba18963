//! Which open file each piece of compiled evidence was made for.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use gpulint_evidence::{CachedPython, CachedUnit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::CompileResult;
use crate::inputs::{Db, UnitSpec, lock};

/// It reads no input, so it runs once for each database.
#[salsa::tracked(no_eq)]
fn shared(_db: &dyn Db) -> Mutex<CompiledCache> {
    Mutex::default()
}

/// Evidence stays for as long as a file that it was made for is open.
#[derive(Default)]
pub(crate) struct CompiledCache {
    units: FxHashMap<UnitSpec, Arc<CachedUnit>>,
    files: FxHashMap<Arc<Path>, CachedFile>,
}

/// What the jobs of one open file gave.
#[derive(Default)]
struct CachedFile {
    /// A hash of all that its last job depended on.
    stamp: Option<u64>,
    units: FxHashSet<UnitSpec>,
    python: Option<CachedPython>,
}

impl CompiledCache {
    pub fn of(db: &dyn Db) -> MutexGuard<'_, Self> {
        lock(shared(db))
    }

    pub fn stamp(&self, path: &Path) -> Option<u64> {
        self.files.get(path)?.stamp
    }

    pub fn of_unit(&self, spec: &UnitSpec) -> Option<Arc<CachedUnit>> {
        self.units.get(spec).cloned()
    }

    /// Returns the files whose evidence is not what it was.
    pub fn add(
        &mut self,
        CompileResult { path, stamp, units, python }: CompileResult,
    ) -> Vec<Arc<Path>> {
        let file = self.files.entry(path.clone()).or_default();
        let mains = units.iter().map(|(spec, _)| spec.main.clone());
        let changed = mains.chain([path]).filter(|_| file.stamp != Some(stamp)).collect();
        (file.stamp, file.python) = (Some(stamp), python);
        file.units.extend(units.iter().map(|(spec, _)| spec.clone()));
        for (spec, mut unit) in units {
            unit.keep_other_instances(&self.of_unit(&spec).unwrap_or_default());
            self.units.insert(spec, Arc::new(unit));
        }
        changed
    }

    pub fn of_python(&self, path: &Path) -> Option<&CachedPython> {
        self.files.get(path)?.python.as_ref()
    }

    /// Returns the files that lose their evidence.
    pub fn forget(&mut self, closed: &Path) -> Vec<Arc<Path>> {
        self.files.remove(closed);
        let is_unused =
            |spec: &UnitSpec, _: &mut _| !self.files.values().any(|file| file.units.contains(spec));
        self.units.extract_if(is_unused).map(|(spec, _)| spec.main).collect()
    }
}
