//! What an item declares, read from its tokens without parsing it.

use smallvec::SmallVec;

use super::boundary::{after_angles, looks_like_macro};
use crate::Symbol;
use crate::ast::{CONVERSION, Specifiers};
use crate::token::{Kind, Token, after_group, kind_at};

/// How many of the latest names a new one is compared with. A repeat further back does no harm.
const RECENT_NAMES: usize = 8;
/// The tokens of a friend's declaration that are read for its name.
const FRIEND_TOKENS: usize = 1000;

#[derive(Default)]
pub(super) struct Summary {
    pub declares: SmallVec<[Symbol; 2]>,
    pub specifiers: Specifiers,
    pub is_function: bool,
}

impl Summary {
    pub(super) fn of(tokens: &[Token]) -> Self {
        let mut summary = Self::default();
        summary.read(tokens, false);
        summary
    }

    /// Reads the declaration that `tokens` starts with, as far as its first parameter list.
    fn read(&mut self, tokens: &[Token], is_friend: bool) {
        let (mut index, mut is_typedef) = (0, false);
        while let Some(token) = tokens.get(index) {
            index = match token.kind {
                Kind::Template => after_angles(tokens, index + 1).unwrap_or(index + 1),
                Kind::Specifier | Kind::Global => {
                    self.specifiers |= specifier(token.text);
                    index + 1
                }
                Kind::String => index + 1,
                Kind::Typedef => {
                    is_typedef = true;
                    index + 1
                }
                Kind::Semicolon | Kind::StaticAssert => return,
                Kind::Using if kind_at(tokens, index + 1) == Kind::Namespace => return,
                Kind::Attribute | Kind::Decltype | Kind::Requires
                    if kind_at(tokens, index + 1) == Kind::OpenParen =>
                {
                    after_group(tokens, index + 1)
                }
                Kind::ClassKey | Kind::Enum => self.read_class(tokens, index, is_friend),
                Kind::Identifier | Kind::Operator => {
                    let (names, end) = path(tokens, index);
                    let is_function = kind_at(tokens, end) == Kind::OpenParen;
                    if ends_declarator(tokens, end)
                        && !(is_function && is_macro_prefix(tokens, index, end))
                    {
                        self.declare(&names);
                        if is_function && !is_typedef && !starts_value(kind_at(tokens, end + 1)) {
                            self.is_function = true;
                            if !has_more_declarators(tokens, end) {
                                return;
                            }
                        }
                    }
                    end
                }
                Kind::OpenParen if kind_at(tokens, index + 1).is_indirection() => index + 1,
                Kind::Assign => initializer_end(tokens, index),
                kind if kind.opens() => after_group(tokens, index),
                _ => index + 1,
            };
        }
    }

    fn declare(&mut self, names: &[Symbol]) {
        for name in names {
            if !self.declares.iter().rev().take(RECENT_NAMES).any(|declared| declared == name) {
                self.declares.push(*name);
            }
        }
    }

    /// Reads the class or enumeration whose keyword is at `keyword`, and returns the index after it.
    fn read_class(&mut self, tokens: &[Token], keyword: usize, is_friend: bool) -> usize {
        let (mut index, mut names) = (keyword + 1, SmallVec::new());
        loop {
            match kind_at(tokens, index) {
                Kind::ClassKey => index += 1,
                Kind::Attribute => index = after_group(tokens, index + 1),
                Kind::OpenBracket => index = after_group(tokens, index),
                Kind::Identifier if tokens[index].text == "final" => index += 1,
                // In `struct SOME_MACRO A {` the name is the second word.
                Kind::Identifier
                    if names.is_empty()
                        || matches!(kind_at(tokens, index + 1), Kind::OpenBrace | Kind::Colon) =>
                {
                    (names, index) = path(tokens, index);
                }
                _ => break,
            }
        }
        if !matches!(kind_at(tokens, index), Kind::OpenBrace | Kind::Colon | Kind::Semicolon) {
            return index;
        }
        self.declare(&names);
        while !matches!(kind_at(tokens, index), Kind::OpenBrace | Kind::Semicolon | Kind::End) {
            index = after_angles(tokens, index).unwrap_or(index + 1);
        }
        if kind_at(tokens, index) != Kind::OpenBrace {
            return index;
        }
        let body = &tokens[index..after_group(tokens, index)];
        if tokens[keyword].kind == Kind::ClassKey {
            if !is_friend {
                self.read_friends(body);
            }
        } else if kind_at(tokens, keyword + 1) != Kind::ClassKey {
            let follows_separator = |pair: &&[Token]| {
                matches!(pair[0].kind, Kind::OpenBrace | Kind::Comma)
                    && pair[1].kind == Kind::Identifier
            };
            self.declares
                .extend(body.windows(2).filter(follows_separator).map(|pair| pair[1].text));
        }
        index + body.len()
    }

    fn read_friends(&mut self, body: &[Token]) {
        for index in (0..body.len()).filter(|&index| body[index].kind == Kind::Friend) {
            let mut friend = Self::default();
            friend.read(&body[index..body.len().min(index + FRIEND_TOKENS)], true);
            if friend.is_function {
                self.declare(&friend.declares);
            }
        }
    }
}

/// The names of the path at `index`, and the index after it.
fn path(tokens: &[Token], mut index: usize) -> (SmallVec<[Symbol; 2]>, usize) {
    let mut names = SmallVec::new();
    loop {
        match kind_at(tokens, index) {
            Kind::Identifier => {
                names.push(tokens[index].text);
                index += 1;
            }
            Kind::Operator => {
                let (name, end) = operator_name(tokens, index);
                names.push(name);
                index = end;
            }
            Kind::Tilde if kind_at(tokens, index + 1) == Kind::Identifier => {
                names.push(Symbol::new(&format!("~{}", tokens[index + 1].text)));
                index += 2;
            }
            Kind::Template => {
                index += 1;
                continue;
            }
            _ => break,
        }
        index = after_angles(tokens, index).unwrap_or(index);
        if kind_at(tokens, index) != Kind::Scope {
            break;
        }
        index += 1;
    }
    (names, index)
}

/// Whether a path that ends at `end` is a declared name, and not a type.
fn ends_declarator(tokens: &[Token], end: usize) -> bool {
    match kind_at(tokens, end) {
        Kind::OpenParen => {
            !kind_at(tokens, end + 1).is_indirection() || starts_value(kind_at(tokens, end + 2))
        }
        Kind::Attribute => {
            let after = kind_at(tokens, after_group(tokens, end + 1));
            matches!(after, Kind::Semicolon | Kind::Assign | Kind::Comma)
        }
        Kind::OpenBracket => kind_at(tokens, end + 1) != Kind::OpenBracket,
        kind => matches!(
            kind,
            Kind::Semicolon
                | Kind::Comma
                | Kind::Assign
                | Kind::OpenBrace
                | Kind::CloseParen
                | Kind::End
        ),
    }
}

/// Whether a name and the parentheses at `open` are an unknown macro in front of what is declared.
fn is_macro_prefix(tokens: &[Token], name: usize, open: usize) -> bool {
    looks_like_macro(&tokens[name])
        && matches!(
            kind_at(tokens, after_group(tokens, open)),
            Kind::Identifier | Kind::Builtin | Kind::Specifier | Kind::Global | Kind::Auto
        )
}

fn starts_value(kind: Kind) -> bool {
    kind.is_literal() || matches!(kind, Kind::Sign | Kind::Sizeof | Kind::New)
}

fn has_more_declarators(tokens: &[Token], open: usize) -> bool {
    kind_at(tokens, after_group(tokens, open)) == Kind::Comma
}

/// The `,` or `;` that ends the initialiser at `index`.
fn initializer_end(tokens: &[Token], mut index: usize) -> usize {
    let mut may_hold_angles = true;
    loop {
        index = match kind_at(tokens, index) {
            Kind::Comma | Kind::Semicolon | Kind::End => return index,
            Kind::Less if may_hold_angles => {
                let end = after_angles(tokens, index);
                may_hold_angles = end.is_some();
                end.unwrap_or(index + 1)
            }
            kind if kind.opens() => after_group(tokens, index),
            _ => index + 1,
        };
    }
}

/// The name of the operator whose keyword is at `keyword`, and the index after it. For a conversion
/// that is where its parameter list starts.
pub(crate) fn operator_name(tokens: &[Token], keyword: usize) -> (Symbol, usize) {
    let first = keyword + 1;
    let length = match (kind_at(tokens, first), kind_at(tokens, first + 1)) {
        (Kind::New | Kind::Delete, Kind::OpenBracket) => 3,
        (Kind::OpenParen | Kind::OpenBracket | Kind::String, _) | (Kind::Arrow, Kind::Star) => 2,
        (Kind::New | Kind::Delete, _) => 1,
        (kind, _) if kind.is_word() || kind == Kind::Scope => {
            let mut end = first;
            while !matches!(
                kind_at(tokens, end),
                Kind::OpenParen | Kind::Semicolon | Kind::Operator | Kind::End
            ) {
                end = after_angles(tokens, end).unwrap_or(end + 1);
            }
            return (Symbol::new(CONVERSION), end);
        }
        _ => 1,
    };
    let end = tokens.len().min(first + length);
    let spelling: String = tokens[keyword..end].iter().map(|token| token.text.as_str()).collect();
    (Symbol::new(&spelling), end)
}

/// The meaning of a specifier keyword; empty for those that do not matter to the analysis.
pub(crate) fn specifier(keyword: Symbol) -> Specifiers {
    match keyword.as_str() {
        "static" => Specifiers::STATIC,
        "extern" => Specifiers::EXTERN,
        "inline" | "__inline__" | "__inline" => Specifiers::INLINE,
        "constexpr" | "consteval" => Specifiers::CONSTEXPR,
        "virtual" => Specifiers::VIRTUAL,
        "explicit" => Specifiers::EXPLICIT,
        "mutable" => Specifiers::MUTABLE,
        "__global__" => Specifiers::GLOBAL,
        "__device__" => Specifiers::DEVICE,
        "__host__" => Specifiers::HOST,
        "__shared__" => Specifiers::SHARED,
        "__constant__" => Specifiers::CONSTANT,
        _ => Specifiers::default(),
    }
}

/// Whether this is a function or macro of the CUDA or HIP runtime that launches a kernel.
pub(crate) fn is_launch_function(name: &str) -> bool {
    let Some(rest) = ["cuda", "hip", "cu"].iter().find_map(|prefix| name.strip_prefix(prefix))
    else {
        return false;
    };
    ["LaunchKernel", "LaunchCooperativeKernel", "ExtLaunchKernel", "GraphAddKernelNode"]
        .iter()
        .any(|launch| rest.starts_with(launch))
}
