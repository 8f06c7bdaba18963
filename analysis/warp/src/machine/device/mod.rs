//! Runs one block of a kernel, with a number in every thread.

mod values;

use crate::trace::EventKind;
use gpulint_ir::{
    BlockId, Call, External, FunctionId, LaunchOp, ObjectId, Operand, Register, Special, Type,
};
use rustc_hash::FxHashMap;

use super::control::Activation;
use super::policy::Progress;
use super::{Machine, Pin, Side, StandIns, State};
use crate::routine::Routines;
use crate::trace::{RegisterClass, Trace};
use crate::value::lanes::Lanes;
use crate::value::mask::MAX_THREADS;
use crate::value::store::{Contents, Rest};
use crate::value::term::Term;
use crate::value::{Base, Origin, Uniformity, Value};

const TRIPS_LEFT_OUT: &str = "a loop was too long to follow, and its later trips are not checked";

/// The choices that make one run of a kernel concrete.
#[derive(Clone, Copy)]
pub(crate) struct Scenario<'a> {
    pub launch: &'a crate::Launch,
    pub block_index: [u32; 3],
    pub stand_ins: StandIns,
    pub pins: &'a [Pin],
    pub warp_size: usize,
    /// Whether `wmma` tiles move as they do from sm_75 on.
    pub models_fragments: bool,
    /// Whether to record each instruction.
    pub counts: bool,
    /// In a run for the replay, the block's rank in its cluster.
    pub replayed_rank: Option<u32>,
}

struct DeviceSide<'a> {
    scenario: Scenario<'a>,
    specials: FxHashMap<Special, Value>,
}

pub(crate) fn run_kernel<'a>(
    routines: &'a Routines<'a>,
    kernel: FunctionId,
    scenario: Scenario<'_>,
) -> Trace {
    let threads = scenario.launch.threads().clamp(1, MAX_THREADS as u64);
    let trace = Trace::new(threads as usize, scenario.warp_size);
    let mut machine =
        Machine::new(routines, DeviceSide { scenario, specials: FxHashMap::default() }, trace);
    machine.counts = scenario.counts;
    if routines.program.has_library_code() {
        machine.step_scale = super::policy::LIBRARY_STEPS;
        machine.follows_fragments = !scenario.counts && scenario.replayed_rank.is_none();
    }
    machine.replay = scenario
        .replayed_rank
        .map(|rank| super::asynchronous::Replayed::new(routines.program, scenario.launch, rank));
    machine.run_entry(kernel, &scenario.launch.arguments);
    Trace { steps: machine.steps, is_stopped: machine.is_stopped, ..machine.trace }
}

impl Side for DeviceSide<'_> {
    const MEASURES: bool = true;
    const HAS_STAND_INS: bool = true;
    const FOLLOWS_ALL_MEMORY: bool = false;
    const UNDECIDED: Origin = Origin::UNIFORM_DATA;

    fn stand_ins(&self) -> StandIns {
        self.scenario.stand_ins
    }

    fn pinned(&self, name: &str) -> Option<i64> {
        self.scenario.pins.iter().find(|pin| &*pin.name == name).map(|pin| pin.number)
    }

    fn special(machine: &mut Machine<'_, Self>, which: Special) -> Value {
        machine.special(which)
    }

    fn data(
        machine: &mut Machine<'_, Self>,
        ty: Type,
        uniformity: Uniformity,
        key: Lanes,
        term: Term,
    ) -> Value {
        machine.data(ty, uniformity, key, term)
    }

    fn uncomputed(machine: &mut Machine<'_, Self>, ty: Type, uniformity: Uniformity) -> Value {
        match ty.is_float() {
            true => Value { origin: Origin::data(uniformity), is_float: true, ..Value::default() },
            false => machine.fresh_unknown(ty, uniformity),
        }
    }

    fn after_skipped_trips(
        machine: &mut Machine<'_, Self>,
        value: Value,
        ty: Type,
        is_lost: bool,
    ) -> Value {
        if value.is_float || is_lost {
            let unknown = machine.fresh_unknown(ty, machine.variation(&[value]));
            return Value { base: value.base, ..unknown }.resting_on(value.origin);
        }
        value.resting_on(Origin::GUESSED)
    }

    fn select(
        machine: &mut Machine<'_, Self>,
        condition: Value,
        then: Value,
        otherwise: Value,
    ) -> Value {
        machine.blend(condition, then, otherwise)
    }

    #[inline(always)]
    fn note_assignment<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &Activation<'a>,
        to: Register,
    ) {
        let held = machine.trace.held[activation.id.index()][to.index()];
        if held < RegisterClass::Data {
            let now = machine.register_class(&activation.registers[to.index()]);
            machine.trace.held[activation.id.index()][to.index()] = now.max(held);
        }
    }

    fn condition(&self, _: FunctionId, _: BlockId, own: Operand) -> Operand {
        own
    }

    /// Stand-ins decide guards on the thread's number and the length of loops, which is what they are
    /// chosen for. They say nothing about flags and modes, so both sides of those run. A replay needs
    /// one execution, and follows the stand-ins there too.
    fn forks(machine: &Machine<'_, Self>, condition: &Value, leaves_loop: bool) -> bool {
        let is_per_thread = machine.trace.terms.node(condition.term).is_per_thread;
        condition.origin.is_data()
            || (condition.origin.assumed
                && !is_per_thread
                && !leaves_loop
                && machine.replay.is_none())
    }

    fn has_run_enough(progress: &Progress) -> bool {
        progress.is_enough_on_device()
    }

    fn leave_trips_out(machine: &mut Machine<'_, Self>, _: FunctionId, _: usize) {
        machine.leave_unchecked(TRIPS_LEFT_OUT);
    }

    fn enter_function<'a>(_: &mut Machine<'a, Self>, _: &mut Activation<'a>, _: &mut State) {}

    fn leave_function(&mut self, _: FunctionId, _: usize) {}

    fn is_slow(&self, _: FunctionId) -> bool {
        false
    }

    fn call_unfollowed<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &mut Activation<'a>,
        call: &Call,
        _: &[FunctionId],
        refused: FunctionId,
        state: &mut State,
    ) {
        let name = &machine.program.function(refused).name;
        let reason = format!("`{name}` is recursive, or its calls nest too deeply");
        let arguments = machine.read_all(activation, &call.arguments);
        machine.skip_unknown_code(activation, call.to.as_slice(), &arguments, reason.into(), state);
    }

    fn call_external<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &mut Activation<'a>,
        call: &Call,
        callee: External,
        state: &mut State,
    ) {
        let reason = match &*callee.name {
            "" => "call through a function pointer that is not known".into(),
            name => format!("call to `{name}`, whose definition was not found").into(),
        };
        let arguments = machine.read_all(activation, &call.arguments);
        machine.skip_unknown_code(activation, call.to.as_slice(), &arguments, reason, state);
    }

    /// A launch from a kernel starts another grid, which says nothing about this one.
    fn launch<'a>(_: &mut Machine<'a, Self>, _: &Activation<'a>, _: &LaunchOp, _: &mut State) {}

    fn load_unwritten(
        machine: &mut Machine<'_, Self>,
        base: Base,
        offset: i64,
        ty: Type,
        rest: Rest,
        state: &mut State,
    ) -> Value {
        match (rest, base) {
            (Rest::Unknown(Uniformity::Block), Base::Argument(index)) => {
                let parameters = &machine.program.function(machine.call_stack[0]).parameters;
                machine.unnamed_field(base, &parameters[index as usize].name, offset, ty)
            }
            (Rest::Unknown(uniformity), _) => machine.fresh_unknown(ty, uniformity),
            (Rest::Undefined, Base::Object(object)) if !machine.counts => {
                let value = machine.fresh_unknown(ty, Uniformity::Lane);
                machine.record(state, EventKind::Unwritten { object, offset, result: value.term });
                value
            }
            _ => machine.fresh_unknown(ty, Uniformity::Lane),
        }
    }

    fn gather(
        machine: &mut Machine<'_, Self>,
        contents: &Contents,
        address: Value,
        ty: Type,
    ) -> Value {
        let value = machine.look_up(contents, address, ty);
        let is_passed = ty == Type::Pointer
            && matches!(address.base, Base::Argument(_))
            && value.origin.is_data();
        if is_passed { Value { base: Base::Loaded, ..value } } else { value }
    }

    fn end_local(machine: &mut Machine<'_, Self>, state: &State, object: ObjectId) {
        machine.note_varying_bytes(state, object);
    }

    fn models_fragments(&self) -> bool {
        self.scenario.models_fragments
    }
}
