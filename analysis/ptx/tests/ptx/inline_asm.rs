//! `asm` statements.

use gpulint_ir::{
    AsmEffect, BinaryOp, Function, FunctionBuilder, Note, Op, Operand, Register, SiteId, Sync,
    Terminator, Type,
};
use gpulint_ptx::{BoundOperand, InlineAsm, lower_inline_asm};

use crate::ops;

/// Lowers `template` twice over, with `%0` the output `out`, `%1` the input `in`, and `%2` the number 16.
pub fn lowered(template: &str) -> Function {
    let mut builder = FunctionBuilder::new("f".into(), SiteId(0), Vec::new());
    let mut operand = |name, is_output| BoundOperand {
        name: Some(name),
        value: builder.register(Type::I32).into(),
        ty: Type::I32,
        is_output,
    };
    let number =
        BoundOperand { name: None, value: Operand::Int(16), ty: Type::I32, is_output: false };
    let operands = [operand("out", true), operand("in", false), number];
    let asm =
        InlineAsm { template, operands: &operands, clobbers_memory: false, is_builtin: false };
    lower_inline_asm(&mut builder, &asm);
    lower_inline_asm(&mut builder, &asm);
    builder.finish()
}

fn last_op(template: &str) -> Op {
    ops(&lowered(template)).last().unwrap().clone()
}

#[test]
fn a_note_with_the_effect_comes_first() {
    let function = lowered("{ .reg.pred p; setp.ne.b32 p, %1, 0; @p st.shared.b32 [%1], %2; }");
    let effect = Some((AsmEffect::Writes, "st.shared.b32".into()));
    let note = Note::InlineAsm { effect, clobbers_memory: false };
    assert_eq!(ops(&function).next(), Some(&Op::Note(note)));
}

#[test]
fn operands_go_by_number_or_name() {
    for template in ["add.s32 %0, %1, %2;", "add.s32 %[out], %[in], 4 * (1 << 2)"] {
        let sum = last_op(template);
        assert!(
            matches!(
                sum,
                Op::Binary { to: Register(0), op: BinaryOp::Add, right: Operand::Int(16), .. }
            ),
            "{sum:?}"
        );
    }
    assert!(matches!(
        last_op("cp.async.ca.shared.global [%1], [%1 + %2], %2;"),
        Op::AsyncCopy { bytes: 16, .. }
    ));
}

#[test]
fn special_registers_take_one_percent_sign_or_two() {
    for template in ["mov.u32 %0, %laneid;", "mov.u32 %0, %%laneid;"] {
        assert!(matches!(last_op(template), Op::Special { to: Register(0), .. }));
    }
}

#[test]
fn writing_an_input_leaves_the_callers_register_alone() {
    assert!(ops(&lowered("add.s32 %1, %1, 1;")).all(|op| !op.outputs().contains(&Register(1))));
}

#[test]
fn each_statement_has_its_own_labels() {
    let function = lowered("{ .reg .pred p; again%=: setp.eq.s32 p, %1, 0; @!p bra again%=; }");
    let blocks = function.blocks.iter().enumerate();
    let loops = blocks.filter(|&(index, block)| {
        matches!(block.terminator, Terminator::Branch { otherwise: to, .. } if to.index() == index)
    });
    assert_eq!(loops.count(), 2);
}

#[test]
fn malformed_text_makes_the_outputs_unknown() {
    let sum = last_op("add.s32 %0, ?;");
    assert!(matches!(sum, Op::Unsupported { to, .. } if to == [Register(0)]));
}

#[test]
fn amd_assembly_keeps_its_data_flow() {
    assert!(
        matches!(last_op("v_cvt_f16_f32 %0, %1"), Op::Compute { to, .. } if to == [Register(0)])
    );
    assert_eq!(last_op("s_waitcnt lgkmcnt(0)\n s_barrier"), Op::Sync(Sync::Block));
    let read = last_op("ds_read_b32 %0, %1");
    assert!(matches!(read, Op::Unsupported { reason, .. } if reason.contains("ds_read_b32")));
}
