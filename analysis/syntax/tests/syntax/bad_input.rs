//! Input that passes a limit or makes no sense gets a message, and the kernel after it is still found.

use gpulint_syntax::TranslationUnit;
use proptest::prelude::*;
use proptest::sample::select;

use crate::printer::Print;
use crate::{seeded, sound_kernels, unit, unit_of};

const KERNEL: &str = "\n__global__ void survivor() {}\n";

/// Runs `test` on a stack that holds the deepest tree that the limits allow.
fn on_large_stack(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(32 << 20).spawn_scoped(scope, test).unwrap();
    });
}

fn messages(unit: &TranslationUnit) -> Vec<&str> {
    let errors =
        unit.items.iter().flat_map(|item| &item.ast().errors).map(|error| error.message.as_str());
    unit.problems.iter().map(|(message, _)| message.as_str()).chain(errors).collect()
}

fn check(source: &str, message: &str) {
    on_large_stack(|| {
        let unit = unit(&format!("{source}{KERNEL}"));
        let (start, messages) = (&source[..source.len().min(40)], messages(&unit));
        assert!(
            messages.iter().any(|found| found.contains(message)),
            "{start}: {:?}",
            messages.first()
        );
        assert_eq!(sound_kernels(&unit).last(), Some(&"survivor"), "{start}");
    });
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

#[test]
fn deep_nesting_of_every_kind() {
    let too_deep = "the code nests more than 1000 deep";
    check(&format!("int x = {};", nested("(", "1", ")", 100_000)), too_deep);
    for (open, close) in [
        ("f(", ")"),
        ("a[", "]"),
        ("{", "}"),
        ("A<", " >"),
        ("sizeof(a[", "])"),
        ("[]{ return ", "; }()"),
        ("- ", ""),
        ("", " + 1"),
        ("a ? b : ", ""),
    ] {
        check(&format!("int x = {};", nested(open, "b", close, 5000)), too_deep);
    }
    for (open, close) in
        [("{", "}"), ("if (a) ", ""), ("if (a) b; else ", ""), ("struct A {", "};")]
    {
        check(&format!("void f() {{ {} }}", nested(open, ";", close, 5000)), too_deep);
    }
    check(&format!("int {};", nested("*", "p", "", 5000)), too_deep);
    check(&nested("namespace n {", "", "}", 5000), "cannot parse");
    check(&nested("struct {", "int x;", "} a, b;", 100), "cannot parse");
    check(&format!("#if {}\n#endif", nested("(", "1", ")", 100_000)), "cannot be evaluated");
}

#[test]
fn runaway_macros() {
    let doubling: String =
        (1..64).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)).collect();
    check(&format!("{doubling}int x = M63;"), "this macro expands to more than 2000000 tokens");
    check(&format!("#define M0\n{doubling}int x = M63;"), "this macro expands to more than");
    check(
        &format!("#define D(x) x x\nint x = {};", nested("D(", "1", ")", 64)),
        "this macro expands to more than",
    );
    check(
        &format!("#define J(x) x##x\n#define D(x) J(x)\nint {};", nested("D(", "a", ")", 64)),
        "this macro expands to more than",
    );
    check(
        &format!("#define F(x) x\nint x = {};", nested("F(", "1", ")", 500)),
        "macros nest more than 256 deep",
    );
}

#[test]
fn runaway_includes() {
    check("#include \"main.cu\"\n#include \"main.cu\"", "includes nest more than 100 deep");
    let mut files: Vec<_> = (0..40)
        .map(|level| {
            (format!("/{level}.h"), format!("#include \"{}.h\"\nint x;\n", level + 1).repeat(2))
        })
        .collect();
    files[0].1.insert_str(0, KERNEL);
    let unit = unit_of(
        &files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>(),
    );
    assert!(unit.problems.iter().any(|(message, _)| message.starts_with("the unit has more than")));
    assert!(unit.items[0].is_kernel());
}

#[test]
fn a_huge_table_keeps_only_its_length() {
    let table =
        |element: &str, count| unit(&format!("float t[] = {{{}}};{KERNEL}", element.repeat(count)));
    let huge = table("-1.25e-3f, // x\n", 1_300_000);
    assert_eq!(huge.items[0].ast().print(), "var t: [float; ] = {1300000 elided};");
    assert_eq!((huge.items[0].range().end, sound_kernels(&huge)), (9, vec!["survivor"]));
    assert_eq!(
        table("{'a', 2},", 2000).items[0].ast().print(),
        "var t: [float; ] = {2000 elided};"
    );
}

#[test]
fn broken_directives() {
    check("#endif", "`#endif` has no `#if`");
    check("#if 1", "this conditional lacks its `#endif`");
    check("#if 1 +\n#endif", "this condition cannot be evaluated");
    check("#include", "`#include` lacks a file name");
    check("#define F(a, b", "the definition of `F` is malformed");
    assert_eq!(messages(&unit("int x; /* open")), ["this comment lacks its `*/`"]);
}

/// Whatever the parser or the preprocessor treats specially.
const WORDS: &str = "\
    a b T F G MACRO_NAME 1 \"s\" 'c' ( ) ( ) [ ] { } { } < > << >> <<< >>> , , ; ; : :: ? . -> \
    ... = * & && + ++ ~ ! # ## \n \n \n#define \n#if \n#else \n#endif \n#pragma unroll _Pragma \
    defined __VA_ARGS__ __VA_OPT__ \" ' \\ é /* */ // int void const auto struct enum template \
    typename operator namespace using typedef friend decltype sizeof offsetof asm static_assert \
    requires if else for while do switch case default return new delete throw this public extern \
    __global__ __align__ __attribute__ final";

/// The places that the words are put in, at the `@`.
const FRAMES: &[&str] = &[
    "@",
    "void f() { @ }",
    "void f() { x = @; }",
    "struct A { @ };",
    "template <@> void f();",
    "A<@> x;",
    "void f(@);",
];

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_tokens_give_a_tree_whose_ranges_have_places(
        words in prop::collection::vec(select(WORDS.split(' ').collect::<Vec<_>>()), 0..14),
        frame in select(FRAMES),
    ) {
        let code = frame.replace('@', &words.join(" "));
        let source = format!("#define F(x, ...) x #x __VA_ARGS__\n#define G F\n{code}");
        for item in unit(&source).items {
            let ast = item.ast();
            prop_assert!(!ast.print().contains("ERROR") || !ast.errors.is_empty());
            prop_assert!(item.declares().len() <= item.range().end as usize);
            for range in ast.errors.iter().map(|error| error.range) {
                prop_assert!(item.site(range).span.is_some());
                item.text(range);
            }
        }
    }
}
