//! The machine that runs IR for a whole block of threads, or for one host thread, and writes a trace.
//!
//! One machine serves both; [`side`] lists where they differ.
//!
//! # Paths
//!
//! A group of threads runs until it branches, and then waits at its destination with the registers
//! that are live there and its own store. The earliest waiting group runs next. A branch on an exact
//! condition splits the threads; one on an unknown condition *forks*: all threads run both sides.
//! Groups that meet are joined, value by value (see [`join`]).
//!
//! # Termination
//!
//! A loop runs a bounded number of trips and is then skipped or left (see [`loops`] and [`policy`]), calls nest to a
//! bounded depth, and a run that still exceeds its budget stops and says so.

mod arithmetic;
mod asynchronous;
mod calls;
mod control;
mod counting;
mod device;
mod exchange;
mod formula;
mod host;
mod instruction;
mod join;
mod loops;
mod memory;
mod policy;
mod requests;
mod side;
mod unknown;

use std::rc::Rc;

pub(crate) use asynchronous::orders_warps;
pub(crate) use device::{Scenario, run_kernel};
pub(crate) use exchange::shuffle_source;
use gpulint_ir::{FunctionId, Name, Program};
pub(crate) use host::run_host;
use policy::{MAX_LANE_WORK, MAX_STEPS, Precision};
pub(crate) use policy::{MERGED_TRIPS, SMALL_TRIP_STEPS, SMALL_TRIPS_UNROLLED};
use rustc_hash::FxHashMap;
use side::Side;
pub(crate) use unknown::{Pin, StandIns};

use crate::facts::Incomplete;
use crate::launch::Argument;
use crate::routine::Routines;
use crate::trace::{At, Event, EventKind, Frame, FrameId, PathId, Trace};
use crate::value::mask::MaskId;
use crate::value::store::{Contents, Store};
use crate::value::term::{Term, TermId};
use crate::value::{Base, Value};

/// A group of threads on its way through the program. Its registers are in the running function.
#[derive(Clone)]
struct State {
    mask: MaskId,
    path: PathId,
    store: Store,
}

impl State {
    fn new() -> Self {
        Self { mask: MaskId::ALL, path: PathId(0), store: Store::default() }
    }
}

struct Machine<'a, S> {
    program: &'a Program,
    routines: &'a Routines<'a>,
    side: S,
    trace: Trace,
    at: At,
    frames: FxHashMap<Frame, FrameId>,
    call_stack: Vec<FunctionId>,
    /// The instructions run since the entry began.
    steps: usize,
    /// See [`policy::LIBRARY_STEPS`].
    step_scale: usize,
    is_stopped: bool,
    /// Whether the run is for totals, and not for findings: see [`counting`].
    counts: bool,
    /// In a run for the replay: see [`asynchronous`].
    replay: Option<asynchronous::Replayed>,
    /// How many loops around here are in the trips after a skip.
    tails: u32,
    nest: loops::Nest,

    /// The first contents of static objects, once their initialisers have run.
    statics: FxHashMap<Base, Rc<Contents>>,
    is_initializing: bool,

    /// The term of each object's address, once it has been used.
    addresses: Vec<TermId>,
    /// The stand-ins for fields that have no name, by their variable and offset.
    unnamed_fields: FxHashMap<(Base, i64), Value>,
    formulas: formula::Leaves,
    /// Whether the run records [`Trace::fragment_uses`].
    follows_fragments: bool,
}

impl<'a, S: Side> Machine<'a, S> {
    fn new(routines: &'a Routines<'a>, side: S, mut trace: Trace) -> Self {
        trace.held.resize(routines.program.functions.len(), Vec::new());
        Self {
            program: routines.program,
            routines,
            side,
            trace,
            at: At::default(),
            frames: FxHashMap::default(),
            call_stack: Vec::new(),
            steps: 0,
            step_scale: 1,
            is_stopped: false,
            counts: false,
            replay: None,
            tails: 0,
            nest: loops::Nest::default(),

            statics: FxHashMap::default(),
            is_initializing: false,

            addresses: vec![TermId::UNDEFINED; routines.program.objects.len()],
            unnamed_fields: FxHashMap::default(),
            formulas: formula::Leaves::default(),
            follows_fragments: false,
        }
    }

    fn run_entry(&mut self, entry: FunctionId, known: &[Argument]) -> Option<(State, Value)> {
        let mut state = State::new();
        self.at = At { frame: FrameId(0), site: self.program.function(entry).site };
        let arguments = self.entry_arguments(entry, known, &mut state);
        let parameters = self.program.function(entry).parameters.iter().zip(&arguments);
        let restricted = parameters.filter(|(parameter, _)| parameter.is_restrict);
        self.trace.restricted = restricted.map(|(_, argument)| argument.base).collect();
        self.call(entry, &arguments, state)
    }

    fn precision(&self) -> Precision {
        let nest_steps = self.nest.steps_at(self.steps);
        match self.replay {
            Some(_) => Precision::of(0, 0, nest_steps),
            None => {
                Precision::of(self.steps / self.step_scale, self.trace.vectors.work, nest_steps)
            }
        }
    }

    /// Counts `steps` against the budget, and says whether the run goes on.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        let most = self
            .replay
            .as_ref()
            .map_or(MAX_STEPS * self.step_scale, |replay| policy::REPLAY_NESTS * replay.nest_steps);
        if !self.is_stopped && (self.steps > most || self.trace.vectors.work > MAX_LANE_WORK) {
            self.is_stopped = true;
            self.give_up_on("evaluation stopped at its limit of steps".into());
        }
        !self.is_stopped
    }

    fn give_up_on(&mut self, reason: Name) {
        let place = self.trace.place(self.at);
        Incomplete::note(&mut self.trace.incomplete, &reason, || place);
    }

    fn leave_unchecked(&mut self, reason: &str) {
        let place = self.trace.place(self.at);
        Incomplete::note(&mut self.trace.unchecked, reason, || place);
    }

    fn record(&mut self, state: &State, kind: EventKind) {
        let (mask, path, follows_skip) = (state.mask, state.path, self.tails > 0);
        self.trace.events.push(Event { at: self.at, mask, path, weight: 1.0, follows_skip, kind });
    }

    #[inline(always)]
    fn term(&mut self, term: Term) -> TermId {
        self.trace.terms.intern(term, self.at)
    }

    fn is_constant(&self, value: &Value) -> bool {
        self.trace.terms.node(value.term).is_constant
    }
}
