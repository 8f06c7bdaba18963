//! Real editors with the configuration and the extension that we ship. The scripts that drive them
//! are in `editors/nvim/test/` and `editors/vscode/test/`.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::harness::{GPULINT, Project, Run, repository, tool};

pub const KERNELS: &str = include_str!("kernels.cu");

/// The command that runs one of the scripts in a project.
fn neovim(project: &Project, script: &str) -> Command {
    let path = env::var_os("PATH").unwrap();
    let binaries = Path::new(GPULINT).parent().unwrap().to_owned();
    let path = env::join_paths(std::iter::once(binaries).chain(env::split_paths(&path))).unwrap();
    let mut neovim = project.command(tool("editors/bin/nvim"));
    neovim.env("PATH", path).env("XDG_STATE_HOME", project.root().join(".state"));
    neovim.args(["--clean", "-n", "--headless", "-l"]);
    neovim.arg(repository("editors/nvim/test").join(script));
    neovim
}

#[test]
#[ignore = "needs the installed tools"]
fn neovim_shows_findings_hovers_hints_fixes_and_how_the_time_moves() {
    let project = Project::new().with_toolkit("cuda13").with_file("kernels.cu", KERNELS);
    Run::of(&mut neovim(&project, "editor.lua")).ending(0);
}

#[test]
#[ignore = "needs the installed tools"]
fn neovim_keeps_to_the_users_own_lines_in_cute() {
    let cutlass = tool("cutlass/cutlass_library/source");
    let source = fs::read(cutlass.join("examples/cute/tutorial/sgemm_2.cu")).unwrap();
    let project = Project::new()
        .with_file("sgemm_2.cu", source)
        .with_file("gpulint.toml", "compile = 'never'\nincludes = ['include']");
    Run::of(project.command("cp").arg("-R").arg(cutlass.join("include")).arg(".")).ending(0);
    Run::of(&mut neovim(&project, "cute.lua")).ending(0);
}

#[test]
#[ignore = "needs the installed tools"]
fn neovim_compiles_a_template_in_a_header_or_says_why_not() {
    let header = "\
template <int FACTOR>
__global__ void scale(float *data) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    data[at] *= FACTOR;
}
";
    let main = "#include \"scale.cuh\"\nvoid run(float *data) { scale<3><<<4096, 256>>>(data); }\n";
    let project = Project::new()
        .with_toolkit("cuda13")
        .with_file("gpulint.toml", "")
        .with_file("scale.cuh", header)
        .with_file("main.cu", main);
    Run::of(&mut neovim(&project, "compiler.lua")).ending(0);
}

#[test]
#[ignore = "needs the installed tools"]
fn neovim_shows_amd_isa_and_whose_figure_a_hint_is() {
    let project = Project::new().with_file("kernels.cu", KERNELS);
    Run::of(neovim(&project, "amd.lua").env("ROCM_PATH", tool("rocm"))).ending(0);
}

/// The script fills the workspace.
#[test]
#[ignore = "needs the installed tools"]
fn vs_code_shows_findings_hovers_the_panel_and_compiled_facts() {
    let project = Project::new().with_toolkit("cuda13");
    let extension = repository("editors/vscode");
    assert!(extension.join("node_modules").exists(), "run scripts/install-tools extension");
    let mut npm = project.command("npm");
    npm.current_dir(extension).args(["test", "--silent"]);
    npm.env("GPULINT", GPULINT).env("WORKSPACE", project.root()).env("EDITORS", tool("editors"));
    Run::of(&mut npm).ending(0);
}
