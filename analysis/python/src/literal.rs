//! Decodes string literals: plain, raw, bytes and f-strings.

use std::ops::Range;

use tree_sitter::Node;

use crate::text::{Byte, Form, Text};
use crate::tree::{children, spelling};

/// `None` for a literal that is not closed.
pub(crate) fn decode(source: &str, literal: Node<'_>) -> Option<Text> {
    let parts = children(literal);
    let open = parts.first().filter(|it| it.kind() == "string_start")?;
    let close = parts.last().filter(|it| it.kind() == "string_end" && !it.is_missing())?;
    let prefix = spelling(source, *open).to_ascii_lowercase();
    let quotes = prefix.len() - prefix.trim_end_matches(['"', '\'']).len();
    let (is_raw, is_template) = (prefix.contains('r'), prefix.contains(['f', 't']));
    let form = Form::Verbatim { is_multiline: quotes == 3, is_template };
    let fields = parts.iter().filter(|part| part.kind() == "interpolation");
    let mut fields = fields.map(Node::byte_range).peekable();
    // The grammar counts the backslashes that end a raw string into its closing quotes.
    let (mut at, end) = (open.end_byte(), close.end_byte().checked_sub(quotes)?);
    let (bytes, mut text) = (source.as_bytes().get(..end)?, Text::default());
    while let Some(&byte) = bytes.get(at) {
        let derived = match byte {
            _ if let Some(field) = fields.next_if(|field| field.start <= at) => {
                at = field.end.max(at);
                text.push_unknown(field);
                continue;
            }
            b'\\' if !is_raw => escape(source.get(at + 1..end)?),
            b'{' | b'}' if is_template && bytes.get(at + 1) == Some(&byte) => {
                Some((Some(char::from(byte)), 1))
            }
            _ => None,
        };
        let range: Range<usize> = at..at + 1 + derived.map_or(0, |(_, length)| length);
        match derived {
            Some((character, _)) => text.push_derived(&String::from_iter(character), &range),
            None => text.0.push(Byte::new(byte, form, range.clone())),
        }
        at = range.end;
    }
    Some(text)
}

/// What the text after a backslash stands for, and its length. `None` if Python keeps the backslash.
fn escape(rest: &str) -> Option<(Option<char>, usize)> {
    let number = |digits: Range<usize>, radix| {
        let code = u32::from_str_radix(rest.get(digits.clone())?, radix).ok()?;
        Some((char::from_u32(code), digits.end))
    };
    let character = match rest.bytes().next()? {
        b'\r' if rest.starts_with("\r\n") => return Some((None, 2)),
        b'\r' | b'\n' => return Some((None, 1)),
        b'x' => return number(1..3, 16),
        b'u' => return number(1..5, 16),
        b'U' => return number(1..9, 16),
        b'0'..=b'7' => {
            let digits = rest.bytes().take(3).take_while(|digit| (b'0'..=b'7').contains(digit));
            return number(0..digits.count(), 8);
        }
        own @ (b'\\' | b'\'' | b'"') => char::from(own),
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'a' => '\x07',
        b'b' => '\x08',
        b'f' => '\x0c',
        b'v' => '\x0b',
        _ => return None,
    };
    Some((Some(character), 1))
}
