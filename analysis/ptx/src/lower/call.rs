//! Parameters and calls.
//!
//! A scalar `.param` is a register. An array is a struct passed by value, so it follows the IR's
//! rule for aggregates: it travels by address, and a result's address is the first argument.

use gpulint_ir::{
    Aggregate, Call, Callee, ComputeClass, Intrinsic, Op, Operand, Parameter, Register, SiteId,
    Terminator, Type,
};

use super::Body;
use super::names::Binding;
use crate::parse::{Expression, Instruction, Routine, StateSpace, Variable};

/// The variables that arrive in registers, in order.
fn incoming<'r, 'a>(routine: &'r Routine<'a>) -> impl Iterator<Item = &'r Variable<'a>> {
    routine.result.iter().filter(|result| result.is_array).chain(&routine.parameters)
}

pub(crate) fn signature(routine: &Routine, site: SiteId) -> Vec<Parameter> {
    let parameter = |variable: &Variable| {
        // Compilers name a parameter by its function and its position.
        let name =
            variable.name.strip_prefix(routine.symbol).and_then(|rest| rest.strip_prefix('_'));
        let is_address = variable.is_array || variable.is_pointer;
        let ty = if is_address { Type::Pointer } else { variable.scalar.ty };
        let size = variable.size.unwrap_or(0);
        Parameter {
            aggregate: variable.is_array.then(|| Aggregate { size, fields: Vec::new() }),
            ..Parameter::scalar(name.unwrap_or(variable.name).into(), ty, site)
        }
    };
    incoming(routine).map(parameter).collect()
}

/// The runtime's and the maths library's routines, whose insides are not the user's concern.
fn library_class(symbol: &str) -> Option<ComputeClass> {
    if ["__internal_", "__nv_", "__cuda_"].iter().any(|prefix| symbol.starts_with(prefix)) {
        return (!symbol.starts_with("__nv_static_")).then_some(ComputeClass::Library);
    }
    matches!(symbol, "vprintf" | "malloc" | "free").then_some(ComputeClass::Opaque)
}

impl<'a> Body<'a, '_> {
    pub(super) fn bind_parameters(&mut self, routine: &Routine<'a>) {
        for (index, variable) in incoming(routine).enumerate() {
            let register = Register::new(index);
            let binding = match variable.space {
                StateSpace::Register => Binding::Register(register),
                _ if variable.is_array => Binding::Value(register.into()),
                _ => Binding::ScalarParameter(register),
            };
            self.bind(variable.name, binding);
        }
        if let Some(result) = routine.result.filter(|result| !result.is_array) {
            self.declare(&result);
            self.result = self.register(&Expression::Name(result.name, None)).map(Operand::from);
        }
    }

    pub(super) fn call(&mut self, instruction: &Instruction<'a>) -> Option<()> {
        let (result, rest) = match &instruction.operands[..] {
            [Expression::List(results), rest @ ..] => (results.first(), rest),
            rest => (None, rest),
        };
        let callee = rest.first()?;
        let symbol = callee.name()?;
        if symbol == "__assertfail" {
            return self.leave(Terminator::Exit);
        }
        let to = result.and_then(|result| self.register(result));
        let given = rest.get(1).map_or(&[][..], Expression::parts);
        let arguments: Vec<Operand> = result
            .filter(|_| to.is_none())
            .into_iter()
            .chain(given)
            .map(|argument| {
                self.register(argument).map_or_else(|| self.leaf(argument), Operand::from)
            })
            .collect();
        if let Some(class) = library_class(symbol) {
            let to = to.into_iter().collect();
            return self.emit(Op::Compute {
                to,
                name: symbol.into(),
                intrinsic: Intrinsic::Other,
                class,
                inputs: arguments,
            });
        }
        match self.leaf(callee) {
            Operand::Unknown => {
                let name = crate::demangle(symbol).qualified_name;
                let reason = format!("a call of `{name}`, which is defined elsewhere").into();
                self.emit(Op::Unsupported {
                    to: to.into_iter().collect(),
                    inputs: arguments,
                    reason,
                })
            }
            callee => {
                self.emit(Op::Call(Box::new(Call { to, callee: Callee::Value(callee), arguments })))
            }
        }
    }
}
