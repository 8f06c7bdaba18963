//! What real compilers make of one file must all lower to the same facts.

use std::process::Command;

use gpulint_ir::{Op, Operand, Space, Type};
use gpulint_ptx::{LowerOptions, Module, PtxKernel, demangle};

use crate::{entry, kernels, ops, repository, run, text_lines};

const SAMPLE: &str = "analysis/ptx/tests/ptx/sample.cu";

fn compile(compiler: &str, flags: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("sample.ptx");
    let mut command = Command::new(repository(compiler));
    run(command.args(flags.split(' ')).arg(repository(SAMPLE)).arg("-o").arg(&output)).unwrap();
    std::fs::read_to_string(output).unwrap()
}

fn line_marked(mark: &str) -> u32 {
    include_str!("sample.cu").lines().position(|line| line.ends_with(mark)).unwrap() as u32 + 1
}

fn parameter_types(kernel: &PtxKernel) -> Vec<Type> {
    entry(kernel).parameters.iter().map(|parameter| parameter.ty).collect()
}

fn check(text: &str) {
    let module = Module::parse(text);
    assert_eq!(module.problems, []);
    let base = repository("analysis/ptx");
    let kernels = module.lower(&LowerOptions { base: &base, ..LowerOptions::default() });
    let named = |name: &str| kernels.iter().find(|kernel| &*kernel.name == name).unwrap();
    assert!(kernels.iter().all(|kernel| kernel.unknown.is_empty()));
    check_template(named("gather"), text);
    check_calls(named("calls"));
}

fn check_template(kernel: &PtxKernel, text: &str) {
    let name = demangle(&kernel.symbol);
    assert_eq!(&*name.qualified_name, "demo::gather");
    assert_eq!(name.template_arguments, ["float".into(), "64".into()]);
    assert_eq!(kernel.span.as_ref().unwrap().start.line, line_marked("// call") - 2);
    assert_eq!(parameter_types(kernel), [Type::Pointer, Type::Pointer, Type::I64]);
    let fields = &entry(kernel).parameters[0].aggregate.as_ref().unwrap().fields;
    let fields: Vec<_> = fields.iter().map(|field| (field.offset, field.ty)).collect();
    assert_eq!(fields[..2], [(0, Type::Pointer), (8, Type::I64)]);

    let program = &kernel.lowered.program;
    let object = |name: &str| program.objects.iter().find(|object| &*object.name == name).unwrap();
    assert_eq!((object("tile").space, object("order").space), (Space::Shared, Space::Constant));
    assert_eq!(object("tile").size, Some(256));
    let table = ops(program.function(object("order").initializer.unwrap()));
    let stored: Vec<Operand> = table
        .filter_map(|op| if let Op::Store { values, .. } = op { Some(values[0]) } else { None })
        .collect();
    assert_eq!(stored, [3, 1, 2, 260].map(Operand::Int));

    let lines: Vec<&str> = text.lines().collect();
    let file = repository(SAMPLE);
    let listing = text_lines(kernel, &file, line_marked("// fetch")).into_iter();
    assert_eq!(listing.filter(|&line| lines[line as usize - 1].contains("ld.global")).count(), 1);
}

/// With no mangled name, only the data flow tells `out` from `offset`.
fn check_calls(kernel: &PtxKernel) {
    assert_eq!(parameter_types(kernel), [Type::Pointer, Type::Pointer, Type::I64]);
    let callee =
        kernel.lowered.program.functions.iter().find(|function| &*function.name == "skip").unwrap();
    let call =
        ops(entry(kernel)).find_map(|op| if let Op::Call(call) = op { Some(call) } else { None });
    assert_eq!((call.unwrap().arguments.len(), callee.parameters.len()), (3, 3));
}

fn check_inline_chain(text: &str) {
    let kernel = kernels(text).into_iter().find(|kernel| &*kernel.name == "gather").unwrap();
    let is_global_load =
        |op: &Op| matches!(op, Op::Load { access, .. } if access.space == Some(Space::Global));
    let load =
        entry(&kernel).instructions().find(|instruction| is_global_load(&instruction.op)).unwrap();
    let lines: Vec<u32> =
        kernel.lowered.map.stack(&[load.site]).map(|span| span.start.line).collect();
    assert_eq!(lines, [line_marked("// fetch"), line_marked("// call")]);
}

#[test]
#[ignore = "needs the installed tools"]
fn nvcc_13_for_blackwell() {
    let text = compile(".tools/cuda13/bin/nvcc", "-ptx -lineinfo -arch=sm_100a");
    check(&text);
    check_inline_chain(&text);
}

#[test]
#[ignore = "needs the installed tools"]
fn nvcc_12_for_volta() {
    let text = compile(".tools/cuda12/bin/nvcc", "-ptx -lineinfo -arch=sm_70");
    check(&text);
    check_inline_chain(&text);
}

#[test]
#[ignore = "needs the installed tools"]
fn clang() {
    let flags = "-S -O2 -gline-tables-only --cuda-device-only --cuda-gpu-arch=sm_80 \
        --cuda-feature=+ptx80 -nocudainc -nocudalib";
    check(&compile(".tools/rocm/llvm/bin/clang++", flags));
}
