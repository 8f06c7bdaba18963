//! How much of a fragment is in registers at once.
//!
//! A library copies a whole tile into a fragment and then multiplies it slice by slice. The compiler gives
//! each word a register of its own, and loads it just before its first use unless a barrier lies between.

use gpulint_ir::ObjectId;
use rustc_hash::FxHashMap;

use crate::trace::{EventKind, FragmentUseKind, Trace};

#[derive(Clone, Copy)]
enum Word {
    Unused,
    /// Loaded at this use and in this epoch, and not read since.
    Filled {
        at: usize,
        epoch: usize,
    },
    /// In a register from one use to another.
    Held {
        from: usize,
        to: usize,
    },
}

#[derive(Default)]
struct Lifetimes {
    words: Vec<Word>,
    /// The uses at which a word takes a register, and gives it up.
    changes: Vec<(usize, i32)>,
}

impl Lifetimes {
    fn end(&mut self, word: Word) {
        if let Word::Held { from, to } = word {
            self.changes.extend([(from, 1), (to + 1, -1)]);
        }
    }

    fn live_share(mut self) -> f64 {
        let words = std::mem::take(&mut self.words);
        words.iter().for_each(|&word| self.end(word));
        self.changes.sort_unstable();
        let live = self.changes.iter().scan(0, |live, &(_, change)| {
            *live += change;
            Some(*live)
        });
        let used = words.iter().filter(|word| !matches!(word, Word::Unused)).count();
        f64::from(live.max().unwrap_or(0)) / used.max(1) as f64
    }
}

/// For each fragment, the largest share of its words that are live at once. It is a share, since the trips that a
/// run skips leave some words out.
pub(super) fn live_shares(trace: &Trace) -> FxHashMap<ObjectId, f64> {
    if trace.fragment_uses.is_empty() {
        return FxHashMap::default();
    }
    let is_barrier = |index: &usize| {
        matches!(trace.events[*index].kind, EventKind::Barrier | EventKind::Async(_))
    };
    let barriers: Vec<usize> = (0..trace.events.len()).filter(is_barrier).collect();
    let mut fragments: FxHashMap<ObjectId, Lifetimes> = FxHashMap::default();
    for (now, used) in trace.fragment_uses.iter().enumerate() {
        let epoch = barriers.partition_point(|&barrier| barrier < used.event);
        let fragment = fragments.entry(used.object).or_default();
        fragment.words.resize(used.words.end.max(fragment.words.len()), Word::Unused);
        for index in used.words.clone() {
            let word = fragment.words[index];
            if used.kind != FragmentUseKind::Read {
                fragment.end(word);
            }
            fragment.words[index] = match (used.kind, word) {
                (FragmentUseKind::Fill, _) => Word::Filled { at: now, epoch },
                (FragmentUseKind::Write, _) => Word::Held { from: now, to: now },
                (_, Word::Filled { at, epoch: then }) if then < epoch => {
                    Word::Held { from: at, to: now }
                }
                (_, Word::Filled { .. }) => Word::Held { from: now, to: now },
                (_, Word::Held { from, .. }) => Word::Held { from, to: now },
                // It was zeroed, or written in a trip that did not run.
                (_, Word::Unused) => Word::Held { from: 0, to: now },
            };
        }
    }
    fragments.into_iter().map(|(object, lifetimes)| (object, lifetimes.live_share())).collect()
}
