//! Splitting into items, and what an item says without a parse.

use std::sync::Arc;

use gpulint_syntax::Symbol;

use crate::{sound_kernels, unit};

fn joined(names: &[Symbol], separator: &str) -> String {
    names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(separator)
}

/// What each item declares.
fn declared(source: &str) -> String {
    unit(source)
        .items
        .iter()
        .map(|item| joined(item.declares(), " "))
        .collect::<Vec<_>>()
        .join(" | ")
}

#[test]
fn items_know_the_names_that_they_declare() {
    for (source, names) in [
        ("int a = f<1, b>(c), *d[2], e{1}; T g(1), h;", "a d e | g h"),
        ("template <class T = U> std::pair<T, T> f(T x) { y; } void g();", "f | g"),
        (
            "void (*p)(int q); typedef T (*F)(U); typedef struct S { int x; } A, *B;",
            "p | F | S A B",
        ),
        ("enum E : int { A = 1, B }; enum class C { D }; enum { F };", "E A B | C | F"),
        ("struct __align__(8) A : B<C> { friend A operator+(A, A) {} } a;", "A operator+ a"),
        (
            "template <> struct A<int> {}; template <class T> A<T>::A() : x{1}, y(2) {} int z;",
            "A | A | z",
        ),
        (
            "void A::f() {} using U = V; using n::w; using namespace n; namespace m = n;",
            "A f | U | n w |  | m",
        ),
        (
            "auto l = [](int x) { return x; }; static_assert(a); struct S f(); struct T;",
            "l |  | f | T",
        ),
        ("MY_API(1) void f(); API T g(); float t[2] __attribute__((aligned(8)));", "f | g | t"),
        (
            "__global__ void __launch_bounds__(N) k() {} __global__ void BOUNDS(N, 2) l() {}",
            "k | l",
        ),
    ] {
        assert_eq!(declared(source), names, "{source}");
    }
}

#[test]
fn items_know_their_scope() {
    let unit = unit(
        "namespace a::b { inline namespace v { namespace { int x; } } extern \"C\" { int y; } } \
         extern \"C\" int z; int w;",
    );
    let scopes: Vec<_> = unit.items.iter().map(|item| joined(item.namespace(), "::")).collect();
    assert_eq!(scopes, ["a::b", "a::b", "", ""]);
}

#[test]
fn items_know_of_kernels_and_launches() {
    let unit = unit(
        "__global__ void k(T a) { a = b; } void f() { k<<<1, 1>>>(); } \
         void g() { cudaLaunchKernelEx(c, k); }\n\
         struct A { friend __global__ void k(T); friend A operator<< <>(A, A); };",
    );
    let facts: Vec<_> = unit
        .items
        .iter()
        .map(|item| (item.is_kernel(), item.has_launch(), item.is_function()))
        .collect();
    assert_eq!(
        facts,
        [(true, false, true), (false, true, true), (false, true, true), (false, false, false)]
    );
    assert_eq!(joined(unit.items[0].mentions(), " "), "k T a b");
}

#[test]
fn an_item_that_only_moved_shares_its_tree() {
    let kernel = "\n__global__ void moved() { f(__LINE__); }";
    let (before, after) = (unit(kernel), unit(&format!("int x;\n// more\n{kernel}")));
    assert!(Arc::ptr_eq(before.items[0].ast(), after.items[1].ast()));
    assert_ne!(
        before.items[0].fingerprint(),
        unit(&kernel.replace("f(", "g(")).items[0].fingerprint()
    );
}

const TYPED: &str = r#"template <class T, int N = 4>
__global__ void typed(const T* in, T* out) {
    __shared__ T tile[N][N + 1];
    for (int i = 0; i < N; ++i) {
        if (in[i] > 0) { CHECK(f(tile[i][0], "text", 'c')); }
    }
}"#;

#[test]
fn typing_a_kernel_never_breaks_the_others() {
    let others = "\n\n__device__ int helper() {\n    return 1;\n}\n\
                  template <int M>\nstatic __global__ void after() {}\n}\n\
                  __global__ void last() {}";
    for length in 0..=TYPED.len() {
        let source = format!(
            "#define CHECK(x) x\nnamespace n {{\n__global__ void before() {{}}\n{}{others}",
            &TYPED[..length]
        );
        let kernels = sound_kernels(&unit(&source));
        assert!(
            ["before", "after", "last"].iter().all(|name| kernels.contains(name)),
            "{kernels:?} in\n{source}"
        );
    }
}

#[test]
fn typing_inside_a_body_breaks_nothing_outside_it() {
    let body = &TYPED[TYPED.find("    __shared__").unwrap()..TYPED.len() - 1];
    for length in 0..=body.len() {
        let source = format!(
            "#define CHECK(x) x\nnamespace n {{\n__global__ void typed() {{\n{}\n}}\n\
             int helper() {{\n}}\n}}\n__global__ void last() {{}}",
            &body[..length]
        );
        let unit = unit(&source);
        let found: Vec<_> = unit
            .items
            .iter()
            .map(|item| (item.declares()[0].as_str(), item.namespace().len()))
            .collect();
        assert_eq!(found, [("typed", 1), ("helper", 1), ("last", 0)], "{source}");
    }
}
