//! The Doctor command: the state of one document, and `gpulint doctor` under the editor's settings.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::{env, io};

use gpulint_engine::{Cancellable, CompileMode};
use gpulint_present::list;

use super::{obstacle, status};
use crate::view::View;

/// All that it needs of a view, since an edit must not wait while the tools run.
pub(crate) struct Doctor {
    document: String,
    /// `None` in an untrusted workspace.
    arguments: Option<Vec<OsString>>,
}

impl Doctor {
    pub fn of(view: &View) -> Cancellable<Self> {
        let (path, overrides) = (&view.document.path, &view.settings.overrides);
        let mut lines = Vec::new();
        lines.extend(obstacle::of(view)?.iter().flat_map(|it| it.lines().map(str::to_owned)));
        lines.extend((!lines.is_empty()).then(String::new));
        let targets = &view.outcome.targets;
        lines.extend((!targets.is_empty()).then(|| format!("Analysed for {}.", list(targets))));
        lines.extend(status::notes(view));
        let indented = |line: &String| format!("  {}", line.replace(char::is_control, " "));
        let lines: Vec<_> = lines.iter().map(indented).collect();

        let mut arguments: Vec<OsString> = vec!["doctor".into()];
        let programs = [("--nvcc", &overrides.nvcc), ("--host-compiler", &overrides.host_compiler)];
        for (flag, program) in programs {
            arguments.extend(program.iter().flat_map(|it| [flag.into(), it.into()]));
        }
        if overrides.compile == Some(CompileMode::Never) {
            arguments.push("--compile=never".into());
        }
        // A buffer that was never saved has only its folder.
        arguments.extend(path.ancestors().find(|path| path.exists()).map(OsString::from));
        Ok(Self {
            document: format!("{}\n{}", path.display(), lines.join("\n")),
            arguments: view.settings.is_trusted.then_some(arguments),
        })
    }

    pub fn run(self) -> String {
        let tools = match self.arguments.as_deref().map(examine_tools) {
            Some(Ok(text)) => obstacle::with_settings(&text),
            Some(Err(error)) => format!("The tools could not be examined: {error}\n"),
            None => "The tools are examined only in a trusted workspace.\n".into(),
        };
        format!("{}\n\n{tools}", self.document)
    }
}

/// The server is the command line's own program.
fn examine_tools(arguments: &[OsString]) -> io::Result<String> {
    let mut command = Command::new(env::current_exe()?);
    command.args(arguments).env("NO_COLOR", "1").env_remove("CLICOLOR_FORCE");
    let output = command.stdin(Stdio::null()).output()?;
    Ok(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}
