//! A memo table of bounded weight that threads share.

use std::borrow::Borrow;
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use clru::{CLruCache, CLruCacheConfig, WeightScale};
use rustc_hash::FxBuildHasher;

type Entries<K, V> = CLruCache<K, (V, usize), FxBuildHasher, GivenWeight>;

struct GivenWeight;

impl<K, V> WeightScale<K, (V, usize)> for GivenWeight {
    fn weight(&self, _: &K, (_, weight): &(V, usize)) -> usize {
        *weight
    }
}

pub(crate) struct Cache<K, V>(Mutex<Entries<K, V>>);

impl<K: Hash + Eq + Clone, V: Clone> Cache<K, V> {
    pub(crate) fn new(most_weight: usize) -> Self {
        let config = CLruCacheConfig::new(NonZeroUsize::MIN.saturating_add(most_weight));
        Self(Mutex::new(CLruCache::with_config(
            config.with_hasher(FxBuildHasher).with_scale(GivenWeight),
        )))
    }

    fn entries(&self) -> MutexGuard<'_, Entries<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.entries().get(key).map(|(value, _)| value.clone())
    }

    pub(crate) fn remove(&self, key: &K) {
        self.entries().pop(key);
    }

    pub(crate) fn clear(&self) {
        self.entries().clear();
    }

    /// A value that outweighs the whole table is not kept.
    pub(crate) fn insert(&self, key: K, value: V, weight: usize) {
        _ = self.entries().put_with_weight(key, (value, weight));
    }
}
