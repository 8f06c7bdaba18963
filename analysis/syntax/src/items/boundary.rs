//! Where a declaration or statement ends, judged from brackets and a few keywords.

use crate::token::{Kind, Token, after_group, kind_at};

/// How far before a `__global__` its `template` is looked for.
const TEMPLATE_HEAD_TOKENS: usize = 512;

/// How a scan for the end of a declaration came out.
pub(super) enum Boundary {
    /// The index after its last token.
    End(usize),
    /// A brace is still open at this index, which cannot be inside the declaration.
    Unclosed(usize),
    /// The tokens ran out.
    Unfinished,
}

/// The end of the statement or declaration at `start`, bodies and `else` branches included.
pub(crate) fn statement_end(tokens: &[Token], start: usize) -> usize {
    let mut index = start;
    loop {
        let part = index;
        index = match declaration_end(tokens, index) {
            Boundary::End(end) | Boundary::Unclosed(end) => end,
            Boundary::Unfinished => return tokens.len(),
        };
        match tokens.get(index).map(|token| token.text.as_str()) {
            Some("else" | "catch") => {}
            Some("while") if starts_do_loop(&tokens[part..index]) => {}
            _ => return index,
        }
    }
}

/// Whether `do` comes before any body, as in `do {}` and `if (x) do {}`, and its `while` is still to come.
fn starts_do_loop(tokens: &[Token]) -> bool {
    let mut head = tokens.iter().take_while(|token| token.kind != Kind::OpenBrace);
    head.any(|token| token.kind == Kind::Continuation && token.text == "do")
}

/// Finds the end of the declaration at `start`. It is always beyond `start`.
///
/// Half-typed code leaves parentheses open, so a `}` closes those inside its braces.
pub(super) fn declaration_end(tokens: &[Token], start: usize) -> Boundary {
    if let Some(end) = macro_line_end(tokens, start) {
        return Boundary::End(end);
    }
    let (mut braces, mut parentheses) = (0usize, 0usize);
    let (mut has_class_key, mut is_kernel, mut has_condition) = (false, false, false);
    let mut in_requirements = false;
    for (index, token) in tokens.iter().enumerate().skip(start) {
        match token.kind {
            Kind::OpenBrace => braces += 1,
            Kind::CloseBrace if braces == 0 => return Boundary::End(index.max(start + 1)),
            Kind::CloseBrace => {
                braces -= 1;
                if braces == 0
                    && !std::mem::take(&mut in_requirements)
                    && !continues_after_brace(tokens, index + 1, has_class_key)
                {
                    return Boundary::End(index + 1);
                }
            }
            // No declaration holds a kernel but as a friend, so this one was left unfinished.
            Kind::Global if is_kernel || braces > 0 || parentheses > 0 => {
                let next = declaration_start(tokens, start + 1, index);
                let head = &tokens[next..(index + 3).min(tokens.len())];
                if head.iter().all(|token| token.kind != Kind::Friend) {
                    return if braces > 0 { Boundary::Unclosed(next) } else { Boundary::End(next) };
                }
            }
            Kind::Global => is_kernel = true,
            Kind::Namespace if index > start + 1 && opens_namespace(tokens, index) => {
                return if braces > 0 { Boundary::Unclosed(index) } else { Boundary::End(index) };
            }
            _ if braces > 0 => {}
            Kind::OpenParen => parentheses += 1,
            Kind::CloseParen => parentheses = parentheses.saturating_sub(1),
            Kind::Control => has_condition = true,
            Kind::Requires => {
                in_requirements = matches!(
                    kind_at(tokens, index.wrapping_sub(1)),
                    Kind::Requires | Kind::And | Kind::Or
                );
            }
            Kind::Semicolon if parentheses == 0 || !has_condition => {
                return Boundary::End(index + 1);
            }
            Kind::ClassKey | Kind::Enum => {
                has_class_key |=
                    !matches!(kind_at(tokens, index.wrapping_sub(1)), Kind::Less | Kind::Comma);
            }
            _ => {}
        }
    }
    Boundary::Unfinished
}

/// Whether `tokens` start with a template or with the definition of a function, as no statement does.
pub(super) fn starts_function(tokens: &[Token]) -> bool {
    let is_head = |token: &&Token| {
        token.kind <= Kind::Global || token.kind.is_indirection() || token.kind == Kind::Scope
    };
    let open = tokens.iter().take_while(is_head).count();
    kind_at(tokens, 0) == Kind::Template
        || open >= 2
            && kind_at(tokens, open) == Kind::OpenParen
            && kind_at(tokens, after_group(tokens, open)) == Kind::OpenBrace
}

fn opens_namespace(tokens: &[Token], keyword: usize) -> bool {
    (keyword + 1..=keyword + 2).any(|index| kind_at(tokens, index) == Kind::OpenBrace)
}

/// Whether a name is written as macros are.
pub(crate) fn looks_like_macro(token: &Token) -> bool {
    token.kind == Kind::Identifier
        && token.text.len() > 3
        && !token.text.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// The end of `SOME_MACRO(...)` on a line of its own with no `;`, as left by a missing header.
fn macro_line_end(tokens: &[Token], start: usize) -> Option<usize> {
    if kind_at(tokens, start + 1) != Kind::OpenParen || !looks_like_macro(&tokens[start]) {
        return None;
    }
    let end = after_group(tokens, start + 1);
    let is_alone =
        tokens.get(end).is_some_and(|next| next.has(Token::LINE_START) && next.kind.is_word());
    is_alone.then_some(end)
}

fn continues_after_brace(tokens: &[Token], mut next: usize, has_class_key: bool) -> bool {
    if has_class_key {
        while matches!(kind_at(tokens, next), Kind::Attribute | Kind::Qualifier) {
            let has_arguments = kind_at(tokens, next + 1) == Kind::OpenParen;
            next = if has_arguments { after_group(tokens, next + 1) } else { next + 1 };
        }
        if kind_at(tokens, next) == Kind::Identifier {
            let after = kind_at(tokens, next + 1);
            return matches!(
                after,
                Kind::Semicolon | Kind::Comma | Kind::OpenBracket | Kind::Assign | Kind::Attribute
            ) || !tokens[next].has(Token::LINE_START)
                && matches!(after, Kind::OpenBrace | Kind::Identifier);
        }
    }
    match kind_at(tokens, next) {
        Kind::End
        | Kind::CloseBrace
        | Kind::Scope
        | Kind::Tilde
        | Kind::OpenBracket
        | Kind::Unroll
        | Kind::Hash => false,
        Kind::Star | Kind::Step | Kind::OpenParen => !tokens[next].has(Token::LINE_START),
        kind => !kind.is_word() || tokens[next].text == "catch",
    }
}

/// The first token, not before `floor`, of the declaration whose `__global__` is at `keyword`.
fn declaration_start(tokens: &[Token], floor: usize, keyword: usize) -> usize {
    let is_prefix =
        |kind| matches!(kind, Kind::Specifier | Kind::String | Kind::Builtin | Kind::Friend);
    let mut start = keyword;
    while start > floor
        && is_prefix(tokens[start - 1].kind)
        && !tokens[start].has(Token::LINE_START)
    {
        start -= 1;
    }
    let is_break =
        |token: &Token| matches!(token.kind, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace);
    let header = (floor..start)
        .rev()
        .take(TEMPLATE_HEAD_TOKENS)
        .take_while(|&index| !is_break(&tokens[index]));
    let is_header = |&index: &usize| {
        tokens[index].kind == Kind::Template && after_angles(tokens, index + 1) == Some(start)
    };
    header.filter(is_header).last().unwrap_or(start)
}

/// The index after the `>` that closes a `<` at `open`, by counting. Exact only outside expressions.
pub(crate) fn after_angles(tokens: &[Token], open: usize) -> Option<usize> {
    if kind_at(tokens, open) != Kind::Less {
        return None;
    }
    let (mut depth, mut index) = (1, open + 1);
    while depth > 0 {
        match kind_at(tokens, index) {
            Kind::Less => {
                let is_spaced =
                    |at: usize| tokens.get(at).is_some_and(|token| token.has(Token::SPACE_BEFORE));
                let previous = tokens[index - 1].kind;
                let opens = previous == Kind::Template
                    || previous == Kind::Identifier && !(is_spaced(index) && is_spaced(index + 1));
                depth += i32::from(opens);
            }
            Kind::Greater => depth -= 1,
            Kind::ShiftRight if depth > 1 || kind_at(tokens, index + 1) != Kind::Number => {
                depth -= 2
            }
            kind if kind.opens() => index = after_group(tokens, index) - 1,
            kind if kind.closes() || matches!(kind, Kind::End | Kind::Semicolon) => return None,
            _ => {}
        }
        index += 1;
    }
    Some(index)
}
