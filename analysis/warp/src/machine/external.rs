//! Calls, and what leaves the program: launches and functions that are defined elsewhere.

use gpulint_ir::{
    Call, Callee, ComputeClass, External, FunctionId, HostEffect, Launch, LaunchArguments, Name,
    Parameter, StreamPassing, Type,
};
use smallvec::{SmallVec, smallvec};

use super::control::{Activation, Group};
use super::instruction::Values;
use super::{Machine, State};
use crate::trace::{CallEvent, EventKind, LaunchEvent};
use crate::value::store::{Cell, Rest};
use crate::value::term::{InputSource, Term};
use crate::value::{Base, Value};

const MAX_CALL_DEPTH: usize = 96;
/// How often a function may be on the stack at once.
const MAX_RECURSION: usize = 4;
/// The most functions or kernels that one pointer is followed to.
const MOST_TARGETS: usize = 32;

impl<'a> Machine<'a> {
    pub(super) fn may_call(&self) -> bool {
        self.call_stack.len() < MAX_CALL_DEPTH
    }

    /// Returns false if no thread comes back.
    pub(super) fn execute_call(
        &mut self,
        activation: &mut Activation<'a>,
        call: &'a Call,
        state: &mut State,
    ) -> bool {
        let callee = match &call.callee {
            Callee::Value(callee) => self.read(activation, *callee, Type::Pointer),
            Callee::External(callee) => {
                self.call_outside(activation, call, callee.clone(), state);
                return true;
            }
        };
        let function = |base| if let Base::Function(id) = base { Some(id) } else { None };
        let targets: SmallVec<[FunctionId; 2]> =
            self.targets(&callee).into_iter().filter_map(function).collect();
        if let Some(&unavailable) = targets.iter().find(|&&id| !self.can_enter(id)) {
            let function = self.program.function(unavailable);
            let is_read_only = |(index, parameter): (usize, &Parameter)| {
                u64::from(parameter.is_read_only) << index
            };
            let read_only = function.parameters.iter().take(64).enumerate().map(is_read_only).sum();
            if self.is_host() || function.blocks.is_empty() {
                if !function.blocks.is_empty() {
                    targets.iter().for_each(|&id| self.cut_short(id));
                }
                let callee =
                    External { name: function.name.clone(), read_only, ..External::default() };
                self.call_outside(activation, call, callee, state);
            } else {
                let arguments = self.read_all(activation, &call.arguments);
                let reason =
                    format!("`{}` is recursive, or its calls nest too deeply", function.name);
                self.skip_unknown_code(
                    activation,
                    call.to.as_slice(),
                    &arguments,
                    reason.into(),
                    state,
                );
            }
            return true;
        }
        if targets.is_empty() {
            self.call_outside(activation, call, External::default(), state);
            return true;
        }

        let mut returned: Option<Group> = None;
        for (index, &id) in targets.iter().enumerate() {
            let parameters = &self.program.function(id).parameters;
            let arguments: Values = call
                .arguments
                .iter()
                .zip(parameters)
                .map(|(&argument, parameter)| self.read(activation, argument, parameter.ty))
                .collect();
            // Sharing the store with a state that is never used again would make the callee copy it.
            let store = if index + 1 == targets.len() {
                std::mem::take(&mut state.store)
            } else {
                state.store.clone()
            };
            if let Some((state, value)) = self.call(id, &arguments, State { store, ..*state }) {
                let group = Group { step: 0, state, values: vec![value] };
                match &mut returned {
                    Some(earlier) => self.join_groups(earlier, group),
                    None => returned = Some(group),
                }
            }
        }
        let Some(group) = returned else { return false };
        *state = group.state;
        if let Some(to) = call.to {
            self.assign(activation, to, group.values[0]);
        }
        true
    }

    fn can_enter(&self, id: FunctionId) -> bool {
        let Some(routine) = self.routines.get(id) else { return false };
        if self.is_in_a_hurry() && self.long_calls.contains(&id) {
            return false;
        }
        // Two calls in progress would share one set of local objects.
        let most = if routine.function.locals.is_empty() && !self.is_in_a_hurry() {
            MAX_RECURSION
        } else {
            1
        };
        self.may_call() && self.call_stack.iter().filter(|&&caller| caller == id).count() < most
    }

    /// What a function pointer may point to.
    fn targets(&self, pointer: &Value) -> SmallVec<[Base; 2]> {
        if matches!(pointer.base, Base::Function(_) | Base::Kernel(_)) && pointer.origin.is_exact()
        {
            return smallvec![pointer.base];
        }
        let (mut targets, mut pending) = (SmallVec::new(), vec![pointer.term]);
        for _ in 0..4 * MOST_TARGETS {
            match pending.pop().map(|term| self.trace.terms[self.trace.terms.unconverted(term)]) {
                Some(Term::Select { then, otherwise, .. }) => pending.extend([otherwise, then]),
                Some(Term::Address(base)) if !targets.contains(&base) => targets.push(base),
                Some(_) => {}
                None => break,
            }
        }
        targets
    }

    /// Calls a function with no body here.
    fn call_outside(
        &mut self,
        activation: &mut Activation<'a>,
        call: &Call,
        callee: External,
        state: &mut State,
    ) {
        let arguments = self.read_all(activation, &call.arguments);
        if !self.is_host() {
            let reason = match &*callee.name {
                "" => "call through a function pointer that is not known".into(),
                name => format!("call to `{name}`, whose definition was not found").into(),
            };
            return self.skip_unknown_code(
                activation,
                call.to.as_slice(),
                &arguments,
                reason,
                state,
            );
        }
        if let HostEffect::Math(intrinsic) = callee.effect {
            self.compute(
                activation,
                call.to.as_slice(),
                intrinsic,
                ComputeClass::Simple,
                &arguments,
                state,
            );
            return;
        }
        let pointees = arguments.iter().map(|argument| self.pointee(argument, state)).collect();
        for (index, argument) in arguments.iter().enumerate() {
            if let (0, HostEffect::Allocate(allocator)) = (index, callee.effect)
                && !allocator.is_returned()
            {
                let pointer = self.unknown_input(
                    Name::default(),
                    Type::Pointer,
                    InputSource::Allocation(allocator),
                );
                self.store(*argument, Type::Pointer, pointer, state);
            } else if index >= 64 || callee.read_only >> index & 1 == 0 {
                self.clobber(argument, state);
            }
        }
        if matches!(callee.effect, HostEffect::QueryDevice | HostEffect::QueryProperties)
            && let Some(answer) = arguments.first()
            && !self.queried.contains(&answer.base)
        {
            self.queried.push(answer.base);
        }
        if let Some(to) = call.to {
            let ty = activation.routine.function.type_of(to);
            let source = match callee.effect {
                HostEffect::Allocate(allocator) if allocator.is_returned() => {
                    InputSource::Allocation(allocator)
                }
                _ if callee.library.is_runtime() && ty != Type::Pointer => InputSource::Status,
                _ => InputSource::Call,
            };
            let result = self.unknown_input(Name::default(), ty, source);
            self.assign(activation, to, result);
        }
        self.record(state, EventKind::Call(Box::new(CallEvent { callee, arguments, pointees })));
    }

    /// Gives each stream parameter a term of its own, so that a launch shows which ones it passes on.
    pub(super) fn mark_streams(&mut self, activation: &mut Activation<'a>, state: &mut State) {
        for (index, parameter) in activation.routine.function.parameters.iter().enumerate() {
            let Some(passing) = parameter.stream else { continue };
            let (argument, is_reference) =
                (activation.registers[index], passing == StreamPassing::Reference);
            let given =
                if is_reference { self.load(argument, Type::Pointer, state) } else { argument };
            let stream = Value { term: self.term(Term::Stream(given.term)), ..given };
            if is_reference {
                self.store(argument, Type::Pointer, stream, state);
            } else {
                activation.registers[index] = stream;
            }
            self.at.site = parameter.site;
            self.record(state, EventKind::GivenStream { parameter: index, stream });
        }
    }

    fn pointee(&mut self, pointer: &Value, state: &State) -> Vec<Cell> {
        const MOST_BYTES: i64 = 1024;
        match pointer.base {
            Base::Object(_) | Base::Argument(_) => self.cells_at(pointer, MOST_BYTES, state).0,
            _ => Vec::new(),
        }
    }

    /// A launch from a kernel starts another grid, which says nothing about this one.
    pub(super) fn launch(
        &mut self,
        activation: &Activation<'a>,
        launch: &Launch,
        state: &mut State,
    ) {
        if !self.is_host() {
            return;
        }
        // The facts of a launch cost about as much as this many instructions.
        self.steps += 100;
        let kernel = self.read(activation, launch.kernel, Type::Pointer);
        // All the kernels behind one pointer have the same parameters.
        let signature = self.targets(&kernel).into_iter().find_map(|base| match base {
            Base::Kernel(id) => self.program.kernels.get(id.index()),
            _ => None,
        });
        let parameters =
            signature.map_or(&[][..], |signature| &signature.parameters).iter().enumerate();
        let arguments = parameters
            .map(|(index, parameter)| {
                self.launch_argument(activation, &launch.arguments, index, parameter, state)
            })
            .collect();
        let event = LaunchEvent {
            kernel,
            grid: launch.grid.map(|size| self.read(activation, size, Type::I32)),
            block: launch.block.map(|size| self.read(activation, size, Type::I32)),
            cluster: launch.cluster.map(|size| self.read(activation, size, Type::I32)),
            shared_bytes: self.read_any(activation, launch.shared_bytes),
            stream: self.read_any(activation, launch.stream),
            arguments,
            configuration_sites: launch.configuration_sites.clone(),
        };
        // The kernel may write to managed memory.
        let pointers = event
            .arguments
            .iter()
            .flatten()
            .filter(|cell| matches!(cell.value.base, Base::Input(_)));
        pointers.for_each(|cell| self.clobber(&cell.value, state));
        self.record(state, EventKind::Launch(Box::new(event)));
    }

    fn launch_argument(
        &mut self,
        activation: &Activation<'a>,
        arguments: &LaunchArguments,
        index: usize,
        parameter: &Parameter,
        state: &mut State,
    ) -> Vec<Cell> {
        let ty = parameter.ty;
        let value = match arguments {
            LaunchArguments::Direct(operands) => match operands.get(index) {
                Some(&operand) => self.read(activation, operand, ty),
                None => return Vec::new(),
            },
            LaunchArguments::Packed(array) => {
                let array = self.read(activation, *array, Type::Pointer);
                let slot = self.offset(array, 8 * index as i64);
                let address = self.load(slot, Type::Pointer, state);
                if parameter.aggregate.is_some() { address } else { self.load(address, ty, state) }
            }
        };
        let Some(aggregate) = &parameter.aggregate else {
            return vec![Cell { offset: 0, ty, value }];
        };
        let (mut cells, gaps) = self.cells_at(&value, aggregate.size as i64, state);
        for field in aggregate.fields.iter().filter(|_| gaps == Rest::Zero) {
            let (offset, ty) = (field.offset as i64, field.ty);
            if cells
                .iter()
                .all(|cell| cell.end() <= offset || cell.offset >= offset + i64::from(ty.bytes()))
            {
                cells.push(Cell { offset, ty, value: self.zero(ty) });
            }
        }
        cells
    }
}
