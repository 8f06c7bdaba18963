//! `// gpulint: ...` comments, and the code that each one applies to.

use std::ops::Range;

use gpulint_ir::{Position, Span};

use crate::SourceFile;
use crate::items::statement_end;
use crate::lexer::Lexer;
use crate::token::{Kind, Token};

const PREFIX: &str = "gpulint:";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    pub kind: AnnotationKind,
    pub span: Span,
    /// The line that the comment ends, or else the next statement or declaration, body included.
    pub target: Range<Position>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AnnotationKind {
    /// No rules means all of them.
    Ignore {
        rules: Vec<String>,
        reason: String,
    },
    Block([u32; 3]),
    /// The text `<float, 128>`, for [`crate::parse_template_arguments`].
    Instantiate(String),
    /// Why the comment makes no sense.
    Invalid(String),
}

pub(crate) fn collect(file: &SourceFile) -> Vec<Annotation> {
    if memchr::memmem::find(file.text.as_bytes(), PREFIX.as_bytes()).is_none() {
        return Vec::new();
    }
    let mut lexer = Lexer::new(&file.text);
    lexer.comments = Some(Vec::new());
    let tokens: Vec<Token> = lexer.by_ref().collect();
    let mut annotations = Vec::new();
    for comment in lexer.comments.unwrap_or_default() {
        let text =
            file.text[comment.clone()].trim_start_matches(['/', '*', '!']).trim_end_matches("*/");
        let Some(request) = text.trim().strip_prefix(PREFIX) else { continue };
        let span = file.span(comment.start as u32..comment.end as u32);
        let target = target(file, &tokens, comment.start as u32, &span);
        let kinds = parse(request.trim()).into_iter();
        annotations.extend(kinds.map(|kind| Annotation {
            kind,
            span: span.clone(),
            target: target.clone(),
        }));
    }
    annotations
}

fn target(file: &SourceFile, tokens: &[Token], offset: u32, comment: &Span) -> Range<Position> {
    let mut next = tokens.partition_point(|token| token.start < offset);
    if next > 0 && file.position(tokens[next - 1].end).line == comment.start.line {
        let line = comment.start.line;
        return Position { line, column: 1 }..Position { line: line + 1, column: 1 };
    }
    let Some(first) = tokens.get(next) else { return comment.end..comment.end };
    // A `#pragma` belongs to the statement below it, while a `#define` is a target of its own.
    while tokens.get(next).is_some_and(|token| token.kind == Kind::Hash) {
        let is_definition = tokens.get(next + 1).is_some_and(|token| token.text == "define");
        next +=
            1 + tokens[next + 1..].iter().take_while(|token| !token.has(Token::LINE_START)).count();
        if is_definition {
            return file.position(first.start)..file.position(tokens[next - 1].end);
        }
    }
    file.position(first.start)..file.position(tokens[statement_end(tokens, next) - 1].end)
}

/// `block=` and `instantiate=` may share a comment; words after them are the writer's own.
fn parse(mut request: &str) -> Vec<AnnotationKind> {
    if let Some(rest) = request.strip_prefix("ignore")
        && !rest.starts_with(|next: char| next.is_alphanumeric() || matches!(next, '-' | '=' | '('))
    {
        return vec![parse_ignore(rest.trim_start())];
    }
    let mut kinds = Vec::new();
    while let Some((key, value)) = request.split_once('=') {
        let (kind, rest) = match key.trim_matches([' ', '\t', ',', ';']) {
            "block" => parse_block(value.trim_start()),
            "instantiate" => parse_instantiate(value.trim_start()),
            _ => break,
        };
        kinds.push(kind);
        request = rest;
    }
    if kinds.is_empty() {
        let expected = "`ignore[rule] reason`, `block=X,Y,Z` or `instantiate=<arguments>`";
        kinds.push(AnnotationKind::Invalid(format!("expected {expected} after `{PREFIX}`")));
    }
    kinds
}

fn parse_ignore(text: &str) -> AnnotationKind {
    let Some(list) = text.strip_prefix('[') else {
        return AnnotationKind::Ignore { rules: Vec::new(), reason: text.into() };
    };
    let Some((list, reason)) = list.split_once(']') else {
        return AnnotationKind::Invalid("`ignore[` lacks its `]`".into());
    };
    let rules: Vec<String> =
        list.split([',', ' ']).filter(|rule| !rule.is_empty()).map(String::from).collect();
    if rules.is_empty() {
        return AnnotationKind::Invalid("`ignore[]` names no rule".into());
    }
    AnnotationKind::Ignore { rules, reason: reason.trim().into() }
}

const MOST_THREADS: u32 = 1024;

fn parse_block(text: &str) -> (AnnotationKind, &str) {
    let end = text
        .find(|next: char| !next.is_ascii_digit() && !matches!(next, ',' | ' ' | 'x'))
        .unwrap_or(text.len());
    let sizes: Option<Vec<u32>> = text[..end]
        .trim_end_matches([',', ' '])
        .split([',', 'x'])
        .map(|size| size.trim().parse().ok().filter(|&size| size > 0))
        .collect();
    let threads = |sizes: &[u32]| sizes.iter().copied().fold(1, u32::saturating_mul);
    let kind = match sizes.as_deref() {
        Some(sizes) if threads(sizes) > MOST_THREADS => {
            AnnotationKind::Invalid(format!("a block has 1 to {MOST_THREADS} threads"))
        }
        Some(&[x]) => AnnotationKind::Block([x, 1, 1]),
        Some(&[x, y]) => AnnotationKind::Block([x, y, 1]),
        Some(&[x, y, z]) => AnnotationKind::Block([x, y, z]),
        _ => AnnotationKind::Invalid(
            "`block=` takes one to three positive sizes, such as `block=32,8`".into(),
        ),
    };
    (kind, &text[end..])
}

fn parse_instantiate(text: &str) -> (AnnotationKind, &str) {
    let (mut angles, mut parentheses) = (0, 0);
    for (at, byte) in text.bytes().enumerate().take_while(|_| text.starts_with('<')) {
        match byte {
            b'(' => parentheses += 1,
            b')' => parentheses -= 1,
            b'<' if parentheses == 0 => angles += 1,
            b'>' if parentheses == 0 => angles -= 1,
            _ => {}
        }
        if angles == 0 {
            return (AnnotationKind::Instantiate(text[..=at].into()), &text[at + 1..]);
        }
    }
    let message = "`instantiate=` takes template arguments, such as `instantiate=<float, 128>`";
    (AnnotationKind::Invalid(message.into()), "")
}
