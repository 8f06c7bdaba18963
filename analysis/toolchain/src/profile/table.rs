//! The rows of an export, which a spreadsheet may have saved again with another separator.

use csv::{ReaderBuilder, StringRecord};

/// The first cell of the table.
pub(super) const FILE_PATH: &str = "File Path";
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

pub(super) struct Table<'a> {
    text: &'a str,
    separator: u8,
    /// The lines above it and the empty columns to its left.
    lines_above: usize,
    margin: usize,
}

pub(super) struct Row<'a> {
    record: &'a StringRecord,
    margin: usize,
}

impl Row<'_> {
    pub fn cell(&self, index: usize) -> &str {
        self.record.get(self.margin + index).unwrap_or_default().trim()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().skip(self.margin).map(str::trim)
    }
}

/// The table in a text. The program's own output may precede it, with quotes that are not CSV.
pub(super) fn find(text: &str) -> Result<Option<Table<'_>>, String> {
    let is_padding = |character| SEPARATORS.contains(&character) || " \"".contains(character);
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        let (before, content) =
            line.split_at(line.len() - line.trim_start_matches(is_padding).len());
        if let Some((first, after)) = content.split_at_checked(FILE_PATH.len())
            && first.eq_ignore_ascii_case(FILE_PATH)
            && let Some(separator) = after.trim_start_matches([' ', '"']).chars().next()
        {
            if !SEPARATORS.contains(&separator) {
                return Err("its cells are not separated by commas, semicolons, tabs or `|`".into());
            } else if before.ends_with('"') && !after.trim_start().starts_with('"') {
                return Err(
                    "each row is in a single cell, as when a spreadsheet opens it with the \
                            wrong separator; use the file as ncu wrote it"
                        .into(),
                );
            }
            return Ok(Some(Table {
                text: &text[start..],
                separator: separator as u8,
                lines_above: text[..start].matches('\n').count(),
                margin: before.matches(separator).count(),
            }));
        }
        start += line.len();
    }
    match text.contains('\0') {
        true => Err("it is a workbook, a report or other data that is not text in UTF-8 or in \
                     UTF-16 with a byte order mark; save it as CSV"
            .into()),
        false => Ok(None),
    }
}

impl Table<'_> {
    /// An error gains the number of its line.
    pub fn each_row(
        &self,
        mut read: impl FnMut(&Row<'_>) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator);
        let (mut rows, mut record) =
            (builder.from_reader(self.text.as_bytes()), StringRecord::new());
        while rows.read_record(&mut record).map_err(|error| error.to_string())? {
            read(&Row { record: &record, margin: self.margin }).map_err(|cause| {
                let start = record.position().map_or(0, |position| position.byte() as usize);
                let rest = self.text[start..].trim_start_matches(['\r', '\n']);
                let above = self.text[..self.text.len() - rest.len()].matches('\n').count();
                format!("line {}: {cause}", self.lines_above + above + 1)
            })?;
        }
        Ok(())
    }
}
