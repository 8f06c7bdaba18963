//! The headers that a compilation read, which decide whether its cache entry still holds.
//!
//! A header whose size and times are unchanged is trusted; any other is compared by content, so a
//! fresh checkout still hits. The places where a new file would hide a header, or change the answer
//! of a `__has_include`, are recorded too.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::files;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Headers {
    read: Vec<Header>,
    absent: BTreeSet<PathBuf>,
    /// Whether one was saved or removed while the compiler ran, which may have read either version.
    is_uncertain: bool,
}

#[derive(Serialize, Deserialize)]
struct Header {
    path: PathBuf,
    stamp: Stamp,
    digest: String,
}

/// The size, and the times of the last write and the last change of any kind.
type Stamp = (u64, SystemTime, i64, i64);

fn stamp(path: &Path) -> Option<Stamp> {
    let file = path.metadata().ok()?;
    Some((file.len(), file.modified().ok()?, file.ctime(), file.ctime_nsec()))
}

fn contents(path: &Path) -> Option<Vec<u8>> {
    files::read(path, 256).ok()
}

fn digest(contents: &[u8]) -> String {
    blake3::hash(contents).to_string()
}

/// The names that follow `include` in a text, as in `#include <a.h>` and `__has_include("a.h")`.
fn included_names(text: &str) -> impl Iterator<Item = &str> {
    text.split("include").skip(1).filter_map(|rest| {
        let rest = rest.trim_start_matches("_next").trim_start_matches([' ', '\t', '(']);
        rest.strip_prefix(['"', '<'])?.split(['"', '>', '\n']).next()
    })
}

impl Headers {
    /// `rule` is the compiler's Make rule for the text `main`, and `search` the project's include
    /// path in order.
    pub fn record(rule: &str, main: &str, search: &[&Path], started: SystemTime) -> Self {
        let mut headers = Self::default();
        let mut names: BTreeSet<String> = included_names(main).map(str::to_owned).collect();
        let mut candidates = BTreeSet::new();
        // Relative paths are the workspace's own files.
        for path in prerequisites(rule).into_iter().filter(|path| path.is_absolute()) {
            for (index, folder) in search.iter().enumerate() {
                let Ok(name) = path.strip_prefix(folder) else { continue };
                candidates.extend(search[..index].iter().map(|folder| folder.join(name)));
            }
            match stamp(&path).zip(contents(&path)) {
                Some((stamp, contents)) => {
                    for name in included_names(&String::from_utf8_lossy(&contents)) {
                        candidates.extend(path.parent().map(|folder| folder.join(name)));
                        names.insert(name.to_owned());
                    }
                    headers.is_uncertain |= (started..=SystemTime::now()).contains(&stamp.1);
                    headers.read.push(Header { path, stamp, digest: digest(&contents) });
                }
                None => headers.is_uncertain = true,
            }
        }
        for folder in search {
            candidates.extend(names.iter().map(|name| folder.join(name)));
        }
        headers.absent = candidates.into_iter().filter(|path| !path.exists()).collect();
        headers
    }

    pub fn are_current(&self) -> bool {
        let is_current = |header: &Header| {
            stamp(&header.path) == Some(header.stamp)
                || contents(&header.path).is_some_and(|now| digest(&now) == header.digest)
        };
        !self.is_uncertain
            && self.read.iter().all(is_current)
            && !self.absent.iter().any(|path| path.exists())
    }
}

/// The files after the colon of a Make rule, as gcc and clang escape them.
fn prerequisites(rule: &str) -> BTreeSet<PathBuf> {
    let (mut paths, mut word) = (BTreeSet::new(), String::new());
    let mut characters =
        rule.split_once(':').unwrap_or_default().1.chars().chain(['\n']).peekable();
    while let Some(character) = characters.next() {
        match (character, characters.peek()) {
            ('\\', Some('\n')) => {}
            ('\\', Some(' ' | '#' | ':')) | ('$', Some('$')) => word.extend(characters.next()),
            (' ' | '\n', _) if word.is_empty() => {}
            (' ' | '\n', _) => {
                paths.insert(std::mem::take(&mut word).into());
            }
            _ => word.push(character),
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::time::Duration;

    use super::*;

    #[test]
    fn escapes_in_rules_are_undone() {
        let found = prerequisites("input.o: /a\\ b/$$c.h \\\n /d\\#.h");
        assert_eq!(found, ["/a b/$c.h", "/d#.h"].map(PathBuf::from).into());
    }

    #[test]
    fn only_other_contents_or_a_hiding_header_invalidate() {
        let folder = tempfile::tempdir().unwrap();
        let (first, second) = (folder.path(), folder.path().join("second"));
        let header = second.join("size.h");
        fs::create_dir(&second).unwrap();
        fs::write(&header, "#define N 1").unwrap();
        let rule = format!("input.o: input.cu {}", header.display());
        let headers = Headers::record(
            &rule,
            "",
            &[first, &second],
            SystemTime::now() + Duration::from_secs(1),
        );
        assert!(headers.are_current());
        assert!(!Headers::record(&rule, "", &[], SystemTime::UNIX_EPOCH).are_current());

        fs::write(&header, "#define N 22").unwrap();
        assert!(!headers.are_current());
        fs::write(&header, "#define N 1").unwrap();
        assert!(headers.are_current());
        fs::write(first.join("size.h"), "").unwrap();
        assert!(!headers.are_current());
    }

    #[test]
    fn a_new_file_that_an_include_would_find_invalidates() {
        let main = "#include <cuda_fp16.h>\n#if __has_include( <tuning.h>)\n#endif";
        for new in ["cuda_fp16.h", "tuning.h", "library/size.h"] {
            let folder = tempfile::tempdir().unwrap();
            let header = folder.path().join("library/tile.h");
            fs::create_dir(folder.path().join("library")).unwrap();
            fs::write(&header, "# include \"size.h\"").unwrap();
            let rule = format!("input.o: {}", header.display());
            let later = SystemTime::now() + Duration::from_secs(1);
            let headers = Headers::record(&rule, main, &[folder.path()], later);
            fs::write(folder.path().join("unrelated.h"), "").unwrap();
            assert!(headers.are_current());
            fs::write(folder.path().join(new), "").unwrap();
            assert!(!headers.are_current(), "{new}");
        }
    }
}
