//! Cut, shuffled and meaningless text still gives well-formed IR.

use gpulint_ir::{Function, Op, Operand};
use gpulint_ptx::Module;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{entry, entry_text, inline_asm, kernel_of, kernels, ops};

const MODULE: &str = r#".version 8.0 /* é */
.target sm_80
.const .align 4 .b8 table[8] = {1, 0, 0, 0, 2};
.func (.param .align 8 .b8 result[16]) f(.param .b32 x) { st.param.b32 [result+4], 0f3F800000; ret; }
.entry k(.param .align 8 .b8 k_param_0[16]) .maxntid 64, 1, 1 {
    .reg .b32 %r<4>; .reg .pred p;
    .loc 1 2 3, function_name $L, inlined_at 1 1 1
top: ld.param.v2.b32 {%r1, %r2}, [k_param_0+8];
    { .param .b32 a; .param .align 8 .b8 r[16]; call.uni (r), f, (a); }
    list: .branchtargets top, end;
    @!p brx.idx %r1, list;
end: ld.const.b32 %r3, [table];
}
.file 1 "caf\303\251.cu""#;

const OPCODES: &str = "\
    add addc mul mad mul24 sad bfe bfi bfind shf szext lop3 prmt setp set selp slct mov cvt cvta \
    ld st atom red cp.async ldmatrix stmatrix wmma.load.a shfl vote match elect bar mbarrier \
    wgmma bra brx call ret";
const MODIFIERS: &str = "\
    pred b8 s8 u16 s32 b32 u64 s64 b128 f16 f32 f64 f16x2 wide hi cc sat lt and param shared \
    sync up add cas x4 m16n16k16 red try_wait";
const OPERANDS: &str = "\
    %r1 %rd1 %p1 !%p1 %h1 %f1 %0 %1 _ 0 -1 0x7fffffffffffffff 1.5 tile k k_param_0 %tid.x \
    %p1|%p2 {} {%r1,%r2} {%h1,%h2,%h3} [] () (%r1) [%rd1+8] [tile] \
    [k_param_1+-9223372036854775807] ] { }";

fn words(
    text: &'static str,
    count: std::ops::Range<usize>,
) -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(select(text.split_whitespace().collect::<Vec<_>>()), count)
}

fn instructions() -> impl Strategy<Value = String> {
    let one = (words(OPCODES, 1..2), words(MODIFIERS, 0..4), words(OPERANDS, 0..6)).prop_map(
        |(opcode, modifiers, operands)| {
            format!("{} {};", [opcode, modifiers].concat().join("."), operands.join(", "))
        },
    );
    prop::collection::vec(one, 1..20).prop_map(|lines| lines.join("\n"))
}

fn assert_well_formed(function: &Function) {
    let exists =
        |register: gpulint_ir::Register| assert!(register.index() < function.registers.len());
    for op in ops(function) {
        op.outputs().iter().copied().for_each(exists);
        op.for_each_input(|&input| {
            if let Operand::Register(register) = input {
                exists(register)
            }
        });
    }
    let mut targets = function.blocks.iter().flat_map(|block| block.terminator.successors());
    assert!(targets.all(|target| (1..function.blocks.len()).contains(&target.index())));
}

fn assert_lowers(text: &str) {
    kernels(text)
        .iter()
        .flat_map(|kernel| &kernel.lowered.program.functions)
        .for_each(assert_well_formed);
}

#[test]
fn a_module_may_be_cut_anywhere() {
    assert_eq!(
        (&Module::parse(MODULE).problems[..], &kernels(MODULE)[0].unknown[..]),
        (&[][..], &[][..])
    );
    for (cut, _) in MODULE.char_indices() {
        assert_lowers(&MODULE[..cut]);
        assert_lowers(&MODULE[cut..]);
    }
}

#[test]
fn a_kernel_that_is_cut_short_is_incomplete() {
    let text = &MODULE[..MODULE.find("end: ").unwrap()];
    assert_eq!(Module::parse(text).problems[0].message, "the text ends inside `k`");
    assert!(ops(entry(&kernels(text)[0])).any(|op| matches!(op, Op::Unsupported { .. })));
}

#[test]
fn one_bad_line_spoils_nothing_else() {
    let text = format!("what is this\n{}", entry_text("add.s32 %r1, ?;\nst.shared.b32 [tile], 0;"));
    assert_eq!(Module::parse(&text).problems[0].line, 1);
    let kernel = &kernels(&text)[0];
    assert_eq!(kernel.unknown.len(), 1);
    assert!(matches!(ops(entry(kernel)).last(), Some(Op::Store { .. })));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    for piece in ["(", "-", "%r1+", "[", "!"] {
        assert_eq!(
            kernel_of(&format!("mov.b32 %r1, {}1;", piece.repeat(100_000))).unknown.len(),
            1
        );
    }
    assert_eq!(
        kernel_of(&format!("{}ret;{}", "{".repeat(100_000), "}".repeat(100_000))).unknown,
        []
    );
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_operands_may_follow_any_opcode(body in instructions()) {
        assert_lowers(&entry_text(&body));
        assert_well_formed(&inline_asm::lowered(&body));
    }

    #[test]
    fn any_text_may_be_spliced_in(at in 40..MODULE.len(), noise in r#"[ -~\né"\\]{0,12}"#) {
        assert_lowers(&[&MODULE[..at], &noise, &MODULE[at..]].concat());
    }
}
