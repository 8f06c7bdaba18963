//! The DWARF line tables of a cubin or a code object.

use std::path::PathBuf;

use gimli::{DebugLine, DebugLineOffset, Dwarf, EndianSlice, LittleEndian};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};

const ADDRESS_BYTES: u8 = 8;

pub(crate) struct LineTable {
    /// By the number that rows have for them.
    pub files: Vec<Option<LineFile>>,
    /// The rows of each function, by rising address.
    pub sequences: Vec<Vec<LineRow>>,
}

pub(crate) struct LineFile {
    pub path: PathBuf,
    /// Its bytes when it was compiled. Only ptxas records them.
    pub size: Option<u64>,
}

#[derive(Clone, Copy)]
pub(crate) struct LineRow {
    pub address: u64,
    pub file: usize,
    pub line: u32,
}

/// The contents of the section that has this name, with or without a number after it.
pub(crate) fn section<'a>(code: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let is_named = |own: &str| {
        own.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let file = ElfFile64::<Endianness>::parse(code).ok()?;
    file.sections().find(|section| section.name().is_ok_and(is_named))?.data().ok()
}

impl LineTable {
    /// The first table of a section.
    pub fn read(code: &[u8], name: &str) -> Option<Self> {
        let slice = |name| EndianSlice::new(section(code, name).unwrap_or_default(), LittleEndian);
        let strings = Dwarf {
            debug_str: slice(".debug_str").into(),
            debug_line_str: slice(".debug_line_str").into(),
            ..Dwarf::default()
        };
        let text = |value| Some(strings.attr_line_string(value).ok()?.to_string_lossy());
        let program = DebugLine::from(slice(name))
            .program(DebugLineOffset(0), ADDRESS_BYTES, None, None)
            .ok()?;
        let header = program.header();
        let files = (0..=header.file_names().len() as u64).map(|number| {
            let file = header.file(number)?;
            let folder = file.directory(header).and_then(text).unwrap_or_default();
            let path = PathBuf::from(&*folder).join(&*text(file.path_name())?);
            Some(LineFile { path, size: Some(file.size()).filter(|&size| size > 0) })
        });
        let mut table = Self { files: files.collect(), sequences: Vec::new() };
        let (mut rows, mut sequence) = (program.rows(), Vec::new());
        while let Some((_, row)) = rows.next_row().ok()? {
            match row.line() {
                _ if row.end_sequence() => table.sequences.push(std::mem::take(&mut sequence)),
                Some(line) => sequence.push(LineRow {
                    address: row.address(),
                    file: row.file_index() as usize,
                    line: line.get() as u32,
                }),
                None => {}
            }
        }
        Some(table)
    }

    pub fn file(&self, row: &LineRow) -> Option<&LineFile> {
        self.files.get(row.file)?.as_ref()
    }
}
