//! Tests of the front end through its public API.

mod annotations;
mod bad_input;
mod encodings;
mod headers;
mod items;
mod parsing;
mod places;
mod preprocessing;
mod printer;
mod project;

use std::path::Path;
use std::sync::Arc;

use gpulint_syntax::{Frontend, PreprocessOptions, SourceFile, TranslationUnit};

fn file(path: &str, text: &str) -> Arc<SourceFile> {
    SourceFile::new(Path::new(path).into(), text.into())
}

fn options() -> PreprocessOptions {
    PreprocessOptions::new("sm_80".parse().unwrap())
}

/// The unit of the first of `files`.
fn unit_of(files: &[(&str, &str)]) -> TranslationUnit {
    let files: Vec<_> = files.iter().map(|(path, text)| file(path, text)).collect();
    Frontend::new(&[]).unit(&files, &files[0], &options())
}

fn unit(text: &str) -> TranslationUnit {
    unit_of(&[("/main.cu", text)])
}

/// The tokens of all items, with a space between each two.
fn tokens(unit: &TranslationUnit) -> String {
    let spellings = unit.items.iter().flat_map(|item| item.spellings().map(|name| name.as_str()));
    spellings.collect::<Vec<_>>().join(" ")
}

/// The names of the kernels that parse without an error.
fn sound_kernels(unit: &TranslationUnit) -> Vec<&'static str> {
    let sound = unit.items.iter().filter(|item| item.is_kernel() && item.ast().errors.is_empty());
    sound.map(|item| item.declares()[0].as_str()).collect()
}

/// A property test that is the same in every run. `PROPTEST_CASES` makes it longer.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
