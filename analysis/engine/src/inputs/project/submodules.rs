//! The entries of a project's `.gitmodules`.

use std::path::Path;

use crate::inputs::Session;

#[derive(Default)]
pub(crate) struct Submodule {
    /// Relative to the project's root.
    pub path: String,
    pub url: String,
}

pub(crate) fn submodules(session: Session<'_>, project: &Path) -> Vec<Submodule> {
    let Some(list) = session.source(&project.join(".gitmodules")) else { return Vec::new() };
    let mut all = vec![Submodule::default()];
    for line in list.text.lines().map(str::trim) {
        if line.starts_with('[') {
            all.push(Submodule::default());
        }
        let Some(((key, value), entry)) = line.split_once('=').zip(all.last_mut()) else {
            continue;
        };
        match key.trim() {
            "path" => entry.path = value.trim().to_owned(),
            "url" => entry.url = value.trim().to_owned(),
            _ => {}
        }
    }
    all.retain(|entry| !entry.path.is_empty());
    all
}
