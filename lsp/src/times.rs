//! The kernels' estimated times when their file was last saved, to tell what an edit has changed.

use std::collections::HashMap;

use gpulint_engine::{KernelReport, Name, Outcome, Target};
use gpulint_present::kernel::is_estimate;

/// A smaller change is below what the model can tell.
const LEAST_CHANGE: f64 = 1.02;
/// Launches of unknown size count as the same problem while the bytes that they need differ less.
const SAME_PROBLEM: f64 = 1.05;

/// A kernel's name, template arguments and target.
type Instance = (Name, Vec<Name>, Target);

/// The times of one version of a document.
#[derive(Clone, Default)]
pub(crate) struct Times(HashMap<Instance, Vec<Shape>>);

/// The times of one block shape. An edited kernel has no compiled figures for a while, and those
/// from source are compared only with their like.
#[derive(Clone, Copy)]
struct Shape {
    block: [u32; 3],
    from_source: Option<Time>,
    compiled: Option<Time>,
}

#[derive(Clone, Copy, PartialEq)]
struct Time {
    microseconds: f64,
    is_sized: bool,
    needed_bytes: f64,
}

impl Time {
    fn of(kernel: &KernelReport) -> Option<Self> {
        kernel.time.as_ref().map(|time| &time.estimate).map(|it| Self {
            microseconds: it.microseconds,
            is_sized: it.is_sized,
            needed_bytes: it.needed_bytes,
        })
    }

    fn is_comparable(self, other: Self) -> bool {
        let (mine, theirs) = (self.needed_bytes, other.needed_bytes);
        self.is_sized == other.is_sized
            && (self.is_sized || mine.max(theirs) <= SAME_PROBLEM * mine.min(theirs))
    }
}

fn instance(kernel: &KernelReport) -> Instance {
    (kernel.qualified_name.clone(), kernel.template_arguments.clone(), kernel.target)
}

impl Times {
    /// The times of an outcome. A compiled kernel takes its time from source from an earlier version.
    pub fn of(outcome: &Outcome, saved: &Self, previous: &Self) -> Self {
        let mut times = Self::default();
        for kernel in &outcome.kernels {
            let (block, time) = (kernel.block, Time::of(kernel));
            let shape = if is_estimate(kernel) {
                Shape { block, from_source: time, compiled: None }
            } else {
                let unchanged = saved.shape(kernel).filter(|shape| shape.compiled == time);
                let earlier = unchanged.or(previous.shape(kernel));
                Shape { block, from_source: earlier.and_then(|it| it.from_source), compiled: time }
            };
            times.0.entry(instance(kernel)).or_default().push(shape);
        }
        times
    }

    /// An instance with one launch shape stays the same kernel when that shape is edited.
    fn shape(&self, kernel: &KernelReport) -> Option<&Shape> {
        match self.0.get(&instance(kernel))?.as_slice() {
            [only] => Some(only),
            all => all.iter().find(|shape| shape.block == kernel.block),
        }
    }

    /// A kernel's time then over its time now, if it has moved.
    pub fn speedup(&self, kernel: &KernelReport) -> Option<f64> {
        let (shape, now) = (self.shape(kernel)?, Time::of(kernel)?);
        let then = if is_estimate(kernel) { shape.from_source } else { shape.compiled };
        let speedup = then.filter(|then| then.is_comparable(now))?.microseconds / now.microseconds;
        (speedup.max(speedup.recip()) >= LEAST_CHANGE).then_some(speedup)
    }
}
