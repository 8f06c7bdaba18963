//! Expressions and initialisers.

use super::{
    Attribute, CompoundStatement, Identifier, Path, Signature, Specifiers, TemplateArgument,
    TemplateParameter, TokenRange, TypeExpr,
};
use crate::Symbol;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub range: TokenRange,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Integer(IntegerLiteral),
    Float {
        value: f64,
        is_single: bool,
    },
    Bool(bool),
    Char(u32),
    /// Adjacent literals joined, with their escapes resolved.
    String(String),
    Nullptr,
    This,
    /// `__LINE__`: an `int` that is kept opaque, so that code can move without changing.
    Line,
    Name(Path),
    Paren(Box<Expr>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
    /// `a = b`, or `a += b` with the operator.
    Assign(Option<BinaryOperator>, Box<Expr>, Box<Expr>),
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Launch(Box<LaunchExpr>),
    Index(Box<Expr>, Box<Expr>),
    /// `a.b`, `a->b`, `a.template b<T>`, `a.Base::b`.
    Member {
        object: Box<Expr>,
        member: Path,
        is_arrow: bool,
    },
    /// `object.*pointer` and `object->*pointer`.
    MemberThrough {
        object: Box<Expr>,
        pointer: Box<Expr>,
        is_arrow: bool,
    },
    Requires(Box<RequiresExpr>),
    Noexcept(Box<Expr>),
    Cast(CastKind, Box<TypeExpr>, Box<Expr>),
    /// `float(x)`, `T{x}`, `typename T::U(x)`, `(T){x}`: wherever the syntax shows a type.
    Construct(Box<TypeExpr>, Box<Initializer>),
    /// `{a, b}`.
    List(Vec<Expr>),
    /// `.a.b = x` or `[2] = x`, as an element of a list.
    Designated(Vec<Designator>, Box<Expr>),
    /// The contents of a list that is longer than [`crate::limits::INITIALIZER_TOKENS`], as its
    /// only element: `count` elements of unknown value.
    Elided {
        count: u64,
    },
    Sizeof(Box<TemplateArgument>),
    Alignof(Box<TemplateArgument>),
    /// `sizeof...(pack)`.
    SizeofPack(Symbol),
    Offsetof(Box<TypeExpr>, Symbol),
    /// `pattern...` in a list of arguments.
    Pack(Box<Expr>),
    /// `(left op ... op right)`; a unary fold lacks one side.
    Fold {
        operator: FoldOperator,
        left: Option<Box<Expr>>,
        right: Option<Box<Expr>>,
    },
    Lambda(Box<Lambda>),
    /// `new T[n]` has an array type.
    New {
        placement: Vec<Expr>,
        ty: Box<TypeExpr>,
        initializer: Option<Box<Initializer>>,
    },
    Delete(Box<Expr>),
    Throw(Option<Box<Expr>>),
    /// GNU's `({ ...; value; })`.
    Statements(CompoundStatement),
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerLiteral {
    pub value: u64,
    pub is_unsigned: bool,
    /// The number of `l`s in the suffix.
    pub longs: u8,
    /// Other bases may become unsigned without a suffix.
    pub is_decimal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOperator {
    Plus,
    Minus,
    Not,
    Complement,
    Dereference,
    AddressOf,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Comma,
}

impl BinaryOperator {
    pub(crate) fn spelled(text: &str) -> Option<Self> {
        Some(match text {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            "&" | "bitand" => Self::BitAnd,
            "|" | "bitor" => Self::BitOr,
            "^" | "xor" => Self::BitXor,
            "&&" | "and" => Self::And,
            "||" | "or" => Self::Or,
            "==" => Self::Equal,
            "!=" | "not_eq" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::LessEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterEqual,
            "," => Self::Comma,
            _ => return None,
        })
    }

    /// A higher one binds more tightly.
    pub(crate) fn precedence(self) -> u8 {
        match self {
            Self::Comma => 0,
            Self::Or => 1,
            Self::And => 2,
            Self::BitOr => 3,
            Self::BitXor => 4,
            Self::BitAnd => 5,
            Self::Equal | Self::NotEqual => 6,
            Self::Less | Self::LessEqual | Self::Greater | Self::GreaterEqual => 7,
            Self::ShiftLeft | Self::ShiftRight => 8,
            Self::Add | Self::Subtract => 9,
            Self::Multiply | Self::Divide | Self::Remainder => 10,
        }
    }

    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::And => "&&",
            Self::Or => "||",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::Comma => ",",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastKind {
    CStyle,
    Static,
    Reinterpret,
    Const,
    Dynamic,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Designator {
    Field(Symbol),
    Index(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Initializer {
    /// `= x`; `= {a, b}` holds an [`ExprKind::List`].
    Assign(Expr),
    Parens(Vec<Expr>),
    Braces(Vec<Expr>),
}

/// `kernel<<<grid, block, shared, stream>>>(arguments)`.
#[derive(Clone, Debug, PartialEq)]
pub struct LaunchExpr {
    pub kernel: Expr,
    pub configuration: Vec<Expr>,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lambda {
    pub default_capture: Option<CaptureMode>,
    pub captures: Vec<Capture>,
    pub template_parameters: Vec<TemplateParameter>,
    pub signature: Signature,
    pub specifiers: Specifiers,
    pub attributes: Vec<Attribute>,
    pub body: CompoundStatement,
    /// Every identifier in the body, and `this`, once each.
    pub mentions: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CaptureMode {
    Value,
    Reference,
}

/// `this` is captured by reference under the name `this`, and `*this` by value.
#[derive(Clone, Debug, PartialEq)]
pub struct Capture {
    pub name: Identifier,
    pub mode: CaptureMode,
    pub initializer: Option<Expr>,
}

/// `requires (parameters) { requirements }`.
#[derive(Clone, Debug, PartialEq)]
pub struct RequiresExpr {
    pub parameters: Vec<super::ParameterDeclaration>,
    pub requirements: Vec<RequiresItem>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RequiresItem {
    /// `x + 1;`, or `{ x + 1 } -> Concept;` with the concept.
    Expression(Expr, Option<Path>),
    /// `typename T::U;`
    Type(TypeExpr),
    /// `requires Concept<T>;`
    Nested(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FoldOperator {
    Binary(BinaryOperator),
    /// `=`, or a compound assignment.
    Assign(Option<BinaryOperator>),
}
