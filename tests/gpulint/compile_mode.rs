//! Which files are compiled where no mode is given, and that no result depends on time or threads.

use crate::harness::{Project, Run};
use crate::kernels::{CONFLICT, STRIDED};

fn project() -> Project {
    Project::new().with_toolkit("cuda13").with_file("a.cu", STRIDED).with_file("sub/b.cu", CONFLICT)
}

#[test]
#[ignore = "needs the installed tools"]
fn a_named_file_is_compiled_and_one_in_a_folder_is_not() {
    let project = project();
    let advice = "found in a folder. Name a file to compile it, or pass --compile auto";
    project.run("check").printing("0 compiled").printing(&format!("2 files {advice}"));
    project.run("check ./a.cu sub").printing("1 compiled").printing(&format!("1 file {advice}"));
    project.run("check a.cu").printing("1 compiled").printing("Named files are compiled");
    // The cache now has `a.cu`.
    project.run("report").remarking("0 compiled");

    project.run("check --write-baseline known.json").ending(0);
    project.run("check --baseline known.json").ending(0).printing("2 compiled");
    project.write("gpulint.toml", "compile = \"auto\"");
    project.run("check").printing("2 compiled").printing("Every file is compiled");
}

#[test]
#[ignore = "needs the installed tools"]
fn neither_the_cache_nor_the_threads_change_a_report() {
    let project = project();
    let report = |threads| {
        let mut report = project.gpulint("report --format json a.cu sub/b.cu");
        Run::of(report.env("RAYON_NUM_THREADS", threads)).ending(0).stdout
    };
    let cold = report("5");
    assert_eq!([report("1"), report("3")], [&*cold; 2]);
}

#[test]
#[ignore = "needs the installed tools"]
fn a_compiler_that_runs_out_of_time_fails_the_run() {
    let project = project().with_script("nvcc", "sleep 600");
    let mut check = project.gpulint("check --nvcc ./nvcc a.cu");
    Run::of(check.env("GPULINT_TIME_LIMIT", "0")).ending(2).remarking("GPULINT_TIME_LIMIT");
}
