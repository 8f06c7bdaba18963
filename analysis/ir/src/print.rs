//! The text form of programs, for `gpulint dump`.

use std::fmt::{Debug, Display, Formatter, Result};

use crate::{
    Access, Callee, Function, LaunchArguments, Op, Operand, Program, Register, Terminator,
};

/// An enum's variant as a word of the text.
fn word(variant: impl Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Register {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(out, "r{}", self.0)
    }
}

impl Display for Operand {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match *self {
            Self::Register(register) => write!(out, "{register}"),
            Self::Int(number) => write!(out, "{number}"),
            Self::Float(bits) => write!(out, "{:?}", f64::from_bits(bits)),
            Self::Object(id) => write!(out, "object{}", id.0),
            Self::Function(id) => write!(out, "function{}", id.0),
            Self::Kernel(id) => write!(out, "kernel{}", id.0),
            Self::Unknown => write!(out, "?"),
        }
    }
}

impl Display for Access {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let space = self.space.map(|space| word(space) + " ").unwrap_or_default();
        let volatile = if self.is_volatile { "volatile " } else { "" };
        write!(out, "{volatile}{space}{} [{}] align {}", word(self.ty), self.address, self.align)
    }
}

impl Display for Op {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        if !self.outputs().is_empty() {
            write!(out, "{} = ", list(self.outputs()))?;
        }
        let mut inputs = Vec::new();
        self.for_each_input(|&input| inputs.push(input));
        let inputs = list(inputs);
        let sign = |signed: &bool| if *signed { "" } else { " unsigned" };
        match self {
            Self::Move { from, .. } => write!(out, "{from}"),
            Self::Unary { op, ty, .. } => write!(out, "{} {} {inputs}", word(op), word(ty)),
            Self::Binary { op, ty, signed, .. } => {
                write!(
                    out,
                    "{}{} {} {inputs}",
                    word(op),
                    sign(&(*signed || ty.is_float())),
                    word(ty)
                )
            }
            Self::Convert { ty, signed, .. } => {
                write!(out, "convert{} {} {inputs}", sign(signed), word(ty))
            }
            Self::Select { .. } => write!(out, "select {inputs}"),
            Self::Index { base, index, scale, .. } => write!(out, "{base} + {index} * {scale}"),
            Self::Special { which, .. } => write!(out, "{which:?}"),
            Self::Compute { name, .. } => write!(out, "{name}({inputs})"),
            Self::Load { access, .. } => write!(out, "load {access}"),
            Self::Store { values, access } => write!(out, "store {access}, {}", list(values)),
            Self::Atomic { op, value, access, .. } => {
                write!(out, "atomic {} {access}, {value}", word(op))
            }
            Self::Copy { to, from, bytes } => write!(out, "copy {bytes} bytes to {to} from {from}"),
            Self::Zero { to, bytes } => write!(out, "zero {bytes} bytes at {to}"),
            Self::AsyncCopy { bytes, .. } => {
                write!(out, "copy {bytes} bytes asynchronously {inputs}")
            }
            Self::Matrix { matrices, is_store, .. } => {
                write!(out, "{}matrix x{matrices} {inputs}", if *is_store { "st" } else { "ld" })
            }
            Self::Fragment(fragment) => write!(out, "fragment {:?} {inputs}", fragment.role),
            Self::Sync(sync) => write!(out, "sync {sync:?}"),
            Self::Async { op, .. } => write!(out, "async {op:?}"),
            Self::Warp { op, .. } => write!(out, "warp {op:?} {inputs}"),
            Self::Call(call) => match &call.callee {
                Callee::Value(callee) => write!(out, "call {callee}({})", list(&call.arguments)),
                Callee::External(callee) => write!(out, "call {}({inputs})", callee.name),
            },
            Self::Launch(launch) => {
                let arguments = match &launch.arguments {
                    LaunchArguments::Direct(arguments) => list(arguments),
                    LaunchArguments::Packed(array) => format!("*{array}"),
                };
                let (grid, block) = (list(launch.grid), list(launch.block));
                write!(out, "{}<<<({grid}), ({block})>>>({arguments})", launch.kernel)
            }
            Self::Note(note) => write!(out, "note {note:?}"),
            Self::Unsupported { reason, .. } => write!(out, "unsupported({inputs}): {reason}"),
        }
    }
}

impl Display for Terminator {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Self::Jump(to) => write!(out, "jump block{}", to.0),
            Self::Branch { condition, then, otherwise, kind, .. } => {
                write!(out, "{} {condition} ? block{} : block{}", word(kind), then.0, otherwise.0)
            }
            Self::Return(None) => write!(out, "return"),
            Self::Return(Some(value)) => write!(out, "return {value}"),
            Self::Exit => write!(out, "exit"),
        }
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let parameters = self.parameters.iter().enumerate();
        let parameters =
            parameters.map(|(index, it)| format!("r{index}: {} {}", word(it.ty), it.name));
        writeln!(out, "{}({})", self.name, list(parameters))?;
        for (index, block) in self.blocks.iter().enumerate() {
            writeln!(out, "  block{index}:")?;
            for instruction in &block.instructions {
                writeln!(out, "    {}", instruction.op)?;
            }
            writeln!(out, "    {}", block.terminator)?;
        }
        Ok(())
    }
}

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        for (index, object) in self.objects.iter().enumerate() {
            let size = object.size.map_or("?".to_owned(), |size| size.to_string());
            writeln!(out, "object{index} = {} {}, {size} bytes", word(object.space), object.name)?;
        }
        for (index, kernel) in self.kernels.iter().enumerate() {
            writeln!(out, "kernel{index} = {}<{}>", kernel.name, list(&kernel.template_arguments))?;
        }
        for (index, function) in self.functions.iter().enumerate() {
            write!(out, "function{index} = {function}")?;
        }
        Ok(())
    }
}
