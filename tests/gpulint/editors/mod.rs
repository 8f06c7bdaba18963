//! Real editors with the configuration and the extension that we ship. The scripts that drive them
//! are in `editors/nvim/test/` and `editors/vscode/test/`.

use std::env;
use std::path::Path;

use crate::harness::{GPULINT, Project, Run, repository, tool};

pub const KERNELS: &str = include_str!("kernels.cu");

fn project() -> Project {
    Project::new().with_toolkit("cuda13").with_file("kernels.cu", KERNELS)
}

#[test]
#[ignore = "needs the installed tools"]
fn neovim_shows_findings_hovers_hints_fixes_and_compiled_facts() {
    let project = project();
    let path = env::var_os("PATH").unwrap();
    let binaries = Path::new(GPULINT).parent().unwrap().to_owned();
    let path = env::join_paths(std::iter::once(binaries).chain(env::split_paths(&path))).unwrap();
    let mut neovim = project.command(tool("editors/bin/nvim"));
    neovim.env("PATH", path).env("XDG_STATE_HOME", project.root().join(".state"));
    neovim
        .args(["--clean", "-n", "--headless", "-l"])
        .arg(repository("editors/nvim/test/editor.lua"));
    let run = Run::of(&mut neovim);
    assert_eq!(run.status, 0, "{run}");
}

#[test]
#[ignore = "needs the installed tools"]
fn vs_code_shows_findings_hovers_hints_fixes_and_compiled_facts() {
    let project = project();
    let extension = repository("editors/vscode");
    assert!(extension.join("node_modules").exists(), "run scripts/install-tools extension");
    let mut npm = project.command("npm");
    npm.current_dir(extension).args(["test", "--silent"]);
    npm.env("GPULINT", GPULINT).env("WORKSPACE", project.root()).env("EDITORS", tool("editors"));
    let run = Run::of(&mut npm);
    assert_eq!(run.status, 0, "{run}");
}
