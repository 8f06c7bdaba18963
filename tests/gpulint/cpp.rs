//! The front end against g++: each constant expression has g++'s value, or is unknown.

use std::fs::read_to_string;

use crate::harness::{Project, Run, repository};

const TYPES: [&str; 18] = [
    "int",
    "const int",
    "int&",
    "const int&",
    "float",
    "int*",
    "const int*",
    "void*",
    "Empty",
    "Plain",
    "const Plain&",
    "Derived&",
    "Number",
    "Explicit",
    "Implicit",
    "Closed",
    "Loose",
    "Scoped",
];
/// Each is tried with an `a` of every type.
const OF_ONE: [&str; 16] = [
    "a % 2",
    "a + 1",
    "-a",
    "~a",
    "*a",
    "++a",
    "a = 1",
    "a[0]",
    "a.x",
    "a.change()",
    "a.look()",
    "a()",
    "take(a)",
    "bind(a)",
    "a == 0",
    "a << 1",
];

fn probes() -> (String, Vec<String>) {
    let mut declarations = read_to_string(repository("corpus/cpp/declarations.h")).unwrap();
    let written = read_to_string(repository("corpus/cpp/probes.txt")).unwrap();
    let mut probes: Vec<String> = written.lines().map(str::to_owned).collect();
    for (number, expression) in OF_ONE.iter().enumerate() {
        declarations += &format!(
            "template <class T> concept Can{number} = requires(T a) {{ {expression}; }};\n"
        );
        probes.extend(TYPES.map(|ty| format!("Can{number}<{ty}> /* {expression} */")));
    }
    for ty in TYPES {
        probes.extend([format!("Nested<std::decay_t<{ty}>>"), format!("Looks<{ty}>")]);
        probes.extend(TYPES.map(|other| format!("std::is_convertible_v<{ty}, {other}>")));
    }
    (declarations, probes)
}

#[test]
#[ignore = "needs the installed tools"]
fn constant_expressions_have_the_values_that_gxx_gives_them() {
    let (declarations, probes) = probes();
    let (mut host, mut device) =
        (format!("#include <cstdio>\n{declarations}int main() {{\n"), declarations);
    for (number, probe) in probes.iter().enumerate() {
        host += &format!("{{ constexpr int value = ({probe}); std::printf(\"%d\\n\", value); }}\n");
        device += &format!(
            "constexpr int value{number} = ({probe});
            __global__ void probe{number}(char* out) {{ __shared__ char bytes[value{number} + 1]; *out = *bytes; }}\n"
        );
    }
    let project = Project::new().with_file("host.cpp", host + "}").with_file("device.cu", device);
    Run::of(project.command("g++").args(["-std=c++20", "-w", "-pedantic-errors", "host.cpp"]))
        .ending(0);
    let expected = Run::of(&mut project.command(project.root().join("a.out"))).ending(0).stdout;

    let kernels = project.report("device.cu");
    assert_eq!(kernels.len(), probes.len());
    let (mut wrong, mut unknown) = (Vec::new(), Vec::new());
    for ((probe, expected), kernel) in probes.iter().zip(expected.lines()).zip(&kernels) {
        match kernel["static_shared"].as_u64().filter(|_| kernel["incomplete"].is_null()) {
            Some(bytes) if (bytes - 1).to_string() == expected => {}
            Some(_) => wrong.push(format!("{probe} is {expected}")),
            None => unknown.push(probe),
        }
    }
    assert!(wrong.is_empty() && unknown.is_empty(), "wrong: {wrong:?}\nunknown: {unknown:?}");
}

#[test]
fn a_failing_static_assert_keeps_a_kernel_from_being_whole() {
    let source = "
        template <int N> struct Tile { static_assert(N % 8 == 0); float data[N]; };
        template <int N> __device__ void helper() { static_assert(N > 4, \"too small\"); }
        template <int N> __global__ void k(float* out) { Tile<N> tile{}; helper<N>(); *out = tile.data[0]; }
        void run(float* out) { k<16><<<1, 32>>>(out); k<12><<<1, 32>>>(out); k<0 + 4><<<1, 32>>>(out); }";
    let kernels = Project::new().with_file("k.cu", source).report("k.cu");
    let failures = |size: &str| {
        let kernel = kernels.iter().find(|kernel| kernel["template_arguments"][0] == size).unwrap();
        kernel["incomplete"].as_str().map_or(0, |gaps| gaps.matches("`static_assert`").count())
    };
    assert_eq!(["16", "12", "4"].map(failures), [0, 1, 2]);
}
