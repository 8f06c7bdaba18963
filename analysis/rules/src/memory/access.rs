//! What the rules about the cost of an access share.

use std::collections::hash_map::Entry;

use gpulint_ir::Space;
use gpulint_warp::{AccessFacts, MeanCost, Operation, Place, Sample, Stride};
use rustc_hash::FxHashMap;

use crate::gain::Weighed;
use crate::{KernelContext, phrase};

/// Means are sums of fractions, so one that is exactly at a threshold may come out just below.
const ROUNDING: f64 = 1e-6;

/// An access whose cost is known and above a threshold.
pub(super) struct Costly<'a> {
    pub access: &'a AccessFacts,
    pub mean: MeanCost,
    pub sample: &'a Sample,
    /// The load of `a[i] += x`, which stands for its store too.
    is_update: bool,
    name: Option<String>,
    /// The places of all the accesses that it stands for.
    places: Vec<&'a Place>,
}

/// The accesses to a space that cost at least `ratio` times their ideal.
pub(super) fn costly<'a>(kernel: &KernelContext<'a>, space: Space, ratio: f64) -> Vec<Costly<'a>> {
    let mut found: Vec<Costly<'a>> = Vec::new();
    let mut elements: FxHashMap<_, usize> = FxHashMap::default();
    let mut lines = FxHashMap::default();
    for access in kernel.accesses_in(space) {
        let (Ok(mean), Some(sample)) = (access.cost, &access.sample) else { continue };
        if mean.cost <= mean.ideal || mean.ratio() + ROUNDING < ratio {
            continue;
        }
        let stack: Vec<_> = kernel.code.map.stack(&access.place).collect();
        let line = stack.first().map(|span| (&span.file, span.start.line));
        match elements.entry((stack, &access.name)) {
            Entry::Occupied(entry) => {
                let other = &mut found[*entry.get()];
                other.is_update |= other.access.operation != access.operation;
                other.places.push(&access.place);
            }
            // `p[i] + p[i + 1] + p[i + 2]` is one thing to mend.
            Entry::Vacant(entry) => {
                let key = (line, &access.name, access.operation, mean.cost.to_bits());
                let index = *entry.insert(*lines.entry(key).or_insert(found.len()));
                if index == found.len() {
                    let name = name(kernel, access);
                    found.push(Costly {
                        access,
                        mean,
                        sample,
                        is_update: false,
                        name,
                        places: Vec::new(),
                    });
                }
                found[index].places.push(&access.place);
            }
        }
    }
    found
}

/// Each access with what making it contiguous would gain, together with the others that have its `subject`.
pub(super) fn weighed<'a>(
    kernel: &KernelContext<'a>,
    all: Vec<Costly<'a>>,
    subject: impl Fn(&Costly<'_>) -> String,
) -> Vec<(Costly<'a>, Weighed)> {
    let subjects: Vec<String> = all.iter().map(subject).collect();
    let mut places: FxHashMap<&str, Vec<&Place>> = FxHashMap::default();
    for (costly, subject) in all.iter().zip(&subjects) {
        places.entry(subject).or_default().extend(&costly.places);
    }
    let Some(space) = all.first().map(|costly| costly.access.space) else { return Vec::new() };
    let gains = places.into_iter().map(|(subject, places)| {
        let is_mended = |place: &[_]| places.iter().any(|own| kernel.code.is_same(place, own));
        (
            subject,
            kernel
                .gain(|launch| launch.make_contiguous(space, &is_mended))
                .shared_by(kernel, subject),
        )
    });
    let gains: FxHashMap<&str, Weighed> = gains.collect();
    all.into_iter()
        .zip(&subjects)
        .map(|(costly, subject)| (costly, gains[&**subject].clone()))
        .collect()
}

/// The variable or parameter. Dynamic shared memory is one buffer that pointers carve up, so there
/// it is the pointer that the line subscripts.
fn name(kernel: &KernelContext<'_>, access: &AccessFacts) -> Option<String> {
    let code = &kernel.code;
    let is_carved = access.object.is_some_and(|id| code.program.object(id).is_dynamic);
    let name = code.form(&access.place).array.filter(|_| is_carved).or(access.name.as_deref());
    name.filter(|name| !name.is_empty()).map(str::to_owned)
}

/// Whether neighbouring threads use neighbouring elements.
pub(super) fn is_contiguous(access: &AccessFacts) -> bool {
    access.stride == Some(Stride::Bytes(access.width.into()))
}

impl Costly<'_> {
    /// The cause where a layout is at fault.
    pub fn array(&self) -> String {
        self.name.clone().unwrap_or_default()
    }

    /// `load`, `store`, `update` or `atomic`.
    pub fn noun(&self) -> &'static str {
        match self.access.operation {
            _ if self.is_update => "update",
            Operation::Load => "load",
            Operation::Store => "store",
            Operation::Atomic => "atomic",
        }
    }

    /// ``load from `tile` ``, with `memory` in place of a name that is not known.
    pub fn subject(&self, memory: &str) -> String {
        let preposition = match self.noun() {
            "load" => "from",
            "store" => "to",
            "update" => "of",
            _ => "on",
        };
        match &self.name {
            Some(name) => format!("{} {preposition} `{name}`", self.noun()),
            None => format!("{} {preposition} {memory}", self.noun()),
        }
    }

    /// How far apart neighbouring threads are, where that is one distance and it is a gap.
    pub fn distance(&self) -> Option<String> {
        match self.access.stride.as_ref()? {
            Stride::Bytes(bytes) if bytes.unsigned_abs() <= self.access.width.into() => None,
            Stride::Bytes(bytes) => Some(phrase::count(bytes.unsigned_abs(), "byte")),
            Stride::Symbolic { elements, element_bytes: 1, .. } => {
                Some(format!("`{elements}` bytes"))
            }
            Stride::Symbolic { elements, .. } => Some(format!("`{elements}` elements")),
        }
    }

    pub fn active_lanes(&self) -> usize {
        self.sample.offsets.iter().flatten().count()
    }

    /// The sectors or passes that one warp spends here above the ideal.
    pub fn excess(&self) -> f64 {
        let operations = if self.is_update { 2.0 } else { 1.0 };
        (self.mean.cost - self.mean.ideal) * self.access.requests.max(1.0) * operations
    }
}
