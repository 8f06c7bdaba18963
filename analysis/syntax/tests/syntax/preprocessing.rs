//! The preprocessor against GCC's `cpp`, on chosen programs and on random ones.

use std::io::Write;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::sample::select;

use crate::{seeded, tokens, unit};

/// What `cpp` makes of a program, unless it finds an error.
fn cpp(program: &str) -> Option<String> {
    let mut child = Command::new("cpp")
        .args(["-P", "-undef", "-nostdinc", "-w", "-std=gnu2x", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("`cpp`, from GCC, is needed");
    child.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

/// Our tokens and those of `cpp`. Spaces in strings are dropped: the standard leaves some of them open.
fn both(program: &str) -> Option<(String, String)> {
    let spelled = |text: &str| {
        let spellings =
            unit(text).items.iter().flat_map(|item| item.spellings()).collect::<Vec<_>>();
        spellings.iter().map(|spelling| spelling.replace(' ', "")).collect::<Vec<_>>().join(" ")
    };
    Some((spelled(program), spelled(&cpp(program)?)))
}

#[test]
#[ignore = "needs the installed tools"]
fn the_hard_corners_of_the_standard() {
    for program in [
        "#if '\\377' < 0 && '\\177' > 0 && L'\\377' > 0 && 'ab' == 24930\nsigned\n#endif",
        "#define a a b\n#define b a b\na b",
        "#define f(x) x * g\n#define g(x) f(x)\nf(2)(9) f (1)\n(2) f",
        "#define m(x) x(m)\n#define id(x) x\nm(m) id(id)(1) id(id(id))(2)",
        "#define open f(\n#define f(x) [x]\nopen 1) f((a, b)) f()",
        "#define cat(a, b) a ## b\n#define ab 1\n\
         cat(a, b) cat(, b) cat(a, ) cat(, ) cat(1, e) cat(<, <=) cat(x y, z w)",
        "#define three(a, b, c) a ## b ## c\nthree(1, , 3) three(, , 3) three(, , )",
        "#define s(x) #x\n#define t(x) s(x)\n#define n 4\ns(n) t(n) s(\"a\\n\" '\"') s()",
        "#define log(f, ...) p(f, ## __VA_ARGS__)\n#define all(rest...) q(rest)\n\
         log(a) log(a, b, c) all() all(1, 2)",
        "#define e\n\
         #define o(a, ...) f(a __VA_OPT__(,) __VA_ARGS__) a ## __VA_OPT__(x y) #__VA_OPT__(z)\n\
         o(1) o(1, e) o(1, 2, 3)",
        "#define f(x) x\nf(1\n#if 0\n2\n#else\n3\n#endif\n)",
        "#def\\\nine lo\\\nng 1 /* a\nb */ + 2 // c \\\nd\nlong",
        "#if 0\ndon't\n#if 1\n#else\n#endif\n/*\n#endif\n*/\n\
         #elif defined X || !defined(Y) && 'a' == 97\nyes\n#elif 1\nno\n#endif",
        "#if -1 < 0u || 0 && 1 / 0\nno\n#else\nyes\n#endif",
        "#define a 1\n#pragma push_macro(\"a\")\n#undef a\na\n#pragma pop_macro(\"a\")\na",
    ] {
        let (ours, theirs) = both(program).expect(program);
        assert_eq!(ours, theirs, "{program}");
    }
}

#[test]
fn a_stringified_argument_keeps_single_spaces() {
    assert_eq!(tokens(&unit("#define s(x) #x\ns(  a  +\n b(c) )")), "\"a + b(c)\"");
}

#[test]
fn cuda_s_keywords_are_defined_and_stay_keywords() {
    let program =
        "#ifndef __device__\nint wrong;\n#endif\n#define __host__\n#error ignored\n__host__ int x;";
    assert_eq!(tokens(&unit(program)), "__host__ int x ;");
}

#[test]
fn every_spelling_of_unroll_is_kept_with_its_count_expanded() {
    let macros =
        "#define N 4\n#define P(x) _Pragma(#x)\n#define U #pragma unroll N\n#define ID(x) x\n";
    for pragma in [
        "#pragma unroll N\n",
        "_Pragma(\"unroll N\")",
        "P(unroll N)",
        "U",
        "ID(\n#pragma unroll N\n)",
    ] {
        assert_eq!(
            tokens(&unit(&format!("{macros}{pragma} x"))),
            "#pragma unroll ( 4 ) x",
            "{pragma}"
        );
    }
}

/// Text with balanced parentheses, made of `words` and of calls of the function-like macros.
fn text(words: &'static [&'static str]) -> impl Strategy<Value = String> {
    let word = select(words).prop_map(String::from);
    let term = word.prop_recursive(3, 12, 3, |inner| {
        let argument =
            || prop::collection::vec(inner.clone(), 0..3).prop_map(|terms| terms.join(" "));
        prop_oneof![
            (select(&["F", "V", "A", ""][..]), argument())
                .prop_map(|(name, x)| format!("{name}({x})")),
            (select(&["G", "V"][..]), argument(), argument())
                .prop_map(|(name, x, y)| format!("{name}({x}, {y})")),
        ]
    });
    prop::collection::vec(term, 0..4).prop_map(|terms| terms.join(" "))
}

fn macro_program() -> impl Strategy<Value = String> {
    const PLAIN: &[&str] = &["A", "B", "F", "AB", "q", "1", "+"];
    const ONE: &[&str] = &["A", "B", "F", "x", "x", "#x", "x ## B", "A ## B", "-"];
    const TWO: &[&str] = &["A", "F", "x", "y", "x ## y", "#y", "2"];
    const MANY: &[&str] = &["B", "x", "V", "(__VA_ARGS__)", "#__VA_ARGS__", "__VA_OPT__(x +)"];
    let uses = prop::collection::vec(text(PLAIN), 3);
    let parts = (text(PLAIN), text(PLAIN), text(ONE), text(TWO), text(MANY), uses);
    parts.prop_map(|(a, b, f, g, v, uses)| {
        let uses = uses.join(" . ");
        format!(
            "#define A {a}\n#define B {b}\n#define AB A\n#define F(x) {f}\n\
             #define G(x, y) {g}\n#define V(x, ...) {v}\n{uses}"
        )
    })
}

fn condition() -> impl Strategy<Value = String> {
    const OPERANDS: &[&str] = &[
        "0",
        "1",
        "7",
        "3u",
        "0xffffffffffffffff",
        "010",
        "N",
        "unknown",
        "defined N",
        "defined(Z)",
    ];
    const OPERATORS: &[&str] = &[
        "+", "-", "*", "&", "|", "^", "&&", "||", "<", "<=", ">", ">=", "==", "!=", "/ 3 +",
        "% 5u -", ">> 2 <", "<< 9 |",
    ];
    select(OPERANDS).prop_map(String::from).prop_recursive(4, 16, 3, |inner| {
        let binary = (inner.clone(), select(OPERATORS), inner.clone());
        let unary = (select(&["", "-", "!", "~"][..]), inner.clone());
        let choice = (inner.clone(), inner.clone(), inner);
        prop_oneof![
            3 => binary.prop_map(|(a, operator, b)| format!("{a} {operator} {b}")),
            2 => unary.prop_map(|(operator, a)| format!("{operator}({a})")),
            1 => choice.prop_map(|(a, b, c)| format!("{a} ? {b} : {c}")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { max_global_rejects: u32::MAX, ..seeded(150) })]

    #[test]
    #[ignore = "needs the installed tools"]
    fn random_macros_expand_as_in_cpp(program in macro_program()) {
        let Some((ours, theirs)) = both(&program) else {
            return Err(TestCaseError::reject("not valid"));
        };
        prop_assert_eq!(ours, theirs, "{}", program);
    }

    #[test]
    #[ignore = "needs the installed tools"]
    fn random_conditions_hold_as_in_cpp(conditions in prop::collection::vec(condition(), 8)) {
        let branch = |condition: &String| format!("#if {condition}\nyes\n#else\nno\n#endif\n");
        let branches = conditions.iter().map(branch);
        let program = format!("#define N 2 - 5\n{}", branches.collect::<String>());
        let (ours, theirs) = both(&program).expect("the conditions are valid");
        prop_assert_eq!(ours, theirs, "{}", program);
    }
}
