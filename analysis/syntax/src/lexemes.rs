//! The tokens and comments of a text as it is written, for fixes and for highlighting.

use std::ops::Range;

use crate::lexer::Lexer;
use crate::token::{Kind, Token};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub range: Range<usize>,
    pub kind: LexemeKind,
    /// Whether it is the first token of a line that continues no other.
    pub starts_line: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    Comment,
    /// A string or a character.
    Quoted,
    Number,
    Identifier,
    Keyword,
    Punctuation,
}

/// All of a text but its white space, in order, under every `#if` and with no macro expanded.
pub fn lexemes(text: &str) -> impl Iterator<Item = Lexeme> {
    let mut lexer = Lexer::new(text);
    lexer.comments = Some(Vec::new());
    let steps = std::iter::from_fn(move || {
        let token = lexer.next().map(|token| Lexeme {
            range: token.start as usize..token.end as usize,
            kind: match token.kind {
                Kind::String | Kind::Char => LexemeKind::Quoted,
                Kind::Number | Kind::Elided => LexemeKind::Number,
                Kind::Identifier => LexemeKind::Identifier,
                kind if kind.is_word() => LexemeKind::Keyword,
                _ => LexemeKind::Punctuation,
            },
            starts_line: token.flags & Token::LINE_START != 0,
        });
        let mut comments = lexer.comments.replace(Vec::new())?;
        // The lexer looks ahead into a list of numbers, and takes a huge one as one token.
        comments
            .retain(|comment| token.as_ref().is_none_or(|token| comment.end <= token.range.start));
        let comment = |range| Lexeme { range, kind: LexemeKind::Comment, starts_line: false };
        (token.is_some() || !comments.is_empty())
            .then(|| comments.into_iter().map(comment).chain(token))
    });
    steps.flatten()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_comment_and_literal_comes_once() {
        let text = "a /* é */ = {1'000 /* b */, x} \"x\\\"\" '[' // c\\\n( \nR\"-(\n)\")-\" // d";
        let parts: Vec<_> = super::lexemes(text).map(|lexeme| &text[lexeme.range]).collect();
        assert_eq!(
            parts.join("|"),
            "a|/* é */|=|{|1'000|/* b */|,|x|}|\"x\\\"\"|'['|// c\\\n( |R\"-(\n)\")-\"|// d"
        );
    }
}
