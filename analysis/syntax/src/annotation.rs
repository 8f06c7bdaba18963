//! `// gpulint: ...` comments, and the code that each one applies to.

use std::ops::Range;

use gpulint_ir::{Position, Span};

use crate::items::statement_end;
use crate::lexer::Lexer;
use crate::token::{Kind, Token};
use crate::{HostComment, SourceFile};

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
    Grid([u32; 3]),
    /// Names of parameters, each with the text of its value.
    Arguments(Vec<(String, String)>),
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

pub(crate) fn of_host(file: &SourceFile, comment: &HostComment) -> Vec<Annotation> {
    let [span, target] =
        [&comment.at, &comment.target].map(|at| file.span(at.start as u32..at.end as u32));
    let request = file.text[comment.at.clone()].split_once(PREFIX);
    let kinds = request.map(|(_, request)| parse(request.trim())).unwrap_or_default();
    let annotation =
        |kind| Annotation { kind, span: span.clone(), target: target.start..target.end };
    kinds.into_iter().map(annotation).collect()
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

/// The keys other than `ignore` may share a comment; words after them are the writer's own.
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
            "grid" => parse_grid(value.trim_start()),
            "args" => parse_arguments(value.trim_start()),
            "instantiate" => parse_instantiate(value.trim_start()),
            _ => break,
        };
        kinds.push(kind);
        request = rest;
    }
    if kinds.is_empty() {
        let expected = "`ignore[rule] reason`, `block=X,Y,Z`, `grid=X,Y,Z`, `args=NAME=VALUE` or `instantiate=<arguments>`";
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

/// One to three positive sizes, and the rest of the text.
fn parse_shape(text: &str) -> (Option<[u32; 3]>, &str) {
    let end = text
        .find(|next: char| !next.is_ascii_digit() && !matches!(next, ',' | ' ' | 'x'))
        .unwrap_or(text.len());
    let sizes = text[..end].trim_end_matches([',', ' ']).split([',', 'x']);
    let sizes: Option<Vec<u32>> =
        sizes.map(|size| size.trim().parse().ok().filter(|&size| size > 0)).collect();
    let sizes = sizes.filter(|sizes| sizes.len() <= 3);
    (
        sizes.map(|sizes| std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1))),
        &text[end..],
    )
}

fn parse_block(text: &str) -> (AnnotationKind, &str) {
    let (sizes, rest) = parse_shape(text);
    let kind = match sizes {
        Some(sizes) if sizes.into_iter().fold(1, u32::saturating_mul) > MOST_THREADS => {
            AnnotationKind::Invalid(format!("a block has 1 to {MOST_THREADS} threads"))
        }
        Some(sizes) => AnnotationKind::Block(sizes),
        None => AnnotationKind::Invalid(
            "`block=` takes one to three positive sizes, such as `block=32,8`".into(),
        ),
    };
    (kind, rest)
}

fn parse_grid(text: &str) -> (AnnotationKind, &str) {
    let (sizes, rest) = parse_shape(text);
    let message = "`grid=` takes one to three positive sizes, such as `grid=128,128`";
    (sizes.map_or_else(|| AnnotationKind::Invalid(message.into()), AnnotationKind::Grid), rest)
}

/// The list ends at a space that follows no comma.
fn parse_arguments(text: &str) -> (AnnotationKind, &str) {
    let mut spaces = text.match_indices([' ', '\t', ';']).map(|(at, _)| at);
    let end = spaces.find(|&at| !text[..at].trim_end().ends_with(',')).unwrap_or(text.len());
    let pair = |pair: &str| {
        pair.trim().split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()))
    };
    let pairs: Option<Vec<_>> = text[..end].trim_end_matches(',').split(',').map(pair).collect();
    let message = "`args=` takes parameters with their values, such as `args=n=4096,stride=1`";
    (
        pairs.map_or_else(|| AnnotationKind::Invalid(message.into()), AnnotationKind::Arguments),
        &text[end..],
    )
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
