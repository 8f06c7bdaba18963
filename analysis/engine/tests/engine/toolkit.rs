//! The prelude, against the headers that it stands for.

use std::collections::BTreeSet;
use std::process::Command;

use crate::harness::{Project, repository};
use crate::language::{assert_values, program};

const HEADERS: &str = "#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda/ptx>
#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>
namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;
using namespace nvcuda::wmma;
struct alignas(16) Wide { long low, high; };
__shared__ uint64_t s[4];
#define MULTIPLY(m, n, k, T, Sum) fragment<matrix_a, m, n, k, T, row_major> a; \\
    fragment<matrix_b, m, n, k, T, col_major> b; fragment<accumulator, m, n, k, Sum> c; mma_sync(c, a, b, c)
";

/// Runs a program of the toolkit in the project, and gives whether it succeeded and its complaints.
fn run(project: &Project, tool: &str, arguments: &str) -> (bool, String) {
    let mut command = Command::new(repository(".tools/cuda13/bin").join(tool));
    let output = command.args(arguments.split(' ')).current_dir(project.path("")).output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

/// Compiles a program of `language/` with each `EXPECT` as a `static_assert`.
pub fn assert_nvcc_agrees(name: &str) {
    let expect = "#define EXPECT(value, ...) static_assert(value == (__VA_ARGS__));\n";
    let project = Project::new("", &[("k.cu", &(expect.to_owned() + &program(name)))]);
    let (is_accepted, complaints) = run(&project, "nvcc", "-ptx -std=c++20 -arch=sm_80 k.cu");
    assert!(is_accepted, "{complaints}");
}

/// A file that has statement `i` on line `i + 1`, in a kernel `use_i_`.
fn kernels(statements: &[&str], left_out: &BTreeSet<usize>) -> String {
    let kernel = |(i, statement)| match left_out.contains(&i) {
        true => "\n".to_owned(),
        false => format!("__global__ void use_{i}_(unsigned* p) {{ {statement} }}\n"),
    };
    statements.iter().enumerate().map(kernel).collect()
}

/// The numbers that follow `before` in the errors.
fn error_lines<'a>(complaints: &'a str, before: &'a str) -> impl Iterator<Item = usize> + 'a {
    complaints.lines().filter(|line| line.contains("error")).filter_map(move |line| {
        line.split_once(before)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    })
}

/// The statements that nvcc's front end, ptxas or the linker refuses.
fn refused(statements: &[&str], arch: &str) -> BTreeSet<usize> {
    let project = Project::new("", &[("headers.h", HEADERS)]);
    let mut refused = BTreeSet::new();
    loop {
        project.write("k.cu", kernels(statements, &refused));
        let arguments = format!("-ptx -w -include headers.h -arch={arch} k.cu");
        let (is_accepted, complaints) = run(&project, "nvcc", &arguments);
        if is_accepted {
            break;
        }
        let before = refused.len();
        refused.extend(error_lines(&complaints, "k.cu(").map(|line| line - 1));
        assert!(refused.len() > before, "{complaints}");
    }
    let (_, complaints) = run(&project, "ptxas", &format!("-c -arch={arch} k.ptx"));
    let wrong_lines: BTreeSet<_> = error_lines(&complaints, "k.ptx, line ").collect();
    let mut statement = None;
    for (number, line) in (1..).zip(std::fs::read_to_string(project.path("k.ptx")).unwrap().lines())
    {
        if let Some((_, name)) = line.split_once(".entry") {
            statement = name.split('_').nth(2).map(|position| position.parse::<usize>().unwrap());
        }
        // libcu++ refuses by calling a function that does not exist.
        if wrong_lines.contains(&number) || line.contains("_is_not_supported_") {
            refused.extend(statement);
        }
    }
    refused
}

#[test]
#[ignore = "needs the installed tools"]
fn an_intrinsic_is_unsupported_exactly_where_nvcc_refuses_it() {
    let text = program("intrinsics.txt");
    let statements: Vec<_> = text.lines().collect();
    let source = format!("#include \"headers.h\"\n{}", kernels(&statements, &BTreeSet::new()));
    let mut faults = Vec::new();
    for arch in ["sm_75", "sm_80", "sm_90", "sm_100"] {
        let refused = refused(&statements, arch);
        assert_eq!(refused.is_empty(), arch == "sm_100", "{arch}: {refused:?}");
        let options = format!("arch={arch} select=unsupported-instruction");
        let files = [("k.cu", &*source), ("headers.h", HEADERS)];
        let outcome = Project::new(&options, &files).check("k.cu");
        let position = |finding: &gpulint_engine::Finding| finding.span.start.line as usize - 2;
        let flagged: BTreeSet<_> = outcome.findings.iter().map(position).collect();
        let wrong = flagged.symmetric_difference(&refused);
        faults.extend(wrong.map(|&i| format!("{arch}: {}", statements[i])));
        let gaps = outcome.kernels.iter().flat_map(|kernel| &kernel.incomplete);
        // One statement is no pipeline that could be replayed.
        let is_expected =
            |reason: &str| reason.contains("does not model") || reason.contains("deadlocks");
        let unknown = gaps.filter(|gap| !is_expected(&gap.reason));
        faults.extend(unknown.map(|gap| gap.reason.to_string()));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
#[ignore = "needs the installed tools"]
fn fragments_and_scratch_memory_have_their_sizes() {
    assert_values("sizes.h");
    assert_nvcc_agrees("sizes.h");
}

#[test]
fn a_kernel_that_calls_a_stub_is_not_whole_and_names_it() {
    let stubs = [
        ("cub::BlockRadixSort", "int keys[2]; cub::BlockRadixSort<int, 256, 2>().Sort(keys);"),
        ("thread_block::barrier_arrive", "cg::this_thread_block().barrier_arrive();"),
        ("thread_block_tile::sync", "cg::tiled_partition<64>(cg::this_thread_block()).sync();"),
        ("tex2D", "*p = tex2D<unsigned>(*s, 0.f, 0.f);"),
        ("surf1Dwrite", "surf1Dwrite(*p, *s, 0);"),
        ("suld", "asm(\"suld.b.1d.b32.trap {%0}, [%1, {%0}];\" : \"+r\"(*p) : \"l\"(*s));"),
    ];
    for (name, statement) in stubs {
        let source = HEADERS.to_owned() + &kernels(&[statement], &BTreeSet::new());
        let outcome = Project::new("", &[("k.cu", &source)]).check("k.cu");
        let reasons: Vec<_> = outcome.kernels[0].incomplete.iter().map(|gap| &gap.reason).collect();
        assert!(
            matches!(reasons[..], [only] if only.contains(&format!("`{name}`, whose"))),
            "{reasons:?}"
        );
        assert_eq!(outcome.coverage.whole, 0);
    }
}
