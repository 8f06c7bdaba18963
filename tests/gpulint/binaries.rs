//! Inputs that have no source.

use serde_json::json;

use crate::harness::{Project, Run, field, tool};
use crate::kernels::{SPILLING, STRIDED};

#[test]
#[ignore = "needs the installed tools"]
fn ptx_cubins_and_libraries_give_findings() {
    let project =
        Project::new().with_toolkit("cuda13").with_file("k.cu", format!("{STRIDED}{SPILLING}"));
    let build = |program, arguments: &str| {
        Run::of(project.command(program).args(arguments.split(' '))).ending(0)
    };
    build(tool("cuda13/bin/nvcc"), "-c -keep -lineinfo -Xcompiler -fPIC -arch=sm_80 k.cu");
    build("g++".into(), "-shared k.o -o libk.so");
    let places = |arguments| {
        let findings = project.check(&format!("--ignore low-occupancy {arguments}"));
        let place = |finding: &serde_json::Value| {
            format!("{} {}", finding["file"], finding["rule"]).replace('"', "")
        };
        findings.iter().map(place).collect::<Vec<_>>().join(", ")
    };

    let both = "k.cu uncoalesced-access, k.cu register-spill";
    assert_eq!(places("k.ptx"), both);
    assert_eq!(places("libk.so"), both);
    assert_eq!(places("--compile never k.ptx"), "k.cu uncoalesced-access");
    assert_eq!(places("k.sm_80.cubin"), "k.cu register-spill");
    assert_eq!(places("--compile never k.sm_80.cubin"), "k.sm_80.cubin register-spill");
    assert_eq!(places("--arch sm_75 libk.so"), "libk.so missing-architecture");
    assert_eq!(places("--arch h100 libk.so"), format!("{both}, libk.so jit-only-architecture"));

    let report = project.run("report --compile never --format json libk.so").ending(0).json();
    let (images, kernels) =
        (report["binaries"].as_array().unwrap(), report["kernels"].as_array().unwrap());
    assert_eq!(field(images, "arch"), ["sm_80", "sm_80"]);
    assert_eq!(
        (field(kernels, "name"), &kernels[1]["registers"]),
        (vec!["gather", "moments"], &json!(64))
    );
    assert!(project.report("k.sm_80.cubin").iter().all(|kernel| kernel["time"].is_null()));
}

#[test]
fn a_damaged_binary_is_an_error_that_names_it() {
    let fatbin = [0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0, 200, 0, 0, 0, 0, 0, 0, 0];
    let project = Project::new()
        .with_file("k.fatbin", fatbin)
        .with_file("k.cubin", "")
        .with_file("k.ptx", "text");
    project.run("check k.fatbin").ending(2).remarking("k.fatbin: damaged: a fatbin is cut short");
    project.run("check k.cubin").ending(2).remarking("k.cubin: not an object");
    project.run("check k.ptx").ending(2).remarking("k.ptx: not PTX");
    project.run("check /bin/sh").ending(0).remarking("holds no device code");
}
