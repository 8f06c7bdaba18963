//! The owner of the database, which takes changes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use gpulint_toolchain::Cancellation;
use salsa::Setter;

use crate::Snapshot;
use crate::evaluate::{CompileResult, CompiledCache};
use crate::frontend::Memos;
use crate::inputs::files::{Change, Content, DiskProbe};
use crate::inputs::settings::Overrides;
use crate::inputs::{Configuration, Database, Observer, files, lock};

/// Takes changes. Each one cancels the snapshots that exist and **waits until they are dropped**,
/// so a thread must not hold a snapshot while it changes the engine. All paths are absolute.
pub struct Engine {
    pub(crate) db: Database,
    /// Through these a change also stops the compilers that snapshots are waiting for.
    snapshots: Mutex<Vec<Weak<Cancellation>>>,
}

impl Engine {
    pub fn new(overrides: Overrides) -> Self {
        Self::observed(overrides, None)
    }

    pub(crate) fn observed(overrides: Overrides, observer: Option<Observer>) -> Self {
        Self { db: Database::new(overrides, observer), snapshots: Mutex::default() }
    }

    /// The database, for a change.
    pub(crate) fn change(&mut self) -> &mut Database {
        let snapshots = std::mem::take(&mut *lock(&self.snapshots));
        snapshots.iter().filter_map(Weak::upgrade).for_each(|snapshot| snapshot.cancel());
        &mut self.db
    }

    pub fn set_overrides(&mut self, overrides: Overrides) {
        let configuration = Configuration::get(&self.db);
        if **configuration.overrides(&self.db) != overrides {
            configuration.set_overrides(self.change()).to(Arc::new(overrides));
        }
    }

    /// The folders that the user opened or named. They bound the project of a file that lies in no
    /// repository.
    pub fn set_roots(&mut self, roots: Vec<PathBuf>) {
        Configuration::get(&self.db).set_roots(self.change()).to(roots);
    }

    /// Text that stands in for the file at `path`, which need not exist: a buffer, or stdin.
    pub fn set_buffer(&mut self, path: &Path, text: Arc<str>) {
        let file = files::file(&self.db, path);
        if file.buffer(&self.db).as_ref().is_none_or(|old| old.source.text != text) {
            let content = Content::new(file.path(&self.db).clone(), text);
            file.set_buffer(self.change()).to(Some(content));
        }
    }

    pub fn close_buffer(&mut self, path: &Path) {
        let file = files::file(&self.db, path);
        file.set_buffer(self.change()).to(None);
        Memos::of(&self.db).forget(path);
        CompiledCache::of(&self.db).forget(path);
        // It may have been saved in the meantime.
        Change::File(file).apply(self.change());
    }

    /// A source file, a setting, a compile database or a folder was written, made or removed.
    pub fn file_changed(&mut self, path: &Path) {
        self.apply(Change::around(&self.db, path));
    }

    /// Some files were rewritten, and none was made or removed.
    pub fn files_changed<'p>(&mut self, paths: impl Iterator<Item = &'p Path>) {
        self.apply(paths.map(|path| Change::File(files::file(&self.db, path))).collect());
    }

    /// Looks again at everything that was read from disk. Returns whether anything changed; if not,
    /// it cancels nothing.
    pub fn refresh(&mut self) -> bool {
        self.apply(Change::all(&self.db))
    }

    /// Keeps a job's evidence for every kernel that has not changed since. Returns whether the open
    /// files should be checked again.
    pub fn accept(&mut self, result: CompileResult) -> bool {
        CompiledCache::of(&self.db).add(result)
    }

    pub fn disk_probe(&self) -> DiskProbe {
        DiskProbe::new(&self.db)
    }

    fn apply(&mut self, changes: Vec<Change>) -> bool {
        let has_changes = !changes.is_empty();
        changes.into_iter().for_each(|change| change.apply(self.change()));
        has_changes
    }

    pub fn snapshot(&self) -> Snapshot {
        let cancellation = Arc::default();
        let mut snapshots = lock(&self.snapshots);
        snapshots.retain(|snapshot| snapshot.strong_count() > 0);
        snapshots.push(Arc::downgrade(&cancellation));
        Snapshot::new(self.db.clone(), cancellation)
    }
}
