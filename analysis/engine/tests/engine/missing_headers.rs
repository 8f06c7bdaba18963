//! The notes on headers that were not found.

use crate::harness::{Project, STRIDED};

const CUTLASS: [&str; 3] = ["cute/tensor.hpp", "cutlass/cutlass.h", "cutlass/array.h"];

fn notes(headers: &[&str], files: &[(&str, &str)]) -> Vec<String> {
    let project = Project::new("", files);
    let includes: String = headers.iter().map(|it| format!("#include <{it}>\n")).collect();
    project.write("src/k.cu", includes + STRIDED);
    project.check("src/k.cu").notes.into_iter().map(|note| note.message).collect()
}

fn submodule(path: &str) -> String {
    format!(
        "[submodule \"fmt\"]\n\tpath = fmt\n\turl = ../fmt\n\
         [submodule \"b\"]\n\turl = https://github.com/NVIDIA/cutlass.git\n\tpath = {path}\n"
    )
}

#[test]
fn an_empty_cutlass_submodule_gets_one_note_with_its_command() {
    let [note] = &notes(&CUTLASS, &[(".gitmodules", &submodule("deps/gemm"))])[..] else {
        panic!()
    };
    assert!(note.contains("`git submodule update --init deps/gemm`"), "{note}");
}

#[test]
fn without_a_submodule_that_is_safe_to_name_the_note_names_the_package() {
    for list in [String::new(), submodule("a;reboot"), submodule("--remote")] {
        let [note] = &notes(&CUTLASS, &[(".gitmodules", &list)])[..] else { panic!() };
        assert!(note.contains("`-I`") && note.contains("nvidia-cutlass"), "{note}");
    }
}

#[test]
fn a_header_that_a_present_cutlass_lacks_is_named() {
    let files = [("deps/include/cutlass/cutlass.h", "")];
    let [note] = &notes(&CUTLASS[1..], &files)[..] else { panic!() };
    assert!(note.starts_with("header `cutlass/array.h` was not found"), "{note}");
}

#[test]
fn of_pytorch_only_unknown_device_code_gets_a_note() {
    let headers = [
        "c10/cuda/CUDAException.h",
        "ATen/cuda/CUDAContext.h",
        "ATen/cuda/detail/UnpackRaw.cuh",
        "ATen/native/cuda/Loops.cuh",
    ];
    let [note] = &notes(&headers, &[])[..] else { panic!() };
    assert!(note.contains("Loops.cuh"), "{note}");
}
