//! Runs the built binary in a scratch folder, apart from the machine's toolkit and cache.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const GPULINT: &str = env!("CARGO_BIN_EXE_gpulint");

/// A path inside this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path under `.tools/`, such as `cuda13` or `venv/bin/pre-commit`. A missing one fails the test.
pub fn tool(path: &str) -> PathBuf {
    let tool = repository(".tools").join(path);
    assert!(tool.exists(), "{} is missing: run scripts/install-tools", tool.display());
    tool
}

/// A folder of files to lint, with a cache of its own.
pub struct Project {
    scratch: TempDir,
    toolkit: Option<PathBuf>,
}

impl Project {
    pub fn new() -> Self {
        // The default name starts with a dot, which would hide a folder that is named after it.
        let project =
            Self { scratch: TempDir::with_prefix("gpulint-test-").unwrap(), toolkit: None };
        fs::create_dir(project.root()).unwrap();
        project
    }

    pub fn with_file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, contents);
        self
    }

    pub fn with_script(self, name: &str, commands: &str) -> Self {
        self.write(name, format!("#!/bin/sh\n{commands}\n"));
        fs::set_permissions(self.root().join(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    /// Copies in the files of a folder of `corpus/`, such as `programs`.
    pub fn with_corpus(self, folder: &str) -> Self {
        for entry in fs::read_dir(repository("corpus").join(folder)).unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), self.root().join(entry.file_name())).unwrap();
        }
        self
    }

    /// Sets `CUDA_HOME` to a toolkit under `.tools/`: `cuda13` or `cuda12`.
    pub fn with_toolkit(mut self, name: &str) -> Self {
        self.toolkit = Some(tool(name));
        self
    }

    pub fn root(&self) -> PathBuf {
        self.scratch.path().join("project")
    }

    pub fn cache_home(&self) -> PathBuf {
        self.scratch.path().join("cache")
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root().join(name)).unwrap()
    }

    /// A command that runs in this project, where only the chosen toolkit is announced.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.root()).env("XDG_CACHE_HOME", self.cache_home());
        let toolkits = ["CUDA_HOME", "CUDA_PATH", "ROCM_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"];
        for variable in toolkits.into_iter().chain(["GPULINT_CACHE_DIR", "CLICOLOR_FORCE"]) {
            command.env_remove(variable);
        }
        if let Some(toolkit) = &self.toolkit {
            command.env("CUDA_HOME", toolkit);
        }
        command
    }

    /// Runs `gpulint` with arguments that are split as a shell would split them.
    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.gpulint(arguments))
    }

    pub fn gpulint(&self, arguments: &str) -> Command {
        let mut command = self.command(GPULINT);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// The same, after shell commands that set limits. The shell expands the arguments.
    pub fn gpulint_under(&self, limits: &str, arguments: &str) -> Command {
        let mut shell = self.command("sh");
        shell.args(["-c", &format!(r#"{limits} && exec "$0" {arguments}"#), GPULINT]);
        shell
    }

    /// The `diagnostics` of `check --format json`.
    pub fn check(&self, arguments: &str) -> Vec<Value> {
        self.list("check", "diagnostics", arguments)
    }

    /// The `kernels` of `report --format json`.
    pub fn report(&self, arguments: &str) -> Vec<Value> {
        self.list("report", "kernels", arguments)
    }

    /// Compiles if and only if the project has a toolkit, so that one that happens to be on the
    /// machine changes nothing. A `--compile` among the arguments overrides that.
    fn list(&self, command: &str, key: &str, arguments: &str) -> Vec<Value> {
        let mode = if self.toolkit.is_some() { "always" } else { "never" };
        let run = self.run(&format!("{command} --format json --compile {mode} {arguments}"));
        assert!(run.status < 2, "{run}");
        run.json()[key].as_array().unwrap_or_else(|| panic!("no `{key}` in {run}")).clone()
    }
}

/// What a finished program printed. It displays as a whole, for assertion messages.
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}")).into()
    }

    /// Fails unless the program ended with this status.
    #[track_caller]
    pub fn ending(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self}");
        self
    }

    /// Fails unless stdout holds this text.
    #[track_caller]
    pub fn printing(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` on stdout: {self}");
        self
    }

    /// Fails unless stderr holds this text.
    #[track_caller]
    pub fn remarking(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` on stderr: {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self}"))
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Self {
            status: output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status)),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr,
        }
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { status, stdout, stderr } = self;
        write!(formatter, "exit status {status}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}

/// One text field of each finding or kernel.
pub fn field<'a>(items: &'a [Value], name: &str) -> Vec<&'a str> {
    items.iter().map(|item| item[name].as_str().unwrap()).collect()
}
