//! Tokens, and the source map that each one carries.

use crate::Symbol;

/// What a token is. Keywords that are handled alike share a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Identifier,
    /// `int`, `unsigned`, `void` and the like.
    Builtin,
    Auto,
    /// `const` and `volatile`.
    Qualifier,
    Restrict,
    /// `static`, `__device__` and the like.
    Specifier,
    Global,
    /// A keyword that may take arguments in parentheses, such as `__align__` or `noexcept`.
    Attribute,
    ClassKey,
    Enum,
    Access,
    Template,
    Typename,
    Operator,
    Namespace,
    Using,
    Typedef,
    Friend,
    Decltype,
    /// `sizeof`, `alignof` and `offsetof`.
    Sizeof,
    Asm,
    StaticAssert,
    Requires,
    /// A keyword that is followed by a condition: `if`, `for`, `while`, `switch`, `catch`.
    Control,
    /// `else`, `do` and `try`.
    Continuation,
    /// `break`, `continue` and `goto`.
    Jump,
    Return,
    Case,
    Default,
    New,
    Delete,
    Throw,
    /// `true`, `nullptr`, `this`, `__LINE__` and the like. The last kind that is a word.
    Constant,
    Number,
    Char,
    String,
    /// The contents of a huge list of numbers; its text is their count.
    Elided,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Semicolon,
    Comma,
    Colon,
    Scope,
    Question,
    Dot,
    Arrow,
    Ellipsis,
    Less,
    Greater,
    ShiftLeft,
    ShiftRight,
    Assign,
    Star,
    Ampersand,
    And,
    Or,
    /// `+` and `-`.
    Sign,
    /// `++` and `--`.
    Step,
    Not,
    Tilde,
    /// Any other binary operator.
    Binary,
    CompoundAssign,
    Hash,
    Paste,
    /// `#pragma unroll`, followed by its count in parentheses.
    Unroll,
    /// A parameter in the body of a macro; `start` is its index.
    Parameter,
    Invalid,
    /// What lies beyond the last token.
    End,
}

/// The spelling of [`Kind::Unroll`].
pub(crate) const UNROLL: &str = "#pragma unroll";

impl Kind {
    pub(crate) fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        match bytes {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Self::Number,
            [_, .., b'"'] => Self::String,
            [_, .., b'\''] => Self::Char,
            [b'a'..=b'z' | b'_', ..] => Self::of_word(text),
            [b'A'..=b'Z' | b'$' | 0x80.., ..] => Self::Identifier,
            _ => Self::of_punctuation(text),
        }
    }

    fn of_word(text: &str) -> Self {
        match text {
            "void" | "bool" | "char" | "short" | "int" | "long" | "signed" | "unsigned"
            | "float" | "double" | "__int128" | "wchar_t" | "char16_t" | "char32_t" | "__int64" => {
                Self::Builtin
            }
            "auto" => Self::Auto,
            "const" | "volatile" | "__volatile__" | "__volatile" => Self::Qualifier,
            "__restrict__" | "__restrict" => Self::Restrict,
            "static" | "extern" | "inline" | "__inline__" | "__inline" | "constexpr"
            | "consteval" | "constinit" | "virtual" | "explicit" | "mutable" | "register"
            | "thread_local" | "__thread" | "__extension__" | "__device__" | "__host__"
            | "__shared__" | "__constant__" | "__managed__" | "__grid_constant__"
            | "__forceinline__" | "__forceinline" | "__noinline__" | "__inline_hint__"
            | "__cdecl" | "__stdcall" => Self::Specifier,
            "__global__" => Self::Global,
            "__attribute__" | "__attribute" | "__declspec" | "__align__" | "__builtin_align__"
            | "alignas" | "__launch_bounds__" | "__maxnreg__" | "__cluster_dims__"
            | "__block_size__" | "noexcept" => Self::Attribute,
            "class" | "struct" | "union" => Self::ClassKey,
            "enum" => Self::Enum,
            "public" | "protected" | "private" => Self::Access,
            "template" => Self::Template,
            "typename" => Self::Typename,
            "operator" => Self::Operator,
            "namespace" => Self::Namespace,
            "using" => Self::Using,
            "typedef" => Self::Typedef,
            "friend" => Self::Friend,
            "decltype" | "__typeof__" | "__typeof" | "typeof" => Self::Decltype,
            "sizeof" | "alignof" | "__alignof__" | "__alignof" | "offsetof"
            | "__builtin_offsetof" | "typeid" => Self::Sizeof,
            "asm" | "__asm__" | "__asm" => Self::Asm,
            "static_assert" | "_Static_assert" => Self::StaticAssert,
            "requires" => Self::Requires,
            "if" | "for" | "while" | "switch" | "catch" => Self::Control,
            "else" | "do" | "try" => Self::Continuation,
            "break" | "continue" | "goto" => Self::Jump,
            "return" => Self::Return,
            "case" => Self::Case,
            "default" => Self::Default,
            "new" => Self::New,
            "delete" => Self::Delete,
            "throw" => Self::Throw,
            "true" | "false" | "nullptr" | "this" | "__LINE__" | "__COUNTER__" => Self::Constant,
            "and" => Self::And,
            "or" => Self::Or,
            "not" => Self::Not,
            "compl" => Self::Tilde,
            "bitand" | "bitor" | "xor" | "not_eq" => Self::Binary,
            _ => Self::Identifier,
        }
    }

    fn of_punctuation(text: &str) -> Self {
        match text {
            "(" => Self::OpenParen,
            ")" => Self::CloseParen,
            "[" => Self::OpenBracket,
            "]" => Self::CloseBracket,
            "{" => Self::OpenBrace,
            "}" => Self::CloseBrace,
            ";" => Self::Semicolon,
            "," => Self::Comma,
            ":" => Self::Colon,
            "::" => Self::Scope,
            "?" => Self::Question,
            "." => Self::Dot,
            "->" => Self::Arrow,
            "..." => Self::Ellipsis,
            "<" => Self::Less,
            ">" => Self::Greater,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            "=" => Self::Assign,
            "*" => Self::Star,
            "&" => Self::Ampersand,
            "&&" => Self::And,
            "||" => Self::Or,
            "+" | "-" => Self::Sign,
            "++" | "--" => Self::Step,
            "!" => Self::Not,
            "~" => Self::Tilde,
            "/" | "%" | "^" | "|" | "==" | "!=" | "<=" | ">=" | "<=>" => Self::Binary,
            "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => {
                Self::CompoundAssign
            }
            "#" => Self::Hash,
            "##" => Self::Paste,
            UNROLL => Self::Unroll,
            _ => Self::Invalid,
        }
    }

    /// Whether it is an identifier or a keyword, which a macro may be named.
    pub(crate) fn is_word(self) -> bool {
        self <= Self::Constant
    }

    pub(crate) fn is_literal(self) -> bool {
        matches!(self, Self::Constant | Self::Number | Self::Char | Self::String | Self::Elided)
    }

    pub(crate) fn opens(self) -> bool {
        matches!(self, Self::OpenParen | Self::OpenBracket | Self::OpenBrace)
    }

    pub(crate) fn closes(self) -> bool {
        matches!(self, Self::CloseParen | Self::CloseBracket | Self::CloseBrace)
    }

    /// Whether it is `*`, `&` or `&&`.
    pub(crate) fn is_indirection(self) -> bool {
        matches!(self, Self::Star | Self::Ampersand | Self::And)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub text: Symbol,
    pub kind: Kind,
    pub flags: u8,
    /// Which of its item's files `start` and `end` are in.
    pub file: u8,
    /// The bytes that the user sees: the token itself, or the use of the macro whose body holds it.
    pub start: u32,
    pub end: u32,
    /// Where it is in a macro's body; for an argument, where its parameter is.
    pub spelling: Spelling,
}

/// A place in the definition of a macro.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Spelling {
    /// See [`crate::preprocess::definition_place`]; 0 for none.
    pub definition: u32,
    /// Lines below the `#define`.
    pub line: u8,
    pub length: u8,
    pub column: u16,
}

impl Token {
    pub(crate) const SPACE_BEFORE: u8 = 1;
    pub(crate) const LINE_START: u8 = 2;
    pub(crate) const FROM_BODY: u8 = 4;
    /// Names a macro that was being expanded when it was met, and so is never expanded.
    pub(crate) const PAINTED: u8 = 8;

    pub(crate) fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Another token in the same place.
    pub(crate) fn respelled(self, text: Symbol) -> Self {
        Self { text, kind: text.kind(), flags: self.flags & !Self::PAINTED, ..self }
    }

    /// Gives it the white space that precedes `other`.
    pub(crate) fn space_like(&mut self, other: &Self) {
        let spacing = Self::SPACE_BEFORE | Self::LINE_START;
        self.flags = self.flags & !spacing | other.flags & spacing;
    }
}

/// The kind of the token at `index`, which may be out of range.
pub(crate) fn kind_at(tokens: &[Token], index: usize) -> Kind {
    tokens.get(index).map_or(Kind::End, |token| token.kind)
}

/// The index after the bracket that closes the one at `open`, or the end of `tokens`.
pub(crate) fn after_group(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(open) {
        depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
        if depth <= 0 {
            return index + 1;
        }
    }
    tokens.len()
}

/// The tokens as text, with a space where the source has one or where two words would join.
pub(crate) fn spell(tokens: &[Token]) -> String {
    let is_wordlike = |token: &Token| token.kind <= Kind::Number;
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate() {
        if index > 0
            && (token.has(Token::SPACE_BEFORE)
                || is_wordlike(token) && is_wordlike(&tokens[index - 1]))
        {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}
