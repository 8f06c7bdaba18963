//! The files around a file: its project's root, the headers in it, and who names what.
//!
//! All of it is lazy. A file that includes nothing unknown and launches its own kernels causes no
//! folder to be listed.

mod index;
mod library;
pub(crate) mod makefile;
mod protected;
mod submodules;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_toolchain::normalize;
pub(crate) use index::{Index, IndexedFile, includes_only_hip, names_only_hip, scan, words};
pub(crate) use library::is_library;
pub(crate) use protected::is_input;
pub(crate) use submodules::{Submodule, submodules};
pub use walk::Inputs;
pub(crate) use walk::{Depth, inputs, list};

use crate::inputs::database::Tree;
use crate::inputs::files::Stamp;
use crate::inputs::{Configuration, Db, File, files, folder_of, settings};

/// Files that stand at the top of a project, and often in its subfolders too.
const BUILD_FILES: [&str; 7] = [
    settings::FILE_NAME,
    "CMakeLists.txt",
    "Makefile",
    "Cargo.toml",
    "setup.py",
    "pyproject.toml",
    "meson.build",
];
/// Build files that do not mark the top of a project.
const OTHER_BUILD_FILES: [&str; 6] =
    ["CMakePresets.json", "GNUmakefile", "makefile", "meson.options", "meson_options.txt", "BUILD"];
/// How far above its root a project may keep its headers, when only a subfolder is known of it.
const LEVELS_ABOVE_ROOT: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    /// `.cu` or `.hip`.
    Device,
    /// C or C++, which may hold device code too.
    Host,
    Header,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        if path.file_stem()?.eq_ignore_ascii_case("makefile") {
            return None;
        }
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "cu" | "hip" => Some(Self::Device),
            "cpp" | "cc" | "cxx" | "c" => Some(Self::Host),
            "cuh" | "h" | "hpp" | "hh" | "hxx" | "inl" | "inc" | "ipp" | "tpp" | "tcc"
            | "cuinl" => Some(Self::Header),
            _ => None,
        }
    }
}

pub fn is_source(path: &Path) -> bool {
    FileKind::of(path).is_some()
}

/// Whether a build system reads the file to work out the compiler's flags.
pub fn is_build_file(path: &Path) -> bool {
    let names = BUILD_FILES.iter().filter(|&&name| name != settings::FILE_NAME);
    names.chain(&OTHER_BUILD_FILES).any(|name| path.ends_with(name))
        || path
            .extension()
            .is_some_and(|own| ["cmake", "mk", "bzl", "bazel"].iter().any(|it| own == *it))
}

pub fn is_header(path: &Path) -> bool {
    FileKind::of(path) == Some(FileKind::Header)
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// Whether a path that the user named is compiled code, or a folder of it, and not source.
pub fn is_compiled_input(path: &Path) -> bool {
    match FileKind::of(path) {
        Some(_) => false,
        None if path.is_dir() => walk::is_triton_cache(path),
        None => {
            has_extension(path, &["py", "ptx", "cubin", "fatbin", "hsaco"])
                || gpulint_toolchain::is_binary(path)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    pub folder: Arc<Path>,
    /// Shallow where nothing marks a project: the folder may be a home or a scratch folder.
    depth: Depth,
}

pub(crate) fn root<'db>(db: &'db dyn Db, folder: &Path) -> &'db Root {
    root_of(db, files::file(db, folder))
}

/// The nearest repository; else the outermost folder that has a build file or that the user opened.
#[salsa::tracked]
fn root_of(db: &dyn Db, folder: File) -> Root {
    let folder = folder.path(db);
    let (home, scratch) = (std::env::home_dir(), std::env::temp_dir());
    let is_shared = |folder: &Path| {
        folder.parent().is_none() || folder == scratch || Some(folder) == home.as_deref()
    };
    let above = || folder.ancestors().take_while(|folder| !is_shared(folder));
    let has = |folder: &Path, name: &str| files::stamp(db, &folder.join(name)) != Stamp::Missing;
    let opened = Configuration::get(db).roots(db);
    let is_marked = |folder: &&Path| {
        opened.iter().any(|root| root == folder) || BUILD_FILES.iter().any(|name| has(folder, name))
    };
    match above().find(|folder| has(folder, ".git")).or_else(|| above().filter(is_marked).last()) {
        Some(root) => Root { folder: root.into(), depth: Depth::Whole },
        None => Root { folder: folder.clone(), depth: Depth::Shallow },
    }
}

fn tree_around(db: &dyn Db, file: &Path) -> Tree {
    let root = root(db, folder_of(file));
    files::tree(db, &root.folder, root.depth)
}

/// Finds a header that no include path holds: in a folder above its includer, or in an `include`
/// folder there, or else wherever the project has a file whose path ends like it.
pub(crate) fn infer_header(db: &dyn Db, includer: &Path, header: &str) -> Option<PathBuf> {
    let root = &root(db, folder_of(includer)).folder;
    let probe = |folder: &Path| {
        let candidates = [folder.join(header), folder.join("include").join(header)];
        candidates.iter().map(|path| normalize(path)).find(|path| files::exists(db, path))
    };
    let mut inside = folder_of(includer).ancestors().take_while(|folder| folder.starts_with(root));
    let is_repository = || files::stamp(db, &root.join(".git")) != Stamp::Missing;
    // `/usr/include` and the like belong to the system.
    let outside = root.ancestors().skip(1).take(LEVELS_ABOVE_ROOT);
    let mut outside = outside.filter(|folder| folder.components().count() > 2);
    let in_index = || index::headers(db, tree_around(db, includer)).find(includer, header);
    inside
        .find_map(probe)
        .or_else(|| in_index().map(Path::to_owned))
        .or_else(|| if is_repository() { None } else { outside.find_map(probe) })
}

/// How many leading folders two paths share: the measure of which of several files is meant.
pub(crate) fn closeness(one: &Path, other: &Path) -> usize {
    one.components().zip(other.components()).take_while(|(a, b)| a == b).count()
}
