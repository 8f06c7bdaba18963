//! The machine that runs IR for a whole block of threads, or for one host thread, and writes a trace.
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
//! A loop runs a bounded number of trips and is then skipped or left (see [`loops`]), calls nest to a
//! bounded depth, and a run that still exceeds its budget stops and says so.

mod arithmetic;
mod control;
mod exchange;
mod external;
mod formula;
mod instruction;
mod join;
mod loops;
mod memory;
mod requests;
mod unknown;

use std::rc::Rc;

use gpulint_ir::{FunctionId, Name, Program, Special};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use unknown::{Pin, StandIns};

use crate::facts::Incomplete;
use crate::launch::{Argument, Launch};
use crate::routine::Routines;
use crate::trace::{At, Event, EventKind, Frame, FrameId, PathId, Trace};
use crate::value::mask::{MAX_THREADS, MaskId};
use crate::value::store::{Contents, Store};
use crate::value::term::{Term, TermId};
use crate::value::{Base, Value};

/// Past this many instructions a nest of loops is a large one, and runs as few trips as tell their steps.
const THRIFT_STEPS: usize = 6_000;
/// Past this many in all, loops run one trip.
const HURRY_STEPS: usize = 150_000;
/// Past this many, the run stops. Large real kernels need about a tenth of it.
const MAX_STEPS: usize = 600_000;
/// The most per-thread numbers that a run computes; each that it keeps takes 8 bytes.
const MAX_LANE_WORK: usize = 16_000_000;

/// The choices that make one run of a kernel concrete.
#[derive(Clone, Copy)]
pub(crate) struct Scenario<'a> {
    pub launch: &'a Launch,
    pub block_index: [u32; 3],
    pub stand_ins: StandIns,
    pub pins: &'a [Pin],
    pub warp_size: usize,
    /// Whether `wmma` tiles move as they do from sm_75 on.
    pub models_fragments: bool,
}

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

pub(crate) struct Machine<'a> {
    program: &'a Program,
    routines: &'a Routines<'a>,
    /// `None` on the host.
    scenario: Option<Scenario<'a>>,
    trace: Trace,
    at: At,
    frames: FxHashMap<Frame, FrameId>,
    call_stack: Vec<FunctionId>,
    /// The instructions run since the entry began.
    steps: usize,
    is_stopped: bool,
    /// How many loops around here are in the trips after a skip.
    tails: u32,
    nest: loops::Nest,
    /// The host functions of which a call has taken long.
    long_calls: FxHashSet<FunctionId>,
    /// The first contents of static objects, once their initialisers have run.
    statics: FxHashMap<Base, Rc<Contents>>,
    is_initializing: bool,
    specials: FxHashMap<Special, Value>,
    /// The term of each object's address, once it has been used.
    addresses: Vec<TermId>,
    /// The stand-ins for fields that have no name, by their variable and offset.
    unnamed_fields: FxHashMap<(Base, i64), Value>,
    formulas: formula::Leaves,
    /// The host variables that the runtime has filled with facts about a GPU.
    queried: Vec<Base>,
}

impl<'a> Machine<'a> {
    fn new(routines: &'a Routines<'a>, scenario: Option<Scenario<'a>>) -> Self {
        let threads =
            scenario.map_or(1, |scenario| scenario.launch.threads().clamp(1, MAX_THREADS as u64));
        let mut trace =
            Trace::new(threads as usize, scenario.map_or(1, |scenario| scenario.warp_size));
        trace.held.resize(routines.program.functions.len(), Vec::new());
        Self {
            program: routines.program,
            routines,
            scenario,
            trace,
            at: At::default(),
            frames: FxHashMap::default(),
            call_stack: Vec::new(),
            steps: 0,
            is_stopped: false,
            tails: 0,
            nest: loops::Nest::default(),
            long_calls: FxHashSet::default(),
            statics: FxHashMap::default(),
            is_initializing: false,
            specials: FxHashMap::default(),
            addresses: vec![TermId::UNDEFINED; routines.program.objects.len()],
            unnamed_fields: FxHashMap::default(),
            formulas: formula::Leaves::default(),
            queried: Vec::new(),
        }
    }

    /// Runs one block of a kernel.
    pub fn run_kernel(
        routines: &'a Routines<'a>,
        kernel: FunctionId,
        scenario: Scenario<'a>,
    ) -> Trace {
        let mut machine = Self::new(routines, Some(scenario));
        machine.run_entry(kernel, &scenario.launch.arguments);
        Trace { steps: machine.steps, ..machine.trace }
    }

    /// Runs host functions one after another, each from nothing but its arguments.
    pub fn run_host(routines: &'a Routines<'a>, entries: &[(FunctionId, &[Argument])]) -> Trace {
        let mut machine = Self::new(routines, None);
        let mut total_steps = 0;
        for &(entry, arguments) in entries {
            machine.statics.clear();
            // A unit with very many entries gets through the later ones in a hurry.
            let head_start =
                if total_steps > 2 * MAX_STEPS { MAX_STEPS - HURRY_STEPS / 10 } else { 0 };
            (machine.steps, machine.is_stopped) = (head_start, false);
            machine.long_calls.clear();
            machine.nest = loops::Nest::default();
            machine.run_entry(entry, arguments);
            if machine.is_stopped {
                machine.cut_short(entry);
            }
            total_steps += machine.steps - head_start;
        }
        machine.trace
    }

    fn run_entry(&mut self, entry: FunctionId, known: &[Argument]) {
        let mut state = State::new();
        self.at = At { frame: FrameId(0), site: self.program.function(entry).site };
        let arguments = self.entry_arguments(entry, known, &mut state);
        let parameters = self.program.function(entry).parameters.iter().zip(&arguments);
        let restricted = parameters.filter(|(parameter, _)| parameter.is_restrict);
        self.trace.restricted = restricted.map(|(_, argument)| argument.base).collect();
        self.call(entry, &arguments, state);
    }

    fn is_host(&self) -> bool {
        self.scenario.is_none()
    }

    fn is_in_a_hurry(&self) -> bool {
        self.steps > HURRY_STEPS || self.trace.vectors.work > MAX_LANE_WORK / 3
    }

    /// Counts `steps` against the budget, and says whether the run goes on.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        if !self.is_stopped && (self.steps > MAX_STEPS || self.trace.vectors.work > MAX_LANE_WORK) {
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

    fn cut_short(&mut self, function: FunctionId) {
        if !self.trace.cut_short.contains(&function) {
            self.trace.cut_short.push(function);
        }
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
