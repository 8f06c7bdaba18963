//! Types as written, with their declarators folded in.

use super::{Class, Enum, Expr, ParameterDeclaration, Path, TokenRange};

#[derive(Clone, Debug, PartialEq)]
pub struct TypeExpr {
    pub kind: TypeKind,
    pub qualifiers: Qualifiers,
    /// For a base type its specifier; for a pointer, reference, array or function, its declarator.
    pub range: TokenRange,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    Builtin(Builtin),
    /// Also `struct A`, `typename T::U`, and library names such as `size_t` and `uint32_t`.
    Named(Path),
    Auto,
    DecltypeAuto,
    /// `decltype(x)` and `__typeof__(x)`.
    Decltype(Box<Expr>),
    Pointer(Box<TypeExpr>),
    Reference(Box<TypeExpr>),
    RvalueReference(Box<TypeExpr>),
    /// `float a[2][3]` is an array of 2 arrays of 3.
    Array(Box<TypeExpr>, Option<Box<Expr>>),
    Function(Box<Signature>),
    MemberPointer(Path, Box<TypeExpr>),
    /// `T...` in a list of template arguments or bases.
    Pack(Box<TypeExpr>),
    /// An unnamed class defined in place. A named one becomes a declaration of its own, before its
    /// users. Declarators that share a definition have equal `range`s here.
    Class(Box<Class>),
    /// An unnamed enumeration defined in place, as for `Class`.
    Enum(Box<Enum>),
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Void,
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Int128,
    UnsignedInt128,
    Float,
    Double,
    LongDouble,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// The trailing return type if there is one. `void` for constructors and destructors, and `auto`
    /// for a lambda that states none.
    pub result: TypeExpr,
    /// Empty for `(void)`.
    pub parameters: Vec<ParameterDeclaration>,
    /// Ends in a C `...`.
    pub is_variadic: bool,
    /// Those of `this`.
    pub qualifiers: Qualifiers,
    /// Whether a method takes only rvalues, with `&&`, or only lvalues, with `&`.
    pub takes_rvalue: Option<bool>,
}

impl TypeExpr {
    /// A type without qualifiers.
    pub fn new(kind: TypeKind, range: TokenRange) -> Self {
        Self { kind, qualifiers: Qualifiers::default(), range }
    }
}

impl Signature {
    pub(crate) fn without_parameters(result: TypeExpr) -> Self {
        Self {
            result,
            parameters: Vec::new(),
            is_variadic: false,
            takes_rvalue: None,
            qualifiers: Qualifiers::default(),
        }
    }
}
