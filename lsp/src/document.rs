//! An open buffer, and the editor's way of counting columns.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gpulint_engine::decode;
use ropey::Rope;
use tower_lsp::lsp_types::{Position, TextDocumentContentChangeEvent, TextDocumentItem, Url};

/// Some editors leave it at the start of a document, where it counts as a column. The engine's text
/// never has it.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The unit of the protocol's columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub fn width(self, text: &str) -> u32 {
        match self {
            Self::Utf8 => text.len() as u32,
            Self::Utf16 => text.encode_utf16().count() as u32,
        }
    }
}

/// Cloning is cheap, and the clone keeps its text whatever is typed afterwards.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub uri: Url,
    /// What the engine knows it by.
    pub path: Arc<Path>,
    pub version: i32,
    pub text: Rope,
    language: Arc<str>,
}

impl Document {
    /// A buffer that is no file gets a name in `folder`, so that the project's settings apply.
    pub fn open(item: TextDocumentItem, folder: &Path) -> Self {
        let path = file_path(&item.uri).unwrap_or_else(|| {
            let name = item.uri.as_str().replace(|c: char| !c.is_alphanumeric(), "-");
            let name = name.strip_prefix("untitled-").unwrap_or(&name);
            let extension = match item.language_id.as_str() {
                "hip" => "hip",
                "python" => "py",
                _ => "cu",
            };
            folder.join(format!("{name}.{extension}"))
        });
        Self {
            uri: item.uri,
            path: path.into(),
            version: item.version,
            text: Rope::from(item.text),
            language: item.language_id.into(),
        }
    }

    pub fn apply(&mut self, change: &TextDocumentContentChangeEvent, encoding: Encoding) {
        let Some(range) = change.range else {
            self.text = Rope::from_str(&change.text);
            return;
        };
        let ends = [range.start, range.end].map(|position| self.character(position, encoding));
        let start = ends[0].min(ends[1]);
        self.text.remove(start..ends[0].max(ends[1]));
        self.text.insert(start, &change.text);
    }

    /// The byte order mark that the text starts with, or nothing.
    pub fn mark(&self) -> &'static str {
        let is_marked =
            self.text.get_char(0).is_some_and(|first| BYTE_ORDER_MARK.starts_with(first));
        if is_marked { BYTE_ORDER_MARK } else { "" }
    }

    /// The text for the engine.
    pub fn source(&self) -> String {
        self.text.byte_slice(self.mark().len()..).into()
    }

    /// The engine's name for one of the editor's positions.
    pub fn locate(&self, position: Position, encoding: Encoding) -> gpulint_engine::Position {
        let byte = self.text.char_to_byte(self.character(position, encoding));
        let line = self.text.byte_to_line(byte);
        let column = byte.saturating_sub(self.text.line_to_byte(line).max(self.mark().len()));
        gpulint_engine::Position { line: line as u32 + 1, column: column as u32 + 1 }
    }

    pub fn position_of_byte(&self, byte: usize, encoding: Encoding) -> Position {
        let line = self.text.byte_to_line(byte);
        let before = self.text.byte_slice(self.text.line_to_byte(line)..byte);
        let column = match encoding {
            Encoding::Utf8 => before.len_bytes(),
            Encoding::Utf16 => before.len_utf16_cu(),
        };
        Position::new(line as u32, column as u32)
    }

    /// A position past its line or the text is clamped, and one inside a character rounded down.
    fn character(&self, position: Position, encoding: Encoding) -> usize {
        let Some(line) = self.text.get_line(position.line as usize) else {
            return self.text.len_chars();
        };
        let ending = line.chars_at(line.len_chars()).reversed();
        let ending = ending.take_while(|c| matches!(c, '\r' | '\n')).count();
        let line = line.slice(..line.len_chars() - ending);
        let column = position.character as usize;
        let column = match encoding {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
        };
        self.text.line_to_char(position.line as usize) + column
    }

    /// Whether the file on disk has this text.
    pub fn is_saved(&self) -> bool {
        let decoded = fs::read(&self.path).ok().and_then(|bytes| decode(&bytes).ok());
        decoded.is_some_and(|(saved, _)| self.text.byte_slice(self.mark().len()..) == saved)
    }

    pub fn is_python(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("py"))
    }

    /// Editors send every C++ and Python file, and most have nothing to do with a GPU.
    pub fn may_hold_gpu_code(&self, text: &str) -> bool {
        const SOURCE_MARKS: [&str; 7] =
            ["__global__", "__device__", "threadIdx", "<<<", "cuda", "hipLaunch", "hip_runtime"];
        if self.is_python() {
            return text.contains("triton") || gpulint_engine::may_embed_code(&self.path, text);
        }
        let extension = self.path.extension().and_then(|extension| extension.to_str());
        matches!(extension, Some("cu" | "cuh" | "hip" | "ptx"))
            || matches!(&*self.language, "cuda" | "cuda-cpp" | "hip")
            || SOURCE_MARKS.iter().any(|mark| text.contains(mark))
    }
}

/// Neovim calls a buffer with no name `file://`, which is no file either.
pub(crate) fn file_path(uri: &Url) -> Option<PathBuf> {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok())??;
    path.file_name().is_some().then_some(path)
}

#[cfg(test)]
mod tests {
    use tower_lsp::lsp_types::Range;

    use super::*;

    fn open(uri: &str, text: &str) -> Document {
        let item = TextDocumentItem::new(uri.parse().unwrap(), "cuda".into(), 1, text.into());
        Document::open(item, Path::new("/project"))
    }

    /// The text after a range is replaced by `_`.
    fn edited(text: &str, [line, column, end_line, end]: [u32; 4], encoding: Encoding) -> String {
        let range = Some(Range::new(Position::new(line, column), Position::new(end_line, end)));
        let mut document = open("file:///a.cu", text);
        let change = TextDocumentContentChangeEvent { range, range_length: None, text: "_".into() };
        document.apply(&change, encoding);
        document.text.to_string()
    }

    #[test]
    fn columns_count_in_the_agreed_unit() {
        assert_eq!(edited("😀éab", [0, 3, 0, 4], Encoding::Utf16), "😀é_b");
        assert_eq!(edited("😀éab", [0, 6, 0, 7], Encoding::Utf8), "😀é_b");
    }

    #[test]
    fn only_the_protocols_line_breaks_end_a_line() {
        assert_eq!(
            edited("a\u{2028}\x0c\rb\r\nc", [2, 0, 2, 1], Encoding::Utf16),
            "a\u{2028}\x0c\rb\r\n_"
        );
    }

    #[test]
    fn impossible_ranges_are_clamped() {
        assert_eq!(edited("a\r\nb", [0, 9, 0, 9], Encoding::Utf16), "a_\r\nb");
        assert_eq!(edited("a\nb", [1, 0, 7, 0], Encoding::Utf16), "a\n_");
        assert_eq!(edited("abc", [0, 2, 0, 1], Encoding::Utf8), "a_c");
        assert_eq!(edited("😀", [0, 1, 0, 1], Encoding::Utf16), "_😀");
    }

    #[test]
    fn buffers_that_are_no_files_get_a_name_in_the_project() {
        assert_eq!(*open("untitled:Untitled-1", "").path, *Path::new("/project/Untitled-1.cu"));
        assert!(open("file://", "").path.starts_with("/project"));
    }
}
