//! Bytes to text, and edits of that text back to bytes.
//!
//! Decoding comes before everything else: in GBK and Shift-JIS the second byte of a character may be a
//! backslash, which would join the next line to a comment.

use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_16BE, UTF_16LE};

use crate::limits;

/// How a file's bytes spell its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

/// A file is binary if a zero stands among this many of its first bytes.
const SNIFFED_BYTES: usize = 8192;

/// The text of a file without its byte-order mark, or why it is not source text.
///
/// Line ends stay as they are: LF, CRLF and CR all end a line.
pub fn decode(bytes: &[u8]) -> Result<(String, Encoding), String> {
    if bytes.len() > limits::FILE_BYTES {
        let mebibytes = limits::FILE_BYTES >> 20;
        return Err(format!("the file is larger than the limit of {mebibytes} MiB"));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and lines of ASCII tell it nothing.
    for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()) {
        detector.feed(line, false);
    }
    detector.feed(&[], true);
    // A byte-order mark overrides the guess.
    let (text, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    if text.trim_end_matches('\0').bytes().take(SNIFFED_BYTES).any(|byte| byte == 0) {
        return Err("the file holds binary data, or UTF-16 with no byte-order mark".into());
    }
    Ok((text.into_owned(), Encoding(encoding)))
}

impl Encoding {
    /// Replaces ranges of the text that `bytes` decode to, given in order, and copies every other
    /// byte. Encoding the whole text again would not do: some bytes decode to a replacement character,
    /// and some characters have two spellings.
    pub fn splice<'a>(
        self,
        bytes: &[u8],
        replacements: impl IntoIterator<Item = (Range<usize>, &'a str)>,
    ) -> Vec<u8> {
        let mut decoder = self.0.new_decoder_without_bom_handling();
        let mark = encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
        let (mut read, mut decoded) = (mark, 0);
        let mut byte_offset = |text_offset| {
            while decoded < text_offset && read < bytes.len() {
                decoded += decoder.decode_to_utf8(&bytes[read..=read], &mut [0; 16], false).2;
                read += 1;
            }
            read
        };
        let (mut spliced, mut copied) = (Vec::with_capacity(bytes.len()), 0);
        for (range, text) in replacements {
            spliced.extend(&bytes[copied..byte_offset(range.start)]);
            spliced.extend(self.encode(text));
            copied = byte_offset(range.end);
        }
        spliced.extend(&bytes[copied..]);
        spliced
    }

    /// The text of `bytes` in this encoding, with no guess.
    pub fn decode(self, bytes: &[u8]) -> String {
        self.0.decode(bytes).0.into_owned()
    }

    /// encoding_rs has no encoder for UTF-16.
    fn encode(self, text: &str) -> Vec<u8> {
        match self.0 {
            own if own == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            own if own == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            own => own.encode(text).0.into_owned(),
        }
    }
}
