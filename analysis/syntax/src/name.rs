//! Interned text: the spelling of every identifier and token.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::token::Kind;

/// An interned string. Copying, hashing and testing for equality cost one word.
///
/// The hash and the order depend on the text alone, so they are the same in every run.
#[derive(Clone, Copy)]
pub struct Symbol(&'static Entry);

struct Entry {
    hash: u64,
    text: &'static str,
    kind: Kind,
}

/// An entry as the table holds it, found by its text.
struct Stored(&'static Entry);

const SHARDS: usize = 32;
static TABLE: [Mutex<FxHashSet<Stored>>; SHARDS] =
    [const { Mutex::new(FxHashSet::with_hasher(FxBuildHasher)) }; SHARDS];

impl Symbol {
    pub fn new(text: &str) -> Self {
        let hash = FxBuildHasher.hash_one(text);
        let shard = &TABLE[(hash >> 32) as usize % SHARDS];
        let mut shard = shard.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(stored) = shard.get(text) {
            return Self(stored.0);
        }
        let entry =
            Box::leak(Box::new(Entry { hash, text: Box::leak(text.into()), kind: Kind::of(text) }));
        shard.insert(Stored(entry));
        Self(entry)
    }

    pub fn as_str(self) -> &'static str {
        self.0.text
    }

    /// What a token with this spelling is.
    pub(crate) fn kind(self) -> Kind {
        self.0.kind
    }
}

/// The [`Name`] of a string literal, interned on first use only.
#[macro_export]
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::OnceLock<$crate::Symbol> = std::sync::OnceLock::new();
        *NAME.get_or_init(|| $crate::Symbol::new($text))
    }};
}

impl Deref for Symbol {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.text
    }
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Symbol {}

impl PartialEq<&str> for Symbol {
    fn eq(&self, other: &&str) -> bool {
        self.0.text == *other
    }
}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.text.cmp(other.0.text)
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.0.text, formatter)
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.0.text)
    }
}

impl Borrow<str> for Stored {
    fn borrow(&self) -> &str {
        self.0.text
    }
}

impl PartialEq for Stored {
    fn eq(&self, other: &Self) -> bool {
        self.0.text == other.0.text
    }
}

impl Eq for Stored {}

impl Hash for Stored {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.text.hash(state);
    }
}
