//! What leaves the host program: launches, and calls to functions that are defined elsewhere.

use gpulint_ir::{
    Call, ComputeClass, External, HostEffect, LaunchArguments, LaunchOp, Name, Parameter,
    StreamPassing, Type,
};

use super::HostSide;
use crate::machine::control::Activation;
use crate::machine::{Machine, State};
use crate::trace::{CallEvent, EventKind, LaunchEvent};
use crate::value::store::{Cell, Rest};
use crate::value::term::{InputSource, Term};
use crate::value::{Base, Value};

impl<'a> Machine<'a, HostSide<'_>> {
    /// Calls a function with no body here.
    pub(super) fn call_outside(
        &mut self,
        activation: &mut Activation<'a>,
        call: &Call,
        callee: External,
        state: &mut State,
    ) {
        let arguments = self.read_all(activation, &call.arguments);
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
                // The forms for pitched memory and arrays take a pointer here.
                let bytes = arguments.get(1).filter(|size| size.base == Base::None);
                if let Base::Input(id) = pointer.base {
                    self.trace.terms.inputs[id.index()].bytes = bytes.map(|size| size.term);
                }
                self.store(*argument, Type::Pointer, pointer, state);
            } else if index >= 64 || callee.read_only >> index & 1 == 0 {
                self.clobber(argument, state);
            }
        }
        if matches!(callee.effect, HostEffect::QueryDevice | HostEffect::QueryProperties)
            && let Some(answer) = arguments.first()
            && !self.side.queried.contains(&answer.base)
        {
            self.side.queried.push(answer.base);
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

    pub(super) fn launch(
        &mut self,
        activation: &Activation<'a>,
        launch: &LaunchOp,
        state: &mut State,
    ) {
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
            is_dependent: self.read(activation, launch.is_dependent, Type::Bool),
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
