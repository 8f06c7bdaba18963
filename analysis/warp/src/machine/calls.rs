//! Calls, direct and through pointers.

use gpulint_ir::{Call, Callee, External, Function, FunctionId, Parameter, Type};
use smallvec::{SmallVec, smallvec};

use super::control::{Activation, Group};
use super::instruction::Values;
use super::{Machine, Precision, Side, State};
use crate::value::term::Term;
use crate::value::{Base, Value};

const MAX_CALL_DEPTH: usize = 96;
/// How often a function may be on the stack at once.
const MAX_RECURSION: usize = 4;
/// The most functions or kernels that one pointer is followed to.
const MOST_TARGETS: usize = 32;

impl<'a, S: Side> Machine<'a, S> {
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
                S::call_external(self, activation, call, callee.clone(), state);
                return true;
            }
        };
        let function = |base| if let Base::Function(id) = base { Some(id) } else { None };
        let targets: SmallVec<[FunctionId; 2]> =
            self.targets(&callee).into_iter().filter_map(function).collect();
        if let Some(&unavailable) = targets.iter().find(|&&id| !self.can_enter(id)) {
            match self.program.function(unavailable) {
                declared if declared.blocks.is_empty() => {
                    S::call_external(self, activation, call, external(declared), state)
                }
                _ => S::call_unfollowed(self, activation, call, &targets, unavailable, state),
            }
            return true;
        }
        if targets.is_empty() {
            S::call_external(self, activation, call, External::default(), state);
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
        let is_minimal = self.precision() == Precision::Minimal;
        if is_minimal && self.side.is_slow(id) {
            return false;
        }
        // Two calls in progress would share one set of local objects.
        let most =
            if routine.function.locals.is_empty() && !is_minimal { MAX_RECURSION } else { 1 };
        self.may_call() && self.call_stack.iter().filter(|&&caller| caller == id).count() < most
    }

    /// What a function pointer may point to.
    pub(super) fn targets(&self, pointer: &Value) -> SmallVec<[Base; 2]> {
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
}

/// A function whose body is not followed, as if it were defined elsewhere.
pub(super) fn external(function: &Function) -> External {
    let is_read_only =
        |(index, parameter): (usize, &Parameter)| u64::from(parameter.is_read_only) << index;
    let read_only = function.parameters.iter().take(64).enumerate().map(is_read_only).sum();
    External { name: function.name.clone(), read_only, ..External::default() }
}
