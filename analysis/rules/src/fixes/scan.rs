//! Finds words, brackets and separators in an [`Outline`](crate::Outline)'s code, for edits that must reach
//! code which no instance compiles.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use gpulint_ir::Span;

use crate::{SourceText, Sources};

/// A stretch of a file, with its comments and literals blanked so that offsets stay the same.
pub struct Region {
    file: Arc<Path>,
    text: Arc<SourceText>,
    start: usize,
    pub code: String,
}

impl Region {
    pub fn new(sources: &dyn Sources, span: &Span) -> Option<Self> {
        let text = sources.text(&span.file)?;
        let range = text.range(span);
        let code = text.outline().code[range.clone()].to_owned();
        Some(Self { file: span.file.clone(), text, start: range.start, code })
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let [start, end] = [range.start, range.end].map(|at| self.text.position(self.start + at));
        Span { file: self.file.clone(), start, end }
    }

    /// The offsets of a span in `code`, if it lies inside.
    pub fn range(&self, span: &Span) -> Option<Range<usize>> {
        let range = (span.file == self.file).then(|| self.text.range(span))?;
        let range = range.start.checked_sub(self.start)?..range.end.checked_sub(self.start)?;
        (range.end <= self.code.len()).then_some(range)
    }
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether text is one name or number, so that it needs no parentheses as an operand.
pub fn is_word(text: &str) -> bool {
    !text.is_empty()
        && text.chars().all(|character| is_word_character(character) || character == '.')
}

/// Whether one pair of parentheses holds all of the text.
pub(crate) fn is_enclosed(text: &str) -> bool {
    text.starts_with('(') && closing(text, 0) == Some(text.len() - 1)
}

pub fn parenthesized(text: &str) -> String {
    if is_word(text) || is_enclosed(text) { text.to_owned() } else { format!("({text})") }
}

/// Each place where `word` stands as a whole identifier.
pub fn occurrences<'a>(code: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    code.match_indices(word).map(|(at, _)| at..at + word.len()).filter(|range| {
        !code[..range.start].ends_with(is_word_character)
            && !code[range.end..].starts_with(is_word_character)
    })
}

/// The offset of the bracket that closes the one at `open`.
pub fn closing(code: &str, open: usize) -> Option<usize> {
    let mut depth = 0u32;
    for (at, byte) in code.bytes().enumerate().skip(open) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 1 => return Some(at),
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

/// The inside of the brackets that open with `bracket` at `from`, after any white space.
pub fn bracketed(code: &str, from: usize, bracket: char) -> Option<Range<usize>> {
    let rest = code[from..].trim_start();
    let open = rest.starts_with(bracket).then(|| code.len() - rest.len())?;
    Some(open + 1..closing(code, open)?)
}

/// The parts of `range` between the separators that no bracket encloses, without white space.
pub fn split(code: &str, range: Range<usize>, separator: u8) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut depth) = (Vec::new(), range.start, 0i32);
    for at in range.clone() {
        match code.as_bytes()[at] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            byte if byte == separator && depth == 0 => {
                parts.push(trimmed(code, start..at));
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(trimmed(code, start..range.end));
    parts
}

pub fn trimmed(code: &str, range: Range<usize>) -> Range<usize> {
    let text = &code[range.clone()];
    let start = range.end - text.trim_start().len();
    start..start + text.trim().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splitting_respects_brackets() {
        let code = "f( g(a, b) , c[1,2] )";
        let parts = split(code, bracketed(code, 1, '(').unwrap(), b',');
        assert_eq!(
            parts.into_iter().map(|part| &code[part]).collect::<Vec<_>>(),
            ["g(a, b)", "c[1,2]"]
        );
        assert_eq!(
            [parenthesized("(a) + (b)"), parenthesized("(a + b)")],
            ["((a) + (b))", "(a + b)"]
        );
    }
}
