//! The kernels' estimated times now and when their file was last saved, to tell what an edit did.

use std::collections::HashMap;
use std::sync::Arc;

use gpulint_engine::{KernelReport, Name, Outcome, Target};
use gpulint_present::kernel::is_estimate;

/// A smaller change is below what the model can tell.
const LEAST_CHANGE: f64 = 1.02;
/// Launches of unknown size count as the same problem while the bytes that they need differ less.
const SAME_PROBLEM: f64 = 1.05;

/// A kernel's name, template arguments and target.
type Instance = (Name, Vec<Name>, Target);

/// The times of one version of a document.
type Version = HashMap<Instance, Vec<Shape>>;

#[derive(Clone, Default)]
pub(crate) struct Times {
    latest: Arc<Version>,
    saved: Arc<Version>,
}

/// The times of one block shape. An edited kernel has no compiled figures for a while, and those
/// from source are compared only with their like.
#[derive(Clone, Copy)]
struct Shape {
    block: [u32; 3],
    from_source: Option<Time>,
    compiled: Option<Time>,
    /// The compiled time and that from source of the last code that was compiled. An undo brings
    /// that code's evidence back, with no analysis from source alone before it.
    last_compiled: Option<(Time, Option<Time>)>,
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

/// An instance with one launch shape stays the same kernel when that shape is edited.
fn shape_in<'a>(version: &'a Version, kernel: &KernelReport) -> Option<&'a Shape> {
    match version.get(&instance(kernel))?.as_slice() {
        [only] => Some(only),
        all => all.iter().find(|shape| shape.block == kernel.block),
    }
}

impl Shape {
    fn of(kernel: &KernelReport, previous: Option<&Self>) -> Self {
        let (block, time) = (kernel.block, Time::of(kernel));
        let last_compiled = previous.and_then(|it| it.last_compiled);
        if is_estimate(kernel) {
            return Self { block, from_source: time, compiled: None, last_compiled };
        }
        let from_source = match last_compiled {
            Some((compiled, from_source)) if Some(compiled) == time => from_source,
            _ => previous.and_then(|it| it.from_source),
        };
        Self { block, from_source, compiled: time, last_compiled: time.map(|it| (it, from_source)) }
    }
}

impl Times {
    pub fn record(&mut self, outcome: &Outcome) {
        let mut latest = Version::new();
        for kernel in &outcome.kernels {
            let shape = Shape::of(kernel, shape_in(&self.latest, kernel));
            latest.entry(instance(kernel)).or_default().push(shape);
        }
        self.latest = Arc::new(latest);
    }

    pub fn mark_saved(&mut self) {
        self.saved = self.latest.clone();
    }

    /// For a save of text that has no times yet.
    pub fn forget_saved(&mut self) {
        self.saved = Arc::default();
    }

    /// A kernel's time when it was saved over its time now, if it has moved.
    pub fn speedup(&self, kernel: &KernelReport) -> Option<f64> {
        let (then, now) = (shape_in(&self.saved, kernel)?, shape_in(&self.latest, kernel)?);
        let (then, now) =
            then.compiled.zip(now.compiled).or(then.from_source.zip(now.from_source))?;
        let speedup = then.microseconds / now.microseconds;
        (then.is_comparable(now) && speedup.max(speedup.recip()) >= LEAST_CHANGE).then_some(speedup)
    }
}
