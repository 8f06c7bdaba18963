//! Fixed programs still compile, and on the CPU they print what the originals print.

use std::fs;
use std::path::Path;

use rayon::prelude::*;

use crate::harness::{Project, Run, repository, tool};
use crate::rule_cases::Case;

const FIX: &str = "check --compile never --arch sm_90 --select all --fix";

/// The name and the text of each `.cu` file in a folder of `corpus/`.
fn programs(folder: &str) -> Vec<(String, String)> {
    let entries = fs::read_dir(repository("corpus").join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().is_some_and(|extension| extension == "cu"));
    let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    sources.map(|path| (name(&path), fs::read_to_string(&path).unwrap())).collect()
}

fn with_buffers() -> Project {
    let header = fs::read(repository("corpus/fix-results/buffers.h")).unwrap();
    Project::new().with_file("buffers.h", header)
}

fn fixed(project: &Project, name: &str, source: &str, options: &str) -> String {
    project.write(name, source);
    let run = project.run(&format!("{FIX} {options} {name}"));
    assert!(run.status < 2, "{run}");
    project.read(name)
}

/// What a program prints when the host's compiler builds it with `flags`.
fn output(source: &str, flags: &str) -> String {
    let source = source.replace("<<<", " * Launch(").replace(">>>", ")");
    let project = with_buffers().with_file("program.cpp", source);
    let mut compiler = project.command("g++");
    compiler.args([
        "-std=c++17",
        "-O1",
        "-w",
        "-include",
        "cuda_runtime.h",
        "program.cpp",
        "-I.",
        "-I",
    ]);
    compiler.arg(repository("tests/cpu")).args(flags.split_whitespace());
    Run::of(&mut compiler).ending(0);
    let printed = Run::of(&mut project.command(project.root().join("a.out"))).ending(0).stdout;
    assert!(!printed.is_empty());
    printed
}

/// Only a `float` may differ, and only in its last bits.
fn assert_close(name: &str, before: &str, after: &str) {
    let float = |line: &str| {
        let (index, value) = line.split_once(" float ")?;
        Some((index.to_owned(), value.parse::<f64>().ok()?))
    };
    for (old, new) in before.lines().zip(after.lines()).filter(|(old, new)| old != new) {
        let is_close = float(old).zip(float(new)).is_some_and(|(old, new)| {
            old.0 == new.0 && (old.1 - new.1).abs() <= 1e-5 * old.1.abs()
        });
        assert!(is_close, "{name}: `{old}` became `{new}`");
    }
    assert_eq!(before.lines().count(), after.lines().count(), "{name}");
}

/// A line's marker says which level of fix edits it; `kept` says that it has a finding and none does.
#[test]
#[ignore = "needs the installed tools"]
fn fixes_keep_the_results_of_every_build() {
    programs("fix-results").par_iter().for_each(|(name, source)| {
        let project = with_buffers().with_file(name, source);
        let findings = project.check(&format!("--arch sm_90 --select all {name}"));
        let [safe, all] = ["", "--unsafe-fixes"].map(|more| fixed(&project, name, source, more));
        let versions = source.lines().zip(safe.lines().zip(all.lines()));
        for (number, (line, (safe, all))) in (1..).zip(versions) {
            let marker = line.split_once("//~ ").map_or("", |(_, marker)| marker);
            let related =
                findings.iter().flat_map(|finding| finding["related"].as_array().unwrap());
            let has_finding = findings.iter().chain(related).any(|place| place["line"] == number);
            let outcome = match () {
                () if safe != line => "safe",
                () if all != line => "unsafe",
                () if has_finding && marker == "kept" => "kept",
                () => "",
            };
            assert_eq!(outcome, marker, "{name}:{number}: {all}");
        }
        for flags in ["", "-DOTHER"].iter().take(1 + usize::from(source.contains("OTHER"))) {
            let before = output(source, flags);
            assert!(safe == *source || output(&safe, flags) == before, "{name} {flags}");
            assert_close(name, &before, &output(&all, flags));
        }
    });
}

/// The fixtures' test holds each `.fixed` file to what gpulint makes of its original.
#[test]
#[ignore = "needs the installed tools"]
fn the_programs_that_were_timed_keep_their_results() {
    programs("fixes").par_iter().for_each(|(name, source)| {
        let fixed = fs::read_to_string(repository(&format!("corpus/fixes/{name}.fixed"))).unwrap();
        assert_ne!(*source, fixed);
        assert_close(name, &output(source, ""), &output(&fixed, ""));
    });
}

#[test]
#[ignore = "needs the installed tools"]
fn inserted_barriers_make_the_order_of_threads_irrelevant() {
    let racing = "#include \"buffers.h\"
        __global__ void smooth(const float *in, float *out) {
            __shared__ float ring[128];
            float value = in[threadIdx.x];
            for (int step = 0; step < 3; ++step) {
                ring[threadIdx.x] = value;
                value += ring[(threadIdx.x + 37) % 128];
            }
            out[threadIdx.x] = value;
        }
        int main() {
            float *out = zeros<float>(128);
            smooth<<<1, 128>>>(numbers<float>(128), out);
            print(out, 128);
        }";
    let is_ordered = |source: &str| output(source, "") == output(source, "-DBACKWARDS");
    assert!(!is_ordered(racing));
    let fixed = fixed(&with_buffers(), "k.cu", racing, "");
    assert!(is_ordered(&fixed), "{fixed}");
}

/// Whether the source had a fix, and then compiled. Some fixtures hold code that nvcc refuses anyway.
fn compiles_when_fixed(project: &Project, name: &str, source: &str) -> bool {
    let compile = |text: &str| {
        project.write(name, text);
        let mut nvcc = project.command(tool("cuda13/bin/nvcc"));
        Run::of(nvcc.args(["-c", "-w", "-arch=compute_90", "-rdc=true", "--extended-lambda", name]))
    };
    let fixed = fixed(project, name, source, "--unsafe-fixes");
    if fixed == source {
        return false;
    }
    let run = compile(&fixed);
    assert!(run.status == 0 || compile(source).status != 0, "{name}:\n{fixed}\n{run}");
    run.status == 0
}

#[test]
#[ignore = "needs the installed tools"]
fn every_fix_in_the_corpus_compiles() {
    for folder in ["programs", "fixtures", "fixes", "fix-results", "sanitizer"] {
        let compiled = programs(folder).into_par_iter().filter(|(name, source)| {
            compiles_when_fixed(&Project::new().with_corpus(folder), name, source)
        });
        assert_ne!(compiled.count(), 0, "{folder}");
    }
    let compiled = Case::all().into_par_iter();
    let compiled =
        compiled.filter(|case| compiles_when_fixed(&Project::new(), "case.cu", &case.source));
    assert_ne!(compiled.count(), 0);
}
