//! The baseline: what a project has accepted, so that CI fails only on what is new.
//!
//! It is JSON with one sorted entry on each line, so that a change to it reads well in a diff and
//! merges by line. It holds no positions. Paths start at the top of the repository, or at the
//! baseline's own folder outside one.

mod findings;
mod resources;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use gpulint_engine::{Outcome, decode};
use serde::{Deserialize, Serialize};

use self::findings::FindingEntry;
use self::resources::KernelEntry;
use crate::session::current_folder;
use crate::sources::{SourceFiles, path_under, repository_of, with_slashes};

const VERSION: u64 = 1;

pub struct Baseline {
    root: Root,
    contents: Contents,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "version")]
    _version: u64,
    findings: Vec<FindingEntry>,
    kernels: Vec<KernelEntry>,
}

/// What applying a baseline did.
#[derive(Clone, Copy)]
pub struct Accepted {
    /// Findings that it lists, which were taken away.
    pub hidden: usize,
    /// Findings that it lists in the checked files, but which no longer occur.
    pub gone: usize,
}

/// The folder that a baseline's paths start from.
struct Root(PathBuf);

impl Root {
    fn of(baseline: &Path) -> Result<Self> {
        let current = current_folder()?;
        let repository = repository_of(baseline).or_else(|| repository_of(&current));
        Ok(Self(repository.or(baseline.parent()).unwrap_or(&current).to_owned()))
    }

    fn name(&self, file: &Path) -> String {
        let relative = path_under(&self.0, file).or_else(|| pathdiff::diff_paths(file, &self.0));
        with_slashes(relative.as_deref().unwrap_or(file))
    }

    fn path(&self, name: &str) -> PathBuf {
        gpulint_toolchain::normalize(&self.0.join(name))
    }
}

impl Baseline {
    pub fn read(file: &Path) -> Result<Self> {
        let bytes = std::fs::read(file).with_context(|| {
            format!("cannot read the baseline {} (--write-baseline makes one)", file.display())
        })?;
        let contents =
            parse(&bytes).with_context(|| format!("{}: bad baseline", file.display()))?;
        Ok(Self { root: Root::of(file)?, contents })
    }

    /// Replaces the file in one step, and returns how many findings and kernels it holds.
    pub fn write(file: &Path, outcome: &Outcome, sources: &SourceFiles) -> Result<(usize, usize)> {
        let root = Root::of(file)?;
        let findings = findings::record(&outcome.findings, &root, sources);
        let kernels = resources::record(&outcome.kernels, &root);
        let text = format!(
            "{{\n  \"version\": {VERSION},\n  \"findings\": {},\n  \"kernels\": {}\n}}\n",
            one_to_a_line(&findings)?,
            one_to_a_line(&kernels)?,
        );
        replace(file, &text).with_context(|| format!("cannot write {}", file.display()))?;
        Ok((outcome.findings.len(), kernels.len()))
    }

    /// Takes the accepted findings out of `outcome`, and adds one for each kernel that got worse.
    pub fn apply(&self, outcome: &mut Outcome, sources: &SourceFiles) -> Result<Accepted> {
        let Contents { findings, kernels, .. } = &self.contents;
        let accepted = findings::remove_accepted(findings, outcome, &self.root, sources);
        resources::add_regressions(kernels, outcome, &self.root, sources)?;
        outcome.findings.sort_by(|first, second| first.span.cmp(&second.span));
        Ok(accepted)
    }
}

fn parse(bytes: &[u8]) -> Result<Contents> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with a version")]
    struct Header {
        version: u64,
    }

    let (text, _) = decode(bytes).map_err(|cause| anyhow!(cause))?;
    ensure!(!text.trim().is_empty(), "it is empty; --write-baseline makes one");
    let conflict = text.lines().position(|line| line.starts_with("<<<<<<<"));
    if let Some(index) = conflict {
        anyhow::bail!("line {} starts a merge conflict; --write-baseline makes it anew", index + 1);
    }
    let Header { version } = serde_json::from_str(&text)?;
    ensure!(
        version == VERSION,
        "it has version {version}, and this gpulint reads version {VERSION}"
    );
    Ok(serde_json::from_str(&text)?)
}

fn one_to_a_line(entries: &[impl Serialize]) -> Result<String> {
    let lines = entries.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
    Ok(match lines.is_empty() {
        true => "[]".to_owned(),
        false => format!("[\n    {}\n  ]", lines.join(",\n    ")),
    })
}

/// An interrupted run or a full disk leaves the old file as it was.
fn replace(file: &Path, text: &str) -> std::io::Result<()> {
    if file.exists() && !file.is_file() {
        return std::fs::write(file, text);
    }
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let mut temporary = tempfile::Builder::new()
        .make_in(file.parent().unwrap_or(&file), |path| std::fs::File::create_new(path))?;
    temporary.write_all(text.as_bytes())?;
    temporary.persist(&file)?;
    Ok(())
}
