//! What a project's tree says without any preprocessing: where its headers are, which files include
//! which, and which can hold kernels or launches.
//!
//! Nothing here reads the disk. Finding a header needs only paths, so a lone file in a big repository
//! costs a walk; the graph needs one quick [`scan`] of each file.

use std::ffi::OsString;
use std::hash::BuildHasher;
use std::path::{Component, Path, PathBuf};

use gpulint_ir::normalize;
use memchr::memmem;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::items::is_launch_function;
use crate::lexer::is_word_byte;
use crate::preprocess::is_never_read;

/// More than what stands before `Launch` or `AddKernelNode` in the name of any launch function.
const LONGEST_LAUNCH_PREFIX: usize = 16;

/// The source files of a project, by file name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HeaderIndex {
    by_name: FxHashMap<OsString, Vec<PathBuf>>,
}

impl HeaderIndex {
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for path in paths.into_iter().map(Into::into) {
            by_name.entry(path.file_name().unwrap_or_default().to_owned()).or_default().push(path);
        }
        Self { by_name }
    }

    /// The file whose path ends in `header` and lies nearest to `includer`.
    pub fn find(&self, includer: &Path, header: &str) -> Option<&Path> {
        let is_relative =
            |part: &Component| matches!(part, Component::CurDir | Component::ParentDir);
        let suffix: PathBuf = Path::new(header).components().skip_while(is_relative).collect();
        let candidates = self.by_name.get(suffix.file_name()?)?.iter().map(PathBuf::as_path);
        let matching = candidates.filter(|path| path.ends_with(&suffix) && *path != includer);
        matching.min_by_key(|path| {
            let shared =
                path.components().zip(includer.components()).take_while(|(a, b)| a == b).count();
            (std::cmp::Reverse(shared), path.components().count(), *path)
        })
    }

    /// The file that an `#include` in `includer` most likely means.
    fn resolve(&self, includer: &Path, header: &str) -> Option<&Path> {
        let beside = normalize(&includer.parent()?.join(header));
        let known = self.by_name.get(beside.file_name()?)?.iter().find(|path| **path == beside);
        known
            .map(PathBuf::as_path)
            .or_else(|| self.find(includer, header).filter(|_| !is_never_read(header)))
    }
}

/// What the raw text of a file shows. Comments and conditionals are not heeded, so it may show too much.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scan {
    /// The operand of each `#include`, without its quotes.
    pub includes: Vec<String>,
    pub has_kernel: bool,
    pub has_launch: bool,
}

pub fn scan(text: &str) -> Scan {
    let bytes = text.as_bytes();
    let holds = |needle: &str| memmem::find(bytes, needle.as_bytes()).is_some();
    let names_launch = |at: usize| {
        let before = bytes[..at].iter().rev().take(LONGEST_LAUNCH_PREFIX);
        let prefix = before.take_while(|&&byte| is_word_byte(byte)).count();
        text.get(at - prefix..).is_some_and(is_launch_function)
    };
    let calls = |needle: &'static str| memmem::find_iter(bytes, needle).any(names_launch);
    Scan {
        includes: memmem::find_iter(bytes, "include")
            .filter_map(|at| included_at(text, at))
            .collect(),
        has_kernel: holds("__global__") || holds("CUTLASS_GLOBAL"),
        has_launch: holds("<<<") || holds("<< <") || calls("Launch") || calls("AddKernelNode"),
    }
}

fn included_at(text: &str, keyword: usize) -> Option<String> {
    let before = text[..keyword]
        .trim_end_matches([' ', '\t'])
        .strip_suffix('#')?
        .trim_end_matches([' ', '\t']);
    if !before.is_empty() && !before.ends_with(['\n', '\r']) {
        return None;
    }
    let operand = text[keyword + "include".len()..]
        .trim_start_matches([' ', '\t'])
        .strip_prefix(['"', '<'])?;
    Some(operand[..operand.find(['"', '>', '\n', '\r'])?].replace('\\', "/"))
}

/// The words of a text, as sorted hashes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WordFilter(Box<[u32]>);

impl WordFilter {
    pub fn of(text: &str) -> Self {
        let words = text.as_bytes().split(|&byte| !is_word_byte(byte));
        let distinct: FxHashSet<u32> =
            words.filter(|word| !word.is_empty()).map(Self::hash).collect();
        let mut hashes: Box<[u32]> = distinct.into_iter().collect();
        hashes.sort_unstable();
        Self(hashes)
    }

    /// A wrong yes is rare, and there is no wrong no.
    pub fn may_hold(&self, word: &str) -> bool {
        self.0.binary_search(&Self::hash(word.as_bytes())).is_ok()
    }

    fn hash(word: &[u8]) -> u32 {
        FxBuildHasher.hash_one(word) as u32
    }
}

/// Which files of a project include which.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IncludeGraph {
    numbers: FxHashMap<PathBuf, usize>,
    files: Vec<File>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct File {
    path: PathBuf,
    includers: Vec<usize>,
}

impl IncludeGraph {
    pub fn new<'a>(
        index: &HeaderIndex,
        scans: impl IntoIterator<Item = (&'a Path, &'a Scan)>,
    ) -> Self {
        let mut scans: Vec<_> = scans.into_iter().collect();
        scans.sort_by_key(|&(path, _)| path);
        let mut graph = Self::default();
        for &(path, _) in &scans {
            graph.numbers.insert(path.to_owned(), graph.files.len());
            graph.files.push(File { path: path.to_owned(), includers: Vec::new() });
        }
        for (includer, (path, scan)) in scans.iter().enumerate() {
            for header in scan.includes.iter().filter_map(|header| index.resolve(path, header)) {
                if let Some(&header) = graph.numbers.get(header) {
                    graph.files[header].includers.push(includer);
                }
            }
        }
        graph
    }

    /// The files that include `header`, directly or not, nearest first.
    pub fn includers(&self, header: &Path) -> Vec<&Path> {
        let mut found: Vec<usize> = self.numbers.get(header).copied().into_iter().collect();
        let mut seen: FxHashSet<usize> = found.iter().copied().collect();
        let mut next = 0;
        while let Some(&number) = found.get(next) {
            found.extend(self.files[number].includers.iter().filter(|&&other| seen.insert(other)));
            next += 1;
        }
        found.into_iter().skip(1).map(|number| self.files[number].path.as_path()).collect()
    }
}
