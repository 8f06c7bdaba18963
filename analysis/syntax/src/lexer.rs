//! Text to preprocessing tokens, one at a time. LF, CRLF and CR all end a line.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use crate::token::{Kind, Spelling, Token};
use crate::{Symbol, limits};

pub(crate) struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    /// The white space seen since the last token, as token flags.
    flags: u8,
    previous: Kind,
    /// Whether the last two tokens were `= {`.
    is_in_list: bool,
    /// Where a `/*` that nothing closes starts.
    pub unclosed_comment: Option<usize>,
    /// The comments passed so far, if they are wanted.
    pub comments: Option<Vec<Range<usize>>>,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let flags = Token::LINE_START;
        Self {
            text,
            offset: 0,
            flags,
            previous: Kind::End,
            is_in_list: false,
            unclosed_comment: None,
            comments: None,
        }
    }

    fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    /// The first byte of the next token.
    pub(crate) fn peek(&mut self) -> u8 {
        self.skip_blank();
        self.byte(self.offset)
    }

    /// The next token, unless the line ends first.
    pub(crate) fn next_in_line(&mut self) -> Option<Token> {
        self.skip_blank();
        if self.flags & Token::LINE_START != 0 { None } else { self.next() }
    }

    pub(crate) fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::from_fn(|| self.next_in_line()).collect()
    }

    /// Skips to the next line that starts with `#`, and returns that token.
    pub(crate) fn next_directive(&mut self) -> Option<Token> {
        loop {
            self.skip_blank();
            if self.offset >= self.text.len() {
                return None;
            }
            if self.flags & Token::LINE_START != 0 && self.byte(self.offset) == b'#' {
                return self.next();
            }
            self.flags = 0;
            self.offset = self.token_end(self.offset);
        }
    }

    /// The end of a backslash and line break at `offset`.
    fn splice_end(&self, offset: usize) -> Option<usize> {
        if self.byte(offset) != b'\\' {
            return None;
        }
        let mut end = offset + 1;
        while matches!(self.byte(end), b' ' | b'\t') {
            end += 1;
        }
        match (self.byte(end), self.byte(end + 1)) {
            (b'\r', b'\n') => Some(end + 2),
            (b'\r' | b'\n', _) => Some(end + 1),
            _ => None,
        }
    }

    fn skip_blank(&mut self) {
        while let Some(&byte) = self.text.as_bytes().get(self.offset) {
            match byte {
                b' ' | b'\t' | 0x0b | 0x0c | 0x1a | 0 => self.offset += 1,
                b'\n' | b'\r' => {
                    self.offset += 1;
                    self.flags |= Token::LINE_START;
                }
                b'/' if matches!(self.byte(self.offset + 1), b'/' | b'*') => self.skip_comment(),
                b'\\' => match self.splice_end(self.offset) {
                    Some(end) => {
                        self.offset = end;
                        continue;
                    }
                    None => return,
                },
                // A no-break space, as pasted from a web page.
                0xc2 if self.byte(self.offset + 1) == 0xa0 => self.offset += 2,
                _ => return,
            }
            self.flags |= Token::SPACE_BEFORE;
        }
    }

    fn skip_comment(&mut self) {
        let (bytes, start) = (self.text.as_bytes(), self.offset);
        let mut end = start + 2;
        if bytes[start + 1] == b'*' {
            let close = memchr::memchr_iter(b'/', &bytes[end..])
                .find(|&at| at > 0 && bytes[end + at - 1] == b'*');
            if close.is_none() {
                self.unclosed_comment = Some(start);
            }
            end = close.map_or(bytes.len(), |at| end + at + 1);
        } else {
            loop {
                end = memchr::memchr3(b'\n', b'\r', b'\\', &bytes[end..])
                    .map_or(bytes.len(), |at| end + at);
                if self.byte(end) != b'\\' {
                    break;
                }
                end = self.splice_end(end).unwrap_or(end + 1);
            }
        }
        if let Some(comments) = &mut self.comments {
            comments.push(start..end);
        }
        self.offset = end;
    }

    fn token_end(&self, start: usize) -> usize {
        let (first, second, third) = (self.byte(start), self.byte(start + 1), self.byte(start + 2));
        match (first, second, third) {
            (b'0'..=b'9', ..) | (b'.', b'0'..=b'9', _) => self.number_end(start),
            _ if is_word_byte(first) => self.word_end(start),
            (b'"' | b'\'', ..) => self.quoted_end(start).unwrap_or(start + 1),
            (b'.', b'.', b'.') | (b'<', b'<', b'=') | (b'>', b'>', b'=') | (b'<', b'=', b'>') => {
                start + 3
            }
            (b'-', b'>', _) => start + 2,
            (b'+' | b'-' | b'<' | b'>' | b'&' | b'|' | b':' | b'#', ..) if first == second => {
                start + 2
            }
            (
                b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'=' | b'!',
                b'=',
                _,
            ) => start + 2,
            _ => start + 1,
        }
    }

    fn word_end(&self, start: usize) -> usize {
        let mut end = start;
        loop {
            while is_word_byte(self.byte(end))
                && (self.byte(end), self.byte(end + 1)) != (0xc2, 0xa0)
            {
                end += 1;
            }
            match self.splice_end(end) {
                Some(next) if self.byte(next).is_ascii_alphanumeric() => end = next,
                _ => break,
            }
        }
        let literal = match (self.byte(end), &self.text.as_bytes()[start..end]) {
            (b'"', b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => self.raw_string_end(end),
            (b'"' | b'\'', b"L" | b"u" | b"U" | b"u8") => self.quoted_end(end),
            _ => None,
        };
        literal.unwrap_or(end)
    }

    fn number_end(&self, start: usize) -> usize {
        let mut end = start + 1;
        loop {
            match self.byte(end) {
                b'+' | b'-' if matches!(self.byte(end - 1), b'e' | b'E' | b'p' | b'P') => {}
                b'\'' if self.byte(end + 1).is_ascii_alphanumeric() => {}
                byte if byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_') => {}
                _ => return end,
            }
            end += 1;
        }
    }

    fn quoted_end(&self, start: usize) -> Option<usize> {
        // An escaped quote never opens a literal, which keeps a line full of them linear.
        if start > 0 && self.byte(start - 1) == b'\\' {
            return None;
        }
        let mut end = start + 1;
        loop {
            match *self.text.as_bytes().get(end)? {
                b'\\' => end = self.splice_end(end).unwrap_or(end + 2),
                b'\n' | b'\r' => return None,
                byte if byte == self.byte(start) => return Some(end + 1),
                _ => end += 1,
            }
        }
    }

    /// An unclosed raw string takes the rest of the text.
    fn raw_string_end(&self, quote: usize) -> Option<usize> {
        let rest = &self.text[quote + 1..];
        let open = rest.bytes().take(17).position(|byte| byte == b'(')?;
        let close = format!("){}\"", &rest[..open]);
        Some(rest.find(&close).map_or(self.text.len(), |at| quote + 1 + at + close.len()))
    }

    /// After `= {`, skips the contents of a huge list of numbers and returns how many elements it has.
    fn skip_table(&mut self) -> Option<u64> {
        let (start, flags) = (self.offset, self.flags);
        let (mut depth, mut count, mut tokens, mut last) = (0, 0, 0, b',');
        loop {
            let byte = self.peek();
            match byte {
                b'}' if depth == 0 && tokens > limits::INITIALIZER_TOKENS => {
                    return Some(count + u64::from(last != b','));
                }
                b'{' => depth += 1,
                b'}' if depth > 0 => depth -= 1,
                b',' => count += u64::from(depth == 0),
                b'0'..=b'9' | b'.' | b'-' | b'+' => {}
                _ => {
                    (self.offset, self.flags) = (start, flags);
                    return None;
                }
            }
            (tokens, last) = (tokens + 1, byte);
            self.offset = self.token_end(self.offset);
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        self.skip_blank();
        let start = self.offset;
        if start >= self.text.len() {
            return None;
        }
        let table = if self.is_in_list { self.skip_table() } else { None };
        let (text, kind) = if let Some(count) = table {
            (Symbol::new(&count.to_string()), Kind::Elided)
        } else {
            self.offset = self.token_end(start);
            let text = intern(&self.text[start..self.offset]);
            (text, text.kind())
        };
        self.is_in_list = (self.previous, kind) == (Kind::Assign, Kind::OpenBrace);
        self.previous = kind;
        let flags = std::mem::take(&mut self.flags);
        let (start, end) = (start as u32, self.offset as u32);
        Some(Token { text, kind, flags, file: 0, start, end, spelling: Spelling::default() })
    }
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    const WORD_BYTES: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..);
            byte += 1;
        }
        table
    };
    WORD_BYTES[usize::from(byte)]
}

/// Interns a spelling without its line splices. A small cache spares most tokens the shared table's lock.
fn intern(spelling: &str) -> Symbol {
    const SLOTS: usize = 2048;
    thread_local! {
        static RECENT: RefCell<[Option<Symbol>; SLOTS]> = const { RefCell::new([None; SLOTS]) };
    }
    RECENT.with_borrow_mut(|recent| {
        let slot = &mut recent[FxBuildHasher.hash_one(spelling) as usize % SLOTS];
        match *slot {
            Some(name) if name == spelling => name,
            _ if spelling.bytes().any(|byte| matches!(byte, b'\n' | b'\r')) => {
                Symbol::new(&spelling.replace("\\\r\n", "").replace("\\\n", "").replace("\\\r", ""))
            }
            _ => *slot.insert(Symbol::new(spelling)),
        }
    })
}
