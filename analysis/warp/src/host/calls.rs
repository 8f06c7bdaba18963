//! An index of the host's trace: its launches, its calls to the runtime, and its error checks.

use std::ops::Range;

use gpulint_ir::{
    BinaryOp, Function, FunctionId, HostEffect, KernelId, Library, Name, Op, Operand, Program,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::OutsideCall;
use super::devices::{self, Property};
use super::sources::Sources;
use crate::facts::Place;
use crate::trace::{CallEvent, Event, EventKind, FrameId, LaunchEvent, Path, Trace};
use crate::value::term::{InputId, Term, TermId, Terms};
use crate::value::{Base, Value};

/// The values of `cudaFuncAttribute` that raise a limit.
#[derive(Clone, Copy)]
pub(super) enum FunctionAttribute {
    MaxDynamicShared = 8,
    NonPortableClusters = 14,
}

/// A call to the CUDA or HIP runtime.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RuntimeCall {
    pub place: Place,
    pub name: Name,
    pub library: Library,
    pub effect: HostEffect,
}

/// What `cudaFuncSetAttribute` sets an attribute of a kernel to, anywhere in the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum OptIn {
    #[default]
    None,
    Between {
        least: u64,
        most: u64,
    },
    Unknown,
}

impl OptIn {
    fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::Between { least: a, most: b }, Self::Between { least: c, most: d }) => {
                Self::Between { least: a.min(c), most: b.max(d) }
            }
            (Self::None, only) | (only, Self::None) => only,
            _ => Self::Unknown,
        }
    }
}

fn named_by_initializers(program: &Program) -> FxHashSet<KernelId> {
    let mut kernels = FxHashSet::default();
    let initializers = program.objects.iter().filter_map(|object| object.initializer);
    let calls =
        |function: &&Function| function.instructions().any(|each| matches!(each.op, Op::Call(_)));
    let calling = initializers.map(|id| program.function(id)).filter(calls);
    for instruction in calling.flat_map(Function::instructions) {
        instruction.op.for_each_input(|operand| {
            if let Operand::Kernel(kernel) = *operand {
                kernels.insert(kernel);
            }
        });
    }
    kernels
}

/// Whether a pointer may be to this kernel: it is, or it is a choice of which a side is or is unknown.
fn may_be(terms: &Terms, pointer: &Value, kernel: KernelId) -> bool {
    const MOST_CHOICES: usize = 256;
    if let (Base::Kernel(other), true) = (pointer.base, pointer.origin.is_exact()) {
        return other == kernel;
    }
    let mut pending = vec![pointer.term];
    for _ in 0..MOST_CHOICES {
        match pending.pop().map(|term| terms[terms.unconverted(term)]) {
            Some(Term::Select { then, otherwise, .. }) => pending.extend([then, otherwise]),
            Some(Term::Address(Base::Kernel(other))) if other != kernel => {}
            rest => return rest.is_some(),
        }
    }
    true
}

/// One run of an entry.
pub(super) struct Run<'a> {
    pub function: FunctionId,
    /// The call from another file that it runs for.
    pub caller: Option<&'a OutsideCall>,
    pub events: Range<usize>,
}

pub(super) struct HostTrace<'a> {
    pub program: &'a Program,
    pub trace: &'a Trace,
    /// Each with the number of its event.
    pub launches: Vec<(usize, &'a LaunchEvent)>,
    pub runtime_calls: Vec<(usize, HostEffect, &'a CallEvent)>,
    /// The calls of functions that are not the runtime's.
    pub other_calls: Vec<(usize, &'a CallEvent)>,
    pub given_streams: Vec<usize>,
    pub given_tensors: Vec<(usize, &'a CallEvent)>,
    pub runs: Vec<Run<'a>>,
    pub properties: FxHashMap<InputId, Property>,
    /// The terms whose remainder is computed somewhere, and those that are compared with a limit.
    pub divided: FxHashSet<TermId>,
    pub limited: FxHashSet<TermId>,
    /// The kernels that go to code whose calls the trace does not show, and which may configure them:
    /// a function that is defined elsewhere, or the initialiser of a static.
    handed_on: FxHashSet<KernelId>,
    /// The events that fetch an error or test one.
    checks: Vec<usize>,
    /// The first event of each entry.
    entries: Vec<usize>,
    /// By term.
    sources: Vec<Sources>,
}

impl<'a> HostTrace<'a> {
    pub fn new(
        program: &'a Program,
        trace: &'a Trace,
        entries: &[(FunctionId, Option<&'a OutsideCall>)],
    ) -> Self {
        let properties = devices::properties(program, trace);
        let mut host = Self {
            program,
            trace,
            launches: Vec::new(),
            runtime_calls: Vec::new(),
            other_calls: Vec::new(),
            given_streams: Vec::new(),
            given_tensors: Vec::new(),
            runs: Vec::new(),
            divided: FxHashSet::default(),
            limited: FxHashSet::default(),
            handed_on: named_by_initializers(program),
            checks: Vec::new(),
            entries: Vec::new(),
            sources: Sources::of_all(&trace.terms, &properties),
            properties,
        };
        for (index, event) in trace.events.iter().enumerate() {
            host.note_event(index, event);
        }
        trace.terms.nodes().iter().for_each(|node| host.note_term(node.term));
        for &start in &host.entries {
            let function = trace.frames[trace.events[start].at.frame.index()].function;
            if let Some(&(_, caller)) =
                entries.get(host.runs.len()).filter(|next| next.0 == function)
            {
                host.runs.last_mut().into_iter().for_each(|last| last.events.end = start);
                host.runs.push(Run { function, caller, events: start..trace.events.len() });
            }
        }
        host
    }

    pub fn run_of(&self, event: usize) -> Option<&Run<'a>> {
        self.runs[..self.runs.partition_point(|run| run.events.start <= event)].last()
    }

    fn note_event(&mut self, index: usize, event: &'a Event) {
        match &event.kind {
            EventKind::Launch(launch) => self.launches.push((index, launch)),
            EventKind::GivenStream { .. } => self.given_streams.push(index),
            EventKind::Block(gpulint_ir::BlockId(0))
                if self.trace.frames[event.at.frame.index()].called_at.frame == FrameId(0) =>
            {
                self.entries.push(index);
            }
            EventKind::Branch { condition, .. }
                if !condition.origin.is_exact()
                    && self.sources(condition.term) == Sources::STATUS =>
            {
                self.checks.push(index)
            }
            EventKind::Call(call) if call.callee.effect == HostEffect::GivenTensor => {
                self.given_tensors.push((index, call));
            }
            EventKind::Call(call) => {
                let (is_runtime, effect) = (call.callee.library.is_runtime(), call.callee.effect);
                if !is_runtime || effect == HostEffect::ShareKernel {
                    self.handed_on.extend(call.arguments.iter().filter_map(|argument| {
                        match argument.base {
                            Base::Kernel(kernel) => Some(kernel),
                            _ => None,
                        }
                    }));
                }
                // These stand for a call of the runtime that a library makes.
                if is_runtime
                    || matches!(
                        effect,
                        HostEffect::FetchTensor | HostEffect::SetDevice | HostEffect::Enqueue
                    )
                {
                    self.runtime_calls.push((index, effect, call));
                } else {
                    self.other_calls.push((index, call));
                }
                // A function such as `check(status)` may be defined elsewhere.
                let is_given_status = call.arguments.iter().any(|argument| {
                    matches!(self.trace.terms[argument.term], Term::Input(_))
                        && self.sources(argument.term) == Sources::STATUS
                });
                if effect == HostEffect::FetchError || is_given_status {
                    self.checks.push(index);
                }
            }
            _ => {}
        }
    }

    fn note_term(&mut self, term: Term) {
        let terms = &self.trace.terms;
        let Term::Binary { op, left, right, .. } = term else { return };
        let (left, right) = (terms.unconverted(left), terms.unconverted(right));
        match op {
            BinaryOp::Rem | BinaryOp::And => self.divided.extend([left]),
            // `n / block * block` is another way to the remainder.
            BinaryOp::Mul => self.divided.extend([left, right].into_iter().filter_map(|factor| {
                match terms[factor] {
                    Term::Binary { op: BinaryOp::Div, left, .. } => Some(terms.unconverted(left)),
                    _ => None,
                }
            })),
            // `assert(width == 64 || width == 128)` lists the sizes.
            BinaryOp::Eq | BinaryOp::Ne if matches!(terms[right], Term::Int(32..)) => {
                self.limited.extend([left])
            }
            BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => {
                for (size, limit) in [(left, right), (right, left)] {
                    if !matches!(terms[limit], Term::Int(..32) | Term::Counter(_))
                        && !self.sources(limit).is_device_count()
                    {
                        self.limited.insert(size);
                    }
                }
            }
            _ => {}
        }
    }

    pub fn sources(&self, term: TermId) -> Sources {
        self.sources[term.index()]
    }

    /// The conditions that lead to an event and were met after the event `since`, apart from the tests
    /// of loops, of error codes, and of what an allocation returned.
    pub fn conditions_since(&self, event: &Event, since: usize) -> impl Iterator<Item = &'a Path> {
        let recent = self.trace.conditions(event.path).take_while(move |side| side.branch >= since);
        let checks = [Sources::STATUS, Sources::ALLOCATION];
        recent.filter(move |side| {
            !side.leaves_loop && !checks.contains(&self.sources(side.condition))
        })
    }

    pub fn is_checked_after(&self, index: usize) -> bool {
        let after =
            |events: &[usize]| events.get(events.partition_point(|&other| other <= index)).copied();
        after(&self.checks)
            .is_some_and(|check| after(&self.entries).is_none_or(|next_entry| check < next_entry))
    }

    pub fn opt_in(&self, kernel: KernelId, wanted: FunctionAttribute) -> OptIn {
        let asked = self.runtime_calls.iter().filter_map(|&(_, effect, call)| {
            let (HostEffect::SetKernelAttribute, [function, attribute, value]) =
                (effect, &call.arguments[..])
            else {
                return None;
            };
            let is_other = !may_be(&self.trace.terms, function, kernel);
            let is_wanted = attribute.exact().is_none_or(|each| each == wanted as i64);
            let is_certain =
                matches!(function.base, Base::Kernel(_)) && attribute.exact().is_some();
            let value = value.exact().filter(|_| is_certain).map(|value| value as u64);
            let set = value.map_or(OptIn::Unknown, |most| OptIn::Between { least: most, most });
            (!is_other && is_wanted).then_some(set)
        });
        let unseen = || self.handed_on.contains(&kernel).then_some(OptIn::Unknown);
        asked.reduce(OptIn::union).or_else(unseen).unwrap_or_default()
    }

    pub fn describe(&self, index: usize, call: &CallEvent) -> RuntimeCall {
        RuntimeCall {
            place: self.trace.place(self.trace.events[index].at),
            name: call.callee.name.clone(),
            library: call.callee.library,
            effect: call.callee.effect,
        }
    }

    /// The runtime calls among a range of events.
    pub fn runtime_calls_in(&self, events: Range<usize>) -> &[(usize, HostEffect, &'a CallEvent)] {
        let [start, end] = [events.start, events.end]
            .map(|bound| self.runtime_calls.partition_point(|call| call.0 < bound));
        &self.runtime_calls[start..end]
    }
}

/// The part of a list, in the order of its events, that lies among `events`.
pub(super) fn within<'l, T>(list: &'l [(usize, T)], events: &Range<usize>) -> &'l [(usize, T)] {
    let [start, end] =
        [events.start, events.end].map(|bound| list.partition_point(|each| each.0 < bound));
    &list[start..end]
}
