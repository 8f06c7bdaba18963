//! No output replaces a source or an input.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use crate::harness::{Project, Run};
use crate::kernels::{CLEAN, CONFLICT};

#[test]
fn sources_and_whatever_was_read_are_spared() {
    let project = Project::new()
        .with_file("k.cu", format!("#include \"sizes.def\"\n{CLEAN}"))
        .with_file("sizes.def", "#define SIZE 4\n")
        .with_file("team.toml", "[rules]\n")
        .with_file("unrelated.hpp", "int unrelated;\n")
        .with_file("model.py", "import triton\n")
        .with_file("CMakeLists.txt", "project(k)\n");
    symlink("unrelated.hpp", project.root().join("link.txt")).unwrap();
    fs::hard_link(project.root().join("k.cu"), project.root().join("twin.txt")).unwrap();
    let names = "k.cu sizes.def team.toml unrelated.hpp model.py CMakeLists.txt link.txt twin.txt";
    for name in names.split(' ') {
        let before = project.read(name);
        for option in ["check -o", "check --diff -o", "check --write-baseline", "report -o"] {
            let run =
                project.run(&format!("{option} {name} --compile never --config team.toml k.cu"));
            run.ending(2).remarking(&format!("would replace {name}"));
            assert_eq!(project.read(name), before, "{option} {name}");
        }
    }
}

#[test]
fn the_baseline_and_stdin_are_spared_and_nothing_is_fixed_first() {
    let project = Project::new().with_file("k.cu", CONFLICT).with_file("piped.txt", CONFLICT);
    project.run("check --compile never --write-baseline known.json").ending(0);
    let baseline = project.read("known.json");
    let options = "--compile never --fix --unsafe-fixes --baseline known.json";
    project.run(&format!("check {options} -o ./known.json")).ending(2).remarking("would replace");
    assert_eq!([project.read("known.json"), project.read("k.cu")], [&baseline, CONFLICT]);

    let stdin = File::open(project.root().join("piped.txt")).unwrap();
    Run::of(project.gpulint("check --compile never -o piped.txt -").stdin(stdin)).ending(2);
    assert_eq!(project.read("piped.txt"), CONFLICT);
}

#[test]
fn an_earlier_output_is_replaced() {
    let project = Project::new().with_file("k.cu", CLEAN);
    for option in [
        "check --format json -o findings.json",
        "report --format html -o report.html",
        "check --write-baseline known.json",
        "check --baseline known.json --write-baseline known.json",
    ] {
        let name = option.rsplit(' ').next().unwrap();
        project.run(&format!("{option} --compile never")).ending(0);
        project.write(name, "old");
        project.run(&format!("{option} --compile never")).ending(0);
        assert_ne!(project.read(name), "old");
    }
}
