//! Inline `asm` statements of CUDA source, lowered like the body of a PTX function.

use gpulint_ir::{FunctionBuilder, Note, Op, Operand, Type};

use crate::lower::Body;
use crate::parse::{Statement, Text, statements};
use crate::{amd_asm, asm_effect};

/// One `asm` statement, with its operands already evaluated.
#[derive(Clone, Copy, Debug)]
pub struct InlineAsm<'a> {
    /// The string literals, joined and with their escapes resolved; `%0` and `%%` still stand.
    pub template: &'a str,
    /// The outputs and then the inputs, as `%0`, `%1` and so on count them.
    pub operands: &'a [BoundOperand<'a>],

    pub clobbers_memory: bool,
    /// It stands in for a function of the toolkit, whose declaration says which targets have it.
    pub is_builtin: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct BoundOperand<'a> {
    /// The name in `[name] "r"(x)`.
    pub name: Option<&'a str>,
    /// For an input, its value. For an output, a new register that the caller stores to the lvalue
    /// afterwards; with a `+` constraint, the caller first moves the old value into it.
    pub value: Operand,
    pub ty: Type,
    pub is_output: bool,
}

impl InlineAsm<'_> {
    pub(crate) fn note(&self, opcodes: &[&str]) -> Op {
        Op::Note(Note::InlineAsm {
            effect: asm_effect::of(opcodes),
            clobbers_memory: self.clobbers_memory,
        })
    }
}

/// Appends the statement to `builder`, all at its current site. It may end in another block.
pub fn lower_inline_asm(builder: &mut FunctionBuilder, asm: &InlineAsm) {
    if amd_asm::is_amd(asm.template) {
        return amd_asm::lower(builder, asm);
    }
    let names: Vec<String> = (0..asm.operands.len()).map(|index| format!("%{index}")).collect();
    let text = expand(asm);
    let statements = statements(Text { text: &text, line: 1 });
    let opcodes = statements.iter().filter_map(|statement| match statement {
        Statement::Instruction(instruction) => Some(instruction.spelling),
        _ => None,
    });
    if !asm.is_builtin {
        builder.emit(asm.note(&opcodes.collect::<Vec<_>>()));
    }
    let mut body = Body::new(builder, None);
    body.omits_requirements = asm.is_builtin;
    for (name, operand) in names.iter().zip(asm.operands) {
        body.bind_operand(name, operand.value, operand.ty, operand.is_output);
    }
    body.lower_statements(&statements);
}

/// Rewrites the template as PTX in which operand `N` is the register `%N`.
fn expand(asm: &InlineAsm) -> String {
    let mut text = String::with_capacity(asm.template.len());
    let mut rest = asm.template;
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        let named = after.strip_prefix('[').and_then(|inner| inner.split_once(']'));
        let position = |name| asm.operands.iter().position(|operand| operand.name == Some(name));
        rest = if let Some((index, tail)) =
            named.and_then(|(name, tail)| Some((position(name)?, tail)))
        {
            text.push_str(&format!("%{index}"));
            tail
        } else if let Some(tail) = after.strip_prefix('=') {
            // `%=` makes labels unique, which they are within one statement.
            tail
        } else if let Some(tail) = after.strip_prefix(['{', '}']) {
            text.push_str(&after[..1]);
            tail
        } else {
            text.push('%');
            after.strip_prefix('%').unwrap_or(after)
        };
    }
    text + rest
}
