//! Runs host code with one thread, keeping what is unknown as terms.

mod calls;

use gpulint_ir::{
    BlockId, Call, External, FunctionId, LaunchOp, Name, ObjectId, Operand, Register, Special, Type,
};
use rustc_hash::FxHashSet;

use super::calls::external;
use super::control::Activation;
use super::loops::Nest;
use super::policy::{HOST_STEPS, LATE_ENTRY_STEPS, MAX_STEPS, Progress, SLOW_CALL_STEPS};
use super::{Machine, Side, StandIns, State};
use crate::launch::Argument;
use crate::routine::Routines;
use crate::trace::{EventKind, Trace};
use crate::value::lanes::Lanes;
use crate::value::store::{Cell, Contents, Rest};
use crate::value::term::{InputSource, Term};
use crate::value::{Base, Origin, Uniformity, Value};

/// A table of at most this many entries gives each of them for an unknown index.
const MOST_TABLE_CHOICES: usize = 16;

struct HostSide<'a> {
    open_branches: &'a FxHashSet<(FunctionId, BlockId)>,
    /// The functions of which a call has taken long.
    slow: FxHashSet<FunctionId>,
    /// The variables that the runtime has filled with facts about a GPU.
    queried: Vec<Base>,
}

/// Runs host functions one after another, each from nothing but its arguments. Both sides run of the
/// branches that end the blocks in `open_branches`, whatever their conditions.
pub(crate) fn run_host<'a>(
    routines: &'a Routines<'a>,
    entries: &[(FunctionId, &[Argument])],
    open_branches: &FxHashSet<(FunctionId, BlockId)>,
) -> Trace {
    let side = HostSide { open_branches, slow: FxHashSet::default(), queried: Vec::new() };
    let mut machine = Machine::new(routines, side, Trace::new(1, 1));
    let mut total_steps = 0;
    for (number, &(entry, arguments)) in entries.iter().enumerate() {
        machine.statics.clear();
        let head_start = if total_steps > HOST_STEPS { MAX_STEPS - LATE_ENTRY_STEPS } else { 0 };
        (machine.steps, machine.is_stopped) = (head_start, false);
        machine.side.slow.clear();
        machine.nest = Nest::default();
        if let Some((state, result)) = machine.run_entry(entry, arguments) {
            machine.record(&state, EventKind::Returned(number, result));
        }
        if machine.is_stopped {
            cut_short(&mut machine.trace, entry);
        }
        total_steps += machine.steps - head_start;
    }
    machine.trace
}

fn cut_short(trace: &mut Trace, function: FunctionId) {
    if !trace.cut_short.contains(&function) {
        trace.cut_short.push(function);
    }
}

impl Side for HostSide<'_> {
    const MEASURES: bool = false;
    const HAS_STAND_INS: bool = false;
    const FOLLOWS_ALL_MEMORY: bool = true;
    const UNDECIDED: Origin = Origin::ASSUMED;

    /// Values have numbers here too, though nothing is decided by them.
    fn stand_ins(&self) -> StandIns {
        StandIns::Falling
    }

    fn pinned(&self, _: &str) -> Option<i64> {
        None
    }

    fn special(machine: &mut Machine<'_, Self>, _: Special) -> Value {
        machine.fresh_unknown(Type::I32, Uniformity::Block)
    }

    fn data(machine: &mut Machine<'_, Self>, ty: Type, _: Uniformity, _: Lanes, _: Term) -> Value {
        machine.unknown_input(Name::default(), ty, InputSource::Given)
    }

    fn uncomputed(_: &mut Machine<'_, Self>, ty: Type, _: Uniformity) -> Value {
        Value { origin: Origin::ASSUMED, is_float: ty.is_float(), ..Value::default() }
    }

    fn after_skipped_trips(
        machine: &mut Machine<'_, Self>,
        value: Value,
        ty: Type,
        _: bool,
    ) -> Value {
        let unknown = machine.fresh_unknown(ty, Uniformity::Block);
        match value.base {
            Base::None => unknown,
            base => Value { base, origin: Origin::ASSUMED, ..unknown },
        }
    }

    fn select(
        machine: &mut Machine<'_, Self>,
        condition: Value,
        then: Value,
        otherwise: Value,
    ) -> Value {
        if let Some(holds) = condition.lanes.uniform().filter(|_| condition.origin.is_exact()) {
            return if holds != 0 { then } else { otherwise }.resting_on(condition.origin);
        }
        let term = machine.term(Term::Select {
            condition: condition.term,
            then: then.term,
            otherwise: otherwise.term,
        });
        let base = if then.base == otherwise.base { then.base } else { Base::None };
        Value { term, base, origin: Origin::ASSUMED, ..then }
    }

    /// An unknown is called by the first variable that holds it.
    fn note_assignment<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &Activation<'a>,
        to: Register,
    ) {
        let terms = &mut machine.trace.terms;
        if let Term::Input(id) = terms[activation.registers[to.index()].term]
            && let Some(name) = &activation.routine.function.registers[to.index()].name
            && terms.input(id).name.is_empty()
        {
            terms.inputs[id.index()].name = name.clone();
        }
    }

    fn condition(&self, function: FunctionId, block: BlockId, own: Operand) -> Operand {
        if self.open_branches.contains(&(function, block)) { Operand::Unknown } else { own }
    }

    fn forks(_: &Machine<'_, Self>, _: &Value, _: bool) -> bool {
        true
    }

    fn has_run_enough(progress: &Progress) -> bool {
        progress.is_enough_on_host()
    }

    fn leave_trips_out(machine: &mut Machine<'_, Self>, function: FunctionId, first_event: usize) {
        let events = &machine.trace.events[first_event..];
        if events.iter().any(|event| matches!(event.kind, EventKind::Launch(_))) {
            cut_short(&mut machine.trace, function);
        }
    }

    fn enter_function<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &mut Activation<'a>,
        state: &mut State,
    ) {
        machine.mark_streams(activation, state);
    }

    fn leave_function(&mut self, function: FunctionId, steps: usize) {
        if steps > SLOW_CALL_STEPS {
            self.slow.insert(function);
        }
    }

    fn is_slow(&self, function: FunctionId) -> bool {
        self.slow.contains(&function)
    }

    fn call_unfollowed<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &mut Activation<'a>,
        call: &Call,
        targets: &[FunctionId],
        refused: FunctionId,
        state: &mut State,
    ) {
        targets.iter().for_each(|&id| cut_short(&mut machine.trace, id));
        machine.call_outside(activation, call, external(machine.program.function(refused)), state);
    }

    fn call_external<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &mut Activation<'a>,
        call: &Call,
        callee: External,
        state: &mut State,
    ) {
        machine.call_outside(activation, call, callee, state);
    }

    fn launch<'a>(
        machine: &mut Machine<'a, Self>,
        activation: &Activation<'a>,
        launch: &LaunchOp,
        state: &mut State,
    ) {
        machine.launch(activation, launch, state);
    }

    fn load_unwritten(
        machine: &mut Machine<'_, Self>,
        base: Base,
        offset: i64,
        ty: Type,
        _: Rest,
        state: &mut State,
    ) -> Value {
        let name = match base {
            Base::Object(id) if machine.program.object(id).size == Some(ty.bytes().into()) => {
                machine.program.object(id).name.clone()
            }
            _ => Name::default(),
        };
        let source = match machine.side.queried.contains(&base) {
            true => InputSource::DeviceProperty,
            false => InputSource::Given,
        };
        // The next read must find the same unknown.
        let value = machine.unknown_input(name, ty, source);
        machine.edit(state, base).set(Cell { offset, ty, value });
        value
    }

    fn gather(
        machine: &mut Machine<'_, Self>,
        contents: &Contents,
        address: Value,
        ty: Type,
    ) -> Value {
        if !contents.is_table_of(ty) || contents.cells.len() > MOST_TABLE_CHOICES {
            return machine.look_up(contents, address, ty);
        }
        let choice = contents.cells.iter().map(|cell| cell.value).reduce(|rest, entry| {
            let condition = machine.fresh_unknown(Type::Bool, Uniformity::Block);
            machine.select(condition, rest, entry)
        });
        choice.unwrap_or_else(|| machine.fresh_unknown(ty, Uniformity::Block))
    }

    fn end_local(_: &mut Machine<'_, Self>, _: &State, _: ObjectId) {}

    fn models_fragments(&self) -> bool {
        false
    }
}
