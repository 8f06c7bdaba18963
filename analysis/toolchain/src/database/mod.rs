//! `compile_commands.json`.
//!
//! The recorded commands are read and never run. Entries are indexed on loading, and an entry's
//! command is only parsed when its file is asked for, as a large project has many thousands.

mod arguments;
mod options;
mod targets;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::files::{self, absolute, name_of};
use crate::{Flags, Language, normalize};
pub use targets::BuildTarget;

const FILE_NAME: &str = "compile_commands.json";

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct DatabaseError {
    pub path: PathBuf,
    pub cause: String,
}

/// How the build compiles one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CompileCommand {
    /// The file of the entry, which differs from the one asked for where the command is borrowed.
    pub file: PathBuf,
    /// `None` for a file that is compiled as plain C or C++.
    pub language: Option<Language>,
    pub flags: Flags,
    /// Empty where the command names none, or leaves them to the compiler (`native`, `all`).
    pub targets: Vec<BuildTarget>,
    /// The files that it takes further options from.
    pub options_files: Vec<PathBuf>,
    /// Parts of the command that could not be read, such as a missing options file.
    pub problems: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(expecting = "an object with `directory`, `file`, and `command` or `arguments`")]
struct Entry {
    #[serde(default)]
    directory: PathBuf,
    file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

impl Entry {
    /// A cheap test that spares parsing the commands of host files.
    fn may_be_device_code(&self) -> bool {
        let mut words = self.command.iter().chain(self.arguments.iter().flatten());
        let marks = ["nvcc", "hipcc", "-x", "--offload-arch", "--cuda-gpu-arch"];
        arguments::language_of_extension(&self.file).is_some()
            || words.any(|word| marks.iter().any(|mark| word.contains(mark)))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct CompileDatabase {
    path: PathBuf,
    /// By absolute path. A file that is built several times keeps its first entry.
    entries: BTreeMap<PathBuf, Entry>,
}

impl CompileDatabase {
    /// The database nearest to a folder: in it or a parent, or in one of their build folders.
    pub fn find(folder: &Path) -> Option<PathBuf> {
        for folder in absolute(folder).ancestors() {
            let is_build = |path: &PathBuf| {
                let name = name_of(path);
                name == "out"
                    || ["build", "_build", "cmake-build"].iter().any(|p| name.starts_with(p))
            };
            let own = folder.join(FILE_NAME);
            if own.is_file() {
                return Some(own);
            }
            let mut level: Vec<_> = files::children(folder).into_iter().filter(is_build).collect();
            // CMake presets nest their folders, as in `out/build/release`.
            for _ in 0..3 {
                let found = level.iter().map(|build| build.join(FILE_NAME)).find(|p| p.is_file());
                if found.is_some() {
                    return found;
                }
                let below = level.iter().flat_map(|build| files::children(build));
                level = below.filter(|path| path.is_dir()).take(32).collect();
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        None
    }

    pub fn load(path: &Path) -> Result<Self, DatabaseError> {
        let path = absolute(path);
        let entries = files::read_text(&path, 1024)
            .map_err(|error| error.to_string())
            .and_then(|text| parse_entries(&text, path.parent().unwrap_or(&path)));
        match entries {
            Ok(entries) => Ok(Self { path, entries }),
            Err(cause) => Err(DatabaseError { path, cause }),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The files that the build compiles as CUDA or HIP, whatever their extension.
    pub fn device_files(&self) -> impl Iterator<Item = &Path> {
        self.entries
            .iter()
            .filter(|(_, entry)| entry.may_be_device_code())
            .filter(|(file, entry)| arguments::parse(file, entry).language.is_some())
            .map(|(file, _)| file.as_path())
    }

    /// The command that compiles exactly this file.
    pub fn command(&self, file: &Path) -> Option<CompileCommand> {
        let (file, entry) = self
            .entries
            .get_key_value(&absolute(file))
            .or_else(|| self.entries.get_key_value(&file.canonicalize().ok()?))?;
        Some(arguments::parse(file, entry))
    }

    /// The file's own command; for a header or a new file, that of the nearest CUDA or HIP file.
    pub fn nearest_command(&self, file: &Path) -> Option<CompileCommand> {
        if let Some(command) = self.command(file) {
            return Some(command);
        }
        let file = absolute(file);
        let mut candidates: Vec<_> =
            self.entries.iter().filter(|(_, entry)| entry.may_be_device_code()).collect();
        candidates.sort_by_cached_key(|(other, _)| {
            let shared = other.components().zip(file.components()).take_while(|(a, b)| a == b);
            let likeness = (shared.count(), other.file_stem() == file.file_stem());
            (std::cmp::Reverse(likeness), other.components().count())
        });
        candidates
            .into_iter()
            .map(|(file, entry)| arguments::parse(file, entry))
            .find(|command| command.language.is_some())
    }
}

fn parse_entries(text: &str, folder: &Path) -> Result<BTreeMap<PathBuf, Entry>, String> {
    match text.trim_start().chars().next() {
        None => return Err("the file is empty".to_owned()),
        Some('[') => {}
        Some(_) => return Err("expected a JSON array of compile commands".to_owned()),
    }
    let list: Vec<Entry> = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let mut entries = BTreeMap::new();
    for mut entry in list {
        if entry.command.is_none() && entry.arguments.is_none() {
            let file = entry.file.display();
            return Err(format!("the entry for `{file}` has neither `command` nor `arguments`"));
        }
        entry.directory = normalize(&folder.join(&entry.directory));
        entries.entry(normalize(&entry.directory.join(&entry.file))).or_insert(entry);
    }
    Ok(entries)
}
