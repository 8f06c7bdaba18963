//! A compiler, a cache or a disk that misbehaves costs at most the compiler's evidence.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use crate::harness::{Project, Run, tool};
use crate::kernels::{CONFLICT, SPILLING};

/// A project in which `./nvcc` stands in for the compiler.
fn with_compiler(script: &str) -> Project {
    Project::new().with_file("k.cu", CONFLICT).with_script("nvcc", script)
}

#[test]
#[ignore = "needs the installed tools"]
fn a_compiler_that_hangs_is_stopped() {
    let project = with_compiler("sleep 600");
    let mut check = project.gpulint("check --nvcc ./nvcc k.cu");
    let run = Run::of(check.env("GPULINT_TIME_LIMIT", "1")).ending(2);
    run.printing("bank-conflict").remarking("k.cu: nvcc was stopped after 1 s");
}

#[test]
#[ignore = "needs the installed tools"]
fn a_compiler_that_is_killed_or_writes_nothing_is_named() {
    for (script, cause) in [("kill -KILL $$", "nvcc ended with signal: 9"), ("true", "left no")] {
        let project = with_compiler(script);
        let run = project.run("check --nvcc ./nvcc k.cu");
        run.ending(1).printing("bank-conflict").remarking(cause);
        project.run("check --compile always --nvcc ./nvcc k.cu").ending(2).remarking(cause);
    }
}

#[test]
#[ignore = "needs the installed tools"]
fn an_interrupt_stops_the_compiler_and_leaves_no_files() {
    let project = with_compiler("kill -TERM $PPID\nsleep 600").with_file("tmp/.keep", "");
    let scratch = project.root().join("tmp");
    let output = project.gpulint("check --nvcc ./nvcc k.cu").env("TMPDIR", &scratch).output();
    assert_eq!(output.unwrap().status.signal(), Some(15));
    assert_eq!(fs::read_dir(scratch).unwrap().count(), 1);
}

#[test]
#[ignore = "needs the installed tools"]
fn a_cache_that_cannot_be_written_changes_no_result() {
    let project = Project::new().with_toolkit("cuda13").with_file("k.cu", SPILLING);
    // Not even root can make a file there.
    let mut check = project.gpulint("check --compile always k.cu");
    let run = Run::of(check.env("GPULINT_CACHE_DIR", "/proc/self")).ending(1);
    assert_eq!(run.printing("register-spill").stderr, "");
}

/// Runs `gpulint` so that writing a file fails beyond this many bytes, as on a disk that fills up.
fn with_little_room(project: &Project, bytes: u64, arguments: &str) -> Run {
    let limit = format!("trap '' XFSZ && ulimit -S -f {}", bytes / 512);
    Run::of(&mut project.gpulint_under(&limit, arguments))
}

#[test]
#[ignore = "needs the installed tools"]
fn a_cache_that_fills_up_changes_no_result_and_keeps_no_torn_entry() {
    let mut project = Project::new().with_file("k.cu", SPILLING);
    // The tools lift the limit, as if their scratch folder were on another disk.
    for name in ["nvcc", "ptxas", "nvdisasm"] {
        let real = tool("cuda13/bin").join(name);
        let script = format!("ulimit -S -f unlimited\nexec '{}' \"$@\"", real.display());
        project = project.with_script(&format!("bin/{name}"), &script);
    }
    let check = "check --compile always --nvcc bin/nvcc k.cu";
    let entry_sizes = || -> Vec<u64> {
        let entries = fs::read_dir(project.cache_home().join("gpulint")).unwrap();
        entries.map(|entry| entry.unwrap().metadata().unwrap().len()).collect()
    };
    // Enough for the cubin that gpulint hands to nvdisasm, but not for the listing that it gets.
    let room = 48 << 10;

    let cramped = with_little_room(&project, room, check).ending(1).printing("register-spill");
    assert_eq!(cramped.stderr, "");
    assert!(entry_sizes().iter().all(|&size| size < room));

    assert_eq!(project.run(check).stdout, cramped.stdout);
    assert!(entry_sizes().iter().any(|&size| size > room), "the limit stopped no write");
}

#[test]
fn a_full_disk_leaves_the_source_and_the_baseline_as_they_were() {
    let project = Project::new().with_file("k.cu", CONFLICT).with_file("baseline.json", "old");
    for (options, complaint) in [
        ("--fix --unsafe-fixes", "k.cu: not fixed"),
        ("--write-baseline baseline.json", "cannot write"),
    ] {
        let run = with_little_room(&project, 0, &format!("check --compile never {options}"));
        run.ending(2).remarking(complaint);
    }
    assert_eq!([project.read("k.cu"), project.read("baseline.json")], [CONFLICT, "old"]);
    assert_eq!(fs::read_dir(project.root()).unwrap().count(), 2);
}

#[test]
#[ignore = "needs the installed tools"]
fn runs_share_a_cache_at_once_and_survive_its_torn_entries() {
    let project = Project::new().with_toolkit("cuda13").with_file("k.cu", SPILLING);
    let cache = project.root().join(".cache");
    let check = || {
        let mut check = project.gpulint("check --compile always k.cu");
        Run::of(check.env("GPULINT_CACHE_DIR", &cache)).ending(1).printing("register-spill").stdout
    };
    let [first, second] = std::thread::scope(|scope| {
        [scope.spawn(check), scope.spawn(check)].map(|run| run.join().unwrap())
    });
    assert_eq!(first, second);

    // What a power cut may leave.
    for entry in fs::read_dir(&cache).unwrap() {
        let file = fs::File::options().write(true).open(entry.unwrap().path()).unwrap();
        file.set_len(file.metadata().unwrap().len() / 2).unwrap();
    }
    assert_eq!(check(), first);
}
