//! Applies edits to text, and follows positions through them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::{Position, Span};
use gpulint_rules::{Edit, SourceText, Sources};

use crate::inputs::Session;

/// A file as some edits leave it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: Arc<Path>,
    pub before: Arc<str>,
    pub after: String,
    /// In order.
    replacements: Vec<Replacement>,
}

/// A range of the text before, and the range of the text after that stands in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Replacement {
    old: Range<usize>,
    new: Range<usize>,
}

/// Edits in order, each once, and with their file's own line ends.
pub(super) fn normalized(session: Session<'_>, edits: &[Edit]) -> Vec<Edit> {
    let mut edits = edits.to_vec();
    edits.sort_by(|a, b| a.span.cmp(&b.span));
    edits.dedup();
    for edit in edits.iter_mut().filter(|edit| edit.text.contains('\n')) {
        if let Some(text) = session.text(&edit.span.file).filter(|_| !edit.text.contains('\r')) {
            edit.text = edit.text.replace('\n', text.line_break());
        }
    }
    edits
}

/// The files that edits change; `None` if edits overlap or a file cannot be read.
pub(super) fn apply(session: Session<'_>, edits: &[Edit]) -> Option<Vec<FileChange>> {
    let edits = normalized(session, edits);
    let changes = edits.chunk_by(|a, b| a.span.file == b.span.file).map(|edits| {
        let path = edits[0].span.file.clone();
        let text = session.text(&path)?;
        let (before, mut after, mut done) = (text.text().clone(), String::new(), 0);
        let mut replacements = Vec::new();
        for edit in edits {
            let old = text.range(&edit.span);
            after.extend([before.get(done..old.start)?, &edit.text]);
            done = old.end;
            replacements.push(Replacement { old, new: after.len() - edit.text.len()..after.len() });
        }
        after.push_str(&before[done..]);
        Some(FileChange { path, before, after, replacements })
    });
    changes.collect()
}

impl FileChange {
    /// The file's `bytes` with the edits made, and every other byte as it was.
    pub fn splice(&self, bytes: &[u8]) -> Result<Vec<u8>, String> {
        let (text, encoding) = gpulint_syntax::decode(bytes)?;
        if *text != *self.before {
            return Err("it changed while it was analysed".to_owned());
        }
        let replacements = self.replacements.iter();
        let spliced = encoding.splice(
            bytes,
            replacements.map(|each| (each.old.clone(), &self.after[each.new.clone()])),
        );
        if encoding.decode(&spliced) != self.after {
            return Err("its encoding cannot be kept".to_owned());
        }
        Ok(spliced)
    }

    /// Adds a change of the text that this one leaves.
    pub(super) fn extend(&mut self, later: Self) {
        let growth = |each: &Replacement| each.new.len() as isize - each.old.len() as isize;
        // Each range in the text between the two, with what it adds in the first and in the second.
        let first = self.replacements.iter().map(|each| (each.new.clone(), growth(each), 0));
        let second = later.replacements.iter().map(|each| (each.old.clone(), 0, growth(each)));
        let mut ranges: Vec<_> = first.chain(second).collect();
        ranges.sort_by_key(|(range, ..)| range.start);
        let mut ranges = ranges.into_iter().peekable();
        let (mut joined, mut grown_first, mut grown_second) = (Vec::new(), 0, 0);
        while let Some(start) = ranges.peek().map(|(range, ..)| range.start) {
            let old = start.strict_sub_signed(grown_first);
            let (new, mut end) = (start.strict_add_signed(grown_second), start);
            while let Some((range, first, second)) = ranges.next_if(|next| next.0.start <= end) {
                end = end.max(range.end);
                grown_first += first;
                grown_second += second;
            }
            joined.push(Replacement {
                old: old..end.strict_sub_signed(grown_first),
                new: new..end.strict_add_signed(grown_second),
            });
        }
        (self.replacements, self.after) = (joined, later.after);
    }
}

/// A line of a file. Findings are compared by line, since edits move columns and change messages.
pub(super) type Line = (Arc<Path>, u32);

pub(super) fn line_of(span: &Span) -> Line {
    (span.file.clone(), span.start.line)
}

/// Where positions are once some edits are made.
pub(super) struct Shifts {
    /// For each file, the end of each edit, before and after.
    by_file: BTreeMap<Arc<Path>, Vec<(Position, Position)>>,
}

impl Shifts {
    /// The edits are in order.
    pub fn new(edits: &[Edit]) -> Self {
        let mut shifts = Self { by_file: BTreeMap::new() };
        for Edit { span, text } in edits {
            let start = shifts.position(&span.file, span.start);
            let length = SourceText::new(text.as_str().into()).position(text.len());
            let end = moved(length, Position { line: 1, column: 1 }, start);
            shifts.by_file.entry(span.file.clone()).or_default().push((span.end, end));
        }
        shifts
    }

    pub fn position(&self, file: &Path, position: Position) -> Position {
        let ends = self.by_file.get(file).map_or(&[][..], Vec::as_slice);
        let earlier = &ends[..ends.partition_point(|&(end, _)| end <= position)];
        earlier.last().map_or(position, |&(from, to)| moved(position, from, to))
    }

    /// The line that a span starts on afterwards.
    pub fn line(&self, span: &Span) -> Line {
        (span.file.clone(), self.position(&span.file, span.start).line)
    }
}

/// Where `position` goes when the text from `from` on, which holds it, moves to `to`.
fn moved(position: Position, from: Position, to: Position) -> Position {
    match position.line - from.line {
        0 => Position { column: to.column + position.column - from.column, ..to },
        lines => Position { line: to.line + lines, ..position },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(before: &str, after: &str, ranges: &[[usize; 4]]) -> FileChange {
        let replacements = ranges.iter().map(|&[a, b, c, d]| Replacement { old: a..b, new: c..d });
        let (path, replacements) = (Path::new("k.cu").into(), replacements.collect());
        FileChange { path, before: before.into(), after: after.to_owned(), replacements }
    }

    #[test]
    fn changes_in_turn_become_one_change_of_the_first_text() {
        let mut first = change("a b c d", "a XYZ c ", &[[2, 3, 2, 5], [6, 7, 8, 8]]);
        first.extend(change("a XYZ c ", "12 XZ c ", &[[0, 1, 0, 2], [3, 4, 4, 4]]));
        assert_eq!(
            first,
            change("a b c d", "12 XZ c ", &[[0, 1, 0, 2], [2, 3, 3, 5], [6, 7, 8, 8]])
        );
        assert_eq!(first.splice(b"a b c d").unwrap(), b"12 XZ c ");
    }
}
