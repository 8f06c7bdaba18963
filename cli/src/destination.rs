//! Keeps `--output` and `--write-baseline` from replacing a source or an input, as `-o *.cu` would.

use std::path::Path;

use anyhow::{Result, ensure};
use same_file::Handle;

use crate::arguments::Check;
use crate::output::Document;
use crate::session::{Session, absolute};

impl Session<'_> {
    /// Writes a command's result to the file of `--output`, or else to stdout.
    pub fn deliver(&self, document: &Document) -> Result<()> {
        let Some(file) = &self.options.output else { return document.print() };
        self.ensure_replaceable("--output", file)?;
        document.write(file)
    }

    /// Refuses what can be refused before any file is fixed. Which headers are read is known later.
    pub fn ensure_destinations(&self, check: &Check) -> Result<()> {
        if let Some(output) = &self.options.output {
            self.ensure_replaceable("--output", output)?;
            let is_output = |file: &Path| is_same_file(file, output);
            ensure!(
                !check.baseline.as_deref().is_some_and(is_output),
                "--output would replace the baseline {}",
                output.display()
            );
        }
        let baseline = check.write_baseline.as_deref();
        baseline.map_or(Ok(()), |file| self.ensure_replaceable("--write-baseline", file))
    }

    pub fn ensure_replaceable(&self, option: &str, file: &Path) -> Result<()> {
        let is_stdin = || {
            let (stdin, file) = (Handle::stdin(), Handle::from_path(file));
            self.stdin.is_some() && stdin.is_ok_and(|stdin| file.is_ok_and(|file| stdin == file))
        };
        // The system follows a link before a `..` that comes after it, and `absolute` does not.
        for path in [std::path::absolute(file)?, absolute(file)?] {
            ensure!(
                !(path.is_file() && (self.engine.snapshot().is_input(&path)? || is_stdin())),
                "{option} would replace {}, which is a source or an input; name another file",
                file.display()
            );
        }
        Ok(())
    }
}

/// Opening a pipe could block.
fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}
