//! Why a document has no compiled code, and the step that mends it, in the editor's terms.

use gpulint_engine::{Cancellable, CompileMode, CompileObstacle};
use gpulint_present::capitalised;
use gpulint_toolchain::ToolError;

use crate::protocol::Obstacle;
use crate::view::View;

const MOST_LOG_LINES: usize = 40;

/// The tools' advice names the command line's flags.
const SETTINGS: [(&str, &str); 6] = [
    ("--nvcc", "`gpulint.nvcc`"),
    ("--host-compiler", "`gpulint.hostCompiler`"),
    ("another --arch", "another target"),
    ("the --arch", "the target"),
    ("with -I", "to `gpulint.includes`"),
    ("add -D", "add to `gpulint.defines`"),
];

/// `None` if the compiled code is there or on its way, or there is no kernel to compile.
pub(crate) fn of(view: &View) -> Cancellable<Option<Obstacle>> {
    if view.outcome.coverage.kernels == 0 {
        return Ok(None);
    }
    let obstacle = view.snapshot.compile_obstacle(&view.document.path)?;
    Ok(obstacle.map(|obstacle| match obstacle {
        CompileObstacle::TurnedOff => turned_off(view),
        CompileObstacle::Embedded => expected(
            "CUDA in Python's strings is not compiled.",
            "Move the kernel to a .cu file to see its compiled code.",
        ),
        CompileObstacle::UnsavedHeader(path) => {
            let name = path.file_name().unwrap_or_default().display();
            let cause = format!("`{name}` is not saved, and the compiler reads headers from disk.");
            expected(&cause, &format!("Save `{name}`."))
        }
        CompileObstacle::Tool(error) => of_tool(&error),
    }))
}

fn expected(cause: &str, remedy: &str) -> Obstacle {
    Obstacle { cause: cause.into(), remedy: remedy.into(), failed: false, log: Vec::new() }
}

fn failed(cause: &str, remedy: &str) -> Obstacle {
    Obstacle { failed: true, ..expected(cause, remedy) }
}

fn turned_off(view: &View) -> Obstacle {
    if !view.settings.is_trusted {
        expected("No compiler runs in an untrusted workspace.", "Trust the workspace.")
    } else if view.settings.overrides.compile == Some(CompileMode::Never) {
        expected("The setting `gpulint.compile` is `never`.", "Set it to `auto`.")
    } else {
        expected("`compile` is `never` in gpulint.toml.", "Set it to `auto`, or remove it.")
    }
}

fn of_tool(error: &ToolError) -> Obstacle {
    let remedy = |advice: &str| capitalised(&with_settings(advice)) + ".";
    match error {
        ToolError::Missing { tool, advice } => {
            expected(&format!("There is no compiler: {tool} was not found."), &remedy(advice))
        }
        ToolError::MissingHostCompiler { .. } => failed(
            "nvcc needs a host compiler, and none was found.",
            "Install g++, or name one with `gpulint.hostCompiler`.",
        ),
        ToolError::Unusable(cause) if cause.starts_with("--") => failed(
            &format!("The setting {}.", with_settings(cause).replacen(':', " is wrong:", 1)),
            "Correct the path, or clear the setting to have the program looked for.",
        ),
        ToolError::Failed { summary, log } => Obstacle {
            log: log.trim_end().lines().take(MOST_LOG_LINES).map(str::to_owned).collect(),
            ..failed(
                &with_settings(summary),
                "Mend that error, and the file is compiled again when you stop typing.",
            )
        },
        _ => failed(&error.to_string(), "The Doctor command tries each tool."),
    }
}

pub(super) fn with_settings(text: &str) -> String {
    SETTINGS.iter().fold(text.to_owned(), |text, (flag, setting)| text.replace(flag, setting))
}

impl Obstacle {
    /// The cause, the remedy, and what the compiler printed.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let gap = (!self.log.is_empty()).then_some("");
        [&*self.cause, &self.remedy].into_iter().chain(gap).chain(self.log.iter().map(|it| &**it))
    }
}
