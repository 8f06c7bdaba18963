//! Runs one tool, until it ends, is cancelled or runs out of time or memory.
//!
//! A compiler driver starts further processes, so the tool leads a process group and the whole
//! group is killed. Output goes to files, which cannot fill up as an unread pipe would.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::environment::{INCLUDE_PATHS, PROGRAM_PATHS};
use crate::files::name_of;
use crate::workspace::Workspace;
use crate::{ToolError, ToolOptions, error, limits};

const POLL_INTERVAL: Duration = Duration::from_millis(2);
const BACKGROUND_NICENESS: libc::c_int = 10;

/// Stops work from another thread. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed) || crate::signals::is_interrupted()
    }
}

pub(crate) struct Output {
    pub stdout: String,
    pub stderr: String,
}

pub(crate) fn run(
    program: &Path,
    arguments: &[impl AsRef<OsStr>],
    workspace: &Workspace,
    options: &ToolOptions,
    cancellation: &Cancellation,
) -> Result<Output, ToolError> {
    if cancellation.is_cancelled() {
        return Err(ToolError::Cancelled);
    }
    let mut command = Command::new(program);
    command.args(arguments).current_dir(workspace.folder()).process_group(0).env_clear();
    for name in PROGRAM_PATHS.into_iter().chain(INCLUDE_PATHS) {
        let paths = std::env::join_paths(options.environment.paths(name));
        command.envs(paths.ok().filter(|paths| !paths.is_empty()).map(|paths| (name, paths)));
    }
    command.env("TMPDIR", ".").env("HOME", workspace.folder()).env("LC_ALL", "C");
    limits::impose(&mut command, options.memory_limit);
    command.stdin(Stdio::null());
    command.stdout(workspace.create("stdout.log")?).stderr(workspace.create("stderr.log")?);
    let cannot_run =
        |error| ToolError::Unusable(format!("cannot run {}: {error}", program.display()));
    let mut group = Group(command.spawn().map_err(cannot_run)?);
    if options.in_background {
        group.lower_priority();
    }

    let (tool, started) = (name_of(program), Instant::now());
    let status: ExitStatus = loop {
        match group.0.try_wait().map_err(cannot_run)? {
            Some(status) => break status,
            None if cancellation.is_cancelled() => return Err(ToolError::Cancelled),
            None if started.elapsed() > options.time_limit => {
                return Err(ToolError::TimedOut {
                    tool: tool.to_owned(),
                    limit: options.time_limit,
                });
            }
            None => std::thread::sleep(POLL_INTERVAL),
        }
    };
    let text = |name| workspace.read(name).map(crate::files::into_text);
    let (stdout, stderr) = (text("stdout.log")?, text("stderr.log")?);
    match status.code() {
        Some(0) => Ok(Output { stdout, stderr }),
        _ if error::tells_of_no_memory(&stderr) => {
            Err(ToolError::OutOfMemory { tool: tool.to_owned(), limit: options.memory_limit })
        }
        Some(_) if stderr.is_empty() => Err(ToolError::failed(tool, stdout)),
        Some(_) => Err(ToolError::failed(tool, stderr)),
        None => Err(ToolError::Unusable(format!("{tool} ended with {status}"))),
    }
}

/// A process group, by its leader. Dropping it while the leader runs kills every member.
struct Group(Child);

impl Group {
    fn lower_priority(&self) {
        // SAFETY: the call takes no pointers.
        unsafe { libc::setpriority(libc::PRIO_PGRP, self.0.id(), BACKGROUND_NICENESS) };
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            // SAFETY: the leader has not been waited for, so the id is still that of our group.
            unsafe { libc::killpg(self.0.id() as libc::pid_t, libc::SIGKILL) };
            let _ = self.0.wait();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Environment;

    fn shell(
        script: &str,
        workspace: &Workspace,
        options: &ToolOptions,
        stop: &Cancellation,
    ) -> Result<Output, ToolError> {
        run(Path::new("/bin/sh"), &["-c", script], workspace, options, stop)
    }

    fn wait_until(mut condition: impl FnMut() -> bool) {
        let started = Instant::now();
        while !condition() {
            assert!(started.elapsed() < Duration::from_secs(60), "the condition never held");
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    #[test]
    fn cancelling_kills_the_grandchildren() {
        let (workspace, stop) = (Workspace::new().unwrap(), Cancellation::default());
        let sleeper = || {
            String::from_utf8(workspace.read("pid").ok()?).ok().filter(|pid| pid.ends_with('\n'))
        };
        std::thread::scope(|scope| {
            scope.spawn(|| {
                wait_until(|| sleeper().is_some());
                stop.cancel();
            });
            let result = shell(
                "sleep 600 & echo $! > pid; wait",
                &workspace,
                &ToolOptions::default(),
                &stop,
            );
            assert_eq!(result.err(), Some(ToolError::Cancelled));
        });
        let status = format!("/proc/{}/stat", sleeper().unwrap().trim());
        wait_until(|| std::fs::read_to_string(&status).map_or(true, |text| text.contains(") Z")));
    }

    #[test]
    fn a_slow_tool_is_stopped() {
        let options =
            ToolOptions { time_limit: Duration::from_millis(20), ..ToolOptions::default() };
        let result =
            shell("sleep 600", &Workspace::new().unwrap(), &options, &Cancellation::default());
        assert!(matches!(result, Err(ToolError::TimedOut { .. })));
    }

    #[test]
    fn tools_inherit_only_absolute_search_paths() {
        let environment =
            Environment::default().with("PATH", ".:/bin::tools").with("NVCC_PREPEND_FLAGS", "-run");
        let options = ToolOptions { environment, ..ToolOptions::default() };
        let script = "echo $PATH,$NVCC_PREPEND_FLAGS";
        let output = shell(script, &Workspace::new().unwrap(), &options, &Cancellation::default());
        assert_eq!(output.unwrap().stdout, "/bin,\n");
    }
}
