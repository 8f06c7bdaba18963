//! Which inputs a branch has touched, for `--changed-since`.
//!
//! A repository's own configuration can make `git diff` and `git status` run programs: filters,
//! text converters, hooks, a file-system monitor. So git is never asked about the working tree. It
//! only lists and prints a commit's files and hashes ours unfiltered, with every transport forbidden, and the
//! comparison is done here.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use gpulint_engine::{CheckedInput, is_build_file, is_header, is_source};

use crate::sources::repository_of;

/// Few enough paths for one command line on any system.
const PATHS_PER_COMMAND: usize = 200;

pub struct Changes {
    /// The repository's top folder, with links resolved.
    top: PathBuf,
    /// The commit where the branch left the revision.
    base: Tree,
    head: Tree,
}

/// The object ids of a commit, by absolute path.
#[derive(Default)]
struct Tree {
    files: HashMap<PathBuf, String>,
    submodules: HashMap<PathBuf, String>,
}

impl Changes {
    /// `path` is any path inside the repository.
    pub fn since(revision: &str, path: &Path) -> Result<Self> {
        let top = repository_of(path)
            .with_context(|| {
                format!("--changed-since: {} is in no git repository", path.display())
            })?
            .canonicalize()?;
        let base = git(&top, ["merge-base", "--end-of-options", revision, "HEAD"]).with_context(|| {
            format!(
                "--changed-since: cannot find where HEAD left `{revision}` (in a shallow clone, \
                 fetch its history first)"
            )
        })?;
        Ok(Self { base: Tree::of(&top, base.trim())?, head: Tree::of(&top, "HEAD")?, top })
    }

    /// The inputs that are as they were, together with all that their results rest on.
    pub fn unaffected(
        &self,
        inputs: &[CheckedInput],
        profile: Option<&Path>,
    ) -> Result<HashSet<Arc<Path>>> {
        let needed = inputs.iter().flat_map(|input| {
            input.reads.iter().chain(&input.configuration).chain(&input.databases).map(|it| &**it)
        });
        let real: HashMap<&Path, PathBuf> = needed
            .chain(profile)
            .collect::<HashSet<_>>()
            .into_iter()
            .map(|it| (it, resolve(it)))
            .collect();
        let project = self.base.files.keys().chain(self.head.files.keys());
        let project = project.filter(|file| is_source(file) || is_build_file(file));
        let changed = self.changed(real.values().chain(project).collect())?;
        let has_changed = |file: &Path| changed.contains(&real[file]);
        let is_untracked = |file: &Path| !self.head.holds(&real[file]);
        let is_new = |file: &Path| is_untracked(file) && file.is_file();
        let has_build_changed = changed.iter().any(|file| is_build_file(file));
        let deleted = changed.iter().filter(|file| is_source(file) && !file.exists());
        let deleted: HashSet<&OsStr> = deleted.filter_map(|file| file.file_name()).collect();
        let former_words = self.former_words(changed.iter().filter(|file| is_source(file)))?;
        let is_affected = |input: &CheckedInput| {
            let reads = || input.reads.iter().map(|file| &**file);
            let mut headers = reads().chain(input.missing.iter().map(Path::new));
            is_new(&input.path)
                || profile.is_some_and(has_changed)
                // An untracked header may be generated, and would count as new for ever.
                || reads().any(|file| has_changed(file) || is_new(file) && !is_header(file))
                || input.configuration.iter().any(|file| {
                    has_changed(file) || is_new(file) && (!is_generated(file) || has_build_changed)
                })
                // An untracked database is generated from the build files.
                || input.databases.iter().any(|it| has_changed(it) || is_untracked(it) && has_build_changed)
                || headers.any(|file| file.file_name().is_some_and(|name| deleted.contains(name)))
                || former_words.iter().any(|(file, words)| {
                    let has_let_go = input.names.iter().any(|name| words.contains(&**name))
                        || is_header(&input.path) && mentions_file(words, &input.path);
                    has_let_go && !reads().any(|read| real[read] == **file)
                })
        };
        Ok(inputs.iter().filter(|it| !is_affected(it)).map(|it| it.path.clone()).collect())
    }

    /// Those of the files that git tracks, or did, and that differ from the base.
    fn changed(&self, files: BTreeSet<&PathBuf>) -> Result<HashSet<PathBuf>> {
        let mut changed = HashSet::new();
        let mut committed = Vec::new();
        for file in files {
            let is_changed = match self.head.submodule_of(file) {
                Some(folder) => {
                    self.base.submodules.get(folder) != self.head.submodules.get(folder)
                }
                None if !self.base.files.contains_key(file) => self.head.files.contains_key(file),
                None if file.is_symlink() => self.base.files.get(file) != self.head.files.get(file),
                None if file.is_file() => {
                    committed.push(file);
                    false
                }
                None => true,
            };
            changed.extend(is_changed.then(|| file.clone()));
        }
        for batch in committed.chunks(PATHS_PER_COMMAND) {
            let command = ["hash-object", "--no-filters", "--"].map(Path::new).into_iter();
            let ids = git(&self.top, command.chain(batch.iter().map(|file| file.as_path())))?;
            let differing =
                batch.iter().zip(ids.lines()).filter(|(it, id)| self.base.files[**it] != *id);
            changed.extend(differing.map(|(file, _)| (*file).clone()));
        }
        Ok(changed)
    }

    /// The words that files held at the base. A file that has stopped including, calling or launching
    /// an input is no longer among its reads, and only these show that it was.
    fn former_words<'f>(
        &self,
        files: impl Iterator<Item = &'f PathBuf>,
    ) -> Result<Vec<(&'f PathBuf, HashSet<String>)>> {
        let blobs = files.filter_map(|file| Some((file, self.base.files.get(file)?)));
        let read = blobs.map(|(file, id)| {
            let text = git(&self.top, ["cat-file", "blob", id])?;
            Ok((file, words(&text).map(str::to_owned).collect()))
        });
        read.collect()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

fn mentions_file(known: &HashSet<String>, file: &Path) -> bool {
    words(&file.file_name().unwrap_or_default().to_string_lossy()).all(|it| known.contains(it))
}

/// With links resolved, also where the file itself is gone.
fn resolve(file: &Path) -> PathBuf {
    let in_real_folder = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
    file.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| file.to_owned())
}

/// A build tool writes options files, and CMake also Makefiles, beside its cache.
fn is_generated(file: &Path) -> bool {
    file.ancestors().any(|folder| folder.join("CMakeCache.txt").is_file())
        && !file.ends_with("gpulint.toml")
}

impl Tree {
    fn submodule_of<'f>(&self, file: &'f Path) -> Option<&'f Path> {
        file.ancestors().find(|&folder| self.submodules.contains_key(folder))
    }

    fn holds(&self, file: &Path) -> bool {
        self.files.contains_key(file) || self.submodule_of(file).is_some()
    }

    fn of(top: &Path, commit: &str) -> Result<Self> {
        let mut tree = Self::default();
        // Each entry reads `MODE KIND ID<tab>PATH`.
        for entry in git(top, ["ls-tree", "-r", "-z", "--full-tree", commit])?.split('\0') {
            let Some((object, path)) = entry.split_once('\t') else { continue };
            let Some((kind, id)) = object.rsplit_once(' ') else { continue };
            let ids = if kind.ends_with("commit") { &mut tree.submodules } else { &mut tree.files };
            ids.insert(top.join(path), id.to_owned());
        }
        Ok(tree)
    }
}

fn git(top: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
    let output = Command::new("git")
        .args(["--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C"])
        .arg(top)
        .args(arguments)
        // A partial clone fetches missing objects, through a program that its configuration names.
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_ALLOW_PROTOCOL", "")
        .stdin(Stdio::null())
        .output()
        .context("cannot run git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git ended with {}\n{}", output.status, complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
