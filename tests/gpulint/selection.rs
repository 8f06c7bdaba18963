//! `--changed-since` and `--shard`.

use crate::harness::{Project, Run, field};
use crate::kernels::{CONFLICT, STRIDED};

fn git(project: &Project, arguments: &str) {
    let mut git = project.command("git");
    git.env("GIT_CONFIG_GLOBAL", "/dev/null");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
    Run::of(git.args(arguments.split(' '))).ending(0);
}

/// Two files with a finding each, of which one has a header; committed to `main`.
fn committed() -> Project {
    let project = Project::new()
        .with_file("conflict.cu", CONFLICT)
        .with_file(
            "gpu/strided.cu",
            format!("#include \"step.h\"\n{}", STRIDED.replace("32", "STEP")),
        )
        .with_file("gpu/step.h", "#define STEP 32\n");
    for step in ["init -q -b main", "add -A", "commit -q -m start", "switch -q -c topic"] {
        git(&project, step);
    }
    project
}

fn changed_files(project: &Project) -> Vec<String> {
    field(&project.check("--changed-since main"), "file").into_iter().map(String::from).collect()
}

#[test]
fn only_what_the_branch_touched_is_checked() {
    let project = committed();
    let run = project.run("check --compile never --changed-since main");
    run.ending(0).printing("No GPU code has changed since main.");

    project.write("gpu/step.h", "#define STEP 16\n");
    assert_eq!(changed_files(&project), ["gpu/strided.cu"]);
    git(&project, "commit -q -a -m step");
    project.write("new.cu", CONFLICT.replace("flip", "turn"));
    assert_eq!(changed_files(&project), ["gpu/strided.cu", "new.cu"]);

    project.write("gpulint.toml", "targets = ['sm_90']\n");
    assert_eq!(changed_files(&project), ["conflict.cu", "gpu/strided.cu", "new.cu"]);
}

#[test]
fn later_changes_to_the_base_branch_do_not_count() {
    let project = committed();
    git(&project, "switch -q main");
    project.write("conflict.cu", format!("\n{CONFLICT}"));
    git(&project, "commit -q -a -m later");
    git(&project, "switch -q topic");
    assert!(changed_files(&project).is_empty());
}

#[test]
fn a_revision_that_cannot_be_used_is_explained() {
    committed().run("check --changed-since absent").ending(2).remarking("`absent`");
    committed().run("check --changed-since=--all").ending(2).remarking("`--all`");
    Project::new().run("check --changed-since main").ending(2).remarking("no git repository");
}

#[test]
fn the_configuration_of_a_repository_runs_no_program() {
    let project = committed().with_file(".gitattributes", "*.cu filter=marker diff=marker\n");
    let marker = "touch ran";
    let settings = format!(
        "[core]\nfsmonitor = {marker}\npager = {marker}\n[diff]\nexternal = {marker}\n\
         [diff \"marker\"]\ntextconv = {marker}\n[filter \"marker\"]\nclean = {marker}\n"
    );
    project.write(".git/config", project.read(".git/config") + &settings);
    project.write("conflict.cu", format!("\n{CONFLICT}"));

    assert_eq!(changed_files(&project), ["conflict.cu"]);
    assert!(!project.root().join("ran").exists());
    // The settings do work, for the command that one would usually reach for.
    git(&project, "diff --name-only main");
    assert!(project.root().join("ran").exists());
}

#[test]
fn shards_share_the_inputs_out_exactly() {
    let project = Project::new();
    for number in 0..5 {
        project.write(&format!("k{number}.cu"), CONFLICT.replace("flip", &format!("flip{number}")));
    }
    let shards = [1, 2, 3].map(|shard| project.check(&format!("--shard {shard}/3")));
    assert_eq!(shards.each_ref().map(Vec::len), [2, 2, 1]);
    let mut together = shards.concat();
    together.sort_by_key(|finding| finding["file"].to_string());
    assert_eq!(together, project.check(""));
}

#[test]
fn a_deleted_header_or_settings_file_counts_as_a_change() {
    let project = committed().with_file("gpu/gpulint.toml", "ignore = ['memory']\n");
    git(&project, "switch -q main");
    git(&project, "add -A");
    git(&project, "commit -q -m settings");
    assert!(changed_files(&project).is_empty());
    git(&project, "rm -q gpu/gpulint.toml");
    assert_eq!(changed_files(&project), ["gpu/strided.cu"]);

    let project = committed();
    git(&project, "rm -q gpu/step.h");
    let run = project.run("check --compile never --changed-since main --format json");
    assert_eq!(run.json()["coverage"]["files"], 1, "{run}");
}

#[test]
fn a_compile_database_counts_through_the_files_that_it_is_made_from() {
    let database =
        r#"[{"directory": "..", "file": "conflict.cu", "command": "nvcc -c conflict.cu"}]"#;
    let project = committed().with_file("CMakeLists.txt", "project(one)\n");
    git(&project, "switch -q main");
    git(&project, "add -A");
    git(&project, "commit -q -m build");
    project.write("build/compile_commands.json", database);
    assert!(changed_files(&project).is_empty());
    project.write("CMakeLists.txt", "project(two)\n");
    assert_eq!(changed_files(&project), ["conflict.cu", "gpu/strided.cu"]);

    git(&project, "add -A");
    git(&project, "commit -q -m database");
    assert!(changed_files(&project).is_empty());
    project.write("build/compile_commands.json", database.replace("-c", "-DFAST -c"));
    assert_eq!(changed_files(&project), ["conflict.cu", "gpu/strided.cu"]);
}

#[test]
fn a_launch_that_another_file_has_dropped_counts_as_a_change() {
    let kernel = "__global__ void rows(float* o) { o[threadIdx.x * 64 + threadIdx.y] = 0; }\n";
    let launch =
        "__global__ void rows(float*);\nvoid go(float* o) { rows<<<9, dim3(1, 64)>>>(o); }\n";
    let project = committed().with_file("rows.cu", kernel).with_file("launch.cu", launch);
    git(&project, "switch -q main");
    git(&project, "add -A");
    git(&project, "commit -q -m rows");
    assert!(project.check("rows.cu").is_empty());
    project.write("launch.cu", "void go(float*) {}\n");
    assert_eq!(changed_files(&project), ["rows.cu"]);
}
