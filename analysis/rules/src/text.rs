//! A file's decoded text, addressed by line and column.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use gpulint_ir::{Position, Span};
use gpulint_syntax::LineIndex;

use crate::Outline;

/// Decoded text with an index of its lines, which end in `\n`, `\r\n` or `\r`.
#[derive(Clone, Debug)]
pub struct SourceText {
    text: Arc<str>,
    lines: LineIndex,
    outline: OnceLock<Outline>,
}

impl PartialEq for SourceText {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for SourceText {}

impl SourceText {
    pub fn new(text: Arc<str>) -> Self {
        Self { lines: LineIndex::new(&text), text, outline: OnceLock::new() }
    }

    /// A file of another language. `code` has the same length, and only the C++ in it.
    pub fn with_code(text: Arc<str>, code: &str) -> Self {
        Self { outline: Outline::new(code).into(), ..Self::new(text) }
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(&self.text))
    }

    /// The bytes of a line, counted from 1, without its line break.
    pub fn line_range(&self, line: u32) -> Option<Range<usize>> {
        let start = self.lines.start(line)?;
        let end = self.lines.start(line + 1).unwrap_or(self.text.len());
        Some(start..start + self.text[start..end].trim_end_matches(['\n', '\r']).len())
    }

    pub fn line(&self, line: u32) -> Option<&str> {
        Some(&self.text[self.line_range(line)?])
    }

    /// The white space that a line starts with.
    pub fn indentation(&self, line: u32) -> &str {
        let line = self.line(line).unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    /// The first line break in the text, or `\n` if it has none.
    pub fn line_break(&self) -> &str {
        match (self.line_range(1), self.lines.start(2)) {
            (Some(first), Some(second)) => &self.text[first.end..second],
            _ => "\n",
        }
    }

    /// The byte offset of a position, clamped to its line and to a character boundary.
    pub fn offset(&self, position: Position) -> usize {
        let Some(line) = self.line_range(position.line.max(1)) else { return self.text.len() };
        let offset = line.start + (position.column as usize).saturating_sub(1);
        self.text.floor_char_boundary(offset.min(line.end))
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines.position(offset)
    }

    /// The bytes of a span. One that knows only its line covers that line's code.
    pub fn range(&self, span: &Span) -> Range<usize> {
        let start = self.offset(span.start);
        match self.line(span.start.line) {
            Some(line) if span.start.column == 0 => {
                let start = start + self.indentation(span.start.line).len();
                start..start + line.trim().len()
            }
            _ => start..self.offset(span.end).max(start),
        }
    }

    pub fn snippet(&self, span: &Span) -> &str {
        &self.text[self.range(span)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_break_ends_one_line() {
        let text = SourceText::new("a\r\nb\rc\n".into());
        let lines: Vec<_> = (1..=5).map(|line| text.line(line)).collect();
        assert_eq!(lines, [Some("a"), Some("b"), Some("c"), Some(""), None]);
        assert_eq!(text.line_break(), "\r\n");
    }

    #[test]
    fn positions_are_clamped_to_the_line_and_to_characters() {
        let text = SourceText::new("é;\nx".into());
        assert_eq!(text.offset(Position { line: 1, column: 2 }), 0);
        assert_eq!(text.offset(Position { line: 1, column: 99 }), 3);
        assert_eq!(text.offset(Position { line: 9, column: 1 }), 5);
        assert_eq!(text.position(4), Position { line: 2, column: 1 });
    }
}
