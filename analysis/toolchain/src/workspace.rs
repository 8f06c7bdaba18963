//! The temporary folder that a tool runs in.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use crate::ToolError;
use crate::signals::SignalDeferral;

/// Quoted includes are tried beside the input first, so `../../x.h` must stay inside the workspace.
const NESTING: &str = "w/w/w/w/w/w/w/w";

/// A thread holds one at a time.
pub(crate) struct Workspace {
    folder: PathBuf,
    // Fields are dropped in order: the folder goes before the signal is raised.
    _root: TempDir,
    _deferral: SignalDeferral,
}

impl Workspace {
    pub fn new() -> Result<Self, ToolError> {
        let deferral = SignalDeferral::new();
        let root = tempfile::Builder::new().prefix("gpulint-").tempdir().map_err(cannot_write)?;
        let folder = crate::files::absolute(&root.path().join(NESTING));
        fs::create_dir_all(&folder).map_err(cannot_write)?;
        Ok(Self { folder, _root: root, _deferral: deferral })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn create(&self, name: &str) -> Result<fs::File, ToolError> {
        fs::File::create(self.folder.join(name)).map_err(cannot_write)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), ToolError> {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.folder)).map_err(cannot_write)?;
        fs::write(path, contents).map_err(cannot_write)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, ToolError> {
        fs::read(self.folder.join(name))
            .map_err(|error| ToolError::Unusable(format!("the tool left no {name}: {error}")))
    }
}

fn cannot_write(error: io::Error) -> ToolError {
    let folder = std::env::temp_dir();
    ToolError::Unusable(format!("cannot write in {}: {error}; set TMPDIR", folder.display()))
}
