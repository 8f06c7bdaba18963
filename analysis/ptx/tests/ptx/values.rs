//! Integer instructions give the values that the PTX manual defines.
//!
//! Each case leaves a result in `%d`. A warp then stores to that offset, so the evaluator's sample of
//! the request shows the result of every lane.

use gpulint_hardware::Target;
use gpulint_ir::Space;
use gpulint_warp::{Launch, evaluate};

use crate::kernels;

/// What one lane holds in `%a`, `%b`, `%n`, `%m` and `%tid.x`: two scattered words and two bit counts.
#[derive(Clone, Copy)]
struct Lane {
    a: u32,
    b: u32,
    n: u32,
    m: u32,
    id: u32,
}

fn lane(id: u32) -> Lane {
    let (a, b) = (id.wrapping_mul(0x9e37_79b9), id.wrapping_mul(0x85eb_ca6b) ^ 0xffff_fff1);
    Lane { a, b, n: (id * 13) % 41, m: (id * 7) % 37, id }
}

fn results(body: &str) -> Vec<u32> {
    let text = format!(
        ".const .align 2 .b8 table[8] = {{7, 0, 1, 1, 255, 255}};
        .func (.param .b32 out) twice(.param .b32 in) {{
            .reg .b32 x; ld.param.b32 x, [in]; add.s32 x, x, x; st.param.b32 [out], x; ret;
        }}
        .entry k(.param .u64 out) {{
            .reg .b32 %a, %b, %n, %m, %d, %t, %id; .reg .b64 %w, %x;
            .reg .b16 %h, %k; .reg .pred %p, %q;
            mov.u32 %id, %tid.x;
            mul.lo.u32 %a, %id, 0x9e3779b9;
            mul.lo.u32 %b, %id, 0x85ebca6b; xor.b32 %b, %b, 0xfffffff1;
            mul.lo.u32 %n, %id, 13; rem.u32 %n, %n, 41;
            mul.lo.u32 %m, %id, 7; rem.u32 %m, %m, 37;
            {body}
            .reg .b64 %base, %offset;
            ld.param.u64 %base, [out]; cvt.u64.u32 %offset, %d; add.s64 %base, %base, %offset;
            st.global.b8 [%base], 0;
        }}"
    );
    let kernel = kernels(&text).remove(0);
    assert_eq!(kernel.unknown, [], "{body}");
    let facts = evaluate(&kernel.lowered.program, &Launch::of_block([32, 1, 1]), Target::default());
    let store = facts.accesses.iter().find(|access| access.space == Space::Global).unwrap();
    let sample = store.sample.as_ref().unwrap_or_else(|| panic!("{body}: {:?}", store.cost));
    sample.offsets.iter().map(|offset| offset.unwrap().try_into().unwrap()).collect()
}

#[track_caller]
fn check(body: &str, expected: impl Fn(Lane) -> u32) {
    assert_eq!(results(body), (0..32).map(lane).map(expected).collect::<Vec<_>>(), "{body}");
}

/// The word whose bit `i` is `bit(i)`.
fn word(bit: impl Fn(u32) -> bool) -> u32 {
    (0..32).map(|index| u32::from(bit(index)) << index).sum()
}

fn bit(word: u32, index: u32) -> bool {
    word >> index & 1 == 1
}

fn signed(word: u32) -> i64 {
    (word as i32).into()
}

fn joined(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[test]
fn products() {
    check("mul.hi.u32 %d, %a, %b;", |x| ((u64::from(x.a) * u64::from(x.b)) >> 32) as u32);
    check("mad.hi.s32 %d, %a, %b, %n;", |x| {
        (((signed(x.a) * signed(x.b)) >> 32) as u32).wrapping_add(x.n)
    });
    check("cvt.u64.u32 %x, %b; mad.wide.s32 %w, %a, -77, %x; mov.b64 {_, %d}, %w;", |x| {
        ((signed(x.a) * -77 + i64::from(x.b)) >> 32) as u32
    });
    check("cvt.u16.u32 %h, %a; mul.wide.s16 %d, %h, -3;", |x| (i32::from(x.a as i16) * -3) as u32);
    check("mul24.hi.s32 %d, %a, %b;", |x| {
        (((signed(x.a << 8) >> 8) * (signed(x.b << 8) >> 8)) >> 16) as u32
    });
    check("mad24.lo.u32 %d, %a, %b, 1;", |x| {
        (x.a & 0xff_ffff).wrapping_mul(x.b & 0xff_ffff).wrapping_add(1)
    });
    check("mov.b64 %w, {%a, %b}; mul.hi.u64 %w, %w, %w; cvt.u32.u64 %d, %w;", |x| {
        (u128::from(joined(x.a, x.b)).pow(2) >> 64) as u32
    });
}

#[test]
fn sums() {
    check("add.sat.s32 %d, %a, %b;", |x| (x.a as i32).saturating_add(x.b as i32) as u32);
    check("sad.s32 %d, %a, %b, 1;", |x| (x.a as i32).abs_diff(x.b as i32).wrapping_add(1));
    check("add.cc.u32 %t, %a, %b; addc.cc.u32 %t, %b, %a; addc.u32 %d, 0, %n;", |x| {
        u32::from(joined(x.a, x.b).overflowing_add(joined(x.b, x.a)).1) + x.n
    });
    check("sub.cc.u32 %t, %a, %b; subc.u32 %d, %n, %m;", |x| {
        (joined(x.a, x.n).wrapping_sub(joined(x.b, x.m)) >> 32) as u32
    });
    check("mad.lo.cc.u32 %t, %a, %b, %a; madc.hi.u32 %d, %a, %b, 0;", |x| {
        ((u64::from(x.a) * u64::from(x.b) + u64::from(x.a)) >> 32) as u32
    });
    check("div.s32 %t, %a, 7; rem.u32 %d, %t, 1000;", |x| (x.a as i32 / 7) as u32 % 1000);
    check("min.s32.relu %t, %a, %b; abs.s32 %t, %t; neg.s32 %d, %t;", |x| {
        -(x.a as i32).min(x.b as i32).max(0) as u32
    });
}

#[test]
fn shifts_clamp_their_counts() {
    check("shl.b32 %d, %a, %n;", |x| x.a.unbounded_shl(x.n));
    check("shr.u32 %d, %a, %n;", |x| x.a.unbounded_shr(x.n));
    check("shr.s32 %d, %a, %n;", |x| (x.a as i32).unbounded_shr(x.n) as u32);
    check("shf.l.wrap.b32 %d, %a, %b, %n;", |x| (joined(x.a, x.b) << (x.n % 32) >> 32) as u32);
    check("shf.r.clamp.b32 %d, %a, %b, %n;", |x| (joined(x.a, x.b) >> x.n.min(32)) as u32);
}

#[test]
fn bit_fields() {
    let field =
        |value, start: u32, length: u32, is_signed: bool| {
            let sign = is_signed && length > 0 && bit(value, (start + length - 1).min(31));
            word(|index| {
                if index < length && start + index < 32 { bit(value, start + index) } else { sign }
            })
        };
    check("bfe.u32 %d, %a, %n, %m;", |x| field(x.a, x.n, x.m, false));
    check("bfe.s32 %d, %a, %n, %m;", |x| field(x.a, x.n, x.m, true));
    check("bfe.s32 %d, %a, 5, 3;", |x| field(x.a, 5, 3, true));
    check("szext.wrap.s32 %d, %a, %n;", |x| field(x.a, 0, x.n % 32, true));
    check("bmsk.clamp.b32 %d, %n, %m;", |x| word(|index| (x.n..x.n + x.m).contains(&index)));
    check("bfi.b32 %d, %a, %b, %n, %m;", |x| {
        word(|index| {
            if (x.n..x.n + x.m).contains(&index) { bit(x.a, index - x.n) } else { bit(x.b, index) }
        })
    });
    check(
        "cvt.u64.u32 %w, %a; cvt.u64.u32 %x, %b; bfi.b64 %w, %w, %x, 32, 32;
         shr.u64 %w, %w, 16; cvt.u32.u64 %d, %w;",
        |x| (joined(x.b, x.a) >> 16) as u32,
    );
}

#[test]
fn bit_counts() {
    check("mov.b64 %w, {%a, %b}; popc.b64 %d, %w;", |x| joined(x.a, x.b).count_ones());
    check("clz.b32 %d, %n;", |x| x.n.leading_zeros());
    check("brev.b32 %d, %a;", |x| x.a.reverse_bits());
    check("bfind.s32 %d, %a;", |x| {
        if bit(x.a, 31) { !x.a } else { x.a }.checked_ilog2().unwrap_or(!0)
    });
    check("bfind.shiftamt.u32 %d, %n;", |x| x.n.checked_ilog2().map_or(!0, |place| 31 - place));
    check("cnot.b32 %d, %n;", |x| (x.n == 0).into());
}

#[test]
fn every_truth_table_of_lop3() {
    for table in 0..256 {
        check(&format!("brev.b32 %t, %a; lop3.b32 %d, %a, %b, %t, {table};"), |x| {
            let row = |index| {
                [x.a, x.b, x.a.reverse_bits()]
                    .iter()
                    .fold(0, |row, &input| row * 2 + u32::from(bit(input, index)))
            };
            word(|index| bit(table, row(index)))
        });
    }
}

#[test]
fn permutations_with_a_constant_selector() {
    for selector in [0x3210_u32, 0x0123, 0x7531, 0x4440, 0x9910, 0xf8c6] {
        check(&format!("mov.b32 %t, {selector}; prmt.b32 %d, %a, %b, %t;"), |x| {
            u32::from_le_bytes([0, 4, 8, 12].map(|shift| {
                let byte = joined(x.a, x.b).to_le_bytes()[(selector >> shift & 7) as usize];
                if bit(selector, shift + 3) { (byte as i8 >> 7) as u8 } else { byte }
            }))
        });
    }
}

#[test]
fn comparisons() {
    check("setp.lt.s32 %p, %a, %b; selp.b32 %d, 1, 2, %p;", |x| {
        if signed(x.a) < signed(x.b) { 1 } else { 2 }
    });
    check("set.hs.u32.u32 %d, %a, %b;", |x| if x.a >= x.b { !0 } else { 0 });
    check("slct.b32.s32 %d, %n, %m, %a;", |x| if signed(x.a) >= 0 { x.n } else { x.m });
    check(
        "setp.gt.u32 %p, %n, 20; setp.lt.and.u32 %p|%q, %a, %b, !%p; selp.b32 %t, 1, 0, %p;
         selp.b32 %d, 2, %t, %q;",
        |x| {
            if x.n > 20 {
                0
            } else if x.a < x.b {
                1
            } else {
                2
            }
        },
    );
    check(
        "mov.pred %q, -1; setp.eq.b32 %p, %n, 13; xor.pred %p, %p, %q; not.pred %p, %p;
         selp.b32 %d, 1, 0, %p;",
        |x| (x.n == 13).into(),
    );
}

#[test]
fn conversions() {
    check("cvt.s32.s8 %d, %a;", |x| x.a as i8 as u32);
    check("cvt.u8.u32 %d, %a;", |x| x.a & 0xff);
    check("cvt.s8.s32 %h, %a; cvt.u32.u16 %d, %h;", |x| (x.a as i8 as u16).into());
    check("shr.s32 %t, %a, 22; cvt.sat.s8.s32 %d, %t;", |x| {
        (signed(x.a) >> 22).clamp(-128, 127) as u32
    });
    check("cvt.sat.u32.s32 %d, %a;", |x| signed(x.a).max(0) as u32);
    check("mov.b32 {%h, %k}, %a; mov.b32 %d, {%k, %h};", |x| x.a.rotate_left(16));
}

#[test]
fn exchanges_between_lanes() {
    check("shfl.sync.bfly.b32 %d, %a, 5, 31, -1;", |x| lane(x.id ^ 5).a);
    check("mov.b32 %t, 0x181f; shfl.sync.idx.b32 %d, %a, 3, %t, -1;", |x| lane(x.id / 8 * 8 + 3).a);
    check("shfl.sync.up.b32 %t|%p, %a, 2, 0x1000, -1; selp.b32 %d, %t, 1, %p;", |x| {
        if x.id % 16 >= 2 { lane(x.id - 2).a } else { 1 }
    });
    check("shfl.sync.down.b32 %d, %a, 4, 20, -1;", |x| {
        lane(if x.id + 4 <= 20 { x.id + 4 } else { x.id }).a
    });
    check(
        "setp.gt.u32 %p, %n, 20; vote.sync.ballot.b32 %t, !%p, -1; and.b32 %d, %t, %lanemask_lt;",
        |x| word(|other| other < x.id && lane(other).n <= 20),
    );
    check("setp.lt.u32 %p, %n, 20; vote.sync.uni.pred %p, %p, -1; selp.b32 %d, 1, 2, %p;", |_| 2);
    check(
        "mov.b32 %d, 9; setp.lt.u32 %q, %id, 8; @%q bra done; elect.sync %t|%p, 0xffffff00;
         selp.b32 %d, %t, 0, %p; done:",
        |x| match x.id {
            ..8 => 9,
            8 => 8,
            _ => 0,
        },
    );
}

#[test]
fn control_flow() {
    check("mov.b32 %d, 1; setp.gt.u32 %p, %n, 20; @!%p mov.b32 %d, 2;", |x| {
        if x.n > 20 { 1 } else { 2 }
    });
    check(
        "and.b32 %t, %id, 3; mov.b32 %d, 0; again: add.s32 %d, %d, 5; sub.s32 %t, %t, 1;
         setp.ge.s32 %p, %t, 0; @%p bra again;",
        |x| (x.id % 4 + 1) * 5,
    );
    let switch = "rem.u32 %t, %id, 3; mov.b32 %d, 0;
        cases: .branchtargets one, two, done; brx.idx %t, cases;
        one: add.s32 %d, %d, 1; two: add.s32 %d, %d, 10; done:";
    check(switch, |x| [11, 10, 0][x.id as usize % 3]);
    check(
        "{ .param .b32 a; .param .b32 r; st.param.b32 [a], %n; call (r), twice, (a);
         ld.param.b32 %d, [r]; }",
        |x| x.n * 2,
    );
    check("mov.b32 %d, 1; { .reg .b32 %d; mov.b32 %d, 2; }", |_| 1);
}

#[test]
fn memory_that_holds_values() {
    check(
        "and.b32 %t, %id, 3; mov.u64 %x, table; mad.wide.u32 %w, %t, 2, %x; ld.const.s16 %d, [%w];",
        |x| [7, 257, !0, 0][x.id as usize % 4],
    );
    check(
        ".local .align 8 .b8 depot[8]; mov.u64 %w, depot; st.local.v2.b32 [%w], {%a, %b};
         ld.local.u32 %d, [%w+4];",
        |x| x.b,
    );
}
