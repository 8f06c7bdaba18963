//! The salsa database: its inputs, and the state that all its handles share.
//!
//! Inputs are made on first use, so nothing is read or even listed unless a request needs it. What
//! lies on disk is more durable than a buffer: a keystroke never revisits the project's index.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_syntax::Frontend;
use salsa::Durability;

use crate::inputs::files::{Content, FileStore, Stamp};
use crate::inputs::settings::Overrides;

#[salsa::input(singleton)]
pub(crate) struct Configuration {
    pub overrides: Arc<Overrides>,
    pub roots: Vec<PathBuf>,
}

/// Any path that something asked about: a file, a folder, or nothing at all.
#[salsa::input]
pub(crate) struct File {
    pub path: Arc<Path>,
    pub buffer: Option<Arc<Content>>,
    #[returns(copy)]
    pub stamp: Stamp,
}

/// The source files below a folder, down to some depth.
#[salsa::input]
pub(crate) struct Tree {
    pub files: Vec<Arc<Path>>,
}

/// Where the `compile_commands.json` for a folder is.
#[salsa::input]
pub(crate) struct DatabaseLocation {
    pub path: Option<PathBuf>,
}

pub(crate) struct Shared {
    pub files: FileStore,
    pub frontend: Frontend,
}

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    shared: Arc<Shared>,
}

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    fn shared(&self) -> &Arc<Shared>;

    /// Another handle, for another thread.
    fn fork(&self) -> Database;
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn shared(&self) -> &Arc<Shared> {
        &self.shared
    }

    fn fork(&self) -> Database {
        self.clone()
    }
}

pub(crate) type Observer = Box<dyn Fn(salsa::Event) + Send + Sync>;

impl Database {
    pub fn new(overrides: Overrides, observer: Option<Observer>) -> Self {
        let shared =
            Shared { files: FileStore::default(), frontend: Frontend::new(gpulint_cuda::PRELUDE) };
        let db = Self { storage: salsa::Storage::new(observer), shared: Arc::new(shared) };
        let configuration = Configuration::builder(Arc::new(overrides), Vec::new());
        let _ = configuration.durability(Durability::HIGH).new(&db);
        db
    }
}
