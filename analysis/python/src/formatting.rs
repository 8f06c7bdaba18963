//! Python's ways to fill in a template. Whatever they fill in is unknown.

use crate::text::{Byte, Form, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// `text % values`
    Percent,
    /// `text.format(values)`
    Braces,
    /// `string.Template`
    Dollar,
    /// Jinja's `{{ value }}`
    Jinja,
}

enum Field {
    /// The first character, doubled.
    Escape,
    /// A placeholder of this length.
    Value(usize),
}

/// `None` for a template with control flow, of whose text no part is sure.
pub(crate) fn fill(template: &Text, style: Style) -> Option<Text> {
    let spelled = template.spelled()?;
    if style == Style::Jinja && (spelled.contains("{%") || spelled.contains("{#")) {
        return None;
    }
    let (mut text, mut at) = (Text::default(), 0);
    while let Some(&byte) = template.0.get(at) {
        let field = field(&spelled.as_bytes()[at..], style);
        let length = match field {
            None => 1,
            Some(Field::Escape) => 2,
            Some(Field::Value(length)) => length,
        };
        let range = byte.at().start..template.0[at + length - 1].at().end.max(byte.at().end);
        match (field, byte.form) {
            (Some(Field::Value(_)), _) => text.push_unknown(range),
            (Some(Field::Escape), _) => text.0.push(Byte::new(byte.value, Form::Derived, range)),
            (None, Form::Verbatim { is_multiline, .. }) => {
                let form = Form::Verbatim { is_multiline, is_template: true };
                text.0.push(Byte::new(byte.value, form, range));
            }
            (None, _) => text.0.push(byte),
        }
        at += length;
    }
    Some(text)
}

fn field(rest: &[u8], style: Style) -> Option<Field> {
    const LONGEST_FIELD: usize = 256;
    let rest = &rest[..rest.len().min(LONGEST_FIELD)];
    let after = |from: usize, test: fn(&u8) -> bool| {
        Some(from + rest.get(from..)?.iter().position(test)? + 1)
    };
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let length = match (style, rest) {
        (Style::Percent, [b'%', b'%', ..])
        | (Style::Braces, [b'{', b'{', ..] | [b'}', b'}', ..])
        | (Style::Dollar, [b'$', b'$', ..]) => return Some(Field::Escape),
        (Style::Percent, [b'%', next, ..]) => {
            let key = if *next == b'(' { after(1, |&byte| byte == b')')? } else { 1 };
            after(key, |byte| byte.is_ascii_alphabetic() && !b"hlL".contains(byte))?
        }
        (Style::Braces, [b'{', ..]) => {
            let mut depth = 0;
            1 + rest.iter().position(|&byte| {
                depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                depth == 0
            })?
        }
        (Style::Dollar, [b'$', b'{', ..]) => after(2, |&byte| byte == b'}')?,
        (Style::Dollar, [b'$', next, ..]) if is_word(&next) => {
            1 + rest[1..].iter().take_while(is_word).count()
        }
        (Style::Jinja, [b'{', b'{', ..]) => rest.windows(2).position(|pair| pair == b"}}")? + 2,
        _ => return None,
    };
    Some(Field::Value(length))
}

/// `text.replace(pattern, ...)`, in which each occurrence becomes unknown.
pub(crate) fn replace(text: &Text, pattern: &str) -> Option<Text> {
    let spelled = text.spelled().filter(|_| !pattern.is_empty())?;
    let (mut replaced, mut done) = (Text::default(), 0);
    for (at, _) in spelled.match_indices(pattern) {
        replaced.0.extend(&text.0[done..at]);
        done = at + pattern.len();
        let (first, last) = (text.0[at].at(), text.0[done - 1].at());
        replaced.push_unknown(first.start..last.end.max(first.end));
    }
    replaced.0.extend(&text.0[done..]);
    Some(replaced)
}
