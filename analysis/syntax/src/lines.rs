//! Between byte offsets and lines. The usual libraries do not end a line at a lone `\r`, as compilers do.

use gpulint_ir::Position;

/// The lines of a text, which end in `\n`, `\r\n` or `\r`.
#[derive(Clone, Debug)]
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Self(std::iter::once(0).chain(ends.map(|at| at + 1)).collect())
    }

    /// The offset of a line, counted from 1. Text that ends in a line break has a last, empty line.
    pub fn start(&self, line: u32) -> Option<usize> {
        self.0.get((line as usize).checked_sub(1)?).copied()
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.0.partition_point(|&start| start <= offset);
        Position { line: line as u32, column: (offset - self.0[line - 1]) as u32 + 1 }
    }
}
