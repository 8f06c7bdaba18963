//! Calls, branches, and the choice of which group of threads runs next.

use gpulint_ir::{BinaryOp, BlockId, BranchKind, FunctionId, Operand, Register, Terminator, Type};

use super::loops::{Comparison, LoopRun};
use super::{Machine, Side, State};
use crate::routine::{Routine, Step};
use crate::trace::{EventKind, Frame, FrameId, Path, PathId, RegisterClass};
use crate::value::mask::MaskId;
use crate::value::term::Term;
use crate::value::{Base, Origin, Uniformity, Value};

/// One call in progress.
pub(super) struct Activation<'a> {
    pub id: FunctionId,
    pub routine: Routine<'a>,
    pub registers: Vec<Value>,
    /// The loops that are running, outermost first.
    pub loops: Vec<LoopRun>,
    /// The latest operands of each comparison that ran inside a loop.
    pub comparisons: Vec<Comparison>,
    /// Sorted with the earliest step last.
    waiting: Vec<Group>,
}

/// Threads that wait to run a step. One step past the last is the return.
pub(super) struct Group {
    pub step: usize,
    pub state: State,
    /// The registers that are live at the step, or the result.
    pub values: Vec<Value>,
}

impl Activation<'_> {
    /// An operand's term and base. A constant has neither, and nothing is made for it.
    pub fn peek(&self, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.registers[register.index()],
            Operand::Object(id) => Value { base: Base::Object(id), ..Value::default() },
            _ => Value::default(),
        }
    }

    pub fn live_values(&self, block: BlockId) -> Vec<Value> {
        self.routine
            .live_in(block)
            .iter()
            .map(|register| self.registers[register.index()])
            .collect()
    }

    fn restore(&mut self, block: BlockId, values: &[Value]) {
        for (register, value) in self.routine.live_in(block).iter().zip(values) {
            self.registers[register.index()] = *value;
        }
    }
}

impl<'a, S: Side> Machine<'a, S> {
    /// Runs a function that has a body. `None` means that no thread returns from it.
    pub(super) fn call(
        &mut self,
        id: FunctionId,
        arguments: &[Value],
        mut state: State,
    ) -> Option<(State, Value)> {
        let routine = self.routines.get(id)?;
        let function = routine.function;
        let (caller, caller_path) = (self.at, state.path);
        let frame = Frame { called_at: caller, function: id };
        self.at.frame = *self.frames.entry(frame).or_insert_with(|| {
            self.trace.frames.push(frame);
            FrameId::new(self.trace.frames.len() - 1)
        });
        self.trace.held[id.index()].resize(function.registers.len(), RegisterClass::Free);
        let registers = vec![Value::default(); function.registers.len()];
        let mut activation = Activation {
            id,
            routine,
            registers,
            loops: Vec::new(),
            comparisons: Vec::new(),
            waiting: Vec::new(),
        };
        for (index, argument) in arguments.iter().take(function.parameters.len()).enumerate() {
            self.assign(&mut activation, Register::new(index), *argument);
        }

        S::enter_function(self, &mut activation, &mut state);
        self.call_stack.push(id);
        let first_step = self.steps;
        let returned = self.run_function(&mut activation, state);
        self.side.leave_function(id, self.steps - first_step);
        self.leave_loops_before(&mut activation, usize::MAX);
        self.call_stack.pop();
        self.at = caller;
        returned.map(|group| (State { path: caller_path, ..group.state }, group.values[0]))
    }

    fn run_function(&mut self, activation: &mut Activation<'a>, state: State) -> Option<Group> {
        let flow = activation.routine.flow;
        self.run_blocks(activation, BlockId(0), state, false);
        while let Some(mut group) = activation.waiting.pop().filter(|_| !self.is_stopped) {
            self.leave_loops_before(activation, group.step);
            let (block, is_repeat) = match flow.steps.get(group.step) {
                None => return Some(group),
                Some(&Step::Block(block)) => (block, false),
                Some(&Step::Repeat(index)) if self.repeat(activation, index, &mut group) => {
                    (flow.loops[index].header, true)
                }
                Some(Step::Repeat(_)) => continue,
            };
            activation.restore(block, &group.values);
            self.run_blocks(activation, block, group.state, is_repeat);
        }
        None
    }

    /// Runs one group for as long as no other is due before it.
    fn run_blocks(
        &mut self,
        activation: &mut Activation<'a>,
        mut block: BlockId,
        mut state: State,
        mut is_repeat: bool,
    ) {
        let routine = activation.routine;
        loop {
            while self.trace.path(state.path).until == Some((self.at.frame, block)) {
                state.path = self.trace.path(state.path).parent;
            }
            if let Some(index) = routine.flow.loop_headed_by(block).filter(|_| !is_repeat) {
                self.enter_loop(activation, index, &state);
            }
            let contents = routine.function.block(block);
            if !self.spend(contents.instructions.len() + 1) {
                return;
            }
            if S::MEASURES || block == BlockId(0) {
                self.record(&state, EventKind::Block(block));
            }
            for (position, instruction) in contents.instructions.iter().enumerate() {
                self.at.site = instruction.site;
                let started = (S::MEASURES && self.counts)
                    .then(|| self.start_counting(activation, block, position))
                    .flatten();
                if S::MEASURES && self.replay.is_some() {
                    self.note_accumulator_use(activation, &instruction.op, &state);
                }
                if !self.execute(activation, &instruction.op, &mut state) {
                    return;
                }
                if let Some(started) = started {
                    self.finish_counting(activation, &instruction.op, started, &state);
                }
            }
            let Some((next, next_state)) = self.terminate(activation, block, state) else { return };
            let step = routine.flow.destination(block, next);
            let is_due = activation.waiting.last().is_none_or(|group| group.step > step);
            if !is_due || routine.flow.steps[step] != Step::Block(next) {
                return self.send(activation, block, next, next_state);
            }
            self.leave_loops_before(activation, step);
            (block, state, is_repeat) = (next, next_state, false);
        }
    }

    /// Ends a block, and gives the place where a group goes on.
    fn terminate(
        &mut self,
        activation: &mut Activation<'a>,
        block: BlockId,
        mut state: State,
    ) -> Option<(BlockId, State)> {
        let routine = activation.routine;
        match routine.function.block(block).terminator {
            Terminator::Jump(next) => Some((next, state)),
            Terminator::Exit => {
                // A trap under stand-ins says nothing about what the other warps would wait for.
                if self.replay.is_some() {
                    self.record(&state, EventKind::Unmodelled);
                }
                None
            }
            Terminator::Return(result) => {
                let value =
                    result.map_or_else(Value::default, |result| self.read_any(activation, result));
                for &object in &routine.function.locals {
                    S::end_local(self, &state, object);
                    state.store.remove(Base::Object(object));
                }
                self.wait(
                    activation,
                    Group { step: routine.flow.steps.len(), state, values: vec![value] },
                );
                None
            }
            Terminator::Branch { condition, then, otherwise, kind, site } => {
                self.at.site = site;
                let condition = self.side.condition(activation.id, block, condition);
                let condition = self.read(activation, condition, Type::Bool);
                // Tables of settings are long chains of these, and nothing asks about them.
                if let Some(holds) = condition.exact()
                    && !S::MEASURES
                    && !condition.origin.remembered
                    && activation.loops.is_empty()
                {
                    return Some((if holds != 0 { then } else { otherwise }, state));
                }
                match self.branch(activation, block, kind, condition, [then, otherwise], state) {
                    [Some(first), Some(second)] => {
                        self.send(activation, block, otherwise, second);
                        Some((then, first))
                    }
                    [first, second] => {
                        first.map(|state| (then, state)).or(second.map(|state| (otherwise, state)))
                    }
                }
            }
        }
    }

    /// The groups that take each side of a branch.
    fn branch(
        &mut self,
        activation: &mut Activation<'a>,
        block: BlockId,
        kind: BranchKind,
        condition: Value,
        targets: [BlockId; 2],
        state: State,
    ) -> [Option<State>; 2] {
        let routine = activation.routine;
        let aborts =
            targets.map(|target| routine.function.block(target).terminator == Terminator::Exit);
        // A check that ends the program says nothing about the length of a loop.
        let running = activation.loops.last().filter(|_| aborts == [false; 2]);
        let exit = running
            .and_then(|run| targets.iter().position(|&to| !routine.flow.contains(run.index, to)));
        if let Some(exit) = exit {
            if running.is_some_and(LoopRun::is_leaving) {
                return [0, 1]
                    .map(|side| (side == exit || kind != BranchKind::Loop).then(|| state.clone()));
            }
            self.note_exit_test(activation, block, &condition, exit == 1, state.mask);
        }

        let origin = condition.origin;
        let mut is_fork = false;
        let (then, otherwise) = if origin.is_exact() {
            self.trace.vectors.split(state.mask, condition.lanes)
        } else if let Some(holds) = self.decided_earlier(state.path, &condition) {
            if holds { (state.mask, MaskId::EMPTY) } else { (MaskId::EMPTY, state.mask) }
        } else if S::HAS_STAND_INS && aborts[0] != aborts[1] {
            // An assertion that may or may not hold is taken to hold.
            return aborts.map(|aborts| (!aborts).then(|| state.clone()));
        } else if S::forks(self, &condition, exit.is_some()) {
            is_fork = true;
            (state.mask, state.mask)
        } else {
            self.trace.vectors.split(state.mask, condition.lanes)
        };
        let branch = self.trace.events.len();
        self.record(&state, EventKind::Branch { block, kind, condition, then, otherwise });

        let until = routine.immediate_post_dominator(block).map(|join| (self.at.frame, join));
        let side = Path {
            condition: condition.term,
            branch,
            is_fork,
            leaves_loop: exit.is_some(),
            origin,
            until,
            ..Path::default()
        };
        [(then, true), (otherwise, false)].map(|(mask, holds)| {
            (mask != MaskId::EMPTY).then(|| {
                let path = self.extend_path(state.path, Path { holds, ..side }, &condition);
                State { mask, path, store: state.store.clone() }
            })
        })
    }

    fn decided_earlier(&self, path: PathId, condition: &Value) -> Option<bool> {
        let mut recent = self.trace.conditions(path).take(64);
        recent
            .find(|earlier| earlier.is_fork && earlier.condition == condition.term)
            .map(|earlier| earlier.holds)
    }

    fn extend_path(&mut self, parent_id: PathId, side: Path, condition: &Value) -> PathId {
        let parent = *self.trace.path(parent_id);
        let all = parent.all | Origin { rolled: false, spacing: false, ..side.origin };
        if !side.is_fork && all == parent.all {
            return parent_id;
        }
        let node = self.trace.terms.node(condition.term);
        let by_stand_in = side.is_fork && S::HAS_STAND_INS && !side.origin.is_data();
        let is_contrary = by_stand_in && (condition.lanes.offset != 0) != side.holds;
        // `(a > b) == ascending` holds for about half of the lanes.
        let is_flag = |operand| {
            let terms = &self.trace.terms;
            matches!(terms[terms.unconverted(operand)], Term::Binary { op, .. } if op.is_comparison())
        };
        let picks_lanes = match node.term {
            Term::Binary { left, right, .. } if is_flag(left) || is_flag(right) => false,
            Term::Binary { op: BinaryOp::Eq, .. } => side.holds,
            Term::Binary { op: BinaryOp::Ne, .. } => !side.holds,
            _ => false,
        };
        self.trace.paths.push(Path {
            parent: parent_id,
            depth: parent.depth + 1,
            is_contrary,
            all,
            contradicted: parent.contradicted | if is_contrary { node.unknowns } else { 0 },
            is_sparse: parent.is_sparse
                || (picks_lanes && side.origin.data == Uniformity::Lane && node.is_per_thread),
            ..side
        });
        PathId::new(self.trace.paths.len() - 1)
    }

    fn send(&mut self, activation: &mut Activation<'a>, from: BlockId, to: BlockId, state: State) {
        let group = Group {
            step: activation.routine.flow.destination(from, to),
            state,
            values: activation.live_values(to),
        };
        self.wait(activation, group);
    }

    fn wait(&mut self, activation: &mut Activation<'a>, group: Group) {
        self.steps += group.values.len() / 16;
        match activation.waiting.binary_search_by(|other| group.step.cmp(&other.step)) {
            Ok(index) => self.join_groups(&mut activation.waiting[index], group),
            Err(index) => activation.waiting.insert(index, group),
        }
    }
}
