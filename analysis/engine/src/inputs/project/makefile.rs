//! The macros that a plain Makefile gives values to, which a small program often cannot do without.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::inputs::{Db, File, files};

/// Where a file's Makefile may be: beside it, or else in the folder above.
pub(crate) fn candidates(file: &Path) -> impl Iterator<Item = PathBuf> {
    file.ancestors().skip(1).take(2).map(|folder| folder.join("Makefile"))
}

/// `NAME=value` for each such `-D` of a file's Makefile.
pub(crate) fn definitions<'db>(db: &'db dyn Db, file: &Path) -> &'db [String] {
    let makefile = candidates(file).find(|path| files::stamp(db, path).is_file());
    makefile.map_or(&[], |path| definitions_in(db, files::file(db, &path)))
}

#[salsa::tracked]
fn definitions_in(db: &dyn Db, makefile: File) -> Vec<String> {
    super::index::text_on_disk(db, makefile).as_deref().map(parse).unwrap_or_default()
}

fn is_plain(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
}

/// The lines that no conditional encloses, without their comments.
fn unconditional_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0u32;
    text.lines().filter_map(move |line| {
        let line = line.split('#').next()?;
        match line.split([' ', '\t', '(']).find(|word| !word.is_empty())? {
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth = depth.saturating_sub(1),
            _ => return (depth == 0).then_some(line),
        }
        None
    })
}

/// A value is one word or number, or a variable that is set to one. A name's first value counts.
fn parse(text: &str) -> Vec<String> {
    let mut variables = FxHashMap::default();
    for (name, value) in unconditional_lines(text).filter_map(|line| line.split_once('=')) {
        variables.entry(name.trim_end_matches([':', '?']).trim()).or_insert(value.trim());
    }
    let words = unconditional_lines(text).flat_map(str::split_whitespace);
    let mut found: Vec<(&str, &str)> = words
        .filter_map(|word| {
            let (head, definition) = word.split_once("-D")?;
            let (name, mut value) = definition.split_once('=')?;
            if let Some(variable) = value.strip_prefix('$') {
                value = variables.get(variable.trim_matches(['(', ')', '{', '}']))?;
            }
            let is_flag = head.is_empty() || head.ends_with('=');
            (is_flag && is_plain(name) && is_plain(value)).then_some((name, value))
        })
        .collect();
    found.sort_by_key(|&(name, _)| name);
    found.dedup_by_key(|&mut (name, _)| name);
    found.into_iter().map(|(name, value)| format!("{name}={value}")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_plain_unconditional_values_count() {
        let text = "SIZE ?= 64\nFLAGS=-Dreal=float -DN=$(SIZE) -DDEBUG # -DOLD=1\n\
            ifeq ($(FAST),yes)\nFLAGS += -DFAST=1\nendif\n\
            all:\n\tnvcc -DN=8 -DHOST=$(shell hostname) -DTEXT=\"a\" -DSCALE=0.5f\n";
        assert_eq!(super::parse(text), ["N=64", "SCALE=0.5f", "real=float"]);
    }
}
