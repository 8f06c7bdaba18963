//! The contents of `gpulint.toml`. These types parse it, and their comments document its schema.
//!
//! Each value is checked while it is parsed, so that an error has the line of that value.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use globset::Glob;
use gpulint_evidence::CompileMode;
use gpulint_hardware::Target;
use gpulint_ir::Problem;
use gpulint_rules::{Budget, SourceText, Thresholds};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::names::{select_rules, selectors, suggestion};
use super::{CppStandard, LaunchValues};

/// The settings of gpulint. Paths and patterns are relative to this file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "gpulint.toml")]
pub(super) struct SettingsFile {
    /// The GPUs to analyse for, such as `sm_90`, `gfx942` or `rtx4090`.
    #[schemars(with = "Vec<String>")]
    pub targets: Vec<Target>,
    /// Folders to search for headers, as with `-I`.
    pub includes: Vec<PathBuf>,
    /// Macros, as with `-D`: `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// The C++ standard, in place of the compile database's.
    pub std: Option<CppStandard>,
    /// Files and folders that are never reported on, in the syntax of `.gitignore`.
    pub exclude: Vec<Pattern>,
    /// Whether to use the vendor's compiler. Without it, files found in a folder are not compiled.
    pub compile: Option<CompileMode>,
    /// The compile database, where it is not found by itself.
    pub compile_commands: Option<PathBuf>,
    /// The block shape of kernels whose launch is not known.
    pub block: Option<Block>,
    /// The most instances of one template to analyse on each target.
    pub max_instances: Option<NonZeroUsize>,
    /// The rules or categories to run, in place of the default set.
    pub select: Option<Vec<Selector>>,
    /// The rules or categories not to run.
    pub ignore: Vec<Selector>,
    /// The level of each rule or category. A level turns on a rule that is off by default.
    pub rules: BTreeMap<Selector, Level>,
    /// The numbers at which rules fire.
    pub thresholds: Thresholds,
    /// For each pattern, in the syntax of `.gitignore`, the rules not to report in its files.
    pub per_file_ignores: BTreeMap<Pattern, Vec<Selector>>,
    /// Settings for kernels by name, with or without namespaces. `*` stands for any text.
    pub kernels: BTreeMap<Pattern, KernelSettings>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct KernelSettings {
    /// The block shape, for where no launch gives one.
    pub block: Option<Block>,
    /// The grid, for where no launch gives one.
    pub grid: Option<Grid>,
    /// Values for the parameters that no launch gives, as in `{ n = 4096 }`.
    pub args: BTreeMap<String, ArgumentValue>,
    /// What the kernel may use.
    pub budget: Option<Budget>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a parameter's value is a number, `true` or `false`")]
#[schemars(inline)]
pub(super) enum ArgumentValue {
    Integer(i64),
    Float(f64),
    Flag(bool),
}

impl KernelSettings {
    pub fn launch(&self) -> LaunchValues {
        let text = |value: &ArgumentValue| match value {
            ArgumentValue::Integer(number) => number.to_string(),
            ArgumentValue::Float(number) => format!("{number:?}"),
            ArgumentValue::Flag(flag) => flag.to_string(),
        };
        let arguments = self.args.iter().map(|(name, value)| (name.clone(), text(value))).collect();
        LaunchValues { grid: self.grid.map(|grid| grid.0), arguments }
    }
}

/// One to three sizes.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<u32>")]
pub(super) struct Grid([u32; 3]);

impl TryFrom<Vec<u32>> for Grid {
    type Error = &'static str;

    fn try_from(sizes: Vec<u32>) -> Result<Self, Self::Error> {
        match (1..=3).contains(&sizes.len()) && !sizes.contains(&0) {
            true => Ok(Self(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1)))),
            false => Err("a grid has one to three positive sizes, as in `[128, 128]`"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Off,
    Hint,
    Warning,
    Error,
}

/// One to three sizes.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<u32>")]
pub(super) struct Block(pub [u32; 3]);

impl TryFrom<Vec<u32>> for Block {
    type Error = &'static str;

    fn try_from(sizes: Vec<u32>) -> Result<Self, Self::Error> {
        let threads = sizes.iter().fold(1u32, |threads, &size| threads.saturating_mul(size));
        if !(1..=3).contains(&sizes.len()) {
            Err("a block has one to three sizes, as in `[32, 8]`")
        } else if !(1..=Target::default().limits().threads_per_block).contains(&threads) {
            Err("a block has 1 to 1024 threads")
        } else {
            Ok(Self(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1))))
        }
    }
}

/// A pattern with `*`, `?` and `[...]`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub(super) struct Pattern(pub String);

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        Glob::new(&pattern).map(|_| Self(pattern))
    }
}

/// Some rules. Wider selectors sort first, so that a rule's own level wins over its category's.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Selector {
    width: std::cmp::Reverse<usize>,
    pub rules: Vec<&'static str>,
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        select_rules(&name).map(|rules| Self { width: std::cmp::Reverse(rules.len()), rules })
    }
}

impl JsonSchema for Selector {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Selector".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": selectors().collect::<Vec<_>>() })
    }
}

impl SettingsFile {
    pub fn parse(path: &Path, text: &SourceText) -> Result<Self, Problem> {
        toml::from_str(text.text()).map_err(|error| {
            let message = reword(error.message());
            match error.span() {
                Some(span) => Problem::at(path, text.position(span.start), message),
                None => Problem::in_file(path, message),
            }
        })
    }
}

/// Turns serde's ``unknown field `a`, expected one of `b`, `c` `` into a suggestion.
fn reword(message: &str) -> String {
    let kinds = [("unknown field ", "key"), ("unknown variant ", "value")];
    let kind = kinds.iter().find(|(start, _)| message.starts_with(start));
    let mut quoted = message.split('`').skip(1).step_by(2);
    let (Some((_, kind)), Some(name)) = (kind, quoted.next()) else { return message.to_owned() };
    match suggestion(name, quoted.clone()) {
        none if none.is_empty() => {
            format!("unknown {kind} `{name}`; use one of {}", quoted.collect::<Vec<_>>().join(", "))
        }
        nearest => format!("unknown {kind} `{name}`{nearest}"),
    }
}

/// The JSON schema of `gpulint.toml`.
pub fn settings_schema() -> serde_json::Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<SettingsFile>().to_value()
}
