//! What each file of a project includes and names, as it stands on disk.

use std::path::Path;
use std::sync::Arc;

use gpulint_syntax::{HeaderIndex, IncludeGraph, Scan, WordFilter};

use super::{Depth, closeness, tree_around};
use crate::inputs::database::Tree;
use crate::inputs::{Db, File, Session, files, folder_of};

pub(super) fn text_on_disk(db: &dyn Db, file: File) -> Option<String> {
    let text = file.stamp(db).is_file().then(|| files::read_text(file.path(db)).ok());
    text.flatten().map(|(text, _)| text)
}

#[salsa::tracked]
pub(crate) fn scan(db: &dyn Db, file: File) -> Scan {
    gpulint_syntax::scan(&text_on_disk(db, file).unwrap_or_default())
}

#[salsa::tracked]
pub(crate) fn words(db: &dyn Db, file: File) -> WordFilter {
    WordFilter::of(&text_on_disk(db, file).unwrap_or_default())
}

/// A file that a search looks at. It is read only when it is first asked about.
pub(crate) struct IndexedFile<'a> {
    pub path: &'a Arc<Path>,
    db: &'a dyn Db,
    file: File,
}

impl IndexedFile<'_> {
    pub fn scan(&self) -> &Scan {
        scan(self.db, self.file)
    }

    /// Whether the last part of a qualified name stands in it. A rare wrong yes only costs time.
    pub fn mentions(&self, name: &str) -> bool {
        words(self.db, self.file).may_hold(name.rsplit("::").next().unwrap_or(name))
    }
}

pub(super) fn has_device_code(db: &dyn Db, path: &Path) -> bool {
    let scan = scan(db, files::file(db, path));
    scan.has_kernel || scan.has_launch
}

/// Whether a file includes HIP's headers and none of CUDA's.
pub(crate) fn includes_only_hip(db: &dyn Db, path: &Path) -> bool {
    names_only_hip(scan(db, files::file(db, path)))
}

pub(crate) fn names_only_hip(scan: &Scan) -> bool {
    let any_under = |start: &str| scan.includes.iter().any(|header| header.starts_with(start));
    any_under("hip/") && !any_under("cuda")
}

/// The files of a tree, as inputs.
#[salsa::tracked]
fn members(db: &dyn Db, tree: Tree) -> Vec<File> {
    tree.files(db).iter().map(|path| files::file(db, path)).collect()
}

#[salsa::tracked(no_eq)]
pub(super) fn headers(db: &dyn Db, tree: Tree) -> HeaderIndex {
    HeaderIndex::new(tree.files(db).iter().map(|path| &**path))
}

#[salsa::tracked]
fn include_graph(db: &dyn Db, tree: Tree) -> IncludeGraph {
    let scans = members(db, tree).iter().map(|&file| (&**file.path(db), scan(db, file)));
    IncludeGraph::new(headers(db, tree), scans)
}

/// The files around one file.
#[derive(Clone, Copy)]
pub(crate) struct Index<'a> {
    db: &'a dyn Db,
    tree: Tree,
    origin: &'a Path,
}

impl<'a> Index<'a> {
    pub fn of_project(session: Session<'a>, origin: &'a Path) -> Self {
        Self { db: session.db, tree: tree_around(session.db, origin), origin }
    }

    pub fn of_folder(session: Session<'a>, origin: &'a Path) -> Self {
        let tree = files::tree(session.db, folder_of(origin), Depth::Flat);
        Self { db: session.db, tree, origin }
    }

    pub fn files(&self) -> &'a [Arc<Path>] {
        self.tree.files(self.db)
    }

    /// The files that include the origin, directly or not: one with its name first, then the nearest.
    pub fn includers(&self) -> Vec<Arc<Path>> {
        let mut includers = include_graph(self.db, self.tree).includers(self.origin);
        includers.sort_by_key(|path| path.file_stem() != self.origin.file_stem());
        includers.into_iter().map(Arc::from).collect()
    }

    /// The files that pass a test, nearest first.
    pub fn find(&self, test: impl Fn(&IndexedFile) -> bool) -> Vec<Arc<Path>> {
        let Self { db, tree, origin } = *self;
        let files = self.files().iter().zip(members(db, tree));
        let passing = files.filter(|&(path, &file)| test(&IndexedFile { path, db, file }));
        let mut found: Vec<Arc<Path>> = passing.map(|(path, _)| path.clone()).collect();
        found.sort_by_key(|path| std::cmp::Reverse(closeness(path, origin)));
        found
    }
}
