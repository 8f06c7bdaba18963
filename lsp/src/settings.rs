//! The editor's settings: the `gpulint` section of its configuration, over the initialization
//! options. `docs/editors.md` lists them.

use std::path::{Path, PathBuf};

use gpulint_engine::{CompileMode, Overrides, Target};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub overrides: Overrides,
    pub display: Display,
    pub sends_status: bool,
    pub is_trusted: bool,
}

/// The settings that change what is shown, and not what is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Display {
    pub hints: Hints,
    pub lenses: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Hints {
    #[default]
    AboveIdeal,
    All,
    Off,
}

/// The settings as the editor sent them.
#[derive(Debug, Default)]
pub(crate) struct Layers {
    pub initial: Value,
    pub configuration: Value,
}

impl Layers {
    /// A wrong value is named in the list of complaints, and leaves the other settings in force.
    pub fn resolve(&self, folders: &[PathBuf]) -> (Settings, Vec<String>) {
        let mut reader = Reader { layers: self, complaints: Vec::new() };
        let names: Vec<String> = reader.read("targets").unwrap_or_default();
        let targets =
            names.iter().filter_map(|name| reader.check("targets", name.parse::<Target>()));
        let targets = targets.collect();
        let includes: Vec<PathBuf> = reader.read("includes").unwrap_or_default();
        // Trust is given once, at the start, where no settings file of a workspace can reach it.
        let is_trusted = self.initial["trusted"] != false;
        let compile = match reader.read("compile") {
            _ if !is_trusted => Some(CompileMode::Never),
            Some(CompileMode::Never) => Some(CompileMode::Never),
            // A file that is half typed does not compile, which must not be an error here.
            Some(CompileMode::Always) => Some(CompileMode::Auto),
            // VS Code sends `auto` as its default, which must not override `gpulint.toml`.
            Some(CompileMode::Auto) | None => None,
        };
        let profiles = reader.path("profile").map(|path| in_folders(&path, folders));
        let overrides = Overrides {
            targets,
            includes: includes.iter().flat_map(|path| in_folders(path, folders)).collect(),
            defines: reader.read("defines").unwrap_or_default(),
            compile,
            nvcc: reader.program("nvcc"),
            host_compiler: reader.program("hostCompiler"),
            profile: profiles.and_then(|paths| paths.into_iter().min_by_key(|path| !path.exists())),
            ..Overrides::default()
        };
        let display = Display {
            hints: reader.read("inlayHints").unwrap_or_default(),
            lenses: reader.read("codeLens").unwrap_or(true),
        };
        let sends_status = self.initial["statusNotifications"] == true;
        (Settings { overrides, display, sends_status, is_trusted }, reader.complaints)
    }
}

/// A relative path counts from each workspace folder.
fn in_folders(path: &Path, folders: &[PathBuf]) -> Vec<PathBuf> {
    if path.is_absolute() {
        vec![path.to_owned()]
    } else {
        folders.iter().map(|folder| folder.join(path)).collect()
    }
}

struct Reader<'a> {
    layers: &'a Layers,
    complaints: Vec<String>,
}

impl Reader<'_> {
    fn read<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        let values = [&self.layers.configuration[key], &self.layers.initial[key]];
        let value = values.into_iter().find(|value| !value.is_null())?;
        self.check(key, T::deserialize(value))
    }

    fn path(&mut self, key: &str) -> Option<PathBuf> {
        self.read::<String>(key).filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    /// A relative path would be looked up in the project, which must not choose a program.
    fn program(&mut self, key: &str) -> Option<PathBuf> {
        let path = self.path(key)?;
        let complaint = format!("`{}` is not an absolute path", path.display());
        self.check(key, if path.is_absolute() { Ok(path) } else { Err(complaint) })
    }

    fn check<T>(&mut self, key: &str, result: Result<T, impl std::fmt::Display>) -> Option<T> {
        result.map_err(|error| self.complaints.push(format!("the setting `{key}`: {error}"))).ok()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn resolve(initial: Value, configuration: Value) -> (Settings, Vec<String>) {
        Layers { initial, configuration }.resolve(&["/project".into()])
    }

    #[test]
    fn no_configuration_lifts_distrust() {
        let configuration = json!({ "trusted": true, "compile": "always" });
        let (settings, _) = resolve(json!({ "trusted": false }), configuration);
        assert_eq!(settings.overrides.compile, Some(CompileMode::Never));
    }

    #[test]
    fn a_wrong_value_is_named_and_spares_the_rest() {
        let configuration = json!({
            "targets": ["sm_90", "sm_9"], "inlayHints": 3, "nvcc": "bin/nvcc", "includes": ["inc"],
        });
        let (settings, complaints) = resolve(json!({ "codeLens": false }), configuration);
        assert_eq!(settings.overrides.targets, ["sm_90".parse().unwrap()]);
        assert_eq!(settings.overrides.includes, [Path::new("/project/inc")]);
        assert_eq!((settings.overrides.nvcc, settings.display.lenses), (None, false));
        let keys: Vec<_> = complaints.iter().filter_map(|text| text.split('`').nth(1)).collect();
        assert_eq!(keys, ["targets", "nvcc", "inlayHints"]);
    }
}
