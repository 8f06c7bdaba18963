//! A memo table of bounded size that threads share.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// Keeps two generations of entries. When the young one is full the old one is dropped, so whatever
/// was not used during a whole generation goes.
pub(crate) struct Cache<K, V> {
    generation_weight: usize,
    generations: Mutex<Generations<K, V>>,
}

struct Generations<K, V> {
    young: FxHashMap<K, (V, usize)>,
    old: FxHashMap<K, (V, usize)>,
    young_weight: usize,
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub(crate) const fn new(generation_weight: usize) -> Self {
        let young = FxHashMap::with_hasher(FxBuildHasher);
        let old = FxHashMap::with_hasher(FxBuildHasher);
        Self {
            generation_weight,
            generations: Mutex::new(Generations { young, old, young_weight: 0 }),
        }
    }

    pub(crate) fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let mut generations = self.generations.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((value, _)) = generations.young.get(key) {
            return Some(value.clone());
        }
        let (key, (value, weight)) = generations.old.remove_entry(key)?;
        drop(generations);
        self.insert(key, value.clone(), weight);
        Some(value)
    }

    pub(crate) fn remove(&self, key: &K) {
        let mut generations = self.generations.lock().unwrap_or_else(PoisonError::into_inner);
        generations.old.remove(key);
        generations.young_weight -= generations.young.remove(key).map_or(0, |(_, weight)| weight);
    }

    pub(crate) fn insert(&self, key: K, value: V, weight: usize) {
        let mut generations = self.generations.lock().unwrap_or_else(PoisonError::into_inner);
        let mut dropped = None;
        if generations.young_weight + weight > self.generation_weight {
            let young = std::mem::take(&mut generations.young);
            dropped = Some(std::mem::replace(&mut generations.old, young));
            generations.young_weight = 0;
        }
        let replaced = generations.young.insert(key, (value, weight));
        generations.young_weight += weight;
        generations.young_weight -= replaced.as_ref().map_or(0, |(_, weight)| *weight);
        // Freeing trees takes a while, which other threads need not wait for.
        drop(generations);
        drop(dropped);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_is_used_and_drops_the_rest() {
        let cache = Cache::new(10);
        cache.insert(-1, "used", 1);
        for key in 0..100 {
            cache.insert(key, "unused", 1);
            assert_eq!(cache.get(&-1), Some("used"));
        }
        assert_eq!((cache.get(&0), cache.get(&99)), (None, Some("unused")));
    }
}
