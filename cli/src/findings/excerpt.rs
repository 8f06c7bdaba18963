//! The source lines that one finding shows, as codespan-reporting's `Files`.
//!
//! The library prints a line whole and as it is, and counts only `\n`. So it is given a copy of
//! just the lines that it needs, with control characters made visible and long lines cut down to
//! the parts around their labels. Line and column numbers stay those of the real file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use codespan_reporting::diagnostic::{Label, LabelStyle};
use codespan_reporting::files::{Error, Files};
use gpulint_engine::{Finding, SourceText};

use crate::output::printable;
use crate::sources::{SourceFiles, character_position};

/// Lines of up to this many bytes are shown whole.
const LONGEST_LINE: usize = 160;
/// The bytes of a longer line that are kept on each side of a label's ends.
const CONTEXT: usize = 40;
/// A span of more lines is marked on its first line only.
const TALLEST_LABEL: u32 = 4;

#[derive(Default)]
pub struct Excerpts {
    files: Vec<Excerpt>,
    pub labels: Vec<Label<usize>>,
    /// A note for each label whose file is a binary, or is not on this machine.
    pub places_without_text: Vec<String>,
}

#[derive(Default)]
struct Excerpt {
    name: String,
    text: String,
    /// Where each copied line lies in `text`, by its index in the file.
    lines: BTreeMap<usize, Range<usize>>,
    /// The ends of the labels, by their offset in the file.
    marks: BTreeMap<usize, Mark>,
}

#[derive(Clone, Copy)]
struct Mark {
    /// In the excerpt.
    offset: usize,
    /// In the file's line, in characters.
    column: usize,
}

impl Excerpts {
    pub fn of(finding: &Finding, sources: &SourceFiles) -> Self {
        let related = finding.related.iter();
        let related = related.map(|label| (LabelStyle::Secondary, &label.span, &label.message));
        let mut pending = vec![(LabelStyle::Primary, &finding.span, &finding.label)];
        pending.extend(related);

        let mut excerpts = Self::default();
        while let Some(&(_, first, _)) = pending.first() {
            let labels: Vec<_> =
                pending.extract_if(.., |(_, span, _)| span.file == first.file).collect();
            let text = sources.text(&first.file);
            let Some(text) = text.filter(|text| text.line(first.start.line).is_some()) else {
                excerpts.places_without_text.extend(labels.iter().map(|(_, span, message)| {
                    let is_whole_file = span.start.line <= 1 && span.start.column == 0;
                    let place =
                        if is_whole_file { sources.name(&span.file) } else { sources.place(span) };
                    format!("in {place}{}{message}", if message.is_empty() { "" } else { ": " })
                }));
                continue;
            };
            let ranges: Vec<_> =
                labels.iter().map(|(_, span, _)| shortened(&text, text.range(span))).collect();
            let excerpt = Excerpt::new(&sources.name(&first.file), &text, &ranges);
            for ((style, _, message), range) in labels.into_iter().zip(ranges) {
                let range = excerpt.marks[&range.start].offset..excerpt.marks[&range.end].offset;
                let label = Label::new(style, excerpts.files.len(), range);
                excerpts.labels.push(label.with_message(printable(message)));
            }
            excerpts.files.push(excerpt);
        }
        excerpts
    }

    fn file(&self, id: usize) -> Result<&Excerpt, Error> {
        self.files.get(id).ok_or(Error::FileMissing)
    }
}

fn shortened(text: &SourceText, range: Range<usize>) -> Range<usize> {
    let [first, last] = [range.start, range.end].map(|offset| text.position(offset).line);
    match text.line_range(first) {
        Some(line) if last - first >= TALLEST_LABEL => range.start..line.end,
        _ => range,
    }
}

impl Excerpt {
    fn new(name: &str, source: &SourceText, labels: &[Range<usize>]) -> Self {
        let ends: BTreeSet<usize> =
            labels.iter().flat_map(|label| [label.start, label.end]).collect();
        // The library also prints a single line that lies between two labelled ones.
        let line_of = |offset| source.position(offset).line;
        let lines: BTreeSet<u32> =
            labels.iter().flat_map(|label| line_of(label.start)..=line_of(label.end) + 1).collect();

        let mut excerpt = Self { name: printable(name).into_owned(), ..Self::default() };
        for line in lines {
            let Some(range) = source.line_range(line) else { continue };
            let start = excerpt.text.len();
            let mut copied = range.start;
            for &end in ends.range(range.start..=range.end) {
                excerpt.copy(source, &range, copied..end);
                let column = character_position(source, end).column as usize;
                excerpt.marks.insert(end, Mark { offset: excerpt.text.len(), column });
                copied = end;
            }
            excerpt.copy(source, &range, copied..range.end);
            excerpt.text.push('\n');
            excerpt.lines.insert(line as usize - 1, start..excerpt.text.len());
        }
        excerpt
    }

    /// Appends a stretch of a line that has no label's end inside it. Of a long line, only what is
    /// near a label is kept, or else its beginning.
    fn copy(&mut self, source: &SourceText, line: &Range<usize>, stretch: Range<usize>) {
        let text = &source.text()[stretch.clone()];
        if line.len() <= LONGEST_LINE || text.len() <= 2 * CONTEXT {
            self.text += &printable(text);
            return;
        }
        let before = if stretch.end < line.end { CONTEXT } else { 0 };
        let after = if stretch.start > line.start || before == 0 { CONTEXT } else { 0 };
        self.text += &printable(&text[..text.floor_char_boundary(after)]);
        self.text.push('…');
        self.text += &printable(&text[text.ceil_char_boundary(text.len() - before)..]);
    }
}

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.file(id)?.name)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.file(id)?.text)
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, Error> {
        let excerpt = self.file(id)?;
        let line = excerpt.lines.iter().find(|(_, range)| range.contains(&offset));
        let beyond = Error::IndexTooLarge { given: offset, max: excerpt.text.len() };
        line.map(|(&index, _)| index).ok_or(beyond)
    }

    fn line_range(&'a self, id: usize, index: usize) -> Result<Range<usize>, Error> {
        Ok(self.file(id)?.lines.get(&index).cloned().unwrap_or_default())
    }

    fn column_number(&'a self, id: usize, _: usize, offset: usize) -> Result<usize, Error> {
        let mark = self.file(id)?.marks.values().find(|mark| mark.offset == offset);
        Ok(mark.map_or(1, |mark| mark.column))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_keeps_its_label_and_its_real_column() {
        let padding = "é".repeat(500);
        let source = SourceText::new(format!("first\r{padding}tile[x]{padding}\rnext\x1b").into());
        let label = 1006..1013;
        let excerpt = Excerpt::new("k.cu", &source, std::slice::from_ref(&label));

        let near = "é".repeat(20);
        assert_eq!(excerpt.text, format!("…{near}tile[x]{near}…\nnext␛\n"));
        let [start, end] = [label.start, label.end].map(|offset| excerpt.marks[&offset]);
        assert_eq!(&excerpt.text[start.offset..end.offset], "tile[x]");
        assert_eq!(start.column, 501);
        assert_eq!(excerpt.lines.keys().collect::<Vec<_>>(), [&1, &2]);
    }
}
