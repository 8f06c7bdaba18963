//! The boundary to the disk.
//!
//! salsa holds only a stamp for each file. The text is cached beside it, so that a check of thousands
//! of files can let go of each one when it is done.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use gpulint_ir::Span;
use gpulint_rules::{Edit, SourceText};
use gpulint_syntax::{Annotation, Encoding, SourceFile, limits};
use gpulint_toolchain::CompileDatabase;
use rustc_hash::FxHashMap;
use salsa::{Durability, Setter};

use super::database::{DatabaseLocation, Tree};
use super::language::{HostLanguage, Hosted};
use crate::inputs::project::Depth;
use crate::inputs::{Database, Db, File, lock, project};

const DISK: Durability = Durability::MEDIUM;

/// Enough of a path's metadata to tell that it changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stamp {
    Missing,
    Folder,
    File {
        modified: Option<SystemTime>,
        bytes: u64,
    },
    /// A pipe or a device, which could block for ever if it were opened.
    Special,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        match std::fs::metadata(path) {
            Err(_) => Self::Missing,
            Ok(data) if data.is_dir() => Self::Folder,
            Ok(data) if data.is_file() => {
                Self::File { modified: data.modified().ok(), bytes: data.len() }
            }
            Ok(_) => Self::Special,
        }
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::File { .. })
    }
}

/// One version of a file's text.
pub(crate) struct Content {
    pub source: Arc<SourceFile>,
    lines: OnceLock<Arc<SourceText>>,
    hosted: OnceLock<Option<Hosted>>,
}

impl Content {
    pub fn new(path: Arc<Path>, text: Arc<str>) -> Arc<Self> {
        Arc::new(Self {
            source: SourceFile::new(path, text),
            lines: OnceLock::new(),
            hosted: OnceLock::new(),
        })
    }

    pub fn text(&self) -> &Arc<SourceText> {
        self.lines.get_or_init(|| {
            let text = self.source.text.clone();
            Arc::new(match self.hosted().filter(|hosted| !hosted.sources.is_empty()) {
                Some(hosted) => SourceText::with_code(text.clone(), &hosted.embedded.masked(&text)),
                None => SourceText::new(text),
            })
        })
    }

    /// `None` for C++.
    pub fn hosted(&self) -> Option<&Hosted> {
        let read = || Some(HostLanguage::of(&self.source.path)?.read(&self.source));
        self.hosted.get_or_init(read).as_ref()
    }

    /// The `gpulint:` comments, in order.
    pub fn annotations(&self) -> &[Annotation] {
        self.hosted().map_or_else(|| self.source.annotations(), |hosted| &hosted.annotations)
    }

    /// Whether an edit would mean what it says. Inside a string of another language it may not.
    pub fn can_spell(&self, edit: &Edit) -> bool {
        self.hosted()
            .is_none_or(|it| it.embedded.can_spell(&self.text().range(&edit.span), &edit.text))
    }

    /// Whether a span lies in a unit of which some text is known only at run time.
    pub fn is_partly_unknown(&self, span: &Span) -> bool {
        self.hosted()
            .is_some_and(|it| it.embedded.is_partly_unknown(self.text().offset(span.start)))
    }
}

/// The text of a file on disk, or why there is none.
pub(crate) fn read_text(path: &Path) -> Result<(String, Encoding), String> {
    let describe = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::NotFound => "no such file or folder".to_owned(),
        kind => format!("cannot be read: {kind}"),
    };
    let data = std::fs::metadata(path).map_err(describe)?;
    if !data.is_file() {
        return Err("not a regular file".to_owned());
    }
    if data.len() > limits::FILE_BYTES as u64 {
        return Err(format!("larger than {} MB", limits::FILE_BYTES >> 20));
    }
    gpulint_syntax::decode(&std::fs::read(path).map_err(describe)?)
}

pub(crate) type Loaded = Result<Arc<Content>, String>;

#[derive(Default)]
pub(crate) struct FileStore {
    files: Mutex<FxHashMap<Arc<Path>, File>>,
    contents: Mutex<FxHashMap<File, Arc<OnceLock<Loaded>>>>,
    trees: Mutex<FxHashMap<(PathBuf, Depth), Tree>>,
    databases: Mutex<FxHashMap<PathBuf, DatabaseLocation>>,
}

pub(crate) fn file(db: &dyn Db, path: &Path) -> File {
    let mut files = lock(&db.shared().files.files);
    if let Some(&file) = files.get(path) {
        return file;
    }
    let path: Arc<Path> = path.into();
    let builder = File::builder(path.clone(), None, Stamp::of(&path));
    let file = builder.path_durability(Durability::HIGH).stamp_durability(DISK).new(db);
    files.insert(path, file);
    file
}

/// Every path that something has asked about.
pub(crate) fn known(db: &dyn Db) -> Vec<(Arc<Path>, Stamp)> {
    let files = lock(&db.shared().files.files).clone();
    files.into_iter().map(|(path, file)| (path, file.stamp(db))).collect()
}

pub(crate) fn buffers(db: &dyn Db) -> Vec<Arc<Content>> {
    let files: Vec<File> = lock(&db.shared().files.files).values().copied().collect();
    files.into_iter().filter_map(|file| file.buffer(db).clone()).collect()
}

pub(crate) fn stamp(db: &dyn Db, path: &Path) -> Stamp {
    file(db, path).stamp(db)
}

/// Whether there is a buffer or a regular file at a path.
pub(crate) fn exists(db: &dyn Db, path: &Path) -> bool {
    let file = file(db, path);
    file.buffer(db).is_some() || file.stamp(db).is_file()
}

/// A file's buffer, or else its text on disk.
pub(crate) fn content(db: &dyn Db, path: &Path) -> Loaded {
    let file = file(db, path);
    if let Some(buffer) = file.buffer(db) {
        return Ok(buffer.clone());
    }
    // Reading the stamp is what makes the calling query depend on the disk.
    file.stamp(db);
    let path = file.path(db);
    let slot = lock(&db.shared().files.contents).entry(file).or_default().clone();
    let load = || Ok(Content::new(path.clone(), read_text(path)?.0.into()));
    slot.get_or_init(load).clone()
}

/// Drops the cached text of a file. It is read again if it is needed again.
pub(crate) fn release(db: &dyn Db, path: &Path) {
    let file = file(db, path);
    lock(&db.shared().files.contents).remove(&file);
}

pub(crate) fn tree(db: &dyn Db, folder: &Path, depth: Depth) -> Tree {
    *lock(&db.shared().files.trees)
        .entry((folder.to_owned(), depth))
        .or_insert_with(|| Tree::builder(project::list(folder, depth)).durability(DISK).new(db))
}

pub(crate) fn compile_database_near<'db>(db: &'db dyn Db, folder: &Path) -> Option<&'db Path> {
    let location =
        *lock(&db.shared().files.databases).entry(folder.to_owned()).or_insert_with(|| {
            DatabaseLocation::builder(CompileDatabase::find(folder)).durability(DISK).new(db)
        });
    location.path(db).as_deref()
}

/// A copy of what is known of the disk. Comparing it walks the project, but needs no database, so
/// that it can run on any thread without holding up a change.
pub struct DiskProbe {
    files: Vec<(Arc<Path>, Stamp)>,
    trees: Vec<(PathBuf, Depth, Vec<Arc<Path>>)>,
    databases: Vec<(PathBuf, Option<PathBuf>)>,
}

impl DiskProbe {
    pub(crate) fn new(db: &Database) -> Self {
        let store = &db.shared().files;
        let trees = lock(&store.trees).clone().into_iter();
        let databases = lock(&store.databases).clone().into_iter();
        Self {
            files: known(db),
            trees: trees
                .map(|((folder, depth), it)| (folder, depth, it.files(db).clone()))
                .collect(),
            databases: databases.map(|(folder, it)| (folder, it.path(db).clone())).collect(),
        }
    }

    /// Whether `Engine::refresh` would find a change.
    pub fn has_changed(&self) -> bool {
        self.files.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
            || self.databases.iter().any(|(folder, found)| CompileDatabase::find(folder) != *found)
            || self
                .trees
                .iter()
                .any(|(folder, depth, files)| project::list(folder, *depth) != *files)
    }
}

/// An input that no longer matches the disk.
pub(crate) enum Change {
    File(File),
    Tree(Tree, Vec<Arc<Path>>),
    Database(DatabaseLocation, Option<PathBuf>),
}

impl Change {
    /// Every difference between the inputs and the disk.
    pub fn all(db: &Database) -> Vec<Self> {
        let files: Vec<File> = lock(&db.shared().files.files).values().copied().collect();
        let stale = files.into_iter().filter(|file| file.stamp(db) != Stamp::of(file.path(db)));
        stale.map(Self::File).chain(Self::of_folders(db, |_, _| true)).collect()
    }

    /// What follows from a change to one path. Its own stamp is not trusted, as two writes can fall
    /// into one tick of the file system's clock.
    pub fn around(db: &Database, path: &Path) -> Vec<Self> {
        let files: Vec<File> = lock(&db.shared().files.files).values().copied().collect();
        let touched = files.into_iter().filter(|file| file.path(db).starts_with(path));
        let was_only_edited = |listed: &[Arc<Path>]| {
            path.is_file() && listed.binary_search_by(|each| (**each).cmp(path)).is_ok()
        };
        let lists_again = |folder: &Path, listed: &[Arc<Path>]| {
            path.starts_with(folder) && !was_only_edited(listed)
        };
        touched.map(Self::File).chain(Self::of_folders(db, lists_again)).collect()
    }

    fn of_folders(db: &Database, lists_again: impl Fn(&Path, &[Arc<Path>]) -> bool) -> Vec<Self> {
        let store = &db.shared().files;
        let (trees, databases) = (lock(&store.trees).clone(), lock(&store.databases).clone());
        let trees = trees.into_iter().filter_map(|((folder, depth), tree)| {
            let listed =
                lists_again(&folder, tree.files(db)).then(|| project::list(&folder, depth))?;
            (listed != *tree.files(db)).then_some(Self::Tree(tree, listed))
        });
        let databases = databases.into_iter().filter_map(|(folder, location)| {
            let found = CompileDatabase::find(&folder);
            (found != *location.path(db)).then_some(Self::Database(location, found))
        });
        trees.chain(databases).collect()
    }

    pub fn apply(self, db: &mut Database) {
        match self {
            Self::File(file) => {
                let stamp = Stamp::of(file.path(db));
                file.set_stamp(db).to(stamp);
                lock(&db.shared().files.contents).remove(&file);
            }
            Self::Tree(tree, files) => drop(tree.set_files(db).to(files)),
            Self::Database(location, path) => drop(location.set_path(db).to(path)),
        }
    }
}
