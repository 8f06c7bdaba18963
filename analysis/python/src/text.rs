//! A string in which each byte knows where it was written.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// It stands in the file as it is, in a literal with these properties.
    Verbatim { is_multiline: bool, is_template: bool },
    /// An escape, or text of our own.
    Derived,
    /// It stands for any text. Its byte is `_`, so that a lexer takes it for a part of a word.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Byte {
    pub value: u8,
    pub form: Form,
    start: u32,
    end: u32,
}

impl Byte {
    pub fn new(value: u8, form: Form, at: Range<usize>) -> Self {
        Self { value, form, start: at.start as u32, end: at.end as u32 }
    }

    pub fn at(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is(self, value: u8) -> bool {
        self.value == value && !self.is_unknown()
    }

    pub fn is_unknown(self) -> bool {
        self.form == Form::Unknown
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Text(pub Vec<Byte>);

impl Text {
    pub fn unknown(at: Range<usize>) -> Self {
        Self(vec![Byte::new(b'_', Form::Unknown, at)])
    }

    pub fn push_unknown(&mut self, at: Range<usize>) {
        self.0.push(Byte::new(b'_', Form::Unknown, at));
    }

    pub fn push_derived(&mut self, text: &str, at: &Range<usize>) {
        self.0.extend(text.bytes().map(|value| Byte::new(value, Form::Derived, at.clone())));
    }

    pub fn append(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    /// With `_` for each unknown part.
    pub fn spelled(&self) -> Option<String> {
        String::from_utf8(self.0.iter().map(|byte| byte.value).collect()).ok()
    }

    /// The string, if all of it is known.
    pub fn known(&self) -> Option<String> {
        self.spelled().filter(|_| !self.0.iter().any(|byte| byte.is_unknown()))
    }

    /// What is sure of a string that is this one or `other`: their common start.
    pub fn either(&self, other: &Self, at: Range<usize>) -> Self {
        let common = self.0.iter().zip(&other.0).take_while(|(a, b)| a == b);
        let mut text = Self(common.map(|(&byte, _)| byte).collect());
        text.push_unknown(at);
        text
    }
}
