//! `// gpulint:` comments, and what they apply to.

use gpulint_syntax::AnnotationKind::{self, Block, Ignore, Instantiate, Invalid};

use crate::{file, unit};

fn kinds(comment: &str) -> Vec<AnnotationKind> {
    file("/a.cu", comment).annotations().iter().map(|annotation| annotation.kind.clone()).collect()
}

/// The first and last line that the only annotation applies to.
fn lines(text: &str) -> (u32, u32) {
    let file = file("/a.cu", text);
    let [annotation] = file.annotations() else { panic!("{:?}", file.annotations()) };
    let (start, end) = (annotation.target.start, annotation.target.end);
    (start.line, end.line - u32::from(end.column == 1))
}

#[test]
fn comments_are_understood() {
    let ignore = |rules: &[&str], reason: &str| Ignore {
        rules: rules.iter().map(|&rule| rule.into()).collect(),
        reason: reason.into(),
    };
    assert_eq!(kinds("// gpulint: ignore[a-b, c] once only"), [ignore(&["a-b", "c"], "once only")]);
    assert_eq!(kinds("/* gpulint: ignore */"), [ignore(&[], "")]);
    assert_eq!(kinds("/// gpulint: block=32, 8"), [Block([32, 8, 1])]);
    assert_eq!(
        kinds("//gpulint: instantiate=<A<int>, (2 > 1)> block=4x4x2 as in the paper"),
        [Instantiate("<A<int>, (2 > 1)>".into()), Block([4, 4, 2])]
    );
}

#[test]
fn mistakes_are_reported_and_other_text_is_not() {
    for mistake in [
        "ignore[a",
        "ignore[]",
        "ignore(a)",
        "block=0",
        "block=1,2,3,4",
        "block=64,32",
        "instantiate=int",
        "blok=1",
        "",
    ] {
        assert!(matches!(kinds(&format!("// gpulint: {mistake}"))[..], [Invalid(_)]), "{mistake}");
    }
    assert_eq!(kinds("auto s = \"// gpulint: ignore\"; // ask gpulint: why"), []);
}

#[test]
fn a_comment_applies_to_its_line_or_the_next_statement() {
    assert_eq!(lines("a();\nb(); // gpulint: ignore\nc();"), (2, 2));
    assert_eq!(lines("// gpulint: ignore\n\nx =\n  1;\ny = 2;"), (3, 4));
    assert_eq!(lines("// gpulint: ignore\n#pragma unroll\nfor (;;) {\n  a();\n}\nb();"), (2, 5));
    assert_eq!(lines("// gpulint: ignore\nif (a) {\n} else\n  b();\nc();"), (2, 4));
    assert_eq!(lines("// gpulint: ignore\n#define A \\\n  b[0]\nc();"), (2, 3));
    assert_eq!(lines("// gpulint: ignore\ntemplate <class T>\nvoid f() {\n}\nvoid g() {}"), (2, 4));
}

#[test]
fn an_item_has_the_comments_above_and_in_its_head() {
    let unit = unit(
        "// gpulint: block=1\n// gpulint: block=2\ntemplate <int N>\n// gpulint: block=3\n\
         __global__ void a() { // gpulint: block=4\n  // gpulint: block=5\n  f();\n}\n\
         __global__ void b() {}",
    );
    let kinds: Vec<_> =
        unit.items[0].annotations().into_iter().map(|annotation| annotation.kind).collect();
    assert_eq!(kinds, [1, 2, 3, 4].map(|x| Block([x, 1, 1])));
    assert_eq!(unit.items[1].annotations(), []);
}
