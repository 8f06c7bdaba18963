//! C++ that stands inside a file of another language, and the map from its bytes to that file's.

use std::ops::Range;
use std::sync::Arc;

/// What a reader of another language finds in one file. All ranges are bytes of that file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Embedded {
    pub units: Vec<EmbeddedUnit>,
    /// Where code is compiled of which no kernel is known.
    pub unread: Vec<usize>,
    /// Where the first code is that does not parse.
    pub syntax_error: Option<usize>,
    pub comments: Vec<HostComment>,
}

/// A comment of the host language that addresses gpulint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostComment {
    pub at: Range<usize>,
    pub target: Range<usize>,
}

/// The main file of one translation unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EmbeddedUnit {
    pub text: Arc<str>,
    /// They cover `text`, in order.
    pub segments: Vec<EmbeddedSegment>,
    /// Where unknown statements stand, which may do anything.
    pub gaps: Vec<Range<usize>>,
    /// Whether any of its text or macros is known only at run time.
    pub has_unknown_parts: bool,
    pub is_fast_math: bool,
}

/// The text from `start` to the next segment's start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EmbeddedSegment {
    pub start: usize,
    pub host: Range<usize>,
    /// If the host has these very bytes: the characters that would mean something else there.
    pub reserved: Option<&'static str>,
}

impl EmbeddedUnit {
    /// The bytes of the host that give the byte at `offset`.
    pub(crate) fn host_range(&self, offset: usize) -> Range<usize> {
        let index = self.segments.partition_point(|segment| segment.start <= offset);
        let Some(segment) = self.segments[..index].last() else { return 0..0 };
        match segment.reserved {
            Some(_) => {
                let start = segment.host.start + (offset - segment.start);
                start.min(segment.host.end)..(start + 1).min(segment.host.end)
            }
            None => segment.host.clone(),
        }
    }

    pub(crate) fn offset_of(&self, host: usize) -> Option<usize> {
        let segment = self.segments.iter().find(|segment| segment.host.contains(&host))?;
        Some(segment.start + segment.reserved.map_or(0, |_| host - segment.host.start))
    }
}

impl Embedded {
    /// Whether `text` in the place of `range` would reach each unit that reads those bytes as it is.
    pub fn can_spell(&self, range: &Range<usize>, text: &str) -> bool {
        let segments = self.units.iter().flat_map(|unit| &unit.segments);
        let mut reserved = segments
            .filter(|it| it.host.start <= range.start && range.end <= it.host.end)
            .filter_map(|segment| segment.reserved)
            .peekable();
        reserved.peek().is_some() && reserved.all(|all| !text.contains(|it| all.contains(it)))
    }

    /// Whether a unit that reads the byte at `offset` has unknown parts.
    pub fn is_partly_unknown(&self, offset: usize) -> bool {
        self.units.iter().any(|unit| unit.has_unknown_parts && unit.offset_of(offset).is_some())
    }

    /// The host's text with all but the C++ blanked, so that a C++ lexer can read it in place.
    pub fn masked(&self, host: &str) -> String {
        let blank = |byte| if matches!(byte, b'\n' | b'\r') { byte } else { b' ' };
        let mut masked: Vec<u8> = host.bytes().map(blank).collect();
        for unit in &self.units {
            for EmbeddedSegment { start, host: at, reserved } in &unit.segments {
                match (reserved, unit.text.as_bytes()[*start]) {
                    (Some(_), _) => {
                        masked[at.clone()].copy_from_slice(&host.as_bytes()[at.clone()])
                    }
                    // An escape or a doubled brace.
                    (None, byte @ (b'{' | b'}' | b'"' | b'\'' | b'\\' | b'%' | b'\n'))
                        if at.len() == 2 && masked[at.end - 1] == b' ' =>
                    {
                        masked[at.end - 1] = byte;
                    }
                    _ => {}
                }
            }
        }
        String::from_utf8(masked).unwrap_or_else(|_| " ".repeat(host.len()))
    }
}
