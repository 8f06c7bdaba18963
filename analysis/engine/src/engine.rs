//! The owner of the database, which takes changes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use gpulint_toolchain::Cancellation;
use salsa::Setter;

use crate::evaluate::{CompileResult, CompiledCache};
use crate::frontend::Memos;
use crate::inputs::files::{Change, Content, DiskProbe, Stamp};
use crate::inputs::settings::Overrides;
use crate::inputs::{Configuration, Database, File, Observer, files, lock, project};
use crate::{Impact, Snapshot};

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
    pub fn set_buffer(&mut self, path: &Path, text: Arc<str>) -> Impact {
        let (file, before) = (files::file(&self.db, path), self.text(path));
        if file.buffer(&self.db).is_none() || before.as_ref() != Some(&text) {
            let content = Content::new(file.path(&self.db).clone(), text);
            file.set_buffer(self.change()).to(Some(content));
        }
        self.impact_of_text(path, before)
    }

    pub fn close_buffer(&mut self, path: &Path) -> Impact {
        let (file, before) = (files::file(&self.db, path), self.text(path));
        file.set_buffer(self.change()).to(None);
        Memos::of(&self.db).forget(path);
        let evidence = Impact::of_files(CompiledCache::of(&self.db).forget(path));
        // It may have been saved in the meantime.
        let is_saved = file.stamp(&self.db) != Stamp::of(path);
        Change::File(file).apply(self.change());
        if is_saved {
            Impact::unbounded()
        } else {
            evidence.with(self.impact_of_text(path, before))
        }
    }

    fn text(&self, path: &Path) -> Option<Arc<str>> {
        files::content(&self.db, path).ok().map(|content| content.source.text.clone())
    }

    fn impact_of_text(&self, path: &Path, before: Option<Arc<str>>) -> Impact {
        match (before, self.text(path)) {
            (before, now) if before == now => Impact::default(),
            (Some(_), Some(_)) => Impact::of_files([path.into()]),
            _ => Impact::unbounded(),
        }
    }

    /// Lets go of all that was worked out, apart from compiled evidence.
    pub fn forget_results(&mut self) {
        let old = &*self.change();
        let configuration = Configuration::get(old);
        let mut fresh = Self::new(Overrides::clone(configuration.overrides(old)));
        fresh.set_roots(configuration.roots(old).clone());
        for buffer in files::buffers(old) {
            files::file(&fresh.db, &buffer.source.path).set_buffer(&mut fresh.db).to(Some(buffer));
        }
        *CompiledCache::of(&fresh.db) = std::mem::take(&mut CompiledCache::of(old));
        *self = fresh;
        gpulint_syntax::forget_parses();
    }

    /// A source file, a setting, a compile database or a folder was written, made or removed.
    pub fn file_changed(&mut self, path: &Path) -> Impact {
        self.apply(Change::around(&self.db, path))
    }

    /// Some files were rewritten, and none was made or removed.
    pub fn files_changed<'p>(&mut self, paths: impl Iterator<Item = &'p Path>) {
        self.apply(paths.map(|path| Change::File(files::file(&self.db, path))).collect());
    }

    /// Looks again at everything that was read from disk. If nothing changed, it cancels nothing.
    pub fn refresh(&mut self) -> Impact {
        self.apply(Change::all(&self.db))
    }

    /// Keeps a job's evidence for every kernel that has not changed since.
    pub fn accept(&mut self, result: CompileResult) -> Impact {
        Impact::of_files(CompiledCache::of(&self.db).add(result))
    }

    pub fn disk_probe(&self) -> DiskProbe {
        DiskProbe::new(&self.db)
    }

    fn apply(&mut self, changes: Vec<Change>) -> Impact {
        let mut impact = Impact::default();
        for change in changes {
            let outline = |db: &Database, file: File| {
                let is_source = project::is_source(file.path(db)) && file.stamp(db).is_file();
                is_source.then(|| project::scan(db, file).clone())
            };
            let before = match change {
                Change::File(file) => outline(&self.db, file).map(|outline| (file, outline)),
                _ => None,
            };
            change.apply(self.change());
            let db = &self.db;
            match before {
                Some((file, before)) if outline(db, file).as_ref() == Some(&before) => {
                    impact.add_rewritten(file.path(db).clone(), project::words(db, file).clone())
                }
                _ => impact = Impact::unbounded(),
            }
        }
        impact
    }

    pub fn snapshot(&self) -> Snapshot {
        let cancellation = Arc::default();
        let mut snapshots = lock(&self.snapshots);
        snapshots.retain(|snapshot| snapshot.strong_count() > 0);
        snapshots.push(Arc::downgrade(&cancellation));
        Snapshot::new(self.db.clone(), cancellation)
    }
}
