//! The syntax tree of one top-level item: owned, free of positions and of tree-sitter.
//!
//! Nodes carry [`TokenRange`]s relative to their item, which [`crate::Item::site`] turns into places.
//! Declarators are already folded into [`Type`]s, and attributes sit on what they describe.
//! No tree is deeper than [`crate::limits::NESTING`], so plain recursion over one is safe.
//!
//! # What only name lookup can settle
//!
//! | Source | Form | The other reading |
//! |---|---|---|
//! | `f<N>`, `f<a::b>`, `f<g(N)>`, `f<a[N]>` | [`TemplateArgument::Ambiguous`] | it holds both |
//! | `sizeof(x)`, `alignas(x)` | [`TemplateArgument::Ambiguous`] | it holds both |
//! | `T(x)`, `T<U>(x)` | [`ExprKind::Call`] of a [`ExprKind::Name`] | a construction, if the name is a type |
//! | `(a)+b`, `(a)-b`, `(a)*b`, `(a)&b`, `(a)(b)` | a binary operator or call on [`ExprKind::Paren`], unless the item itself or the spelling shows that `a` is a type | a cast of the leftmost operand of the right side, if `a` is a type |
//! | `dim3 g(N, M);` in a function | a variable with [`Initializer::Parens`] | none |
//! | `dim3 g(N, M);` elsewhere | a function without a body | its [`Function::or_variable`], if `N` is a value |
//! | `a * b;`, `a & b;` | a declaration, unless `a` is a variable of the item | a statement with no effect |
//! | `i < n && j > (m)` | comparisons, when `i` is a variable of the item | none |

mod declaration;
mod expression;
mod statement;
mod types;

use std::sync::Arc;

pub use declaration::*;
pub use expression::*;
pub use statement::*;
pub use types::*;

use crate::Symbol;

/// The tokens `start..end` of an item, after preprocessing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TokenRange {
    pub start: u32,
    pub end: u32,
}

/// A parsed item.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ast {
    /// Usually one; `struct A {} a, b;` gives the class and then two variables.
    pub declarations: Vec<Declaration>,
    /// Everything that did not parse, whether or not an `Error` node stands for it.
    pub errors: Vec<SyntaxError>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub range: TokenRange,
    pub message: String,
    /// The code is beyond [`crate::limits::NESTING`], and may well be sound.
    pub is_too_deep: bool,
}

/// A name where it is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identifier {
    pub name: Symbol,
    pub range: TokenRange,
}

/// A possibly qualified name, such as `::a::b<int>::c`. It has at least one segment.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// Starts with `::`.
    pub global: bool,
    /// The `decltype(x)` of `decltype(x)::type`.
    pub root: Option<Box<TypeExpr>>,
    pub segments: Vec<Segment>,
    pub range: TokenRange,
}

/// One name of a path.
///
/// Operators are spelled without spaces (`operator+=`, `operator()`, `operator[]`, `operatornew`),
/// a destructor is `~A`, and every conversion operator is [`CONVERSION`].
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    pub name: Symbol,
    /// `Some` and empty for `f<>`. Shared, since both readings of an ambiguous argument hold it.
    pub arguments: Option<Arc<[TemplateArgument]>>,
}

/// The name of every conversion operator; its target is the function's return type.
pub const CONVERSION: &str = "operator cast";

impl Path {
    pub fn simple(name: Symbol, range: TokenRange) -> Self {
        Self { global: false, root: None, segments: vec![Segment { name, arguments: None }], range }
    }

    pub fn last(&self) -> &Segment {
        self.segments.last().expect("a path has a segment")
    }

    /// The name, if the path is one bare identifier.
    pub fn as_identifier(&self) -> Option<Symbol> {
        match self.segments.as_slice() {
            [Segment { name, arguments: None }] if !self.global && self.root.is_none() => {
                Some(*name)
            }
            _ => None,
        }
    }
}

/// A type or a value. A pack expansion is [`TypeKind::Pack`] or [`ExprKind::Pack`].
#[derive(Clone, Debug, PartialEq)]
pub enum TemplateArgument {
    Type(TypeExpr),
    Value(Expr),
    /// Both readings of the same tokens. The type is right if its leading name is a type or a template of one.
    Ambiguous(Box<TypeExpr>, Box<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub kind: AttributeKind,
    pub range: TokenRange,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AttributeKind {
    /// `__align__(n)`, `alignas(n)`, `__attribute__((aligned(n)))`.
    Align(TemplateArgument),
    Packed,
    /// A `requires` clause, before or after what it constrains.
    Requires(Expr),
    /// With its condition, if it has one.
    Noexcept(Option<Expr>),
    LaunchBounds(Vec<Expr>),
    MaxRegisters(Expr),
    ClusterDims(Vec<Expr>),
    /// `__block_size__`: the sizes of the block, and perhaps those of the cluster.
    BlockSize(Vec<Vec<Expr>>),
    /// Any other, by its name without the surrounding underscores.
    Other(Symbol, Vec<Expr>),
}
