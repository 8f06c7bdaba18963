//! Keeps fixes out of macros that other code uses.

use std::path::Path;
use std::sync::Arc;

use gpulint_rules::scan::{is_word_character, occurrences};
use gpulint_rules::{Edit, SourceText, Sources};
use rustc_hash::FxHashSet;

use crate::inputs::Session;
use crate::inputs::project::{Index, is_header};

/// Whether an edit lies in a `#define` that is expanded more than once: in the files that were
/// `read`, or anywhere else in the project.
pub(super) fn has_other_uses(
    session: Session<'_>,
    edit: &Edit,
    read: &FxHashSet<Arc<Path>>,
) -> bool {
    let file = &edit.span.file;
    let Some(text) = session.text(file) else { return true };
    let mut name = macro_at(&text, edit.span.start.line);
    let mut seen = Vec::new();
    // A macro that is used once, but inside another macro, has the uses of that one.
    while let Some(current) = name.take().filter(|name| !seen.contains(name)) {
        let mut uses = read.iter().flat_map(|path| uses_in(session, path, &current));
        let (first, second) = (uses.next(), uses.next());
        let is_named_elsewhere = || {
            let index = Index::of_project(session, file);
            !index.find(|file| !read.contains(file.path) && file.mentions(&current)).is_empty()
        };
        if second.is_some() || is_header(file) && is_named_elsewhere() {
            return true;
        }
        name = first.and_then(|(text, line)| macro_at(&text, line));
        seen.push(current.clone());
    }
    false
}

/// The macro whose definition a line belongs to.
fn macro_at(text: &SourceText, line: u32) -> Option<String> {
    let continues = |line: u32| text.line(line).is_some_and(|line| line.trim_end().ends_with('\\'));
    let first = (1..=line).rev().find(|&line| !continues(line - 1))?;
    let rest =
        text.line(first)?.trim_start().strip_prefix('#')?.trim_start().strip_prefix("define")?;
    Some(rest.trim_start().chars().take_while(|&character| is_word_character(character)).collect())
}

/// The lines on which a macro is expanded.
fn uses_in(session: Session<'_>, path: &Path, name: &str) -> Vec<(Arc<SourceText>, u32)> {
    let Some(text) = session.text(path).filter(|text| text.text().contains(name)) else {
        return Vec::new();
    };
    let code = &text.outline().code;
    let is_expanded = |at: &usize| {
        let before = code[..*at].trim_end();
        !["define", "undef", "ifdef", "ifndef"].iter().any(|directive| before.ends_with(directive))
    };
    let starts = occurrences(code, name).map(|range| range.start).filter(is_expanded);
    starts.map(|at| (text.clone(), text.position(at).line)).collect()
}
