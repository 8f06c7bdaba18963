//! What mending the cause of a finding would gain, by the timing model.

use gpulint_ir::{Name, SiteId, Span};
use gpulint_timing::Execution;
use gpulint_warp::{LaunchLoop, Place};

use crate::{Code, Finding, HostContext, KernelContext, phrase};

/// The kernel's time now, over its time with a cause mended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Gain {
    /// The finding is not about a kernel's time.
    #[default]
    None,
    /// It is, but the time is not known.
    Unknown,
    /// From the part of the kernel that was understood.
    AtMost(f64),
    About(f64),
}

impl Gain {
    pub fn estimate(self) -> Option<f64> {
        if let Self::About(gain) = self { Some(gain) } else { None }
    }

    /// Whether the finding is about time, and mending it would gain less than `least`.
    pub fn is_below(self, least: f64) -> bool {
        match self {
            Self::None => false,
            Self::Unknown => true,
            Self::AtMost(gain) | Self::About(gain) => gain < least,
        }
    }

    /// For ranking.
    pub fn upper_bound(self) -> f64 {
        if let Self::AtMost(gain) | Self::About(gain) = self { gain } else { 1.0 }
    }
}

/// What the findings of one rule share if one change mends them all.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    /// The definition of the kernel or the variable, or the access that the others conflict with.
    pub owner: Span,
    pub subject: Name,
}

/// A gain, with the note that explains it.
#[derive(Clone)]
pub(crate) struct Weighed {
    gain: Gain,
    note: Option<String>,
    cause: Option<Cause>,
}

impl Weighed {
    /// Makes it the gain of every finding about `subject` in this kernel.
    pub fn shared_by(self, kernel: &KernelContext<'_>, subject: impl Into<Name>) -> Self {
        Self {
            cause: Some(Cause { owner: kernel.kernel().span.clone(), subject: subject.into() }),
            ..self
        }
    }
}

impl Finding {
    pub(crate) fn weigh(&mut self, weighed: &Weighed) -> &mut Self {
        (self.gain, self.cause) = (weighed.gain, weighed.cause.clone());
        self.notes.splice(..0, weighed.note.clone());
        self
    }
}

impl KernelContext<'_> {
    pub(crate) fn execution(&self) -> Option<&Execution> {
        self.timed().map(|(execution, _)| execution)
    }

    pub(crate) fn gain(&self, mend: impl FnOnce(&mut Execution)) -> Weighed {
        let Some((execution, now)) = self.timed() else {
            return Weighed { gain: Gain::Unknown, note: None, cause: None };
        };
        let gain = (execution.gain(now.microseconds, mend) * 100.0).round() / 100.0;
        let (gain, note) = match execution.workload.is_partial {
            true => (
                Gain::AtMost(gain),
                format!(
                    "mending it would gain {} in the part of the kernel that was analysed, and no more in the whole",
                    phrase::ratio(gain)
                ),
            ),
            false => (Gain::About(gain), phrase::gain(gain, now, self.target)),
        };
        Weighed { gain, note: Some(note), cause: None }
    }
}

impl HostContext<'_> {
    /// The gain of saving `microseconds` on each trip of a loop, beside those that its kernels take.
    pub(crate) fn gain(&self, each: &LaunchLoop, microseconds: f64) -> Weighed {
        let time = |place: &Place| {
            let (launch, analysis) = self.launches().find(|(launch, _)| launch.place == *place)?;
            analysis
                .filter(|analysis| analysis.launch.grid == launch.grid)?
                .time()
                .filter(|time| time.is_sized)
        };
        let kernels: Option<f64> =
            each.launches.iter().map(|place| Some(time(place)?.microseconds)).sum();
        let Some(kernels) = kernels else {
            return Weighed { gain: Gain::Unknown, note: None, cause: None };
        };
        let saved = each.trips.map_or(f64::MAX, |trips| trips as f64 * microseconds);
        let gain = if saved < WORTH_SAVING {
            1.0
        } else {
            ((1.0 + microseconds / kernels) * 100.0).round() / 100.0
        };
        let note = format!(
            "it takes ~{} on each trip, beside ~{} in kernels",
            phrase::duration(microseconds),
            phrase::duration(kernels)
        );
        Weighed { gain: Gain::About(gain), note: Some(note), cause: None }
    }
}

/// A loop that loses fewer microseconds in all does not slow a program.
const WORTH_SAVING: f64 = 1000.0;

impl Code<'_> {
    /// Whether two places are one. Compiled code knows only their lines.
    pub(crate) fn is_same(&self, first: &[SiteId], second: &[SiteId]) -> bool {
        let line = |place| self.span(place).map(|span| (&span.file, span.start.line));
        first == second
            || (!(self.is_source(first) && self.is_source(second))
                && line(first).is_some()
                && line(first) == line(second))
    }

    /// Whether `inner` is part of the expression at `outer`, or of a function that it calls.
    pub(crate) fn is_within(&self, inner: &[SiteId], outer: &[SiteId]) -> bool {
        let contains = |outer: &Span| {
            self.map.stack(inner).any(|span| {
                span.file == outer.file && outer.start <= span.start && span.end <= outer.end
            })
        };
        self.span(outer).is_some_and(contains) || self.is_same(inner, outer)
    }
}
