//! The PTX that ptxas copies into a cubin with line information. Under `TRITON_STORE_BINARY_ONLY`,
//! an entry has no other.
//!
//! The copy lacks its `.loc` and `.file` directives. One line table maps addresses to the PTX's lines
//! and another to the source's, which together give them back.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::binary::line_table::{LineRow, LineTable, section};

pub(super) fn ptx(cubin: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(section(cubin, ".nv_debug_ptx_txt")?);
    let source = LineTable::read(cubin, ".debug_line")?;
    let machine = LineTable::read(cubin, ".nv_debug_line_sass")?;
    let mut places = BTreeMap::new();
    for (of_source, of_ptx) in source.sequences.iter().zip(&machine.sequences) {
        for row in of_ptx {
            if let Some(place) = row_at(of_source, row.address) {
                places.entry(row.line).or_insert(place);
            }
        }
    }
    let mut ptx = String::new();
    for (line, number) in text.split('\0').zip(1..) {
        if let Some(LineRow { file, line, .. }) =
            places.get(&number).filter(|_| line.ends_with(';'))
        {
            writeln!(ptx, ".loc {file} {line} 0").ok()?;
        }
        writeln!(ptx, "{line}").ok()?;
    }
    for (number, file) in source.files.iter().enumerate() {
        if let Some(file) = file {
            let path = file.path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
            writeln!(ptx, ".file {number} \"{path}\"").ok()?;
        }
    }
    Some(ptx)
}

/// Inlined code starts with a row for each call, of which the last in the kernel's file is taken.
fn row_at(rows: &[LineRow], address: u64) -> Option<LineRow> {
    let before = &rows[..rows.partition_point(|row| row.address <= address)];
    let last = before.last()?;
    let mut calls = before.iter().rev().take_while(|row| row.address == last.address);
    Some(*calls.find(|row| row.file == rows[0].file).unwrap_or(last))
}
