//! Paths, and bounded reading of files that a project names.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::normalize;

pub(crate) fn absolute(path: &Path) -> PathBuf {
    normalize(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// Opens a regular file. A pipe or a device could block for ever, so it is refused unopened.
pub(crate) fn open(path: &Path) -> io::Result<std::fs::File> {
    if !std::fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    std::fs::File::open(path)
}

pub(crate) fn read(path: &Path, most_megabytes: u64) -> io::Result<Vec<u8>> {
    let mut file = open(path)?;
    if file.metadata()?.len() > most_megabytes << 20 {
        return Err(io::Error::other(format!("larger than {most_megabytes} MB")));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads UTF-8, or the encoding that a byte order mark names.
pub(crate) fn read_text(path: &Path, most_megabytes: u64) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read(path, most_megabytes)?).0.into_owned())
}

pub(crate) fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The entries of a folder in sorted order; none if it cannot be read.
pub(crate) fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The last component of a path, or nothing if that is not UTF-8.
pub(crate) fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
