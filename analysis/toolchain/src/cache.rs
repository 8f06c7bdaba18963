//! The disk cache of tool outputs.
//!
//! An entry is one file, named by its key, that holds a checksum and a list of byte strings. It is
//! written under another name and renamed, so runs that share the folder need no lock. The checksum
//! covers the key, which makes a torn, foreign or misplaced file a miss. No failure here is an
//! error: without the cache, the tool runs again.

use std::fs;
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::Environment;
use crate::files::{self, children, name_of};

const EXTENSION: &str = ".gpulint-cache";
const DEFAULT_CAPACITY: u64 = 1 << 30;

/// Raised when an entry's layout or a tool's command line changes within one version of gpulint.
const FORMAT: u32 = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cache {
    pub folder: PathBuf,
    /// In bytes. The entries that were used least recently make room for new ones.
    pub capacity: u64,
}

pub(crate) struct Key(blake3::Hash);

impl Key {
    pub fn of(value: impl Hash) -> Self {
        struct Blake3(blake3::Hasher);
        impl Hasher for Blake3 {
            fn write(&mut self, bytes: &[u8]) {
                self.0.update(bytes);
            }

            fn finish(&self) -> u64 {
                u64::from_le_bytes(std::array::from_fn(|index| self.0.finalize().as_bytes()[index]))
            }
        }
        let mut hasher = Blake3(blake3::Hasher::new());
        (env!("CARGO_PKG_VERSION"), FORMAT, value).hash(&mut hasher);
        Self(hasher.0.finalize())
    }

    fn checksum(&self, body: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.0.as_bytes(), body)
    }
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, capacity: DEFAULT_CAPACITY }
    }

    /// `$GPULINT_CACHE_DIR`, or `gpulint` in the user's cache folder.
    pub fn of_user(environment: &Environment) -> Option<Self> {
        let named = environment.value("GPULINT_CACHE_DIR").filter(|folder| !folder.is_empty());
        named
            .map(|folder| files::absolute(Path::new(folder)))
            .or_else(|| Some(environment.path("XDG_CACHE_HOME")?.join("gpulint")))
            .or_else(|| Some(environment.path("HOME")?.join(".cache/gpulint")))
            .map(Self::new)
    }

    /// The number of entries, and their bytes.
    pub fn usage(&self) -> (usize, u64) {
        let entries = self.entries();
        (entries.len(), entries.iter().map(|&(_, bytes, _)| bytes).sum())
    }

    /// Fails if no entry could be stored.
    pub fn check_writable(&self) -> io::Result<()> {
        self.draft()?.write_all(b"probe")
    }

    pub(crate) fn get<const PARTS: usize>(&self, key: &Key) -> Option<[Vec<u8>; PARTS]> {
        let path = self.path(key);
        let bytes = files::read(&path, (self.capacity >> 20) + 1).ok()?;
        let (checksum, mut body) = bytes.split_first_chunk()?;
        if key.checksum(body) != *checksum {
            return None;
        }
        let mut parts = Vec::new();
        while let Some((length, rest)) = body.split_first_chunk() {
            let (part, rest) =
                rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
            parts.push(part.to_vec());
            body = rest;
        }
        let _ = fs::File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        parts.try_into().ok()
    }

    pub(crate) fn put(&self, key: &Key, parts: &[Vec<u8>]) {
        let mut body = Vec::new();
        for part in parts {
            body.extend((part.len() as u64).to_le_bytes());
            body.extend(part);
        }
        let bytes = (blake3::OUT_LEN + body.len()) as u64;
        let Some(room_for_others) = self.capacity.checked_sub(bytes) else { return };
        self.shrink_to(room_for_others);
        let _ = self.draft().and_then(|mut draft| {
            draft.write_all(key.checksum(&body).as_bytes())?;
            draft.write_all(&body)?;
            Ok(draft.persist(self.path(key))?)
        });
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(format!("{}{EXTENSION}", &key.0.to_hex()[..32]))
    }

    /// Named like an entry, so that one left by a killed run is evicted in its turn.
    fn draft(&self) -> io::Result<tempfile::NamedTempFile> {
        fs::create_dir_all(&self.folder)?;
        tempfile::Builder::new().suffix(EXTENSION).tempfile_in(&self.folder)
    }

    fn entries(&self) -> Vec<(SystemTime, u64, PathBuf)> {
        let ours =
            children(&self.folder).into_iter().filter(|path| name_of(path).ends_with(EXTENSION));
        ours.filter_map(|path| {
            let file = path.metadata().ok()?;
            Some((file.modified().ok()?, file.len(), path))
        })
        .collect()
    }

    fn shrink_to(&self, capacity: u64) {
        let mut entries = self.entries();
        entries.sort();
        let mut kept = 0;
        for (_, bytes, path) in entries.iter().rev() {
            kept += bytes;
            if kept > capacity {
                let _ = fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn cache(capacity: u64) -> (tempfile::TempDir, Cache) {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().join("cache"), capacity };
        (folder, cache)
    }

    #[test]
    fn torn_and_foreign_entries_are_misses() {
        let ((_folder, cache), key, other) = (cache(1000), Key::of(1), Key::of(2));
        let parts = [b"text".to_vec(), Vec::new()];
        cache.put(&key, &parts);
        assert_eq!(cache.get(&key), Some(parts));
        assert_eq!(cache.get::<3>(&key), None);

        let whole = fs::read(cache.path(&key)).unwrap();
        fs::write(cache.path(&other), &whole).unwrap();
        assert_eq!(cache.get::<2>(&other), None);
        for length in 0..whole.len() {
            fs::write(cache.path(&key), &whole[..length]).unwrap();
            assert_eq!(cache.get::<2>(&key), None);
        }
    }

    #[test]
    fn the_least_recently_used_entry_goes_and_other_files_stay() {
        let (_folder, cache) = cache(300);
        for number in 0..2 {
            cache.put(&Key::of(number), &[vec![0; 100]]);
            let file = fs::File::open(cache.path(&Key::of(number))).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(number)).unwrap();
        }
        fs::write(cache.folder.join("notes.txt"), [0; 1000]).unwrap();
        assert!(cache.get::<1>(&Key::of(0_u64)).is_some());
        cache.put(&Key::of(2_u64), &[vec![0; 100]]);
        cache.put(&Key::of(3_u64), &[vec![0; 1000]]);
        let held = [0_u64, 1, 2, 3].map(|number| cache.get::<1>(&Key::of(number)).is_some());
        assert_eq!(held, [true, false, true, false]);
        assert!(cache.folder.join("notes.txt").exists());
    }

    #[test]
    fn a_folder_that_cannot_be_written_only_misses() {
        let (_folder, cache) = cache(1000);
        fs::write(&cache.folder, "a file is in the way").unwrap();
        cache.put(&Key::of(1), &[vec![1]]);
        assert_eq!(cache.get::<1>(&Key::of(1)), None);
        assert!(cache.check_writable().is_err());
    }

    #[test]
    fn concurrent_writers_never_show_a_mixed_entry() {
        let (_folder, cache) = cache(1 << 20);
        std::thread::scope(|scope| {
            for byte in 0..4 {
                let cache = &cache;
                scope.spawn(move || {
                    for _ in 0..20 {
                        cache.put(&Key::of(1), &[vec![byte; 5000]]);
                        let [part] = cache.get(&Key::of(1)).unwrap();
                        assert_eq!(part, vec![part[0]; 5000]);
                    }
                });
            }
        });
    }
}
