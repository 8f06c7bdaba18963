//! Bytes to text and back.
//!
//! Decoding comes before everything else: in GBK the second byte of a character may be a backslash,
//! which would join the next line to a comment. Encoding the text again gives the same bytes.

use encoding_rs::GBK;

use crate::limits;

/// How a file's bytes spell its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8Bom,
    Utf16 {
        is_big_endian: bool,
        has_mark: bool,
    },
    Gbk,
    Latin1,
}

const MARK: &str = "\u{feff}";
/// A file is binary if a zero stands among this many of its first bytes.
const SNIFFED_BYTES: usize = 8192;

impl Encoding {
    /// The bytes of `text`, or `None` if this encoding cannot spell it.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 => Some(text.into()),
            Self::Utf8Bom => Some([MARK, text].concat().into()),
            Self::Utf16 { is_big_endian, has_mark } => {
                let mark = if has_mark { MARK } else { "" };
                let bytes_of = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Some(mark.encode_utf16().chain(text.encode_utf16()).flat_map(bytes_of).collect())
            }
            Self::Gbk => {
                let (bytes, _, is_lossy) = GBK.encode(text);
                (!is_lossy).then(|| bytes.into_owned())
            }
            Self::Latin1 => text.chars().map(|character| u8::try_from(character).ok()).collect(),
        }
    }
}

/// The text of a file without its byte-order mark, or why it is not source text.
///
/// Line ends stay as they are: LF, CRLF and CR all end a line.
pub fn decode(bytes: &[u8]) -> Result<(String, Encoding), String> {
    if bytes.len() > limits::FILE_BYTES {
        let mebibytes = limits::FILE_BYTES >> 20;
        return Err(format!("the file is larger than the limit of {mebibytes} MiB"));
    }
    let (text, encoding) = match utf16_layout(bytes) {
        Some((is_big_endian, has_mark)) => {
            let text = decode_utf16(&bytes[if has_mark { 2 } else { 0 }..], is_big_endian);
            let encoding = Encoding::Utf16 { is_big_endian, has_mark };
            (text.ok_or("the file is not valid UTF-16")?, encoding)
        }
        None => decode_bytes(bytes),
    };
    if text.trim_end_matches('\0').bytes().take(SNIFFED_BYTES).any(|byte| byte == 0) {
        return Err("the file holds binary data, not source text".into());
    }
    Ok((text, encoding))
}

/// The byte order of UTF-16 and whether a mark states it. Without one, ASCII gives it away.
fn utf16_layout(bytes: &[u8]) -> Option<(bool, bool)> {
    match bytes {
        [0xff, 0xfe, ..] => Some((false, true)),
        [0xfe, 0xff, ..] => Some((true, true)),
        [1..0x80, 0, 1..0x80, 0, ..] => Some((false, false)),
        [0, 1..0x80, 0, 1..0x80, ..] => Some((true, false)),
        _ => None,
    }
}

fn decode_utf16(bytes: &[u8], is_big_endian: bool) -> Option<String> {
    let (pairs, []) = bytes.as_chunks() else { return None };
    let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect()
}

fn decode_bytes(bytes: &[u8]) -> (String, Encoding) {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return match text.strip_prefix(MARK) {
            Some(text) => (text.into(), Encoding::Utf8Bom),
            None => (text.into(), Encoding::Utf8),
        };
    }
    if looks_like_gbk(bytes)
        && let Some(text) = GBK.decode_without_bom_handling_and_without_replacement(bytes)
        && Encoding::Gbk.encode(&text).is_some_and(|again| again == bytes)
    {
        return (text.into_owned(), Encoding::Gbk);
    }
    (bytes.iter().copied().map(char::from).collect(), Encoding::Latin1)
}

/// Most Latin-1 is also valid GBK. But its accented letters stand among ASCII letters, while Chinese
/// characters come in runs.
fn looks_like_gbk(bytes: &[u8]) -> bool {
    let (mut balance, mut rest) = (0, bytes);
    while let Some(start) = rest.iter().position(|byte| !byte.is_ascii()) {
        let characters =
            rest[start..].chunks_exact(2).take_while(|pair| !pair[0].is_ascii()).count();
        let end = start + (2 * characters).max(1);
        let touches_letter = rest[start.saturating_sub(1)..rest.len().min(end + 1)]
            .iter()
            .any(u8::is_ascii_alphabetic);
        balance += if characters <= 1 && touches_letter { -1 } else { characters as isize };
        rest = &rest[end..];
    }
    balance > 0
}
